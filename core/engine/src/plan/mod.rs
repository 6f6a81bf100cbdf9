//! A plan: what apply will do, and all that it needs but credentials and ephemeral inputs.

mod backend;
mod deferred;
mod saved;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use yuba_value::{Marks, Path, Stored, Str, Value};

use crate::{InstanceAddr, MemoryFiles, Proposals, ProviderAddr, ProviderSource, Schemas, State, Target};

pub use deferred::{DeferralReason, Deferred, Why};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub options: PlanOptions,
    pub proposals: Proposals,
    pub workspace: Str,
    /// Since the Unix epoch.
    pub planned_at: Duration,
    /// Such a plan is for display only, and is never applied.
    pub errored: bool,
    /// Sorted by address, no-ops included. A data source appears only when it is read during apply.
    pub changes: Vec<Change>,
    /// Not among the `changes`: an apply leaves these objects alone. Sorted by address.
    #[serde(default)]
    pub deferred: Vec<Deferred>,
    /// The root outputs that depend on something deferred, and so keep their stored values.
    #[serde(default)]
    pub deferred_outputs: BTreeSet<Str>,
    /// What a refresh found changed (`Update`) or gone (`Delete`), and moves (`NoOp`).
    pub drift: Vec<Change>,
    pub outputs: BTreeMap<Str, OutputChange>,
    pub checks: Vec<Check>,
    /// A verdict for each rule and each change that it covers.
    #[serde(default)]
    pub policies: Vec<crate::Verdict>,
    /// The name of the outside checker that has seen this plan, and whether that was in this run.
    #[serde(default)]
    pub(crate) checked_by: Option<Str>,
    #[serde(skip)]
    pub(crate) is_freshly_checked: bool,
    /// Addresses of the resources and modules that `enabled` switches off.
    pub disabled: Vec<Target>,
    /// Where `enabled-shorthand` acted: the word, and its file and line.
    #[serde(default)]
    pub shorthands: Vec<(Str, Str)>,
    /// Root variables as they were given or defaulted, before conversion to their types.
    pub variables: BTreeMap<Str, Stored>,
    /// Ephemeral variables that were given a value, which apply needs again.
    pub ephemeral_variables: BTreeSet<Str>,
    /// What is still to be bound, by `apply` or by an upstream unit.
    #[serde(default)]
    pub unknown_inputs: Vec<crate::UnknownInput>,
    /// After moves and refresh, with the data sources that were read. Its serial and lineage are those of the statefile.
    pub prior_state: State,
    pub schemas: Schemas,
    pub(crate) provider_versions: BTreeMap<ProviderSource, Str>,
    /// Resource types whose simulated behaviour is a guess.
    pub guessed_types: BTreeSet<Str>,
    /// The root module's folder, and the files that the configuration was read from. See [`Plan::config`].
    pub(crate) root: String,
    pub(crate) label: String,
    pub(crate) sources: MemoryFiles,
    /// The files that functions read.
    #[serde(default)]
    pub(crate) files: crate::kept_files::KeptFiles,
    /// The variables that only the backend uses. A saved plan lacks their values.
    #[serde(default)]
    pub backend_variables: BTreeSet<Str>,
    /// Where the state is, as its store names it. The command fills it in.
    #[serde(default)]
    pub place: Option<String>,
    /// Where `-backend-config` put a local state. The command fills it in; credentials are never among these.
    #[serde(default)]
    pub backend_arguments: Option<BTreeMap<Str, Str>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlanOptions {
    pub goal: Goal,
    pub skip_refresh: bool,
    pub targets: Vec<Target>,
    pub excludes: Vec<Target>,
    pub replace: Vec<InstanceAddr>,
    /// Unknowns from within the unit defer too, where they would be an error.
    #[serde(default)]
    pub allow_deferral: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    #[default]
    Converge,
    Destroy,
    RefreshOnly,
}

/// The planned fate of one object.
///
/// An unknown in `after` has the origin of the expression that set it, or this instance itself if the provider decides it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub address: InstanceAddr,
    pub deposed: Option<Str>,
    pub moved_from: Option<InstanceAddr>,
    pub provider: Arc<ProviderAddr>,
    pub action: Action,
    pub reason: Option<Reason>,
    /// Marked, the schema's sensitive attributes included. Null when the object does not exist.
    pub before: Stored,
    pub after: Stored,
    pub replace_paths: Vec<Path>,
    /// The write-only attributes that are set and will be sent.
    pub write_only: Vec<Path>,
    /// The id that the object is imported by.
    pub importing: Option<Str>,
    pub notes: Vec<Note>,
    pub(crate) private: Vec<u8>,
    /// For a no-op: the record of `ignore_drift` that an apply stores, if that is a new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<crate::Baseline>,
    /// For an update under `ignore_drift`: the configuration, if it has unknowns. They count as edits in the apply too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) open_config: Option<Stored>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    DeleteThenCreate,
    CreateThenDelete,
    Delete,
    Forget,
}

/// The plan JSON's `action_reason`; see [`Reason::name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Tainted,
    Requested,
    Triggered,
    CannotUpdate,
    NoResourceConfig,
    WrongRepetition,
    CountIndex,
    EachKey,
    Disabled,
    NoModule,
    NoMoveTarget,
    ConfigUnknown,
    DependencyPending,
    CheckNested,
}

/// What a proposal did to a change. Each is shown with the proposal's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// `enabled-shorthand`: this argument (`if` or `enabled`) causes the delete.
    DisabledByShorthand(Str),
    /// `ignore-drift`: the live value at this path differs from the configured one, and stays.
    KeptDrift { path: Str, configured: Stored, live: Stored },
    /// `coupled-attributes`: in the object at `within`, `actual` reports what came of `asked`.
    Coupled {
        #[serde(default)]
        within: Path,
        asked: Str,
        actual: Str,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutputChange {
    /// `NoOp`, `Create`, `Update` or `Delete`.
    pub action: Action,
    /// Marked as a whole when the stored output is sensitive; `after` likewise when the declared one is.
    pub before: Stored,
    pub after: Stored,
}

/// The conditions of one block, over all its instances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub kind: CheckKind,
    /// Without keys: `module.a.output.b`.
    pub address: Str,
    pub status: Status,
    pub instances: Vec<CheckedInstance>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedInstance {
    pub address: Str,
    pub status: Status,
    pub failures: Vec<Str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Check,
    Output,
    Resource,
    #[serde(rename = "var")]
    Variable,
}

/// The worst of several is their joint status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Unknown,
    Fail,
    Error,
}

impl Action {
    pub fn is_replace(self) -> bool {
        matches!(self, Action::DeleteThenCreate | Action::CreateThenDelete)
    }

    /// As the plan JSON lists them.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Action::NoOp => &["no-op"],
            Action::Create => &["create"],
            Action::Read => &["read"],
            Action::Update => &["update"],
            Action::DeleteThenCreate => &["delete", "create"],
            Action::CreateThenDelete => &["create", "delete"],
            Action::Delete => &["delete"],
            Action::Forget => &["forget"],
        }
    }
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Tainted => "replace_because_tainted",
            Reason::Requested => "replace_by_request",
            Reason::Triggered => "replace_by_triggers",
            Reason::CannotUpdate => "replace_because_cannot_update",
            Reason::NoResourceConfig => "delete_because_no_resource_config",
            Reason::WrongRepetition => "delete_because_wrong_repetition",
            Reason::CountIndex => "delete_because_count_index",
            Reason::EachKey => "delete_because_each_key",
            Reason::Disabled => "delete_because_enabled_false",
            Reason::NoModule => "delete_because_no_module",
            Reason::NoMoveTarget => "delete_because_no_move_target",
            Reason::ConfigUnknown => "read_because_config_unknown",
            Reason::DependencyPending => "read_because_dependency_pending",
            Reason::CheckNested => "read_because_check_nested",
        }
    }
}

impl Plan {
    /// Whether anything is to be done, now or later: the answer of `-detailed-exitcode`.
    pub fn has_changes(&self) -> bool {
        let acts = |change: &Change| {
            change.action != Action::NoOp || change.moved_from.is_some() || change.importing.is_some()
        };
        self.changes.iter().any(acts)
            || !self.deferred.is_empty()
            || self.outputs.values().any(|output| output.action != Action::NoOp)
            || (self.options.goal == Goal::RefreshOnly && !self.drift.is_empty())
    }

    /// Whether applying would store a record of `ignore_drift` for an object that stays as it is.
    pub fn records_baseline(&self) -> bool {
        self.changes.iter().any(|change| change.baseline.is_some())
    }

    /// The root outputs as they will be after apply, as another unit reads them. See [`State::shared_outputs`].
    pub fn shared_outputs(&self) -> Value {
        let kept = self.prior_state.shared_outputs();
        let kept = kept.entries().unwrap_or_default().iter().filter(|(name, _)| !self.outputs.contains_key(name));
        let planned = self.outputs.iter().filter(|(_, change)| !change.after.is_null()).map(|(name, change)| {
            let is_hidden = change.after.deep_marks().contains(Marks::SENSITIVE);
            let value = change.after.without_marks_deep(Marks::SENSITIVE);
            (name.clone(), value.with_marks(if is_hidden { Marks::CONCEALED } else { Marks::empty() }))
        });
        self.with_deferred_outputs(Value::object(kept.cloned().chain(planned)))
    }
}
