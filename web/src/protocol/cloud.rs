//! Changes to the simulated cloud.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CloudEdit {
    Set { path: String, expression: String },
    Delete,
    Fail,
    CancelFailure,
}
