//! How the selection, a lit chain and an apply's progress fall on the items and links of a scene.

use std::collections::HashMap;
use std::rc::Rc;

use super::overlay::{Lit, Overlay, Progress};
use super::scene::{Link, Scene, parts};

#[derive(Clone)]
pub struct Paint {
    pub selected: Option<usize>,
    pub lit: Rc<Lit>,
    pub overlay: Option<Rc<Overlay>>,
}

/// What passes along a link at this moment.
pub struct Flow {
    pub is_unknown: bool,
    /// A value that the apply has made known.
    pub value: Option<String>,
}

impl Paint {
    pub fn is_lit(&self, scene: &Scene, item: usize) -> bool {
        self.lit.nodes.contains(&scene.items[item].members[0])
    }

    pub fn is_link_lit(&self, scene: &Scene, link: &Link) -> bool {
        let mut edges = link.edges.iter().map(|&id| scene.graph().edges[id]);
        edges.any(|edge| self.lit.edges.contains(&(edge.from, edge.to)))
    }

    /// One for each item.
    pub fn progress(&self, scene: &Scene) -> Vec<Option<Progress>> {
        let Some(overlay) = &self.overlay else { return vec![None; scene.items.len()] };
        let known: HashMap<_, _> = overlay.nodes.iter().map(|((unit, name), it)| ((&**unit, &**name), *it)).collect();
        let progress = scene.items.iter().map(|item| {
            let addresses = item.members.iter().flat_map(|&id| parts(&scene.graph().nodes[id]));
            addresses.filter_map(|(address, _)| known.get(&(scene.unit(item), address)).copied()).reduce(Progress::and)
        });
        progress.collect()
    }

    pub fn flow(&self, scene: &Scene, link: &Link) -> Flow {
        let graph = scene.graph();
        let id = |node: usize| (graph.lanes[graph.nodes[node].lane].path.clone(), graph.nodes[node].address.clone());
        let mut flow = Flow { is_unknown: false, value: None };
        for edge in link.edges.iter().map(|&id| graph.edges[id]) {
            match self.overlay.as_ref().and_then(|overlay| overlay.edges.get(&(id(edge.from), id(edge.to)))) {
                Some(value) if !value.is_empty() => _ = flow.value.get_or_insert_with(|| value.clone()),
                Some(_) => {}
                None => flow.is_unknown |= edge.is_unknown,
            }
        }
        flow
    }
}
