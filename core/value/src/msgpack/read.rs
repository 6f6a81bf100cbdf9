//! Reading MessagePack.

use rmp::{Marker, decode as input};

use super::{IS_NULL, LOWER, MAX_LENGTH, MIN_LENGTH, PREFIX, REFINED, UPPER};
use crate::convert::assemble;
use crate::{Bound, ConvertError, Number, Origin, PathStep, Refinements, Str, Type, Value, quote};

pub fn decode(mut bytes: &[u8], ty: &Type) -> Result<Value, ConvertError> {
    read(&mut bytes, &ty.without_optional(), Value::MOST_DEPTH)
}

fn peek(bytes: &[u8]) -> Option<Marker> {
    bytes.first().copied().map(Marker::from_u8)
}

fn read(bytes: &mut &[u8], ty: &Type, depth_left: u32) -> Result<Value, ConvertError> {
    let wrong = || ConvertError::required(ty);
    let part = |bytes: &mut &[u8], step, ty| read(bytes, ty, depth_left - 1).map_err(|error| error.within(step));
    match peek(bytes).ok_or_else(|| ConvertError::new("the data ends early"))? {
        _ if depth_left == 0 => return Err(ConvertError::too_deep()),
        Marker::Null => return input::read_nil(bytes).map(|()| Value::null(ty.clone())).map_err(|_| wrong()),
        Marker::FixExt1
        | Marker::FixExt2
        | Marker::FixExt4
        | Marker::FixExt8
        | Marker::FixExt16
        | Marker::Ext8
        | Marker::Ext16
        | Marker::Ext32 => {
            return unknown(bytes, ty).ok_or_else(|| ConvertError::new("an unknown value is malformed"));
        }
        _ => {}
    }
    match ty {
        Type::Bool => input::read_bool(bytes).map(Value::from).map_err(|_| wrong()),
        Type::Number => number(bytes).map(Value::from).ok_or_else(wrong),
        Type::String => text(bytes).map(Value::string).ok_or_else(wrong),
        Type::Any => {
            input::read_array_len(bytes).ok().filter(|length| *length == 2).ok_or_else(wrong)?;
            let ty = text(bytes).and_then(|json| Type::from_json(json).ok()).ok_or_else(wrong)?;
            read(bytes, &ty.without_optional(), depth_left - u32::from(ty == Type::Any))
        }
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            let length = input::read_array_len(bytes).map_err(|_| wrong())? as usize;
            let items = (0..length).zip(ty.parts()).map(|(i, ty)| part(bytes, PathStep::Index(i), ty));
            let items = items.collect::<Result<Vec<_>, _>>()?;
            match ty {
                Type::Tuple(types) if types.len() == length => Ok(Value::tuple(items)),
                Type::Tuple(_) => Err(wrong()),
                _ => assemble(ty, Vec::new(), items),
            }
        }
        Type::Map(element) => {
            let (mut keys, mut values) = (Vec::new(), Vec::new());
            for _ in 0..input::read_map_len(bytes).map_err(|_| wrong())? {
                let key = Str::from(text(bytes).ok_or_else(wrong)?);
                values.push(part(bytes, PathStep::Key(key.clone()), element)?);
                keys.push(key);
            }
            assemble(ty, keys, values)
        }
        Type::Object(object) => {
            let mut attributes = Vec::with_capacity(object.attributes().len());
            for _ in 0..input::read_map_len(bytes).map_err(|_| wrong())? {
                let name = text(bytes).ok_or_else(wrong)?;
                let unexpected = || ConvertError::new(format!("attribute {} is not expected", quote(name)));
                let (name, ty) = object.entry(name).ok_or_else(unexpected)?;
                attributes.push((name.clone(), part(bytes, PathStep::Attribute(name.clone()), ty)?));
            }
            let value = Value::object(attributes);
            let is_whole = value.entries().map(<[_]>::len) == Some(object.attributes().len());
            if is_whole { Ok(value) } else { Err(ConvertError::new("an object lacks some of its attributes")) }
        }
    }
}

fn text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let length = match peek(bytes)? {
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => input::read_bin_len(bytes).ok()?,
        _ => input::read_str_len(bytes).ok()?,
    };
    str::from_utf8(bytes.split_off(..length as usize)?).ok()
}

fn number(bytes: &mut &[u8]) -> Option<Number> {
    match peek(bytes)? {
        Marker::F32 => Number::from_f64(input::read_f32(bytes).ok()?.into()),
        Marker::F64 => Number::from_f64(input::read_f64(bytes).ok()?),
        Marker::U64 => Some(dashu_int::IBig::from(input::read_u64(bytes).ok()?).into()),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Number::parse(text(bytes)?),
        _ => input::read_int::<i64, _>(bytes).ok().map(Number::from),
    }
}

fn unknown(bytes: &mut &[u8], ty: &Type) -> Option<Value> {
    let header = input::read_ext_meta(bytes).ok()?;
    let body = &mut bytes.split_off(..header.size as usize)?;
    let mut refinements = Refinements::default();
    let count = if header.typeid == REFINED { input::read_map_len(body).ok()? } else { 0 };
    let bound = |body: &mut &[u8]| {
        input::read_array_len(body).ok()?;
        Some(Bound { number: number(body)?, inclusive: input::read_bool(body).ok()? })
    };
    let length = |body: &mut &[u8]| input::read_int::<u64, _>(body).ok().map(|length| usize::try_from(length).ok());
    for _ in 0..count {
        match input::read_int(body).ok()? {
            IS_NULL if input::read_bool(body).ok()? => return Some(Value::null(ty.clone())),
            IS_NULL => refinements.not_null = true,
            PREFIX => refinements.prefix = text(body)?.into(),
            LOWER => refinements.lower = Some(bound(body)?),
            UPPER => refinements.upper = Some(bound(body)?),
            MIN_LENGTH => refinements.min_length = length(body)?.unwrap_or_default(),
            MAX_LENGTH => refinements.max_length = length(body)?,
            // A kind of refinement from a later version. Knowing less is always safe.
            _ => break,
        }
    }
    Some(Value::refined(ty.clone(), refinements, Origin::default()))
}
