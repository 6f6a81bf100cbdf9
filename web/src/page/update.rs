//! Hands each message, and each of the worker's replies, to the module that answers it.

use yew::html::Scope;

use super::{App, Chore, Message, Notice, PackMessage, Pane, Stage};
use crate::Project;
use crate::protocol::Reply;

impl App {
    pub(super) fn handle(&mut self, link: &Scope<App>, message: Message) {
        if self.refuses_in_the_past(&message) {
            return;
        }
        match message {
            Message::Fetched(Ok(job)) => {
                self.planner.cancel();
                self.planner.start(job);
            }
            Message::Fetched(Err(reason)) => self.fail(reason),
            Message::Worker(reply) => self.receive(link, *reply),
            Message::SavedElsewhere(project) => self.follow_other_tab(project),
            Message::ResumePlanning => self.resume_planning(),
            Message::Edit(edit) => self.edit(link, edit),
            Message::EditCloud { place, edit } => self.enqueue(Chore::EditCloud { place, edit }),
            Message::Packs(message) => self.handle_packs(link, message),
            Message::Import(message) => self.handle_import(link, message),
            Message::PlanNow => {
                (self.pause, self.failure) = (None, None);
                self.work_if_due();
            }
            Message::Timeline(message) => self.handle_timeline(link, message),
            Message::Present(message) => self.handle_present(link, message),
            Message::Lesson(message) => self.handle_lesson(link, message),
            Message::Course(message) => self.handle_course(message),
            Message::TogglePin => self.toggle_pin(),
            Message::Apply => self.apply(),
            Message::Binding(message) => self.handle_binding(message),
            Message::Reset => self.open(link),
            Message::StartEmpty => self.start_empty(),
            Message::BringBack(time) => self.bring_back(time),
            Message::ForgetReplaced => self.forget_replaced(),
            Message::Undo => self.undo(),
            Message::FollowHint => self.follow_hint(link),
            Message::Dismiss => (self.notice, self.undo) = (None, None),
            Message::OpenFile(path) => self.open_file = Some(path),
            Message::GoTo(place) => {
                self.pane = Pane::Editor;
                self.go_to(&place);
            }
            Message::Select(selection, place) => {
                self.select_block(&selection);
                place.iter().for_each(|place| self.go_to(place));
            }
            Message::Why(message) => self.handle_why(message),
            Message::ShowPane(pane) => self.pane = pane,
            Message::ShowMenu(Some(super::Menu::Learn)) => self.show_courses(link),
            Message::ShowMenu(menu) => self.menu = menu,
        }
        self.follow_project();
        if let (Some((_, autosave)), Some(path)) = (&self.source, &self.open_file) {
            autosave.save_open_file(path);
        }
    }

    fn receive(&mut self, link: &Scope<App>, reply: Reply) {
        self.planner.note(&reply);
        match reply {
            Reply::Ready | Reply::Helped(_) => {}
            Reply::Opened { project, first_file, problems, brief } => {
                self.accept_brief(link, brief);
                self.accept_scenario(project, first_file, problems);
            }
            Reply::Studied(brief) => {
                self.stage = Stage::Editing;
                self.accept_brief(link, brief);
            }
            Reply::Solved(project, problems) => self.accept_solution(project, problems),
            Reply::LinkOpened(project, viewpoint) => self.open_link(project, viewpoint),
            Reply::Shared(outcome) => self.accept_link(outcome),
            Reply::Exported(exported) => self.accept_export(exported),
            Reply::Planned(planned) => self.accept_plan(planned),
            Reply::Pinned(planned) => self.accept_pinned(planned),
            Reply::Replayed(chapter) => self.accept_chapter(chapter),
            Reply::Applied(applied) => self.accept_outcome(applied),
            Reply::CloudEdited { world, report } => self.accept_cloud(world, report),
            Reply::CloudRefused(problems) => self.keep_cloud(problems),
            Reply::PacksChecked(checked) => {
                self.stage = Stage::Editing;
                self.handle_packs(link, PackMessage::Checked(checked));
            }
            Reply::Transferred(transferred) => self.accept_transfer(transferred),
            Reply::Failed(reason) => self.fail(reason),
            Reply::Crashed(reason) => {
                self.fail(format!("The planner was stopped: {reason}. Your text is safe, and an edit restarts it."));
            }
        }
        self.work_if_due();
    }

    pub(super) fn fail(&mut self, reason: String) {
        if self.fail_replay(&reason) || self.fail_pinned(&reason) {
            return;
        }
        if self.stage == Stage::Opening && *self.project == Project::default() {
            self.stage = Stage::Unopened(reason);
        } else if self.stage == Stage::Transferring {
            self.stage = Stage::Editing;
            self.refuse_import(reason);
        } else if self.stage == Stage::CheckingPacks {
            self.stage = Stage::Editing;
            self.refuse_packs(reason);
        } else if self.stage != Stage::Editing {
            self.stop_awaiting_lesson();
            self.stage = Stage::Editing;
            self.notice = Some(Notice::error(reason, Vec::new()));
        } else if self.planning.take().is_none_or(|project| project == self.project) {
            // Had the text changed meanwhile, the new text would deserve its own try.
            self.failure = Some(reason);
        }
    }

    pub(super) fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::new(false, text, Vec::new()));
    }
}
