//! One unit's plan.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use yuba_engine::{Action, Change, Config, Goal, Note, Operation, Plan, Proposal, Stage, Status};
use yuba_value::{CauseKind, Origin, Str};

use super::compare::Cursor;
use super::{Coupled, DeferredView, Diff, EventView, Field, Place, wording};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanView {
    pub goal: Goal,
    pub errored: bool,
    pub has_changes: bool,
    /// An apply stores a record of `ignore_drift`, even if it changes nothing else.
    #[serde(default)]
    pub records_baseline: bool,
    pub summary: Summary,
    /// Without the objects of which there is nothing to say.
    pub changes: Vec<ChangeView>,
    /// Left for a later plan, and not counted in the summary.
    #[serde(default)]
    pub deferred: Vec<DeferredView>,
    /// The outputs that keep their stored values until then.
    #[serde(default)]
    pub deferred_outputs: Vec<String>,
    /// What is still to be bound.
    #[serde(default)]
    pub unknown_inputs: Vec<UnknownInputView>,
    /// What changed outside.
    pub drift: Vec<ChangeView>,
    /// The outputs that change.
    pub outputs: Vec<Field>,
    /// The conditions that failed.
    pub checks: Vec<CheckView>,
    #[serde(default)]
    pub policies: Vec<super::VerdictView>,
    /// Resource types whose simulated behaviour is a guess.
    pub guessed_types: Vec<String>,
    /// What proposals did to the plan as a whole.
    #[serde(default)]
    pub proposals: Vec<NoteView>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    pub import: usize,
    pub forget: usize,
    /// Each also counts in `add` and `destroy`.
    pub replace: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeView {
    pub address: String,
    /// `resource "aws_vpc" "main"`
    pub header: String,
    pub action: Action,
    /// Follows the address: `will be created`.
    pub headline: String,
    /// The reason, a move, an import.
    pub remarks: Vec<String>,
    pub notes: Vec<NoteView>,
    pub is_guess: bool,
    pub is_import: bool,
    /// False for drift that takes no part in any planned change.
    pub is_relevant: bool,
    pub place: Option<Place>,
    pub diff: Diff,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownInputView {
    /// `net.cidr`
    pub name: String,
    pub ty: String,
    pub is_upstream: bool,
}

/// What a proposal did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteView {
    pub proposal: Proposal,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckView {
    pub address: String,
    pub status: Status,
    pub failures: Vec<String>,
}

pub fn plan(plan: &Plan, config: &Config) -> PlanView {
    let viewer = Viewer::new(plan, config);
    let is_told = |change: &&Change| {
        let keeps_drift = change.notes.iter().any(|note| matches!(note, Note::KeptDrift { .. }));
        let is_noted = keeps_drift || Coupled::of(change).any(|pair| pair.differs_only_in_case());
        change.action != Action::NoOp || change.moved_from.is_some() || change.importing.is_some() || is_noted
    };
    let outputs = plan.outputs.iter().filter(|(_, output)| output.action != Action::NoOp).map(|(name, output)| {
        let diff = Cursor::new(&[], &[], &|origin| viewer.explain(origin, "")).output(&output.before, &output.after);
        Field { name: name.to_string(), is_block: false, diff }
    });
    let checked = plan.checks.iter().flat_map(|check| &check.instances);
    let checks = checked.filter(|instance| instance.status >= Status::Fail).map(|instance| CheckView {
        address: instance.address.to_string(),
        status: instance.status,
        failures: instance.failures.iter().map(Str::to_string).collect(),
    });
    PlanView {
        goal: plan.options.goal,
        errored: plan.errored,
        has_changes: plan.has_changes(),
        records_baseline: plan.records_baseline(),
        summary: Summary::of(plan),
        unknown_inputs: Vec::from_iter(plan.unknown_inputs.iter().map(|input| UnknownInputView {
            name: input.to_string(),
            ty: input.ty.to_string(),
            is_upstream: input.is_upstream,
        })),
        changes: plan.changes.iter().filter(is_told).map(|change| viewer.change(change)).collect(),
        deferred: plan.deferred.iter().map(|it| DeferredView::new(it, viewer.change(&it.change))).collect(),
        deferred_outputs: plan.deferred_outputs.iter().map(Str::to_string).collect(),
        drift: viewer.drift(),
        outputs: outputs.collect(),
        checks: checks.collect(),
        policies: plan.policies.iter().map(super::VerdictView::of).collect(),
        guessed_types: plan.guessed_types.iter().map(Str::to_string).collect(),
        proposals: super::switch::label(plan).into_iter().collect(),
    }
}

struct Viewer<'a> {
    plan: &'a Plan,
    config: &'a Config,
    /// Where each root variable's unknowns come from.
    inputs: FxHashMap<&'a Str, Origin>,
}

impl<'a> Viewer<'a> {
    fn new(plan: &'a Plan, config: &'a Config) -> Viewer<'a> {
        Viewer { plan, config, inputs: plan.variables.iter().map(|(name, value)| (name, value.origin())).collect() }
    }

    fn change(&self, change: &Change) -> ChangeView {
        let (module, resource) = (&change.address.module, &change.address.resource);
        let address = change.address.to_string();
        let schema = self.plan.schemas.resource(&change.provider.source, resource);
        let after = if change.action == Action::Forget { &change.before } else { &change.after };
        let explain = |origin: &Origin| self.explain(origin, &address);
        let cursor =
            Cursor::new(&change.replace_paths, &change.write_only, &explain).replacing(change.action.is_replace());
        let diff = cursor.body(&change.before, after, schema.map(|schema| &*schema.block));
        ChangeView {
            address,
            header: wording::header(resource),
            action: change.action,
            headline: wording::headline(change).into(),
            remarks: wording::remarks(change),
            notes: change.notes.iter().map(|note| wording::note(note, change)).collect(),
            is_guess: self.plan.guessed_types.contains(&resource.kind()),
            is_import: change.importing.is_some(),
            is_relevant: true,
            place: self.config.resource(module, resource).map(|block| Place::of(&block.span)),
            diff,
        }
    }

    fn drift(&self) -> Vec<ChangeView> {
        if self.plan.drift.is_empty() {
            return Vec::new();
        }
        let is_the_goal = self.plan.options.goal == Goal::RefreshOnly;
        let read = crate::relevance::relevant_attributes(self.plan, self.config);
        let acting = self.plan.changes.iter().filter(|change| change.action != Action::NoOp);
        let relevant: FxHashSet<_> =
            (read.iter().map(|(address, _)| address)).chain(acting.map(|change| &change.address)).collect();
        let drifted = self.plan.drift.iter().filter(|change| is_the_goal || change.action != Action::NoOp);
        let view = |change: &Change| ChangeView {
            headline: wording::drift_headline(change).into(),
            is_relevant: is_the_goal
                || relevant.contains(&change.address)
                || relevant.contains(&change.address.with_key(Default::default())),
            ..self.change(change)
        };
        drifted.map(view).collect()
    }

    /// Names the causes of an unknown, but for the instance that holds it.
    fn explain(&self, origin: &Origin, holder: &str) -> Vec<String> {
        let mut causes = Vec::new();
        for cause in origin.causes() {
            let upstream = match &cause.kind {
                CauseKind::Instance(address) if address == holder => continue,
                CauseKind::Input(name) => self.inputs.get(name).map(Origin::causes).unwrap_or_default(),
                _ => &[],
            };
            causes.push(match upstream {
                [only] if matches!(only.kind, CauseKind::Upstream { .. } | CauseKind::Deferred { .. }) => {
                    format!("{cause} ({only})")
                }
                _ => cause.to_string(),
            });
        }
        causes
    }
}

impl Summary {
    pub fn of(plan: &Plan) -> Summary {
        let count = |test: &dyn Fn(Action) -> bool| plan.changes.iter().filter(|change| test(change.action)).count();
        let replace = count(&Action::is_replace);
        Summary {
            add: replace + count(&|action| action == Action::Create),
            change: count(&|action| action == Action::Update),
            destroy: replace + count(&|action| action == Action::Delete),
            import: plan.changes.iter().filter(|change| change.importing.is_some()).count(),
            forget: count(&|action| action == Action::Forget),
            replace,
        }
    }

    /// Tallies what an apply has done.
    pub fn count(&mut self, event: &EventView) {
        match (event.stage, event.operation) {
            (Stage::Finished, Operation::Create) => self.add += 1,
            (Stage::Finished, Operation::Update) => self.change += 1,
            (Stage::Finished, Operation::Delete) => self.destroy += 1,
            (Stage::Finished, Operation::Import) => self.import += 1,
            (Stage::Finished, Operation::Forget) => self.forget += 1,
            _ => {}
        }
    }

    /// The line that ends an apply. Scripts look for it, so it is the same as OpenTofu's.
    pub(crate) fn applied(&self, goal: Goal) -> String {
        match goal {
            Goal::Destroy => format!("Destroy complete! Resources: {} destroyed.", self.destroy),
            _ => {
                let counts = self.list(["imported", "added", "changed", "destroyed", "forgotten"]);
                format!("Apply complete! Resources: {counts}.")
            }
        }
    }

    fn list(&self, [import, add, change, destroy, forget]: [&str; 5]) -> String {
        let if_any = |count: usize, words| (count > 0).then(|| format!("{count} {words}"));
        let always = format!("{} {add}, {} {change}, {} {destroy}", self.add, self.change, self.destroy);
        let parts = [if_any(self.import, import), Some(always), if_any(self.forget, forget)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl std::ops::AddAssign for Summary {
    fn add_assign(&mut self, other: Summary) {
        self.add += other.add;
        self.change += other.change;
        self.destroy += other.destroy;
        self.import += other.import;
        self.forget += other.forget;
        self.replace += other.replace;
    }
}

/// `1 to add, 0 to change, 0 to destroy`
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.list(["to import", "to add", "to change", "to destroy", "to forget"]))
    }
}
