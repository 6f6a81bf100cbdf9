//! From YAML events to a value.

use rustc_hash::FxHashMap;
use yuba_value::{Type, Value, convert};

use super::events::{Event, Node, Parser};
use super::scalar::{self, STANDARD_TAG};
use crate::functions::failure::{Failure, Outcome, check_depth, check_size};

/// Reading a node costs more than keeping it.
const NODE_WEIGHT: u64 = 64;

pub(super) fn decode(text: &str) -> Outcome<Value> {
    let mut decoder = Decoder { parser: Parser::new(text), anchors: FxHashMap::default(), weight: 0 };
    decoder.next()?;
    if !matches!(decoder.next()?.event, Event::DocumentStart) {
        return Err(Failure::at(0, "holds no YAML document"));
    }
    let root = decoder.next()?;
    let value = decoder.value(root, 1)?;
    decoder.next()?;
    match decoder.next()?.event {
        Event::Boundary => Ok(value),
        _ => Err(Failure::at(0, "holds more than one YAML document").help("`split` it at each `---` first.")),
    }
}

struct Decoder<'text> {
    parser: Parser<'text>,
    /// `None` while the anchored node is still being read.
    anchors: FxHashMap<String, Option<Value>>,
    weight: u64,
}

fn invalid(line: u64, why: &str) -> Failure {
    Failure::at(0, "is not valid YAML").because(format!("line {line}: {why}"))
}

impl Decoder<'_> {
    fn next(&mut self) -> Outcome<Node> {
        self.parser.next().map_err(|why| Failure::at(0, "is not valid YAML").because(why))
    }

    /// The next member of the open collection.
    fn member(&mut self) -> Outcome<Option<Node>> {
        Ok(Some(self.next()?).filter(|node| !matches!(node.event, Event::CollectionEnd)))
    }

    fn value(&mut self, node: Node, depth: usize) -> Outcome<Value> {
        check_depth(depth)?;
        self.weight += NODE_WEIGHT;
        check_size(self.weight)?;
        if !node.anchor.is_empty() {
            self.anchors.insert(node.anchor.clone(), None);
        }
        let is_tagged = |name| node.tag.is_empty() || node.tag.strip_prefix(STANDARD_TAG) == Some(name);
        let value = match &node.event {
            // A block scalar is a string, though OpenTofu first reads it as a plain one: `yes` gives "true".
            Event::Scalar { text, is_plain: false, .. } if node.tag.is_empty() => {
                let resolved = scalar::resolve(&node).map_err(|why| invalid(node.line, why))?;
                convert(&resolved, &Type::String).unwrap_or_else(|_| text.as_str().into())
            }
            Event::Scalar { .. } => scalar::resolve(&node).map_err(|why| invalid(node.line, why))?,
            Event::Alias(name) => self.alias(name, node.line)?,
            Event::SequenceStart if is_tagged("seq") => self.sequence(depth)?,
            Event::MappingStart if is_tagged("map") => self.mapping(depth)?,
            _ => return Err(invalid(node.line, "this tag is not supported")),
        };
        if !node.anchor.is_empty() {
            self.anchors.insert(node.anchor, Some(value.clone()));
        }
        Ok(value)
    }

    fn alias(&mut self, name: &str, line: u64) -> Outcome<Value> {
        let value = self.anchors.get(name).ok_or_else(|| invalid(line, &format!("no anchor is named `{name}`")))?;
        let value = value.clone().ok_or_else(|| invalid(line, "an anchor is used inside itself"))?;
        self.weight += value.weight();
        check_size(self.weight).map(|()| value)
    }

    fn sequence(&mut self, depth: usize) -> Outcome<Value> {
        let mut items = Vec::new();
        while let Some(node) = self.member()? {
            items.push(self.value(node, depth + 1)?);
        }
        Ok(Value::tuple(items))
    }

    /// Later entries win, be they written out or merged in with `<<`.
    fn mapping(&mut self, depth: usize) -> Outcome<Value> {
        let mut entries = Vec::new();
        while let Some(key) = self.member()? {
            let name =
                scalar::resolve(&key).ok().and_then(|name| convert(&name, &Type::String).ok()?.as_str().cloned());
            let name = name.ok_or_else(|| invalid(key.line, "a key must be a string, a number or a bool"))?;
            let node = self.next()?;
            let value = self.value(node, depth + 1)?;
            if name == "<<" && key.tag.is_empty() {
                entries.extend_from_slice(value.entries().ok_or_else(|| invalid(key.line, "`<<` merges one mapping"))?);
            } else {
                entries.push((name, value));
            }
        }
        Ok(Value::object(entries))
    }
}
