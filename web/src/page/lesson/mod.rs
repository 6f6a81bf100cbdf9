//! The open scenario's lesson, or its text if it only has a title: what it asks, and how far the learner is.

mod panel;
mod prediction;
pub(super) mod progress;
mod text;

use std::rc::Rc;

use yew::html::Scope;
use yuba_report::view::DiagnosticView;

use super::{App, Chore, Message, Notice, Pane, Stage};
use crate::Project;
use crate::protocol::{Brief, Exam, Exercise, Job, Prediction, Script, Verdict};
use progress::Progress;

pub enum LessonMessage {
    /// The scenario behind work that was resumed.
    Fetched(Result<Job, String>),
    Pick {
        address: String,
        action: String,
    },
    Reveal,
    NextHint,
    LoadSolution,
    StartAgain,
    Fold(bool),
}

#[derive(Default)]
pub(super) struct Lesson {
    brief: Option<Brief>,
    progress: Progress,
    /// Set from when saved work is resumed until its scenario has been read.
    is_awaited: bool,
    is_folded: bool,
    /// Counts fresh starts. Each draws the panel anew, so that no pick or open solution is left over.
    attempt: usize,
}

impl App {
    /// Of a scenario with something to read, unless it is embedded.
    fn brief(&self) -> Option<&Brief> {
        let has_text = |brief: &&Brief| brief.title.is_some() || brief.lesson.is_some();
        self.lesson.brief.as_ref().filter(has_text).filter(|_| self.embed.is_none())
    }

    pub(super) fn scenario_title(&self) -> Option<String> {
        self.brief()?.title.clone()
    }

    /// The project's own, or else that of the scenario that it came from.
    pub(super) fn project_title(&self) -> Option<&str> {
        let (own, text) = self.project.titled();
        own.or_else(|| self.lesson.brief.as_ref().filter(|brief| brief.prose.trim() == text)?.title.as_deref())
    }

    fn exercise(&self) -> Option<&Exercise> {
        self.brief()?.lesson.as_ref()
    }

    fn prediction(&self) -> Option<&Prediction> {
        self.exercise()?.prediction.as_ref()
    }

    fn is_predicting(&self) -> bool {
        self.prediction().is_some() && self.lesson.progress.is_predicting
    }

    /// What the panel and its tab are called, if there is one.
    pub(super) fn panel_name(&self) -> Option<&'static str> {
        self.brief()
            .filter(|_| self.presentation.is_none())
            .map(|brief| if brief.lesson.is_some() { "Lesson" } else { "About" })
    }

    pub(super) fn exam(&self) -> Option<Rc<Exam>> {
        self.exercise().map(|exercise| exercise.exam.clone())
    }

    /// Whether the plan is kept from a learner who has yet to predict it.
    pub(super) fn is_veiled(&self) -> bool {
        let asks = self.prediction().is_some() || self.lesson.is_awaited;
        let is_at_work = self.embed.is_none() && self.presentation.is_none() && self.past().is_none();
        asks && self.lesson.progress.is_predicting && is_at_work
    }

    /// Those of the newest plan, one for each goal.
    fn verdicts(&self) -> &[Verdict] {
        self.latest.as_ref().filter(|_| self.failure.is_none()).map_or(&[], |(planned, _)| &planned.verdicts)
    }

    fn is_solved(&self) -> bool {
        !self.is_predicting() && !self.verdicts().is_empty() && self.verdicts().iter().all(|verdict| verdict.is_met)
    }

    /// Saved work holds no lesson, so that a teacher's corrections reach those who have begun.
    pub(super) fn resume_lesson(&mut self, link: &Scope<App>) {
        let Some((source, _)) = self.source.as_ref().filter(|_| !self.is_from_link()) else { return };
        (self.lesson.progress, self.lesson.is_awaited) = (Progress::load(&source.identity()).unwrap_or_default(), true);
        let fetch = source.clone().fetch();
        link.send_future(async { Message::Lesson(LessonMessage::Fetched(fetch.await)) });
    }

    pub(super) fn accept_brief(&mut self, link: &Scope<App>, mut brief: Brief) {
        let opens_on_comparison = brief.pin.is_some() && brief.lesson.is_none();
        brief.pin.take().into_iter().for_each(|pin| self.pin_from_scenario(pin));
        let is_first = self.lesson.brief.replace(brief).is_none();
        self.lesson.is_awaited = false;
        if self.brief().is_none() {
            return;
        }
        if is_first {
            self.pane = if opens_on_comparison { Pane::Plan } else { Pane::Lesson };
            self.load_courses(link);
        }
        if self.exercise().is_some() {
            let saved = self.source.as_ref().and_then(|(source, _)| Progress::load(&source.identity()));
            let fresh = Progress { is_predicting: self.prediction().is_some(), ..Progress::default() };
            self.lesson.progress = saved.unwrap_or(fresh);
            // A plan that was started before now is not judged.
            self.is_outdated = true;
            self.save_progress();
        }
    }

    pub(super) fn accept_solution(&mut self, project: Project, problems: Vec<DiagnosticView>) {
        self.tell("This is the solution.");
        if !problems.is_empty() {
            self.notice = Some(Notice::error("This is the solution. One of its steps failed.", problems));
        }
        self.keep_replaced("the solution");
        let edited = project.files.iter().find(|(path, text)| self.project.files.get(*path) != Some(text));
        self.open_file = edited.map(|(path, _)| path.clone()).or(self.open_file.take());
        (self.latest, self.last_good, self.selection, self.pane) = (None, None, None, Pane::Editor);
        self.adopt(Rc::new(project));
        self.save();
    }

    /// After each plan. A tick stays, whatever is tried afterwards.
    pub(super) fn note_progress(&mut self) {
        if self.is_solved() && !std::mem::replace(&mut self.lesson.progress.is_done, true) {
            self.save_progress();
        }
    }

    fn save_progress(&self) {
        self.source.iter().for_each(|(source, _)| self.lesson.progress.save(&source.identity()));
    }

    pub(super) fn handle_lesson(&mut self, link: &Scope<App>, message: LessonMessage) {
        let progress = &mut self.lesson.progress;
        match message {
            LessonMessage::Fetched(fetched) => return self.study(fetched),
            LessonMessage::Fold(is_folded) => return self.lesson.is_folded = is_folded,
            LessonMessage::Pick { address, action } => _ = progress.picks.insert(address, action),
            LessonMessage::Reveal => progress.is_predicting = false,
            LessonMessage::NextHint => progress.hints += 1,
            LessonMessage::LoadSolution => {
                let exam = self.exam().filter(|_| self.stage == Stage::Editing);
                exam.into_iter().for_each(|exam| self.enqueue(Chore::Solve(exam.script.clone())));
            }
            LessonMessage::StartAgain => {
                let (is_done, is_predicting) = (progress.is_done, self.prediction().is_some());
                self.lesson.progress = Progress { is_done, is_predicting, ..Progress::default() };
                self.lesson.attempt += 1;
                self.open(link);
            }
        }
        self.note_progress();
        self.save_progress();
    }

    fn study(&mut self, fetched: Result<Job, String>) {
        match fetched {
            // Reset has read it meanwhile, or is about to.
            _ if self.lesson.brief.is_some() || self.stage == Stage::Opening => {}
            Ok(Job::Open { name, text }) if has_brief(&name, &text) => {
                self.enqueue(Chore::Study(Script { name, text }))
            }
            Err(reason) if self.source.as_ref().is_some_and(|(it, _)| Progress::load(&it.identity()).is_some()) => {
                self.lesson.is_awaited = false;
                self.notice =
                    Some(Notice::error(format!("Your work is here, but not its lesson. {reason}"), Vec::new()));
            }
            _ => self.lesson.is_awaited = false,
        }
    }

    /// When the worker could not read the scenario.
    pub(super) fn stop_awaiting_lesson(&mut self) {
        self.lesson.is_awaited = false;
    }
}

/// Whether it is worth playing the scenario again. The worker reports one that has become malformed.
fn has_brief(name: &str, text: &str) -> bool {
    yuba_sim::Scenario::parse(name, text)
        .map_or(true, |it| it.title.is_some() || it.lesson.is_some() || it.pin.is_some())
}
