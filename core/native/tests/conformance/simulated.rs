//! Holds the simulated providers against the recordings of the real ones.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Trial;

use crate::check;
use crate::observe::{Engine, YUBA};

const EXCEPTIONS: &str = "not-simulated.txt";
const SIMULATED: Engine = Engine { command: simulating, ..YUBA };

/// It is not told where the real providers are.
fn simulating() -> Command {
    let mut command = (YUBA.command)();
    command.env("YUBA_SIMULATE", "1").env_remove("TF_CLI_ARGS_init");
    command
}

/// A case must agree with its recording, or else be listed with a reason; never both.
pub fn trials(root: &Path, cases: &[PathBuf]) -> Result<Vec<Trial>, Box<dyn Error>> {
    let list = fs::read_to_string(root.join(EXCEPTIONS))?;
    let lines = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let listed: Option<BTreeSet<_>> = lines.map(|line| Some(line.split_once(": ")?.0)).collect();
    let mut listed = listed.ok_or(format!("each line of {EXCEPTIONS} is `CASE: REASON`"))?;
    let trials = Vec::from_iter(cases.iter().cloned().map(|path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_listed = listed.remove(name.as_str());
        Trial::test(format!("simulated/{name}"), move || match check(&path, [&SIMULATED, &SIMULATED]) {
            Ok(()) if is_listed => Err(format!("this case agrees now: take it out of {EXCEPTIONS}").into()),
            Err(_) if is_listed => Ok(()),
            outcome => outcome,
        })
    }));
    listed.first().map_or(Ok(trials), |name| Err(format!("{EXCEPTIONS} lists {name}, which is no case").into()))
}
