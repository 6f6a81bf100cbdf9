//! `scenario render`. The page's Export does the same, and must give the same bytes.

use std::fs;
use std::path::Path;

use yuba_engine::PlanOptions;
use yuba_lang::Diagnostic;
use yuba_report::export::{self, Document, LinkBack, Side};
use yuba_sim::{Link, Pin, Sandbox, Scenario};

use crate::arguments::grammar::ScenarioRender;
use crate::session::Shell;
use crate::{Ending, Exit, simulation};

pub async fn run(shell: &Shell, flags: &ScenarioRender) -> Ending {
    let on_disk = |path: &Path| shell.folder.absolute(&path.to_string_lossy()).to_string();
    let failure = |summary: &'static str, path: &Path, error: std::io::Error| {
        Diagnostic::error(summary).detail(format!("{}: {error}.", path.display()))
    };
    let text = fs::read_to_string(on_disk(&flags.file));
    let text = text.map_err(|error| failure("Cannot read the scenario", &flags.file, error))?;
    let scenario = Scenario::parse(&flags.file.to_string_lossy(), &text)?;
    let mut sandbox = Sandbox::new(simulation::packs(&shell.folder.absolute(".")));
    let pinned = match &scenario.pin {
        Some(pin) => Some(pinned_side(&mut sandbox, &scenario, pin).await),
        None => None,
    };
    play(&mut sandbox, &scenario).await;
    let world = sandbox.save();
    let plan = sandbox.plan(&PlanOptions::default()).await;
    let current = Side::of(&plan, &sandbox.files, &sandbox.proposals);

    // A plan's refresh may have touched the cloud.
    sandbox.restore(&world)?;
    let listing = &current.listing;
    let link = Link::public(&sandbox, &listing.files, &listing.open_variables, listing.has_secrets);
    let lacks_world = !sandbox.statefiles().is_empty() && link.world.is_empty();
    let fragment = link.write(Default::default()).ok();
    let document = Document {
        title: scenario.title.as_deref(),
        description: &scenario.description,
        current: &current,
        pinned: pinned.as_ref(),
        pinned_label: scenario.pin.as_ref().map_or("", |pin| &pin.label),
        link: fragment.as_ref().map(|fragment| LinkBack { page: &flags.url, fragment: &fragment.text, lacks_world }),
    };
    if let Some(path) = &flags.svg {
        fs::write(on_disk(path), export::svg(&plan)).map_err(|error| failure("Cannot write the graph", path, error))?;
    }
    shell.terminal.print(document.markdown());
    Ok(Exit::Success)
}

/// Leaves the sandbox as the page would open it.
async fn play(sandbox: &mut Sandbox, scenario: &Scenario) {
    sandbox.take_options(None);
    sandbox.load(scenario).await;
    sandbox.take_options(scenario.last_run());
}

async fn pinned_side(sandbox: &mut Sandbox, scenario: &Scenario, pin: &Pin) -> Side {
    let mut played = scenario.clone();
    if !pin.follows_edits() {
        played.steps.truncate(pin.position);
    }
    play(sandbox, &played).await;
    sandbox.proposals = pin.proposals.clone().unwrap_or_else(|| sandbox.proposals.clone());
    sandbox.upstream = pin.upstream.unwrap_or(sandbox.upstream);
    Side::of(&sandbox.plan(&PlanOptions::default()).await, &sandbox.files, &sandbox.proposals)
}
