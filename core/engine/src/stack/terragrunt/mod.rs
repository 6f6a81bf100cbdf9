//! Reads a unit's `terragrunt.hcl`, and the files that it includes, as Terragrunt 1.0 does.

mod bootstrap;
mod document;
mod functions;
mod generate;
mod mocks;
mod scope;
mod settings;
mod shape;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use yuba_lang::eval::Machine;
use yuba_lang::syntax::{Body, parse_file};
use yuba_lang::{Diagnostics, Folder, Source, Span};
use yuba_value::{Str, Value};

use super::{Upstream, paths};

pub use generate::Generated;
pub use settings::{Located, NOT_KNOWN, Settings};

pub const FILE_NAME: &str = "terragrunt.hcl";

/// Reads the units of one stack, parsing each file once.
pub struct Reader {
    stack: Folder,
    machine: Rc<dyn Machine>,
    /// Takes the place of the files and the environment, as far as it goes.
    pinned: Consulted,
    upstream: Upstream,
    parsed: RefCell<FxHashMap<String, Result<Rc<Body>, Diagnostics>>>,
}

/// The Terragrunt files, by their path in the stack, and the environment variables that a reading used.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Consulted {
    files: BTreeMap<Str, String>,
    pub environment: BTreeMap<Str, Option<String>>,
}

/// A unit that must be applied first.
#[derive(Clone)]
pub struct Need {
    /// From the stack's folder.
    pub unit: Str,
    pub span: Span,
}

/// What one reading of a unit found. Only `settings` is lost to an error.
pub struct Reading {
    pub settings: Result<Settings, Diagnostics>,
    pub needs: Vec<Need>,
    /// The absolute paths of the files that were included or read.
    pub shared_files: BTreeSet<String>,
    pub consulted: Consulted,
}

/// The outputs of units, by their path in the stack. Those of a unit that is not listed are unknown.
pub type Outputs = BTreeMap<Str, Value>;

/// One reading under way.
struct Session<'a> {
    reader: &'a Reader,
    /// The unit's folder, absolute.
    unit: String,
    outputs: &'a Outputs,
    needs: RefCell<Vec<Need>>,
    consulted: RefCell<Consulted>,
    /// The answers of `read_terragrunt_config` by path; `None` while the file is being read.
    configs: RefCell<BTreeMap<String, Option<Result<Value, Diagnostics>>>>,
}

impl Reader {
    pub fn new(stack: &Folder, machine: Rc<dyn Machine>, pinned: Consulted) -> Reader {
        Reader { stack: stack.clone(), machine, pinned, upstream: Upstream::Planned, parsed: RefCell::default() }
    }

    pub fn with_upstream(self, upstream: Upstream) -> Reader {
        Reader { upstream, ..self }
    }

    pub fn pinned_to(&self, pinned: Consulted) -> Reader {
        Reader::new(&self.stack, self.machine.clone(), pinned).with_upstream(self.upstream)
    }

    /// `unit` is a path from the stack's folder.
    pub fn read(&self, unit: &str, outputs: &Outputs) -> Reading {
        let (needs, consulted, configs) = Default::default();
        let session = Session { reader: self, unit: self.stack.absolute(unit), outputs, needs, consulted, configs };
        let own = paths::join(&session.unit, FILE_NAME);
        let settings = session.document(&own);
        let consulted = session.consulted.into_inner();
        let files = consulted.files.keys().map(|name| self.stack.absolute(name));
        let shared_files = files.filter(|path| *path != own).collect();
        Reading { settings, needs: session.needs.into_inner(), shared_files, consulted }
    }

    fn parse(&self, name: &str) -> Result<Rc<Body>, Diagnostics> {
        let source = match self.pinned.files.get(name) {
            Some(text) => Source::new(self.stack.display(name), text),
            None => self.stack.source(name)?,
        };
        let (body, diagnostics) = parse_file(&source);
        diagnostics.or_ok(())?;
        shape::check(&body).or_ok(Rc::new(body))
    }
}

impl Session<'_> {
    fn name_of(&self, path: &str) -> String {
        paths::relative(&self.reader.stack.path, path)
    }

    fn body(&self, path: &str) -> Result<Rc<Body>, Diagnostics> {
        let name = self.name_of(path);
        let mut parsed = self.reader.parsed.borrow_mut();
        let body = parsed.entry(name.clone()).or_insert_with(|| self.reader.parse(&name)).clone();
        let text = body.as_ref().map(|body| body.span.source.text.clone()).unwrap_or_default();
        self.consulted.borrow_mut().files.insert(name.into(), text);
        body
    }

    fn environment(&self, name: &Str) -> Option<String> {
        let pinned = self.reader.pinned.environment.get(name).cloned();
        let value = pinned.unwrap_or_else(|| self.reader.machine.variable(name));
        self.consulted.borrow_mut().environment.insert(name.clone(), value.clone());
        value
    }
}
