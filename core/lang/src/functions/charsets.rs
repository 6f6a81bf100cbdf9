//! Character sets by their IANA names.
//!
//! `encoding_rs` follows the web's standard, which reads several of these names as a larger set.

use encoding_rs::{EncoderResult, Encoding};

pub(super) enum Charset {
    /// The first code points, up to this one: ASCII or Latin-1.
    Prefix(u8),
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    /// Latin-1 with six Turkish letters.
    Latin5,
    Web(&'static Encoding),
}

/// Names that the web knows and IANA does not, or for which OpenTofu has no table.
const REFUSED: &str = "\
    utf8 ascii sjis shift-jis ms932 windows-31j koi8 koi koi8_r koi8-ru mac-roman gb2312 csgb2312 chinese \
    gb_2312 gb_2312-80 iso-ir-58 csiso58gb231280 ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 korean \
    windows-949 iso-ir-149 big5-hkscs cn-big5 tis-620 iso-8859-11 dos-874 logical visual ucs-2 csunicode \
    iso-10646-ucs-2";

impl Charset {
    pub fn named(name: &str) -> Option<Charset> {
        let name = name.trim().to_ascii_lowercase();
        let utf16 = |is_big_endian, has_mark| Some(Charset::Utf16 { is_big_endian, has_mark });
        match name.as_str() {
            "utf-16" | "csutf16" => return utf16(true, true),
            "utf-16be" | "csutf16be" => return utf16(true, false),
            "utf-16le" | "csutf16le" => return utf16(false, false),
            "us-ascii" | "us" | "csascii" | "ansi_x3.4-1968" | "iso646-us" | "ibm367" | "cp367" => {
                return Some(Charset::Prefix(0x7f));
            }
            "csutf8" => return Some(Charset::Web(encoding_rs::UTF_8)),
            "latin-9" => return Some(Charset::Web(encoding_rs::ISO_8859_15)),
            "cp936" | "ms936" | "windows-936" => return Some(Charset::Web(encoding_rs::GBK)),
            _ if REFUSED.split(' ').any(|refused| refused == name) => return None,
            _ if ["x-", "cp125", "iso8859", "unicode"].iter().any(|start| name.starts_with(start)) => return None,
            _ => {}
        }
        let encoding = Encoding::for_label_no_replacement(name.as_bytes())?;
        Some(match encoding.name() {
            _ if name.starts_with("windows-") => Charset::Web(encoding),
            "windows-1252" => Charset::Prefix(0xff),
            "windows-1254" => Charset::Latin5,
            _ => Charset::Web(encoding),
        })
    }

    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        match *self {
            Charset::Prefix(last) => text.chars().map(|c| u8::try_from(c).ok().filter(|byte| *byte <= last)).collect(),
            Charset::Utf16 { is_big_endian, has_mark } => {
                let units = has_mark.then_some(0xfeff).into_iter().chain(text.encode_utf16());
                Some(units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect())
            }
            Charset::Latin5 => text.chars().map(|c| (0..=u8::MAX).find(|byte| latin5(*byte) == c)).collect(),
            Charset::Web(encoding) => {
                let mut encoder = encoding.new_encoder();
                let mut bytes =
                    Vec::with_capacity(encoder.max_buffer_length_from_utf8_without_replacement(text.len())?);
                let (result, _) = encoder.encode_from_utf8_to_vec_without_replacement(text, &mut bytes, true);
                (result == EncoderResult::InputEmpty).then_some(bytes)
            }
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Option<String> {
        let (encoding, bytes) = match (self, bytes) {
            (Charset::Prefix(last), _) => {
                return bytes.iter().map(|byte| (byte <= last).then_some(char::from(*byte))).collect();
            }
            (Charset::Utf16 { has_mark: true, .. }, [0xff, 0xfe, rest @ ..]) => (encoding_rs::UTF_16LE, rest),
            (Charset::Utf16 { has_mark: true, .. }, [0xfe, 0xff, rest @ ..]) => (encoding_rs::UTF_16BE, rest),
            (Charset::Utf16 { is_big_endian: true, .. }, _) => (encoding_rs::UTF_16BE, bytes),
            (Charset::Utf16 { .. }, _) => (encoding_rs::UTF_16LE, bytes),
            (Charset::Latin5, _) => return Some(bytes.iter().copied().map(latin5).collect()),
            (Charset::Web(encoding), _) => (*encoding, bytes),
        };
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        // The web maps the gaps in a single-byte set to control codes.
        let has_gap = encoding.is_single_byte() && text.contains(|c| ('\u{80}'..='\u{9f}').contains(&c));
        (!has_gap).then(|| text.into())
    }
}

fn latin5(byte: u8) -> char {
    let turkish = "ÐÝÞðýþ".chars().zip("ĞİŞğış".chars()).find(|(replaced, _)| *replaced == char::from(byte));
    turkish.map_or(byte.into(), |(_, letter)| letter)
}
