//! Numbers to and from decimal text.

use std::fmt;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::{Form, MOST_MAGNITUDE, Number, TEXT_PRECISION};

/// Digits past these cannot matter at 512 bits, short of an exact tie.
const MOST_DIGITS_READ: usize = 2000;

impl Number {
    /// Reads `-1.5e3`, `1p4` (a binary exponent) or `Inf`. `None` for anything else, or beyond about 1e±20000.
    pub fn parse(text: &str) -> Option<Number> {
        let negative = text.starts_with('-');
        if let Some(small) = text.parse::<i64>().ok().filter(|small| *small != 0 || !negative) {
            return Some(Number { form: Form::Small(small), precision: TEXT_PRECISION });
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Some(Number::infinite(negative, TEXT_PRECISION));
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E', 'p', 'P']).unwrap_or((unsigned, "0"));
        let exponent: i64 = exponent.parse().ok()?;
        let (twos, tens) = if unsigned.contains(['p', 'P']) { (exponent, 0) } else { (0, exponent) };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let digits = digits.trim_start_matches('0');
        if digits.is_empty() {
            return Some(Number::zero(negative, TEXT_PRECISION));
        }
        let (kept, dropped) = digits.split_at(digits.len().min(MOST_DIGITS_READ));
        let tens = tens.checked_add(dropped.len() as i64 - fraction.len() as i64)?;
        if tens.unsigned_abs().max(twos.unsigned_abs()) > MOST_MAGNITUDE as u64 {
            return None;
        }
        let (significand, scale) = (kept.parse::<IBig>().ok()?, IBig::from(5).pow(tens.unsigned_abs() as usize));
        let twos = (twos + tens) as isize;
        let number = if tens < 0 {
            Number::ratio(significand, &scale, twos, TEXT_PRECISION)?
        } else {
            Number::rounded(significand * scale, twos, TEXT_PRECISION)?
        };
        Some(if negative { number.neg() } else { number })
    }

    /// As `%.10g`, which is how numbers take part in the order of a set of objects.
    pub(crate) fn to_ten_digits(&self) -> String {
        let is_short = self.to_i64().is_some_and(|small| small.unsigned_abs() < 10_000_000_000);
        let Some((significand, exponent)) = self.to_parts().filter(|_| !is_short) else { return self.to_string() };
        let decimal = Decimal::exact(significand.unsigned_abs(), exponent).nearest(10);
        let sign = if self.is_negative() { "-" } else { "" };
        match decimal.point - 1 {
            -4..10 => format!("{sign}{decimal}"),
            exponent => format!("{sign}{}e{exponent:+03}", Decimal { point: 1, ..decimal }),
        }
    }
}

/// The shortest decimal that reads back as this number, without an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        match &self.form {
            Form::Small(small) if small.unsigned_abs() < 1 << 53 || self.precision >= 64 => write!(f, "{small}"),
            Form::NegativeZero => f.write_str("-0"),
            _ => match self.to_parts() {
                Some((significand, exponent)) => {
                    write!(f, "{sign}{}", Decimal::shortest(&significand, exponent, self.precision as usize))
                }
                None => f.write_str(if self.is_negative() { "-Inf" } else { "+Inf" }),
            },
        }
    }
}

/// `0.DIGITS × 10^point`, with no zero at either end of the digits.
struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

impl Decimal {
    fn exact(significand: UBig, exponent: isize) -> Decimal {
        let places = exponent.unsigned_abs();
        let scaled = if exponent < 0 { significand * UBig::from(5u8).pow(places) } else { significand << places };
        let digits = scaled.to_string().into_bytes();
        let count = digits.len();
        Decimal { point: count as isize + exponent.min(0), digits }.cut(count)
    }

    /// Takes digits until they tell the number from the midpoints between it and its neighbours.
    fn shortest(significand: &IBig, exponent: isize, precision: usize) -> Decimal {
        let shift = (precision + 1).saturating_sub(super::bits(significand)).max(1);
        let (halves, exponent) = (significand.unsigned_abs() << shift, exponent - shift as isize);
        let midpoints_read_back = halves.trailing_zeros() > Some(1);
        let lower = Decimal::exact(&halves - 1u8, exponent);
        let upper = Decimal::exact(&halves + 1u8, exponent);
        let exact = Decimal::exact(halves, exponent);
        for count in 1..=exact.digits.len() {
            let [low, own, high] = [&lower, &exact, &upper].map(|d| d.digits.get(count - 1).copied().unwrap_or(b'0'));
            let may_cut = low != own || (midpoints_read_back && count == lower.digits.len());
            let may_raise = high != own && (midpoints_read_back || own + 1 < high || count < upper.digits.len());
            match (may_cut, may_raise) {
                (true, true) => return exact.nearest(count),
                (true, false) => return exact.cut(count),
                (false, true) => return exact.raised(count),
                (false, false) => {}
            }
        }
        exact
    }

    fn cut(mut self, count: usize) -> Decimal {
        self.digits.truncate(count);
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        self
    }

    fn raised(mut self, count: usize) -> Decimal {
        if count >= self.digits.len() {
            return self;
        }
        self.digits.truncate(count);
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += 1,
            None => return Decimal { digits: vec![b'1'], point: self.point + 1 },
        }
        self
    }

    /// Ties go to the even digit.
    fn nearest(self, count: usize) -> Decimal {
        let goes_up = match self.digits.get(count - 1..) {
            Some([last, b'5']) => last % 2 == 1,
            Some([_, next, ..]) => *next >= b'5',
            _ => false,
        };
        if goes_up { self.raised(count) } else { self.cut(count) }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (digits, places) = (String::from_utf8_lossy(&self.digits), self.point.unsigned_abs());
        if self.point <= 0 {
            write!(f, "0.{}{digits}", "0".repeat(places))
        } else if places >= digits.len() {
            write!(f, "{digits}{}", "0".repeat(places - digits.len()))
        } else {
            write!(f, "{}.{}", &digits[..places], &digits[places..])
        }
    }
}
