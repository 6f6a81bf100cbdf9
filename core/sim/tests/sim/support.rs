//! Plays scenarios, and reads their results as short lines.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures::executor::block_on;
use serde_json::Value as Json;
use yuba_engine::Action;
use yuba_lang::Diagnostic;
use yuba_sim::{CloudObject, MemoryPacks, Played, Sandbox, Scenario};

pub const VPC: &str = r#"-- main.tf --
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
"#;

pub fn shipped_packs() -> MemoryPacks {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/packs");
    let below = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = below(root.join("hashicorp")).flat_map(below);
    let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    MemoryPacks(files.map(|path| (name(&path), std::fs::read(path).unwrap())).collect())
}

pub fn sandbox() -> Sandbox {
    Sandbox::new(Rc::new(shipped_packs()))
}

/// A sandbox after `scenario`, none of whose steps may fail.
pub fn after(scenario: &str) -> Sandbox {
    let mut sandbox = sandbox();
    for played in block_on(sandbox.load(&Scenario::parse("test.case", scenario).unwrap())) {
        assert!(!played.diagnostics.has_errors(), "{:#?}", played.diagnostics);
    }
    sandbox
}

/// Plays one step, written as after the `$`.
pub fn attempt(sandbox: &mut Sandbox, command: &str) -> Played {
    block_on(sandbox.play(&format!("$ {command}").parse().unwrap()))
}

/// The changes of a step that has to succeed, without no-ops.
pub fn run(sandbox: &mut Sandbox, command: &str) -> Vec<String> {
    let played = attempt(sandbox, command);
    assert!(!played.diagnostics.has_errors(), "{:#?}", played.diagnostics);
    let changes = played.plan.iter().flat_map(|plan| &plan.units).flat_map(|unit| &unit.plan.changes);
    let acting = changes.filter(|change| change.action != Action::NoOp);
    acting.map(|change| format!("{} {}", change.action.names().join("+"), change.address)).collect()
}

/// The first error of a step that has to fail.
pub fn error(sandbox: &mut Sandbox, command: &str) -> Diagnostic {
    attempt(sandbox, command).diagnostics.into_iter().find(Diagnostic::is_error).expect("an error")
}

pub fn edit(sandbox: &mut Sandbox, path: &str, old: &str, new: &str) {
    let text = sandbox.files.get_mut(path).unwrap();
    assert!(text.contains(old), "{path} lacks {old}");
    *text = text.replace(old, new);
}

pub fn object(sandbox: &Sandbox, address: &str) -> CloudObject {
    sandbox.cloud().objects().find(|object| object.address == address).expect(address).clone()
}

pub fn attributes(sandbox: &Sandbox, address: &str) -> Json {
    serde_json::from_str(&object(sandbox, address).attributes).unwrap()
}

pub fn line(diagnostic: &Diagnostic) -> usize {
    let span = diagnostic.span.as_ref().expect("a place");
    span.source.position(span.start).line
}
