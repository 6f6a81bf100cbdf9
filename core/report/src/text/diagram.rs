//! The graph in DOT and in Mermaid. Users' text appears only in labels, escaped for each language.

use super::line::escape;
use super::symbol;
use crate::view::{Action, Graph, Lane, Node, NodeKind};

/// As in OpenTofu, an arrow leads from a dependent to what it needs.
pub fn dot(graph: &Graph) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", escape(text, &[]).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
    };
    let mut lines = vec!["digraph {".to_string(), "  rankdir = RL".into(), "  node [shape = box]".into()];
    for (index, lane, nodes) in lanes(graph) {
        let is_framed = !lane.path.is_empty();
        lines.extend(is_framed.then(|| format!("  subgraph cluster_{index} {{\n    label = {}", quoted(&lane.path))));
        for (id, node) in nodes {
            let shape = if is_value(node) { ", shape = ellipse" } else { "" };
            let ghost = if node.disabled_by.is_some() { ", style = dashed" } else { "" };
            let color = color(node.action).map(|color| format!(", color = {color}")).unwrap_or_default();
            let indent = if is_framed { "    " } else { "  " };
            lines.push(format!("{indent}n{id} [label = {}{shape}{ghost}{color}]", quoted(&label(node))));
        }
        lines.extend(is_framed.then(|| "  }".into()));
    }
    lines.extend(graph.edges.iter().map(|edge| {
        let unknown = if edge.is_unknown { " [style = dashed, label = \"unknown\"]" } else { "" };
        format!("  n{} -> n{}{unknown}", edge.to, edge.from)
    }));
    lines.join("\n") + "\n}\n"
}

/// An arrow follows the value, from a dependency to its dependent.
pub fn mermaid(graph: &Graph) -> String {
    let mut lines = vec!["flowchart LR".to_string()];
    for (index, lane, nodes) in lanes(graph) {
        let is_framed = !lane.path.is_empty() && (lane.path != "." || graph.lanes.len() > 1);
        lines.extend(is_framed.then(|| format!("  subgraph lane{index}[\"{}\"]", entities(&lane.path))));
        for (id, node) in nodes {
            let (open, close) = if is_value(node) { ("([", "])") } else { ("[", "]") };
            let indent = if is_framed { "    " } else { "  " };
            lines.push(format!("{indent}n{id}{open}\"{}\"{close}", entities(&label(node))));
            lines.extend(color(node.action).map(|color| format!("{indent}style n{id} stroke:{color}")));
            lines.extend(node.disabled_by.as_ref().map(|_| format!("{indent}style n{id} stroke-dasharray:4")));
        }
        lines.extend(is_framed.then(|| "  end".into()));
    }
    lines.extend(graph.edges.iter().map(|edge| {
        format!("  n{} {} n{}", edge.from, if edge.is_unknown { "-. unknown .->" } else { "-->" }, edge.to)
    }));
    lines.join("\n") + "\n"
}

/// Mermaid reads HTML and Markdown in a label, so all but the plainest characters go by their number.
fn entities(text: &str) -> String {
    let (text, mut written) = (escape(text, &[]), String::new());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_plain = match character {
            // At the edge of a word it is emphasis.
            '_' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            // `direction TB` is a statement even inside a label, and `1. ` or `- ` starts a list.
            ' ' => !before.ends_with("direction") && before.contains(char::is_alphabetic),
            '-' => !before.is_empty(),
            _ => character.is_alphanumeric() || "./()=,+".contains(character),
        };
        if is_plain {
            written.push(character);
        } else {
            written.push_str(&format!("#{};", u32::from(character)));
        }
    }
    written
}

fn lanes(graph: &Graph) -> impl Iterator<Item = (usize, &Lane, Vec<(usize, &Node)>)> {
    let mut members = vec![Vec::new(); graph.lanes.len()];
    for (id, node) in graph.nodes.iter().enumerate() {
        members.get_mut(node.lane).into_iter().for_each(|members| members.push((id, node)));
    }
    graph.lanes.iter().zip(members).enumerate().map(|(index, (lane, nodes))| (index, lane, nodes))
}

fn is_value(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Variable | NodeKind::Output)
}

fn label(node: &Node) -> String {
    let mut label = node.address.clone();
    if node.action != Action::NoOp {
        label += &format!(" ({})", symbol(node.action));
    }
    if node.instances.len() > 1 {
        label += &format!(", {} instances", node.instances.len());
    }
    if node.keeps_drift {
        label += ", keeps drift (proposal ignore-drift)";
    }
    if node.is_deferred {
        label += ", deferred";
        label.extend(node.deferred_because.iter().map(|why| format!(": {why}")));
    }
    if let Some(condition) = &node.disabled_by {
        label += &format!(", disabled by {}", condition.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    if let Some(proposal) = node.switch.as_ref().and_then(|switch| switch.proposal) {
        label += &format!(" (proposal {})", proposal.name());
    }
    label
}

fn color(action: Action) -> Option<&'static str> {
    match action {
        Action::NoOp => None,
        Action::Create => Some("green"),
        Action::Read => Some("blue"),
        Action::Update => Some("orange"),
        Action::DeleteThenCreate | Action::CreateThenDelete => Some("purple"),
        Action::Delete | Action::Forget => Some("red"),
    }
}
