//! Scenarios played through the engine and the simulated providers, and what is then reported.

mod diagnostics;
mod drift;
mod enabled;
mod foreign;
mod graphs;
mod json;
mod layout;
mod manual;
mod mistakes;
mod plans;
mod redaction;
mod states;
mod why;

use futures::executor::block_on;
use yuba_engine::stack::StackPlan;
use yuba_report::{Color, text, view};
use yuba_sim::{Sandbox, Scenario, embedded_packs};

/// The sandbox after the scenario, and the plan of its last step.
#[cfg(test)]
fn play(scenario: &str) -> (Sandbox, StackPlan) {
    let mut sandbox = Sandbox::new(embedded_packs());
    let mut played = block_on(sandbox.load(&Scenario::parse("test", scenario).unwrap()));
    let last = played.pop().unwrap();
    for earlier in played {
        assert!(!earlier.diagnostics.has_errors(), "{:#?}", earlier.diagnostics);
    }
    (sandbox, last.plan.unwrap())
}

/// What a terminal shows for the last step.
fn shown(scenario: &str) -> String {
    let stack = view::stack(&play(scenario).1);
    let plan = match &stack.units[..] {
        [only] => text::plan(&only.plan, Color::Off),
        _ => text::stack(&stack, Color::Off),
    };
    plan + &text::diagnostics(&stack.diagnostics, Color::Off)
}

/// A snapshot with the scenario above it, so that a reader sees both.
#[macro_export]
macro_rules! snapshot {
    ($scenario:expr) => {
        $crate::snapshot!($scenario, $crate::shown($scenario))
    };
    ($scenario:expr, $text:expr) => {
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!(format!("{}\n\n════════\n\n{}", $scenario.trim(), $text))
        })
    };
}

const TWO_UNITS: &str = r#"
-- net/terragrunt.hcl --
-- net/main.tf --
resource "terraform_data" "vpc" {}
output "id" { value = terraform_data.vpc.id }
output "range" { value = "10.0.0.0/16" }
-- app/terragrunt.hcl --
dependency "net" { config_path = "../net" }
inputs = { network = dependency.net.outputs.id, range = dependency.net.outputs.range }
-- app/main.tf --
variable "network" { type = string }
variable "range" { type = string }
resource "terraform_data" "server" {
  count = 2
  input = { network = var.network, range = var.range }
}
resource "terraform_data" "backup" {
  lifecycle { enabled = var.range == "<none>" }
}
-- $ stack plan --
"#;
