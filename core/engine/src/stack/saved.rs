//! The saved stack plan: a line that names the format and its version, then MessagePack.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use yuba_lang::{Diagnostic, Diagnostics};

use super::credentials::without_credentials;
use super::unit::Recipe;
use super::{Link, StackContext, StackPlan, UnitPlan, Upstream};
use crate::Plan;

const HEADING: &[u8] = b"yuba stack plan ";

/// A comparison says so in the heading, so that no Yuba, however old, takes it for a plan to apply.
fn version(upstream: Upstream) -> Vec<u8> {
    match upstream {
        Upstream::Planned => b"1\n".into(),
        other => format!("1 {}\n", other.name()).into(),
    }
}

#[derive(Serialize, Deserialize)]
struct SavedUnit {
    /// In its own format, with its own version.
    plan: ByteBuf,
    place: String,
    links: Vec<Link>,
    recipe: Recipe,
}

impl StackPlan {
    /// Tells a saved stack plan from a single unit's.
    pub fn is_saved_plan(bytes: &[u8]) -> bool {
        bytes.starts_with(HEADING)
    }

    /// A plan with errors is refused.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let refuse = |cause: String| Diagnostic::error("Cannot save the plan").detail(cause);
        if self.errored() {
            return Err(refuse("It has errors.".into()));
        }
        let save = |unit: &UnitPlan| {
            let (plan, recipe) = without_credentials(unit);
            Ok(SavedUnit {
                plan: plan.to_bytes()?.into(),
                place: unit.place.clone(),
                links: unit.links.clone(),
                recipe,
            })
        };
        let units = self.units.iter().map(save).collect::<Result<Vec<_>, Diagnostic>>()?;
        let mut bytes = [HEADING, &version(self.upstream)].concat();
        rmp_serde::encode::write_named(&mut bytes, &units).map_err(|error| refuse(format!("{error}.")))?;
        Ok(bytes)
    }

    /// `name` is what messages call the file.
    pub fn from_bytes(bytes: &[u8], name: &str, stack: &StackContext) -> Result<StackPlan, Diagnostics> {
        let refuse = |cause: &str| {
            Diagnostic::error("Cannot read the saved plan")
                .detail(format!("{name} {cause}."))
                .help("Make a new one with `yuba stack plan -out=FILE`.")
        };
        let rest = bytes.strip_prefix(HEADING).ok_or_else(|| refuse("is not a stack plan that Yuba saved"))?;
        let opened = Upstream::ALL.into_iter().find_map(|it| Some((it, rest.strip_prefix(&*version(it))?)));
        let (upstream, body) = opened.ok_or_else(|| refuse("is in a format that this Yuba does not know"))?;
        let saved: Vec<SavedUnit> = rmp_serde::from_slice(body).map_err(|_| refuse("is cut off or damaged"))?;
        let restore = |SavedUnit { plan, place, links, recipe }| {
            let (plan, recipe) = (Plan::from_bytes(&plan, name)?, Recipe { is_restored: true, ..recipe });
            let config = Rc::new(plan.config(&stack.context_for(&recipe.layout))?);
            let (path, diagnostics) = (recipe.layout.unit.clone(), Diagnostics::default());
            Ok(UnitPlan { path, config, plan, diagnostics, place, links, blocked_by: None, recipe })
        };
        let units = saved.into_iter().map(restore).collect::<Result<_, Diagnostics>>()?;
        Ok(StackPlan { units, diagnostics: Diagnostics::default(), upstream })
    }
}
