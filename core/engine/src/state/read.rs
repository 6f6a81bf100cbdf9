//! Reads a statefile.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::file::{Failure, File, Instance, read_key, read_paths};
use super::{Baseline, Object, State, StoredOutput};
use crate::{BlockAddr, Check, InstanceAddr, Key, Mode, ModuleAddr, ProviderAddr, ResourceName};

#[derive(Deserialize)]
struct Heading {
    version: Option<u64>,
    #[serde(default)]
    serial: u64,
    #[serde(default)]
    lineage: Str,
    encryption_version: Option<Str>,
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
        // Checking all of the text at once is quicker than checking each string.
        let text = str::from_utf8(without_mark(bytes)).map_err(|error| match error.error_len() {
            Some(_) => unreadable(place, "it is no statefile, or is not saved as UTF-8"),
            None => unreadable(place, "it is cut off"),
        })?;
        match serde_json::from_str::<File<Entry>>(text) {
            Ok(file) if file.version == 4 && file.is_foreign(text) => {
                Err(unreadable(place, "it has neither a `lineage` nor `resources`, so it is no statefile"))
            }
            Ok(file) if file.version == 4 => file.into_state().map_err(|cause| unreadable(place, cause)),
            other => {
                State::identity(bytes, place)?;
                Err(unreadable(place, other.err().as_ref().map(json_failure).unwrap_or_default()))
            }
        }
    }
}

fn parsed<A: std::str::FromStr<Err = Diagnostic>, T: From<A> + Clone>(
    seen: &mut FxHashMap<Str, T>,
    text: &str,
) -> Result<T, Failure> {
    if let Some(known) = seen.get(text) {
        return Ok(known.clone());
    }
    let address: A = text.parse().map_err(|_| format!("`{text}` is not a valid address"))?;
    Ok(seen.entry(text.into()).or_insert(address.into()).clone())
}

impl File<Entry<'_>> {
    /// Other programs' files have a version 4 too. OpenTofu takes one for an empty state.
    fn is_foreign(&self, text: &str) -> bool {
        const KEYS: [&str; 7] =
            ["version", "terraform_version", "serial", "lineage", "outputs", "resources", "check_results"];
        let has_others = |keys: BTreeMap<Str, IgnoredAny>| keys.keys().any(|key| !KEYS.contains(&key.as_str()));
        self.lineage.is_empty() && self.resources.is_none() && serde_json::from_str(text).is_ok_and(has_others)
    }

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
                let object = instance.into_object(&mut lists).map_err(|why| format!("{address}: {why}"))?;
                if state.put(&address, deposed.as_ref(), &provider, object).is_some() {
                    return Err(format!("{address} is listed twice").into());
                }
            }
        }
        state.checks = self.check_results.unwrap_or_default().into_iter().map(Check::from).collect();
        Ok(state)
    }
}

/// Borrowed from the file where it can be, which a bare `Cow` in a list never is.
#[derive(Default, PartialEq, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

type Entry<'a> = Instance<'a, Text<'a>>;

/// Reads `dependencies`. They are most of a large state, and repeat the same few addresses.
#[derive(Default)]
struct Lists<'a> {
    blocks: FxHashMap<Str, BlockAddr>,
    /// The instances of one block follow each other, and share their list.
    last: (Vec<Text<'a>>, Arc<[BlockAddr]>),
}

impl<'a> Lists<'a> {
    fn read(&mut self, texts: Vec<Text<'a>>) -> Result<Arc<[BlockAddr]>, Failure> {
        if texts != self.last.0 {
            let mut blocks = Vec::with_capacity(texts.len());
            for Text(text) in &texts {
                blocks.push(parsed::<BlockAddr, _>(&mut self.blocks, text)?);
            }
            // A file sorts them as text.
            blocks.sort();
            self.last = (texts, blocks.into());
        }
        Ok(self.last.1.clone())
    }
}

impl<'a> Entry<'a> {
    fn into_object(self, lists: &mut Lists<'a>) -> Result<Object, Failure> {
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
}
