//! Evaluates a configuration in dependency order. Validating, planning and applying differ only in what
//! they do with a resource instance; everything else happens here, the same way for all three.

mod body;
mod bulk;
mod client;
mod conditions;
mod dynamic;
mod echoes;
mod ephemeral;
pub(crate) mod expansion;
mod inspection;
mod instances;
mod providers;
mod reads;
mod schedule;
mod scope;
mod secrets;
mod switch;
mod trail;
mod undecided;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_lock::Semaphore;
use rustc_hash::FxHashMap;
use yuba_lang::eval::World;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Str, Value};

use crate::graph::{Graph, Item, NodeId};
use crate::inputs::Given;
use crate::provider::Pool;
use crate::{CheckedInstance, Context, Key, ModuleAddr, Target};

pub(crate) use client::{Client, Proposed, unknown_as_null};
pub use inspection::{Conceal, Inspected, Inspector};
pub(crate) use instances::Site;
pub(crate) use schedule::{Task, Wait, schedule};
pub(crate) use scope::Names;
pub(crate) use undecided::Awaited;

use expansion::Slot;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Each block once, with every variable and resource unknown.
    Validate,
    Plan,
    Apply,
    /// Values from the state alone, for the console.
    Inspect,
}

pub(crate) struct Walk<'a> {
    pub context: &'a Context,
    pub graph: &'a Graph<'a>,
    pub pool: &'a Pool<'a>,
    pub phase: Phase,
    /// Failed conditions only warn, so that they never stand in the way of a refresh or a destroy.
    pub is_lenient: bool,
    pub patience: undecided::Patience,
    pub report: RefCell<Diagnostics>,
    pub root: Rc<Frame>,
    /// The root module's outputs, as far as they were evaluated.
    pub outputs: RefCell<BTreeMap<Str, Value>>,
    pub disabled: RefCell<Vec<Target>>,
    /// Each `if`, `enabled` and `coalesce` that needed `enabled-shorthand`, by file and offset.
    shorthands: RefCell<BTreeMap<(String, u32), yuba_lang::syntax::Name>>,
    world: World<'a>,
    pub given: &'a BTreeMap<Str, Given>,
    /// The instances of each module, by its index.
    frames: Vec<RefCell<Vec<Rc<Frame>>>>,
    configured: RefCell<FxHashMap<(NodeId, Key), providers::Configured>>,
    checked: RefCell<FxHashMap<NodeId, BTreeMap<Str, CheckedInstance>>>,
    leases: RefCell<Vec<ephemeral::Open>>,
    secrets: secrets::Secrets,
    permits: Semaphore,
    instance_count: Cell<usize>,
    bulk: bulk::Bulk,
}

/// One instance of a module, and the values that have been worked out in it.
pub(crate) struct Frame {
    pub address: ModuleAddr,
    module: usize,
    /// Weak, since the parent holds its children.
    parent: std::rc::Weak<Frame>,
    /// Its `count.index` or `each`, for the arguments of its call.
    slot: Slot,
    values: RefCell<FxHashMap<NodeId, Value>>,
    /// The resources and module calls whose instances cannot be told.
    undecided: RefCell<FxHashMap<NodeId, Awaited>>,
    /// By module index, sorted by key.
    children: RefCell<FxHashMap<usize, Vec<Rc<Frame>>>>,
}

impl Frame {
    fn new(address: ModuleAddr, module: usize, parent: std::rc::Weak<Frame>, slot: Slot) -> Rc<Frame> {
        let (values, undecided, children) = Default::default();
        Rc::new(Frame { address, module, parent, slot, values, undecided, children })
    }

    fn value(&self, id: NodeId) -> Option<Value> {
        self.values.borrow().get(&id).cloned()
    }

    fn set(&self, id: NodeId, value: Value) {
        self.values.borrow_mut().insert(id, value);
    }
}

impl<'a> Walk<'a> {
    pub fn new(
        context: &'a Context,
        graph: &'a Graph<'a>,
        pool: &'a Pool<'a>,
        given: &'a BTreeMap<Str, Given>,
        (phase, planned_at): (Phase, Option<Duration>),
    ) -> Walk<'a> {
        let root = Frame::new(ModuleAddr::default(), 0, Default::default(), Slot::default());
        let frames: Vec<RefCell<Vec<_>>> = graph.config.modules.iter().map(|_| RefCell::default()).collect();
        frames[0].borrow_mut().push(root.clone());
        let is_applying = matches!(phase, Phase::Apply | Phase::Inspect);
        Walk {
            context,
            graph,
            pool,
            phase,
            is_lenient: false,
            patience: Default::default(),
            report: RefCell::default(),
            root,
            outputs: RefCell::default(),
            disabled: RefCell::default(),
            shorthands: RefCell::default(),
            world: World { folder: &context.folder, machine: &*context.machine, planned_at, is_applying },
            given,
            frames,
            configured: RefCell::default(),
            checked: RefCell::default(),
            leases: RefCell::default(),
            secrets: secrets::Secrets::default(),
            permits: Semaphore::new(context.parallelism.max(1)),
            instance_count: Cell::new(0),
            bulk: Default::default(),
        }
    }

    /// One task for each node, of which only the `wanted` ones run.
    pub fn tasks(&self, wanted: &[bool]) -> Vec<Task> {
        let task = |(node, &is_wanted): (&crate::graph::Node, &bool)| Task {
            is_wanted,
            waits: node.needs.iter().map(|&on| Wait { on, needs_success: true }).collect(),
        };
        self.graph.nodes.iter().zip(wanted).map(task).collect()
    }

    /// Evaluates the `wanted` nodes, leaving resources to `resource`. Answers which ones succeeded.
    pub async fn run(&self, wanted: &[bool], resource: impl AsyncFn(NodeId) -> Result<(), Diagnostics>) -> Vec<bool> {
        schedule(&self.tasks(wanted), async |id| self.node(id, &resource).await).await
    }

    /// Whether it succeeded. Its errors are reported.
    pub async fn node(&self, id: NodeId, resource: &impl AsyncFn(NodeId) -> Result<(), Diagnostics>) -> bool {
        let node = &self.graph.nodes[id];
        if self.phase == Phase::Validate {
            self.note_write_only_reads(id);
        }
        let result = match &node.item {
            _ if node.is_broken || self.keep(self.bulk.check()).is_none() => return false,
            Item::Resource(..) => Box::pin(resource(id)).await,
            Item::Provider(source, block) => Box::pin(self.configure(id, source, *block)).await,
            Item::Variable(name, variable) => self.in_each_frame(id, |frame| self.variable(id, name, variable, frame)),
            Item::Local(local) => self.in_each_frame(id, |frame| self.local(id, local, frame)),
            Item::Output(name, output) => self.in_each_frame(id, |frame| self.output(id, name, output, frame)),
            Item::Check(_, check) => self.in_each_frame(id, |frame| self.check_block(id, check, frame)),
            Item::Open(call) => self.open_module(node.module, call),
            Item::Close(call) => {
                self.close_module(id, call);
                Ok(())
            }
        };
        self.keep(result.map_err(|errors| self.trace_repetition(id, errors))).is_some()
    }

    fn frames(&self, module: usize) -> Vec<Rc<Frame>> {
        self.frames[module].borrow().clone()
    }

    /// Every module instance that is known to exist.
    pub fn module_instances(&self) -> Vec<ModuleAddr> {
        (0..self.frames.len()).flat_map(|module| self.frames(module)).map(|frame| frame.address.clone()).collect()
    }

    /// The instances of the module that holds a node.
    pub fn instances_around(&self, id: NodeId) -> std::collections::BTreeSet<ModuleAddr> {
        self.frames[self.graph.nodes[id].module].borrow().iter().map(|frame| frame.address.clone()).collect()
    }

    fn in_each_frame(&self, id: NodeId, work: impl Fn(&Frame) -> Result<(), Diagnostics>) -> Result<(), Diagnostics> {
        self.start_checking(id);
        let frames = self.frames[self.graph.nodes[id].module].borrow();
        all_of(frames.iter().map(|frame| self.bulk.check().map_err(Into::into).and_then(|()| work(frame)))).map(drop)
    }

    /// A root variable as it was given.
    pub fn given(&self, name: &str) -> Option<&Value> {
        self.given.get(name).map(|given| &given.value)
    }

    pub fn keep<T>(&self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        self.report.borrow_mut().keep(result)
    }

    pub fn note(&self, diagnostic: Diagnostic) {
        self.report.borrow_mut().push(diagnostic);
    }

    /// Whether its values outgrew their limit, so that what it did plan is too large to be drawn.
    pub fn is_too_large(&self) -> bool {
        self.bulk.check().is_err()
    }

    pub fn is_interrupted(&self) -> bool {
        self.context.interrupt.load(Ordering::Relaxed)
    }
}

/// Every success, or else every failure. A failure may be quiet: it then has no diagnostics.
pub(crate) fn all_of<T>(results: impl IntoIterator<Item = Result<T, Diagnostics>>) -> Result<Vec<T>, Diagnostics> {
    let (mut successes, mut failures) = (Vec::new(), None::<Diagnostics>);
    for result in results {
        match result {
            Ok(success) => successes.push(success),
            Err(failure) => failures.get_or_insert_default().extend(failure),
        }
    }
    failures.map_or(Ok(successes), Err)
}
