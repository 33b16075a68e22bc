//! The significant tokens of a text.

use std::ops::Range;

use cel::parser::pratt_parser::Lexer;
pub use cel::parser::pratt_parser::TokenKind;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

impl Token {
    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range.clone()]
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::TokIdent | TokenKind::TokReservedWord)
    }

    pub fn is_literal(&self) -> bool {
        use TokenKind::*;
        matches!(self.kind, TokNull | TokTrue | TokFalse | TokInt | TokUint | TokFloat | TokString | TokBytes)
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, TokenKind::TokLeftParen | TokenKind::TokLeftBracket | TokenKind::TokLeftBrace)
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, TokenKind::TokRightParen | TokenKind::TokRightBracket | TokenKind::TokRightBrace)
    }

    /// Whether an operand can end here.
    pub fn ends_operand(&self) -> bool {
        self.is_name() || self.is_literal() || self.closes()
    }

    /// How tightly a binary operator binds, from 1 for `||` to 5 for `*`. 0 for any other token.
    pub fn precedence(&self) -> usize {
        cel::parser::pratt_parser::get_binary_op_info(self.kind).precedence.into()
    }
}

/// Everything but white space and comments. Each range lies on character boundaries.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new(text);
    let mut tokens = Vec::with_capacity(16);
    loop {
        let token = lexer.lex();
        match token.kind {
            TokenKind::TokEnd => return tokens,
            TokenKind::TokWhitespace | TokenKind::TokComment => {}
            // The lexer refuses a non-ASCII character byte by byte.
            _ if !text.is_char_boundary(token.start) => {}
            kind => tokens.push(Token { kind, range: token.start..text.ceil_char_boundary(token.end) }),
        }
    }
}

/// The index of the innermost bracket that is still open after `tokens`.
pub fn unclosed(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.closes()) - i32::from(token.opens());
        depth < 0
    })
}
