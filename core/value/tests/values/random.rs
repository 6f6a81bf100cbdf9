//! Seeded random types, and values of them.

use fastrand::Rng;
use yuba_value::{Bound, Cause, CauseKind, Number, Origin, Path, Refinements, Str, Type, Value};

const WORDS: [&str; 7] = ["", "a", "type", "value", "<é>\n\"", "日本\u{2028}", "a word too long to be stored inline"];
const NUMBERS: [&str; 8] = ["0", "-1", "300", "0.5", "0.1", "9223372036854775808", "1e400", "-1.25e-90"];

fn word(rng: &mut Rng) -> Str {
    WORDS[rng.usize(..WORDS.len())].into()
}

fn number(rng: &mut Rng) -> Number {
    Number::parse(NUMBERS[rng.usize(..NUMBERS.len())]).unwrap()
}

pub fn ty(rng: &mut Rng, depth: u8) -> Type {
    match rng.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => Type::Bool,
        1 => Type::Number,
        2 => Type::String,
        3 => Type::list(ty(rng, depth - 1)),
        4 => Type::set(ty(rng, depth - 1)),
        5 => Type::map(ty(rng, depth - 1)),
        6 => Type::tuple((0..rng.u8(..4)).map(|_| ty(rng, depth - 1))),
        _ => Type::object((0..rng.u8(..4)).map(|_| (word(rng), ty(rng, depth - 1)))),
    }
}

pub fn value(rng: &mut Rng, ty: &Type, with_unknowns: bool) -> Value {
    let (count, luck) = (rng.usize(..4), rng.u8(..8));
    let part = |rng: &mut Rng, ty: &Type| value(rng, ty, with_unknowns);
    match ty {
        _ if luck == 0 => Value::null(ty.clone()),
        _ if luck == 1 && with_unknowns => unknown(rng, ty),
        Type::Any => Value::null(Type::Any),
        Type::Bool => rng.bool().into(),
        Type::Number => number(rng).into(),
        Type::String => Value::string(word(rng)),
        Type::List(ty) => Value::list(Type::clone(ty), (0..count).map(|_| part(rng, ty))),
        Type::Set(ty) => Value::set(Type::clone(ty), (0..count).map(|_| part(rng, ty))),
        Type::Map(ty) => Value::map(Type::clone(ty), (0..count).map(|_| (word(rng), part(rng, ty)))),
        Type::Tuple(types) => Value::tuple(types.iter().map(|ty| part(rng, ty))),
        Type::Object(object) => {
            Value::object(object.attributes().iter().map(|(name, ty)| (name.clone(), part(rng, ty))))
        }
    }
}

fn unknown(rng: &mut Rng, ty: &Type) -> Value {
    let mut bound = || rng.bool().then(|| Bound { number: number(rng), inclusive: rng.bool() });
    let (lower, upper) = (bound(), bound());
    let (min_length, max_length) = (rng.usize(..3), rng.bool().then(|| rng.usize(2..4)));
    let refinements = Refinements { not_null: rng.bool(), prefix: word(rng), lower, upper, min_length, max_length };
    let cause = Cause { kind: CauseKind::Instance(word(rng)), path: Path::attribute("id"), from_outside: rng.bool() };
    Value::refined(ty.clone(), refinements, Origin::new(cause))
}
