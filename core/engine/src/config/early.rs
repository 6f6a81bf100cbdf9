//! Early evaluation: module sources, backends and provider keys are needed before there is a graph.
//!
//! Only variables, locals and paths can be used, and each is evaluated when it is first asked for.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use yuba_lang::eval::World;
use yuba_lang::syntax::Step;
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Str, Value};

use super::{Call, Module};
use crate::Context;
use crate::inputs::{Given, settle};
use crate::reference::{Reference, undeclared};

/// Each link in a chain of locals takes stack here, unlike in the graph.
const LONGEST_CHAIN: usize = 64;

pub(super) struct Early<'a> {
    pub context: &'a Context,
    pub world: &'a World<'a>,
    pub module: &'a Module,
    pub folder: &'a Str,
    pub caller: Caller<'a>,
    pub locals: RefCell<BTreeMap<Str, Result<Value, Diagnostics>>>,
    pub depth: &'a Cell<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Caller<'a> {
    Root(&'a dyn Fn(&Str) -> Option<Given>),
    Module(&'a Early<'a>, &'a Call),
}

impl Early<'_> {
    fn variable(&self, name: &Str) -> Option<Result<Value, Diagnostics>> {
        let variable = self.module.variables.get(name)?;
        let given = match self.caller {
            Caller::Root(given) => Ok(given(name)),
            Caller::Module(parent, call) => {
                call.arguments.get(name).map(|argument| Given::evaluate(&argument.value, parent)).transpose()
            }
        };
        Some(given.and_then(|given| Ok(settle(name, variable, given)?)))
    }

    fn local(&self, name: &Str, span: &Span) -> Option<Result<Value, Diagnostics>> {
        let local = self.module.locals.get(name)?;
        if let Some(known) = self.locals.borrow().get(name) {
            return Some(known.clone());
        }
        let fail = |summary, detail| Err(Diagnostic::error(summary).at(span).detail(detail).into());
        if self.depth.get() >= LONGEST_CHAIN {
            let detail = format!("A value that is needed before planning may pass through {LONGEST_CHAIN} locals.");
            return Some(fail("Chain of locals is too long", detail));
        }
        // Whoever meets this entry has come round to where it started.
        self.locals.borrow_mut().insert(name.clone(), fail("Cycle", format!("`local.{name}` depends on itself.")));
        self.depth.update(|depth| depth + 1);
        let value = evaluate(&local.value, self).map_err(Diagnostics::tidy);
        self.depth.update(|depth| depth - 1);
        self.locals.borrow_mut().insert(name.clone(), value.clone());
        Some(value)
    }
}

impl Scope for Early<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let (reference, taken) = Reference::parse(root, span, steps)?;
        let value = match &reference {
            Reference::Variable(name) => self.variable(name),
            Reference::Local(name) => self.local(name, span),
            other => Some(other.ambient(self.context, self.folder).ok_or_else(|| {
                Diagnostic::error("Not available this early")
                    .at(span)
                    .detail(format!("This value is needed before planning starts, when `{other}` has no value yet."))
                    .help("Use only variables, locals, paths and `terraform.workspace` here.")
                    .into()
            })),
        };
        Ok((value.ok_or_else(|| undeclared(&reference, self.module, span))??, taken))
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(self.world)
    }
}
