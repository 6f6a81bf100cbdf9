//! What can come next in a reference, as far as declarations and schemas tell.

use yuba_lang::syntax::Block;

use crate::answers::Site;
use crate::folder::{label, written};
use crate::members::{ABOUT_SETTING, of_model};
use crate::{Item, Kind};

fn values(names: &[(&str, &str)]) -> Vec<Item> {
    names.iter().map(|(name, doc)| Item::new(name, Kind::Value).doc(*doc)).collect()
}

impl Site<'_> {
    /// The names that the blocks around the cursor bind, each with an expression for its first value.
    pub fn bindings(&self) -> Vec<(String, String)> {
        let bind = |block: &Block| {
            let is_dynamic = block.kind.text == "dynamic";
            let Some(collection) = written(block, "for_each") else {
                return written(block, "count").map(|_| ("count".into(), "{ index = 0 }".into()));
            };
            let name = if is_dynamic { written(block, "iterator").unwrap_or(label(block, 0)) } else { "each" };
            Some((name.into(), format!("[for k, v in ({collection}\n) : {{ key = k, value = v }}][0]")))
        };
        self.enclosing().into_iter().filter_map(bind).collect()
    }

    /// The names that can follow `lead`. With no lead, those that can start an expression.
    pub async fn successors(&self, lead: &[&str]) -> Vec<Item> {
        let module = &self.module;
        let outputs = |kind, name| {
            let target = module.named(kind, name).and_then(|block| module.target(block));
            target.map(|target| target.items("output", Kind::Value)).unwrap_or_default()
        };
        let is_bound = |name: &str| self.bindings().iter().any(|(bound, _)| bound == name);
        match *lead {
            [] => self.roots().into_iter().chain(self.functions().await).collect(),
            ["var"] => module.items("variable", Kind::Value),
            ["local"] => module.locals().map(|it| Item::new(&it.name.text, Kind::Value).at(&it.name.span)).collect(),
            [kind @ ("module" | "dependency")] => module.items(kind, Kind::Value),
            ["module", name] => outputs("module", name),
            ["dependency", _] => vec![Item::new("outputs", Kind::Namespace)],
            ["dependency", name, "outputs"] => outputs("dependency", name),
            ["var" | "local" | "module" | "dependency", ..] => Vec::new(),
            ["path"] => values(&[
                ("module", "The folder of this module."),
                ("root", "The folder of the root module."),
                ("cwd", "The folder that the run started in."),
            ]),
            ["terraform" | "tofu"] => {
                values(&[("workspace", "The workspace's name."), ("applying", "True during an apply. Ephemeral.")])
            }
            ["count"] if is_bound("count") => values(&[("index", "The instance's number, from 0.")]),
            [name] if is_bound(name) => values(&[("key", "The element's key."), ("value", "The element.")]),
            ["self", ref path @ ..] => self.own_attributes(path).await,
            [kind @ ("data" | "ephemeral" | "resource"), ref rest @ ..] => self.of_resources(kind, rest).await,
            _ => self.of_resources("resource", lead).await,
        }
    }

    async fn of_resources(&self, kind: &str, lead: &[&str]) -> Vec<Item> {
        let typed = |ty| self.module.blocks(kind).filter(move |block| label(block, 0) == ty);
        match *lead {
            [] => self.module.blocks(kind).map(|block| Item::new(label(block, 0), Kind::Namespace)).collect(),
            [ty] => typed(ty).map(|block| Item::new(label(block, 1), Kind::Value).at(&block.header)).collect(),
            [ty, name, ref path @ ..] => {
                let Some(block) = typed(ty).find(|block| label(block, 1) == name) else { return Vec::new() };
                let items = self.model(kind, ty).await.map(|model| of_model(&model, path)).unwrap_or_default();
                let read = |mut item: Item| {
                    item.facts.retain(|fact| !ABOUT_SETTING.contains(&fact.as_str()));
                    let set = block.body.attribute(&item.name).filter(|_| path.is_empty());
                    Item { kind: Kind::Value, definition: set.map(|set| set.name.span.clone()), ..item }
                };
                items.into_iter().map(read).collect()
            }
        }
    }

    fn roots(&self) -> Vec<Item> {
        let declared = self.module.all().filter_map(|block| match block.kind.text.as_str() {
            "variable" => Some("var"),
            "locals" => Some("local"),
            "resource" => Some(label(block, 0)),
            kind @ ("module" | "data" | "ephemeral" | "dependency") => Some(kind),
            _ => None,
        });
        let bound = self.bindings();
        let has_self = self.headers().iter().any(|header| header.word(0) == "postcondition");
        let ambient = ["path", "terraform"].into_iter().filter(|_| !self.is_terragrunt());
        let names = declared.chain(bound.iter().map(|(name, _)| name.as_str())).chain(has_self.then_some("self"));
        let constants = ["true", "false", "null"].map(|name| Item::new(name, Kind::Value));
        names.chain(ambient).map(|name| Item::new(name, Kind::Namespace)).chain(constants).collect()
    }
}
