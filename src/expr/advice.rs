//! Mistakes that show in the text more plainly than in the tree: lost quotes, templates, other languages' operators.

use std::ops::Range;

use super::env::Env;
use super::eval::quote;
use super::fault::{Fault, FaultKind};
use super::syntax::{Token, TokenKind, tokens};

/// Replaces the words of a fault if it is one of the usual mistakes. Its kind always stays.
pub fn improve(fault: Fault, text: &str, env: &Env) -> Fault {
    if fault.kind == FaultKind::TooComplex || text.trim().is_empty() {
        return fault;
    }
    let case = Case { fault: &fault, text, env, tokens: tokens(text) };
    let advice = [Case::template, Case::hyphenated_key, Case::plain_text, Case::foreign_syntax];
    match advice.iter().find_map(|advise| advise(&case)) {
        Some(better) => Fault { kind: fault.kind, ..better },
        None => fault,
    }
}

struct Case<'a> {
    fault: &'a Fault,
    text: &'a str,
    env: &'a Env,
    tokens: Vec<Token>,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl Case<'_> {
    fn whole(&self) -> Range<usize> {
        self.text.len() - self.text.trim_start().len()..self.text.trim_end().len()
    }

    /// `{{data.x}}` or `Invoice {{data.x}}`
    fn template(&self) -> Option<Fault> {
        let mut rest = self.text.trim();
        if self.fault.kind != FaultKind::Syntax || rest.starts_with(['\'', '"']) {
            return None;
        }
        let (mut parts, mut only) = (Vec::new(), None);
        while let Some((before, after)) = rest.split_once("{{") {
            let (inside, after) = after.split_once("}}")?;
            let inside = inside.trim().trim_start_matches("$.");
            only = (parts.is_empty() && before.is_empty() && after.is_empty()).then_some(inside);
            parts.extend((!before.is_empty()).then(|| quote(before, '\'')));
            parts.push(format!("string({inside})"));
            rest = after;
        }
        if parts.is_empty() {
            return None;
        }
        parts.extend((!rest.is_empty()).then(|| quote(rest, '\'')));
        let meant = only.map_or_else(|| parts.join(" + "), str::to_owned);
        let fault = Fault::syntax(self.whole(), "this is a template, but an expression is expected here");
        Some(fault.hint(format!("write `{meant}`")).fix(self.whole(), meant))
    }

    /// `stage.first-review.completed`, which reads as a subtraction.
    fn hyphenated_key(&self) -> Option<Fault> {
        self.tokens.iter().filter(|token| token.kind == TokenKind::TokDot).find_map(|dot| {
            let after = &self.text[dot.range.end..];
            let (mark, rest) = after.strip_prefix('?').map_or(("", after), |rest| ("?", rest));
            let key = rest.split(|next| !is_word(next) && next != '-').next()?;
            let range = dot.range.start..dot.range.end + mark.len() + key.len();
            let at_fault = (range.start..=range.end + 1).contains(&self.fault.range.start);
            if !at_fault || !key.contains('-') || key.ends_with('-') {
                return None;
            }
            let index = format!("[{mark}'{key}']");
            // `has` takes no index, but it does take a name in backticks.
            [index, format!(".{mark}`{key}`")].into_iter().find_map(|meant| {
                let fault = Fault::typing(range.clone(), format!("`{key}` reads as a subtraction"));
                let fault =
                    fault.hint(format!("a name with a hyphen is written {}", code(&meant))).fix(range.clone(), meant);
                let fixed = fault.fix.as_ref()?.apply(self.text);
                // Any fault that is left must lie further on.
                let left = super::build(&fixed, self.env).err();
                left.is_none_or(|left| left.range.start > range.end + 2 && left.unknown_field.is_none())
                    .then_some(fault)
            })
        })
    }

    /// `title: 'Pay invoice'`, where YAML takes the quotes for its own.
    fn plain_text(&self) -> Option<Fault> {
        let text = self.text.trim();
        let reads_variable = self.tokens.windows(2).any(|pair| {
            matches!(pair[1].kind, TokenKind::TokDot | TokenKind::TokLeftBracket | TokenKind::TokQuestion)
                && self.env.slot(pair[0].text(self.text)).is_some()
        });
        let is_sentence = text.contains(char::is_alphabetic)
            && text.starts_with(|first| is_word(first) || "«№".contains(first))
            && !text.contains(['\'', '"', '=', '<', '>', '&', '|', '[', '{', '+', '*'])
            && !self.tokens.iter().any(|token| matches!(token.kind, TokenKind::TokTrue | TokenKind::TokFalse))
            && !self.tokens.windows(2).any(|pair| is_call(&pair[0], &pair[1]));
        // A lone word with a better guess of its own, such as `amount` for `data.amount`, keeps it.
        let is_path = self.fault.kind == FaultKind::Type && text.contains('.') && !text.contains(' ');
        if reads_variable || !is_sentence || is_path || (self.fault.fix.is_some() && text.chars().all(is_word)) {
            return None;
        }
        if self.fault.kind == FaultKind::Type && !self.tokens.first().is_some_and(Token::is_name) {
            return None;
        }
        let literal = quote(text, '\'');
        let hint = format!("a string needs quotes of its own inside YAML's: `{}`", quote(&literal, '"'));
        let fault = Fault::syntax(self.whole(), "this is plain text, but an expression is expected here");
        Some(fault.hint(hint).fix(self.whole(), literal))
    }

    fn foreign_syntax(&self) -> Option<Fault> {
        let at = self.tokens.iter().position(|token| token.range == self.fault.range)?;
        let word =
            |index: Option<usize>| index.and_then(|index| self.tokens.get(index)).map_or("", |it| it.text(self.text));
        let (previous, found, next) = (word(at.checked_sub(1)), word(Some(at)), word(Some(at + 1)));
        let across = |first: usize, last: usize| self.tokens[first].range.start..self.tokens[last].range.end;
        let hint = |hint: &str| Some(self.fault.clone().hint(hint));
        let replace = |range: Range<usize>, meant: &str| {
            let fault =
                Fault::syntax(range.clone(), format!("there is no operator `{}`", self.text[range.clone()].trim()));
            Some(fault.hint(format!("write `{meant}`")).safe_fix(range, meant))
        };
        match (previous, found, next) {
            (_, "if" | "else", _) => hint("a conditional is written `condition ? a : b`"),
            _ if self.fault.kind != FaultKind::Syntax => None,
            (_, "$", ".") => Some(
                Fault::syntax(across(at, at + 1), "`$.` starts a path in a work rule, but not in an expression")
                    .hint("start at the variable itself, as in `data.amount`")
                    .fix(across(at, at + 1), ""),
            ),
            ("==" | "!=", "=", _) => replace(across(at - 1, at), previous),
            ("<", ">", _) => replace(across(at - 1, at), "!="),
            (_, "=", "<") => replace(across(at, at + 1), "<="),
            (_, "=", ">") => hint("compare with `>=`; a macro is written `list.map(x, x.id)`"),
            (_, "=", _) => replace(across(at, at), "=="),
            (_, "and" | "AND" | "&", _) => replace(across(at, at), "&&"),
            (_, "or" | "OR" | "|", _) => replace(across(at, at), "||"),
            (_, "not", "in") => hint("write `!(x in list)`"),
            ("not" | "NOT", ..) => {
                // `!` binds tighter than `not` does elsewhere, so the meaning may change.
                let range = self.tokens[at - 1].range.start..self.fault.range.start;
                replace(range.clone(), "!").map(|fault| fault.fix(range, "!"))
            }
            (_, "is", _) => hint("compare with `==` or `!=`"),
            ("?", "?", _) => hint("a default is written `data.?note.orValue('none')`"),
            (_, "«" | "»" | "“" | "”" | "‘" | "’", _) => hint("a string takes straight quotes: `'text'`"),
            (".", "in" | "true" | "false" | "null", _) => hint(&format!("this key needs an index: `['{found}']`")),
            _ if self.text.contains("?.") && !self.text.contains(".?") => hint("an optional selection is written `.?`"),
            _ if found.starts_with(char::is_alphabetic) && !found.is_ascii() => self.unquoted_word(previous),
            _ => None,
        }
    }

    /// Non-Latin letters outside quotes, in something that is otherwise an expression.
    fn unquoted_word(&self, previous: &str) -> Option<Fault> {
        let start = self.fault.range.start;
        if self.text[..start].ends_with(is_word) {
            return Some(self.fault.clone().hint("this letter is not Latin, though it may look so"));
        }
        let length = self.text[start..].find(|next| !is_word(next) && next != ' ').unwrap_or(self.text.len() - start);
        let words = self.text[start..start + length].trim_end();
        let range = start..start + words.len();
        let fault = Fault::syntax(range.clone(), format!("`{words}` cannot stand outside a string"));
        Some(if previous == "." && self.text[..start].ends_with('.') {
            fault.hint("a name that is not Latin needs an index").fix(start - 1..range.end, format!("['{words}']"))
        } else {
            fault.hint(format!("write `'{words}'`")).fix(range, format!("'{words}'"))
        })
    }
}

fn is_call(name: &Token, next: &Token) -> bool {
    name.is_name() && next.kind == TokenKind::TokLeftParen && name.range.end == next.range.start
}

/// Code for a message, in backticks unless it has its own.
fn code(text: &str) -> String {
    if text.contains('`') { text.to_owned() } else { format!("`{text}`") }
}
