//! Data sources about where the configuration runs: the account, the region, and what AWS offers there.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Value};

use super::arn::Arn;
use super::regions::{self, REGIONS, dns_suffix};
use super::{account, items, string_set, strings, texts};
use crate::behaviour::{Call, Draft, text};

fn resolve_all<const N: usize>(object: &mut Draft, values: [(&str, &str); N]) -> Result<(), Problem> {
    values.into_iter().for_each(|(name, value)| object.resolve(name, value));
    Ok(())
}

pub(super) fn caller(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let here = account(call.provider, call.config);
    let role = items(call.provider, "assume_role").last().and_then(|role| text(role, "role_arn"));
    let arn = match role.and_then(|role| role.rsplit('/').next()) {
        Some(role) => format!("arn:{}:sts::{}:assumed-role/{role}/yuba", here.partition, here.id),
        None => format!("arn:{}:iam::{}:user/yuba", here.partition, here.id),
    };
    let user = format!("AIDA{}", call.seed.hex(17).to_uppercase());
    resolve_all(object, [("id", here.id), ("account_id", here.id), ("arn", &arn), ("user_id", &user)])
}

pub(super) fn canonical_user(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    resolve_all(object, [("id", &call.seed.hex(64)), ("display_name", "yuba")])
}

/// The role behind a session. Any other principal is its own issuer.
pub(super) fn session(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let arn = text(call.config, "arn").map_or("", Str::as_str);
    let Arn { partition, account, resource, .. } = Arn::argument(arn)?;
    object.resolve("id", arn);
    match resource.strip_prefix("assumed-role/").and_then(|rest| rest.split_once('/')) {
        Some((role, session)) => {
            let issuer = format!("arn:{partition}:iam::{account}:role/{role}");
            resolve_all(object, [("issuer_arn", &issuer), ("issuer_name", role), ("session_name", session)])
        }
        None => {
            resolve_all(object, [("issuer_arn", arn), ("issuer_id", ""), ("issuer_name", ""), ("session_name", "")])
        }
    }
}

pub(super) fn partition(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let name = account(call.provider, call.config).partition;
    let suffix = dns_suffix(name);
    let reversed = Vec::from_iter(suffix.rsplit('.')).join(".");
    resolve_all(object, [("id", name), ("partition", name), ("dns_suffix", suffix), ("reverse_dns_prefix", &reversed)])
}

pub(super) fn region(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let own = account(call.provider, call.config).region;
    let by_endpoint = text(call.config, "endpoint").and_then(|endpoint| endpoint.split('.').nth(1));
    let name = text(call.config, "name").map(Str::as_str).or(by_endpoint).unwrap_or(&own);
    let endpoint = format!("ec2.{name}.{}", dns_suffix(regions::partition(name)));
    object.resolve("description", regions::find(name).map_or(name, |region| region.description));
    resolve_all(object, [("id", name), ("name", name), ("region", name), ("endpoint", &endpoint)])
}

pub(super) fn regions(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let partition = account(call.provider, call.config).partition;
    let names = REGIONS.iter().map(|region| region.name).filter(|name| regions::partition(name) == partition);
    object.resolve("names", string_set(names));
    resolve_all(object, [("id", partition)])
}

pub(super) fn service_principal(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let here = account(call.provider, call.config);
    let service = text(call.config, "service_name").map_or("", Str::as_str);
    let is_local = ["codedeploy", "elasticmapreduce", "logs"].contains(&service);
    let suffix = dns_suffix(if is_local { here.partition } else { "aws" });
    let (id, name) = (format!("{service}.{}.{suffix}", here.region), format!("{service}.{suffix}"));
    resolve_all(object, [("id", &id), ("name", &name), ("suffix", suffix)])
}

pub(super) fn zones(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let region = account(call.provider, call.config).region;
    let is_wanted = |argument, filter, value: &str| {
        !texts(call.config, argument).any(|excluded| excluded == value)
            && filters(call, filter).all(|filter| super::lookup::allows(filter, value))
    };
    let (names, ids): (Vec<_>, Vec<_>) = regions::zones(&region)
        .filter(|(name, id)| {
            is_wanted("exclude_names", "zone-name", name) && is_wanted("exclude_zone_ids", "zone-id", id)
        })
        .unzip();
    object.resolve("names", strings(names));
    object.resolve("zone_ids", strings(ids));
    object.resolve("group_names", string_set([format!("{region}-zg-1")]));
    resolve_all(object, [("id", &region)])
}

/// An image that fits the filters, whatever they ask for.
pub(super) fn image(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let asked = |name| filters(call, name).find_map(|filter| texts(filter, "values").next());
    let name = asked("name").unwrap_or("image-*").replace('*', "20251201").replace('?', "0");
    let architecture = asked("architecture").unwrap_or(if name.contains("arm64") { "arm64" } else { "x86_64" });
    let id = asked("image-id").map_or_else(|| format!("ami-0{}", call.seed.hex(16)), String::from);
    if let Some(owner) = texts(call.config, "owners").find(|owner| owner.bytes().all(|byte| byte.is_ascii_digit())) {
        object.resolve("owner_id", owner);
    }
    resolve_all(object, [("id", &id), ("image_id", &id), ("name", &name), ("architecture", architecture)])?;
    resolve_all(object, [("image_type", "machine"), ("state", "available"), ("virtualization_type", "hvm")])?;
    resolve_all(object, [("root_device_name", "/dev/xvda"), ("root_device_type", "ebs")])
}

fn filters<'a>(call: &Call<'a>, name: &'a str) -> impl Iterator<Item = &'a Value> + use<'a> {
    items(call.config, "filter").iter().filter(move |filter| text(filter, "name").is_some_and(|own| own == name))
}
