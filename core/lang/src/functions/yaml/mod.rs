//! YAML, read and written as OpenTofu does.

mod decode;
mod encode;
mod events;
mod scalar;

use yuba_value::Value;

use super::builtin::{Builtin, Param, Returns};
use super::strings::TEXT;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "yamldecode",
        doc: "Reads one YAML document.",
        example: (r#"yamldecode("ports: [80]")"#, "{ ports = [80] }"),
        params: TEXT,
        returns: Returns::ANY,
        run: |args| decode::decode(args.string(0)),
    },
    Builtin {
        name: "yamlencode",
        doc: "Writes a value as a YAML document.",
        example: ("yamlencode([1, true])", r#""- 1\n- true\n""#),
        params: &[Param::any("value").or_null().or_untyped()],
        returns: Returns::STRING.or_null(),
        run: |args| {
            if args.are_wholly_known() { encode::encode(&args[0]).map(Value::string) } else { Ok(args.unknown()) }
        },
    },
];
