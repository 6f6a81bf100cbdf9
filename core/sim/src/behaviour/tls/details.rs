//! What a simulated request or certificate says, kept inside its text so that it can be read back.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use yuba_value::Value;

use super::pem;

/// In the order in which Go writes a name.
const NAME_PARTS: [(&str, &str); 9] = [
    ("serial_number", "SERIALNUMBER"),
    ("common_name", "CN"),
    ("organizational_unit", "OU"),
    ("organization", "O"),
    ("postal_code", "POSTALCODE"),
    ("street_address", "STREET"),
    ("locality", "L"),
    ("province", "ST"),
    ("country", "C"),
];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Details {
    pub subject: String,
    pub issuer: String,
    pub algorithm: String,
    pub signer_algorithm: String,
    pub serial: String,
    pub is_ca: bool,
    pub not_before: String,
    pub not_after: String,
}

impl Details {
    /// `None` for text that the simulation did not write.
    pub fn read(text: &str) -> Option<Details> {
        serde_json::from_slice(&BASE64_STANDARD.decode(String::from_iter(pem::own_lines(text))).ok()?).ok()
    }

    pub fn write(&self, label: &str) -> Value {
        let json = serde_json::to_vec(self).unwrap_or_default();
        pem::block(label, &Vec::from_iter(json.chunks(48).map(|line| BASE64_STANDARD.encode(line))).join("\n"))
    }
}

/// The `subject` block of `config`, such as `CN=example.org,O=Club`.
pub(super) fn subject_of(config: &Value) -> String {
    let subject = config.get("subject").and_then(Value::items).and_then(<[_]>::first);
    let parts = NAME_PARTS.iter().filter_map(|(name, short)| {
        let value = subject?.get(name)?;
        let texts = value.items().unwrap_or(std::slice::from_ref(value)).iter().filter_map(Value::as_str);
        let part = Vec::from_iter(texts.filter(|text| !text.is_empty()).map(|text| format!("{short}={text}")));
        (!part.is_empty()).then(|| part.join("+").replace(',', "\\,"))
    });
    Vec::from_iter(parts).join(",")
}
