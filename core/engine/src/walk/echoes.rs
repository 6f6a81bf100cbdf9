//! Takes secrets out of what providers say. They get values without marks, and may quote them in an error.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rustc_hash::FxHashSet;
use yuba_lang::Diagnostic;
use yuba_value::{Marks, Str, Value};

const HIDDEN: &str = "(secret value)";

/// A quotation may be cut short, escaped or wrapped, so any stretch of a secret that is this long counts.
/// A shorter secret counts where it is a whole word.
const STRETCH: usize = 12;

/// The ephemeral and write-only texts that providers have seen in this walk.
#[derive(Default)]
pub(super) struct Echoes(FxHashSet<Str>);

impl Echoes {
    pub fn add(&mut self, secret: &Value) {
        secret.visit(&mut |_, part| {
            self.0.extend(part.as_str().filter(|text| !text.trim().is_empty()).cloned());
            self.0.extend(part.as_number().map(|number| Str::from(number.to_string())).filter(|text| text.len() >= 4));
            true
        });
    }

    pub fn add_marked(&mut self, value: &Value, marks: Marks) {
        value.visit(&mut |_, part| {
            let is_secret = part.marks().contains(marks);
            if is_secret {
                self.add(part);
            }
            !is_secret && part.deep_marks().contains(marks)
        });
    }

    pub fn scrub(&self, diagnostic: Diagnostic) -> Diagnostic {
        if self.0.is_empty() {
            return diagnostic;
        }
        let forms = Vec::from_iter(self.0.iter().flat_map(|secret| forms(secret)));
        let [summary, detail, help] =
            [&diagnostic.summary, &diagnostic.detail, &diagnostic.help].map(|text| hide(text, &forms).into());
        Diagnostic { summary, detail, help, ..diagnostic }
    }
}

/// As it is, quoted, in a URL, in base64 and in hexadecimal.
fn forms(secret: &str) -> [String; 5] {
    let quoted = serde_json::Value::from(secret).to_string();
    let escaped = percent_encoding::utf8_percent_encode(secret, percent_encoding::NON_ALPHANUMERIC).to_string();
    let hex = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    [secret.into(), quoted[1..quoted.len() - 1].into(), escaped, STANDARD_NO_PAD.encode(secret), hex]
}

fn hide(text: &str, secrets: &[String]) -> String {
    let mut hidden = vec![false; text.len()];
    let stretches: FxHashSet<_> = secrets.iter().flat_map(|secret| secret.as_bytes().windows(STRETCH)).collect();
    for (at, _) in text.as_bytes().windows(STRETCH).enumerate().filter(|(_, stretch)| stretches.contains(stretch)) {
        hidden[at..at + STRETCH].fill(true);
    }
    for secret in secrets.iter().filter(|secret| secret.len() < STRETCH) {
        for (at, _) in text.match_indices(secret.as_str()) {
            let end = at + secret.len();
            if !text[..at].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
                hidden[at..end].fill(true);
            }
        }
    }
    let (mut shown, mut was_hidden) = (String::new(), false);
    for (at, character) in text.char_indices() {
        match (std::mem::replace(&mut was_hidden, hidden[at]), hidden[at]) {
            (_, false) => shown.push(character),
            (false, true) => shown.push_str(HIDDEN),
            (true, true) => {}
        }
    }
    shown
}
