//! Asking questions of a collection, and picking from one.

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;
use yuba_value::{Bound, Kind, Number, Refinements, Type, Value, unify};

use super::args::{Args, known_length, length_bounds};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};
use super::sets::identity;

const BOOLS: &[Param] = &[Param::new("list", || Type::list(Type::Bool))];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "alltrue",
        doc: "Tells whether every element is true, as it is for an empty list.",
        example: ("alltrue([true, false])", "false"),
        params: BOOLS,
        returns: Returns::BOOL,
        run: |args| {
            Ok(match args.items(0).iter().find(|item| item.as_bool() != Some(true)) {
                Some(item) if !item.is_known() => args.unknown(),
                other => other.is_none().into(),
            })
        },
    },
    Builtin {
        name: "anytrue",
        doc: "Tells whether at least one element is true.",
        example: ("anytrue([true, false])", "true"),
        params: BOOLS,
        returns: Returns::BOOL,
        run: |args| Ok(any_true(args, args.items(0).iter().cloned())),
    },
    Builtin {
        name: "coalesce",
        doc: "Gives the first argument that is neither null nor an empty string.",
        example: (r#"coalesce(null, "", "b")"#, r#""b""#),
        params: &[Param::anything("values").repeated()],
        returns: Returns::of(|args| {
            let types: Vec<_> = args.iter().map(Value::ty).collect();
            unify(&types).ok_or_else(|| Failure::new("needs arguments that convert to one type"))
        }),
        run: coalesce,
    },
    Builtin {
        name: "coalescelist",
        doc: "Gives the first list that is not empty.",
        example: ("coalescelist([], [1])", "[1]"),
        params: &[Param::anything("lists").repeated()],
        returns: Returns::of(coalescelist_type),
        run: |args| match args
            .iter()
            .find(|list| !list.is_known() || list.items().is_some_and(|items| !items.is_empty()))
        {
            Some(list) if list.is_known() => Ok(list.clone()),
            Some(_) => Ok(args.unknown()),
            None => Err(Failure::new("found no list with an element")),
        },
    },
    Builtin {
        name: "contains",
        doc: "Tells whether a list or set has an element equal to a value.",
        example: (r#"contains(["a", "b"], "b")"#, "true"),
        params: &[Param::any("list"), Param::any("value")],
        returns: Returns::BOOL,
        run: |args| match args[0].items() {
            Some(items) => Ok(any_true(args, items.iter().map(|item| args[1].equals(item)))),
            None => Err(args.wrong_type(0, "must be a list, set or tuple").help("`strcontains` searches a string.")),
        },
    },
    Builtin {
        name: "element",
        doc: "Picks an element by its index, which wraps around at either end.",
        example: (r#"element(["a", "b"], 3)"#, r#""b""#),
        params: &[Param::any("list").outer_marks(), Param::number("index")],
        returns: Returns::of(|args| match args[0].ty() {
            Type::List(element) => Ok(Type::clone(&element)),
            Type::Tuple(_) if !args[1].is_known() => Ok(Type::Any),
            Type::Tuple(elements) => wrapped(args, &elements),
            _ => Err(args.wrong_type(0, "must be a list or tuple")),
        })
        .or_null(),
        run: |args| wrapped(args, args.items(0)),
    },
    Builtin {
        name: "index",
        doc: "Finds the position of the first element equal to a value.",
        example: (r#"index(["a", "b"], "b")"#, "1"),
        params: &[Param::any("list"), Param::any("value")],
        returns: Returns::NUMBER,
        run: index,
    },
    Builtin {
        name: "length",
        doc: "Counts the elements of a collection, or the characters that a reader sees in a string.",
        example: (r#"length("café")"#, "4"),
        params: &[Param::any("value").or_unknown().or_untyped().outer_marks()],
        returns: Returns::NUMBER,
        run: length,
    },
    Builtin {
        name: "matchkeys",
        doc: "Keeps the values whose key, at the same position in a second list, is among those sought.",
        example: (r#"matchkeys([1, 2], ["a", "b"], ["b"])"#, "[2]"),
        params: &[Param::list("values"), Param::list("keys"), Param::list("sought")],
        returns: Returns::of(|args| key_type(args).map(|_| args[0].ty())),
        run: matchkeys,
    },
    Builtin {
        name: "one",
        doc: "Gives the only element of a collection, or null if it has none.",
        example: (r#"one(["a"])"#, r#""a""#),
        params: &[Param::any("list")],
        returns: Returns::of(|args| match args[0].ty() {
            Type::List(element) | Type::Set(element) => Ok(Type::clone(&element)),
            Type::Tuple(elements) if elements.len() < 2 => Ok(elements.first().cloned().unwrap_or(Type::Any)),
            _ => Err(not_one()),
        })
        .or_null(),
        run: |args| match known_length(&args[0]) {
            None => Ok(args.unknown()),
            Some(0) => Ok(Value::null(args.returns.clone())),
            Some(1) => Ok(args.items(0)[0].clone()),
            Some(_) => Err(not_one()),
        },
    },
];

fn not_one() -> Failure {
    Failure::at(0, "must be a list, set or tuple with at most one element")
}

fn any_true(args: &Args, truths: impl Iterator<Item = Value>) -> Value {
    let mut is_open = false;
    for truth in truths {
        if truth.as_bool() == Some(true) {
            return truth;
        }
        is_open |= !truth.is_known();
    }
    if is_open { args.unknown() } else { false.into() }
}

fn coalesce(args: &Args) -> Outcome<Value> {
    for index in 0..args.len() {
        // As in OpenTofu, a value that does not convert is passed over.
        let Ok(value) = args.convert(index, &args.returns) else { continue };
        if !value.is_known() {
            return Ok(args.unknown());
        }
        let is_blank = args.returns == Type::String && value.as_str().is_some_and(|text| text.is_empty());
        if !value.is_null() && !is_blank {
            return Ok(value);
        }
    }
    Err(Failure::new("found only nulls and empty strings")
        .help("End the arguments with a fallback, or wrap the call in `try`."))
}

fn coalescelist_type(args: &Args) -> Outcome<Type> {
    let first = args.first().ok_or_else(|| Failure::new("needs at least one list"))?.ty();
    for (index, list) in args.iter().enumerate() {
        if !list.is_known() {
            return Ok(Type::Any);
        }
        if !matches!(list.ty(), Type::List(_) | Type::Tuple(_)) {
            return Err(args.wrong_type(index, "must be a list or tuple"));
        }
    }
    Ok(if args.iter().all(|list| list.ty() == first) { first } else { Type::Any })
}

fn wrapped<T: Clone>(args: &Args, items: &[T]) -> Outcome<T> {
    let index = args.integer(1)?.checked_rem_euclid(items.len() as i64);
    index.map(|index| items[index as usize].clone()).ok_or_else(|| Failure::at(0, "must not be empty"))
}

fn index(args: &Args) -> Outcome<Value> {
    let (Kind::List(items) | Kind::Tuple(items)) = args[0].kind() else {
        return Err(args.wrong_type(0, "must be a list or tuple"));
    };
    for (position, item) in items.iter().enumerate() {
        match item.equals(&args[1]).as_bool() {
            Some(true) => return Ok(position.into()),
            Some(false) => {}
            None => return Ok(args.unknown()),
        }
    }
    Err(Failure::at(1, "is not in the list").help("`contains` tells whether it is."))
}

fn length(args: &Args) -> Outcome<Value> {
    let characters = |text: &str| text.graphemes(true).count();
    let (fewest, most) = match (args[0].kind(), args[0].ty()) {
        (Kind::String(text), _) => return Ok(characters(text).into()),
        (Kind::Unknown(unknown), Type::String) => (characters(&unknown.refinements.prefix), None),
        (_, Type::Any) => return Ok(args.unknown()),
        (_, Type::Bool | Type::Number) => return Err(args.wrong_type(0, "must be a string or a collection")),
        _ => match length_bounds(&args[0]) {
            (fewest, Some(most)) if fewest == most => return Ok(most.into()),
            (fewest, most) => (fewest, Some(most.map_or(i64::MAX, |most| most as i64))),
        },
    };
    let bound = |count: i64| Bound { number: Number::from(count), inclusive: true };
    Ok(args.refined(Refinements {
        lower: Some(bound(fewest as i64)),
        upper: most.map(bound),
        ..Refinements::default()
    }))
}

fn key_type(args: &Args) -> Outcome<Type> {
    unify(&[args[1].ty(), args[2].ty()]).ok_or_else(|| Failure::at(2, "must have the same type as the keys"))
}

fn matchkeys(args: &Args) -> Outcome<Value> {
    if args.items(0).len() != args.items(1).len() {
        return Err(Failure::at(1, "must have one key for each value"));
    }
    if !args.items(2).is_empty() && !args[..2].iter().all(Value::is_wholly_known) {
        return Ok(args.unknown());
    }
    let ty = key_type(args)?;
    let (keys, sought) = (args.convert(1, &ty)?, args.convert(2, &ty)?);
    let (known, open): (Vec<_>, Vec<_>) =
        sought.items().unwrap_or_default().iter().partition(|key| key.is_wholly_known());
    let known: FxHashSet<_> = known.into_iter().map(identity).collect();
    let mut kept = Vec::new();
    for (value, key) in args.items(0).iter().zip(keys.items().unwrap_or_default()) {
        if known.contains(&identity(key)) {
            kept.push(value.clone());
        } else if open.iter().any(|sought| !key.equals(sought).is_known()) {
            return Ok(args.unknown());
        }
    }
    Ok(args.sequence(kept))
}
