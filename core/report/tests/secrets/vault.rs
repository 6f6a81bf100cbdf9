//! A provider with write-only attributes at every depth and a lease to renew, which can be told to misbehave.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::Duration;

use async_trait::async_trait;
use yuba_engine::provider::{Applied, Lease, Planned, Problem, Provider, Providers, RawState, Remote, Reply, Subject};
use yuba_engine::{AttributeSchema, BlockSchema, Mode, Nested, Nesting, ProviderSource, Schema, VersionConstraints};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Str, Type, Value, json};

#[derive(Default)]
pub struct Vault {
    /// The call that returns a write-only value.
    pub leaks_in: Cell<&'static str>,
    /// The call that fails, and quotes all that it was given.
    pub fails_in: Cell<&'static str>,
    /// How many seconds an apply takes. A lease wants renewing after ten.
    pub takes: Cell<u64>,
    pub is_interrupted_in_apply: Cell<bool>,
    pub interrupt: Arc<AtomicBool>,
    /// What happened to leases, and each apply.
    pub calls: RefCell<Vec<String>>,
    /// The configuration of each apply, as JSON.
    pub received: RefCell<String>,
    seconds: Cell<u64>,
}

#[derive(Clone)]
pub struct Handle(pub Rc<Vault>);

fn block(plain: &[&str], write_only: &[&str]) -> BlockSchema {
    let attribute = |name: &&str| {
        let write_only = write_only.contains(name);
        (Str::from(*name), AttributeSchema { optional: true, write_only, ..AttributeSchema::new(Type::String) })
    };
    BlockSchema::new(plain.iter().chain(write_only).map(attribute).collect(), Default::default())
}

fn item() -> BlockSchema {
    let nested = |nesting| Nested { nesting, block: Arc::new(block(&["user"], &["pin"])), min_items: 0, max_items: 0 };
    let mut attributes = block(&["name", "key_wo_version"], &["key_wo"]).attributes;
    for (name, nested) in [("owner", nested(Nesting::Single)), ("guests", nested(Nesting::Map))] {
        let plain = AttributeSchema::new(nested.ty());
        attributes.insert(name.into(), AttributeSchema { optional: true, nested: Some(nested), ..plain });
    }
    BlockSchema::new(attributes, [("login".into(), nested(Nesting::List))].into())
}

fn with(object: &Value, name: &str, text: &str) -> Value {
    let entry = |(key, value): &(Str, Value)| (key.clone(), if key == name { text.into() } else { value.clone() });
    Value::object(object.entries().unwrap().iter().map(entry))
}

async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl Vault {
    fn answer(&self, call: &str, object: &Value) -> Value {
        let object = item().null_write_only(object);
        if self.leaks_in.get() == call { with(&object, "key_wo", "canary-leaked") } else { object }
    }

    fn problems(&self, call: &str, given: &Value) -> Vec<Problem> {
        let quoted = json::to_string(given).ok().filter(|_| self.fails_in.get() == call);
        Vec::from_iter(quoted.map(|quoted| Diagnostic::error("Refused").detail(format!("Bad {quoted}.")).into()))
    }

    fn lease(&self, private: String) -> Lease {
        Lease { private: private.into(), renew_at: Some(Duration::from_secs(self.seconds.get() + 10)) }
    }

    fn log(&self, call: &str, lease: &Lease) {
        self.calls.borrow_mut().push(format!("{call} {}", String::from_utf8_lossy(&lease.private)));
    }
}

#[async_trait(?Send)]
impl Provider for Vault {
    fn config_schema(&self) -> Schema {
        Schema { version: 0, block: Arc::new(block(&["token"], &[])) }
    }

    async fn configure(&self, config: &Value) -> Vec<Problem> {
        self.problems("configure", config)
    }

    async fn schema(&self, mode: Mode, _: &str) -> Result<Option<Schema>, Diagnostic> {
        let block = if mode == Mode::Managed { item() } else { block(&["after", "result"], &[]) };
        Ok(Some(Schema { version: 0, block: Arc::new(block) }))
    }

    fn type_names(&self, _: Mode) -> Vec<Str> {
        Vec::new()
    }

    async fn validate(&self, _: Subject<'_>, config: &Value) -> Vec<Problem> {
        self.problems("validate", config)
    }

    async fn upgrade(&self, _: Subject<'_>, stored: RawState<'_>) -> Reply<Value> {
        Reply::ok(self.answer("upgrade", &json::decode(stored.json, item().ty()).unwrap()))
    }

    async fn read(&self, _: Subject<'_>, prior: &Remote) -> Reply<Remote> {
        Reply::ok(self.answer("read", &prior.value).into())
    }

    async fn import(&self, _: Subject<'_>, _: &str) -> Reply<Remote> {
        Reply::ok(self.answer("import", &item().empty_value()).into())
    }

    async fn plan(&self, _: Subject<'_>, _: &Remote, proposed: &Value, config: &Value) -> Reply<Planned> {
        let object = self.answer("plan", proposed).into();
        let planned = Planned { object, requires_replace: Vec::new(), is_legacy: false };
        Reply { value: Some(planned), problems: self.problems("plan", config) }
    }

    async fn apply(&self, _: Subject<'_>, _: &Value, planned: &Remote, config: &Value) -> Reply<Applied> {
        self.received.borrow_mut().push_str(&json::to_string(config).unwrap());
        self.interrupt.store(self.is_interrupted_in_apply.get(), Ordering::Relaxed);
        let end = self.seconds.get() + self.takes.get();
        while self.seconds.get() < end {
            pause().await;
        }
        self.calls.borrow_mut().push("apply".into());
        let applied = Applied { object: self.answer("apply", &planned.value).into(), is_legacy: false };
        Reply { value: Some(applied), problems: self.problems("apply", config) }
    }

    async fn read_data(&self, _: Subject<'_>, config: &Value) -> Reply<Value> {
        Reply::ok(config.clone())
    }

    async fn open(&self, subject: Subject<'_>, config: &Value) -> Reply<(Value, Lease)> {
        let lease = self.lease(subject.address.resource.name.to_string());
        self.log("open", &lease);
        Reply { value: Some((with(config, "result", "canary-opened"), lease)), problems: self.problems("open", config) }
    }

    async fn renew(&self, _: &str, lease: &Lease) -> Reply<Lease> {
        self.log("renew", lease);
        let problems = self.problems("renew", &"lease".into());
        let renewed = problems.is_empty().then(|| self.lease(format!("{}+", String::from_utf8_lossy(&lease.private))));
        Reply { value: renewed, problems }
    }

    async fn close(&self, _: &str, lease: &Lease) -> Vec<Problem> {
        self.log("close", lease);
        self.problems("close", &"lease".into())
    }
}

#[async_trait(?Send)]
impl Providers for Handle {
    async fn start(
        &self,
        _: &Folder,
        _: &ProviderSource,
        _: &VersionConstraints,
    ) -> Result<Rc<dyn Provider>, Diagnostic> {
        Ok(self.0.clone())
    }
}

/// Each wait lasts one second of a clock that nothing else moves.
impl Machine for Handle {
    fn now(&self) -> Duration {
        Duration::from_secs(self.0.seconds.get())
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(7);
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn sleep(&self, _: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        let vault = self.0.clone();
        Box::pin(async move {
            pause().await;
            vault.seconds.update(|seconds| seconds + 1);
        })
    }
}
