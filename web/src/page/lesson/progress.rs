//! How far a learner is with one lesson, kept in the browser's storage beside its saved work.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::page::autosave::lasting_storage;

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(in crate::page) struct Progress {
    /// Whether every goal has ever been met.
    pub is_done: bool,
    pub is_predicting: bool,
    /// The predicted action, by address.
    pub picks: BTreeMap<String, String>,
    /// How many are on show.
    pub hints: usize,
}

#[derive(Serialize, Deserialize)]
struct Saved<P> {
    version: u32,
    progress: P,
}

fn key(scenario: &str) -> String {
    format!("yuba:progress:{scenario}")
}

impl Progress {
    /// `scenario` is its source's identity. What cannot be read is set aside, where no save will overwrite it.
    pub fn load(scenario: &str) -> Option<Progress> {
        let (storage, key) = (lasting_storage()?, key(scenario));
        let text = storage.get_item(&key).ok()??;
        let saved = serde_json::from_str::<Saved<Progress>>(&text).ok().filter(|saved| saved.version == VERSION);
        if saved.is_none() {
            storage.set_item(&format!("{key}:unreadable"), &text).ok();
        }
        Some(saved?.progress)
    }

    /// Where this fails, so does saving the work, and the page says so.
    pub fn save(&self, scenario: &str) {
        let text = serde_json::to_string(&Saved { version: VERSION, progress: self }).ok();
        lasting_storage().zip(text).and_then(|(storage, text)| storage.set_item(&key(scenario), &text).ok());
    }
}
