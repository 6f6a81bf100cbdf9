//! Turns two values into a [`Diff`]. This is where a diff is redacted: it never looks inside a marked value.

use yuba_engine::{BlockSchema, Nested, Nesting};
use yuba_value::{Kind, Marks, Origin, Path, PathStep, Str, Value, is_identifier, json, quote};

use super::pairing::{Pair, Side, is_alike, lines, pair_elements, pair_entries};
use super::{Diff, Field, Shape, Sign};

/// Where a comparison stands within an object.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    /// What is left of each path that leads through here.
    replace: Vec<&'a [PathStep]>,
    write_only: Vec<&'a [PathStep]>,
    explain: &'a dyn Fn(&Origin) -> Vec<String>,
    in_json: bool,
    /// The object is made anew, so every write-only value counts.
    is_new: bool,
}

/// What the schema says of a value.
#[derive(Clone, Copy)]
enum Guide<'a> {
    Nothing,
    Block(&'a BlockSchema),
    /// One object of a nested attribute.
    Object(&'a BlockSchema),
    /// A nested attribute's collection of objects.
    Objects(&'a BlockSchema),
}

impl<'a> Cursor<'a> {
    pub fn new(replace: &'a [Path], write_only: &'a [Path], explain: &'a dyn Fn(&Origin) -> Vec<String>) -> Self {
        let steps = |paths: &'a [Path]| paths.iter().map(Path::steps).collect();
        Cursor { replace: steps(replace), write_only: steps(write_only), explain, in_json: false, is_new: false }
    }

    pub fn replacing(self, is_new: bool) -> Self {
        Cursor { is_new, ..self }
    }

    /// A null stands for an object that does not exist.
    pub fn body(&self, before: &Value, after: &Value, schema: Option<&BlockSchema>) -> Diff {
        self.attribute(Some(before), Some(after), schema.map_or(Guide::Nothing, Guide::Block))
    }

    pub fn output(&self, before: &Value, after: &Value) -> Diff {
        self.attribute(Some(before), Some(after), Guide::Nothing)
    }

    fn below(&self, step: PathStep) -> Cursor<'a> {
        let rest = |paths: &[&'a [PathStep]]| {
            let split = paths.iter().filter_map(|path| path.split_first());
            split.filter(|(first, _)| first.as_key() == step.as_key()).map(|(_, rest)| rest).collect()
        };
        Cursor { replace: rest(&self.replace), write_only: rest(&self.write_only), ..*self }
    }

    fn detached(&self) -> Cursor<'a> {
        Cursor { replace: Vec::new(), write_only: Vec::new(), ..*self }
    }

    /// An attribute that is null is not set.
    fn attribute(&self, before: Side, after: Side, guide: Guide) -> Diff {
        let marks = marks_of(before) | marks_of(after);
        match (set(before), set(after)) {
            (Some(only), None) | (None, Some(only)) if marks.hides_content() => {
                let hidden = only.clone().with_marks(marks);
                self.value(set(before).and(Some(&hidden)), set(after).and(Some(&hidden)), guide)
            }
            (before, after) => self.value(before, after, guide),
        }
    }

    fn value(&self, before: Side, after: Side, guide: Guide) -> Diff {
        let mut diff = match after.or(before) {
            None => Diff::new(Sign::Unchanged, Shape::Literal("null".into())),
            Some(_) if (marks_of(before) | marks_of(after)).hides_content() => hidden(before, after),
            Some(either) => self.visible(before, after, either, guide),
        };
        let has_own_rows = matches!(diff.shape, Shape::List(_) | Shape::Map(_) | Shape::Object(_) | Shape::Block(_));
        diff.forces_replacement = self.replace.iter().any(|rest| rest.is_empty() || !has_own_rows);
        diff
    }

    fn visible(&self, before: Side, after: Side, either: &Value, guide: Guide) -> Diff {
        if before.is_some_and(|before| !is_alike(before, either)) {
            return self.swap(before, after, guide);
        }
        let inner = if let Guide::Objects(block) = guide { Guide::Object(block) } else { Guide::Nothing };
        let shape = match (either.kind(), guide) {
            (Kind::Unknown(unknown), _) => Shape::Unknown { causes: (self.explain)(&unknown.origin) },
            (Kind::String(_), _) => return self.text(before, after),
            (Kind::Null(_) | Kind::Bool(_) | Kind::Number(_), _) => {
                let literal = super::literal::primitive(either);
                if before.zip(after).is_some_and(|(before, after)| !before.is_null() && before != after) {
                    return self.swap(before, after, guide);
                }
                Shape::Literal(literal)
            }
            (Kind::Set(_), _) => Shape::Set(self.detached().elements(before, after, inner)),
            (Kind::List(_) | Kind::Tuple(_), _) => Shape::List(self.elements(before, after, inner)),
            (_, Guide::Block(block)) => Shape::Block(self.members(before, after, block)),
            (_, Guide::Object(block)) => Shape::Object(self.members(before, after, block)),
            (Kind::Map(_), _) => Shape::Map(self.entries(before, after, inner, quote)),
            (Kind::Object(_), _) => Shape::Object(self.entries(before, after, inner, name)),
        };
        let is_same = match &shape {
            Shape::List(items) | Shape::Set(items) => items.iter().all(|item| item.sign == Sign::Unchanged),
            Shape::Map(fields) | Shape::Object(fields) | Shape::Block(fields) => {
                fields.iter().all(|field| field.diff.sign == Sign::Unchanged)
            }
            _ => true,
        };
        Diff::new(sign(before, after, is_same), shape)
    }

    fn swap(&self, before: Side, after: Side, guide: Guide) -> Diff {
        let cursor = self.detached();
        let (before, after) = (cursor.value(before, None, guide).into(), cursor.value(None, after, guide).into());
        Diff::new(Sign::Changed, Shape::Swap { before, after })
    }

    fn text(&self, before: Side, after: Side) -> Diff {
        let texts = [before, after].map(|side| side.and_then(Value::as_str).map(Str::as_str));
        let [old, new] = texts;
        let sign = sign(before, after, old == new);
        let documents = texts.map(|text| text.filter(|_| !self.in_json).and_then(document));
        if documents.iter().zip(texts).all(|(document, text)| document.is_some() == text.is_some()) {
            let cursor = Cursor { in_json: true, ..self.detached() };
            let inner = cursor.value(documents[0].as_ref(), documents[1].as_ref(), Guide::Nothing);
            return Diff::new(sign, Shape::Json(inner.into()));
        }
        if documents.iter().all(Option::is_none) && texts.iter().flatten().any(|text| text.contains('\n')) {
            return Diff::new(sign, Shape::Lines(lines(old, new)));
        }
        match sign {
            Sign::Changed => self.swap(before, after, Guide::Nothing),
            _ => Diff::new(sign, Shape::Literal(quote(new.or(old).unwrap_or_default()))),
        }
    }

    fn elements(&self, before: Side, after: Side, guide: Guide) -> Vec<Diff> {
        let compare = |pair: Pair| self.below(PathStep::Index(pair.index)).value(pair.before, pair.after, guide);
        pair_elements(before, after).into_iter().map(compare).collect()
    }

    fn entries(&self, before: Side, after: Side, guide: Guide, label: fn(&str) -> String) -> Vec<Field> {
        let compare = |(key, (before, after)): (&Str, (Side, Side))| {
            let cursor = self.below(PathStep::Key(key.clone()));
            let diff = match (set(before), set(after)) {
                (Some(_), None) if after.is_some() && !(marks_of(before) | marks_of(after)).hides_content() => {
                    Diff { forces_replacement: !cursor.replace.is_empty(), ..cursor.swap(before, after, guide) }
                }
                _ => cursor.value(before, after, guide),
            };
            Field { name: label(key), is_block: matches!(guide, Guide::Block(_)), diff }
        };
        pair_entries(before, after).into_iter().map(compare).collect()
    }

    /// The attributes that are set on either side, then the nested blocks.
    fn members(&self, before: Side, after: Side, schema: &BlockSchema) -> Vec<Field> {
        let mut fields = Vec::new();
        for (key, attribute) in &schema.attributes {
            let (old, new) = (before.and_then(|side| side.get(key)), after.and_then(|side| side.get(key)));
            let cursor = self.below(PathStep::Attribute(key.clone()));
            // Providers on the legacy SDK store an unset string as an empty one.
            let is_unset = set(new).is_none() && set(old).is_none_or(|old| old.as_str().is_some_and(Str::is_empty));
            let diff = match &attribute.nested {
                _ if after.is_some() && cursor.write_only.iter().any(|rest| rest.is_empty()) => {
                    let partner = schema.version_partner(&Path::attribute(key.clone()));
                    let version = |side: Side| side?.at(partner.as_ref()?).map(Value::unmark_deep);
                    let is_same = !self.is_new && partner.is_some() && version(before) == version(after);
                    let diff = Diff::new(sign(before, after, is_same), Shape::WriteOnly);
                    Diff { forces_replacement: !cursor.replace.is_empty(), ..diff }
                }
                _ if attribute.write_only || (is_unset && cursor.replace.is_empty()) => continue,
                Some(nested) if nested.is_single() => cursor.attribute(old, new, Guide::Object(&nested.block)),
                Some(nested) => cursor.attribute(old, new, Guide::Objects(&nested.block)),
                None => cursor.attribute(old, new, Guide::Nothing),
            };
            fields.push(Field { name: name(key), is_block: false, diff });
        }
        for (key, nested) in &schema.blocks {
            let (old, new) = (before.and_then(|side| side.get(key)), after.and_then(|side| side.get(key)));
            fields.extend(self.below(PathStep::Attribute(key.clone())).blocks(key, old, new, nested));
        }
        fields
    }

    fn blocks(&self, key: &str, before: Side, after: Side, nested: &Nested) -> Vec<Field> {
        let has_blocks = |side: &&Value| !side.is_known() || nested.is_single() || side.children().next().is_some();
        let marks = marks_of(before) | marks_of(after);
        let (before, after) = (set(before).filter(has_blocks), set(after).filter(has_blocks));
        let guide = Guide::Block(&nested.block);
        let block = |diff| Field { name: name(key), is_block: true, diff };
        let mut fields: Vec<Field> = match after.or(before) {
            None => Vec::new(),
            Some(_) if marks.hides_content() => vec![block(hidden(before, after))],
            Some(unknown) if !unknown.is_known() => {
                let mut fields = self.detached().blocks(key, before, None, nested);
                fields.push(block(self.value(None, after, guide)));
                fields
            }
            Some(_) if nested.is_single() => return vec![block(self.value(before, after, guide))],
            Some(_) if nested.nesting == Nesting::Map => {
                let labelled = |field: Field| Field { name: format!("{key} {}", field.name), ..field };
                self.entries(before, after, guide, quote).into_iter().map(labelled).collect()
            }
            Some(_) if nested.nesting == Nesting::Set => {
                self.detached().elements(before, after, guide).into_iter().map(block).collect()
            }
            Some(_) => self.elements(before, after, guide).into_iter().map(block).collect(),
        };
        // The blocks of one type have no row of their own to carry the flag.
        let is_opaque = nested.nesting == Nesting::Set || marks.hides_content();
        let forces = self.replace.iter().any(|rest| rest.is_empty() || is_opaque);
        for field in fields.iter_mut().filter(|field| field.diff.sign != Sign::Unchanged) {
            field.diff.forces_replacement |= forces;
        }
        fields
    }
}

fn set(side: Side<'_>) -> Side<'_> {
    side.filter(|value| !value.is_null())
}

fn marks_of(side: Side) -> Marks {
    side.map(Value::marks).unwrap_or_default()
}

fn name(key: &str) -> String {
    if is_identifier(key) { key.into() } else { quote(key) }
}

fn sign(before: Side, after: Side, is_same: bool) -> Sign {
    match (before, after) {
        (None, _) => Sign::Added,
        (_, None) => Sign::Removed,
        _ if is_same => Sign::Unchanged,
        _ => Sign::Changed,
    }
}

fn hidden(old: Side, new: Side) -> Diff {
    let is_sensitive = |side: Side| side.is_none_or(|value| value.marks().contains(Marks::SENSITIVE));
    let (before, after) =
        if old.is_some() && new.is_some() { (is_sensitive(old), is_sensitive(new)) } else { (true, true) };
    let is_same = before == after && old.map(Value::unmark_deep) == new.map(Value::unmark_deep);
    Diff::new(sign(old, new, is_same), Shape::Sensitive { before, after })
}

fn document(text: &str) -> Option<Value> {
    const MOST_PARTS: usize = 100_000;
    (text.trim_start().starts_with(['{', '[']) && json::most_parts(text) <= MOST_PARTS)
        .then(|| json::decode_implied(text).ok())
        .flatten()
}
