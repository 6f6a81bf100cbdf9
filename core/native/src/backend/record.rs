//! The record of a folder's backend. Of Yuba's and OpenTofu's, the one that was settled last counts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::opentofu::{OpenTofuBackend, OpenTofuRecord};
use super::settled::{Arguments, Settled};
use crate::data_folder::{DataFolder, read_record, write_record};
use crate::{disk, simulation};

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

pub struct Recorded {
    pub latest: Settled,
    pub holding_state: Settled,
}

impl From<Settled> for Recorded {
    fn from(latest: Settled) -> Recorded {
        Recorded { holding_state: latest.clone(), latest }
    }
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
    pub fn read(&self, written: &Settled) -> Result<Option<Recorded>, Diagnostic> {
        let (record, theirs) = (read_record::<Record>(&self.own)?, self.opentofu()?);
        if record.version > VERSION {
            return Err(Diagnostic::error("Cannot read what `init` recorded")
                .detail(format!("{} is in a format that this Yuba does not know.", disk::shown(&self.own)))
                .help("Use a newer Yuba, or run `yuba init -reconfigure`."));
        }
        let has_tofu_settled = self.opentofu.as_deref().is_some_and(Path::exists)
            && theirs.as_ref().map(OpenTofuBackend::digest) != record.opentofu;
        let theirs = theirs.map(|theirs| theirs.settled(written));
        let Some(Given { kind, config }) = record.backend else { return Ok(theirs.map(Recorded::from)) };
        if record.version == 0 {
            // It only added to whatever the block and OpenTofu's record said.
            let block = if kind == written.kind { written.clone() } else { Settled { kind, ..Settled::default() } };
            let mut settled = theirs.iter().fold(block, Settled::inheriting);
            settled.given.extend(config);
            return Ok(Some(settled.into()));
        }
        let ours = Settled { kind, block: record.block, given: config };
        Ok(match theirs {
            _ if !has_tofu_settled => Some(ours.into()),
            // The first `tofu init` knew nothing of Yuba's backend, so it brought no state along.
            Some(latest) if record.opentofu.is_none() => Some(Recorded { latest, holding_state: ours }),
            theirs => theirs.map(Recorded::from),
        })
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
