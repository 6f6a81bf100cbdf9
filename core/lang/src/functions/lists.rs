//! Building one list from others.

use rustc_hash::FxHashSet;
use yuba_value::{Marks, Number, Refinements, Type, Value, unify};

use super::args::{Args, is_sequence, is_untyped_unknown, known_length, length_bounds, string_list};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_size};
use super::sets::identity;

/// OpenTofu's own limit.
const LONGEST_RANGE: usize = 1024;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "chunklist",
        doc: "Cuts a list into lists of a given size; the last may be shorter.",
        example: ("chunklist([1, 2, 3], 2)", "[[1, 2], [3]]"),
        params: &[Param::list("list").outer_marks(), Param::number("size").outer_marks()],
        returns: Returns::of(|args| Ok(Type::list(args[0].ty()))),
        run: chunklist,
    },
    Builtin {
        name: "compact",
        doc: "Drops the empty strings and nulls from a list of strings.",
        example: (r#"compact(["a", "", null, "b"])"#, r#"["a", "b"]"#),
        params: &[Param::strings("list")],
        returns: Returns::STRINGS,
        run: |args| filtered(args, |item| item.as_str().is_some_and(|text| !text.is_empty())),
    },
    Builtin {
        name: "concat",
        doc: "Joins lists end to end.",
        example: ("concat([1], [2, 3])", "[1, 2, 3]"),
        params: &[Param::any("lists").outer_marks().repeated()],
        returns: Returns::of(concat_type),
        run: concat,
    },
    Builtin {
        name: "distinct",
        doc: "Keeps the first of each group of equal elements.",
        example: ("distinct([2, 1, 2])", "[2, 1]"),
        params: &[Param::list("list")],
        returns: Returns::LIKE_FIRST,
        run: |args| {
            let mut seen = FxHashSet::default();
            filtered(args, |item| seen.insert(identity(item)))
        },
    },
    Builtin {
        name: "flatten",
        doc: "Replaces each nested list with its elements, at any depth.",
        example: ("flatten([[1], [2, [3]]])", "[1, 2, 3]"),
        params: &[Param::any("list").outer_marks()],
        returns: Returns::ANY,
        run: flatten,
    },
    Builtin {
        name: "range",
        doc: "Counts from a start up to, but not including, an end: `range(end)` or `range(start, end, step)`.",
        example: ("range(1, 8, 3)", "[1, 4, 7]"),
        params: &[Param::number("bounds").repeated()],
        returns: Returns::of(|_| Ok(Type::list(Type::Number))),
        run: range,
    },
    Builtin {
        name: "reverse",
        doc: "Puts the elements of a list in the opposite order.",
        example: ("reverse([1, 2, 3])", "[3, 2, 1]"),
        params: &[Param::any("list").outer_marks()],
        returns: Returns::of(|args| match args[0].ty() {
            Type::Tuple(elements) => Ok(Type::tuple(elements.iter().rev().cloned())),
            Type::List(element) | Type::Set(element) => Ok(Type::List(element)),
            _ => Err(args.wrong_type(0, "must be a list, set or tuple").help("`strrev` reverses a string.")),
        }),
        run: |args| Ok(args.sequence(args.items(0).iter().rev().cloned())),
    },
    Builtin {
        name: "slice",
        doc: "Takes the elements from a start index up to, but not including, an end index.",
        example: (r#"slice(["a", "b", "c"], 1, 3)"#, r#"["b", "c"]"#),
        params: &[Param::any("list").outer_marks(), Param::number("start"), Param::number("end")],
        returns: Returns::of(slice_type),
        run: |args| Ok(args.sequence(args.items(0)[args.count(1)?..args.count(2)?].iter().cloned())),
    },
    Builtin {
        name: "sort",
        doc: "Orders strings by their code points.",
        example: (r#"sort(["b", "10", "9"])"#, r#"["10", "9", "b"]"#),
        params: &[Param::strings("list").or_unknown()],
        returns: Returns::STRINGS,
        run: sort,
    },
];

fn chunklist(args: &Args) -> Outcome<Value> {
    let size = Some(args.count(1)?).filter(|size| *size > 0).unwrap_or(usize::MAX);
    let element = args.element().element().cloned().unwrap_or(Type::Any);
    Ok(args.sequence(args.items(0).chunks(size).map(|chunk| Value::list(element.clone(), chunk.iter().cloned()))))
}

fn filtered(args: &Args, mut keep: impl FnMut(&Value) -> bool) -> Outcome<Value> {
    if !args.are_wholly_known() {
        return Ok(args.unknown());
    }
    Ok(args.sequence(args.items(0).iter().filter(|item| keep(item)).cloned()))
}

fn concat_type(args: &Args) -> Outcome<Type> {
    if args.is_empty() {
        return Err(Failure::new("needs at least one list"));
    }
    check_size(args.iter().map(Value::weight).fold(0, u64::saturating_add))?;
    let types: Vec<Type> = args.iter().map(Value::ty).collect();
    if types.iter().all(|ty| matches!(ty, Type::List(_)))
        && let Some(common) = unify(&types)
    {
        return Ok(common);
    }
    let mut elements = Vec::new();
    for (index, ty) in types.iter().enumerate() {
        match ty {
            Type::Tuple(types) => elements.extend(types.iter().cloned()),
            Type::List(_) if !args[index].is_known() => return Ok(Type::Any),
            Type::List(element) => elements.extend(args.items(index).iter().map(|_| Type::clone(element))),
            _ => return Err(args.wrong_type(index, "must be a list or tuple").help("`tolist` converts a set.")),
        }
    }
    Ok(Type::tuple(elements))
}

fn concat(args: &Args) -> Outcome<Value> {
    let mut items = Vec::new();
    for index in 0..args.len() {
        let is_list = matches!(args.returns, Type::List(_));
        let part = if is_list { args.convert(index, &args.returns)? } else { args[index].clone() };
        items.extend_from_slice(part.items().unwrap_or_default());
    }
    Ok(args.sequence(items))
}

fn flatten(args: &Args) -> Outcome<Value> {
    /// Answers whether the number of leaves is known.
    fn collect(sequence: &Value, leaves: &mut Vec<Value>, marks: &mut Marks) -> bool {
        *marks |= sequence.marks();
        let Some(items) = sequence.items().filter(|_| known_length(sequence).is_some()) else { return false };
        let mut is_known = true;
        for item in items {
            if item.items().is_some() || item.as_unknown().is_some_and(|unknown| is_sequence(&unknown.ty)) {
                is_known &= collect(item, leaves, marks);
            } else {
                is_known &= !is_untyped_unknown(item);
                leaves.push(item.clone());
            }
        }
        is_known
    }

    let outer = match args[0].entries() {
        // OpenTofu checks the argument's type only once it is wholly known.
        Some(entries) if !args.are_wholly_known() => Value::tuple(entries.iter().map(|(_, value)| value.clone())),
        _ if args[0].items().is_some() => args[0].clone(),
        _ => return Err(args.wrong_type(0, "must be a list, set or tuple")),
    };
    let (mut leaves, mut marks) = (Vec::new(), Marks::empty());
    let is_known = collect(&outer, &mut leaves, &mut marks);
    Ok(if is_known { Value::tuple(leaves) } else { args.unknown() }.with_marks(marks))
}

fn range(args: &Args) -> Outcome<Value> {
    let zero = Number::from(0);
    let (start, end) = match args.len() {
        1 => (&zero, args.number(0)?),
        2 | 3 => (args.number(0)?, args.number(1)?),
        _ => return Err(Failure::new("takes one, two or three arguments")),
    };
    let step = if args.len() == 3 { args.number(2)?.clone() } else { Number::from(if end < start { -1 } else { 1 }) };
    let is_before = |a: &Number, b: &Number| if step < zero { a > b } else { a < b };
    if is_before(end, start) {
        return Err(Failure::at(2, "steps away from the end"));
    }
    let counted = std::iter::successors(Some(start.clone()), |number| number.add(&step));
    let numbers: Vec<_> = counted.take_while(|number| is_before(number, end)).take(LONGEST_RANGE + 1).collect();
    if numbers.len() > LONGEST_RANGE {
        return Err(Failure::new("gives at most 1024 numbers"));
    }
    Ok(args.sequence(numbers.into_iter().map(Value::from)))
}

fn slice_type(args: &Args) -> Outcome<Type> {
    let ty = args[0].ty();
    if !matches!(ty, Type::List(_) | Type::Tuple(_)) {
        return Err(args.wrong_type(0, "must be a list or tuple").help("`tolist` converts a set."));
    }
    let bound =
        |index: usize| match (args[index].is_known().then(|| args.count(index)).transpose()?, known_length(&args[0])) {
            (Some(bound), Some(length)) if bound > length => {
                Err(Failure::at(index, "lies past the end of the list").because(format!("its length is {length}")))
            }
            (bound, _) => Ok(bound),
        };
    match (bound(1)?.zip(bound(2)?), &ty) {
        (Some((start, end)), _) if start > end => Err(Failure::at(1, "must not be greater than the end index")),
        (Some((start, end)), Type::Tuple(elements)) => Ok(Type::tuple(elements[start..end].iter().cloned())),
        (None, Type::Tuple(_)) => Ok(Type::Any),
        _ => Ok(ty),
    }
}

fn sort(args: &Args) -> Outcome<Value> {
    if !args.are_wholly_known() {
        let (min_length, max_length) = length_bounds(&args[0]);
        return Ok(args.refined(Refinements { min_length, max_length, ..Refinements::default() }));
    }
    let texts: Option<Vec<&str>> = args.items(0).iter().map(|item| item.as_str().map(|text| text.as_str())).collect();
    let mut texts = texts.ok_or_else(|| Failure::at(0, "must not hold null").help("`compact` drops nulls."))?;
    texts.sort_unstable();
    Ok(string_list(texts))
}
