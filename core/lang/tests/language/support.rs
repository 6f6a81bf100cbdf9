//! A scope with the names that the recordings use, and a way to show errors.

use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use yuba_lang::eval::{Bindings, Machine, World};
use yuba_lang::syntax::{Step, parse_expression};
use yuba_lang::{Diagnostic, Diagnostics, Entry, FileKind, Files, Folder, Scope, Source, Span, evaluate};
use yuba_value::{Cause, CauseKind, Origin, Path, Str, Type, Value};

/// No files, a stopped clock and no randomness.
struct Empty;

impl Files for Empty {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &str) -> io::Result<Vec<Entry>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, _: &str) -> Option<FileKind> {
        None
    }
}

impl Machine for Empty {
    fn now(&self) -> Duration {
        Duration::from_secs(1_800_000_000)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(7);
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/user".into())
    }

    fn sleep(&self, _: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async {})
    }
}

struct Planning<'a>(World<'a>);

impl Scope for Planning<'_> {
    fn lookup(&self, _: &str, span: &Span, _: &[Step]) -> Result<(Value, usize), Diagnostics> {
        Err(Diagnostic::error("Undeclared name").at(span).into())
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(&self.0)
    }
}

pub fn origin(input: &str) -> Origin {
    Origin::new(Cause { kind: CauseKind::Input(input.into()), path: Path::default(), from_outside: true })
}

/// Evaluates as during a plan.
pub fn run_with(text: &str, names: &[(Str, Value)]) -> Result<Value, Diagnostics> {
    let folder = Folder::new(Rc::new(Empty), "/project");
    let world = World { folder: &folder, machine: &Empty, planned_at: Some(Empty.now()), is_applying: false };
    evaluate(&parse_expression(&Source::new("test.tf", text))?, &Bindings { parent: &Planning(world), names })
}

/// Evaluates with `local.str`, `.num`, `.bool`, `.list` and `.any` unknown, and `local.secret` sensitive.
pub fn run(text: &str) -> Result<Value, Diagnostics> {
    const LOCALS: &str = r#"{
        str = id, num = length(id), bool = id == "x", list = split(",", id), any = jsondecode(id)
        secret = sensitive("hush")
    }"#;
    thread_local! {
        static LOCAL: Value =
            run_with(LOCALS, &[("id".into(), Value::unknown(Type::String, origin("id")).not_null())]).unwrap();
    }
    run_with(text, &[("local".into(), LOCAL.with(Value::clone))])
}

/// One line of source, with each error underlined beneath it.
pub fn show_errors(source: &str, errors: &Diagnostics) -> String {
    let mut shown = format!("{source}\n");
    for Diagnostic { span, summary, detail, help, .. } in errors.iter() {
        let span = span.as_ref().expect("every error has a place");
        shown += &format!("{}{} {summary}\n", " ".repeat(span.start as usize), "^".repeat(span.range().len()));
        shown.extend([detail, help].iter().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")));
    }
    shown
}
