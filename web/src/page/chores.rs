//! Jobs other than planning that a person can ask for at any moment. Each waits for the worker to be free.

use yuba_report::view::DiagnosticView;

use super::{App, Notice, Stage};
use crate::protocol::{CloudEdit, Job, PackFiles, Script};

pub(super) enum Chore {
    EditCloud { place: String, edit: CloudEdit },
    CheckPacks(PackFiles),
    Study(Script),
    Solve(Script),
    Transfer(Box<crate::protocol::Transfer>),
}

impl App {
    pub(super) fn enqueue(&mut self, chore: Chore) {
        if let (Stage::Unopened(_), Chore::CheckPacks(_)) = (&self.stage, &chore) {
            return self.refuse_packs("Open a scenario before you add a pack.".into());
        }
        self.chores.push_back(chore);
        self.work_if_due();
    }

    pub(super) fn start_chore(&mut self, chore: Chore) {
        match chore {
            Chore::EditCloud { place, edit } => {
                (self.stage, self.notice, self.undo) = (Stage::EditingCloud, None, None);
                self.begin_step(crate::history::Deed::Cloud { place: place.clone(), edit: edit.clone() });
                self.planner.start(Job::EditCloud { world: self.project.world.clone(), place, edit });
            }
            Chore::Transfer(transfer) => {
                self.stage = Stage::Transferring;
                self.planner.start(Job::Transfer(transfer));
            }
            Chore::Study(script) => {
                self.stage = Stage::Playing;
                self.planner.start(Job::Study(script));
            }
            Chore::Solve(script) => {
                self.stage = Stage::Playing;
                self.planner.start(Job::Solve(script));
            }
            Chore::CheckPacks(files) => {
                self.stage = Stage::CheckingPacks;
                self.planner.start(Job::CheckPacks(files));
            }
        }
    }

    pub(super) fn accept_cloud(&mut self, world: String, report: String) {
        self.tell(&report);
        (self.stage, self.failure, self.undo) = (Stage::Editing, None, Some(self.project.clone()));
        self.end_step(&report, world);
        self.save();
    }

    pub(super) fn keep_cloud(&mut self, problems: Vec<DiagnosticView>) {
        (self.stage, self.notice) = (Stage::Editing, Some(Notice::error("The cloud is unchanged.", problems)));
    }
}
