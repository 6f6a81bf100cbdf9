//! Lays a [`Diff`] out as OpenTofu does: four columns a level, with the sign in the third.

use super::Style;
use super::line::Sheet;
use crate::view::{Diff, Field, Shape, Sign};

/// These stay in view when they do not change, since they say which object this is.
const IDENTIFYING: [&str; 3] = ["id", "name", "tags"];
const MOST_CAUSES: usize = 3;
/// One long key must not pad thousands of short ones.
const WIDEST_NAME: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// Counts the unchanged parts, and shows only those that give context.
    Unchanged,
    Nothing,
}

pub(super) struct Layout<'a, S> {
    pub sheet: &'a mut S,
    pub fold: Fold,
}

pub(super) fn style(sign: Sign) -> Style {
    match sign {
        Sign::Unchanged => Style::Plain,
        Sign::Added => Style::Added,
        Sign::Removed => Style::Removed,
        Sign::Changed => Style::Changed,
    }
}

impl<S: Sheet> Layout<'_, S> {
    pub fn put(&mut self, style: Style, text: &str) {
        self.sheet.put(style, text);
    }

    /// Starts a line whose text begins at column `4 * depth`.
    fn row(&mut self, depth: usize, sign: Sign) {
        self.sheet.start_line();
        if sign == Sign::Unchanged {
            return self.sheet.put_spaces(Style::Plain, 4 * depth);
        }
        self.sheet.put_spaces(Style::Plain, (4 * depth).saturating_sub(2));
        self.put(style(sign), sign.symbol());
        self.put(Style::Plain, " ");
    }

    fn unsigned(&mut self, depth: usize, style: Style, text: &str) {
        self.row(depth, Sign::Unchanged);
        self.put(style, text);
    }

    /// Continues the current line, which is at `depth`, with a value. `end` follows it, before any comment.
    pub fn value(&mut self, diff: &Diff, depth: usize, end: &str) {
        let flagged_at_start = self.content(diff, depth, diff.forces_replacement);
        self.put(if end == "," { Style::Plain } else { Style::Faint }, end);
        self.flag(diff.forces_replacement && !flagged_at_start);
        if diff.shape == Shape::WriteOnly && diff.sign == Sign::Unchanged {
            self.put(Style::Faint, " # sent, but not heeded until its version changes");
        }
        let last = if let Shape::Swap { after, .. } = &diff.shape { after } else { diff };
        if let Shape::Unknown { causes } = &last.shape
            && !causes.is_empty()
        {
            let (named, others) = causes.split_at(causes.len().min(MOST_CAUSES));
            for (index, cause) in named.iter().enumerate() {
                self.put(Style::Faint, if index == 0 { " # from " } else { ", " });
                self.put(Style::Faint, cause);
            }
            self.put(Style::Faint, if others.is_empty() { "" } else { " and more" });
        }
    }

    fn flag(&mut self, forces_replacement: bool) {
        if forces_replacement {
            self.put(Style::Alert, " # forces replacement");
        }
    }

    /// Answers whether the value took several lines, in which case the first carries the flag.
    fn content(&mut self, diff: &Diff, depth: usize, flag: bool) -> bool {
        let (open, close) = match &diff.shape {
            Shape::Lines(_) => ("<<-EOT", "EOT"),
            Shape::Json(_) => ("jsonencode(", ")"),
            Shape::List(items) | Shape::Set(items) if !items.is_empty() => ("[", "]"),
            Shape::Map(fields) | Shape::Object(fields) | Shape::Block(fields) if !fields.is_empty() => ("{", "}"),
            _ => {
                self.word(&diff.shape, depth);
                return false;
            }
        };
        self.put(Style::Plain, open);
        self.flag(flag);
        let outer = self.fold;
        if diff.sign == Sign::Unchanged && !matches!(diff.shape, Shape::Block(_)) {
            self.fold = Fold::Nothing;
        }
        match &diff.shape {
            Shape::Lines(lines) => lines.iter().for_each(|(sign, line)| {
                self.row(depth + 1, *sign);
                self.put(Style::Plain, line);
            }),
            Shape::Json(inner) => {
                if diff.sign == Sign::Changed && inner.sign == Sign::Unchanged {
                    self.put(Style::Faint, " # only its layout changes");
                }
                self.row(depth + 1, if inner.sign == Sign::Changed { Sign::Changed } else { Sign::Unchanged });
                self.content(inner, depth + 1, false);
            }
            Shape::List(items) => self.items(items, depth + 1, true),
            Shape::Set(items) => self.items(items, depth + 1, false),
            Shape::Map(fields) | Shape::Object(fields) | Shape::Block(fields) => self.members(diff, fields, depth + 1),
            _ => {}
        }
        self.fold = outer;
        self.unsigned(depth, Style::Plain, close);
        true
    }

    fn word(&mut self, shape: &Shape, depth: usize) {
        match shape {
            Shape::Literal(text) => self.put(Style::Plain, text),
            Shape::Unknown { .. } => self.put(Style::Unknown, "(known after apply)"),
            Shape::Sensitive { .. } => self.put(Style::Sensitive, "(sensitive value)"),
            Shape::WriteOnly => self.put(Style::WriteOnly, "(write-only attribute)"),
            Shape::List(_) | Shape::Set(_) => self.put(Style::Plain, "[]"),
            Shape::Swap { before, after } => {
                self.content(before, depth, false);
                self.put(Style::Changed, " -> ");
                self.content(after, depth, false);
            }
            _ => self.put(Style::Plain, "{}"),
        }
    }

    fn is_foldable(&self, diff: &Diff) -> bool {
        self.fold == Fold::Unchanged
            && diff.sign == Sign::Unchanged
            && !diff.forces_replacement
            && diff.shape != Shape::WriteOnly
    }

    fn folded(&mut self, count: usize, noun: &str, depth: usize) {
        if count > 0 {
            let plural = if count == 1 { "" } else { "s" };
            self.unsigned(depth, Style::Faint, &format!("# ({count} unchanged {noun}{plural} hidden)"));
        }
    }

    fn start(&mut self, diff: &Diff, depth: usize) {
        if let Shape::Sensitive { before, after } = diff.shape
            && before != after
        {
            let warning =
                if after { "becomes sensitive" } else { "stops being sensitive, and later plans will show it" };
            self.unsigned(depth, Style::Changed, &format!("# Warning: this value {warning}."));
        }
        self.row(depth, diff.sign);
    }

    fn items(&mut self, items: &[Diff], depth: usize, is_ordered: bool) {
        let mut folded = 0;
        for (index, item) in items.iter().enumerate() {
            let neighbours = &items[index.saturating_sub(1)..items.len().min(index + 2)];
            let gives_context = is_ordered && neighbours.iter().any(|item| item.sign != Sign::Unchanged);
            if self.is_foldable(item) && !gives_context {
                folded += 1;
                continue;
            }
            if is_ordered {
                self.folded(std::mem::take(&mut folded), "element", depth);
            }
            self.start(item, depth);
            self.value(item, depth, ",");
        }
        self.folded(folded, "element", depth);
    }

    fn members(&mut self, parent: &Diff, fields: &[Field], depth: usize) {
        let (blocks, attributes) = fields.iter().partition::<Vec<_>, _>(|field| field.is_block);
        self.attributes(&attributes, Some(parent), depth);
        let (folded, shown) = blocks.into_iter().partition::<Vec<_>, _>(|block| self.is_foldable(&block.diff));
        let mut previous = attributes.last().map(|_| "");
        for block in shown {
            if previous.replace(&block.name).is_some_and(|previous| previous != block.name) {
                self.sheet.start_line();
            }
            let first = self.sheet.line_count();
            self.start(&block.diff, depth);
            self.put(Style::Plain, &format!("{} ", block.name));
            self.value(&block.diff, depth, "");
            self.sheet.claim(first, block.name.split(' ').next().unwrap_or_default());
        }
        if !folded.is_empty() && previous.is_some() {
            self.sheet.start_line();
        }
        self.folded(folded.len(), "block", depth);
    }

    pub fn attributes(&mut self, fields: &[&Field], parent: Option<&Diff>, depth: usize) {
        let is_map = parent.is_some_and(|parent| matches!(parent.shape, Shape::Map(_)));
        let says_null =
            parent.is_none_or(|parent| parent.sign != Sign::Removed || matches!(parent.shape, Shape::Block(_)));
        let width = fields.iter().map(|field| field.name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        let mut folded = 0;
        for Field { name, diff, .. } in fields {
            if self.is_foldable(diff) && !IDENTIFYING.contains(&name.as_str()) {
                folded += 1;
                continue;
            }
            let first = self.sheet.line_count();
            self.start(diff, depth);
            self.put(Style::Plain, name);
            self.sheet.put_spaces(Style::Padding, width.saturating_sub(name.chars().count()));
            self.put(Style::Plain, " = ");
            self.value(diff, depth, if says_null && diff.sign == Sign::Removed { " -> null" } else { "" });
            // An outer field is finished after those inside it, and so has the last word.
            self.sheet.claim(first, name);
        }
        self.folded(folded, if is_map { "element" } else { "attribute" }, depth);
    }
}
