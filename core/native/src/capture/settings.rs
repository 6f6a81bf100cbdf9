//! The `provider` block under which a provider is probed. For AWS, it keeps every request on this machine.

use std::net::{Ipv4Addr, TcpListener};

use serde_json::{Map, Value as Json, json};
use yuba_engine::BlockSchema;
use yuba_engine::provider::fill_blocks;
use yuba_lang::Diagnostic;
use yuba_value::Value;

use super::bench::Supply;

pub type Arguments = Map<String, Json>;

pub const REGION: &str = "us-east-1";

/// Arguments that are not probed: the old SDK offers `id` on every type, and `tags_all` only reports.
pub const NOT_ARGUMENTS: [&str; 2] = ["id", "tags_all"];

pub fn configuration(supply: &Supply, block: &BlockSchema) -> Result<Value, Diagnostic> {
    let mut arguments = if supply.source.name == "aws" { offline_aws(block)? } else { Map::new() };
    arguments.extend(supply.arguments.clone());
    let value = yuba_value::json::decode(&Json::Object(arguments).to_string(), block.ty()).map_err(|why| {
        Diagnostic::error("Invalid override file").detail(format!("Its `provider` block does not fit: {why}."))
    })?;
    Ok(fill_blocks(block, &value))
}

fn offline_aws(block: &BlockSchema) -> Result<Arguments, Diagnostic> {
    // The system picks a free port, which is closed again at once.
    let closed = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    let closed = closed.map_err(|why| Diagnostic::error("Cannot find a free port").detail(format!("{why}.")))?;
    let nowhere = json!(format!("http://{closed}"));
    let services = block.nested("endpoints").into_iter().flat_map(|endpoints| endpoints.block.attributes.keys());
    let endpoints = Map::from_iter(services.map(|service| (service.to_string(), nowhere.clone())));
    let skips = block.attributes.iter().filter(|(name, _)| name.starts_with("skip_"));
    let skips = skips.map(|(name, skip)| {
        (name.as_str(), if skip.ty == yuba_value::Type::String { json!("true") } else { json!(true) })
    });
    let arguments = [
        ("region", json!(REGION)),
        ("access_key", json!("probe")),
        ("secret_key", json!("probe")),
        ("shared_config_files", json!(["/dev/null"])),
        ("shared_credentials_files", json!(["/dev/null"])),
        ("max_retries", json!(1)),
        ("s3_use_path_style", json!(true)),
        ("endpoints", json!([endpoints])),
        ("ec2_metadata_service_endpoint", nowhere.clone()),
        // For a client that derives its own endpoint.
        ("http_proxy", nowhere.clone()),
        ("https_proxy", nowhere),
        ("no_proxy", json!("127.0.0.1")),
    ];
    let known = arguments.into_iter().chain(skips).filter(|(name, _)| block.names().any(|own| own == name));
    Ok(known.map(|(name, value)| (name.to_owned(), value)).collect())
}
