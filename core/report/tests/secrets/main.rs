//! Ephemeral values and write-only attributes, against a provider that the tests control.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod leases;
mod upstream;
mod vault;
mod warnings;
mod write_only;

use std::rc::Rc;

use futures::executor::block_on;
use vault::{Handle, Vault};
use yuba_engine::PlanOptions;
use yuba_engine::stack::{self, StackContext, StackPlan};
use yuba_report::view::{self, Secrets};
use yuba_report::{Color, text};
use yuba_sim::{Sandbox, embedded_packs};

struct Bench {
    vault: Rc<Vault>,
    sandbox: Sandbox,
}

impl Bench {
    fn new(main: &str) -> Bench {
        let mut sandbox = Sandbox::new(embedded_packs());
        sandbox.files.insert("main.tf".into(), main.into());
        sandbox.variables.insert("secret".into(), "canary \"4711\"".into());
        Bench { vault: Rc::default(), sandbox }
    }

    fn with(mut self, path: &str, text: &str) -> Bench {
        self.sandbox.files.insert(path.into(), text.into());
        self
    }

    fn edit(&mut self, old: &str, new: &str) {
        let main = self.sandbox.files.get_mut("main.tf").unwrap();
        assert!(main.contains(old));
        *main = main.replacen(old, new, 1);
    }

    fn context(&self) -> StackContext {
        let (mut context, handle) = (self.sandbox.context(), Rc::new(Handle(self.vault.clone())));
        (context.base.providers, context.base.machine) = (handle.clone(), handle);
        context.base.interrupt = self.vault.interrupt.clone();
        context
    }

    fn planned(&self) -> StackPlan {
        block_on(stack::plan(&self.context(), &self.sandbox.inputs(), &PlanOptions::default()))
    }

    /// What a terminal shows.
    fn plan(&self) -> String {
        let stack = view::stack(&self.planned());
        text::plan(&stack.units[0].plan, Color::Off) + &text::diagnostics(&stack.diagnostics, Color::Off)
    }

    /// The errors and warnings of the apply. The vault's calls are then those of the apply alone.
    fn apply(&self) -> String {
        let plan = self.planned();
        assert!(!plan.all_diagnostics().has_errors(), "{}", self.plan());
        self.vault.calls.take();
        let outcome = block_on(stack::apply(&self.context(), &plan, &self.sandbox.inputs()));
        let said = outcome.units.into_iter().flat_map(|unit| unit.diagnostics).chain(outcome.diagnostics);
        text::diagnostics(&view::diagnostics(&Vec::from_iter(said), &Secrets::of_stack(&plan)), Color::Off)
    }

    fn calls(&self) -> String {
        self.vault.calls.take().join(", ")
    }

    fn stored(&self) -> String {
        self.sandbox.statefiles().into_values().collect()
    }
}

/// It says `part`, and tells no secret.
#[track_caller]
fn assert_says(text: &str, part: &str) {
    let flat = Vec::from_iter(text.split_whitespace().filter(|word| *word != "│")).join(" ");
    assert!(flat.contains(part) && !text.contains("canary") && !text.contains("4711"), "{part:?} in:\n{text}");
}
