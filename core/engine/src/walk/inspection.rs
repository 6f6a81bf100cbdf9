//! Lends each module instance's names, with their planned values, to an editor or a console.

use std::rc::Rc;

use yuba_lang::eval::{Existence, World};
use yuba_lang::syntax::{Name, Step};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span};
use yuba_value::{Marks, PathStep, Str, Value};

use super::{Names, Walk};
use crate::config::{Module, Repetition};
use crate::reference::{Reference, literal_step};
use crate::{Config, Feeders, ModuleAddr, Named};

/// Called for each module instance at the end of a plan's walk.
pub type Inspector = Rc<dyn Fn(Inspected)>;

/// Marks the secrets in a value.
pub type Conceal = Rc<dyn Fn(&Value) -> Value>;

/// One module instance, as a scope. What is sensitive in it, or feeds a write-only attribute, is concealed, so that
/// not even `nonsensitive` shows it.
pub struct Inspected<'a> {
    /// Its unit's path in a stack, and otherwise `.`.
    pub unit: &'a str,
    pub address: &'a ModuleAddr,
    pub module: &'a Module,
    /// Applied to every value that is read.
    pub conceal: Option<Conceal>,
    pub(crate) names: &'a dyn Scope,
    pub(crate) config: &'a Config,
    /// Into [`Config::modules`].
    pub(crate) index: usize,
    pub(crate) feeders: &'a Feeders,
}

impl Walk<'_> {
    pub fn lend_to_inspector(&self) {
        let Some(inspector) = &self.context.inspector else { return };
        let config = self.graph.config;
        let feeders = &Feeders::with_copies(config, &self.pool.schemas.borrow());
        for (index, node) in config.modules.iter().enumerate() {
            for frame in self.frames(index) {
                let (address, module, names) = (&frame.address, &*node.module, &Names::new(self, &frame));
                inspector(Inspected { unit: ".", address, module, conceal: None, names, config, index, feeders });
            }
        }
    }
}

fn concealed_if(is_secret: bool, value: &Value) -> Value {
    let is_bare = !value.marks().hides_content();
    value.clone().with_marks(if is_secret && is_bare { Marks::CONCEALED } else { Marks::empty() })
}

impl Inspected<'_> {
    pub fn with_conceal(self, conceal: Option<Conceal>) -> Self {
        Inspected { conceal, ..self }
    }

    /// `value` is what `steps` lead to from the module call: one output, or with no steps the whole.
    fn conceal_outputs(&self, call: &Str, steps: &[Step], value: &Value) -> Option<Value> {
        let child = *self.config.modules[self.index].children.get(call)?;
        let output = |step: PathStep, value: &Value| match step {
            PathStep::Attribute(name) | PathStep::Key(name) => {
                concealed_if(self.feeders.has(child, Named::Output(name)), value)
            }
            PathStep::Index(_) => value.clone(),
        };
        Some(match (steps.last(), &self.config.call(child)?.repetition) {
            (Some(step), _) => output(literal_step(step)?, value),
            (None, Repetition::Single | Repetition::Enabled(_)) => value.map_children(output),
            (None, _) => value.map_children(|_, instance| instance.map_children(output)),
        })
    }
}

impl Scope for Inspected<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let (value, taken) = self.names.lookup(root, span, steps)?;
        let value = match Reference::parse(root, span, steps)? {
            (Reference::Variable(name), _) => concealed_if(self.feeders.has(self.index, Named::Variable(name)), &value),
            (Reference::Local(name), _) => concealed_if(self.feeders.has(self.index, Named::Local(name)), &value),
            (Reference::Module(call), own) => self.conceal_outputs(&call, &steps[own..taken], &value).unwrap_or(value),
            _ => value,
        };
        let value = value.mark_paths(&value.marked_paths(Marks::SENSITIVE), Marks::CONCEALED);
        Ok((self.conceal.iter().fold(value, |value, conceal| conceal(&value)), taken))
    }

    fn world(&self) -> Option<&World<'_>> {
        self.names.world()
    }

    fn call(&self, name: &Name, arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        self.names.call(name, arguments)
    }

    fn object(&self, root: &str, span: &Span, steps: &[Step]) -> Option<Existence> {
        self.names.object(root, span, steps)
    }

    fn accepts_shorthand(&self, name: &Name) -> bool {
        self.names.accepts_shorthand(name)
    }
}
