//! What other features paint on the graph. Only a chain that is partly hidden moves a node.

use std::collections::{BTreeMap, BTreeSet};

/// A unit's path, and the address of a block or of one of its instances. Variables are `var.x`, outputs `output.x`.
pub type NodeId = (String, String);

/// A chain to light up while the rest is dimmed, by indexes into the graph's nodes.
#[derive(Debug, Default, PartialEq)]
pub struct Lit {
    pub nodes: BTreeSet<usize>,
    /// From a dependency to its dependent.
    pub edges: BTreeSet<(usize, usize)>,
}

/// How far an apply has come.
#[derive(Debug, Default, PartialEq)]
pub struct Overlay {
    pub nodes: BTreeMap<NodeId, Progress>,
    /// The edges whose value has become known, each with a short, redacted text of it, or an empty one.
    pub edges: BTreeMap<(NodeId, NodeId), String>,
}

/// A node that stands for several shows the greatest of theirs, and is running while some are done and some wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Done,
    Waiting,
    Running,
    Failed,
}

impl Progress {
    pub(super) fn and(self, other: Progress) -> Progress {
        match (self.min(other), self.max(other)) {
            (Progress::Done, Progress::Waiting) => Progress::Running,
            (_, greatest) => greatest,
        }
    }

    /// Its word, and the sign in the node's corner.
    pub(super) fn wording(self) -> (&'static str, &'static str) {
        match self {
            Progress::Done => ("done", "✓"),
            Progress::Waiting => ("waiting", "…"),
            Progress::Running => ("running", "▸"),
            Progress::Failed => ("failed", "✕"),
        }
    }
}
