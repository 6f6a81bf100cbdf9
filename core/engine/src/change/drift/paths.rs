//! The paths of an `ignore_drift`, checked against a schema and gathered into a tree.

use std::collections::BTreeMap;

use yuba_lang::syntax::{Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, Span};
use yuba_value::{Path, PathStep, Type};

use crate::config::{Ignored, IgnoredPath};
use crate::reference::literal_step;
use crate::{AttributeSchema, BlockSchema, Nested};

/// The parts of a value whose drift stays.
#[derive(Default)]
pub(crate) struct Watched {
    pub(super) is_whole: bool,
    pub(super) parts: BTreeMap<PathStep, Watched>,
    /// What follows a `[*]`.
    pub(super) each: Option<Box<Watched>>,
}

/// What the schema says of one place in a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape<'a> {
    pub attribute: Option<&'a AttributeSchema>,
    /// Where the place is one block.
    pub block: Option<&'a BlockSchema>,
    /// Where it is a collection of blocks.
    pub blocks: Option<&'a Nested>,
}

impl<'a> Shape<'a> {
    pub fn of(block: &'a BlockSchema) -> Shape<'a> {
        Shape { block: Some(block), ..Shape::default() }
    }

    pub fn element(self) -> Shape<'a> {
        self.blocks.map(|nested| Shape::of(&nested.block)).unwrap_or_default()
    }

    pub fn child(self, step: &PathStep) -> Shape<'a> {
        let (Some(block), PathStep::Attribute(name) | PathStep::Key(name)) = (self.block, step) else {
            return self.element();
        };
        let nested = block.nested(name);
        Shape {
            attribute: block.attributes.get(name),
            block: nested.filter(|nested| nested.is_single()).map(|nested| &*nested.block),
            blocks: nested.filter(|nested| !nested.is_single()),
        }
    }

    pub fn is_computed(self) -> bool {
        self.attribute.is_some_and(|attribute| attribute.computed)
    }

    pub fn is_write_only(self) -> bool {
        self.attribute.is_some_and(|attribute| attribute.write_only)
    }

    pub fn is_read_only(self) -> bool {
        self.attribute.is_some_and(|attribute| !attribute.is_configurable())
    }
}

/// `None` stands for `[*]`.
type Pattern = Vec<Option<PathStep>>;

impl Watched {
    pub fn new(schema: &BlockSchema, drift: &Ignored, changes: &Ignored) -> Result<Watched, Diagnostics> {
        let (mut watched, mut report) = (Watched::default(), Diagnostics::default());
        if let Some(span) = &drift.all {
            report.keep(check_overlap(&[], span, changes));
            for step in schema.names().cloned().map(PathStep::Attribute) {
                let shape = Shape::of(schema).child(&step);
                if !shape.is_write_only() && !shape.is_read_only() {
                    watched.add(vec![Some(step)]);
                }
            }
        }
        for path in &drift.paths {
            let Some(pattern) = report.keep(resolve(schema, path)) else { continue };
            report.keep(check_overlap(&pattern, &path.span, changes));
            watched.add(pattern);
        }
        report.or_ok(watched)
    }

    fn add(&mut self, pattern: Pattern) {
        let end = pattern.into_iter().fold(self, |node, step| match step {
            Some(step) => node.parts.entry(step).or_default(),
            None => node.each.get_or_insert_default(),
        });
        end.is_whole = true;
    }

    /// Each path as far as its first `[*]`. Blocks are recorded whole, since their other attributes identify them.
    pub(super) fn recorded_paths(&self, here: &Path) -> Vec<Path> {
        if self.is_whole || self.each.is_some() {
            return vec![here.clone()];
        }
        self.parts.iter().flat_map(|(step, part)| part.recorded_paths(&here.join(step.clone()))).collect()
    }
}

fn flatten<'a>(steps: &'a [Step], flat: &mut Vec<&'a Step>) {
    for step in steps {
        flat.push(step);
        if let StepKind::Splat(rest) = &step.kind {
            flatten(rest, flat);
        }
    }
}

fn resolve(schema: &BlockSchema, path: &IgnoredPath) -> Result<Pattern, Diagnostic> {
    let invalid = |detail: String| Diagnostic::error("Invalid ignore_drift path").at(&path.span).detail(detail);
    let (mut steps, mut pattern) = (Vec::new(), Pattern::new());
    flatten(&path.steps, &mut steps);
    let (mut shape, mut ty) = (Shape::of(schema), schema.ty().clone());
    for step in steps {
        let literal = literal_step(step);
        if literal.is_none() && !matches!(step.kind, StepKind::Splat(_)) {
            return Err(invalid("A key has to be written out, as in `tags[\"Name\"]`.".into()));
        }
        let (next, inner) = match (literal.as_ref().map(PathStep::as_key), &ty) {
            // As in an expression, `[*]` on one object means that object.
            (None, Type::Object(_)) => continue,
            (Some(PathStep::Key(name)), Type::Object(object)) => {
                let names = object.attributes().iter().map(|(name, _)| name);
                let missing = || invalid(format!("The schema has no attribute `{name}` here.")).suggest(&name, names);
                let inner = object.get(&name).ok_or_else(missing)?.clone();
                (Some(PathStep::Attribute(name)), inner)
            }
            (key @ Some(PathStep::Key(_)), Type::Map(element))
            | (key @ (Some(PathStep::Index(_)) | None), Type::List(element))
            | (key @ None, Type::Set(element)) => (key, Type::clone(element)),
            (key, Type::Any) | (key @ Some(PathStep::Index(_)), Type::Tuple(_)) => (key, Type::Any),
            (_, ty) => {
                let help = match ty {
                    Type::List(_) => "Write `[*]` for all of its elements, or `[0]` for the first.",
                    Type::Set(_) => "Name the set, which is merged by element, or write `[*]` before an attribute.",
                    Type::Map(_) => "Name the map, which is merged by key, or one key: `[\"Name\"]`.",
                    _ => "End the path before that step.",
                };
                let detail = format!("`{}` does not lead into a {}.", step.span.text(), ty.friendly_name());
                return Err(invalid(detail).help(help));
            }
        };
        shape = next.as_ref().map_or(shape.element(), |step| shape.child(step));
        ty = shape.blocks.map_or(inner, Nested::ty);
        if shape.is_write_only() {
            return Err(invalid("This attribute is write-only, so there is no value to record or compare.".into())
                .help("Remove it from the list."));
        }
        if shape.is_read_only() {
            return Err(invalid("Only the provider decides this attribute, so its changes always stay.".into())
                .help("Remove it from the list."));
        }
        pattern.push(next);
    }
    while pattern.last() == Some(&None) {
        pattern.pop();
    }
    Ok(pattern)
}

fn check_overlap(pattern: &[Option<PathStep>], span: &Span, changes: &Ignored) -> Result<(), Diagnostic> {
    let meets =
        |(own, other): (&Option<PathStep>, &PathStep)| own.as_ref().is_none_or(|s| s.as_key() == other.as_key());
    let overlaps = |other: &&IgnoredPath| other.path.as_ref().is_some_and(|p| pattern.iter().zip(p.steps()).all(meets));
    let Some(other) = changes.all.as_ref().or(changes.paths.iter().find(overlaps).map(|other| &other.span)) else {
        return Ok(());
    };
    Err(Diagnostic::error("Ignored in two ways")
        .at(span)
        .label(other, "also under `ignore_changes`")
        .detail("`ignore_drift` applies your edits to this attribute, and `ignore_changes` discards them.")
        .help("Keep it in one of the two lists."))
}
