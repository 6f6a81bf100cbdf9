//! A lesson's steps in the simulation, as the page plays them.

use futures::executor::block_on;
use serde_json::Value;
use yuba_engine::Proposals;
use yuba_lang::Span;
use yuba_sim::{Played, Sandbox, Step, embedded_packs};

use crate::{Outcome, changes};

/// One for each step; `None` for a step that plans nothing.
pub fn outcomes(steps: &[Step]) -> Vec<Option<Outcome>> {
    play(steps).iter().map(outcome).collect()
}

/// Whether any plan changes when every proposal is switched off.
pub fn uses_proposal(steps: &[Step]) -> bool {
    let switch_off = |step: &Step| match step {
        Step::Run(run) => {
            let mut run = run.clone();
            run.proposals = Some(Proposals::from_iter([]));
            Step::Run(run)
        }
        other => other.clone(),
    };
    let seen = |steps: &[Step]| Vec::from_iter(play(steps).iter().map(|played| (outcome(played), plan_json(played))));
    let planned = |(outcome, plan): (Option<Outcome>, Value)| (outcome, plan["resource_changes"].clone());
    let without = Vec::from_iter(steps.iter().map(switch_off));
    seen(steps).into_iter().map(planned).ne(seen(&without).into_iter().map(planned))
}

fn play(steps: &[Step]) -> Vec<Played> {
    let mut sandbox = Sandbox::new(embedded_packs());
    steps.iter().map(|step| block_on(sandbox.play(step))).collect()
}

fn plan_json(played: &Played) -> Value {
    let unit = played.plan.as_ref().filter(|plan| !plan.errored()).and_then(|plan| plan.units.first());
    let json = unit.map(|unit| yuba_report::json::plan(&unit.plan, &unit.config).unwrap());
    serde_json::to_value(json).unwrap()
}

fn outcome(played: &Played) -> Option<Outcome> {
    if !played.plan.as_ref()?.errored() {
        let changes = changes(&plan_json(played));
        return Some(Outcome::Planned { changes, apply_failed: played.diagnostics.has_errors() });
    }
    let errors = played.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    Some(Outcome::Refused(errors.filter_map(|error| error.span.as_ref()).map(Span::to_string).collect()))
}
