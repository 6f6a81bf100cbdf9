//! Works on each unit after those that it turns out to need. A unit that reads a sibling's state finds that out
//! halfway through its plan, so it is suspended while the sibling is worked on. Nothing recurses, however long the chain.

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::future::{Either, LocalBoxFuture, select};
use yuba_lang::{Diagnostic, Span};
use yuba_value::Str;

/// How a unit asks for another to be done first.
#[derive(Clone)]
pub struct Waiter(mpsc::UnboundedSender<Request>);

struct Request {
    upstream: usize,
    span: Option<Span>,
    reply: oneshot::Sender<Result<(), Diagnostic>>,
}

/// A unit that has started.
struct Frame<'a, T> {
    unit: usize,
    work: LocalBoxFuture<'a, T>,
    requests: mpsc::UnboundedReceiver<Request>,
    waits_for: Option<Request>,
}

#[derive(Clone, Copy)]
enum Stage {
    Waiting,
    /// With its place among the frames.
    Started(usize),
    Done,
}

impl Waiter {
    /// Fails when that would close a cycle. `span` is where the need is written.
    pub async fn wait_for(&self, upstream: usize, span: Option<Span>) -> Result<(), Diagnostic> {
        let (reply, answer) = oneshot::channel();
        self.0.unbounded_send(Request { upstream, span, reply }).ok();
        answer.await.unwrap_or(Ok(()))
    }
}

/// The results, in the order in which the units finished.
pub async fn run<'a, T>(names: &[Str], work: impl Fn(usize, Waiter) -> LocalBoxFuture<'a, T>) -> Vec<T> {
    let mut stages = vec![Stage::Waiting; names.len()];
    let mut frames: Vec<Frame<T>> = Vec::new();
    let mut results = Vec::new();
    let start = |unit| {
        let (sender, requests) = mpsc::unbounded();
        Frame { unit, work: work(unit, Waiter(sender)), requests, waits_for: None }
    };
    for first in 0..names.len() {
        if let Stage::Waiting = stages[first] {
            stages[first] = Stage::Started(0);
            frames.push(start(first));
        }
        while let Some(frame) = frames.last_mut() {
            if let Some(request) = frame.waits_for.take() {
                request.reply.send(Ok(())).ok();
            }
            let request = match select(&mut frame.work, frame.requests.next()).await {
                Either::Right((Some(request), _)) => request,
                finished => {
                    results.push(match finished {
                        Either::Left((result, _)) => result,
                        Either::Right((_, rest)) => rest.await,
                    });
                    stages[frame.unit] = Stage::Done;
                    frames.pop();
                    continue;
                }
            };
            let upstream = request.upstream;
            match stages[upstream] {
                Stage::Done => frame.waits_for = Some(request),
                Stage::Waiting => {
                    frame.waits_for = Some(request);
                    stages[upstream] = Stage::Started(frames.len());
                    frames.push(start(upstream));
                }
                Stage::Started(place) => {
                    let cycle = cycle(names, &frames[place..], &request);
                    request.reply.send(Err(cycle)).ok();
                }
            }
        }
    }
    results
}

fn cycle<T>(names: &[Str], frames: &[Frame<T>], closing: &Request) -> Diagnostic {
    let way: Vec<_> = frames.iter().map(|frame| frame.unit).chain([closing.upstream]).map(|i| &*names[i]).collect();
    let cycle = Diagnostic::error("Cycle between units")
        .or_at(closing.span.as_ref())
        .detail(format!("Each of these needs the next to be applied first: {}.", way.join(" → ")))
        .help("Move what they share into a unit of its own.");
    frames.iter().fold(cycle, |cycle, frame| match &frame.waits_for {
        Some(Request { span: Some(span), upstream, .. }) => {
            cycle.label(span, format!("{} needs {}", names[frame.unit], names[*upstream]))
        }
        _ => cycle,
    })
}
