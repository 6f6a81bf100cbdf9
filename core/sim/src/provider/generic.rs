//! One configured instance of a simulated provider.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Applied, Lease, Planned, Problem, Provider, RawState, Remote, Reply, Signature, Subject};
use yuba_engine::{BlockSchema, Mode, Schema};
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{PathStep, Str, Value};

use super::objects::decode;
use super::validate::validate;
use super::work::Work;
use crate::pack::Pack;
use crate::{Cloud, behaviour};

pub(super) struct Generic {
    pub pack: Rc<Pack>,
    pub cloud: Rc<RefCell<Cloud>>,
    pub unit: Str,
    pub folder: Folder,
    pub config: RefCell<Value>,
}

impl Generic {
    pub fn new(pack: Rc<Pack>, cloud: Rc<RefCell<Cloud>>, unit: Str, folder: Folder) -> Generic {
        let config = RefCell::new(Value::object([]));
        Generic { pack, cloud, unit, folder, config }
    }

    fn function(&self, name: &str) -> Option<behaviour::Bound<'_>> {
        behaviour::functions(&self.pack.source, &self.folder).into_iter().find(|function| function.name == name)
    }

    async fn work<'a>(&'a self, Subject { address, .. }: Subject<'a>) -> Result<Work<'a>, Problem> {
        let (mode, ty) = (address.resource.mode, &address.resource.ty);
        let model = self.pack.model(mode, ty).await?.ok_or_else(|| {
            Diagnostic::error("Unknown type").detail(format!("The pack for {} has no {ty}.", self.pack.source))
        })?;
        let behaviours = behaviour::of(&self.pack.source, mode, ty, &model.schema.block);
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
        let Some(model) = self.pack.loaded(mode, ty) else { return false };
        let behaviours = behaviour::of(&self.pack.source, mode, ty, &model.schema.block);
        behaviours.iter().find_map(|own| own.is_guess()).unwrap_or(mode != Mode::Managed || model.facts.guess)
    }

    fn pairs(&self, ty: &str) -> BTreeMap<Str, Str> {
        self.pack.loaded(Mode::Managed, ty).map(|model| model.facts.pairs.clone()).unwrap_or_default()
    }

    async fn validate_config(&self, config: &Value) -> Vec<Problem> {
        Vec::from_iter(behaviour::validate_config(&self.pack.source, config).err())
    }

    async fn configure(&self, config: &Value) -> Vec<Problem> {
        self.config.replace(config.clone());
        Vec::new()
    }

    async fn validate(&self, subject: Subject<'_>, config: &Value) -> Vec<Problem> {
        match self.work(subject).await {
            Ok(work) => {
                let own = Vec::from_iter(work.behaviours.iter().filter_map(|own| own.validate(config).err()));
                // A pack may have learnt the same rule, and one message for a mistake is enough.
                let problems = if own.is_empty() { validate(&work.model, config) } else { own };
                misplaced(&work.model.schema.block, config).into_iter().chain(problems).collect()
            }
            Err(problem) => vec![problem],
        }
    }

    async fn upgrade(&self, subject: Subject<'_>, stored: RawState<'_>) -> Reply<Value> {
        decode(&subject.schema.block, stored.json).into()
    }

    async fn read(&self, subject: Subject<'_>, prior: &Remote) -> Reply<Remote> {
        self.work(subject).await.and_then(|work| work.read(prior)).into()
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
        self.work(subject).await.and_then(|work| work.answer(config)).into()
    }

    async fn open(&self, subject: Subject<'_>, config: &Value) -> Reply<(Value, Lease)> {
        self.work(subject).await.and_then(|work| Ok((work.answer(config)?, Lease::default()))).into()
    }

    async fn import(&self, subject: Subject<'_>, id: &str) -> Reply<Remote> {
        self.work(subject).await.and_then(|work| work.import(id)).into()
    }

    fn functions(&self) -> Vec<Str> {
        self.pack.functions.keys().cloned().collect()
    }

    fn signature(&self, name: &str) -> Option<Signature> {
        self.function(name).map(|function| (function.signature)()).or_else(|| self.pack.functions.get(name).cloned())
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value, Diagnostic> {
        let function = self.function(name).ok_or_else(|| {
            Diagnostic::error("Not in the simulation")
                .detail(format!("A pack holds only the signature of the function `{name}`, not what it does."))
        })?;
        (function.call)(arguments)
    }
}

/// What the engine leaves to providers: a required argument that is null, and an unknown for a read-only attribute.
fn misplaced(block: &BlockSchema, config: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    config.visit(&mut |path, value| {
        let Some(PathStep::Attribute(name)) = path.steps().last() else { return true };
        let Some(attribute) = block.attribute_at(path).filter(|own| own.ty == value.ty()) else { return true };
        let diagnostic = if attribute.required && value.is_null() {
            Diagnostic::error("Missing argument").detail(format!("`{name}` cannot be null."))
        } else if attribute.computed && !attribute.optional && !value.is_known() {
            Diagnostic::error("Invalid argument").detail(format!("Only the provider sets `{name}`.")).help("Remove it.")
        } else {
            return true;
        };
        problems.push(Problem { diagnostic, path: path.clone() });
        false
    });
    problems
}
