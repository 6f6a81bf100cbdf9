//! Data sources that look objects up. They find what the simulated cloud holds; when it holds nothing that fits,
//! the answer is made up, since a configuration may lean on things that were in the account before it.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Value, json};

use super::{account, items, naming, texts};
use crate::CloudObject;
use crate::behaviour::{Behaviour, Call, Draft, text};

/// How many ids to make up for a list: one subnet for each of the usual three zones.
const MADE_UP: u8 = 3;

/// A data source with the name of a resource type, such as `aws_vpc`.
pub(super) struct One;
/// One that lists `ids`, such as `aws_subnets`.
pub(super) struct Many;

impl Behaviour for One {
    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if let Some((found, _)) = stored(call, call.ty).find(|(_, stored)| fits(call, stored) == Some(true)) {
            copy(found, object);
        }
        Ok(())
    }
}

impl Behaviour for Many {
    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let (Some(ty), Some(list)) = (call.ty.strip_suffix('s'), object.0.get("ids")) else { return Ok(()) };
        let found = stored(call, ty).filter(|(_, stored)| fits(call, stored) != Some(false));
        let mut ids = Vec::from_iter(found.filter_map(|(_, stored)| text(&stored, "id").map(Str::to_string)));
        if let Some(prefix) = naming::ec2_prefix(ty).filter(|_| call.cloud.objects_of(ty).next().is_none()) {
            ids.extend((0..MADE_UP).map(|index| format!("{prefix}-0{}", call.seed.of([index]).hex(16))));
        }
        if let Ok(ids) = json::decode(&serde_json::json!(ids).to_string(), &list.ty()) {
            object.resolve("ids", ids);
        }
        Ok(())
    }
}

/// The objects of a type that are in the region asked about, or in none, each with its attributes.
pub(super) fn stored<'a>(call: &Call<'a>, ty: &'a str) -> impl Iterator<Item = (&'a CloudObject, Value)> + use<'a> {
    let region = account(call.provider, call.config).region;
    let read =
        call.cloud.objects_of(ty).filter_map(|(_, found)| Some((found, json::decode_implied(&found.attributes).ok()?)));
    read.filter(move |(_, stored)| text(stored, "region").is_none_or(|own| *own == region))
}

/// Fills what is still unknown with the attributes of the same name and type.
pub(super) fn copy(found: &CloudObject, object: &mut Draft) {
    let fields: serde_json::Map<_, _> = serde_json::from_str(&found.attributes).unwrap_or_default();
    for (name, field) in &fields {
        // To a data source, `tags` are all that the object has.
        let field = fields.get("tags_all").filter(|_| name == "tags").unwrap_or(field);
        let value = object.0.get(name).and_then(|wanted| json::decode(&field.to_string(), &wanted.ty()).ok());
        value.into_iter().filter(|value| !value.is_null()).for_each(|value| object.resolve(name, value));
    }
}

/// Whether `stored` meets every argument that can be checked. `None` when none can.
fn fits(call: &Call, stored: &Value) -> Option<bool> {
    let tag = |key: &str| stored.get("tags_all").and_then(|tags| text(tags, key));
    let attribute = |name: &str| {
        let is_own = |noun: &str| call.ty.trim_end_matches('s').ends_with(noun);
        let short = name.rsplit_once('_').filter(|(noun, _)| is_own(noun)).map(|(_, short)| short);
        stored.get(name).or_else(|| stored.get(short?)).and_then(Value::as_str)
    };
    let arguments = call.config.entries().unwrap_or_default().iter().filter(|(name, _)| name != "region");
    let by_argument = arguments.filter_map(|(name, asked)| Some(asked.as_str()? == attribute(name)?));
    let tags = call.config.get("tags").and_then(Value::entries).unwrap_or_default();
    let by_tag = tags.iter().map(|(key, asked)| tag(key) == asked.as_str());
    let by_filter = items(call.config, "filter").iter().filter_map(|filter| {
        let name = text(filter, "name")?;
        match name.strip_prefix("tag:") {
            Some(key) => Some(tag(key).is_some_and(|value| allows(filter, value))),
            None => Some(allows(filter, attribute(&name.replace("-", "_"))?)),
        }
    });
    by_argument.chain(by_tag).chain(by_filter).reduce(|all, next| all && next)
}

/// Whether one of a filter's `values` matches. `*` stands for any text.
pub(super) fn allows(filter: &Value, value: &str) -> bool {
    texts(filter, "values").any(|pattern| {
        let mut pieces = pattern.split('*');
        let Some(rest) = pieces.next().and_then(|first| value.strip_prefix(first)) else { return false };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
    })
}
