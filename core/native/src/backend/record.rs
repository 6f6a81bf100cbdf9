//! The record of a folder's backend. Of Yuba's and OpenTofu's, the one that was settled last counts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::opentofu::{OpenTofuBackend, OpenTofuRecord};
use super::settled::{Arguments, Settled};
use crate::data_folder::{DataFolder, read_record, write_record};
use crate::simulation;

const FILE_NAME: &str = "yuba-backend.json";
const OPENTOFU_FILE_NAME: &str = "terraform.tfstate";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Without one, the record holds only `backend`.
    version: u64,
    backend: Option<Given>,
    block: Option<Arguments>,
    /// The digest of OpenTofu's record when this one was written.
    opentofu: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Given {
    #[serde(rename = "type")]
    kind: Str,
    config: Arguments,
}

pub struct Records {
    own: PathBuf,
    opentofu: Option<PathBuf>,
}

impl Records {
    pub fn real(home: &str) -> Records {
        let data = DataFolder::of(home.as_ref());
        Records { own: data.file(FILE_NAME), opentofu: Some(data.file(OPENTOFU_FILE_NAME)) }
    }

    pub fn simulated(home: &str) -> Records {
        Records { own: Path::new(home).join(simulation::HOME).join(FILE_NAME), opentofu: None }
    }

    /// `written` is the block as it is now, for records that do not say what it was.
    pub fn read(&self, written: &Settled) -> Result<Option<Settled>, Diagnostic> {
        let (record, theirs) = (read_record::<Record>(&self.own)?, self.opentofu()?);
        if record.version > VERSION {
            return Err(Diagnostic::error("Cannot read what `init` recorded")
                .detail(format!("{} is in a format that this Yuba does not know.", crate::disk::shown(&self.own)))
                .help("Use a newer Yuba, or run `yuba init -reconfigure`."));
        }
        let is_superseded =
            record.version > 0 && theirs.is_some() && theirs.as_ref().map(OpenTofuBackend::digest) != record.opentofu;
        let theirs = theirs.map(|theirs| theirs.settled(written));
        let Some(Given { kind, config }) = record.backend.filter(|_| !is_superseded) else { return Ok(theirs) };
        if record.version > 0 {
            return Ok(Some(Settled { kind, block: record.block, given: config }));
        }
        // It only added to whatever the block and OpenTofu's record said.
        let mut settled = if kind == written.kind { written.clone() } else { Settled { kind, ..Settled::default() } };
        settled = theirs.iter().fold(settled, Settled::inheriting);
        settled.given.extend(config);
        Ok(Some(settled))
    }

    /// What `tofu` would use here, if it has been initialised.
    pub fn of_opentofu(&self, written: &Settled) -> Option<Settled> {
        Some(self.opentofu().ok()??.settled(written))
    }

    fn opentofu(&self) -> Result<Option<OpenTofuBackend>, Diagnostic> {
        self.opentofu.as_deref().map_or(Ok(None), |path| Ok(read_record::<OpenTofuRecord>(path)?.backend))
    }

    pub fn exist(&self) -> bool {
        self.own.exists() || self.opentofu.as_deref().is_some_and(Path::exists)
    }

    pub fn write(&self, settled: &Settled) -> Result<(), Diagnostic> {
        let Settled { kind, block, given } = settled.clone();
        let opentofu = self.opentofu()?.as_ref().map(OpenTofuBackend::digest);
        write_record(
            &self.own,
            &Record { version: VERSION, backend: Some(Given { kind, config: given }), block, opentofu },
        )
    }
}
