//! Reading and writing the real file system.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use tempfile::NamedTempFile;
use yuba_lang::{Diagnostic, Entry, FileKind, Files, Folder};

use crate::store::lock;

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        read(Path::new(path))
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        let describe = |entry: fs::DirEntry| {
            let own = entry.file_type().ok().filter(|kind| !kind.is_symlink()).map(kind_from);
            let kind = own.or_else(|| kind_of(&entry.path())).unwrap_or(FileKind::Other);
            Entry { name: entry.file_name().to_string_lossy().into_owned(), kind }
        };
        fs::read_dir(path)?.map(|entry| entry.map(describe)).collect()
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        kind_of(Path::new(path))
    }

    fn size(&self, path: &str) -> Option<u64> {
        Some(fs::metadata(path).ok()?.len())
    }
}

fn kind_of(path: &Path) -> Option<FileKind> {
    Some(kind_from(fs::metadata(path).ok()?.file_type()))
}

fn kind_from(kind: fs::FileType) -> FileKind {
    match kind {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        _ => FileKind::Other,
    }
}

pub fn current_folder() -> Result<Folder, Diagnostic> {
    let path = std::env::current_dir().map_err(|error| cannot_read(Path::new("."), &error))?;
    match path.to_str() {
        Some(path) => Ok(Folder::new(Rc::new(Disk), path)),
        None => Err(Diagnostic::error("The folder's name is not UTF-8")
            .detail(format!("{} cannot be written in a configuration or a plan.", path.display()))
            .help("Rename it.")),
    }
}

/// Every file is read through here, since closing any handle on a locked file would drop the lock.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    /// So that a device with no end cannot fill the memory.
    const STREAM_LIMIT: u64 = 256 << 20;
    if fs::metadata(path)?.is_file() {
        return lock::held(path).map_or_else(|| fs::read(path), |held| held.read());
    }
    let mut bytes = Vec::new();
    match io::copy(&mut io::Read::take(File::open(path)?, STREAM_LIMIT), &mut bytes)? {
        STREAM_LIMIT => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(bytes),
    }
}

/// `None` when there is no such file.
pub fn read_optional(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    match read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(cannot_read(path, &error)),
    }
}

/// Replaces the file at once and durably with one that only its owner can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        // A device such as /dev/null is written to, not replaced.
        if kind_of(path) == Some(FileKind::Other) {
            return fs::write(path, bytes);
        }
        if let Some(held) = lock::held(path) {
            return held.write(bytes);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        draft_beside(&target, bytes)?.persist(&target)?;
        sync_folder_of(&target)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// As [`write_private`], first making the folders that lead to the file.
pub fn write_with_folders(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    fs::create_dir_all(folder_of(path)).map_err(|error| cannot_write(path, &error))?;
    write_private(path, bytes)
}

/// A whole, durable, owner-only file from which a rename reaches `path`. Dropping it removes it.
pub fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // The library's error for a missing folder would name the draft.
    fs::metadata(folder_of(path))?;
    let mut draft = tempfile::Builder::new().prefix(&draft_prefix(path)).tempfile_in(folder_of(path))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A kill can leave a draft behind. With the file's name in its own, a rule such as `*.tfstate.*` keeps it out of Git.
pub fn draft_prefix(path: &Path) -> String {
    format!(".{}.yuba-draft-", path.file_name().unwrap_or_default().display())
}

/// Only for the holder of the lock on `path`, who knows that no draft is under way.
pub fn remove_drafts_of(path: &Path) {
    let prefix = draft_prefix(path);
    for entry in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Makes a rename durable.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    File::open(folder_of(path))?.sync_all()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What messages call `path`: relative, when it lies below the current folder.
pub fn shown(path: &Path) -> String {
    let below = std::env::current_dir().ok().and_then(|current| path.strip_prefix(current).ok());
    below.unwrap_or(path).display().to_string()
}

pub fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("Cannot read a file").detail(format!("{}: {error}.", shown(path)))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("Cannot write a file").detail(format!("{}: {error}.", shown(path)))
}
