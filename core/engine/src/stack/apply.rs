//! Applies a stack's plan: in dependency order, or in reverse to destroy, and independent units at once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Str, Value};

use super::links::{self, Written};
use super::reopen::{Reopened, reopen};
use super::schedule::{self, Waiter};
use super::terragrunt::{Outputs, Reader};
use super::unit::inputs_for;
use super::withheld::Withheld;
use super::{Fate, Progress, StackContext, StackOutcome, StackPlan, UnitOutcome, UnitPlan};
use crate::bound::{self, within_bound};
use crate::{Context, Goal, Inputs, State, StateStore, Statefile};

struct Applier<'a> {
    stack: &'a StackContext,
    given: &'a Inputs,
    /// The real outputs of the units that are done.
    outputs: RefCell<Outputs>,
    /// Those of them that are partly deferred, by the places of their states.
    withheld: RefCell<rustc_hash::FxHashMap<String, Value>>,
}

/// Refuses a plan that has errors or is stale before anything changes. A unit that fails stops those that wait for it.
/// `inputs` serves for ephemeral and unknown variables.
pub async fn apply(stack: &StackContext, plan: &StackPlan, inputs: &Inputs) -> StackOutcome {
    let mut units: Vec<_> = plan.units.iter().collect();
    let is_destroying = units.iter().any(|unit| unit.plan.options.goal == Goal::Destroy);
    if is_destroying {
        units.reverse();
    }
    let mut outcomes: Vec<_> = units.iter().map(|unit| untouched(unit)).collect();
    let applier = &Applier { stack, withheld: RefCell::default(), given: inputs, outputs: RefCell::default() };
    let checked = match plan.check_applicable() {
        Ok(()) => applier.check(&units, &mut outcomes).await,
        Err(refusal) => Err(refusal.into()),
    };
    let stores = match checked {
        Ok(stores) => stores,
        Err(diagnostics) => return StackOutcome { units: outcomes, diagnostics },
    };

    let paths: Vec<_> = units.iter().map(|unit| unit.path.clone()).collect();
    let (earlier, outcomes) = (predecessors(&units, is_destroying), RefCell::new(outcomes));
    let turn = async |index: usize, waiter: Waiter| {
        for &other in &earlier[index] {
            if waiter.wait_for(other, None).await.is_err() || !applier.outputs.borrow().contains_key(&paths[other]) {
                return;
            }
        }
        if !stack.base.interrupt.load(Ordering::Relaxed) {
            let outcome = applier.apply_locked(units[index], &stores[index]).await;
            outcomes.borrow_mut()[index] = outcome;
        }
    };
    schedule::run(&paths, stack.base.parallelism, |index, waiter| turn(index, waiter).boxed_local()).await;
    let outcomes = outcomes.take();
    StackOutcome { diagnostics: stopped(&outcomes).into_iter().collect(), units: outcomes }
}

/// For each unit, those that must be done first: its upstream, or to destroy, its dependents.
fn predecessors(units: &[&UnitPlan], is_destroying: bool) -> Vec<BTreeSet<usize>> {
    let places: BTreeMap<_, _> = units.iter().enumerate().map(|(index, unit)| (&unit.path, index)).collect();
    let mut earlier = vec![BTreeSet::new(); units.len()];
    for (own, unit) in units.iter().enumerate() {
        for &upstream in unit.links.iter().filter_map(|link| places.get(&link.unit)) {
            let (first, then) = if is_destroying { (own, upstream) } else { (upstream, own) };
            earlier[then].insert(first);
        }
    }
    earlier
}

fn untouched(unit: &UnitPlan) -> UnitOutcome {
    let (path, state, diagnostics) = (unit.path.clone(), unit.plan.prior_state.clone(), Diagnostics::default());
    UnitOutcome {
        path,
        fate: Fate::NotStarted,
        replanned: None,
        deferred: BTreeSet::new(),
        state,
        diagnostics,
        is_saved: true,
        kept_lock: None,
    }
}

/// The statefile, if it is still as the plan found it.
async fn open_unchanged(
    unit: &UnitPlan,
    store: &Rc<dyn StateStore>,
    outcome: &mut UnitOutcome,
) -> Result<Statefile, Diagnostic> {
    let statefile = Statefile::open(store.clone(), &unit.plan.workspace).await?;
    outcome.state = State::clone(&statefile.state());
    let (now, then) = (&outcome.state, &unit.plan.prior_state);
    if (&now.lineage, now.serial) == (&then.lineage, then.serial) {
        return Ok(statefile);
    }
    Err(Diagnostic::error("The plan is stale")
        .detail(format!("The state of {} has changed since the plan was made.", unit.path))
        .help("Plan the stack again. If an apply of this plan stopped halfway, the new plan holds just what is left."))
}

impl Applier<'_> {
    /// All that can be refused before any unit changes. Gives each unit's store.
    async fn check(&self, units: &[&UnitPlan], outcomes: &mut [UnitOutcome]) -> Result<Vec<Reopened>, Diagnostics> {
        let (mut diagnostics, mut stores) = (Diagnostics::default(), Vec::new());
        for (unit, outcome) in units.iter().zip(outcomes) {
            if let Some(reopened) = diagnostics.keep(reopen(self.stack, unit, self.given).await) {
                diagnostics.keep(open_unchanged(unit, &reopened.store, outcome).await);
                stores.push(reopened);
            }
            if unit.plan.awaits_inputs()
                && let Some(inputs) = diagnostics.keep(self.inputs(unit))
            {
                let context = self.stack.context_for(&unit.recipe.layout);
                diagnostics.keep(unit.plan.check_binding(&context, &unit.config, &inputs));
            }
        }
        diagnostics.or_ok(stores)
    }

    async fn apply_locked(&self, unit: &UnitPlan, Reopened { backend, store }: &Reopened) -> UnitOutcome {
        let mut outcome = UnitOutcome { fate: Fate::Refused, ..untouched(unit) };
        let work = self.apply_unit(unit, store, &mut outcome);
        match self.stack.locked(&**store, &unit.plan.workspace, "OperationTypeApply", work).await {
            Ok((result, still_locked)) => {
                outcome.diagnostics.keep(result);
                let (id, failure) = still_locked.unzip();
                outcome.diagnostics.extend(failure);
                outcome.kept_lock = id;
            }
            Err(problem) => outcome.diagnostics.push(problem),
        }
        if !outcome.state.lineage.is_empty() {
            self.stack.stores.remember(backend);
        }
        if outcome.fate == Fate::Done && !outcome.diagnostics.has_errors() {
            let followed = outcome.replanned.as_ref().unwrap_or(&unit.plan);
            for plan in [&unit.plan, followed] {
                outcome.deferred.extend(plan.deferred.iter().map(|deferred| deferred.change.address.to_string()));
                outcome.deferred.extend(plan.deferred_outputs.iter().map(|name| format!("output.{name}")));
            }
            // A state does not record that an output only passes a secret on. The plan does.
            let outputs = outcome.state.shared_outputs().with_marks_of(&followed.shared_outputs());
            let outputs = links::published(&unit.path, &followed.with_deferred_outputs(outputs));
            if !followed.deferred_outputs.is_empty() {
                self.withheld.borrow_mut().insert(store.place(&unit.plan.workspace), outputs.clone());
            }
            self.outputs.borrow_mut().insert(unit.path.clone(), outputs);
        }
        outcome
    }

    async fn apply_unit(
        &self,
        unit: &UnitPlan,
        store: &Rc<dyn StateStore>,
        outcome: &mut UnitOutcome,
    ) -> Result<(), Diagnostics> {
        let statefile = open_unchanged(unit, store, outcome).await?;
        if unit.recipe.is_idle {
            outcome.fate = Fate::Done;
            return Ok(());
        }
        within_bound(&unit.path, self.broken_promises(unit))?;
        let (written, by_place) = (Written::new(self.stack, &unit.recipe.layout), self.withheld.borrow().clone());
        let context = Context {
            remote_states: Rc::new(Withheld { written, by_place }),
            workspace: unit.plan.workspace.clone(),
            proposals: unit.plan.proposals.clone(),
            ..self.stack.context_for(&unit.recipe.layout)
        };
        let mut inputs = self.inputs(unit)?;
        if unit.recipe.has_unknown_inputs || unit.plan.awaits_inputs() {
            self.stack.tell(&unit.path, Progress::Replanning);
            let bound = crate::bind(&context, &unit.config, &unit.plan, &inputs, &statefile.state()).await?;
            (outcome.replanned, inputs) = (Some(bound.plan), bound.inputs);
        }

        let variables = &unit.config.root().variables;
        inputs.provided.retain(|name, _| variables.get(name).is_some_and(|variable| variable.ephemeral));
        self.stack.tell(&unit.path, Progress::Applying);
        let applied =
            crate::apply(&context, outcome.replanned.as_ref().unwrap_or(&unit.plan), &inputs, &statefile).await;
        outcome.fate = if applied.diagnostics.has_errors() || !applied.is_saved { Fate::Failed } else { Fate::Done };
        (outcome.state, outcome.diagnostics, outcome.is_saved) = (applied.state, applied.diagnostics, applied.is_saved);
        if outcome.fate == Fate::Done {
            self.stack.tell(&unit.path, Progress::Applied);
        }
        Ok(())
    }

    /// Where an upstream output that the unit takes turned out other than its plan assumed.
    fn broken_promises(&self, unit: &UnitPlan) -> Vec<String> {
        let (null, outputs) = (Value::null(yuba_value::Type::Any), self.outputs.borrow());
        let of_link = |link: &super::Link| {
            let name = link.output.as_ref()?;
            let assumed = unit.recipe.upstream.get(&link.unit)?.get(name)?;
            let real = outputs.get(&link.unit)?.get(name).unwrap_or(&null);
            Some(bound::differences(&format!("{}: output.{name}", link.unit), assumed, real, None))
        };
        let mut lines: Vec<_> = unit.links.iter().filter_map(of_link).flatten().collect();
        lines.dedup();
        lines
    }

    /// Terragrunt's `inputs` are worked out again only for what the plan does not hold: unknown and ephemeral values.
    fn inputs(&self, unit: &UnitPlan) -> Result<Inputs, Diagnostics> {
        let recipe = &unit.recipe;
        let mut settings = None;
        if recipe.layout.source.is_some() && (recipe.has_unknown_inputs || !unit.plan.ephemeral_variables.is_empty()) {
            let real = |path: &Str, assumed: &Value| self.outputs.borrow().get(path).unwrap_or(assumed).clone();
            let outputs = recipe.upstream.iter().map(|(path, assumed)| (path.clone(), real(path, assumed))).collect();
            let reader =
                Reader::new(&self.stack.base.folder, self.stack.base.machine.clone(), recipe.consulted.clone());
            settings = Some(reader.read(&unit.path, &outputs).settings?);
        }
        Ok(inputs_for(self.stack, &recipe.layout, self.given, settings.as_ref(), &|| &unit.config))
    }
}

/// Which units are done, when not all are.
fn stopped(outcomes: &[UnitOutcome]) -> Option<Diagnostic> {
    let is_told_already = matches!(outcomes, [only] if only.diagnostics.has_errors());
    if is_told_already || outcomes.iter().all(|outcome| outcome.fate == Fate::Done) {
        return None;
    }
    let fates =
        [(Fate::Done, "Done"), (Fate::Failed, "Failed"), (Fate::Refused, "Refused"), (Fate::NotStarted, "Not started")];
    let sentence = |(fate, heading)| {
        let paths: Vec<_> = outcomes.iter().filter(|unit| unit.fate == fate).map(|unit| unit.path.as_str()).collect();
        (!paths.is_empty()).then(|| format!("{heading}: {}.", paths.join(", ")))
    };
    let sentences: Vec<_> = fates.into_iter().filter_map(sentence).collect();
    let stopped = Diagnostic::error("The stack was not applied to the end").detail(sentences.join(" "));
    Some(stopped.help("The next plan goes on from here."))
}
