//! What all AWS types share: an account and a region.

use yuba_engine::BlockSchema;
use yuba_value::{Str, Value};

use super::aws_database::Database;
use super::aws_network::{Subnet, Vpc};
use super::aws_scaling::ScalingGroup;
use super::aws_tags::Tags;
use super::{Account, Behaviour, Call, Draft, text};

const DEFAULT_REGION: &str = "us-east-1";

pub(super) const FUNCTIONS: &[super::Function] = &[];

pub(super) fn behaviours(mode: yuba_engine::Mode, ty: &str, block: &BlockSchema) -> Vec<&'static dyn Behaviour> {
    if mode != yuba_engine::Mode::Managed {
        return Vec::new();
    }
    let mut found: Vec<&'static dyn Behaviour> = Vec::new();
    if block.attributes.get("region").is_some_and(|region| region.optional && region.computed) {
        found.push(&Regional);
    }
    if block.attributes.contains_key("tags") && block.attributes.contains_key("tags_all") {
        found.push(&Tags);
    }
    match ty {
        "aws_autoscaling_group" => found.push(&ScalingGroup),
        "aws_db_instance" => found.push(&Database),
        "aws_subnet" => found.push(&Subnet),
        "aws_vpc" => found.push(&Vpc),
        _ => {}
    }
    found
}

pub(super) fn account(provider: &Value, object: &Value) -> Account {
    let region = text(object, "region").or(text(provider, "region")).map_or(Str::from(DEFAULT_REGION), Str::clone);
    let partition = match region.as_str() {
        name if name.starts_with("cn-") => "aws-cn",
        name if name.starts_with("us-gov-") => "aws-us-gov",
        _ => "aws",
    };
    Account { id: "123456789012", partition, region }
}

/// An object lives in the provider's region, unless it names its own.
struct Regional;

impl Behaviour for Regional {
    fn plan(&self, call: &Call, planned: &mut Draft) {
        // While the provider's own region is unknown, that of an object that exists is left alone.
        if call.config.get("region").is_some_and(Value::is_null)
            && call.provider.get("region").is_none_or(Value::is_known)
        {
            planned.set("region", Value::string(account(call.provider, call.config).region));
        }
    }
}
