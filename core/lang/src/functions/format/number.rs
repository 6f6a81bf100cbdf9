//! The numeric verbs, which round the exact binary value and not its shortest decimal.

use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use yuba_value::Number;

use super::verb::Verb;
use crate::functions::failure::{Failure, Outcome, check_size};

/// The form of `%v`.
pub(super) fn shortest(number: &Number) -> String {
    match (number.is_infinite(), number.has_minus_sign()) {
        (true, false) => "+Inf".into(),
        (true, true) => "-Inf".into(),
        (false, is_negative) => format!("{}{}", if is_negative { "-" } else { "" }, general(number, None)),
    }
}

pub(super) fn render(verb: &Verb, argument: usize, number: &Number) -> Outcome<String> {
    check_size(verb.precision.unwrap_or(0) as u64)?;
    let sign = match () {
        _ if number.is_negative() || (number.has_minus_sign() && "eEfgG".contains(verb.letter)) => "-",
        _ if verb.has('+') => "+",
        _ if verb.has(' ') => " ",
        _ if number.is_infinite() => "+",
        _ => "",
    };
    let precision = verb.precision.unwrap_or(6);
    let digits = match verb.letter.to_ascii_lowercase() {
        'b' | 'd' | 'o' | 'x' => {
            let whole = number.to_big_integer().filter(|_| number.is_integer());
            let whole = whole
                .ok_or_else(|| Failure::at(argument, "must be a whole number").help("`%f` formats a fraction."))?;
            return Ok(integer(verb, sign, &whole.unsigned_abs()));
        }
        _ if number.is_infinite() => return Ok(pad(verb, sign, "Inf", false)),
        'e' => Decimal::exact(number).rounded(precision as i64 + 1).scientific(precision),
        'f' => {
            let decimal = Decimal::exact(number);
            let kept = decimal.point + precision as i64;
            decimal.rounded(kept).fixed(precision)
        }
        _ => general(number, verb.precision),
    };
    let digits = if verb.letter.is_uppercase() { digits.to_uppercase() } else { digits };
    Ok(pad(verb, sign, &digits, verb.has('0')))
}

fn integer(verb: &Verb, sign: &str, magnitude: &UBig) -> String {
    let (prefix, digits) = match verb.letter {
        'b' => ("0b", format!("{magnitude:b}")),
        'o' => ("0", format!("{magnitude:o}")),
        'x' => ("0x", format!("{magnitude:x}")),
        'X' => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    if verb.precision == Some(0) && magnitude.is_zero() {
        return String::new();
    }
    let zeros = "0".repeat(verb.precision.unwrap_or(0).saturating_sub(digits.len()));
    let lead = [sign, if verb.has('#') { prefix } else { "" }].concat();
    pad(verb, &lead, &(zeros + &digits), verb.has('0') && !verb.has('-') && verb.precision.is_none())
}

fn pad(verb: &Verb, lead: &str, digits: &str, with_zeros: bool) -> String {
    let missing = verb.width.saturating_sub(lead.len() + digits.len());
    match () {
        _ if with_zeros => [lead, &"0".repeat(missing), digits].concat(),
        _ if verb.has('-') => [lead, digits, &" ".repeat(missing)].concat(),
        _ => [&" ".repeat(missing), lead, digits].concat(),
    }
}

/// `%g`: scientific for very large and very small numbers, and fixed otherwise.
fn general(number: &Number, precision: Option<usize>) -> String {
    let (decimal, largest_fixed) = match precision {
        None => (Decimal::shortest(number), 6),
        Some(precision) => (Decimal::exact(number).rounded(precision.max(1) as i64), precision.max(1) as i64),
    };
    let count = decimal.digits.len() as i64;
    if decimal.point < -3 || decimal.point > largest_fixed {
        decimal.scientific((count - 1).max(0) as usize)
    } else {
        decimal.fixed((count - decimal.point).max(0) as usize)
    }
}

/// The magnitude `0.digits × 10^point`, with no zero at either end of the digits.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    fn new(digits: &str, point: i64) -> Decimal {
        let significant = digits.trim_start_matches('0');
        let point = if significant.is_empty() { 0 } else { point - (digits.len() - significant.len()) as i64 };
        Decimal { digits: significant.trim_end_matches('0').into(), point }
    }

    fn shortest(number: &Number) -> Decimal {
        let text = number.abs().to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        Decimal::new(&[whole, fraction].concat(), whole.len() as i64)
    }

    /// `n / 2^k` is `n × 5^k / 10^k`.
    fn exact(number: &Number) -> Decimal {
        let (significand, exponent) = number.to_parts().unwrap_or_default();
        let factor = UBig::from(if exponent < 0 { 5u8 } else { 2 }).pow(exponent.unsigned_abs());
        let digits = (significand.unsigned_abs() * factor).to_string();
        Decimal::new(&digits, digits.len() as i64 + exponent.min(0) as i64)
    }

    /// Keeps `count` digits; an exact half goes to the even neighbour.
    fn rounded(mut self, count: i64) -> Decimal {
        let Some(count) = usize::try_from(count).ok().filter(|count| *count < self.digits.len()) else { return self };
        let is_half = self.digits[count..] == *b"5";
        let goes_up = if is_half { count > 0 && self.digits[count - 1] % 2 == 1 } else { self.digits[count] >= b'5' };
        self.digits.truncate(count);
        let dropped = if goes_up { b'9' } else { b'0' };
        while self.digits.pop_if(|digit| *digit == dropped).is_some() {}
        match self.digits.last_mut() {
            Some(last) if goes_up => *last += 1,
            None if goes_up => return Decimal { digits: vec![b'1'], point: self.point + 1 },
            _ => {}
        }
        self
    }

    /// The digits at these places, with zeros beyond either end.
    fn places(&self, range: std::ops::Range<i64>) -> String {
        range
            .map(|at| usize::try_from(at).ok().and_then(|at| self.digits.get(at)).map_or('0', |digit| *digit as char))
            .collect()
    }

    fn fixed(&self, precision: usize) -> String {
        let whole = if self.point > 0 { self.places(0..self.point) } else { "0".into() };
        if precision == 0 {
            whole
        } else {
            format!("{whole}.{}", self.places(self.point..self.point + precision as i64))
        }
    }

    fn scientific(self, precision: usize) -> String {
        let exponent = if self.digits.is_empty() { 0 } else { self.point - 1 };
        format!("{}e{exponent:+03}", Decimal { point: 1, ..self }.fixed(precision))
    }
}
