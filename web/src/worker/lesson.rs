//! Reads what a scenario holds beside its files, and judges a lesson's goals.

use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::stack::StackPlan;
use yuba_lang::Diagnostic;
use yuba_report::view::{Action, NodeKind};
use yuba_sim::lesson::{Lesson, Solution};
use yuba_sim::{Cloud, Pin, Sandbox, Scenario, Step};

use super::{open, plan};
use crate::Project;
use crate::protocol::{
    Brief, Exam, Exercise, OpeningPin, PinnedSide, Planned, Prediction, Script, SolutionView, Verdict,
};

/// The sandbox has just played the scenario's own steps, and `starter` is where they ended.
pub async fn brief(
    sandbox: &mut Sandbox,
    script: Script,
    scenario: &Scenario,
    starter: &Project,
) -> Result<Brief, Diagnostic> {
    let mut brief = Brief { title: scenario.title.clone(), prose: scenario.description.clone(), ..Brief::default() };
    if let Some(lesson) = &scenario.lesson {
        brief.lesson = Some(exercise(sandbox, script, lesson, starter).await?);
    }
    if let Some(pin) = &scenario.pin {
        brief.pin = Some(OpeningPin { label: pin.label.trim().into(), side: pinned(sandbox, scenario, pin).await? });
    }
    Ok(brief)
}

async fn exercise(
    sandbox: &mut Sandbox,
    script: Script,
    lesson: &Lesson,
    starter: &Project,
) -> Result<Exercise, Diagnostic> {
    let (cloud, mut prediction) = (sandbox.cloud().to_json(), None);
    if let Some(question) = lesson.predict.clone() {
        let answers = actions(&plan::make(sandbox, starter.clone(), None).await?);
        prediction = (!answers.is_empty()).then_some(Prediction { question, answers });
    }
    Ok(Exercise {
        prediction,
        goals: lesson.goals.iter().map(|goal| goal.name.clone()).collect(),
        hints: lesson.hints.clone(),
        solution: lesson.solution.as_ref().map(solution),
        exam: Rc::new(Exam { script, cloud }),
    })
}

/// Of each resource instance, and each data source that waits for the apply. Sorted, so the order tells nothing.
fn actions(Planned { stack, .. }: &Planned) -> Vec<(String, String)> {
    let key = |unit: &str, address: &str| if unit == "." { address.to_owned() } else { format!("{unit}:{address}") };
    let mut actions = BTreeMap::new();
    for node in &stack.graph.nodes {
        let unit = &stack.graph.lanes[node.lane].path;
        let asked = node.instances.iter().filter(|(_, it)| node.kind == NodeKind::Resource || *it == Action::Read);
        actions.extend(asked.map(|(address, it)| (key(unit, address), yuba_report::picture::words::action_name(*it))));
    }
    for unit in &stack.units {
        actions.extend(unit.plan.deferred.iter().map(|it| (key(&unit.path, &it.change.address), "deferred")));
    }
    actions.into_iter().map(|(address, action)| (address, action.into())).collect()
}

fn solution(solution: &Solution) -> SolutionView {
    let step = |step: &Step| match step {
        Step::Write { path, text } => (path.clone(), text.clone()),
        command => (command.to_string(), String::new()),
    };
    SolutionView { explanation: solution.explanation.clone(), steps: solution.steps.iter().map(step).collect() }
}

async fn pinned(sandbox: &mut Sandbox, scenario: &Scenario, pin: &Pin) -> Result<PinnedSide, Diagnostic> {
    if pin.follows_edits() {
        return Ok(PinnedSide::Variant(pin.proposals.clone(), pin.upstream));
    }
    let steps = scenario.steps.iter().take(pin.position).cloned().collect();
    let (project, _) = open::play(sandbox, &Scenario { steps, ..Scenario::default() }).await;
    let planned = plan::make(sandbox, project.clone(), None).await?;
    Ok(PinnedSide::Fixed(Rc::new(planned), Rc::new(project)))
}

/// `plan` is the sandbox's present one.
pub async fn judge(sandbox: &Sandbox, plan: &StackPlan, exam: &Exam) -> Result<Vec<Verdict>, Diagnostic> {
    let Script { name, text } = &exam.script;
    let Some(lesson) = Scenario::parse(name, text)?.lesson else { return Ok(Vec::new()) };
    let judgements = lesson.judge(sandbox, plan, &Cloud::from_json(exam.cloud.as_bytes(), name)?).await;
    Ok(judgements.into_iter().map(|it| Verdict { is_met: it.is_met, message: it.message }).collect())
}
