//! Which outputs a downstream unit is planned with.

use serde::{Deserialize, Serialize};
use yuba_lang::Diagnostic;

/// All but `Planned` reproduce today's tools, for comparison. Such a plan is never applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Upstream {
    #[default]
    Planned,
    /// As `terragrunt run --all plan`: the stored outputs, and `mock_outputs` where there are none.
    Stale,
    /// As Terragrunt's plan before anything is applied: `mock_outputs` wherever they are allowed.
    Mock,
}

impl Upstream {
    pub const ALL: [Upstream; 3] = [Upstream::Planned, Upstream::Stale, Upstream::Mock];

    pub fn name(self) -> &'static str {
        match self {
            Upstream::Planned => "planned",
            Upstream::Stale => "stale",
            Upstream::Mock => "mock",
        }
    }

    /// What a reader must know of a plan that is only a comparison.
    pub fn notice(self) -> Option<&'static str> {
        match self {
            Upstream::Planned => None,
            Upstream::Stale => Some("Each unit saw the stored outputs of the others, so changes may be missing."),
            Upstream::Mock => Some("Each unit saw its mock outputs, so values and changes may be made up."),
        }
    }

    pub fn check_applicable(self) -> Result<(), Diagnostic> {
        let Some(notice) = self.notice() else { return Ok(()) };
        Err(Diagnostic::error("Cannot apply a comparison")
            .detail(format!("A plan with `-upstream={}` is for comparison only. {notice}", self.name()))
            .help("Plan without `-upstream`."))
    }
}

impl std::str::FromStr for Upstream {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Upstream, Diagnostic> {
        Upstream::ALL.into_iter().find(|upstream| upstream.name() == name).ok_or_else(|| {
            Diagnostic::error("Invalid value for -upstream")
                .detail(format!("It is `planned`, `stale` or `mock`, not `{name}`."))
                .suggest(name, Upstream::ALL.map(Upstream::name))
        })
    }
}
