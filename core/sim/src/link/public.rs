//! A link that is fit to publish. It has no steps, since those hold earlier versions of the files.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yuba_engine::State;

use super::{Link, ephemeral};
use crate::Sandbox;

impl Link {
    /// To the sandbox as it stands, with `redacted` in place of those files and only the `open` variables.
    /// If the project `has_secrets`, no other file goes in. The world stays out if a statefile marks anything secret.
    pub fn public(
        sandbox: &Sandbox,
        redacted: &BTreeMap<String, String>,
        open: &BTreeSet<String>,
        has_secrets: bool,
    ) -> Link {
        let mut files = if has_secrets { BTreeMap::new() } else { sandbox.files.clone() };
        files.extend(redacted.clone());
        let (mut variables, statefiles) = (sandbox.variables.clone(), sandbox.statefiles());
        variables.retain(|name, _| open.contains(name));
        let is_plain = |(place, text): (&String, &String)| {
            let Ok(mut state) = State::from_json(text.as_bytes(), place) else { return false };
            // A secret from another unit is stored unmarked.
            sandbox.conceal(place, &mut state);
            state.to_json().is_ok_and(|json| serde_json::from_slice(&json).is_ok_and(|state| !marks_a_secret(&state)))
        };
        let has_world = !(statefiles.is_empty() && sandbox.locks().is_empty()) && statefiles.iter().all(is_plain);
        let mut world = if has_world { sandbox.save() } else { String::new() };
        ephemeral::blank_fingerprints(&mut world);
        let (unknown, upstream, proposals) = (sandbox.unknown.clone(), sandbox.upstream, sandbox.proposals.clone());
        Link { files, variables, unknown, upstream, proposals, world, ..Link::default() }
    }
}

fn marks_a_secret(state: &Value) -> bool {
    let list = |value| Value::as_array(value).into_iter().flatten();
    let mut outputs = state["outputs"].as_object().into_iter().flat_map(|outputs| outputs.values());
    let mut instances = list(&state["resources"]).flat_map(|resource| list(&resource["instances"]));
    outputs.any(|output| output["sensitive"] == true)
        || instances.any(|instance| {
            list(&instance["sensitive_attributes"]).any(|path| {
                // A provider's sensitive attribute is marked even when it is not set.
                let value = path[0]["value"].as_str().map(|name| &instance["attributes"][name]);
                value.is_none_or(|value| !value.is_null() && value != "")
            })
        })
}
