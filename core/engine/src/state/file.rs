//! OpenTofu's statefile, version 4.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use yuba_lang::Diagnostic;
use yuba_value::{Path, PathStep, Stored, Str, Type, json};

use super::{Baseline, Object, State, StoredOutput};
use crate::{BlockAddr, Check, CheckKind, CheckedInstance, InstanceAddr, Key, Mode, OPENTOFU_VERSION, ProviderAddr};
use crate::{ModuleAddr, ResourceName, Status};

/// Why a statefile cannot be read or written.
pub(super) type Failure = Box<dyn std::error::Error>;

#[derive(Deserialize)]
struct Heading {
    version: Option<u64>,
    #[serde(default)]
    serial: u64,
    #[serde(default)]
    lineage: Str,
    encryption_version: Option<Str>,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    version: u64,
    #[serde(default)]
    terraform_version: Str,
    #[serde(default)]
    serial: u64,
    #[serde(default)]
    lineage: Str,
    outputs: Option<BTreeMap<Str, TypedValue>>,
    #[serde(borrow)]
    resources: Option<Vec<Resource<'a>>>,
    check_results: Option<Vec<CheckResult>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TypedValue {
    value: Box<RawValue>,
    #[serde(rename = "type")]
    ty: Box<RawValue>,
    #[serde(default, skip_serializing_if = "is_default")]
    sensitive: bool,
}

#[derive(Serialize, Deserialize)]
struct Resource<'a> {
    #[serde(default, skip_serializing_if = "is_default")]
    module: Str,
    mode: Str,
    #[serde(rename = "type")]
    ty: Str,
    name: Str,
    #[serde(default, skip_serializing_if = "is_default")]
    provider: Str,
    #[serde(borrow)]
    instances: Option<Vec<Instance<'a>>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Instance<'a> {
    #[serde(skip_serializing_if = "is_default")]
    index_key: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "is_default")]
    status: Str,
    #[serde(skip_serializing_if = "is_default")]
    deposed: Option<Str>,
    #[serde(skip_serializing_if = "is_default")]
    provider: Option<Str>,
    schema_version: u64,
    #[serde(borrow)]
    attributes: Option<&'a RawValue>,
    sensitive_attributes: Option<Vec<Vec<Step>>>,
    #[serde(skip_serializing_if = "is_default")]
    private: Cow<'a, str>,
    #[serde(skip_serializing_if = "is_default")]
    dependencies: Vec<Str>,
    #[serde(skip_serializing_if = "is_default")]
    create_before_destroy: bool,
    /// Yuba's own. OpenTofu reads past it, and leaves it out when it writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    ignore_drift: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub(super) enum Step {
    GetAttr(Str),
    Index { value: serde_json::Value, r#type: serde_json::Value },
}

#[derive(Serialize, Deserialize)]
struct CheckResult {
    object_kind: CheckKind,
    config_addr: Str,
    status: Status,
    objects: Option<Vec<CheckObject>>,
}

#[derive(Serialize, Deserialize)]
struct CheckObject {
    object_addr: Str,
    status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    failure_messages: Vec<Str>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn unreadable(place: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("Cannot read the state")
        .detail(format!("{place}: {cause}."))
        .help("The file was left as it is. A local state may have an earlier version in `.backup` beside it.")
}

/// Serde would quote the offending value, which may be a secret.
fn json_failure(error: &serde_json::Error) -> String {
    let cause = if error.is_eof() { "it is cut off" } else { "it is damaged, or is no statefile" };
    format!("{cause} (line {}, column {})", error.line(), error.column())
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

impl State {
    /// The lineage and serial alone. Refuses what is not a version 4 statefile.
    pub(crate) fn identity(bytes: &[u8], place: &str) -> Result<(Str, u64), Diagnostic> {
        match serde_json::from_slice(without_mark(bytes)).map_err(|error| unreadable(place, json_failure(&error)))? {
            Heading { encryption_version: Some(_), .. } => {
                Err(unreadable(place, "it is encrypted, and Yuba does not support state encryption"))
            }
            Heading { version: Some(4), lineage, serial, .. } => Ok((lineage, serial)),
            Heading { version: Some(other), .. } => {
                Err(unreadable(place, format_args!("it has format version {other}, and Yuba reads version 4")))
            }
            Heading { version: None, .. } => Err(unreadable(place, "it has no `version`, so it is no statefile")),
        }
    }

    /// `place` is what messages call the file.
    pub fn from_json(bytes: &[u8], place: &str) -> Result<State, Diagnostic> {
        match serde_json::from_slice::<File>(without_mark(bytes)) {
            Ok(file) if file.version == 4 => file.into_state().map_err(|cause| unreadable(place, cause)),
            other => {
                State::identity(bytes, place)?;
                Err(unreadable(place, other.err().as_ref().map(json_failure).unwrap_or_default()))
            }
        }
    }

    pub fn to_json(&self) -> Result<Vec<u8>, Diagnostic> {
        let encoded = File::from_state(self).and_then(|file| Ok(serde_json::to_vec(&file)?));
        let mut bytes = encoded.map_err(|why| Diagnostic::error("Cannot write the state").detail(format!("{why}.")))?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}

fn parsed<A: std::str::FromStr<Err = Diagnostic>, T: From<A> + Clone>(
    seen: &mut FxHashMap<Str, T>,
    text: &Str,
) -> Result<T, Failure> {
    if let Some(known) = seen.get(text) {
        return Ok(known.clone());
    }
    let address: A = text.parse().map_err(|_| format!("`{text}` is not a valid address"))?;
    Ok(seen.entry(text.clone()).or_insert(address.into()).clone())
}

impl<'a> File<'a> {
    fn into_state(self) -> Result<State, Failure> {
        let mut state = State { lineage: self.lineage, serial: self.serial, ..State::default() };
        for (name, output) in self.outputs.unwrap_or_default() {
            state.outputs.insert(name, StoredOutput { value: output.decode()?, sensitive: output.sensitive });
        }
        let (mut modules, mut providers, mut lists) = <(_, FxHashMap<Str, Arc<ProviderAddr>>, _)>::default();
        for resource in self.resources.unwrap_or_default() {
            let mode = [Mode::Managed, Mode::Data, Mode::Ephemeral].into_iter().find(|m| resource.mode == m.name());
            let mode = mode.ok_or_else(|| format!("`{}` is not a resource mode", resource.mode))?;
            let module = parsed::<ModuleAddr, ModuleAddr>(&mut modules, &resource.module)?;
            let name = ResourceName { mode, ty: resource.ty, name: resource.name };
            let mut address = InstanceAddr { module, resource: name, key: Key::Single };
            for instance in resource.instances.unwrap_or_default().into_iter().filter(|_| mode != Mode::Ephemeral) {
                let provider = instance.provider.as_ref().unwrap_or(&resource.provider);
                let provider = parsed::<ProviderAddr, _>(&mut providers, provider)?;
                address.key = match &instance.index_key {
                    Some(key) => read_key(key).ok_or_else(|| format!("{} has an invalid key", address.resource))?,
                    None => Key::Single,
                };
                let deposed = instance.deposed.clone().filter(|key| !key.is_empty());
                if state.object(&address, deposed.as_ref()).is_some() {
                    return Err(format!("{address} is listed twice").into());
                }
                let object = instance.into_object(&mut lists).map_err(|why| format!("{address}: {why}"))?;
                state.put(&address, deposed.as_ref(), &provider, object);
            }
        }
        state.checks = self.check_results.unwrap_or_default().into_iter().map(Check::from).collect();
        Ok(state)
    }

    fn from_state(state: &'a State) -> Result<File<'a>, Failure> {
        let mut resources: Vec<Resource> = Vec::new();
        let (mut previous, mut lists) = (None::<&InstanceAddr>, Lists::default());
        for (address, instance) in &state.instances {
            // With provider `for_each`, each instance names its provider; otherwise the resource does.
            let own_provider = (instance.provider.key != Key::Single).then(|| instance.provider.to_string().into());
            if previous
                .replace(address)
                .is_none_or(|p| (&p.module, &p.resource) != (&address.module, &address.resource))
            {
                let ResourceName { mode, ty, name } = address.resource.clone();
                let (module, mode) = (address.module.to_string().into(), mode.name().into());
                resources.push(Resource { module, mode, ty, name, provider: Str::new(), instances: None });
            }
            let Some(resource) = resources.last_mut() else { continue };
            if own_provider.is_none() && resource.provider.is_empty() {
                resource.provider = instance.provider.to_string().into();
            }
            for (deposed, object) in instance.objects() {
                let (index_key, deposed, provider) = (write_key(&address.key), deposed.cloned(), own_provider.clone());
                let written = Instance { index_key, deposed, provider, ..Instance::from_object(object, &mut lists)? };
                resource.instances.get_or_insert_default().push(written);
            }
        }
        let outputs = state.outputs.iter().map(|(name, output)| {
            Ok((name.clone(), TypedValue { sensitive: output.sensitive, ..TypedValue::encode(&output.value)? }))
        });
        Ok(File {
            version: 4,
            terraform_version: OPENTOFU_VERSION.into(),
            serial: state.serial,
            lineage: state.lineage.clone(),
            outputs: Some(outputs.collect::<Result<_, Failure>>()?),
            resources: Some(resources),
            check_results: (!state.checks.is_empty()).then(|| state.checks.iter().map(CheckResult::from).collect()),
        })
    }
}

/// Turns `dependencies` from text and to text. They are most of a large state, and repeat the same few addresses.
#[derive(Default)]
struct Lists {
    blocks: FxHashMap<Str, BlockAddr>,
    texts: FxHashMap<BlockAddr, Str>,
    /// The instances of one block follow each other, and share their list.
    last: (Vec<Str>, Arc<[BlockAddr]>),
}

impl Lists {
    fn read(&mut self, texts: Vec<Str>) -> Result<Arc<[BlockAddr]>, Failure> {
        if texts != self.last.0 {
            let blocks = texts.iter().map(|text| parsed::<BlockAddr, _>(&mut self.blocks, text));
            let mut blocks = blocks.collect::<Result<Vec<BlockAddr>, _>>()?;
            // A file sorts them as text.
            blocks.sort();
            self.last = (texts, blocks.into());
        }
        Ok(self.last.1.clone())
    }

    fn write(&mut self, blocks: &[BlockAddr]) -> Vec<Str> {
        let mut texts = Vec::from_iter(blocks.iter().map(|block| match self.texts.get(block) {
            Some(text) => text.clone(),
            None => self.texts.entry(block.clone()).or_insert(block.to_string().into()).clone(),
        }));
        texts.sort();
        texts
    }
}

impl<'a> Instance<'a> {
    fn into_object(self, lists: &mut Lists) -> Result<Object, Failure> {
        Ok(Object {
            attributes: self.attributes.ok_or("it has no `attributes`")?.get().into(),
            schema_version: self.schema_version,
            sensitive: read_paths(self.sensitive_attributes.unwrap_or_default()),
            private: BASE64_STANDARD.decode(&*self.private).map_err(|_| "its `private` is not base64")?,
            tainted: self.status == "tainted",
            dependencies: lists.read(self.dependencies)?,
            create_before_destroy: self.create_before_destroy,
            baseline: self.ignore_drift.as_deref().map(Baseline::read).transpose()?.unwrap_or_default(),
        })
    }

    fn from_object(object: &'a Object, lists: &mut Lists) -> Result<Instance<'a>, Failure> {
        Ok(Instance {
            status: if object.tainted { "tainted" } else { "" }.into(),
            schema_version: object.schema_version,
            attributes: Some(serde_json::from_str(&object.attributes)?),
            sensitive_attributes: Some(write_paths(&object.sensitive)),
            private: BASE64_STANDARD.encode(&object.private).into(),
            dependencies: lists.write(&object.dependencies),
            create_before_destroy: object.create_before_destroy,
            ignore_drift: (!object.baseline.is_empty()).then(|| object.baseline.write()).transpose()?,
            ..Instance::default()
        })
    }
}

impl TypedValue {
    pub(super) fn decode(&self) -> Result<Stored, Failure> {
        let ty = Type::from_json(self.ty.get()).map_err(|_| "a type is invalid")?;
        let value = json::decode(self.value.get(), &ty).map_err(|_| "a value does not have its stated type")?;
        Ok(Stored::new(value).map_err(|_| "a value is ephemeral")?)
    }

    pub(super) fn encode(value: &Stored) -> Result<TypedValue, Failure> {
        let text = json::encode(value, &value.ty()).map_err(|why| why.to_string())?;
        Ok(TypedValue {
            value: RawValue::from_string(text)?,
            ty: serde_json::value::to_raw_value(&value.ty())?,
            sensitive: false,
        })
    }
}

fn read_key(key: &serde_json::Value) -> Option<Key> {
    key.as_str().map(|name| Key::Name(name.into())).or_else(|| Some(Key::Index(key.as_u64()?.try_into().ok()?)))
}

fn write_key(key: &Key) -> Option<serde_json::Value> {
    match key {
        Key::Single | Key::Unknown => None,
        Key::Index(index) => Some((*index).into()),
        Key::Name(name) => Some(name.as_str().into()),
    }
}

/// A path into a set ends at the set, where the marks of its elements sit.
pub(super) fn read_paths(paths: Vec<Vec<Step>>) -> Vec<Path> {
    let step = |step| match step {
        Step::GetAttr(name) => Some(PathStep::Attribute(name)),
        Step::Index { value, .. } => match read_key(&value)? {
            Key::Index(index) => Some(PathStep::Index(index)),
            Key::Name(key) => Some(PathStep::Key(key)),
            Key::Single | Key::Unknown => None,
        },
    };
    paths.into_iter().map(|steps| steps.into_iter().map_while(step).collect()).collect()
}

pub(super) fn write_paths(paths: &[Path]) -> Vec<Vec<Step>> {
    let step = |step: &PathStep| match step {
        PathStep::Attribute(name) => Step::GetAttr(name.clone()),
        PathStep::Key(key) => Step::Index { value: key.as_str().into(), r#type: "string".into() },
        PathStep::Index(index) => Step::Index { value: (*index).into(), r#type: "number".into() },
    };
    paths.iter().map(|path| path.steps().iter().map(step).collect()).collect()
}

impl From<CheckResult> for Check {
    fn from(CheckResult { object_kind, config_addr, status, objects }: CheckResult) -> Check {
        let instances = objects.unwrap_or_default().into_iter().map(|object| CheckedInstance {
            address: object.object_addr,
            status: object.status,
            failures: object.failure_messages,
        });
        Check { kind: object_kind, address: config_addr, status, instances: instances.collect() }
    }
}

impl From<&Check> for CheckResult {
    fn from(check: &Check) -> CheckResult {
        let objects = check.instances.iter().cloned().map(|CheckedInstance { address, status, failures }| {
            CheckObject { object_addr: address, status, failure_messages: failures }
        });
        let objects = Some(objects.collect()).filter(|objects: &Vec<_>| !objects.is_empty());
        CheckResult { object_kind: check.kind, config_addr: check.address.clone(), status: check.status, objects }
    }
}
