//! Reads `goal` blocks, and refuses those that name something which no goal can see.

use std::sync::Arc;

use yuba_lang::syntax::{self, Block, Expr, ExprKind, Step, StepKind};
use yuba_lang::{Diagnostic, Source, Span, functions};

const ARGUMENTS: [&str; 2] = ["condition", "error_message"];

/// What a goal can see: a root, one of its attributes, and the attributes of that one's elements.
const NAMES: [(&str, &str, &[&str]); 20] = [
    ("plan", "errored", &[]),
    ("plan", "errors", &[]),
    ("plan", "warnings", &[]),
    ("plan", "add", &[]),
    ("plan", "change", &[]),
    ("plan", "destroy", &[]),
    ("plan", "changes", &CHANGE),
    ("plan", "outputs", &["value", "known", "sensitive"]),
    ("plan", "deferred", &[]),
    ("plan", "unknown_inputs", &[]),
    ("plan", "policies", &["name", "address", "status"]),
    ("plan", "upstream", &[]),
    ("plan", "proposals", &[]),
    ("state", "resources", &[]),
    ("state", "outputs", &[]),
    ("state", "text", &[]),
    ("state", "locks", &["statefile", "id", "who"]),
    ("cloud", "objects", &["address", "unit", "type", "attributes", "write_only"]),
    ("cloud", "destroyed", &[]),
    ("cloud", "applies", &[]),
];
const CHANGE: [&str; 11] = [
    "address",
    "unit",
    "type",
    "action",
    "actions",
    "before",
    "after",
    "unknown",
    "moved_from",
    "importing",
    "depends_on",
];

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    /// The block's first line.
    pub place: Span,
    pub(super) condition: Arc<Expr>,
    pub(super) message: Arc<Expr>,
}

impl PartialEq for Goal {
    fn eq(&self, other: &Goal) -> bool {
        self.name == other.name
            && self.condition.span.text() == other.condition.span.text()
            && self.message.span.text() == other.message.span.text()
    }
}

pub(super) fn read(section: &Span, goals: &mut Vec<Goal>) -> Result<(), Diagnostic> {
    // Blank lines stand in for what comes before, so that messages give the scenario's own line numbers.
    let padding = "\n".repeat(section.source.position(section.start).line - 1);
    let (body, problems) = syntax::parse_file(&Source::new(section.source.name.clone(), padding + section.text()));
    if let Some(problem) = problems.into_iter().find(Diagnostic::is_error) {
        return Err(problem);
    }
    let arguments = body.attributes.iter().map(|attribute| &attribute.name);
    let others = body.blocks.iter().map(|block| &block.kind).filter(|kind| kind.text != "goal");
    if let Some(stray) = arguments.chain(others).next() {
        return Err(invalid("Only `goal` blocks belong below `$ goals`.", &stray.span));
    }
    for block in &body.blocks {
        let goal = Goal::from_block(block)?;
        if goals.iter().any(|earlier| earlier.name == goal.name) {
            return Err(invalid("An earlier goal has this name.", &goal.place));
        }
        goals.push(goal);
    }
    Ok(())
}

/// What a condition is about, which decides what can be said of it while the plan has errors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    /// The errors, or only the settings of the plan and the locks, which may be their cause.
    Errors,
    /// What the plan would do.
    Changes,
    /// The state and the cloud.
    World,
}

impl Goal {
    pub(super) fn subject(&self) -> Subject {
        let (mut errors, mut settings, mut changes, mut world) = (false, false, false, false);
        self.condition.visit_references(&mut |root, _, steps| match (root, steps.first().and_then(name_in)) {
            ("plan", Some("errored" | "errors")) => errors = true,
            ("plan", Some("upstream" | "proposals")) | ("state", Some("locks")) => settings = true,
            ("plan", _) => changes = true,
            _ => world = true,
        });
        match () {
            () if errors => Subject::Errors,
            () if changes => Subject::Changes,
            () if settings && !world => Subject::Errors,
            () => Subject::World,
        }
    }

    fn from_block(block: &Block) -> Result<Goal, Diagnostic> {
        let [name] = block.labels.as_slice() else {
            return Err(invalid("A goal has one name, as in `goal \"Nothing is destroyed\"`.", &block.header));
        };
        let arguments = block.body.attributes.iter().map(|attribute| &attribute.name);
        let others = arguments.filter(|name| !ARGUMENTS.contains(&name.text.as_str()));
        if let Some(stray) = others.chain(block.body.blocks.iter().map(|inner| &inner.kind)).next() {
            let problem = invalid("A goal takes only the arguments `condition` and `error_message`.", &stray.span);
            return Err(problem.suggest(&stray.text, ARGUMENTS));
        }
        let [condition, message] = ARGUMENTS.map(|name| {
            let missing = || invalid(format!("This goal has no `{name}`."), &block.header);
            let value = &block.body.attribute(name).ok_or_else(missing)?.value;
            first_unknown_name(value).map_or_else(|| Ok(value.clone()), Err)
        });
        Ok(Goal { name: name.text.to_string(), place: block.header.clone(), condition: condition?, message: message? })
    }
}

fn invalid(detail: impl Into<yuba_value::Str>, place: &Span) -> Diagnostic {
    Diagnostic::error("Invalid goal").detail(detail).at(place)
}

/// Found without evaluating, since `try` and `can` would hide a slip.
fn first_unknown_name(expr: &Expr) -> Option<Diagnostic> {
    let mut problems = Vec::new();
    expr.visit_references(&mut |root, span, steps| problems.extend(check_reference(root, span, steps).err()));
    expr.visit_calls(&mut |call| {
        let name = call.name.text.strip_prefix("core::").unwrap_or(&call.name.text);
        let known = || functions::all().map(|function| function.name);
        if !known().any(|known| known == name) {
            problems.push(invalid(format!("There is no function `{name}`."), &call.name.span).suggest(name, known()));
        }
    });
    problems.into_iter().next()
}

fn check_reference(root: &str, span: &Span, steps: &[Step]) -> Result<(), Diagnostic> {
    check_name("A goal", root, span, &["plan", "state", "cloud"])?;
    let Some((first, name)) = steps.first().and_then(|step| Some((step, name_in(step)?))) else { return Ok(()) };
    let members = || NAMES.iter().filter(|(owner, ..)| *owner == root);
    check_name(&format!("`{root}`"), name, &first.span, &members().map(|(_, name, _)| *name).collect::<Vec<_>>())?;
    let fields = members().find(|(_, member, _)| *member == name).map(|(.., fields)| *fields).unwrap_or_default();
    let field = match steps.get(1).map(|step| &step.kind) {
        Some(StepKind::Splat(each)) => each.first(),
        _ => steps.get(2),
    };
    match field.filter(|_| !fields.is_empty()).and_then(|step| Some((step, name_in(step)?))) {
        Some((step, field)) => check_name(&format!("An element of `{root}.{name}`"), field, &step.span, fields),
        None => Ok(()),
    }
}

fn name_in(step: &Step) -> Option<&str> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) => key.as_str().map(|key| &key[..]),
        _ => None,
    }
}

fn check_name(owner: &str, name: &str, span: &Span, known: &[&str]) -> Result<(), Diagnostic> {
    if known.contains(&name) {
        return Ok(());
    }
    Err(invalid(format!("{owner} has no `{name}`. It has `{}`.", known.join("`, `")), span).suggest(name, known))
}
