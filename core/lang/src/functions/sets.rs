//! Set arithmetic.

use rustc_hash::FxHashSet;
use yuba_value::{Kind, Number, Refinements, Str, Type, Value, unify};

use super::args::{Args, convert_argument, known_length, length_bounds};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_size};

const SETS: &[Param] = &[Param::set("first"), Param::set("others").repeated()];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "setunion",
        doc: "Gives the elements that are in any of the sets.",
        example: ("setunion([1, 2], [2, 3])", "[1, 2, 3]"),
        params: SETS,
        returns: Returns::of(common_type),
        run: |args| {
            check_size(args.iter().map(Value::weight).fold(0, u64::saturating_add))?;
            let sets: Vec<_> = (0..args.len()).map(|index| elements(args, index)).collect::<Outcome<_>>()?;
            Ok(Value::set(args.element(), sets.into_iter().flatten()))
        },
    },
    Builtin {
        name: "setintersection",
        doc: "Gives the elements that are in all of the sets.",
        example: ("setintersection([1, 2], [2, 3])", "[2]"),
        params: SETS,
        returns: Returns::of(common_type),
        run: |args| first_where_shared(args, true),
    },
    Builtin {
        name: "setsubtract",
        doc: "Gives the elements of the first set that are not in the second.",
        example: ("setsubtract([1, 2], [2, 3])", "[1]"),
        params: &[Param::set("set"), Param::set("removed")],
        returns: Returns::of(common_type),
        run: |args| first_where_shared(args, false),
    },
    Builtin {
        name: "setproduct",
        doc: "Gives every way to pick one element from each collection.",
        example: (r#"setproduct(["a", "b"], [1])"#, r#"[["a", 1], ["b", 1]]"#),
        params: &[Param::any("collections").or_unknown().outer_marks().repeated()],
        returns: Returns::of(product_type),
        run: product,
    },
];

/// Equal exactly when two known values of one type are, and hashable.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Null,
    Bool(bool),
    Number(Number),
    String(Str),
    Items(Vec<Identity>),
    Fields(Vec<(Str, Identity)>),
}

pub(super) fn identity(value: &Value) -> Identity {
    match value.kind() {
        Kind::Null(_) | Kind::Unknown(_) => Identity::Null,
        Kind::Bool(truth) => Identity::Bool(*truth),
        Kind::Number(number) => Identity::Number(number.clone()),
        Kind::String(text) => Identity::String(text.clone()),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
            Identity::Items(items.iter().map(identity).collect())
        }
        Kind::Map(fields) | Kind::Object(fields) => {
            Identity::Fields(fields.iter().map(|(key, value)| (key.clone(), identity(value))).collect())
        }
    }
}

fn common_type(args: &Args) -> Outcome<Type> {
    // An empty literal has no element type, and must not take that of the others away.
    let has_say = |set: &&Value| !(set.items().is_some_and(<[_]>::is_empty) && set.ty().element() == Some(&Type::Any));
    let types: Vec<Type> = args.iter().filter(has_say).filter_map(|set| set.ty().element().cloned()).collect();
    let element = if types.is_empty() { Some(Type::Any) } else { unify(&types) };
    element.map(Type::set).ok_or_else(|| Failure::new("needs sets whose elements convert to one type"))
}

fn elements(args: &Args, index: usize) -> Outcome<Vec<Value>> {
    Ok(args.convert(index, &args.returns)?.items().unwrap_or_default().to_vec())
}

fn first_where_shared(args: &Args, is_shared: bool) -> Outcome<Value> {
    if !args.are_wholly_known() {
        return Ok(args.unknown());
    }
    let mut kept = elements(args, 0)?;
    for index in 1..args.len() {
        let other: FxHashSet<_> = elements(args, index)?.iter().map(identity).collect();
        kept.retain(|item| other.contains(&identity(item)) == is_shared);
    }
    Ok(Value::set(args.element(), kept))
}

fn factor_type(args: &Args, index: usize) -> Outcome<Type> {
    match args[index].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(&element)),
        Type::Tuple(elements) if elements.is_empty() => Ok(Type::Any),
        Type::Tuple(elements) => {
            unify(&elements).ok_or_else(|| Failure::at(index, "must have elements that convert to one type"))
        }
        _ => Err(args.wrong_type(index, "must be a list, set or tuple")),
    }
}

fn product_type(args: &Args) -> Outcome<Type> {
    if args.len() < 2 {
        return Err(Failure::new("needs at least two collections"));
    }
    let factors: Vec<_> = (0..args.len()).map(|index| factor_type(args, index)).collect::<Outcome<_>>()?;
    let has_set = args.iter().any(|factor| matches!(factor.ty(), Type::Set(_)));
    Ok(if has_set { Type::set } else { Type::list }(Type::tuple(factors)))
}

fn product(args: &Args) -> Outcome<Value> {
    if args.iter().any(|factor| !factor.is_known() || known_length(factor).is_none()) {
        return Ok(unknown_product(args));
    }
    let count = (0..args.len()).map(|index| args.items(index).len() as u64).fold(1, u64::saturating_mul);
    let mut factors = Vec::new();
    let mut weight = count.saturating_mul(16);
    for index in (0..args.len()).filter(|_| count > 0) {
        let (items, ty) = (args.items(index), factor_type(args, index)?);
        let item_weights = items.iter().map(Value::weight).fold(0, u64::saturating_add);
        weight = weight.saturating_add(item_weights.saturating_mul(count / items.len() as u64));
        check_size(weight)?;
        factors.push(items.iter().map(|item| convert_argument(index, item, &ty)).collect::<Outcome<Vec<_>>>()?);
    }
    let rows = (0..count as usize).map(|row| {
        let mut stride = count as usize;
        Value::tuple(factors.iter().map(|factor| {
            stride /= factor.len();
            factor[row / stride % factor.len()].clone()
        }))
    });
    Ok(if matches!(args.returns, Type::Set(_)) { Value::set(args.element(), rows) } else { args.sequence(rows) })
}

/// OpenTofu bounds the length only while the bounds stay small.
fn unknown_product(args: &Args) -> Value {
    let most = args.iter().try_fold(1, |product: usize, factor| {
        // It does not count the elements of a set that holds unknowns.
        let is_counted = !factor.is_known() || known_length(factor).is_some();
        Some(product * length_bounds(factor).1.filter(|most| is_counted && *most <= 1024)?)
            .filter(|product| *product <= 2048)
    });
    let has_elements = most.is_some() && args.iter().all(|factor| length_bounds(factor).0 > 0);
    args.refined(Refinements { min_length: has_elements.into(), max_length: most, ..Refinements::default() })
}
