//! The `checks` of a plan or a state.

use serde_json::{Value, json};
use yuba_engine::{Check, CheckKind, CheckedInstance, InstanceAddr};

use super::sparse;
use super::values::index;

pub(super) fn checks(checks: &[Check]) -> Vec<Value> {
    let mut checks: Vec<_> = checks.iter().collect();
    checks.sort_by_key(|check| &check.address);
    checks.into_iter().map(check).collect()
}

fn check(check: &Check) -> Value {
    let (module, name, resource) = split(check.kind, &check.address);
    let resource = resource.map(|address| address.resource);
    let address = sparse([
        ("kind", if check.kind == CheckKind::Output { json!("output_value") } else { json!(check.kind) }),
        ("mode", json!(resource.as_ref().map(|resource| resource.mode.name()))),
        ("type", json!(resource.as_ref().map(|resource| &resource.ty))),
        ("module", json!(module)),
        ("name", json!(name)),
        ("to_display", json!(check.address)),
    ]);
    let mut instances: Vec<_> = check.instances.iter().collect();
    instances.sort_by_key(|instance| &instance.address);
    let instances = instances.into_iter().map(|checked| instance(check.kind, checked)).collect();
    sparse([("address", address), ("status", json!(check.status)), ("instances", instances)])
}

fn instance(kind: CheckKind, instance: &CheckedInstance) -> Value {
    let (module, _, resource) = split(kind, &instance.address);
    let mut address = sparse([("module", json!(module)), ("to_display", json!(instance.address))]);
    if let Some(key) = resource.map(|address| index(&address.key)).filter(|key| !key.is_null()) {
        address["instance_key"] = key;
    }
    let mut failures: Vec<_> = instance.failures.iter().collect();
    failures.sort();
    let problems = failures.into_iter().map(|message| json!({ "message": message })).collect();
    sparse([("address", address), ("status", json!(instance.status)), ("problems", problems)])
}

/// The module, the name, and for a resource its whole address.
fn split(kind: CheckKind, address: &str) -> (String, String, Option<InstanceAddr>) {
    if let Some(parsed) = (kind == CheckKind::Resource).then(|| address.parse::<InstanceAddr>().ok()).flatten() {
        return (parsed.module.to_string(), parsed.resource.name.to_string(), Some(parsed));
    }
    let mut parts = address.rsplitn(3, '.');
    let name = parts.next().unwrap_or_default().into();
    (parts.nth(1).unwrap_or_default().into(), name, None)
}
