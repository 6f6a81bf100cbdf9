//! Parses operators, terms, calls and the steps that follow a term.

use yuba_value::{Number, Str, Type, Value};

use super::parser::{Parsed, Parser};
use super::token::{Token, TokenKind};
use super::{BinaryOp, Call, Expr, ExprKind, Name, Step, StepKind, UnaryOp};

const MINUS: TokenKind = TokenKind::Operator(BinaryOp::Subtract);
const STAR: TokenKind = TokenKind::Operator(BinaryOp::Multiply);

fn precedence(operator: BinaryOp) -> u8 {
    match operator {
        BinaryOp::Or => 1,
        BinaryOp::And => 2,
        BinaryOp::Equal | BinaryOp::NotEqual => 3,
        BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual => 4,
        BinaryOp::Add | BinaryOp::Subtract => 5,
        BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Modulo => 6,
    }
}

fn binary(operator: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr { span: left.span.to(&right.span), kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)) }
}

pub(super) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> ExprKind {
    ExprKind::Conditional { condition: Box::new(condition), then: Box::new(then), otherwise: Box::new(otherwise) }
}

impl Parser<'_> {
    /// An expression that is the whole text.
    pub fn lone_expression(&mut self) -> Parsed<Expr> {
        self.with_newlines(false, |parser| {
            let expr = parser.expression()?;
            parser.expect(TokenKind::End, "Extra text after the expression", "an operator or nothing more")?;
            Ok(expr)
        })
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let first = parser.operation()?;
            if parser.at(TokenKind::Question) { parser.conditionals(first) } else { Ok(first) }
        })
    }

    /// Reads `a ? b : c ? d : e` in a loop, so that a long chain of cases is not deep nesting.
    fn conditionals(&mut self, mut last: Expr) -> Parsed<Expr> {
        let mut cases = Vec::new();
        while self.accept(TokenKind::Question).is_some() {
            cases.push((last, self.expression()?));
            self.expect(TokenKind::Colon, "Incomplete conditional", "`:` and the result for a false condition")?;
            last = self.operation()?;
        }
        cases.into_iter().try_rfold(last, |otherwise, (condition, then)| {
            self.link()?;
            Ok(Expr { span: condition.span.to(&otherwise.span), kind: conditional(condition, then, otherwise) })
        })
    }

    fn operation(&mut self) -> Parsed<Expr> {
        // Operands whose operator waits for its right side, in rising precedence.
        let mut waiting: Vec<(Expr, BinaryOp)> = Vec::new();
        loop {
            let mut right = self.operand()?;
            let next = if let TokenKind::Operator(operator) = self.peek().kind { Some(operator) } else { None };
            let binds = next.map_or(0, precedence);
            while let Some((left, operator)) = waiting.pop_if(|(_, operator)| precedence(*operator) >= binds) {
                self.link()?;
                right = binary(operator, left, right);
            }
            let Some(operator) = next else { return Ok(right) };
            self.take();
            waiting.push((right, operator));
        }
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let term = match self.peek().kind {
            TokenKind::Word => self.word(),
            TokenKind::Number => self.number(),
            TokenKind::OpenQuote | TokenKind::OpenHeredoc => self.string(),
            TokenKind::OpenParen => self.with_newlines(false, Self::parentheses),
            TokenKind::OpenBracket => self.with_newlines(false, Self::tuple),
            TokenKind::OpenBrace => self.with_newlines(false, Self::object),
            TokenKind::Bang => self.unary(UnaryOp::Not),
            MINUS => self.unary(UnaryOp::Negate),
            _ => Err(self.unexpected("Invalid expression", "a value")),
        };
        self.access(term?)
    }

    fn unary(&mut self, operator: UnaryOp) -> Parsed<Expr> {
        let first = self.take();
        let operand = self.nested(Self::operand)?;
        Ok(Expr { span: self.span(first.range()).to(&operand.span), kind: ExprKind::Unary(operator, operand.into()) })
    }

    fn parentheses(&mut self) -> Parsed<Expr> {
        let open = self.take();
        let inner = self.expression()?;
        self.expect(TokenKind::CloseParen, "Unbalanced parentheses", "an operator or `)`")
            .map_err(|error| error.label(&self.span(open.range()), "opened here"))?;
        Ok(self.node(open, ExprKind::Parens(Box::new(inner))))
    }

    fn number(&mut self) -> Parsed<Expr> {
        let token = self.take();
        let number = Number::parse(self.text(token.range())).ok_or_else(|| {
            self.error(token.range(), "Invalid number", "A number has at most one `.` and one exponent of modest size.")
                .help("Put a version or an address in double quotes.")
        })?;
        Ok(self.node(token, ExprKind::Literal(number.into())))
    }

    fn word(&mut self) -> Parsed<Expr> {
        let word = self.take();
        if matches!(self.peek().kind, TokenKind::OpenParen | TokenKind::DoubleColon) {
            return self.call(word);
        }
        let kind = match self.text(word.range()) {
            "true" => ExprKind::Literal(true.into()),
            "false" => ExprKind::Literal(false.into()),
            "null" => ExprKind::Literal(Value::null(Type::Any)),
            name => ExprKind::Name(name.into()),
        };
        Ok(Expr { kind, span: self.span(word.range()) })
    }

    fn call(&mut self, first: Token) -> Parsed<Expr> {
        let mut call = Box::new(Call { name: self.function_name(first)?, arguments: Vec::new(), expands_last: false });
        let open = self.expect(TokenKind::OpenParen, "Invalid function call", "`(` after the function's name")?;
        self.with_newlines(false, |parser| {
            call.arguments = parser.comma_separated(TokenKind::CloseParen)?;
            call.expands_last = parser.accept(TokenKind::Ellipsis).is_some();
            let wanted =
                if call.expands_last { "`)`, since only the last argument may have `...`" } else { "`,` or `)`" };
            parser.close(open, TokenKind::CloseParen, "Invalid function call", wanted)
        })?;
        Ok(self.node(first, ExprKind::Call(call)))
    }

    fn function_name(&mut self, first: Token) -> Parsed<Name> {
        let mut text = Str::from(self.text(first.range()));
        let mut last = first;
        while self.accept(TokenKind::DoubleColon).is_some() {
            last = self.expect(TokenKind::Word, "Invalid function call", "a name after `::`")?;
            text.push_str("::");
            text.push_str(self.text(last.range()));
        }
        Ok(Name { text, span: self.span(first.start..last.end) })
    }

    fn access(&mut self, base: Expr) -> Parsed<Expr> {
        let steps = self.steps()?;
        let Some(last) = steps.last() else { return Ok(base) };
        Ok(Expr { span: base.span.to(&last.span), kind: ExprKind::Access { base: Box::new(base), steps } })
    }

    fn steps(&mut self) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            steps.push(match self.peek().kind {
                TokenKind::Dot => self.dot_step(true)?,
                TokenKind::OpenBracket => self.bracket_step()?,
                _ => return Ok(steps),
            });
        }
    }

    /// `.name`, `.0`, or `.*`, which takes only the dotted steps after it.
    fn dot_step(&mut self, may_splat: bool) -> Parsed<Step> {
        let dot = self.take();
        let token = self.peek();
        let kind = match token.kind {
            TokenKind::Word => {
                self.take();
                StepKind::Attribute(self.text(token.range()).into())
            }
            TokenKind::Number if self.text(token.range()).contains('.') => {
                let error =
                    self.error(token.range(), "Invalid index", "Two dotted indexes in a row read as a fraction.");
                return Err(error.help("Use square brackets: `list[0][1]`.").into());
            }
            TokenKind::Number => StepKind::Index(self.number()?),
            STAR if may_splat => {
                self.take();
                let (mut span, mut each) = (self.span_from(dot), Vec::new());
                while self.at(TokenKind::Dot) {
                    each.push(self.dot_step(false)?);
                    span = self.span_from(dot);
                }
                return Ok(Step { kind: StepKind::Splat(each), span });
            }
            STAR => {
                let error = self.error(token.range(), "Nested splat", "One `.*` cannot follow another.");
                return Err(error.help("Write both as `[*]`.").into());
            }
            _ => return Err(self.unexpected("Invalid attribute name", "a name after the dot")),
        };
        Ok(Step { kind, span: self.span_from(dot) })
    }

    /// `[key]`, or `[*]`, which takes all the steps after it.
    fn bracket_step(&mut self) -> Parsed<Step> {
        let open = self.take();
        if self.accept(STAR).is_some() {
            self.close_index(open)?;
            let marker = self.span_from(open);
            let each = self.nested(Self::steps)?;
            let span = marker.to(each.last().map_or(&marker, |step| &step.span));
            return Ok(Step { kind: StepKind::Splat(each), span });
        }
        self.with_newlines(false, |parser| {
            let key = parser.expression()?;
            parser.close_index(open)?;
            Ok(Step { kind: StepKind::Index(key), span: parser.span_from(open) })
        })
    }

    /// As in OpenTofu, the error stands where the bracket does close, which may be the end of the text.
    fn close_index(&mut self, open: Token) -> Parsed<Token> {
        self.accept(TokenKind::CloseBracket).ok_or_else(|| {
            Box::new(self.likely_cause().unwrap_or_else(|| {
                let (extra, end) = (self.peek(), self.end_of_square_brackets());
                self.error(end.range(), "Unclosed index", "An index holds one key, but this one runs on to here.")
                    .label(&self.span(open.range()), "opened here")
                    .label(&self.span(extra.range()), "expected `]` before this")
            }))
        })
    }
}
