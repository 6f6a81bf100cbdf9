//! `-- $ pin --`: the comparison that the page opens on.

use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;
use yuba_lang::Diagnostic;

use super::malformed;

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// Of the pinned side. It may be empty.
    pub label: String,
    pub proposals: Option<Proposals>,
    pub upstream: Option<Upstream>,
    /// How many of the scenario's steps, files included, come before it.
    pub position: usize,
}

impl Pin {
    pub(super) fn new(flags: &[String], label: String, position: usize) -> Result<Pin, Diagnostic> {
        let mut pin = Pin { label, proposals: None, upstream: None, position };
        for flag in flags {
            match flag.split_once('=') {
                Some(("-proposals", names)) => pin.proposals = Some(names.parse()?),
                Some(("-upstream", name)) => pin.upstream = Some(name.parse()?),
                _ => {
                    return Err(malformed(format!("`pin` does not take `{flag}`."))
                        .help("It takes `-proposals=NAMES` and `-upstream=NAME`. Put its label on the line below."));
                }
            }
        }
        Ok(pin)
    }

    /// Whether the pinned side follows the edits, and differs only in options. Otherwise it is the plan at `position`.
    pub fn follows_edits(&self) -> bool {
        self.proposals.is_some() || self.upstream.is_some()
    }

    /// What stands between the dashes.
    pub(super) fn heading(&self) -> String {
        let proposals = self.proposals.iter().map(|proposals| format!(" -proposals={proposals}"));
        let upstream = self.upstream.iter().map(|upstream| format!(" -upstream={}", upstream.name()));
        format!("$ pin{}", proposals.chain(upstream).collect::<String>())
    }
}
