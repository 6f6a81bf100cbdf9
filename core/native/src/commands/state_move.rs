//! What `state mv` does to a state.

use yuba_engine::{InstanceAddr, Key, State, Target};
use yuba_lang::Diagnostic;

use super::state::not_in_state;

/// Answers each instance's old and new address.
pub fn move_instances(
    state: &mut State,
    from: &Target,
    to: &Target,
) -> Result<Vec<(InstanceAddr, InstanceAddr)>, Diagnostic> {
    let refuse = |cause: &str| Diagnostic::error("Cannot move").detail(format!("{from} cannot become {to}: {cause}."));
    let addresses = || state.instances.keys();
    let (moves, is_taken): (Vec<_>, bool) = match (from.as_instance(), to.as_instance()) {
        (None, None) => {
            let relocate = |old: &InstanceAddr| {
                let below = old.module.steps().strip_prefix(from.module.steps())?;
                Some((old.clone(), InstanceAddr { module: to.module.join(below), ..old.clone() }))
            };
            let moves: Vec<_> = addresses().filter_map(relocate).collect();
            let modules: std::collections::HashSet<_> = moves.iter().map(|(_, new)| &new.module).collect();
            let is_taken = addresses().any(|address| modules.contains(&address.module));
            (moves, is_taken)
        }
        (Some(old), Some(new)) if (old.resource.mode, &old.resource.ty) != (new.resource.mode, &new.resource.ty) => {
            return Err(refuse("they are of different types"));
        }
        (Some(old), Some(new)) if state.instances.contains_key(&old) => {
            let is_taken = state.instances.contains_key(&new);
            (vec![(old, new)], is_taken)
        }
        (Some(_), Some(new)) => {
            let instances = addresses().filter(|old| from.contains(old));
            let moves: Vec<_> = instances.map(|old| (old.clone(), new.with_key(old.key.clone()))).collect();
            if new.key != Key::Single && !moves.is_empty() {
                return Err(refuse("a resource with several instances needs an address without a key"));
            }
            (moves, addresses().any(|address| to.contains(address)))
        }
        _ => return Err(refuse("a module can only become a module, and a resource a resource")),
    };
    if moves.is_empty() {
        return Err(not_in_state(state, &from.to_string()));
    }
    if is_taken {
        return Err(refuse("the state already holds something there"));
    }
    let moved: Vec<_> =
        moves.iter().filter_map(|(old, new)| Some((new.clone(), state.instances.remove(old)?))).collect();
    state.instances.extend(moved);
    // As in OpenTofu, dependencies on the old address are dropped; the next apply records them anew.
    for object in state.instances.values_mut().filter_map(|instance| instance.current.as_mut()) {
        if object.dependencies.iter().any(|block| from.touches(block)) {
            object.dependencies = Default::default();
        }
    }
    Ok(moves)
}
