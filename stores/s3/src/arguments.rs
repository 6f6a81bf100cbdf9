//! Every argument of OpenTofu's `s3` backend, and the combinations that are refused.

use yuba_store::{Argument, Config, Error, Result};

pub fn all() -> Vec<Argument> {
    let session = || {
        vec![
            Argument::string("role_arn"),
            Argument::string("session_name"),
            Argument::string("duration"),
            Argument::string("policy"),
            Argument::list("policy_arns"),
        ]
    };
    let mut role = session();
    role.extend([Argument::string("external_id"), Argument::map("tags"), Argument::list("transitive_tag_keys")]);
    let mut web_identity = session();
    web_identity
        .extend([Argument::string("web_identity_token").sensitive(), Argument::string("web_identity_token_file")]);

    vec![
        // Where the state is, and how it is written.
        Argument::string("bucket").required(),
        Argument::string("key").required(),
        Argument::string("workspace_key_prefix"),
        Argument::string("region"),
        Argument::bool("use_lockfile"),
        Argument::bool("encrypt"),
        Argument::string("kms_key_id"),
        Argument::string("sse_customer_key").sensitive(),
        Argument::string("acl"),
        Argument::map("state_tags"),
        Argument::map("lock_tags"),
        Argument::bool("skip_s3_checksum"),
        // Who asks.
        Argument::string("access_key").sensitive(),
        Argument::string("secret_key").sensitive(),
        Argument::string("token").sensitive(),
        Argument::string("profile"),
        Argument::list("shared_config_files"),
        Argument::list("shared_credentials_files"),
        Argument::object("assume_role", role),
        Argument::object("assume_role_with_web_identity", web_identity),
        Argument::string("sts_region"),
        Argument::bool("skip_metadata_api_check"),
        Argument::string("ec2_metadata_service_endpoint"),
        Argument::string("ec2_metadata_service_endpoint_mode"),
        Argument::list("allowed_account_ids"),
        Argument::list("forbidden_account_ids"),
        // How the server is reached. A proxy's address may hold a password.
        Argument::object("endpoints", ["s3", "sts", "iam", "dynamodb"].map(Argument::string).into()),
        Argument::bool("use_path_style"),
        Argument::bool("use_fips_endpoint"),
        Argument::bool("use_dualstack_endpoint"),
        Argument::number("max_retries"),
        Argument::string("retry_mode"),
        Argument::string("custom_ca_bundle"),
        Argument::string("http_proxy").sensitive(),
        Argument::string("https_proxy").sensitive(),
        Argument::string("no_proxy"),
        // Older spellings.
        Argument::string("endpoint"),
        Argument::string("sts_endpoint"),
        Argument::bool("force_path_style"),
        Argument::string("shared_credentials_file"),
        Argument::string("role_arn"),
        Argument::string("session_name"),
        Argument::string("external_id"),
        Argument::number("assume_role_duration_seconds"),
        Argument::string("assume_role_policy"),
        Argument::list("assume_role_policy_arns"),
        Argument::map("assume_role_tags"),
        Argument::list("assume_role_transitive_tag_keys"),
        // These steer checks and calls that this store never makes.
        Argument::bool("skip_credentials_validation"),
        Argument::bool("skip_region_validation"),
        Argument::bool("skip_requesting_account_id"),
        Argument::string("iam_endpoint"),
        Argument::string("dynamodb_endpoint"),
        // Declared so that the refusal can say why.
        Argument::string("dynamodb_table"),
        Argument::bool("insecure"),
    ]
}

const EXCLUSIVE: [(&str, &str); 11] = [
    ("allowed_account_ids", "forbidden_account_ids"),
    ("force_path_style", "use_path_style"),
    ("shared_credentials_file", "shared_credentials_files"),
    ("role_arn", "assume_role"),
    ("session_name", "assume_role"),
    ("external_id", "assume_role"),
    ("assume_role_duration_seconds", "assume_role"),
    ("assume_role_policy", "assume_role"),
    ("assume_role_policy_arns", "assume_role"),
    ("assume_role_tags", "assume_role"),
    ("assume_role_transitive_tag_keys", "assume_role"),
];

pub fn check(config: &Config) -> Result<()> {
    if text(config, "dynamodb_table").is_some() {
        return Err(Error::argument(
            "dynamodb_table",
            "is not supported. Set use_lockfile = true for everyone who uses this state, \
             then remove dynamodb_table.",
        ));
    }
    if flag(config, "insecure") {
        return Err(Error::argument(
            "insecure",
            "is not supported: certificates are always verified. Name the server's authority in custom_ca_bundle instead.",
        ));
    }
    match EXCLUSIVE.iter().find(|(one, other)| config.is_set(one) && config.is_set(other)) {
        Some((one, other)) => Err(conflict(one, other)),
        None => Ok(()),
    }
}

pub fn conflict(one: &str, other: &str) -> Error {
    Error::argument(one, format!("cannot be set together with {other}"))
}

/// A string argument, for which empty means absent.
pub fn text(config: &Config, name: &str) -> Option<String> {
    config.string(name).filter(|value| !value.is_empty()).map(str::to_owned)
}

pub fn texts(config: &Config, name: &str) -> Option<Vec<String>> {
    config.list(name).filter(|list| !list.is_empty()).map(|list| list.into_iter().map(str::to_owned).collect())
}

pub fn flag(config: &Config, name: &str) -> bool {
    config.bool(name) == Some(true)
}

/// The first of these environment variables that has a value.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

pub fn text_or_variable(config: &Config, name: &str, variables: &[&str]) -> Option<String> {
    text(config, name).or_else(|| variable(variables))
}

/// Reads a text file whose path may begin with `~` and mention `$VARIABLES`.
pub fn read_file(path: &str) -> std::io::Result<String> {
    let mut pieces = path.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(|| {
            piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()))
        });
        expanded += &if name.is_empty() { "$".into() } else { variable(&[name]).unwrap_or_default() };
        expanded += rest;
    }
    let path = match (expanded.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => expanded.into(),
    };
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).trim_start_matches('\u{feff}').to_owned())
}
