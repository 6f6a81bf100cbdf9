//! Gathers the facts of a plan, each once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use yuba_engine::stack::{Link, StackPlan};
use yuba_engine::{Change, Config, InstanceAddr, Key, ModuleAddr, Plan, ResourceName, Why};
use yuba_value::{Path, Str};

use super::{Causes, Fact, listed};

/// Locals that read locals are followed by recursion, so there is a limit to it.
const MOST_DEPTH: usize = 100;

/// What a fact is about. A path narrows it to the part that is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Instance(InstanceAddr),
    Attribute(InstanceAddr, Path),
    Variable(ModuleAddr, Str, Path),
    Local(ModuleAddr, Str, Path),
    Output(ModuleAddr, Str, Path),
    /// With the file and offset of the call.
    Function(Str, Str, u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Motion {
    #[default]
    Steady,
    /// No state records its earlier value, as with a root variable.
    Unrecorded,
    Changed,
    Unknown,
}

#[derive(Clone, Default)]
pub(super) struct Standing {
    pub motion: Motion,
    pub is_hidden: bool,
    /// The instances whose unknowns it passes on, to be checked against an unknown's origin.
    pub sources: BTreeSet<String>,
}

pub(super) struct Unit<'a> {
    pub path: &'a str,
    pub config: &'a Config,
    pub plan: &'a Plan,
    pub links: &'a [Link],
    pub changes: FxHashMap<&'a InstanceAddr, (&'a Change, Option<&'a Why>)>,
    pub drift: FxHashMap<&'a InstanceAddr, &'a Change>,
    pub instance_keys: FxHashMap<(&'a ModuleAddr, &'a ResourceName), BTreeSet<Key>>,
    pub module_keys: FxHashMap<(ModuleAddr, Str), BTreeSet<Key>>,
}

pub(super) struct Tracer<'a> {
    pub units: &'a [Unit<'a>],
    pub facts: Vec<Fact>,
    pub standings: Vec<Standing>,
    ids: FxHashMap<(usize, Topic), usize>,
    pending: Vec<(usize, usize, Topic)>,
    depth: usize,
}

/// Of a lone root module, whose unit is called `.`.
pub fn causes(plan: &Plan, config: &Config) -> Causes {
    trace(&[Unit::new(".", config, plan, &[])], usize::MAX)
}

/// Of each block, only the first `most_instances` are traced, and those that others read.
pub fn stack_causes(stack: &StackPlan, most_instances: usize) -> Causes {
    let plans = stack.concealed_plans();
    let units = stack.units.iter().zip(&plans);
    let units: Vec<_> = units.map(|(unit, plan)| Unit::new(&unit.path, &unit.config, plan, &unit.links)).collect();
    trace(&units, most_instances)
}

fn trace<'a>(units: &'a [Unit<'a>], most_instances: usize) -> Causes {
    let (facts, standings, pending) = Default::default();
    let mut tracer = Tracer { units, facts, standings, pending, ids: FxHashMap::default(), depth: 0 };
    for (index, Unit { plan, config, .. }) in units.iter().enumerate() {
        let mut counts = BTreeMap::<_, usize>::new();
        for change in plan.changes.iter().chain(plan.deferred.iter().map(|deferred| &deferred.change)) {
            let count = counts.entry(change.address.block()).or_default();
            *count += 1;
            if *count <= most_instances {
                tracer.fact(index, Topic::Instance(change.address.clone()));
            }
        }
        let (root, at) = (config.root(), ModuleAddr::default);
        let variables = root.variables.keys().map(|name| Topic::Variable(at(), name.clone(), Path::default()));
        let locals = root.locals.keys().map(|name| Topic::Local(at(), name.clone(), Path::default()));
        let outputs = root.outputs.keys().chain(plan.outputs.keys());
        let outputs = outputs.map(|name| Topic::Output(at(), name.clone(), Path::default()));
        variables.chain(locals).chain(outputs).for_each(|topic| _ = tracer.fact(index, topic));
    }
    while let Some((id, unit, topic)) = tracer.pending.pop() {
        match topic {
            Topic::Instance(address) => tracer.explain_instance(id, unit, &address),
            Topic::Attribute(address, path) => tracer.explain_attribute(id, unit, &address, &path),
            _ => {}
        }
    }
    Causes { facts: tracer.facts }
}

impl<'a> Unit<'a> {
    fn new(path: &'a str, config: &'a Config, plan: &'a Plan, links: &'a [Link]) -> Unit<'a> {
        let (changes, instance_keys, module_keys) = Default::default();
        let drift = plan.drift.iter().map(|change| (&change.address, change)).collect();
        let mut unit = Unit { path, config, plan, links, changes, drift, instance_keys, module_keys };
        let deferred = plan.deferred.iter().map(|deferred| (&deferred.change, Some(&deferred.why)));
        for (change, why) in plan.changes.iter().map(|change| (change, None)).chain(deferred) {
            let InstanceAddr { module, resource, key } = &change.address;
            if change.deposed.is_none() || !unit.changes.contains_key(&change.address) {
                unit.changes.insert(&change.address, (change, why));
            }
            unit.instance_keys.entry((module, resource)).or_default().insert(key.clone());
            for (depth, step) in module.steps().iter().enumerate() {
                let caller = ModuleAddr::default().join(&module.steps()[..depth]);
                unit.module_keys.entry((caller, step.name.clone())).or_default().insert(step.key.clone());
            }
        }
        unit
    }
}

impl Tracer<'_> {
    /// The fact's standing is ready at once. Instances and attributes get their reasons later, so that a long line
    /// of resources needs no deep stack.
    pub fn fact(&mut self, unit: usize, topic: Topic) -> usize {
        let id = self.facts.len();
        let known = *self.ids.entry((unit, topic.clone())).or_insert(id);
        if known != id {
            return known;
        }
        let (name, node) = topic.name_and_node();
        self.facts.push(Fact { unit: self.units[unit].path.into(), name, node, ..Fact::default() });
        self.standings.push(Standing::default());
        self.depth += 1;
        match &topic {
            Topic::Instance(address) => self.standings[id] = self.units[unit].standing(address, &Path::default()),
            Topic::Attribute(address, path) => {
                self.standings[id] = self.units[unit].standing(address, path);
                if self.depth <= MOST_DEPTH {
                    self.take_outputs(id, unit, address, path);
                }
            }
            Topic::Function(name, ..) => {
                self.standings[id].motion = Motion::Unknown;
                self.facts[id].fate.text = format!("`{name}()` gives its result only during the apply.");
            }
            _ if self.depth > MOST_DEPTH => {
                self.standings[id].motion = Motion::Unrecorded;
                self.facts[id].fate.text = format!("`{}` is too far away to be followed.", self.facts[id].name);
            }
            Topic::Variable(module, name, path) => self.explain_variable(id, unit, module, name, path),
            Topic::Local(module, name, path) => self.explain_local(id, unit, module, name, path),
            Topic::Output(module, name, path) => self.explain_output(id, unit, module, name, path),
        }
        self.depth -= 1;
        self.facts[id].is_steady = self.standings[id].motion <= Motion::Unrecorded;
        self.pending.push((id, unit, topic));
        id
    }

    /// Those of `reads` that best explain a change: the ones that surely move, or else the ones that may.
    pub fn movers(&self, reads: &[usize]) -> Vec<usize> {
        let from = |least| Vec::from_iter(reads.iter().copied().filter(|&id| self.standings[id].motion >= least));
        Some(from(Motion::Changed)).filter(|sure| !sure.is_empty()).unwrap_or_else(|| from(Motion::Unrecorded))
    }

    pub fn having(&self, reads: &[usize], test: impl Fn(&Standing) -> bool) -> Vec<usize> {
        reads.iter().copied().filter(|&id| test(&self.standings[id])).collect()
    }

    pub fn names(&self, ids: &[usize]) -> String {
        listed(ids.iter().map(|&id| self.facts[id].name.as_str()))
    }
}

impl Topic {
    fn name_and_node(&self) -> (String, Option<String>) {
        let named = |module: &ModuleAddr, name: String, path: &Path| {
            (format!("{}{path}", module.qualify(&name)), module.is_root().then_some(name))
        };
        match self {
            Topic::Instance(address) => (address.to_string(), Some(address.block().to_string())),
            Topic::Attribute(address, path) => (format!("{address}{path}"), Some(address.block().to_string())),
            Topic::Variable(module, name, path) => named(module, format!("var.{name}"), path),
            Topic::Local(module, name, path) => (named(module, format!("local.{name}"), path).0, None),
            Topic::Output(module, name, path) if module.is_root() => named(module, format!("output.{name}"), path),
            Topic::Output(module, name, path) => named(module, name.to_string(), path),
            Topic::Function(name, ..) => (format!("{name}()"), None),
        }
    }
}
