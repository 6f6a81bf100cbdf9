//! Recognises the differences that docs/compatibility.md lists, in the smallest part of an expression that differs.

use super::Difference;
use super::evaluate::{CRASH, ERROR};

pub fn is_listed(Difference { text, tofu, yuba }: &Difference) -> bool {
    let has_negative_subnet = text.contains("cidrsubnet(") && text.contains(", -");
    yuba != CRASH && has_negative_subnet && yuba == ERROR && tofu != ERROR
}
