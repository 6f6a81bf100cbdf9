//! Takes over real statefiles. Their objects are put into the cloud, or a plan would find them all deleted.

use std::collections::BTreeMap;

use serde::Deserialize;
use yuba_engine::{Action, InstanceAddr, Mode, Object, PlanOptions, State, stack};
use yuba_lang::{Diagnostic, clean_path};
use yuba_value::{Str, Value};

use super::Sandbox;
use crate::CloudObject;
use crate::cloud::{CloudFile, file_key};
use crate::provider::key_of;
use crate::stores::relative_to;

#[derive(Debug, Default, PartialEq)]
pub struct Adopted {
    pub statefiles: usize,
    pub objects: usize,
    /// A sentence for each statefile or object that was not adopted.
    pub refused: Vec<String>,
}

/// Within the project, the likelier first.
fn statefile_paths(unit: &stack::Found) -> impl Iterator<Item = String> {
    let (folder, backend) = &unit.store;
    let own = backend.config.get("path").and_then(Value::as_str).filter(|_| backend.kind == "local");
    let paths = own.map(|path| folder.absolute(path)).into_iter().chain([format!("{}/terraform.tfstate", unit.path)]);
    paths.map(|path| clean_path(&path).trim_start_matches('/').to_owned()).filter(|path| !path.starts_with("../"))
}

fn place(unit: &str, address: &InstanceAddr) -> String {
    if unit == "." { address.to_string() } else { format!("{unit}:{address}") }
}

/// What a `local_file` wrote is seldom kept with the configuration, so the cloud holds it instead.
fn absent_file(unit: &stack::Found, address: &InstanceAddr, object: &Object) -> Option<CloudFile> {
    #[derive(Deserialize)]
    struct Named {
        filename: String,
    }
    if !matches!(address.resource.ty.as_str(), "local_file" | "local_sensitive_file") {
        return None;
    }
    let Named { filename } = serde_json::from_str(&object.attributes).ok()?;
    let within = relative_to(&unit.folder.path, &unit.folder.absolute(&filename));
    let path = clean_path(&format!("{}/{within}", unit.path));
    unit.folder.kind(&filename).is_none().then_some(CloudFile { path, copy: None, hides: None })
}

impl Sandbox {
    /// `statefiles` are texts by path. A unit takes the one at its `local` backend's path, or else the
    /// `terraform.tfstate` in its folder, whatever its backend.
    pub async fn adopt(&self, mut statefiles: BTreeMap<String, String>) -> Adopted {
        let (context, mut adopted) = (self.context(), Adopted::default());
        for unit in stack::find(&context, &self.inputs()).0 {
            let (folder, backend) = &unit.store;
            let found = statefile_paths(&unit).find_map(|path| statefiles.remove_entry(&path));
            let Some((path, text)) = found else { continue };
            let written = async {
                let mut state = State::from_json(text.as_bytes(), &path)?;
                self.adopt_objects(&unit, &mut state, &mut adopted).await;
                let store = context.stores.open(folder, backend).await?;
                store.write(&context.base.workspace, &state.to_json()?).await
            };
            let written: Result<(), Diagnostic> = written.await;
            match written {
                Ok(()) => adopted.statefiles += 1,
                Err(problem) => {
                    adopted.refused.push(format!("{path} was left out. {}. {}", problem.summary, problem.detail))
                }
            }
        }
        adopted.refused.extend(statefiles.keys().map(|path| format!("{path} belongs to no root module.")));
        self.remember_sensitive_paths();
        for unit in self.plan(&PlanOptions::default()).await.units {
            for gone in unit.plan.drift.iter().filter(|change| change.action == Action::Delete) {
                adopted.objects = adopted.objects.saturating_sub(1);
                let place = place(&unit.path, &gone.address);
                adopted.refused.push(format!("{place} is not found by its simulated provider, and counts as deleted."));
            }
        }
        adopted
    }

    /// The statefile of each unit that has one, at the path from which [`Sandbox::adopt`] takes it.
    pub async fn export(&self) -> Result<BTreeMap<String, String>, Diagnostic> {
        let (context, mut statefiles) = (self.context(), BTreeMap::new());
        for unit in stack::find(&context, &self.inputs()).0 {
            let store = context.stores.open(&unit.store.0, &unit.store.1).await?;
            let stored = store.read(&context.base.workspace).await?;
            let Some((path, bytes)) = statefile_paths(&unit).next().zip(stored) else { continue };
            let mut state = State::from_json(&bytes, &path)?;
            // A real provider fails on the simulated one's private bytes.
            for instance in state.instances.values_mut() {
                instance.current.iter_mut().chain(instance.deposed.values_mut()).for_each(|it| it.private.clear());
            }
            statefiles.insert(path, String::from_utf8_lossy(&state.to_json()?).into());
        }
        Ok(statefiles)
    }

    async fn adopt_objects(&self, found: &stack::Found, state: &mut State, adopted: &mut Adopted) {
        let unit = &found.path;
        for (address, instance) in state.instances.iter_mut().filter(|(at, _)| at.resource.mode == Mode::Managed) {
            // It lives in the statefile alone.
            if address.resource.ty == "terraform_data" {
                adopted.objects += 1;
                continue;
            }
            let blank = CloudObject {
                provider: instance.provider.source.clone(),
                ty: address.resource.ty.clone(),
                unit: unit.clone(),
                address: address.to_string().into(),
                generation: 0,
                attributes: "".into(),
                fingerprints: BTreeMap::new(),
                file: None,
            };
            if self.schema_of(&blank).await.is_none() {
                adopted.refused.push(format!("{} is of a type that no pack has.", place(unit, address)));
                continue;
            }
            for object in instance.current.iter_mut().chain(instance.deposed.values_mut()) {
                let file = absent_file(found, address, object);
                let key = match &file {
                    Some(file) => {
                        object.private = file_key(&file.path).as_bytes().into();
                        file_key(&file.path)
                    }
                    None => self.free_key(unit, address, object),
                };
                self.cloud
                    .borrow_mut()
                    .put(key, CloudObject { attributes: object.attributes.clone(), file, ..blank.clone() });
                adopted.objects += 1;
            }
        }
    }

    /// The real provider's private bytes give way to what the simulated one finds the object by.
    fn free_key(&self, unit: &str, address: &InstanceAddr, object: &mut Object) -> Str {
        #[derive(Default, Deserialize)]
        struct Names {
            id: Option<Str>,
            region: Option<Str>,
        }
        let Names { id, region } = serde_json::from_str(&object.attributes).unwrap_or_default();
        let key = |id: &str| key_of(&address.resource.ty, region.as_deref().unwrap_or_default(), id);
        let cloud = self.cloud();
        if let Some(key) = id.filter(|id| !id.is_empty()).map(|id| key(&id)).filter(|key| cloud.get(key).is_none()) {
            object.private.clear();
            return key;
        }
        let made_up = cloud.seed().of(format!("{unit}:{address}:{}", cloud.objects().count())).hex(16);
        object.private = made_up.as_bytes().into();
        key(&made_up)
    }
}
