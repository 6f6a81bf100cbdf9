//! Which files of a folder make up its module, and reading them.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use yuba_lang::syntax::{Body, parse_file};
use yuba_lang::{Diagnostic, Diagnostics, Entry, FileKind, Files, Folder};

use crate::MemoryFiles;

const ENDINGS: [&str; 4] = [".tf", ".tofu", ".tf.json", ".tofu.json"];

fn split_ending(name: &str) -> Option<(&str, &'static str)> {
    ENDINGS.into_iter().find_map(|ending| Some((name.strip_suffix(ending)?, ending)))
}

/// Hidden files, as editors and archivers leave them, do not count.
pub fn is_config_file(name: &str) -> bool {
    split_ending(name).is_some() && !name.starts_with('.')
}

#[derive(Default)]
pub(super) struct ModuleFiles {
    pub primary: Vec<Body>,
    pub overrides: Vec<Body>,
}

pub(super) fn read_module(folder: &Folder, entries: &[Entry], report: &mut Diagnostics) -> ModuleFiles {
    let mut files = ModuleFiles::default();
    for Entry { name, .. } in entries.iter().filter(|e| e.kind != FileKind::Folder && is_config_file(&e.name)) {
        let Some((stem, ending)) = split_ending(name) else { continue };
        let twin = format!("{stem}{}", ending.replace(".tf", ".tofu"));
        if twin != *name && entries.binary_search_by(|entry| entry.name.cmp(&twin)).is_ok() {
            continue;
        }
        let Some(source) = report.keep(folder.source(name)) else { continue };
        let (body, problems) = parse_file(&source);
        report.extend(problems);
        let is_override = stem == "override" || stem.ends_with("_override");
        if is_override { &mut files.overrides } else { &mut files.primary }.push(body);
    }
    files
}

pub(crate) fn no_module(folder: &Folder) -> Diagnostic {
    Diagnostic::error("No configuration files")
        .detail(format!("The folder `{}` holds no .tf or .tofu file.", folder.label))
        .help("Create `main.tf` there. To plan the root modules below it, run `yuba stack plan`.")
}

/// Keeps a copy of each file that is read, so that a saved plan can hold its own configuration.
pub(super) struct Recorder {
    pub files: Rc<dyn Files>,
    pub seen: RefCell<MemoryFiles>,
}

impl Files for Recorder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(path).inspect(|bytes| self.seen.borrow_mut().insert(path, bytes.clone()))
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        // A module's folder may hold no configuration file, and must exist in the copy all the same.
        self.files.list(path).inspect(|_| self.seen.borrow_mut().insert(&format!("{path}/.folder"), []))
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.files.kind(path)
    }

    fn size(&self, path: &str) -> Option<u64> {
        self.files.size(path)
    }
}
