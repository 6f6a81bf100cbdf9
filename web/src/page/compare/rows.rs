//! Pairs what two plans say about the same thing, and tells how they differ.

use std::collections::HashMap;

use yuba_report::text::{Fold, Line, Style, change_lines, output_lines, symbol};
use yuba_report::view::{Action, ChangeView, DiagnosticView, Field, Shape, Sign};

use crate::page::{action_name, counted};
use crate::protocol::Planned;

#[derive(Clone, Copy, PartialEq)]
pub enum Difference {
    Added,
    Gone,
    Action,
    Values,
    Same,
}

impl Difference {
    /// Its words, and its style class.
    pub fn wording(self) -> (&'static str, &'static str) {
        match self {
            Difference::Added => ("only in Current", "create"),
            Difference::Gone => ("only in Pinned", "destroy"),
            Difference::Action => ("other action", "replace"),
            Difference::Values => ("other values", "update"),
            Difference::Same => ("same", "unchanged"),
        }
    }
}

/// What one plan says of an instance or an output.
pub struct Entry {
    pub tone: &'static str,
    pub symbol: &'static str,
    pub headline: String,
    pub lines: Vec<Line>,
    /// All its lines but the notes.
    values: Vec<String>,
}

pub struct Row {
    pub unit: String,
    pub address: String,
    /// The pinned plan's, and the current one's.
    pub sides: [Option<Entry>; 2],
}

impl Row {
    pub fn difference(&self) -> Difference {
        match &self.sides {
            [None, _] => Difference::Added,
            [_, None] => Difference::Gone,
            [Some(old), Some(new)] if (old.tone, old.symbol) != (new.tone, new.symbol) => Difference::Action,
            [Some(old), Some(new)] if old.values != new.values => Difference::Values,
            _ => Difference::Same,
        }
    }
}

/// A line's text, whatever its neighbours do to its alignment.
pub fn text(line: &Line) -> String {
    line.pieces.iter().filter(|(style, _)| *style != Style::Padding).map(|(_, text)| text.as_str()).collect()
}

/// In the current plan's order, then what only the pinned one has.
pub fn pair(plans: [&Planned; 2]) -> Vec<Row> {
    let (mut rows, mut places) = (Vec::<Row>::new(), HashMap::new());
    for side in [1, 0] {
        for unit in &plans[side].stack.units {
            let changes = unit.plan.changes.iter().map(|it| (it.address.clone(), change(it, false)));
            let deferred = unit.plan.deferred.iter().map(|it| (it.change.address.clone(), change(&it.change, true)));
            let outputs = unit.plan.outputs.iter().map(|it| (format!("output.{}", it.name), output(it)));
            // An address comes up again for each deposed object.
            let mut repeats = HashMap::<_, usize>::new();
            for (address, entry) in changes.chain(deferred).chain(outputs) {
                let repeat = *repeats.entry(address.clone()).and_modify(|count| *count += 1).or_default();
                let place = *places.entry((&unit.path, address.clone(), repeat)).or_insert(rows.len());
                if place == rows.len() {
                    rows.push(Row { unit: unit.path.clone(), address, sides: [None, None] });
                }
                rows[place].sides[side] = Some(entry);
            }
        }
    }
    rows
}

fn change(change: &ChangeView, is_deferred: bool) -> Entry {
    let (tone, symbol) =
        if is_deferred { ("deferred", "") } else { (action_name(change.action), symbol(change.action)) };
    let mut shown = change.clone();
    let body = |change: &ChangeView| change_lines(change, Fold::Unchanged).into_iter().skip(1);
    let values = body(&ChangeView { notes: Vec::new(), ..change.clone() }).map(|line| text(&line)).collect();
    // The dozens of attributes that a provider fills in by itself would bury the difference.
    if let Shape::Block(fields) = &mut shown.diff.shape {
        fields.retain(|field| {
            let after = if let Shape::Swap { after, .. } = &field.diff.shape { after } else { &field.diff };
            field.diff.forces_replacement || !matches!(&after.shape, Shape::Unknown { causes } if causes.is_empty())
        });
    }
    Entry { tone, symbol, headline: change.headline.clone(), lines: body(&shown).collect(), values }
}

fn output(field: &Field) -> Entry {
    let lines = output_lines(std::slice::from_ref(field));
    let (action, headline) = match field.diff.sign {
        Sign::Added => (Action::Create, "will be added"),
        Sign::Removed => (Action::Delete, "will be removed"),
        _ => (Action::Update, "will change"),
    };
    let values = lines.iter().map(text).collect();
    Entry { tone: action_name(action), symbol: symbol(action), headline: headline.into(), lines, values }
}

pub fn errors(planned: &Planned) -> Vec<&DiagnosticView> {
    planned.stack.diagnostics.iter().filter(|problem| problem.is_error).collect()
}

/// A sentence that counts the rows by how they differ, if there are any.
fn tally(subject: &str, rows: &[&Row]) -> Option<String> {
    let kinds = [
        (Difference::Added, "only in Current"),
        (Difference::Gone, "only in Pinned"),
        (Difference::Action, "with another action"),
        (Difference::Values, "with other values"),
        (Difference::Same, "the same"),
    ];
    let counts = kinds.map(|(kind, name)| (rows.iter().filter(|row| row.difference() == kind).count(), name));
    let parts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
    (!rows.is_empty()).then(|| format!("{subject}: {}.", Vec::from_iter(parts).join(", ")))
}

/// The whole comparison in a line.
pub fn summary(rows: &[Row], plans: [&Planned; 2]) -> String {
    let (outputs, resources): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.address.starts_with("output."));
    let differs = rows.iter().any(|row| row.difference() != Difference::Same);
    let tallies = [tally("Resources", &resources), tally("Outputs", &outputs)];
    let changes = Vec::from_iter(tallies.into_iter().flatten().filter(|_| differs)).join(" ");
    match plans.map(|planned| errors(planned).len()) {
        _ if plans.iter().any(|planned| planned.is_locked_out()) => {
            format!("A lock keeps a plan from being made. {changes}")
        }
        [0, 0] if changes.is_empty() => "The two plans make the same changes.".into(),
        [0, 0] => changes,
        [errors, 0] => format!("Only the pinned plan fails, with {}. {changes}", counted(errors, "error")),
        [0, errors] => format!("Only the current plan fails, with {}. {changes}", counted(errors, "error")),
        _ => format!("Both plans fail. {changes}"),
    }
}
