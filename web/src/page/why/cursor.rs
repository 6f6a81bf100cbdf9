//! Which block the editor's cursor is in.

use crate::page::App;

impl App {
    pub(super) fn block_at(&self, path: &str, offset: u32) -> Option<String> {
        let (planned, text) =
            (self.drawn()?, self.past().map_or(&self.project, |moment| &moment.project).files.get(path)?);
        let graph = &planned.stack.graph;
        let placed = graph.nodes.iter().filter_map(|node| Some((node, node.place.as_ref()?)));
        let above = placed.filter(|(_, place)| place.file == path && place.start <= offset);
        let (node, header) = above.max_by_key(|(_, place)| place.start)?;
        // A node's place is only its header. The block ends with the first line that starts with, or as the header's
        // own line ends with, a closing brace.
        let (passed, _) = text.get(header.start as usize..offset as usize)?.rsplit_once('\n').unwrap_or_default();
        let mut lines = passed.lines();
        let is_closed =
            lines.next().is_some_and(|line| line.trim_end().ends_with('}')) || lines.any(|line| line.starts_with('}'));
        (!is_closed).then(|| format!("{}:{}", graph.lanes[node.lane].path, node.address))
    }
}
