//! `count`, `for_each` and `enabled`: which instances a block has, and the value that they make together.

use yuba_lang::syntax::Expr;
use yuba_lang::{Diagnostic, Diagnostics, Scope, evaluate};
use yuba_value::{Marks, Origin, Type, Value, convert};

use super::switch::condition;
use super::{Awaited, Phase, Walk};
use crate::Key;
use crate::config::{Repetition, Switch};

/// Of resources and modules together, in one unit.
const MOST_INSTANCES: usize = 250_000;

/// One instance's place in its block.
#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub key: Key,
    /// `count.index` or `each.key`, and `each.value`.
    pub names: Option<(Value, Value)>,
    /// Set exactly when the key is unknown.
    pub awaited: Option<Awaited>,
}

impl Slot {
    pub fn new(key: Key, each: Value) -> Slot {
        Slot { names: key.value().map(|own| (own, each)), key, awaited: None }
    }

    /// Stands for every instance at once.
    pub fn placeholder(repetition: &Repetition) -> Slot {
        let unknown = |ty| Value::unknown(ty, Origin::default());
        let key_type = if matches!(repetition, Repetition::Count(_)) { Type::Number } else { Type::String };
        Slot { key: Key::Single, names: Some((unknown(key_type), unknown(Type::Any))), awaited: None }
    }

    /// Stands for the instances that `value`, once known, will give.
    fn deferred(repetition: &Repetition, value: &Value, awaited: Awaited) -> Slot {
        let unknown = |ty| Value::unknown(ty, awaited.passed_on());
        let key_type = if matches!(repetition, Repetition::Count(_)) { Type::Number } else { Type::String };
        let each = match value.ty() {
            Type::Map(element) | Type::Set(element) => Type::clone(&element),
            _ => Type::Any,
        };
        let names = Some((unknown(key_type), unknown(each).with_marks(value.marks())));
        Slot { key: Key::Unknown, names, awaited: Some(awaited) }
    }
}

/// The instances, or why they cannot be told yet.
type Decided<T> = Result<T, Undecided>;

pub(crate) struct Undecided {
    pub value: Value,
    /// For when it may not defer.
    pub error: Diagnostic,
}

struct Argument<'a> {
    name: &'a str,
    expr: &'a Expr,
    value: Value,
}

impl<'a> Argument<'a> {
    fn new(name: &'static str, expr: &'a Expr, scope: &dyn Scope, refused: Marks) -> Result<Argument<'a>, Diagnostics> {
        Argument { name, expr, value: evaluate(expr, scope)? }.without(refused)
    }

    fn of_switch(switch: &'a Switch, scope: &dyn Scope) -> Result<Argument<'a>, Diagnostics> {
        let expr = &*switch.condition;
        let is_short = switch.shorthand.as_ref().is_some_and(|name| scope.accepts_shorthand(name));
        let value = if is_short { condition(expr, scope) } else { evaluate(expr, scope) }?;
        Argument { name: switch.argument(), expr, value }.without(SECRET)
    }

    fn without(self, refused: Marks) -> Result<Argument<'a>, Diagnostics> {
        let marks = self.value.marks() & refused;
        if marks.is_empty() {
            return Ok(self);
        }
        Err(if marks.contains(Marks::EPHEMERAL) {
            self.invalid("is ephemeral, but the instances that it decides would be stored")
        } else {
            let error = self.invalid("is sensitive, but the instances that it decides are shown to everyone");
            error.help("If that gives nothing away, wrap the value in `nonsensitive()`.")
        }
        .into())
    }

    fn invalid(&self, complaint: &str) -> Diagnostic {
        let name = self.name;
        Diagnostic::error(format!("Invalid {name}")).at(&self.expr.span).detail(format!("`{name}` {complaint}."))
    }

    fn undecided(&self) -> Undecided {
        let origin = self.value.origin();
        let causes: Vec<_> = origin.causes().iter().take(3).map(|cause| format!("`{cause}`")).collect();
        let cause = if causes.is_empty() { "a value".into() } else { causes.join(" and ") };
        let way = if self.name == "for_each" {
            "Use a map whose keys are known; its values may be unknown"
        } else {
            "Derive it from variables"
        };
        let error = self
            .invalid(&format!(
                "depends on {cause}, which will be known only after apply; but the plan must list every instance"
            ))
            .help(format!("{way}. Or first apply what it depends on, with `-target` or `-allow-deferral`."));
        Undecided { value: self.value.clone(), error }
    }

    fn primitive(&self, ty: &Type, wanted: &str) -> Result<Decided<Value>, Diagnostic> {
        match convert(&self.value, ty) {
            Ok(value) if value.is_null() => Err(self.invalid(&format!("is null, and must be {wanted}"))),
            Ok(value) if value.is_known() => Ok(Ok(value)),
            Ok(_) => Ok(Err(self.undecided())),
            Err(_) => Err(self.invalid(&format!("must be {wanted}, and this is {}", self.value.ty().with_article()))),
        }
    }

    fn count(&self) -> Result<Decided<Vec<Slot>>, Diagnostic> {
        let wanted = "a whole number from 0 up";
        let number = match self.primitive(&Type::Number, wanted)? {
            Ok(value) => value.as_number().filter(|number| number.is_integer() && !number.is_negative()).cloned(),
            Err(undecided) => return Ok(Err(undecided)),
        };
        let number = number.ok_or_else(|| self.invalid(&format!("must be {wanted}")))?;
        let count = number.to_i64().and_then(|count| usize::try_from(count).ok()).filter(|&n| n <= MOST_INSTANCES);
        let slot = |index| Slot::new(Key::Index(index), Value::null(Type::Any));
        Ok(Ok((0..count.ok_or_else(|| too_many(self.expr))?).map(slot).collect()))
    }

    fn each(&self) -> Result<Decided<Vec<(Key, Value)>>, Diagnostic> {
        let (value, ty) = (&self.value, self.value.ty());
        let is_set = matches!(&ty, Type::Set(element) if matches!(**element, Type::String | Type::Any));
        if !is_set && !matches!(ty, Type::Any | Type::Map(_) | Type::Object(_)) {
            let error = self.invalid(&format!("takes a map or a set of strings, and this is {}", ty.with_article()));
            let help = "Wrap a list of strings in `toset()`, or build a map: `{ for x in list : x.name => x }`.";
            return Err(error.help(help));
        }
        if value.is_null() {
            return Err(self.invalid("is null").help("For no instances, give an empty map: `{}`."));
        }
        if !value.is_known() || (is_set && !value.is_wholly_known()) {
            return Ok(Err(self.undecided()));
        }
        let keyed = value.children().map(|(step, each)| {
            let key = match step {
                yuba_value::PathStep::Key(key) | yuba_value::PathStep::Attribute(key) => key,
                yuba_value::PathStep::Index(_) => each.as_str().ok_or_else(|| self.invalid("holds a null"))?.clone(),
            };
            Ok((Key::Name(key), each.clone().with_marks(value.marks())))
        });
        keyed.collect::<Result<_, _>>().map(Ok)
    }
}

fn too_many(expr: &Expr) -> Diagnostic {
    let detail = format!("One configuration may have {MOST_INSTANCES} instances of resources and modules.");
    Diagnostic::error("Too many instances").at(&expr.span).detail(detail)
}

const SECRET: Marks = Marks::SENSITIVE.union(Marks::EPHEMERAL);

/// The keys and values of a `for_each` that must be known.
pub(crate) fn each_instances(expr: &Expr, scope: &dyn Scope) -> Result<Vec<(Key, Value)>, Diagnostics> {
    Ok(Argument::new("for_each", expr, scope, SECRET)?.each()?.map_err(|undecided| undecided.error)?)
}

/// As [`each_instances`], but an `import` block also takes a tuple.
pub(crate) fn import_instances(expr: &Expr, scope: &dyn Scope) -> Result<Decided<Vec<(Key, Value)>>, Diagnostics> {
    let argument = Argument::new("for_each", expr, scope, SECRET)?;
    match argument.value.kind() {
        yuba_value::Kind::Tuple(items) => Ok(Ok((0..).map(Key::Index).zip(items.iter().cloned()).collect())),
        yuba_value::Kind::Unknown(_) if matches!(argument.value.ty(), Type::Tuple(_)) => Ok(Err(argument.undecided())),
        _ => Ok(argument.each()?),
    }
}

impl Walk<'_> {
    /// `is_stored` is false for an ephemeral resource, whose number of instances is kept nowhere.
    pub(super) fn expand(
        &self,
        repetition: &Repetition,
        scope: &dyn Scope,
        is_stored: bool,
    ) -> Result<Vec<Slot>, Diagnostics> {
        if let Some(expr) = repetition.expr().filter(|_| self.instance_count.get() > MOST_INSTANCES) {
            return Err(too_many(expr).into());
        }
        let kept = if is_stored { Marks::EPHEMERAL } else { Marks::empty() };
        let decided = match repetition {
            Repetition::Single => Ok(vec![Slot::default()]),
            Repetition::Count(expr) => Argument::new("count", expr, scope, kept)?.count()?,
            Repetition::ForEach(expr) => {
                let pairs = Argument::new("for_each", expr, scope, SECRET)?.each()?;
                pairs.map(|pairs| pairs.into_iter().map(|(key, each)| Slot::new(key, each)).collect())
            }
            Repetition::Enabled(switch) => {
                let argument = Argument::of_switch(switch, scope)?;
                let is_on =
                    argument.primitive(&Type::Bool, "true or false").map_err(|error| match argument.value.ty() {
                        Type::Object(_) | Type::Any => {
                            error.help("To ask whether something exists, write `… != null`.")
                        }
                        _ => error,
                    })?;
                is_on.map(|is_on| vec![Slot::default(); usize::from(is_on.as_bool() == Some(true))])
            }
        };
        let slots = match (self.phase, decided) {
            (Phase::Validate, _) => return Ok(vec![Slot::placeholder(repetition)]),
            (Phase::Inspect, Err(_)) => Vec::new(),
            (_, Ok(slots)) => slots,
            (_, Err(Undecided { value, error })) => {
                vec![Slot::deferred(repetition, &value, self.awaiting(&value).ok_or(error)?)]
            }
        };
        self.instance_count.update(|count| count.saturating_add(slots.len()));
        match repetition.expr() {
            Some(expr) if self.instance_count.get() > MOST_INSTANCES => Err(too_many(expr).into()),
            _ => Ok(slots),
        }
    }
}

/// The value of a whole block. An instance has none when it is neither planned nor stored, as `-target` can leave it.
pub(super) fn gather(repetition: &Repetition, ty: &Type, mut instances: Vec<(Key, Option<Value>)>) -> Value {
    let or_unknown = |value: Option<Value>| value.unwrap_or_else(|| Value::unknown(ty.clone(), Origin::default()));
    match repetition {
        Repetition::Count(_) => {
            while instances.pop_if(|(_, value)| value.is_none()).is_some() {}
            Value::tuple(instances.into_iter().map(|(_, value)| or_unknown(value)))
        }
        Repetition::ForEach(_) => Value::object(instances.into_iter().filter_map(|instance| match instance {
            (Key::Name(name), Some(value)) => Some((name, value)),
            _ => None,
        })),
        Repetition::Enabled(_) => instances.pop().and_then(|only| only.1).unwrap_or_else(|| Value::null(ty.clone())),
        Repetition::Single => or_unknown(instances.pop().and_then(|only| only.1)),
    }
}

/// The value of a block, with `more` instances where their keys suit it.
pub(super) fn with_instances(repetition: &Repetition, block: Value, more: Vec<(Key, Value)>) -> Value {
    let mut items = block.items().unwrap_or_default().to_vec();
    let mut entries = block.entries().unwrap_or_default().to_vec();
    for (key, value) in more {
        match (repetition, key) {
            (Repetition::Single | Repetition::Enabled(_), Key::Single) => return value,
            (Repetition::ForEach(_), Key::Name(name)) => entries.push((name, value)),
            (Repetition::Count(_), Key::Index(index)) if (items.len()..MOST_INSTANCES).contains(&index) => {
                items.resize(index, Value::unknown(value.ty(), Origin::default()));
                items.push(value);
            }
            _ => {}
        }
    }
    match repetition {
        Repetition::Count(_) => Value::tuple(items),
        Repetition::ForEach(_) => Value::object(entries),
        Repetition::Single | Repetition::Enabled(_) => block,
    }
}
