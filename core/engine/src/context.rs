//! All that a run is given: the browser and the command differ only in what they plug in here.

use std::fmt;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Stored, Str};

use crate::provider::Providers;
use crate::{InstanceAddr, RemoteStates};

#[derive(Clone)]
pub struct Context {
    /// The root module's.
    pub folder: Folder,
    pub machine: Rc<dyn Machine>,
    pub providers: Rc<dyn Providers>,
    pub remote_states: Rc<dyn RemoteStates>,
    pub workspace: Str,
    /// How many instances are worked on at once.
    pub parallelism: usize,
    pub proposals: Proposals,
    pub on_event: Rc<dyn Fn(Event)>,
    /// Once set, no new operation starts, and those under way are waited for.
    pub interrupt: Arc<AtomicBool>,
    /// Set by the engine, while it evaluates for a plan or an apply.
    pub lens: Option<Rc<crate::kept_files::Lens>>,
    pub inspector: Option<crate::Inspector>,
    /// `-policy-command`
    pub checker: Option<Rc<dyn crate::Checker>>,
}

impl Context {
    /// With the default workspace, parallelism and proposals, and nobody listening.
    pub fn new(
        folder: Folder,
        machine: Rc<dyn Machine>,
        providers: Rc<dyn Providers>,
        remote_states: Rc<dyn RemoteStates>,
    ) -> Context {
        Context {
            folder,
            machine,
            providers,
            remote_states,
            workspace: "default".into(),
            parallelism: 10,
            proposals: Proposals::default(),
            on_event: Rc::new(drop),
            interrupt: Arc::default(),
            lens: None,
            inspector: None,
            checker: None,
        }
    }
}

/// A run is a list of these. Progress lines, `-json` and the page all read it.
#[derive(Clone, Debug)]
pub struct Event {
    pub address: InstanceAddr,
    pub deposed: Option<Str>,
    pub operation: Operation,
    pub stage: Stage,
    /// The object, with its marks: as it was when starting, as it is when finished. Never an ephemeral resource's.
    pub value: Option<Stored>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Refresh,
    Import,
    Read,
    Create,
    Update,
    Delete,
    Forget,
    Open,
    Renew,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Started,
    Finished,
    Failed,
}

/// Behaviour that OpenTofu lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proposal {
    UnknownInputs,
    EnabledShorthand,
    IgnoreDrift,
    CoupledAttributes,
    StorePlugins,
}

impl Proposal {
    pub const ALL: [Proposal; 5] = [
        Proposal::UnknownInputs,
        Proposal::EnabledShorthand,
        Proposal::IgnoreDrift,
        Proposal::CoupledAttributes,
        Proposal::StorePlugins,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Proposal::UnknownInputs => "unknown-inputs",
            Proposal::EnabledShorthand => "enabled-shorthand",
            Proposal::IgnoreDrift => "ignore-drift",
            Proposal::CoupledAttributes => "coupled-attributes",
            Proposal::StorePlugins => "store-plugins",
        }
    }
}

/// The proposals in force: by default, all. As text, `none` or names separated by commas.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Proposals(std::collections::BTreeSet<Proposal>);

/// Stored lists are older than `store-plugins`, and in them the other four names mean "all". So those four without it
/// are stored with this mark.
const NO_STORE_PLUGINS: &str = "no-store-plugins";

impl From<Proposals> for Vec<String> {
    fn from(proposals: Proposals) -> Vec<String> {
        let mut names: Vec<String> = proposals.0.iter().map(|proposal| proposal.name().into()).collect();
        match (proposals.has_first_four(), proposals.has(Proposal::StorePlugins)) {
            (true, true) => names.retain(|name| name != Proposal::StorePlugins.name()),
            (true, false) => names.push(NO_STORE_PLUGINS.into()),
            (false, _) => {}
        }
        names
    }
}

impl TryFrom<Vec<String>> for Proposals {
    type Error = Str;

    fn try_from(mut names: Vec<String>) -> Result<Proposals, Str> {
        let is_marked = names.pop_if(|name| name == NO_STORE_PLUGINS).is_some();
        names.push("none".into());
        let mut proposals: Proposals =
            names.join(",").parse().map_err(|problem: Diagnostic| problem.summary.clone())?;
        proposals.0.extend((proposals.has_first_four() && !is_marked).then_some(Proposal::StorePlugins));
        Ok(proposals)
    }
}

impl Proposals {
    pub fn has(&self, proposal: Proposal) -> bool {
        self.0.contains(&proposal)
    }

    fn has_first_four(&self) -> bool {
        Proposal::ALL.into_iter().take(4).all(|proposal| self.has(proposal))
    }
}

impl Default for Proposals {
    fn default() -> Proposals {
        Proposal::ALL.into_iter().collect()
    }
}

impl FromIterator<Proposal> for Proposals {
    fn from_iter<I: IntoIterator<Item = Proposal>>(proposals: I) -> Proposals {
        Proposals(proposals.into_iter().collect())
    }
}

impl FromStr for Proposals {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Proposals, Diagnostic> {
        let find = |name: &str| {
            Proposal::ALL.into_iter().find(|proposal| proposal.name() == name).ok_or_else(|| {
                Diagnostic::error("Unknown proposal")
                    .detail(format!("There is no proposal `{name}`. Choose `none`, or from {}.", Proposals::default()))
                    .suggest(name, Proposal::ALL.map(Proposal::name))
            })
        };
        text.split(',').map(str::trim).filter(|name| *name != "none").map(find).collect()
    }
}

impl fmt::Display for Proposals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.0.iter().map(|proposal| proposal.name()).collect();
        if names.is_empty() { f.write_str("none") } else { f.write_str(&names.join(",")) }
    }
}

pub(crate) fn random_id(machine: &dyn Machine) -> Str {
    let mut bytes = [0; 16];
    machine.fill_random(&mut bytes);
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string().into()
}
