//! The built-in functions: one table entry each, and one dispatcher for all.
//!
//! `call` evaluates the arguments, `dispatch` applies the rules that an entry's parameters declare, and each other
//! file holds one family. Examples assume a folder with `hello.txt`, `hello.tftpl`, `key.pem` and `password.b64`.

mod args;
mod builtin;
mod call;
mod charsets;
mod conversion;
mod dates;
mod dispatch;
mod documents;
mod encodings;
mod failure;
mod files;
mod first_object;
mod format;
mod glob;
mod guards;
mod gzip;
mod hashes;
mod lists;
mod maps;
mod networks;
mod numbers;
mod patterns;
mod queries;
mod rsa;
mod sets;
mod strings;
mod templates;
mod tfvars;
mod yaml;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use builtin::Builtin;
pub use call::call;
pub use dates::{format_rfc3339, parse_duration, parse_rfc3339, rfc3339};
pub use dispatch::{Parameter, call_with};
pub(crate) use failure::is_past_limit;
pub use tfvars::{decode_tfvars, encode_expr, encode_tfvars};

static BY_NAME: LazyLock<Vec<&Builtin>> = LazyLock::new(|| {
    let families = [
        conversion::FUNCTIONS,
        dates::FUNCTIONS,
        documents::FUNCTIONS,
        encodings::FUNCTIONS,
        files::FUNCTIONS,
        format::FUNCTIONS,
        guards::FUNCTIONS,
        hashes::FUNCTIONS,
        lists::FUNCTIONS,
        maps::FUNCTIONS,
        networks::FUNCTIONS,
        numbers::FUNCTIONS,
        patterns::FUNCTIONS,
        queries::FUNCTIONS,
        rsa::FUNCTIONS,
        sets::FUNCTIONS,
        strings::FUNCTIONS,
        templates::FUNCTIONS,
        yaml::FUNCTIONS,
    ];
    let mut functions: Vec<_> = families.into_iter().flatten().collect();
    functions.sort_by_key(|function| function.name);
    functions
});

/// In order of name.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    BY_NAME.iter().copied()
}

fn find(name: &str) -> Option<&'static Builtin> {
    static TABLE: LazyLock<FxHashMap<&str, &Builtin>> = LazyLock::new(|| all().map(|it| (it.name, it)).collect());
    TABLE.get(name).copied()
}
