//! The cloud as a person sees it: each object with its secrets marked, and whether any statefile knows it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Deserialize;
use yuba_engine::provider::Providers;
use yuba_engine::{InstanceAddr, MemoryFiles, Mode, Schema, State};
use yuba_lang::Folder;
use yuba_value::{Marks, Path, Str, Value, json};

use super::Sandbox;
use crate::{CloudObject, Locator};

/// The paths that a configuration made sensitive, by [`identity`]. A provider is never told of them.
pub(super) type SensitivePaths = BTreeMap<String, Vec<Path>>;

pub struct Surveyed {
    /// Its attributes are in the clear: show `content` instead.
    pub object: CloudObject,
    /// The attributes with their sensitive marks. `None` when no pack has a schema that fits them.
    pub content: Option<(Value, Schema)>,
    pub is_in_a_state: bool,
    /// Whether tampering with its address reaches this object, and not a newer one.
    pub is_newest: bool,
}

impl Sandbox {
    /// Every object, by unit, type and address, the newest first.
    pub async fn survey(&self) -> Vec<Surveyed> {
        let mut objects: Vec<CloudObject> = self.cloud().objects().cloned().collect();
        objects.sort_by_cached_key(|object| {
            let address = object.address.parse::<InstanceAddr>().ok();
            (object.unit.clone(), object.ty.clone(), address, std::cmp::Reverse(object.generation))
        });
        let (stored, remembered) = (self.stored_objects(), self.sensitive.borrow().clone());
        let concealed = self.concealed.borrow().objects.clone();
        let (mut schemas, mut places, mut survey) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for object in objects {
            let kind = (object.provider.clone(), object.ty.clone());
            if !schemas.contains_key(&kind) {
                schemas.insert(kind.clone(), self.schema_of(&object).await);
            }
            let identity = identity(&object.ty, &object.address, &object.attributes);
            let known = [&stored, &remembered, &concealed].into_iter().filter_map(|paths| paths.get(&identity));
            let paths: Vec<Path> = known.flatten().cloned().collect();
            let content = schemas.get(&kind).cloned().flatten().and_then(|schema| {
                let value = json::decode(&object.attributes, schema.block.ty()).ok()?;
                Some((schema.block.mark_sensitive(&value.mark_paths(&paths, Marks::SENSITIVE)), schema))
            });
            let is_newest = places.insert((object.unit.clone(), object.address.clone()));
            survey.push(Surveyed { object, content, is_in_a_state: stored.contains_key(&identity), is_newest });
        }
        survey
    }

    /// Takes back a `sim fail`.
    pub fn cancel_failure(&self, locator: &Locator) {
        self.cloud.borrow_mut().take_failure(&locator.unit.clone().unwrap_or_default(), &locator.address);
    }

    /// Called after each apply, so that a secret stays hidden once its statefile has forgotten the object.
    pub(super) fn remember_sensitive_paths(&self) {
        let mut sensitive = self.sensitive.take();
        sensitive.extend(self.stored_objects());
        sensitive.retain(|_, paths| !paths.is_empty());
        if !sensitive.is_empty() {
            let cloud = self.cloud();
            let existing: BTreeSet<_> =
                cloud.objects().map(|object| identity(&object.ty, &object.address, &object.attributes)).collect();
            sensitive.retain(|identity, _| existing.contains(identity));
        }
        self.sensitive.replace(sensitive);
    }

    /// Every object in any statefile, even one that no unit claims.
    fn stored_objects(&self) -> SensitivePaths {
        let mut stored = SensitivePaths::new();
        for (place, text) in self.statefiles() {
            // The plan reports a statefile that cannot be read.
            let Ok(state) = State::from_json(text.as_bytes(), &place) else { continue };
            for (address, instance) in state.instances.iter().filter(|(at, _)| at.resource.mode == Mode::Managed) {
                for (_, object) in instance.objects() {
                    let identity = identity(&address.resource.ty, &address.to_string(), &object.attributes);
                    stored.entry(identity).or_default().extend(object.sensitive.iter().cloned());
                }
            }
        }
        stored
    }

    pub(super) async fn schema_of(&self, object: &CloudObject) -> Option<Schema> {
        let folder = Folder::new(Rc::new(MemoryFiles::default()), "/");
        let provider = self.providers.start(&folder, &object.provider, &Default::default()).await.ok()?;
        provider.schema(Mode::Managed, &object.ty).await.ok()?
    }
}

/// What an object in the cloud shares with its record in a statefile, however far the two have drifted.
pub(super) fn identity(ty: &str, address: &str, attributes: &str) -> String {
    #[derive(Default, Deserialize)]
    struct Names {
        id: Option<Str>,
        region: Option<Str>,
    }
    let Names { id, region } = serde_json::from_str(attributes).unwrap_or_default();
    format!("{ty}/{}/{}", region.unwrap_or_default(), id.as_deref().unwrap_or(address))
}
