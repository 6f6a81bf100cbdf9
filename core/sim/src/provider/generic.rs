//! One configured instance of a simulated provider.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Applied, Lease, Planned, Problem, Provider, RawState, Remote, Reply, Subject};
use yuba_engine::{Mode, Schema};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value};

use super::objects::{decode, key, key_of};
use super::validate::validate;
use super::work::Work;
use crate::pack::Pack;
use crate::{Cloud, behaviour};

pub(super) struct Generic {
    pub pack: Rc<Pack>,
    pub cloud: Rc<RefCell<Cloud>>,
    pub unit: Str,
    pub config: RefCell<Value>,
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
        // A pack this small is a selection, so a type that it lacks may well exist in the real provider.
        const FEW: usize = 12;
        let schema = self.pack.model(mode, ty).await?.map(|model| model.schema.clone());
        let names = if schema.is_none() { self.type_names(Mode::Managed) } else { Vec::new() };
        if (1..=FEW).contains(&names.len()) && self.type_names(Mode::Data).is_empty() {
            return Err(Diagnostic::error("Not in the simulation")
                .detail(format!("No {} `{ty}` is simulated, only the resources {}.", mode.noun(), names.join(", ")))
                .help("`terraform_data` can stand in for any resource.")
                .suggest(ty, &names));
        }
        Ok(schema)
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
