//! Reading a body, and telling the blocks of a JSON body from its arguments.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::{Diagnostic, Diagnostics, Span};

impl Body {
    pub fn empty(span: Span) -> Body {
        Body { attributes: Vec::new(), blocks: Vec::new(), is_json: false, span }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    /// Turns each JSON property for which `labels_of` answers into blocks with that many labels.
    /// A native body is already so.
    pub fn with_blocks(&self, labels_of: &dyn Fn(&str) -> Option<usize>) -> Result<Cow<'_, Body>, Diagnostics> {
        if !self.is_json {
            return Ok(Cow::Borrowed(self));
        }
        let mut unpacker = Unpacker { blocks: self.blocks.clone(), labels: Vec::new(), errors: Diagnostics::default() };
        let mut attributes = Vec::new();
        for attribute in &self.attributes {
            match labels_of(&attribute.name.text) {
                Some(labels) => unpacker.unpack(&attribute.name, labels, &attribute.value),
                None => attributes.push(attribute.clone()),
            }
        }
        let Unpacker { blocks, mut errors, .. } = unpacker;
        remove_duplicates(&mut attributes, &mut |error| errors.push(error));
        errors.or_ok(Cow::Owned(Body { attributes, blocks, is_json: true, span: self.span.clone() }))
    }

    /// A property named `//` is a comment.
    pub(super) fn from_json(value: &Expr, errors: &mut Diagnostics) -> Body {
        let attributes = properties(value, errors)
            .filter(|(name, _)| name.text != "//")
            .map(|(name, value)| Attribute { name, value: Arc::new(value.clone()) });
        Body { attributes: attributes.collect(), blocks: Vec::new(), is_json: true, span: value.span.clone() }
    }
}

/// Keeps the first argument of each name.
pub(super) fn remove_duplicates(attributes: &mut Vec<Attribute>, report: &mut dyn FnMut(Diagnostic)) {
    if attributes.len() < 2 {
        return;
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(attributes.len(), Default::default());
    attributes.retain(|Attribute { name, .. }| {
        let first = seen.entry(name.text.clone()).or_insert_with(|| name.span.range()).clone();
        if first != name.span.range() {
            let error = Diagnostic::error("Duplicate argument").at(&name.span).help("Remove one of them.");
            let error = error.detail(format!("`{}` may be set only once.", name.text));
            report(error.label(&name.span.source.span(first.clone()), "first set here"));
        }
        first == name.span.range()
    });
}

struct Unpacker {
    blocks: Vec<Block>,
    /// The keys on the way to the value at hand.
    labels: Vec<Name>,
    errors: Diagnostics,
}

impl Unpacker {
    fn unpack(&mut self, kind: &Name, label_count: usize, value: &Expr) {
        if self.labels.len() == label_count {
            return self.add_blocks(kind, value);
        }
        let errors_before = self.errors.len();
        let mut labelled = properties(value, &mut self.errors).peekable();
        if labelled.peek().is_none() && self.errors.len() == errors_before {
            let detail = format!("The labels of a `{}` block are nested property names; none is here.", kind.text);
            self.errors.push(Diagnostic::error("Missing block label").at(&value.span).detail(detail));
        }
        for (label, inner) in labelled {
            self.labels.push(label);
            self.unpack(kind, label_count, inner);
            self.labels.pop();
        }
    }

    fn add_blocks(&mut self, kind: &Name, value: &Expr) {
        // The kind may be far above, so the last name stands for the header.
        let header = &self.labels.last().unwrap_or(kind).span;
        self.blocks.extend(one_or_many(value).iter().map(|content| Block {
            kind: kind.clone(),
            labels: self.labels.clone(),
            body: Body::from_json(content, &mut self.errors),
            header: header.clone(),
        }));
    }
}

fn one_or_many(value: &Expr) -> &[Expr] {
    match &value.kind {
        ExprKind::Literal(literal) if literal.is_null() => &[],
        ExprKind::Tuple(items) => items,
        _ => std::slice::from_ref(value),
    }
}

/// The properties of an object, or of all the objects in an array.
fn properties<'a>(value: &'a Expr, errors: &mut Diagnostics) -> impl Iterator<Item = (Name, &'a Expr)> + use<'a> {
    let mut entries = Vec::new();
    for object in one_or_many(value) {
        match &object.kind {
            ExprKind::Object(more) => entries.extend(more),
            // The parser has reported it.
            ExprKind::Invalid(_) => {}
            _ => errors.push(not_an_object(&object.span)),
        }
    }
    entries.into_iter().filter_map(|(key, value)| match &key.kind {
        ExprKind::JsonString { text, .. } => Some((Name { text: text.clone(), span: key.span.clone() }, value)),
        _ => None,
    })
}

pub(super) fn not_an_object(span: &Span) -> Diagnostic {
    Diagnostic::error("JSON object required")
        .at(span)
        .detail("A file, a block and each level of a block's labels is a JSON object, or an array of objects.")
}
