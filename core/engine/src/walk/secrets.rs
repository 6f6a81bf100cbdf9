//! Where ephemeral values may go, and the warnings about write-only attributes.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Marks, Path, Stored, Value};

use super::echoes::Echoes;
use super::{Phase, Site, Walk};
use crate::write_only::{Setting, settings};
use crate::{Action, Change, Feeders, InstanceAddr, Mode, Named, Plan};

const MOST_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Secrets {
    pub echoes: RefCell<Echoes>,
    /// For each generated secret, the write-only attributes that take it, each with its `_version` partner.
    takers: RefCell<BTreeMap<InstanceAddr, Takers>>,
    feeders: OnceCell<Feeders>,
}

type Takers = BTreeMap<InstanceAddr, Vec<Option<Path>>>;

/// Whether each opening makes up a new value. No schema says so, but the names do.
fn is_generated(address: &InstanceAddr) -> bool {
    address.resource.ty.split('_').any(|word| word == "random") || address.resource.ty.ends_with("_private_key")
}

impl Site<'_> {
    /// A configuration may hold ephemeral values only where nothing would store them.
    pub(super) fn check_secrets(&self, config: &Value) -> Result<(), Diagnostics> {
        let (block, is_ephemeral) = (&self.schema.block, config.deep_marks().contains(Marks::EPHEMERAL));
        let write_only = block.write_only_paths(config);
        if !is_ephemeral && write_only.is_empty() {
            return Ok(());
        }
        self.walk.secrets.echoes.borrow_mut().add_marked(config, Marks::EPHEMERAL);
        if self.address.resource.mode == Mode::Ephemeral {
            return Ok(());
        }
        let settings = settings(&self.resource.body, block);
        let written = |path: &Path| Vec::from_iter(settings.iter().filter(|setting| setting.leads_to(path)));
        if let Err(path) = Stored::new(block.null_write_only(config)) {
            return Err(self.would_be_stored(&path, &written(&path)).into());
        }
        for (path, value) in write_only.iter().filter_map(|path| Some((path, config.at(path)?))) {
            self.walk.secrets.echoes.borrow_mut().add(value);
            match (self.walk.phase, value.deep_marks().contains(Marks::EPHEMERAL)) {
                (Phase::Plan, true) => self.record_taker(path, &written(path)),
                // Validation does not know which outputs of a module are ephemeral.
                (Phase::Validate, false) if !value.is_wholly_known() => {}
                (Phase::Validate | Phase::Plan, false) => self.walk.note(self.not_ephemeral(path)),
                _ => {}
            }
        }
        Ok(())
    }

    fn would_be_stored(&self, path: &Path, written: &[&Setting]) -> Diagnostic {
        let (resource, block) = (&self.address.resource, &self.schema.block);
        let twin = block.sibling(path, "_wo").filter(|twin| block.attribute_at(twin).is_some_and(|it| it.write_only));
        let help = match twin {
            Some(twin) => format!("Use `{}`, which is write-only.", twin.to_string().trim_start_matches('.')),
            None => "Use a write-only argument if the resource has one; they usually end in `_wo`.".into(),
        };
        let mut prefixes =
            (1..=path.steps().len()).map(|length| Path::from_iter(path.steps()[..length].iter().cloned()));
        let argument = prefixes.find(|prefix| block.attribute_at(prefix).is_some());
        let error = Diagnostic::error("Ephemeral value would be stored")
            .at(&self.locate(argument.as_ref().unwrap_or(path)))
            .detail(format!("This value is ephemeral, but `{resource}{path}` is kept in the plan and the state."))
            .help(help);
        Diagnostic { labels: self.names().trail(written.iter().map(|setting| &setting.expr)).labels, ..error }
    }

    fn not_ephemeral(&self, path: &Path) -> Diagnostic {
        Diagnostic::warning("A write-only value is not ephemeral")
            .at(&self.locate(path))
            .detail(format!(
                "`{}{path}` is never stored, but this value lives on where it comes from: \
                 in the source, a saved plan or the state.",
                self.address.resource
            ))
            .help("Take it from a variable with `ephemeral = true`, or from an `ephemeral` block.")
    }

    fn record_taker(&self, path: &Path, written: &[&Setting]) {
        let mut takers = self.walk.secrets.takers.borrow_mut();
        let trail = self.names().trail(written.iter().map(|setting| &setting.expr));
        for secret in trail.opened.into_iter().filter(is_generated) {
            let partners = takers.entry(secret).or_default().entry(self.address.clone()).or_default();
            partners.push(self.schema.block.version_partner(path));
        }
    }
}

impl Walk<'_> {
    /// A warning for each generated secret that `plan` sends to only some of the resources that take it.
    pub fn split_secrets(&self, plan: &Plan) -> Vec<Diagnostic> {
        let mut takers = self.secrets.takers.take();
        takers.retain(|_, takers| takers.len() > 1);
        let deferred = plan.deferred.iter().map(|deferred| (&deferred.change, true));
        let all = plan.changes.iter().map(|change| (change, false)).chain(deferred);
        let current = all.filter(|(change, _)| !takers.is_empty() && change.deposed.is_none());
        let changes: FxHashMap<_, _> = current.map(|planned| (&planned.0.address, planned)).collect();
        let warning = |(secret, takers): (&InstanceAddr, &Takers)| {
            let planned = takers.iter().filter_map(|(address, partners)| Some((*changes.get(address)?, partners)));
            let (written, left): (Vec<_>, Vec<_>) = planned.partition(|((change, is_deferred), partners)| {
                !is_deferred && partners.iter().any(|partner| writes(change, partner.as_ref()))
            });
            let remedy = match left.iter().any(|((_, is_deferred), _)| *is_deferred) {
                true => "Apply what is deferred first, and raise each `_wo_version` only then.",
                false => "Raise the `_wo_version` of each together.",
            };
            let [written, left] =
                [written, left].map(|side| listed(side.iter().map(|((change, _), _)| &change.address)));
            let block = self.graph.config.resource(&secret.module, &secret.resource)?;
            (!written.is_empty() && !left.is_empty()).then(|| {
                Diagnostic::warning("Resources would end up with different secrets")
                    .at(&block.span)
                    .detail(format!(
                        "{secret} makes up a new value in every run. This plan writes it to {written}, but not to {left}."
                    ))
                    .help(format!("{remedy} Or store the secret once, and read it back for the rest."))
            })
        };
        takers.iter().filter_map(warning).collect()
    }

    pub(super) fn feeds_write_only(&self, module: usize, named: Named) -> bool {
        let feeders = || Feeders::new(self.graph.config, &self.pool.schemas.borrow());
        self.secrets.feeders.get_or_init(feeders).has(module, named)
    }
}

/// A provider heeds a write-only value in an update only when its partner changes.
fn writes(change: &Change, partner: Option<&Path>) -> bool {
    let at = |value: &Value, path| value.at(path).map(Value::unmark_deep);
    let is_raised = partner.is_none_or(|path| at(&change.before, path) != at(&change.after, path));
    !change.write_only.is_empty() && (change.action != Action::Update || is_raised)
}

fn listed<'a>(addresses: impl ExactSizeIterator<Item = &'a InstanceAddr>) -> String {
    let more = addresses.len().saturating_sub(MOST_NAMED);
    let named = Vec::from_iter(addresses.take(MOST_NAMED).map(ToString::to_string)).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
