//! Writing MessagePack.

use std::io;

use rmp::encode as out;

use super::{IS_NULL, LOWER, MAX_LENGTH, MIN_LENGTH, PREFIX, REFINED, UPPER};
use crate::convert::conformed;
use crate::{Bound, ConvertError, Kind, Number, Refinements, Type, Value, safe_prefix};

/// Providers refuse an extension of more than a kilobyte.
const MOST_PREFIX_BYTES: usize = 256;

pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, ConvertError> {
    let mut bytes = Vec::new();
    write(&mut bytes, &conformed(value, ty)?, ty).map_err(|error| ConvertError::new(error.to_string()))?;
    Ok(bytes)
}

fn write(bytes: &mut Vec<u8>, value: &Value, ty: &Type) -> io::Result<()> {
    if *ty == Type::Any && value.ty() != Type::Any {
        out::write_array_len(bytes, 2)?;
        out::write_bin(bytes, &serde_json::to_vec(&value.ty())?)?;
        return write(bytes, value, &value.ty());
    }
    match value.kind() {
        Kind::Null(_) => out::write_nil(bytes)?,
        Kind::Unknown(unknown) => write_unknown(bytes, &unknown.refinements)?,
        Kind::Bool(truth) => out::write_bool(bytes, *truth)?,
        Kind::Number(number) => write_number(bytes, number)?,
        Kind::String(text) => out::write_str(bytes, text)?,
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
            out::write_array_len(bytes, items.len() as u32)?;
            items.iter().zip(ty.parts()).try_for_each(|(item, ty)| write(bytes, item, ty))?;
        }
        Kind::Map(fields) | Kind::Object(fields) => {
            out::write_map_len(bytes, fields.len() as u32)?;
            for ((key, field), ty) in fields.iter().zip(ty.parts()) {
                out::write_str(bytes, key)?;
                write(bytes, field, ty)?;
            }
        }
    }
    Ok(())
}

/// As an integer or a float where that is exact, and otherwise as text.
fn write_number(bytes: &mut Vec<u8>, number: &Number) -> io::Result<()> {
    if let Some(integer) = number.to_i64() {
        out::write_sint(bytes, integer)?;
    } else if !number.is_integer() && Number::from_f64(number.to_f64()).as_ref() == Some(number) {
        out::write_f64(bytes, number.to_f64())?;
    } else {
        out::write_str(bytes, &number.to_string())?;
    }
    Ok(())
}

fn write_unknown(bytes: &mut Vec<u8>, refinements: &Refinements) -> io::Result<()> {
    let Refinements { not_null, prefix, lower, upper, min_length, max_length } = refinements;
    let prefix = match prefix.len() {
        ..=MOST_PREFIX_BYTES => prefix.clone(),
        _ => safe_prefix(&prefix[..prefix.floor_char_boundary(MOST_PREFIX_BYTES - 1)]),
    };
    let bound = |bound: &Bound| Value::tuple([bound.number.clone().into(), bound.inclusive.into()]);
    let facts = [
        (IS_NULL, not_null.then(|| false.into())),
        (PREFIX, (!prefix.is_empty()).then(|| Value::string(prefix))),
        (LOWER, lower.as_ref().map(bound)),
        (UPPER, upper.as_ref().map(bound)),
        (MIN_LENGTH, (*min_length > 0).then(|| Value::from(*min_length))),
        (MAX_LENGTH, max_length.map(Value::from)),
    ];
    let facts: Vec<_> = facts.into_iter().filter_map(|(key, fact)| Some((key, fact?))).collect();
    let mut body = Vec::new();
    out::write_map_len(&mut body, facts.len() as u32)?;
    for (key, fact) in &facts {
        out::write_sint(&mut body, *key)?;
        write(&mut body, fact, &fact.ty())?;
    }
    let (extension, body) = if facts.is_empty() { (0, vec![0]) } else { (REFINED, body) };
    out::write_ext_meta(bytes, body.len() as u32, extension)?;
    bytes.extend(body);
    Ok(())
}
