//! A state, and the tree of modules that a plan's `planned_values` shares with it.

use std::collections::BTreeMap;

use serde::Serialize;
use yuba_engine::{InstanceAddr, ModuleAddr, OPENTOFU_VERSION, ProviderAddr, Schemas, State};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Type, Value};

use super::values::{Known, Sensitives, index};
use super::{checks, is_false};

#[derive(Serialize)]
pub(super) struct StateJson<'a> {
    format_version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    terraform_version: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Values<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<serde_json::Value>,
}

#[derive(Serialize)]
pub(super) struct Values<'a> {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: Outputs<'a>,
    pub root_module: Module<'a>,
}

pub(super) type Outputs<'a> = BTreeMap<&'a Str, Output>;

#[derive(Serialize)]
pub(super) struct Output {
    sensitive: bool,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Known>,
}

#[derive(Default, Serialize)]
pub(super) struct Module<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<Resource<'a>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    address: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "only_values")]
    child_modules: BTreeMap<String, Module<'a>>,
}

/// What names an instance, in every list of them.
#[derive(Serialize)]
pub(super) struct Identity<'a> {
    pub address: String,
    mode: &'static str,
    #[serde(rename = "type")]
    ty: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    index: serde_json::Value,
    provider_name: String,
}

#[derive(Serialize)]
pub(super) struct Resource<'a> {
    #[serde(flatten)]
    pub identity: Identity<'a>,
    schema_version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Known>,
    sensitive_values: Sensitives,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    depends_on: Vec<String>,
    #[serde(skip_serializing_if = "is_false")]
    tainted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed_key: Option<&'a Str>,
}

/// As `show -json` prints it. Fails when a schema is missing or does not fit, since it says what is sensitive.
pub fn state<'a>(state: &'a State, schemas: &Schemas) -> Result<impl Serialize + use<'a>, Diagnostic> {
    let json = StateJson::new(state, schemas, stored_outputs(state))?;
    let checks = if json.values.is_some() { checks::checks(&state.checks) } else { Vec::new() };
    Ok(StateJson { checks, ..json })
}

/// As `output -json` prints them.
pub fn outputs(state: &State) -> impl Serialize {
    stored_outputs(state)
}

pub(super) fn stored_outputs(state: &State) -> Outputs<'_> {
    state.outputs.iter().map(|(name, output)| (name, Output::new(&output.value, output.sensitive))).collect()
}

impl<'a> StateJson<'a> {
    /// Without the checks, which a plan's `prior_state` lacks.
    pub fn new(state: &'a State, schemas: &Schemas, outputs: Outputs<'a>) -> Result<StateJson<'a>, Diagnostic> {
        let mut root_module = Module::default();
        for (address, instance) in &state.instances {
            let unreadable = |cause: String| {
                Diagnostic::error("Cannot show this state")
                    .detail(format!("{address} {cause}."))
                    .help("Run `yuba init`, then `yuba apply -refresh-only` to bring the state up to date.")
            };
            let source = &instance.provider.source;
            let schema = schemas.resource(source, &address.resource);
            let schema = schema.ok_or_else(|| unreadable(format!("has a type that {source} does not describe")))?;
            for (deposed_key, object) in instance.objects() {
                let value =
                    object.value(schema).map_err(|_| unreadable(format!("does not fit the schema of {source}")))?;
                let resource = Resource {
                    depends_on: object.dependencies.iter().map(ToString::to_string).collect(),
                    tainted: object.tainted,
                    deposed_key,
                    ..Resource::new(Identity::new(address, &instance.provider), object.schema_version, value)
                };
                root_module.add(&address.module, resource);
            }
        }
        let has_content = !(state.instances.is_empty() && outputs.is_empty());
        Ok(StateJson {
            format_version: "1.0",
            terraform_version: has_content.then_some(OPENTOFU_VERSION),
            values: has_content.then_some(Values { outputs, root_module }),
            checks: Vec::new(),
        })
    }
}

impl Output {
    /// A value with any unknown part is left out, and so is its type.
    pub fn new(value: &Value, sensitive: bool) -> Output {
        let known = value.is_wholly_known().then_some(value);
        Output { sensitive, ty: known.map(Value::ty), value: known.cloned().map(Known) }
    }
}

impl<'a> Module<'a> {
    pub fn add(&mut self, address: &ModuleAddr, resource: Resource<'a>) {
        let module = (1..=address.steps().len()).fold(self, |parent, depth| {
            let child = ModuleAddr::default().join(&address.steps()[..depth]).to_string();
            let empty = |address: &String| Module { address: address.clone(), ..Module::default() };
            parent.child_modules.entry(child).or_insert_with_key(empty)
        });
        module.resources.push(resource);
    }
}

impl<'a> Identity<'a> {
    pub fn new(address: &'a InstanceAddr, provider: &ProviderAddr) -> Identity<'a> {
        Identity {
            address: address.to_string(),
            mode: address.resource.mode.name(),
            ty: &address.resource.ty,
            name: &address.resource.name,
            index: index(&address.key),
            provider_name: provider.source.to_string(),
        }
    }
}

impl<'a> Resource<'a> {
    pub fn new(identity: Identity<'a>, schema_version: u64, value: Value) -> Resource<'a> {
        let says_something = value.children().any(|(_, attribute)| attribute.is_known());
        Resource {
            identity,
            schema_version,
            values: says_something.then(|| Known(value.clone())),
            sensitive_values: Sensitives(value),
            depends_on: Vec::new(),
            tainted: false,
            deposed_key: None,
        }
    }
}

fn only_values<S: serde::Serializer>(modules: &BTreeMap<String, Module>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(modules.values())
}
