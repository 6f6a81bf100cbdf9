//! The lines of `-json`, one object each, and the answer of `validate -json`.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use yuba_engine::{Action, Change, Event, Goal, InstanceAddr, OPENTOFU_VERSION, Operation, Plan, Reason, Stage, State};
use yuba_lang::functions::format_rfc3339;
use yuba_value::Str;

use super::plan::is_sensitive_output;
use super::sparse;
use super::state::Output;
use super::values::index;
use crate::view::{self, DiagnosticView, Summary};

pub struct Message {
    level: &'static str,
    kind: &'static str,
    text: String,
    /// An object.
    fields: Value,
    /// Apart from `fields`, which would round their numbers.
    outputs: Option<BTreeMap<Str, Output>>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(rename = "@level")]
    level: &'a str,
    #[serde(rename = "@message")]
    text: &'a str,
    #[serde(rename = "@module")]
    module: &'a str,
    #[serde(rename = "@timestamp")]
    timestamp: String,
    #[serde(flatten)]
    fields: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: &'a Option<BTreeMap<Str, Output>>,
    #[serde(rename = "type")]
    kind: &'a str,
}

impl Message {
    fn new(kind: &'static str, text: String, fields: Value) -> Message {
        Message { level: "info", kind, text, fields, outputs: None }
    }

    /// `now` is the time since the Unix epoch. There is no newline at the end.
    pub fn line(&self, now: Duration) -> String {
        let timestamp = format!("{}.{:06}Z", format_rfc3339(now).trim_end_matches('Z'), now.subsec_micros());
        let Message { level, kind, text, fields, outputs } = self;
        let line = Line { level, text, module: "tofu.ui", timestamp, fields, outputs, kind };
        serde_json::to_string(&line).unwrap_or_else(|error| Message::log(&format!("{text}: {error}")).line(now))
    }

    /// Says which unit of a stack this is about.
    pub fn in_unit(mut self, unit: &str) -> Message {
        self.fields["unit"] = unit.into();
        self
    }

    pub fn comparison(it: &crate::view::Comparison) -> Message {
        Message::new("comparison", it.notice.clone(), json!({ "upstream": it.upstream }))
    }

    pub fn version() -> Message {
        let yuba = env!("CARGO_PKG_VERSION");
        Message::new("version", format!("Yuba {yuba}"), json!({ "tofu": OPENTOFU_VERSION, "ui": "1.2", "yuba": yuba }))
    }

    pub fn log(text: &str) -> Message {
        Message::new("log", text.into(), json!({}))
    }

    pub fn diagnostic(view: &DiagnosticView) -> Message {
        let (level, title) = if view.is_error { ("error", "Error") } else { ("warn", "Warning") };
        let text = format!("{title}: {}", view.summary);
        Message { level, ..Message::new("diagnostic", text, json!({ "diagnostic": diagnostic(view) })) }
    }

    pub fn event(event: &Event, elapsed: Duration) -> Message {
        let view = view::event(event);
        let apply = ["apply_start", "apply_complete", "apply_errored"];
        let ([started, finished, failed], action) = match event.operation {
            Operation::Refresh | Operation::Import => (["refresh_start", "refresh_complete", "log"], None),
            Operation::Open | Operation::Renew | Operation::Close => {
                (["ephemeral_action_started", "ephemeral_action_complete", "log"], None)
            }
            Operation::Read => (apply, Some("read")),
            Operation::Create => (apply, Some("create")),
            Operation::Update => (apply, Some("update")),
            Operation::Delete => (apply, Some("delete")),
            Operation::Forget => (apply, Some("remove")),
        };
        let kind = match event.stage {
            Stage::Started if !elapsed.is_zero() => action.map_or("log", |_| "apply_progress"),
            Stage::Started => started,
            Stage::Finished => finished,
            Stage::Failed => failed,
        };
        let hook = sparse([
            ("resource", resource(&event.address)),
            ("action", json!(action)),
            ("id_key", json!(view.id.as_ref().map(|(key, _)| key))),
            ("id_value", json!(view.id.as_ref().map(|(_, value)| value))),
            ("elapsed_seconds", json!(action.filter(|_| kind != started).map(|_| elapsed.as_secs()))),
        ]);
        Message::new(kind, crate::text::progress(&view, elapsed), json!({ "hook": hook }))
    }

    /// The drift, each change, their sum, and the outputs.
    pub fn plan(plan: &Plan) -> Vec<Message> {
        let drift =
            plan.drift.iter().filter(|drift| drift.action != Action::NoOp || plan.options.goal == Goal::RefreshOnly);
        let drift = drift.map(|drift| {
            let text = format!("{}: Drift detected ({})", drift.address, action(drift));
            Message::new("resource_drift", text, change(drift))
        });
        let planned = plan.changes.iter().filter(|planned| action(planned) != "noop").map(|planned| {
            Message::new("planned_change", format!("{}: Plan to {}", planned.address, action(planned)), change(planned))
        });
        let deferred = plan.deferred.iter().map(|it| {
            let text = format!("{}: Deferred ({})", it.change.address, it.why.reason.name());
            let mut fields = change(&it.change);
            fields["reason"] = it.why.reason.name().into();
            Message::new("deferred_change", text, fields)
        });
        let verdicts = plan.policies.iter().map(|it| {
            let text = format!("{}: Policy {}: {}", it.address, it.name, it.status.name());
            Message::new("policy_verdict", text, json!({ "policy": super::policy::verdict(it) }))
        });
        let summary = Summary::of(plan);
        let outputs: BTreeMap<_, _> = (plan.outputs.iter())
            .map(|(name, output)| {
                (name, json!({ "sensitive": is_sensitive_output(output), "action": verb(output.action) }))
            })
            .collect();
        let outputs = (!outputs.is_empty())
            .then(|| Message::new("outputs", format!("Outputs: {}", outputs.len()), json!({ "outputs": outputs })));
        drift
            .chain(planned)
            .chain(deferred)
            .chain(verdicts)
            .chain([Message::summary(&summary, "plan", format!("Plan: {summary}."))])
            .chain(outputs)
            .collect()
    }

    pub fn applied(summary: &Summary, goal: Goal) -> Message {
        Message::summary(summary, if goal == Goal::Destroy { "destroy" } else { "apply" }, summary.applied(goal))
    }

    fn summary(summary: &Summary, operation: &str, text: String) -> Message {
        let Summary { add, change, destroy, import, forget, .. } = summary;
        let changes = json!({
            "add": add, "change": change, "import": import, "remove": destroy, "forget": forget, "operation": operation,
        });
        Message::new("change_summary", text, json!({ "changes": changes }))
    }

    /// A sensitive output has its type, but no value.
    pub fn outputs(state: &State) -> Message {
        let outputs = state.outputs.iter().map(|(name, stored)| {
            let mut output = Output::new(&stored.value, stored.sensitive);
            output.value.take_if(|_| stored.sensitive);
            (name.clone(), output)
        });
        let text = format!("Outputs: {}", state.outputs.len());
        Message { outputs: Some(outputs.collect()), ..Message::new("outputs", text, json!({})) }
    }
}

pub fn validation(diagnostics: &[DiagnosticView]) -> impl Serialize + use<> {
    let errors = diagnostics.iter().filter(|view| view.is_error).count();
    json!({
        "format_version": "1.0",
        "valid": errors == 0,
        "error_count": errors,
        "warning_count": diagnostics.len() - errors,
        "diagnostics": diagnostics.iter().map(diagnostic).collect::<Value>(),
    })
}

fn diagnostic(view: &DiagnosticView) -> Value {
    let range = view.place.as_ref().map(|place| {
        json!({
            "filename": place.file,
            "start": { "line": place.line, "column": place.column, "byte": place.start },
            "end": { "line": place.end_line, "column": place.end_column, "byte": place.end },
        })
    });
    let snippet = view.place.as_ref().and(view.excerpts.first()).map(|excerpt| {
        json!({
            "context": null,
            "code": excerpt.text,
            "start_line": excerpt.place.line,
            "highlight_start_offset": excerpt.start,
            "highlight_end_offset": excerpt.end,
            "values": [],
        })
    });
    let mut diagnostic = sparse([
        ("severity", json!(if view.is_error { "error" } else { "warning" })),
        ("summary", json!(view.summary)),
        ("address", json!(view.address)),
        ("range", json!(range)),
        ("snippet", json!(snippet)),
    ]);
    diagnostic["detail"] = format!("{}\n\n{}", view.detail, view.help).trim().into();
    diagnostic
}

fn resource(address: &InstanceAddr) -> Value {
    let name = &address.resource;
    json!({
        "addr": address.to_string(),
        "module": address.module.to_string(),
        "resource": format!("{name}{}", address.key),
        "implied_provider": name.ty.split('_').next(),
        "resource_type": name.ty,
        "resource_name": name.name,
        "resource_key": index(&address.key),
    })
}

fn change(change: &Change) -> Value {
    let reason = change.reason.map(|reason| match reason {
        Reason::Tainted => "tainted",
        Reason::Requested => "requested",
        Reason::Triggered => "replace_triggered_by",
        Reason::CannotUpdate => "cannot_update",
        other => other.name(),
    });
    let change = sparse([
        ("resource", resource(&change.address)),
        ("previous_resource", json!(change.moved_from.as_ref().map(resource))),
        ("action", json!(action(change))),
        ("reason", json!(reason)),
        ("importing", json!(change.importing.as_ref().map(|id| json!({ "id": id })))),
    ]);
    json!({ "change": change })
}

fn action(change: &Change) -> &'static str {
    match change.action {
        Action::NoOp if change.moved_from.is_some() => "move",
        Action::NoOp if change.importing.is_some() => "import",
        action => verb(action),
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::NoOp => "noop",
        Action::Create => "create",
        Action::Read => "read",
        Action::Update => "update",
        Action::DeleteThenCreate | Action::CreateThenDelete => "replace",
        Action::Delete => "delete",
        Action::Forget => "remove",
    }
}
