//! Lessons: scenarios with goals to meet, and the courses that list them.

mod course;
mod facts;
mod goal;
mod judge;

use std::collections::BTreeMap;

use yuba_lang::{Diagnostic, Span};

use crate::Step;
use crate::scenario::Places;

pub use course::{Course, Track};
pub use goal::Goal;
pub use judge::Judgement;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    /// The question to ask before the starter's plan is shown.
    pub predict: Option<String>,
    /// At least one.
    pub goals: Vec<Goal>,
    pub hints: Vec<String>,
    pub solution: Option<Solution>,
    /// Each `goals` section as written.
    goal_texts: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Solution {
    pub explanation: String,
    /// They go on from where the starter ends.
    pub steps: Vec<Step>,
    /// By index into `steps`.
    pub captions: BTreeMap<usize, String>,
    pub places: Places,
}

impl Lesson {
    pub(crate) fn add_goals(&mut self, section: &Span) -> Result<(), Diagnostic> {
        goal::read(section, &mut self.goals)?;
        self.goal_texts.push(format!("{}\n", section.text().trim_end()));
        Ok(())
    }

    pub(crate) fn goal_texts(&self) -> impl Iterator<Item = &String> {
        self.goal_texts.iter()
    }
}
