//! What can be written in the body or the label of a block.

use std::rc::Rc;

use yuba_engine::BlockSchema;
use yuba_sim::pack::{Model, Replaces};

use crate::answers::Site;
use crate::cursor::Header;
use crate::providers::mode_of;
use crate::{Item, Kind, grammar};

pub const READ_ONLY: &str = "read-only";
/// The facts that say whether to set an argument, and so mean nothing where it is read.
pub const ABOUT_SETTING: [&str; 3] = ["required", "optional", "computed if unset"];

/// The attributes and blocks at `path` in a type, with the required ones first.
pub fn of_model(model: &Model, path: &[&str]) -> Vec<Item> {
    let nested = path.iter().try_fold(&*model.schema.block, |block, name| Some(&*block.nested(name)?.block));
    let Some(BlockSchema { attributes, blocks, .. }) = nested else { return Vec::new() };
    let with_facts = |item: Item| {
        let key = facts_key(path, &item.name);
        let replaces = model.facts.replaces.get(&key);
        let is_certain = matches!(replaces, Some(Replaces::Always | Replaces::Within));
        let default = model.facts.defaults.get(&key).map(|value| format!("The default is `{value}`."));
        let item = item.fact(is_certain, "forces replacement").doc(default.unwrap_or_default());
        item.fact(replaces.is_some() && !is_certain, "may force replacement")
    };
    let attributes = attributes.iter().map(|(name, attribute)| {
        Item::new(name, Kind::Argument)
            .ty(&attribute.ty)
            .fact(attribute.required, "required")
            .fact(attribute.optional, "optional")
            .fact(attribute.optional && attribute.computed, "computed if unset")
            .fact(!attribute.is_configurable(), READ_ONLY)
            .fact(attribute.write_only, "write-only")
            .fact(attribute.sensitive, "sensitive")
            .fact(attribute.deprecated, "deprecated")
    });
    let blocks = blocks.iter().map(|(name, nested)| {
        let item = Item { detail: "block".into(), ..Item::new(name, Kind::Block) };
        item.fact(nested.min_items > 0, "required").fact(nested.is_single() || nested.max_items == 1, "at most one")
    });
    attributes.chain(blocks).map(with_facts).collect()
}

fn facts_key(path: &[&str], name: &str) -> String {
    [path, &[name]].concat().join(".")
}

impl Site<'_> {
    /// The open blocks. A data source in a `check` is like any other.
    pub fn headers(&self) -> &[Header<'_>] {
        match self.cursor.blocks.as_slice() {
            [check, data, ..] if check.word(0) == "check" && data.word(0) == "data" => &self.cursor.blocks[1..],
            all => all,
        }
    }

    /// The type that the cursor is in, and the path of nested blocks to the cursor.
    async fn schema(&self) -> Option<(Rc<Model>, Vec<&str>)> {
        let (top, nested) = self.headers().split_first()?;
        let model = match top.word(0) {
            "provider" => {
                Rc::new(Model { schema: self.provider(top.word(1)).await?.config_schema(), ..Model::default() })
            }
            kind => self.model(kind, top.word(1)).await?,
        };
        let (mut path, mut nested) = (Vec::new(), nested.iter());
        while let Some(header) = nested.next() {
            let is_dynamic = header.word(0) == "dynamic";
            if is_dynamic {
                nested.next().filter(|inner| inner.word(0) == "content")?;
            }
            path.push(header.word(usize::from(is_dynamic)));
        }
        Some((model, path))
    }

    pub async fn members(&self) -> Vec<Item> {
        if self.path.ends_with(".tfvars") {
            return self.module.items("variable", Kind::Argument);
        }
        let kinds: Vec<&str> = self.headers().iter().map(|header| header.word(0)).collect();
        let mut items = self.schema().await.map(|(model, path)| of_model(&model, &path)).unwrap_or_default();
        if items.iter().any(|item| item.kind == Kind::Block) {
            items.push(Item::new("dynamic", Kind::LabelledBlock).doc("Makes a nested block for each element."));
        }
        if kinds == ["module"] {
            let called = self.enclosing().first().and_then(|call| self.module.target(call));
            items.extend(called.iter().flat_map(|called| called.items("variable", Kind::Argument)));
        }
        items.extend(grammar::members(&kinds, self.is_terragrunt()));
        items
    }

    /// `words` come before the label.
    pub async fn labels(&self, words: &[&str]) -> Vec<Item> {
        match words {
            ["provider"] => self.provider_names().into_iter().map(|name| Item::new(name, Kind::Label)).collect(),
            ["dynamic"] => {
                let blocks = self.members().await.into_iter().filter(|item| item.detail == "block");
                blocks.map(|item| Item { kind: Kind::Label, ..item }).collect()
            }
            [kind] if let Some(mode) = mode_of(kind) => self.types(mode).await,
            _ => Vec::new(),
        }
    }

    /// The strings that an argument accepts, if a pack lists them.
    pub async fn choices(&self, argument: &str) -> Vec<Item> {
        let Some((model, path)) = self.schema().await else { return Vec::new() };
        let choices = model.facts.choices.get(&facts_key(&path, argument));
        choices.into_iter().flatten().map(|choice| Item::new(choice, Kind::Label)).collect()
    }

    /// The attributes that `ignore_changes` and `ignore_drift` can list, after the names in `path`.
    pub async fn own_attributes(&self, path: &[&str]) -> Vec<Item> {
        let Some(top) = self.headers().first() else { return Vec::new() };
        let items = self.model(top.word(0), top.word(1)).await.map(|model| of_model(&model, path));
        items.into_iter().flatten().map(|item| Item { kind: Kind::Value, ..item }).collect()
    }
}
