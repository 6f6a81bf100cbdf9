//! Takes the arguments and blocks that the language defines out of a body, and reports what is left.

use std::sync::Arc;

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Attribute, Block, Body, Expr, ExprKind, Name};
use yuba_lang::{Diagnostic, Diagnostics, Span, evaluate};
use yuba_value::{Str, Type, Value, convert, is_identifier};

use super::Condition;

pub(super) struct Reader<'a> {
    body: Body,
    header: Span,
    /// Each block kind with its number of labels.
    kinds: &'static [(&'static str, usize)],
    asked: Vec<&'static str>,
    pub report: &'a mut Diagnostics,
}

impl<'a> Reader<'a> {
    pub fn new(block: &Block, kinds: &'static [(&'static str, usize)], report: &'a mut Diagnostics) -> Reader<'a> {
        Reader::of_body(&block.body, &block.header, kinds, report)
    }

    pub fn of_body(
        body: &Body,
        header: &Span,
        kinds: &'static [(&'static str, usize)],
        report: &'a mut Diagnostics,
    ) -> Reader<'a> {
        let labels_of = |name: &str| kinds.iter().find(|(kind, _)| *kind == name).map(|(_, labels)| *labels);
        let body = match report.keep(body.with_blocks(&labels_of)) {
            Some(body) => body.into_owned(),
            None => Body::empty(body.span.clone()),
        };
        Reader { body, header: header.clone(), kinds, asked: Vec::new(), report }
    }

    pub fn attribute(&mut self, name: &'static str) -> Option<Attribute> {
        self.asked.push(name);
        let index = self.body.attributes.iter().position(|attribute| attribute.name.text == name)?;
        Some(self.body.attributes.remove(index))
    }

    pub fn expr(&mut self, name: &'static str) -> Option<Arc<Expr>> {
        self.attribute(name).map(|attribute| attribute.value)
    }

    pub fn required(&mut self, name: &'static str) -> Option<Arc<Expr>> {
        let found = self.expr(name);
        if found.is_none() {
            self.report.push(missing_argument(name, &self.header));
        }
        found
    }

    fn constant(&mut self, name: &'static str, ty: Type) -> Option<Value> {
        let expr = self.expr(name)?;
        let value = self.report.keep(evaluate(&expr.as_plain_json(), &Constant))?;
        let converted = convert(&value, &ty).ok().filter(|value| !value.is_null());
        self.report.keep(converted.ok_or_else(|| {
            Diagnostic::error("Wrong type").at(&expr.span).detail(format!("`{name}` takes a {}.", ty.friendly_name()))
        }))
    }

    pub fn flag(&mut self, name: &'static str) -> Option<bool> {
        self.constant(name, Type::Bool)?.as_bool()
    }

    pub fn text(&mut self, name: &'static str) -> Option<Str> {
        self.constant(name, Type::String)?.as_str().cloned()
    }

    /// The items of a list that is written out, each read as native syntax.
    pub fn items(&mut self, name: &'static str) -> Vec<Expr> {
        self.expr(name).map(|expr| list_items(&expr, self.report)).unwrap_or_default()
    }

    /// Of every kind that this reader knows and `wanted` accepts, in source order.
    pub fn blocks_where(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<Block> {
        let labels_of = |block: &Block| self.kinds.iter().find(|(kind, _)| block.kind.text == *kind).map(|kind| kind.1);
        let taken = self.body.blocks.extract_if(.., |block| wanted(&block.kind.text) && labels_of(block).is_some());
        let counted = taken.map(|block| check_labels(&block, labels_of(&block).unwrap_or(0)).map(|()| block));
        counted.filter_map(|block| self.report.keep(block)).collect()
    }

    pub fn blocks(&mut self, kind: &str) -> Vec<Block> {
        self.blocks_where(|found| found == kind)
    }

    pub fn block(&mut self, kind: &str) -> Option<Block> {
        let mut blocks = self.blocks(kind).into_iter();
        let first = blocks.next()?;
        self.report.extend(blocks.map(|again| duplicate(&format!("A `{kind}` block"), &again.header, &first.header)));
        Some(first)
    }

    pub fn conditions(&mut self, kind: &str) -> Vec<Condition> {
        let blocks = self.blocks(kind);
        blocks.iter().filter_map(|block| condition(block, self.report)).collect()
    }

    /// Refuses blocks that OpenTofu has and Yuba does not.
    pub fn unsupported(&mut self, kind: &str, help: &str) {
        for block in self.blocks(kind) {
            let detail = format!("Yuba does not support `{kind}` blocks.");
            self.report.push(Diagnostic::error("Unsupported feature").at(&block.header).detail(detail).help(help));
        }
    }

    /// What nobody took: a provider's or a module's own arguments.
    pub fn rest(self) -> Body {
        self.body
    }

    /// Reports what nobody took.
    pub fn finish(self, place: &str) {
        let kinds: Vec<_> = self.kinds.iter().map(|(kind, _)| *kind).collect();
        let arguments = self.body.attributes.iter().map(|a| unexpected_argument(&a.name, place, &self.asked, &kinds));
        let blocks = self.body.blocks.iter().map(|block| unexpected_block(&block.kind, place, &self.asked, &kinds));
        self.report.extend(arguments.chain(blocks));
    }
}

fn condition(block: &Block, report: &mut Diagnostics) -> Option<Condition> {
    let mut reader = Reader::new(block, &[], report);
    let (test, message) = (reader.required("condition"), reader.required("error_message"));
    reader.finish(&format!("A `{}` block", block.kind.text));
    let condition = Condition { test: test?, message: message? };
    let mut is_constant = true;
    condition.test.visit_references(&mut |_, _, _| is_constant = false);
    if is_constant {
        let detail = "This condition refers to nothing, so it would always give the same answer.";
        report.push(Diagnostic::error("Condition checks nothing").at(&condition.test.span).detail(detail));
    }
    Some(condition)
}

pub(super) fn list_items(expr: &Expr, report: &mut Diagnostics) -> Vec<Expr> {
    let ExprKind::Tuple(items) = &expr.kind else {
        let detail = "This list is read before anything is evaluated, so it cannot be computed.";
        let item = expr.as_reference().filter(|(root, _)| !matches!(&root[..], "var" | "local"));
        let help = match item {
            Some(_) => format!("Even one item goes in brackets: `[{}]`.", expr.span.text()),
            None => "Write the items out between `[` and `]`, as in `depends_on = [aws_vpc.main]`.".into(),
        };
        report.push(Diagnostic::error("A list in brackets is needed").at(&expr.span).detail(detail).help(help));
        return Vec::new();
    };
    items.iter().filter_map(|item| unquoted(item, report)).collect()
}

/// A reference, which old configurations still write in quotes.
pub(super) fn unquoted(expr: &Expr, report: &mut Diagnostics) -> Option<Expr> {
    let ExprKind::Literal(value) = &expr.kind else { return Some(report.keep(expr.as_native())?.into_owned()) };
    let Some(text) = value.as_str() else { return Some(expr.clone()) };
    if !expr.span.text().starts_with('"') {
        // A bare word as an object's key was read as a string.
        return Some(Expr { kind: ExprKind::Name(text.clone()), span: expr.span.clone() });
    }
    report.push(Diagnostic::warning("Quoted reference").at(&expr.span).help("Remove the quotes."));
    let kind = ExprKind::JsonString { text: text.clone(), template: Box::new(expr.clone()) };
    Some(report.keep(Expr { kind, span: expr.span.clone() }.as_native())?.into_owned())
}

pub(super) fn check_names(block: &Block, report: &mut Diagnostics) {
    report.extend(block.labels.iter().filter(|label| !is_identifier(&label.text)).map(|label| {
        Diagnostic::error("Invalid name")
            .at(&label.span)
            .detail("A name starts with a letter or an underscore, and holds letters, digits, underscores and dashes.")
    }));
}

pub(crate) fn check_labels(block: &Block, wanted: usize) -> Result<(), Diagnostic> {
    if block.labels.len() == wanted {
        return Ok(());
    }
    let kind = &block.kind.text;
    let example = [" \"NAME\"", " \"TYPE\" \"NAME\""].get(wanted.wrapping_sub(1)).unwrap_or(&"");
    Err(Diagnostic::error("Wrong number of labels")
        .at(&block.header)
        .detail(format!("A `{kind}` block takes {wanted}, and this one has {}.", block.labels.len()))
        .help(format!("Write `{kind}{example} {{`.")))
}

pub(crate) fn duplicate(what: &str, again: &Span, first: &Span) -> Diagnostic {
    Diagnostic::error("Declared twice")
        .at(again)
        .detail(format!("{what} is already declared at {first}."))
        .label(first, "first declared here")
        .help("Rename or remove one of the two.")
}

pub(crate) fn missing_argument(name: &str, header: &Span) -> Diagnostic {
    Diagnostic::error("Missing argument")
        .at(header)
        .detail(format!("The argument `{name}` is required here."))
        .help(format!("Add `{name} = …` to the block."))
}

pub(crate) fn unexpected_argument(name: &Name, place: &str, arguments: &[&str], blocks: &[&str]) -> Diagnostic {
    let Name { text, span } = name;
    let error = Diagnostic::error("Unknown argument").at(span).detail(format!("{place} has no argument `{text}`."));
    if blocks.contains(&text.as_str()) {
        return error.help(format!("`{text}` is a block: write `{text} {{ … }}`, without `=`."));
    }
    error.suggest(text, arguments.iter().chain(blocks))
}

pub(crate) fn unexpected_block(kind: &Name, place: &str, arguments: &[&str], blocks: &[&str]) -> Diagnostic {
    let Name { text, span } = kind;
    let error = Diagnostic::error("Unknown block").at(span).detail(format!("{place} has no block `{text}`."));
    if arguments.contains(&text.as_str()) {
        return error.help(format!("`{text}` is an argument: write `{text} = {{ … }}`, with `=`."));
    }
    error.suggest(text, blocks.iter().chain(arguments))
}
