//! The one selection that the three panes share, and the chain of causes or effects that it can light up.
//!
//! A selection is `UNIT:ADDRESS[.ATTR]`. A `?` before it asks for its causes, and a `!` for its effects.

mod cursor;
mod lines;
mod panel;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use yew::html::Scope;
use yew::{Html, html};
use yuba_report::view::Place;
use yuba_report::view::why::{Chain, Direction, Unanswered, split_unit};

use super::graph::Lit;
use super::{App, Message, Selection};
use crate::protocol::Planned;

pub(super) use lines::{Asking, InUnit, lines, use_subject};

pub enum WhyMessage {
    Select(Option<String>),
    Ask(Direction, String),
    /// A card was chosen. Like the cursor, this leaves an open chain alone, so that one can look along it.
    Card(String),
    Cursor(String, u32),
}

const SIGNS: [(char, Direction); 2] = [('?', Direction::Causes), ('!', Direction::Effects)];

fn spell(direction: Option<Direction>, subject: &str) -> String {
    let sign = SIGNS.iter().filter(|(_, meant)| Some(*meant) == direction).map(|(sign, _)| *sign);
    sign.chain(subject.chars()).collect()
}

impl App {
    pub(super) fn handle_why(&mut self, message: WhyMessage) {
        match message {
            WhyMessage::Select(selection) => self.selection = selection,
            WhyMessage::Ask(direction, subject) => self.select_and_reveal(Some(direction), &subject),
            WhyMessage::Card(_) | WhyMessage::Cursor(..) if self.answer().is_some() => {}
            WhyMessage::Card(subject) => self.select_and_reveal(None, &subject),
            WhyMessage::Cursor(path, offset) => self.selection = self.block_at(&path, offset),
        }
    }

    /// An open panel goes on to the new block.
    pub(super) fn select_block(&mut self, Selection { unit, address, .. }: &Selection) {
        let direction = self.question().and_then(|(direction, _)| direction);
        self.selection = Some(spell(direction, &format!("{unit}:{address}")));
    }

    fn select_and_reveal(&mut self, direction: Option<Direction>, subject: &str) {
        self.selection = Some(spell(direction, subject));
        let chain = self.drawn().and_then(|planned| planned.causes.ask(subject, Direction::Causes).ok());
        if let Some(place) = chain.and_then(|chain| chain.hops.into_iter().next()?.place) {
            self.go_to(&place);
        }
    }

    /// The plan that the panes draw, which the timeline may have taken from the past.
    fn drawn(&self) -> Option<Rc<Planned>> {
        self.past().map(|moment| moment.planned.clone()).or_else(|| self.shown().0)
    }

    fn question(&self) -> Option<(Option<Direction>, &str)> {
        let selection = self.selection.as_deref()?;
        let asked = SIGNS.iter().find_map(|(sign, direction)| Some((Some(*direction), selection.strip_prefix(*sign)?)));
        Some(asked.unwrap_or((None, selection)))
    }

    fn answer(&self) -> Option<Result<Chain, Unanswered>> {
        let (direction, subject) = self.question()?;
        Some(self.drawn()?.causes.ask(subject, direction?))
    }

    fn chain(&self) -> Chain {
        self.answer().and_then(Result::ok).unwrap_or_default()
    }

    /// The block that the selection lies in.
    pub(super) fn selected(&self) -> Option<Selection> {
        let ((unit, name), planned) = (split_unit(self.question()?.1), self.drawn()?);
        let (graph, unit) = (&planned.stack.graph, unit?);
        let holds =
            |whole: &str| name.strip_prefix(whole).is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']));
        graph.nodes.iter().filter(|node| graph.lanes[node.lane].path == unit).find_map(|node| {
            let all = || node.instances.iter().map(|(address, _)| address.clone());
            let instances = match all().find(|address| holds(address)) {
                Some(one) => vec![one],
                None if holds(&node.address) => all().collect(),
                None => return None,
            };
            Some(Selection { unit: unit.into(), address: node.address.clone(), instances })
        })
    }

    pub(super) fn lit(&self) -> Rc<Lit> {
        let (hops, mut lit) = (self.chain().hops, Lit::default());
        let Some(planned) = self.drawn().filter(|_| !hops.is_empty()) else { return Rc::new(lit) };
        let (graph, nodes) = (&planned.stack.graph, planned.stack.graph.nodes.iter().enumerate());
        let ids: HashMap<_, _> = nodes.map(|(id, node)| ((&graph.lanes[node.lane].path, &node.address), id)).collect();
        // For each hop, its own node or else the last one on the way to it.
        let (mut nearest, mut steps) = (Vec::<Option<usize>>::new(), BTreeSet::new());
        for hop in &hops {
            let own = hop.node.as_ref().and_then(|node| ids.get(&(&hop.unit, node)).copied());
            let earlier = hop.parent.and_then(|parent| nearest[parent]);
            lit.nodes.extend(own);
            steps.extend(own.zip(earlier).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]));
            nearest.push(own.or(earlier));
        }
        lit.edges = graph.edges.iter().map(|edge| (edge.from, edge.to)).filter(|edge| steps.contains(edge)).collect();
        Rc::new(lit)
    }

    pub(super) fn lit_places(&self) -> Vec<Place> {
        self.chain().hops.into_iter().filter_map(|hop| hop.place).collect()
    }

    pub(super) fn asking(&self, link: &Scope<App>) -> Asking {
        let lit = self.chain().hops.into_iter().map(|hop| format!("{}:{}", hop.unit, hop.name)).collect();
        Asking { lit: Rc::new(lit), send: link.callback(Message::Why) }
    }

    pub(super) fn why_panel(&self, link: &Scope<App>) -> Html {
        let Some((direction, subject)) = self.question() else { return Html::default() };
        let answer = self.answer();
        html! {
            if answer.is_some() || self.selected().is_some() {
                <panel::Panel subject={subject.to_owned()} {direction} {answer}
                    send={link.callback(|message: Message| message)} />
            }
        }
    }
}
