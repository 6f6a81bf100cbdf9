//! What a provider says its resources look like. One model serves both plugin protocols and the packs.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use yuba_value::{Marks, Path, PathStep, Str, Type, Value};

use crate::{Mode, ProviderSource, ResourceName};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    pub version: u64,
    pub block: Arc<BlockSchema>,
}

/// A block's body, or one object of a nested attribute (which has no blocks).
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BlockSchema {
    pub attributes: BTreeMap<Str, AttributeSchema>,
    pub blocks: BTreeMap<Str, Nested>,
    #[serde(skip)]
    facts: OnceLock<Facts>,
}

#[derive(Debug)]
struct Facts {
    ty: Type,
    has_sensitive: bool,
    has_write_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeSchema {
    /// For a nested attribute, this is `nested.ty()`.
    pub ty: Type,
    pub nested: Option<Nested>,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nested {
    pub nesting: Nesting,
    pub block: Arc<BlockSchema>,
    pub min_items: usize,
    /// 0 for no limit.
    pub max_items: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nesting {
    Single,
    /// Like `Single`, but an absent block is an empty one, not null.
    Group,
    List,
    Set,
    Map,
}

/// The schemas of the resource types that one plan or state uses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schemas {
    resources: BTreeMap<(ProviderSource, Mode, Str), Schema>,
    providers: BTreeMap<ProviderSource, Schema>,
}

impl Schemas {
    pub fn resource(&self, source: &ProviderSource, resource: &ResourceName) -> Option<&Schema> {
        self.resources.get(&(source.clone(), resource.mode, resource.ty.clone()))
    }

    /// Of the `provider` block.
    pub fn provider(&self, source: &ProviderSource) -> Option<&Schema> {
        self.providers.get(source)
    }

    pub(crate) fn add_resource(&mut self, source: &ProviderSource, resource: &ResourceName, schema: Schema) {
        self.resources.insert((source.clone(), resource.mode, resource.ty.clone()), schema);
    }

    pub(crate) fn add_provider(&mut self, source: &ProviderSource, schema: Schema) {
        self.providers.insert(source.clone(), schema);
    }
}

impl AttributeSchema {
    /// With every flag off.
    pub fn new(ty: Type) -> AttributeSchema {
        let [required, optional, computed, sensitive, write_only, deprecated] = [false; 6];
        AttributeSchema { ty, nested: None, required, optional, computed, sensitive, write_only, deprecated }
    }

    pub fn is_configurable(&self) -> bool {
        self.required || self.optional
    }
}

impl Nested {
    /// The type of a nested attribute.
    pub fn ty(&self) -> Type {
        let object = self.block.ty().clone();
        match self.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List => Type::list(object),
            Nesting::Set => Type::set(object),
            Nesting::Map => Type::map(object),
        }
    }

    /// Blocks that may differ in type form a tuple or an object, whose type only the value can tell.
    pub fn block_type(&self) -> Type {
        let is_open = matches!(self.nesting, Nesting::List | Nesting::Map) && self.block.ty().has_any();
        if is_open { Type::Any } else { self.ty() }
    }

    /// The value when no such block is written.
    pub fn empty_value(&self) -> Value {
        let object = self.block.ty().clone();
        match self.nesting {
            Nesting::Single => Value::null(object),
            Nesting::Group => self.block.empty_value(),
            Nesting::List if object.has_any() => Value::tuple([]),
            Nesting::Map if object.has_any() => Value::object([]),
            Nesting::List => Value::list(object, []),
            Nesting::Set => Value::set(object, []),
            Nesting::Map => Value::map(object, []),
        }
    }

    pub fn is_single(&self) -> bool {
        matches!(self.nesting, Nesting::Single | Nesting::Group)
    }

    /// Rewrites each object that `value` holds.
    pub fn map_objects(&self, value: &Value, mut rewrite: impl FnMut(&Value) -> Value) -> Value {
        if self.is_single() { rewrite(value) } else { value.map_children(|_, object| rewrite(object)) }
    }
}

impl BlockSchema {
    pub fn new(attributes: BTreeMap<Str, AttributeSchema>, blocks: BTreeMap<Str, Nested>) -> BlockSchema {
        BlockSchema { attributes, blocks, facts: OnceLock::new() }
    }

    fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| {
            let attributes = self.attributes.iter().map(|(name, attribute)| (name.clone(), attribute.ty.clone()));
            let blocks = self.blocks.iter().map(|(name, nested)| (name.clone(), nested.block_type()));
            let inner = || self.names().filter_map(|name| self.nested(name)).map(|nested| nested.block.facts());
            Facts {
                ty: Type::object(attributes.chain(blocks)),
                has_sensitive: self.attributes.values().any(|a| a.sensitive) || inner().any(|f| f.has_sensitive),
                has_write_only: self.attributes.values().any(|a| a.write_only) || inner().any(|f| f.has_write_only),
            }
        })
    }

    /// The object type of a value of this block.
    pub fn ty(&self) -> &Type {
        &self.facts().ty
    }

    pub fn has_write_only(&self) -> bool {
        self.facts().has_write_only
    }

    pub fn names(&self) -> impl Iterator<Item = &Str> {
        self.attributes.keys().chain(self.blocks.keys())
    }

    /// The nested block or nested attribute of that name.
    pub fn nested(&self, name: &str) -> Option<&Nested> {
        self.blocks.get(name).or_else(|| self.attributes.get(name)?.nested.as_ref())
    }

    /// The value of a block with nothing in it.
    pub fn empty_value(&self) -> Value {
        let attributes = self.attributes.iter().map(|(name, a)| (name.clone(), Value::null(a.ty.clone())));
        Value::object(attributes.chain(self.blocks.iter().map(|(name, nested)| (name.clone(), nested.empty_value()))))
    }

    /// Rewrites each attribute of `value` at any depth, outermost first, in the blocks that `enters` accepts.
    pub fn map_attributes(
        &self,
        value: &Value,
        enters: &dyn Fn(&BlockSchema) -> bool,
        rewrite: &dyn Fn(&AttributeSchema, &Value) -> Value,
    ) -> Value {
        if !enters(self) {
            return value.clone();
        }
        value.map_children(|step, child| {
            let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return child.clone() };
            let child = self.attributes.get(&name).map_or_else(|| child.clone(), |schema| rewrite(schema, child));
            match self.nested(&name) {
                Some(nested) => nested.map_objects(&child, |item| nested.block.map_attributes(item, enters, rewrite)),
                None => child,
            }
        })
    }

    /// Marks what the schema calls sensitive.
    pub fn mark_sensitive(&self, value: &Value) -> Value {
        self.map_attributes(value, &|block| block.facts().has_sensitive, &|attribute, value| {
            value.clone().with_marks(if attribute.sensitive { Marks::SENSITIVE } else { Marks::empty() })
        })
    }

    pub fn null_write_only(&self, value: &Value) -> Value {
        self.map_attributes(value, &BlockSchema::has_write_only, &|attribute, value| {
            if attribute.write_only { Value::null(attribute.ty.clone()) } else { value.clone() }
        })
    }

    /// The write-only attributes that are not null in `value`.
    pub fn write_only_paths(&self, value: &Value) -> Vec<Path> {
        let mut paths = Vec::new();
        if self.has_write_only() {
            value.visit(&mut |path, part| {
                let is_set = !part.is_null() && self.attribute_at(path).is_some_and(|attribute| attribute.write_only);
                paths.extend(is_set.then(|| path.clone()));
                !is_set
            });
        }
        paths
    }

    /// The attribute beside the one at `path`, whose name is the same with `suffix`.
    pub(crate) fn sibling(&self, path: &Path, suffix: &str) -> Option<Path> {
        let (PathStep::Attribute(name), parent) = path.steps().split_last()? else { return None };
        let sibling = parent.iter().cloned().chain([PathStep::Attribute(format!("{name}{suffix}").into())]).collect();
        let is_own = |found: &AttributeSchema| self.attribute_at(path).is_none_or(|own| !std::ptr::eq(own, found));
        self.attribute_at(&sibling).is_some_and(is_own).then_some(sibling)
    }

    /// The stored attribute whose change tells the provider to heed the write-only one at `path` again.
    pub fn version_partner(&self, path: &Path) -> Option<Path> {
        self.sibling(path, "_version").or_else(|| self.sibling(path, "_revision"))
    }

    /// The innermost attribute that `path` names or leads into.
    pub fn attribute_at(&self, path: &Path) -> Option<&AttributeSchema> {
        let (mut block, mut found, mut steps) = (self, None, path.steps().iter());
        while let Some(PathStep::Attribute(name) | PathStep::Key(name)) = steps.next() {
            found = block.attributes.get(name);
            let Some(nested) = block.nested(name) else { break };
            block = &nested.block;
            if !nested.is_single() {
                steps.next();
            }
        }
        found
    }
}
