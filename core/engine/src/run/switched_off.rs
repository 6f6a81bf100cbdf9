//! The deletes that a shorthand causes.
//!
//! A provider that drops its own `enabled` argument turns `enabled = false` from a setting into an order to destroy.
//! The stored object still shows that it once had the argument, and then the delete is refused.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use yuba_lang::Diagnostic;
use yuba_lang::syntax::Name;

use super::planner::Planner;
use crate::config::{Repetition, Resource};
use crate::{InstanceAddr, Key, Reason};

fn shorthand(repetition: &Repetition) -> Option<&Name> {
    if let Repetition::Enabled(switch) = repetition { switch.shorthand.as_ref() } else { None }
}

impl<'a> Planner<'a> {
    /// The shorthand, of the block or of a module around it, that is why the object at `address` goes.
    pub(super) fn shorthand_behind(
        &self,
        address: &InstanceAddr,
        resource: Option<&'a Resource>,
        reason: Reason,
    ) -> Option<&'a Name> {
        match reason {
            Reason::Disabled => shorthand(&resource?.repetition),
            Reason::NoModule => {
                let (module, key) = self.walk.first_missing(&address.module)?;
                shorthand(&self.walk.graph.config.call(module)?.repetition).filter(|_| *key == Key::Single)
            }
            _ => None,
        }
    }

    /// Must come before the object is upgraded, which drops the attributes that its schema has lost.
    pub(super) fn check_not_own(&self, name: &Name, address: &InstanceAddr) -> Result<(), Diagnostic> {
        let state = self.state.borrow();
        let stored = state.object(address, None).map_or("{}", |object| &object.attributes);
        let attributes: BTreeMap<String, IgnoredAny> = serde_json::from_str(stored).unwrap_or_default();
        if !attributes.contains_key(name.text.as_str()) {
            return Ok(());
        }
        Err(Diagnostic::error("A shorthand would destroy an object")
            .at(&name.span)
            .detail(format!(
                "Under the proposal `enabled-shorthand`, this destroys {address}. But the stored object has an \
                 attribute `{}` of its own, so this may be a setting that the provider or module no longer takes.",
                name.text
            ))
            .help("To destroy it, write `lifecycle { enabled = … }`. To keep it, remove this argument."))
    }
}
