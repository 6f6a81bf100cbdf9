//! What a scenario holds beside its files: its text, its lesson and its comparison.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;

use super::Planned;
use crate::Project;

/// A scenario's file, as it was fetched.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Brief {
    pub title: Option<String>,
    pub prose: String,
    pub lesson: Option<Exercise>,
    pub pin: Option<OpeningPin>,
}

#[derive(Serialize, Deserialize)]
pub struct Exercise {
    pub prediction: Option<Prediction>,
    /// Their names.
    pub goals: Vec<String>,
    pub hints: Vec<String>,
    pub solution: Option<SolutionView>,
    pub exam: Rc<Exam>,
}

/// All that the worker needs to judge a plan.
#[derive(Serialize, Deserialize)]
pub struct Exam {
    pub script: Script,
    /// The starter's, as JSON, which tells what has been destroyed since.
    pub cloud: String,
}

#[derive(Serialize, Deserialize)]
pub struct Prediction {
    pub question: String,
    /// Each `ADDRESS` or `UNIT:ADDRESS` with the word for what the starter's plan does to it. Never empty.
    pub answers: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct SolutionView {
    pub explanation: String,
    /// In order: each heading, such as `main.tf` or `$ apply`, with the text below it.
    pub steps: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct OpeningPin {
    pub label: String,
    pub side: PinnedSide,
}

#[derive(Serialize, Deserialize)]
pub enum PinnedSide {
    /// The project under other options.
    Variant(Option<Proposals>, Option<Upstream>),
    Fixed(Rc<Planned>, Rc<Project>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub is_met: bool,
    /// What is still wrong.
    pub message: String,
}
