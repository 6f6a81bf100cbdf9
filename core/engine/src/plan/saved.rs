//! The saved plan: a line that names the format and its version, then MessagePack.

use yuba_lang::Diagnostic;

use super::Plan;

const HEADING: &[u8] = b"yuba plan ";
const VERSION: &[u8] = b"1\n";

impl Plan {
    /// By its first bytes alone.
    pub fn is_saved_plan(bytes: &[u8]) -> bool {
        bytes.starts_with(HEADING)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let mut bytes = [HEADING, VERSION].concat();
        rmp_serde::encode::write_named(&mut bytes, self)
            .map_err(|error| Diagnostic::error("Cannot save the plan").detail(format!("{error}.")))?;
        Ok(bytes)
    }

    /// `name` is what messages call the file.
    pub fn from_bytes(bytes: &[u8], name: &str) -> Result<Plan, Diagnostic> {
        let refuse = |cause: &str| {
            Diagnostic::error("Cannot read the saved plan")
                .detail(format!("{name} {cause}."))
                .help("Plan again with `-out=FILE`.")
        };
        let rest = bytes.strip_prefix(HEADING).ok_or_else(|| refuse("is not a plan that Yuba saved"))?;
        let body = rest.strip_prefix(VERSION).ok_or_else(|| refuse("is in a format that this Yuba does not know"))?;
        rmp_serde::from_slice(body).map_err(|_| refuse("is cut off or damaged"))
    }
}
