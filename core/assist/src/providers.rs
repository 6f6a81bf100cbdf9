//! What the packs know: types, their schemas, and providers' functions.

use std::collections::BTreeSet;
use std::rc::Rc;

use yuba_engine::provider::{Provider, builtin};
use yuba_engine::{Mode, ProviderSource};
use yuba_lang::eval::Constant;
use yuba_lang::evaluate;
use yuba_lang::syntax::{Attribute, ExprKind};
use yuba_sim::pack::Model;

use crate::answers::Site;
use crate::folder::label;
use crate::{Item, Kind};

/// Offered even before a module names them.
const USUAL: [&str; 7] = ["aws", "local", "null", "random", "terraform", "time", "tls"];

pub fn mode_of(kind: &str) -> Option<Mode> {
    match kind {
        "resource" => Some(Mode::Managed),
        "data" => Some(Mode::Data),
        "ephemeral" => Some(Mode::Ephemeral),
        _ => None,
    }
}

fn prefix(ty: &str) -> &str {
    ty.split('_').next().unwrap_or(ty)
}

impl Site<'_> {
    fn requirements(&self) -> impl Iterator<Item = &Attribute> {
        let settings = self.module.blocks("terraform").flat_map(|block| &block.body.blocks);
        settings.filter(|block| block.kind.text == "required_providers").flat_map(|block| &block.body.attributes)
    }

    fn source(&self, local: &str) -> ProviderSource {
        let required = self.requirements().find(|required| required.name.text == local).and_then(|required| {
            let ExprKind::Object(entries) = &required.value.kind else { return None };
            let (_, source) = entries.iter().find(|(key, _)| key.span.text().trim_matches('"') == "source")?;
            evaluate(source, &Constant).ok()?.as_str()?.parse().ok()
        });
        required.unwrap_or_else(|| ProviderSource::implied(local))
    }

    pub async fn provider(&self, local: &str) -> Option<Rc<dyn Provider>> {
        let (context, source) = (self.sandbox.context().base, self.source(local));
        if source.is_builtin() {
            return Some(builtin(&context));
        }
        context.providers.start(&context.folder, &source, &Default::default()).await.ok()
    }

    pub async fn model(&self, kind: &str, ty: &str) -> Option<Rc<Model>> {
        let (mode, source) = (mode_of(kind)?, self.source(prefix(ty)));
        if !source.is_builtin() {
            return self.sandbox.model(&source, mode, ty).await;
        }
        let schema = self.provider(prefix(ty)).await?.schema(mode, ty).await.ok()??;
        Some(Rc::new(Model { schema, ..Model::default() }))
    }

    pub fn provider_names(&self) -> BTreeSet<&str> {
        let typed = self.module.all().filter(|block| mode_of(&block.kind.text).is_some());
        let used = typed.filter_map(|block| Some(label(block, 0).split_once('_')?.0));
        self.requirements().map(|required| required.name.text.as_str()).chain(used).chain(USUAL).collect()
    }

    pub async fn types(&self, mode: Mode) -> Vec<Item> {
        let mut items = Vec::new();
        for local in self.provider_names() {
            let Some(provider) = self.provider(local).await else { continue };
            let doc = format!("From the provider `{}`.", self.source(local));
            items.extend(provider.type_names(mode).iter().map(|name| Item::new(name, Kind::Label).doc(&doc)));
        }
        items
    }

    /// The built-in ones, and those of the providers that the module requires.
    pub async fn functions(&self) -> Vec<Item> {
        let describe = |function: &yuba_lang::functions::Builtin| {
            let (call, result) = function.example;
            let item = Item { detail: function.signature(), ..Item::new(function.name, Kind::Function) };
            item.doc(format!("{}\n`{call}` gives `{result}`.", function.doc))
        };
        let mut items: Vec<Item> = yuba_lang::functions::all().map(describe).collect();
        for local in self.requirements().map(|required| &required.name.text) {
            let Some(provider) = self.provider(local).await else { continue };
            for name in provider.functions() {
                let Some(signature) = provider.signature(&name) else { continue };
                let fixed = signature.parameters.iter().map(|each| format!("{} {}", each.name, each.ty));
                let repeated = signature.variadic.iter().map(|each| format!("{} {}...", each.name, each.ty));
                let name = format!("provider::{local}::{name}");
                let detail = format!("{name}({})", fixed.chain(repeated).collect::<Vec<_>>().join(", "));
                items.push(Item { detail, ..Item::new(&name, Kind::Function) });
            }
        }
        items
    }
}
