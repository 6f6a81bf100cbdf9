//! Changing the type of a value, or its marks.

use yuba_value::{Marks, Type, Value, can_convert};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};

const CONVERTED: &[Param] = &[Param::any("value").or_null().or_untyped().manual_marks()];
const MARKED: &[Param] = &[Param::anything("value").manual_marks()];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "tobool",
        doc: "Converts the text `true` or `false` to a bool.",
        example: (r#"tobool("true")"#, "true"),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::Bool)).or_null(),
        run: convert,
    },
    Builtin {
        name: "tonumber",
        doc: "Converts decimal text to a number.",
        example: (r#"tonumber("2.5")"#, "2.5"),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::Number)).or_null(),
        run: convert,
    },
    Builtin {
        name: "tostring",
        doc: "Converts a number or a bool to a string.",
        example: ("tostring(80)", r#""80""#),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::String)).or_null(),
        run: convert,
    },
    Builtin {
        name: "tolist",
        doc: "Converts a tuple or set to a list, whose elements share one type.",
        example: (r#"tolist(["a", 1])"#, r#"["a", "1"]"#),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::list(Type::Any))).or_null(),
        run: convert,
    },
    Builtin {
        name: "toset",
        doc: "Converts a tuple or list to a set, which has no order and no duplicates.",
        example: (r#"toset(["b", "a", "b"])"#, r#"["a", "b"]"#),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::set(Type::Any))).or_null(),
        run: convert,
    },
    Builtin {
        name: "tomap",
        doc: "Converts an object to a map, whose values share one type.",
        example: (r#"tomap({ a = "x", b = 2 })"#, r#"{ a = "x", b = "2" }"#),
        params: CONVERTED,
        returns: Returns::of(|args| target(args, Type::map(Type::Any))).or_null(),
        run: convert,
    },
    Builtin {
        name: "sensitive",
        doc: "Marks a value so that it, and whatever is derived from it, is not shown.",
        example: (r#"issensitive(sensitive("key"))"#, "true"),
        params: MARKED,
        returns: Returns::LIKE_FIRST.or_null(),
        run: |args| Ok(args[0].clone().with_marks(Marks::SENSITIVE)),
    },
    Builtin {
        name: "nonsensitive",
        doc: "Takes the sensitive mark off a value, though not off its elements.",
        example: (r#"nonsensitive(sensitive("open"))"#, r#""open""#),
        params: MARKED,
        returns: Returns::LIKE_FIRST.or_null(),
        run: |args| Ok(args[0].clone().without_marks(Marks::SENSITIVE)),
    },
    Builtin {
        name: "issensitive",
        doc: "Tells whether a value as a whole is marked sensitive.",
        example: (r#"issensitive("plain")"#, "false"),
        params: MARKED,
        returns: Returns::BOOL,
        run: |args| {
            Ok(if args[0].is_known() { args[0].marks().contains(Marks::SENSITIVE).into() } else { args.unknown() })
        },
    },
    Builtin {
        name: "ephemeralasnull",
        doc: "Replaces each ephemeral part of a value with null.",
        example: (r#"ephemeralasnull({ name = "db" })"#, r#"{ name = "db" }"#),
        params: MARKED,
        returns: Returns::LIKE_FIRST.or_null(),
        run: |args| Ok(ephemeral_as_null(&args[0])),
    },
];

fn target(args: &Args, ty: Type) -> Outcome<Type> {
    let given = args[0].ty();
    if given == ty || can_convert(&given, &ty) {
        return Ok(ty);
    }
    let types = format!("{} does not convert to {}", given.friendly_name(), ty.friendly_name());
    Err(Failure::at(0, "has an unsuitable type").because(types))
}

fn convert(args: &Args) -> Outcome<Value> {
    args.convert(0, &args.returns)
}

fn ephemeral_as_null(value: &Value) -> Value {
    let kept = value.marks() - Marks::EPHEMERAL;
    if let Some(unknown) = value.as_unknown() {
        // It may yet turn out to be ephemeral, and so null: nothing stays promised about it.
        Value::unknown(unknown.ty.clone(), unknown.origin.clone()).with_marks(kept)
    } else if value.marks().contains(Marks::EPHEMERAL) {
        Value::null(value.ty()).with_marks(kept)
    } else {
        value.map_children(|_, child| ephemeral_as_null(child))
    }
}
