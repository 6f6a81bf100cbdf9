//! Finds an object that exists: for a refresh or an import.

use yuba_engine::provider::{Problem, Remote};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value, json};

use super::objects::{decode, key, key_of};
use super::work::Work;
use crate::CloudObject;
use crate::behaviour::{self, Call, Draft};

/// What else real providers take as an import id, best first.
const OTHER_NAMES: [&str; 3] = ["id", "arn", "name"];

impl Work<'_> {
    pub fn read(&self, prior: &Remote) -> Result<Remote, Problem> {
        let (block, provider) = (&self.model.schema.block, self.provider);
        let gone = Value::null(block.ty().clone());
        let key = key(&self.address.resource.ty, &prior.value, &prior.private);
        let value = match provider.cloud.borrow_mut().visit(&key, &provider.unit, self.address) {
            Some(object) => decode(block, &object.attributes)?,
            None => return Ok(gone.into()),
        };
        let has_expired = |call: &Call| self.behaviours.iter().any(|own| own.has_expired(call, &value));
        if self.with_call(&gone, &prior.value, self.seed(), has_expired) {
            provider.cloud.borrow_mut().drop_expired(&key);
            return Ok(gone.into());
        }
        Ok(Remote { value: self.reported(value, &prior.value), private: prior.private.clone() })
    }

    fn reported(&self, found: Value, prior: &Value) -> Value {
        let mut draft = Draft(found);
        self.with_call(&Value::null(prior.ty()), prior, self.seed(), |call| {
            self.behaviours.iter().for_each(|own| own.read(call, &mut draft));
        });
        draft.0
    }

    pub fn import(&self, id: &str) -> Result<Remote, Problem> {
        let block = &self.model.schema.block;
        let (mut draft, nothing) = (Draft(decode(block, "{}")?), Value::null(block.ty().clone()));
        let made = self.with_call(&nothing, &nothing, self.seed(), |call| {
            self.behaviours.iter().find_map(|own| own.import(call, id, &mut draft))
        });
        match made {
            Some(made) => made.and_then(|()| self.adopt(id, draft.0)),
            None => self.look_up(id).map(|found| Remote { value: self.reported(found.value, &nothing), ..found }),
        }
    }

    /// An object that its import id describes is taken to have been in the cloud all along.
    fn adopt(&self, id: &str, value: Value) -> Result<Remote, Problem> {
        let private = Vec::from(self.seed().of(id).hex(16));
        let (key, nothing) = (key(&self.address.resource.ty, &value, &private), Value::null(value.ty()));
        self.store(&nothing, &nothing, Some(&key), self.blank_object(0), Remote { value, private })
    }

    /// In the provider's region, unless the id ends in `@REGION`.
    fn look_up(&self, id: &str) -> Result<Remote, Problem> {
        let (ty, block) = (&self.address.resource.ty, &self.model.schema.block);
        let (config, cloud) = (self.provider.config.borrow(), self.provider.cloud.borrow());
        let home = behaviour::account(&self.provider.pack.source, &config, &config).region;
        let places = [(id, home.as_str()), (id, "")].into_iter().chain(id.rsplit_once('@'));
        let remote = |region: &str, found: &str, object: &CloudObject| -> Result<Remote, Problem> {
            let value = decode(block, &object.attributes)?;
            let made_up = found.strip_prefix(key_of(ty, region, "").as_str()).filter(|_| key(ty, &value, &[]) != found);
            Ok(Remote { private: made_up.unwrap_or_default().into(), value })
        };
        for (id, region) in places.clone() {
            let key = key_of(ty, region, id);
            if let Some(object) = cloud.get(&key) {
                return remote(region, &key, object);
            }
        }
        for (id, region) in places {
            let prefix = key_of(ty, region, "");
            let there = cloud.objects_of(ty).filter(|(key, _)| key.starts_with(prefix.as_str()));
            let mut named = there.filter(|(_, object)| is_named(object, id));
            if let Some((key, object)) = named.next() {
                return remote(region, key, object);
            }
        }
        let ids = Vec::from_iter(cloud.objects_of(ty).filter_map(|(key, _)| key.splitn(3, '/').nth(2).map(Str::from)));
        let help = match ids.first() {
            Some(first) => format!("An object's `id`, `arn` or `name` finds it. One has the id {first:?}."),
            None => "An object exists once an apply has created it.".into(),
        };
        Err(Diagnostic::error("Nothing to import")
            .detail(format!("The simulated cloud has no {ty} with the id {id:?}."))
            .help(help)
            .suggest(id, &ids)
            .into())
    }
}

/// An object with none of the usual names goes by any of its strings.
fn is_named(object: &CloudObject, id: &str) -> bool {
    let Ok(value) = json::decode_implied(&object.attributes) else { return false };
    let is_id = |value: &Value| !id.is_empty() && value.as_str().is_some_and(|text| text == id);
    match value.get("id").and_then(Value::as_str) {
        Some(_) => OTHER_NAMES.iter().filter_map(|name| value.get(name)).any(is_id),
        None => value.entries().unwrap_or_default().iter().any(|(name, value)| name != "region" && is_id(value)),
    }
}
