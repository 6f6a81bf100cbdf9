//! Applies a stack's plan unit by unit: in dependency order, or in reverse to destroy.

use std::rc::Rc;
use std::sync::atomic::Ordering;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Str, Value};

use super::links::Written;
use super::terragrunt::{Outputs, Reader};
use super::unit::inputs_for;
use super::{Fate, Progress, StackContext, StackOutcome, StackPlan, UnitOutcome, UnitPlan};
use crate::bound::{self, within_bound};
use crate::{Context, Goal, Inputs, State, StateStore, Statefile};

struct Applier<'a> {
    stack: &'a StackContext,
    given: &'a Inputs,
    /// The real outputs of the units that are done.
    outputs: Outputs,
}

/// Refuses a plan that has errors or is stale before anything changes, and stops at the first unit that fails.
/// `inputs` serves for ephemeral variables.
pub async fn apply(stack: &StackContext, plan: &StackPlan, inputs: &Inputs) -> StackOutcome {
    let mut units: Vec<_> = plan.units.iter().collect();
    if units.iter().any(|unit| unit.plan.options.goal == Goal::Destroy) {
        units.reverse();
    }
    let mut outcomes: Vec<_> = units.iter().map(|unit| untouched(unit)).collect();
    if plan.errored() {
        let refusal = Diagnostic::error("Cannot apply a plan with errors").help("Mend them, and plan again.");
        return StackOutcome { units: outcomes, diagnostics: refusal.into() };
    }

    let mut diagnostics = Diagnostics::default();
    let mut stores = Vec::new();
    for (unit, outcome) in units.iter().zip(&mut outcomes) {
        let store = diagnostics.keep(unit.recipe.open_store(stack, &unit.config).await);
        if let Some(store) = &store {
            diagnostics.keep(open_unchanged(unit, store, outcome).await);
        }
        stores.extend(store);
    }
    if diagnostics.has_errors() {
        return StackOutcome { units: outcomes, diagnostics };
    }

    let mut applier = Applier { stack, given: inputs, outputs: Outputs::new() };
    for ((unit, store), outcome) in units.iter().zip(stores).zip(&mut outcomes) {
        if stack.base.interrupt.load(Ordering::Relaxed) {
            break;
        }
        outcome.fate = Fate::Refused;
        let work = applier.apply_unit(unit, &store, outcome);
        match stack.locked(&*store, &unit.plan.workspace, "OperationTypeApply", work).await {
            Ok((result, still_locked)) => {
                outcome.diagnostics.keep(result);
                outcome.diagnostics.extend(still_locked);
            }
            Err(problem) => outcome.diagnostics.push(problem),
        }
        if outcome.fate != Fate::Done || outcome.diagnostics.has_errors() {
            break;
        }
        applier.outputs.insert(unit.path.clone(), outcome.state.shared_outputs());
    }
    diagnostics.extend(stopped(&outcomes));
    StackOutcome { units: outcomes, diagnostics }
}

fn untouched(unit: &UnitPlan) -> UnitOutcome {
    let (path, state, diagnostics) = (unit.path.clone(), unit.plan.prior_state.clone(), Diagnostics::default());
    UnitOutcome { path, fate: Fate::NotStarted, replanned: None, state, diagnostics, is_saved: true }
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
        .help("Plan the stack again."))
}

impl Applier<'_> {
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
        let context = Context {
            remote_states: Rc::new(Written::new(self.stack, &unit.recipe.layout)),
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
        let null = Value::null(yuba_value::Type::Any);
        let of_link = |link: &super::Link| {
            let name = link.output.as_ref()?;
            let assumed = unit.recipe.upstream.get(&link.unit)?.get(name)?;
            let real = self.outputs.get(&link.unit)?.get(name).unwrap_or(&null);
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
            let real = |path: &Str, assumed: &Value| self.outputs.get(path).unwrap_or(assumed).clone();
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
