//! The proposal `enabled-shorthand`: `if =` and `enabled =` at the top of a block.
//!
//! They are the language's only where the schema or the module has no argument of that name, which is not known
//! while files are read. So a block that has one is decoded once more for each, and a reading is picked later.

use std::sync::Arc;

use yuba_lang::syntax::{Block, Expr, Name};
use yuba_lang::{Diagnostic, Diagnostics};

use super::{Call, Module, Repetition, Resource};
use crate::{BlockSchema, Proposal, Proposals};

const NAMES: [&str; 2] = ["if", "enabled"];

/// The condition of a block that has one instance or none.
#[derive(Clone)]
pub struct Switch {
    pub condition: Arc<Expr>,
    /// `None` for `lifecycle { enabled }`.
    pub shorthand: Option<Name>,
}

impl Switch {
    pub fn argument(&self) -> &str {
        self.shorthand.as_ref().map_or("enabled", |name| &name.text)
    }
}

/// A block as it reads if `name` is the shorthand.
pub(crate) struct Reading<T> {
    pub name: Name,
    pub block: T,
}

/// `decode` is given the block without the shorthand. Its errors are those of the plain reading, so are dropped.
pub(super) fn readings<T>(
    block: &Block,
    decode: impl Fn(&Block, Repetition, &mut Diagnostics) -> Option<T>,
) -> Vec<Reading<T>> {
    let reading = |given: &yuba_lang::syntax::Attribute| {
        let mut rest = block.clone();
        rest.body.attributes.retain(|attribute| attribute.name.text != given.name.text);
        let switch = Switch { condition: given.value.clone(), shorthand: Some(given.name.clone()) };
        let block = decode(&rest, Repetition::Enabled(switch), &mut Diagnostics::default())?;
        Some(Reading { name: given.name.clone(), block })
    };
    NAMES.iter().filter_map(|name| block.body.attribute(name)).filter_map(reading).collect()
}

impl Resource {
    fn shorthands<'a>(&'a self, schema: &BlockSchema) -> Vec<&'a Reading<Resource>> {
        let is_argument = |name: &str| {
            schema.blocks.contains_key(name) || schema.attributes.get(name).is_some_and(|found| found.is_configurable())
        };
        self.readings.iter().filter(|reading| !is_argument(&reading.name.text)).collect()
    }

    /// With a shorthand, if it has one, moved from its body to its repetition.
    pub fn read_with(&self, schema: &BlockSchema) -> &Resource {
        self.shorthands(schema).first().map_or(self, |reading| &reading.block)
    }

    pub(crate) fn check_shorthands(&self, ty: &str, schema: &BlockSchema, proposals: &Proposals) -> Diagnostics {
        let names: Vec<_> = self.shorthands(schema).into_iter().map(|reading| &reading.name).collect();
        let mut report = check(&names, &self.repetition, &format!("`{ty}`"), proposals);
        if let (Some(_), Some(name), true) = (&self.check, names.first(), report.is_empty()) {
            let detail = "A data source inside a `check` block has exactly one instance.";
            report.push(Diagnostic::error("Cannot be repeated").at(&name.span).detail(detail));
        }
        report
    }
}

impl Call {
    pub(super) fn shorthands<'a>(&'a self, module: &Module) -> Vec<&'a Reading<Call>> {
        self.readings.iter().filter(|reading| !module.variables.contains_key(&reading.name.text)).collect()
    }

    /// With a shorthand, if it has one, moved from its arguments to its repetition.
    pub(super) fn read_with(&self, module: &Module) -> &Call {
        self.shorthands(module).first().map_or(self, |reading| &reading.block)
    }
}

/// What is wrong with giving the shorthands `names` to `owner`, which is repeated by `repetition` already.
pub(super) fn check(names: &[&Name], repetition: &Repetition, owner: &str, proposals: &Proposals) -> Diagnostics {
    if !proposals.has(Proposal::EnabledShorthand) {
        return names.iter().map(|name| switched_off(name, owner, "`lifecycle { enabled = … }`")).collect();
    }
    let other = repetition.expr().map(|expr| &expr.span).or(names.get(1).map(|name| &name.span));
    let conflict = names.first().zip(other).map(|(name, other)| {
        Diagnostic::error("Conflicting arguments")
            .at(&name.span)
            .label(other, "this decides it too")
            .detail(format!("{owner} has no argument `{}`, so it decides whether the block exists.", name.text))
            .help("Keep one of `count`, `for_each`, `if` and `enabled`. A condition fits in the others: `… ? 2 : 0`.")
    });
    conflict.into_iter().collect()
}

/// OpenTofu's answer to a shorthand, with the way to write it there.
pub(crate) fn switched_off(name: &Name, owner: &str, longhand: &str) -> Diagnostic {
    Diagnostic::error("Unknown argument")
        .at(&name.span)
        .detail(format!("{owner} has no argument `{}`.", name.text))
        .help(format!("Add `enabled-shorthand` to `-proposals`, or write {longhand}."))
}
