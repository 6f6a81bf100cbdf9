//! A pair of coupled attributes, shown together.

use yuba_engine::{Change, Note};
use yuba_value::{Marks, Path, PathStep, Type, Value};

use super::literal::inline;

pub(crate) struct Coupled {
    pub asked: Path,
    pub actual: Path,
    /// In that order. A mark on either hides both, since one gives the other away.
    values: [Value; 2],
}

impl Coupled {
    pub fn of(change: &Change) -> impl Iterator<Item = Coupled> {
        change.notes.iter().filter_map(|note| match note {
            Note::Coupled { within, asked, actual } => Some(Coupled::new(change, within, [asked, actual])),
            _ => None,
        })
    }

    pub fn new(change: &Change, within: &Path, names: [&str; 2]) -> Coupled {
        let paths = names.map(|name| within.join(PathStep::Attribute(name.into())));
        let sides = paths.iter().flat_map(|path| [marks_at(&change.before, path), marks_at(&change.after, path)]);
        let marks = sides.fold(Marks::empty(), Marks::union);
        let value = |path| change.after.at(path).cloned().unwrap_or_else(|| Value::null(Type::Any)).with_marks(marks);
        let values = paths.each_ref().map(value);
        let [asked, actual] = paths;
        Coupled { asked, actual, values }
    }

    /// Never said of hidden values.
    pub fn differs_only_in_case(&self) -> bool {
        let [asked, actual] = self.values.each_ref().map(|it| it.as_str().filter(|_| !it.marks().hides_content()));
        asked
            .zip(actual)
            .is_some_and(|(asked, actual)| asked != actual && asked.to_lowercase() == actual.to_lowercase())
    }

    /// `engine_version: asked for 8.0, got 8.0.44 (engine_version_actual)`
    pub fn text(&self) -> String {
        let [name, sibling] =
            [&self.asked, &self.actual].map(|path| path.to_string().trim_start_matches('.').to_owned());
        let [asked, actual] = self.values.each_ref().map(shown);
        if !self.values[1].is_known() {
            return format!("{name}: asked for {asked}; {sibling} is known after apply");
        }
        let fault = "; they differ only in letter case, which hides a fault in the API";
        let fault = if self.differs_only_in_case() { fault } else { "" };
        format!("{name}: asked for {asked}, got {actual} ({sibling}){fault}")
    }
}

/// Those on the way to `path`, and those inside what is there.
fn marks_at(value: &Value, path: &Path) -> Marks {
    let (mut part, mut marks) = (value, Marks::empty());
    for step in path.steps() {
        marks |= part.marks();
        let Some(child) = part.child(step) else { return marks };
        part = child;
    }
    marks | part.deep_marks()
}

/// A single word goes without quotes.
fn shown(value: &Value) -> String {
    let literal = inline(value);
    let is_word = |text: &&str| {
        !["", "null"].contains(text) && text.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    };
    literal.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(is_word).unwrap_or(&literal).into()
}
