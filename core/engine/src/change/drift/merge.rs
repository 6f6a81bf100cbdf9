//! The three-way merge: maps by key, sets by element, anything else whole. No value here has marks.

use std::collections::BTreeSet;

use yuba_value::{Kind, Path, PathStep, Str, Type, Value};

use super::Watched;
use super::matching::{Unset, as_configuration, became, brief, candidates, identity};
use super::matching::{is_alike, is_blank, is_same, is_set, is_zero, items};
use super::paths::Shape;
use super::sides::{Sides, nothing};
use crate::BlockSchema;
use crate::change::first_departure;

pub(crate) struct Merged {
    pub config: Value,
    pub kept: Vec<Kept>,
}

/// A live value that took the place of another, configured one.
pub(crate) struct Kept {
    /// As far as the first `[*]`.
    pub path: Path,
    /// The rest of the way, as text. It ends in `[*]` for an element of a set, which only one side has.
    pub within: String,
    pub configured: Value,
    pub live: Value,
}

/// Blocks at this path that cannot be told apart.
pub(crate) struct Ambiguity(pub Path);

pub(crate) fn merge(schema: &BlockSchema, watched: &Watched, sides: &Sides) -> Result<Merged, Ambiguity> {
    let mut kept = Vec::new();
    let place = Place { shape: Shape::of(schema), path: Path::default(), within: String::new() };
    Ok(Merged { config: place.merge(watched, sides, &mut kept)?, kept })
}

struct Place<'a> {
    shape: Shape<'a>,
    path: Path,
    within: String,
}

impl<'a> Place<'a> {
    fn child(&self, step: &PathStep) -> Place<'a> {
        let shape = self.shape.child(step);
        match self.within.as_str() {
            "" => Place { shape, path: self.path.join(step.clone()), within: String::new() },
            within => {
                Place { shape, path: self.path.clone(), within: format!("{within}{}", Path::from_iter([step.clone()])) }
            }
        }
    }

    fn keep(&self, configured: &Value, live: &Value, kept: &mut Vec<Kept>) {
        let is_unset = !self.within.is_empty() && configured.is_null() && is_zero(live);
        if !is_alike(configured, live) && !is_unset {
            let (path, within) = (self.path.clone(), self.within.clone());
            kept.push(Kept { path, within, configured: configured.clone(), live: live.clone() });
        }
    }

    fn merge(&self, watched: &Watched, sides: &Sides, kept: &mut Vec<Kept>) -> Result<Value, Ambiguity> {
        let Sides { config, live, .. } = sides;
        if !config.is_known() && watched.is_whole {
            // Its refinements need not hold once it is merged with what is live.
            return Ok(Value::unknown(config.ty(), config.origin()));
        }
        // A provider leaves a computed attribute as it is while the configuration does not set it.
        if !config.is_known() || (config.is_null() && self.shape.is_computed()) {
            return Ok(config.clone());
        }
        // A map may lack a key on either side.
        let ty = if config.ty() == Type::Any { live.ty() } else { config.ty() };
        let is_comparable = live.is_null() || live.ty() == ty || self.shape.blocks.is_some();
        match &ty {
            Type::Map(element) if is_comparable => self.map(watched, element, sides, kept),
            Type::Set(element) if is_comparable && watched.is_whole => Ok(self.set(element, sides, kept)),
            _ if watched.is_whole && sides.is_edited() => Ok(config.clone()),
            _ if watched.is_whole => {
                self.keep(&sides.planned, live, kept);
                Ok(as_configuration(self.shape, live, Some(config)))
            }
            _ => self.parts(watched, sides, kept),
        }
    }

    fn map(&self, watched: &Watched, element: &Type, sides: &Sides, kept: &mut Vec<Kept>) -> Result<Value, Ambiguity> {
        let all = [&sides.config, &sides.live].into_iter().flat_map(|side| side.entries().unwrap_or_default());
        let mut entries = Vec::new();
        for key in all.map(|(key, _)| key).collect::<BTreeSet<&Str>>() {
            let step = PathStep::Key(key.clone());
            let mut own = sides.child(&step);
            if !sides.planned.is_known() && own.config.is_null() && own.base.is_null() {
                // The map was unknown as a whole, and turns out to have nothing to say of this key.
                own.planned = nothing();
            }
            let merged = match Some(watched).filter(|watched| watched.is_whole).or(watched.parts.get(&step)) {
                Some(watched) if watched.is_whole && (own.config.is_null() || own.live.is_null()) => {
                    if own.is_edited() {
                        sides.config.get(key).cloned()
                    } else {
                        self.child(&step).keep(&own.planned, &own.live, kept);
                        sides.live.get(key).map(|live| as_configuration(self.shape.element(), live, None))
                    }
                }
                Some(watched) if !own.config.is_null() => Some(self.child(&step).merge(watched, &own, kept)?),
                _ => sides.config.get(key).cloned(),
            };
            entries.extend(merged.map(|value| (key.clone(), value)));
        }
        let merged = Value::map(element.clone(), entries);
        Ok(if is_blank(&merged) { sides.blank(merged) } else { merged })
    }

    /// The live elements, less those that were taken out of the configuration, and with those that were put in.
    fn set(&self, element: &Type, sides: &Sides, kept: &mut Vec<Kept>) -> Value {
        let (shape, base, live) = (self.shape.element(), items(&sides.base), items(&sides.live));
        let (config, planned) = (items(&sides.config), items(&sides.planned));
        let holds = |all: &[Value], one: &Value| all.iter().any(|other| is_same(one, other));
        let found = candidates(shape, base, live);
        let claimed = |stays: bool| -> BTreeSet<usize> {
            let own = base.iter().zip(&found).filter(|(one, _)| holds(planned, one) == stays);
            own.flat_map(|(_, found)| found).copied().collect()
        };
        let removed = &claimed(false) - &claimed(true);
        let staying = live.iter().enumerate().filter(|(index, _)| !removed.contains(index)).map(|(_, one)| one);
        let staying: Vec<_> = staying.collect();
        let is_edit = |one: &&Value| !holds(base, one) || !holds(planned, one);
        let mut added: Vec<_> = config.iter().filter(is_edit).collect();
        // An unknown element may turn out to repeat a known one. The plan has promised it all the same.
        for promise in planned.iter().filter(|one| !one.is_wholly_known()) {
            let fits = |one: &&Value| first_departure(promise, one).is_none();
            if !added.iter().any(fits) {
                added.extend(config.iter().find(fits));
            }
        }
        added.retain(|one| !staying.iter().any(|live| became(shape, one, live, Unset::Untouched)));
        let is_extra = |one: &&&Value| !config.iter().any(|own| became(shape, own, one, Unset::Untouched));
        let extra = staying.iter().filter(is_extra).map(|one| (nothing(), brief(one)));
        let missing = base.iter().zip(&found).filter(|(one, found)| found.is_empty() && holds(planned, one));
        for (configured, live) in extra.chain(missing.map(|(one, _)| (brief(one), nothing()))) {
            kept.push(Kept { path: self.path.clone(), within: format!("{}[*]", self.within), configured, live });
        }
        let staying = staying.into_iter().map(|one| as_configuration(shape, one, None));
        let merged = Value::set(element.clone(), staying.chain(added.into_iter().cloned()));
        if is_blank(&merged) { sides.blank(merged) } else { merged }
    }

    /// The configured value, of which only some parts are watched.
    fn parts(&self, watched: &Watched, sides: &Sides, kept: &mut Vec<Kept>) -> Result<Value, Ambiguity> {
        let mut sides = sides.clone();
        if let Some(each) = &watched.each {
            sides.config = self.each(each, &sides, kept)?;
        }
        let mut merged = Vec::new();
        for (step, part) in sides.config.children() {
            let watched = watched.parts.get(&step).or_else(|| watched.parts.get(&step.as_key()));
            merged.push(match watched.filter(|_| sides.live.child(&step).is_some() && !is_set(&sides.config)) {
                Some(watched) => self.child(&step).merge(watched, &sides.child(&step), kept)?,
                None => part.clone(),
            });
        }
        Ok(refill(&sides.config, merged))
    }

    /// Under `[*]`. A block that has no partner in the record, or none that is live, is as it is configured.
    fn each(&self, watched: &Watched, sides: &Sides, kept: &mut Vec<Kept>) -> Result<Value, Ambiguity> {
        let (shape, config, is_set) = (self.shape.element(), items(&sides.config), is_set(&sides.config));
        if !sides.planned.is_known() || sides.config.items().is_none() {
            return Ok(sides.config.clone());
        }
        let as_planned = |(index, block): (usize, &Value)| {
            let all = items(&sides.planned);
            let fitting = || all.iter().find(|one| first_departure(one, block).is_none());
            let found =
                if is_set { all.iter().find(|one| is_same(one, block)).or_else(fitting) } else { all.get(index) };
            found.unwrap_or(block).clone()
        };
        let planned: Vec<_> = config.iter().enumerate().map(as_planned).collect();
        // Where the schema allows only one block, there is nothing to tell apart.
        let is_alone = self.shape.blocks.is_some_and(|nested| nested.max_items == 1);
        let name = |block: &Value| if is_alone { nothing() } else { identity(watched, block) };
        let names = |blocks: &[Value]| Vec::from_iter(blocks.iter().map(name));
        let (own, recorded) = (names(&planned), names(items(&sides.base)));
        let live = candidates(shape, &own, &names(items(&sides.live)));
        let mut merged = Vec::new();
        for (index, block) in config.iter().enumerate() {
            let is_shared = |other: usize| {
                is_same(&own[index], &own[other]) || live[index].iter().any(|found| live[other].contains(found))
            };
            let base = Vec::from_iter((0..recorded.len()).filter(|&at| is_same(&recorded[at], &own[index])));
            if live[index].len() > 1 || (0..index).any(is_shared) {
                return Err(Ambiguity(self.path.clone()));
            }
            // Twins in the record, of which one is left, are an edit that sorted them out.
            let (&[base], &[live]) = (&base[..], &live[index][..]) else {
                merged.push(block.clone());
                continue;
            };
            let (base, live) = (items(&sides.base)[base].clone(), items(&sides.live)[live].clone());
            let within = if is_set { format!("{}[*]", self.within) } else { format!("{}[{index}]", self.within) };
            let pair = Sides { base, planned: planned[index].clone(), config: block.clone(), live };
            merged.push(Place { shape, path: self.path.clone(), within }.merge(watched, &pair, kept)?);
        }
        Ok(refill(&sides.config, merged))
    }
}

/// `whole` with other parts. An element of a collection cannot take another type than its neighbours.
fn refill(whole: &Value, parts: Vec<Value>) -> Value {
    let (mut parts, is_uniform) =
        (parts.into_iter(), matches!(whole.kind(), Kind::List(_) | Kind::Set(_) | Kind::Map(_)));
    whole.map_children(|_, old| parts.next().filter(|new| !is_uniform || new.ty() == old.ty()).unwrap_or(old.clone()))
}
