//! How outputs pass between units, and which variable or data source takes in which.

use std::collections::BTreeSet;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Cause, CauseKind, Origin, Path, PathStep, Str, Type, Value, json};

use super::layout::Layout;
use super::terragrunt::{Outputs, Reader};
use super::unit::Unit;
use super::{Link, Receiver, StackContext};
use crate::{Backend, BlockAddr, Mode, Plan, RemoteStates, ResourceName, State, Stores};

fn upstream_origin(unit: &Str, output: &Str, path: Path) -> Origin {
    let kind = CauseKind::Upstream { unit: unit.clone(), output: output.clone() };
    Origin::new(Cause { kind, path, from_outside: true })
}

/// The outputs of `unit` as others see them: each unknown comes from that output, whatever caused it within the unit.
pub fn published(unit: &Str, outputs: &Value) -> Value {
    outputs.with_origins(&mut |path, unknown| match path.steps() {
        [PathStep::Attribute(output)] if unknown.origin.is_deferred() => {
            let kind = CauseKind::Deferred { unit: unit.clone(), output: output.clone() };
            Origin::new(Cause { kind, path: Path::default(), from_outside: true })
        }
        [PathStep::Attribute(output), rest @ ..] => upstream_origin(unit, output, rest.iter().cloned().collect()),
        _ => unknown.origin.clone(),
    })
}

pub fn output_names(outputs: &Value) -> impl Iterator<Item = &Str> {
    outputs.entries().unwrap_or_default().iter().map(|(name, _)| name)
}

/// Reads the unit once more with every output unknown: the origins of its inputs then tell which output feeds which.
pub fn through_inputs(reader: &Reader, unit: &Unit, upstream: &Outputs) -> BTreeSet<Link> {
    let tracer = |(path, outputs): (&Str, &Value)| {
        let unknown =
            |name: &Str| (name.clone(), Value::unknown(Type::Any, upstream_origin(path, name, Path::default())));
        (path.clone(), Value::object(output_names(outputs).map(unknown)))
    };
    let tracers: Outputs = upstream.iter().map(tracer).collect();
    let inputs = match reader.read(unit.path(), &tracers).settings {
        Ok(settings) => settings.inputs.map_or_else(|| Value::object([]), |inputs| inputs.value),
        Err(_) => Value::null(Type::Any),
    };
    let mut links = BTreeSet::new();
    let Some(inputs) = inputs.entries() else {
        for (path, outputs) in upstream {
            let link = |name: &Str| Link { unit: path.clone(), output: Some(name.clone()), to: None };
            links.extend(output_names(outputs).map(link));
        }
        return links;
    };
    for (name, value) in inputs.iter().filter(|(name, _)| unit.config.root().variables.contains_key(name)) {
        value.visit(&mut |_, part| {
            for cause in part.as_unknown().map_or(&[][..], |unknown| unknown.origin.causes()) {
                if let CauseKind::Upstream { unit, output } = &cause.kind {
                    let to = Some(Receiver::Variable(name.clone()));
                    links.insert(Link { unit: unit.clone(), output: Some(output.clone()), to });
                }
            }
            !part.is_wholly_known()
        });
    }
    links
}

pub fn is_remote_state(resource: &ResourceName) -> bool {
    resource.mode == Mode::Data && resource.ty == "terraform_remote_state"
}

/// A `terraform_remote_state` instance, and the state that it reads.
pub struct Reference {
    pub block: BlockAddr,
    pub backend: Backend,
    pub workspace: Str,
}

/// Those that `state` records, and those that `plan` reads during apply.
pub fn references(state: &State, plan: &Plan) -> Vec<Reference> {
    let recorded = state.instances.iter().filter(|(address, _)| is_remote_state(&address.resource));
    let recorded = recorded.filter_map(|(address, instance)| {
        let attributes = json::decode_implied(&instance.current.as_ref()?.attributes).ok()?;
        // A statefile wraps a value of no fixed type as `{ value, type }`.
        let config = attributes.get("config").and_then(|wrapped| wrapped.get("value")).cloned();
        Some((address, attributes, config))
    });
    let changes = plan.changes.iter().chain(plan.deferred.iter().map(|deferred| &deferred.change));
    let pending = changes.filter(|change| is_remote_state(&change.address.resource)).map(|change| {
        let attributes = change.after.unmark_deep();
        (&change.address, attributes.clone(), attributes.get("config").cloned())
    });
    let reference = |(address, attributes, config): (&crate::InstanceAddr, Value, Option<Value>)| {
        let config = config.filter(|config| !config.is_null()).unwrap_or_else(|| Value::object([]));
        let workspace = attributes.get("workspace").filter(|name| !name.is_null());
        let workspace = workspace.map_or(Some("default".into()), |name| name.as_str().cloned())?;
        let backend = Backend { kind: attributes.get("backend")?.as_str()?.clone(), config };
        backend.config.is_wholly_known().then(|| Reference { block: address.block(), backend, workspace })
    };
    recorded.chain(pending).filter_map(reference).collect()
}

/// Remote states as they were last written, found from where OpenTofu would run the unit.
#[derive(Clone)]
pub struct Written {
    root: Folder,
    layout: Layout,
    stores: Rc<dyn Stores>,
    remote_states: Rc<dyn RemoteStates>,
}

impl Written {
    pub fn new(stack: &StackContext, layout: &Layout) -> Written {
        let (root, remote_states) = (stack.base.folder.clone(), stack.base.remote_states.clone());
        Written { root, layout: layout.clone(), stores: stack.stores.clone(), remote_states }
    }

    pub async fn place(&self, backend: &Backend, workspace: &str) -> Option<String> {
        let store = self.stores.open(&self.layout.store_folder(&self.root, backend), backend).await;
        Some(store.ok()?.place(workspace))
    }
}

#[async_trait(?Send)]
impl RemoteStates for Written {
    async fn outputs(&self, _: &Folder, backend: &Backend, workspace: &str) -> Result<Option<Value>, Diagnostic> {
        self.remote_states.outputs(&self.layout.store_folder(&self.root, backend), backend, workspace).await
    }
}
