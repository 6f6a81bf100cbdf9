//! Values that are not decided yet: what is already certain about one, and where it came from.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Kind, Number, Path, Str, Type, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unknown {
    pub ty: Type,
    pub refinements: Refinements,
    pub origin: Origin,
}

/// What holds for an unknown, whatever it turns out to be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Refinements {
    pub not_null: bool,
    /// Of a string.
    pub prefix: Str,
    /// Of a number.
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    /// Of a list, set or map.
    pub min_length: usize,
    pub max_length: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub number: Number,
    pub inclusive: bool,
}

/// The causes of an unknown. It answers "why?", and takes no part in equality.
///
/// Each cause is one hop away: a resource that passes an unknown on becomes its cause, and the plan holds the next hop.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin(Option<Arc<[Cause]>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cause {
    pub kind: CauseKind,
    /// The part of that instance, variable or output which is unknown.
    pub path: Path,
    /// Whether the chain of causes starts outside this unit, at an unknown input or upstream output.
    pub from_outside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CauseKind {
    /// A resource instance, by its full address.
    Instance(Str),
    /// A root variable.
    Input(Str),
    Upstream {
        unit: Str,
        output: Str,
    },
    /// An upstream output that its unit's plan defers, so that applying that plan does not make it known.
    Deferred {
        unit: Str,
        output: Str,
    },
    /// A function such as `timestamp`, whose result is only taken during apply.
    Function(Str),
}

impl Origin {
    /// Bounds the cost of deriving one value from thousands of unknowns.
    const MOST_CAUSES: usize = 16;

    pub fn new(cause: Cause) -> Origin {
        Origin(Some(Arc::new([cause])))
    }

    pub fn causes(&self) -> &[Cause] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn is_from_outside(&self) -> bool {
        self.causes().iter().any(|cause| cause.from_outside)
    }

    pub fn is_deferred(&self) -> bool {
        self.causes().iter().any(|cause| matches!(cause.kind, CauseKind::Deferred { .. }))
    }

    /// The origin of a value derived from both.
    pub fn and(&self, other: &Origin) -> Origin {
        if self.0.is_none() {
            return other.clone();
        }
        let mut added = other.causes().iter().filter(|cause| !self.causes().contains(cause)).peekable();
        let is_full = self.causes().len() >= Self::MOST_CAUSES && (self.is_from_outside() || !other.is_from_outside());
        if is_full || added.peek().is_none() {
            return self.clone();
        }
        let mut causes: Vec<Cause> = self.causes().iter().chain(added).cloned().collect();
        causes.sort_by_key(|cause| !cause.from_outside);
        causes.truncate(Self::MOST_CAUSES);
        Origin(Some(causes.into()))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = &self.path;
        match &self.kind {
            CauseKind::Instance(address) => write!(f, "{address}{path}"),
            CauseKind::Input(name) => write!(f, "var.{name}{path}"),
            CauseKind::Upstream { unit, output } | CauseKind::Deferred { unit, output } => {
                write!(f, "output {output}{path} of {unit}")
            }
            CauseKind::Function(name) => write!(f, "{name}()"),
        }
    }
}

impl Value {
    /// The joint origin of every unknown part.
    pub fn origin(&self) -> Origin {
        match self.kind() {
            Kind::Unknown(unknown) => unknown.origin.clone(),
            _ if self.is_wholly_known() => Origin::default(),
            _ => self.children().fold(Origin::default(), |origin, (_, child)| origin.and(&child.origin())),
        }
    }

    /// Gives each unknown part the origin that `origin_at` answers for its path.
    pub fn with_origins(&self, origin_at: &mut impl FnMut(&Path, &Unknown) -> Origin) -> Value {
        self.with_origins_from(&mut Path::default(), origin_at)
    }

    fn with_origins_from(&self, path: &mut Path, origin_at: &mut impl FnMut(&Path, &Unknown) -> Origin) -> Value {
        match self.kind() {
            Kind::Unknown(unknown) => {
                let origin = origin_at(path, unknown);
                Value::from(Unknown { ty: unknown.ty.clone(), refinements: unknown.refinements.clone(), origin })
                    .with_marks(self.marks())
            }
            _ if self.is_wholly_known() => self.clone(),
            _ => self.map_children(|step, child| {
                path.push(step);
                let traced = child.with_origins_from(path, origin_at);
                path.pop();
                traced
            }),
        }
    }
}
