//! Binary floating-point numbers of up to 512 bits.
//!
//! As in OpenTofu, each number remembers its precision: 512 bits when read from text, 64 when counted, 53 when it
//! came from a machine float. A result is as precise as the better operand, which shows in `length(a) / length(b)`.

mod text;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, Repr};
use dashu_int::IBig;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Float = FBig<HalfEven, 2>;

const TEXT_PRECISION: u32 = 512;
const INTEGER_PRECISION: u32 = 64;
const FLOAT_PRECISION: u32 = 53;
/// A little over 1e20000. Numbers print without an exponent, so this bounds the cost of printing one.
const MOST_MAGNITUDE: usize = 66_500;

/// `==` and ordering are by exact value. The language's `==` is [`Number::equals`].
#[derive(Clone, Debug)]
pub struct Number {
    form: Form,
    precision: u32,
}

/// Each value has exactly one form, except that zero has two.
#[derive(Clone, Debug)]
enum Form {
    Small(i64),
    NegativeZero,
    Big(Arc<Float>),
    Infinite { negative: bool },
}

impl Number {
    /// `significand × 2^exponent`, rounded. `None` when out of range.
    fn rounded(significand: IBig, exponent: isize, precision: u32) -> Option<Number> {
        let float = Float::from_parts(significand, exponent).with_precision(precision as usize).value();
        let (significand, exponent) = (float.repr().significand(), float.repr().exponent());
        if significand.is_zero() {
            return Some(Number::zero(false, precision));
        }
        let magnitude = exponent.checked_add_unsigned(bits(significand))?;
        if magnitude.unsigned_abs() > MOST_MAGNITUDE {
            return None;
        }
        let whole = (exponent >= 0 && magnitude <= 64).then(|| significand << exponent.unsigned_abs());
        let form = match whole.and_then(|whole| i64::try_from(whole).ok()) {
            Some(small) => Form::Small(small),
            None => Form::Big(Arc::new(float)),
        };
        Some(Number { form, precision })
    }

    /// The quotient, rounded once.
    fn ratio(numerator: IBig, denominator: &IBig, exponent: isize, precision: u32) -> Option<Number> {
        let shift = (precision as usize + 2 + bits(denominator)).saturating_sub(bits(&numerator));
        let numerator = numerator << shift;
        let quotient = &numerator / denominator;
        // One more bit says whether anything was left over, which is all that rounding needs to know.
        let rest = if &quotient * denominator == numerator { IBig::ZERO } else { quotient.signum() };
        Number::rounded((quotient << 1) + rest, exponent.checked_sub_unsigned(shift + 1)?, precision)
    }

    fn zero(negative: bool, precision: u32) -> Number {
        Number { form: if negative { Form::NegativeZero } else { Form::Small(0) }, precision }
    }

    fn infinite(negative: bool, precision: u32) -> Number {
        Number { form: Form::Infinite { negative }, precision }
    }

    /// The significand and the binary exponent of a finite number.
    pub fn to_parts(&self) -> Option<(IBig, isize)> {
        match &self.form {
            Form::Small(small) => Some((IBig::from(*small), 0)),
            Form::NegativeZero => Some((IBig::ZERO, 0)),
            Form::Big(float) => Some(float.repr().clone().into_parts()),
            Form::Infinite { .. } => None,
        }
    }

    fn to_repr(&self) -> Option<Repr<2>> {
        self.to_parts().map(|(significand, exponent)| Repr::new(significand, exponent))
    }

    /// `None` for NaN.
    pub fn from_f64(float: f64) -> Option<Number> {
        if float.is_infinite() {
            return Some(Number::infinite(float < 0.0, FLOAT_PRECISION));
        }
        if float == 0.0 {
            return Some(Number::zero(float.is_sign_negative(), FLOAT_PRECISION));
        }
        let (significand, exponent) = Float::try_from(float).ok()?.into_repr().into_parts();
        Number::rounded(significand, exponent, FLOAT_PRECISION)
    }

    pub fn to_f64(&self) -> f64 {
        match &self.form {
            Form::Small(small) => *small as f64,
            Form::NegativeZero => -0.0,
            Form::Big(float) => float.to_f64().value(),
            Form::Infinite { negative: true } => f64::NEG_INFINITY,
            Form::Infinite { negative: false } => f64::INFINITY,
        }
    }

    /// Only if whole and in range.
    pub fn to_i64(&self) -> Option<i64> {
        match self.form {
            Form::Small(small) => Some(small),
            Form::NegativeZero => Some(0),
            _ => None,
        }
    }

    /// Only if whole.
    pub fn to_big_integer(&self) -> Option<IBig> {
        let (significand, exponent) = self.to_parts()?;
        Some(significand << usize::try_from(exponent).ok()?)
    }

    pub fn is_integer(&self) -> bool {
        match &self.form {
            Form::Big(float) => float.repr().exponent() >= 0,
            _ => !self.is_infinite(),
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.form, Form::Infinite { .. })
    }

    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Below zero, which `-0` is not.
    pub fn is_negative(&self) -> bool {
        match &self.form {
            Form::Small(small) => *small < 0,
            Form::NegativeZero => false,
            Form::Big(float) => *float.repr().significand() < IBig::ZERO,
            Form::Infinite { negative } => *negative,
        }
    }

    /// Below zero, or `-0`.
    pub fn has_minus_sign(&self) -> bool {
        self.is_negative() || matches!(self.form, Form::NegativeZero)
    }

    /// Roughly how many digits this prints as, beyond those of a machine integer.
    pub(crate) fn extra_digits(&self) -> u64 {
        match &self.form {
            Form::Big(float) => {
                float.repr().exponent().saturating_add_unsigned(float.digits()).unsigned_abs() as u64 / 3
            }
            _ => 0,
        }
    }

    /// Fractions are equal when they print alike, so `0.1` from a provider equals `0.1` from a file.
    pub fn equals(&self, other: &Number) -> bool {
        let are_fractions = !self.is_integer() && !other.is_integer();
        self == other || (are_fractions && self.precision != other.precision && self.to_string() == other.to_string())
    }

    /// The machine-integer result, where there is one and it needs no rounding.
    fn quickly(&self, other: &Number, operation: fn(i64, i64) -> Option<i64>) -> Option<Number> {
        let precision = self.precision.max(other.precision);
        match (&self.form, &other.form) {
            (Form::Small(a), Form::Small(b)) if precision >= INTEGER_PRECISION => {
                Some(Number { form: Form::Small(operation(*a, *b)?), precision })
            }
            _ => None,
        }
    }

    /// `None`, here and below, when the result is undefined or out of range.
    pub fn add(&self, other: &Number) -> Option<Number> {
        self.quickly(other, i64::checked_add).or_else(|| self.add_at(other, self.precision.max(other.precision)))
    }

    fn add_at(&self, other: &Number, precision: u32) -> Option<Number> {
        match (self.to_repr(), other.to_repr()) {
            _ if self.is_zero() && other.is_zero() => {
                Some(Number::zero(self.has_minus_sign() && other.has_minus_sign(), precision))
            }
            (Some(a), Some(b)) => {
                let (significand, exponent) = exact().add(&a, &b).ok()?.value().into_repr().into_parts();
                Number::rounded(significand, exponent, precision)
            }
            (None, None) if self.is_negative() != other.is_negative() => None,
            (None, _) => Some(Number::infinite(self.is_negative(), precision)),
            (_, None) => Some(Number::infinite(other.is_negative(), precision)),
        }
    }

    pub fn sub(&self, other: &Number) -> Option<Number> {
        self.add(&other.neg())
    }

    /// A product gains the precision that it needs, up to 512 bits.
    pub fn mul(&self, other: &Number) -> Option<Number> {
        if let Some(product) = self.quickly(other, i64::checked_mul).filter(|product| !product.is_zero()) {
            return Some(product);
        }
        let product = self.mul_at(other, TEXT_PRECISION)?;
        let needed = product.to_repr().map_or(0, |repr| bits(repr.significand()) as u32);
        Some(Number { precision: needed.max(self.precision).max(other.precision), ..product })
    }

    fn mul_at(&self, other: &Number, precision: u32) -> Option<Number> {
        let negative = self.has_minus_sign() != other.has_minus_sign();
        match (self.to_parts(), other.to_parts(), self.is_zero() || other.is_zero()) {
            (Some(_), Some(_), true) => Some(Number::zero(negative, precision)),
            (Some(a), Some(b), false) => Number::rounded(a.0 * b.0, a.1 + b.1, precision),
            (_, _, true) => None,
            (_, _, false) => Some(Number::infinite(negative, precision)),
        }
    }

    /// Dividing anything but zero by zero gives an infinity.
    pub fn div(&self, other: &Number) -> Option<Number> {
        let precision = self.precision.max(other.precision);
        let negative = self.has_minus_sign() != other.has_minus_sign();
        match (self.to_parts(), other.to_parts()) {
            (None, None) => None,
            _ if self.is_zero() && other.is_zero() => None,
            _ if self.is_zero() || other.is_infinite() => Some(Number::zero(negative, precision)),
            (Some(a), Some(b)) if !other.is_zero() => Number::ratio(a.0, &b.0, a.1 - b.1, precision),
            _ => Some(Number::infinite(negative, precision)),
        }
    }

    /// Has the sign of `self`. Modulo zero, a number is itself.
    pub fn rem(&self, other: &Number) -> Option<Number> {
        if other.is_zero() {
            return Some(self.clone());
        }
        let precision = self.precision;
        if let Some(rest) = self.quickly(other, i64::checked_rem).filter(|_| precision >= INTEGER_PRECISION) {
            return Some(Number { precision, ..rest });
        }
        let times = Number::rounded(self.div(other)?.trunc().to_big_integer()?, 0, precision)?;
        self.add_at(&other.mul_at(&times, precision)?.neg(), precision)
    }

    pub fn neg(&self) -> Number {
        let form = match &self.form {
            Form::Small(0) => Form::NegativeZero,
            Form::NegativeZero => Form::Small(0),
            Form::Infinite { negative } => Form::Infinite { negative: !negative },
            Form::Small(small) if *small != i64::MIN => Form::Small(-small),
            _ => return self.remade(|significand, exponent| (-significand, exponent)),
        };
        Number { form, precision: self.precision }
    }

    pub fn abs(&self) -> Number {
        if self.has_minus_sign() { self.neg() } else { self.clone() }
    }

    pub fn floor(&self) -> Number {
        self.whole(|significand, places| significand >> places)
    }

    pub fn ceil(&self) -> Number {
        self.whole(|significand, places| -(-significand >> places))
    }

    pub fn trunc(&self) -> Number {
        if self.is_negative() { self.ceil() } else { self.floor() }
    }

    fn whole(&self, drop_places: fn(IBig, usize) -> IBig) -> Number {
        self.remade(|significand, exponent| (drop_places(significand, exponent.min(0).unsigned_abs()), exponent.max(0)))
    }

    /// For a change that cannot leave the range. An infinity stays as it is.
    fn remade(&self, change: impl Fn(IBig, isize) -> (IBig, isize)) -> Number {
        let parts = self.to_parts().map(|(significand, exponent)| change(significand, exponent));
        let remade = parts.and_then(|(significand, exponent)| Number::rounded(significand, exponent, self.precision));
        remade.unwrap_or_else(|| self.clone())
    }
}

fn bits(integer: &IBig) -> usize {
    integer.unsigned_abs().bit_len()
}

/// Arithmetic that does not round.
fn exact() -> Context<HalfEven> {
    Context::new(0)
}

impl From<i64> for Number {
    fn from(integer: i64) -> Number {
        Number { form: Form::Small(integer), precision: INTEGER_PRECISION }
    }
}

/// Exact; infinite when out of range.
impl From<IBig> for Number {
    fn from(integer: IBig) -> Number {
        let precision = (bits(&integer).min(MOST_MAGNITUDE) as u32).max(INTEGER_PRECISION);
        let negative = integer < IBig::ZERO;
        Number::rounded(integer, 0, precision).unwrap_or(Number::infinite(negative, precision))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        if let (Some(a), Some(b)) = (self.to_i64(), other.to_i64()) {
            return a.cmp(&b);
        }
        let side = |number: &Number| i8::from(number.is_infinite()) * if number.is_negative() { -1 } else { 1 };
        match (self.to_repr(), other.to_repr()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => side(self).cmp(&side(other)),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_parts().hash(state);
    }
}

/// The lossless form of a number in a saved plan. Each variant ends with the precision.
#[derive(Serialize, Deserialize)]
enum Saved {
    #[serde(rename = "s")]
    Small(i64, u32),
    #[serde(rename = "z")]
    NegativeZero(u32),
    #[serde(rename = "b")]
    Big(Vec<u8>, i32, u32),
    #[serde(rename = "i")]
    Infinite(bool, u32),
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match &self.form {
            Form::Small(small) => Saved::Small(*small, self.precision),
            Form::NegativeZero => Saved::NegativeZero(self.precision),
            Form::Big(float) => {
                let repr = float.repr();
                Saved::Big(repr.significand().to_le_bytes().into(), repr.exponent() as i32, self.precision)
            }
            Form::Infinite { negative } => Saved::Infinite(*negative, self.precision),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Number, D::Error> {
        let sane = |precision: u32| precision.clamp(FLOAT_PRECISION, MOST_MAGNITUDE as u32);
        let number = match Saved::deserialize(deserializer)? {
            Saved::Small(small, precision) => Some(Number { form: Form::Small(small), precision: sane(precision) }),
            Saved::NegativeZero(precision) => Some(Number::zero(true, sane(precision))),
            Saved::Infinite(negative, precision) => Some(Number::infinite(negative, sane(precision))),
            Saved::Big(_, exponent, _) if exponent.unsigned_abs() as usize > 2 * MOST_MAGNITUDE => None,
            Saved::Big(bytes, exponent, precision) => {
                Number::rounded(IBig::from_le_bytes(&bytes), exponent as isize, sane(precision))
            }
        };
        number.ok_or_else(|| serde::de::Error::custom("a number is out of range"))
    }
}
