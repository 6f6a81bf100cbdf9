//! Maps and objects.

use std::collections::BTreeMap;

use yuba_value::{Marks, Str, Type, Value};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_size};

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "keys",
        doc: "Lists the keys of a map in order.",
        example: ("keys({ b = 1, a = 2 })", r#"["a", "b"]"#),
        params: &[Param::any("map").or_unknown().outer_marks()],
        returns: Returns::of(|args| listing_type(args, |_| Type::String)),
        run: |args| {
            Ok(match (args[0].ty(), args[0].entries()) {
                (_, Some(entries)) => args.sequence(entries.iter().map(|(key, _)| Value::string(key.clone()))),
                (Type::Object(object), _) => {
                    Value::tuple(object.attributes().iter().map(|(key, _)| Value::string(key.clone())))
                }
                _ => args.unknown(),
            })
        },
    },
    Builtin {
        name: "values",
        doc: "Lists the values of a map in the order of their keys.",
        example: ("values({ b = 1, a = 2 })", "[2, 1]"),
        params: &[Param::any("map").outer_marks()],
        returns: Returns::of(|args| listing_type(args, Type::clone)),
        run: |args| Ok(args.sequence(args[0].entries().unwrap_or_default().iter().map(|(_, value)| value.clone()))),
    },
    Builtin {
        name: "lookup",
        doc: "Gives the value for a key, or a default if the map lacks that key.",
        example: (r#"lookup({ a = 1 }, "b", 0)"#, "0"),
        params: &[
            Param::any("map").outer_marks(),
            Param::string("key").outer_marks(),
            Param::anything("default").manual_marks().repeated(),
        ],
        returns: Returns::of(lookup_type).or_null(),
        run: |args| match args[0].get(args.string(1)) {
            Some(value) => Ok(value.clone()),
            None if args.len() == 3 => args.convert(2, &args.returns),
            None => Err(missing_key(args)),
        },
    },
    Builtin {
        name: "merge",
        doc: "Combines maps; where keys repeat, the later value wins.",
        example: ("merge({ a = 1, b = 1 }, { b = 2 })", "{ a = 1, b = 2 }"),
        params: &[Param::any("maps").or_null().or_untyped().outer_marks().repeated()],
        returns: Returns::of(merge_type),
        run: merge,
    },
    Builtin {
        name: "transpose",
        doc: "Swaps the keys and the values of a map of lists of strings.",
        example: (r#"transpose({ a = ["x"], b = ["x"] })"#, r#"{ x = ["a", "b"] }"#),
        params: &[Param::new("map", || Type::map(Type::list(Type::String)))],
        returns: Returns::LIKE_FIRST,
        run: transpose,
    },
    Builtin {
        name: "zipmap",
        doc: "Pairs a list of keys with a list of values.",
        example: (r#"zipmap(["a", "b"], [1, 2])"#, "{ a = 1, b = 2 }"),
        params: &[Param::strings("keys").outer_marks(), Param::any("values").outer_marks()],
        returns: Returns::of(|args| match args[1].ty() {
            Type::List(element) => Ok(Type::Map(element)),
            Type::Tuple(_) if !args[0].is_wholly_known() => Ok(Type::Any),
            Type::Tuple(elements) => Ok(Type::object(zipped(args, &elements)?)),
            _ => Err(args.wrong_type(1, "must be a list or tuple")),
        }),
        run: |args| {
            if !args[0].is_wholly_known() {
                return Ok(args.unknown().with_marks(args[0].deep_marks() - Marks::SENSITIVE));
            }
            Ok(mapping(args, zipped(args, args.items(1))?).with_marks(args[0].deep_marks()))
        },
    },
];

fn not_a_map(args: &Args, index: usize) -> Failure {
    args.wrong_type(index, "must be a map or an object")
}

fn mapping(args: &Args, entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
    if matches!(args.returns, Type::Map(_)) { Value::map(args.element(), entries) } else { Value::object(entries) }
}

fn listing_type(args: &Args, listed: fn(&Type) -> Type) -> Outcome<Type> {
    match args[0].ty() {
        Type::Map(element) => Ok(Type::list(listed(&element))),
        Type::Object(object) => Ok(Type::tuple(object.attributes().iter().map(|(_, ty)| listed(ty)))),
        _ => Err(not_a_map(args, 0)),
    }
}

fn missing_key(args: &Args) -> Failure {
    Failure::at(1, "is not a key of the map").quoting(args.string(1)).help("Give a default as the third argument.")
}

fn lookup_type(args: &Args) -> Outcome<Type> {
    if args.len() > 3 {
        return Err(Failure::new("takes two or three arguments"));
    }
    match args[0].ty() {
        Type::Object(_) if !args[1].is_known() => Ok(Type::Any),
        Type::Object(object) => {
            object.get(args.string(1)).cloned().or_else(|| args.get(2).map(Value::ty)).ok_or_else(|| missing_key(args))
        }
        Type::Map(element) => {
            if args.len() == 3 {
                args.convert(2, &element)?;
            }
            Ok(Type::clone(&element))
        }
        _ => Err(not_a_map(args, 0)),
    }
}

fn merge_type(args: &Args) -> Outcome<Type> {
    let types: Vec<Type> = args.iter().map(Value::ty).collect();
    match types.iter().position(|ty| !matches!(ty, Type::Map(_) | Type::Object(_))) {
        Some(index) if types[index] == Type::Any => return Ok(Type::Any),
        Some(index) => return Err(not_a_map(args, index).help("Write `merge(list...)` to merge a list of maps.")),
        None => {}
    }
    if let Some(first) = types.first().filter(|first| types.iter().all(|ty| ty == *first)) {
        return Ok(first.clone());
    }
    let mut attributes = Vec::new();
    for (map, ty) in args.iter().zip(&types).filter(|(map, _)| !map.is_null()) {
        match (ty, map.entries()) {
            (Type::Object(object), _) => attributes.extend_from_slice(object.attributes()),
            (Type::Map(element), Some(entries)) => {
                attributes.extend(entries.iter().map(|(key, _)| (key.clone(), Type::clone(element))));
            }
            _ => return Ok(Type::Any),
        }
    }
    Ok(Type::object(attributes))
}

fn merge(args: &Args) -> Outcome<Value> {
    // An empty list slips through after an untyped null, as it does in OpenTofu.
    let is_mergeable =
        |map: &Value| map.is_null() || map.entries().is_some() || map.items().is_some_and(<[_]>::is_empty);
    if let Some(index) = args.iter().position(|map| !is_mergeable(map)) {
        return Err(not_a_map(args, index));
    }
    Ok(mapping(args, args.iter().filter_map(Value::entries).flatten().cloned()))
}

fn transpose(args: &Args) -> Outcome<Value> {
    if !args.are_wholly_known() {
        return Ok(args.unknown());
    }
    let holds_null = || Failure::at(0, "must not hold null");
    let mut keys_by_item = BTreeMap::<Str, Vec<Value>>::new();
    let mut weight = 0;
    for (key, list) in args[0].entries().unwrap_or_default() {
        let key = Value::string(key.clone());
        for item in list.items().ok_or_else(holds_null)? {
            weight += key.weight();
            check_size(weight)?;
            keys_by_item.entry(item.as_str().ok_or_else(holds_null)?.clone()).or_default().push(key.clone());
        }
    }
    Ok(mapping(args, keys_by_item.into_iter().map(|(item, keys)| (item, Value::list(Type::String, keys)))))
}

fn zipped<T: Clone>(args: &Args, values: &[T]) -> Outcome<Vec<(Str, T)>> {
    let keys = args.items(0);
    if keys.len() != values.len() {
        let counts = format!("it has {} keys and {} values", keys.len(), values.len());
        return Err(Failure::new("needs as many keys as values").because(counts));
    }
    let pairs = keys.iter().zip(values).map(|(key, value)| Some((key.as_str()?.clone(), value.clone())));
    pairs.collect::<Option<_>>().ok_or_else(|| Failure::at(0, "must not hold null"))
}
