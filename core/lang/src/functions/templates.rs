//! Rendering a template that arrives as a file or as a string.

use std::cell::Cell;

use yuba_value::{Str, Value, is_identifier};

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};
use super::files::read_text;
use crate::eval::World;
use crate::syntax::{Step, parse_template};
use crate::{Diagnostic, Diagnostics, Scope, Source, Span, evaluate};

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "templatefile",
        doc: "Renders the template in a file with some variables.",
        example: (r#"templatefile("hello.tftpl", { name = "Ada" })"#, r#""Hello, Ada\n""#),
        params: &[Param::string("path").outer_marks(), Param::any("variables")],
        returns: Returns::ANY,
        run: |args| render(args, args.world.folder.display(args.string(0)), read_text(args)?),
    },
    Builtin {
        name: "templatestring",
        doc: "Renders the template in a string with some variables.",
        example: (r#"templatestring("Hello, $${name}", { name = "Ada" })"#, r#""Hello, Ada""#),
        params: &[Param::string("template").outer_marks(), Param::any("variables").outer_marks()],
        returns: Returns::ANY,
        run: |args| render(args, "(template)".into(), args.string(0).into()),
    },
];

/// OpenTofu's own limit.
const DEEPEST: usize = 1024;
/// Each template may nest expressions deeply, so counting templates alone would not protect the stack.
const MOST_STACK_BYTES: usize = 1 << 20;
/// A template that calls itself twice would take for ever to reach the depth limit in every branch.
const MOST_RENDERS: usize = 100_000;

/// Kept since the outermost template began.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    renders: usize,
    stack_start: usize,
}

thread_local! {
    static NESTING: Cell<Nesting> = Cell::default();
}

fn nested(render: impl FnOnce() -> Outcome<Value>) -> Outcome<Value> {
    let before = NESTING.get();
    let stack_here = std::ptr::from_ref(&before).addr();
    let now = if before.depth == 0 { Nesting { stack_start: stack_here, ..Nesting::default() } } else { before };
    if now.depth > DEEPEST || now.renders >= MOST_RENDERS || now.stack_start.abs_diff(stack_here) > MOST_STACK_BYTES {
        NESTING.set(Nesting { renders: MOST_RENDERS, ..now });
        return Err(Failure::past_limit("Templates call one another too deeply or too often.".into()));
    }
    NESTING.set(Nesting { depth: now.depth + 1, renders: now.renders + 1, ..now });
    let result = render();
    NESTING.set(Nesting { depth: now.depth, ..NESTING.get() });
    result
}

fn render(args: &Args, name: String, text: String) -> Outcome<Value> {
    let entries = args[1].entries().ok_or_else(|| args.wrong_type(1, "must be a map or an object"))?;
    if let Some((key, _)) = entries.iter().find(|(key, _)| !is_identifier(key)) {
        return Err(Failure::at(1, "has a key that cannot be the name of a variable").quoting(key));
    }
    let failed = |errors| Failure::new("could not render the template").within(errors);
    nested(|| {
        let template = parse_template(&Source::new(name, text)).map_err(failed)?;
        let scope = Variables { values: &args[1], world: args.world };
        // A missing variable is an error even in a branch that is not taken.
        let mut missing = Diagnostics::default();
        template.visit_references(&mut |name, span, _| drop(missing.keep(scope.lookup(name, span, &[]))));
        missing.or_ok(()).and_then(|()| evaluate(&template, &scope)).map_err(failed)
    })
}

/// All that a template sees: its variables and the built-in functions.
struct Variables<'a> {
    values: &'a Value,
    world: &'a World<'a>,
}

impl Scope for Variables<'_> {
    fn lookup(&self, root: &str, span: &Span, _: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let value = self.values.get(root).ok_or_else(|| {
            let names = self.values.entries().unwrap_or_default().iter().map(|(name, _)| Str::as_str(name));
            Diagnostic::error("Unknown template variable")
                .at(span)
                .detail(format!("The call gives the template no variable named `{root}`."))
                .help("Add it to the second argument, or write `$${` for a literal `${`.")
                .suggest(root, names)
        })?;
        Ok((value.clone(), 0))
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(self.world)
    }
}
