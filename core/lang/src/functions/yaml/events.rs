//! A safe face for libyaml's parser.
//!
//! OpenTofu's parser descends from libyaml, so the two accept the same documents. Stricter YAML 1.2 parsers
//! refuse files that people have.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as yaml;

pub(super) enum Event {
    Scalar {
        text: String,
        is_plain: bool,
        is_quoted: bool,
    },
    Alias(String),
    SequenceStart,
    MappingStart,
    CollectionEnd,
    DocumentStart,
    /// The start of the stream, or the end of a document or of the stream.
    Boundary,
}

pub(super) struct Node {
    pub event: Event,
    /// Like the tag, empty where there is none.
    pub anchor: String,
    pub tag: String,
    pub line: u64,
}

pub(super) struct Parser<'text> {
    /// Boxed because it points into itself.
    raw: *mut yaml::yaml_parser_t,
    text: PhantomData<&'text str>,
}

/// # Safety
/// `pointer` is null, or points at text that ends with a zero byte.
unsafe fn owned(pointer: *const u8) -> String {
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer.cast()) }.to_string_lossy().into() }
}

impl<'text> Parser<'text> {
    pub fn new(text: &'text str) -> Parser<'text> {
        let raw = Box::into_raw(Box::<yaml::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: initialising fills the allocation and cannot fail, and `text` outlives the parser.
        unsafe {
            let _ = yaml::yaml_parser_initialize(raw);
            yaml::yaml_parser_set_input_string(raw, text.as_ptr(), text.len() as u64);
        }
        Parser { raw, text: PhantomData }
    }

    pub fn next(&mut self) -> Result<Node, String> {
        let mut slot = MaybeUninit::<yaml::yaml_event_t>::uninit();
        // SAFETY: a successful parse fills the event. Its type says which member of the union is set,
        // and all text is copied out before the event is freed.
        unsafe {
            if yaml::yaml_parser_parse(self.raw, slot.as_mut_ptr()).fail {
                let parser = &*self.raw;
                return Err(format!("line {}: {}", parser.problem_mark.line + 1, owned(parser.problem.cast())));
            }
            let raw = slot.assume_init_mut();
            let none = std::ptr::null_mut();
            let (event, anchor, tag) = match raw.type_ {
                yaml::YAML_SCALAR_EVENT => {
                    let scalar = raw.data.scalar;
                    let text =
                        String::from_utf8_lossy(std::slice::from_raw_parts(scalar.value, scalar.length as usize))
                            .into();
                    let is_plain = scalar.style == yaml::YAML_PLAIN_SCALAR_STYLE;
                    let is_quoted = [yaml::YAML_SINGLE_QUOTED_SCALAR_STYLE, yaml::YAML_DOUBLE_QUOTED_SCALAR_STYLE]
                        .contains(&scalar.style);
                    (Event::Scalar { text, is_plain, is_quoted }, scalar.anchor, scalar.tag)
                }
                yaml::YAML_ALIAS_EVENT => (Event::Alias(owned(raw.data.alias.anchor)), none, none),
                yaml::YAML_SEQUENCE_START_EVENT => {
                    (Event::SequenceStart, raw.data.sequence_start.anchor, raw.data.sequence_start.tag)
                }
                yaml::YAML_MAPPING_START_EVENT => {
                    (Event::MappingStart, raw.data.mapping_start.anchor, raw.data.mapping_start.tag)
                }
                yaml::YAML_SEQUENCE_END_EVENT | yaml::YAML_MAPPING_END_EVENT => (Event::CollectionEnd, none, none),
                yaml::YAML_DOCUMENT_START_EVENT => (Event::DocumentStart, none, none),
                _ => (Event::Boundary, none, none),
            };
            let node = Node { event, anchor: owned(anchor), tag: owned(tag), line: raw.start_mark.line + 1 };
            yaml::yaml_event_delete(raw);
            Ok(node)
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialised the parser, and nothing else holds it.
        unsafe {
            yaml::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<yaml::yaml_parser_t>>()));
        }
    }
}
