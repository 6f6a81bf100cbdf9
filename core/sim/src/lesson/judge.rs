//! Decides which of a lesson's goals are met.

use serde::{Deserialize, Serialize};
use yuba_engine::stack::StackPlan;
use yuba_lang::eval::{Constant, World};
use yuba_lang::syntax::{Expr, Name, Step};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Type, Value, convert};

use super::goal::Subject;
use super::{Goal, Lesson, facts};
use crate::{Cloud, Lock, Sandbox};

const NO_MESSAGE: &str = "This goal is not met yet.";
const NO_PLAN: &str = "There is no plan until the errors are fixed.";
const LOCKED_OUT: &str = "There is no plan while the state is locked.";

/// How one goal came out. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub name: String,
    pub is_met: bool,
    /// What is still wrong. Empty once the goal is met.
    pub message: String,
    /// For the author: why the condition is neither true nor false.
    pub condition_fault: Option<String>,
    /// For the author: why `message` is not the goal's own.
    pub message_fault: Option<String>,
}

impl Lesson {
    /// `plan` is the sandbox's present one, and `starter` its cloud as the starter's steps left it.
    pub async fn judge(&self, sandbox: &Sandbox, plan: &StackPlan, starter: &Cloud) -> Vec<Judgement> {
        let marked = facts::gather(sandbox, plan, starter).await;
        let context = sandbox.context().base;
        let planned_at = Some(context.machine.now());
        let world = &World { folder: &context.folder, machine: &*context.machine, planned_at, is_applying: false };
        let (open, marked) = (Seen { world, facts: marked.unmark_deep() }, Seen { world, facts: marked });
        let is_only_locked = plan.all_diagnostics().iter().all(|it| !it.is_error() || it.summary == Lock::REFUSAL);
        let judge = |goal: &Goal| match plan.errored() {
            true => goal.judge_amid_errors(&open, &marked, if is_only_locked { LOCKED_OUT } else { NO_PLAN }),
            false => goal.judge(&open, &marked),
        };
        self.goals.iter().map(judge).collect()
    }
}

impl Goal {
    /// A plan with errors is partial: what it leaves out neither meets a goal nor misses one.
    fn judge_amid_errors(&self, open: &Seen, marked: &Seen, no_plan: &str) -> Judgement {
        let own = self.judge(open, marked);
        match self.subject() {
            Subject::Errors => own,
            Subject::World if own.is_met => own,
            Subject::World | Subject::Changes => {
                Judgement { is_met: false, message: no_plan.into(), condition_fault: None, message_fault: None, ..own }
            }
        }
    }

    /// Whatever becomes text is worked out from the `marked` values.
    fn judge(&self, open: &Seen, marked: &Seen) -> Judgement {
        let truth = open.typed(&self.condition, &Type::Bool).map(|truth| truth.as_bool() == Some(true));
        let is_met = truth == Ok(true);
        let condition_fault = truth.err().map(|_| {
            marked.typed(&self.condition, &Type::Bool).err().unwrap_or_else(|| "It fails on a secret.".into())
        });
        let message = if is_met { Ok(String::new()) } else { marked.text(&self.message) };
        Judgement {
            name: self.name.clone(),
            is_met,
            message: message.clone().unwrap_or_else(|_| NO_MESSAGE.into()),
            condition_fault,
            message_fault: message.err(),
        }
    }
}

struct Seen<'a> {
    world: &'a World<'a>,
    facts: Value,
}

impl Seen<'_> {
    /// Known, and not null.
    fn typed(&self, expr: &Expr, ty: &Type) -> Result<Value, String> {
        let describe = |problems: Diagnostics| {
            let first = problems.into_iter().find(Diagnostic::is_error);
            first.map(|problem| format!("{}: {}", problem.summary, problem.detail)).unwrap_or_default()
        };
        let value = evaluate(expr, self).map_err(describe)?;
        let found = match convert(&value, ty) {
            _ if value.is_null() => "null".into(),
            _ if !value.is_known() => "unknown".into(),
            Ok(converted) => return Ok(converted),
            Err(_) => value.ty().with_article().to_string(),
        };
        Err(format!("It must be {}, and it is {found}.", ty.with_article()))
    }

    fn text(&self, expr: &Expr) -> Result<String, String> {
        let value = self.typed(expr, &Type::String)?;
        let shown = value.as_str().filter(|_| !value.marks().hides_content());
        shown.map(|text| text.trim().to_owned()).ok_or_else(|| "It is made from a sensitive value.".into())
    }
}

impl Scope for Seen<'_> {
    fn lookup(&self, root: &str, span: &Span, steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        self.facts.get(root).map_or_else(|| Constant.lookup(root, span, steps), |value| Ok((value.clone(), 0)))
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(self.world)
    }

    /// A condition has no use for `nonsensitive`, and a message must not reveal a secret with it.
    fn call(&self, name: &Name, arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        let [value] = arguments else { return None };
        (name.text.trim_start_matches("core::") == "nonsensitive").then(|| Ok(value.clone()))
    }
}
