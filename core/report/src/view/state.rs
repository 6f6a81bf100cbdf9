//! What a statefile holds.

use serde::{Deserialize, Serialize};
use yuba_engine::{Schemas, State};

use super::compare::Cursor;
use super::{Diff, wording};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StateView {
    pub serial: u64,
    pub instances: Vec<InstanceView>,
    pub outputs: Vec<OutputView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstanceView {
    pub address: String,
    /// `resource "aws_vpc" "main"`
    pub header: String,
    pub deposed: Option<String>,
    pub is_tainted: bool,
    /// Unchanged throughout. `None` when no schema fits the object, since only the schema can say what is sensitive.
    pub body: Option<Diff>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputView {
    pub name: String,
    pub text: String,
}

pub fn state(state: &State, schemas: &Schemas) -> StateView {
    let cursor = Cursor::new(&[], &[], &|_| Vec::new());
    let mut instances = Vec::new();
    for (address, instance) in &state.instances {
        let schema = schemas.resource(&instance.provider.source, &address.resource);
        instances.extend(instance.objects().map(|(deposed, object)| InstanceView {
            address: address.to_string(),
            header: wording::header(&address.resource),
            deposed: deposed.map(|key| key.to_string()),
            is_tainted: object.tainted,
            body: schema.and_then(|schema| {
                let value = object.value(schema).ok()?;
                Some(cursor.body(&value, &value, Some(&schema.block)))
            }),
        }));
    }
    StateView { serial: state.serial, instances, outputs: outputs(state) }
}

pub fn outputs(state: &State) -> Vec<OutputView> {
    let views = state.outputs.iter().map(|(name, output)| OutputView {
        name: name.to_string(),
        text: if output.sensitive { "<sensitive>".into() } else { super::value(&output.value) },
    });
    views.collect()
}
