//! How the page's state answers each message.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::html::Scope;
use yuba_report::view::{DiagnosticView, Place};

use super::autosave::Autosave;
use super::planner::Planner;
use super::source::Source;
use super::{App, Chore, Edit, Freshness, Message, Notice, PackMessage, Pane, Reveal, Stage, hint, packs};
use crate::project::{Project, moved};
use crate::protocol::{Job, Planned, Reply};

/// How long typing must pause before the plan follows.
const PAUSE_MILLISECONDS: u32 = 200;
/// A notice has no room for more.
const MAX_SPARED: usize = 3;

impl App {
    pub(super) fn start(link: &Scope<App>) -> App {
        packs::start(link);
        App {
            source: None,
            planner: Planner::new(link.callback(|reply| Message::Worker(Box::new(reply)))),
            chores: Default::default(),
            shelf: Default::default(),
            stage: Stage::Opening,
            project: Rc::default(),
            is_unsaved: false,
            ephemeral: Default::default(),
            undo: None,
            planning: None,
            pause: None,
            latest: None,
            is_outdated: false,
            last_good: None,
            failure: None,
            notice: None,
            open_file: None,
            reveal: None,
            selection: None,
            pane: Pane::Graph,
            menu: None,
        }
    }

    pub(super) fn handle(&mut self, link: &Scope<App>, message: Message) {
        match message {
            Message::Fetched(Ok(job)) => {
                self.planner.cancel();
                self.planner.start(job);
            }
            Message::Fetched(Err(reason)) => self.fail(reason),
            Message::Worker(reply) => self.receive(link, *reply),
            Message::SavedElsewhere(project) if self.stage == Stage::Editing => {
                self.adopt(Rc::new(self.ephemeral.carry_over(&self.project, project)));
            }
            Message::SavedElsewhere(_) => {}
            Message::Edit(edit) => self.edit(link, edit),
            Message::EditCloud { place, edit } => self.enqueue(Chore::EditCloud { place, edit }),
            Message::Packs(message) => self.handle_packs(link, message),
            Message::PlanNow => {
                (self.pause, self.failure) = (None, None);
                self.work_if_due();
            }
            Message::Apply if self.can_apply() => {
                (self.stage, self.notice, self.undo) = (Stage::Applying, None, None);
                self.planner.start(Job::Apply(Project::clone(&self.project)));
            }
            Message::Apply => {}
            Message::Reset => self.open(link),
            Message::StartEmpty => self.start_empty(),
            Message::Undo => {
                if let Some(project) = self.undo.take() {
                    self.notice = None;
                    self.adopt(project);
                    self.save();
                }
            }
            Message::FollowHint => self.follow_hint(link),
            Message::Dismiss => (self.notice, self.undo) = (None, None),
            Message::OpenFile(path) => self.open_file = Some(path),
            Message::GoTo(place) => {
                self.pane = Pane::Editor;
                self.go_to(&place);
            }
            Message::Select(selection, place) => {
                self.selection = Some(selection);
                place.iter().for_each(|place| self.go_to(place));
            }
            Message::ShowPane(pane) => self.pane = pane,
            Message::ShowMenu(menu) => self.menu = menu,
        }
        if let (Some((_, autosave)), Some(path)) = (&self.source, &self.open_file) {
            autosave.save_open_file(path);
        }
    }

    /// The plan to draw.
    pub(super) fn shown(&self) -> (Option<Rc<Planned>>, Freshness) {
        let latest = self.latest.as_ref().map(|(planned, _)| planned);
        let is_broken = self.failure.is_some() || latest.is_some_and(|planned| planned.errored);
        let freshness = match &self.last_good {
            Some(_) if is_broken => Freshness::Stale,
            None if is_broken => Freshness::Partial,
            _ if self.is_planned() && self.stage == Stage::Editing => Freshness::Current,
            _ => Freshness::Pending,
        };
        (self.last_good.as_ref().or(latest).cloned(), freshness)
    }

    /// Those of the newest answer.
    pub(super) fn errors(&self) -> Vec<DiagnosticView> {
        let problems = self.latest.iter().flat_map(|(planned, _)| &planned.stack.diagnostics);
        problems.filter(|problem| problem.is_error).cloned().collect()
    }

    pub(super) fn can_apply(&self) -> bool {
        matches!(self.shown(), (Some(planned), Freshness::Current) if planned.has_changes() || planned.only_records())
            && !self.planner.is_busy()
    }

    /// Whether the latest answer is about the project as it stands.
    pub(super) fn is_planned(&self) -> bool {
        let is_final = !self.is_outdated && self.planning.is_none();
        is_final && self.latest.as_ref().is_some_and(|(_, project)| *project == self.project)
    }

    pub(super) fn is_example(&self) -> bool {
        self.source.as_ref().is_some_and(|(source, _)| source.is_example())
    }

    /// Carries on with saved work, or else opens the scenario.
    pub(super) fn resume(&mut self, link: &Scope<App>) {
        let source = match Source::from_address_bar() {
            Ok(source) => source,
            Err(reason) => return self.fail(reason),
        };
        let autosave = Autosave::new(&source.identity(), link.callback(Message::SavedElsewhere));
        let (saved, open_file) = (autosave.load(), autosave.open_file());
        self.source = Some((source, autosave));
        match saved {
            Ok(Some(project)) => {
                self.tell("This is your work as you left it. Reset starts over.");
                self.open_file = open_file.or_else(|| self.is_example().then(|| hint::FILE.to_owned()));
                self.adopt(Rc::new(project));
            }
            Ok(None) => self.open(link),
            Err(text) => {
                self.notice = Some(Notice::error(text, Vec::new()));
                self.open(link);
            }
        }
    }

    fn open(&mut self, link: &Scope<App>) {
        let Some((source, _)) = &self.source else { return };
        let fetch = source.clone().fetch();
        link.send_future(async { Message::Fetched(fetch.await) });
        self.planner.cancel();
        self.chores.clear();
        (self.stage, self.planning) = (Stage::Opening, None);
    }

    fn start_empty(&mut self) {
        self.tell("This is an empty project, with an empty cloud.");
        self.undo = Some(self.project.clone());
        (self.latest, self.last_good, self.selection, self.pane) = (None, None, None, Pane::Editor);
        self.adopt(Rc::new(Project { files: [("main.tf".into(), String::new())].into(), ..Project::default() }));
        self.reveal = Some(Rc::new(Reveal(0..0)));
        self.save();
    }

    fn receive(&mut self, link: &Scope<App>, reply: Reply) {
        self.planner.note(&reply);
        match reply {
            Reply::Ready => {}
            Reply::Opened { project, first_file, problems } => {
                if *self.project != Project::default() {
                    self.tell("Reset to the start of the scenario.");
                    self.undo = Some(self.project.clone());
                    self.source.iter().for_each(|(_, autosave)| autosave.clear());
                }
                if !problems.is_empty() {
                    self.notice = Some(Notice::error("A step of this scenario failed.", problems));
                }
                (self.latest, self.last_good, self.selection, self.open_file) = (None, None, None, first_file);
                self.adopt(Rc::new(project));
            }
            Reply::Planned(planned) => {
                let planned = Rc::new(planned);
                self.keep_secrets_unsaved(&planned);
                if !planned.errored {
                    self.last_good = Some(planned.clone());
                }
                self.latest = self.planning.take().map(|project| (planned, project));
            }
            Reply::Applied { world, summary, spared, problems } => {
                let is_error = problems.iter().any(|problem| problem.is_error);
                let outcome = if is_error { "The apply stopped early" } else { "Applied" };
                let (added, changed, destroyed) = (summary.add, summary.change, summary.destroy);
                let mut text = format!("{outcome}: {added} added, {changed} changed, {destroyed} destroyed.");
                if !is_error && self.last_good.as_ref().is_some_and(|planned| planned.deferred() > 0) {
                    text.push_str(" What was deferred is now planned again.");
                }
                if !spared.is_empty() {
                    text.push_str(" That is less than planned, since a plan assumes that unknown values will differ.");
                    text.extend(spared.iter().take(MAX_SPARED).map(|sentence| format!("\n{sentence}")));
                }
                if spared.len() > MAX_SPARED {
                    text.push_str(&format!("\nAnd {} more.", spared.len() - MAX_SPARED));
                }
                let problems = problems.into_iter().filter(|problem| problem.is_error).collect();
                (self.stage, self.notice) = (Stage::Editing, Some(Notice { is_error, text, problems }));
                Rc::make_mut(&mut self.project).world = world;
                self.save();
            }
            Reply::CloudEdited { world, report } => self.accept_cloud(world, report),
            Reply::CloudRefused(problems) => self.keep_cloud(problems),
            Reply::PacksChecked(checked) => {
                self.stage = Stage::Editing;
                self.handle_packs(link, PackMessage::Checked(checked));
            }
            Reply::Failed(reason) => self.fail(reason),
            Reply::Crashed(reason) => {
                self.fail(format!("The planner was stopped: {reason}. Your text is safe, and an edit restarts it."));
            }
        }
        self.work_if_due();
    }

    fn fail(&mut self, reason: String) {
        if self.stage == Stage::Opening && *self.project == Project::default() {
            self.stage = Stage::Unopened(reason);
        } else if self.stage == Stage::CheckingPacks {
            self.stage = Stage::Editing;
            self.refuse_packs(reason);
        } else if self.stage != Stage::Editing {
            self.stage = Stage::Editing;
            self.notice = Some(Notice::error(reason, Vec::new()));
        } else if self.planning.take().is_none_or(|project| project == self.project) {
            // Had the text changed meanwhile, the new text would deserve its own try.
            self.failure = Some(reason);
        }
    }

    /// Gives a free worker the next chore, or else the next plan.
    pub(super) fn work_if_due(&mut self) {
        if self.stage != Stage::Editing || self.planner.is_busy() {
            return;
        }
        if let Some(chore) = self.chores.pop_front() {
            self.start_chore(chore);
        } else if self.pause.is_none() && self.failure.is_none() && !self.is_planned() {
            (self.planning, self.is_outdated) = (Some(self.project.clone()), false);
            self.planner.start(Job::Plan(Project::clone(&self.project)));
        }
    }

    /// Takes another project in this one's place.
    fn adopt(&mut self, project: Rc<Project>) {
        (self.project, self.stage, self.failure) = (project, Stage::Editing, None);
        self.keep_a_file_open();
        self.work_if_due();
    }

    fn edit(&mut self, link: &Scope<App>, edit: Edit) {
        // Undoing after further edits would lose those.
        self.undo = None;
        self.notice.take_if(|notice| !notice.is_error);
        if let Edit::Delete(path) = &edit {
            self.tell(format!("Deleted {path}."));
            self.undo = Some(self.project.clone());
        }
        let project = Rc::make_mut(&mut self.project);
        match edit {
            Edit::Text { path, text } => _ = project.files.insert(path, text),
            Edit::Variable { name, value } if value.is_empty() => _ = project.variables.remove(&name),
            Edit::Variable { name, value } => _ = project.variables.insert(name, value),
            Edit::Proposals(proposals) => project.proposals = proposals,
            Edit::AddFile(path) => {
                project.files.entry(path.clone()).or_default();
                (self.open_file, self.reveal) = (Some(path), Some(Rc::new(Reveal(0..0))));
            }
            Edit::AddFolder(path) => _ = project.added_folders.insert(path),
            Edit::Rename { from, to } => {
                project.rename(&from, &to);
                self.open_file = self.open_file.as_ref().map(|path| moved(path, &from, &to));
            }
            Edit::Delete(path) => project.delete(&path),
        }
        self.keep_a_file_open();
        self.save();
        let link = link.clone();
        self.pause = Some(Timeout::new(PAUSE_MILLISECONDS, move || link.send_message(Message::PlanNow)));
    }

    fn follow_hint(&mut self, link: &Scope<App>) {
        if let Some(value) = self.project.variables.get(hint::VARIABLE).map(|value| hint::next_value(value)) {
            self.edit(link, Edit::Variable { name: hint::VARIABLE.into(), value: value.clone() });
            return self
                .tell(format!("The range is now {value}, under Variables: a value there overrides the file's."));
        }
        let (Some((range, next)), Some(text)) = (hint::next_range(&self.project), self.project.files.get(hint::FILE))
        else {
            return;
        };
        let mut text = text.clone();
        text.replace_range(range.clone(), &next);
        self.edit(link, Edit::Text { path: hint::FILE.into(), text });
        self.open_file = Some(hint::FILE.into());
        self.reveal = Some(Rc::new(Reveal(range.start as u32..(range.start + next.len()) as u32)));
    }

    fn go_to(&mut self, place: &Place) {
        if self.project.files.contains_key(&place.file) {
            self.open_file = Some(place.file.clone());
            self.reveal = Some(Rc::new(Reveal(place.start..place.end)));
        }
    }

    fn keep_a_file_open(&mut self) {
        let files = &self.project.files;
        if !self.open_file.as_ref().is_some_and(|path| files.contains_key(path)) {
            self.open_file = files.keys().find(|path| path.ends_with(".tf")).or(files.keys().next()).cloned();
            self.reveal = None;
        }
    }

    pub(super) fn save(&mut self) {
        let project = self.ephemeral.storable(&self.project);
        self.is_unsaved = !self.source.as_ref().is_some_and(|(_, autosave)| autosave.save(&project));
    }

    /// A value may have been saved before its variable was known to be ephemeral.
    fn keep_secrets_unsaved(&mut self, planned: &Planned) {
        self.ephemeral.release(&planned.variables, &self.project);
        if self.ephemeral.learn(&planned.variables)
            && let Some((_, autosave)) = &self.source
            && let Ok(Some(saved)) = autosave.load()
        {
            autosave.save(&self.ephemeral.storable(&saved));
        }
    }

    pub(super) fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { is_error: false, text: text.into(), problems: Vec::new() });
    }
}
