//! Stored blocks that a module no longer declares. To depend on a whole module is to depend on those too.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::graph::{Graph, NodeId};
use crate::{BlockAddr, Mode};

/// For each module, its blocks and the nodes that wait for its end.
pub(super) struct Dropped(Vec<(Vec<BlockAddr>, Vec<bool>)>);

impl Dropped {
    pub fn new<'s>(graph: &Graph, stored: impl IntoIterator<Item = &'s BlockAddr>) -> Dropped {
        let mut by_module = BTreeMap::<_, Vec<_>>::new();
        for block in stored.into_iter().filter(|block| graph.of_block(block).is_none()) {
            if let Some(close) = graph.config.index_of(&block.module).and_then(|module| graph.closing(module)) {
                by_module.entry(close).or_default().push(block.clone());
            }
        }
        Dropped(by_module.into_iter().map(|(close, blocks)| (blocks, graph.descendants(|id| id == close))).collect())
    }

    /// What the state records for a resource, sorted.
    pub fn dependencies(&self, graph: &Graph, id: NodeId) -> Arc<[BlockAddr]> {
        if self.0.is_empty() {
            return graph.dependencies(id);
        }
        let mut blocks = graph.dependencies(id).to_vec();
        blocks.extend(self.0.iter().filter(|(_, waits)| waits[id]).flat_map(|(dropped, _)| dropped.clone()));
        blocks.sort();
        blocks.into()
    }

    /// Whether a data source or ephemeral resource must wait for one of them to be deleted.
    pub fn is_awaited_by(&self, graph: &Graph, id: NodeId) -> bool {
        let modules = if self.0.is_empty() { Vec::new() } else { graph.awaited_modules(id) };
        let mut blocks = self.0.iter().flat_map(|(blocks, _)| blocks);
        blocks.any(|gone| gone.resource.mode == Mode::Managed && gone.is_in(&modules))
    }
}
