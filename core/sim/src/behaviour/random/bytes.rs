//! `random_bytes`, `random_id` and the UUIDs.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use dashu_int::UBig;
use uuid::Builder;
use yuba_engine::provider::Problem;
use yuba_value::Value;

use super::count;
use crate::behaviour::utility::{at_least, invalid_id};
use crate::behaviour::{Behaviour, Call, Draft};

pub(super) struct Bytes;
pub(super) struct Id;

pub(super) enum Uuid {
    /// All 128 bits are random.
    Any,
    Four,
    Seven,
}

impl Bytes {
    fn fill(bytes: &[u8], object: &mut Draft) {
        object.set("length", bytes.len());
        object.set("base64", Value::string(BASE64_STANDARD.encode(bytes)));
        object.set("hex", Value::string(hex::encode(bytes)));
    }
}

impl Behaviour for Bytes {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        at_least(config, "length", 1)
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if call.prior.is_null() {
            Bytes::fill(&Vec::from_iter(call.seed.bytes().take(count(&object.0, "length")?)), object);
        }
        Ok(())
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        self.apply(call, object)
    }

    fn import(&self, _call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let bytes = BASE64_STANDARD.decode(id).map_err(|_| invalid_id("the bytes in Base64"));
        Some(bytes.map(|bytes| Bytes::fill(&bytes, object)))
    }
}

impl Id {
    fn fill(bytes: &[u8], object: &mut Draft) {
        let (prefix, id) = (object.text("prefix").unwrap_or_default(), BASE64_URL_SAFE_NO_PAD.encode(bytes));
        object.set("id", id.as_str());
        for (name, text) in [
            ("b64_url", id),
            ("b64_std", BASE64_STANDARD.encode(bytes)),
            ("hex", hex::encode(bytes)),
            ("dec", UBig::from_be_bytes(bytes).to_string()),
        ] {
            object.set(name, Value::string(format!("{prefix}{text}")));
        }
    }
}

impl Behaviour for Id {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if call.prior.is_null() {
            at_least(&object.0, "byte_length", 0)?;
            Id::fill(&Vec::from_iter(call.seed.bytes().take(count(&object.0, "byte_length")?)), object);
        }
        Ok(())
    }

    fn import(&self, _call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let (prefix, id) = id.rsplit_once(',').unwrap_or(("", id));
        if !prefix.is_empty() {
            object.set("prefix", prefix);
        }
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(id).map_err(|_| invalid_id("`B64_URL` or `PREFIX,B64_URL`"));
        Some(bytes.map(|bytes| {
            object.set("byte_length", bytes.len());
            Id::fill(&bytes, object);
        }))
    }
}

impl Uuid {
    fn fill(uuid: uuid::Uuid, object: &mut Draft) {
        ["id", "result"].into_iter().for_each(|name| object.set(name, Value::string(uuid.to_string())));
    }
}

impl Behaviour for Uuid {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let made = match self {
            _ if !call.prior.is_null() => return Ok(()),
            Uuid::Any => Builder::from_bytes(call.seed.array()),
            Uuid::Four => Builder::from_random_bytes(call.seed.array()),
            Uuid::Seven => Builder::from_unix_timestamp_millis(call.now.as_millis() as u64, &call.seed.array()),
        };
        Uuid::fill(made.into_uuid(), object);
        Ok(())
    }

    fn import(&self, _call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let (version, form) = match self {
            Uuid::Any => (None, "a UUID"),
            Uuid::Four => (Some(4), "a UUID of version 4"),
            Uuid::Seven => (Some(7), "a UUID of version 7"),
        };
        let fits = |uuid: &uuid::Uuid| version.is_none_or(|version| uuid.get_version_num() == version);
        let uuid = uuid::Uuid::try_parse(id).ok().filter(fits).ok_or_else(|| invalid_id(form));
        Some(uuid.map(|uuid| Uuid::fill(uuid, object)))
    }
}
