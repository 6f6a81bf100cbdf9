//! Decides which nodes share a row.

use super::layout::{GAP, NODE_MARGIN, SLOT_WIDTH, Shape};

/// The nodes of each row, from the top: one row for each depth in each lane, wrapped where it is wider than `room`.
pub fn rows(lane_count: usize, shapes: &[Shape], edges: &[(usize, usize)], room: f64) -> Vec<Vec<usize>> {
    let depths = depths(shapes, edges);
    let level = |node: usize| (shapes[node].lane, if shapes[node].is_last { usize::MAX } else { depths[node] });
    let mut order: Vec<usize> = (0..shapes.len()).filter(|&node| shapes[node].lane < lane_count).collect();
    order.sort_by_key(|&node| level(node));

    let (mut rows, mut is_placed) = (Vec::new(), vec![false; shapes.len()]);
    for level in order.chunk_by(|&a, &b| level(a) == level(b)) {
        let mut waiting = level.to_vec();
        while !waiting.is_empty() {
            // Edges on their way down take some of the room.
            let mut passes = vec![false; shapes.len()];
            edges.iter().for_each(|&(from, to)| passes[from] |= is_placed[from] && !is_placed[to]);
            let mut free = room - passes.iter().filter(|passes| **passes).count() as f64 * (SLOT_WIDTH + GAP);
            let mut row = Vec::new();
            waiting.retain(|&node| {
                let width = shapes[node].width + NODE_MARGIN + GAP;
                is_placed[node] = row.is_empty() || width <= free;
                if is_placed[node] {
                    free -= width;
                    row.push(node);
                }
                !is_placed[node]
            });
            rows.push(row);
        }
    }
    rows
}

/// The length of the longest chain of dependencies above each node, within its lane.
fn depths(shapes: &[Shape], edges: &[(usize, usize)]) -> Vec<usize> {
    let mut dependents = vec![Vec::new(); shapes.len()];
    let mut waiting = vec![0; shapes.len()];
    for &(from, to) in edges.iter().filter(|&&(from, to)| shapes[from].lane == shapes[to].lane) {
        dependents[from].push(to);
        waiting[to] += 1;
    }
    let mut depths = vec![0; shapes.len()];
    let mut ready: Vec<usize> = (0..shapes.len()).filter(|&node| waiting[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &dependent in &dependents[node] {
            depths[dependent] = depths[dependent].max(depths[node] + 1);
            waiting[dependent] -= 1;
            if waiting[dependent] == 0 {
                ready.push(dependent);
            }
        }
    }
    depths
}

/// Which edges to turn round so that no cycle is left. Folding makes cycles, since two modules may read each other.
pub fn upward(count: usize, edges: &[(usize, usize)]) -> Vec<bool> {
    let mut leaving = vec![Vec::new(); count];
    edges.iter().enumerate().for_each(|(edge, &(from, _))| leaving[from].push(edge));
    let (mut is_upward, mut is_seen, mut is_on_path) =
        (vec![false; edges.len()], vec![false; count], vec![false; count]);
    for start in 0..count {
        let mut path = vec![start];
        while let Some(&node) = path.last() {
            (is_seen[node], is_on_path[node]) = (true, true);
            match leaving[node].pop().map(|edge| (edge, edges[edge].1)) {
                Some((edge, to)) if is_seen[to] => is_upward[edge] = is_on_path[to],
                Some((_, to)) => path.push(to),
                None => {
                    is_on_path[node] = false;
                    path.pop();
                }
            }
        }
    }
    is_upward
}
