//! A whole plan: moves, validation, the walk, and what is left over in the state.

use std::collections::BTreeMap;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Stored, Str};

use super::coupling::note_drifted_pairs;
use super::deferral::{blocked, is_partly_deferred, keep_outputs};
use super::planner::Planner;
use super::selection::Selection;
use super::validate::{find_broken, require_files};
use super::{interrupted, stored_providers};
use crate::graph::Graph;
use crate::inputs::{Given, settle};
use crate::kept_files::Lens;
use crate::moves::Moves;
use crate::provider::Pool;
use crate::reference::Reference;
use crate::walk::{Phase, Walk};
use crate::{Config, Context, Goal, Inputs, Plan, PlanOptions, State};

/// With errors, the plan is marked as errored, and holds all that could still be planned.
pub async fn plan(
    context: &Context,
    config: &Config,
    inputs: &Inputs,
    state: &State,
    options: &PlanOptions,
) -> (Plan, Diagnostics) {
    plan_within(context, config, inputs, state, options, None).await
}

/// As [`plan`], but from the files that an `approved` plan read. What that deferred stays deferred.
pub(crate) async fn plan_within(
    context: &Context,
    config: &Config,
    inputs: &Inputs,
    state: &State,
    options: &PlanOptions,
    approved: Option<&Plan>,
) -> (Plan, Diagnostics) {
    let mut plan = Plan {
        options: options.clone(),
        proposals: context.proposals.clone(),
        workspace: context.workspace.clone(),
        planned_at: context.machine.now(),
        prior_state: state.clone(),
        root: approved.map_or(&context.folder.path, |approved| &approved.root).clone(),
        label: context.folder.label.clone(),
        sources: config.sources.clone(),
        ..Plan::default()
    };
    let mut report = Diagnostics::default();
    if !config.has_errors && report.keep(check_options(context, config, options)).is_some() {
        let (given, problems) = inputs.collect(context, config.root());
        report.extend(problems);
        record_variables(&mut plan, config, &given);
        report.extend(Box::pin(fill(&mut plan, context, config, &given, (state, approved))).await);
    }
    report.extend(crate::policy::judge_plan(context, config, &mut plan));
    plan.errored = config.has_errors || report.has_errors();
    report.extend(crate::policy::check_plan(context, config, &mut plan));
    (plan, report.tidy())
}

fn check_options(context: &Context, config: &Config, options: &PlanOptions) -> Result<(), Diagnostic> {
    let conflict = |detail| Err(Diagnostic::error("Conflicting options").detail(detail));
    match options.goal {
        _ if !options.targets.is_empty() && !options.excludes.is_empty() => {
            conflict("`-target` and `-exclude` cannot be used together.")
        }
        Goal::RefreshOnly if options.skip_refresh => {
            conflict("`-refresh-only` with `-refresh=false` would do nothing.")
        }
        Goal::RefreshOnly | Goal::Destroy if !options.replace.is_empty() => {
            conflict("`-replace` cannot be used with `-destroy` or `-refresh-only`.")
        }
        _ if options.allow_deferral && !context.proposals.has(crate::Proposal::UnknownInputs) => {
            conflict("`-allow-deferral` needs `unknown-inputs` among the `-proposals`.")
        }
        Goal::Destroy => Ok(()),
        _ => require_files(context, config),
    }
}

fn record_variables(plan: &mut Plan, config: &Config, given: &BTreeMap<Str, Given>) {
    for (name, variable) in &config.root().variables {
        let value = given.get(name).map(|given| &given.value);
        if let Some(given) = given.get(name).filter(|given| !given.is_unreadable) {
            plan.unknown_inputs.extend(crate::inputs::unknown_inputs(name, variable, &given.value));
        }
        if variable.ephemeral {
            plan.ephemeral_variables.extend(value.map(|_| name.clone()));
        } else if let Some(Ok(stored)) = value.or(variable.default.as_ref()).cloned().map(Stored::new) {
            plan.variables.insert(name.clone(), stored);
        }
    }
}

async fn fill(
    plan: &mut Plan,
    context: &Context,
    config: &Config,
    given: &BTreeMap<Str, Given>,
    (stored, approved): (&State, Option<&Plan>),
) -> Diagnostics {
    let mut state = std::mem::take(&mut plan.prior_state);
    let (mut graph, mut report) = Graph::new(config, stored_providers(&state));
    let pool = Pool::new(context, config);
    let context = &Lens::for_plan(context, approved);
    let deferred = approved.map_or(&[][..], |approved| &approved.deferred);
    report.extend(find_broken(context, &mut graph, &pool).await);
    // A bad input is an error even where `-target` leaves its variable unused.
    for (name, variable) in &config.root().variables {
        let is_sound = report.keep(settle(name, variable, given.get(name).cloned())).is_some()
            && !given.get(name).is_some_and(|given| given.is_unreadable);
        if let Some(id) = graph.named(0, Reference::Variable(name.clone())) {
            graph.nodes[id].is_broken |= !is_sound;
        }
    }
    let moves = Moves::apply(config, &mut state, &mut report);
    let options = plan.options.clone();
    let selection = Selection::new(&graph, &state, &options);
    report.extend(check_selection(&selection, &moves, &options));
    report.extend(stray_targets(&graph, &state, &options));

    let mut walk = Walk::new(context, &graph, &pool, given, (Phase::Plan, Some(plan.planned_at)));
    walk.is_lenient = options.goal != Goal::Converge;
    // Binding an input may leave a deferred part waiting for something within the unit.
    walk.patience.is_unlimited = options.goal == Goal::Converge && (options.allow_deferral || !deferred.is_empty());
    let mut planner = Planner::new(&walk, &options, &selection, &moves, state);
    planner.deferrals.has_deferred_input.set(given.values().any(|given| is_partly_deferred(&given.value)));
    walk.attended(planner.run(), async || ()).await;
    report.extend(walk.report.take());
    report.extend(walk.is_interrupted().then(interrupted));
    if !report.has_errors() {
        report.extend(planner.check_against_declared());
    }
    if walk.is_too_large() {
        planner.changes.take();
        walk.outputs.take();
    }
    let starved = [planner.starved_outputs(), blocked(&graph, deferred)].concat();
    let (deferrals, deciders) = (std::mem::take(&mut planner.deferrals), planner.doubts.deciders.take());
    planner.finish(plan);
    walk.lend_to_inspector();
    report.extend(deferrals.settle((&graph, stored), plan, &deciders, deferred));
    report.extend(walk.split_secrets(plan));
    note_drifted_pairs(plan, &pool);
    plan.deferred_outputs = keep_outputs(&graph, plan, starved, &mut walk.outputs.borrow_mut());
    if options.goal == Goal::Destroy {
        walk.forget_checks();
    }
    plan.checks = walk.checks();
    plan.disabled = walk.disabled.take();
    plan.shorthands = walk.shorthands_used();
    super::outputs::plan_outputs(plan, config, &walk.outputs.take(), selection.is_partial());
    for (id, name, _) in graph.resources() {
        let source = graph.bindings.get(&id).and_then(|binding| graph.source_of(binding.provider));
        if source.and_then(|source| pool.started(source)).is_some_and(|found| found.is_guess(name.mode, &name.ty)) {
            plan.guessed_types.insert(name.kind());
        }
    }
    for (address, instance) in &plan.prior_state.instances {
        // For showing what `-target` left alone. Nothing is lost if its provider is missing.
        let _ = pool.schema(&instance.provider.source, &address.resource).await;
    }
    plan.provider_versions = pool.versions();
    plan.schemas = pool.schemas.take();
    plan.files = context.lens.as_ref().map(|lens| lens.kept(&graph, &plan.schemas)).unwrap_or_default();
    report
}

fn stray_targets(graph: &Graph, state: &State, options: &PlanOptions) -> Diagnostics {
    let blocks =
        || graph.resources().filter_map(|(id, ..)| graph.block(id)).chain(state.instances.keys().map(|at| at.block()));
    let stray =
        options.targets.iter().chain(&options.excludes).filter(|target| !blocks().any(|block| target.touches(&block)));
    let warning = |target: &crate::Target| {
        Diagnostic::warning("An address matches nothing")
            .detail(format!("Neither the configuration nor the state has a resource at `{target}`."))
            .suggest(&target.to_string(), blocks().map(|block| block.to_string()))
    };
    stray.map(warning).collect()
}

fn check_selection(selection: &Selection, moves: &Moves, options: &PlanOptions) -> Diagnostics {
    let mut report = Diagnostics::default();
    if !selection.is_partial() {
        return report;
    }
    let flag = if options.targets.is_empty() { "-exclude" } else { "-target" };
    report.push(
        Diagnostic::warning("This plan is partial")
            .detail(format!("`{flag}` leaves out part of the configuration, which may need changes too.")),
    );
    let ends = moves.origins.iter().flat_map(|(to, from)| [from, to]);
    let left_out: Vec<_> = ends.filter(|end| !selection.covers(None, end)).map(ToString::to_string).collect();
    report.extend((!left_out.is_empty()).then(|| {
        Diagnostic::error("A move is left out")
            .detail(format!("Moves are recorded all at once, but `{flag}` leaves out {}.", left_out.join(", ")))
            .help("Cover both ends of each move, or first apply the moves with `-refresh-only`.")
    }));
    report
}
