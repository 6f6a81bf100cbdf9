//! Finds `yuba-store-NAME`: beside the command, then in the plugin folders, then on `PATH`.

use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};
use yuba_lang::Diagnostic;

use crate::disk;
use crate::plugin::installed::mirror::entries;

const PREFIX: &str = "yuba-store-";
const BUILT_IN: [&str; 2] = ["local", "http"];

pub fn program(name: &str, plugin_folders: Vec<PathBuf>) -> Result<PathBuf, Diagnostic> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Diagnostic::error("Invalid backend name")
            .detail(format!("{name:?} cannot be part of a program's name."))
            .help("Use ASCII letters, digits, `-` and `_`."));
    }
    let command = std::env::current_exe().and_then(std::fs::canonicalize).ok();
    let beside = command.as_deref().and_then(Path::parent).map(Path::to_path_buf);
    let own = Vec::from_iter(beside.into_iter().chain(plugin_folders));
    // A relative entry would let the folder that is being planned supply the program.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let all = Vec::from_iter(own.iter().cloned().chain(std::env::split_paths(&path).filter(|it| it.is_absolute())));
    let file = format!("{PREFIX}{name}");
    let files = Vec::from_iter(all.iter().map(|folder| folder.join(&file)).filter(|path| path.is_file()));
    // One that may not be run is chosen last, so that starting it says what is wrong.
    if let Some(found) = files.iter().find(|path| access(*path, Access::EXEC_OK).is_ok()).or(files.first()) {
        return std::path::absolute(found).map_err(|error| disk::cannot_read(found, &error));
    }
    let installed = all.iter().flat_map(|folder| entries(folder));
    let installed = installed.filter_map(|(file, _)| file.strip_prefix(PREFIX).map(str::to_owned));
    let meant = yuba_lang::closest(name, installed.chain(BUILT_IN.map(str::to_owned)));
    let meant = meant.map(|meant| format!("Did you mean `{meant}`? ")).unwrap_or_default();
    let places = Vec::from_iter(own.iter().map(|folder| folder.display().to_string())).join(", ");
    Err(Diagnostic::error("State store not installed")
        .detail(format!("The backend `{name}` needs the program `{file}`, which is not in {places} or on PATH."))
        .help(format!(
            "{meant}Put the program in one of those places; docs/state-stores.md says how to build or write one. \
             `-simulate` needs none."
        )))
}
