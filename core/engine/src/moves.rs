//! `moved` blocks, and the moves that adding or removing `count` implies. They change the state before planning starts.

use std::collections::{BTreeMap, BTreeSet};

use yuba_lang::{Diagnostic, Diagnostics, Span};
use yuba_value::Str;

use crate::config::Repetition;
use crate::graph::cycles_in_order;
use crate::{Config, InstanceAddr, Key, ModuleAddr, ModuleStep, ResourceName, State, Target};

/// An address as a row of segments, so that modules and resources move by one rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Module(Str),
    Resource(ResourceName),
    Key(Key),
    /// Any instance of the module that holds the `moved` block, or of its callers.
    AnyKey,
}

type Row = Vec<Segment>;

struct Statement {
    from: Row,
    to: Row,
    /// How many segments name the module that holds the block.
    home: usize,
    /// `None` for an implied move.
    span: Option<Span>,
}

pub(crate) struct Moves {
    statements: Vec<Statement>,
    /// Where each moved instance was, by where it is now.
    pub origins: BTreeMap<InstanceAddr, InstanceAddr>,
}

fn module_row(module: &ModuleAddr) -> Row {
    module
        .steps()
        .iter()
        .flat_map(|step| [Segment::Module(step.name.clone()), Segment::Key(step.key.clone())])
        .collect()
}

fn row(module: &ModuleAddr, resource: Option<&ResourceName>, key: &Key) -> Row {
    let own = resource.into_iter().flat_map(|name| [Segment::Resource(name.clone()), Segment::Key(key.clone())]);
    module_row(module).into_iter().chain(own).collect()
}

fn instance_row(address: &InstanceAddr) -> Row {
    row(&address.module, Some(&address.resource), &address.key)
}

fn target(row: &[Segment]) -> Target {
    let (mut steps, mut resource, mut last) = (Vec::new(), None, Key::Single);
    for pair in row.chunks(2) {
        let key = if let Some(Segment::Key(key)) = pair.get(1) { key.clone() } else { Key::Single };
        match &pair[0] {
            Segment::Module(name) => steps.push(ModuleStep { name: name.clone(), key }),
            Segment::Resource(name) => (resource, last) = (Some(name.clone()), key),
            Segment::Key(_) | Segment::AnyKey => {}
        }
    }
    Target { module: steps.into_iter().collect(), resource, key: last }
}

/// Whether the shorter row could be the start of the longer.
fn overlap(a: &[Segment], b: &[Segment]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b || *a == Segment::AnyKey || *b == Segment::AnyKey)
}

fn is_within(inner: &[Segment], outer: &[Segment]) -> bool {
    inner.len() > outer.len() && overlap(inner, outer)
}

impl Statement {
    /// `pattern` in the module instance that `found` lies in.
    fn beside(&self, pattern: &[Segment], found: &[Segment]) -> Row {
        [&found[..self.home], &pattern[self.home..]].concat()
    }

    fn only_changes_keys(&self) -> bool {
        let names = |row: &Row| row.iter().step_by(2).cloned().collect::<Vec<_>>();
        names(&self.from) == names(&self.to)
    }

    fn comes_before(&self, other: &Statement) -> bool {
        let is_inside = |row: &Row, outer: &Row| is_within(row, outer) && !other.only_changes_keys();
        (overlap(&self.to, &other.from) && (self.to.len() <= other.from.len() || is_inside(&self.to, &other.from)))
            || is_inside(&self.from, &other.from)
            || is_within(&other.to, &self.to)
    }
}

impl Moves {
    pub fn apply(config: &Config, state: &mut State, report: &mut Diagnostics) -> Moves {
        let mut statements = written(config);
        let implied = implied(config, state, &statements);
        let mut moves = Moves { statements: Vec::new(), origins: BTreeMap::new() };
        if statements.is_empty() && implied.is_empty() {
            return moves;
        }
        // Implied moves inside a module come before the module's own, since they name it as the state does.
        let (of_modules, of_resources): (Vec<_>, Vec<_>) =
            implied.into_iter().partition(|implied| target(&implied.from).resource.is_none());
        statements.extend(of_modules);
        let mut rows: BTreeSet<Row> = state.instances.keys().map(instance_row).collect();
        of_resources.iter().for_each(|statement| moves.execute(statement, &mut rows, state, report));
        let earlier = |id: usize| {
            let statements = &statements;
            (0..statements.len()).filter(move |&other| other != id && statements[other].comes_before(&statements[id]))
        };
        for group in cycles_in_order(statements.len(), earlier) {
            let is_repeat = |&id: &usize| statements[id].from == statements[group[0]].from;
            if group.iter().all(is_repeat) || group.iter().any(|&id| statements[id].span.is_none()) {
                group.iter().for_each(|&id| moves.execute(&statements[id], &mut rows, state, report));
            } else {
                let mut spans = group.iter().filter_map(|&id| statements[id].span.as_ref());
                let error = Diagnostic::error("Cycle").or_at(spans.next());
                let error = error.detail("These moves lead round in a circle, so an object has no place to end up.");
                report.push(spans.fold(error, |error, span| error.label(span, "part of the cycle")));
            }
        }
        moves.statements = statements;
        moves
    }

    fn execute(
        &mut self,
        statement: &Statement,
        rows: &mut BTreeSet<Row>,
        state: &mut State,
        report: &mut Diagnostics,
    ) {
        let below = |rows: &BTreeSet<Row>, start: &[Segment]| -> Vec<Row> {
            rows.range(start.to_vec()..).take_while(|row| row.starts_with(start)).cloned().collect()
        };
        let fixed = statement.from.iter().take_while(|segment| **segment != Segment::AnyKey).count();
        let mut found = below(rows, &statement.from[..fixed]);
        found.retain(|row| row.len() >= statement.from.len() && overlap(row, &statement.from));
        let is_taken = |row: &Row| {
            let destination = statement.beside(&statement.to, row);
            // A module that only holds other modules does not stand in the way.
            let is_own = |other: &Row| {
                !matches!(other[destination.len()..], [Segment::Module(_), ..] | [_, Segment::Module(_), ..])
            };
            below(rows, &destination).iter().any(is_own)
        };
        let (blocked, free): (Vec<_>, Vec<_>) = found.into_iter().partition(is_taken);
        if let Some(row) = blocked.first().filter(|_| statement.from != statement.to) {
            let (from, to) = (target(row), target(&statement.beside(&statement.to, row)));
            report.push(
                Diagnostic::warning("A move was not made")
                    .or_at(statement.span.as_ref())
                    .detail(format!("{from} cannot move, because the state already holds {to}."))
                    .help("If the other one should go, remove it with `yuba state rm` first."),
            );
        }
        for old_row in free {
            let new_row = [&statement.beside(&statement.to, &old_row), &old_row[statement.from.len()..]].concat();
            let (Some(old), Some(new)) = (target(&old_row).as_instance(), target(&new_row).as_instance()) else {
                continue;
            };
            if rows.insert(new_row) {
                rows.remove(&old_row);
                let instance = state.instances.remove(&old);
                state.instances.extend(instance.map(|instance| (new.clone(), instance)));
                let origin = self.origins.remove(&old).unwrap_or(old);
                self.origins.extend((origin != new).then_some((new, origin)));
            }
        }
    }

    pub fn has_statements(&self) -> bool {
        !self.statements.is_empty()
    }

    /// What can be told only once the instances are known: that nothing moves away from an address still in use.
    pub fn validate(&self, config: &Config, modules: &[ModuleAddr], instances: &[InstanceAddr]) -> Diagnostics {
        let mut report = Diagnostics::default();
        let homes: BTreeSet<Row> = modules.iter().map(module_row).collect();
        let declared: BTreeSet<Row> = instances.iter().map(instance_row).collect();
        let (mut sources, mut destinations) = (BTreeMap::new(), BTreeMap::new());
        for statement in &self.statements {
            let Some(span) = &statement.span else { continue };
            let mut fail = |detail: String| report.push(Diagnostic::error("Invalid move").at(span).detail(detail));
            for home in homes.iter().filter(|home| home.len() == statement.home && overlap(home, &statement.from)) {
                let (from, to) = (statement.beside(&statement.from, home), statement.beside(&statement.to, home));
                let named = target(&from);
                let is_declared = match (from.len() % 2, &named.resource) {
                    (0, _) => homes.contains(&from) || declared.contains(&from),
                    (_, Some(name)) => config.resource(&named.module, name).is_some(),
                    (_, None) => config.module(&named.module).is_some(),
                };
                if from == to {
                    fail(format!("This moves {named} to where it is."));
                } else if is_declared && homes.contains(&from[..(from.len() - 1) / 2 * 2]) {
                    fail(format!("This moves {named} away, but the configuration still declares it."));
                } else if sources.insert(from.clone(), to.clone()).is_some_and(|other| other != to) {
                    fail(format!("Another `moved` block sends {named} somewhere else."));
                } else if destinations.insert(to.clone(), from.clone()).is_some_and(|other| other != from) {
                    fail(format!("Another `moved` block sends something else to {}.", target(&to)));
                }
            }
        }
        report
    }
}

fn written(config: &Config) -> Vec<Statement> {
    let mut statements = Vec::new();
    for node in &config.modules {
        let home: Row =
            node.path.steps().iter().flat_map(|s| [Segment::Module(s.name.clone()), Segment::AnyKey]).collect();
        for moved in &node.module.moves {
            let full = |end: &Target| [home.clone(), row(&end.module, end.resource.as_ref(), &end.key)].concat();
            let (mut from, mut to) = (full(&moved.from), full(&moved.to));
            // With no key at either end, every instance moves and keeps its key.
            if [&from, &to].iter().all(|row| row.last() == Some(&Segment::Key(Key::Single))) {
                from.pop();
                to.pop();
            }
            statements.push(Statement { from, to, home: home.len(), span: Some(moved.span.clone()) });
        }
    }
    statements
}

fn implied(config: &Config, state: &State, written: &[Statement]) -> Vec<Statement> {
    let new_key = |repetition: &Repetition, key: &Key| match (repetition, key) {
        (Repetition::Count(_), Key::Single) => Some(Key::Index(0)),
        (Repetition::Single | Repetition::Enabled(_), Key::Index(0)) => Some(Key::Single),
        _ => None,
    };
    let mut wanted = BTreeMap::new();
    for address in state.instances.keys() {
        let Some(index) = config.index_of(&address.module) else { continue };
        let resource = config.modules[index].module.resources.get(&address.resource);
        if let Some(key) = resource.and_then(|resource| new_key(&resource.repetition, &address.key)) {
            wanted.insert(instance_row(address), key);
        }
        let call = config.call(index).zip(address.module.steps().last());
        if let Some(key) = call.and_then(|(call, step)| new_key(&call.repetition, &step.key)) {
            wanted.insert(module_row(&address.module), key);
        }
    }
    let statements = wanted.into_iter().filter_map(|(from, key)| {
        let whole = &from[..from.len() - 1];
        let is_resource = target(&from).resource.is_some();
        // As in OpenTofu, a `moved` block for any resource of a module also keeps the module from moving by itself.
        let selects = |end: &Row| match end.get(from.len()) {
            Some(Segment::Resource(_)) => overlap(end, &from),
            _ => {
                (whole.len()..=from.len()).contains(&end.len()) && overlap(end, if is_resource { whole } else { &from })
            }
        };
        let to = [whole, &[Segment::Key(key)]].concat();
        let is_written = written.iter().any(|statement| selects(&statement.from) || selects(&statement.to));
        (!is_written).then_some(Statement { from, to, home: 0, span: None })
    });
    statements.collect()
}
