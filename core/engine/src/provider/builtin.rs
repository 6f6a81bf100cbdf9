//! The provider that OpenTofu has built in: `terraform_data`, `terraform_remote_state` and three functions.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use yuba_lang::Diagnostic;
use yuba_lang::functions::{self, Parameter};
use yuba_value::{Origin, Path, Refinements, Str, Type, Value, json};

use super::{Applied, Planned, Problem, Provider, RawState, Remote, Reply, Signature, Subject};
use crate::context::random_id;
use crate::{AttributeSchema, Backend, BlockSchema, Context, Mode, ProviderSource, Schema};

pub(super) struct Builtin(pub Context);

const DATA: &str = "terraform_data";
const REMOTE_STATE: &str = "terraform_remote_state";

fn schema<const N: usize>(attributes: [(&str, AttributeSchema); N]) -> Schema {
    let attributes = attributes.into_iter().map(|(name, attribute)| (name.into(), attribute)).collect();
    Schema { version: 0, block: Arc::new(BlockSchema::new(attributes, BTreeMap::new())) }
}

fn part(object: &Value, name: &str) -> Value {
    object.get(name).cloned().unwrap_or(Value::null(Type::Any))
}

fn data(id: Value, input: Value, output: Value, triggers: Value) -> Value {
    let entries = [("id", id), ("input", input), ("output", output), ("triggers_replace", triggers)];
    Value::object(entries.map(|(name, value)| (name.into(), value)))
}

fn bare_data(id: Value, triggers: Value) -> Value {
    data(id, Value::null(Type::Any), Value::null(Type::Any), triggers)
}

fn problem(attribute: &str, summary: &str, detail: impl Into<Str>) -> Problem {
    Problem { diagnostic: Diagnostic::error(summary).detail(detail), path: Path::attribute(attribute) }
}

fn decode(stored: RawState, ty: &Type) -> Result<Value, Diagnostic> {
    json::decode(stored.json, ty).map_err(|why| {
        Diagnostic::error("Cannot read the state").detail(format!("The stored attributes are damaged: {why}."))
    })
}

#[async_trait(?Send)]
impl Provider for Builtin {
    fn config_schema(&self) -> Schema {
        Schema::default()
    }

    async fn schema(&self, mode: Mode, ty: &str) -> Result<Option<Schema>, Diagnostic> {
        let optional = |ty| AttributeSchema { optional: true, ..AttributeSchema::new(ty) };
        let computed = |ty| AttributeSchema { computed: true, ..AttributeSchema::new(ty) };
        Ok(match (mode, ty) {
            (Mode::Managed, DATA) => Some(schema([
                ("id", computed(Type::String)),
                ("input", optional(Type::Any)),
                ("output", computed(Type::Any)),
                ("triggers_replace", optional(Type::Any)),
            ])),
            (Mode::Data, REMOTE_STATE) => Some(schema([
                ("backend", AttributeSchema { required: true, ..AttributeSchema::new(Type::String) }),
                ("config", optional(Type::Any)),
                ("defaults", optional(Type::Any)),
                ("outputs", computed(Type::Any)),
                ("workspace", optional(Type::String)),
            ])),
            _ => None,
        })
    }

    fn type_names(&self, mode: Mode) -> Vec<Str> {
        match mode {
            Mode::Managed => vec![DATA.into()],
            Mode::Data => vec![REMOTE_STATE.into()],
            Mode::Ephemeral => Vec::new(),
        }
    }

    async fn validate(&self, _: Subject<'_>, config: &Value) -> Vec<Problem> {
        let is_wrong = |name: &&str| !matches!(part(config, name).ty(), Type::Any | Type::Object(_) | Type::Map(_));
        let wrong = ["config", "defaults"].into_iter().filter(is_wrong);
        wrong.map(|name| problem(name, "Wrong type", format!("`{name}` takes an object."))).collect()
    }

    async fn upgrade(&self, subject: Subject<'_>, stored: RawState<'_>) -> Reply<Value> {
        decode(stored, subject.schema.block.ty()).into()
    }

    async fn read(&self, _: Subject<'_>, prior: &Remote) -> Reply<Remote> {
        Reply::ok(prior.clone())
    }

    async fn plan(&self, _: Subject<'_>, prior: &Remote, proposed: &Value, _: &Value) -> Reply<Planned> {
        let (input, triggers) = (part(proposed, "input"), part(proposed, "triggers_replace"));
        let pending = Value::unknown(input.ty(), Origin::default());
        let is_replaced = !prior.value.is_null() && triggers != part(&prior.value, "triggers_replace");
        let value = if proposed.is_null() {
            proposed.clone()
        } else if prior.value.is_null() || is_replaced {
            let id =
                Value::refined(Type::String, Refinements { not_null: true, ..Default::default() }, Origin::default());
            data(id, input.clone(), if input.is_null() { input } else { pending }, triggers)
        } else if input != part(&prior.value, "input") {
            data(part(proposed, "id"), input, pending, triggers)
        } else {
            proposed.clone()
        };
        let requires_replace = is_replaced.then(|| Path::attribute("triggers_replace")).into_iter().collect();
        Reply::ok(Planned { object: value.into(), requires_replace, is_legacy: false })
    }

    async fn apply(&self, _: Subject<'_>, _: &Value, planned: &Remote, _: &Value) -> Reply<Applied> {
        let planned = &planned.value;
        let known = |name| Some(part(planned, name)).filter(Value::is_known);
        let value = if planned.is_null() {
            planned.clone()
        } else {
            let id = known("id").unwrap_or_else(|| Value::string(random_id(&*self.0.machine)));
            let input = part(planned, "input");
            data(id, input.clone(), known("output").unwrap_or(input), part(planned, "triggers_replace"))
        };
        Reply::ok(Applied { object: value.into(), is_legacy: false })
    }

    async fn read_data(&self, _: Subject<'_>, config: &Value) -> Reply<Value> {
        let arguments = Value::object(part(config, "config").entries().unwrap_or_default().iter().cloned());
        let backend =
            Backend { kind: part(config, "backend").as_str().cloned().unwrap_or_default(), config: arguments };
        let workspace = part(config, "workspace").as_str().cloned().unwrap_or("default".into());
        let outputs = match self.0.remote_states.outputs(&self.0.folder, &backend, &workspace).await {
            Ok(Some(outputs)) => outputs,
            Ok(None) => {
                let detail = format!("This `{}` backend holds no state for the workspace `{workspace}`.", backend.kind);
                let mut missing = problem("workspace", "Remote state not found", detail);
                missing.diagnostic.help = "Check `config`, or apply the other configuration first.".into();
                return Reply::failed(missing);
            }
            Err(error) => return Reply::failed(error),
        };
        let defaults = part(config, "defaults");
        let merged = [&defaults, &outputs].into_iter().flat_map(|from| from.entries().unwrap_or_default()).cloned();
        let outputs = if outputs.is_known() { Value::object(merged) } else { outputs.clone() };
        let entries = config.entries().unwrap_or_default().iter().cloned();
        Reply::ok(Value::object(entries.chain([("outputs".into(), outputs)])))
    }

    async fn import(&self, _: Subject<'_>, id: &str) -> Reply<Remote> {
        Reply::ok(bare_data(id.into(), Value::null(Type::Any)).into())
    }

    async fn move_from(&self, _: Subject<'_>, from: (&ProviderSource, &str), stored: RawState<'_>) -> Reply<Remote> {
        if from.1 != "null_resource" {
            return super::unsupported(format!("Only a null_resource can become a {DATA}, not a {}.", from.1));
        }
        let ty = Type::object([("id".into(), Type::String), ("triggers".into(), Type::map(Type::String))]);
        let moved = decode(stored, &ty).map(|old| {
            let triggers = part(&old, "triggers").entries().map(|entries| Value::object(entries.iter().cloned()));
            let value = bare_data(part(&old, "id"), triggers.unwrap_or(Value::null(Type::Any)));
            Remote { value, private: stored.private.to_vec() }
        });
        moved.into()
    }

    fn functions(&self) -> Vec<Str> {
        ["decode_tfvars", "encode_expr", "encode_tfvars"].map(Str::from).into()
    }

    fn signature(&self, function: &str) -> Option<Signature> {
        let (name, ty, returns) = match function {
            "decode_tfvars" => ("text", Type::String, Type::Any),
            "encode_expr" | "encode_tfvars" => ("value", Type::Any, Type::String),
            _ => return None,
        };
        let parameter = Parameter { name: name.into(), ty, allows_null: false, allows_unknown: false };
        Some(Signature { parameters: vec![parameter], variadic: None, returns })
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Result<Value, Diagnostic> {
        let argument = arguments.first().cloned().unwrap_or(Value::null(Type::Any));
        let result = match (function, argument.as_str()) {
            _ if !argument.is_wholly_known() => Ok(Value::unknown(Type::String, argument.origin())),
            ("decode_tfvars", Some(text)) => functions::decode_tfvars(text),
            ("encode_tfvars", _) => functions::encode_tfvars(&argument).map(Value::string),
            _ => Ok(Value::string(functions::encode_expr(&argument))),
        };
        result.map_err(|why| Diagnostic::error("Function call failed").detail(why))
    }
}
