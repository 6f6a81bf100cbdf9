//! Which lines of a file an edit wrote.

use yuba_report::view::Place;

/// Past this many pairs of lines, all between the first and the last difference counts as rewritten.
const MOST_PAIRS: usize = 250_000;

#[derive(Default)]
pub(super) struct Edits {
    pub written: Vec<Place>,
    pub removed: usize,
    /// In bytes, where the first difference is.
    pub first: Option<u32>,
}

impl Edits {
    pub fn between(path: &str, before: &str, after: &str) -> Edits {
        let (old, new) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
        let head = old.iter().zip(&new).take_while(|(one, other)| one == other).count();
        let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = ends.take_while(|(one, other)| one == other).count();
        let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
        let is_kept = kept(old, new);
        let removed = old.len() - is_kept.iter().filter(|is_kept| **is_kept).count();
        let (mut edits, mut start) = (Edits { removed, ..Edits::default() }, 0);
        for (index, text) in after.split_inclusive('\n').enumerate() {
            if index <= head && old.len() + new.len() > 0 {
                edits.first = Some(start);
            }
            if index.checked_sub(head).and_then(|index| is_kept.get(index)) == Some(&false) {
                let (shown, line) = (text.trim_end(), index + 1);
                let (end, end_column) = (start + shown.len() as u32, shown.chars().count() + 1);
                edits.written.push(Place {
                    file: path.into(),
                    start,
                    end,
                    line,
                    column: 1,
                    end_line: line,
                    end_column,
                });
            }
            start += text.len() as u32;
        }
        edits
    }
}

/// For each new line, whether it is in a longest common subsequence. Lines that were only aligned anew are.
fn kept(old: &[&str], new: &[&str]) -> Vec<bool> {
    let mut is_kept = vec![false; new.len()];
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return is_kept;
    }
    let is_same = |i: usize, j: usize| old[i].split_whitespace().eq(new[j].split_whitespace());
    let mut longest = vec![vec![0u32; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        longest[i][j] =
            if is_same(i, j) { longest[i + 1][j + 1] + 1 } else { longest[i + 1][j].max(longest[i][j + 1]) };
    }
    let (mut i, mut j) = (0, 0);
    while i < old.len() && j < new.len() {
        is_kept[j] = is_same(i, j);
        (i, j) = match longest[i + 1][j] >= longest[i][j + 1] {
            _ if is_kept[j] => (i + 1, j + 1),
            true => (i + 1, j),
            false => (i, j + 1),
        };
    }
    is_kept
}
