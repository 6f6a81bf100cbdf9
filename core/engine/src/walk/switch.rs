//! The conditions that `if` and a top-level `enabled` take: true or false, or a block that may not exist.

use yuba_lang::eval::{Existence, named_object};
use yuba_lang::syntax::{Expr, Name};
use yuba_lang::{Diagnostic, Diagnostics, Scope, evaluate};
use yuba_value::{Marks, Str, Type, Value, convert};

use super::Walk;
use crate::{Key, ModuleAddr, Proposal};

/// Of a conditional resource or module: whether it exists. That tells nothing of its attributes, so has no marks.
pub(super) fn condition(expr: &Expr, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    let value = evaluate(expr, scope)?;
    match named_object(expr, scope) {
        None => Ok(value),
        Some(Existence::Conditional) if value.is_known() || value.ty() != Type::Any => Ok((!value.is_null()).into()),
        Some(Existence::Conditional | Existence::Undecided) => Ok(Value::unknown(Type::Bool, value.origin())),
        Some(Existence::Always) => Err(Diagnostic::error("Invalid condition")
            .at(&expr.span)
            .detail("This block has no condition of its own, so it always exists.")
            .help("Give it an `if`, or name one of its attributes here. To wait for it, use `depends_on`.")
            .into()),
    }
}

/// The `if` of a `dynamic` block, as a bool that may be unknown or marked.
pub(super) fn block_condition(expr: &Expr, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    let value = condition(expr, scope)?;
    if value.marks().contains(Marks::EPHEMERAL) {
        let detail =
            "This condition is ephemeral, but whether the block exists would be kept in the plan and the state.";
        return Err(Diagnostic::error("Invalid if").at(&expr.span).detail(detail).into());
    }
    convert(&value, &Type::Bool).ok().filter(|truth| !truth.is_null()).ok_or_else(|| {
        let found = if value.is_null() { "null".into() } else { value.ty().with_article() };
        let detail = format!("`if` must be true or false, and this is {found}.");
        let help = "Compare it, as in `… != null`, or directly name a conditional resource or module.";
        Diagnostic::error("Invalid if").at(&expr.span).detail(detail).help(help).into()
    })
}

impl Walk<'_> {
    /// The outermost module instance on the way to `address` that does not exist: its module's index, and its key.
    pub fn first_missing<'k>(&self, address: &'k ModuleAddr) -> Option<(usize, &'k Key)> {
        let mut frame = self.root.clone();
        for step in address.steps() {
            let module = *self.graph.config.modules[frame.module].children.get(&step.name)?;
            let found = frame.children.borrow().get(&module).and_then(|instances| {
                Some(instances[instances.binary_search_by(|child| child.slot.key.cmp(&step.key)).ok()?].clone())
            });
            let Some(child) = found else { return Some((module, &step.key)) };
            frame = child;
        }
        None
    }

    /// Whether the proposal is on. If so, the plan will say that it acted at `name`.
    pub(super) fn accepts_shorthand(&self, name: &Name) -> bool {
        let is_on = self.context.proposals.has(Proposal::EnabledShorthand);
        let place = (name.span.source.name.to_string(), name.span.start);
        let is_new = self.shorthands.borrow_mut().insert(place, name.clone()).is_none();
        if is_new && !is_on && name.text.ends_with("coalesce") {
            self.note(
                Diagnostic::warning("`coalesce` converts a resource or module")
                    .at(&name.span)
                    .detail("Its arguments are converted to one type. That may fail, or pass over one that exists.")
                    .help("Add `enabled-shorthand` to `-proposals`, or write `… != null ? … : …`."),
            );
        }
        is_on
    }

    /// Where the proposal acted, in source order: `if` or `coalesce`, with its file and line.
    pub fn shorthands_used(&self) -> Vec<(Str, Str)> {
        let (met, is_on) = (self.shorthands.borrow(), self.context.proposals.has(Proposal::EnabledShorthand));
        met.values().filter(|_| is_on).map(|name| (name.text.clone(), name.span.to_string().into())).collect()
    }
}
