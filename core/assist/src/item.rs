//! One name that can stand at some place, with all that is known of it before a plan.

use serde::{Deserialize, Serialize};
use yuba_lang::Span;
use yuba_value::Type;

const LONGEST_TYPE: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub kind: Kind,
    /// A type, or a function's signature.
    pub detail: String,
    /// With code between backticks.
    pub doc: String,
    /// Such as `required` or `forces replacement`.
    pub facts: Vec<String>,
    #[serde(skip)]
    pub(crate) definition: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Argument,
    Block,
    /// A block's kind that labels must follow.
    LabelledBlock,
    Label,
    /// The start of a reference, which a dot must follow.
    Namespace,
    Value,
    Function,
}

impl Item {
    pub(crate) fn new(name: &str, kind: Kind) -> Item {
        let (detail, doc, facts, definition) = Default::default();
        Item { name: name.into(), kind, detail, doc, facts, definition }
    }

    pub(crate) fn doc(self, doc: impl Into<String>) -> Item {
        Item { doc: doc.into(), ..self }
    }

    pub(crate) fn ty(self, ty: &Type) -> Item {
        Item { detail: type_name(ty), ..self }
    }

    pub(crate) fn fact(mut self, holds: bool, fact: &str) -> Item {
        self.facts.extend(holds.then(|| fact.into()));
        self
    }

    pub(crate) fn at(self, span: &Span) -> Item {
        Item { definition: Some(span.clone()), ..self }
    }

    pub(crate) fn has(&self, fact: &str) -> bool {
        self.facts.iter().any(|own| own == fact)
    }
}

pub(crate) fn type_name(ty: &Type) -> String {
    Some(ty.to_string()).filter(|name| name.len() <= LONGEST_TYPE).unwrap_or_else(|| ty.friendly_name().to_string())
}
