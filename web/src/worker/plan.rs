//! Plans a project, and redacts what comes of it.

use std::collections::{BTreeMap, BTreeSet};

use yuba_engine::PlanOptions;
use yuba_engine::stack::{Receiver, StackPlan, UnitPlan};
use yuba_lang::Diagnostic;
use yuba_report::picture::heading::store_name;
use yuba_report::picture::marks;
use yuba_report::view::{self, Lane, POLICY_FAILED, StackView};
use yuba_sim::{Lock, Sandbox, UnitState};

use super::jobs::take_up;
use super::wording::adapt_to_page;
use super::{cloud, order, orphans};
use crate::Project;
use crate::project::variable_of;
use crate::protocol::{Exam, HeldLock, Planned, Variable};

/// Of each block. Every plan carries its causes, so this keeps a large one quick.
const MOST_TRACED_INSTANCES: usize = 200;

pub async fn make(sandbox: &mut Sandbox, project: Project, exam: Option<&Exam>) -> Result<Planned, Diagnostic> {
    take_up(sandbox, project)?;
    // Before the plan, whose refresh gives moved objects addresses that are not saved until an apply.
    let cloud = cloud::survey(sandbox).await;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    let mut planned = describe(sandbox, &plan, cloud).await;
    if let Some(exam) = exam {
        planned.verdicts = super::lesson::judge(sandbox, &plan, exam).await?;
    }
    Ok(planned)
}

/// The plan, with the statefiles that the sandbox has now.
pub async fn describe(sandbox: &Sandbox, plan: &StackPlan, cloud: view::CloudView) -> Planned {
    // Whatever keeps a state from being read is among the plan's errors too.
    let stored = sandbox.states_of(plan).await;
    let stored: BTreeMap<_, _> = stored.iter().map(|unit| (&unit.path, unit)).collect();
    let redact = |unit: &&UnitState| {
        let mut state = plan.concealed_state(&unit.path, &unit.state);
        sandbox.conceal(&unit.place, &mut state);
        view::state(&state, &unit.schemas)
    };
    let state = |path| stored.get(path).map(redact).unwrap_or_default();
    let mut stack = view::stack(plan);
    order::sort_changes(&mut stack);
    stack.diagnostics.iter_mut().for_each(adapt_to_page);
    // A project without units is only empty, and must not keep the last plan on show.
    let is_empty = plan.units.is_empty() && !stack.diagnostics.iter().any(|problem| problem.is_error);
    let breaks_policy = only_breaks_policy(&stack);
    // A lane's name for its store holds no secret.
    stack.units.iter_mut().zip(&stack.graph.lanes).for_each(|(unit, lane)| unit.store.clone_from(&lane.store));
    let locks = held_locks(sandbox, plan, &stack);
    stack.diagnostics.retain(|problem| locks.is_empty() || problem.summary != Lock::REFUSAL);
    Planned {
        stack,
        cloud,
        causes: view::why::stack_causes(plan, MOST_TRACED_INSTANCES),
        orphans: orphans::find(sandbox, plan).await,
        states: plan.units.iter().map(|unit| state(&unit.path)).collect(),
        variables: variables(plan, &sandbox.unknown),
        sends_write_only: marks::sending_write_only(plan),
        coupled: marks::coupled(plan),
        awaited: plan.units.iter().flat_map(marks::awaited).collect(),
        errored: plan.errored() && !is_empty && !breaks_policy,
        breaks_policy,
        locks,
        verdicts: Vec::new(),
    }
}

fn held_locks(sandbox: &Sandbox, plan: &StackPlan, stack: &StackView) -> Vec<HeldLock> {
    let mut locks = sandbox.locks();
    let held = |(unit, lane): (&UnitPlan, &Lane)| {
        let (place, lock) = locks.remove_entry(&unit.place)?;
        Some(HeldLock { unit: unit.path.to_string(), place, store: store_name(lane), lock })
    };
    plan.units.iter().zip(&stack.graph.lanes).filter_map(held).collect()
}

fn only_breaks_policy(stack: &StackView) -> bool {
    let mut errors = stack.diagnostics.iter().filter(|problem| problem.is_error).peekable();
    errors.peek().is_some() && errors.all(|error| error.summary == POLICY_FAILED)
}

/// The errors about the value of one root variable.
fn refusals(unit: &UnitPlan, name: &str, declared: &yuba_engine::config::Variable) -> Vec<String> {
    let is_about = |span: &yuba_lang::Span| {
        let mut own = declared.validations.iter().map(|rule| &rule.test.span).chain([&declared.span]);
        span.source.name == format!("<value for var.{name}>").as_str()
            || own.any(|own| own.source.name == span.source.name && own.range() == span.range())
    };
    let is_refusal = |error: &&Diagnostic| {
        error.is_error() && error.span.iter().chain(error.labels.iter().map(|(span, _)| span)).any(is_about)
    };
    let errors: Vec<Diagnostic> = unit.diagnostics.iter().filter(is_refusal).cloned().collect();
    view::diagnostics(&errors, &Default::default()).into_iter().map(|error| error.detail).collect()
}

fn one_line(text: &str) -> String {
    const MOST_CHARACTERS: usize = 80;
    let text = Vec::from_iter(text.lines().map(str::trim)).join(" ");
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn variables(plan: &StackPlan, unknown: &BTreeSet<String>) -> Vec<Variable> {
    let mut variables = BTreeMap::new();
    // Which of a blocked unit's variables come from upstream is not known.
    for unit in plan.units.iter().filter(|unit| unit.blocked_by.is_none()) {
        let feeders = yuba_engine::Feeders::new(&unit.config, &unit.plan.schemas);
        for (name, declared) in &unit.config.root().variables {
            let receiver = Some(Receiver::Variable(name.clone()));
            if unit.links.iter().any(|link| link.to == receiver) {
                continue;
            }
            let variable = variables.entry(name).or_insert_with(|| Variable {
                name: name.to_string(),
                description: declared.description.as_deref().unwrap_or_default().to_owned(),
                ty: declared.constraint.as_ref().map(|it| it.ty.to_string()).unwrap_or_default(),
                ..Variable::default()
            });
            variable.is_required |= declared.default.is_none();
            variable.problems.extend(refusals(unit, name, declared));
            variable.units.push(unit.path.to_string());
            variable.is_secret |= declared.sensitive || declared.ephemeral;
            variable.is_secret |= feeders.has(0, yuba_engine::Named::Variable(name.clone()));
            variable.is_ephemeral |= declared.ephemeral;
            variable.defaults.extend(declared.default.as_ref().map(|value| one_line(&view::value(value))));
            if variable.is_secret {
                variable.defaults.clear();
            }
        }
    }
    let mut variables: Vec<Variable> = variables.into_values().collect();
    // An unknown whose declaration is gone keeps its row, or it could not be switched off.
    for name in unknown.iter().map(|input| variable_of(input)) {
        if !variables.iter().any(|variable| variable.name == name) {
            variables.push(Variable { name: name.to_owned(), is_secret: true, ..Variable::default() });
        }
    }
    variables
}
