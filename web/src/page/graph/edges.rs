//! Draws the edges, and the values that an apply has sent along them.

use std::collections::{BTreeMap, BTreeSet};

use yew::prelude::*;
use yuba_report::picture::edge_path;
use yuba_report::view::NodeKind;

use super::face::Absence;
use super::paint::{Flow, Paint};
use super::picture::Picture;
use super::scene::Scene;

/// See `.edge-value` in graph.css.
const VALUE_CHARACTER_WIDTH: f64 = 6.1;
const VALUE_PADDING: f64 = 12.0;
pub const VALUE_HEIGHT: f64 = 13.0;

pub fn draw(picture: &Picture, paint: &Paint) -> Html {
    let scene = &picture.scene;
    let flows: Vec<Flow> = scene.links.iter().map(|link| paint.flow(scene, link)).collect();
    let edge = |(index, flow): (usize, &Flow)| {
        let link = &scene.links[index];
        let (from, to) = (&scene.items[link.from], &scene.items[link.to]);
        let class = classes!(
            "edge",
            "line",
            flow.is_unknown.then_some("unknown"),
            flow.value.is_some().then_some("resolved"),
            (from.lane != to.lane).then_some("crossing"),
            [from, to].iter().any(|end| end.face.absence == Some(Absence::Off)).then_some("faded"),
            picture.is_upward[index].then_some("upward"),
            paint.is_link_lit(scene, link).then_some("lit"),
        );
        let value = match &flow.value {
            _ if flow.is_unknown => ", unknown until applied".into(),
            Some(value) => format!(": {value}"),
            None => String::new(),
        };
        // By the plan, not the moment, so that an edge stays put when its value becomes known.
        let is_offset = link.edges.iter().any(|&id| scene.graph().edges[id].is_unknown);
        html! {
            <path {class} d={edge_path(&picture.layout.routes[index], is_offset)}>
                <title>{ format!("{} to {}{value}", from.address, to.address) }</title>
            </path>
        }
    };
    html! {
        <>
            <defs>{ for ["arrow", "arrow-unknown", "arrow-lit"].map(arrowhead) }</defs>
            <g>{ for flows.iter().enumerate().map(edge) }</g>
        </>
    }
}

/// The items that an unknown goes to. A variable would only repeat the output that feeds it.
pub fn receivers(scene: &Scene) -> BTreeSet<usize> {
    let unknown = scene.links.iter().filter(|link| link.edges.iter().any(|&id| scene.graph().edges[id].is_unknown));
    let is_variable = |item: usize| scene.block(&scene.items[item]).is_some_and(|it| it.kind == NodeKind::Variable);
    unknown.map(|link| link.to).filter(|&item| !is_variable(item)).collect()
}

/// What each node has received, on its last line, where no edge runs.
pub fn values(picture: &Picture, paint: &Paint) -> Html {
    let (scene, mut received) = (&picture.scene, BTreeMap::<usize, (BTreeSet<String>, bool)>::new());
    for link in scene.links.iter().filter(|link| picture.receivers.contains(&link.to)) {
        let (flow, (values, waits)) = (paint.flow(scene, link), received.entry(link.to).or_default());
        values.extend(flow.value);
        *waits |= flow.is_unknown;
    }
    let label = |(node, (values, waits)): (usize, (BTreeSet<String>, bool))| {
        let (area, is_empty) = (picture.layout.nodes[node], values.is_empty());
        let whole = match (is_empty, waits) {
            (true, true) => "← unknown".into(),
            (true, false) => "← known".into(),
            (false, _) => format!("← {}", Vec::from_iter(values).join(", ")),
        };
        let room = ((area.width - VALUE_PADDING) / VALUE_CHARACTER_WIDTH) as usize;
        let text: String = match whole.chars().count() > room {
            true => whole.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
            false => whole.clone(),
        };
        let [x, y] = [area.x + area.width / 2.0, area.y + area.height - 7.0].map(|number| format!("{number:.1}"));
        let class = classes!("edge-value", is_empty.then_some("none"));
        html! { <text {class} {x} {y}>{ text }<title>{ whole }</title></text> }
    };
    received.into_iter().map(label).collect()
}

fn arrowhead(id: &'static str) -> Html {
    html! {
        <marker {id} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse"
            orient="auto-start-reverse"><path d="M0 0L8 4L0 8z" /></marker>
    }
}
