//! Makes a link of a project, and a project of a link.

use std::rc::Rc;

use yuba_lang::Diagnostic;
use yuba_sim::{Link, Sandbox};

use super::jobs::{errors, restore};
use crate::Project;
use crate::protocol::{Reply, Shared, Sharing, Viewpoint};

pub fn make(sandbox: &mut Sandbox, Sharing { mut project, viewpoint, ephemeral }: Sharing) -> Reply {
    let lacks_states = has_imported_states(sandbox, &project);
    if lacks_states {
        (project.world, project.history) = Default::default();
    }
    let Project { description, files, added_folders, variables, unknown, upstream, proposals, world, history } =
        project;
    let link = Link {
        description,
        files,
        folders: added_folders,
        variables,
        unknown,
        upstream,
        proposals,
        history: Rc::unwrap_or_clone(history),
        world,
        selection: viewpoint.selection,
        open_file: viewpoint.open_file,
    };
    Reply::Shared(match link.write(ephemeral) {
        Ok(fragment) => Ok(Shared { fragment: fragment.text, left_out: fragment.left_out, lacks_states }),
        Err(problem) => Err(errors(&problem.into())),
    })
}

/// Statefiles that no step made came from a real cloud. They hold real secrets, which nobody typed or saw here.
pub(super) fn has_imported_states(sandbox: &mut Sandbox, Project { history, world, .. }: &Project) -> bool {
    let first_world = if history.steps.is_empty() { world } else { &history.start };
    restore(sandbox, first_world).is_err() || !sandbox.statefiles().is_empty()
}

/// Nothing is played: a link holds the world that its steps led to.
pub fn open(fragment: &str) -> Result<Reply, Diagnostic> {
    let link = Link::read(fragment)?;
    let project = Project {
        description: link.description,
        files: link.files,
        added_folders: link.folders,
        variables: link.variables,
        unknown: link.unknown,
        upstream: link.upstream,
        proposals: link.proposals,
        world: link.world,
        history: link.history.into(),
    };
    Ok(Reply::LinkOpened(project, Viewpoint { open_file: link.open_file, selection: link.selection }))
}
