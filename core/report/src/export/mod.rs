//! A plan for a document: Markdown, and its graph as SVG. The same plan gives the same bytes, in the page and outside.

mod markdown;
mod svg;

use std::collections::BTreeMap;

use yuba_engine::Proposals;
use yuba_engine::stack::{StackPlan, Upstream};

use crate::view::{self, Listing, StackView};

pub use svg::svg;

pub struct Document<'a> {
    pub title: Option<&'a str>,
    pub description: &'a str,
    pub current: &'a Side,
    pub pinned: Option<&'a Side>,
    /// What a scenario calls the pinned side. It may be empty.
    pub pinned_label: &'a str,
    /// `None` for a project that no link can hold.
    pub link: Option<LinkBack<'a>>,
}

pub struct LinkBack<'a> {
    /// Where the page is hosted.
    pub page: &'a str,
    pub fragment: &'a str,
    /// Whether what was applied is left out of it.
    pub lacks_world: bool,
}

/// One plan, redacted, with what it was made from.
pub struct Side {
    pub listing: Listing,
    /// Not redacted, and only for telling which files differ between two sides.
    typed: BTreeMap<String, String>,
    stack: StackView,
    proposals: Proposals,
    upstream: Upstream,
}

impl Side {
    pub fn of(plan: &StackPlan, files: &BTreeMap<String, String>, proposals: &Proposals) -> Side {
        let (listing, stack) = (view::listing(plan, files), view::stack(plan));
        Side { listing, stack, typed: files.clone(), proposals: proposals.clone(), upstream: plan.upstream }
    }
}
