//! Which part of the old value is shown against which part of the new.

use std::collections::{BTreeMap, HashMap};

use yuba_value::{Kind, Str, Value};

use super::Sign;
use super::sequence::{align, fingerprint};

/// One side of a comparison: `None` where there is no such attribute or element.
pub(super) type Side<'a> = Option<&'a Value>;

/// Two elements that are shown as one row, with the index of the later.
pub(super) struct Pair<'a> {
    pub index: usize,
    pub before: Side<'a>,
    pub after: Side<'a>,
}

/// Whether the two can be compared part by part.
pub(super) fn is_alike(a: &Value, b: &Value) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::List(_) | Kind::Tuple(_), Kind::List(_) | Kind::Tuple(_)) => true,
        (Kind::Map(_) | Kind::Object(_), Kind::Map(_) | Kind::Object(_)) => true,
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

pub(super) fn lines(before: Option<&str>, after: Option<&str>) -> Vec<(Sign, String)> {
    // The last newline is left unsaid, as in a heredoc, unless the two sides differ in it.
    let ends_alike = [before, after].iter().flatten().all(|text| text.ends_with('\n'));
    let [old, new] = [before, after].map(|text| {
        let text = text.map(|text| text.strip_suffix('\n').filter(|_| ends_alike).unwrap_or(text));
        text.into_iter().flat_map(|text| text.split('\n')).collect::<Vec<_>>()
    });
    if before.is_none() || after.is_none() {
        return old.into_iter().chain(new).map(|line| (Sign::Unchanged, line.into())).collect();
    }
    let mut lines = Vec::new();
    for run in align(&old, &new) {
        lines.extend(old[run.removed].iter().map(|line| (Sign::Removed, line.to_string())));
        lines.extend(new[run.added].iter().map(|line| (Sign::Added, line.to_string())));
        lines.extend(run.same.map(|(index, _)| (Sign::Unchanged, old[index].to_string())));
    }
    lines
}

pub(super) fn pair_entries<'a>(before: Side<'a>, after: Side<'a>) -> BTreeMap<&'a Str, (Side<'a>, Side<'a>)> {
    let mut pairs = BTreeMap::<_, (Side, Side)>::new();
    for (key, value) in before.and_then(Value::entries).unwrap_or_default() {
        pairs.entry(key).or_default().0 = Some(value);
    }
    for (key, value) in after.and_then(Value::entries).unwrap_or_default() {
        pairs.entry(key).or_default().1 = Some(value);
    }
    pairs
}

pub(super) fn pair_elements<'a>(before: Side<'a>, after: Side<'a>) -> Vec<Pair<'a>> {
    let [old, new] = [before, after].map(|side| side.and_then(Value::items).unwrap_or_default());
    let removed = |index| Pair { index, before: old.get(index), after: None };
    let added = |index| Pair { index, before: None, after: new.get(index) };
    let both = |a: usize, index| Pair { index, before: old.get(a), after: new.get(index) };
    if old.is_empty() || new.is_empty() {
        return (0..old.len()).map(removed).chain((0..new.len()).map(added)).collect();
    }
    let [old_prints, new_prints] = [old, new].map(|items| items.iter().map(fingerprint).collect::<Vec<_>>());
    if after.is_some_and(|after| matches!(after.kind(), Kind::Set(_))) {
        let mut unmatched: HashMap<u64, usize> = old_prints.into_iter().zip(0..).collect();
        let pair = |(print, index)| unmatched.remove(&print).map_or_else(|| added(index), |a| both(a, index));
        let rest: Vec<_> = new_prints.into_iter().zip(0..).map(pair).collect();
        let mut gone: Vec<_> = unmatched.into_values().collect();
        gone.sort_unstable();
        return gone.into_iter().map(removed).chain(rest).collect();
    }
    // An element that gives way to a hidden one is hidden with it, since it is likely an earlier secret.
    let is_edit = |(a, b): &(usize, usize)| {
        let (a, b) = (&old[*a], &new[*b]);
        (a.marks() | b.marks()).hides_content() || !b.is_known() || (a.children().next().is_some() && is_alike(a, b))
    };
    let mut pairs = Vec::new();
    for run in align(&old_prints, &new_prints) {
        let (mut gone, mut come) = (run.removed, run.added);
        let mut plain = Vec::new();
        for (a, b) in gone.clone().zip(come.clone()) {
            if is_edit(&(a, b)) {
                pairs.append(&mut plain);
                pairs.push(both(a, b));
            } else {
                pairs.push(removed(a));
                plain.push(added(b));
            }
            (gone.start, come.start) = (a + 1, b + 1);
        }
        pairs.extend(gone.map(removed).chain(plain).chain(come.map(added)));
        pairs.extend(run.same.map(|(a, b)| both(a, b)));
    }
    pairs
}
