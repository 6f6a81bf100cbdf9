//! The references in an expression, as the plan JSON spells them.

use yuba_engine::{Key, Mode, ResourceName};
use yuba_lang::syntax::{Expr, ExprKind, Step, StepKind};
use yuba_value::{Path, PathStep, Str, quote};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    pub subject: Subject,
    /// The constant steps that follow the subject.
    pub rest: Path,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Variable(Str),
    Local(Str),
    Resource(ResourceName, Key),
    Module {
        call: Str,
        key: Key,
        output: Option<Str>,
    },
    /// `each.key`, `path.module`, `self` and the like.
    Other(String),
}

pub(crate) fn references(expr: &Expr) -> Vec<Reference> {
    let mut found = Vec::new();
    expr.visit_references(&mut |root, _, steps| found.extend(Reference::parse(root, steps)));
    found
}

fn constant(step: &Step) -> Option<PathStep> {
    match &step.kind {
        StepKind::Attribute(name) => Some(PathStep::Attribute(name.clone())),
        StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) => match Key::from_value(key)? {
            Key::Name(name) => Some(PathStep::Key(name)),
            Key::Index(index) => Some(PathStep::Index(index)),
            Key::Single | Key::Unknown => None,
        },
        _ => None,
    }
}

struct Steps(std::iter::Peekable<std::vec::IntoIter<PathStep>>);

impl Steps {
    fn name(&mut self) -> Option<Str> {
        match self.0.next_if(|step| matches!(step, PathStep::Attribute(_))) {
            Some(PathStep::Attribute(name)) => Some(name),
            _ => None,
        }
    }

    fn key(&mut self) -> Key {
        match self.0.next_if(|step| !matches!(step, PathStep::Attribute(_))) {
            Some(PathStep::Key(name)) => Key::Name(name),
            Some(PathStep::Index(index)) => Key::Index(index),
            _ => Key::Single,
        }
    }

    fn resource(&mut self, mode: Mode, ty: Option<Str>) -> Option<Subject> {
        let ty = ty.or_else(|| self.name())?;
        Some(Subject::Resource(ResourceName { mode, ty, name: self.name()? }, self.key()))
    }
}

impl Reference {
    pub fn parse(root: &str, steps: &[Step]) -> Option<Reference> {
        let mut steps = Steps(steps.iter().map_while(constant).collect::<Vec<_>>().into_iter().peekable());
        let subject = match root {
            "var" => Subject::Variable(steps.name()?),
            "local" => Subject::Local(steps.name()?),
            "module" => Subject::Module { call: steps.name()?, key: steps.key(), output: steps.name() },
            "self" => Subject::Other(root.into()),
            "count" | "each" | "path" | "terraform" | "tofu" => Subject::Other(format!("{root}.{}", steps.name()?)),
            "data" => steps.resource(Mode::Data, None)?,
            "ephemeral" => steps.resource(Mode::Ephemeral, None)?,
            "resource" => steps.resource(Mode::Managed, None)?,
            _ => steps.resource(Mode::Managed, Some(root.into()))?,
        };
        Some(Reference { subject, rest: steps.0.collect() })
    }

    /// The whole reference, each shorter form of it, and then what holds its subject.
    pub fn spellings(&self) -> Vec<String> {
        let mut text = self.subject.to_string();
        let holder = match &self.subject {
            Subject::Resource(name, key) if *key != Key::Single => Some(name.to_string()),
            Subject::Module { call, key, output: Some(_) } => Some(format!("module.{call}{key}")),
            Subject::Module { call, key, .. } if *key != Key::Single => Some(format!("module.{call}")),
            _ => None,
        };
        let mut spellings: Vec<_> = holder.into_iter().chain([text.clone()]).collect();
        for step in self.rest.steps() {
            text += &match step {
                PathStep::Attribute(name) => format!(".{name}"),
                PathStep::Key(key) => format!("[{}]", quote(key)),
                PathStep::Index(index) => format!("[{index}]"),
            };
            spellings.push(text.clone());
        }
        spellings.reverse();
        spellings
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Subject::Variable(name) => write!(f, "var.{name}"),
            Subject::Local(name) => write!(f, "local.{name}"),
            Subject::Resource(name, key) => write!(f, "{name}{key}"),
            Subject::Module { call, key, output: None } => write!(f, "module.{call}{key}"),
            Subject::Module { call, key, output: Some(output) } => write!(f, "module.{call}{key}.{output}"),
            Subject::Other(text) => f.write_str(text),
        }
    }
}
