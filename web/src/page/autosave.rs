//! Keeps the project in the browser's storage. Each scenario and each link has a slot, so none disturbs another.

use std::cell::{Cell, RefCell};

use gloo::events::EventListener;
use gloo::utils::window;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{Storage, StorageEvent};
use yew::Callback;

use super::replaced::{Label, Replaced};
use crate::Project;

/// Raise it when a saved [`Project`] would no longer be read as it was meant.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<P> {
    version: u32,
    project: P,
}

#[derive(Serialize, Deserialize)]
struct SavedReplaced<R> {
    version: u32,
    replaced: R,
}

pub struct Autosave {
    key: String,
    storage: fn() -> Option<Storage>,
    /// What the slot held when this tab last wrote or followed it.
    seen: RefCell<Option<String>>,
    /// Another tab's work, which this tab had not seen when it saved.
    displaced: Cell<Option<Project>>,
    /// Of the replaced work as last read or written, so that drawing the menu parses nothing.
    labels: RefCell<Vec<Label>>,
    _other_tabs: EventListener,
}

/// `None` where the browser's settings forbid it.
pub(super) fn lasting_storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// For what each tab keeps to itself.
pub(super) fn tab_storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

fn parse(text: &str) -> Option<Project> {
    let saved: Saved<Project> = serde_json::from_str(text).ok()?;
    (saved.version == VERSION).then_some(saved.project)
}

impl Autosave {
    /// `on_saved_elsewhere` gets what another tab saves in this slot, so that neither tab overwrites the other's work.
    /// An embedded page must show what its author chose, so its edits stay apart, and last only as long as the tab.
    pub fn new(source: &str, is_embedded: bool, on_saved_elsewhere: Callback<Project>) -> Autosave {
        let key = if is_embedded { format!("yuba:embed:{source}") } else { format!("yuba:{source}") };
        let storage = if is_embedded { tab_storage } else { lasting_storage };
        let watched = Some(key.clone());
        let other_tabs = EventListener::new(&window(), "storage", move |event| {
            let event = event.unchecked_ref::<StorageEvent>();
            if event.key() == watched
                && let Some(project) = event.new_value().as_deref().and_then(parse)
            {
                on_saved_elsewhere.emit(project);
            }
        });
        let autosave = Autosave {
            key,
            storage,
            seen: RefCell::default(),
            displaced: Cell::default(),
            labels: RefCell::default(),
            _other_tabs: other_tabs,
        };
        autosave.catch_up();
        autosave
    }

    pub fn stored(&self) -> Option<String> {
        (self.storage)()?.get_item(&self.key).ok()?
    }

    /// This tab now shows what the slot holds.
    pub fn catch_up(&self) {
        self.seen.replace(self.stored());
        self.replaced();
    }

    /// Newest first. What cannot be read is set aside.
    pub fn replaced(&self) -> Vec<Replaced> {
        let key = format!("{}:replaced", self.key);
        let read = |storage: Storage| {
            let text = storage.get_item(&key).ok()??;
            let saved = serde_json::from_str::<SavedReplaced<Vec<Replaced>>>(&text).ok();
            let saved = saved.filter(|saved| saved.version == VERSION);
            if saved.is_none() {
                storage.set_item(&format!("{key}:unreadable"), &text).and_then(|()| storage.remove_item(&key)).ok();
            }
            Some(saved?.replaced)
        };
        let replaced = (self.storage)().and_then(read).unwrap_or_default();
        self.labels.replace(replaced.iter().map(|each| each.label.clone()).collect());
        replaced
    }

    /// Whether it worked. If not, what was kept before is still there.
    pub fn save_replaced(&self, replaced: &[Replaced]) -> bool {
        let (Some(storage), key) = ((self.storage)(), format!("{}:replaced", self.key)) else { return false };
        let Ok(text) = serde_json::to_string(&SavedReplaced { version: VERSION, replaced }) else { return false };
        let is_saved =
            if replaced.is_empty() { storage.remove_item(&key) } else { storage.set_item(&key, &text) }.is_ok();
        if is_saved {
            self.labels.replace(replaced.iter().map(|each| each.label.clone()).collect());
        }
        is_saved
    }

    pub fn labels(&self) -> Vec<Label> {
        self.labels.borrow().clone()
    }

    pub fn take_displaced(&self) -> Option<Project> {
        self.displaced.take()
    }

    /// What cannot be read is set aside, where the next save will not overwrite it.
    pub fn load(&self) -> Result<Option<Project>, String> {
        let Some(storage) = (self.storage)() else { return Ok(None) };
        let Ok(Some(text)) = storage.get_item(&self.key) else { return Ok(None) };
        parse(&text).map(Some).ok_or_else(|| {
            let aside = format!("{}:unreadable", self.key);
            let is_moved = storage.set_item(&aside, &text).and_then(|()| storage.remove_item(&self.key)).is_ok();
            let key = if is_moved { &aside } else { &self.key };
            format!("Your saved work is damaged, or from another version of Yuba. It is in local storage as {key}.")
        })
    }

    /// Whether it worked.
    pub fn save(&self, project: &Project) -> bool {
        let Ok(text) = serde_json::to_string(&Saved { version: VERSION, project }) else { return false };
        let unseen = self.stored().filter(|stored| *stored != text && self.seen.borrow().as_ref() != Some(stored));
        let is_saved = (self.storage)().is_some_and(|storage| storage.set_item(&self.key, &text).is_ok());
        if is_saved {
            self.seen.replace(Some(text));
            unseen.iter().for_each(|theirs| self.displaced.set(parse(theirs)));
        }
        is_saved
    }

    /// The file that this tab had open before it was reloaded.
    pub fn open_file(&self) -> Option<String> {
        tab_storage()?.get_item(&format!("{}:open", self.key)).ok()?
    }

    pub fn save_open_file(&self, path: &str) {
        // No work is lost if this fails.
        tab_storage().and_then(|storage| storage.set_item(&format!("{}:open", self.key), path).ok());
    }

    pub fn clear(&self) {
        if let Some(storage) = (self.storage)() {
            // Removing fails only where storage is forbidden, and then nothing was saved.
            storage.remove_item(&self.key).ok();
        }
    }
}
