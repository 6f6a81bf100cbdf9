//! The states that the check writes. Each is a valid statefile, since a server may look into it.

use std::fmt::Write;

use yuba_engine::OPENTOFU_VERSION;

/// What a store that quotes, escapes or recodes carelessly would change.
const AWKWARD: &str = r#"'single' \"double\" \\ %20 $1 \u0000 é 日本 🌱"#;

const PIECE_BYTES: usize = 256;

/// How far into a sample its mark is sure to be.
const HEAD_BYTES: usize = 512;

/// A state with one output, named `mark`, of at least `bytes` bytes. No two pieces of it are alike, so chunks out of
/// order show.
pub fn state(mark: &str, serial: u32, bytes: usize) -> Vec<u8> {
    let mut text = format!(
        r#"{{"version": 4, "terraform_version": "{OPENTOFU_VERSION}", "serial": {serial}, "lineage": "{mark}",
  "outputs": {{ "{mark}": {{"type": "string", "value": "{AWKWARD}"#
    );
    let filler = "x".repeat(PIECE_BYTES);
    while text.len() < bytes {
        let offset = text.len();
        write!(text, " {offset} {filler}").ok();
    }
    text += "\"}},\n  \"resources\": []}\n";
    text.into_bytes()
}

/// A real run that took over a sample would keep its lineage, but drop its output.
pub fn is_sample(mark: &str, state: &[u8]) -> bool {
    String::from_utf8_lossy(&state[..state.len().min(HEAD_BYTES)]).contains(&format!("\"{mark}\":"))
}

/// How `found` differs from `written`, without quoting either: a broken store may answer with a real state.
pub fn difference(written: &[u8], found: Option<&[u8]>) -> Option<String> {
    let length = written.len();
    Some(match found {
        Some(found) if found == written => return None,
        None => format!("{length} bytes were written, but the second client finds no state"),
        Some(found) if found.len() != length => {
            format!("{length} bytes were written, but {} came back", found.len())
        }
        Some(found) => {
            let same = written.iter().zip(found).take_while(|(a, b)| a == b).count();
            format!("what came back differs from what was written, from byte {same} on")
        }
    })
}
