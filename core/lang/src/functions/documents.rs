//! JSON and CSV.

use rustc_hash::FxHashSet;
use yuba_value::{Refinements, Str, Type, Value, json};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_repeated, check_size};
use super::strings::TEXT;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "jsonencode",
        doc: "Writes a value as compact JSON.",
        example: ("jsonencode({ a = [1] })", r#""{\"a\":[1]}""#),
        params: &[Param::anything("value")],
        returns: Returns::STRING,
        run: jsonencode,
    },
    Builtin {
        name: "jsondecode",
        doc: "Reads JSON.",
        example: (r#"jsondecode("{\"a\": [1]}")"#, "{ a = [1] }"),
        params: TEXT,
        returns: Returns::of(type_from_prefix).or_null(),
        run: |args| {
            check_repeated(json::most_parts(args.string(0)), 32)?;
            json::decode_implied(args.string(0)).map_err(|why| match args.string(0).starts_with('\u{feff}') {
                true => Failure::at(0, "starts with a byte order mark, which JSON does not allow")
                    .help("Save the file without one."),
                false => Failure::at(0, "cannot be decoded").because(why),
            })
        },
    },
    Builtin {
        name: "csvdecode",
        doc: "Reads comma-separated values into a list of objects, named by the first line.",
        example: (r#"csvdecode("host,port\ndb,5432")"#, r#"[{ host = "db", port = "5432" }]"#),
        params: TEXT,
        returns: Returns::ANY,
        run: |args| csvdecode(args.string(0)),
    },
];

fn jsonencode(args: &Args) -> Outcome<Value> {
    if args.are_wholly_known() {
        check_size(args[0].weight())?;
        return json::to_string(&args[0])
            .map(Value::string)
            .map_err(|why| Failure::at(0, "has no JSON form").because(why));
    }
    let prefix = match args[0].ty() {
        _ if args[0].as_unknown().is_some_and(|unknown| !unknown.refinements.not_null) => "",
        Type::String => "\"",
        Type::Map(_) | Type::Object(_) => "{",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => "[",
        _ => "",
    };
    Ok(args.refined(Refinements { prefix: prefix.into(), ..Refinements::default() }))
}

fn type_from_prefix(args: &Args) -> Outcome<Type> {
    match args[0].as_unknown().and_then(|unknown| unknown.refinements.prefix.trim().chars().next()) {
        None | Some('{' | '[' | 'n') => Ok(Type::Any),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(first) => Err(Failure::at(0, "is not valid JSON").because(format!("it starts with {first:?}"))),
    }
}

fn csvdecode(text: &str) -> Outcome<Value> {
    let text = text.replace("\r\n", "\n");
    let text = text.strip_suffix('\r').unwrap_or(&text);
    let invalid = |rest: &str, why: &str| {
        let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
        Failure::at(0, "is not valid CSV").because(format!("line {line} {why}"))
    };
    let mut rest = text.trim_start_matches('\n');
    if rest.is_empty() {
        return Err(Failure::at(0, "has no header line"));
    }
    let header = csv_record(&mut rest).map_err(|why| invalid(rest, why))?;
    let mut seen = FxHashSet::default();
    if let Some(repeated) = header.iter().find(|name| !seen.insert(*name)) {
        return Err(Failure::at(0, "names a column twice").quoting(repeated));
    }
    let (mut rows, mut weight) = (Vec::new(), 0);
    while !rest.is_empty() {
        let start = rest;
        let fields = csv_record(&mut rest).map_err(|why| invalid(rest, why))?;
        if fields.len() != header.len() {
            return Err(invalid(start, &format!("has {} fields, and the header has {}", fields.len(), header.len())));
        }
        let row = Value::object(header.iter().cloned().zip(fields.into_iter().map(Value::string)));
        weight += row.weight();
        check_size(weight)?;
        rows.push(row);
    }
    let columns = Value::object(header.into_iter().map(|name| (name, "".into())));
    Ok(Value::list(columns.ty(), rows))
}

/// Takes one record and the blank lines after it. CSV libraries forgive the stray quotes that OpenTofu refuses.
fn csv_record(rest: &mut &str) -> Result<Vec<Str>, &'static str> {
    let mut fields = Vec::new();
    loop {
        let mut field = Str::new();
        if rest.starts_with('"') {
            while let Some(inside) = rest.strip_prefix('"') {
                let (part, after) = inside.split_once('"').ok_or("has a quote that is not closed")?;
                field.push_str(part);
                field.extend(after.starts_with('"').then_some('"'));
                *rest = after;
            }
        } else {
            let (bare, after) = rest.split_at(rest.find([',', '\n', '"']).unwrap_or(rest.len()));
            (field, *rest) = (bare.into(), after);
        }
        fields.push(field);
        match rest.chars().next() {
            Some(',') => *rest = &rest[1..],
            Some('\n') | None => break,
            Some(_) => return Err("has a field that is only partly in quotes"),
        }
    }
    *rest = rest.trim_start_matches('\n');
    Ok(fields)
}
