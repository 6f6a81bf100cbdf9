//! The packs that a person has added. They belong to the browser, not to one project, so Reset leaves them alone.

mod browser;
mod dialog;

use std::rc::Rc;

use yew::html::Scope;
use yuba_report::view::DiagnosticView;

use super::import::Listing;
use super::{App, Chore, Message, Notice};
use crate::protocol::{OwnPack, PackFiles};

pub(super) use dialog::PacksDialog;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Shelf {
    /// By name.
    packs: Vec<Rc<OwnPack>>,
    pub is_open: bool,
    is_checking: bool,
    outcome: Option<Notice>,
}

pub enum PackMessage {
    /// From storage, once, before anything is planned.
    Loaded(Vec<Option<OwnPack>>),
    Show(bool),
    /// Files were dropped or chosen.
    Offered(Listing),
    Read(Result<PackFiles, String>),
    Checked(Result<Vec<OwnPack>, Vec<DiagnosticView>>),
    Added {
        packs: Vec<OwnPack>,
        is_saved: bool,
    },
    Remove(String),
    Removed {
        name: String,
        is_saved: bool,
    },
}

pub(super) fn start(link: &Scope<App>) {
    link.send_future(async { Message::Packs(PackMessage::Loaded(browser::load().await)) });
}

impl App {
    pub(super) fn handle_packs(&mut self, link: &Scope<App>, message: PackMessage) {
        match message {
            PackMessage::Loaded(saved) => {
                let is_whole = saved.iter().all(Option::is_some);
                self.shelf.packs = saved.into_iter().flatten().map(Rc::new).collect();
                self.planner.use_packs(&self.shelf.packs);
                self.help.use_packs(&self.shelf.packs);
                self.resume(link);
                if !is_whole {
                    let text = "A pack that you added is damaged, or from another version of Yuba. Add it again.";
                    self.notice = Some(Notice::error(text, Vec::new()));
                }
            }
            PackMessage::Show(is_open) => {
                self.shelf = Shelf { packs: std::mem::take(&mut self.shelf.packs), is_open, ..Shelf::default() };
            }
            PackMessage::Offered(listing) => {
                (self.shelf.is_open, self.shelf.is_checking, self.shelf.outcome) = (true, true, None);
                link.send_future(async { Message::Packs(PackMessage::Read(listing.packs().await)) });
            }
            PackMessage::Read(Ok(files)) => {
                (self.shelf.is_open, self.shelf.is_checking, self.shelf.outcome) = (true, true, None);
                self.enqueue(Chore::CheckPacks(files));
            }
            PackMessage::Read(Err(cause)) => self.refuse_packs(format!("These files cannot be read: {cause}.")),
            PackMessage::Checked(Err(problems)) => self.conclude(Notice::error("Nothing was added.", problems)),
            PackMessage::Checked(Ok(packs)) => link.send_future(async {
                let mut is_saved = true;
                for pack in &packs {
                    is_saved &= browser::save(pack).await;
                }
                Message::Packs(PackMessage::Added { packs, is_saved })
            }),
            PackMessage::Added { packs, is_saved } => {
                let names: Vec<&str> = packs.iter().map(|pack| pack.name.as_str()).collect();
                let done = format!("Added {}", names.join(", "));
                self.shelf.packs.retain(|old| !names.contains(&old.name.as_str()));
                self.shelf.packs.extend(packs.into_iter().map(Rc::new));
                self.shelf.packs.sort_by(|a, b| a.name.cmp(&b.name));
                self.follow_shelf(&done, is_saved);
            }
            PackMessage::Remove(name) => link.send_future(async {
                let is_saved = browser::delete(&name).await;
                Message::Packs(PackMessage::Removed { name, is_saved })
            }),
            PackMessage::Removed { name, is_saved } => {
                self.shelf.packs.retain(|pack| pack.name != name);
                self.follow_shelf(&format!("Removed {name}"), is_saved);
            }
        }
    }

    pub(super) fn refuse_packs(&mut self, reason: String) {
        self.conclude(Notice::error(reason, Vec::new()));
    }

    fn conclude(&mut self, outcome: Notice) {
        (self.shelf.is_checking, self.shelf.outcome) = (false, Some(outcome));
    }

    fn follow_shelf(&mut self, done: &str, is_saved: bool) {
        let caveat = if is_saved { "" } else { ", but only until you leave: this browser's storage is full or off" };
        self.conclude(Notice::new(!is_saved, format!("{done}{caveat}."), Vec::new()));
        self.planner.use_packs(&self.shelf.packs);
        self.help.use_packs(&self.shelf.packs);
        (self.is_outdated, self.failure) = (true, None);
        self.work_if_due();
    }
}
