//! Looks back through the project's history. The past is drawn from replays, and the project is never touched.

mod bar;
mod moment;

use std::collections::HashMap;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::html::Scope;

use super::{App, Message, Notice, Stage};
use crate::Project;
use crate::history::{Deed, Step};
use crate::protocol::{Chapter, Job};
use moment::Moment;

pub(super) use moment::plan_in_brief;

const BEAT_MILLISECONDS: u32 = 900;

pub enum TimelineMessage {
    /// By so many moments, forward or back.
    Move(isize),
    /// The whole part is a step, and the fraction is how far into it. Past the last step is the present.
    Seek(f64),
    PlayOrPause,
    Beat,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The step that the worker is carrying out. It joins the history if it succeeds.
    underway: Option<Step>,
    visit: Option<Visit>,
    /// The step that the worker is replaying, and of which project.
    replaying: Option<(usize, Rc<Project>)>,
}

/// A stay in the past.
struct Visit {
    /// The project and the open file to come back to.
    present: (Rc<Project>, Option<String>),
    chapters: HashMap<usize, Rc<Chapter>>,
    /// As in [`TimelineMessage::Seek`].
    position: f64,
    /// The moves that wait for a replay, which tells how many moments a step has.
    owed: isize,
    /// The last that could be drawn.
    moment: Option<Rc<Moment>>,
    beat: Option<Timeout>,
}

impl App {
    pub(super) fn past(&self) -> Option<&Moment> {
        self.timeline.visit.as_ref()?.moment.as_deref()
    }

    /// Whether the step to show is still to be replayed.
    pub(super) fn is_replaying(&self) -> bool {
        self.timeline.visit.as_ref().is_some_and(|visit| !visit.chapters.contains_key(&(visit.position as usize)))
    }

    /// Remembers what the worker is about to do.
    pub(super) fn begin_step(&mut self, mut deed: Deed) {
        let project = self.ephemeral.storable(&self.project);
        if let Deed::Apply(bindings) = &mut deed {
            let typed = Project { variables: std::mem::take(bindings), ..Project::default() };
            *bindings = self.ephemeral.storable(&typed).variables;
        }
        self.timeline.underway = Some(project.step("Apply".into(), deed));
    }

    /// Takes the world that the step led to.
    pub(super) fn end_step(&mut self, caption: &str, world: String) {
        if let Some(step) = self.timeline.underway.take() {
            let caption = caption.trim_end_matches('.').to_owned();
            Rc::make_mut(&mut self.project).advance(Step { caption, ..step }, world);
        }
    }

    /// Whether the message would change the project from a view of its past. If so, it says why nothing happens.
    pub(super) fn refuses_in_the_past(&mut self, message: &Message) -> bool {
        let changes = matches!(message, Message::Edit(_) | Message::EditCloud { .. } | Message::Apply);
        let refuses = changes && self.timeline.visit.is_some();
        if refuses {
            let text = "The past cannot be changed. Choose Now on the timeline first.";
            self.notice = Some(Notice::new(false, text, Vec::new()));
        } else if matches!(message, Message::FollowHint) {
            self.return_to_present();
        }
        refuses
    }

    /// Ends the visit when another project has taken this one's place.
    pub(super) fn follow_project(&mut self) {
        self.timeline.replaying.take_if(|_| !self.planner.is_busy());
        let is_left = |visit: &mut Visit| !Rc::ptr_eq(&visit.present.0, &self.project) || self.stage == Stage::Opening;
        if self.timeline.visit.take_if(is_left).is_some() {
            self.keep_a_file_open();
        }
    }

    fn return_to_present(&mut self) {
        if let Some(visit) = self.timeline.visit.take() {
            (self.open_file, self.reveal) = (visit.present.1, None);
            self.notice.take_if(|notice| !notice.is_error && self.undo.is_none());
        }
    }

    pub(super) fn handle_timeline(&mut self, link: &Scope<App>, message: TimelineMessage) {
        let end = self.project.history.steps.len() as f64;
        if self.stage != Stage::Editing || end == 0.0 {
            return;
        }
        let visit = self.timeline.visit.get_or_insert_with(|| Visit {
            present: (self.project.clone(), self.open_file.clone()),
            chapters: HashMap::new(),
            position: end,
            owed: 0,
            moment: None,
            beat: None,
        });
        let (link, was_playing) = (link.clone(), visit.beat.take().is_some());
        let beat = || Timeout::new(BEAT_MILLISECONDS, move || link.send_message(TimelineMessage::Beat));
        let is_at_end = visit.moment.as_ref().is_some_and(|at| at.is_last() && at.step as f64 + 1.0 == end);
        match message {
            TimelineMessage::Move(by) => visit.owed += by,
            TimelineMessage::Seek(position) => (visit.position, visit.owed) = (position.max(0.0), 0),
            TimelineMessage::PlayOrPause if was_playing => {}
            TimelineMessage::PlayOrPause => {
                if is_at_end || visit.position >= end {
                    visit.position = end - 1.0;
                }
                visit.beat = Some(beat());
            }
            TimelineMessage::Beat if is_at_end || !was_playing => {}
            TimelineMessage::Beat => {
                visit.owed = visit.chapters.contains_key(&(visit.position as usize)).into();
                visit.beat = Some(beat());
            }
        }
        self.travel();
        self.work_if_due();
    }

    /// Makes the moves that are owed, as far as the steps have been replayed.
    fn travel(&mut self) {
        let Some(visit) = &mut self.timeline.visit else { return };
        let end = self.project.history.steps.len();
        loop {
            let step = (visit.position as usize).min(end);
            let (index, count) = match visit.chapters.get(&step).map(|chapter| moment::count(chapter)) {
                Some(count) => ((visit.position.fract() * count as f64) as usize, count),
                None if step < end => return,
                None if visit.owed >= 0 => return self.return_to_present(),
                None => (0, 1),
            };
            let direction = if (step, index) == (0, 0) { visit.owed.signum().max(0) } else { visit.owed.signum() };
            visit.owed = if direction == 0 { 0 } else { visit.owed - direction };
            let next = match direction {
                // A presentation goes into an apply, which then plays by itself, or else to either end of it.
                1 if self.presentation.is_some() && index > 0 => Some((index + 1).max(count - 1)),
                -1 if self.presentation.is_some() && index > 0 => Some(0),
                _ => index.checked_add_signed(direction),
            };
            visit.position = match next {
                None => step as f64 - 1e-9,
                Some(next) if next == count => step as f64 + 1.0,
                Some(next) if direction != 0 => step as f64 + (next as f64 + 0.5) / count as f64,
                Some(_) => {
                    let moment = Moment::of(&self.project, step, &visit.chapters[&step], index);
                    if visit.moment.is_none() {
                        // It speaks of the present.
                        self.notice.take_if(|notice| !notice.is_error && self.undo.is_none());
                    }
                    if visit.moment.as_ref().is_none_or(|shown| shown.step != step) {
                        self.open_file = moment.file_to_open(self.open_file.take());
                    }
                    visit.moment = Some(Rc::new(moment));
                    return;
                }
            };
        }
    }

    /// For a free worker. Answers whether it got a job.
    pub(super) fn replay_if_due(&mut self) -> bool {
        let Some(visit) = &self.timeline.visit else { return false };
        let step = visit.position as usize;
        if visit.chapters.contains_key(&step) {
            return false;
        }
        let kept = self.ephemeral.storable(&self.project).variables;
        let ephemeral = self.project.variables.clone().into_iter().filter(|(name, _)| !kept.contains_key(name));
        self.timeline.replaying = Some((step, self.project.clone()));
        self.planner.start(Job::Replay {
            project: Project::clone(&self.project),
            step,
            ephemeral: ephemeral.collect(),
        });
        true
    }

    pub(super) fn accept_chapter(&mut self, chapter: Chapter) {
        if let (Some((step, project)), Some(visit)) = (self.timeline.replaying.take(), &mut self.timeline.visit)
            && Rc::ptr_eq(&project, &visit.present.0)
        {
            visit.chapters.insert(step, Rc::new(chapter));
            self.travel();
        }
    }

    /// Whether it was a replay that failed.
    pub(super) fn fail_replay(&mut self, reason: &str) -> bool {
        let was_replay = self.timeline.replaying.take().is_some() && self.stage == Stage::Editing;
        if was_replay {
            self.return_to_present();
            self.notice = Some(Notice::error(format!("That step cannot be replayed. {reason}"), Vec::new()));
        }
        was_replay
    }
}

impl From<TimelineMessage> for Message {
    fn from(message: TimelineMessage) -> Message {
        Message::Timeline(message)
    }
}
