//! Plans a project for a document. `yuba scenario render` does the same, and must give the same bytes.

use yuba_engine::PlanOptions;
use yuba_lang::Diagnostic;
use yuba_report::export::{self, Document, LinkBack, Side};
use yuba_sim::{Link, Sandbox};

use super::jobs::{restore, take_up};
use super::share::has_imported_states;
use crate::protocol::{Exported, Exporting, Reply};

pub async fn run(sandbox: &mut Sandbox, exporting: Exporting) -> Result<Reply, Diagnostic> {
    let Exporting { title, project, pinned, pinned_label, page } = exporting;
    let mut other = None;
    if let Some(pinned) = pinned {
        take_up(sandbox, pinned)?;
        other = Some(Side::of(&sandbox.plan(&PlanOptions::default()).await, &sandbox.files, &sandbox.proposals));
    }
    let is_imported = has_imported_states(sandbox, &project);
    let (description, world) = (project.description.clone(), project.world.clone());
    take_up(sandbox, project)?;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    let (current, has_states) = (Side::of(&plan, &sandbox.files, &sandbox.proposals), !sandbox.statefiles().is_empty());

    // A plan's refresh may have touched the cloud.
    restore(sandbox, if is_imported { "" } else { &world })?;
    let listing = &current.listing;
    let link = Link::public(sandbox, &listing.files, &listing.open_variables, listing.has_secrets);
    let lacks_world = has_states && link.world.is_empty();
    let fragment = link.write(Default::default()).ok();
    let link = fragment.as_ref().map(|fragment| LinkBack { page: &page, fragment: &fragment.text, lacks_world });
    let document = Document {
        title: title.as_deref(),
        description: &description,
        current: &current,
        pinned: other.as_ref(),
        pinned_label: &pinned_label,
        link,
    };
    Ok(Reply::Exported(Exported { markdown: document.markdown(), svg: export::svg(&plan) }))
}
