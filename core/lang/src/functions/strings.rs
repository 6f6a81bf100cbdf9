//! Text. Positions and lengths count what a reader sees as one character.

use unicode_segmentation::UnicodeSegmentation;
use yuba_value::Value;

use super::args::{Args, string_list};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome, check_repeated, check_size};
use super::patterns;

pub(super) const TEXT: &[Param] = &[Param::string("text")];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "chomp",
        doc: "Drops line breaks from the end.",
        example: (r#"chomp("done\r\n")"#, r#""done""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(args.string(0).trim_end_matches(['\r', '\n']).into()),
    },
    Builtin {
        name: "endswith",
        doc: "Tells whether text ends with a suffix.",
        example: (r#"endswith("main.tf", ".tf")"#, "true"),
        params: &[Param::string("text"), Param::string("suffix")],
        returns: Returns::BOOL,
        run: |args| Ok(args.string(0).ends_with(args.string(1)).into()),
    },
    Builtin {
        name: "indent",
        doc: "Puts spaces before every line but the first.",
        example: (r#"indent(2, "a\nb")"#, r#""a\n  b""#),
        params: &[Param::number("spaces"), Param::string("text")],
        returns: Returns::STRING,
        run: |args| {
            let spaces = args.count(0)?;
            check_size(spaces as u64)?;
            replace_text(args.string(1), "\n", &format!("\n{}", " ".repeat(spaces)))
        },
    },
    Builtin {
        name: "join",
        doc: "Joins strings with a separator between them.",
        example: (r#"join("-", ["a", "b"])"#, r#""a-b""#),
        params: &[Param::string("separator"), Param::strings("lists").repeated()],
        returns: Returns::STRING,
        run: join,
    },
    Builtin {
        name: "lower",
        doc: "Turns letters to lower case.",
        example: (r#"lower("ÉTÉ")"#, r#""été""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| {
            Ok(Value::string(args.string(0).chars().filter_map(|c| c.to_lowercase().next()).collect::<String>()))
        },
    },
    Builtin {
        name: "upper",
        doc: "Turns letters to upper case.",
        example: (r#"upper("été")"#, r#""ÉTÉ""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(Value::string(args.string(0).chars().map(upper).collect::<String>())),
    },
    Builtin {
        name: "title",
        doc: "Capitalises the first letter of each word.",
        example: (r#"title("eu-west zone")"#, r#""Eu-West Zone""#),
        params: TEXT,
        returns: Returns::STRING,
        run: title,
    },
    Builtin {
        name: "replace",
        doc: "Replaces every occurrence of some text, or of a pattern that is written between slashes.",
        example: (r#"replace("a  b", "/ +/", "-")"#, r#""a-b""#),
        params: &[Param::string("text"), Param::string("sought"), Param::string("replacement")],
        returns: Returns::STRING,
        run: |args| match args.string(1).strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(pattern) => patterns::replace(args.string(0), pattern, args.string(2)),
            None => replace_text(args.string(0), args.string(1), args.string(2)),
        },
    },
    Builtin {
        name: "split",
        doc: "Cuts text at each separator.",
        example: (r#"split(",", "a,b")"#, r#"["a", "b"]"#),
        params: &[Param::string("separator"), Param::string("text")],
        returns: Returns::STRINGS,
        run: |args| {
            let (separator, text) = (args.string(0), args.string(1));
            check_repeated(text.matches(separator).count(), 16)?;
            Ok(string_list(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty())))
        },
    },
    Builtin {
        name: "startswith",
        doc: "Tells whether text starts with a prefix.",
        example: (r#"startswith("eu-west", "eu-")"#, "true"),
        params: &[Param::string("text").or_unknown(), Param::string("prefix")],
        returns: Returns::BOOL,
        run: |args| {
            let known = args[0].as_unknown().map_or(args.string(0), |unknown| &unknown.refinements.prefix);
            let is_decided = args[0].is_known() || known.len() >= args.string(1).len();
            Ok(if is_decided { known.starts_with(args.string(1)).into() } else { args.unknown() })
        },
    },
    Builtin {
        name: "strcontains",
        doc: "Tells whether text has some other text in it.",
        example: (r#"strcontains("eu-west", "-")"#, "true"),
        params: &[Param::string("text"), Param::string("sought")],
        returns: Returns::BOOL.or_null(),
        run: |args| Ok(args.string(0).contains(args.string(1)).into()),
    },
    Builtin {
        name: "strrev",
        doc: "Puts characters in the opposite order.",
        example: (r#"strrev("abc")"#, r#""cba""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| {
            let characters: Vec<_> = args.string(0).graphemes(true).collect();
            Ok(Value::string(characters.into_iter().rev().collect::<String>()))
        },
    },
    Builtin {
        name: "substr",
        doc: "Takes characters from an offset; a negative offset counts from the end, and length -1 takes the rest.",
        example: (r#"substr("eu-west", 3, -1)"#, r#""west""#),
        params: &[Param::string("text"), Param::number("offset"), Param::number("length")],
        returns: Returns::STRING,
        run: substr,
    },
    Builtin {
        name: "trim",
        doc: "Drops any of some characters from both ends.",
        example: (r#"trim("-_a-b_", "_-")"#, r#""a-b""#),
        params: &[Param::string("text"), Param::string("characters")],
        returns: Returns::STRING,
        run: |args| {
            let dropped: rustc_hash::FxHashSet<char> = args.string(1).chars().collect();
            Ok(args.string(0).trim_matches(|c| dropped.contains(&c)).into())
        },
    },
    Builtin {
        name: "trimprefix",
        doc: "Drops a prefix, if it is there.",
        example: (r#"trimprefix("v1.2", "v")"#, r#""1.2""#),
        params: &[Param::string("text"), Param::string("prefix")],
        returns: Returns::STRING,
        run: |args| Ok(args.string(0).strip_prefix(args.string(1)).unwrap_or(args.string(0)).into()),
    },
    Builtin {
        name: "trimsuffix",
        doc: "Drops a suffix, if it is there.",
        example: (r#"trimsuffix("main.tf", ".tf")"#, r#""main""#),
        params: &[Param::string("text"), Param::string("suffix")],
        returns: Returns::STRING,
        run: |args| Ok(args.string(0).strip_suffix(args.string(1)).unwrap_or(args.string(0)).into()),
    },
    Builtin {
        name: "trimspace",
        doc: "Drops whitespace from both ends.",
        example: (r#"trimspace(" web ")"#, r#""web""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(args.string(0).trim().into()),
    },
];

fn replace_text(text: &str, sought: &str, replacement: &str) -> Outcome<Value> {
    check_repeated(text.matches(sought).count(), replacement.len())?;
    Ok(Value::string(text.replace(sought, replacement)))
}

fn join(args: &Args) -> Outcome<Value> {
    if args.len() < 2 {
        return Err(Failure::new("needs a list after the separator"));
    }
    if !args.are_wholly_known() {
        return Ok(args.unknown());
    }
    let (mut parts, mut size) = (Vec::new(), 0);
    for index in 1..args.len() {
        for item in args.items(index) {
            let part =
                item.as_str().ok_or_else(|| Failure::at(index, "must not hold null").help("`compact` drops nulls."))?;
            size += (part.len() + args.string(0).len()).max(1) as u64;
            check_size(size)?;
            parts.push(part.as_str());
        }
    }
    Ok(Value::string(parts.join(args.string(0))))
}

/// One letter always gives one letter, so `ß` stays.
fn upper(letter: char) -> char {
    let shifted = |by: u32| char::from_u32(letter as u32 + by).unwrap_or(letter);
    match (letter, letter.to_uppercase()) {
        (_, mut upper) if upper.len() == 1 => upper.next().unwrap_or(letter),
        ('ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ', _) => shifted(8),
        ('ᾳ' | 'ῃ' | 'ῳ', _) => shifted(9),
        _ => letter,
    }
}

fn title(args: &Args) -> Outcome<Value> {
    let mut starts_word = true;
    let titled = args.string(0).chars().map(|c| {
        let separates = if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        match c {
            _ if !std::mem::replace(&mut starts_word, separates) => c,
            // Digraphs have a title case of their own, and Georgian has none.
            'Ǆ'..='ǆ' => 'ǅ',
            'Ǉ'..='ǉ' => 'ǈ',
            'Ǌ'..='ǌ' => 'ǋ',
            'Ǳ'..='ǳ' => 'ǲ',
            'ა'..='ჿ' => c,
            _ => upper(c),
        }
    });
    Ok(Value::string(titled.collect::<String>()))
}

fn substr(args: &Args) -> Outcome<Value> {
    let (text, offset, length) = (args.string(0), args.integer(1)?, args.integer(2)?);
    let start = if offset < 0 { (offset + text.graphemes(true).count() as i64).max(0) } else { offset };
    // In OpenTofu a length of zero takes the rest when the offset is negative.
    let length = if length < 0 || (length == 0 && offset < 0) { i64::MAX } else { length };
    let count = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
    Ok(Value::string(text.graphemes(true).skip(count(start)).take(count(length)).collect::<String>()))
}
