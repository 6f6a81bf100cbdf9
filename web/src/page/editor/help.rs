//! The line to a second worker, which answers the editor and the console so that no plan ever waits for them.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use futures::channel::{mpsc, oneshot};
use futures::{FutureExt, StreamExt};
use yew::Callback;

use crate::Project;
use crate::page::planner::Planner;
use crate::protocol::{Answer, Inquiry, Job, OwnPack, Question, Reply};

enum Errand {
    UsePacks(Vec<Rc<OwnPack>>),
    Ask(Box<Inquiry>, oneshot::Sender<Result<Answer, String>>),
}

#[derive(Default)]
struct Subject {
    project: Rc<Project>,
    last_good: Option<Rc<Project>>,
    may_plan: bool,
}

/// The worker starts with the first question.
#[derive(Clone)]
pub(in crate::page) struct Help {
    errands: mpsc::UnboundedSender<Errand>,
    subject: Rc<RefCell<Subject>>,
}

impl PartialEq for Help {
    fn eq(&self, other: &Help) -> bool {
        Rc::ptr_eq(&self.subject, &other.subject)
    }
}

impl Default for Help {
    fn default() -> Help {
        let (errands, inbox) = mpsc::unbounded();
        wasm_bindgen_futures::spawn_local(serve(inbox));
        Help { errands, subject: Rc::default() }
    }
}

impl Help {
    pub fn use_packs(&self, packs: &[Rc<OwnPack>]) {
        self.errands.unbounded_send(Errand::UsePacks(packs.to_vec())).ok();
    }

    /// Later questions are about `project`. `good` is one that has just planned without errors.
    pub(super) fn follow(&self, project: &Rc<Project>, good: Option<&Rc<Project>>, may_plan: bool) {
        let mut subject = self.subject.borrow_mut();
        (subject.project, subject.may_plan) = (project.clone(), may_plan);
        subject.last_good = good.cloned().or(subject.last_good.take());
    }

    /// Fails with a sentence that says why.
    pub(super) async fn ask(&self, question: Question) -> Result<Answer, String> {
        let inquiry = {
            let Subject { project, last_good, may_plan } = &*self.subject.borrow();
            if !may_plan && matches!(question, Question::Evaluate { .. }) {
                return Err("Nothing is planned yet, so there are no values to read.".into());
            }
            let last_good = last_good.as_ref().map(|good| good.files.clone());
            Inquiry { project: Project::clone(project), last_good, may_plan: *may_plan, question }
        };
        let (sender, answer) = oneshot::channel();
        self.errands.unbounded_send(Errand::Ask(Box::new(inquiry), sender)).ok();
        answer.await.unwrap_or_else(|_| Err("The evaluator is not running.".into()))
    }
}

async fn serve(errands: mpsc::UnboundedReceiver<Errand>) {
    let mut errands = errands.peekable();
    let (sender, mut replies) = mpsc::unbounded();
    let mut worker = Planner::new(Callback::from(move |reply| _ = sender.unbounded_send(reply)));
    while let Some(errand) = errands.next().await {
        let (inquiry, asker) = match errand {
            // Each hover takes a plan. One with an errand behind it has been left by the pointer.
            Errand::Ask(inquiry, _)
                if matches!(inquiry.question, Question::Hover(_))
                    && Pin::new(&mut errands).peek().now_or_never().is_some() =>
            {
                continue;
            }
            Errand::Ask(inquiry, asker) => (inquiry, asker),
            Errand::UsePacks(packs) => {
                worker.use_packs(&packs);
                continue;
            }
        };
        worker.start(Job::Help(inquiry));
        while let Some(reply) = replies.next().await {
            worker.note(&reply);
            let answer = match reply {
                Reply::Helped(answer) => Ok(answer),
                Reply::Failed(reason) => Err(reason),
                Reply::Crashed(reason) => Err(format!("The evaluator was stopped: {reason}.")),
                _ => continue,
            };
            asker.send(answer).ok();
            break;
        }
    }
}
