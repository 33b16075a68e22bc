//! Where each node stands in the text.
//!
//! The fast parser keeps no offsets, so they are found on demand by walking its tree and the tokens side by side.
//! Rewriting changes only the inside of literals, so the tokens of the author's text serve as they are.

use std::collections::BTreeMap;
use std::ops::Range;

use cel::common::ast::{IdedExpr, LiteralValue};

use super::form::Form;
use super::tokens::{Token, TokenKind, tokens};
use crate::expr::function::Function;
use crate::expr::tree::Access;

#[derive(Clone, Debug, Default)]
pub struct Span {
    /// The whole node, without the parentheses around it.
    pub range: Range<usize>,
    /// Its own token: the field, the name of the function, the operator or the opening bracket.
    pub name: Range<usize>,
}

/// Spans by the parser's node ids.
#[derive(Debug, Default)]
pub struct Spans(BTreeMap<u64, Span>);

impl Spans {
    pub fn new(text: &str, root: &IdedExpr) -> Self {
        let tokens = tokens(text);
        let mut partners: Vec<_> = (0..tokens.len()).collect();
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if token.opens() {
                open.push(index);
            } else if let Some(opener) = open.pop_if(|_| token.closes()) {
                partners.swap(opener, index);
            }
        }
        let mut walk = Walk { tokens, partners, next: 0, spans: Self::default() };
        walk.node(root);
        walk.spans
    }

    pub fn get(&self, id: u64) -> Span {
        self.0.get(&id).cloned().unwrap_or_default()
    }
}

struct Walk {
    tokens: Vec<Token>,
    /// For a bracket, the index of the matching one; for any other token, its own.
    partners: Vec<usize>,
    next: usize,
    spans: Spans,
}

impl Walk {
    /// Takes the next token that is wanted. Punctuation, and runs of `!` or `-` that cancel out, are passed over.
    fn seek(&mut self, wanted: impl Fn(&Token) -> bool) -> usize {
        let last = self.tokens.len() - 1;
        let found = (self.next..last).find(|&index| wanted(&self.tokens[index])).unwrap_or(last);
        self.next = found + 1;
        found
    }

    fn seek_kind(&mut self, kind: TokenKind) -> usize {
        self.seek(|token| token.kind == kind)
    }

    /// Takes an opening bracket, the nodes inside it and its partner.
    fn bracketed<'a>(&mut self, kind: TokenKind, inside: impl IntoIterator<Item = &'a IdedExpr>) -> usize {
        let opener = self.seek_kind(kind);
        self.close(opener, inside);
        opener
    }

    fn close<'a>(&mut self, opener: usize, inside: impl IntoIterator<Item = &'a IdedExpr>) {
        for node in inside {
            self.node(node);
        }
        self.next = self.partners[opener] + 1;
    }

    /// Records the spans of a node and all below it, and gives the index of its first token.
    fn node(&mut self, node: &IdedExpr) -> usize {
        let (first, own) = self.take(Form::of(node));
        let covered = &self.partners[first..self.next.max(first + 1)];
        let (first, last) = covered.iter().fold((first, self.next - 1), |(low, high), &at| (low.min(at), high.max(at)));
        let range = self.tokens[first].range.start..self.tokens[last].range.end;
        self.spans.0.insert(node.id, Span { range, name: self.tokens[own].range.clone() });
        first
    }

    /// Takes the tokens of a node, and gives the indexes of its first and its own.
    fn take(&mut self, form: Form) -> (usize, usize) {
        let prefixed = |own: usize, prefix: bool| (own.saturating_sub(prefix.into()), own);
        match form {
            Form::Literal(literal) => {
                let negative = match literal {
                    LiteralValue::Int(number) => *number.inner() < 0,
                    LiteralValue::Double(number) => number.inner().is_sign_negative(),
                    _ => false,
                };
                prefixed(self.seek(Token::is_literal), negative)
            }
            Form::Name(name) => prefixed(self.seek(Token::is_name), name.starts_with('.')),
            Form::Select { operand, access: Access::Has, .. } => {
                let has = self.seek(Token::is_name);
                let opener = self.seek_kind(TokenKind::TokLeftParen);
                self.node(operand);
                let field = self.seek(Token::is_name);
                self.close(opener, []);
                (has, field)
            }
            Form::Select { operand, .. } => (self.node(operand), self.seek(Token::is_name)),
            Form::List(list) => prefixed(self.bracketed(TokenKind::TokLeftBracket, &list.elements), false),
            Form::Map(entries) => {
                let parts = entries.into_iter().flat_map(|(key, value, _)| [key, value]);
                prefixed(self.bracketed(TokenKind::TokLeftBrace, parts), false)
            }
            Form::Message { fields, .. } => {
                let (first, opener) = (self.seek(Token::is_name), self.seek_kind(TokenKind::TokLeftBrace));
                for (_, value) in fields {
                    self.seek(Token::is_name);
                    self.node(value);
                }
                self.close(opener, []);
                (first, opener)
            }
            Form::Operator(function, operands) => self.operator(function, operands),
            Form::Call { target, name, args } => {
                let first = target.map(|target| self.node(target));
                let (start, own) = prefixed(self.seek(Token::is_name), name.starts_with('.'));
                self.bracketed(TokenKind::TokLeftParen, args);
                (first.unwrap_or(start), own)
            }
            Form::Loop { range, filter, body, .. } => {
                let found = (self.node(range), self.seek(Token::is_name));
                let opener = self.seek_kind(TokenKind::TokLeftParen);
                self.seek(Token::is_name);
                self.close(opener, filter.into_iter().chain([body]));
                found
            }
        }
    }

    fn operator(&mut self, function: Function, operands: &[IdedExpr]) -> (usize, usize) {
        let (first, own, rest) = match function {
            Function::Not | Function::Negate => {
                let kind = if function == Function::Not { TokenKind::TokExclamation } else { TokenKind::TokMinus };
                let own = self.seek_kind(kind);
                (own, own, operands)
            }
            Function::Index | Function::OptionalIndex => {
                return (self.node(&operands[0]), self.bracketed(TokenKind::TokLeftBracket, &operands[1..]));
            }
            _ => (self.node(&operands[0]), self.seek(|token| !token.closes()), &operands[1..]),
        };
        for operand in rest {
            self.node(operand);
        }
        (first, own)
    }
}
