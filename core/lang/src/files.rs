//! The only way in which the core reads files.

use std::io;
use std::rc::Rc;
use std::sync::Arc;

use crate::{Diagnostic, Source, limits};

/// Paths are absolute, and separated by `/`.
pub trait Files {
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    /// The entries of a folder, in any order.
    fn list(&self, path: &str) -> io::Result<Vec<Entry>>;
    /// Follows links. `None` where nothing is.
    fn kind(&self, path: &str) -> Option<FileKind>;
    /// In bytes, where that is known without reading. It lets a huge file be refused unread.
    fn size(&self, _path: &str) -> Option<u64> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A device, pipe or socket, which is never read.
    Other,
}

/// The folder that relative paths start from: a root module's.
#[derive(Clone)]
pub struct Folder {
    pub files: Rc<dyn Files>,
    /// Absolute.
    pub path: String,
    /// What messages call this folder: `.`, or its path within a stack.
    pub label: String,
}

impl Folder {
    pub fn new(files: Rc<dyn Files>, path: &str) -> Folder {
        Folder { files, path: clean_path(path), label: ".".into() }
    }

    pub fn join(&self, path: &str) -> Folder {
        Folder { files: self.files.clone(), path: self.absolute(path), label: self.display(path) }
    }

    pub fn absolute(&self, path: &str) -> String {
        joined(&self.path, path)
    }

    /// What messages call the file at `path`.
    pub fn display(&self, path: &str) -> String {
        joined(&self.label, path)
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(&self.absolute(path))
    }

    pub fn read_at_most(&self, path: &str, most: u64) -> io::Result<Vec<u8>> {
        let check = |size: u64| if size > most { Err(io::Error::from(io::ErrorKind::FileTooLarge)) } else { Ok(()) };
        check(self.files.size(&self.absolute(path)).unwrap_or_default())?;
        self.read(path).and_then(|bytes| check(bytes.len() as u64).map(|()| bytes))
    }

    /// Sorted by name.
    pub fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        let mut entries = self.files.list(&self.absolute(path))?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    pub fn kind(&self, path: &str) -> Option<FileKind> {
        self.files.kind(&self.absolute(path))
    }

    pub fn source(&self, path: &str) -> Result<Arc<Source>, Diagnostic> {
        let name = self.display(path);
        match self.read_at_most(path, limits::SOURCE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(Diagnostic::error("File is too large")
                .detail(format!("{name} has more than {} MiB.", limits::SOURCE_BYTES >> 20))
                .help("Split it into several files.")),
            Ok(bytes) => Source::from_bytes(name, bytes),
            Err(error) => Err(Diagnostic::error("Cannot read a file").detail(format!("{name}: {error}."))),
        }
    }
}

fn joined(base: &str, path: &str) -> String {
    match path {
        "." if !base.is_empty() => clean_path(base),
        _ if path.starts_with('/') => clean_path(path),
        _ => clean_path(&[base, "/", path].concat()),
    }
}

/// Resolves `.` and `..` by text alone. `std::path` cannot serve: it knows no absolute paths on wasm32.
pub fn clean_path(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = path.as_bytes().split(|byte| *byte == b'/').skip(usize::from(is_absolute));
    if parts.all(|part| !matches!(part, b"" | b"." | b"..")) {
        return path.into();
    }
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if is_absolute => {}
            _ => parts.push(part),
        }
    }
    match (is_absolute, parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".into(),
        (false, false) => parts.join("/"),
    }
}
