//! Lends each module instance's names, with their planned values, to an editor or a console.

use std::rc::Rc;

use yuba_lang::eval::{Existence, World};
use yuba_lang::syntax::{Name, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span};
use yuba_value::{Marks, Value};

use super::{Names, Walk};
use crate::config::Module;
use crate::{Feeders, ModuleAddr, Named};

/// Called for each module instance at the end of a plan's walk.
pub type Inspector = Rc<dyn Fn(Inspected)>;

/// Marks the secrets in a value.
pub type Conceal = Rc<dyn Fn(&Value) -> Value>;

/// One module instance, as a scope. What feeds a write-only attribute is sensitive in it.
pub struct Inspected<'a> {
    /// Its unit's path in a stack, and otherwise `.`.
    pub unit: &'a str,
    pub address: &'a ModuleAddr,
    pub module: &'a Module,
    /// Applied to every value that is read.
    pub conceal: Option<Conceal>,
    pub names: &'a dyn Scope,
    pub feeds_write_only: &'a dyn Fn(Named) -> bool,
}

impl Walk<'_> {
    pub fn lend_to_inspector(&self) {
        let Some(inspector) = &self.context.inspector else { return };
        let feeders = Feeders::new(self.graph.config, &self.pool.schemas.borrow());
        for (index, node) in self.graph.config.modules.iter().enumerate() {
            for frame in self.frames(index) {
                inspector(Inspected {
                    unit: ".",
                    address: &frame.address,
                    module: &node.module,
                    conceal: None,
                    names: &Names::new(self, &frame),
                    feeds_write_only: &|named| feeders.has(index, named),
                });
            }
        }
    }
}

impl Scope for Inspected<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let (value, taken) = self.names.lookup(root, span, steps)?;
        let is_secret = match (root, steps.first().map(|step| &step.kind)) {
            ("var", Some(StepKind::Attribute(name))) => (self.feeds_write_only)(Named::Variable(name.clone())),
            ("local", Some(StepKind::Attribute(name))) => (self.feeds_write_only)(Named::Local(name.clone())),
            _ => false,
        };
        let value = self.conceal.iter().fold(value, |value, conceal| conceal(&value));
        let is_bare = !value.marks().hides_content();
        Ok((if is_secret && is_bare { value.with_marks(Marks::SENSITIVE) } else { value }, taken))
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
