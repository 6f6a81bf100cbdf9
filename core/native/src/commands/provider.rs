//! `provider capture` and `provider compare`.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use yuba_lang::Diagnostic;
use yuba_sim::{MemoryPacks, SimProviders};

use crate::arguments::grammar::{Capture, Compare, Probing, ProviderCommand};
use crate::capture::{self, Learnt, Overrides, Supply, Tally, Verdict};
use crate::plugin::{Plugins, RealProviders};
use crate::session::Shell;
use crate::{Ending, Exit, disk, simulation};

const TELL_EVERY: Duration = Duration::from_secs(2);

pub async fn run(shell: &Shell, command: &ProviderCommand) -> Ending {
    match command {
        ProviderCommand::Capture(flags) => capture(shell, flags).await,
        ProviderCommand::Compare(flags) => compare(shell, flags).await,
        ProviderCommand::Coupled(flags) => super::coupled::run(shell, flags).await,
    }
}

fn prepare(shell: &Shell, flags: &Probing) -> Result<(Supply, Overrides), Diagnostic> {
    let overrides =
        flags.overrides.as_ref().map(|path| Overrides::read(path.as_ref())).transpose()?.unwrap_or_default();
    let plugins = match &flags.plugin_dir[..] {
        [] => shell.plugins()?,
        folders => Plugins::new(folders.iter().map(PathBuf::from).collect(), shell.folder.path.as_str().into()),
    };
    let providers = Rc::new(RealProviders::new(plugins, Arc::default()));
    let (folder, arguments) = (shell.folder.clone(), overrides.provider.clone());
    Ok((Supply { providers, folder, source: flags.name.parse()?, arguments }, overrides))
}

fn progress<'a>(shell: &'a Shell, deed: &'a str) -> impl Fn(usize, usize) + 'a {
    let told = Cell::new(Instant::now());
    move |done, all| {
        if done == all || told.get().elapsed() >= TELL_EVERY {
            told.set(Instant::now());
            shell.terminal.print_aside(&format!("{deed} {done} of {all} resource types.\n"));
        }
    }
}

async fn capture(shell: &Shell, flags: &Capture) -> Ending {
    let (supply, overrides) = prepare(shell, &flags.probing)?;
    let kept = flags.reuse.as_ref().map(|path| disk::read_optional(path.as_ref())).transpose()?.flatten();
    let kept = kept.map(|bytes| serde_json::from_slice(&bytes)).transpose().map_err(|why| {
        Diagnostic::error("Cannot reuse the probes")
            .detail(format!("The file for `-reuse` was not written by a capture: {why}."))
            .help("Delete it, or name another.")
    })?;
    let mut learnt: Learnt = kept.unwrap_or_default();
    let captured = capture::capture(&supply, &overrides, &mut learnt, &progress(shell, "Probed")).await?;
    if let Some(path) = &flags.reuse {
        disk::write_with_folders(path.as_ref(), &serde_json::to_vec(&learnt).unwrap_or_default())?;
    }
    let files = captured.to_files()?;
    let folder = Path::new(&flags.out).join(&*supply.source.namespace).join(&*supply.source.name);
    write(flags.out.as_ref(), &folder, &files)?;
    let (count, kilobytes) = (captured.types.len(), files.0.values().map(Vec::len).sum::<usize>().div_ceil(1000));
    let (source, version, place) = (&supply.source, &captured.version, disk::shown(&folder));
    shell.terminal.say(&format!("Captured {count} types of {source} {version} in {place} ({kilobytes} kB)."));
    let guessed = Vec::from_iter(captured.types.iter().filter(|(_, it)| it.facts.guess).map(|((_, ty), _)| &**ty));
    if !guessed.is_empty() {
        shell.terminal.say(&format!(
            "\nThese are too large to probe, or the provider refused or crashed, so their plans are guesses:\n  {}\n\
             Built-in rules make up for that in random, null, local and time. Elsewhere, valid `samples` in a file for `-overrides` may help.",
            guessed.join("\n  ")
        ));
    }
    Ok(Exit::Success)
}

/// The index is replaced after its parts are there, and only then are the old parts removed.
fn write(out: &Path, folder: &Path, files: &MemoryPacks) -> Result<(), Diagnostic> {
    let (index, parts): (Vec<_>, Vec<_>) = files.0.iter().partition(|(path, _)| path.ends_with("/index.pack"));
    for (path, bytes) in parts.into_iter().chain(index) {
        if disk::read_optional(&out.join(path))?.as_ref() != Some(bytes) {
            disk::write_with_folders(&out.join(path), bytes)?;
        }
    }
    for entry in std::fs::read_dir(folder).map_err(|error| disk::cannot_read(folder, &error))?.flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|it| it == "pack") && !files.0.keys().any(|own| out.join(own) == path) {
            std::fs::remove_file(&path).map_err(|error| disk::cannot_write(&path, &error))?;
        }
    }
    Ok(())
}

async fn compare(shell: &Shell, flags: &Compare) -> Ending {
    let (real, _) = prepare(shell, &flags.probing)?;
    let simulated = SimProviders::new(simulation::packs(&shell.folder.path), Rc::default(), &shell.folder.path);
    let mut types = simulated.untouched_types(&real.source).await?;
    let eligible = types.len();
    if eligible == 0 {
        return Err(Diagnostic::error("Nothing to compare")
            .detail(format!("Every resource type of {} has overrides or hand-written behaviour.", real.source))
            .into());
    }
    types.sort_by_cached_key(|ty| capture::draw(flags.seed, ty));
    types.truncate(flags.types.get());
    let simulated = Supply { providers: Rc::new(simulated), ..real.clone() };
    let verdicts = capture::compare(&real, &simulated, &types, flags.seed, &progress(shell, "Compared")).await?;

    let (mut by_type, mut creates, mut changes) = <(Tally, Tally, Tally)>::default();
    for (ty, Verdict { creates: own_creates, changes: own_changes, differences }) in &verdicts {
        (creates, changes) = (creates.add(*own_creates), changes.add(*own_changes));
        let all = own_creates.add(*own_changes);
        shell.terminal.say(&format!("{ty}: {}", described(all)));
        differences.iter().for_each(|difference| shell.terminal.say(&format!("  {difference}")));
        match all {
            Tally { agreed: 0, differed: 0, .. } => by_type.refused += 1,
            Tally { differed: 0, .. } => by_type.agreed += 1,
            _ => by_type.differed += 1,
        }
    }
    let (count, seed) = (types.len(), flags.seed);
    shell.terminal.say(&format!("\n{count} of the {eligible} types that only probing describes, by seed {seed}:"));
    let rows =
        [("Creates", creates), ("Changes", changes), ("All probes", creates.add(changes)), ("Whole types", by_type)];
    for (label, tally) in rows {
        shell.terminal.say(&format!("  {label:<12} {}", described(tally)));
    }
    Ok(Exit::Success)
}

fn described(Tally { agreed, differed, refused }: Tally) -> String {
    let asked = agreed + differed;
    let share = (agreed * 1000).checked_div(asked).map(|share| format!(" ({}.{}%)", share / 10, share % 10));
    format!("{agreed} of {asked} agree{}; the provider refused {refused} more", share.unwrap_or_default())
}
