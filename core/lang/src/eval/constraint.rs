//! Type constraints, as written in a variable's `type`.

use std::collections::BTreeMap;
use std::sync::Arc;

use yuba_value::{ConvertError, PathStep, Type, Value, convert};

use super::defaults::Defaults;
use super::{Constant, evaluate};
use crate::syntax::{Call, Expr, ExprKind};
use crate::{Diagnostic, Diagnostics, Span};

const KEYWORDS: [&str; 9] = ["string", "number", "bool", "any", "list", "set", "map", "object", "tuple"];

#[derive(Clone, Debug)]
pub struct Constraint {
    pub ty: Type,
    defaults: Arc<Defaults>,
}

impl From<Type> for Constraint {
    fn from(ty: Type) -> Constraint {
        Constraint { ty, defaults: Arc::default() }
    }
}

impl Constraint {
    pub fn any() -> Constraint {
        Type::Any.into()
    }

    /// A bare `list` or `map` is allowed as the whole constraint, and holds `any`.
    pub fn parse(expr: &Expr) -> Result<Constraint, Diagnostics> {
        let expr = expr.as_native()?;
        let (ty, defaults) = match &expr.kind {
            ExprKind::Name(name) if name == "list" => plain(Type::list(Type::Any)),
            ExprKind::Name(name) if name == "map" => plain(Type::map(Type::Any)),
            _ => read(&expr)?,
        };
        Ok(Constraint { ty, defaults: Arc::new(defaults) })
    }

    /// Fills in defaults, then converts.
    pub fn apply(&self, value: Value) -> Result<Value, ConvertError> {
        convert(&self.defaults.apply(&value), &self.ty)
    }
}

fn plain(ty: Type) -> (Type, Defaults) {
    (ty, Defaults::default())
}

fn invalid(span: &Span, detail: impl Into<yuba_value::Str>) -> Diagnostic {
    Diagnostic::error("Invalid type").at(span).detail(detail)
}

fn read(expr: &Expr) -> Result<(Type, Defaults), Diagnostics> {
    let (keyword, arguments) = match &expr.kind {
        ExprKind::Name(name) => (name.as_str(), None),
        ExprKind::Call(call) => (call.name.text.as_str(), Some(&call.arguments[..])),
        ExprKind::Invalid(error) => return Err(Diagnostic::clone(error).into()),
        ExprKind::Literal(value) if value.as_str().is_some() => {
            let error = invalid(&expr.span, "A type is written without quotes.");
            return Err(error.help("Write `string`, `list(string)` or `map(string)`, for example.").into());
        }
        _ => {
            let error = invalid(&expr.span, "This is a value, but a type is needed here.");
            return Err(error
                .help("Write `string`, `list(number)` or `object({ name = string })`, for example.")
                .into());
        }
    };
    match (keyword, arguments) {
        ("string", None) => Ok(plain(Type::String)),
        ("number", None) => Ok(plain(Type::Number)),
        ("bool", None) => Ok(plain(Type::Bool)),
        ("any", None) => Ok(plain(Type::Any)),
        ("list", Some([element])) => collection(Type::list, element),
        ("set", Some([element])) => collection(Type::set, element),
        ("map", Some([element])) => collection(Type::map, element),
        ("tuple", Some([Expr { kind: ExprKind::Tuple(elements), .. }])) => tuple(elements),
        ("object", Some([Expr { kind: ExprKind::Object(attributes), .. }])) => object(attributes),
        _ => Err(misused(keyword, &expr.span).into()),
    }
}

fn misused(keyword: &str, span: &Span) -> Diagnostic {
    let detail = match keyword {
        "string" | "number" | "bool" | "any" => format!("`{keyword}` takes no arguments."),
        "list" | "set" | "map" => format!("`{keyword}` takes the type of its elements: `{keyword}(string)`."),
        "tuple" => "`tuple` takes a list of types: `tuple([string, number])`.".into(),
        "object" => "`object` takes the types of its attributes: `object({ name = string })`.".into(),
        "optional" => "`optional` may only wrap the type of an attribute, directly inside `object({ … })`.".into(),
        _ => {
            let error = invalid(span, format!("There is no type `{keyword}`."));
            return error.help(format!("The types are {}.", KEYWORDS.join(", "))).suggest(keyword, KEYWORDS);
        }
    };
    invalid(span, detail)
}

fn collection(of: fn(Type) -> Type, element: &Expr) -> Result<(Type, Defaults), Diagnostics> {
    let (ty, defaults) = read(element)?;
    Ok((of(ty), Defaults { element: (!defaults.is_empty()).then(|| Box::new(defaults)), ..Defaults::default() }))
}

fn tuple(elements: &[Expr]) -> Result<(Type, Defaults), Diagnostics> {
    let (types, parts): (Vec<_>, Vec<_>) = elements.iter().map(read).collect::<Result<_, _>>()?;
    let parts = (0..).map(PathStep::Index).zip(parts).filter(|(_, defaults)| !defaults.is_empty()).collect();
    Ok((Type::tuple(types), Defaults { parts, ..Defaults::default() }))
}

fn object(attributes: &[(Expr, Expr)]) -> Result<(Type, Defaults), Diagnostics> {
    let (mut types, mut optional, mut defaults) = (BTreeMap::new(), Vec::new(), Defaults::default());
    let mut errors = Diagnostics::default();
    for (key, expr) in attributes {
        let bare = if let ExprKind::Literal(name) = &key.kind { name.as_str() } else { None };
        let Some(name) = bare.filter(|_| !key.span.text().ends_with('"') || key.span.source.name.ends_with(".json"))
        else {
            errors.push(invalid(&key.span, "The name of an attribute is a bare word here, without quotes."));
            continue;
        };
        let read = match &expr.kind {
            ExprKind::Call(call) if call.name.text == "optional" => {
                optional.push(name.clone());
                optional_attribute(call, &expr.span)
            }
            _ => read(expr).map(|(ty, inner)| (ty, inner, None)),
        };
        let Some((ty, inner, default)) = errors.keep(read) else { continue };
        defaults.values.extend(default.map(|default| (name.clone(), default)));
        defaults.parts.extend((!inner.is_empty()).then(|| (PathStep::Key(name.clone()), inner)));
        if types.insert(name.clone(), ty).is_some() {
            errors.push(invalid(&key.span, format!("This object type already has an attribute `{name}`.")));
        }
    }
    errors.or_ok((Type::object_with_optional(types, optional), defaults))
}

fn optional_attribute(call: &Call, span: &Span) -> Result<(Type, Defaults, Option<Value>), Diagnostics> {
    let (ty, default) = match &call.arguments[..] {
        [ty] => (ty, None),
        [ty, default] => (ty, Some(default)),
        _ => {
            return Err(invalid(span, "`optional` takes a type, and perhaps a default: `optional(number, 80)`.").into());
        }
    };
    let (ty, inner) = read(ty)?;
    let Some(default) = default else { return Ok((ty, inner, None)) };
    let value = convert(&evaluate(default, &Constant)?, &ty).map_err(|error| {
        Diagnostic::error("Invalid default for an optional attribute")
            .at(&default.span)
            .detail(format!("It does not fit the attribute's type: {error}."))
    })?;
    Ok((ty, inner, Some(value)))
}
