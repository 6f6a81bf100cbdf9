//! The redacted view: plain data, from which the text, the diagrams and the page are drawn.
//!
//! Nothing here holds a value whose marks hide its content. Strings are users' text: draw them as text.

mod cloud;
mod compare;
mod coupled;
mod deferred;
mod diagnostic;
mod diff;
mod event;
mod foreign;
mod graph;
mod literal;
mod pairing;
mod plan;
mod policy;
mod secrets;
mod sequence;
mod stack;
mod state;
mod switch;
pub mod why;
mod wording;

pub use cloud::{CloudView, ObjectView, object};
pub(crate) use coupled::Coupled;
pub use deferred::DeferredView;
pub use diagnostic::{DiagnosticView, Excerpt, Place, diagnostics};
pub use diff::{Diff, Field, Shape, Sign};
pub use event::{EventView, event};
pub use foreign::foreign_plan;
pub use graph::{Edge, Graph, Lane, Node, NodeKind, graph};
pub use literal::value;
pub use plan::{ChangeView, CheckView, NoteView, PlanView, Summary, UnknownInputView, plan};
pub use policy::VerdictView;
pub use secrets::Secrets;
pub use secrets::listing::{Listing, listing};
pub use stack::{Comparison, StackView, UnitView, stack};
pub use state::{InstanceView, OutputView, StateView, outputs, state};
pub use switch::Switch;
pub use yuba_engine::{Action, DeferralReason, Goal, Operation, Proposal, Stage, Status};
pub use yuba_engine::{POLICY_FAILED, PolicyStatus};
