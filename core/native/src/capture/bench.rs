//! A configured provider that is only ever asked to validate and to plan, and is started again if it dies or hangs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use yuba_engine::provider::{Problem, Provider, Providers, Remote, Subject, fill_blocks, propose, replacing_paths};
use yuba_engine::{InstanceAddr, Mode, ProviderSource, ResourceName, Schema};
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Path, Str, Value};

use super::settings;

const PATIENCE: Duration = Duration::from_secs(30);
/// The headline of a call that got no answer.
const LOST: &str = "Provider failed";

/// Where a provider comes from, and the arguments of its `provider` block.
#[derive(Clone)]
pub struct Supply {
    pub providers: Rc<dyn Providers>,
    pub folder: Folder,
    pub source: ProviderSource,
    pub arguments: settings::Arguments,
}

pub struct Bench {
    supply: Supply,
    running: RefCell<Option<Rc<dyn Provider>>>,
}

/// One resource type on a bench.
pub struct Trial<'a> {
    pub schema: Schema,
    bench: &'a Bench,
    address: InstanceAddr,
    pub calls: Cell<usize>,
    /// How often the provider died or hung.
    pub losses: Cell<usize>,
}

#[derive(Clone)]
pub struct Answer {
    pub value: Value,
    /// Only those at which the value changes, as the planner counts them.
    pub replacing: Vec<Path>,
    pub is_legacy: bool,
}

impl Supply {
    pub async fn start(&self) -> Result<Rc<dyn Provider>, Diagnostic> {
        self.providers.start(&self.folder, &self.source, &Default::default()).await
    }
}

impl Bench {
    pub fn new(supply: &Supply) -> Bench {
        Bench { supply: supply.clone(), running: RefCell::default() }
    }

    pub async fn provider(&self) -> Result<Rc<dyn Provider>, Diagnostic> {
        if let Some(provider) = self.running.borrow().clone() {
            return Ok(provider);
        }
        let provider = self.supply.start().await?;
        let config = settings::configuration(&self.supply, &provider.config_schema().block)?;
        let cause = match in_time(provider.configure(&config)).await {
            Some(problems) => errors(problems).first().map(text_of),
            None => Some(format!("It did not answer within {PATIENCE:?}.")),
        };
        if let Some(cause) = cause {
            return Err(Diagnostic::error("Cannot configure the provider")
                .detail(format!("{} cannot be probed as it is configured.\n{cause}", self.supply.source))
                .help("Give it arguments that need no network, in a `provider` block of a file for `-overrides`."));
        }
        self.running.replace(Some(provider.clone()));
        Ok(provider)
    }

    pub fn trial(&self, ty: &Str, schema: Schema) -> Trial<'_> {
        let resource = ResourceName { mode: Mode::Managed, ty: ty.clone(), name: "probe".into() };
        let address = InstanceAddr { module: Default::default(), resource, key: Default::default() };
        Trial { schema, bench: self, address, calls: Cell::new(0), losses: Cell::new(0) }
    }
}

impl Trial<'_> {
    /// The errors.
    pub async fn validate(&self, config: &Value) -> Vec<Problem> {
        let ask = async |provider: &dyn Provider| (None::<()>, provider.validate(self.subject(), config).await);
        self.ask(ask).await.1
    }

    /// `None` when the provider refuses. `prior` is `None` for a create.
    pub async fn plan(&self, prior: Option<&Value>, config: &Value) -> Option<Answer> {
        let block = &self.schema.block;
        let prior = Remote::from(prior.cloned().unwrap_or_else(|| Value::null(block.ty().clone())));
        let proposed = block.null_write_only(&propose(block, &prior.value, config));
        let ask = async |provider: &dyn Provider| {
            let reply = provider.plan(self.subject(), &prior, &proposed, config).await;
            (reply.value, reply.problems)
        };
        let (planned, errors) = self.ask(ask).await;
        let planned = planned.filter(|planned| errors.is_empty() && !planned.object.value.is_null())?;
        let value = fill_blocks(block, &planned.object.value);
        let replacing = replacing_paths(block, &prior.value, &value, &planned.requires_replace);
        Some(Answer { value, replacing: replacing.into_iter().collect(), is_legacy: planned.is_legacy })
    }

    fn subject(&self) -> Subject<'_> {
        Subject { address: &self.address, schema: &self.schema, meta: None }
    }

    async fn ask<T>(
        &self,
        call: impl AsyncFnOnce(&dyn Provider) -> (Option<T>, Vec<Problem>),
    ) -> (Option<T>, Vec<Problem>) {
        self.calls.update(|calls| calls + 1);
        let answer = match self.bench.provider().await {
            Ok(provider) => in_time(call(&*provider)).await,
            Err(_) => None,
        };
        match answer.filter(|(_, problems)| problems.iter().all(|problem| problem.diagnostic.summary != LOST)) {
            Some((value, problems)) => (value, errors(problems)),
            None => {
                self.losses.update(|losses| losses + 1);
                self.bench.running.take();
                (None, vec![Diagnostic::error(LOST).into()])
            }
        }
    }
}

pub fn text_of(problem: &Problem) -> String {
    format!("{}\n{}", problem.diagnostic.summary, problem.diagnostic.detail)
}

fn errors(mut problems: Vec<Problem>) -> Vec<Problem> {
    problems.retain(|problem| problem.diagnostic.is_error());
    // A provider lists them in any order.
    problems.sort_by_cached_key(|problem| (problem.path.clone(), text_of(problem)));
    problems
}

async fn in_time<T>(work: impl Future<Output = T>) -> Option<T> {
    futures::select_biased! {
        done = work.fuse() => Some(done),
        () = futures_timer::Delay::new(PATIENCE).fuse() => None,
    }
}
