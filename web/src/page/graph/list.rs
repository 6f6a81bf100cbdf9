//! The graph as a list: each block with its fate, what it needs, what it feeds, and its instances.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::picture::heading::store_name;
use yuba_report::text::symbol;
use yuba_report::view::Action;

use super::Request;
use super::legend::{STAND_INS, names_stores};
use super::overlay::Progress;
use super::paint::Paint;
use super::scene::{Link, Scene};
use crate::page::plan::Paged;
use crate::page::{action_name, counted, unit_name};

/// Of each kind, until the row is asked for all.
const MAX_NEIGHBOURS: usize = 6;

/// `cursor` is the item whose page is turned to.
pub fn draw(scene: &Rc<Scene>, paint: &Paint, cursor: Option<usize>, send: &Callback<Request>) -> Html {
    let progress = Rc::new(paint.progress(scene));
    let wanted = cursor.or(paint.selected);
    let lane = |(lane, named): (usize, &yuba_report::view::Lane)| {
        let first = scene.items.partition_point(|item| item.lane < lane);
        let length = scene.items.partition_point(|item| item.lane <= lane) - first;
        let (scene, paint, progress, send) = (scene.clone(), paint.clone(), progress.clone(), send.clone());
        let item = move |number: usize| row(&scene, first + number, &paint, progress[first + number], &send);
        html! {
            if length > 0 {
                <div class="unit">
                    <header><h3>{ unit_name(&named.path) }</h3><code class="store">{ store_name(named) }</code></header>
                    <Paged {length} {item} is_list=true wanted={wanted.and_then(|item| item.checked_sub(first))} />
                </div>
            }
        }
    };
    html! {
        <div class="graph-list">
            { for scene.graph().lanes.iter().enumerate().map(lane) }
            if names_stores(scene) {
                <p class="aside">{ STAND_INS }</p>
            }
        </div>
    }
}

fn row(scene: &Rc<Scene>, index: usize, paint: &Paint, progress: Option<Progress>, send: &Callback<Request>) -> Html {
    let item = &scene.items[index];
    let is_selected = paint.selected == Some(index);
    let class =
        classes!("row", item.face.tone, is_selected.then_some("selected"), paint.is_lit(scene, index).then_some("lit"));
    let remarks = match &item.face.caption {
        Some(caption) if !item.is_module => [Some(caption.as_str()), item.face.condition.as_deref()],
        _ => [Some(item.face.fate.as_str()), None],
    };
    let remarks = remarks.into_iter().flatten().chain(item.face.mark_words()).chain(progress.map(|it| it.wording().0));

    let neighbour = |link: &Link, other: usize| {
        let (flow, named) = (paint.flow(scene, link), &scene.items[other]);
        let place = (named.lane != item.lane).then(|| format!(" in {}", unit_name(scene.unit(named))));
        html! {
            <span>
                <button class="link" onclick={send.reform(move |_| Request::Focus(other))}>{ &named.address }</button>
                { for place }
                if flow.is_unknown {
                    <i>{ " (unknown)" }</i>
                } else if let Some(value) = flow.value {
                    { format!(" = {value}") }
                }
            </span>
        }
    };
    let needs = scene.links.iter().filter(|link| link.to == index).map(|link| neighbour(link, link.from));
    let feeds = scene.links.iter().filter(|link| link.from == index).map(|link| neighbour(link, link.to));
    let instances = scene.block(item).map_or(0, |node| node.instances.len());
    let instance = {
        let (scene, send) = (scene.clone(), send.clone());
        move |number: usize| {
            let (address, action) = &scene.graph().nodes[scene.items[index].members[0]].instances[number];
            let fate = if *action == Action::NoOp { "no action" } else { action_name(*action) };
            html! {
                <div role="listitem" class={action_name(*action)}>
                    <button class="entry" onclick={send.reform(move |_| Request::SelectInstance(index, number))}>
                        <code>{ address }</code><span class="remark">{ format!("{} {fate}", symbol(*action)) }</span>
                    </button>
                </div>
            }
        }
    };
    html! {
        <div key={item.address.clone()} role="listitem" {class}>
            <button class="entry" data-item={index.to_string()} data-keeps-focus=""
                aria-expanded={item.is_module.then_some("false")} aria-current={is_selected.then_some("true")}
                onclick={send.reform(move |_| Request::Open(index))}>
                <code>{ &item.address }</code><span class="remark">{ Vec::from_iter(remarks).join(", ") }</span>
            </button>
            <Neighbours verb="Needs" all={Vec::from_iter(needs)} />
            <Neighbours verb="Feeds" all={Vec::from_iter(feeds)} />
            if instances > 1 {
                <Instances length={instances} item={instance} />
            }
            if let Some(module) = item.parent().filter(|&it| index == 0 || scene.items[index - 1].parent() != Some(it)) {
                <p><button class="link" onclick={send.reform(move |_| Request::FoldAround(index))}>
                    { format!("Fold {module}") }
                </button></p>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct NeighboursProps {
    verb: &'static str,
    all: Vec<Html>,
}

#[component]
fn Neighbours(NeighboursProps { verb, all }: &NeighboursProps) -> Html {
    let is_whole = use_state(|| false);
    let shown = if *is_whole { all.len() } else { MAX_NEIGHBOURS };
    html! {
        if !all.is_empty() {
            <p>
                { *verb }
                { for all.iter().take(shown).cloned() }
                if all.len() > MAX_NEIGHBOURS {
                    <button class="link" onclick={let is_whole = is_whole.clone(); move |_| is_whole.set(!*is_whole)}>
                        { if *is_whole { "fewer".into() } else { format!("and {} more", all.len() - shown) } }
                    </button>
                }
            </p>
        }
    }
}

#[derive(Properties, PartialEq)]
struct InstancesProps {
    length: usize,
    item: Callback<usize, Html>,
}

#[component]
fn Instances(InstancesProps { length, item }: &InstancesProps) -> Html {
    let state = use_state(|| false);
    let is_open = *state;
    html! {
        <>
            <p><button class="link" aria-expanded={is_open.to_string()} onclick={move |_| state.set(!is_open)}>
                { format!("{} {}", if is_open { "Fold" } else { "Unfold" }, counted(*length, "instance")) }
            </button></p>
            if is_open {
                <Paged length={*length} {item} is_list=true />
            }
        </>
    }
}
