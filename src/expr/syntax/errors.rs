//! The parser's errors as faults: the platform's code, the token at fault, and our own words.

use cel::parser::ParseError;

use super::rewrite::Rewrite;
use super::tokens::{Token, TokenKind, unclosed};
use crate::expr::fault::Fault;

/// The first error decides. The platform calls it a syntax error only if its grammar is broken; whatever else its
/// parser refuses is a type error.
pub fn fault(text: &str, tokens: &[Token], rewrite: &Rewrite, errors: &[ParseError]) -> Fault {
    let placed: Vec<_> = errors.iter().filter(|error| error.pos.0 > 0).collect();
    let locate = |error| located(text, tokens, rewrite, error);
    match placed[..] {
        [] => Fault::typing(0..text.len(), "the expression cannot be parsed"),
        // In `has(data.)` the macro complains first, but the broken argument is what the author must mend.
        [first, second, ..] if first.msg.contains("argument") => Fault { kind: locate(first).kind, ..locate(second) },
        [first, ..] => locate(first),
    }
}

fn located(text: &str, tokens: &[Token], rewrite: &Rewrite, error: &ParseError) -> Fault {
    let (line, column) = (error.pos.0.unsigned_abs() - 1, error.pos.1.unsigned_abs().saturating_sub(1));
    let line_start: usize = rewrite.text.split_inclusive('\n').take(line).map(str::len).sum();
    let offset = rewrite.original_offset(line_start + column);
    let (before, rest) = tokens.split_at(tokens.partition_point(|token| token.range.end <= offset));
    match rest.first() {
        Some(token) => at_token(text, before, token, &error.msg),
        None => at_end(text, tokens, &error.msg),
    }
}

fn at_end(text: &str, tokens: &[Token], cause: &str) -> Fault {
    let Some(last) = tokens.last() else { return Fault::syntax(0..text.len(), "the expression is only a comment") };
    match unclosed(tokens).map(|index| &tokens[index]) {
        _ if last.kind == TokenKind::TokDot => Fault::syntax(last.range.clone(), "expected a field name after `.`"),
        _ if cause.contains("conditional") => without_else(last),
        Some(bracket) if last.ends_operand() || last.opens() => {
            Fault::syntax(bracket.range.clone(), format!("this `{}` is never closed", bracket.text(text)))
        }
        _ => Fault::syntax(last.range.clone(), format!("expected a value after `{}`", last.text(text))),
    }
}

fn without_else(token: &Token) -> Fault {
    Fault::syntax(token.range.clone(), "expected the `:` of a conditional")
        .hint("write `condition ? a : b`; a conditional in the place of `a` needs parentheses")
}

fn at_token(text: &str, before: &[Token], token: &Token, cause: &str) -> Fault {
    let (range, found) = (token.range.clone(), token.text(text));
    let says = |part| cause.contains(part);
    let bracket = unclosed(before).map(|index| &before[index]);
    match before.last() {
        _ if token.kind == TokenKind::TokError => match found.chars().next() {
            _ if says("unterminated") => Fault::syntax(range, "this quote is never closed"),
            Some('0'..='9' | '.') => Fault::syntax(range, format!("the number `{found}` is incomplete")),
            _ => Fault::syntax(range, format!("`{found}` cannot stand outside a string")),
        },
        _ if cause.starts_with("reserved identifier") => Fault::typing(range, format!("`{found}` is a reserved word")),
        _ if cause.starts_with("unable to unescape") || cause.starts_with("invalid unicode") => {
            Fault::typing(range, "this literal has an invalid escape sequence")
                .hint(r"for a backslash write `\\`, or use a raw string such as `r'\d+'`")
        }
        _ if cause == "unexpected quoted identifier" => Fault::typing(range, "backticks cannot be used here")
            .hint("a string takes quotes, and an unusual key an index: `m['a+b']`"),
        _ if cause.starts_with("invalid argument to has") => Fault::not_a_selection(range),
        _ if cause.starts_with("argument must be") => Fault::not_a_name(range),
        _ if cause == "invalid int literal" || cause == "invalid uint literal" => {
            Fault::syntax(range, format!("`{found}` does not fit a 64-bit integer"))
        }
        Some(comma)
            if comma.kind == TokenKind::TokComma
                && token.kind == TokenKind::TokRightParen
                && bracket.is_some_and(|bracket| bracket.kind == TokenKind::TokLeftParen) =>
        {
            Fault::typing(comma.range.clone(), "a call cannot end in a comma")
                .hint("remove it")
                .safe_fix(comma.range.clone(), "")
        }
        Some(dot) if dot.kind == TokenKind::TokDot => {
            Fault::syntax(range, format!("expected a field name after `.`, found `{found}`"))
        }
        _ if says("conditional") => without_else(token),
        Some(last) if last.ends_operand() => {
            let expected = match bracket.map(|bracket| bracket.kind) {
                None if token.closes() => return Fault::syntax(range, format!("this `{found}` closes nothing")),
                None => "an operator",
                Some(_) if says("':'") && !says("mismatched") => "`:`",
                Some(TokenKind::TokLeftParen) => "an operator or `)`",
                Some(TokenKind::TokLeftBracket) => "an operator or `]`",
                Some(_) => "an operator or `}`",
            };
            Fault::syntax(range, format!("expected {expected}, found `{found}`"))
        }
        _ => Fault::syntax(range, format!("expected a value, found `{found}`")),
    }
}
