//! A whole project in memory: its files, its cloud and its statefiles.

mod adopt;
mod concealed;
mod locks;
mod play;
mod survey;

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_engine::stack::{self, StackContext, StackOutcome, StackPlan, UnitEvent, UnitPlan, Upstream};
use yuba_engine::{Context, Inputs, MemoryFiles, PlanOptions, Proposals, Schemas, State, Statefile, StoredOutputs};
use yuba_engine::{Mode, ProviderSource};
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_value::Str;

use crate::pack::Model;
use crate::versioned::Format;
use crate::{Cloud, Lock, MemoryStores, Packs, SimMachine, SimProviders, Tampering};

pub use adopt::Adopted;
use concealed::Concealed;
pub use play::Played;
use survey::SensitivePaths;
pub use survey::Surveyed;

const FORMAT: Format = Format { name: "Yuba sandbox", version: 1 };

/// The public fields are the inputs: set them freely between runs. Keep one sandbox, since it holds the loaded packs.
pub struct Sandbox {
    /// Text by path within the project, such as `net/main.tf`.
    pub files: BTreeMap<String, String>,
    /// Given to each unit that declares the variable, as `TF_VAR_NAME` would be.
    pub variables: BTreeMap<String, String>,
    /// As `-unknown`: each is a declared `NAME` or `NAME.ATTR…`. An apply binds them from `variables`.
    pub unknown: BTreeSet<String>,
    /// What `get_env` reads. `TF_VAR_*` works here too.
    pub environment: BTreeMap<String, String>,
    pub proposals: Proposals,
    /// For [`Sandbox::plan`]. A scenario's steps name their own.
    pub upstream: Upstream,
    cloud: Rc<RefCell<Cloud>>,
    stores: MemoryStores,
    sensitive: RefCell<SensitivePaths>,
    concealed: RefCell<Concealed>,
    providers: Rc<SimProviders>,
}

/// One unit's statefile, with the schemas that it takes to show it.
pub struct UnitState {
    pub path: Str,
    pub place: String,
    pub state: Rc<State>,
    pub schemas: Schemas,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    cloud: Cloud,
    statefiles: BTreeMap<String, String>,
    #[serde(default)]
    sensitive: SensitivePaths,
    #[serde(default, skip_serializing_if = "Concealed::is_empty")]
    concealed: Concealed,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    locks: BTreeMap<String, Lock>,
}

impl Sandbox {
    pub fn new(packs: Rc<dyn Packs>) -> Sandbox {
        let cloud = Rc::new(RefCell::new(Cloud::default()));
        let providers = Rc::new(SimProviders::new(packs, cloud.clone(), "/"));
        let (files, variables, unknown, environment, proposals, stores, sensitive) = Default::default();
        Sandbox {
            files,
            variables,
            unknown,
            environment,
            proposals,
            upstream: Upstream::Planned,
            cloud,
            stores,
            sensitive,
            concealed: RefCell::default(),
            providers,
        }
    }

    /// Plans the whole project as a stack. Nothing is created or stored.
    pub async fn plan(&self, options: &PlanOptions) -> StackPlan {
        stack::plan(&self.context(), &self.inputs(), options).await
    }

    pub async fn apply(&self, plan: &StackPlan, on_event: impl Fn(UnitEvent) + 'static) -> StackOutcome {
        self.cloud.borrow_mut().advance();
        let context = StackContext { on_event: Rc::new(on_event), ..self.context() };
        let outcome = stack::apply(&context, plan, &self.inputs()).await;
        self.remember_sensitive_paths();
        self.remember_concealed(plan);
        outcome
    }

    /// The stored state of each unit that the files describe; empty for one that was never applied.
    pub async fn states(&self) -> (Vec<UnitState>, Diagnostics) {
        let context = self.context();
        let (units, mut diagnostics) = stack::find(&context, &self.inputs());
        let mut states = Vec::new();
        for unit in units {
            states.extend(diagnostics.keep(read_state(&context, unit).await));
        }
        (states, diagnostics)
    }

    /// As [`Sandbox::states`], but of the units of a plan, whose configurations need no second reading.
    /// Leaves out a state that is missing or cannot be read.
    pub async fn states_of(&self, plan: &StackPlan) -> Vec<UnitState> {
        let (context, statefiles, mut states) = (self.context().base, self.statefiles(), Vec::new());
        for unit @ UnitPlan { path, place, config, .. } in &plan.units {
            let Some(Ok(state)) = statefiles.get(place).map(|text| State::from_json(text.as_bytes(), place)) else {
                continue;
            };
            let own = Context { folder: unit.folder(&context.folder), ..context.clone() };
            if let Ok(schemas) = yuba_engine::schemas_of(&own, config, &state).await {
                states.push(UnitState { path: path.clone(), place: place.clone(), state: Rc::new(state), schemas });
            }
        }
        states
    }

    /// What a pack holds of one type. `None` if it cannot be loaded.
    pub async fn model(&self, source: &ProviderSource, mode: Mode, ty: &str) -> Option<Rc<Model>> {
        self.providers.library.pack(source).await.ok()?.model(mode, ty).await.ok()?
    }

    /// The text of every statefile by name, with sensitive values in the clear.
    pub fn statefiles(&self) -> BTreeMap<String, String> {
        self.stores.statefiles()
    }

    /// Drop it before the next run.
    pub fn cloud(&self) -> Ref<'_, Cloud> {
        self.cloud.borrow()
    }

    pub async fn tamper(&self, tampering: &Tampering) -> Result<(), Diagnostics> {
        self.providers.tamper(tampering).await
    }

    /// Empties the cloud and the statefiles. The same applies then give the same ids again.
    pub fn reset(&mut self) {
        self.cloud.replace_with(|cloud| cloud.emptied());
        (self.stores, self.sensitive, self.concealed) = Default::default();
    }

    /// The cloud, the statefiles and their locks, as versioned JSON. The inputs stay out: they may be ephemeral.
    pub fn save(&self) -> String {
        let (sensitive, concealed) = (self.sensitive.borrow().clone(), self.concealed.borrow().clone());
        let (statefiles, locks) = (self.statefiles(), self.locks());
        FORMAT.write(&Saved { cloud: self.cloud().clone(), statefiles, sensitive, concealed, locks })
    }

    /// Takes back what [`Sandbox::save`] gave. Nothing changes on an error.
    pub fn restore(&mut self, saved: &str) -> Result<(), Diagnostic> {
        let saved: Saved = FORMAT.read(saved.as_bytes()).map_err(|cause| {
            Diagnostic::error("Cannot restore the sandbox")
                .detail(format!("What was saved {cause}."))
                .help("Apply again to rebuild the cloud and the statefiles.")
        })?;
        self.cloud.replace(saved.cloud);
        self.stores = saved.statefiles.into();
        self.stores.set_locks(saved.locks);
        self.sensitive.replace(saved.sensitive);
        self.concealed.replace(saved.concealed);
        Ok(())
    }

    /// For calling the engine directly on the present files.
    pub fn context(&self) -> StackContext {
        let mut files = MemoryFiles::default();
        self.files.iter().for_each(|(path, text)| files.insert(path, text.as_str()));
        let machine = Rc::new(SimMachine::new(&self.cloud(), self.environment.clone()));
        let stores = Rc::new(self.stores.for_only_runner());
        let remote_states = Rc::new(StoredOutputs(stores.clone()));
        let base = Context::new(Folder::new(Rc::new(files), "/"), machine, self.providers.clone(), remote_states);
        let context = StackContext::new(Context { proposals: self.proposals.clone(), ..base }, stores);
        StackContext { upstream: self.upstream, ..context }
    }

    pub fn inputs(&self) -> Inputs {
        let inherited = self.environment.iter().filter_map(|(name, text)| Some((name.strip_prefix("TF_VAR_")?, text)));
        let given = self.variables.iter().map(|(name, text)| (name.as_str(), text));
        let environment = inherited.chain(given).map(|(name, text)| (name.into(), text.as_str().into())).collect();
        let unknown = self.unknown.iter().map(|name| name.as_str().into()).collect();
        Inputs { environment, unknown, ..Inputs::default() }
    }
}

async fn read_state(context: &StackContext, unit: stack::Found) -> Result<UnitState, Diagnostics> {
    let store = context.stores.open(&unit.store.0, &unit.store.1).await?;
    let statefile = Statefile::open(store, &context.base.workspace).await?;
    let state = statefile.state();
    let own = Context { folder: unit.folder, ..context.base.clone() };
    let schemas = yuba_engine::schemas_of(&own, &unit.config, &state).await?;
    Ok(UnitState { path: unit.path, place: statefile.place(), state, schemas })
}
