//! Applies the plan that was on show.

use std::cell::RefCell;
use std::rc::Rc;

use yuba_engine::PlanOptions;
use yuba_engine::stack::{Fate, Progress, UnitEvent};
use yuba_lang::Diagnostic;
use yuba_report::view::{self, Summary};
use yuba_sim::Sandbox;

use super::jobs::{errors, take_up};
use super::spared;
use super::wording::adapt_to_apply;
use crate::Project;
use crate::protocol::{Applied, Bindings, Reply};

pub async fn run(sandbox: &mut Sandbox, project: Project, bindings: Bindings) -> Result<Reply, Diagnostic> {
    take_up(sandbox, project)?;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    sandbox.variables.retain(|name, _| !sandbox.unknown.contains(name));
    sandbox.variables.extend(bindings);
    let events = Rc::new(RefCell::new(Vec::new()));
    let log = events.clone();
    let record = move |UnitEvent { unit, progress }| {
        if let Progress::Instance(event) = progress {
            log.borrow_mut().push((unit.to_string(), view::event(&event)));
        }
    };
    let outcome = sandbox.apply(&plan, record).await;
    let mut problems = errors(&outcome.all_diagnostics());
    problems.iter_mut().for_each(adapt_to_apply);
    let is_refused = outcome.units.iter().all(|unit| matches!(unit.fate, Fate::Refused | Fate::NotStarted));
    let (events, mut summary) = (events.take(), Summary::default());
    events.iter().for_each(|(_, event)| summary.count(event));
    let spared = if problems.is_empty() { spared::explain(&view::stack(&plan), &events) } else { Vec::new() };
    Ok(Reply::Applied(Applied { world: sandbox.save(), is_refused, summary, spared, problems }))
}
