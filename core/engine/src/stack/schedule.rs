//! Works on several units at once, each after those that it turns out to need. A unit that reads a sibling's state
//! finds that out halfway through its plan, and gives up its turn while it waits. Nothing recurses, however long the chain.

use std::collections::{BTreeMap, VecDeque};

use futures::channel::{mpsc, oneshot};
use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use yuba_lang::{Diagnostic, Span};
use yuba_value::Str;

/// How a unit asks for another to be done first.
#[derive(Clone)]
pub struct Waiter {
    unit: usize,
    requests: mpsc::UnboundedSender<Request>,
}

struct Request {
    unit: usize,
    upstream: usize,
    span: Option<Span>,
    reply: oneshot::Sender<Result<(), Diagnostic>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    NotStarted,
    Running,
    Waiting,
    Done,
}

#[derive(Default)]
struct Slot {
    stage: Stage,
    /// Its requests that have no answer yet.
    waits_for: Vec<Request>,
    awaited_by: Vec<usize>,
    /// Every unit that it asked for, unless that closed a cycle.
    needs: Vec<usize>,
}

struct Schedule<'a> {
    names: &'a [Str],
    slots: Vec<Slot>,
    /// The units to give a turn, the most pressing first.
    queue: VecDeque<usize>,
    running: usize,
}

impl Waiter {
    /// Fails when that would close a cycle. `span` is where the need is written.
    pub async fn wait_for(&self, upstream: usize, span: Option<Span>) -> Result<(), Diagnostic> {
        let (reply, answer) = oneshot::channel();
        self.requests.unbounded_send(Request { unit: self.unit, upstream, span, reply }).ok();
        answer.await.unwrap_or(Ok(()))
    }
}

/// At most `limit` units have a turn at once. The results are in the order of `names`, except that each comes after
/// those that it needed, so the order does not depend on which unit was quicker.
pub async fn run<'a, T>(names: &[Str], limit: usize, work: impl Fn(usize, Waiter) -> LocalBoxFuture<'a, T>) -> Vec<T> {
    let slots = names.iter().map(|_| Slot::default()).collect();
    let mut schedule = Schedule { names, slots, queue: (0..names.len()).collect(), running: 0 };
    let (sender, mut requests) = mpsc::unbounded();
    let (mut started, mut results) = (FuturesUnordered::new(), BTreeMap::new());
    while results.len() < names.len() {
        while let Some(unit) = schedule.next_to_start(limit.max(1)) {
            started.push(work(unit, Waiter { unit, requests: sender.clone() }).map(move |result| (unit, result)));
        }
        futures::select_biased! {
            request = requests.select_next_some() => schedule.take(request),
            (unit, result) = started.select_next_some() => {
                schedule.finish(unit);
                results.insert(unit, result);
            }
        }
    }
    schedule.order().iter().filter_map(|unit| results.remove(unit)).collect()
}

impl Schedule<'_> {
    fn set(&mut self, unit: usize, stage: Stage) {
        let before = std::mem::replace(&mut self.slots[unit].stage, stage);
        self.running = self.running + usize::from(stage == Stage::Running) - usize::from(before == Stage::Running);
    }

    /// On the way, wakes the units whose wait is over.
    fn next_to_start(&mut self, limit: usize) -> Option<usize> {
        while self.running < limit {
            let unit = self.queue.pop_front()?;
            match self.slots[unit].stage {
                Stage::NotStarted => {
                    self.set(unit, Stage::Running);
                    return Some(unit);
                }
                Stage::Waiting if self.slots[unit].waits_for.iter().all(|request| self.is_done(request.upstream)) => {
                    for request in std::mem::take(&mut self.slots[unit].waits_for) {
                        request.reply.send(Ok(())).ok();
                    }
                    self.set(unit, Stage::Running);
                }
                _ => {}
            }
        }
        None
    }

    fn is_done(&self, unit: usize) -> bool {
        self.slots[unit].stage == Stage::Done
    }

    fn take(&mut self, request: Request) {
        let (unit, upstream) = (request.unit, request.upstream);
        if self.is_done(unit) {
            return;
        }
        if let Some(cycle) = self.cycle(&request) {
            request.reply.send(Err(cycle)).ok();
            return;
        }
        self.slots[unit].needs.push(upstream);
        if self.is_done(upstream) {
            request.reply.send(Ok(())).ok();
            return;
        }
        self.slots[unit].waits_for.push(request);
        self.slots[upstream].awaited_by.push(unit);
        self.set(unit, Stage::Waiting);
        self.queue.push_front(upstream);
    }

    fn finish(&mut self, unit: usize) {
        self.set(unit, Stage::Done);
        self.slots[unit].waits_for.clear();
        for waiting in std::mem::take(&mut self.slots[unit].awaited_by).into_iter().rev() {
            self.queue.push_front(waiting);
        }
    }

    /// The error, if the unit that `closing` asks for already waits for the one that asks.
    fn cycle(&self, closing: &Request) -> Option<Diagnostic> {
        if closing.unit != closing.upstream && self.slots[closing.unit].awaited_by.is_empty() {
            return None;
        }
        let mut reached_by = BTreeMap::from([(closing.upstream, closing)]);
        let mut pending = vec![closing.upstream];
        while !reached_by.contains_key(&closing.unit) {
            for request in &self.slots[pending.pop()?].waits_for {
                reached_by.entry(request.upstream).or_insert_with(|| {
                    pending.push(request.upstream);
                    request
                });
            }
        }
        let earlier = |request: &&Request| reached_by.get(&request.unit).copied();
        let mut steps: Vec<_> = std::iter::successors(Some(closing), earlier)
            .skip(1)
            .take_while(|step| step.upstream != closing.upstream)
            .collect();
        steps.reverse();
        let way = steps.iter().map(|step| step.unit).chain([closing.unit, closing.upstream]);
        let way: Vec<_> = way.map(|unit| &*self.names[unit]).collect();
        let cycle = Diagnostic::error("Cycle between units")
            .or_at(closing.span.as_ref())
            .detail(format!("Each of these needs the next to be applied first: {}.", way.join(" → ")))
            .help("Move what they share into a unit of its own.");
        Some(steps.iter().fold(cycle, |cycle, step| match &step.span {
            Some(span) => cycle.label(span, format!("{} needs {}", self.names[step.unit], self.names[step.upstream])),
            None => cycle,
        }))
    }

    fn order(&self) -> Vec<usize> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.slots.len()]);
        let mut pending: Vec<_> = (0..self.slots.len()).rev().map(|unit| (unit, false)).collect();
        while let Some((unit, has_needs_placed)) = pending.pop() {
            if has_needs_placed {
                order.push(unit);
            } else if !std::mem::replace(&mut is_seen[unit], true) {
                pending.push((unit, true));
                pending.extend(self.slots[unit].needs.iter().rev().map(|&need| (need, false)));
            }
        }
        order
    }
}
