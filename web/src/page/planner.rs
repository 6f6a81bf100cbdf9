//! The page's end of the worker: one job at a time, and a new worker when one hangs or crashes.

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use super::safety::Unfinished;
use crate::protocol::{Job, OwnPack, Reply, Request, wire};

const TIME_LIMIT_SECONDS: u32 = 20;
/// Longer, since it includes downloading the worker.
const START_LIMIT_SECONDS: u32 = 90;

// From web/scripts/start.ts.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = yuba, js_name = startWorker)]
    fn start_worker() -> Result<Worker, JsValue>;
    #[wasm_bindgen(js_namespace = yuba, js_name = keepForOffline)]
    fn keep_for_offline();
}

pub struct Planner {
    on_reply: Callback<Reply>,
    packs: Vec<Rc<OwnPack>>,
    /// Started by the first job, and again by the first one after a crash.
    connection: Option<Connection>,
    /// The job that waits for the worker to load.
    unsent: Option<Job>,
    /// Runs while the worker starts, and while it has a job.
    deadline: Option<Timeout>,
    unfinished: Unfinished,
    has_sent: bool,
    has_planned: bool,
}

struct Connection {
    worker: Worker,
    is_ready: bool,
    /// Whether the worker has the packs as they are now.
    has_packs: bool,
    _listeners: [EventListener; 2],
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Planner {
    /// Whatever arrives at `on_reply` must be shown to [`Planner::note`].
    pub fn new(on_reply: Callback<Reply>) -> Planner {
        Planner {
            on_reply,
            packs: Vec::new(),
            connection: None,
            unsent: None,
            deadline: None,
            unfinished: Unfinished::new(),
            has_sent: false,
            has_planned: false,
        }
    }

    /// For the jobs that start from now on.
    pub fn use_packs(&mut self, packs: &[Rc<OwnPack>]) {
        self.packs = packs.to_vec();
        self.connection.iter_mut().for_each(|connection| connection.has_packs = false);
    }

    /// Whether any job has reached a worker yet.
    pub fn has_sent(&self) -> bool {
        self.has_sent
    }

    pub fn is_busy(&self) -> bool {
        self.unsent.is_some() || self.deadline.is_some()
    }

    pub fn start(&mut self, job: Job) {
        self.unsent = Some(job);
        match &self.connection {
            Some(connection) if connection.is_ready => self.send(),
            Some(_) => {}
            None => {
                self.give_up_after(START_LIMIT_SECONDS, "it had not started");
                self.connection = self.connect();
            }
        }
    }

    /// Abandons the job in hand, if there is one.
    pub fn cancel(&mut self) {
        if self.is_busy() {
            self.disconnect();
        }
    }

    pub fn note(&mut self, reply: &Reply) {
        match (reply, &mut self.connection) {
            (Reply::Ready, Some(connection)) => {
                connection.is_ready = true;
                self.send();
            }
            (Reply::Crashed(_), _) => self.disconnect(),
            _ => {
                self.deadline = None;
                self.unfinished.end();
            }
        }
        // Not sooner, so that nothing competes with the first plan for the network.
        if matches!(reply, Reply::Planned(_)) && !std::mem::replace(&mut self.has_planned, true) {
            keep_for_offline();
        }
    }

    fn disconnect(&mut self) {
        (self.connection, self.unsent, self.deadline) = (None, None, None);
    }

    fn give_up_after(&mut self, seconds: u32, finding: &'static str) {
        let on_reply = self.on_reply.clone();
        let give_up = move || on_reply.emit(Reply::Crashed(format!("{finding} after {seconds} seconds")));
        self.deadline = Some(Timeout::new(seconds * 1000, give_up));
    }

    fn send(&mut self) {
        self.give_up_after(TIME_LIMIT_SECONDS, "it had not finished");
        let (Some(connection), Some(job)) = (&mut self.connection, self.unsent.take()) else { return };
        self.has_sent = true;
        if matches!(job, Job::Plan(..)) {
            self.unfinished.begin();
        }
        let had_packs = std::mem::replace(&mut connection.has_packs, true);
        let packs = (!had_packs).then(|| Request::UsePacks(self.packs.clone()));
        let post = |request: Request| connection.worker.post_message(&wire::encode(&request)?);
        if packs.into_iter().chain([Request::Job(job)]).try_for_each(post).is_err() {
            self.on_reply.emit(Reply::Crashed("the project could not be handed to it".into()));
        }
    }

    fn connect(&self) -> Option<Connection> {
        let Ok(worker) = start_worker() else {
            self.on_reply.emit(Reply::Crashed("this browser would not start it".into()));
            return None;
        };
        let on_reply = self.on_reply.clone();
        let messages = EventListener::new(&worker, "message", move |event| {
            let reply = wire::decode(&event.unchecked_ref::<MessageEvent>().data());
            on_reply.emit(reply.unwrap_or_else(|error| Reply::Crashed(format!("its answer was unreadable: {error}"))));
        });
        let on_reply = self.on_reply.clone();
        let errors = EventListener::new(&worker, "error", move |event| {
            let reason = event.dyn_ref().map_or_else(|| "it could not be loaded".into(), ErrorEvent::message);
            on_reply.emit(Reply::Crashed(reason));
        });
        Some(Connection { worker, is_ready: false, has_packs: false, _listeners: [messages, errors] })
    }
}
