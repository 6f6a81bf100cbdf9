//! Schemas as a table in which each distinct block appears once, and stays shared once it is read.
//!
//! A few AWS types repeat the same nested blocks thousands of times.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_engine::{AttributeSchema, BlockSchema, Nested, Nesting, Schema};
use yuba_value::{Str, Type};

/// Limits on a schema when written out in full, which a small table could otherwise take far past any real one.
const MOST_DEPTH: usize = 64;
const MOST_NAMES: usize = 1_000_000;

/// A schema's version, and the row of its block.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SchemaRow(u64, usize);

/// Attributes, then nested blocks. A row refers only to rows before it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct BlockRow(BTreeMap<Str, AttributeRow>, BTreeMap<Str, NestedRow>);

/// The flags are letters; see [`flags`].
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct AttributeRow(String, Shape);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
enum Shape {
    Nested(NestedRow),
    Plain(Type),
}

/// The index of its nesting in [`NESTINGS`], the row of its block, and the least and most items.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct NestedRow(usize, usize, usize, usize);

const NESTINGS: [Nesting; 5] = [Nesting::Single, Nesting::Group, Nesting::List, Nesting::Set, Nesting::Map];

fn flags(attribute: &mut AttributeSchema) -> [(char, &mut bool); 6] {
    let AttributeSchema { required, optional, computed, sensitive, write_only, deprecated, .. } = attribute;
    [('r', required), ('o', optional), ('c', computed), ('s', sensitive), ('w', write_only), ('d', deprecated)]
}

#[derive(Default)]
pub(super) struct TableWriter {
    pub rows: Vec<BlockRow>,
    /// Attributes and nested blocks in all rows.
    pub names: usize,
    places: HashMap<BlockRow, usize>,
}

impl TableWriter {
    pub fn add(&mut self, schema: &Schema) -> SchemaRow {
        SchemaRow(schema.version, self.block(&schema.block))
    }

    fn block(&mut self, block: &BlockSchema) -> usize {
        let attributes = block.attributes.iter().map(|(name, schema)| (name.clone(), self.attribute(schema))).collect();
        let blocks = block.blocks.iter().map(|(name, nested)| (name.clone(), self.nested(nested))).collect();
        *self.places.entry(BlockRow(attributes, blocks)).or_insert_with_key(|row| {
            self.names += row.0.len() + row.1.len();
            self.rows.push(row.clone());
            self.rows.len() - 1
        })
    }

    fn attribute(&mut self, attribute: &AttributeSchema) -> AttributeRow {
        let letters = flags(&mut attribute.clone()).into_iter().filter(|(_, on)| **on).map(|flag| flag.0).collect();
        let nested = attribute.nested.as_ref().map(|nested| Shape::Nested(self.nested(nested)));
        AttributeRow(letters, nested.unwrap_or_else(|| Shape::Plain(attribute.ty.clone())))
    }

    fn nested(&mut self, nested: &Nested) -> NestedRow {
        let nesting = NESTINGS.iter().position(|nesting| *nesting == nested.nesting).unwrap_or_default();
        NestedRow(nesting, self.block(&nested.block), nested.min_items, nested.max_items)
    }
}

pub(super) struct Table(Vec<Entry>);

struct Entry {
    block: Arc<BlockSchema>,
    depth: usize,
    names: usize,
}

impl Table {
    /// `None` when a row refers to one that is not before it, or passes a limit.
    pub fn read(rows: Vec<BlockRow>) -> Option<Table> {
        let mut table = Table(Vec::with_capacity(rows.len()));
        for row in rows {
            table.0.push(table.entry(row)?);
        }
        Some(table)
    }

    pub fn schema(&self, SchemaRow(version, row): SchemaRow) -> Option<Schema> {
        Some(Schema { version, block: self.0.get(row)?.block.clone() })
    }

    fn entry(&self, BlockRow(attribute_rows, block_rows): BlockRow) -> Option<Entry> {
        let (mut depth, mut names) = (1, attribute_rows.len() + block_rows.len());
        let mut nested = |NestedRow(nesting, row, min_items, max_items)| {
            let inner: &Entry = self.0.get(row)?;
            (depth, names) = (depth.max(inner.depth + 1), names.saturating_add(inner.names));
            Some(Nested { nesting: *NESTINGS.get(nesting)?, block: inner.block.clone(), min_items, max_items })
        };
        let mut attributes = BTreeMap::new();
        for (name, AttributeRow(letters, shape)) in attribute_rows {
            let mut attribute = match shape {
                Shape::Plain(ty) => AttributeSchema::new(ty),
                Shape::Nested(row) => {
                    let nested = nested(row)?;
                    AttributeSchema { nested: Some(nested.clone()), ..AttributeSchema::new(nested.ty()) }
                }
            };
            flags(&mut attribute).into_iter().for_each(|(letter, on)| *on = letters.contains(letter));
            attributes.insert(name, attribute);
        }
        let blocks = block_rows.into_iter().map(|(name, row)| Some((name, nested(row)?))).collect::<Option<_>>()?;
        let block = Arc::new(BlockSchema::new(attributes, blocks));
        (depth <= MOST_DEPTH && names <= MOST_NAMES).then_some(Entry { block, depth, names })
    }
}
