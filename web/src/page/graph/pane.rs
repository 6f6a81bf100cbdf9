//! What the pane remembers, and how it answers a request.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::Element;
use yew::prelude::*;
use yuba_report::picture::MAX_NODES;
use yuba_report::view::{Node, Place};

use super::folds::{COMFORTABLE, Folds};
use super::picture::Picture;
use super::scene::{Scene, parts};
use super::{Filter, Lit, Overlay, Request, keys, legend, list, paint, tally, viewport};
use crate::page::{Freshness, Selection, action_name};
use crate::protocol::Planned;

/// About what the heading and the legend take, in pixels. The legend depends on the picture, so it is not measured.
const TRIM_HEIGHT: f64 = 120.0;
/// Likewise the filter and its tally.
const FILTER_HEIGHT: f64 = 80.0;
const MIN_ROOM: f64 = 100.0;

#[derive(Properties, PartialEq)]
pub(in crate::page) struct Props {
    pub planned: Option<Rc<Planned>>,
    pub freshness: Freshness,
    pub selection: Option<Selection>,
    pub on_select: Callback<(Selection, Option<Place>)>,
    #[prop_or_default]
    pub lit: Rc<Lit>,
    #[prop_or_default]
    pub overlay: Option<Rc<Overlay>>,
    /// In the past, nodes keep a line for the values that an apply sends them.
    #[prop_or_default]
    pub is_past: bool,
}

pub(in crate::page) struct GraphPane {
    pane: NodeRef,
    room: (f64, f64),
    filter: Filter,
    /// Without a choice, a large graph shows its filter.
    shows_filter: Option<bool>,
    folds: Folds,
    /// The folds to come back to after a search.
    folds_before_search: Option<Folds>,
    is_list: bool,
    scene: Rc<Scene>,
    /// `None` for a list.
    picture: Option<Rc<Picture>>,
    /// Counts the changes of filter and folds, after each of which the picture fits the pane again.
    revision: usize,
    /// The graph's node at which the keyboard last was, and whether the focus is yet to go there.
    cursor: Option<usize>,
    must_focus: bool,
    _resizing: EventListener,
}

impl GraphPane {
    fn has_filter(&self, planned: &Planned) -> bool {
        self.filter.is_on() || self.shows_filter.unwrap_or(planned.stack.graph.nodes.len() > COMFORTABLE)
    }

    fn compose(&mut self, Props { planned, lit, is_past, .. }: &Props) {
        let (planned, limit) = (planned.clone().unwrap_or_default(), if self.is_list { usize::MAX } else { MAX_NODES });
        let trim = TRIM_HEIGHT + if self.has_filter(&planned) { FILTER_HEIGHT } else { 0.0 };
        let room = (self.room.0.max(MIN_ROOM), (self.room.1 - trim).max(MIN_ROOM));
        self.scene = Rc::new(Scene::of(&planned, &self.filter, &self.folds, lit, limit));
        self.picture = (!self.is_list).then(|| Rc::new(Picture::of(self.scene.clone(), room, *is_past)));
    }

    /// New words unfold every module, so that no match is hidden.
    fn set_filter(&mut self, filter: Filter, is_shown: bool) {
        if filter.words().is_empty() {
            if let Some(folds) = self.folds_before_search.take() {
                self.folds = folds;
            }
        } else if filter.words() != self.filter.words() {
            let folds = std::mem::replace(&mut self.folds, Folds::all(false));
            self.folds_before_search.get_or_insert(folds);
        }
        (self.filter, self.shows_filter) = (filter, Some(is_shown));
    }

    fn cursor(&self) -> Option<usize> {
        *self.scene.item_of.get(self.cursor?)?
    }

    /// Answers whether the scene is now out of date, or `None` if the item has gone.
    fn answer(&mut self, props: &Props, request: Request) -> Option<bool> {
        let scene = self.scene.clone();
        let select = |index: usize, address: &str, place: Option<Place>| {
            let unit = scene.unit(&scene.items[index]).into();
            props.on_select.emit((Selection { unit, address: address.into(), instances: Vec::new() }, place));
        };
        match request {
            Request::Open(index) | Request::Select(index) => {
                let item = scene.items.get(index)?;
                self.cursor = Some(item.members[0]);
                if let Some(Node { address, place, .. }) = scene.block(item) {
                    select(index, address, place.clone().filter(|_| matches!(request, Request::Open(_))));
                    return Some(false);
                }
                self.folds.set(scene.unit(item), &item.address, false);
                self.must_focus = true;
            }
            Request::SelectInstance(index, number) => {
                select(index, &scene.block(scene.items.get(index)?)?.instances.get(number)?.0, None);
                return Some(false);
            }
            Request::Focus(index) | Request::Reached(index) => {
                self.cursor = Some(scene.items.get(index)?.members[0]);
                self.must_focus = matches!(request, Request::Focus(_));
                return Some(false);
            }
            Request::FoldAround(index) => {
                let item = scene.items.get(index)?;
                self.folds.set(scene.unit(item), item.parent()?, true);
                (self.cursor, self.must_focus) = (Some(item.members[0]), true);
            }
            Request::FoldAll(is_folded) => self.folds = Folds::all(is_folded),
            Request::Filter(filter) => self.set_filter(filter, true),
            Request::ToggleFilter => self.set_filter(Filter::default(), !self.has_filter(&scene.planned)),
            Request::ToggleList => self.is_list = !self.is_list,
        }
        Some(true)
    }

    fn content(&self, props: &Props, send: &Callback<Request>) -> Html {
        let selected = props.selection.as_ref().and_then(|selection| self.scene.holding(selection));
        let paint = paint::Paint { selected, lit: props.lit.clone(), overlay: props.overlay.clone() };
        match &self.picture {
            _ if self.scene.item_of.is_empty() && props.freshness == Freshness::Pending => {
                html! { <div class="empty"><p>{ "Planning…" }</p></div> }
            }
            _ if self.scene.item_of.is_empty() => html! {
                <div class="empty">
                    <h3>{ "Nothing to draw" }</h3>
                    <p>{ "Resources, variables and outputs appear here, in one lane for each statefile." }</p>
                </div>
            },
            _ if self.scene.items.is_empty() => html! {
                <div class="empty">
                    <h3>{ "Nothing matches" }</h3>
                    <button onclick={send.reform(|_| Request::Filter(Filter::default()))}>{ "Clear the filter" }</button>
                </div>
            },
            Some(picture) => html! {
                <viewport::Viewport key={self.revision} width={picture.layout.width} height={picture.layout.height}>
                    { picture.draw(&paint, self.cursor(), send) }
                </viewport::Viewport>
            },
            None => list::draw(&self.scene, &paint, self.cursor(), send),
        }
    }
}

impl Component for GraphPane {
    /// `None` when the pane may have changed its size.
    type Message = Option<Request>;
    type Properties = Props;

    fn create(context: &Context<GraphPane>) -> GraphPane {
        let (link, filter, folds) = (context.link().clone(), Filter::default(), Folds::default());
        GraphPane {
            scene: Rc::new(Scene::of(&Rc::default(), &filter, &folds, &Lit::default(), 0)),
            _resizing: EventListener::new(&window(), "resize", move |_| link.send_message(None)),
            pane: NodeRef::default(),
            room: (0.0, 0.0),
            shows_filter: None,
            folds_before_search: None,
            is_list: false,
            picture: None,
            revision: 0,
            cursor: None,
            must_focus: false,
            filter,
            folds,
        }
    }

    fn update(&mut self, context: &Context<GraphPane>, request: Option<Request>) -> bool {
        if let Some(request) = request {
            if self.answer(context.props(), request) != Some(true) {
                return true;
            }
            self.revision += 1;
        } else if let Some(area) = self.pane.cast::<Element>().map(|pane| pane.get_bounding_client_rect()) {
            self.room = (area.width(), area.height());
        }
        self.compose(context.props());
        true
    }

    fn changed(&mut self, context: &Context<GraphPane>, old: &Props) -> bool {
        let new = context.props();
        if new.selection != old.selection {
            self.cursor = None;
        }
        if (&new.planned, &new.lit, new.is_past) != (&old.planned, &old.lit, old.is_past) {
            self.compose(new);
        }
        true
    }

    fn rendered(&mut self, context: &Context<GraphPane>, is_first: bool) {
        if is_first {
            context.link().send_message(None);
        }
        if std::mem::take(&mut self.must_focus)
            && let Some((pane, item)) = self.pane.cast::<Element>().zip(self.cursor())
        {
            keys::focus(&pane, item);
        }
    }

    fn view(&self, context: &Context<GraphPane>) -> Html {
        let (props, send, scene) = (context.props(), context.link().callback(Some), &self.scene);
        let (has_nodes, has_filter) = (!scene.item_of.is_empty(), self.has_filter(&scene.planned));
        let occurs = |kind: &str| {
            let acts = |node| parts(node).any(|(_, action)| action_name(action) == kind);
            scene.graph().nodes.iter().any(|node| acts(node) || (node.is_deferred && kind == "deferred"))
        };
        html! {
            <section ref={self.pane.clone()} class="pane graph" aria-label="Graph" data-freshness={props.freshness.name()}>
                <header>
                    <h2>{ "Graph" }</h2>
                    if has_nodes {
                        <button class="quiet" aria-pressed={has_filter.to_string()}
                            onclick={send.reform(|_| Request::ToggleFilter)}>{ "Filter" }</button>
                        <button class="quiet" aria-pressed={self.is_list.to_string()}
                            onclick={send.reform(|_| Request::ToggleList)}>{ "List" }</button>
                    }
                </header>
                <div class="narrowing">
                    if has_nodes && has_filter {
                        { self.filter.controls("the graph", occurs, send.reform(Request::Filter)) }
                    }
                    { tally::tally(scene, has_nodes && has_filter, &send) }
                </div>
                <div class="freshness">
                    if props.freshness == Freshness::Stale {
                        <span class="badge warning">{ "Stale" }</span>
                    } else if scene.planned.is_locked_out() {
                        <span class="badge read">{ "Locked" }</span>
                    } else if props.freshness == Freshness::Partial {
                        <span class="badge warning">{ "Incomplete" }</span>
                    }
                </div>
                { self.content(props, &send) }
                if !self.is_list {
                    { legend::legend(scene) }
                }
            </section>
        }
    }
}
