//! Which modules are drawn as one node.

use std::collections::{BTreeMap, HashSet};

use yuba_report::view::Node;

/// With more nodes than this a graph is large: it starts folded, with its filter on show.
pub const COMFORTABLE: usize = 30;

#[derive(Clone, Default, PartialEq)]
pub struct Folds {
    /// How many levels of modules are open. Without a choice, as many as are comfortable.
    depth: Option<usize>,
    /// The exceptions, by unit and module: whether it is folded.
    chosen: BTreeMap<(String, String), bool>,
}

impl Folds {
    pub fn all(is_folded: bool) -> Folds {
        Folds { depth: Some(if is_folded { 0 } else { usize::MAX }), chosen: BTreeMap::new() }
    }

    pub fn set(&mut self, unit: &str, module: &str, is_folded: bool) {
        self.chosen.insert((unit.into(), module.into()), is_folded);
    }

    /// How many levels are open when these nodes are to be shown.
    pub fn depth(&self, nodes: &[&Node]) -> usize {
        let count = |depth: usize| {
            let drawn =
                nodes.iter().map(|node| (node.lane, modules(&node.address).nth(depth).unwrap_or(&node.address)));
            drawn.collect::<HashSet<_>>().len()
        };
        let deepest = nodes.iter().map(|node| modules(&node.address).count()).max().unwrap_or(0);
        self.depth.unwrap_or_else(|| (1..=deepest).take_while(|&depth| count(depth) <= COMFORTABLE).count())
    }

    /// The outermost folded module around a block.
    pub fn around<'a>(&self, unit: &str, address: &'a str, depth: usize) -> Option<&'a str> {
        let is_folded = |&(level, module): &(usize, &str)| {
            self.chosen.get(&(unit.into(), module.into())).copied().unwrap_or(level >= depth)
        };
        modules(address).enumerate().find(is_folded).map(|(_, module)| module)
    }
}

/// The modules around a block or a module, outermost first: `module.a`, `module.a.module.b`.
pub fn modules(address: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (name, _) = address[start..].strip_prefix("module.")?.split_once('.')?;
        start += "module.".len() + name.len() + 1;
        Some(&address[..start - 1])
    })
}
