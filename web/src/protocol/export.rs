//! A plan as Markdown and SVG.

use serde::{Deserialize, Serialize};

use crate::Project;

#[derive(Serialize, Deserialize)]
pub struct Exporting {
    pub title: Option<String>,
    pub project: Project,
    pub pinned: Option<Project>,
    pub pinned_label: String,
    /// The page's own address, for the link back.
    pub page: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub markdown: String,
    pub svg: String,
}
