//! The names that an expression in a Terragrunt file can use: `local`, `include` and `dependency`.

use std::collections::BTreeMap;

use yuba_lang::eval::World;
use yuba_lang::syntax::{Name, Step};
use yuba_lang::{Diagnostic, Diagnostics, Folder, Scope, Span};
use yuba_value::{Str, Value};

use super::document::step_name;
use super::{Session, Upstream};

pub(super) struct FileScope<'a> {
    pub session: &'a Session<'a>,
    /// `get_terragrunt_dir()`: for an included file, the folder of the file that includes it.
    pub folder: String,
    /// The name and the folder of each included file. An included file sees only itself.
    pub includes: Vec<(Str, String)>,
    pub exposed: BTreeMap<Str, Value>,
    pub locals: BTreeMap<Str, Value>,
    /// `None` until the `dependency` blocks are evaluated.
    pub dependencies: Option<BTreeMap<Str, Value>>,
    world: World<'a>,
}

impl<'a> FileScope<'a> {
    /// `file` and its kin start from `home`, the folder of the file that holds the expression.
    pub fn new(session: &'a Session<'a>, folder: &str, home: &'a Folder) -> FileScope<'a> {
        let machine = &*session.reader.machine;
        let world = World { folder: home, machine, planned_at: Some(machine.now()), is_applying: true };
        let (includes, exposed, locals) = Default::default();
        FileScope { session, folder: folder.into(), includes, exposed, locals, dependencies: None, world }
    }

    fn dependency(&self, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostic> {
        let Some(dependencies) = &self.dependencies else {
            return Err(Diagnostic::error("Dependency used too early")
                .at(span)
                .detail("Includes, locals and `dependency` blocks are evaluated before any outputs are read.")
                .help("Refer to it in `inputs` instead."));
        };
        let (dependency, taken) = member(dependencies, "dependency", span, steps)?;
        if let [name, outputs, output, ..] = steps
            && let [Some(name), Some(part), Some(wanted)] = [name, outputs, output].map(|step| step_name(&step.kind))
            && let Some(outputs) = dependency.get(&part).filter(|_| part == "outputs")
            && let Some(entries) = outputs.entries().filter(|_| outputs.get(&wanted).is_none())
        {
            let (mocks, help) = match self.session.reader.upstream {
                Upstream::Planned => ("mock outputs are not used", "Declare it there, with a value that is not null."),
                _ => ("no mock stands in for it", "Terragrunt's plan fails here too. Plan without `-upstream`."),
            };
            return Err(Diagnostic::error("Unknown output")
                .at(&span.to(&output.span))
                .detail(format!("The dependency \"{name}\" gives no output `{wanted}`, and {mocks}."))
                .help(help)
                .suggest(&wanted, entries.iter().map(|(name, _)| name)));
        }
        Ok((dependency, taken))
    }
}

/// The one of `all` that the first step names, or else all of them.
fn member(all: &BTreeMap<Str, Value>, noun: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostic> {
    let Some((name, step)) = steps.first().and_then(|step| Some((step_name(&step.kind)?, step))) else {
        return Ok((Value::object(all.clone()), 0));
    };
    all.get(&name).map(|value| (value.clone(), 1)).ok_or_else(|| {
        let detail = format!("There is no {noun} named `{name}` here.");
        Diagnostic::error("Unknown name").at(&span.to(&step.span)).detail(detail).suggest(&name, all.keys())
    })
}

impl Scope for FileScope<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        Ok(match (root, self.exposed.get("")) {
            ("local", _) => member(&self.locals, "local", span, steps)?,
            ("dependency", _) => self.dependency(span, steps)?,
            ("include", Some(unnamed)) => (unnamed.clone(), 0),
            ("include", None) => member(&self.exposed, "include with `expose = true`", span, steps)?,
            _ => {
                let detail =
                    format!("A Terragrunt file can refer to `local`, `include` and `dependency`, not `{root}`.");
                let unknown = Diagnostic::error("Unknown name").at(span).detail(detail);
                return Err(unknown.suggest(root, ["local", "include", "dependency"]).into());
            }
        })
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(&self.world)
    }

    fn call(&self, name: &Name, arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        super::functions::call(self, name, arguments)
    }
}
