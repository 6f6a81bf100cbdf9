//! Plans every unit, each with the planned outputs of those that it depends on.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Diagnostics, FileKind, Span};
use yuba_value::{Str, Value};

use super::links::{self, Written};
use super::schedule::{self, Waiter};
use super::siblings::{BLOCKED, Board, Siblings};
use super::terragrunt::{Consulted, Need, Outputs, Reader};
use super::unit::{Recipe, Unit, stored};
use super::{Link, Progress, Receiver, StackContext, StackPlan, UnitPlan, Upstream, credentials, discover};
use crate::{Config, Context, Goal, Inputs, Plan, PlanOptions, Proposal, RemoteStates, State, StateStore, Statefile};

struct Planner<'a> {
    stack: &'a StackContext,
    reader: Reader,
    given: &'a Inputs,
    options: &'a PlanOptions,
    board: Rc<Board>,
    /// The stored outputs of dependencies that lie outside the stack.
    outside: RefCell<Outputs>,
}

/// A unit on its way to being planned.
struct Draft {
    unit: Unit,
    store: Option<Rc<dyn StateStore>>,
    siblings: Rc<Siblings>,
    /// The outputs of its Terragrunt dependencies.
    upstream: Outputs,
    links: BTreeSet<Link>,
}

/// `inputs` and `options` go to every unit; a `-var` only to those that declare it.
pub async fn plan(stack: &StackContext, inputs: &Inputs, options: &PlanOptions) -> StackPlan {
    let reader =
        Reader::new(&stack.base.folder, stack.base.machine.clone(), Consulted::default()).with_upstream(stack.upstream);
    let (units, mut diagnostics) = discover::survey(stack, &reader, inputs);
    let paths: Vec<Str> = units.iter().map(|unit| unit.path().clone()).collect();

    let mut by_place = FxHashMap::default();
    let mut surveyed = Vec::new();
    for (index, unit) in units.into_iter().enumerate() {
        let store = if unit.has_backend { unit.open_store(stack).await.ok() } else { None };
        by_place.extend(store.iter().map(|store| (store.place(&stack.base.workspace), index)));
        surveyed.push(RefCell::new(Some((unit, store))));
    }
    let board = Rc::new(Board { by_place, outputs: vec![Default::default(); paths.len()], paths });
    let planner = Planner { stack, reader, given: inputs, options, board, outside: RefCell::default() };
    let (planner, surveyed) = (&planner, &surveyed);
    let units = schedule::run(&planner.board.paths, stack.base.parallelism, |index, waiter| {
        let work = async move {
            let (unit, store) = surveyed[index].take()?;
            Some(planner.plan_unit(planner.draft(index, unit, store, waiter)).await)
        };
        work.boxed_local()
    });
    let units: Vec<_> = units.await.into_iter().flatten().collect();
    diagnostics.extend(shared_statefiles(&units));
    if stack.base.interrupt.load(Ordering::Relaxed) {
        diagnostics.push(Diagnostic::error("Interrupted").detail("The stack was not planned to the end."));
    }
    StackPlan { units, diagnostics, upstream: stack.upstream }
}

impl Planner<'_> {
    fn draft(&self, own: usize, unit: Unit, store: Option<Rc<dyn StateStore>>, waiter: Waiter) -> Draft {
        let (written, reader_span) = (Written::new(self.stack, &unit.recipe.layout), only_reader(&unit.config));
        let (read, blocked_by) = Default::default();
        let siblings = Siblings { board: self.board.clone(), own, waiter, written, reader_span, read, blocked_by };
        Draft { unit, store, siblings: Rc::new(siblings), upstream: Outputs::new(), links: BTreeSet::new() }
    }

    async fn plan_unit(&self, mut draft: Draft) -> UnitPlan {
        let mut diagnostics = Diagnostics::default();
        let is_ready = self.gather_inputs(&mut draft, &mut diagnostics).await;
        if draft.store.is_none() && draft.unit.has_backend {
            draft.store = diagnostics.keep(draft.unit.open_store(self.stack).await);
        }
        let workspace = &self.stack.base.workspace;
        let mut planned = None;
        if let Some(store) = draft.store.clone() {
            let work = self.plan_against(&store, &mut draft, is_ready, &mut diagnostics);
            let locked = self.stack.locked(&*store, workspace, crate::PLAN_OPERATION, work).await;
            if let Some((result, still_locked)) = diagnostics.keep(locked) {
                planned = diagnostics.keep(result);
                diagnostics.extend(still_locked.map(|(_, failure)| failure));
            }
        }
        // What is wrong with a unit's inputs does not matter when there is nothing in it to destroy.
        if !draft.unit.recipe.is_idle {
            diagnostics.extend(draft.unit.diagnostics.clone());
        }
        let (mut plan, state) = planned.unwrap_or_else(|| (self.blank(&draft.unit, &State::default()), Rc::default()));
        let is_destroying = self.options.goal == Goal::Destroy;
        let recorded = if is_destroying { &*state } else { &plan.prior_state };
        diagnostics.extend(link_remote_states(&mut draft, links::references(recorded, &plan)).await);
        let Draft { unit, store, siblings, .. } = &draft;
        let recipe = self.note_upstream(&draft);
        if recipe.has_unknown_inputs && !self.stack.base.proposals.has(Proposal::UnknownInputs) {
            diagnostics.push(needs_proposal(unit.path()));
        }

        plan.errored |= diagnostics.has_errors();
        if !plan.errored {
            let takes_stored = is_destroying || self.stack.upstream != Upstream::Planned;
            let outputs = if takes_stored { state.shared_outputs() } else { plan.shared_outputs() };
            self.board.outputs[siblings.own].get_or_init(|| links::published(unit.path(), &outputs));
        }
        UnitPlan {
            path: unit.path().clone(),
            config: unit.config.clone(),
            plan,
            diagnostics: diagnostics
                .into_iter()
                .filter(|found| found.summary != BLOCKED)
                .collect::<Diagnostics>()
                .tidy(),
            place: store.as_ref().map(|store| store.place(workspace)).unwrap_or_default(),
            blocked_by: siblings.blocked_by.get().cloned(),
            recipe,
            links: draft.links.into_iter().collect(),
        }
    }

    /// Has the unit's Terragrunt dependencies planned, and prepares it again with their outputs.
    async fn gather_inputs(&self, draft: &mut Draft, diagnostics: &mut Diagnostics) -> bool {
        let mut asked = BTreeSet::new();
        loop {
            let needs = draft.unit.needs().iter().filter(|need| asked.insert(need.unit.clone()));
            let needs: Vec<Need> = needs.cloned().collect();
            if needs.is_empty() {
                break;
            }
            for need in needs {
                let outputs = match self.board.paths.binary_search(&need.unit) {
                    Ok(index) => draft.siblings.outputs_of(index, Some(need.span.clone())).await.map_err(Into::into),
                    Err(_) => self.outputs_from_outside(&need).await,
                };
                draft.upstream.extend(diagnostics.keep(outputs).map(|outputs| (need.unit, outputs)));
            }
            if diagnostics.has_errors() {
                break;
            }
            let unit = Unit::prepare(self.stack, &self.reader, draft.unit.path(), self.given, &draft.upstream);
            if !unit.has_backend {
                // The outputs broke its Terragrunt files. The earlier reading still says where its state is.
                (draft.unit.diagnostics, draft.unit.has_sound_inputs) = (unit.diagnostics, false);
                break;
            }
            let [before, after] = [&draft.unit, &unit].map(|unit| unit.recipe.backend(&unit.config));
            if (before.kind, before.config) != (after.kind, after.config) {
                draft.store = None;
            }
            draft.unit = unit;
        }
        if !draft.upstream.is_empty() {
            draft.links = links::through_inputs(&self.reader, &draft.unit, &draft.upstream);
        }
        for link in &draft.links {
            asked.remove(&link.unit);
        }
        draft.links.extend(asked.into_iter().map(|unit| Link { unit, output: None, to: None }));

        if diagnostics.has_errors() {
            // Those were found while the outputs were unknown, and may only be a consequence of that.
            draft.unit.diagnostics =
                draft.unit.diagnostics.iter().filter(|found| !is_premature(found)).cloned().collect();
            return false;
        }
        // The engine plans what it can of a configuration with errors, but only from sound inputs.
        draft.unit.has_sound_inputs
    }

    async fn outputs_from_outside(&self, need: &Need) -> Result<Value, Diagnostics> {
        if let Some(outputs) = self.outside.borrow().get(&need.unit) {
            return Ok(outputs.clone());
        }
        let folder = self.stack.base.folder.join(&need.unit);
        let is_config = |name: &str| name == super::terragrunt::FILE_NAME || crate::config::is_config_file(name);
        let entries = folder.list(".").unwrap_or_default();
        if !entries.iter().any(|entry| entry.kind == FileKind::File && is_config(&entry.name)) {
            let missing = Diagnostic::error("Dependency not found").at(&need.span);
            let missing = missing.detail(format!("There is no unit at {}.", folder.label));
            return Err(missing.suggest(&need.unit, &self.board.paths).into());
        }
        let unit = Unit::prepare(self.stack, &self.reader, &need.unit, self.given, &Outputs::new());
        if !unit.has_backend || unit.config.has_errors {
            return Err(unit.diagnostics);
        }
        let statefile = Statefile::open(unit.open_store(self.stack).await?, &self.stack.base.workspace).await?;
        let is_needed = self.options.goal != Goal::Destroy && self.stack.upstream == Upstream::Planned;
        if statefile.state().lineage.is_empty() && is_needed {
            return Err(Diagnostic::error("Dependency not applied")
                .at(&need.span)
                .detail(format!("{} lies outside this stack, and has no state yet.", folder.label))
                .help("Apply it first, or plan from a folder that holds both.")
                .into());
        }
        let outputs = statefile.state().shared_outputs();
        self.outside.borrow_mut().insert(need.unit.clone(), outputs.clone());
        Ok(outputs)
    }

    async fn plan_against(
        &self,
        store: &Rc<dyn StateStore>,
        draft: &mut Draft,
        is_ready: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<(Plan, Rc<State>), Diagnostic> {
        let state = Statefile::open(store.clone(), &self.stack.base.workspace).await?.state();
        let unit = &mut draft.unit;
        unit.recipe.is_idle = self.stack.finished.contains(unit.path())
            || (self.options.goal == Goal::Destroy && state.is_empty() && !unit.config.has_errors);
        if unit.recipe.is_idle || !is_ready || self.stack.base.interrupt.load(Ordering::Relaxed) {
            return Ok((Plan { errored: !unit.recipe.is_idle, ..self.blank(unit, &state) }, state));
        }
        self.stack.tell(unit.path(), Progress::Planning);
        let remote_states: Rc<dyn RemoteStates> = match self.stack.upstream {
            Upstream::Planned => draft.siblings.clone(),
            Upstream::Stale | Upstream::Mock => Rc::new(draft.siblings.written.clone()),
        };
        let context = Context { remote_states, ..self.stack.context_for(&unit.recipe.layout) };
        let (plan, problems) = crate::plan(&context, &unit.config, &unit.inputs, &state, self.options).await;
        diagnostics.extend(problems);
        Ok((plan, state))
    }

    /// Stands in for a plan that could not be made.
    fn blank(&self, unit: &Unit, state: &State) -> Plan {
        let Context { folder, workspace, proposals, .. } = self.stack.context_for(&unit.recipe.layout);
        Plan {
            options: self.options.clone(),
            proposals,
            workspace,
            errored: true,
            prior_state: state.clone(),
            root: folder.path,
            label: folder.label,
            sources: unit.config.sources.clone(),
            ..Plan::default()
        }
    }

    /// The unit's recipe, with what it took from other units.
    fn note_upstream(&self, draft: &Draft) -> Recipe {
        let (unit, read) = (&draft.unit, draft.siblings.read.borrow());
        let variables = &unit.config.root().variables;
        let taken = unit.inputs.provided.iter().filter(|(name, _)| variables.contains_key(*name));
        let mut recipe = unit.recipe.clone();
        recipe.has_unknown_inputs = !recipe.is_idle
            && taken.map(|(_, value)| value).chain(read.values()).any(|value| !value.is_wholly_known())
            && draft.siblings.blocked_by.get().is_none();
        recipe.upstream = stored(draft.upstream.clone().into_iter().chain(read.clone()));
        // The source of an ephemeral input must stay out of a plan, so such a unit's files are read again at apply.
        if let Some(reading) = unit.reading.as_ref().filter(|_| variables.values().all(|variable| !variable.ephemeral))
        {
            recipe.consulted = if recipe.has_unknown_inputs { reading.consulted.clone() } else { Consulted::default() };
            credentials::unpin_backend(&mut recipe, unit, &self.reader, &draft.upstream);
        }
        recipe
    }
}

fn is_premature(found: &Diagnostic) -> bool {
    found.summary == super::terragrunt::NOT_KNOWN
}

/// Adds a link for each `terraform_remote_state` that reads a sibling. One that was not read yet still orders the two.
async fn link_remote_states(draft: &mut Draft, references: Vec<links::Reference>) -> Diagnostics {
    let siblings = &draft.siblings;
    let mut diagnostics = Diagnostics::default();
    for reference in references {
        let Some(owner) = siblings.owner(&reference.backend, &reference.workspace).await else { continue };
        let block = draft.unit.config.resource(&reference.block.module, &reference.block.resource);
        let outputs = diagnostics.keep(siblings.outputs_of(owner, block.map(|block| block.span.clone())).await);
        let mut names: Vec<_> = outputs.iter().flat_map(links::output_names).cloned().map(Some).collect();
        names.resize(names.len().max(1), None);
        let (unit, to) = (&siblings.board.paths[owner], Some(Receiver::RemoteState(reference.block)));
        draft.links.extend(names.into_iter().map(|output| Link { unit: unit.clone(), output, to: to.clone() }));
    }
    if let Some(unit) = siblings.blocked_by.get().filter(|unit| draft.links.iter().all(|link| link.unit != **unit)) {
        draft.links.insert(Link { unit: unit.clone(), output: None, to: None });
    }
    diagnostics
}

fn only_reader(config: &Config) -> Option<Span> {
    let resources = config.modules.iter().flat_map(|node| &node.module.resources);
    let mut readers = resources.filter(|(name, _)| links::is_remote_state(name));
    readers.next().filter(|_| readers.next().is_none()).map(|(_, block)| block.span.clone())
}

fn needs_proposal(unit: &str) -> Diagnostic {
    Diagnostic::error("Unknown inputs are switched off")
        .detail(format!("{unit} takes an upstream output that is not known until that unit is applied."))
        .help("Add `unknown-inputs` to `-proposals`, or apply the upstream unit first.")
}

fn shared_statefiles(units: &[UnitPlan]) -> Vec<Diagnostic> {
    let mut owners = FxHashMap::default();
    let clash = |unit: &'_ UnitPlan, other: &Str| {
        Diagnostic::error("Two units share a statefile")
            .detail(format!("{other} and {} both use {}, and would destroy each other's work.", unit.path, unit.place))
            .help("Give each a place of its own, for example with `path_relative_to_include()`.")
    };
    let placed = units.iter().filter(|unit| !unit.place.is_empty());
    placed.filter_map(|unit| Some(clash(unit, owners.insert(&unit.place, &unit.path)?))).collect()
}
