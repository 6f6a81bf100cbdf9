//! A project in a sandbox, and short ways to ask about its plans.

use std::rc::Rc;

use futures::executor::block_on;
use yuba_engine::stack::{StackOutcome, StackPlan};
use yuba_engine::{Action, Goal, PlanOptions};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_sim::{MemoryPacks, Sandbox};
use yuba_value::{Value, json};

pub struct Project(pub Sandbox);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let mut project = Project(Sandbox::new(Rc::new(MemoryPacks::default())));
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn three_tier() -> Project {
        macro_rules! files {
            ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../../examples/three-tier/", $path)))),*] };
        }
        let mut project = Project::new(&files!("root.hcl", "net/main.tf", "db/main.tf", "app/main.tf"));
        let units = files!("net/terragrunt.hcl", "db/terragrunt.hcl", "app/terragrunt.hcl");
        units.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.0.files.insert(path.into(), text.into());
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.0.environment.insert(name.into(), value.into());
    }

    pub fn try_plan(&self) -> StackPlan {
        block_on(self.0.plan(&PlanOptions::default()))
    }

    #[track_caller]
    pub fn plan(&self) -> StackPlan {
        sound(self.try_plan())
    }

    #[track_caller]
    pub fn plan_destroy(&self) -> StackPlan {
        sound(block_on(self.0.plan(&PlanOptions { goal: Goal::Destroy, ..PlanOptions::default() })))
    }

    pub fn try_apply(&self, plan: &StackPlan) -> StackOutcome {
        block_on(self.0.apply(plan, drop))
    }

    #[track_caller]
    pub fn apply(&self, plan: &StackPlan) -> StackOutcome {
        let outcome = self.try_apply(plan);
        assert!(outcome.succeeded(), "{:#?}", outcome.all_diagnostics());
        outcome
    }

    #[track_caller]
    pub fn converge(&self) -> StackOutcome {
        self.apply(&self.plan())
    }

    /// The plan's one error.
    #[track_caller]
    pub fn error(&self) -> Diagnostic {
        let plan = self.try_plan();
        assert!(plan.errored());
        only_error(plan.all_diagnostics())
    }
}

#[track_caller]
fn sound(plan: StackPlan) -> StackPlan {
    assert!(!plan.errored(), "{:#?}", plan.all_diagnostics());
    plan
}

#[track_caller]
pub fn only_error(diagnostics: Diagnostics) -> Diagnostic {
    match &diagnostics.iter().filter(|found| found.is_error()).collect::<Vec<_>>()[..] {
        [only] => (*only).clone(),
        errors => panic!("{errors:#?}"),
    }
}

pub fn place(diagnostic: &Diagnostic) -> String {
    diagnostic.span.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub fn paths(plan: &StackPlan) -> Vec<&str> {
    plan.units.iter().map(|unit| unit.path.as_str()).collect()
}

/// `unit address action` for each change that is not a no-op.
pub fn actions(plan: &StackPlan) -> Vec<String> {
    let changes = plan.units.iter().flat_map(|unit| unit.plan.changes.iter().map(move |change| (unit, change)));
    let acting = changes.filter(|(_, change)| change.action != Action::NoOp);
    acting
        .map(|(unit, change)| format!("{} {} {}", unit.path, change.address, change.action.names().join("+")))
        .collect()
}

pub fn planned(plan: &StackPlan, unit: &str, address: &str, attribute: &str) -> Value {
    let change = plan.unit(unit).unwrap().plan.changes.iter().find(|change| change.address.to_string() == address);
    change.unwrap().after.get(attribute).unwrap().clone()
}

pub fn planned_output(plan: &StackPlan, unit: &str, name: &str) -> serde_json::Value {
    serde_json::to_value(json::Plain(&plan.unit(unit).unwrap().plan.outputs[name].after)).unwrap()
}

pub fn output(outcome: &StackOutcome, unit: &str, name: &str) -> Value {
    outcome.units.iter().find(|found| found.path == unit).unwrap().state.outputs[name].value.value()
}
