//! The first thing to try in the example.

use std::ops::Range;
use std::rc::Rc;

use yew::html::Scope;

use super::{App, Edit, Reveal};
use crate::Project;

pub const FILE: &str = "network/main.tf";
const VARIABLE: &str = "cidr";

/// Where the second number of the network's range stands in [`FILE`], and the next one to try.
/// `None` once the example has been edited beyond recognition.
pub fn next_range(project: &Project) -> Option<(Range<usize>, String)> {
    let (before, rest) = project.files.get(FILE)?.split_once("\"10.")?;
    let (number, _) = rest.split_once(".0.0/16\"")?;
    let next = number.parse::<u8>().ok()?.wrapping_add(1);
    let start = before.len() + "\"10.".len();
    Some((start..start + number.len(), next.to_string()))
}

/// The range to try after one that was typed under Variables.
fn next_value(value: &str) -> String {
    let number = value.trim().strip_prefix("10.").and_then(|rest| rest.split('.').next()?.parse::<u8>().ok());
    format!("10.{}.0.0/16", number.unwrap_or(0).wrapping_add(1))
}

impl App {
    pub(super) fn follow_hint(&mut self, link: &Scope<App>) {
        if let Some(value) = self.project.variables.get(VARIABLE).map(|value| next_value(value)) {
            self.edit(link, Edit::Variable { name: VARIABLE.into(), value: value.clone() });
            return self
                .tell(format!("The range is now {value}, under Variables: a value there overrides the file's."));
        }
        let (Some((range, next)), Some(text)) = (next_range(&self.project), self.project.files.get(FILE)) else {
            return;
        };
        let mut text = text.clone();
        text.replace_range(range.clone(), &next);
        self.edit(link, Edit::Text { path: FILE.into(), text });
        self.open_file = Some(FILE.into());
        self.reveal = Some(Rc::new(Reveal(range.start as u32..(range.start + next.len()) as u32)));
    }
}
