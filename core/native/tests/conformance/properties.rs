//! What holds of every configuration, tried on generated ones with no `tofu` at hand.

use std::rc::Rc;

use futures::executor::block_on;
use libtest_mimic::{Failed, Trial};
use serde_json::{Value, json};
use yuba_engine::{Backend, PlanOptions, State, Statefile};
use yuba_sim::{MemoryPacks, Sandbox};

use crate::generator;
use crate::observe::{Engine, YUBA};
use crate::play::{play, sections};

const SEED: u64 = 0;
const CHAIN: usize = 10_000;

pub fn trials() -> [Trial; 4] {
    [
        Trial::test("properties/a-plan-after-an-apply-is-empty", plan_after_apply_is_empty),
        Trial::test("properties/a-state-survives-writing-and-reading", || block_on(state_survives())),
        Trial::test("properties/a-long-chain-of-resources-applies", || {
            let link = |at, before| format!("resource \"terraform_data\" \"n{at}\" {{ input = {before} }}\n");
            chain_applies(link, |at| format!("terraform_data.n{at}.output"))
        }),
        Trial::test("properties/a-long-chain-of-locals-applies", || {
            chain_applies(|at, before| format!("locals {{ n{at} = {before} }}\n"), |at| format!("local.n{at}"))
        }),
    ]
}

fn plan_after_apply_is_empty() -> Result<(), Failed> {
    const COUNT: usize = 30;
    let mut applied = 0;
    for index in 0..COUNT {
        let case = generator::case(SEED, index) + "-- $ apply --\n-- $ plan --\n";
        let steps = play(&Engine { always_inits: false, ..YUBA }, &case)?;
        let [.., apply, plan] = &steps[..] else { return Err("steps are missing".into()) };
        if apply["apply"] != "ok" {
            continue;
        }
        applied += 1;
        let changes = plan["resources"].as_object().zip(plan["outputs"].as_object());
        let (resources, outputs) = changes.ok_or_else(|| format!("the plan failed: {plan}\n{case}"))?;
        if let Some((name, change)) = resources.iter().chain(outputs).find(|(_, change)| !is_idle(change)) {
            return Err(format!("{name} still changes: {change}\n{case}").into());
        }
    }
    if applied < COUNT / 2 { Err(format!("only {applied} sequences ended in an apply").into()) } else { Ok(()) }
}

/// As in OpenTofu, a data source inside a `check` block is read again by every apply, to look at the finished world.
fn is_idle(change: &Value) -> bool {
    change["actions"] == json!(["no-op"]) || change["action_reason"] == "read_because_check_nested"
}

/// Runs in this process, so that each state is as the apply built it and has not been through a file yet.
async fn state_survives() -> Result<(), Failed> {
    let mut objects = Vec::new();
    for index in 0..100 {
        let case = generator::case(SEED, index);
        let mut sandbox = Sandbox::new(Rc::new(MemoryPacks::default()));
        for (title, body) in sections(&case)? {
            if title.starts_with("$ ") {
                let Some(state) = apply(&sandbox).await? else { continue };
                let read = State::from_json(&state.to_json().map_err(explain)?, "the test").map_err(explain)?;
                if read != state {
                    return Err(format!("wrote {state:?}\nread  {read:?}\n{case}").into());
                }
                let all = state.instances.values().flat_map(|instance| instance.objects());
                objects.extend(all.map(|(deposed, object)| (deposed.is_some(), object.clone())));
            } else if title.ends_with(".tfstate") {
                let (context, config) = (sandbox.context(), yuba_value::Value::object([("path".into(), title.into())]));
                let store = context.stores.open(&context.base.folder, &Backend { config, ..Backend::default() }).await;
                store.map_err(explain)?.write("default", body.as_bytes()).await.map_err(explain)?;
            } else {
                sandbox.files.insert(title.into(), body.into());
            }
        }
    }
    let is_varied = objects.iter().any(|(is_deposed, _)| *is_deposed)
        && objects.iter().any(|(_, object)| !object.sensitive.is_empty())
        && objects.iter().any(|(_, object)| !object.dependencies.is_empty());
    if is_varied { Ok(()) } else { Err("the states lack deposed, sensitive or dependent objects".into()) }
}

/// The state that an apply leaves, whether it fails or not. `None` if the plan fails.
async fn apply(sandbox: &Sandbox) -> Result<Option<State>, Failed> {
    let (stack, inputs) = (sandbox.context(), sandbox.inputs());
    let context = &stack.base;
    let store = stack.stores.open(&context.folder, &Backend::default()).await.map_err(explain)?;
    let statefile = Statefile::open(store, "default").await.map_err(explain)?;
    let (config, _) = yuba_engine::load(context, &inputs);
    let (plan, _) = yuba_engine::plan(context, &config, &inputs, &statefile.state(), &PlanOptions::default()).await;
    Ok(if plan.errored { None } else { Some(yuba_engine::apply(context, &plan, &inputs, &statefile).await.state) })
}

fn explain(error: yuba_lang::Diagnostic) -> Failed {
    format!("{error:?}").into()
}

/// A value that is unknown until apply must reach the end of the chain.
fn chain_applies(link: fn(usize, String) -> String, name: fn(usize) -> String) -> Result<(), Failed> {
    let before = |at: usize| at.checked_sub(1).map_or("terraform_data.first.output".into(), name);
    let links = String::from_iter((0..CHAIN).map(|at| link(at, before(at))));
    let first = "resource \"terraform_data\" \"first\" { input = \"baton\" }";
    let mut sandbox = Sandbox::new(Rc::new(MemoryPacks::default()));
    sandbox
        .files
        .insert("main.tf".into(), format!("{first}\n{links}output \"last\" {{ value = {} }}\n", before(CHAIN)));
    let state = block_on(apply(&sandbox))?.ok_or("the plan failed")?;
    match state.outputs.get("last").map(|output| output.value.value()) {
        Some(last) if last == "baton".into() => Ok(()),
        other => Err(format!("the chain ended in {other:?}").into()),
    }
}
