//! The AWS provider: which behaviour each type has, and the account and region that all of them share.

mod arn;
mod database;
mod domains;
mod lookup;
mod naming;
mod network;
mod policy;
mod policy_document;
mod regions;
mod scaling;
mod secrets;
mod surroundings;
mod tags;
mod unique;
mod versions;

use yuba_engine::provider::Problem;
use yuba_engine::{BlockSchema, Mode};
use yuba_value::{Str, Type, Value};

use super::{Account, Behaviour, Call, Draft, text};

pub(super) use arn::FUNCTIONS;
pub(crate) use naming::usual_pattern;

const DEFAULT_REGION: &str = "us-east-1";

pub(super) fn behaviours(mode: Mode, ty: &str, block: &BlockSchema) -> Vec<&'static dyn Behaviour> {
    match mode {
        Mode::Managed => of_resource(ty, block),
        Mode::Data | Mode::Ephemeral => of_question(ty),
    }
}

fn of_resource(ty: &str, block: &BlockSchema) -> Vec<&'static dyn Behaviour> {
    let mut found: Vec<&'static dyn Behaviour> = Vec::new();
    if block.attributes.get("region").is_some_and(|region| region.optional && region.computed) {
        found.push(&Regional);
    }
    if block.attributes.contains_key("tags") && block.attributes.contains_key("tags_all") {
        found.push(&tags::Tags);
    }
    found.extend(policy::of(ty));
    found.extend(unique::of(ty));
    match ty {
        "aws_acm_certificate" => found.push(&domains::Certificate),
        "aws_autoscaling_group" => found.push(&scaling::ScalingGroup),
        "aws_db_instance" => found.push(&database::Database),
        "aws_instance" => found.push(&network::Instance),
        "aws_launch_template" => found.push(&versions::LaunchTemplate),
        "aws_rds_cluster" => found.push(&database::Cluster),
        "aws_route53_record" => found.push(&domains::Record),
        "aws_ssm_parameter" => found.push(&versions::Parameter),
        "aws_subnet" => found.push(&network::Subnet),
        "aws_vpc" => found.push(&network::Vpc),
        _ => {}
    }
    found
}

fn of_question(ty: &str) -> Vec<&'static dyn Behaviour> {
    match ty {
        "aws_ami" => vec![&lookup::One, &Guess(surroundings::image)],
        "aws_arn" => vec![&Exact(arn::answer)],
        "aws_availability_zones" => vec![&Guess(surroundings::zones)],
        "aws_caller_identity" => vec![&Exact(surroundings::caller)],
        "aws_canonical_user_id" => vec![&Exact(surroundings::canonical_user)],
        "aws_default_tags" => vec![&Exact(tags::answer)],
        "aws_iam_policy_document" => vec![&Exact(policy_document::answer)],
        "aws_iam_session_context" => vec![&Guess(surroundings::session)],
        "aws_partition" => vec![&Exact(surroundings::partition)],
        "aws_region" => vec![&Exact(surroundings::region)],
        "aws_regions" => vec![&Guess(surroundings::regions)],
        "aws_secretsmanager_random_password" => vec![&Guess(secrets::password)],
        "aws_secretsmanager_secret_version" => vec![&Guess(secrets::version)],
        "aws_service_principal" => vec![&Exact(surroundings::service_principal)],
        "aws_ssm_parameter" => vec![&lookup::One, &Guess(secrets::parameter)],
        _ => vec![&lookup::One, &lookup::Many],
    }
}

pub(super) fn account(provider: &Value, object: &Value) -> Account {
    let region = text(object, "region").or(text(provider, "region")).map_or(Str::from(DEFAULT_REGION), Str::clone);
    Account { id: "123456789012", partition: regions::partition(&region), region }
}

fn strings<T: Into<Str>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::list(Type::String, items.into_iter().map(Value::string))
}

fn string_set<T: Into<Str>>(items: impl IntoIterator<Item = T>) -> Value {
    Value::set(Type::String, items.into_iter().map(Value::string))
}

/// The elements of a list or a set, or the blocks of one name. There are none when it is unset or unknown.
fn items<'a>(object: &'a Value, name: &str) -> &'a [Value] {
    object.get(name).and_then(Value::items).unwrap_or_default()
}

fn texts<'a>(object: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    items(object, name).iter().filter_map(Value::as_str).map(Str::as_str)
}

type Answer = fn(&Call, &mut Draft) -> Result<(), Problem>;

/// A data source that answers as the real one would in the simulated account.
struct Exact(Answer);
/// One whose answer is only plausible.
struct Guess(Answer);

impl Behaviour for Exact {
    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        self.0(call, object)
    }

    fn is_guess(&self) -> Option<bool> {
        Some(false)
    }
}

impl Behaviour for Guess {
    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        self.0(call, object)
    }
}

/// An object lives in the provider's region, unless it names its own.
struct Regional;

impl Behaviour for Regional {
    fn plan(&self, call: &Call, planned: &mut Draft) {
        // An object that exists keeps its region, whatever the provider's is now.
        if call.config.get("region").is_some_and(Value::is_null)
            && call.prior.get("region").is_none_or(Value::is_null)
            && call.provider.get("region").is_none_or(Value::is_known)
        {
            planned.set("region", Value::string(account(call.provider, call.config).region));
        }
    }
}
