//! One configured instance of a simulated provider.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Applied, Lease, Planned, Problem, Provider, RawState, Remote, Reply, Subject};
use yuba_engine::{InstanceAddr, Mode, Schema};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value};

use super::invent::Inventor;
use super::objects::{decode, encode, fingerprints, key, key_of};
use super::plan::{Place, only_timeouts_differ, replacing_paths};
use super::validate::validate;
use crate::behaviour::{self, Behaviour, Call, Draft};
use crate::pack::{Model, Pack};
use crate::seed::Seed;
use crate::{Cloud, CloudObject};

pub(super) struct Generic {
    pack: Rc<Pack>,
    cloud: Rc<RefCell<Cloud>>,
    unit: Str,
    config: RefCell<Value>,
}

/// The instance that one call is about, with all that is known of its type.
struct Work<'a> {
    provider: &'a Generic,
    address: &'a InstanceAddr,
    model: Rc<Model>,
    behaviours: Vec<&'static dyn Behaviour>,
}

impl Generic {
    pub fn new(pack: Rc<Pack>, cloud: Rc<RefCell<Cloud>>, unit: Str) -> Generic {
        let config = RefCell::new(Value::object([]));
        Generic { pack, cloud, unit, config }
    }

    async fn work<'a>(&'a self, Subject { address, .. }: Subject<'a>) -> Result<Work<'a>, Problem> {
        let (mode, ty) = (address.resource.mode, &address.resource.ty);
        let model = self.pack.model(mode, ty).await?.ok_or_else(|| {
            Diagnostic::error("Unknown type").detail(format!("The pack for {} has no {ty}.", self.pack.source))
        })?;
        let behaviours = match mode {
            Mode::Managed => behaviour::of(&self.pack.source, ty, &model.schema.block),
            Mode::Data | Mode::Ephemeral => Vec::new(),
        };
        Ok(Work { provider: self, address, model, behaviours })
    }
}

#[async_trait(?Send)]
impl Provider for Generic {
    fn config_schema(&self) -> Schema {
        self.pack.config.clone()
    }

    fn meta_schema(&self) -> Option<Schema> {
        self.pack.meta.clone()
    }

    async fn schema(&self, mode: Mode, ty: &str) -> Result<Option<Schema>, Diagnostic> {
        Ok(self.pack.model(mode, ty).await?.map(|model| model.schema.clone()))
    }

    fn type_names(&self, mode: Mode) -> Vec<Str> {
        self.pack.type_names(mode)
    }

    fn is_guess(&self, mode: Mode, ty: &str) -> bool {
        // What a data source or an ephemeral resource answers is always made up.
        mode != Mode::Managed || self.pack.loaded(mode, ty).is_some_and(|model| model.facts.guess)
    }

    async fn configure(&self, config: &Value) -> Vec<Problem> {
        self.config.replace(config.clone());
        Vec::new()
    }

    async fn validate(&self, subject: Subject<'_>, config: &Value) -> Vec<Problem> {
        match self.work(subject).await {
            Ok(work) => {
                let own = work.behaviours.iter().filter_map(|behaviour| behaviour.validate(config).err());
                validate(&work.model, config).into_iter().chain(own).collect()
            }
            Err(problem) => vec![problem],
        }
    }

    async fn upgrade(&self, subject: Subject<'_>, stored: RawState<'_>) -> Reply<Value> {
        decode(&subject.schema.block, stored.json).into()
    }

    async fn read(&self, subject: Subject<'_>, prior: &Remote) -> Reply<Remote> {
        let key = key(&subject.address.resource.ty, &prior.value, &prior.private);
        let block = &subject.schema.block;
        let value = match self.cloud.borrow_mut().visit(&key, &self.unit, subject.address) {
            Some(object) => decode(block, &object.attributes),
            None => Ok(Value::null(block.ty().clone())),
        };
        value.map(|value| Remote { value, private: prior.private.clone() }).into()
    }

    async fn plan(&self, subject: Subject<'_>, prior: &Remote, _proposed: &Value, config: &Value) -> Reply<Planned> {
        self.work(subject).await.map(|work| work.plan(prior, config)).into()
    }

    async fn apply(&self, subject: Subject<'_>, prior: &Value, planned: &Remote, config: &Value) -> Reply<Applied> {
        let work = match self.work(subject).await {
            Ok(work) => work,
            Err(problem) => return Reply::failed(problem),
        };
        let (object, problems) = match work.apply(prior, planned, config) {
            Ok(object) => (object, Vec::new()),
            Err(problem) => (Remote { value: prior.clone(), private: planned.private.clone() }, vec![problem]),
        };
        Reply { value: Some(Applied { object, is_legacy: work.model.facts.legacy }), problems }
    }

    async fn read_data(&self, subject: Subject<'_>, config: &Value) -> Reply<Value> {
        self.work(subject).await.map(|work| work.answer(config)).into()
    }

    async fn open(&self, subject: Subject<'_>, config: &Value) -> Reply<(Value, Lease)> {
        self.work(subject).await.map(|work| (work.answer(config), Lease::default())).into()
    }

    async fn import(&self, subject: Subject<'_>, id: &str) -> Reply<Remote> {
        let (ty, provider) = (&subject.address.resource.ty, self.config.borrow());
        let region = behaviour::account(&self.pack.source, &provider, &provider).region;
        let cloud = self.cloud.borrow();
        let found = cloud.get(&key_of(ty, &region, id)).or_else(|| cloud.get(&key_of(ty, "", id))).ok_or_else(|| {
            Diagnostic::error("Nothing to import").detail(format!("The simulated cloud has no {ty} with that id."))
        });
        found.and_then(|object| decode(&subject.schema.block, &object.attributes)).map(Remote::from).into()
    }
}

impl Work<'_> {
    fn fill_gaps(&self, config: &Value, prior: Option<&Value>) -> Value {
        let Model { schema, facts } = &*self.model;
        Place { facts, block: &schema.block, prefix: "", config, prior, is_create: prior.is_none() }.planned()
    }

    fn plan(&self, prior: &Remote, config: &Value) -> Planned {
        let Model { schema, facts } = &*self.model;
        let existing = Some(&prior.value).filter(|value| !value.is_null());
        let mut planned = Draft(config.clone());
        let mut requires_replace = Vec::new();
        if !config.is_null() {
            planned.0 = self.fill_gaps(config, existing);
            let call = Call { provider: &self.provider.config.borrow(), config, prior: &prior.value };
            self.behaviours.iter().for_each(|behaviour| behaviour.plan(&call, &mut planned));
            if let Some(old) = existing {
                requires_replace = replacing_paths(facts, &schema.block, old, &planned.0);
                if facts.legacy && only_timeouts_differ(old, &planned.0) {
                    planned.0 = old.clone();
                }
            }
        }
        let object = Remote { value: planned.0, private: prior.private.clone() };
        Planned { object, requires_replace, is_legacy: facts.legacy }
    }

    fn apply(&self, prior: &Value, planned: &Remote, config: &Value) -> Result<Remote, Problem> {
        let Generic { cloud, unit, .. } = self.provider;
        if cloud.borrow_mut().take_failure(unit, self.address) {
            return Err(Diagnostic::error("Simulated failure")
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
        let mut draft = Draft(planned.value.clone());
        let call = Call { provider: &self.provider.config.borrow(), config, prior };
        self.behaviours.iter().try_for_each(|behaviour| behaviour.apply(&call, &mut draft))?;
        let planned = Remote { value: draft.0, private: planned.private.clone() };
        if prior.is_null() { self.create(&call, &planned.value) } else { self.update(&call, &old_key, planned) }
    }

    fn create(&self, call: &Call, planned: &Value) -> Result<Remote, Problem> {
        let Generic { cloud, unit, pack, .. } = self.provider;
        let generation = cloud.borrow_mut().next_generation(unit, self.address);
        let seed = self.seed().of(generation.to_le_bytes());
        let value = self.invent(planned, seed);
        let has_id = value.get("id").and_then(Value::as_str).is_some();
        let object = CloudObject {
            provider: pack.source.clone(),
            ty: self.address.resource.ty.clone(),
            unit: unit.clone(),
            address: self.address.to_string().into(),
            generation,
            attributes: "".into(),
            fingerprints: Default::default(),
        };
        self.store(call, None, object, Remote { value, private: if has_id { Vec::new() } else { seed.hex(16).into() } })
    }

    fn update(&self, call: &Call, key: &Str, planned: Remote) -> Result<Remote, Problem> {
        let object = self.provider.cloud.borrow().get(key).cloned().ok_or_else(|| {
            Diagnostic::error("The object is gone")
                .detail(format!("{} was deleted from the simulated cloud after it was last read.", self.address))
                .help("Plan again, with a refresh, to create it anew.")
        })?;
        let value = self.invent(&planned.value, self.seed().of(object.attributes.as_bytes()));
        self.store(call, Some(key), object, Remote { value, ..planned })
    }

    fn store(
        &self,
        call: &Call,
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
        object.fingerprints.extend(fingerprints(block, call.config, call.prior, cloud.seed().of("fingerprint")));
        old_key.and_then(|old_key| cloud.take(old_key));
        cloud.put(key, object);
        Ok(new)
    }

    /// What a data source or an ephemeral resource gives: the same for the same question.
    fn answer(&self, config: &Value) -> Value {
        let question = yuba_value::json::to_string(config).unwrap_or_default();
        let seed = self.provider.cloud.borrow().seed().of(self.address.resource.ty.as_bytes()).of(question);
        self.invent(&self.fill_gaps(config, None), seed)
    }

    fn seed(&self) -> Seed {
        self.provider.cloud.borrow().seed().of(self.provider.unit.as_bytes()).of(self.address.to_string())
    }

    fn invent(&self, planned: &Value, seed: Seed) -> Value {
        let Model { schema, facts } = &*self.model;
        let account = behaviour::account(&self.provider.pack.source, &self.provider.config.borrow(), planned);
        let now = self.provider.cloud.borrow().now();
        Inventor { facts, block: &schema.block, ty: &self.address.resource.ty, account, now, seed, planned }.object()
    }
}
