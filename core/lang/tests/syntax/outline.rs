//! Trees and errors as text for people to read. Every operation is in parentheses.

use yuba_lang::syntax::{Body, Expr, ExprKind, Step, StepKind};
use yuba_lang::{Diagnostics, Span};
use yuba_value::Kind;

pub fn body(body: &Body) -> String {
    let attributes = body.attributes.iter().map(|item| format!("{} = {}\n", item.name.text, expr(&item.value)));
    let blocks = body.blocks.iter().map(|block| {
        let labels: String = block.labels.iter().map(|label| format!(" {:?}", label.text)).collect();
        let content: String = self::body(&block.body).lines().map(|line| format!("  {line}\n")).collect();
        format!("{}{labels}\n{content}", block.kind.text)
    });
    attributes.chain(blocks).collect()
}

pub fn expr(node: &Expr) -> String {
    let list = |items: &[Expr]| items.iter().map(expr).collect::<Vec<_>>().join(", ");
    let dots = |has_dots| if has_dots { "..." } else { "" };
    match &node.kind {
        ExprKind::Literal(value) => match value.kind() {
            Kind::String(text) => format!("{text:?}"),
            Kind::Number(number) => number.to_string(),
            Kind::Bool(truth) => truth.to_string(),
            _ => "null".into(),
        },
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Access { base, steps: rest } => expr(base) + &steps(rest),
        ExprKind::Call(call) => format!("{}({}{})", call.name.text, list(&call.arguments), dots(call.expands_last)),
        ExprKind::Tuple(items) => format!("[{}]", list(items)),
        ExprKind::Object(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, value)| format!("{} = {}", expr(key), expr(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        ExprKind::Parens(inner) => format!("({})", expr(inner)),
        ExprKind::Unary(operator, operand) => format!("({operator:?} {})", expr(operand)),
        ExprKind::Binary(operator, left, right) => format!("({} {operator:?} {})", expr(left), expr(right)),
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", expr(condition), expr(then), expr(otherwise))
        }
        ExprKind::For(each) => format!(
            "(for {}{} in {} : {}{}{}{})",
            each.key_name.as_ref().map_or(String::new(), |name| format!("{name}, ")),
            each.value_name,
            expr(&each.collection),
            each.key.as_ref().map_or(String::new(), |key| expr(key) + " => "),
            expr(&each.value),
            dots(each.groups),
            each.condition.as_ref().map_or(String::new(), |condition| format!(" if {}", expr(condition))),
        ),
        ExprKind::Template(parts) => format!("Template({})", list(parts)),
        ExprKind::Interpolation(inner) => format!("Only({})", expr(inner)),
        ExprKind::Join(inner) => format!("Join{}", expr(inner)),
        ExprKind::JsonString { template, .. } => expr(template),
        ExprKind::Invalid(error) => format!("<{}>", error.summary),
    }
}

pub fn steps(all: &[Step]) -> String {
    all.iter()
        .map(|step| match &step.kind {
            StepKind::Attribute(name) => format!(".{name}"),
            StepKind::Index(key) => format!("[{}]", expr(key)),
            StepKind::Splat(each) => format!("*({})", steps(each)),
        })
        .collect()
}

/// The source, with each error under the line where it starts.
pub fn annotated(text: &str, errors: &Diagnostics) -> String {
    let marker = |span: &Span, symbol: &str| {
        let at = span.source.position(span.start);
        let width = span.text().lines().next().unwrap_or_default().chars().count().max(1);
        (at.line, format!("  {}{}", " ".repeat(at.column - 1), symbol.repeat(width)))
    };
    let mut notes = Vec::new();
    for error in errors.iter() {
        let places = error.span.iter().map(|span| marker(span, "^"));
        notes.extend(
            places.map(|(line, at)| (line, format!("{at} {}: {} {}", error.summary, error.detail, error.help))),
        );
        for (span, label) in &error.labels {
            let (line, at) = marker(span, "-");
            notes.push((line, format!("{at} {label}")));
        }
    }
    let mut lines = Vec::new();
    for (line, number) in text.split('\n').zip(1..) {
        lines.push(format!("| {line}"));
        lines.extend(notes.iter().filter(|(at, _)| *at == number).map(|(_, note)| note.clone()));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
