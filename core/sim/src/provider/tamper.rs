//! Carries out `sim set`, `sim rm` and `sim fail`.

use yuba_engine::{BlockSchema, Mode};
use yuba_lang::eval::{Constant, evaluate};
use yuba_lang::syntax::{StepKind, parse_expression};
use yuba_lang::{Diagnostic, Diagnostics, Source};
use yuba_value::{PathStep, Str, Type, Value, convert};

use super::SimProviders;
use super::objects::{decode, encode};
use crate::behaviour::{self, Draft};
use crate::{Assignment, CloudObject, Locator, Tampering};

impl SimProviders {
    /// Nothing changes on an error.
    pub async fn tamper(&self, tampering: &Tampering) -> Result<(), Diagnostics> {
        match tampering {
            Tampering::Set(locator, assignments) => self.set(locator, assignments).await?,
            Tampering::Remove(locator) => {
                let (key, _) = self.cloud.borrow().find(locator)?;
                self.cloud.borrow_mut().take(&key);
            }
            Tampering::Fail(locator) => self.cloud.borrow_mut().fail_next(locator.clone()),
        }
        Ok(())
    }

    async fn set(&self, locator: &Locator, assignments: &[Assignment]) -> Result<(), Diagnostics> {
        let (key, object) = self.cloud.borrow().find(locator)?;
        let model = self.library.pack(&object.provider).await?.model(Mode::Managed, &object.ty).await?;
        let model = model.ok_or_else(|| refuse(format!("The pack no longer has {}.", object.ty)))?;
        let block = &model.schema.block;
        let behaviours = behaviour::of(&object.provider, Mode::Managed, &object.ty, block);
        let mut draft = Draft(decode(block, &object.attributes)?);
        for assignment in assignments {
            let before = draft.0.clone();
            draft.0 = assign(block, &before, assignment)?;
            behaviours.iter().for_each(|own| own.tampered(&before, &mut draft));
        }
        let attributes = encode(block, &draft.0)?.into();
        self.cloud.borrow_mut().put(key, CloudObject { attributes, ..object });
        Ok(())
    }
}

fn refuse(detail: impl Into<Str>) -> Diagnostic {
    Diagnostic::error("Cannot change the simulated object").detail(detail)
}

fn assign(
    block: &BlockSchema,
    object: &Value,
    Assignment { path, expression }: &Assignment,
) -> Result<Value, Diagnostics> {
    let steps = steps_of(path).ok_or_else(|| {
        refuse(format!("`{path}` is not an attribute.")).help("Write it like `port`, `tags.Name` or `rule[0].port`.")
    })?;
    if block.attribute_at(&steps.iter().cloned().collect()).is_some_and(|attribute| attribute.write_only) {
        return Err(refuse(format!("`{path}` is write-only, so the cloud does not hold its value.")).into());
    }
    if path.trim() == "id" || path.trim() == "region" {
        return Err(refuse(format!("`{path}` says which object this is.")).help("Delete it with `sim rm`.").into());
    }
    let expr = parse_expression(&Source::new(path.as_str(), expression))?;
    let new = evaluate(&expr, &Constant).map_err(|problems| {
        let hint = "The value is a constant in HCL, so text needs quotes, as in `'name=\"web\"'`.";
        problems.into_iter().map(|problem| problem.help(hint)).collect::<Diagnostics>()
    })?;
    let changed = put(object, &steps, &new).map_err(|problem| problem.or_at(Some(&expr.span)))?;
    Ok(changed)
}

fn steps_of(path: &str) -> Option<Vec<PathStep>> {
    let expr = parse_expression(&Source::new("attribute", path)).ok()?;
    let (name, steps) = expr.as_reference()?;
    let rest = steps.iter().map(|step| match &step.kind {
        StepKind::Attribute(name) => Some(PathStep::Attribute(name.clone())),
        StepKind::Index(key) => {
            let key = evaluate(key, &Constant).ok()?;
            let index = || usize::try_from(key.as_number()?.to_i64()?).ok().map(PathStep::Index);
            key.as_str().cloned().map(PathStep::Key).or_else(index)
        }
        _ => None,
    });
    [Some(PathStep::Attribute(name.clone()))].into_iter().chain(rest).collect()
}

/// `whole` with `new` at `steps`. In a map, a key may be new, and null removes one.
fn put(whole: &Value, steps: &[PathStep], new: &Value) -> Result<Value, Diagnostic> {
    let Some((step, rest)) = steps.split_first() else {
        return convert(new, &with_optional_attributes(&whole.ty()))
            .map_err(|error| refuse(format!("The value does not fit: {error}.")));
    };
    let entries = whole.entries().unwrap_or_default();
    if let (Type::Map(element), PathStep::Attribute(key) | PathStep::Key(key)) = (whole.ty(), step) {
        let part = put(whole.get(key).unwrap_or(&Value::null((*element).clone())), rest, new)?;
        let others = entries.iter().filter(|(other, _)| other != key).cloned();
        return Ok(Value::map((*element).clone(), others.chain((!part.is_null()).then(|| (key.clone(), part)))));
    }
    let part = whole.child(step).ok_or_else(|| match step {
        PathStep::Index(index) => refuse(format!("There is no element {index} to change.")),
        PathStep::Attribute(name) | PathStep::Key(name) => {
            refuse(format!("There is no attribute `{name}` there.")).suggest(name, entries.iter().map(|entry| &entry.0))
        }
    })?;
    let part = put(part, rest, new)?;
    Ok(whole.map_children(|own, old| if own.as_key() == step.as_key() { part.clone() } else { old.clone() }))
}

/// So that a block can be written with only the arguments that matter.
fn with_optional_attributes(ty: &Type) -> Type {
    match ty {
        Type::List(element) => Type::list(with_optional_attributes(element)),
        Type::Set(element) => Type::set(with_optional_attributes(element)),
        Type::Map(element) => Type::map(with_optional_attributes(element)),
        Type::Object(object) => Type::object_with_optional(
            object.attributes().iter().map(|(name, ty)| (name.clone(), with_optional_attributes(ty))),
            object.attributes().iter().map(|(name, _)| name.clone()).collect(),
        ),
        _ => ty.clone(),
    }
}
