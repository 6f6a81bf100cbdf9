//! `aws_vpc`, `aws_subnet`, and the addresses of an `aws_instance` in them.

use std::net::Ipv4Addr;

use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::{Path, Str, Value};

use super::{account, lookup, regions};
use crate::behaviour::utility::set_replacing;
use crate::behaviour::{Behaviour, Call, Draft, at, is_true, refusal, text};

const GENERATE_IPV6: &str = "assign_generated_ipv6_cidr_block";
const PUBLIC: &str = "associate_public_ip_address";
const SIZES: std::ops::RangeInclusive<u32> = 16..=28;
const SIZE_RULE: &str = "AWS takes an IPv4 range from /16 to /28.";

pub(super) struct Vpc;
pub(super) struct Subnet;
pub(super) struct Instance;

impl Behaviour for Vpc {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        match prefix_length(config)? {
            Some(length) if !SIZES.contains(&length) => Err(invalid_range(SIZE_RULE)),
            _ => Ok(()),
        }
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        // The real provider reads an unknown as `false`.
        let is_switched = is_true(&planned.0, GENERATE_IPV6) != is_true(call.prior, GENERATE_IPV6);
        let is_undecided = planned.0.get(GENERATE_IPV6).is_some_and(|asked| !asked.is_known());
        let is_unset = |name: &&str| call.config.get(name).is_some_and(Value::is_null);
        for name in ["ipv6_association_id", "ipv6_cidr_block"].into_iter().filter(is_unset) {
            match call.prior.get(name) {
                Some(_) if is_switched => planned.set_unknown(name),
                Some(old) if is_undecided => planned.set(name, old.clone()),
                _ => {}
            }
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if !is_true(call.config, GENERATE_IPV6) {
            let names = ["ipv6_association_id", "ipv6_cidr_block", "ipv6_cidr_block_network_border_group"];
            names.into_iter().for_each(|name| object.resolve(name, ""));
        }
        Ok(())
    }
}

impl Behaviour for Subnet {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        prefix_length(config).map(drop)
    }

    /// An IPv6 range changes in place, unless the subnet has been handing out addresses from it.
    fn replaces(&self, call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        let is_known = planned.get("ipv6_cidr_block").is_some_and(Value::is_known);
        if !(is_known && is_true(call.prior, "assign_ipv6_address_on_creation")) {
            set_replacing(paths, "ipv6_cidr_block", false);
        }
    }

    /// The real provider leaves a subnet's size for the API to check.
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let region = account(call.provider, call.config).region;
        let (name, id) = (object.text("availability_zone"), object.text("availability_zone_id"));
        let is_asked = |zone: &(String, String)| name.as_deref() == Some(&zone.0) || id.as_deref() == Some(&zone.1);
        if let Some((name, id)) = regions::zones(&region).find(is_asked).or_else(|| regions::zones(&region).next()) {
            object.resolve("availability_zone", name.as_str());
            object.resolve("availability_zone_id", id.as_str());
        }
        ["ipv6_cidr_block", "ipv6_cidr_block_association_id"].into_iter().for_each(|name| object.resolve(name, ""));
        match prefix_length(call.config)? {
            Some(length) if !SIZES.contains(&length) => Err(at("cidr_block", refusal(SIZE_RULE))),
            _ => Ok(()),
        }
    }
}

impl Behaviour for Instance {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let subnet = lookup::stored(call, "aws_subnet")
            .map(|(_, subnet)| subnet)
            .find(|subnet| text(subnet, "id").is_some_and(|id| object.text("subnet_id").as_ref() == Some(id)));
        if let Some(subnet) = &subnet {
            if let Some(address) = text(call.prior, "private_ip").cloned().or_else(|| host_in(subnet, call)) {
                object.resolve("private_ip", Value::string(address));
            }
            if let Some(zone) = subnet.get("availability_zone") {
                object.resolve("availability_zone", zone.clone());
            }
        }
        // The subnets of a default VPC are public.
        object.resolve(PUBLIC, subnet.is_none_or(|subnet| is_true(&subnet, "map_public_ip_on_launch")));
        if !is_true(&object.0, PUBLIC) {
            ["public_ip", "public_dns"].into_iter().for_each(|name| object.resolve(name, ""));
        }
        Ok(())
    }
}

/// AWS keeps the first four addresses of a subnet, and the last.
fn host_in(subnet: &Value, call: &Call) -> Option<Str> {
    let first = text(subnet, "cidr_block")?.split('/').next()?.parse::<Ipv4Addr>().ok()?;
    let length = prefix_length(subnet).ok().flatten().filter(|length| SIZES.contains(length))?;
    let host = 4 + call.seed.of("private_ip").number() % ((1 << (32 - length)) - 5);
    Some(Ipv4Addr::from_bits(first.to_bits() | u32::try_from(host).ok()?).to_string().into())
}

/// Of `cidr_block`. `None` when that is unset or unknown.
fn prefix_length(config: &Value) -> Result<Option<u32>, Problem> {
    let Some(range) = text(config, "cidr_block") else { return Ok(None) };
    let parsed = range.split_once('/').and_then(|(address, length)| {
        Some((address.parse::<Ipv4Addr>().ok()?, length.parse::<u32>().ok().filter(|length| *length <= 32)?))
    });
    let (address, length) = parsed.ok_or_else(|| invalid_range("`cidr_block` is not an IPv4 address and a length."))?;
    if address.to_bits().trailing_zeros() < 32 - length {
        return Err(invalid_range("`cidr_block` does not start at the first address of its range."));
    }
    Ok(Some(length))
}

fn invalid_range(detail: &str) -> Problem {
    at("cidr_block", Diagnostic::error("Invalid address range").detail(detail).help("Write it like \"10.0.0.0/16\"."))
}
