//! The worker: runs the core away from the page, so that typing never waits for a plan.

mod apply;
mod cloud;
mod export;
mod help;
mod import;
mod jobs;
mod lesson;
mod open;
mod order;
mod orphans;
mod packs;
mod plan;
mod record;
mod share;
mod spared;
mod timeline;
mod wording;

use std::rc::Rc;

use futures::StreamExt;
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use yuba_sim::Sandbox;

use crate::protocol::{Reply, Request, wire};

/// Answers the page's jobs from now on, one after another.
pub fn serve() {
    std::panic::set_hook(Box::new(|panic| send(&Reply::Crashed(panic.to_string()))));
    let (inbox, mut messages) = futures::channel::mpsc::unbounded();
    let listener = EventListener::new(&scope(), "message", move |event| {
        inbox.unbounded_send(event.unchecked_ref::<MessageEvent>().data()).ok();
    });
    listener.forget();
    wasm_bindgen_futures::spawn_local(async move {
        // It lives on only for the packs that it has loaded. Each job brings everything else.
        let mut sandbox = Sandbox::new(Rc::new(packs::PagePacks::default()));
        send(&Reply::Ready);
        while let Some(message) = messages.next().await {
            match wire::decode(&message) {
                Ok(Request::UsePacks(own)) => sandbox = Sandbox::new(Rc::new(packs::PagePacks { own })),
                Ok(Request::Job(job)) => send(&jobs::run(&mut sandbox, job).await),
                Err(error) => send(&Reply::Failed(format!("The planner could not read the page's request: {error}"))),
            }
        }
    });
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    let sent = wire::encode(reply).and_then(|value| scope().post_message(&value));
    if let Err(error) = sent {
        // Thrown, it reaches the page as the worker's `error` event.
        wasm_bindgen::throw_val(error);
    }
}
