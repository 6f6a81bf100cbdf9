//! Pan and zoom, by mouse, touch, keys and buttons. At rest the whole picture fits.

use web_sys::{DomRect, Element};
use yew::prelude::*;

use super::layout::{framed, scale};

const ZOOM_RANGE: (f64, f64) = (0.5, 40.0);
const ZOOM_STEP: f64 = 1.3;
/// A pointer that has moved fewer pixels than this may still be a click.
const DRAG_THRESHOLD: f64 = 4.0;
/// In pixels.
const PAN_STEP: f64 = 60.0;
/// The keyboard zooms in on a node whose label is drawn smaller than this.
const READABLE_SCALE: f64 = 0.6;
const KEYS: &str =
    "Arrows move. Enter opens, Space selects, Backspace folds. +, - and 0 zoom. Shift and an arrow pans.";

type Point = (f64, f64);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub width: f64,
    pub height: f64,
    pub children: Html,
}

pub struct Viewport {
    svg: NodeRef,
    /// How far the picture's centre is from the pane's, in the units of the view box.
    pan: Point,
    zoom: f64,
    /// The pointers that are down, and where on the screen each last moved the picture.
    pointers: Vec<(i32, Point)>,
    is_dragging: bool,
}

pub enum Gesture {
    Down(PointerEvent),
    Move(PointerEvent),
    Up(PointerEvent),
    Wheel(WheelEvent),
    Key(KeyboardEvent),
    Focus(FocusEvent),
    Zoom(f64),
    Fit,
}

fn position(event: &MouseEvent) -> Point {
    (f64::from(event.client_x()), f64::from(event.client_y()))
}

fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn view_box(props: &Props) -> Point {
    framed((props.width, props.height))
}

impl Viewport {
    /// A point on the screen in the units of the view box, whose origin is the pane's centre.
    fn locate(&self, props: &Props, (x, y): Point) -> Point {
        let Some(pane) = self.svg.cast::<Element>().map(|svg| svg.get_bounding_client_rect()) else {
            return (0.0, 0.0);
        };
        let (width, height) = view_box(props);
        let scale = (width / pane.width()).max(height / pane.height());
        ((x - pane.x() - pane.width() / 2.0) * scale, (y - pane.y() - pane.height() / 2.0) * scale)
    }

    /// What is at `fixed` stays there.
    fn zoom_about(&mut self, fixed: Point, factor: f64) {
        let zoom = (self.zoom * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
        let factor = zoom / self.zoom;
        self.pan = (fixed.0 + (self.pan.0 - fixed.0) * factor, fixed.1 + (self.pan.1 - fixed.1) * factor);
        self.zoom = zoom;
    }

    /// Moves what is at one point of the screen to another.
    fn shift(&mut self, props: &Props, from: Point, to: Point) {
        let (from, to) = (self.locate(props, from), self.locate(props, to));
        self.pan = (self.pan.0 + to.0 - from.0, self.pan.1 + to.1 - from.1);
    }

    /// Returns whether the key is one of the viewport's.
    fn press(&mut self, props: &Props, event: &KeyboardEvent) -> bool {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return false,
            "+" | "=" => self.zoom_about((0.0, 0.0), ZOOM_STEP),
            "-" => self.zoom_about((0.0, 0.0), 1.0 / ZOOM_STEP),
            "0" => (self.pan, self.zoom) = ((0.0, 0.0), 1.0),
            "ArrowLeft" => self.shift(props, (0.0, 0.0), (PAN_STEP, 0.0)),
            "ArrowRight" => self.shift(props, (PAN_STEP, 0.0), (0.0, 0.0)),
            "ArrowUp" => self.shift(props, (0.0, 0.0), (0.0, PAN_STEP)),
            "ArrowDown" => self.shift(props, (0.0, PAN_STEP), (0.0, 0.0)),
            _ => return false,
        }
        event.prevent_default();
        true
    }

    /// Brings the node that the keyboard has reached into view, large enough to read.
    fn follow(&mut self, props: &Props, event: &FocusEvent) -> Option<()> {
        let node = event.target_dyn_into::<Element>().filter(|node| node.matches(".node:focus-visible") == Ok(true))?;
        let (node, pane) = (node.get_bounding_client_rect(), self.svg.cast::<Element>()?.get_bounding_client_rect());
        let is_inside = (pane.left() <= node.left() && node.right() <= pane.right())
            && (pane.top() <= node.top() && node.bottom() <= pane.bottom());
        let size = self.zoom * scale((props.width, props.height), (pane.width(), pane.height()));
        if !is_inside || size < READABLE_SCALE {
            let centre = |area: &DomRect| (area.x() + area.width() / 2.0, area.y() + area.height() / 2.0);
            self.shift(props, centre(&node), centre(&pane));
        }
        if size < READABLE_SCALE {
            self.zoom_about((0.0, 0.0), 1.0 / size);
        }
        Some(())
    }

    /// One pointer pans, and two pinch. Returns whether the picture moved.
    fn drag(&mut self, props: &Props, event: &PointerEvent) -> bool {
        let Some(index) = self.pointers.iter().position(|(id, _)| *id == event.pointer_id()) else { return false };
        let (from, to) = (self.pointers[index].1, position(event));
        if event.buttons() == 0 || (!self.is_dragging && distance(from, to) < DRAG_THRESHOLD) {
            return false;
        }
        // Captured only now, since capturing takes the click away from the node under the pointer.
        self.svg.cast::<Element>().and_then(|svg| svg.set_pointer_capture(event.pointer_id()).ok());
        (self.is_dragging, self.pointers[index].1) = (true, to);
        if let Some(&(_, other)) = self.pointers.iter().find(|(id, _)| *id != event.pointer_id()) {
            self.zoom_about(self.locate(props, other), distance(to, other) / distance(from, other).max(1.0));
        } else {
            self.shift(props, from, to);
        }
        true
    }
}

impl Component for Viewport {
    type Message = Gesture;
    type Properties = Props;

    fn create(_: &Context<Viewport>) -> Viewport {
        Viewport { svg: NodeRef::default(), pan: (0.0, 0.0), zoom: 1.0, pointers: Vec::new(), is_dragging: false }
    }

    fn update(&mut self, context: &Context<Viewport>, gesture: Gesture) -> bool {
        match gesture {
            Gesture::Down(event) => {
                self.pointers.retain(|_| !event.is_primary());
                self.pointers.push((event.pointer_id(), position(&event)));
            }
            Gesture::Move(event) => return self.drag(context.props(), &event),
            Gesture::Up(event) => {
                self.pointers.retain(|(id, _)| *id != event.pointer_id());
                self.is_dragging &= !self.pointers.is_empty();
            }
            Gesture::Wheel(event) => {
                let factor = ZOOM_STEP.powf((-event.delta_y() / 100.0).clamp(-1.0, 1.0));
                self.zoom_about(self.locate(context.props(), position(&event)), factor);
            }
            Gesture::Key(event) => return self.press(context.props(), &event),
            Gesture::Focus(event) => return self.follow(context.props(), &event).is_some(),
            Gesture::Zoom(factor) => self.zoom_about((0.0, 0.0), factor),
            Gesture::Fit => (self.pan, self.zoom) = ((0.0, 0.0), 1.0),
        }
        true
    }

    fn view(&self, context: &Context<Viewport>) -> Html {
        let (props, link) = (context.props(), context.link());
        let (width, height) = view_box(props);
        let ((x, y), zoom) = (self.pan, self.zoom);
        let (left, top) = (-props.width / 2.0, -props.height / 2.0);
        html! {
            <div class="viewport" onkeydown={link.callback(Gesture::Key)} onfocusin={link.callback(Gesture::Focus)}>
                <svg ref={self.svg.clone()} viewBox={format!("{} {} {width} {height}", -width / 2.0, -height / 2.0)}
                    role="group" aria-label="Dependencies" aria-description={KEYS}
                    onpointerdown={link.callback(Gesture::Down)} onpointermove={link.callback(Gesture::Move)}
                    onpointerup={link.callback(Gesture::Up)} onpointercancel={link.callback(Gesture::Up)}
                    onwheel={link.callback(Gesture::Wheel)}>
                    <g transform={format!("translate({x} {y}) scale({zoom}) translate({left} {top})")}>
                        { props.children.clone() }
                    </g>
                </svg>
                <p class="keys" aria-hidden="true">{ KEYS }</p>
                <div class="zoom">
                    <button class="quiet" aria-label="Zoom out"
                        onclick={link.callback(|_| Gesture::Zoom(1.0 / ZOOM_STEP))}>{ "−" }</button>
                    <button class="quiet" aria-label="Zoom in"
                        onclick={link.callback(|_| Gesture::Zoom(ZOOM_STEP))}>{ "+" }</button>
                    <button class="quiet" onclick={link.callback(|_| Gesture::Fit)}>{ "Fit" }</button>
                </div>
            </div>
        }
    }
}
