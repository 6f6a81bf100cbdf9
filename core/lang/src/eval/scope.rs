//! What an expression can see of the world around it.

use std::time::Duration;

use yuba_value::{Str, Value};

use crate::syntax::{Expr, ExprKind, Name, Step};
use crate::{Diagnostic, Diagnostics, Folder, Span};

pub trait Scope {
    /// Resolves `root`, and as many of `steps` as it takes to name one thing. Answers its value and how many it took.
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics>;

    /// `None` where functions may not be called, as in a variable's default.
    fn world(&self) -> Option<&World<'_>>;

    /// Calls a function that the language lacks: a provider's, or Terragrunt's. Asked before the built-in ones.
    fn call(&self, _name: &Name, _arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        None
    }

    /// Answers if `root` and all of `steps` name one object that the scope declares, and nothing inside it.
    fn object(&self, _root: &str, _span: &Span, _steps: &[Step]) -> Option<Existence> {
        None
    }

    /// Whether the word at `name` may act as the proposal `enabled-shorthand` has it. Asked only where that matters.
    fn accepts_shorthand(&self, _name: &Name) -> bool {
        false
    }
}

/// Whether a declared object can be absent, and so null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    Always,
    Conditional,
    /// Conditional, while its value does not tell yet whether it exists.
    Undecided,
}

/// Answers if all that `expr` does is to name an object of the scope.
pub fn named_object(mut expr: &Expr, scope: &dyn Scope) -> Option<Existence> {
    while let ExprKind::Parens(inner) | ExprKind::Interpolation(inner) | ExprKind::JsonString { template: inner, .. } =
        &expr.kind
    {
        expr = inner;
    }
    let (root, steps) = expr.as_reference()?;
    scope.object(root, &expr.span, steps)
}

/// No names and no functions, as in a variable's default.
pub struct Constant;

impl Scope for Constant {
    fn lookup(&self, root: &str, span: &Span, _steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let error = Diagnostic::error("References are not allowed here")
            .at(span)
            .detail(format!("This must be a constant value, so it cannot refer to `{root}`."))
            .help("If this is meant as text, put it in quotes.");
        Err(error.into())
    }

    fn world(&self) -> Option<&World<'_>> {
        None
    }
}

/// Adds names over another scope. Of two equal names, the later wins.
pub struct Bindings<'a> {
    pub parent: &'a dyn Scope,
    pub names: &'a [(Str, Value)],
}

impl Scope for Bindings<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        match self.names.iter().rfind(|(name, _)| name == root) {
            Some((_, value)) => Ok((value.clone(), 0)),
            None => self.parent.lookup(root, span, steps),
        }
    }

    fn world(&self) -> Option<&World<'_>> {
        self.parent.world()
    }

    fn call(&self, name: &Name, arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        self.parent.call(name, arguments)
    }

    fn object(&self, root: &str, span: &Span, steps: &[Step]) -> Option<Existence> {
        self.parent.object(root, span, steps).filter(|_| self.names.iter().all(|(name, _)| name != root))
    }

    fn accepts_shorthand(&self, name: &Name) -> bool {
        self.parent.accepts_shorthand(name)
    }
}

/// What built-in functions need beyond their arguments.
pub struct World<'a> {
    pub folder: &'a Folder,
    pub machine: &'a dyn Machine,
    /// When the plan was made, since the Unix epoch. `None` while validating.
    pub planned_at: Option<Duration>,
    /// Until this is true, `timestamp`, `uuid` and `bcrypt` give unknowns.
    pub is_applying: bool,
}

/// The clock, the random source and the environment.
pub trait Machine {
    /// Since the Unix epoch.
    fn now(&self) -> Duration;
    fn fill_random(&self, bytes: &mut [u8]);
    fn variable(&self, name: &str) -> Option<String>;
    /// Ready once `duration` has passed.
    fn sleep(&self, duration: Duration) -> std::pin::Pin<Box<dyn Future<Output = ()>>>;
}
