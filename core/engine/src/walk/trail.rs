//! Follows an ephemeral value back through locals, variables and outputs, to where it comes from.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use yuba_lang::eval::access;
use yuba_lang::syntax::{Expr, ExprKind, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, Span, evaluate};
use yuba_value::{Marks, Str, Value};

use super::expansion::Slot;
use super::{Frame, Names, Walk};
use crate::config::Repetition;
use crate::graph::{Item, NodeId};
use crate::reference::{Reference, span_with};
use crate::write_only::written_key;
use crate::{InstanceAddr, Key, Mode};

/// A longer trail is shown by its two ends.
const MOST_LABELS: usize = 6;

#[derive(Default)]
pub(super) struct Trail {
    /// The first way that leads to a source.
    pub labels: Vec<(Span, Str)>,
    /// The ephemeral resources at the end of every way, where the instance can be told.
    pub opened: Vec<InstanceAddr>,
}

/// An expression that is still to be looked into.
struct Lead<'a> {
    expr: &'a Expr,
    /// `None` for where the search began.
    frame: Option<(Rc<Frame>, Option<Slot>)>,
    /// The part of its value that is read.
    keys: Vec<Key>,
}

struct Search<'a> {
    leads: Vec<Lead<'a>>,
    seen: FxHashSet<(*const Expr, *const Frame, Vec<Key>)>,
    trail: Trail,
    /// It went into some instance of a module, not knowing which one is meant.
    is_unsure: bool,
}

impl<'a> Names<'a> {
    pub(super) fn trail(self, exprs: impl DoubleEndedIterator<Item = &'a Expr>) -> Trail {
        let leads = exprs.rev().map(|expr| Lead { expr, frame: None, keys: Vec::new() }).collect();
        let mut search = Search { leads, seen: FxHashSet::default(), trail: Trail::default(), is_unsure: false };
        let mut is_told = false;
        while let Some(Lead { expr, frame, keys }) = search.leads.pop() {
            let names = frame.as_ref().map_or(self, |(frame, slot)| Names { frame, slot: slot.as_ref(), ..self });
            if search.seen.insert((expr, names.frame, keys.clone())) {
                let (expr, keys) = narrow(expr, &keys, &names);
                let (depth, keys) = (search.leads.len(), expr.as_reference().map_or(&[][..], |_| keys));
                let mut first = None;
                expr.visit_references(&mut |root, span, steps| {
                    let label = search.follow(self.walk, names, (root, span, steps), keys);
                    first = first.take().or(label.map(|label| (label, search.leads.len() == depth)));
                });
                search.leads[depth..].reverse();
                match first.filter(|_| !is_told) {
                    Some((label, is_source)) => {
                        search.trail.labels.push(label);
                        is_told = is_source;
                    }
                    // A variable or an output that makes a plain value ephemeral is the source itself.
                    None => is_told = !search.trail.labels.is_empty(),
                }
            }
        }
        let labels = &mut search.trail.labels;
        if labels.len() > MOST_LABELS {
            labels.drain(MOST_LABELS / 2..labels.len() - MOST_LABELS / 2);
        }
        search.trail
    }

    /// Adds to an error where the ephemeral part of `expr` comes from.
    pub(crate) fn traced(self, mut error: Diagnostic, expr: &'a Expr) -> Diagnostic {
        error.labels.extend(self.trail([expr].into_iter()).labels);
        error
    }
}

impl<'a> Search<'a> {
    /// Takes one step back, and answers its label. `None` where the reference is to nothing ephemeral.
    fn follow(
        &mut self,
        walk: &'a Walk<'a>,
        names: Names,
        (root, span, steps): (&str, &Span, &[Step]),
        further: &[Key],
    ) -> Option<(Span, Str)> {
        let (reference, taken) = Reference::parse(root, span, steps).ok()?;
        if reference == Reference::Applying {
            return Some((span_with(span, &steps[..taken]), format!("{reference} is ephemeral").into()));
        }
        let (graph, frame, steps) = (walk.graph, names.frame, &steps[taken..]);
        let mut id = graph.named(frame.module, reference)?;
        let mut keys = Vec::from_iter(steps.iter().map_while(|step| key_of(step, &names)));
        let (known, mut inside) = (keys.len(), None);
        keys.extend(further.iter().filter(|_| known == steps.len()).cloned());
        if let Item::Close(call) = graph.nodes[id].item {
            let (module, children) = (graph.nodes[id].module, frame.children.borrow());
            let instances = children.get(&module)?;
            let is_repeated = matches!(call.repetition, Repetition::Count(_) | Repetition::ForEach(_));
            let key = (is_repeated && !keys.is_empty()).then(|| keys.remove(0));
            let found = key.and_then(|key| instances.binary_search_by(|child| child.slot.key.cmp(&key)).ok());
            let mut outputs = graph.config.modules[module].module.outputs.iter().filter(|(_, output)| output.ephemeral);
            let named = (!keys.is_empty()).then(|| keys.remove(0));
            let (name, _) =
                outputs.find(|(name, _)| named.as_ref().is_none_or(|key| *key == Key::Name((*name).clone())))?;
            self.is_unsure |= is_repeated && found.is_none();
            (id, inside) = (graph.output(module, name)?, Some(instances.get(found.unwrap_or(0))?.clone()));
        } else {
            let whole = frame.value(id)?;
            let part = access(whole.clone(), &steps[..known], &names).unwrap_or(whole);
            part.deep_marks().contains(Marks::EPHEMERAL).then_some(())?;
        }
        let lead = match graph.nodes[id].item {
            Item::Local(local) => walk.shared(frame).map(|frame| (&*local.value, frame, None)),
            Item::Output(_, output) => inside.map(|frame| (&*output.value, frame, None)),
            Item::Variable(name, _) => {
                let argument = graph.config.call(frame.module).and_then(|call| call.arguments.get(name));
                let given = argument.zip(frame.parent.upgrade());
                given.map(|(argument, parent)| (&*argument.value, parent, Some(frame.slot.clone())))
            }
            Item::Resource(name, resource) if name.mode == Mode::Ephemeral => {
                let is_repeated = matches!(resource.repetition, Repetition::Count(_) | Repetition::ForEach(_));
                let key = if is_repeated { keys.first().cloned() } else { Some(Key::Single) };
                let address = |key| InstanceAddr { module: frame.address.clone(), resource: name.clone(), key };
                self.trail.opened.extend(key.filter(|_| !self.is_unsure).map(address));
                None
            }
            _ => return None,
        };
        self.leads.extend(lead.map(|(expr, frame, slot)| Lead { expr, frame: Some((frame, slot)), keys }));
        let words = if matches!(graph.nodes[id].item, Item::Local(_)) { "passes it on" } else { "is ephemeral" };
        Some((graph.label(id).1?.clone(), format!("{} {words}", graph.address(id)).into()))
    }
}

fn key_of(step: &Step, names: &Names) -> Option<Key> {
    match &step.kind {
        StepKind::Attribute(name) => Some(Key::Name(name.clone())),
        StepKind::Index(index) => Key::from_value(&evaluate(index, names).ok()?),
        StepKind::Splat(_) => None,
    }
}

/// The part of `expr` that gives the value at `keys`, and the keys that are left.
fn narrow<'e, 'k>(expr: &'e Expr, keys: &'k [Key], names: &Names) -> (&'e Expr, &'k [Key]) {
    let inner = match (&expr.kind, keys) {
        (ExprKind::Parens(inner) | ExprKind::Interpolation(inner), _) => Some((&**inner, keys)),
        (ExprKind::JsonString { template, .. }, _) => Some((&**template, keys)),
        (ExprKind::Conditional { condition, then, otherwise }, _) => {
            let verdict = evaluate(condition, names).ok().filter(|verdict| verdict.marks().is_empty());
            let chosen = verdict.as_ref().and_then(Value::as_bool).map(|holds| if holds { then } else { otherwise });
            let is_ephemeral = |value: Value| value.deep_marks().contains(Marks::EPHEMERAL);
            chosen.filter(|arm| evaluate(arm, names).is_ok_and(is_ephemeral)).map(|arm| (&**arm, keys))
        }
        (ExprKind::Tuple(items), [Key::Index(index), rest @ ..]) => items.get(*index).map(|item| (item, rest)),
        (ExprKind::Object(entries), [Key::Name(name), rest @ ..]) => {
            entries.iter().rfind(|(key, _)| written_key(key) == Some(name)).map(|(_, value)| (value, rest))
        }
        _ => None,
    };
    inner.map_or((expr, keys), |(inner, keys)| narrow(inner, keys, names))
}

impl Walk<'_> {
    fn shared(&self, frame: &Frame) -> Option<Rc<Frame>> {
        let Some(parent) = frame.parent.upgrade() else { return Some(self.root.clone()) };
        let children = parent.children.borrow();
        let siblings = children.get(&frame.module)?;
        siblings.get(siblings.binary_search_by(|sibling| sibling.slot.key.cmp(&frame.slot.key)).ok()?).cloned()
    }

    /// Gives their trail to the errors about a `count`, `for_each` or `enabled` that is ephemeral.
    pub(super) fn trace_repetition(&self, id: NodeId, errors: Diagnostics) -> Diagnostics {
        let module = self.graph.nodes[id].module;
        let (repetition, module) = match self.graph.nodes[id].item {
            Item::Resource(_, resource) => (&resource.repetition, Some(module)),
            Item::Open(call) => (&call.repetition, self.graph.config.modules[module].parent),
            _ => return errors,
        };
        let frame = module.and_then(|module| self.frames(module).pop());
        let Some((expr, frame)) = repetition.expr().zip(frame) else { return errors };
        let names = Names::new(self, &frame);
        if !evaluate(expr, &names).is_ok_and(|value| value.marks().contains(Marks::EPHEMERAL)) {
            return errors;
        }
        let is_about = |error: &Diagnostic| error.span.as_ref() == Some(&expr.span);
        errors.into_iter().map(|error| if is_about(&error) { names.traced(error, expr) } else { error }).collect()
    }
}
