//! JSON that starts by saying what it is and which version of the format it follows.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) struct Format {
    pub name: &'static str,
    pub version: u32,
}

#[derive(Serialize)]
struct Written<'a, T> {
    format: &'a str,
    version: u32,
    content: &'a T,
}

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Body<T> {
    content: T,
}

impl Format {
    #[expect(
        clippy::expect_used,
        reason = "the types of this crate have only strings as keys, so they always fit JSON"
    )]
    pub fn write(&self, content: &impl Serialize) -> String {
        serde_json::to_string(&Written { format: self.name, version: self.version, content }).expect("plain data")
    }

    /// An error is a clause that follows the file's name. It quotes no content, which may be secret.
    pub fn read<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T, String> {
        let damaged = |error: serde_json::Error| {
            format!("is cut off or damaged, at line {}, column {}", error.line(), error.column())
        };
        let foreign = || format!("is not a {}", self.name);
        let heading: Heading = serde_json::from_slice(json)
            .map_err(|error| if error.is_data() || !json.starts_with(b"{") { foreign() } else { damaged(error) })?;
        if heading.format != self.name {
            return Err(foreign());
        }
        if heading.version != self.version {
            return Err(format!(
                "is in version {} of its format, but this Yuba reads {}",
                heading.version, self.version
            ));
        }
        serde_json::from_slice(json).map(|body: Body<T>| body.content).map_err(damaged)
    }
}
