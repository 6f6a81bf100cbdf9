//! The layout's promises, on seeded random graphs.

use yuba_report::picture::layout::{Layout, Rect, Shape, layout, upward};

const ROUNDING: f64 = 1e-6;
const TALL: (f64, f64) = (400.0, 750.0);
const WIDE: (f64, f64) = (1000.0, 400.0);

struct Case {
    shapes: Vec<Shape>,
    edges: Vec<(usize, usize)>,
    layout: Layout,
}

fn cases() -> impl Iterator<Item = Case> {
    (0..200_u64).map(|mut seed| {
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % bound
        };
        let (lanes, count) = (1 + below(4), 1 + below(40));
        let shape = |_| Shape {
            lane: below(lanes),
            width: 40.0 + below(260) as f64,
            height: [24.0, 44.0][below(2)],
            is_last: below(5) == 0,
        };
        let mut shapes: Vec<Shape> = (0..count).map(shape).collect();
        shapes.sort_by_key(|shape| (shape.lane, shape.is_last));
        let is_possible =
            |&(from, to): &(usize, usize)| from < to && !(shapes[from].is_last && shapes[from].lane == shapes[to].lane);
        let edges: Vec<_> = (0..count * 3).map(|_| (below(count), below(count))).filter(is_possible).collect();
        Case { layout: layout(lanes, &shapes, &edges, [TALL, WIDE][below(2)]), shapes, edges }
    })
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    let meet =
        |a: f64, a_length: f64, b: f64, b_length: f64| a + ROUNDING < b + b_length && b + ROUNDING < a + a_length;
    meet(a.x, a.width, b.x, b.width) && meet(a.y, a.height, b.y, b.height)
}

#[test]
fn nodes_keep_apart_and_inside_their_lanes() {
    for Case { shapes, layout, .. } in cases() {
        for (index, (node, shape)) in layout.nodes.iter().zip(&shapes).enumerate() {
            let lane = layout.lanes[shape.lane];
            assert!(lane.x < node.x && node.x + node.width < lane.x + lane.width, "{node:?} leaves {lane:?}");
            assert!(lane.y < node.y && node.y + node.height < lane.y + lane.height, "{node:?} leaves {lane:?}");
            assert!(!layout.nodes[..index].iter().any(|other| overlap(node, other)), "{node:?} overlaps another");
        }
    }
}

#[test]
fn edges_join_their_ends_and_pass_through_no_node() {
    for Case { edges, layout, .. } in cases() {
        for (&(from, to), route) in edges.iter().zip(&layout.routes) {
            let (from, to) = (layout.nodes[from], layout.nodes[to]);
            let (first, last) = (route[0], route[route.len() - 1]);
            assert!(first.top == from.y + from.height && from.x < first.x && first.x < from.x + from.width);
            assert!(last.bottom == to.y && to.x < last.x && last.x < to.x + to.width);

            let stretches = route.iter().map(|s| Rect { x: s.x, y: s.top, width: 0.0, height: s.bottom - s.top });
            let bends = route.windows(2).map(|pair| Rect {
                x: pair[0].x.min(pair[1].x),
                y: pair[0].bottom,
                width: (pair[0].x - pair[1].x).abs(),
                height: pair[1].top - pair[0].bottom,
            });
            for part in stretches.chain(bends) {
                assert!(!layout.nodes.iter().any(|node| overlap(node, &part)), "{part:?} crosses a node");
            }
        }
    }
}

#[test]
fn a_wide_rank_wraps_to_the_shape_of_the_pane() {
    let shapes = [Shape { lane: 0, width: 170.0, height: 42.0, is_last: false }; 20];
    for (width, height) in [TALL, WIDE] {
        let placed = layout(1, &shapes, &[], (width, height));
        assert!(placed.width <= width && placed.height <= height, "{} by {}", placed.width, placed.height);
    }
}

#[test]
fn a_cycle_is_still_placed() {
    let shape = Shape { lane: 0, width: 100.0, height: 44.0, is_last: false };
    let placed = layout(1, &[shape; 3], &[(0, 1), (1, 0), (2, 2)], TALL);
    assert!(!overlap(&placed.nodes[0], &placed.nodes[1]));
    assert!(placed.routes.iter().all(Vec::is_empty));
}

#[test]
fn with_its_upward_edges_turned_a_cycle_has_every_edge_routed() {
    for Case { shapes, edges, .. } in cases() {
        assert!(!upward(shapes.len(), &edges).contains(&true), "an edge was turned without a cycle");

        // As folding does, take several nodes for one.
        let shapes = vec![Shape { lane: 0, is_last: false, ..shapes[0] }; 7];
        let edges: Vec<_> = edges.iter().map(|(from, to)| (from % 7, to % 7)).filter(|(a, b)| a != b).collect();
        let turn = |(&(from, to), is_upward)| if is_upward { (to, from) } else { (from, to) };
        let turned: Vec<_> = edges.iter().zip(upward(7, &edges)).map(turn).collect();
        assert!(layout(1, &shapes, &turned, TALL).routes.iter().all(|route| !route.is_empty()), "{edges:?}");
    }
}
