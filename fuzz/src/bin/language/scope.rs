//! A scope with a few values of each kind, functions, and no files.

use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use yuba_lang::eval::{Machine, World};
use yuba_lang::syntax::Step;
use yuba_lang::{Diagnostics, Entry, FileKind, Files, Folder, Scope, Span};
use yuba_value::{Marks, Origin, Type, Value};

pub struct Samples {
    world: World<'static>,
}

thread_local! {
    static FOLDER: &'static Folder = Box::leak(Box::new(Folder::new(Rc::new(Empty), "/")));
}

impl Samples {
    pub fn new() -> Samples {
        let folder = FOLDER.with(|folder| *folder);
        Samples { world: World { folder, machine: &Empty, planned_at: Some(Duration::ZERO), is_applying: false } }
    }
}

impl Scope for Samples {
    /// Every name resolves. Its first letter picks the value, so that one mutation changes the kind.
    fn lookup(&self, root: &str, _: &Span, _: &[Step]) -> Result<(Value, usize), Diagnostics> {
        let unknown = |ty| Value::unknown(ty, Origin::default());
        let value = match root.as_bytes() {
            [b'l', ..] => Value::list(Type::String, ["a".into(), unknown(Type::String)]),
            [b'm', ..] => Value::map(Type::Number, [("a".into(), 1_i64.into())]),
            [b'n', ..] => unknown(Type::Number),
            [b'p', ..] => Value::from("password").with_marks(Marks::SENSITIVE),
            [b's', ..] => Value::set(Type::String, ["a".into(), "b".into()]),
            [b'z', ..] => Value::null(Type::list(Type::String)),
            _ => unknown(Type::Any),
        };
        Ok((value, 0))
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(&self.world)
    }
}

struct Empty;

impl Files for Empty {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &str) -> io::Result<Vec<Entry>> {
        Ok(Vec::new())
    }

    fn kind(&self, _: &str) -> Option<FileKind> {
        None
    }
}

impl Machine for Empty {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        bytes.fill(0);
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn sleep(&self, _: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async {})
    }
}
