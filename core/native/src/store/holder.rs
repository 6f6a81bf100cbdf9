//! Who holds a built-in store's lock, and how a message says so.

use serde_json::{Map, Value};
use yuba_engine::OPENTOFU_VERSION;
use yuba_lang::eval::Machine;
use yuba_lang::functions::format_rfc3339;
use yuba_store::Holder;

use crate::machine::{Computer, setting};

/// The most characters of another program's text that a message repeats.
const SHOWN_LENGTH: usize = 200;

/// This process, under a new lock id.
pub fn this_run(operation: &str, place: &str) -> Holder {
    let mut random = [0; 16];
    Computer.fill_random(&mut random);
    let user = setting("USER").unwrap_or_else(|| rustix::process::getuid().as_raw().to_string());
    Holder {
        id: uuid::Builder::from_random_bytes(random).into_uuid().to_string(),
        operation: operation.into(),
        info: format!("yuba {}", env!("CARGO_PKG_VERSION")),
        who: format!("{user}@{}", rustix::system::uname().nodename().to_string_lossy()),
        version: OPENTOFU_VERSION.into(),
        created: format_rfc3339(Computer.now()),
        path: place.into(),
    }
}

/// A server may send null for what it did not keep, as OpenTofu allows.
pub fn read(bytes: &[u8]) -> Option<Holder> {
    let mut fields: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
    fields.retain(|_, value| value.is_string());
    Holder::from_json(&serde_json::to_vec(&fields).ok()?)
}

/// A sentence on who holds `place`.
pub fn describe(holder: Option<&Holder>, place: &str) -> String {
    let Some(Holder { id, operation, who, created, .. }) = holder else { return format!("Another run holds {place}.") };
    let clause =
        |start: &str, text: &str| if text.is_empty() { String::new() } else { start.to_owned() + &excerpt(text) };
    let who = if who.is_empty() { "Another run".into() } else { excerpt(who) };
    format!(
        "{who} has held {place}{}{} (lock {}).",
        clause(" since ", created),
        clause(", for ", operation),
        excerpt(id)
    )
}

/// The start of another program's text, on one line and with nothing that a terminal would obey.
pub fn excerpt(text: &str) -> String {
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(SHOWN_LENGTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
