//! A project in the fragment of an address: `share=VERSION.DATA`, where the data is JSON, then zlib, then base64url.

mod ephemeral;
mod public;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};
use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;
use yuba_lang::Diagnostic;

use crate::history::History;
use crate::scenario::project_path;

pub use ephemeral::is_same_world;

const VERSION: u32 = 1;
const SHRINK: &str = "Leave out the largest files, or hand the project on as a zip.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub description: String,
    pub files: BTreeMap<String, String>,
    /// Those that hold no file.
    pub folders: BTreeSet<String>,
    pub variables: BTreeMap<String, String>,
    pub unknown: BTreeSet<String>,
    pub upstream: Upstream,
    pub proposals: Proposals,
    pub history: History,
    /// From [`crate::Sandbox::save`]. Empty when nothing has been applied.
    pub world: String,
    pub selection: Option<String>,
    pub open_file: Option<String>,
}

/// A link as it is handed on.
pub struct Fragment {
    /// Without the `#`.
    pub text: String,
    /// What was kept out of it, such as `var.token`.
    pub left_out: BTreeSet<String>,
}

impl Link {
    const PREFIX: &str = "share=";
    /// Of the unpacked content.
    pub const MOST_BYTES: usize = 8 << 20;
    /// Firefox opens no longer address than 1 MiB.
    const MOST_CHARACTERS: usize = 1_000_000;

    /// Leaves out the values of the variables that any file declares ephemeral, and of those in `also_ephemeral`.
    pub fn write(mut self, mut also_ephemeral: BTreeSet<String>) -> Result<Fragment, Diagnostic> {
        self.check_paths()?;
        // Before any file is parsed, so that the refusal is quick.
        if self.files.values().map(String::len).sum::<usize>() > Link::MOST_BYTES {
            return Err(too_large().help(SHRINK));
        }
        let left_out = self.leave_out_ephemeral(&mut also_ephemeral, "link");
        let failure = |cause: String| Diagnostic::error("Cannot make the link").detail(format!("{cause}."));
        let json = serde_json::to_vec(&self).map_err(|error| failure(error.to_string()))?;
        let mut packed = Vec::new();
        let mut encoder = ZlibEncoder::new(json.as_slice(), Compression::best());
        encoder.read_to_end(&mut packed).map_err(|error| failure(error.to_string()))?;
        let text = format!("{}{VERSION}.{}", Link::PREFIX, BASE64_URL_SAFE_NO_PAD.encode(packed));
        if json.len() > Link::MOST_BYTES || text.len() > Link::MOST_CHARACTERS {
            return Err(too_large().help(SHRINK));
        }
        Ok(Fragment { text, left_out })
    }

    /// As [`Link::write`] does, for a project that is handed on as another `whole`. Answers what it took out.
    /// `names` gains the variables that any file declares ephemeral.
    pub fn leave_out_ephemeral(&mut self, names: &mut BTreeSet<String>, whole: &'static str) -> BTreeSet<String> {
        ephemeral::leave_out(self, names, whole)
    }

    /// Whether a fragment is meant as a link, however little of it is left.
    pub fn is_meant_by(fragment: &str) -> bool {
        fragment.starts_with(Link::PREFIX.trim_end_matches('='))
    }

    /// `fragment` is without the `#`.
    pub fn read(fragment: &str) -> Result<Link, Diagnostic> {
        if fragment.len() > Link::MOST_CHARACTERS {
            return Err(too_large().help("Ask for the project as a zip."));
        }
        let parts = fragment.strip_prefix(Link::PREFIX).and_then(|rest| rest.split_once('.'));
        let (version, data) = parts.ok_or_else(damaged)?;
        let version: u32 = version.parse().ok().filter(|version| *version > 0).ok_or_else(damaged)?;
        if version > VERSION {
            return Err(Diagnostic::error("The link is from a newer Yuba")
                .detail(format!("It is in version {version} of the format, and this Yuba reads up to {VERSION}."))
                .help("Reload the page, or open the link on the site that made it."));
        }
        let packed = BASE64_URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged())?;
        let mut json = Vec::new();
        let mut decoder = ZlibDecoder::new(packed.as_slice()).take(Link::MOST_BYTES as u64 + 1);
        decoder.read_to_end(&mut json).map_err(|_| damaged())?;
        if json.len() > Link::MOST_BYTES {
            return Err(too_large().help("Ask for the project as a zip."));
        }
        let link: Link = serde_json::from_slice(&json).map_err(|_| damaged())?;
        link.check_paths()?;
        Ok(link)
    }

    /// Whether a link, and so the page, can hold a file of this path.
    pub fn can_hold(path: &str) -> bool {
        project_path(path).is_ok_and(|plain| plain == path)
    }

    fn check_paths(&self) -> Result<(), Diagnostic> {
        let earlier = self.history.steps.iter().flat_map(|step| step.files.keys());
        match self.files.keys().chain(&self.folders).chain(earlier).find(|path| !Link::can_hold(path)) {
            Some(path) => Err(Diagnostic::error("Invalid file path")
                .detail(format!("{path:?} is not a plain path inside the project."))
                .help("A link holds only paths like `net/main.tf`.")),
            None => Ok(()),
        }
    }
}

fn damaged() -> Diagnostic {
    Diagnostic::error("The link is cut off or damaged")
        .detail("Mail and chat programs often shorten a long address.")
        .help("Copy the whole link again, or ask for the project as a zip.")
}

fn too_large() -> Diagnostic {
    let (megabytes, characters) = (Link::MOST_BYTES >> 20, Link::MOST_CHARACTERS);
    Diagnostic::error("The project is too large for a link")
        .detail(format!("A link holds at most {megabytes} MB unpacked, in {characters} characters."))
}
