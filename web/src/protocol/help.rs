//! What the editor and the console ask, and the answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use yuba_assist::{Completions, Evaluated, Hover};
use yuba_report::view::Place;

use crate::Project;

#[derive(Serialize, Deserialize)]
pub struct Inquiry {
    pub project: Project,
    /// The files as they last planned without errors.
    pub last_good: Option<BTreeMap<String, String>>,
    /// False until the page has a plan, so that paused input is not run here either.
    pub may_plan: bool,
    pub question: Question,
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    Complete(Caret),
    Hover(Caret),
    Define(Caret),
    Evaluate { unit: String, text: String },
}

#[derive(Serialize, Deserialize)]
pub struct Caret {
    pub path: String,
    /// The file as the editor has it, which may be a keystroke ahead of the project.
    pub text: String,
    /// In bytes.
    pub offset: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Completions(Completions),
    Hover(Option<Box<Hover>>),
    Definition(Option<Place>),
    Evaluated(Evaluated),
}
