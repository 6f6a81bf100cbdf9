//! Who holds a lock.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Who holds a lock, and why. Its JSON is OpenTofu's, so each tool can name a holder that is the other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
pub struct Holder {
    /// The lock's id, which releases it.
    #[serde(rename = "ID")]
    pub id: String,
    /// What the lock was taken for, such as `OperationTypeApply`.
    pub operation: String,
    /// Free text. The library puts the store's program here.
    pub info: String,
    /// `user@host`.
    pub who: String,
    /// The version of what took the lock.
    pub version: String,
    /// When it was taken, in RFC 3339.
    pub created: String,
    /// Where the state is.
    pub path: String,
}

impl Holder {
    /// What to keep with the lock.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// `None` unless the bytes describe a lock that has an id.
    pub fn from_json(bytes: &[u8]) -> Option<Holder> {
        serde_json::from_slice(bytes).ok().filter(|holder: &Holder| !holder.id.is_empty())
    }

    /// What to do if the holder is gone.
    pub(crate) fn way_out(&self) -> String {
        if self.id.contains(char::is_whitespace) {
            return self.info.clone();
        }
        format!("If that run has ended, use `yuba force-unlock {}`.", self.id)
    }

    /// This process, now, under a new id.
    pub(crate) fn new(store: &str, operation: String, path: String) -> Result<Holder> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| Error::failed(format!("Cannot make a lock id: {error}")))?;
        let user = std::env::var("USER").ok().filter(|user| !user.is_empty());
        let user = user.unwrap_or_else(|| rustix::process::getuid().as_raw().to_string());
        Ok(Holder {
            id: uuid::Builder::from_random_bytes(random).into_uuid().to_string(),
            operation,
            info: format!("yuba-store-{store}"),
            who: format!("{user}@{}", rustix::system::uname().nodename().to_string_lossy()),
            version: env!("CARGO_PKG_VERSION").into(),
            created: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
            path,
        })
    }
}
