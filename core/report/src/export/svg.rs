//! The graph as a file of its own: no script, and no reference to anything outside it.

use std::collections::{BTreeMap, HashMap};

use yuba_engine::stack::StackPlan;

use crate::picture::face::{Absence, Face, MARK_SEPARATOR};
use crate::picture::heading::{INSET, heading, store_name};
use crate::picture::layout::{Rect, layout, upward};
use crate::picture::marks::{self, Marks};
use crate::picture::words::counted;
use crate::picture::{MAX_NODES, edge_path};
use crate::text::printable;
use crate::view::{self, Action, Graph, Node, StackView};

/// Rows wrap to suit a column of text.
const COLUMN: (f64, f64) = (860.0, 1200.0);
const MARGIN: f64 = 4.0;
const STYLES: &str = include_str!("svg.css");

pub fn svg(plan: &StackPlan) -> String {
    let stack = view::stack(plan);
    let (graph, kept) = (&stack.graph, kept(&stack.graph));
    let nodes = Vec::from_iter(kept.iter().map(|&id| &graph.nodes[id]));
    let faces = faces(plan, &stack, &nodes);
    let shapes = Vec::from_iter(faces.iter().zip(&nodes).map(|(face, node)| face.shape(node)));
    let links = links(graph, &kept);
    let is_upward = upward(shapes.len(), &Vec::from_iter(links.keys().copied()));
    let ends = links.keys().zip(&is_upward).map(|(&(from, to), &up)| if up { (to, from) } else { (from, to) });
    let layout = layout(graph.lanes.len(), &shapes, &Vec::from_iter(ends), COLUMN);

    let mut parts = Vec::from_iter(layout.lanes.iter().map(|area| rectangle("lane", area, 10.0)));
    for (index, (&(from, to), &is_unknown)) in links.iter().enumerate() {
        let is_faded = [from, to].iter().any(|&end| faces[end].absence == Some(Absence::Off));
        let (class, marker) = if is_unknown { ("edge unknown", "arrow-unknown") } else { ("edge", "arrow") };
        let (tip, faded) = (if is_upward[index] { "start" } else { "end" }, if is_faded { " faded" } else { "" });
        let path = edge_path(&layout.routes[index], is_unknown);
        parts.push(format!(r#"<path class="{class}{faded}" d="{path}" marker-{tip}="url(#{marker})"/>"#));
    }
    for (lane, area) in graph.lanes.iter().zip(&layout.lanes) {
        let (name, store) = heading(lane, area.width);
        parts.push(text("lane-name", (INSET, area.y + 20.0), &name));
        parts.push(text("lane-store", (area.width - INSET, area.y + 20.0), &store));
    }
    parts.extend(nodes.iter().zip(&faces).zip(&layout.nodes).map(|((node, face), area)| drawn(node, face, area)));

    let left_out = graph.nodes.len() - kept.len();
    let is_remote = |store: String| !matches!(store.split(' ').next(), Some("" | "local"));
    let notes = [
        graph.lanes.iter().map(store_name).any(is_remote).then(|| "Stores are simulated. None was contacted.".into()),
        links.values().any(|is_unknown| *is_unknown).then(|| "A dashed arrow carries a value that is unknown.".into()),
        (left_out > 0).then(|| format!("Left out: {}.", counted(left_out, "block"))),
    ];
    let mut height = layout.height;
    for note in notes.into_iter().flatten() {
        parts.push(rectangle("lane", &Rect { x: 0.0, y: height + 6.0, width: layout.width, height: 26.0 }, 10.0));
        parts.push(text("note", (14.0, height + 23.0), &note));
        height += 32.0;
    }
    let (width, height) = ((layout.width + 2.0 * MARGIN).ceil(), (height + 2.0 * MARGIN).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\">\n<title>Plan: {}</title>\n<style>\n{STYLES}</style>\n\
         <defs>{}</defs>\n{}\n</svg>\n",
        escaped(&stack.summary.to_string()),
        ["arrow", "arrow-unknown"].map(arrowhead).concat(),
        parts.join("\n"),
    )
}

/// Past the limit, those that change are kept first.
fn kept(graph: &Graph) -> Vec<usize> {
    let mut kept = Vec::from_iter(0..graph.nodes.len());
    kept.sort_by_key(|&id| graph.nodes[id].action == Action::NoOp);
    kept.truncate(MAX_NODES);
    kept.sort();
    kept
}

/// The edges between the nodes that are kept, by their places in `kept`, and whether each carries an unknown.
fn links(graph: &Graph, kept: &[usize]) -> BTreeMap<(usize, usize), bool> {
    let places: HashMap<usize, usize> = kept.iter().copied().zip(0..).collect();
    let mut links = BTreeMap::new();
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        if let Some((&from, &to)) = places.get(&edge.from).zip(places.get(&edge.to)) {
            *links.entry((from, to)).or_default() |= edge.is_unknown;
        }
    }
    links
}

fn faces(plan: &StackPlan, stack: &StackView, nodes: &[&Node]) -> Vec<Face> {
    let (write_only, coupled) = (marks::sending_write_only(plan), marks::coupled(plan));
    let awaited = Vec::from_iter(plan.units.iter().flat_map(marks::awaited));
    let marks = Marks::of(stack, &write_only, &coupled);
    let face = |node: &&Node| {
        let unit = &stack.units[node.lane];
        let awaited = awaited.iter().find(|it| it.unit == unit.path && it.block == node.address);
        Face::of(node, marks.on(&unit.path, node), unit.plan.errored).awaiting(awaited)
    };
    nodes.iter().map(face).collect()
}

fn drawn(node: &Node, face: &Face, area: &Rect) -> String {
    let marks = (!face.marks.is_empty()).then(|| face.mark_words().join(MARK_SEPARATOR));
    let below = [("caption", &face.caption), ("aside", &face.condition), ("aside", &marks)];
    let below = below.into_iter().filter_map(|(class, line)| Some((class, line.as_ref()?)));
    let lines = [("label", &face.label)].into_iter().chain(below).enumerate();
    format!(
        r#"<g class="{}"><title>{}</title>{}{}</g>"#,
        Vec::from_iter(face.classes()).join(" "),
        escaped(&format!("{}: {}", node.address, face.fate)),
        rectangle("box", area, face.corner_radius()),
        String::from_iter(lines.map(|(index, (class, line))| text(class, face.anchor(area, index), line))),
    )
}

fn rectangle(class: &str, Rect { x, y, width, height }: &Rect, radius: f64) -> String {
    format!(r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}"/>"#)
}

fn text(class: &str, (x, y): (f64, f64), text: &str) -> String {
    format!(r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#, escaped(text))
}

fn arrowhead(id: &str) -> String {
    format!(
        "<marker id=\"{id}\" viewBox=\"0 0 8 8\" refX=\"7\" refY=\"4\" markerWidth=\"7\" markerHeight=\"7\" \
         markerUnits=\"userSpaceOnUse\" orient=\"auto-start-reverse\"><path d=\"M0 0L8 4L0 8z\"/></marker>"
    )
}

/// For the content of an element. XML has no way to write a control character, U+FFFE or U+FFFF.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
