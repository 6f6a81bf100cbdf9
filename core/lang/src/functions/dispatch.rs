//! What every call goes through: arity, conversion, nulls, unknowns, marks, refinements and size limits.

use yuba_value::{Marks, Str, Type, Value};

use super::args::{Args, convert_argument, joint_origin};
use super::builtin::{Accepts, Builtin, MarkFlow, Param};
use super::failure::{Failure, Outcome, Site, check_depth, check_size};
use crate::eval::World;
use crate::syntax::Name;
use crate::{Diagnostic, Diagnostics};

/// A parameter of a function that the language lacks, such as a provider's.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Str,
    pub ty: Type,
    pub allows_null: bool,
    pub allows_unknown: bool,
}

/// The arguments, ready for the function, and what they decide about its result.
#[derive(Default)]
struct Prepared {
    values: Vec<Value>,
    /// For a result that the function gives.
    marks: Marks,
    /// For the unknown that stands in when the function cannot run yet.
    waiting_marks: Marks,
    waits_for_value: bool,
    waits_for_type: bool,
}

fn prepare(arguments: &[Value], param_at: impl Fn(usize) -> (Type, Accepts)) -> Outcome<Prepared> {
    let mut prepared = Prepared::default();
    for (index, argument) in arguments.iter().enumerate() {
        let (ty, accepts) = param_at(index);
        let value = if ty == Type::Any { argument.clone() } else { convert_argument(index, argument, &ty)? };
        if value.is_null() && !accepts.null && !prepared.waits_for_type {
            return Err(Failure::at(index, "must not be null"));
        }
        let is_untyped = (value.is_null() || !value.is_known()) && value.ty() == Type::Any;
        prepared.waits_for_type |= is_untyped && !accepts.untyped;
        prepared.waits_for_value |= !value.is_known() && !accepts.unknown;

        let (value, marks) = match accepts.marks {
            MarkFlow::Whole => (value.unmark_deep(), value.deep_marks()),
            MarkFlow::Outer if !value.is_null() => value.unmark(),
            MarkFlow::Outer | MarkFlow::Manual => (value, Marks::empty()),
        };
        prepared.marks |= marks;
        // As in OpenTofu, a function that looks at marks gives a sensitive result only once it runs.
        let is_whole = accepts.marks == MarkFlow::Whole;
        prepared.waiting_marks |= if is_whole { marks } else { argument.marks() - Marks::SENSITIVE };
        prepared.values.push(value);
    }
    Ok(prepared)
}

pub(super) fn check_arity(site: &Site, required: usize, takes_more: bool, given: usize) -> Result<(), Diagnostic> {
    let summary = match given {
        _ if given < required => "Not enough function arguments",
        _ if given > required && !takes_more => "Too many function arguments",
        _ => return Ok(()),
    };
    let at_least = if takes_more { "at least " } else { "" };
    let noun = if required == 1 { "argument" } else { "arguments" };
    Err(Diagnostic::error(summary)
        .at(site.argument_spans.get(required).copied().unwrap_or(site.span))
        .detail(format!("`{}` takes {at_least}{required} {noun}, and this call has {given}.", site.name)))
}

fn is_any_hidden(arguments: &[Value]) -> bool {
    arguments.iter().any(|argument| argument.deep_marks().hides_content())
}

impl Builtin {
    pub(super) fn call(&self, arguments: &[Value], site: &Site, world: &World) -> Result<Value, Diagnostics> {
        let takes_more = self.params.last().is_some_and(|param| param.is_repeated);
        check_arity(site, self.params.len() - usize::from(takes_more), takes_more, arguments.len())
            .map_err(|error| error.help(format!("Its form is `{}`.", self.signature())))?;
        self.apply(arguments, world).map_err(|failure| failure.report(site, is_any_hidden(arguments)))
    }

    fn apply(&self, arguments: &[Value], world: &World) -> Outcome<Value> {
        let describe = |param: &Param| ((param.ty)(), param.accepts);
        let prepared = prepare(arguments, |index| describe(&self.params[index.min(self.params.len() - 1)]))?;
        let mut args = Args { name: self.name, values: prepared.values, returns: Type::Any, world };
        if prepared.waits_for_type {
            return Ok(args.unknown().with_marks(prepared.waiting_marks));
        }
        args.returns = (self.returns.ty)(&args)?;
        let result = if prepared.waits_for_value {
            args.unknown().with_marks(prepared.waiting_marks)
        } else {
            (self.run)(&args)?.with_marks(prepared.marks)
        };
        check_size(result.weight())?;
        check_depth(result.depth() as usize)?;
        Ok(if self.returns.is_never_null { result.not_null() } else { result })
    }
}

/// Calls `run` as a built-in function would be called. It sees converted arguments with no marks.
pub fn call_with(
    name: &Name,
    parameters: &[Parameter],
    variadic: Option<&Parameter>,
    returns: &Type,
    arguments: &[Value],
    run: &dyn Fn(&[Value]) -> Result<Value, Diagnostic>,
) -> Result<Value, Diagnostic> {
    let site = Site { name: &name.text, span: &name.span, argument_spans: &[] };
    check_arity(&site, parameters.len(), variadic.is_some(), arguments.len())?;
    let is_hidden = is_any_hidden(arguments);
    let report = |failure: Failure| {
        let reported = failure.report(&site, is_hidden).into_iter().next();
        reported.unwrap_or_else(|| Diagnostic::error("Error in function call").at(&name.span))
    };
    let prepared = prepare(arguments, |index| {
        let parameter = parameters.get(index).or(variadic);
        let (null, unknown) = parameter.map(|p| (p.allows_null, p.allows_unknown)).unwrap_or_default();
        let ty = parameter.map_or(Type::Any, |parameter| parameter.ty.clone());
        (ty, Accepts { null, unknown, untyped: false, marks: MarkFlow::Whole })
    })
    .map_err(report)?;

    let origin = || joint_origin(&prepared.values);
    let result = if prepared.waits_for_type {
        Value::unknown(Type::Any, origin())
    } else if prepared.waits_for_value {
        Value::unknown(returns.clone(), origin())
    } else {
        let hide = |error: Diagnostic| if is_hidden { report(Failure::new("failed")) } else { error };
        let result = run(&prepared.values).map_err(|error| hide(error).or_at(Some(&name.span)))?;
        let origin = origin();
        result.with_origins(&mut |_, unknown| unknown.origin.and(&origin))
    };
    Ok(result.with_marks(prepared.marks))
}
