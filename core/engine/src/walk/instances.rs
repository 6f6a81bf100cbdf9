//! Visits each instance of a resource, and gives the resource its value.

use std::rc::Rc;

use futures::StreamExt;
use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{CauseKind, Marks, Origin, Str, Type, Value};

use super::body::{Owner, decode, locate};
use super::conditions::Rule;
use super::expansion::{Slot, gather, with_instances};
use super::{Frame, Names, Phase, Walk, all_of};
use crate::change::as_dependents_see;
use crate::config::{Repetition, Resource};
use crate::graph::{Item, NodeId};
use crate::{InstanceAddr, Key, Mode, Schema, State, Status, Target};

/// One instance that the configuration wants.
pub(crate) struct Site<'a> {
    pub walk: &'a Walk<'a>,
    pub id: NodeId,
    pub resource: &'a Resource,
    pub schema: &'a Schema,
    pub address: InstanceAddr,
    pub(super) frame: Rc<Frame>,
    slot: Slot,
}

impl Walk<'_> {
    pub async fn schema(&self, id: NodeId) -> Result<Schema, Diagnostics> {
        let source = self.graph.bindings.get(&id).and_then(|binding| self.graph.source_of(binding.provider));
        let (source, (name, resource)) = source.zip(self.graph.resource(id)).ok_or_else(Diagnostics::default)?;
        Ok(self.pool.schema(source, name).await.map_err(|error| error.or_at(Some(&resource.span)))?)
    }

    /// Runs `work` on each item, as many at once as `-parallelism` allows over the whole walk.
    pub async fn concurrently<I, T>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl AsyncFn(I) -> Result<T, Diagnostics>,
    ) -> Result<Vec<T>, Diagnostics> {
        let work = &work;
        let started = futures::stream::iter(items.into_iter().enumerate()).map(|(index, item)| async move {
            let _permit = self.permits.acquire().await;
            let is_stopped = self.is_interrupted() || self.keep(self.bulk.check()).is_none();
            (index, if is_stopped { Err(Diagnostics::default()) } else { work(item).await })
        });
        let mut results: Vec<_> = started.buffer_unordered(self.context.parallelism.max(1)).collect().await;
        results.sort_by_key(|(index, _)| *index);
        all_of(results.into_iter().map(|(_, result)| result))
    }

    /// `work` answers the instance's value, or `None` if it has none.
    pub async fn each_instance(
        &self,
        id: NodeId,
        work: impl AsyncFn(&Site) -> Result<Option<Value>, Diagnostics>,
    ) -> Result<(), Diagnostics> {
        let Some((name, resource)) = self.graph.resource(id) else { return Ok(()) };
        let (schema, frames) = (&self.schema(id).await?, self.frames(self.graph.nodes[id].module));
        let is_stored = name.mode != Mode::Ephemeral;
        let marks = if is_stored { Marks::empty() } else { Marks::EPHEMERAL };
        let expand = |frame: &Rc<Frame>| self.expand(&resource.repetition, &Names::new(self, frame), is_stored);
        let expansions = all_of(frames.iter().map(expand))?;
        self.start_checking(id);
        self.owning_check(id).filter(|_| frames.is_empty()).into_iter().for_each(|check| self.start_checking(check));
        let sizes: Vec<_> = expansions.iter().map(Vec::len).collect();
        for (frame, slots) in frames.iter().zip(&expansions) {
            frame.undecided.borrow_mut().extend(slots.first().and_then(|slot| Some((id, slot.awaited.clone()?))));
        }
        let sites = frames.iter().zip(expansions).flat_map(|(frame, slots)| {
            slots.into_iter().map(move |slot| {
                let address =
                    InstanceAddr { module: frame.address.clone(), resource: name.clone(), key: slot.key.clone() };
                Site { walk: self, id, resource, schema, address, frame: frame.clone(), slot }
            })
        });
        let values = self.concurrently(sites, async |site: Site| {
            let cause = || CauseKind::Instance(site.address.to_string().into());
            let seen = |value: Value| as_dependents_see(&value, cause).with_marks(marks);
            let value = work(&site).await.map(|value| value.map(seen));
            Ok((site.address.key, value))
        });
        // An apply goes on with what names only the instances that succeeded, so the block needs a value all the same.
        let mut failures = Vec::new();
        let or_absent =
            |(key, value): (Key, Result<_, _>)| (key, value.map_err(|e| failures.push(Err::<(), _>(e))).ok().flatten());
        let mut values = Vec::from_iter(values.await?.into_iter().map(or_absent)).into_iter();
        for (frame, size) in frames.iter().zip(sizes) {
            if size == 0 && matches!(resource.repetition, Repetition::Enabled(_)) {
                let (module, resource) = (frame.address.clone(), Some(name.clone()));
                self.disabled.borrow_mut().push(Target { module, resource, key: Key::Single });
            }
            let instances = values.by_ref().take(size).collect();
            frame.set(
                id,
                match (self.phase, frame.undecided.borrow().get(&id)) {
                    (Phase::Validate, _) => Value::unknown(Type::Any, Origin::default()).with_marks(marks),
                    (_, Some(awaited)) => {
                        awaited.block(&resource.repetition, schema.block.ty().clone()).with_marks(marks)
                    }
                    _ => gather(&resource.repetition, schema.block.ty(), instances),
                },
            );
        }
        all_of(failures).map(drop)
    }

    /// Whether its instances were all tried.
    pub fn has_value(&self, id: NodeId) -> bool {
        let module = self.graph.nodes[id].module;
        self.frames[module].borrow().first().is_some_and(|frame| frame.value(id).is_some())
    }

    /// The `check` block that a data source stands in.
    fn owning_check(&self, id: NodeId) -> Option<NodeId> {
        let (module, owner) = (self.graph.nodes[id].module, self.graph.resource(id)?.1.check.as_ref()?);
        let mut nodes = self.graph.nodes.iter();
        nodes.position(|node| node.module == module && matches!(node.item, Item::Check(name, _) if name == owner))
    }

    /// Gives a resource the value of having no instances, and evaluates nothing of its block.
    pub async fn pass_over(&self, id: NodeId) -> Result<(), Diagnostics> {
        let Some((_, resource)) = self.graph.resource(id) else { return Ok(()) };
        let schema = self.schema(id).await?;
        let ty = if matches!(resource.repetition, Repetition::Single) { &Type::Any } else { schema.block.ty() };
        let empty = gather(&resource.repetition, ty, Vec::new());
        self.frames(self.graph.nodes[id].module).iter().for_each(|frame| frame.set(id, empty.clone()));
        Ok(())
    }

    /// Stored instances that are no longer declared, but that this run does not delete, stay part of their block's value.
    pub fn add_lingering<'s>(&self, id: NodeId, lingering: impl Iterator<Item = &'s InstanceAddr>, state: &State) {
        let mut by_module = FxHashMap::<_, Vec<_>>::default();
        for address in lingering {
            let schemas = self.pool.schemas.borrow();
            let value = state.instances.get(address).and_then(|instance| {
                instance.current.as_ref()?.value(schemas.resource(&instance.provider.source, &address.resource)?).ok()
            });
            by_module.entry(&address.module).or_default().extend(value.map(|value| (address.key.clone(), value)));
        }
        let Some((_, resource)) = self.graph.resource(id).filter(|_| !by_module.is_empty()) else { return };
        for frame in self.frames(self.graph.nodes[id].module) {
            let value = frame.value(id).filter(|_| !frame.undecided.borrow().contains_key(&id));
            if let (Some(more), Some(value)) = (by_module.remove(&frame.address), value) {
                frame.set(id, with_instances(&resource.repetition, value, more));
            }
        }
    }
}

impl Site<'_> {
    pub fn names(&self) -> Names<'_> {
        Names::new(self.walk, &self.frame).at(&self.slot)
    }

    /// The configured object. It may hold ephemeral values only where nothing would store them.
    pub fn config(&self) -> Result<Value, Diagnostics> {
        let (Resource { body, span, .. }, block) = (self.resource, &self.schema.block);
        let config = decode(body, block, Owner { name: &self.address.resource.ty, header: span }, &self.names())?;
        self.walk.bulk.add_written(&config, span)?;
        self.check_secrets(&config).map(|()| config)
    }

    /// For an instance that the run passes over: its conditions stay undecided.
    pub fn leave_unchecked(&self) {
        if self.resource.lifecycle.has_conditions() {
            self.walk.record(self.id, self.address.to_string().into(), Status::Unknown, None);
        }
    }

    pub fn preconditions(&self) -> Result<(), Diagnostics> {
        let rule = Rule::Precondition(&self.resource.lifecycle.preconditions);
        self.walk.conditions(self.id, || self.address.to_string(), rule, self.names())
    }

    pub fn postconditions(&self, value: &Value) -> Result<(), Diagnostics> {
        let rule = Rule::Postcondition(&self.resource.lifecycle.postconditions);
        self.walk.conditions(self.id, || self.address.to_string(), rule, Names { itself: Some(value), ..self.names() })
    }

    /// A data source inside a `check` block fails that check, and nothing else.
    pub fn fail_own_check(&self, errors: Diagnostics) {
        let owner = self.walk.owning_check(self.id);
        for error in errors {
            if let Some(owner) = owner {
                let address = Str::from(self.frame.address.qualify(self.walk.graph.label(owner).0));
                self.walk.record(
                    owner,
                    address,
                    Status::Fail,
                    Some(format!("{}: {}", error.summary, error.detail).into()),
                );
            }
            self.walk.note(Diagnostic { severity: yuba_lang::Severity::Warning, ..error });
        }
    }

    /// Where the part at `path` is written.
    pub fn locate(&self, path: &yuba_value::Path) -> yuba_lang::Span {
        locate(&self.resource.body, &self.resource.span, path).0.clone()
    }
}
