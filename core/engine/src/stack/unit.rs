//! One unit made ready for the engine: its files, inputs, configuration and store.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_lang::{Diagnostic, Diagnostics, FileKind};
use yuba_value::{Marks, Stored, Str, Type, Value};

use super::layout::{Layout, ModuleSource};
use super::terragrunt::{self, Consulted, Outputs, Reader, Reading, Settings};
use super::{Progress, StackContext, UnitEvent, paths};
use crate::{Argument, Backend, Config, Context, Inputs, OwnBackend, StateStore, load};

/// What applying a unit takes beyond its plan.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recipe {
    pub layout: Layout,
    /// What `remote_state` adds to the module's own `backend` block.
    pub backend_arguments: BTreeMap<Str, Stored>,
    /// The outputs of other units, as the plan took them.
    pub upstream: BTreeMap<Str, Stored>,
    /// Some were unknown, so the unit is planned again before it is applied.
    pub has_unknown_inputs: bool,
    /// For working out the unknown inputs as they were written when the plan was made.
    pub consulted: Consulted,
    /// There is nothing to destroy, or an earlier round finished it, so the unit was not planned and is not applied.
    pub is_idle: bool,
    /// The backend's arguments came from Terragrunt files, and were left out when the plan was saved.
    #[serde(default)]
    pub lacks_backend: bool,
    /// It was read from a saved plan.
    #[serde(skip)]
    pub is_restored: bool,
    /// Something in `remote_state` was sensitive. The backend's arguments keep no marks.
    #[serde(skip)]
    pub has_secret_backend: bool,
}

pub struct Unit {
    pub recipe: Recipe,
    /// `None` for a plain root module.
    pub reading: Option<Reading>,
    pub inputs: Inputs,
    pub config: Rc<Config>,
    pub diagnostics: Diagnostics,
    /// Whether the backend, and with it the statefile's place, can be relied on.
    pub has_backend: bool,
    /// Whether its Terragrunt files are free of errors.
    pub has_sound_inputs: bool,
}

impl Unit {
    /// Always gives a unit, with as much of its configuration as can be read.
    pub fn prepare(stack: &StackContext, reader: &Reader, path: &Str, given: &Inputs, outputs: &Outputs) -> Unit {
        let root = &stack.base.folder;
        let is_terragrunt = root.join(path).kind(terragrunt::FILE_NAME) == Some(FileKind::File);
        let reading = is_terragrunt.then(|| reader.read(path, outputs));
        let mut diagnostics = Diagnostics::default();
        let settings =
            reading.as_ref().and_then(|reading| diagnostics.keep(reading.settings.as_ref().map_err(Clone::clone)));

        let source = is_terragrunt.then(|| ModuleSource::own_folder(path));
        let mut layout = Layout { unit: path.clone(), source, ..Layout::default() };
        if let Some(source) = settings.and_then(|settings| settings.source.as_ref()) {
            layout.source = diagnostics.keep(ModuleSource::parse(source, root, path)).or(layout.source);
        }
        let has_module = !diagnostics.has_errors();
        if let Some(settings) = settings {
            layout.generated = settings.generated_files(&layout.folder(root), &mut diagnostics);
        }

        let mut has_sound_inputs = !diagnostics.has_errors();

        let context = stack.context_for(&layout);
        let declared = std::cell::LazyCell::new(|| load(&context, &Inputs::default()).0);
        let inputs = inputs_for(stack, &layout, given, settings, &|| &*declared);
        let (config, problems) = load(&context, &inputs);
        if has_module {
            diagnostics.extend(problems);
        }

        let mut recipe = Recipe { layout, ..Recipe::default() };
        if let Some((backend, block)) = settings.and_then(Settings::partial_backend) {
            if config.root().backend.is_none() || config.backend.kind != backend.kind {
                let detail =
                    format!("The module has no `backend \"{}\" {{}}` block for this to fill in.", backend.kind);
                let help = "Add one, or add `generate = { path = \"backend.tf\", if_exists = \"overwrite\" }` here.";
                diagnostics.push(block.invalid(detail).help(help));
                has_sound_inputs = false;
            }
            recipe.backend_arguments = stored(backend.config.entries().unwrap_or_default().iter().cloned());
        }
        let remote_state = settings.and_then(|settings| settings.remote_state.as_ref());
        recipe.has_secret_backend = remote_state.is_some_and(|block| block.value.deep_marks().hides_content());
        let has_backend = has_module && remote_state.is_none_or(|block| block.value.is_wholly_known());
        Unit { recipe, reading, inputs, config: Rc::new(config), diagnostics, has_backend, has_sound_inputs }
    }

    pub fn path(&self) -> &Str {
        &self.recipe.layout.unit
    }

    pub fn needs(&self) -> &[terragrunt::Need] {
        self.reading.as_ref().map_or(&[], |reading| &reading.needs)
    }

    pub async fn open_store(&self, stack: &StackContext) -> Result<Rc<dyn StateStore>, Diagnostics> {
        let block = self.config.root().backend.as_ref().map(|block| &block.header);
        let opened = stack.stores.open_own(&self.recipe.own_backend(stack, &self.config)).await;
        opened.map_err(|problems| problems.into_iter().map(|problem| problem.or_at(block)).collect())
    }
}

impl Recipe {
    pub fn backend(&self, config: &Config) -> Backend {
        let written = config.backend.config.entries().unwrap_or_default().iter().cloned();
        let added = self.backend_arguments.iter().map(|(name, value)| (name.clone(), value.value()));
        Backend { kind: config.backend.kind.clone(), config: Value::object(written.chain(added)) }
    }

    pub fn own_backend(&self, stack: &StackContext, config: &Config) -> OwnBackend {
        let root = &stack.base.folder;
        OwnBackend {
            home: self.layout.working_folder(root),
            given: self.backend_arguments.iter().map(|(name, value)| (name.clone(), value.value())).collect(),
            ..OwnBackend::new(&root.join(&self.layout.unit), config)
        }
    }
}

/// Outputs and settings are never ephemeral, so nothing is left out.
pub fn stored(values: impl IntoIterator<Item = (Str, Value)>) -> BTreeMap<Str, Stored> {
    values.into_iter().filter_map(|(name, value)| Some((name, Stored::new(value).ok()?))).collect()
}

/// The name in `-var NAME=VALUE` or `-var NAME.ATTR=VALUE`.
pub fn variable_name(argument: &Argument) -> Option<&str> {
    match argument {
        Argument::Variable(text) => text.split_once('=')?.0.split('.').next(),
        Argument::File(_) => None,
    }
}

/// A unit's share of what the stack was given, over its Terragrunt `inputs`.
/// `config` is asked only when the names of the variables matter.
pub fn inputs_for<'a>(
    stack: &StackContext,
    layout: &Layout,
    given: &Inputs,
    settings: Option<&Settings>,
    config: &dyn Fn() -> &'a Config,
) -> Inputs {
    let mut inputs = given.clone();
    let declared = || &config().root().variables;
    inputs.arguments.retain(|argument| variable_name(argument).is_none_or(|name| declared().contains_key(name)));
    inputs.unknown.retain(|unknown| declared().contains_key(crate::inputs::variable_of(unknown)));
    for argument in &mut inputs.arguments {
        if let Argument::File(path) = argument {
            let root = &stack.base.folder;
            *path = paths::relative(&layout.folder(root).path, &root.absolute(path)).into();
        }
    }
    if let Some(all) = settings.and_then(|settings| settings.inputs.as_ref()).map(|inputs| &inputs.value) {
        // The environment, which Terragrunt passes inputs through, keeps no marks.
        let concealed = all.mark_paths(&all.marked_paths(Marks::SENSITIVE), Marks::CONCEALED);
        let all = concealed.without_marks_deep(Marks::SENSITIVE);
        let each = match all.entries() {
            Some(entries) => entries.to_vec(),
            None => declared().keys().map(|name| (name.clone(), Value::unknown(Type::Any, all.origin()))).collect(),
        };
        inputs.provided.extend(each.into_iter().map(|(name, value)| (name, value.with_marks(all.marks()))));
    }
    inputs
}

impl StackContext {
    pub(super) fn context_for(&self, layout: &Layout) -> Context {
        let (unit, listener) = (layout.unit.clone(), self.on_event.clone());
        let on_event = move |event| listener(UnitEvent { unit: unit.clone(), progress: Progress::Instance(event) });
        let inspector = self.base.inspector.clone().map(|inspect| -> crate::Inspector {
            let unit = layout.unit.clone();
            Rc::new(move |inspected| inspect(crate::Inspected { unit: &unit, ..inspected }))
        });
        let folder = layout.folder(&self.base.folder);
        Context { folder, on_event: Rc::new(on_event), inspector, ..self.base.clone() }
    }

    pub(super) fn tell(&self, unit: &Str, progress: Progress) {
        (self.on_event)(UnitEvent { unit: unit.clone(), progress });
    }

    /// Does `work` while holding the lock. A lock that cannot be given back comes beside its result, with its id.
    pub(super) async fn locked<T>(
        &self,
        store: &dyn StateStore,
        workspace: &str,
        operation: &str,
        work: impl Future<Output = T>,
    ) -> Result<(T, Option<(String, Diagnostic)>), Diagnostic> {
        if !self.locks {
            return Ok((work.await, None));
        }
        let id = store.lock(workspace, operation).await?;
        let result = work.await;
        Ok((result, store.unlock(workspace, &id).await.err().map(|failure| (id, failure))))
    }
}
