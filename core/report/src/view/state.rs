//! What a statefile holds.

use serde::{Deserialize, Serialize};
use yuba_engine::{BlockSchema, Schemas, State};
use yuba_value::Value;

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
    /// The paths of its write-only attributes. A state holds null there, and does not tell whether one was set.
    #[serde(default)]
    pub write_only: Vec<String>,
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
        instances.extend(instance.objects().map(|(deposed, object)| {
            let content = schema.and_then(|schema| Some((object.value(schema).ok()?, &*schema.block)));
            InstanceView {
                address: address.to_string(),
                header: wording::header(&address.resource),
                deposed: deposed.map(|key| key.to_string()),
                is_tainted: object.tainted,
                body: content.as_ref().map(|(value, block)| cursor.body(value, value, Some(block))),
                write_only: content.map(|(value, block)| write_only(&value, block)).unwrap_or_default(),
            }
        }));
    }
    StateView { serial: state.serial, instances, outputs: outputs(state) }
}

fn write_only(value: &Value, block: &BlockSchema) -> Vec<String> {
    let mut paths = Vec::new();
    value.visit(&mut |path, part| {
        let is_write_only = block.attribute_at(path).is_some_and(|attribute| attribute.write_only);
        paths.extend(is_write_only.then(|| path.to_string().trim_start_matches('.').into()));
        block.has_write_only() && !is_write_only && !part.marks().hides_content()
    });
    paths
}

pub fn outputs(state: &State) -> Vec<OutputView> {
    let views = state.outputs.iter().map(|(name, output)| OutputView {
        name: name.to_string(),
        text: if output.sensitive { "<sensitive>".into() } else { super::value(&output.value) },
    });
    views.collect()
}
