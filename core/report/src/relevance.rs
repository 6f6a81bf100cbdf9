//! The resource attributes that feed a plan's changes. Drift in any other had no effect on the plan.

use std::collections::{BTreeSet, HashSet};

use yuba_engine::config::Repetition;
use yuba_engine::{Action, Config, InstanceAddr, ModuleAddr, Plan};
use yuba_lang::syntax::{Body, Expr};
use yuba_value::{Path, PathStep};

use crate::reference::{Reference, Subject, references};

pub(crate) fn relevant_attributes(plan: &Plan, config: &Config) -> BTreeSet<(InstanceAddr, Path)> {
    let mut search = Search { config, seen: HashSet::new(), pending: Vec::new() };
    let acting = plan.changes.iter().filter(|change| change.action != Action::NoOp);
    let blocks: HashSet<_> = acting.map(|change| (&change.address.module, &change.address.resource)).collect();
    for (module, name) in blocks {
        if let Some(resource) = config.resource(module, name) {
            search.body(module, &resource.body, None);
            search.add(module, multiplier(&resource.repetition));
        }
    }
    for (name, _) in plan.outputs.iter().filter(|(_, output)| output.action != Action::NoOp) {
        search.add(&ModuleAddr::default(), config.root().outputs.get(name).map(|output| &*output.value));
    }
    // No state holds a child module's outputs, so OpenTofu counts each as changing.
    let modules: HashSet<_> = plan.changes.iter().map(|change| change.address.module.steps()).collect();
    let with_callers: HashSet<_> =
        modules.iter().flat_map(|steps| (1..=steps.len()).map(|depth| &steps[..depth])).collect();
    for module in with_callers.into_iter().map(|steps| ModuleAddr::default().join(steps)) {
        let outputs = config.module(&module).into_iter().flat_map(|node| node.module.outputs.values());
        search.add(&module, outputs.map(|output| &*output.value));
    }
    let mut found = BTreeSet::new();
    while let Some((module, reference)) = search.pending.pop() {
        search.follow(&module, &reference);
        if let Subject::Resource(resource, key) = reference.subject
            && config.resource(&module, &resource).is_some()
        {
            found.insert((InstanceAddr { module, resource, key }, reference.rest));
        }
    }
    found
}

/// OpenTofu follows `count` and `for_each`, but not `enabled`.
fn multiplier(repetition: &Repetition) -> Option<&Expr> {
    repetition.expr().filter(|_| !matches!(repetition, Repetition::Enabled(_)))
}

struct Search<'a> {
    config: &'a Config,
    seen: HashSet<(ModuleAddr, Reference)>,
    pending: Vec<(ModuleAddr, Reference)>,
}

impl Search<'_> {
    fn add<'e>(&mut self, module: &ModuleAddr, exprs: impl IntoIterator<Item = &'e Expr>) {
        for reference in exprs.into_iter().flat_map(references) {
            if self.seen.insert((module.clone(), reference.clone())) {
                self.pending.push((module.clone(), reference));
            }
        }
    }

    fn body(&mut self, module: &ModuleAddr, body: &Body, only: Option<&str>) {
        let is_wanted = |name: &str| only.is_none_or(|only| only == name);
        let attributes = body.attributes.iter().filter(|attribute| is_wanted(&attribute.name.text));
        self.add(module, attributes.map(|attribute| &*attribute.value));
        for block in &body.blocks {
            let generated = block.labels.first().filter(|_| block.kind.text == "dynamic");
            if is_wanted(&generated.unwrap_or(&block.kind).text) {
                self.body(module, &block.body, None);
            }
        }
    }

    /// Adds what the subject of `reference` is made from.
    fn follow(&mut self, at: &ModuleAddr, reference: &Reference) -> Option<()> {
        let config = self.config;
        let module = &config.module(at)?.module;
        match &reference.subject {
            Subject::Local(name) => self.add(at, [&*module.locals.get(name)?.value]),
            Subject::Variable(name) => {
                let (step, above) = at.steps().split_last()?;
                let caller = ModuleAddr::default().join(above);
                let call = config.module(&caller)?.module.calls.get(&step.name)?;
                self.add(&caller, multiplier(&call.repetition));
                self.add(&caller, [&*call.arguments.get(name)?.value]);
            }
            Subject::Module { call, key, output } => {
                self.add(at, multiplier(&module.calls.get(call)?.repetition));
                let child = at.child(call.clone(), key.clone());
                let outputs = &config.module(&child)?.module.outputs;
                match output {
                    Some(name) => self.add(&child, [&*outputs.get(name)?.value]),
                    None => self.add(&child, outputs.values().map(|output| &*output.value)),
                }
            }
            Subject::Resource(name, _) => {
                let only = match reference.rest.steps().first() {
                    Some(PathStep::Attribute(name) | PathStep::Key(name)) => Some(name.as_str()),
                    _ => None,
                };
                self.body(at, &module.resources.get(name)?.body, only);
            }
            Subject::Other(_) => {}
        }
        Some(())
    }
}
