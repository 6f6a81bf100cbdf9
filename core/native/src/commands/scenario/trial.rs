//! Plays one scenario for `scenario check`. A lesson's starter must miss a goal, and its solution must meet them all.

use yuba_engine::stack::StackPlan;
use yuba_engine::{Action, PlanOptions};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::text::printable;
use yuba_report::{Secrets, view};
use yuba_sim::lesson::{Judgement, Lesson};
use yuba_sim::{Cloud, Pin, Played, Sandbox, Scenario, Step};

use crate::terminal::Terminal;

pub struct Trial<'a> {
    terminal: &'a Terminal,
    sandbox: &'a mut Sandbox,
    is_verbose: bool,
    problems: Diagnostics,
}

impl<'a> Trial<'a> {
    pub fn new(terminal: &'a Terminal, sandbox: &'a mut Sandbox, is_verbose: bool) -> Trial<'a> {
        sandbox.reset();
        sandbox.files.clear();
        Trial { terminal, sandbox, is_verbose, problems: Diagnostics::default() }
    }

    /// Answers what it has shown to be true.
    pub async fn run(mut self, scenario: &Scenario) -> Result<String, Diagnostics> {
        let plan = self.play(scenario, 0, "starter").await;
        if let Some(pin) = scenario.pin.as_ref().filter(|pin| self.is_verbose && pin.follows_edits()) {
            self.show_pinned(pin).await;
        }
        let finding = match &scenario.lesson {
            Some(lesson) => self.try_lesson(scenario, lesson, &plan).await,
            None => {
                self.refuse_broken_ending(scenario, &plan);
                "every step runs as written".into()
            }
        };
        self.problems.or_ok(finding)
    }

    /// Plays the steps from `first` on, and plans as the page would after them.
    async fn play(&mut self, scenario: &Scenario, first: usize, part: &str) -> StackPlan {
        self.sandbox.take_options(None);
        for (index, step) in scenario.steps.iter().enumerate().skip(first) {
            let (played, place) = (self.sandbox.play(step).await, scenario.places.of(index));
            if !matches!(step, Step::Write { .. }) {
                // Its arguments may be secrets, and its line says which it is.
                let heading = step.to_string();
                let verbs = heading.split(' ').take_while(|word| !word.contains('=') || word.starts_with("-chdir"));
                let place = place.map(ToString::to_string).unwrap_or_default();
                self.show(&format!("{place}: {}", verbs.collect::<Vec<_>>().join(" ")));
                self.show_result(played.plan.as_ref(), &played.diagnostics);
            }
            self.problems.extend(surprise(step, &played).map(|problem| problem.or_at(place)));
        }
        self.sandbox.take_options(scenario.last_run());
        let plan = self.sandbox.plan(&PlanOptions::default()).await;
        self.show(&format!("The plan after the {}", if scenario.lesson.is_some() { part } else { "last step" }));
        self.show_result(Some(&plan), &plan.all_diagnostics());
        plan
    }

    /// Files that no step has run on would otherwise go unchecked.
    fn refuse_broken_ending(&mut self, scenario: &Scenario, plan: &StackPlan) {
        let is_edit = |step: &&Step| matches!(step, Step::Write { .. } | Step::Remove { .. });
        if scenario.steps.last().filter(is_edit).is_some() && plan.errored() {
            let problem = Diagnostic::error("The scenario ends on a plan with errors")
                .detail(list_errors(Some(plan), &plan.all_diagnostics()))
                .help("If it is meant to, end it with `-- $ plan -expect-error --`.");
            self.problems.push(problem.or_at(scenario.places.of(scenario.steps.len() - 1)));
        }
    }

    async fn try_lesson(&mut self, scenario: &Scenario, lesson: &Lesson, plan: &StackPlan) -> String {
        let (starter, first_goal) = (self.sandbox.cloud().clone(), lesson.goals.first().map(|goal| &goal.place));
        let at_first = self.judge(lesson, plan, &starter).await;
        let missed = at_first.iter().filter(|judgement| !judgement.is_met).count();
        if missed == 0 {
            let problem = Diagnostic::error("The starter meets every goal").or_at(first_goal);
            self.problems.push(problem.detail("There is nothing left for a learner to do."));
        }
        for (goal, judgement) in lesson.goals.iter().zip(&at_first) {
            self.problems.extend(judgement.message_fault.iter().map(|fault| {
                let problem = Diagnostic::error("A goal's message cannot be shown").at(&goal.place);
                problem.detail(format!("The starter misses this goal, and its `error_message` fails. {fault}"))
            }));
        }
        let Some(solved) = scenario.solved() else {
            let problem = Diagnostic::error("The lesson has no solution").or_at(first_goal);
            self.problems.push(problem.help("Add `-- $ solution --`, and after it the files and steps that solve it."));
            return String::new();
        };
        let plan = self.play(&solved, scenario.steps.len(), "solution").await;
        let at_last = self.judge(lesson, &plan, &starter).await;
        for (goal, judgement) in lesson.goals.iter().zip(at_last).filter(|(_, judgement)| !judgement.is_met) {
            let mut detail = format!("{:?}: {}", goal.name, reason(&judgement));
            if plan.errored() {
                detail += &format!("\nIts plan has errors:\n{}", list_errors(Some(&plan), &plan.all_diagnostics()));
            }
            self.problems.push(Diagnostic::error("The solution misses a goal").detail(detail).at(&goal.place));
        }
        format!("the starter misses {missed} of {} goals, the solution none", lesson.goals.len())
    }

    async fn judge(&self, lesson: &Lesson, plan: &StackPlan, starter: &Cloud) -> Vec<Judgement> {
        let judgements = lesson.judge(self.sandbox, plan, starter).await;
        for judgement in &judgements {
            self.show(&match judgement.is_met {
                true => format!("  met: {}", judgement.name),
                false => format!("  NOT MET: {}: {}", judgement.name, reason(judgement)),
            });
        }
        judgements
    }

    async fn show_pinned(&mut self, pin: &Pin) {
        let proposals = pin.proposals.clone().unwrap_or_else(|| self.sandbox.proposals.clone());
        let own = std::mem::replace(&mut self.sandbox.proposals, proposals);
        let upstream = self.sandbox.upstream;
        self.sandbox.upstream = pin.upstream.unwrap_or(upstream);
        let plan = self.sandbox.plan(&PlanOptions::default()).await;
        (self.sandbox.proposals, self.sandbox.upstream) = (own, upstream);
        self.show("The pinned plan");
        self.show_result(Some(&plan), &plan.all_diagnostics());
    }

    fn show_result(&self, plan: Option<&StackPlan>, diagnostics: &Diagnostics) {
        if !self.is_verbose {
            return;
        }
        for unit in plan.iter().flat_map(|plan| &plan.units) {
            self.show(&format!("  unit {}: {}", unit.path, view::plan(&unit.plan, &unit.config).summary));
            for change in &unit.plan.changes {
                let moved = change.moved_from.iter().map(|from| format!(", moved from {from}"));
                let remarks: String = moved.chain(change.importing.iter().map(|_| ", imported".into())).collect();
                if change.action != Action::NoOp || !remarks.is_empty() {
                    self.show(&format!("    {} {}{remarks}", change.action.names().join("+"), change.address));
                }
            }
            unit.plan.deferred.iter().for_each(|later| self.show(&format!("    deferred {}", later.change.address)));
            for verdict in &unit.plan.policies {
                self.show(&format!("    policy {} on {}: {}", verdict.name, verdict.address, verdict.status.name()));
            }
        }
        diagnostics.iter().for_each(|found| self.show(&format!("  {}", describe(plan, found))));
    }

    fn show(&self, line: &str) {
        if self.is_verbose {
            line.lines().for_each(|line| self.terminal.print(format!("      {}\n", printable(line))));
        }
    }
}

fn surprise(step: &Step, played: &Played) -> Option<Diagnostic> {
    let expects_error = step.expects_error();
    if expects_error && !played.diagnostics.has_errors() {
        return Some(Diagnostic::error("A step did not fail").detail("It has `-expect-error`, and gave no error."));
    }
    played.fails_unexpectedly(step).then(|| {
        let help = "If it is meant to fail, add `-expect-error` to it.";
        Diagnostic::error("A step failed")
            .detail(list_errors(played.plan.as_ref(), &played.diagnostics))
            .help(if matches!(step, Step::Run(_)) { help } else { "" })
    })
}

fn reason(judgement: &Judgement) -> String {
    let fault = judgement.condition_fault.iter().map(|fault| format!(" (The condition cannot be decided. {fault})"));
    format!("{}{}", judgement.message, fault.collect::<String>())
}

fn list_errors(plan: Option<&StackPlan>, diagnostics: &Diagnostics) -> String {
    let errors = diagnostics.iter().filter(|found| found.is_error());
    errors.map(|error| describe(plan, error)).collect::<Vec<_>>().join("\n")
}

/// On one line, redacted as the unit that it comes from would have it.
fn describe(plan: Option<&StackPlan>, found: &Diagnostic) -> String {
    let unit = plan.and_then(|plan| plan.units.iter().find(|unit| unit.diagnostics.contains(found)));
    let secrets = unit.map(|unit| Secrets::new(&unit.config, &unit.plan.schemas)).unwrap_or_default();
    let place = found.span.as_ref().map(|span| format!(" at {span}")).unwrap_or_default();
    let kind = if found.is_error() { "error" } else { "warning" };
    let views = view::diagnostics(std::slice::from_ref(found), &secrets);
    views.iter().map(|view| format!("{kind}{place}: {}. {}", view.summary, view.detail.replace('\n', " "))).collect()
}
