//! Reads a root module and follows its module calls.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yuba_lang::eval::World;
use yuba_lang::syntax::{Expr, ExprKind};
use yuba_lang::{Diagnostic, Diagnostics, Folder, Scope, clean_path, evaluate};
use yuba_value::{Marks, Str, Type, Value, convert};

use super::backend::evaluate_block;
use super::early::{Caller, Early};
use super::files::{self, Recorder};
use super::reader::unexpected_argument;
use super::remote::{Manifest, not_installed};
use super::{Call, Config, Module, ModuleNode, VersionConstraints, module, policies, providers, shorthand};
use crate::inputs::Given;
use crate::walk::expansion::each_instances;
use crate::{Context, Inputs, Key, ModuleAddr, Plan, Proposals, ProviderSource};

const DEEPEST_MODULE: usize = 64;
const MOST_MODULE_CALLS: usize = 100_000;

/// Always gives a configuration. One that has errors cannot be planned.
pub fn load(context: &Context, inputs: &Inputs) -> (Config, Diagnostics) {
    // Variable files are read outside the recording: they may hold ephemeral values.
    load_with(context, &|module| inputs.collect(context, module).0)
}

impl Plan {
    /// The configuration that this plan was made from, whatever the folder holds now.
    /// Its backend may lack credentials: to open the store, see [`Plan::backend_now`].
    pub fn config(&self, context: &Context) -> Result<Config, Diagnostics> {
        self.config_with(context, &BTreeMap::new())
    }

    /// `fresh` may give the variables that only the backend uses.
    pub(crate) fn config_with(&self, context: &Context, fresh: &BTreeMap<Str, Given>) -> Result<Config, Diagnostics> {
        let folder =
            Folder { files: Rc::new(self.sources.clone()), path: self.root.clone(), label: self.label.clone() };
        let (workspace, proposals) = (self.workspace.clone(), self.proposals.clone());
        let context = Context { folder, workspace, proposals, ..context.clone() };
        let mut given = self.given();
        given.extend(self.backend_variables.iter().filter_map(|name| Some((name.clone(), fresh.get(name)?.clone()))));
        let (mut config, report) = load_with(&context, &|_| given.clone());
        if self.backend_variables.iter().any(|name| !fresh.contains_key(name)) {
            config.has_errors = report.iter().any(|found| found.is_error() && found.summary != "Invalid backend");
        }
        if config.has_errors { Err(report) } else { Ok(config) }
    }
}

fn load_with(context: &Context, given: &dyn Fn(&Module) -> BTreeMap<Str, Given>) -> (Config, Diagnostics) {
    let recorder = Rc::new(Recorder { files: context.folder.files.clone(), seen: RefCell::default() });
    let folder = Folder { files: recorder.clone(), ..context.folder.clone() };
    let mut loader = Loader::new(context, &folder);
    let entries = folder.list(".").unwrap_or_default();
    let root = loader.read(".", &entries);
    let policies = policies::read(&folder, &entries, &mut loader.report);
    let values = OnceCell::new();
    let value_of = |name: &Str| values.get_or_init(|| given(&root)).get(name).cloned();
    let world = World { folder: &folder, machine: &*context.machine, planned_at: None, is_applying: false };
    let (dot, depth) = (Str::from("."), Cell::new(0));
    let (caller, locals) = (Caller::Root(&value_of), RefCell::default());
    let early = Early { context, world: &world, module: &root, folder: &dot, caller, locals, depth: &depth };
    loader.add(ModuleNode::new(ModuleAddr::default(), dot.clone(), root.clone(), None), &early);
    let backend = root.backend.as_ref().and_then(|block| loader.report.keep(evaluate_block(block, &root, &early)));

    let Loader { mut modules, mut report, .. } = loader;
    if modules.len() >= MOST_MODULE_CALLS && report.has_errors() {
        modules = first_calls(modules);
    }
    report.extend(root.backend.as_ref().and_then(|it| super::store_plugins::switched_off(it, &context.proposals)));
    let required_providers = required_providers(&modules);
    let (backend, sources) = (backend.unwrap_or_default(), recorder.seen.take());
    let mut config = Config { modules, backend, required_providers, has_errors: false, policies, sources };
    for index in 0..config.modules.len() {
        providers::check_passing(&config, index, &mut report);
    }
    config.has_errors = report.has_errors();
    (config, report.tidy())
}

/// Only the first call of each folder. Even a configuration with errors is drawn, and all its calls would take minutes.
fn first_calls(modules: Vec<ModuleNode>) -> Vec<ModuleNode> {
    let (mut kept, mut folders, mut new_index) = (Vec::<ModuleNode>::new(), BTreeSet::new(), BTreeMap::new());
    for (index, node) in modules.into_iter().enumerate() {
        let parent: Option<usize> = node.parent.and_then(|parent| new_index.get(&parent).copied());
        if parent.is_some() == node.parent.is_some() && folders.insert(node.folder.clone()) {
            let own = kept.len();
            if let Some((parent, step)) = parent.zip(node.path.steps().last()) {
                kept[parent].children.insert(step.name.clone(), own);
            }
            new_index.insert(index, own);
            kept.push(ModuleNode { parent, children: Default::default(), ..node });
        }
    }
    kept
}

struct Loader<'a> {
    context: &'a Context,
    folder: &'a Folder,
    modules: Vec<ModuleNode>,
    /// By folder, so that a module that is called many times is read once.
    decoded: BTreeMap<Str, Rc<Module>>,
    installed: OnceCell<Manifest>,
    report: Diagnostics,
}

impl<'a> Loader<'a> {
    fn new(context: &'a Context, folder: &'a Folder) -> Loader<'a> {
        let (modules, decoded, installed, report) = Default::default();
        Loader { context, folder, modules, decoded, installed, report }
    }

    fn read(&mut self, path: &str, entries: &[yuba_lang::Entry]) -> Rc<Module> {
        let mut report = Diagnostics::default();
        let files = files::read_module(&self.folder.join(path), entries, &mut report);
        // After a syntax error, blocks are missing or cut short, and complaints about them would only mislead.
        let mut ignored = Diagnostics::default();
        let is_broken = report.has_errors();
        let mut module = module::decode(&files, if is_broken { &mut ignored } else { &mut report });
        module.is_empty = files.primary.is_empty();
        module.is_broken = report.has_errors();
        self.report.extend(report);
        self.decoded.entry(path.into()).or_insert(Rc::new(module)).clone()
    }

    fn add(&mut self, mut node: ModuleNode, early: &Early) {
        for (name, block) in &early.module.providers {
            let instances = block.for_each.as_ref().map(|expr| each_instances(expr, early));
            node.provider_instances.extend(instances.and_then(|found| Some((name.clone(), self.report.keep(found)?))));
        }
        let index = self.modules.len();
        self.modules.push(node);
        for (name, call) in &early.module.calls {
            let child = match self.follow(index, name, call, early) {
                Ok(child) => child,
                // A computed source may have failed only because some other block could not be read.
                Err(_) if early.module.is_broken && !is_literal(&call.source) => continue,
                Err(errors) => {
                    self.report.extend(errors);
                    continue;
                }
            };
            let (module, folder) = (child.module.clone(), child.folder.clone());
            check_arguments(call, &child, &self.context.proposals, &mut self.report);
            let child_index = self.modules.len();
            self.modules[index].children.insert(name.clone(), child_index);
            let (caller, locals) = (Caller::Module(early, call), RefCell::default());
            self.add(child, &Early { module: &module, folder: &folder, caller, locals, ..*early });
        }
    }

    fn follow(&mut self, parent: usize, name: &Str, call: &Call, early: &Early) -> Result<ModuleNode, Diagnostics> {
        let fail = |summary, detail: String| Diagnostic::error(summary).at(&call.span).detail(detail);
        let path = self.modules[parent].path.child(name.clone(), Key::Single);
        let source = early_text(&call.source, early)?.unwrap_or_default();
        let version = call.version.as_ref().map(|expr| early_text(expr, early)).transpose()?.flatten();
        let folder = match source.replace("\\", "/") {
            local if local.starts_with("./") || local.starts_with("../") || matches!(&*local, "." | "..") => {
                if let (Some(expr), Some(_)) = (&call.version, &version) {
                    let detail = "Only a module from a registry has versions.".into();
                    return Err(fail("Invalid module version", detail)
                        .at(&call.source.span)
                        .label(&expr.span, "remove this")
                        .into());
                }
                clean_path(&format!("{}/{local}", early.folder))
            }
            _ => self
                .installed(&path, (early.folder, &source), version.as_ref())
                .map_err(|error| error.at(&call.span))?,
        };
        let mut callers = std::iter::successors(Some(parent), |&index| self.modules[index].parent);

        if is_literal(&call.source) && callers.any(|index| self.modules[index].folder == folder) {
            return Err(fail("Module calls itself", format!("`{source}` leads back to a module that calls it.")).into());
        }
        if path.steps().len() > DEEPEST_MODULE || self.modules.len() >= MOST_MODULE_CALLS {
            let detail = format!("Modules may nest {DEEPEST_MODULE} deep, with {MOST_MODULE_CALLS} calls in all.");
            return Err(fail("Too many modules", detail).into());
        }
        let module = match self.decoded.get(folder.as_str()) {
            Some(module) => module.clone(),
            None => {
                let entries = self.folder.list(&folder).map_err(|error| {
                    let detail = match error.kind() {
                        std::io::ErrorKind::NotFound => {
                            format!("There is no folder `{}`.", self.folder.display(&folder))
                        }
                        _ => format!("The folder `{}` cannot be read: {error}.", self.folder.display(&folder)),
                    };
                    fail("Module not found", detail).help("A local `source` starts from the calling module's folder.")
                })?;
                policies::warn_of_unread(&self.folder.join(&folder), &entries, &mut self.report);
                self.read(&folder, &entries)
            }
        };
        if let Some(import) = module.imports.first() {
            let detail = "Only the root module may hold `import` blocks.".into();
            self.report.push(fail("Invalid import", detail).at(&import.span));
        }
        let node = ModuleNode::new(path, folder.into(), module, Some(parent));
        Ok(ModuleNode { source, version: version.unwrap_or_default(), ..node })
    }

    /// The folder where `tofu init` put a remote module.
    fn installed(
        &self,
        path: &ModuleAddr,
        (from, source): (&str, &str),
        version: Option<&Str>,
    ) -> Result<String, Diagnostic> {
        let manifest = self.installed.get_or_init(|| Manifest::read(self.context, self.folder));
        let key = path.steps().iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(".");
        let wanted: VersionConstraints = version.map(|text| text.parse()).transpose()?.unwrap_or_default();
        match manifest.folder(&key, source, &wanted) {
            Ok(folder) if self.folder.list(&folder).is_err() => Err(not_installed(source)),
            Err(_) if !source.starts_with('/') && self.folder.kind(&format!("{from}/{source}")).is_some() => {
                Err(Diagnostic::error("Invalid module source")
                    .detail("A source is a local path only if it starts with `./` or `../`.")
                    .help(format!("Did you mean `./{source}`?")))
            }
            found => found,
        }
    }
}

impl ModuleNode {
    fn new(path: ModuleAddr, folder: Str, module: Rc<Module>, parent: Option<usize>) -> ModuleNode {
        let (source, version, children, provider_instances) = Default::default();
        ModuleNode { path, folder, source, version, module, parent, children, provider_instances }
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_))
}

fn early_text(expr: &Expr, scope: &dyn Scope) -> Result<Option<Str>, Diagnostics> {
    let value = convert(&evaluate(expr, scope)?, &Type::String).ok();
    let is_open = |value: &Value| value.is_known() && !value.marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL);
    let value = value.filter(is_open).ok_or_else(|| {
        let detail = "A string is needed that is known before planning, and is neither sensitive nor ephemeral.";
        Diagnostic::error("Invalid module source").at(&expr.span).detail(detail)
    })?;
    Ok(value.as_str().cloned())
}

fn check_arguments(call: &Call, child: &ModuleNode, proposals: &Proposals, report: &mut Diagnostics) {
    if child.module.is_broken {
        return;
    }
    let variables = &child.module.variables;
    let owner = format!("The module `{}`", child.source);
    let shorthands: Vec<_> = call.shorthands(&child.module).into_iter().map(|reading| &reading.name).collect();
    report.extend(shorthand::check(&shorthands, &call.repetition, &owner, proposals));
    let is_stray = |name: &Str| !variables.contains_key(name) && shorthands.iter().all(|short| short.text != *name);
    for argument in call.arguments.values().filter(|argument| is_stray(&argument.name.text)) {
        let names: Vec<_> = variables.keys().map(Str::as_str).collect();
        report.push(unexpected_argument(&argument.name, &owner, &names, &[]));
    }
    for (name, variable) in variables.iter().filter(|(n, v)| v.default.is_none() && !call.arguments.contains_key(*n)) {
        report.push(super::reader::missing_argument(name, &call.span).label(&variable.span, "has no default"));
    }
}

fn required_providers(modules: &[ModuleNode]) -> BTreeMap<ProviderSource, VersionConstraints> {
    let mut all = BTreeMap::<_, VersionConstraints>::new();
    for ModuleNode { module, .. } in modules {
        for required in module.required_providers.values() {
            all.entry(required.source.clone()).or_default().add(&required.versions);
        }
        for (name, block) in &module.providers {
            all.entry(module.provider_source(&name.local)).or_default().add(&block.versions);
        }
        let used: std::collections::BTreeSet<_> = module.resources.values().map(|r| &r.provider.name.local).collect();
        for local in used {
            all.entry(module.provider_source(local)).or_default();
        }
    }
    all.retain(|source, _| !source.is_builtin());
    all
}
