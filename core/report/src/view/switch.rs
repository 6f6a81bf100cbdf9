//! The conditions of the graph's nodes, and which of them make a ghost.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_engine::config::{self, Repetition};
use yuba_engine::{BlockAddr, Config, ModuleAddr, Plan, Proposal, ResourceName};
use yuba_lang::Source;

use super::{NoteView, Place, Secrets};

const MOST_PLACES_LISTED: usize = 6;

/// The condition of a block, or of a module around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// `if` or `enabled`.
    pub argument: String,
    /// Its source text, masked as in a snippet.
    pub condition: String,
    pub place: Place,
    /// Set for a shorthand.
    pub proposal: Option<Proposal>,
}

pub(super) struct Switches<'a> {
    config: &'a Config,
    plan: &'a Plan,
    /// Without keys: what is off in at least one module instance.
    disabled: HashSet<(ModuleAddr, Option<ResourceName>)>,
    /// The data sources that were read, which leaves no change in the plan.
    stored: HashSet<BlockAddr>,
    secrets: Option<Secrets>,
    masked: HashMap<*const Source, String>,
}

impl<'a> Switches<'a> {
    pub fn new(config: &'a Config, plan: &'a Plan) -> Switches<'a> {
        let disabled = plan.disabled.iter().map(|at| (at.module.without_keys(), at.resource.clone())).collect();
        let read = plan.prior_state.instances.keys().filter(|at| at.resource.mode == yuba_engine::Mode::Data);
        let stored = read.map(|address| address.block()).collect();
        Switches { config, plan, disabled, stored, secrets: None, masked: HashMap::new() }
    }

    /// The outermost condition that is false somewhere, with `true`; or else the nearest one.
    pub fn of(&mut self, block: &BlockAddr) -> Option<(Switch, bool)> {
        let (config, BlockAddr { module, resource: name }) = (self.config, block);
        let calls = (1..=module.steps().len()).filter_map(|depth| {
            let path = ModuleAddr::default().join(&module.steps()[..depth]);
            Some((&config.call_at(&path)?.repetition, (path, None)))
        });
        let own = config.module(module).zip(config.resource(module, name)).map(|(node, resource)| {
            let schema = self.plan.schemas.resource(&node.module.provider_source(&resource.provider.name.local), name);
            let resource = schema.map_or(resource, |schema| resource.read_with(&schema.block));
            (&resource.repetition, (module.clone(), Some(name.clone())))
        });
        let switches = Vec::from_iter(calls.chain(own).filter_map(|(repetition, key)| match repetition {
            Repetition::Enabled(switch) => Some((switch, self.disabled.contains(&key))),
            _ => None,
        }));
        let (switch, is_off) = *switches.iter().find(|(_, is_off)| *is_off).or(switches.last())?;
        Some((self.view(switch), is_off && !self.stored.contains(block)))
    }

    fn view(&mut self, switch: &config::Switch) -> Switch {
        let span = &switch.condition.span;
        let secrets = self.secrets.get_or_insert_with(|| Secrets::new(self.config, &self.plan.schemas));
        let text = self.masked.entry(Arc::as_ptr(&span.source)).or_insert_with(|| secrets.mask(&span.source));
        Switch {
            argument: switch.argument().into(),
            condition: text.get(span.range()).unwrap_or_default().into(),
            place: Place::of(span),
            proposal: switch.shorthand.as_ref().map(|_| Proposal::EnabledShorthand),
        }
    }
}

/// Says where the shorthands acted, since OpenTofu would not make this plan.
pub(super) fn label(plan: &Plan) -> Option<NoteView> {
    let places = plan.shorthands.iter().take(MOST_PLACES_LISTED).map(|(name, place)| format!("`{name}` at {place}"));
    let more = plan.shorthands.len().saturating_sub(MOST_PLACES_LISTED);
    let text = Vec::from_iter(places.chain((more > 0).then(|| format!("and {more} more")))).join(", ");
    (!text.is_empty()).then_some(NoteView { proposal: Proposal::EnabledShorthand, text })
}
