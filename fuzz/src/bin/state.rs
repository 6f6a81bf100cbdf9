//! Reads each input as a statefile, which it then plans against, and as a provider's value in MessagePack.

#![no_main]

use std::cell::RefCell;

use libfuzzer_sys::fuzz_target;
use yuba_engine::State;
use yuba_fuzz::{plan, sample, use_plan};
use yuba_sim::Sandbox;
use yuba_value::{Origin, Type, Value, msgpack};

thread_local! {
    static SANDBOX: RefCell<Sandbox> = RefCell::new(sample());
    static WORLD: serde_json::Value = serde_json::from_str(&sample().save()).unwrap();
}

fuzz_target!(init: seed(), |bytes: &[u8]| {
    if let Ok(value) = msgpack::decode(bytes, &Type::Any) {
        drop((msgpack::encode(&value, &Type::Any), yuba_report::view::value(&value)));
    }
    let Ok(written) = State::from_json(bytes, "input").and_then(|state| state.to_json()) else { return };
    State::from_json(&written, "written").expect("what was written can be read");
    let mut world = WORLD.with(Clone::clone);
    for statefile in world["content"]["statefiles"].as_object_mut().unwrap().values_mut() {
        *statefile = String::from_utf8_lossy(bytes).into();
    }
    SANDBOX.with_borrow_mut(|sandbox| {
        sandbox.restore(&world.to_string()).unwrap();
        use_plan(sandbox, &plan(sandbox));
    });
});

fn seed() {
    yuba_fuzz::seed("state", sample().statefiles().into_values());
    let unknown = Value::unknown(Type::list(Type::Number), Origin::default()).not_null();
    let value = Value::object([("a".into(), unknown), ("b".into(), Value::set(Type::String, ["x".into()]))]);
    yuba_fuzz::seed("state", msgpack::encode(&value, &Type::Any));
}
