//! The plan's `configuration`: the module tree, unevaluated.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use yuba_engine::config::{ModuleNode, ProviderName, Repetition};
use yuba_engine::{Config, Feeders, Mode, Named, ProviderSource, Schemas};
use yuba_value::{Str, Type};

use super::expression::{Expression, Expressions, Member, depends_on, expressions};
use super::sparse;
use super::values::Known;

#[derive(Serialize)]
pub(super) struct Configuration {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    provider_config: BTreeMap<String, Item>,
    root_module: Module,
}

#[derive(Serialize)]
struct Module {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    outputs: BTreeMap<Str, Item>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<Item>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    module_calls: BTreeMap<Str, Item>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<Str, Item>,
}

/// A block of any kind. What holds a value stays out of `facts`, which would round its numbers.
#[derive(Default, Serialize)]
struct Item {
    #[serde(flatten)]
    facts: serde_json::Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Known>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    expressions: Expressions,
    /// `expression`, `count_expression` or `for_each_expression`.
    #[serde(flatten)]
    own_expressions: BTreeMap<&'static str, Expression>,
    #[serde(skip_serializing_if = "Option::is_none")]
    module: Option<Module>,
}

/// The key in `provider_config` that each of a module's names for a provider stands for, and which provider that is.
type ProviderKeys = BTreeMap<ProviderName, (String, ProviderSource)>;

struct Describer<'a> {
    config: &'a Config,
    schemas: &'a Schemas,
    feeders: Feeders,
    providers: BTreeMap<String, Item>,
}

impl Configuration {
    pub fn new(config: &Config, schemas: &Schemas) -> Configuration {
        let mut describer =
            Describer { config, schemas, feeders: Feeders::new(config, schemas), providers: BTreeMap::new() };
        let root_module = describer.module(0, &ProviderKeys::new());
        Configuration { provider_config: describer.providers, root_module }
    }
}

impl Describer<'_> {
    fn module(&mut self, index: usize, of_caller: &ProviderKeys) -> Module {
        let node = &self.config.modules[index];
        let keys = self.provider_keys(index, of_caller);
        let calls = node.children.iter().filter_map(|(name, child)| Some((name.clone(), self.call(*child, &keys)?)));
        let module_calls = calls.collect();
        let feeds = |named| self.feeders.has(index, named);
        let outputs = node.module.outputs.iter();
        let variables = node.module.variables.iter();
        Module {
            module_calls,
            outputs: outputs.map(|(name, it)| (name.clone(), output(it, feeds(Named::Output(name.clone()))))).collect(),
            resources: self.resources(node, &keys),
            variables: variables
                .map(|(name, it)| (name.clone(), variable(it, feeds(Named::Variable(name.clone())))))
                .collect(),
        }
    }

    /// Lists each provider configuration that this module does not get from its caller.
    fn provider_keys(&mut self, index: usize, of_caller: &ProviderKeys) -> ProviderKeys {
        let (node, call) = (&self.config.modules[index], self.config.call(index));
        let module = &node.module;
        let required = module.required_providers.iter().flat_map(|(local, required)| {
            let aliases = required.aliases.iter().cloned().map(Some).chain([None]);
            aliases.map(|alias| ProviderName { local: local.clone(), alias })
        });
        let passed = call.into_iter().flat_map(|call| call.providers.keys());
        let used =
            module.providers.keys().chain(passed).chain(module.resources.values().map(|block| &block.provider.name));
        let defaults = used.clone().map(|name| ProviderName { local: name.local.clone(), alias: None });
        let mut keys = ProviderKeys::new();
        for name in required.chain(used.cloned()).chain(defaults) {
            if keys.contains_key(&name) {
                continue;
            }
            let (source, block) = (module.provider_source(&name.local), module.providers.get(&name));
            let given = call.and_then(|call| call.providers.get(&name)).map(|given| &given.name);
            let inherited = given.or(name.alias.is_none().then_some(&name)).and_then(|name| of_caller.get(name));
            if let Some(inherited) = inherited.filter(|(_, theirs)| block.is_none() && *theirs == source) {
                keys.insert(name, inherited.clone());
                continue;
            }
            let key = if node.path.is_root() { name.to_string() } else { format!("{}:{name}", node.path) };
            let required = module.required_providers.get(&name.local).map(|required| &required.versions);
            let versions = required.into_iter().chain(block.map(|block| &block.versions));
            let versions: Vec<_> = versions.filter(|versions| !versions.is_empty()).map(ToString::to_string).collect();
            let facts = sparse([
                ("name", json!(name.local)),
                ("full_name", json!(source.to_string())),
                ("alias", json!(block.and(name.alias.as_ref()))),
                ("version_constraint", json!(versions.join(", "))),
                ("module_address", json!(node.path.to_string())),
            ]);
            let described = block.zip(self.schemas.provider(&source));
            let expressions =
                described.map(|(block, schema)| expressions(&block.body, &schema.block)).unwrap_or_default();
            self.providers.insert(key.clone(), Item { facts, expressions, ..Item::default() });
            keys.insert(name, (key, source));
        }
        keys
    }

    fn call(&mut self, index: usize, keys: &ProviderKeys) -> Option<Item> {
        let (node, call) = (&self.config.modules[index], self.config.call(index)?);
        let arguments = call.arguments.iter().filter_map(|(name, argument)| {
            let expression = Expression::new(&argument.value);
            let is_secret =
                node.module.variables.get(name)?.ephemeral || self.feeders.has(index, Named::Variable(name.clone()));
            Some((name.clone(), Member::Attribute(if is_secret { expression.without_constant() } else { expression })))
        });
        Some(Item {
            facts: sparse([
                ("source", json!(node.source)),
                ("version_constraint", json!(node.version)),
                ("depends_on", json!(depends_on(&call.depends_on))),
            ]),
            default: None,
            expressions: arguments.collect(),
            own_expressions: repetition(&call.repetition),
            module: Some(self.module(index, keys)),
        })
    }

    fn resources(&self, node: &ModuleNode, keys: &ProviderKeys) -> Vec<Item> {
        let mut resources: Vec<_> = node.module.resources.iter().collect();
        resources.sort_by_cached_key(|(name, _)| (name.mode != Mode::Managed, name.to_string()));
        let described = resources.into_iter().map(|(name, block)| {
            let schema = self.schemas.resource(&node.module.provider_source(&block.provider.name.local), name);
            Item {
                facts: sparse([
                    ("address", json!(name.to_string())),
                    ("mode", json!(name.mode.name())),
                    ("type", json!(name.ty)),
                    ("name", json!(name.name)),
                    ("provider_config_key", json!(keys.get(&block.provider.name).map(|(key, _)| key))),
                    ("schema_version", json!(schema.map(|schema| schema.version))),
                    ("depends_on", json!(depends_on(&block.depends_on))),
                ]),
                expressions: schema.map(|schema| expressions(&block.body, &schema.block)).unwrap_or_default(),
                own_expressions: repetition(&block.repetition),
                ..Item::default()
            }
        });
        described.collect()
    }
}

fn repetition(repetition: &Repetition) -> BTreeMap<&'static str, Expression> {
    let (key, expr) = match repetition {
        Repetition::Count(expr) => ("count_expression", expr),
        Repetition::ForEach(expr) => ("for_each_expression", expr),
        Repetition::Single | Repetition::Enabled(_) => return BTreeMap::new(),
    };
    Expression::new(expr).if_telling().map(|expression| (key, expression)).into_iter().collect()
}

fn output(output: &yuba_engine::config::Output, feeds_write_only: bool) -> Item {
    let facts = sparse([
        ("sensitive", json!(output.sensitive)),
        ("ephemeral", json!(output.ephemeral)),
        ("deprecated", json!(output.deprecated)),
        ("depends_on", json!(depends_on(&output.depends_on))),
        ("description", json!(output.description)),
    ]);
    let expression = Expression::new(&output.value);
    let expression = if output.ephemeral || feeds_write_only { expression.without_constant() } else { expression };
    Item { facts, own_expressions: [("expression", expression)].into(), ..Item::default() }
}

fn variable(variable: &yuba_engine::config::Variable, feeds_write_only: bool) -> Item {
    let ty = variable.constraint.as_ref().map(|constraint| &constraint.ty).filter(|ty| **ty != Type::Any);
    let facts = sparse([
        ("type", json!(ty)),
        ("description", json!(variable.description)),
        ("required", json!(variable.default.is_none())),
        ("sensitive", json!(variable.sensitive)),
        ("ephemeral", json!(variable.ephemeral)),
        ("deprecated", json!(variable.deprecated)),
    ]);
    let default = variable.default.clone().filter(|_| !variable.ephemeral && !feeds_write_only).map(Known);
    Item { facts, default, ..Item::default() }
}
