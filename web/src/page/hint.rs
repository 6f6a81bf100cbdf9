//! The first thing to try in the example.

use std::ops::Range;

use crate::Project;

pub const FILE: &str = "network/main.tf";
pub const VARIABLE: &str = "cidr";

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
pub fn next_value(value: &str) -> String {
    let number = value.trim().strip_prefix("10.").and_then(|rest| rest.split('.').next()?.parse::<u8>().ok());
    format!("10.{}.0.0/16", number.unwrap_or(0).wrapping_add(1))
}
