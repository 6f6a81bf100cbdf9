//! A small world for functions to run in: files in memory, a fixed clock, and a few names.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use yuba_lang::eval::{Machine, World};
use yuba_lang::syntax::{Step, parse_expression};
use yuba_lang::{Diagnostics, Entry, FileKind, Files, Folder, Scope, Source, Span, evaluate};
use yuba_value::{Cause, CauseKind, Marks, Origin, Path, Type, Value, json};

struct Memory(BTreeMap<String, Vec<u8>>);

impl Files for Memory {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        let below = self.0.keys().filter_map(|file| file.strip_prefix(path)?.strip_prefix('/')?.split('/').next());
        let entry = |name: &str| Entry { name: name.into(), kind: self.kind(&format!("{path}/{name}")).unwrap() };
        Ok(below.collect::<BTreeSet<_>>().into_iter().map(entry).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let is_folder = self.0.keys().any(|file| file.starts_with(&format!("{path}/")));
        self.0.get(path).map(|_| FileKind::File).or(is_folder.then_some(FileKind::Folder))
    }
}

struct Fixed;

impl Machine for Fixed {
    fn now(&self) -> Duration {
        Duration::from_secs(2_000_000_000)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/home/user".into())
    }

    fn sleep(&self, _: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async {})
    }
}

struct Names<'a>(World<'a>);

impl Scope for Names<'_> {
    fn lookup(&self, root: &str, _: &Span, _: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let cause = Cause { kind: CauseKind::Input(root.into()), path: Path::default(), from_outside: true };
        let value = match root {
            "secret" => Value::from("hush").with_marks(Marks::SENSITIVE),
            "token" => Value::from("hush").with_marks(Marks::EPHEMERAL),
            "concealed" => Value::from("hush").with_marks(Marks::CONCEALED),
            _ => Value::unknown(Type::String, Origin::new(cause)),
        };
        Ok((value, 0))
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(&self.0)
    }
}

/// `secret`, `token` and `concealed` are "hush" with one mark each. Any other name is an unknown string.
#[derive(Default)]
pub struct Setting {
    pub files: &'static [(&'static str, &'static [u8])],
    pub is_applying: bool,
}

impl Setting {
    pub fn evaluate(&self, text: &str) -> Result<Value, Diagnostics> {
        let on_disk = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/functions/folder")).unwrap();
        let files = on_disk
            .map(Result::unwrap)
            .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()))
            .chain(self.files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())));
        let folder =
            Folder::new(Rc::new(Memory(files.map(|(name, bytes)| (format!("/app/{name}"), bytes)).collect())), "/app");
        let planned_at = Some(Duration::from_secs(1_000_000_000));
        let world = World { folder: &folder, machine: &Fixed, planned_at, is_applying: self.is_applying };
        evaluate(&parse_expression(&Source::new("main.tf", text)).unwrap(), &Names(world))
    }

    pub fn json(&self, text: &str) -> String {
        let value = self.evaluate(text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"));
        json::to_string(&value.unmark_deep()).unwrap()
    }

    /// The first error, on one line.
    pub fn error(&self, text: &str) -> String {
        let Err(errors) = self.evaluate(text) else { panic!("{text} did not fail") };
        let error = &errors[0];
        format!("{}: {}. {} {}", error.span.as_ref().unwrap(), error.summary, error.detail, error.help).trim().into()
    }
}

pub fn value(text: &str) -> Value {
    Setting::default().evaluate(text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"))
}
