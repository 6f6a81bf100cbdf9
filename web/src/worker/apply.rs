//! Applies the plan that was on show.

use std::cell::RefCell;
use std::rc::Rc;

use yuba_engine::PlanOptions;
use yuba_engine::stack::{Progress, UnitEvent};
use yuba_lang::Diagnostic;
use yuba_report::view::{self, Summary};
use yuba_sim::Sandbox;

use super::jobs::{errors, take_up};
use super::spared;
use crate::Project;
use crate::protocol::{Applied, Reply};

pub async fn run(sandbox: &mut Sandbox, project: Project) -> Result<Reply, Diagnostic> {
    take_up(sandbox, project)?;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    let events = Rc::new(RefCell::new(Vec::new()));
    let log = events.clone();
    let record = move |UnitEvent { unit, progress }| {
        if let Progress::Instance(event) = progress {
            log.borrow_mut().push((unit.to_string(), view::event(&event)));
        }
    };
    let problems = errors(&sandbox.apply(&plan, record).await.all_diagnostics());
    let (events, mut summary) = (events.take(), Summary::default());
    events.iter().for_each(|(_, event)| summary.count(event));
    let spared = if problems.is_empty() { spared::explain(&view::stack(&plan), &events) } else { Vec::new() };
    Ok(Reply::Applied(Applied { world: sandbox.save(), summary, spared, problems }))
}
