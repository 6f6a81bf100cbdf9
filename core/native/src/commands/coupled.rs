//! `provider coupled`

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use yuba_engine::provider::{Naming, Pair, Providers};
use yuba_engine::{Mode, ProviderSource, VersionConstraints};
use yuba_sim::SimProviders;

use crate::arguments::grammar::Coupled;
use crate::plugin::{Plugins, RealProviders};
use crate::session::Shell;
use crate::{Ending, Exit, simulation};

pub async fn run(shell: &Shell, flags: &Coupled) -> Ending {
    let (source, folder): (ProviderSource, _) = (flags.name.parse()?, &shell.folder.path);
    let real = |plugins| Box::new(RealProviders::new(plugins, Arc::default()));
    let providers: Box<dyn Providers> = match &flags.plugin_dir[..] {
        _ if shell.is_simulated => Box::new(SimProviders::new(simulation::packs(folder), Rc::default(), folder)),
        [] => real(shell.plugins()?),
        folders => real(Plugins::new(folders.iter().map(PathBuf::from).collect(), folder.as_str().into())),
    };
    let provider = providers.start(&shell.folder, &source, &VersionConstraints::default()).await?;
    let mut types = provider.type_names(Mode::Managed);
    types.sort();
    let mut found = Vec::new();
    for ty in &types {
        let Some(schema) = provider.schema(Mode::Managed, ty).await? else { continue };
        found.extend(Pair::all(&schema.block, &provider.pairs(ty)).into_iter().map(|pair| (ty, pair)));
    }
    let width = found.iter().map(|(ty, _)| ty.chars().count()).max().unwrap_or(0);
    for (ty, pair) in &found {
        let ((asked, actual), remark) = (pair.dotted(), remark(pair).map(|it| format!("  # {it}")).unwrap_or_default());
        shell.terminal.say(&format!("{:width$}  {asked} -> {actual}{remark}", ty.as_str()));
    }
    let odd = found.iter().filter(|(_, pair)| remark(pair).is_some()).count();
    shell.terminal.say(&match found.len() {
        0 => format!("{source} has no coupled attributes."),
        1 => format!("\n{source} has 1 pair, {odd} with non-standard names."),
        count => format!("\n{source} has {count} pairs, {odd} with non-standard names."),
    });
    Ok(Exit::Success)
}

/// What is not standard about a pair's names.
fn remark(pair: &Pair) -> Option<String> {
    let (pattern, stem) = match pair.naming() {
        Some(Naming::Actual) => return None,
        Some(Naming::Initial) => (Naming::Initial.pattern(), &pair.actual),
        naming => (naming.map_or("from the pack", Naming::pattern), &pair.asked),
    };
    Some(format!("non-standard name ({pattern}); the standard is {stem} -> {stem}_actual"))
}
