//! Draws a scene as SVG.

use std::collections::BTreeSet;
use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;
use yuba_report::picture::heading::{self, INSET, store_name};
use yuba_report::view::Lane;

use super::face::{Face, MARK_SEPARATOR};
use super::layout::{Layout, Rect, Shape, layout, upward};
use super::overlay::Progress;
use super::paint::Paint;
use super::scene::{Item, Scene};
use super::{Request, edges, keys};
use crate::page::unit_name;

pub struct Picture {
    pub scene: Rc<Scene>,
    pub layout: Layout,
    /// For each link, whether its route runs from its end to its start.
    pub is_upward: Vec<bool>,
    /// The items that have a line for the values they receive.
    pub receivers: BTreeSet<usize>,
}

impl Picture {
    /// For a pane of this width and height.
    pub fn of(scene: Rc<Scene>, pane: (f64, f64), shows_values: bool) -> Picture {
        let shape = |item: &Item| item.face.shape(&scene.graph().nodes[item.members[0]]);
        let mut shapes: Vec<Shape> = scene.items.iter().map(shape).collect();
        let receivers = if shows_values { edges::receivers(&scene) } else { BTreeSet::new() };
        receivers.iter().for_each(|&item| shapes[item].height += edges::VALUE_HEIGHT);
        let mut ends: Vec<(usize, usize)> = scene.links.iter().map(|link| (link.from, link.to)).collect();
        let is_upward = upward(shapes.len(), &ends);
        ends.iter_mut().zip(&is_upward).filter(|(_, is_upward)| **is_upward).for_each(|(it, _)| *it = (it.1, it.0));
        Picture { layout: layout(scene.graph().lanes.len(), &shapes, &ends, pane), is_upward, receivers, scene }
    }

    /// The picture is one stop for Tab: the item at `cursor`, or else the first.
    pub fn draw(self: &Rc<Self>, paint: &Paint, cursor: Option<usize>, send: &Callback<Request>) -> Html {
        let lanes = || self.scene.graph().lanes.iter().zip(&self.layout.lanes);
        let band = |(_, area): (&Lane, &Rect)| rectangle("lane", area, 10.0);
        let stop = cursor.or(paint.selected).or_else(|| keys::step("Home", 0, &self.layout.nodes, &[]));
        let node = |(index, progress)| self.node(index, paint, progress, stop == Some(index), send);
        html! {
            <g class={classes!((!paint.lit.nodes.is_empty()).then_some("dimmed"))}>
                <g>{ for lanes().map(band) }</g>
                { edges::draw(self, paint) }
                <g>{ for lanes().map(|(lane, area)| heading(lane, area)) }</g>
                <g>{ for paint.progress(&self.scene).into_iter().enumerate().map(node) }</g>
                <g>{ edges::values(self, paint) }</g>
            </g>
        }
    }

    fn node(
        self: &Rc<Self>,
        index: usize,
        paint: &Paint,
        progress: Option<Progress>,
        is_stop: bool,
        send: &Callback<Request>,
    ) -> Html {
        let (item, area) = (&self.scene.items[index], &self.layout.nodes[index]);
        let face = &item.face;
        let class = classes!(
            Classes::from_iter(face.classes()),
            item.is_module.then_some("module"),
            (paint.selected == Some(index)).then_some("selected"),
            paint.is_lit(&self.scene, index).then_some("lit"),
        );
        let description = self.scene.description(item);
        let because = self.scene.block(item).and_then(|node| node.deferred_because.as_ref());
        let word = progress.map(|progress| progress.wording().0);
        // Starts with all that is written on it, which is what someone who steers by voice would say.
        let written = [Some(&face.label), face.caption.as_ref(), face.condition.as_ref()].into_iter().flatten();
        let name = written.map(String::as_str).chain(face.mark_words()).chain(word);
        let name = format!("{}, in {}", Vec::from_iter(name).join(", "), unit_name(self.scene.unit(item)));
        let onkeydown = {
            let (picture, send) = (self.clone(), send.clone());
            move |event: KeyboardEvent| {
                if let Some(request) = picture.request(index, &event.key()).filter(|_| !keys::is_modified(&event)) {
                    // Or the key would be typed into the editor, which may take the focus, or pan the picture.
                    event.prevent_default();
                    event.stop_propagation();
                    // At once, since the next key may come before the next redraw.
                    if let Request::Reached(item) = request {
                        let nodes = event.target_dyn_into::<Element>().and_then(|node| node.parent_element());
                        nodes.iter().for_each(|nodes| keys::focus(nodes, item));
                    }
                    send.emit(request);
                }
            }
        };
        let fold = |module: &str| {
            let onclick = send.reform(move |event: MouseEvent| {
                event.stop_propagation();
                Request::FoldAround(index)
            });
            // The keyboard has Backspace for this.
            html! {
                <g class="fold" aria-hidden="true" {onclick}>
                    <title>{ format!("Fold {module}") }</title>{ corner(area.x + 3.0, area.y + 2.0, "−") }
                </g>
            }
        };
        let sign = |progress: Progress| corner(area.x + area.width - 3.0, area.y + 2.0, progress.wording().1);
        html! {
            <g key={format!("{} {}", item.lane, item.address)} {class} role="button" data-item={index.to_string()}
                tabindex={if is_stop { "0" } else { "-1" }} data-progress={word} aria-label={name}
                aria-description={description.clone()}
                aria-expanded={item.is_module.then_some("false")}
                onclick={send.reform(move |_| Request::Open(index))} {onkeydown}>
                <title>{ description }{ for because.map(|why| format!(", because {why}")) }</title>
                if item.is_module {
                    { rectangle("behind", &Rect { x: area.x + 3.5, y: area.y - 3.5, ..*area }, 7.0) }
                }
                { rectangle("box", area, face.corner_radius()) }
                { writing(face, area) }
                { for progress.map(|progress| html! { <g class="progress">{ sign(progress) }</g> }) }
                { for item.parent().map(fold) }
            </g>
        }
    }

    fn request(&self, index: usize, key: &str) -> Option<Request> {
        match key {
            "Enter" => Some(Request::Open(index)),
            " " => Some(Request::Select(index)),
            "Backspace" => Some(Request::FoldAround(index)),
            _ => keys::step(key, index, &self.layout.nodes, &self.scene.links).map(Request::Reached),
        }
    }
}

/// A sign in a disc.
fn corner(x: f64, y: f64, sign: &'static str) -> Html {
    html! { <g transform={format!("translate({x:.1} {y:.1})")}><circle r="8" /><text y="4">{ sign }</text></g> }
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
    let line = |(index, (class, text)): (usize, (&'static str, Html))| {
        let (x, y) = face.anchor(area, index);
        // The space keeps the lines apart when they are read as one text.
        html! { <><text {class} x={x.to_string()} y={y.to_string()}>{ text }</text>{ " " }</> }
    };
    lines.into_iter().flatten().enumerate().map(line).collect()
}

fn rectangle(class: &'static str, area: &Rect, radius: f64) -> Html {
    let [x, y, width, height, rx] = [area.x, area.y, area.width, area.height, radius].map(|n| format!("{n:.1}"));
    html! { <rect {class} {x} {y} {width} {height} {rx} /> }
}

fn heading(lane: &Lane, area: &Rect) -> Html {
    let (name, store) = heading::heading(lane, area.width);
    let text = |class: &'static str, x: f64, shown: String, whole: String| {
        html! {
            if !shown.is_empty() {
                <g><title>{ whole }</title>
                    <text {class} x={x.to_string()} y={(area.y + 20.0).to_string()}>{ shown }</text>
                </g>
            }
        }
    };
    let about_store = format!("{}. {}", store_name(lane), super::legend::STAND_INS);
    let name = text("lane-name", INSET, name, unit_name(&lane.path).into());
    html! { <>{ name }{ text("lane-store", area.width - INSET, store, about_store) }</> }
}
