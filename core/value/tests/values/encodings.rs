//! What is written reads back the same, and what is malformed is an error.

use fastrand::Rng;
use yuba_value::{Marks, Origin, Stored, Type, Value, json, msgpack};

use crate::random;

fn for_all(with_unknowns: bool, check: impl Fn(&mut Rng, Value)) {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let ty = random::ty(rng, 3);
        let value = random::value(rng, &ty, with_unknowns);
        check(rng, value);
    }
}

#[test]
fn json_round_trips() {
    for_all(false, |_, value| {
        for ty in [value.ty(), Type::Any] {
            assert_eq!(json::decode(&json::encode(&value, &ty).unwrap(), &ty).unwrap(), value);
        }
        let plain = json::to_string(&value).unwrap();
        assert_eq!(json::to_string(&json::decode_implied(&plain).unwrap()).unwrap(), plain);
    });
}

#[test]
fn msgpack_round_trips() {
    for_all(true, |_, value| {
        for ty in [value.ty(), Type::Any] {
            assert_eq!(msgpack::decode(&msgpack::encode(&value, &ty).unwrap(), &ty).unwrap(), value);
        }
    });
}

#[test]
fn stored_values_keep_marks_and_origins() {
    for_all(true, |rng, value| {
        let value = value.map_children(|_, part| part.clone().with_marks(Marks::from_bits_truncate(rng.u8(..) & !2)));
        let stored = Stored::new(value).unwrap();
        let read: Stored = rmp_serde::from_slice(&rmp_serde::to_vec(&stored).unwrap()).unwrap();
        assert_eq!(read, stored);
        assert_eq!(read.origin().causes(), stored.origin().causes());
    });
}

#[test]
fn the_deepest_value_round_trips() {
    let deepest = (1..Value::MOST_DEPTH).fold(Value::from(true), |value, _| Value::object([("a".into(), value)]));
    let stored = Stored::new(deepest.clone()).unwrap();
    assert_eq!(rmp_serde::from_slice::<Stored>(&rmp_serde::to_vec(&stored).unwrap()).unwrap(), stored);
    assert_eq!(json::decode(&json::encode(&deepest, &Type::Any).unwrap(), &Type::Any).unwrap(), deepest);
    assert_eq!(msgpack::decode(&msgpack::encode(&deepest, &Type::Any).unwrap(), &Type::Any).unwrap(), deepest);
}

#[test]
fn types_use_the_notation_of_statefiles() {
    let attributes = [("a".into(), Type::list(Type::Any)), ("b".into(), Type::tuple([Type::Bool]))];
    let ty = Type::object_with_optional(attributes, vec!["b".into()]);
    let notation = r#"["object",{"a":["list","dynamic"],"b":["tuple",["bool"]]},["b"]]"#;
    assert_eq!(serde_json::to_string(&ty).unwrap(), notation);
    assert_eq!(serde_json::from_str::<Type>(notation).unwrap(), ty);
    assert_eq!(rmp_serde::from_slice::<Type>(&rmp_serde::to_vec(&ty).unwrap()).unwrap(), ty);
    assert_eq!(ty.to_string(), "object({ a = list(any), b = optional(tuple([bool])) })");
}

#[test]
fn msgpack_is_what_providers_expect() {
    let unknown = Value::unknown(Type::String, Origin::default());
    assert_eq!(msgpack::encode(&unknown, &Type::String).unwrap(), [0xd4, 0, 0]);
    assert_eq!(msgpack::encode(&unknown.not_null(), &Type::String).unwrap(), [0xc7, 3, 12, 0x81, 1, 0xc2]);
    assert_eq!(msgpack::encode(&true.into(), &Type::Any).unwrap(), b"\x92\xc4\x06\"bool\"\xc3");
}

#[test]
fn truncated_input_is_an_error() {
    for_all(true, |rng, value| {
        let bytes = msgpack::encode(&value, &Type::Any).unwrap();
        assert!(msgpack::decode(&bytes[..rng.usize(..bytes.len())], &Type::Any).is_err());
    });
    assert!(msgpack::decode(b"\xdd\xff\xff\xff\xff", &Type::list(Type::Bool)).is_err());
}

#[test]
fn json_that_nests_too_deeply_is_an_error() {
    let error = json::decode_implied(&("[".repeat(5000) + &"]".repeat(5000))).unwrap_err();
    assert_eq!(error.to_string(), format!("it nests more than {} levels deep", Value::MOST_DEPTH));
}
