//! The facts that an expression is made from. Nothing is evaluated, so both arms of a conditional count.

use yuba_engine::config::Repetition;
use yuba_engine::stack::Receiver;
use yuba_engine::{InstanceAddr, Key, ModuleAddr, ResourceName};
use yuba_lang::syntax::{Body, Expr, ExprKind, Step, StepKind};
use yuba_value::{Path, PathStep, Str};

use super::tracer::{Topic, Tracer};
use crate::reference::{Reference, Subject};
use crate::view::Place;

/// A splat over thousands of instances is explained by the first of them.
const MOST_INSTANCES: usize = 64;
/// Also bounds the number of facts about locals that read each other in a circle.
const MOST_STEPS: usize = 4;
const UNPREDICTABLE: [&str; 3] = ["timestamp", "uuid", "bcrypt"];

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'s> {
    pub unit: usize,
    pub module: &'s ModuleAddr,
    /// Inside a resource or a module call: its repetition, and this instance's key.
    pub each: Option<(&'s Repetition, &'s Key)>,
}

/// `None` for a splat, or an index that only an evaluation could tell.
type Steps = Vec<Option<PathStep>>;

impl Tracer<'_> {
    /// What the part of `expr` at `path` is made from.
    pub fn reads(&mut self, site: Site, expr: &Expr, path: &[PathStep]) -> Vec<usize> {
        let (expr, path) = narrow(expr, path);
        let mut further = if expr.as_reference().is_some() { path } else { &[] };
        let mut found = Vec::new();
        expr.visit_references(&mut |root, _, written| {
            let mut steps = Steps::new();
            flatten(written, site, &mut steps);
            steps.extend(std::mem::take(&mut further).iter().cloned().map(Some));
            found.extend(self.referred(site, root, written, &steps).unwrap_or_default());
        });
        expr.visit_calls(&mut |call| {
            let (name, span) = (&call.name.text, &call.name.span);
            if UNPREDICTABLE.contains(&name.as_str()) {
                let id = self.fact(site.unit, Topic::Function(name.clone(), span.source.name.clone(), span.start));
                self.facts[id].place = Some(Place::of(span));
                found.push(id);
            }
        });
        distinct(found)
    }

    fn referred(&mut self, site: Site, root: &str, written: &[Step], steps: &[Option<PathStep>]) -> Option<Vec<usize>> {
        let (unit, at) = (&self.units[site.unit], site.module);
        let module = &unit.config.module(at)?.module;
        let topics = match Reference::parse(root, written)?.subject {
            Subject::Variable(name) if module.variables.contains_key(&name) => {
                vec![Topic::Variable(at.clone(), name, constant(steps.get(1..)?))]
            }
            Subject::Local(name) if module.locals.contains_key(&name) => {
                vec![Topic::Local(at.clone(), name, constant(steps.get(1..)?))]
            }
            Subject::Other(name) if name == "each.value" => {
                let (repetition, key) = site.each?;
                let own = step_of(key).map(|own| [own].into_iter().chain(constant(&steps[1..]).steps().to_vec()));
                let path: Vec<_> = own.into_iter().flatten().collect();
                return Some(self.reads(Site { each: None, ..site }, repetition.expr()?, &path));
            }
            Subject::Module { call, .. } => {
                let known = unit.module_keys.get(&(at.clone(), call.clone())).into_iter().flatten();
                let (keys, rest) = pick(&module.calls.get(&call)?.repetition, steps.get(1..)?, known);
                let outputs = &unit.config.module(&at.child(call.clone(), Key::Single))?.module.outputs;
                let rest = constant(rest);
                let (wanted, path) = rest.steps().split_first().unzip();
                let is_wanted = |name: &&Str| wanted.is_none_or(|step| step.as_key() == PathStep::Key((*name).clone()));
                let path: Path = path.unwrap_or_default().iter().cloned().collect();
                let output = |(key, name): (&Key, &Str)| {
                    Topic::Output(at.child(call.clone(), key.clone()), name.clone(), path.clone())
                };
                let pairs = keys.iter().flat_map(|key| outputs.keys().filter(is_wanted).map(move |name| (key, name)));
                pairs.map(output).collect()
            }
            Subject::Resource(resource, _) => {
                let taken = if matches!(root, "data" | "ephemeral" | "resource") { 2 } else { 1 };
                let known = unit.instance_keys.get(&(at, &resource)).into_iter().flatten();
                let (keys, rest) = pick(&module.resources.get(&resource)?.repetition, steps.get(taken..)?, known);
                let path = constant(rest);
                keys.into_iter().map(|key| part(at, &resource, key, &path)).collect()
            }
            _ => return None,
        };
        Some(topics.into_iter().map(|topic| self.fact(site.unit, topic)).collect())
    }

    /// The outputs of other units that feed `receiver`; only `wanted`, if that is given.
    pub fn upstream(&mut self, unit: usize, receiver: &Receiver, wanted: Option<&Str>) -> Vec<usize> {
        let (units, mut found) = (self.units, Vec::new());
        for link in units[unit].links.iter().filter(|link| link.to.as_ref() == Some(receiver)) {
            let Some(from) = units.iter().position(|other| link.unit == other.path) else { continue };
            let takes_all = link.output.is_none() && matches!(receiver, Receiver::RemoteState(_));
            for name in units[from].config.root().outputs.keys() {
                if (takes_all || link.output.as_ref() == Some(name)) && wanted.is_none_or(|wanted| wanted == name) {
                    found.push(self.fact(from, Topic::Output(ModuleAddr::default(), name.clone(), Path::default())));
                }
            }
        }
        distinct(found)
    }
}

fn part(module: &ModuleAddr, resource: &ResourceName, key: Key, path: &Path) -> Topic {
    let address = InstanceAddr { module: module.clone(), resource: resource.clone(), key };
    if path.is_empty() { Topic::Instance(address) } else { Topic::Attribute(address, path.clone()) }
}

pub(super) fn distinct(mut ids: Vec<usize>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    ids.retain(|id| seen.insert(*id));
    ids
}

/// Every expression of the argument or nested blocks called `only`, or of the whole body.
pub(super) fn expressions<'b>(body: &'b Body, only: Option<&str>) -> Vec<&'b Expr> {
    let is_wanted = |name: &str| only.is_none_or(|only| only == name);
    let arguments = body.attributes.iter().filter(|argument| is_wanted(&argument.name.text));
    let blocks = body.blocks.iter().filter(|block| {
        is_wanted(&block.labels.first().filter(|_| block.kind.text == "dynamic").unwrap_or(&block.kind).text)
    });
    arguments.map(|argument| &*argument.value).chain(blocks.flat_map(|block| expressions(&block.body, None))).collect()
}

pub(super) fn calls(expr: &Expr, function: &str) -> bool {
    let mut is_called = false;
    expr.visit_calls(&mut |call| is_called |= call.name.text == function);
    is_called
}

/// The instances that `steps` choose, and the steps that are left.
fn pick<'k, 's>(
    repetition: &Repetition,
    steps: &'s [Option<PathStep>],
    known: impl Iterator<Item = &'k Key>,
) -> (Vec<Key>, &'s [Option<PathStep>]) {
    if !matches!(repetition, Repetition::Count(_) | Repetition::ForEach(_)) {
        return (vec![Key::Single], steps);
    }
    let mut known = known.peekable();
    let keys = match steps.first() {
        _ if known.peek() == Some(&&Key::Unknown) => vec![Key::Unknown],
        Some(Some(PathStep::Index(index))) => vec![Key::Index(*index)],
        Some(Some(PathStep::Key(name) | PathStep::Attribute(name))) => vec![Key::Name(name.clone())],
        _ if known.peek().is_none() => vec![Key::Unknown],
        _ => known.take(MOST_INSTANCES).cloned().collect(),
    };
    (keys, steps.get(1..).unwrap_or_default())
}

fn constant(steps: &[Option<PathStep>]) -> Path {
    steps.iter().map_while(Clone::clone).take(MOST_STEPS).collect()
}

fn step_of(key: &Key) -> Option<PathStep> {
    match key {
        Key::Index(index) => Some(PathStep::Index(*index)),
        Key::Name(name) => Some(PathStep::Key(name.clone())),
        Key::Single | Key::Unknown => None,
    }
}

fn flatten(written: &[Step], site: Site, steps: &mut Steps) {
    for step in written {
        match &step.kind {
            StepKind::Attribute(name) => steps.push(Some(PathStep::Attribute(name.clone()))),
            StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) => {
                steps.push(Key::from_value(key).as_ref().and_then(step_of));
            }
            StepKind::Index(index) => {
                let is_own = matches!(index.span.text(), "count.index" | "each.key");
                steps.push(site.each.filter(|_| is_own).and_then(|(_, key)| step_of(key)));
            }
            StepKind::Splat(inner) => {
                steps.push(None);
                flatten(inner, site, steps);
            }
        }
    }
}

/// The part of `expr` that gives the value at `path`, and the steps that are left.
pub(super) fn narrow<'e, 'p>(expr: &'e Expr, path: &'p [PathStep]) -> (&'e Expr, &'p [PathStep]) {
    let inner = match (&expr.kind, path) {
        (ExprKind::Parens(inner) | ExprKind::Interpolation(inner), _) => Some((&**inner, path)),
        (ExprKind::JsonString { template, .. }, _) => Some((&**template, path)),
        (ExprKind::Tuple(items), [PathStep::Index(index), rest @ ..]) => items.get(*index).map(|item| (item, rest)),
        (ExprKind::Object(entries), [PathStep::Attribute(name) | PathStep::Key(name), rest @ ..]) => {
            let is_named = |key: &Expr| matches!(&key.kind, ExprKind::Literal(key) if key.as_str() == Some(name));
            entries.iter().rfind(|(key, _)| is_named(key)).map(|(_, value)| (value, rest))
        }
        _ => None,
    };
    inner.map_or((expr, path), |(inner, rest)| narrow(inner, rest))
}
