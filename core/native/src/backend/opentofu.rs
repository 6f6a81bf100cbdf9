//! Reads the record that `tofu init` keeps. It merges the block with `-backend-config`, and holds a hash of the block.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use yuba_value::Str;

use super::settled::{Arguments, Settled};

#[derive(Default, Deserialize)]
pub struct OpenTofuRecord {
    pub backend: Option<OpenTofuBackend>,
}

#[derive(Serialize, Deserialize)]
pub struct OpenTofuBackend {
    #[serde(rename = "type")]
    kind: Str,
    /// Every argument of the backend's schema, with null for those that are not set.
    #[serde(default)]
    config: Arguments,
    #[serde(default)]
    hash: u64,
}

impl OpenTofuBackend {
    /// Changes when `tofu init` settles on something else.
    pub fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(serde_json::to_vec(self).unwrap_or_default()))
    }

    /// `written` is the block as it is now, which helps to tell what the block was then.
    pub fn settled(&self, written: &Settled) -> Settled {
        let set = self.config.iter().filter(|(_, value)| !value.is_null());
        let set: Arguments = set.map(|(name, value)| (name.clone(), without_nulls(value))).collect();
        let now = written.block.clone().filter(|_| written.kind == self.kind).unwrap_or_default();
        let block = if self.hash_of(&now) == self.hash {
            now
        } else if self.hash_of(&set) == self.hash {
            set.clone()
        } else {
            set.clone().into_iter().filter(|(name, _)| now.contains_key(name)).collect()
        };
        let given = set.into_iter().filter(|(name, value)| block.get(name) != Some(value)).collect();
        Settled { kind: self.kind.clone(), block: Some(block), given }
    }

    /// The checksum of a value's spelling, as go-cty makes it. Where this guesses a type wrongly, nothing matches.
    fn hash_of(&self, block: &Arguments) -> u64 {
        let spell = |(name, recorded)| spelling(block.get(name).unwrap_or(&Value::Null), recorded) + ";";
        let arguments: String = self.config.iter().map(spell).collect();
        crc32fast::hash(format!("<{:?};<{arguments}>;>", self.kind.as_str()).as_bytes()).into()
    }
}

/// `recorded` shows the type: an object lists the members that are not set, and a map does not.
fn spelling(value: &Value, recorded: &Value) -> String {
    match (value, recorded) {
        (Value::Null, _) => "~".into(),
        (Value::Bool(is_on), _) => if *is_on { "T" } else { "F" }.into(),
        (Value::Number(number), _) => number.to_string(),
        (Value::String(text), _) => format!("{text:?}"),
        (Value::Array(items), _) => format!("[{}]", String::from_iter(items.iter().map(|it| spelling(it, it) + ";"))),
        (Value::Object(_), Value::Object(members)) if members.values().any(Value::is_null) => {
            let members = Vec::from_iter(std::collections::BTreeMap::from_iter(members));
            format!("<{}>", String::from_iter(members.iter().map(|(name, it)| spelling(&value[*name], it) + ";")))
        }
        (Value::Object(entries), _) => {
            let entries = std::collections::BTreeMap::from_iter(entries).into_iter();
            format!("{{{}}}", String::from_iter(entries.map(|(key, it)| format!("{key:?}:{};", spelling(it, it)))))
        }
    }
}

fn without_nulls(value: &Value) -> Value {
    let Value::Object(members) = value else { return value.clone() };
    let set = members.iter().filter(|(_, member)| !member.is_null());
    Value::Object(set.map(|(name, member)| (name.clone(), without_nulls(member))).collect())
}
