//! A line for each operation as it starts, lasts and ends.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::FutureExt;
use yuba_engine::{Event, InstanceAddr, Operation as Doing, Stage};
use yuba_lang::eval::Machine;
use yuba_report::json::Message;
use yuba_report::text;
use yuba_report::view::{self, EventView, Summary};
use yuba_value::Str;

use crate::machine::Computer;
use crate::terminal::Terminal;

const TICK: Duration = Duration::from_millis(200);
const REMIND_EVERY: Duration = Duration::from_secs(10);

/// A unit (none outside a stack), an instance, and a deposed key.
type Subject = (Option<Str>, InstanceAddr, Option<Str>);

pub struct Progress {
    terminal: Rc<Terminal>,
    is_concise: bool,
    under_way: RefCell<BTreeMap<Subject, Operation>>,
    done: RefCell<Summary>,
}

struct Operation {
    start: Event,
    since: Instant,
    next_reminder: Duration,
}

impl Progress {
    pub fn new(terminal: Rc<Terminal>, is_concise: bool) -> Progress {
        Progress { terminal, is_concise, under_way: RefCell::default(), done: RefCell::default() }
    }

    pub fn observe(&self, unit: Option<Str>, event: Event) {
        let subject = (unit.clone(), event.address.clone(), event.deposed.clone());
        let earlier = self.under_way.borrow_mut().remove(&subject);
        let elapsed = earlier.filter(|_| event.stage != Stage::Started).map(|operation| operation.since.elapsed());
        // Half of a plan's events end a refresh, which neither counts nor has a line.
        if self.terminal.speaks_json() || (event.operation, event.stage) != (Doing::Refresh, Stage::Finished) {
            let view = view::event(&event);
            self.done.borrow_mut().count(&view);
            self.show(unit.as_deref(), (&event, &view), elapsed.unwrap_or_default());
        }
        if event.stage == Stage::Started {
            let operation = Operation { start: event, since: Instant::now(), next_reminder: REMIND_EVERY };
            self.under_way.borrow_mut().insert(subject, operation);
        }
    }

    /// The operations that finished since this was last asked.
    pub fn take_summary(&self) -> Summary {
        self.done.take()
    }

    /// Runs `work`, and meanwhile tells of long operations and of an interrupt.
    pub async fn accompany<T>(&self, interrupt: &AtomicBool, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        // Lines wait only while there is work to do, never while a provider or a store is awaited.
        let mut work = std::future::poll_fn(|task| {
            let poll = work.as_mut().poll(task);
            self.terminal.flush();
            poll
        })
        .fuse();
        let mut has_told = false;
        loop {
            futures::select_biased! {
                result = work => return result,
                () = async { Computer.sleep(TICK).await }.fuse() => {}
            }
            if interrupt.load(Ordering::Relaxed) && !std::mem::replace(&mut has_told, true) {
                self.terminal.say("\nStopping once the operations under way end. Another Ctrl-C exits at once.");
            }
            for ((unit, ..), operation) in self.under_way.borrow_mut().iter_mut() {
                if operation.since.elapsed() >= operation.next_reminder {
                    operation.next_reminder += REMIND_EVERY;
                    self.show(
                        unit.as_deref(),
                        (&operation.start, &view::event(&operation.start)),
                        operation.since.elapsed(),
                    );
                }
            }
        }
    }

    fn show(&self, unit: Option<&str>, (event, view): (&Event, &EventView), elapsed: Duration) {
        if self.terminal.speaks_json() {
            let message = Message::event(event, elapsed);
            self.terminal.send(match unit {
                Some(unit) => message.in_unit(unit),
                None => message,
            });
        } else if !self.is_concise {
            let line = text::event(view, elapsed, self.terminal.color);
            match unit {
                Some(unit) if !line.is_empty() => self.terminal.queue(&format!("[{}] {line}", text::printable(unit))),
                _ => self.terminal.queue(&line),
            }
        }
    }
}
