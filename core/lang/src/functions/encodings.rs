//! Base64, gzip, character sets and URL escapes.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use yuba_value::Value;

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::charsets::Charset;
use super::failure::{Failure, Outcome, check_size};
use super::gzip;
use super::strings::TEXT;
use crate::limits;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
const ENCODED: &[Param] = &[Param::string("base64").outer_marks()];
/// A space is left alone here, to become `+`.
const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "base64encode",
        doc: "Writes the UTF-8 bytes of text in Base64.",
        example: (r#"base64encode("hi")"#, r#""aGk=""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(to_base64(args.string(0).as_bytes())),
    },
    Builtin {
        name: "base64decode",
        doc: "Reads Base64 whose bytes are UTF-8 text.",
        example: (r#"base64decode("aGk=")"#, r#""hi""#),
        params: ENCODED,
        returns: Returns::STRING,
        run: |args| {
            String::from_utf8(base64_argument(args, 0)?).map(Value::string).map_err(|_| {
                Failure::at(0, "holds bytes that are not UTF-8 text")
                    .help("`textdecodebase64` reads other character sets.")
            })
        },
    },
    Builtin {
        name: "base64gzip",
        doc: "Compresses text with gzip, and writes the result in Base64.",
        example: (r#"base64gunzip(base64gzip("hi"))"#, r#""hi""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| Ok(to_base64(&gzip::compress(args.string(0).as_bytes()))),
    },
    Builtin {
        name: "base64gunzip",
        doc: "Reads Base64, and expands the gzip data in it to text.",
        example: (r#"base64gunzip("H4sIAAAAAAAAA8vIBACsKpPYAgAAAA==")"#, r#""hi""#),
        params: ENCODED,
        returns: Returns::STRING,
        run: |args| {
            let (packed, mut bytes) = (base64_argument(args, 0)?, Vec::new());
            let mut decoder = flate2::read::MultiGzDecoder::new(&packed[..]).take(limits::VALUE_WEIGHT + 1);
            decoder.read_to_end(&mut bytes).map_err(|why| Failure::at(0, "holds no valid gzip data").because(why))?;
            check_size(bytes.len() as u64).map(|()| lossy_text(&bytes))
        },
    },
    Builtin {
        name: "textencodebase64",
        doc: "Writes text in a named character set, and those bytes in Base64.",
        example: (r#"textencodebase64("hi", "UTF-16LE")"#, r#""aABpAA==""#),
        params: &[Param::string("text"), Param::string("charset")],
        returns: Returns::STRING,
        run: |args| match charset(args)?.encode(args.string(0)) {
            Some(bytes) => Ok(to_base64(&bytes)),
            None => Err(Failure::at(0, "has a character that this character set lacks")),
        },
    },
    Builtin {
        name: "textdecodebase64",
        doc: "Reads Base64 whose bytes are text in a named character set.",
        example: (r#"textdecodebase64("aABpAA==", "UTF-16LE")"#, r#""hi""#),
        params: &[Param::string("base64"), Param::string("charset")],
        returns: Returns::STRING,
        run: |args| {
            let text = charset(args)?
                .decode(&base64_argument(args, 0)?)
                .filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
            text.map(Value::string).ok_or_else(|| Failure::at(0, "holds bytes that are not text in this character set"))
        },
    },
    Builtin {
        name: "urlencode",
        doc: "Escapes text for use in the query of a URL.",
        example: (r#"urlencode("a b&c")"#, r#""a+b%26c""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| {
            Ok(Value::string(utf8_percent_encode(args.string(0), ESCAPED_IN_QUERY).to_string().replace(' ', "+")))
        },
    },
    Builtin {
        name: "urldecode",
        doc: "Undoes the escapes in the query of a URL.",
        example: (r#"urldecode("a+b%26c")"#, r#""a b&c""#),
        params: TEXT,
        returns: Returns::STRING,
        run: |args| {
            let starts_with_byte = |text: &str| text.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
            if !args.string(0).split('%').skip(1).all(starts_with_byte) {
                return Err(Failure::at(0, "has a `%` without two hexadecimal digits after it"));
            }
            Ok(lossy_text(&percent_decode_str(&args.string(0).replace('+', " ")).collect::<Vec<_>>()))
        },
    },
];

pub(super) fn to_base64(bytes: &[u8]) -> Value {
    Value::string(BASE64.encode(bytes))
}

/// Line breaks are passed over.
pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

pub(super) fn base64_argument(args: &Args, index: usize) -> Outcome<Vec<u8>> {
    from_base64(args.string(index)).ok_or_else(|| {
        Failure::at(index, "is not Base64").help("Base64 uses letters, digits, `+` and `/`, and is padded with `=`.")
    })
}

/// Each stray byte becomes U+FFFD, as it does when OpenTofu writes such a string out.
pub(super) fn lossy_text(bytes: &[u8]) -> Value {
    let chunks = bytes
        .utf8_chunks()
        .flat_map(|chunk| std::iter::once(chunk.valid()).chain(chunk.invalid().iter().map(|_| "\u{fffd}")));
    Value::string(chunks.collect::<String>())
}

fn charset(args: &Args) -> Outcome<Charset> {
    Charset::named(args.string(1)).ok_or_else(|| {
        Failure::at(1, "names no supported character set")
            .quoting(args.string(1))
            .help("Use an IANA name such as UTF-16LE, ISO-8859-1, windows-1252 or Shift_JIS.")
    })
}
