//! A whole state store: `backend "folder" { path = "/srv/states" }` keeps each workspace in a file of that folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use tempfile::NamedTempFile;
use yuba_store::{Argument, Config, Error, Holder, Result, Store};

const STATE: &str = ".tfstate";
const LOCK: &str = ".lock";

struct Folder {
    path: PathBuf,
}

fn main() -> ExitCode {
    yuba_store::serve::<Folder>("folder")
}

impl Store for Folder {
    fn arguments() -> Vec<Argument> {
        vec![Argument::string("path").required()]
    }

    async fn open(config: Config) -> Result<Folder> {
        let path = std::path::absolute(config.string("path").unwrap_or_default());
        let path = path.map_err(|_| Error::argument("path", "must name a folder"))?;
        Ok(Folder { path: path.components().collect() })
    }

    fn place(&self) -> String {
        self.path.display().to_string()
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>> {
        let file = self.file(workspace, STATE);
        unless_missing(fs::read(&file), &file)
    }

    /// A rename is atomic: a reader finds the old state or the new one, even if this process is killed.
    async fn write(&self, workspace: &str, bytes: Vec<u8>) -> Result<()> {
        let file = self.file(workspace, STATE);
        let replace = || {
            self.draft(&bytes)?.persist(&file)?;
            File::open(&self.path)?.sync_all()
        };
        replace().map_err(|error| failed(&file, error))
    }

    /// Testing for the lock and taking it are one step, so only one of two rivals succeeds.
    async fn lock(&self, workspace: &str, holder: &Holder) -> Result<()> {
        let file = self.file(workspace, LOCK);
        match self.draft(&holder.to_json()).and_then(|draft| Ok(draft.persist_noclobber(&file)?)) {
            Ok(_) => Ok(()),
            Err(_) if file.exists() => {
                Err(Error::Locked(fs::read(&file).ok().and_then(|json| Holder::from_json(&json)).map(Box::new)))
            }
            // The holder has let go since, but trying again is the client's part.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.path.is_dir() => Err(Error::Locked(None)),
            Err(error) => Err(failed(&file, error)),
        }
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<()> {
        let file = self.file(workspace, LOCK);
        // Unlockers take turns. Otherwise the slower of two could remove the next holder's lock.
        let turn = File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder));
        let _turn = unless_missing(turn, &self.path)?;
        let json = unless_missing(fs::read(&file), &file)?.ok_or_else(|| Error::failed("Nothing holds the lock"))?;
        match Holder::from_json(&json) {
            Some(holder) if holder.id == id => fs::remove_file(&file).map_err(|error| failed(&file, error)),
            Some(holder) => Err(Error::failed(format!("The lock's id is {}, not {id}", holder.id))),
            None => Err(Error::failed(format!("{} describes no lock. Remove it by hand", file.display()))),
        }
    }

    async fn list(&self) -> Result<Vec<String>> {
        let entries = fs::read_dir(&self.path).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let workspace = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let workspace = percent_decode_str(name.strip_suffix(STATE)?).decode_utf8().ok()?;
            (self.file(&workspace, STATE) == entry.path()).then(|| workspace.into_owned())
        };
        Ok(unless_missing(entries, &self.path)?.into_iter().flatten().filter_map(workspace).collect())
    }

    async fn delete(&self, workspace: &str) -> Result<()> {
        let file = self.file(workspace, STATE);
        unless_missing(fs::remove_file(&file), &file).map(drop)
    }
}

impl Folder {
    /// Escaping keeps `../x` within the folder, and `Prod` apart from `prod` on a disk that ignores case.
    fn file(&self, workspace: &str, suffix: &str) -> PathBuf {
        let escape = |byte| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => percent_encode_byte(byte).into(),
        };
        self.path.join(workspace.bytes().map(escape).collect::<String>() + suffix)
    }

    /// A file that only its owner may read, already on the disk, and waiting for its name.
    fn draft(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        fs::create_dir_all(&self.path)?;
        let mut draft = NamedTempFile::new_in(&self.path)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}

/// Only a missing file is `None`. A state that cannot be read must not look like no state.
fn unless_missing<T>(outcome: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(|error| failed(path, error)),
    }
}

fn failed(path: &Path, error: io::Error) -> Error {
    Error::failed(format!("{}: {error}", path.display()))
}
