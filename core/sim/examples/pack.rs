//! Writes a pack from the output of `tofu providers schema -json`, for the types that an override file lists.
//!
//! `packs/generate` runs it: `pack OVERRIDES.hcl SCHEMA.json OUTPUT_FOLDER`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use serde::Deserialize;
use yuba_engine::{AttributeSchema, BlockSchema, Mode, Nested, Nesting, Schema};
use yuba_sim::pack::{Capture, Facts, Model};
use yuba_value::{Str, Type};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Overrides {
    source: String,
    version: String,
    resource: BTreeMap<Str, Facts>,
}

#[derive(Deserialize)]
struct Listing {
    provider_schemas: BTreeMap<String, ListedProvider>,
}

#[derive(Deserialize)]
struct ListedProvider {
    provider: ListedSchema,
    resource_schemas: BTreeMap<Str, ListedSchema>,
}

#[derive(Deserialize)]
struct ListedSchema {
    version: u64,
    block: ListedBlock,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedBlock {
    attributes: BTreeMap<Str, ListedAttribute>,
    block_types: BTreeMap<Str, ListedNested>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedAttribute {
    r#type: Option<Type>,
    nested_type: Option<ListedNested>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
}

/// A nested block has a `block`; a nested attribute has `attributes`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedNested {
    nesting_mode: String,
    block: ListedBlock,
    attributes: BTreeMap<Str, ListedAttribute>,
    min_items: usize,
    max_items: usize,
}

impl From<ListedSchema> for Schema {
    fn from(listed: ListedSchema) -> Schema {
        Schema { version: listed.version, block: Arc::new(listed.block.into()) }
    }
}

impl From<ListedBlock> for BlockSchema {
    fn from(listed: ListedBlock) -> BlockSchema {
        BlockSchema::new(
            listed.attributes.into_iter().map(|(name, attribute)| (name, attribute.into())).collect(),
            listed.block_types.into_iter().map(|(name, nested)| (name, nested.into())).collect(),
        )
    }
}

impl From<ListedAttribute> for AttributeSchema {
    fn from(listed: ListedAttribute) -> AttributeSchema {
        let ListedAttribute { required, optional, computed, sensitive, write_only, deprecated, .. } = listed;
        let nested = listed.nested_type.map(Nested::from);
        let ty = nested.as_ref().map(Nested::ty).or(listed.r#type).unwrap_or(Type::Any);
        AttributeSchema { ty, nested, required, optional, computed, sensitive, write_only, deprecated }
    }
}

impl From<ListedNested> for Nested {
    fn from(mut listed: ListedNested) -> Nested {
        let nesting = match listed.nesting_mode.as_str() {
            "group" => Nesting::Group,
            "list" => Nesting::List,
            "set" => Nesting::Set,
            "map" => Nesting::Map,
            _ => Nesting::Single,
        };
        listed.block.attributes.extend(listed.attributes);
        Nested {
            nesting,
            block: Arc::new(listed.block.into()),
            min_items: listed.min_items,
            max_items: listed.max_items,
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [overrides, listing, output] = &Vec::from_iter(env::args().skip(1))[..] else {
        return Err("usage: pack OVERRIDES.hcl SCHEMA.json OUTPUT_FOLDER".into());
    };
    let Overrides { source, version, resource } = hcl::from_str(&fs::read_to_string(overrides)?)?;
    let mut listing: Listing = serde_json::from_slice(&fs::read(listing)?)?;
    let mut provider = listing.provider_schemas.remove(&source).ok_or(format!("the schema lacks {source}"))?;
    let mut types = BTreeMap::new();
    for (ty, facts) in resource {
        let schema = provider.resource_schemas.remove(&ty).ok_or(format!("{source} has no {ty}"))?.into();
        types.insert((Mode::Managed, ty), Model { schema, facts });
    }
    let source = source.parse().map_err(|_| format!("{source} is not a provider's address"))?;
    let capture = Capture { source, version, config: provider.provider.into(), meta: None, types };
    let files = capture.to_files().map_err(|problem| problem.detail.to_string())?;
    let folder = Path::new(output).join(&*capture.source.namespace).join(&*capture.source.name);
    // Parts are named by their content, so old ones would pile up.
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    for (path, bytes) in files.0 {
        println!("{path}: {} bytes", bytes.len());
        fs::write(Path::new(output).join(path), bytes)?;
    }
    Ok(())
}
