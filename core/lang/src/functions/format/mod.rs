//! `format` and `formatlist`.

mod number;
mod verb;

use yuba_value::{Refinements, Type, Value};

use self::verb::Verb;
use super::args::{Args, is_sequence, is_untyped_unknown, joint_origin, known_length};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_size};

const PARAMS: &[Param] = &[Param::string("format"), Param::anything("values").repeated()];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "format",
        doc: "Puts values in place of verbs such as `%s`, `%d` and `%.2f`.",
        example: (r#"format("web-%03d", 7)"#, r#""web-007""#),
        params: PARAMS,
        returns: Returns::STRING,
        run: |args| {
            if args.are_wholly_known() {
                return format(args.string(0), &args[1..]);
            }
            let (literal, _) = args.string(0).split_once('%').unwrap_or_default();
            Ok(args.refined(Refinements { prefix: yuba_value::safe_prefix(literal), ..Refinements::default() }))
        },
    },
    Builtin {
        name: "formatlist",
        doc: "Formats once for each position in some lists; a single value serves every position.",
        example: (r#"formatlist("%s:%d", ["a", "b"], 80)"#, r#"["a:80", "b:80"]"#),
        params: PARAMS,
        returns: Returns::STRINGS,
        run: formatlist,
    },
];

fn format(mut template: &str, values: &[Value]) -> Outcome<Value> {
    let mut result = String::new();
    let (mut position, mut highest) = (0, 0);
    while let Some((literal, rest)) = template.split_once('%') {
        result.push_str(literal);
        if let Some(rest) = rest.strip_prefix('%') {
            result.push('%');
            template = rest;
            continue;
        }
        let (verb, rest) = Verb::parse(rest).ok_or_else(|| {
            Failure::at(0, "has a `%` that starts no verb").quoting(template).help("Write `%%` for a percent sign.")
        })?;
        position = verb.position.unwrap_or(position + 1);
        highest = highest.max(position);
        let value = values.get(position - 1).ok_or_else(|| Failure::new("has more verbs than values"))?;
        result.push_str(&verb.render(position, value)?);
        check_size(result.len() as u64)?;
        template = rest;
    }
    if highest < values.len() {
        return Err(Failure::at(highest + 1, "is not used by any verb"));
    }
    Ok(Value::string(result + template))
}

fn formatlist(args: &Args) -> Outcome<Value> {
    let mut rows = None;
    let mut is_open = false;
    for (index, value) in args.iter().enumerate() {
        is_open |= is_untyped_unknown(value);
        if is_sequence(&value.ty()) && !value.is_null() {
            let length = known_length(value).filter(|_| value.is_known() || matches!(value.ty(), Type::Tuple(_)));
            is_open |= length.is_none() || !value.is_known();
            if length.is_some_and(|length| *rows.get_or_insert(length) != length) {
                return Err(Failure::at(index, "must be as long as the lists before it"));
            }
        }
    }
    if is_open {
        return Ok(args.unknown());
    }
    let mut weight = 0;
    let lines = (0..rows.unwrap_or(1)).map(|row| {
        let values: Vec<Value> =
            args[1..].iter().map(|value| value.items().map_or(value, |items| &items[row]).clone()).collect();
        if !values.iter().all(Value::is_wholly_known) {
            return Ok(Value::unknown(Type::String, joint_origin(&values)).not_null());
        }
        let line = format(args.string(0), &values)?;
        weight += line.weight();
        check_size(weight).map(|()| line)
    });
    Ok(args.sequence(lines.collect::<Outcome<Vec<_>>>()?))
}
