//! Plans and applies one instance.

use std::rc::Rc;

use yuba_engine::provider::{Planned, Problem, Remote};
use yuba_engine::{InstanceAddr, Mode};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value, json};

use super::generic::Generic;
use super::invent::Inventor;
use super::objects::{encode, fingerprints, key};
use super::plan::{Place, only_timeouts_differ, replacing_paths};
use crate::behaviour::{self, Behaviour, Call, Draft};
use crate::cloud::file_key;
use crate::pack::Model;
use crate::seed::Seed;
use crate::{Cloud, CloudObject};

/// The instance that one call is about, with all that is known of its type.
pub(super) struct Work<'a> {
    pub provider: &'a Generic,
    pub address: &'a InstanceAddr,
    pub model: Rc<Model>,
    pub behaviours: Vec<&'static dyn Behaviour>,
}

impl Work<'_> {
    pub fn with_call<T>(&self, config: &Value, prior: &Value, seed: Seed, run: impl FnOnce(&Call) -> T) -> T {
        let (provider, cloud) = (self.provider.config.borrow(), self.provider.cloud.borrow());
        let (ty, Generic { folder, unit, .. }) = (&self.address.resource.ty, self.provider);
        run(&Call { ty, provider: &provider, config, prior, seed, now: cloud.now(), cloud: &cloud, folder, unit })
    }

    fn fill_gaps(&self, config: &Value, prior: Option<&Value>) -> Value {
        let Model { schema, facts } = &*self.model;
        Place { facts, block: &schema.block, prefix: "", config, prior, is_create: prior.is_none() }.planned()
    }

    pub fn plan(&self, prior: &Remote, config: &Value) -> Planned {
        let Model { schema, facts } = &*self.model;
        let existing = Some(&prior.value).filter(|value| !value.is_null());
        let mut planned = Draft(config.clone());
        let mut requires_replace = Vec::new();
        if !config.is_null() {
            planned.0 = self.fill_gaps(config, existing);
            self.with_call(config, &prior.value, self.seed(), |call| {
                self.behaviours.iter().for_each(|behaviour| behaviour.plan(call, &mut planned));
            });
            if let Some(old) = existing {
                requires_replace = replacing_paths(facts, &schema.block, [old, &planned.0, config]);
                self.with_call(config, old, self.seed(), |call| {
                    self.behaviours.iter().for_each(|own| own.replaces(call, &planned.0, &mut requires_replace));
                });
                if facts.legacy && only_timeouts_differ(old, &planned.0) {
                    planned.0 = old.clone();
                }
            }
        }
        let object = Remote { value: planned.0, private: prior.private.clone() };
        Planned { object, requires_replace, is_legacy: facts.legacy }
    }

    pub fn apply(&self, prior: &Value, planned: &Remote, config: &Value) -> Result<Remote, Problem> {
        let Generic { cloud, unit, .. } = self.provider;
        if cloud.borrow_mut().take_failure(unit, self.address) {
            return Err(Diagnostic::error(crate::cloud::SIMULATED_FAILURE)
                .detail(format!("This operation on {} was set to fail, and changed nothing.", self.address))
                .help("It fails only once: apply again.")
                .into());
        }
        let old_key = key(&self.address.resource.ty, prior, &planned.private);
        if planned.value.is_null() {
            if cloud.borrow().get(&old_key).is_some() {
                self.behaviours.iter().try_for_each(|behaviour| behaviour.delete(prior))?;
            }
            cloud.borrow_mut().take(&old_key);
            return Ok(planned.value.clone().into());
        }
        if prior.is_null() {
            self.create(config, prior, planned)
        } else {
            self.update(config, prior, planned, &old_key)
        }
    }

    /// The planned object, wholly known.
    fn settle(&self, config: &Value, prior: &Value, planned: &Value, seed: Seed) -> Result<Value, Problem> {
        let mut draft = Draft(planned.clone());
        self.with_call(config, prior, seed, |call| {
            self.behaviours.iter().try_for_each(|behaviour| behaviour.apply(call, &mut draft))
        })?;
        Ok(self.invent(&draft.0, seed))
    }

    pub fn blank_object(&self, generation: u64) -> CloudObject {
        CloudObject {
            provider: self.provider.pack.source.clone(),
            ty: self.address.resource.ty.clone(),
            unit: self.provider.unit.clone(),
            address: self.address.to_string().into(),
            generation,
            attributes: "".into(),
            fingerprints: Default::default(),
            file: None,
        }
    }

    fn create(&self, config: &Value, prior: &Value, planned: &Remote) -> Result<Remote, Problem> {
        let Generic { cloud, unit, .. } = self.provider;
        let generation = cloud.borrow().next_generation(unit, self.address);
        let seed = self.seed().of(generation.to_le_bytes());
        let value = self.settle(config, prior, &planned.value, seed)?;
        let has_id = value.get("id").and_then(Value::as_str).is_some_and(|id| !id.is_empty())
            && self.behaviours.iter().all(|own| own.has_unique_id());
        let file = self.with_call(config, prior, seed, |call| {
            self.behaviours.iter().find_map(|own| own.file(call).transpose()).transpose()
        })?;
        let private = match &file {
            Some(file) => file_key(&file.path).as_bytes().into(),
            None if has_id => Vec::new(),
            None => seed.hex(16).into(),
        };
        let overwritten = file.as_ref().map(|file| file_key(&file.path));
        let object = CloudObject { file, ..self.blank_object(generation) };
        let created = self.store(config, prior, overwritten.as_ref(), object, Remote { value, private })?;
        cloud.borrow_mut().note_generation(unit, self.address, generation);
        Ok(created)
    }

    fn update(&self, config: &Value, prior: &Value, planned: &Remote, key: &Str) -> Result<Remote, Problem> {
        let object = self.provider.cloud.borrow().get(key).cloned().ok_or_else(|| {
            Diagnostic::error("The object is gone")
                .detail(format!("{} was deleted from the simulated cloud after it was last read.", self.address))
                .help("Plan again, with a refresh, to create it anew.")
        })?;
        let value = self.settle(config, prior, &planned.value, self.seed().of(object.attributes.as_bytes()))?;
        self.store(config, prior, Some(key), object, Remote { value, private: planned.private.clone() })
    }

    pub fn store(
        &self,
        config: &Value,
        prior: &Value,
        old_key: Option<&Str>,
        mut object: CloudObject,
        new: Remote,
    ) -> Result<Remote, Problem> {
        let (block, mut cloud) = (&self.model.schema.block, self.provider.cloud.borrow_mut());
        let key = key(&object.ty, &new.value, &new.private);
        if let Some(other) = cloud.get(&key).filter(|_| old_key != Some(&key)) {
            return Err(Diagnostic::error("The object already exists")
                .detail(format!("The simulated cloud has an object of this name, made for {}.", other.address))
                .help("Choose another name, or import the one that exists.")
                .into());
        }
        object.attributes = encode(block, &new.value)?.into();
        object.fingerprints.extend(fingerprints(block, config, prior, cloud.seed().of("fingerprint")));
        old_key.and_then(|old_key| cloud.take(old_key));
        cloud.put(key, object);
        Ok(new)
    }

    /// A data source gives the same answer to the same question. An ephemeral resource has one of its own in each run.
    pub fn answer(&self, config: &Value) -> Result<Value, Problem> {
        let cloud = self.provider.cloud.borrow();
        let seed = match self.address.resource.mode {
            Mode::Ephemeral => self.seed().of(cloud.now().as_secs().to_le_bytes()),
            _ => cloud.seed().of(self.address.resource.ty.as_bytes()).of(json::to_string(config).unwrap_or_default()),
        };
        let mut draft = Draft(self.fill_gaps(config, None));
        self.with_call(config, &Value::null(config.ty()), seed, |call| {
            self.behaviours.iter().try_for_each(|behaviour| behaviour.answer(call, &mut draft))
        })?;
        Ok(self.invent(&draft.0, seed))
    }

    pub fn seed(&self) -> Seed {
        self.provider.cloud.borrow().seed().of(self.provider.unit.as_bytes()).of(self.address.to_string())
    }

    fn invent(&self, planned: &Value, seed: Seed) -> Value {
        let Model { schema, facts } = &*self.model;
        let account = behaviour::account(&self.provider.pack.source, &self.provider.config.borrow(), planned);
        // What a data source finds was made before the clock started, so its dates stay the same from run to run.
        let is_data = self.address.resource.mode == Mode::Data;
        let now = if is_data { Cloud::default().now() } else { self.provider.cloud.borrow().now() };
        Inventor { facts, block: &schema.block, ty: &self.address.resource.ty, account, now, seed, planned }.object()
    }
}
