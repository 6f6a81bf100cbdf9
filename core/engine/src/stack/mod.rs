//! Stacks: every root module below a folder, planned as one. A lone root module is a stack of one unit.
//!
//! Units are linked by `terragrunt.hcl`, or by a `terraform_remote_state` that reads a sibling's state.
//! A downstream unit is planned with the upstream's planned outputs. To destroy, plan with [`Goal::Destroy`] and apply.
//!
//! [`Goal::Destroy`]: crate::Goal::Destroy

mod apply;
mod conceal;
mod credentials;
mod discover;
mod layout;
mod libraries;
mod links;
pub(crate) mod paths;
mod plan;
mod reopen;
mod rounds;
mod saved;
mod schedule;
mod siblings;
mod terragrunt;
mod unit;
mod upstream;
mod withheld;

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_value::Str;

use crate::{Config, Context, Endpoint, Event, Plan, State, Stores};

pub use apply::apply;
pub use discover::find;
pub use plan::plan;
pub use rounds::Rounds;
pub use upstream::Upstream;

#[derive(Clone)]
pub struct StackContext {
    /// What each unit's context is made from. Its folder is the stack's, and its `on_event` is not called.
    /// Its `remote_states` answers for the states that belong to no unit.
    pub base: Context,
    pub stores: Rc<dyn Stores>,
    pub on_event: Rc<dyn Fn(UnitEvent)>,
    /// Whether a statefile is locked while its unit is planned or applied.
    pub locks: bool,
    pub upstream: Upstream,
    /// The units that an earlier round of this run applied in full. They give their stored outputs, and are left alone.
    pub finished: BTreeSet<Str>,
}

impl StackContext {
    /// With locking on, and nobody listening.
    pub fn new(base: Context, stores: Rc<dyn Stores>) -> StackContext {
        StackContext {
            base,
            stores,
            on_event: Rc::new(drop),
            locks: true,
            upstream: Upstream::Planned,
            finished: BTreeSet::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct UnitEvent {
    pub unit: Str,
    pub progress: Progress,
}

#[derive(Clone, Debug)]
pub enum Progress {
    Planning,
    /// With the real values of what was unknown, to compare with the approved plan.
    Replanning,
    Applying,
    Instance(Event),
    Applied,
}

/// A unit as it is before anything is planned.
pub struct Found {
    /// From the stack's folder: `net`, or `.`.
    pub path: Str,
    pub folder: Folder,
    pub config: Rc<Config>,
    /// What [`Stores::open`] takes to open the unit's store.
    pub store: (Folder, crate::Backend),
    /// What [`Stores::open_own`] takes.
    pub backend: crate::OwnBackend,
}

#[derive(Clone, Default)]
pub struct StackPlan {
    /// Each after the units that it depends on, also when the goal is to destroy.
    pub units: Vec<UnitPlan>,
    /// Those that belong to no one unit.
    pub diagnostics: Diagnostics,
    pub upstream: Upstream,
}

#[derive(Clone)]
pub struct UnitPlan {
    /// From the stack's folder: `net`, or `.`.
    pub path: Str,
    pub config: Rc<Config>,
    /// Errored and without changes when the unit could not be planned at all.
    pub plan: Plan,
    pub diagnostics: Diagnostics,
    /// Where the statefile is. Empty when its store could not be opened.
    pub place: String,
    pub links: Vec<Link>,
    /// The upstream unit whose errors kept this one from being planned in full.
    pub blocked_by: Option<Str>,
    recipe: unit::Recipe,
}

/// One way in which a unit depends on another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    /// The upstream unit's path. One that lies outside the stack, and is only read, starts with `..`.
    pub unit: Str,
    /// `None` when the link only orders the two.
    pub output: Option<Str>,
    pub to: Option<Receiver>,
}

/// What takes an upstream output in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Receiver {
    Variable(Str),
    /// A `terraform_remote_state`, which reads every output.
    RemoteState(crate::BlockAddr),
}

pub struct StackOutcome {
    /// In the order in which they were to be applied.
    pub units: Vec<UnitOutcome>,
    /// Why the plan was refused, or where the run stopped and which units are done.
    pub diagnostics: Diagnostics,
}

pub struct UnitOutcome {
    pub path: Str,
    pub fate: Fate,
    /// The plan that took the approved one's place, once the unknown inputs were known.
    pub replanned: Option<Plan>,
    /// The addresses of the instances and outputs that were left for a later plan.
    pub deferred: BTreeSet<String>,
    pub state: State,
    pub diagnostics: Diagnostics,
    /// When false, the caller should write a rescue file from `state`.
    pub is_saved: bool,
    /// The id of a lock that could not be given back.
    pub kept_lock: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Done,
    /// Its apply began and did not finish.
    Failed,
    /// Stopped before anything in it changed.
    Refused,
    NotStarted,
}

impl Receiver {
    /// Its place in the unit's [`outline`](crate::outline).
    pub fn endpoint(&self) -> Endpoint {
        match self {
            Receiver::Variable(name) => Endpoint::Variable(name.clone()),
            Receiver::RemoteState(block) => Endpoint::Resource(block.clone()),
        }
    }
}

impl UnitPlan {
    /// Its root module, in the stack's folder.
    pub fn folder(&self, stack: &Folder) -> Folder {
        self.recipe.layout.folder(stack)
    }

    /// Whether Terragrunt gave its backend a sensitive argument, which `place` may then hold.
    pub fn has_secret_backend(&self) -> bool {
        self.recipe.has_secret_backend
    }

    /// Whether its backend may come from a `terragrunt.hcl`, which commands on one root module do not read.
    pub fn is_terragrunt(&self) -> bool {
        self.recipe.layout.source.is_some()
    }
}

impl StackPlan {
    pub fn unit(&self, path: &str) -> Option<&UnitPlan> {
        self.units.iter().find(|unit| unit.path == path)
    }

    /// Such a plan is for display only, and is never applied.
    pub fn errored(&self) -> bool {
        self.diagnostics.has_errors() || self.units.iter().any(|unit| unit.plan.errored)
    }

    pub fn has_changes(&self) -> bool {
        self.units.iter().any(|unit| unit.plan.has_changes())
    }

    pub fn check_applicable(&self) -> Result<(), Diagnostic> {
        self.upstream.check_applicable()?;
        if self.errored() {
            return Err(Diagnostic::error("Cannot apply a plan with errors").help("Mend them, and plan again."));
        }
        Ok(())
    }

    /// The stack's own and every unit's, with one from a shared file given once.
    pub fn all_diagnostics(&self) -> Diagnostics {
        let of_units = self.units.iter().flat_map(|unit| unit.diagnostics.iter());
        self.diagnostics.iter().chain(of_units).cloned().collect::<Diagnostics>().tidy()
    }
}

impl StackOutcome {
    pub fn succeeded(&self) -> bool {
        !self.diagnostics.has_errors() && self.units.iter().all(|unit| unit.fate == Fate::Done)
    }

    /// Whether something waits for another plan, now that more is known.
    pub fn has_deferred(&self) -> bool {
        self.units.iter().any(|unit| !unit.deferred.is_empty())
    }

    /// Every unit's, then the stack's own.
    pub fn all_diagnostics(&self) -> Diagnostics {
        self.units.iter().flat_map(|unit| unit.diagnostics.iter()).chain(self.diagnostics.iter()).cloned().collect()
    }
}
