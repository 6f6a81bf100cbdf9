//! What is written on a node, and the room that it takes.

use std::collections::BTreeSet;

use crate::text::symbol;
use crate::view::{Action, Node, NodeKind};
use unicode_width::UnicodeWidthStr;

use super::layout::{Rect, Shape};
use super::marks::{Awaited, Mark};
use super::words::{KINDS, action_name, counted};

const MAX_LABEL_CHARACTERS: usize = 44;
/// Labels are monospaced, so their width is known without measuring. See `.node text` in graph.css.
const CHARACTER_WIDTH: f64 = 7.3;
const PADDING: f64 = 9.0;
const LINE_HEIGHT: f64 = 16.0;
pub const MARK_SEPARATOR: &str = " · ";

/// Why a node is not drawn solid.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    Off,
    Deferred,
    /// Errors kept the plan from reaching it.
    Unplanned,
}

pub struct Face {
    pub label: String,
    /// What happens to a resource. Variables and outputs, which are drawn small, have none.
    pub caption: Option<String>,
    /// The condition that is false, or what a deferred node waits for.
    pub condition: Option<String>,
    pub marks: BTreeSet<Mark>,
    pub absence: Option<Absence>,
    /// The style class that colours it.
    pub tone: &'static str,
    /// What happens to it, for a screen reader.
    pub fate: String,
}

impl Face {
    pub fn of(node: &Node, marks: BTreeSet<Mark>, is_lane_errored: bool) -> Face {
        let is_block = matches!(node.kind, NodeKind::Resource | NodeKind::Data);
        let absence = match node.disabled_by {
            Some(_) => Some(Absence::Off),
            None if node.is_deferred => Some(Absence::Deferred),
            None if is_block && is_lane_errored && node.instances.is_empty() => Some(Absence::Unplanned),
            None => None,
        };
        let is_idle = node.action == Action::NoOp;
        let fate = match (absence, node.kind) {
            (Some(Absence::Off), _) if is_idle => "off",
            (Some(Absence::Deferred), _) if is_idle => "deferred",
            (Some(Absence::Unplanned), _) => "not planned",
            (_, NodeKind::Ephemeral) => "never stored",
            (_, NodeKind::Data) if is_idle => "read",
            (_, NodeKind::Data) if node.action == Action::Read => "read at apply",
            _ => action_name(node.action),
        };
        let marked = |text: &str| format!("{} {text}", symbol(node.action)).trim_start().to_owned();
        let affected = node.instances.iter().filter(|(_, action)| *action == node.action).count();
        let mixed = mixed_actions(node);
        let caption = match node.instances.len() {
            _ if let Some(mixed) = &mixed => mixed.clone(),
            _ if absence == Some(Absence::Deferred) && !is_idle => format!("{}, some deferred", marked(fate)),
            _ if absence.is_some() => marked(fate),
            0 if node.kind == NodeKind::Resource => "no instances".into(),
            0 | 1 => marked(fate),
            all if all == affected => format!("{}, {}", marked(fate), counted(all, "instance")),
            all => format!("{}, {affected} of {all}", marked(fate)),
        };
        let condition = node.disabled_by.as_ref().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        let fate = mixed.as_deref().unwrap_or(fate);
        let is_value = matches!(node.kind, NodeKind::Variable | NodeKind::Output);
        Face {
            label: if is_value { marked(&shortened(&node.address)) } else { shortened(&node.address) },
            caption: (!is_value).then_some(caption),
            fate: condition.as_ref().map_or_else(|| fate.into(), |text| format!("{fate}, needs {text}")),
            condition: condition.map(|text| format!("needs {}", shortened(&text))),
            tone: if is_idle && node.is_deferred { "deferred" } else { action_name(node.action) },
            marks,
            absence,
        }
    }

    /// A folded module takes the colour of its most drastic change, and counts its instances by action.
    pub fn of_module(address: &str, nodes: &[&Node], mut marks: BTreeSet<Mark>, is_lane_errored: bool) -> Face {
        let actions = || nodes.iter().flat_map(|node| &node.instances).map(|(_, action)| *action);
        let count = |kind: &'static str| match kind {
            "deferred" => nodes.iter().filter(|node| node.is_deferred).count(),
            _ => actions().filter(|action| action_name(*action) == kind).count(),
        };
        let counts: Vec<_> =
            KINDS.into_iter().map(|kind| (kind, count(kind))).filter(|(_, count)| *count > 0).collect();
        let absence = match actions().next() {
            _ if nodes.iter().all(|node| node.disabled_by.is_some()) => Some(Absence::Off),
            None if is_lane_errored => Some(Absence::Unplanned),
            _ => None,
        };
        let changes = match absence {
            _ if !counts.is_empty() => {
                Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}"))).join(", ")
            }
            Some(Absence::Off) => "off".into(),
            Some(_) => "not planned".into(),
            None => "unchanged".into(),
        };
        let worst = marks.iter().copied().filter(|mark| matches!(mark, Mark::Policy(_))).max();
        marks.retain(|mark| !matches!(mark, Mark::Policy(_)) || Some(*mark) == worst);
        let size = counted(nodes.len(), "block");
        Face {
            label: shortened(address),
            fate: format!("{size} folded, {changes}"),
            caption: Some(changes),
            condition: Some(format!("▸ {size}")),
            tone: counts.first().map_or("unchanged", |(kind, _)| kind),
            marks,
            absence,
        }
    }

    pub fn awaiting(self, awaited: Option<&Awaited>) -> Face {
        let line = awaited.and_then(|Awaited { names, .. }| {
            let rest = if names.len() > 1 { format!(" +{}", names.len() - 1) } else { String::new() };
            Some(format!("awaits {}{rest}", shortened(names.first()?)))
        });
        Face { condition: self.condition.or(line), ..self }
    }

    /// The style classes of its node.
    pub fn classes(&self) -> impl Iterator<Item = &'static str> {
        let absence = self.absence.map(|absence| if absence == Absence::Deferred { "waiting" } else { "ghost" });
        ["node", self.tone].into_iter().chain(self.caption.is_none().then_some("value")).chain(absence)
    }

    pub fn corner_radius(&self) -> f64 {
        if self.caption.is_none() { 12.0 } else { 7.0 }
    }

    /// The middle of the baseline of one of its lines.
    pub fn anchor(&self, area: &Rect, line: usize) -> (f64, f64) {
        let first = area.y + if self.caption.is_some() { 17.0 } else { 16.0 };
        (area.x + area.width / 2.0, first + line as f64 * LINE_HEIGHT)
    }

    pub fn mark_words(&self) -> Vec<&'static str> {
        self.marks.iter().map(|mark| mark.wording().1).collect()
    }

    pub fn shape(&self, node: &Node) -> Shape {
        let marks = (!self.marks.is_empty()).then(|| self.mark_words().join(MARK_SEPARATOR));
        let below: Vec<&String> = [&self.caption, &self.condition, &marks].into_iter().flatten().collect();
        // Room for a symbol or a common caption is always kept, so that nodes stay put as the plan changes.
        let least = match node.kind {
            NodeKind::Variable => 0,
            NodeKind::Output => shortened(&node.address).width() + 2,
            _ => 14,
        };
        let characters = below.iter().map(|line| line.width()).fold(self.label.width().max(least), usize::max);
        Shape {
            lane: node.lane,
            width: characters as f64 * CHARACTER_WIDTH + 2.0 * PADDING,
            height: if below.is_empty() { 24.0 } else { 26.0 + below.len() as f64 * LINE_HEIGHT },
            is_last: node.kind == NodeKind::Output,
        }
    }
}

/// Each action with its count, if the instances change in more than one way.
fn mixed_actions(node: &Node) -> Option<String> {
    let counted_kind = |kind: &str| {
        let mut actions = node.instances.iter().map(|(_, action)| *action).filter(|it| action_name(*it) == kind);
        let first = actions.next()?;
        Some(format!("{} {kind} {}", symbol(first), 1 + actions.count()).trim_start().to_owned())
    };
    let mut parts: Vec<String> = KINDS.into_iter().filter_map(counted_kind).collect();
    (parts.len() > 1).then(|| {
        parts.extend(counted_kind(action_name(Action::NoOp)));
        parts.extend(node.is_deferred.then(|| "some deferred".into()));
        parts.join(", ")
    })
}

/// Keeps the end, which is what tells long addresses apart.
pub fn shortened(text: &str) -> String {
    match text.chars().count().checked_sub(MAX_LABEL_CHARACTERS) {
        None | Some(0) => text.to_owned(),
        Some(excess) => std::iter::once('…').chain(text.chars().skip(excess + 1)).collect(),
    }
}
