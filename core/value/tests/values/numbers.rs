//! Numbers against the machine's own floats, which round the same way at 53 bits.

use fastrand::Rng;
use yuba_value::Number;

fn float(rng: &mut Rng) -> f64 {
    (rng.f64() - 0.5) * 10f64.powi(rng.i32(-25..25))
}

#[test]
fn arithmetic_rounds_as_machine_floats_do() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..2000 {
        let (a, b) = (float(rng), float(rng));
        let (x, y) = (Number::from_f64(a).unwrap(), Number::from_f64(b).unwrap());
        let results = [x.add(&y), x.sub(&y), x.mul(&y), x.div(&y)].map(|result| result.unwrap().to_f64());
        assert_eq!(results, [a + b, a - b, a * b, a / b]);
        assert_eq!([x.floor(), x.ceil(), x.trunc()].map(|whole| whole.to_f64()), [a.floor(), a.ceil(), a.trunc()]);
        assert_eq!(x.partial_cmp(&y), a.partial_cmp(&b));
    }
}

#[test]
fn text_reads_back_and_prints_as_it_was_written() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..500 {
        let text = float(rng).to_string();
        let number = Number::parse(&text).unwrap();
        assert_eq!(number.to_string(), text);
        let third = number.div(&3.into()).unwrap();
        assert_eq!(Number::parse(&third.to_string()).unwrap(), third);
    }
}

#[test]
fn only_numbers_parse() {
    for text in ["", "-", ".", "e1", "1e", "0x10", "1_000", " 1", "NaN", "1.2.3", "--1", "1e99999999999999999999"] {
        assert_eq!(Number::parse(text), None, "{text}");
    }
}
