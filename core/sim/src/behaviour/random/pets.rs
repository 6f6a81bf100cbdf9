//! `random_pet`: adverbs, an adjective and an animal.

use yuba_engine::provider::Problem;
use yuba_value::Value;

use super::count;
use crate::behaviour::{Behaviour, Call, Draft};

const ADVERBS: &str = "boldly briskly calmly dearly deeply duly fairly firmly fondly freely gently gladly keenly \
    kindly lightly mildly neatly nicely oddly openly partly quietly rarely really safely simply slowly softly \
    truly vastly warmly wisely";
const ADJECTIVES: &str = "able agile amber ample brave breezy bright brisk calm candid cheery clever cosmic cosy \
    crisp daring deft eager early fair fancy fleet fond frank fresh gentle glad golden grand handy happy hardy \
    humble jolly keen kind lively loyal lucky mellow merry mighty modest neat nimble noble patient plucky polite \
    proud quick quiet ready rustic sharp sleek smart snug steady sunny swift tidy witty zesty";
const ANIMALS: &str = "alpaca badger beaver bison bobcat camel condor coyote crane cricket dingo dolphin donkey \
    eagle egret elk falcon ferret finch fox gecko gibbon goose grouse hare heron ibex iguana jackal koala lemur \
    llama lynx magpie marmot marten mole moose newt ocelot osprey otter owl panda pelican pika puffin quail \
    rabbit raven robin salmon seal shrew sloth stoat swan tapir toucan trout turtle walrus wombat yak";

pub(super) struct Pet;

impl Behaviour for Pet {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let length = count(&object.0, "length")?;
        let words = (0..length).rev().zip(call.seed.numbers()).filter_map(|(from_end, number)| {
            let list = Vec::from_iter([ANIMALS, ADJECTIVES].get(from_end).unwrap_or(&ADVERBS).split(' '));
            list.get(number.checked_rem(list.len() as u64)? as usize).copied()
        });
        let prefix = object.text("prefix").filter(|prefix| !prefix.is_empty());
        let mut parts = Vec::from_iter(prefix.as_deref());
        words.for_each(|word| parts.push(word));
        object.resolve("id", Value::string(parts.join(&object.text("separator").unwrap_or_default())));
        Ok(())
    }
}
