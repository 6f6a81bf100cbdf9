//! Remembers where upstream secrets were stored. Only a plan can tell, and the cloud outlives a unit's configuration.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_engine::State;
use yuba_engine::stack::StackPlan;
use yuba_value::Str;

use super::Sandbox;
use super::survey::{SensitivePaths, identity};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Concealed {
    pub objects: SensitivePaths,
    /// Names, by the statefile's place.
    outputs: BTreeMap<String, BTreeSet<Str>>,
}

impl Concealed {
    pub fn is_empty(&self) -> bool {
        *self == Concealed::default()
    }
}

impl Sandbox {
    /// Flags, for display only, what the last applies found to hold an upstream secret.
    pub fn conceal(&self, place: &str, state: &mut State) {
        let concealed = self.concealed.borrow();
        for (address, instance) in &mut state.instances {
            for object in instance.current.iter_mut().chain(instance.deposed.values_mut()) {
                let identity = identity(&address.resource.ty, &address.to_string(), &object.attributes);
                object.sensitive.extend(concealed.objects.get(&identity).into_iter().flatten().cloned());
            }
        }
        for (name, output) in &mut state.outputs {
            output.sensitive |= concealed.outputs.get(place).is_some_and(|names| names.contains(name));
        }
    }

    /// Called after `plan` was applied.
    pub(super) fn remember_concealed(&self, plan: &StackPlan) {
        let (statefiles, mut concealed) = (self.statefiles(), self.concealed.borrow_mut());
        for unit in plan.units.iter().filter(|unit| !unit.links.is_empty()) {
            let stored = statefiles.get(&unit.place).map(|text| State::from_json(text.as_bytes(), &unit.place));
            let Some(Ok(stored)) = stored else { continue };
            let shown = plan.concealed_state(&unit.path, &stored);
            for (address, instance) in &shown.instances {
                for (_, object) in instance.objects() {
                    let identity = identity(&address.resource.ty, &address.to_string(), &object.attributes);
                    concealed.objects.insert(identity, object.sensitive.to_vec());
                }
            }
            let hidden = shown.outputs.iter().filter(|(_, output)| output.sensitive);
            concealed.outputs.insert(unit.place.clone(), hidden.map(|(name, _)| name.clone()).collect());
        }
        concealed.objects.retain(|_, paths| !paths.is_empty());
        concealed.outputs.retain(|_, names| !names.is_empty());
    }
}
