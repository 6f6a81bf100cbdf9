//! Arithmetic that has no operator.

use dashu_int::{IBig, UBig};
use yuba_value::{Number, Type, Value};

use super::args::{Args, convert_argument};
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};

const NUMBER: &[Param] = &[Param::number("number")];
const NUMBERS: &[Param] = &[Param::number("numbers").repeated()];

/// Reading digits takes quadratic time.
const MOST_DIGITS: usize = 10_000;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "abs",
        doc: "Drops the sign of a number.",
        example: ("abs(-3)", "3"),
        params: &[Param::number("number").outer_marks()],
        returns: Returns::NUMBER,
        run: |args| Ok(args.number(0)?.abs().into()),
    },
    Builtin {
        name: "ceil",
        doc: "Rounds up to a whole number.",
        example: ("ceil(1.2)", "2"),
        params: NUMBER,
        returns: Returns::NUMBER,
        run: |args| Ok(args.number(0)?.ceil().into()),
    },
    Builtin {
        name: "floor",
        doc: "Rounds down to a whole number.",
        example: ("floor(1.8)", "1"),
        params: NUMBER,
        returns: Returns::NUMBER,
        run: |args| Ok(args.number(0)?.floor().into()),
    },
    Builtin {
        name: "log",
        doc: "Gives the logarithm of a number to a base.",
        example: ("log(16, 2)", "4"),
        params: &[Param::number("number"), Param::number("base")],
        returns: Returns::NUMBER,
        run: |args| from_float(libm::log(float(args, 0)?) / libm::log(float(args, 1)?)),
    },
    Builtin {
        name: "pow",
        doc: "Raises a number to a power.",
        example: ("pow(2, 10)", "1024"),
        params: &[Param::number("number"), Param::number("power")],
        returns: Returns::NUMBER,
        run: |args| from_float(power(float(args, 0)?, float(args, 1)?)),
    },
    Builtin {
        name: "max",
        doc: "Gives the greatest of its arguments.",
        example: ("max(1, 9, 4)", "9"),
        params: NUMBERS,
        returns: Returns::NUMBER,
        run: |args| extreme(args.iter().filter_map(Value::as_number).max()),
    },
    Builtin {
        name: "min",
        doc: "Gives the least of its arguments.",
        example: ("min([4, 1, 9]...)", "1"),
        params: NUMBERS,
        returns: Returns::NUMBER,
        run: |args| extreme(args.iter().filter_map(Value::as_number).min()),
    },
    Builtin {
        name: "parseint",
        doc: "Reads a whole number written in a base from 2 to 62.",
        example: (r#"parseint("ff", 16)"#, "255"),
        params: &[Param::any("digits"), Param::number("base")],
        returns: Returns::of(|args| match args[0].ty() {
            Type::String => Ok(Type::Number),
            _ => Err(args.wrong_type(0, "must be a string")),
        }),
        run: parseint,
    },
    Builtin {
        name: "signum",
        doc: "Gives -1, 0 or 1 for the sign of a whole number.",
        example: ("signum(-7)", "-1"),
        params: NUMBER,
        returns: Returns::NUMBER,
        run: |args| Ok(args.integer(0)?.signum().into()),
    },
    Builtin {
        name: "sum",
        doc: "Adds up a list of numbers.",
        example: ("sum([1, 2, 3.5])", "6.5"),
        params: &[Param::any("list")],
        returns: Returns::NUMBER,
        run: sum,
    },
];

fn float(args: &Args, index: usize) -> Outcome<f64> {
    let number = args.number(index)?;
    let float = number.to_f64();
    if float.is_infinite() && !number.is_infinite() { Err(Failure::at(index, "is too large")) } else { Ok(float) }
}

fn from_float(float: f64) -> Outcome<Value> {
    Number::from_f64(float).map(Value::from).ok_or_else(|| Failure::new("has no result for these numbers"))
}

/// Squares for the whole part of the exponent, so that the last digit rounds as it does in OpenTofu.
fn power(base: f64, exponent: f64) -> f64 {
    if exponent.abs() == 0.5 && base.is_normal() {
        return if exponent > 0.0 { base.sqrt() } else { 1.0 / base.sqrt() };
    }
    let (mut whole, mut fraction) = (exponent.abs().trunc(), exponent.abs().fract());
    if !base.is_normal() || !(..=1e6).contains(&whole) || (base < 0.0 && fraction != 0.0) {
        return libm::pow(base, exponent);
    }
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1.0, fraction - 1.0);
    }
    let (mut result, mut scale) = (if fraction == 0.0 { 1.0 } else { libm::exp(fraction * libm::log(base)) }, 0);
    let (mut square, mut square_scale) = libm::frexp(base);
    let mut bits = whole as u32;
    while bits != 0 {
        if bits & 1 == 1 {
            (result, scale) = (result * square, scale + square_scale);
        }
        let (next, shift) = libm::frexp(square * square);
        (square, square_scale, bits) = (next, square_scale * 2 + shift, bits >> 1);
    }
    if exponent < 0.0 { libm::ldexp(1.0 / result, -scale) } else { libm::ldexp(result, scale) }
}

fn extreme(number: Option<&Number>) -> Outcome<Value> {
    number.cloned().map(Value::from).ok_or_else(|| Failure::new("needs at least one number"))
}

fn parseint(args: &Args) -> Outcome<Value> {
    let (text, base @ 2..=62) = (args.string(0), args.integer(1)?) else {
        return Err(Failure::at(1, "must be from 2 to 62"));
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.len() > MOST_DIGITS {
        return Err(Failure::past_limit(format!("`parseint` reads at most {MOST_DIGITS} digits.")));
    }
    let base = base as u32;
    let append = |number: UBig, digit: char| {
        let worth = digit.to_digit(36)? + if base > 36 && digit.is_ascii_uppercase() { 26 } else { 0 };
        (worth < base).then(|| number * base + worth)
    };
    let magnitude = digits.chars().try_fold(UBig::ZERO, append).filter(|_| !digits.is_empty());
    let magnitude =
        IBig::from(magnitude.ok_or_else(|| Failure::at(0, "is not a whole number in that base").quoting(text))?);
    Ok(Number::from(if text.starts_with('-') { -magnitude } else { magnitude }).into())
}

fn sum(args: &Args) -> Outcome<Value> {
    let items = args[0].items().ok_or_else(|| args.wrong_type(0, "must be a list, set or tuple"))?;
    if !args.are_wholly_known() {
        return Ok(args.unknown());
    }
    let mut numbers = items.iter().map(|item| {
        convert_argument(0, item, &Type::Number)?
            .as_number()
            .cloned()
            .ok_or_else(|| Failure::at(0, "must not hold null"))
    });
    let first =
        numbers.next().ok_or_else(|| Failure::at(0, "must not be empty").help("Write `sum(concat([0], list))`."))??;
    let add = |total: Number, number: Outcome<Number>| {
        total.add(&number?).ok_or_else(|| Failure::new("has no result for these numbers"))
    };
    numbers.try_fold(first, add).map(Value::from)
}
