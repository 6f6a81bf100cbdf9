//! Plans a project, and redacts what comes of it.

use std::collections::BTreeMap;

use yuba_engine::stack::{Receiver, StackPlan};
use yuba_engine::{Change, Note, PlanOptions};
use yuba_lang::Diagnostic;
use yuba_report::view;
use yuba_sim::Sandbox;

use super::jobs::take_up;
use super::wording::adapt_to_page;
use super::{cloud, order, orphans};
use crate::Project;
use crate::protocol::{Planned, Reply, Variable};

pub async fn run(sandbox: &mut Sandbox, project: Project) -> Result<Reply, Diagnostic> {
    take_up(sandbox, project)?;
    // Before the plan, whose refresh gives moved objects addresses that are not saved until an apply.
    let cloud = cloud::survey(sandbox).await;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    // Whatever keeps a state from being read is among the plan's errors too.
    let (stored, _) = sandbox.states().await;
    let stored: BTreeMap<_, _> = stored.iter().map(|unit| (&unit.path, unit)).collect();
    let state = |path| stored.get(path).map(|unit| view::state(&unit.state, &unit.schemas)).unwrap_or_default();
    let mut stack = view::stack(&plan);
    order::sort_changes(&mut stack);
    stack.diagnostics.iter_mut().for_each(adapt_to_page);
    // A project without units is only empty, and must not keep the last plan on show.
    let is_empty = plan.units.is_empty() && !stack.diagnostics.iter().any(|problem| problem.is_error);
    Ok(Reply::Planned(Planned {
        stack,
        cloud,
        orphans: orphans::find(sandbox, &plan).await,
        states: plan.units.iter().map(|unit| state(&unit.path)).collect(),
        variables: variables(&plan),
        sends_write_only: instances_where(&plan, |change| !change.write_only.is_empty()),
        coupled: instances_where(&plan, |change| change.notes.iter().any(|note| matches!(note, Note::Coupled { .. }))),
        errored: plan.errored() && !is_empty,
    }))
}

/// The unit and address of each instance whose change passes the test.
fn instances_where(plan: &StackPlan, test: fn(&Change) -> bool) -> Vec<(String, String)> {
    let changes = plan.units.iter().flat_map(|unit| unit.plan.changes.iter().map(move |change| (unit, change)));
    let passing = changes.filter(|(_, change)| test(change));
    passing.map(|(unit, change)| (unit.path.to_string(), change.address.to_string())).collect()
}

fn variables(plan: &StackPlan) -> Vec<Variable> {
    let mut variables = BTreeMap::new();
    // Which of a blocked unit's variables come from upstream is not known.
    for unit in plan.units.iter().filter(|unit| unit.blocked_by.is_none()) {
        for (name, declared) in &unit.config.root().variables {
            let receiver = Some(Receiver::Variable(name.clone()));
            if unit.links.iter().any(|link| link.to == receiver) {
                continue;
            }
            let variable = variables.entry(name).or_insert_with(|| Variable {
                name: name.to_string(),
                description: declared.description.as_deref().unwrap_or_default().to_owned(),
                units: Vec::new(),
                is_secret: false,
                is_ephemeral: false,
            });
            variable.units.push(unit.path.to_string());
            variable.is_secret |= declared.sensitive || declared.ephemeral;
            variable.is_ephemeral |= declared.ephemeral;
        }
    }
    variables.into_values().collect()
}
