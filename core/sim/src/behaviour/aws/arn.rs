//! Amazon resource names: the `aws_arn` data source and the provider's functions.

use yuba_engine::provider::{Problem, Signature};
use yuba_lang::Diagnostic;
use yuba_lang::functions::Parameter;
use yuba_value::{Str, Type, Value};

use crate::behaviour::{Call, Draft, Function, at, text};

const PARTS: [&str; 5] = ["partition", "service", "region", "account_id", "resource"];

pub(in crate::behaviour) const FUNCTIONS: &[Function] = &[
    Function { name: "arn_build", signature: || signature(&PARTS, Type::String), call: build },
    Function { name: "arn_parse", signature: || signature(&["arn"], Arn::default().object().ty()), call: parse },
    Function { name: "trim_iam_role_path", signature: || signature(&["arn"], Type::String), call: trim_role_path },
    Function {
        name: "user_agent",
        signature: || signature(&["product_name", "product_version", "comment"], Type::String),
        call: user_agent,
    },
];

#[derive(Default)]
pub(super) struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    fn parse(text: &'a str) -> Result<Arn<'a>, Diagnostic> {
        match Vec::from_iter(text.splitn(6, ':'))[..] {
            ["arn", partition, service, region, account, resource] => {
                Ok(Arn { partition, service, region, account, resource })
            }
            _ => Err(Diagnostic::error("Invalid ARN")
                .detail("An ARN has the form arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE.")),
        }
    }

    /// Of an argument named `arn`.
    pub fn argument(text: &'a str) -> Result<Arn<'a>, Problem> {
        Arn::parse(text).map_err(|diagnostic| at("arn", diagnostic))
    }

    fn parts(&self) -> [&'a str; 5] {
        [self.partition, self.service, self.region, self.account, self.resource]
    }

    fn object(&self) -> Value {
        Value::object(PARTS.map(Str::from).into_iter().zip(self.parts().map(Value::from)))
    }
}

pub(super) fn answer(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let arn = text(call.config, "arn").map_or("", Str::as_str);
    let names = ["partition", "service", "region", "account", "resource"];
    names.into_iter().zip(Arn::argument(arn)?.parts()).for_each(|(name, part)| object.resolve(name, part));
    object.resolve("id", arn);
    Ok(())
}

fn signature(names: &[&str], returns: Type) -> Signature {
    let parameter =
        |name: &&str| Parameter { name: (*name).into(), ty: Type::String, allows_null: false, allows_unknown: false };
    Signature { parameters: names.iter().map(parameter).collect(), variadic: None, returns }
}

fn words<const N: usize>(arguments: &[Value]) -> [&str; N] {
    std::array::from_fn(|index| arguments.get(index).and_then(Value::as_str).map_or("", Str::as_str))
}

fn build(arguments: &[Value]) -> Result<Value, Diagnostic> {
    Ok(Value::string(format!("arn:{}", words::<5>(arguments).join(":"))))
}

fn parse(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let [arn] = words(arguments);
    Ok(Arn::parse(arn)?.object())
}

fn trim_role_path(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let [arn] = words(arguments);
    match Arn::parse(arn)? {
        Arn { partition, service: "iam", region: "", account, resource } if resource.starts_with("role/") => {
            let name = resource.rsplit('/').next().unwrap_or_default();
            Ok(Value::string(format!("arn:{partition}:iam::{account}:role/{name}")))
        }
        _ => {
            Err(Diagnostic::error("Invalid ARN")
                .detail("A role's ARN has the form arn:PARTITION:iam::ACCOUNT:role/NAME."))
        }
    }
}

fn user_agent(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let [name, version, comment] = words(arguments);
    if name.is_empty() {
        return Err(Diagnostic::error("Invalid user agent").detail("The product's name is empty."));
    }
    let version = if version.is_empty() { String::new() } else { format!("/{version}") };
    let comment = if comment.is_empty() { String::new() } else { format!(" ({comment})") };
    Ok(Value::string(format!("{name}{version}{comment}")))
}
