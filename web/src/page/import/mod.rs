//! Bring your own: a folder or a zip takes the project's place, a real plan is viewed, and the project is downloaded.

mod browser;
mod dialogs;
mod record;
mod report;
mod viewer;

use std::rc::Rc;

use yew::html::Scope;

use super::{App, Chore, Message, Notice, PackMessage, Stage};
use crate::protocol::{Planned, Recording, Texts, Transfer, Transferred};
use browser::{Folder, Offer, Skipped};

pub(super) use browser::Listing;

const DOWNLOAD_NAME: &str = "yuba-project";

#[derive(Default)]
pub(super) struct Import {
    dialog: Option<Purpose>,
    progress: Progress,
    /// A real plan and its file's name. It covers the project, and is never saved.
    viewed: Option<(String, Rc<Planned>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Download,
    Record,
}

#[derive(Default)]
enum Progress {
    #[default]
    Idle,
    Reading,
    /// Whether its statefiles are wanted.
    Asking(Folder),
    /// The worker has it.
    Working {
        name: String,
        skipped: Skipped,
    },
    Recorded(Rc<Recording>),
    Refused(String),
}

pub enum ImportMessage {
    /// Closing the dialog abandons what it was doing.
    Show(Option<Purpose>),
    Offered(Listing),
    Read(Result<Offer, String>),
    Open {
        with_statefiles: bool,
    },
    Download {
        with_statefiles: bool,
    },
    CloseViewer,
}

pub(super) fn start(link: &Scope<App>) {
    browser::listen(link.callback(|listing| Message::Import(ImportMessage::Offered(listing))));
}

impl App {
    pub(super) fn handle_import(&mut self, link: &Scope<App>, message: ImportMessage) {
        match message {
            // The worker's answer would be taken for the recording.
            ImportMessage::Show(Some(Purpose::Record)) if self.is_transferring() => {}
            ImportMessage::Show(Some(Purpose::Record)) => {
                self.import.dialog = Some(Purpose::Record);
                let transfer = Transfer::Record((*self.project).clone(), self.ephemeral.names());
                self.transfer(String::new(), Skipped::default(), transfer);
            }
            ImportMessage::Show(dialog) => (self.import.dialog, self.import.progress) = (dialog, Progress::Idle),
            ImportMessage::Offered(listing) if self.shelf.is_open => {
                self.handle_packs(link, PackMessage::Offered(listing));
            }
            // The worker's answer would be taken for that of the newer drop.
            ImportMessage::Offered(_) if self.is_transferring() => {}
            ImportMessage::Offered(listing) => {
                (self.import.dialog, self.import.progress, self.menu) = (Some(Purpose::Open), Progress::Reading, None);
                link.send_future(async { Message::Import(ImportMessage::Read(listing.offer().await)) });
            }
            ImportMessage::Read(_) if !matches!(self.import.progress, Progress::Reading) => {}
            ImportMessage::Read(Err(cause)) => self.refuse_import(format!("Nothing was opened: {cause}.")),
            ImportMessage::Read(Ok(Offer::Packs(files))) => {
                self.import = Import::default();
                self.handle_packs(link, PackMessage::Read(Ok(files)));
            }
            ImportMessage::Read(Ok(Offer::Scenario { name, text })) => {
                self.transfer(name.clone(), Skipped::default(), Transfer::Play { name, text });
            }
            ImportMessage::Read(Ok(Offer::Plan { name, json })) => {
                self.transfer(name.clone(), Skipped::default(), Transfer::View { name, json });
            }
            ImportMessage::Read(Ok(Offer::Project(folder))) if folder.statefiles.is_empty() => {
                self.open_folder(folder, false);
            }
            ImportMessage::Read(Ok(Offer::Project(folder))) => self.import.progress = Progress::Asking(folder),
            ImportMessage::Open { with_statefiles } => {
                if let Progress::Asking(folder) = std::mem::take(&mut self.import.progress) {
                    self.open_folder(folder, with_statefiles);
                }
            }
            // Without the worker, so that it works whatever has become of that.
            ImportMessage::Download { with_statefiles: false } => {
                self.download(&self.project.files.clone().into_iter().collect());
            }
            ImportMessage::Download { with_statefiles: true } => {
                self.transfer(String::new(), Skipped::default(), Transfer::Export((*self.project).clone()));
            }
            ImportMessage::CloseViewer => self.import.viewed = None,
        }
    }

    fn is_transferring(&self) -> bool {
        self.stage == Stage::Transferring || self.chores.iter().any(|chore| matches!(chore, Chore::Transfer(_)))
    }

    fn open_folder(&mut self, Folder { name, files, mut statefiles, skipped }: Folder, with_statefiles: bool) {
        statefiles.retain(|_| with_statefiles);
        self.transfer(name, skipped, Transfer::Adopt { files, statefiles });
    }

    fn transfer(&mut self, name: String, skipped: Skipped, transfer: Transfer) {
        if matches!(self.stage, Stage::Unopened(_)) {
            return self.refuse_import("Open the example first, then drop your files onto it.".into());
        }
        self.import.progress = Progress::Working { name, skipped };
        self.enqueue(Chore::Transfer(Box::new(transfer)));
    }

    pub(super) fn refuse_import(&mut self, reason: String) {
        self.import.progress = Progress::Refused(reason);
    }

    pub(super) fn accept_transfer(&mut self, transferred: Transferred) {
        self.stage = Stage::Editing;
        let Progress::Working { name, skipped } = std::mem::take(&mut self.import.progress) else { return };
        match transferred {
            Transferred::Adopted { project, statefiles, objects, refused } => {
                let text = report::opened(&name, [project.files.len(), statefiles, objects], &skipped, &refused);
                self.notice = Some(Notice::new(!refused.is_empty(), text, Vec::new()));
                let mains = project.files.keys().filter(|path| crate::project::split(path).1 == "main.tf");
                let first_file = mains.min_by_key(|path| path.matches('/').count()).cloned();
                self.take_opened(&name, project, first_file);
            }
            Transferred::Played { project, first_file, problems, pin, is_lesson } => {
                let text = report::played(&name, !problems.is_empty(), is_lesson);
                pin.into_iter().for_each(|pin| self.pin_from_scenario(pin));
                self.notice = Some(Notice::new(!problems.is_empty(), text, problems));
                self.take_opened(&name, project, first_file);
            }
            Transferred::Recorded(recording) => self.import.progress = Progress::Recorded(Rc::new(recording)),
            Transferred::Viewed(planned) => {
                self.import = Import { viewed: Some((name, Rc::from(planned))), ..Import::default() };
            }
            Transferred::Exported(files) => self.download(&files),
        }
    }

    fn take_opened(&mut self, name: &str, project: crate::Project, first_file: Option<String>) {
        self.import = Import::default();
        self.keep_replaced(&format!("opening {name}"));
        (self.latest, self.last_good, self.selection, self.open_file) = (None, None, None, first_file);
        self.adopt(Rc::new(project));
        self.save();
    }

    fn download(&mut self, files: &Texts) {
        match browser::download(DOWNLOAD_NAME, files) {
            Ok(()) => self.import.dialog = None,
            Err(cause) => self.refuse_import(format!("The zip could not be made: {cause}.")),
        }
    }
}
