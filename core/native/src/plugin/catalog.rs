//! A provider's schemas and functions. Each is converted only when asked for, since AWS has over two thousand.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use prost::Message;
use prost::bytes::Bytes;
use yuba_engine::provider::Signature;
use yuba_engine::{AttributeSchema, BlockSchema, Mode, Nested, Nesting, Schema};
use yuba_lang::functions::Parameter;
use yuba_value::{Str, Type};

use super::wire::Protocol;
use super::wire::schema::{self as wire, Entry, Offer};

/// Of nested attributes. prost limits the depth of blocks.
const MOST_DEPTH: usize = 64;

type Converted<T> = Result<T, Box<dyn Error>>;

pub struct Catalog {
    pub config: Schema,
    pub meta: Option<Schema>,
    pub abilities: wire::Abilities,
    protocol: Protocol,
    offer: Offer,
}

impl Catalog {
    pub fn new(protocol: Protocol, mut offer: Offer) -> Converted<Catalog> {
        let meta = offer.meta.take().filter(|meta| meta.block.is_some());
        Ok(Catalog {
            config: schema(protocol, offer.config.take().unwrap_or_default())?,
            meta: meta.map(|meta| schema(protocol, meta)).transpose()?,
            abilities: offer.abilities.take().unwrap_or_default(),
            protocol,
            offer,
        })
    }

    fn types(&self, mode: Mode) -> &[Entry] {
        match mode {
            Mode::Managed => &self.offer.resources,
            Mode::Data => &self.offer.data_sources,
            Mode::Ephemeral => &self.offer.ephemerals,
        }
    }

    pub fn type_names(&self, mode: Mode) -> Vec<Str> {
        names(self.types(mode))
    }

    pub fn function_names(&self) -> Vec<Str> {
        names(&self.offer.functions)
    }

    pub fn schema(&self, mode: Mode, ty: &str) -> Converted<Option<Schema>> {
        find(self.types(mode), ty)?.map(|found| schema(self.protocol, found)).transpose()
    }

    pub fn signature(&self, function: &str) -> Converted<Option<Signature>> {
        let Some(found) = find::<wire::Function>(&self.offer.functions, function)? else { return Ok(None) };
        Ok(Some(Signature {
            parameters: found.parameters.into_iter().map(parameter).collect::<Converted<_>>()?,
            variadic: found.variadic.map(parameter).transpose()?,
            returns: Type::from_json(&found.returns.unwrap_or_default().ty)?,
        }))
    }
}

/// Sorted, because a provider lists them in any order.
pub fn names(entries: &[Entry]) -> Vec<Str> {
    let mut names: Vec<Str> = entries.iter().map(|entry| entry.name.as_str().into()).collect();
    names.sort();
    names
}

fn find<T: Message + Default>(entries: &[Entry], name: &str) -> Converted<Option<T>> {
    let entry = entries.iter().find(|entry| entry.name == name);
    Ok(entry.map(|entry| T::decode(entry.encoded.clone())).transpose()?)
}

fn parameter(wire::Parameter { name, ty, allows_null, allows_unknown }: wire::Parameter) -> Converted<Parameter> {
    Ok(Parameter { name: name.into(), ty: Type::from_json(&ty)?, allows_null, allows_unknown })
}

pub fn schema(protocol: Protocol, schema: wire::Schema) -> Converted<Schema> {
    Ok(Schema { version: schema.version, block: block(protocol, schema.block.unwrap_or_default(), 0)? })
}

fn block(protocol: Protocol, body: wire::Block, depth: usize) -> Converted<Arc<BlockSchema>> {
    if depth > MOST_DEPTH {
        return Err(format!("it nests more than {MOST_DEPTH} levels deep").into());
    }
    let attributes = body.attributes.into_iter().map(|encoded| attribute(protocol, encoded, depth));
    let mut blocks = BTreeMap::new();
    for inner in body.blocks {
        let nested = Nested {
            nesting: nesting(inner.nesting)?,
            block: block(protocol, inner.block.unwrap_or_default(), depth + 1)?,
            min_items: inner.min_items.try_into()?,
            max_items: inner.max_items.try_into()?,
        };
        blocks.insert(inner.name.into(), nested);
    }
    Ok(Arc::new(BlockSchema::new(attributes.collect::<Converted<_>>()?, blocks)))
}

fn attribute(protocol: Protocol, encoded: Bytes, depth: usize) -> Converted<(Str, AttributeSchema)> {
    let wire::Attribute { name, ty, required, optional, computed, sensitive, deprecated } =
        Message::decode(encoded.clone())?;
    let wire::AttributeInSix { nested, write_only } = match protocol {
        Protocol::Six => Message::decode(encoded)?,
        Protocol::Five => {
            wire::AttributeInSix { nested: None, write_only: wire::AttributeInFive::decode(encoded)?.write_only }
        }
    };
    let nested = nested.map(|inner| -> Converted<Nested> {
        let block = block(protocol, wire::Block { attributes: inner.attributes, blocks: Vec::new() }, depth + 1)?;
        Ok(Nested { nesting: nesting(inner.nesting)?, block, min_items: 0, max_items: 0 })
    });
    let nested = nested.transpose()?;
    let ty = nested.as_ref().map_or_else(|| Type::from_json(&ty), |nested| Ok(nested.ty()))?;
    Ok((name.into(), AttributeSchema { ty, nested, required, optional, computed, sensitive, write_only, deprecated }))
}

fn nesting(number: i32) -> Converted<Nesting> {
    Ok(match number {
        1 => Nesting::Single,
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        5 => Nesting::Group,
        _ => return Err(format!("{number} is not a kind of nesting").into()),
    })
}
