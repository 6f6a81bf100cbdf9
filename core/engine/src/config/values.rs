//! `variable`, `locals` and `output` blocks.

use yuba_lang::eval::{Constant, Constraint};
use yuba_lang::syntax::{Attribute, Block, Body};
use yuba_lang::{Diagnostic, Diagnostics, evaluate};
use yuba_value::{ConvertError, Marks, Str, Type, Value};

use super::reader::{Reader, unexpected_block};
use super::{Output, Variable};
use crate::reference::Reference;

/// A `module` block could not pass a value to a variable of these names.
const RESERVED: [&str; 9] =
    ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider"];

pub(super) fn variable(block: &Block, report: &mut Diagnostics) -> Variable {
    let mut reader = Reader::new(block, &[("validation", 0)], report);
    let constraint = reader.expr("type").and_then(|ty| reader.report.keep(Constraint::parse(&ty)));
    let default = reader.expr("default");
    let mut variable = Variable {
        span: block.header.clone(),
        description: reader.text("description"),
        constraint,
        default: None,
        nullable: reader.flag("nullable").unwrap_or(true),
        sensitive: reader.flag("sensitive").unwrap_or(false),
        ephemeral: reader.flag("ephemeral").unwrap_or(false),
        deprecated: deprecation(&mut reader, block),
        validations: reader.conditions("validation"),
    };
    reader.finish("A `variable` block");
    if let Some(expr) = default {
        let invalid = |detail: String| Diagnostic::error("Invalid default").at(&expr.span).detail(detail);
        let fitted = report.keep(evaluate(&expr.as_plain_json(), &Constant)).and_then(|value| {
            report.keep(variable.fit(value).map_err(|why| invalid(format!("It does not fit the type: {why}."))))
        });
        if !variable.nullable && fitted.as_ref().is_some_and(Value::is_null) {
            report.push(invalid("The default is null, but the variable has `nullable = false`.".into()));
        }
        variable.default = fitted.or_else(|| Some(Value::null(Type::Any)));
    }
    for label in &block.labels {
        check_variable(&variable, label, report);
    }
    variable
}

fn check_variable(variable: &Variable, name: &yuba_lang::syntax::Name, report: &mut Diagnostics) {
    if RESERVED.contains(&name.text.as_str()) {
        let detail = format!("`{}` has a meaning of its own in `module` blocks.", name.text);
        report.push(Diagnostic::error("Reserved name").at(&name.span).detail(detail).help("Rename the variable."));
    }
    for validation in &variable.validations {
        let mut is_about_it = false;
        validation.test.visit_references(&mut |root, span, steps| {
            let found = Reference::parse(root, span, steps);
            is_about_it |= matches!(found, Ok((Reference::Variable(found), _)) if found == name.text);
        });
        if !is_about_it {
            let detail = format!("A validation of this variable must refer to `var.{}`.", name.text);
            report.push(Diagnostic::error("Condition checks nothing").at(&validation.test.span).detail(detail));
        }
    }
}

fn deprecation(reader: &mut Reader, block: &Block) -> Option<Str> {
    let message = reader.text("deprecated")?;
    if message.trim().is_empty() {
        let span = block.body.attribute("deprecated").map_or(&block.header, |attribute| &attribute.value.span);
        let detail = "`deprecated` takes a message that says what to use instead.";
        reader.report.push(Diagnostic::error("Empty message").at(span).detail(detail));
    }
    Some(message)
}

impl Variable {
    pub fn ty(&self) -> Type {
        self.constraint.as_ref().map_or(Type::Any, |constraint| constraint.ty.without_optional())
    }

    /// The marks that the declaration puts on the value.
    pub fn marks(&self) -> Marks {
        declared_marks(self.sensitive, self.ephemeral)
    }

    /// Fills in optional attributes, and converts.
    pub(crate) fn fit(&self, value: Value) -> Result<Value, ConvertError> {
        match &self.constraint {
            Some(constraint) => constraint.apply(value),
            None => Ok(value),
        }
    }

    /// Whether a value from the command line or the environment is plain text, not an expression.
    pub(crate) fn takes_text(&self) -> bool {
        self.constraint.as_ref().is_none_or(|constraint| constraint.ty.is_primitive())
    }
}

impl Output {
    pub fn marks(&self) -> Marks {
        declared_marks(self.sensitive, self.ephemeral)
    }
}

fn declared_marks(sensitive: bool, ephemeral: bool) -> Marks {
    let mut marks = Marks::empty();
    marks.set(Marks::SENSITIVE, sensitive);
    marks.set(Marks::EPHEMERAL, ephemeral);
    marks
}

pub(super) fn output(block: &Block, report: &mut Diagnostics) -> Option<Output> {
    let mut reader = Reader::new(block, &[("precondition", 0)], report);
    let value = reader.required("value");
    let output = Output {
        span: block.header.clone(),
        description: reader.text("description"),
        sensitive: reader.flag("sensitive").unwrap_or(false),
        ephemeral: reader.flag("ephemeral").unwrap_or(false),
        deprecated: deprecation(&mut reader, block),
        depends_on: reader.items("depends_on"),
        preconditions: reader.conditions("precondition"),
        value: value?,
    };
    reader.finish("An `output` block");
    Some(output)
}

/// The arguments of a body whose names are the user's own, and which holds no block.
pub(crate) fn arguments(body: &Body, place: &str, report: &mut Diagnostics) -> Vec<Attribute> {
    let body = Reader::of_body(body, &body.span, &[], report).rest();
    report.extend(body.blocks.iter().map(|block| unexpected_block(&block.kind, place, &[&block.kind.text], &[])));
    body.attributes
}
