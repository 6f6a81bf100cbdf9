//! Finds where to go on after an error. Brackets decide where they balance, and indentation where they do not.

use super::parser::Parser;
use super::token::Token;
use super::token::TokenKind::*;

impl Parser<'_> {
    /// Moves from the place of an error in the item that starts at token `first` to the next item.
    pub fn skip_item(&mut self, first: usize) {
        // An unclosed bracket shows only on the next item's line, which deserves a second reading.
        let failed_line = (first..self.next).rfind(|&index| self.token(index).kind == Newline).unwrap_or(first);
        let indent = self.indent(first);
        let mut open = 0_usize;
        let mut index = first;
        loop {
            match self.token(index).kind {
                End => break,
                Newline if index >= failed_line && (open == 0 || self.is_outside(index + 1, indent)) => break,
                OpenParen | OpenBracket | OpenBrace | OpenInterpolation | OpenDirective => open += 1,
                CloseParen | CloseBracket | CloseBrace | CloseSequence => open = open.saturating_sub(1),
                _ => {}
            }
            index += 1;
        }
        self.next = index;
    }

    /// Whether the line that starts at token `index` lies beyond an item with that indentation.
    fn is_outside(&self, index: usize, indent: usize) -> bool {
        match (self.token(index).kind, self.token(index + 1).kind) {
            (Word, Assign | OpenQuote | OpenBrace) => self.indent(index) <= indent,
            (CloseBrace, _) => self.indent(index) < indent,
            _ => false,
        }
    }

    /// The bytes between the token before `index` and the token at it: its indentation, if it starts a line.
    fn indent(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.token(index).start - self.token(before).end)
    }

    /// The `]` that closes the brackets around the next token, or else the end of the text.
    pub fn end_of_square_brackets(&self) -> Token {
        let mut open = 1;
        let end = self.tokens.iter().skip(self.next + 1).find(|token| {
            open += i64::from(token.kind == OpenBracket) - i64::from(token.kind == CloseBracket);
            open == 0
        });
        end.copied().unwrap_or(self.token(usize::MAX))
    }

    /// The first `{` after `outer` whose `}` is indented less than the line that opened it.
    pub fn misaligned_brace(&self, outer: Token) -> Option<Token> {
        let mut open = Vec::new();
        let mut indent = 0;
        for (index, &token) in self.tokens.iter().enumerate().skip_while(|(_, token)| token.start <= outer.start) {
            let starts_line = self.token(index - 1).kind == Newline;
            if starts_line {
                indent = self.indent(index);
            }
            match token.kind {
                OpenBrace => open.push((token, indent)),
                CloseBrace => match open.pop() {
                    Some((brace, opened_at)) if starts_line && indent < opened_at => return Some(brace),
                    _ => {}
                },
                _ => {}
            }
        }
        None
    }
}
