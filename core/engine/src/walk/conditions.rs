//! Validations, preconditions, postconditions and assertions, and the record of how each came out.

use yuba_lang::eval::access;
use yuba_lang::syntax::{Expr, Step};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Severity, Span, evaluate};
use yuba_value::{Kind, Marks, Str, Type, Value, convert, quote};

use super::{Frame, Names, Phase, Walk, all_of};
use crate::config::{CheckBlock, Condition, Variable};
use crate::graph::{Item, NodeId};
use crate::reference::{Reference, literal_step, span_with};
use crate::{Check, CheckKind, CheckedInstance, Named, Status};

#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    /// With the place where the value is given.
    Validation(&'a Variable, Option<&'a Span>),
    Precondition(&'a [Condition]),
    Postcondition(&'a [Condition]),
    Assertion(&'a [Condition]),
}

impl Walk<'_> {
    fn check_kind(&self, id: NodeId) -> Option<CheckKind> {
        match self.graph.nodes[id].item {
            Item::Variable(_, variable) if !variable.validations.is_empty() => Some(CheckKind::Variable),
            Item::Output(_, output) if !output.preconditions.is_empty() => Some(CheckKind::Output),
            Item::Resource(_, resource) if resource.lifecycle.has_conditions() => Some(CheckKind::Resource),
            Item::Check(..) => Some(CheckKind::Check),
            _ => None,
        }
    }

    /// From here on, a block with no instances counts as passed.
    pub(super) fn start_checking(&self, id: NodeId) {
        if self.check_kind(id).is_some() {
            self.checked.borrow_mut().entry(id).or_default();
        }
    }

    pub(super) fn record(&self, id: NodeId, address: Str, status: Status, failure: Option<Str>) {
        let mut checked = self.checked.borrow_mut();
        let fresh = || CheckedInstance { address: address.clone(), status, failures: Vec::new() };
        let instance = checked.entry(id).or_default().entry(address.clone()).or_insert_with(fresh);
        instance.status = instance.status.max(status);
        instance.failures.extend(failure);
    }

    pub fn forget_checks(&self) {
        self.checked.take();
    }

    /// Every block that has conditions. Those that were not reached are unknown.
    pub fn checks(&self) -> Vec<Check> {
        let checked = self.checked.borrow();
        let checks = (0..self.graph.nodes.len()).filter_map(|id| {
            let (kind, found) = (self.check_kind(id)?, checked.get(&id));
            let instances: Vec<_> = found.into_iter().flat_map(|found| found.values().cloned()).collect();
            let worst = instances.iter().map(|instance| instance.status).max().unwrap_or(Status::Pass);
            let status = if found.is_some() { worst } else { Status::Unknown };
            Some(Check { kind, address: self.graph.address(id).into(), status, instances })
        });
        let mut checks: Vec<_> = checks.collect();
        checks.sort_by(|a, b| a.address.cmp(&b.address));
        checks
    }

    pub(super) fn check_block(&self, id: NodeId, check: &CheckBlock, frame: &Frame) -> Result<(), Diagnostics> {
        let address = || frame.address.qualify(self.graph.label(id).0);
        self.conditions(id, address, Rule::Assertion(&check.assertions), Names::new(self, frame))
    }

    pub(super) fn conditions(
        &self,
        id: NodeId,
        address: impl FnOnce() -> String,
        rule: Rule,
        names: Names,
    ) -> Result<(), Diagnostics> {
        let conditions = match rule {
            Rule::Validation(variable, _) => &variable.validations,
            Rule::Precondition(all) | Rule::Postcondition(all) | Rule::Assertion(all) => all,
        };
        if conditions.is_empty() || self.phase == Phase::Inspect {
            return Ok(());
        }
        let address = Str::from(address());
        // These are refused as soon as they are known to be false, even where the run would pass them over.
        let fails_validation = matches!(self.graph.nodes[id].item, Item::Variable(..) | Item::Output(..));
        let results = conditions.iter().map(|condition| {
            let verdict = judge(condition, rule, &names);
            let status = verdict.as_ref().map_or(Status::Error, |verdict| verdict.0);
            let message = verdict.as_ref().ok().filter(|_| status == Status::Fail).map(|verdict| verdict.1.clone());
            self.record(id, address.clone(), status, message.clone());
            verdict?;
            match (message, rule) {
                (Some(_), _) if self.phase == Phase::Validate && !fails_validation => {}
                (Some(message), _) => {
                    let mut failure = Diagnostic { address: address.clone(), ..self.failure(condition, rule, message) };
                    failure.labels.extend(values_in(&condition.test, &names));
                    if failure.is_error() {
                        return Err(failure.into());
                    }
                    self.note(failure);
                }
                (None, Rule::Assertion(_)) if status == Status::Unknown && self.phase == Phase::Plan => self.note(
                    Diagnostic::warning("Check is not decided yet")
                        .at(&condition.test.span)
                        .detail("The condition depends on a value that will be known only after apply."),
                ),
                (None, _) => {}
            }
            Ok(())
        });
        all_of(results).map(drop)
    }

    fn failure(&self, condition: &Condition, rule: Rule, message: Str) -> Diagnostic {
        let severity = if self.is_lenient { Severity::Warning } else { Severity::Error };
        let test = &condition.test.span;
        match rule {
            Rule::Precondition(_) => Diagnostic::new(severity, "Precondition failed").at(test),
            Rule::Postcondition(_) => Diagnostic::new(severity, "Postcondition failed").at(test),
            Rule::Assertion(_) => Diagnostic::warning("Check failed").at(test),
            Rule::Validation(variable, given) => Diagnostic::error("Invalid value for a variable")
                .at(given.unwrap_or(&variable.span))
                .label(test, "this fails"),
        }
        .detail(message)
    }
}

/// How a condition came out, and its message.
fn judge(condition: &Condition, rule: Rule, names: &Names) -> Result<(Status, Str), Diagnostics> {
    let typed = |expr: &Expr, ty: Type, wanted: &str| -> Result<Value, Diagnostics> {
        let value = convert(&evaluate(expr, names)?, &ty).ok().filter(|value| !value.is_null());
        let invalid =
            || Diagnostic::error("Invalid condition").at(&expr.span).detail(format!("This must be {wanted}."));
        Ok(value.ok_or_else(invalid)?)
    };
    let message = || typed(&condition.message, Type::String, "a string");
    let status = match typed(&condition.test, Type::Bool, "true or false")?.as_bool() {
        Some(true) => Status::Pass,
        Some(false) => Status::Fail,
        None => Status::Unknown,
    };
    // OpenTofu evaluates the message whatever the verdict; only a validation's may be unfit while it is not needed.
    if status != Status::Fail && matches!(rule, Rule::Validation(..)) {
        return evaluate(&condition.message, names).map(|_| (status, Str::new()));
    }
    let message = message()?;
    let text = match message.as_str() {
        Some(_) if message.marks().contains(Marks::EPHEMERAL) => {
            "The message holds an ephemeral value, so it is not shown."
        }
        Some(_) if message.marks().hides_content() => "The message holds a sensitive value, so it is not shown.",
        Some(text) => text.trim(),
        None => "The message depends on a value that is not known yet.",
    };
    Ok((status, text.into()))
}

/// What each reference in a failed condition came to.
fn values_in(test: &Expr, names: &Names) -> Vec<(Span, Str)> {
    const MOST: usize = 4;
    let mut found: Vec<(Span, Str)> = Vec::new();
    test.visit_references(&mut |root, span, steps| {
        let is_secret = feeds_write_only(names, root, span, steps);
        let steps = &steps[..steps.iter().take_while(|step| literal_step(step).is_some()).count()];
        let value = names.lookup(root, span, steps).and_then(|(value, taken)| access(value, &steps[taken..], names));
        let span = span_with(span, steps);
        if let Some(value) =
            value.ok().filter(|_| found.len() < MOST && found.iter().all(|(seen, _)| seen.text() != span.text()))
        {
            let value = if is_secret { value.with_marks(Marks::SENSITIVE) } else { value };
            found.push((span, format!("is {}", describe(&value)).into()));
        }
    });
    found
}

fn feeds_write_only(names: &Names, root: &str, span: &Span, steps: &[Step]) -> bool {
    match Reference::parse(root, span, steps) {
        Ok((Reference::Variable(name), _)) => names.walk.feeds_write_only(names.frame.module, Named::Variable(name)),
        Ok((Reference::Local(name), _)) => names.walk.feeds_write_only(names.frame.module, Named::Local(name)),
        _ => false,
    }
}

fn describe(value: &Value) -> String {
    const LONGEST: usize = 60;
    match value.kind() {
        _ if value.marks().hides_content() => "secret".into(),
        Kind::Null(_) => "null".into(),
        Kind::Unknown(_) => "not known yet".into(),
        Kind::Bool(truth) => truth.to_string(),
        Kind::Number(number) => number.to_string(),
        Kind::String(text) if text.len() <= LONGEST => quote(text),
        Kind::String(text) => format!("{}…", quote(&text.chars().take(LONGEST).collect::<String>())),
        _ => format!("{} of size {}", value.ty().with_article(), value.children().count()),
    }
}
