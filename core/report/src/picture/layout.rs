//! Places a graph in rows, top to bottom, with each lane a band of consecutive rows.
//!
//! An edge bends only in the gaps between rows, and crosses a row through a slot kept free for it. So no edge
//! passes through a node, whether it stays in its lane or not. General layout libraries cannot keep lanes as bands.

use super::rows::rows;
pub use super::rows::upward;

const MARGIN: f64 = 8.0;
/// A smaller picture is not blown up to fill the pane.
const MIN_SIZE: (f64, f64) = (380.0, 260.0);
const ROW_GAP: f64 = 24.0;
/// Between any two cells of a row.
pub(super) const GAP: f64 = 3.0;
/// Added to a node's width, since nodes need more air than edges do.
pub(super) const NODE_MARGIN: f64 = 8.0;
pub(super) const SLOT_WIDTH: f64 = 4.0;
const LANE_PADDING: f64 = 10.0;
const LANE_HEADING: f64 = 30.0;
const LANE_GAP: f64 = 14.0;
const MIN_LANE_WIDTH: f64 = 360.0;
/// Rounds of pulling each node towards its neighbours.
const SWEEPS: usize = 4;
/// The widths to try, as multiples of the width at which the nodes would just fill the pane.
const WIDTHS: [f64; 10] = [3.0, 2.2, 1.8, 1.55, 1.35, 1.2, 1.1, 1.0, 0.9, 0.75];
/// Wrapping blurs what depends on what, so a narrower layout must be this much larger on screen to win.
const WORTHWHILE: f64 = 1.03;
/// At this scale labels have their full size, and no more wrapping is needed.
const LEGIBLE: f64 = 1.0;

/// A node to place.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub lane: usize,
    pub width: f64,
    pub height: f64,
    /// Goes below the lane's other nodes, as outputs do.
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A vertical stretch of an edge. A curve joins its bottom to the top of the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub x: f64,
    pub top: f64,
    pub bottom: f64,
}

/// Everything in the order in which it was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub width: f64,
    pub height: f64,
    pub lanes: Vec<Rect>,
    pub nodes: Vec<Rect>,
    /// Empty for an edge that would have to point upwards, which only a cycle causes. See [`upward`].
    pub routes: Vec<Vec<Stretch>>,
}

/// A node, or a slot through which one node's edges cross a row. Nodes come first, under their own numbers.
#[derive(Default)]
struct Cell {
    width: f64,
    centre: f64,
    above: Vec<usize>,
    below: Vec<usize>,
}

#[derive(Default)]
struct Row {
    lane: usize,
    cells: Vec<usize>,
    top: f64,
    height: f64,
}

/// Lanes are numbered from the top. Edges go from a dependency to its dependent.
/// Rows wrap so that the picture is as large as it can be in a pane of this width and height.
pub fn layout(lane_count: usize, shapes: &[Shape], edges: &[(usize, usize)], pane: (f64, f64)) -> Layout {
    let area: f64 = shapes.iter().map(|shape| (shape.width + NODE_MARGIN) * (shape.height + ROW_GAP)).sum();
    let snug = (area * pane.0 / pane.1).sqrt().max(MIN_LANE_WIDTH);
    let size = |layout: &Layout| scale((layout.width, layout.height), pane).min(LEGIBLE);
    let mut wrappings = WIDTHS.map(|factor| rows(lane_count, shapes, edges, snug * factor)).to_vec();
    wrappings.dedup();
    let layouts = wrappings.into_iter().map(|rows| arrange(lane_count, shapes, edges, rows));
    layouts.reduce(|best, next| if size(&next) > size(&best) * WORTHWHILE { next } else { best }).unwrap_or_default()
}

/// The size of a picture with its margins.
pub fn framed((width, height): (f64, f64)) -> (f64, f64) {
    ((width + 2.0 * MARGIN).max(MIN_SIZE.0), (height + 2.0 * MARGIN).max(MIN_SIZE.1))
}

/// How much a picture of one size is magnified, at rest, in a pane of another.
pub fn scale(picture: (f64, f64), pane: (f64, f64)) -> f64 {
    let (width, height) = framed(picture);
    (pane.0 / width).min(pane.1 / height)
}

fn arrange(lane_count: usize, shapes: &[Shape], edges: &[(usize, usize)], rows: Vec<Vec<usize>>) -> Layout {
    let row = |cells: Vec<usize>| Row {
        lane: shapes[cells[0]].lane,
        top: 0.0,
        height: cells.iter().map(|&node| shapes[node].height).fold(0.0, f64::max),
        cells,
    };
    let mut rows: Vec<Row> = rows.into_iter().map(row).collect();
    let mut row_of = vec![0; shapes.len()];
    for (index, row) in rows.iter().enumerate() {
        row.cells.iter().for_each(|&node| row_of[node] = index);
    }
    let mut cells: Vec<Cell> =
        shapes.iter().map(|shape| Cell { width: shape.width + NODE_MARGIN, ..Cell::default() }).collect();
    let slots = connect(&mut cells, &mut rows, &row_of, edges);
    let width = spread(&mut cells, &mut rows);
    let lanes = stack(&mut rows, lane_count, width);

    let place = |(node, shape): (usize, &Shape)| {
        let row = &rows[row_of[node]];
        let (x, y) = (cells[node].centre - shape.width / 2.0, row.top + (row.height - shape.height) / 2.0);
        Rect { x, y, width: shape.width, height: shape.height }
    };
    let nodes: Vec<Rect> = shapes.iter().enumerate().map(place).collect();

    let route = |&(from, to): &(usize, usize)| {
        let Some([first, between @ .., last]) = rows.get(row_of[from]..=row_of[to]) else { return Vec::new() };
        let leave = Stretch {
            x: cells[from].centre,
            top: nodes[from].y + nodes[from].height,
            bottom: first.top + first.height,
        };
        let cross = |(row, &slot): (&Row, &usize)| Stretch {
            x: cells[slot].centre,
            top: row.top,
            bottom: row.top + row.height,
        };
        let mut route: Vec<Stretch> = [leave].into_iter().chain(between.iter().zip(&slots[from]).map(cross)).collect();
        // Edges arrive on the side that they come from, so that their arrowheads stay apart.
        let (centre, reach) = (cells[to].centre, nodes[to].width * 0.3);
        let lean = route.last().map_or(0.0, |previous| ((previous.x - centre) * 0.4).clamp(-reach, reach));
        route.push(Stretch { x: centre + lean, top: last.top, bottom: nodes[to].y });
        route
    };
    let routes = edges.iter().map(route).collect();
    Layout { width, height: lanes.last().map_or(0.0, |lane| lane.y + lane.height), lanes, nodes, routes }
}

/// Links the cells of neighbouring rows, adding slots. Returns each node's slots, which all of its edges share.
fn connect(cells: &mut Vec<Cell>, rows: &mut [Row], row_of: &[usize], edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut slots: Vec<Vec<usize>> = vec![Vec::new(); row_of.len()];
    for &(from, to) in edges.iter().filter(|&&(from, to)| row_of[from] < row_of[to]) {
        let crossed = row_of[to] - row_of[from] - 1;
        let chain = &mut slots[from];
        while chain.len() < crossed {
            let (slot, above) = (cells.len(), chain.last().copied().unwrap_or(from));
            cells.push(Cell { width: SLOT_WIDTH, above: vec![above], ..Cell::default() });
            cells[above].below.push(slot);
            chain.push(slot);
            rows[row_of[from] + chain.len()].cells.push(slot);
        }
        let above = chain[..crossed].last().copied().unwrap_or(from);
        cells[above].below.push(to);
        cells[to].above.push(above);
    }
    slots
}

/// Orders each row and sets its cells' centres. Returns the width of the picture.
fn spread(cells: &mut [Cell], rows: &mut [Row]) -> f64 {
    let extent = |row: &Row| row.cells.iter().map(|&cell| cells[cell].width + GAP).sum::<f64>() - GAP;
    let room = rows.iter().map(extent).fold(MIN_LANE_WIDTH - 2.0 * LANE_PADDING, f64::max);
    cells.iter_mut().for_each(|cell| cell.centre = LANE_PADDING + room / 2.0);
    for _ in 0..SWEEPS {
        rows.iter_mut().for_each(|row| settle(cells, row, room, |cell| &cell.above));
        rows.iter_mut().rev().for_each(|row| settle(cells, row, room, |cell| &cell.below));
    }
    rows.iter_mut().for_each(|row| settle(cells, row, room, |cell| &cell.above));
    room + 2.0 * LANE_PADDING
}

/// Moves a row's cells as near to their neighbours as they can be without touching (isotonic regression).
fn settle(cells: &mut [Cell], row: &mut Row, room: f64, neighbours: fn(&Cell) -> &Vec<usize>) {
    let wish = |cell: &Cell| match neighbours(cell).as_slice() {
        [] => cell.centre,
        others => others.iter().map(|&other| cells[other].centre).sum::<f64>() / others.len() as f64,
    };
    let mut wishes: Vec<(usize, f64)> = row.cells.iter().map(|&cell| (cell, wish(&cells[cell]))).collect();
    wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
    row.cells = wishes.iter().map(|&(cell, _)| cell).collect();

    // Pack the cells to the left, then shift them right. Cells that push against each other share one shift.
    let mut runs: Vec<(f64, usize)> = Vec::new();
    let mut left = LANE_PADDING;
    for (cell, wish) in wishes {
        cells[cell].centre = left + cells[cell].width / 2.0;
        left += cells[cell].width + GAP;
        let (mut total, mut count) = (wish - cells[cell].centre, 1);
        while let Some(run) = runs.pop_if(|run| run.0 / run.1 as f64 > total / count as f64) {
            (total, count) = (total + run.0, count + run.1);
        }
        runs.push((total, count));
    }
    let slack = (room + LANE_PADDING + GAP - left).max(0.0);
    let shifts = runs.into_iter().flat_map(|(total, count)| std::iter::repeat_n(total / count as f64, count));
    row.cells.iter().zip(shifts).for_each(|(&cell, shift)| cells[cell].centre += shift.clamp(0.0, slack));
}

/// Sets each row's top, and returns the lanes around the rows.
fn stack(rows: &mut [Row], lane_count: usize, width: f64) -> Vec<Rect> {
    let mut rows = rows.iter_mut().peekable();
    let mut top = 0.0;
    let lane = |lane: usize| {
        let (y, mut next, mut bottom) = (top, top + LANE_HEADING, top + LANE_HEADING);
        while let Some(row) = rows.next_if(|row| row.lane == lane) {
            row.top = next;
            bottom = next + row.height;
            next = bottom + ROW_GAP;
        }
        top = bottom + LANE_PADDING + LANE_GAP;
        Rect { x: 0.0, y, width, height: bottom + LANE_PADDING - y }
    };
    (0..lane_count).map(lane).collect()
}
