//! Evaluates a Terragrunt file with its includes, in Terragrunt's order: includes, locals, dependencies, the rest.

use std::collections::BTreeMap;
use std::rc::Rc;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use yuba_lang::syntax::{Attribute, Block, Body, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, FileKind, Folder, evaluate};
use yuba_value::{Origin, Str, Type, Value};

use super::scope::FileScope;
use super::settings::{Located, Settings, Strategy, merge_dependencies};
use super::shape::label;
use super::{Need, Session, Upstream, mocks, paths};

/// How many files may be inside `read_terragrunt_config` at once.
const DEEPEST_READ: usize = 8;

struct Include {
    name: Str,
    home: Folder,
    body: Rc<Body>,
    is_exposed: bool,
    strategy: Strategy,
}

impl Session<'_> {
    /// The settings of the file at `path`, merged with those that it includes.
    pub(super) fn document(&self, path: &str) -> Result<Settings, Diagnostics> {
        let (body, home) = (self.body(path)?, self.home_of(path));
        let folder = home.path.clone();
        let mut scope = FileScope::new(self, &folder, &home);
        let includes = blocks(&body, "include").map(|block| self.include(block, &scope));
        let includes = includes.collect::<Result<Vec<_>, _>>()?;
        scope.includes = includes.iter().map(|include| (include.name.clone(), include.home.path.clone())).collect();

        let mut parents = Vec::new();
        for include in &includes {
            let mut above = FileScope::new(self, &folder, &include.home);
            above.includes = vec![(include.name.clone(), include.home.path.clone())];
            let head = head_of(&include.body, &mut above)?;
            if include.is_exposed {
                // Only its locals are certain so far: the rest may need a dependency that the including file declares.
                above.dependencies = self.with_outputs(&head.dependency, &folder, &mut Vec::new()).ok();
                let early = rest_of(&include.body, &above, head.clone()).unwrap_or_else(|_| head.clone());
                scope.exposed.insert(include.name.clone(), as_value(&early, above.dependencies.as_ref()));
            }
            parents.push((include, above, head));
        }

        let mut head = head_of(&body, &mut scope)?;
        for (include, _, inherited) in parents.iter().rev() {
            merge_dependencies(&mut head.dependency, &inherited.dependency, include.strategy);
        }
        let dependencies = self.with_outputs(&head.dependency, &folder, &mut self.needs.borrow_mut())?;

        let mut inherited = Vec::new();
        for (include, mut above, head) in parents {
            let mut visible = dependencies.clone();
            if include.strategy == Strategy::NoMerge {
                visible.extend(self.with_outputs(&head.dependency, &folder, &mut self.needs.borrow_mut())?);
            }
            above.dependencies = Some(visible);
            let settings = rest_of(&include.body, &above, head)?;
            if include.is_exposed {
                scope.exposed.insert(include.name.clone(), as_value(&settings, above.dependencies.as_ref()));
            }
            inherited.push((settings, include.strategy));
        }
        scope.dependencies = Some(dependencies);
        let mut settings = rest_of(&body, &scope, head)?;
        for (parent, strategy) in inherited.into_iter().rev() {
            settings.inherit(parent, strategy)?;
        }
        for listed in &settings.dependencies {
            for path in listed.as_type("paths", &Type::list(Type::String))?.items().unwrap_or_default() {
                let path = listed.with(path.clone().with_marks(listed.value.marks())).text("paths")?;
                self.needs.borrow_mut().push(self.need(&folder, &path, listed));
            }
        }
        Ok(settings)
    }

    /// `read_terragrunt_config`
    pub(super) fn config(&self, path: &str) -> Result<Value, Diagnostics> {
        let refuse = |detail: String| Diagnostic::error("Terragrunt files read each other").detail(detail).into();
        let depth = self.configs.borrow().values().filter(|answer| answer.is_none()).count();
        match self.configs.borrow().get(path) {
            Some(Some(answer)) => return answer.clone(),
            Some(None) => return Err(refuse(format!("{} is needed in order to read itself.", self.name_of(path)))),
            None if depth >= DEEPEST_READ => {
                return Err(refuse(format!("`read_terragrunt_config` may nest at most {DEEPEST_READ} files deep.")));
            }
            None => {}
        }
        self.configs.borrow_mut().insert(path.into(), None);
        let answer = self.document(path).and_then(|settings| {
            let dependencies = self.with_outputs(&settings.dependency, &paths::parent(path), &mut Vec::new())?;
            Ok(as_value(&settings, Some(&dependencies)))
        });
        self.configs.borrow_mut().insert(path.into(), Some(answer.clone()));
        answer
    }

    fn include(&self, block: &Block, scope: &FileScope) -> Result<Include, Diagnostics> {
        let arguments = arguments_of(block, scope)?;
        let path = paths::join(&scope.folder, &arguments.require("path")?.text("path")?);
        if self.reader.stack.kind(&path) != Some(FileKind::File) {
            let detail = format!("There is no file {}.", self.name_of(&path));
            return Err(Diagnostic::error("Included file not found").at(&block.header).detail(detail).into());
        }
        let body = self.body(&path)?;
        if let Some(nested) = blocks(&body, "include").next() {
            return Err(Diagnostic::error("Nested include")
                .at(&nested.header)
                .label(&block.header, "included here")
                .detail("A file that is included cannot include another.")
                .help("Give the unit an `include` block for each file, or use `read_terragrunt_config`.")
                .into());
        }
        let words = ["shallow", "deep", "no_merge"];
        let strategy = arguments.get("merge_strategy").map(|_| arguments.choice("merge_strategy", &words));
        let strategy = match strategy.transpose()?.as_deref() {
            Some("deep") => Strategy::Deep,
            Some("no_merge") => Strategy::NoMerge,
            _ => Strategy::Shallow,
        };
        let is_exposed = arguments.flag("expose")? == Some(true);
        Ok(Include { name: label(block).into(), home: self.home_of(&path), body, is_exposed, strategy })
    }

    fn home_of(&self, file: &str) -> Folder {
        self.reader.stack.join(&self.name_of(&paths::parent(file)))
    }

    /// Each dependency as expressions see it. One that is disabled or skips its outputs has only its mocks.
    fn with_outputs(
        &self,
        declared: &BTreeMap<Str, Located>,
        folder: &str,
        needs: &mut Vec<Need>,
    ) -> Result<BTreeMap<Str, Value>, Diagnostic> {
        let resolve = |(name, block): (&Str, &Located)| {
            let path = block.require("config_path")?;
            let outputs = if block.flag("enabled")? == Some(false) {
                mocks::when_disabled(block)?
            } else {
                let need = self.need(folder, &path.text("config_path")?, block);
                let given = self.outputs.get(&need.unit);
                needs.push(need);
                match (block.flag("skip_outputs")?, given) {
                    (Some(true), _) => mocks::when_skipped(block, self.reader.upstream)?,
                    (_, Some(outputs)) => mocks::over(block, outputs, self.reader.upstream)?,
                    (_, None) => Value::unknown(Type::Any, Origin::default()),
                }
            };
            let fields = [("config_path", path.value), ("name", name.as_str().into()), ("outputs", outputs)];
            Ok((name.clone(), object(fields)))
        };
        declared.iter().map(resolve).collect()
    }

    fn need(&self, folder: &str, path: &str, at: &Located) -> Need {
        let path = paths::join(folder, path);
        let unit = if path.rsplit('/').next() == Some(super::FILE_NAME) { paths::parent(&path) } else { path };
        Need { unit: self.name_of(&unit).into(), span: at.span.clone() }
    }
}

fn blocks<'a>(body: &'a Body, kind: &'a str) -> impl Iterator<Item = &'a Block> {
    body.blocks.iter().filter(move |block| block.kind.text == kind)
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::object(fields.map(|(name, value)| (name.into(), value)))
}

/// Mock outputs that cannot be evaluated are left out, unless the plan is to show what Terragrunt makes of them.
fn arguments_of(block: &Block, scope: &FileScope) -> Result<Located, Diagnostics> {
    let mut problems = Diagnostics::default();
    let value = Value::object(block.body.attributes.iter().filter_map(|argument| {
        let (name, value) = (&argument.name.text, evaluate(&argument.value, scope));
        let is_spare = name == "mock_outputs" && scope.session.reader.upstream == Upstream::Planned;
        Some((name.clone(), if is_spare { value.ok() } else { problems.keep(value) }?))
    }));
    problems.or_ok(Located { value, span: block.header.clone() })
}

/// `None` when the argument is left out or null.
fn argument(body: &Body, name: &str, scope: &FileScope) -> Result<Option<Located>, Diagnostics> {
    let Some(argument) = body.attribute(name) else { return Ok(None) };
    let value = evaluate(&argument.value, scope)?;
    Ok((!value.is_null()).then(|| Located { value, span: argument.name.span.clone() }))
}

/// The locals and the `dependency` blocks: all that comes before any outputs are read.
fn head_of(body: &Body, scope: &mut FileScope) -> Result<Settings, Diagnostics> {
    let locals: Vec<_> = blocks(body, "locals").flat_map(|block| &block.body.attributes).collect();
    for local in in_order(&locals)? {
        let value = evaluate(&local.value, scope)?;
        scope.locals.insert(local.name.text.clone(), value);
    }
    let declared = blocks(body, "dependency").map(|block| Ok((label(block).into(), arguments_of(block, scope)?)));
    let dependency = declared.collect::<Result<_, Diagnostics>>()?;
    Ok(Settings { locals: scope.locals.clone(), dependency, ..Settings::default() })
}

/// Each local after those that it refers to.
fn in_order<'a>(locals: &[&'a Attribute]) -> Result<Vec<&'a Attribute>, Diagnostic> {
    let mut graph = DiGraph::<&Attribute, ()>::new();
    let nodes: BTreeMap<&str, NodeIndex> =
        locals.iter().map(|local| (local.name.text.as_str(), graph.add_node(local))).collect();
    for &node in nodes.values() {
        let local = graph[node];
        local.value.visit_references(&mut |root, _, steps| {
            let name = steps.first().filter(|_| root == "local").and_then(|step| step_name(&step.kind));
            if let Some(&used) = name.and_then(|name| nodes.get(name.as_str())) {
                graph.add_edge(used, node, ());
            }
        });
    }
    let order = toposort(&graph, None).map_err(|cycle| {
        let name = &graph[cycle.node_id()].name;
        let detail = format!("`local.{}` depends on itself, directly or through other locals.", name.text);
        Diagnostic::error("Cycle between locals").at(&name.span).detail(detail)
    })?;
    Ok(order.into_iter().map(|node| graph[node]).collect())
}

/// The name in `.name` or `["name"]`.
pub(super) fn step_name(step: &StepKind) -> Option<Str> {
    match step {
        StepKind::Attribute(name) => Some(name.clone()),
        StepKind::Index(key) => evaluate(key, &yuba_lang::eval::Constant).ok()?.as_str().cloned(),
        StepKind::Splat(_) => None,
    }
}

fn rest_of(body: &Body, scope: &FileScope, mut settings: Settings) -> Result<Settings, Diagnostics> {
    let object_argument = |name| -> Result<_, Diagnostics> {
        Ok(argument(body, name, scope)?.map(|value| value.expect_object(name)).transpose()?)
    };
    settings.inputs = object_argument("inputs")?;
    settings.remote_state = object_argument("remote_state")?;
    if let Some(all) = object_argument("generate")? {
        for (name, _) in all.value.entries().unwrap_or_default() {
            settings.generate.insert(name.clone(), all.require(name)?.expect_object(name)?);
        }
        if !all.value.is_known() {
            settings.generate.insert(Str::new(), all);
        }
    }
    for block in &body.blocks {
        match block.kind.text.as_str() {
            "terraform" => settings.source = argument(&block.body, "source", scope)?,
            "dependencies" => settings.dependencies.push(arguments_of(block, scope)?.require("paths")?),
            "remote_state" => settings.remote_state = Some(arguments_of(block, scope)?),
            "generate" => drop(settings.generate.insert(label(block).into(), arguments_of(block, scope)?)),
            _ => {}
        }
    }
    Ok(settings)
}

/// A file as `include.NAME` and `read_terragrunt_config` show it.
fn as_value(settings: &Settings, dependencies: Option<&BTreeMap<Str, Value>>) -> Value {
    let or_null = |value: Option<Value>| value.unwrap_or_else(|| Value::null(Type::Any));
    let value_of = |setting: &Option<Located>| setting.as_ref().map(|setting| setting.value.clone());
    let listed = settings.dependencies.iter().flat_map(|paths| paths.value.items().unwrap_or_default());
    let listed = object([("paths", Value::tuple(listed.cloned()))]);
    object([
        ("locals", Value::object(settings.locals.clone())),
        ("inputs", or_null(value_of(&settings.inputs))),
        ("remote_state", or_null(value_of(&settings.remote_state))),
        ("terraform", or_null(value_of(&settings.source).map(|source| object([("source", source)])))),
        ("generate", Value::object(settings.generate.iter().map(|(name, block)| (name.clone(), block.value.clone())))),
        ("dependency", Value::object(dependencies.cloned().unwrap_or_default())),
        ("dependencies", or_null((!settings.dependencies.is_empty()).then_some(listed))),
    ])
}
