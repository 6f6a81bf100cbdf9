//! Regular expressions, in the RE2 syntax that OpenTofu takes.

mod translate;

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use yuba_value::{Str, Type, Value};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_size};

const PARAMS: &[Param] = &[Param::string("pattern"), Param::string("text")];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "regex",
        doc: "Gives the first match of a pattern: its text, or its groups as a list or by name.",
        example: (r#"regex("v(\\d+)\\.(\\d+)", "v1.12")"#, r#"["1", "12"]"#),
        params: PARAMS,
        returns: Returns::of(match_type),
        run: |args| {
            let pattern = Pattern::compile(0, args.string(0))?;
            let found = pattern.regex.captures(args.string(1)).ok_or_else(|| {
                Failure::new("found no match").help("`regexall` gives an empty list instead, and `can` gives false.")
            })?;
            Ok(pattern.value_of(&found))
        },
    },
    Builtin {
        name: "regexall",
        doc: "Lists every match of a pattern, each in the form that `regex` gives.",
        example: (r#"regexall("\\d+", "1 and 22")"#, r#"["1", "22"]"#),
        params: PARAMS,
        returns: Returns::of(|args| match_type(args).map(Type::list)),
        run: |args| {
            let pattern = Pattern::compile(0, args.string(0))?;
            let mut weight = 0;
            let matches = pattern.regex.captures_iter(args.string(1)).map(|found| {
                let value = pattern.value_of(&found);
                weight += value.weight();
                check_size(weight).map(|()| value)
            });
            Ok(args.sequence(matches.collect::<Outcome<Vec<_>>>()?))
        },
    },
];

struct Pattern {
    regex: Regex,
    /// The name of each group, or an empty one. A name may repeat.
    names: Vec<Str>,
}

thread_local! {
    /// Compiling costs far more than matching, and one pattern often serves thousands of instances.
    static COMPILED: RefCell<FxHashMap<Str, Rc<Pattern>>> = RefCell::default();
}

impl Pattern {
    const MOST_KEPT: usize = 32;
    const LONGEST: usize = 100_000;

    fn compile(argument: usize, source: &str) -> Outcome<Rc<Pattern>> {
        if let Some(pattern) = COMPILED.with_borrow(|compiled| compiled.get(source).cloned()) {
            return Ok(pattern);
        }
        let too_large = || Failure::past_limit("The regular expression is too large.".into());
        if source.len() > Self::LONGEST {
            return Err(too_large());
        }
        let invalid = |why: &str| Failure::at(argument, "is not a valid regular expression").because(why);
        let (translated, names) = translate::translate(source).map_err(invalid)?;
        let regex = RegexBuilder::new(&translated).size_limit(1 << 24).build().map_err(|error| match error {
            regex::Error::Syntax(report) => invalid(report.rsplit("error: ").next().unwrap_or_default()),
            _ => too_large(),
        })?;
        let pattern = Rc::new(Pattern { regex, names });
        COMPILED.with_borrow_mut(|compiled| {
            if compiled.len() >= Self::MOST_KEPT {
                compiled.clear();
            }
            compiled.insert(source.into(), pattern.clone());
        });
        Ok(pattern)
    }

    fn value_of(&self, found: &Captures) -> Value {
        let groups =
            found.iter().skip(1).map(|group| group.map_or(Value::null(Type::String), |text| text.as_str().into()));
        match self.names.first() {
            None => found[0].into(),
            Some(name) if name.is_empty() => Value::tuple(groups),
            Some(_) => Value::object(self.names.iter().cloned().zip(groups)),
        }
    }

    /// The text of the group that a replacement names, by number or by name.
    fn group<'a>(&self, found: &Captures<'a>, name: &str) -> &'a str {
        let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
        let group = match number {
            Some(number) => found.get(number),
            None => self.names.iter().zip(1..).filter(|(own, _)| *own == name).find_map(|(_, index)| found.get(index)),
        };
        group.map_or("", |group| group.as_str())
    }
}

fn match_type(args: &Args) -> Outcome<Type> {
    if !args[0].is_known() {
        return Ok(Type::Any);
    }
    let names = &Pattern::compile(0, args.string(0))?.names;
    match names.iter().filter(|name| name.is_empty()).count() {
        _ if names.is_empty() => Ok(Type::String),
        0 => Ok(Type::object(names.iter().map(|name| (name.clone(), Type::String)))),
        unnamed if unnamed == names.len() => Ok(Type::tuple(names.iter().map(|_| Type::String))),
        _ => {
            Err(Failure::at(0, "mixes named and unnamed groups")
                .help("Write `(?:…)` for a group that captures nothing."))
        }
    }
}

/// In `replacement`, `$1`, `$name` and `${name}` stand for groups, and `$$` for a dollar sign.
pub(super) fn replace(text: &str, pattern: &str, replacement: &str) -> Outcome<Value> {
    let pattern = Pattern::compile(1, pattern)?;
    let (mut result, mut copied, mut work) = (String::new(), 0, 0);
    for found in pattern.regex.captures_iter(text) {
        let whole = found.get_match();
        result.push_str(&text[copied..whole.start()]);
        copied = whole.end();
        work += replacement.len() as u64;
        let mut rest = replacement;
        while let Some((literal, after)) = rest.split_once('$') {
            result.push_str(literal);
            let (expansion, after) = match group_reference(after) {
                Some((name, after)) => (pattern.group(&found, name), after),
                None => ("$", after.strip_prefix('$').unwrap_or(after)),
            };
            result.push_str(expansion);
            check_size(result.len() as u64)?;
            rest = after;
        }
        result.push_str(rest);
        check_size(work)?;
    }
    Ok(Value::string(result + &text[copied..]))
}

/// Splits the name off what follows a dollar sign.
fn group_reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let rest = if braced.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}
