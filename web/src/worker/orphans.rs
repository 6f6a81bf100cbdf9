//! Statefiles that a deleted or renamed unit has left behind.

use std::rc::Rc;

use yuba_engine::stack::StackPlan;
use yuba_engine::{Context, Inputs, MemoryFiles, State};
use yuba_lang::Folder;
use yuba_report::view::{self, StateView};
use yuba_sim::Sandbox;

pub async fn find(sandbox: &Sandbox, plan: &StackPlan) -> Vec<(String, StateView)> {
    let mut statefiles = sandbox.statefiles();
    for unit in &plan.units {
        statefiles.remove(&unit.place);
    }
    let context = Context { folder: Folder::new(Rc::new(MemoryFiles::default()), "/"), ..sandbox.context().base };
    let (no_config, _) = yuba_engine::load(&context, &Inputs::default());
    let mut orphans = Vec::new();
    for (place, text) in statefiles {
        if let Ok(mut state) = State::from_json(text.as_bytes(), &place)
            && !state.instances.is_empty()
        {
            sandbox.conceal(&place, &mut state);
            // Without a schema an object is still listed, but its attributes are withheld.
            let schemas = yuba_engine::schemas_of(&context, &no_config, &state).await.unwrap_or_default();
            orphans.push((place, view::state(&state, &schemas)));
        }
    }
    orphans
}
