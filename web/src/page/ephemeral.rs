//! Keeps the values of ephemeral variables out of the browser's storage. They last until the tab is reloaded.

use std::collections::BTreeSet;

use crate::Project;
use crate::protocol::Variable;

/// The variables that a plan has found to be ephemeral. A name stays when its declaration is broken or deleted,
/// since the value that was typed for it is no less a secret.
#[derive(Default)]
pub(super) struct Ephemeral(BTreeSet<String>);

impl Ephemeral {
    /// Whether any is new.
    pub fn learn(&mut self, variables: &[Variable]) -> bool {
        let before = self.0.len();
        self.0.extend(variables.iter().filter(|each| each.is_ephemeral).map(|each| each.name.clone()));
        self.0.len() > before
    }

    /// Forgets the names that hold no value and are now declared as ordinary variables.
    pub fn release(&mut self, variables: &[Variable], project: &Project) {
        for variable in variables
            .iter()
            .filter(|each| !each.is_ephemeral && !each.units.is_empty() && !project.variables.contains_key(&each.name))
        {
            self.0.remove(&variable.name);
        }
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.0.clone()
    }

    /// What may be saved of a project.
    pub fn storable(&self, project: &Project) -> Project {
        let mut project = project.clone();
        project.variables.retain(|name, _| !self.0.contains(name));
        if !self.0.is_empty() {
            std::rc::Rc::make_mut(&mut project.history).forget(&self.0);
        }
        project
    }

    /// What another tab saved, with the values that only this tab has.
    pub fn carry_over(&self, own: &Project, mut saved: Project) -> Project {
        saved.variables.extend(own.variables.clone().into_iter().filter(|(name, _)| self.0.contains(name)));
        saved
    }
}
