//! Expressions in the plan's `configuration`: a constant, or the references that it makes.

use std::collections::BTreeMap;

use serde::Serialize;
use yuba_engine::{BlockSchema, Nesting};
use yuba_lang::eval::Constant;
use yuba_lang::evaluate;
use yuba_lang::syntax::{Body, Expr};
use yuba_value::Str;

use super::values::Known;
use crate::reference::{Reference, references};

#[derive(Serialize)]
pub(super) struct Expression {
    #[serde(skip_serializing_if = "Option::is_none")]
    constant_value: Option<Known>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<String>,
}

pub(super) type Expressions = BTreeMap<Str, Member>;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Member {
    Attribute(Expression),
    Blocks(Vec<Expressions>),
    /// One block's members, or blocks by their label.
    Named(Expressions),
}

impl Expression {
    pub fn new(expr: &Expr) -> Expression {
        // OpenTofu takes a string in a JSON file as plain text here, whatever it interpolates.
        let (plain, mut calls) = (expr.as_plain_json(), false);
        plain.visit_calls(&mut |_| calls = true);
        let constant = (!calls).then(|| evaluate(&plain, &Constant).ok()).flatten();
        let is_writable = |known: &Known| serde_json::to_writer(std::io::sink(), known).is_ok();
        Expression {
            constant_value: constant.map(Known).filter(is_writable),
            references: references(expr).iter().flat_map(Reference::spellings).collect(),
        }
    }

    /// Only what it refers to, since a constant would be the secret itself.
    pub fn without_constant(self) -> Expression {
        Expression { constant_value: None, ..self }
    }

    pub fn if_telling(self) -> Option<Expression> {
        (self.constant_value.is_some() || !self.references.is_empty()).then_some(self)
    }
}

/// `dynamic` blocks are left out, as in OpenTofu. So are write-only attributes.
pub(super) fn expressions(body: &Body, schema: &BlockSchema) -> Expressions {
    let labels = |name: &str| schema.blocks.get(name).map(|nested| usize::from(nested.nesting == Nesting::Map));
    let mut members = Expressions::new();
    let Ok(body) = body.with_blocks(&labels) else { return members };
    for attribute in &body.attributes {
        let Some(known) = schema.attributes.get(&attribute.name.text).filter(|known| !known.write_only) else {
            continue;
        };
        let expression = Expression::new(&attribute.value);
        let holds_write_only = known.nested.as_ref().is_some_and(|nested| nested.block.has_write_only());
        let expression = if holds_write_only { expression.without_constant() } else { expression };
        members.insert(attribute.name.text.clone(), Member::Attribute(expression));
    }
    for block in &body.blocks {
        let Some(nested) = schema.blocks.get(&block.kind.text) else { continue };
        let inner = expressions(&block.body, &nested.block);
        let is_listed = matches!(nested.nesting, Nesting::List | Nesting::Set);
        let empty = if is_listed { Member::Blocks(Vec::new()) } else { Member::Named(Expressions::new()) };
        match (members.entry(block.kind.text.clone()).or_insert(empty), block.labels.first()) {
            (Member::Blocks(blocks), _) => blocks.push(inner),
            (Member::Named(blocks), Some(label)) => drop(blocks.insert(label.text.clone(), Member::Named(inner))),
            (single, _) => *single = Member::Named(inner),
        }
    }
    members
}

pub(super) fn depends_on(items: &[Expr]) -> Vec<String> {
    let native = items.iter().filter_map(|item| item.as_native().ok());
    native.flat_map(|item| references(&item)).map(|reference| reference.subject.to_string()).collect()
}
