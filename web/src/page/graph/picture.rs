//! Draws a graph as SVG.

use std::collections::HashMap;
use std::fmt::Write;

use yew::prelude::*;
use yuba_report::view::{Action, Edge, Graph, Lane, Node, Place};

use super::face::{Absence, Face, LINE_HEIGHT, MARK_SEPARATOR, shortened};
use super::layout::{Layout, Rect, Shape, Stretch, layout};
use super::marks::Marks;
use crate::page::{Selection, unit_name};
use crate::protocol::Planned;

/// Past this many nodes the picture is neither legible nor quick. Those that change are kept first.
const MAX_NODES: usize = 300;
/// How far apart known and unknown edges run where they share a slot.
const UNKNOWN_OFFSET: f64 = 3.5;

pub struct Picture {
    graph: Graph,
    /// One for each node.
    pub faces: Vec<Face>,
    pub layout: Layout,
    pub hidden: usize,
}

impl Picture {
    /// For a pane of this width and height.
    pub fn of(planned: &Planned, pane: (f64, f64)) -> Picture {
        let (graph, marks) = (trimmed(&planned.stack.graph), Marks::of(planned));
        let face = |node: &Node| {
            let unit = &planned.stack.units[node.lane];
            let awaited = planned.awaited.iter().find(|it| it.unit == unit.path && it.block == node.address);
            Face::of(node, marks.on(&unit.path, node), unit.plan.errored).awaiting(awaited)
        };
        let faces: Vec<Face> = graph.nodes.iter().map(face).collect();
        let shapes: Vec<Shape> = graph.nodes.iter().zip(&faces).map(|(node, face)| face.shape(node)).collect();
        let edges: Vec<(usize, usize)> = graph.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let layout = layout(graph.lanes.len(), &shapes, &edges, pane);
        Picture { hidden: planned.stack.graph.nodes.len() - graph.nodes.len(), graph, faces, layout }
    }

    pub fn draw(&self, selection: Option<&Selection>, on_select: &Callback<(Selection, Option<Place>)>) -> Html {
        let lanes = || self.graph.lanes.iter().zip(&self.layout.lanes);
        let band = |(_, area): (&Lane, &Rect)| rectangle("lane", area, 10.0);
        let edges = self.graph.edges.iter().zip(&self.layout.routes);
        let nodes = self.graph.nodes.iter().zip(&self.faces).zip(&self.layout.nodes);
        html! {
            <>
                <defs>{ arrowhead("arrow") }{ arrowhead("arrow-unknown") }</defs>
                <g>{ for lanes().map(band) }</g>
                <g>{ for edges.map(|(edge, route)| self.edge(edge, route)) }</g>
                <g>{ for lanes().map(|(lane, area)| heading(lane, area)) }</g>
                <g>{ for nodes.map(|((node, face), area)| self.node(node, face, area, selection, on_select)) }</g>
            </>
        }
    }

    fn edge(&self, edge: &Edge, route: &[Stretch]) -> Html {
        let (from, to) = (&self.graph.nodes[edge.from], &self.graph.nodes[edge.to]);
        let class = classes!(
            "edge",
            "line",
            edge.is_unknown.then_some("unknown"),
            (from.lane != to.lane).then_some("crossing"),
            [edge.from, edge.to].iter().any(|&end| self.faces[end].absence == Some(Absence::Off)).then_some("faded"),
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
        face: &Face,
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
        let class = classes!(
            "node",
            face.tone,
            face.caption.is_none().then_some("value"),
            face.absence.map(|absence| if absence == Absence::Deferred { "waiting" } else { "ghost" }),
            is_selected.then_some("selected"),
        );
        let description = format!("{} in {}: {}", node.address, unit_name(&this.unit), face.fate);
        let marks = (!face.marks.is_empty()).then(|| face.mark_words().join(", "));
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
        html! {
            <g {class} role="button" tabindex="0" aria-label={description.clone()} aria-description={marks}
                {onclick} {onkeydown}>
                <title>{ description }{ for node.deferred_because.iter().map(|why| format!(", because {why}")) }</title>
                { rectangle("box", area, if face.caption.is_none() { area.height / 2.0 } else { 7.0 }) }
                { writing(face, area) }
            </g>
        }
    }
}

fn writing(face: &Face, area: &Rect) -> Html {
    let marks = face.marks.iter().enumerate().map(|(index, mark)| {
        let (class, word, _) = mark.wording();
        html! { <>{ if index > 0 { MARK_SEPARATOR } else { "" } }<tspan {class}>{ word }</tspan></> }
    });
    let lines = [
        Some(("label", html! { { &face.label } })),
        face.caption.as_ref().map(|text| ("caption", html! { { text } })),
        face.condition.as_ref().map(|text| ("condition", html! { { text } })),
        (!face.marks.is_empty()).then(|| ("marks", marks.collect())),
    ];
    let first = area.y + if face.caption.is_some() { 17.0 } else { 16.0 };
    let line = |(index, (class, text)): (usize, (&'static str, Html))| {
        let (x, y) = (area.x + area.width / 2.0, first + index as f64 * LINE_HEIGHT);
        html! { <text {class} x={x.to_string()} y={y.to_string()}>{ text }</text> }
    };
    lines.into_iter().flatten().enumerate().map(line).collect()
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
