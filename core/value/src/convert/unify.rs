//! The one type that several values can all become: the arms of a conditional, the elements of a list.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::can_convert;
use super::possible::part_types;
use crate::{ObjectType, Type};

pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let mut seen = HashSet::new();
    let types: Vec<Type> = types.iter().filter(|ty| seen.insert(*ty)).cloned().collect();
    let count = |is_kind: fn(&Type) -> bool| types.iter().filter(|ty| is_kind(ty)).count();
    let typed = count(|ty| *ty != Type::Any);
    let (lists, tuples) = (count(|ty| matches!(ty, Type::List(_))), count(|ty| matches!(ty, Type::Tuple(_))));
    let (maps, objects) = (count(|ty| matches!(ty, Type::Map(_))), count(|ty| matches!(ty, Type::Object(_))));
    let (sets, primitives) = (count(|ty| matches!(ty, Type::Set(_))), count(Type::is_primitive));

    if [lists, tuples, maps, objects, sets].contains(&typed) {
        return if typed < types.len() { Some(Type::Any) } else { of_one_kind(&types) };
    }
    let as_collections = if maps + objects == typed {
        with_structures_as(Type::map, &types)
    } else if lists + tuples == typed {
        with_structures_as(Type::list, &types)
    } else if objects > 0 && tuples > 0 {
        return None;
    } else if primitives > 0 && primitives < typed {
        return (typed < types.len()).then_some(Type::Any);
    } else {
        None
    };
    as_collections.or_else(|| most_general(&types))
}

fn fits_all(target: &Type, types: &[Type]) -> bool {
    types.iter().all(|ty| can_convert(ty, target))
}

fn of_one_kind(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    let element = || unify(&types.iter().filter_map(Type::element).cloned().collect::<Vec<_>>());
    let columns = || {
        let rows: Vec<_> = types.iter().map(part_types).collect();
        let column = |i: usize| unify(&rows.iter().map(|row| row[i].clone()).collect::<Vec<_>>());
        (0..rows[0].len()).map(column).collect::<Option<Vec<_>>>()
    };
    let is_one_shape = types.iter().all(|ty| same_shape(ty, first));
    let unified = match first {
        Type::List(_) => Some(Type::list(element()?)),
        Type::Set(_) => Some(Type::set(element()?)),
        Type::Map(_) => Some(Type::map(element()?)),
        Type::Tuple(_) if is_one_shape => Some(Type::tuple(columns()?)),
        Type::Object(object) if is_one_shape => Some(Type::object(names(object).cloned().zip(columns()?))),
        _ => None,
    };
    unified.filter(|ty| fits_all(ty, types)).or_else(|| match first {
        Type::Tuple(_) => as_collection(Type::list, types),
        Type::Object(_) => as_collection(Type::map, types),
        _ => None,
    })
}

fn names(object: &ObjectType) -> impl Iterator<Item = &crate::Str> {
    object.attributes().iter().map(|(name, _)| name)
}

fn same_shape(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => names(a).eq(names(b)),
        _ => false,
    }
}

/// The list that holds each of these tuples, or the map that holds each of these objects.
fn as_collection(collection: fn(Type) -> Type, structures: &[Type]) -> Option<Type> {
    let element = unify(&structures.iter().flat_map(part_types).collect::<Vec<_>>())?;
    Some(collection(element)).filter(|ty| fits_all(ty, structures))
}

fn with_structures_as(collection: fn(Type) -> Type, types: &[Type]) -> Option<Type> {
    let is_structure = |ty: &Type| matches!(ty, Type::Tuple(_) | Type::Object(_));
    let (structures, mut others): (Vec<_>, Vec<_>) = types.iter().cloned().partition(is_structure);
    others.push(as_collection(collection, &structures)?);
    unify(&others).filter(|ty| *ty != Type::Any)
}

/// Of `types` themselves, the first that all convert to, trying each before those that it is more general than.
fn most_general(types: &[Type]) -> Option<Type> {
    let precedes = |a: usize, b: usize| generality(&types[a], &types[b]).is_gt();
    let all = || 0..types.len();
    let mut waiting: Vec<usize> = all().map(|b| all().filter(|a| precedes(*a, b)).count()).collect();
    let mut ready: std::collections::VecDeque<usize> = all().filter(|i| waiting[*i] == 0).collect();
    while let Some(candidate) = ready.pop_front() {
        if fits_all(&types[candidate], types) {
            return Some(types[candidate].clone());
        }
        for next in all().filter(|next| precedes(candidate, *next)) {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    None
}

/// `Greater` when `a` is the better target; `Equal` also when they are unrelated.
fn generality(a: &Type, b: &Type) -> Ordering {
    let wins = |a: &Type, b: &Type| {
        matches!(
            (a, b),
            (_, Type::Any)
                | (Type::String, Type::Bool | Type::Number)
                | (Type::List(_), Type::Tuple(_) | Type::Set(_))
                | (Type::Tuple(_), Type::Set(_))
                | (Type::Map(_), Type::Object(_))
        )
    };
    match (a, b) {
        (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) | (Type::Map(a), Type::Map(b)) => {
            generality(a, b)
        }
        _ if same_shape(a, b) => {
            let parts: Vec<_> = part_types(a).iter().zip(&part_types(b)).map(|(a, b)| generality(a, b)).collect();
            parts.contains(&Ordering::Greater).cmp(&parts.contains(&Ordering::Less))
        }
        _ => wins(a, b).cmp(&wins(b, a)),
    }
}
