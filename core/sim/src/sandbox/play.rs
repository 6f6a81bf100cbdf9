//! Plays a scenario's steps in a sandbox.

use std::cell::RefCell;
use std::rc::Rc;

use yuba_engine::Inputs;
use yuba_engine::stack::{self, Rounds, StackContext, StackOutcome, StackPlan, UnitEvent};
use yuba_lang::{Diagnostic, Diagnostics};

use super::Sandbox;
use crate::cloud::SIMULATED_FAILURE;
use crate::{Run, Scenario, Step};

/// What came of one step.
#[derive(Default)]
pub struct Played {
    /// Of a `plan`, `apply` or `destroy`.
    pub plan: Option<StackPlan>,
    /// Of an `apply` or `destroy` whose plan had no errors.
    pub outcome: Option<StackOutcome>,
    /// What the apply did, in order, through all its rounds.
    pub events: Vec<UnitEvent>,
    /// All of the step's, the plan's and the outcome's included.
    pub diagnostics: Diagnostics,
}

impl Played {
    /// Whether `step` gave an error that neither its `-expect-error` nor a `sim fail` asked for.
    pub fn fails_unexpectedly(&self, step: &Step) -> bool {
        let is_asked_for = |found: &Diagnostic| found.summary == SIMULATED_FAILURE;
        let of_units = self.outcome.iter().flat_map(|outcome| &outcome.units).flat_map(|unit| unit.diagnostics.iter());
        let errors: Vec<_> = of_units.filter(|found| found.is_error()).collect();
        let is_staged = !errors.is_empty() && errors.into_iter().all(is_asked_for);
        self.diagnostics.has_errors() && !is_staged && !step.expects_error()
    }
}

impl Sandbox {
    /// Sets the inputs for planning on after `run`, or else clears them. What an apply has bound is no longer unknown.
    pub fn take_options(&mut self, run: Option<&Run>) {
        let plan = run.filter(|run| !run.applies);
        self.variables = run.map(Run::variables).unwrap_or_default();
        self.proposals = run.and_then(|run| run.proposals.clone()).unwrap_or_default();
        self.unknown = plan.iter().flat_map(|run| &run.unknown).map(ToString::to_string).collect();
        self.upstream = plan.and_then(|run| run.upstream).unwrap_or_default();
    }

    /// Starts afresh with no files, and plays every step. A step that fails does not stop the next.
    /// Answers what came of each step that starts with `$`.
    pub async fn load(&mut self, scenario: &Scenario) -> Vec<Played> {
        self.reset();
        self.files.clear();
        let mut results = Vec::new();
        for step in &scenario.steps {
            let played = self.play(step).await;
            results.extend((!matches!(step, Step::Write { .. })).then_some(played));
        }
        results
    }

    pub async fn play(&mut self, step: &Step) -> Played {
        let done = match step {
            Step::Run(run) => return self.run(run).await,
            Step::Sim(tampering) => self.tamper(tampering).await,
            Step::Lock(locking) => self.play_locking(locking).await,
            Step::Remove { path } => self.remove(path),
            Step::Write { path, text } => {
                self.stores.forget_local(path);
                self.files.insert(path.clone(), text.clone());
                Ok(())
            }
        };
        Played { diagnostics: done.err().unwrap_or_default(), ..Played::default() }
    }

    /// A local statefile counts as a file, as it would on a disk.
    fn remove(&mut self, path: &str) -> Result<(), Diagnostics> {
        let was_state = self.stores.forget_local(path);
        if self.files.remove(path).is_some() || was_state {
            return Ok(());
        }
        let missing = Diagnostic::error("No such file").detail(format!("There is no {path} to remove."));
        Err(missing.suggest(path, self.files.keys()).into())
    }

    /// `stack apply` goes on with what it deferred. The first plan and the last outcome stand for the step.
    async fn run(&self, run: &Run) -> Played {
        let mut rounds = Rounds::default();
        let mut played = self.run_once(run, &rounds).await;
        while let Some(outcome) = played.outcome.as_ref().filter(|_| run.is_stack) {
            if played.diagnostics.keep(rounds.goes_on(outcome)) != Some(true) {
                break;
            }
            let next = self.run_once(run, &rounds).await;
            played.outcome = next.outcome;
            played.events.extend(next.events);
            played.diagnostics.extend(next.diagnostics);
        }
        Played { diagnostics: played.diagnostics.tidy(), ..played }
    }

    async fn run_once(&self, run: &Run, rounds: &Rounds) -> Played {
        let inputs = Inputs { arguments: run.arguments.clone(), unknown: run.unknown.clone(), ..self.inputs() };
        let context = StackContext { finished: rounds.finished(), ..self.context_for(run) };
        let mut plan = stack::plan(&context, &inputs, &run.options).await;
        if !run.is_stack {
            keep_root_module(&mut plan);
        }
        let mut diagnostics = plan.all_diagnostics();
        let (mut outcome, events) = (None, Rc::new(RefCell::new(Vec::new())));
        if run.applies && !plan.errored() {
            self.cloud.borrow_mut().advance();
            let log = events.clone();
            let on_event = Rc::new(move |event| log.borrow_mut().push(event));
            let applied = stack::apply(&StackContext { on_event, ..self.context_for(run) }, &plan, &inputs).await;
            self.remember_sensitive_paths();
            self.remember_concealed(&plan);
            diagnostics.extend(applied.all_diagnostics());
            outcome = Some(applied);
        }
        Played { plan: Some(plan), outcome, events: events.take(), diagnostics: diagnostics.tidy() }
    }

    fn context_for(&self, run: &Run) -> StackContext {
        let mut context = self.context();
        context.base.folder = context.base.folder.join(if run.folder.is_empty() { "." } else { &run.folder });
        context.locks = !run.ignores_locks;
        context.upstream = run.upstream.unwrap_or_default();
        context.base.proposals = run.proposals.clone().unwrap_or(context.base.proposals);
        context
    }
}

fn keep_root_module(plan: &mut StackPlan) {
    plan.units.retain(|unit| unit.path == ".");
    if plan.units.is_empty() && !plan.diagnostics.has_errors() {
        plan.diagnostics.push(
            Diagnostic::error("No configuration")
                .detail("This step works on the root module in one folder, and there is none.")
                .help("Put `stack` before it to cover the folders below, or `-chdir=FOLDER` to pick one."),
        );
    }
}
