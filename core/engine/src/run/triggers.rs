//! `replace_triggered_by`

use yuba_lang::syntax::{Expr, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, evaluate};
use yuba_value::{Path, PathStep, Value};

use super::planner::Planner;
use crate::reference::Reference;
use crate::walk::Site;
use crate::{Action, InstanceAddr, Key};

/// Whether a change to this part of an instance counts.
type Counts<'a> = &'a dyn Fn(&InstanceAddr, &Path) -> bool;

impl Planner<'_> {
    pub fn is_triggered(&self, site: &Site) -> Result<bool, Diagnostics> {
        self.any_fires(site, &|_, _| true)
    }

    /// Whether it is triggered even if every coupled attribute that is in doubt turns out as it was.
    pub fn is_surely_triggered(&self, site: &Site) -> Result<bool, Diagnostics> {
        self.any_fires(site, &|address, path| !self.doubts.covers(&address.to_string(), path))
    }

    fn any_fires(&self, site: &Site, counts: Counts) -> Result<bool, Diagnostics> {
        for trigger in &site.resource.lifecycle.replace_triggered_by {
            if self.fires(site, trigger, counts)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fires(&self, site: &Site, trigger: &Expr, counts: Counts) -> Result<bool, Diagnostics> {
        let invalid =
            |detail: String| Diagnostic::error("Invalid replace_triggered_by").at(&trigger.span).detail(detail);
        let Some((root, steps)) = trigger.as_reference() else { return Ok(false) };
        let (Reference::Resource(resource), taken) = Reference::parse(root, &trigger.span, steps)? else {
            return Ok(false);
        };
        let step = |step: &Step| -> Result<PathStep, Diagnostics> {
            let key = match &step.kind {
                StepKind::Attribute(name) => return Ok(PathStep::Attribute(name.clone())),
                StepKind::Index(key) => Key::from_value(&evaluate(key, &site.names())?),
                StepKind::Splat(_) => None,
            };
            match key {
                Some(Key::Index(index)) => Ok(PathStep::Index(index)),
                Some(Key::Name(name)) => Ok(PathStep::Key(name)),
                _ => Err(invalid("A key is a whole number or a string.".into()).into()),
            }
        };
        let steps = steps[taken..].iter().map(step).collect::<Result<Vec<_>, _>>()?;
        let (key, path): (Key, Path) = match steps.split_first() {
            Some((PathStep::Index(index), rest)) => (Key::Index(*index), rest.iter().cloned().collect()),
            Some((PathStep::Key(name), rest)) => (Key::Name(name.clone()), rest.iter().cloned().collect()),
            _ => (Key::Single, steps.into_iter().collect()),
        };
        let watched = InstanceAddr { module: site.address.module.clone(), resource, key };
        let changes = self.changes.borrow();
        let found = changes.range((watched.clone(), None)..).map(|(_, change)| change).take_while(|change| {
            change.address.with_key(watched.key.clone()) == watched
                && (watched.key == Key::Single || change.address.key == watched.key)
        });
        let mut found = found.peekable();
        if found.peek().is_none() && self.walk.expansion_awaited(&watched).is_some() {
            // The watcher is deferred with it.
            return Ok(false);
        } else if found.peek().is_none() {
            return Err(invalid(format!("{watched} has no instance in this plan.")).into());
        }
        let part = |value: &Value| match value.at(&path) {
            Some(part) => Some(part.unmark_deep()),
            // Something on the way is unknown, so the part may turn out to be anything.
            None => (1..path.steps().len())
                .filter_map(|length| value.at(&path.steps()[..length].iter().cloned().collect()))
                .find(|outer| !outer.is_known())
                .cloned(),
        };
        let found = found.filter(|change| counts(&change.address, &path));
        let mut altered = found.filter(|change| change.action == Action::Update || change.action.is_replace());
        Ok(altered.any(|change| path.is_empty() || part(&change.before) != part(&change.after)))
    }
}
