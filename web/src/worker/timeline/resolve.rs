//! When each unknown edge of a plan got its value during the apply, and which. It reads only redacted views.

use std::collections::HashMap;

use yuba_engine::{Operation, Stage};
use yuba_report::view::{Action, Diff, Edge, EventView, Field, Node, NodeKind, Shape};

use crate::protocol::{Planned, Resolution};

const HIDDEN: &str = "(sensitive value)";

/// `is_complete` says that the apply had no error.
pub fn resolutions(
    planned: &Planned,
    after: &Planned,
    operations: &[(String, EventView)],
    is_complete: bool,
) -> Vec<Resolution> {
    let (known, values) = (known_after(planned, operations, is_complete), Values::new(planned, after));
    let unknown = planned.stack.graph.edges.iter().enumerate().filter(|(_, edge)| edge.is_unknown);
    let resolve = |(index, edge): (usize, &Edge)| {
        Some(Resolution { edge: index, after: known[edge.from]?, value: values.along(edge).unwrap_or_default() })
    };
    unknown.filter_map(resolve).collect()
}

/// For each node, how many operations had ended when its value was known. `None` if it never was.
fn known_after(planned: &Planned, operations: &[(String, EventView)], is_complete: bool) -> Vec<Option<usize>> {
    let graph = &planned.stack.graph;
    let mut ends = HashMap::new();
    for (index, (unit, event)) in operations.iter().enumerate() {
        // A delete gives no value, whether it comes before or after the create.
        if event.operation != Operation::Delete {
            ends.insert((unit, &event.address), (event.stage == Stage::Finished).then_some(index + 1));
        }
    }
    let own = |node: &Node| {
        let end = |(address, action): &(String, Action)| match ends.get(&(&graph.lanes[node.lane].path, address)) {
            Some(end) => *end,
            None if node.is_deferred => None,
            None => (is_complete || matches!(action, Action::NoOp | Action::Delete | Action::Forget)).then_some(0),
        };
        let is_unbound = node.kind == NodeKind::Variable && !is_complete && operations.is_empty();
        node.instances.iter().map(end).fold((!is_unbound).then_some(0), later)
    };
    let mut known: Vec<_> = graph.nodes.iter().map(own).collect();
    // Times only grow, so this ends, also on a cycle.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for edge in graph.edges.iter().filter(|edge| edge.is_unknown) {
            let time = later(known[edge.to], known[edge.from]);
            let has_run = graph.nodes[edge.to].kind == NodeKind::Resource && known[edge.to] > Some(0);
            has_grown |= !has_run && std::mem::replace(&mut known[edge.to], time) != time;
        }
    }
    known
}

fn later(one: Option<usize>, other: Option<usize>) -> Option<usize> {
    Some(one?.max(other?))
}

/// The planned and the stored body of each instance, by lane and address.
struct Values<'a> {
    after: &'a Planned,
    planned: HashMap<(usize, &'a str), &'a Diff>,
    stored: HashMap<(usize, &'a str), &'a Diff>,
}

impl<'a> Values<'a> {
    fn new(before: &'a Planned, after: &'a Planned) -> Values<'a> {
        let mut values = Values { after, planned: HashMap::new(), stored: HashMap::new() };
        for (lane, (unit, state)) in before.stack.units.iter().zip(&after.states).enumerate() {
            values.planned.extend(unit.plan.changes.iter().map(|change| ((lane, &*change.address), &change.diff)));
            let current = state.instances.iter().filter(|instance| instance.deposed.is_none());
            values.stored.extend(current.filter_map(|it| Some(((lane, &*it.address), it.body.as_ref()?))));
        }
        values
    }

    /// The value as it leaves, or else as it arrives. Of several, the first.
    fn along(&self, edge: &Edge) -> Option<String> {
        let nodes = &self.after.stack.graph.nodes;
        let (from, to) = (&nodes[edge.from], &nodes[edge.to]);
        if from.kind == NodeKind::Output {
            return self.output(from);
        }
        let mut waiting = Vec::new();
        if let Some(name) = to.address.strip_prefix("output.") {
            let outputs = &self.after.stack.units[to.lane].plan.outputs;
            outputs.iter().filter(|it| it.name == name).for_each(|it| unknowns(&it.diff, None, &mut waiting));
        }
        let bodies = to.instances.iter().map(|(address, _)| (to.lane, address.as_str()));
        if let Some((planned, key)) = bodies.into_iter().find_map(|key| Some((self.planned.get(&key)?, key))) {
            unknowns(planned, self.stored.get(&key).copied(), &mut waiting);
        }
        let leaving = waiting.iter().flat_map(|(causes, _)| *causes).find_map(|cause| {
            let (instance, name) = cause.rsplit_once('.')?;
            from.instances.iter().find(|(address, _)| address == instance)?;
            brief(&fields(self.stored.get(&(from.lane, instance))?).iter().find(|field| field.name == name)?.diff)
        });
        let is_from = |cause: &String| {
            cause.strip_prefix(&from.address).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', ' ']))
        };
        // What has other causes too is not known yet when this one is.
        let mut own = waiting.iter().filter(|(causes, _)| !causes.is_empty() && causes.iter().all(is_from));
        leaving.or_else(|| match to.kind {
            NodeKind::Output if own.clone().count() == waiting.len() => self.output(to),
            _ => own.find_map(|(_, value)| brief((*value)?)),
        })
    }

    fn output(&self, node: &Node) -> Option<String> {
        let name = node.address.strip_prefix("output.")?;
        let text = &self.after.states.get(node.lane)?.outputs.iter().find(|output| output.name == name)?.text;
        Some(if text == "<sensitive>" { HIDDEN.into() } else { Vec::from_iter(text.lines().map(str::trim)).concat() })
    }
}

fn fields(diff: &Diff) -> &[Field] {
    match &diff.shape {
        Shape::Block(fields) | Shape::Object(fields) | Shape::Map(fields) => fields,
        _ => &[],
    }
}

/// Collects the causes of each unknown in `planned`, with what `stored` has in its place, where that is certain.
fn unknowns<'a>(planned: &'a Diff, stored: Option<&'a Diff>, found: &mut Vec<(&'a [String], Option<&'a Diff>)>) {
    match &planned.shape {
        Shape::Unknown { causes } => found.push((causes, stored)),
        Shape::Swap { after, .. } => unknowns(after, stored, found),
        Shape::List(items) | Shape::Set(items) => {
            let only = stored.and_then(|stored| match &stored.shape {
                Shape::List(items) | Shape::Set(items) if items.len() == 1 => items.first(),
                _ => None,
            });
            items.iter().for_each(|item| unknowns(item, only, found));
        }
        _ => {
            for field in fields(planned) {
                let mut same = stored.map(fields).unwrap_or_default().iter().filter(|it| it.name == field.name);
                let only = same.next().filter(|_| same.next().is_none());
                unknowns(&field.diff, only.map(|it| &it.diff), found);
            }
        }
    }
}

fn brief(diff: &Diff) -> Option<String> {
    match &diff.shape {
        Shape::Literal(text) => Some(text.clone()),
        Shape::Sensitive { .. } => Some(HIDDEN.into()),
        Shape::List(items) | Shape::Set(items) => {
            Some(format!("[{}]", items.iter().map(brief).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        _ => None,
    }
}
