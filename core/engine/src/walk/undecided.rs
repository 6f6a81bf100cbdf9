//! What a walk cannot decide yet: which instances a block has, or how a provider is configured.

use std::cell::OnceCell;

use yuba_value::{Cause, Origin, Type, Value};

use super::{Phase, Walk};
use crate::config::Repetition;
use crate::{InstanceAddr, Key, Proposal};

/// The unknown that something waits for, and the proposal that lets it wait.
#[derive(Clone)]
pub(crate) struct Awaited {
    pub origin: Origin,
    pub proposal: Proposal,
}

type OriginTest = Box<dyn Fn(&Origin) -> bool>;

/// Which unknowns from within the unit may defer. Those from outside always may.
#[derive(Default)]
pub(crate) struct Patience {
    pub is_unlimited: bool,
    /// Whether only coupled attributes keep a value unknown.
    pub is_in_doubt: OnceCell<OriginTest>,
}

impl Awaited {
    /// For the value of what waits. This apply will not make it known, so it defers as an input does.
    pub fn passed_on(&self) -> Origin {
        let outside = |cause: &Cause| Origin::new(Cause { from_outside: true, ..cause.clone() });
        self.origin.causes().iter().fold(Origin::default(), |all, cause| all.and(&outside(cause)))
    }

    /// The value of a block whose instances, each of type `ty`, cannot be told.
    pub(super) fn block(&self, repetition: &Repetition, ty: Type) -> Value {
        let ty = match repetition {
            Repetition::Count(_) => Type::list(ty),
            Repetition::ForEach(_) => Type::map(ty),
            Repetition::Single | Repetition::Enabled(_) => ty,
        };
        Value::unknown(ty, self.passed_on())
    }
}

impl Walk<'_> {
    /// `None` when `value` is known, or is an unknown that may not defer.
    pub fn awaiting(&self, value: &Value) -> Option<Awaited> {
        if value.is_wholly_known() || !matches!(self.phase, Phase::Plan | Phase::Apply) {
            return None;
        }
        let origin = value.origin();
        let proposal = if self.patience.is_in_doubt.get().is_some_and(|test| test(&origin)) {
            Proposal::CoupledAttributes
        } else if origin.is_from_outside() || self.patience.is_unlimited {
            Proposal::UnknownInputs
        } else {
            return None;
        };
        Some(Awaited { origin, proposal })
    }

    /// Why it cannot be told whether this instance is wanted: its block or a module around it has unknown instances.
    pub fn expansion_awaited(&self, address: &InstanceAddr) -> Option<Awaited> {
        let mut frame = self.root.clone();
        for step in address.module.steps() {
            let module = *self.graph.config.modules[frame.module].children.get(&step.name)?;
            let child = {
                let children = frame.children.borrow();
                let instances = children.get(&module)?;
                if let Some(placeholder) = instances.first().filter(|first| first.slot.key == Key::Unknown) {
                    return placeholder.slot.awaited.clone();
                }
                instances[instances.binary_search_by(|child| child.slot.key.cmp(&step.key)).ok()?].clone()
            };
            frame = child;
        }
        let undecided = frame.undecided.borrow();
        if undecided.is_empty() { None } else { undecided.get(&self.graph.of_block(&address.block())?).cloned() }
    }
}
