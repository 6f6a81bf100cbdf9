//! Reading secrets and parameters. One that the cloud lacks, or was sent as write-only, gets a made-up value.

use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::{Str, Type, Value};

use super::lookup::{copy, stored};
use super::{string_set, strings};
use crate::behaviour::{Call, Draft, at, integer, is_true, text};

const LENGTHS: std::ops::RangeInclusive<usize> = 1..=4096;
const CLASSES: [(&str, &str); 4] = [
    ("exclude_lowercase", "abcdefghijklmnopqrstuvwxyz"),
    ("exclude_uppercase", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ("exclude_numbers", "0123456789"),
    ("exclude_punctuation", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
];

/// The same in every run.
fn made_up(call: &Call, name: &str) -> String {
    call.cloud.seed().of(name).hex(16)
}

pub(super) fn parameter(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let name = text(call.config, "name").map_or("", Str::as_str);
    let is_image = name.starts_with("/aws/service/") && (name.contains("ami") || name.ends_with("image_id"));
    let value = format!("{}{}", if is_image { "ami-0" } else { "simulated-" }, made_up(call, name));
    let insecure = object.text("insecure_value");
    object.resolve("value", insecure.as_deref().unwrap_or(&value));
    object.resolve("type", "String");
    object.resolve("version", 1i64);
    if let Some(value) = object.text("value").filter(|_| object.text("type").as_deref() != Some("SecureString")) {
        object.resolve("insecure_value", value.as_str());
    }
    Ok(())
}

pub(super) fn version(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let asked = text(call.config, "secret_id");
    let mut secrets = stored(call, "aws_secretsmanager_secret").map(|(_, secret)| secret);
    let secret = secrets.find(|secret| [text(secret, "name"), text(secret, "arn")].contains(&asked));
    let names = secret.as_ref().map_or([asked; 2], |secret| [text(secret, "name"), text(secret, "arn")]);
    let versions = stored(call, "aws_secretsmanager_secret_version").filter(|(_, version)| {
        names.contains(&text(version, "secret_id"))
            && text(call.config, "version_id").is_none_or(|id| text(version, "version_id") == Some(id))
    });
    if let Some((found, _)) = versions.max_by_key(|(found, _)| found.generation) {
        copy(found, object);
    }
    // JSON, since so many configurations decode a secret.
    let password = made_up(call, asked.map_or("", Str::as_str));
    object.resolve("secret_string", Value::string(format!(r#"{{"username":"admin","password":"{password}"}}"#)));
    object.resolve(
        "version_stages",
        match object.0.get("version_stages").map(Value::ty) {
            Some(Type::Set(_)) => string_set(["AWSCURRENT"]),
            _ => strings(["AWSCURRENT"]),
        },
    );
    Ok(())
}

pub(super) fn password(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let invalid = |detail| Diagnostic::error("Cannot make a password").detail(detail);
    let length = usize::try_from(integer(call.config, "password_length").unwrap_or(32)).ok();
    let length = length.filter(|length| LENGTHS.contains(length));
    let length = length.ok_or_else(|| at("password_length", invalid("`password_length` is from 1 to 4096.")))?;
    let excluded = text(call.config, "exclude_characters").map_or("", Str::as_str);
    let wanted = CLASSES.iter().filter(|(switch, _)| !is_true(call.config, switch));
    let classes = wanted.map(|(_, class)| class.replace(|letter| excluded.contains(letter), ""));
    let classes = Vec::from_iter(classes.filter(|class| !class.is_empty()));
    if classes.is_empty() {
        return Err(invalid("Every character is excluded.").into());
    }
    let all = classes.concat() + if is_true(call.config, "include_space") { " " } else { "" };
    let one_of_each = String::from_iter(classes.iter().take(length).map(|class| call.seed.of(class).text(class, 1)));
    let rest = call.seed.text(&all, length.saturating_sub(one_of_each.len()));
    object.resolve("random_password", Value::string(rest + &one_of_each));
    Ok(())
}
