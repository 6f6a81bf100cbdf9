//! Draws a graph as SVG.

use std::collections::HashMap;
use std::fmt::Write;

use unicode_width::UnicodeWidthStr;
use yew::prelude::*;
use yuba_report::text::symbol;
use yuba_report::view::{Action, Edge, Graph, Lane, Node, NodeKind, Place, StackView};

use super::layout::{Layout, Rect, Shape, Stretch, layout};
use crate::page::{Selection, action_name, counted, unit_name};

/// Past this many nodes the picture is neither legible nor quick. Those that change are kept first.
const MAX_NODES: usize = 300;
const MAX_LABEL_CHARACTERS: usize = 44;
/// Labels are monospaced, so their width is known without measuring. See `.node text` in graph.css.
const CHARACTER_WIDTH: f64 = 7.3;
const PADDING: f64 = 11.0;
/// How far apart known and unknown edges run where they share a slot.
const UNKNOWN_OFFSET: f64 = 4.0;
const NOT_PLANNED: &str = "not planned";

pub struct Picture {
    graph: Graph,
    /// For each lane, whether errors cut its plan short.
    errored: Vec<bool>,
    pub layout: Layout,
    pub hidden: usize,
}

impl Picture {
    pub fn of(StackView { graph: whole, units, .. }: &StackView) -> Picture {
        let errored: Vec<bool> = units.iter().map(|unit| unit.plan.errored).collect();
        let graph = trimmed(whole);
        let shapes: Vec<Shape> = graph.nodes.iter().map(|node| shape(node, is_unplanned(node, &errored))).collect();
        let edges: Vec<(usize, usize)> = graph.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let layout = layout(graph.lanes.len(), &shapes, &edges);
        Picture { hidden: whole.nodes.len() - graph.nodes.len(), graph, errored, layout }
    }

    pub fn draw(&self, selection: Option<&Selection>, on_select: &Callback<(Selection, Option<Place>)>) -> Html {
        let lanes = || self.graph.lanes.iter().zip(&self.layout.lanes);
        let band = |(_, area): (&Lane, &Rect)| rectangle("lane", area, 10.0);
        let edges = self.graph.edges.iter().zip(&self.layout.routes);
        let nodes = self.graph.nodes.iter().zip(&self.layout.nodes);
        html! {
            <>
                <defs>{ arrowhead("arrow") }{ arrowhead("arrow-unknown") }</defs>
                <g>{ for lanes().map(band) }</g>
                <g>{ for edges.map(|(edge, route)| self.edge(edge, route)) }</g>
                <g>{ for lanes().map(|(lane, area)| heading(lane, area)) }</g>
                <g>{ for nodes.map(|(node, area)| self.node(node, area, selection, on_select)) }</g>
            </>
        }
    }

    fn edge(&self, edge: &Edge, route: &[Stretch]) -> Html {
        let (from, to) = (&self.graph.nodes[edge.from], &self.graph.nodes[edge.to]);
        let class = classes!(
            "edge",
            "line",
            edge.is_unknown.then_some("unknown"),
            (from.lane != to.lane).then_some("crossing")
        );
        let value = if edge.is_unknown { ", unknown until applied" } else { "" };
        html! {
            <path {class} d={path(route, if edge.is_unknown { UNKNOWN_OFFSET } else { 0.0 })}>
                <title>{ format!("{} to {}{value}", from.address, to.address) }</title>
            </path>
        }
    }

    fn node(
        &self,
        node: &Node,
        area: &Rect,
        selection: Option<&Selection>,
        on_select: &Callback<(Selection, Option<Place>)>,
    ) -> Html {
        let this = Selection {
            unit: self.graph.lanes[node.lane].path.clone(),
            address: node.address.clone(),
            instances: node.instances.iter().map(|(address, _)| address.clone()).collect(),
        };
        let is_selected = selection.is_some_and(|other| (&other.unit, &other.address) == (&this.unit, &this.address));
        let is_unplanned = is_unplanned(node, &self.errored);
        let class = classes!(
            "node",
            action_name(node.action),
            is_value(node).then_some("value"),
            (is_unplanned || node.disabled_by.is_some()).then_some("ghost"),
            is_selected.then_some("selected"),
        );
        let fate = if is_unplanned { NOT_PLANNED } else { action_name(node.action) };
        let description = format!("{} in {}: {fate}", node.address, unit_name(&this.unit));
        let place = node.place.clone();
        let select = on_select.reform(move |()| (this.clone(), place.clone()));
        let onclick = select.reform(|_| ());
        let onkeydown = move |event: KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | " ") {
                // Or the key would be typed into the editor, which takes the focus.
                event.prevent_default();
                select.emit(());
            }
        };
        let (label, caption) = labels(node, is_unplanned);
        let x = (area.x + area.width / 2.0).to_string();
        html! {
            <g {class} role="button" tabindex="0" aria-label={description.clone()} {onclick} {onkeydown}>
                <title>{ description }</title>
                { rectangle("box", area, if is_value(node) { area.height / 2.0 } else { 7.0 }) }
                if let Some(caption) = caption {
                    <text x={x.clone()} y={(area.y + 18.0).to_string()}>{ label }</text>
                    <text class="caption" {x} y={(area.y + 35.0).to_string()}>{ caption }</text>
                } else {
                    <text {x} y={(area.y + 16.0).to_string()}>{ label }</text>
                }
            </g>
        }
    }
}

fn trimmed(whole: &Graph) -> Graph {
    let mut kept: Vec<usize> = (0..whole.nodes.len()).collect();
    kept.sort_by_key(|&node| whole.nodes[node].action == Action::NoOp);
    kept.truncate(MAX_NODES);
    kept.sort_unstable();
    let numbers: HashMap<usize, usize> = kept.iter().enumerate().map(|(new, &old)| (old, new)).collect();
    let edge = |edge: &Edge| Some(Edge { from: *numbers.get(&edge.from)?, to: *numbers.get(&edge.to)?, ..*edge });
    Graph {
        lanes: whole.lanes.clone(),
        nodes: kept.iter().map(|&node| whole.nodes[node].clone()).collect(),
        edges: whole.edges.iter().filter_map(edge).collect(),
    }
}

/// Variables and outputs, which are drawn small.
fn is_value(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Variable | NodeKind::Output)
}

/// Whether errors kept the plan from reaching a resource.
fn is_unplanned(node: &Node, errored: &[bool]) -> bool {
    let is_blank = node.instances.is_empty() && node.disabled_by.is_none();
    is_blank && matches!(node.kind, NodeKind::Resource | NodeKind::Data) && errored.get(node.lane) == Some(&true)
}

/// A node's name, and under a resource's what happens to it.
fn labels(node: &Node, is_unplanned: bool) -> (String, Option<String>) {
    let marked = |text: &str| format!("{} {text}", symbol(node.action)).trim_start().to_owned();
    if is_value(node) {
        return (marked(&shortened(&node.address)), None);
    }
    let action = marked(action_name(node.action));
    let affected = node.instances.iter().filter(|(_, action)| *action == node.action).count();
    let caption = match (&node.disabled_by, node.instances.len()) {
        _ if is_unplanned => NOT_PLANNED.into(),
        (Some(condition), _) if node.action == Action::NoOp => format!("off: {condition}"),
        _ if node.kind == NodeKind::Ephemeral => "never stored".into(),
        (_, 0) if node.kind == NodeKind::Resource => "no instances".into(),
        (_, 0 | 1) => action,
        (_, all) if all == affected => format!("{action}, {}", counted(all, "instance")),
        (_, all) => format!("{action}, {affected} of {all}"),
    };
    (shortened(&node.address), Some(shortened(&caption)))
}

/// Keeps the end, which is what tells long addresses apart.
fn shortened(text: &str) -> String {
    match text.chars().count().checked_sub(MAX_LABEL_CHARACTERS) {
        None | Some(0) => text.to_owned(),
        Some(excess) => std::iter::once('…').chain(text.chars().skip(excess + 1)).collect(),
    }
}

fn shape(node: &Node, is_unplanned: bool) -> Shape {
    // Room for a symbol or a common caption is kept whatever the action, so that nodes stay put as the plan changes.
    let name = shortened(&node.address).width();
    let (characters, height) = match labels(node, is_unplanned) {
        (_, Some(caption)) => (name.max(caption.width()).max(14), 44.0),
        (label, None) => (label.width().max(name + usize::from(node.kind == NodeKind::Output) * 2), 24.0),
    };
    let width = characters as f64 * CHARACTER_WIDTH + 2.0 * PADDING;
    Shape { lane: node.lane, width, height, is_last: node.kind == NodeKind::Output }
}

/// An SVG path along a route, `offset` to its right.
fn path(route: &[Stretch], offset: f64) -> String {
    let mut path = String::new();
    let mut pen: Option<(f64, f64)> = None;
    for (index, &Stretch { x, top, bottom }) in route.iter().enumerate() {
        let is_tip = index + 1 == route.len();
        // The curve ends early, to leave the arrowhead a straight stem.
        let (x, top) = (x + offset, if is_tip { top - 6.0 } else { top });
        let written = match pen {
            None => write!(path, "M{x:.1} {top:.1}"),
            Some((from, y)) => write!(path, "C{from:.1} {0:.1} {x:.1} {0:.1} {x:.1} {top:.1}", (y + top) / 2.0),
        };
        written.and_then(|()| write!(path, "V{bottom:.1}")).ok();
        pen = Some((x, bottom));
    }
    path
}

fn rectangle(class: &'static str, area: &Rect, radius: f64) -> Html {
    let [x, y, width, height, rx] = [area.x, area.y, area.width, area.height, radius].map(|n| format!("{n:.1}"));
    html! { <rect {class} {x} {y} {width} {height} {rx} /> }
}

fn heading(lane: &Lane, area: &Rect) -> Html {
    html! {
        <text class="lane-name" x="14" y={(area.y + 20.0).to_string()}>
            { shortened(unit_name(&lane.path)) }<title>{ &lane.store }</title>
        </text>
    }
}

fn arrowhead(id: &'static str) -> Html {
    html! {
        <marker {id} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse"
            orient="auto"><path d="M0 0L8 4L0 8z" /></marker>
    }
}
