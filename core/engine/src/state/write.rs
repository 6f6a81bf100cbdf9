//! Writes a statefile.

use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde_json::value::{RawValue, to_raw_value};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::file::{CheckResult, Failure, File, Instance, Resource, TypedValue, write_key, write_paths};
use super::{Object, State};
use crate::{BlockAddr, InstanceAddr, Key, OPENTOFU_VERSION, ResourceName};

/// The JSON of each object of one instance.
type Objects = Vec<Box<RawValue>>;

/// An apply saves again and again, so this keeps the text of the instances, and writes anew only those that changed.
#[derive(Default)]
pub(super) struct Writer {
    last: Rc<State>,
    /// In the order of `last`.
    instances: Vec<Objects>,
}

impl State {
    pub fn to_json(&self) -> Result<Vec<u8>, Diagnostic> {
        Writer::default().encode(self).map_err(unwritable)
    }
}

fn unwritable(why: Failure) -> Diagnostic {
    Diagnostic::error("Cannot write the state").detail(format!("{why}."))
}

impl Writer {
    pub fn write(&mut self, state: &Rc<State>) -> Result<Vec<u8>, Diagnostic> {
        let written = self.encode(state);
        self.last = state.clone();
        written.map_err(unwritable)
    }

    fn encode(&mut self, state: &State) -> Result<Vec<u8>, Failure> {
        let mut earlier = self.last.instances.iter().zip(std::mem::take(&mut self.instances)).peekable();
        let mut lists = Lists::default();
        let instances = state.instances.iter().map(|(address, instance)| {
            while earlier.next_if(|((at, _), _)| *at < address).is_some() {}
            match earlier.next_if(|(known, _)| *known == (address, instance)) {
                Some((_, objects)) => Ok(objects),
                None => objects(address, instance, &mut lists),
            }
        });
        self.instances = instances.collect::<Result<_, _>>()?;
        let length = self.instances.iter().flatten().map(|object| object.get().len()).sum::<usize>();
        let mut bytes = Vec::with_capacity(length + length / 4);
        serde_json::to_writer(&mut bytes, &file(state, &self.instances)?)?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}

fn file<'a>(state: &State, instances: &'a [Objects]) -> Result<File<&'a RawValue>, Failure> {
    let (mut resources, mut previous) = (Vec::<Resource<_>>::new(), None);
    let mut providers = FxHashMap::<_, Str>::default();
    for ((address, instance), objects) in state.instances.iter().zip(instances) {
        let block = (&address.module, &address.resource);
        if previous.replace(block) != Some(block) {
            let ResourceName { mode, ty, name } = address.resource.clone();
            let (module, mode) = (address.module.to_string().into(), mode.name().into());
            resources.push(Resource { module, mode, ty, name, provider: Str::new(), instances: None });
        }
        let Some(resource) = resources.last_mut() else { continue };
        // With provider `for_each`, each instance names its provider; otherwise the resource does.
        if instance.provider.key == Key::Single && resource.provider.is_empty() {
            let text = providers.entry(Arc::as_ptr(&instance.provider));
            resource.provider = text.or_insert_with(|| instance.provider.to_string().into()).clone();
        }
        resource.instances.get_or_insert_default().extend(objects.iter().map(|object| &**object));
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

fn objects(address: &InstanceAddr, instance: &super::Instance, lists: &mut Lists) -> Result<Objects, Failure> {
    let write = |(deposed, object): (Option<&Str>, &Object)| {
        Ok(to_raw_value(&Instance {
            index_key: write_key(&address.key),
            status: if object.tainted { "tainted" } else { "" }.into(),
            deposed: deposed.cloned(),
            provider: (instance.provider.key != Key::Single).then(|| instance.provider.to_string().into()),
            schema_version: object.schema_version,
            attributes: Some(serde_json::from_str(&object.attributes)?),
            sensitive_attributes: Some(write_paths(&object.sensitive)),
            private: BASE64_STANDARD.encode(&object.private).into(),
            dependencies: lists.write(&object.dependencies),
            create_before_destroy: object.create_before_destroy,
            ignore_drift: (!object.baseline.is_empty()).then(|| object.baseline.write()).transpose()?,
        })?)
    };
    instance.objects().map(write).collect()
}

/// The text of each address in `dependencies`. They are most of a large state, and repeat the same few.
#[derive(Default)]
struct Lists(FxHashMap<BlockAddr, Str>);

impl Lists {
    fn write(&mut self, blocks: &[BlockAddr]) -> Vec<Str> {
        let mut texts = Vec::from_iter(blocks.iter().map(|block| match self.0.get(block) {
            Some(text) => text.clone(),
            None => self.0.entry(block.clone()).or_insert(block.to_string().into()).clone(),
        }));
        texts.sort();
        texts
    }
}
