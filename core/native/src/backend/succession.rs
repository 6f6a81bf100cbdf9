//! Whether one state may take the place of another without losing anything.

use yuba_engine::State;

pub enum Succession {
    Follows,
    Same,
    /// What the stored state is, to end the sentence "It holds …".
    Conflict(String),
}

pub fn succession(stored: &State, new: &State) -> Succession {
    if stored == new {
        return Succession::Same;
    }
    let (old, serial) = (stored.serial, new.serial);
    Succession::Conflict(if stored.lineage != new.lineage {
        format!("an unrelated state (lineage {:?}, not {:?})", stored.lineage.as_str(), new.lineage.as_str())
    } else if old > serial {
        format!("a newer state (serial {old}, not {serial})")
    } else if old == serial {
        format!("a different state with the same serial, {serial}")
    } else {
        return Succession::Follows;
    })
}
