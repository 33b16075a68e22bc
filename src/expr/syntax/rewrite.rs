//! Changes to the text before it is parsed, and the way back to the author's offsets.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::{Token, TokenKind};
use crate::expr::fault::Fault;
use crate::time::parse_duration;

pub struct Rewrite<'a> {
    pub text: Cow<'a, str>,
    /// Where the double literals that overflow end, in the author's text.
    pub infinities: Vec<usize>,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Rewrite<'a> {
    pub fn new(text: &'a str, tokens: &[Token]) -> Result<Self, Fault> {
        let mut edits = iso_literals(text).map(|range| in_seconds(text, range)).collect::<Result<Vec<_>, _>>()?;
        let mut infinities = Vec::new();
        // Two kinds of number that the platform reads and the crate refuses.
        for token in tokens {
            let written = token.text(text);
            match token.kind {
                TokenKind::TokFloat if written.parse().is_ok_and(f64::is_infinite) => {
                    infinities.push(token.range.end);
                    edits.push((token.range.clone(), "0.0".to_owned()));
                }
                TokenKind::TokInt if written.eq_ignore_ascii_case("0x8000000000000000") => {
                    edits.push((token.range.clone(), i64::MIN.unsigned_abs().to_string()));
                }
                _ => {}
            }
        }
        edits.sort_by_key(|(range, _)| range.start);
        // Only in a text whose quotes do not pair up can a number lie inside a duration.
        edits.dedup_by(|later, earlier| later.0.start < earlier.0.end);
        let mut text = Cow::Borrowed(text);
        for (range, replacement) in edits.iter().rev() {
            text.to_mut().replace_range(range.clone(), replacement);
        }
        Ok(Self { text, infinities, edits })
    }

    /// The place in the author's text of an offset in the rewritten one.
    pub fn original_offset(&self, mut offset: usize) -> usize {
        for (range, replacement) in &self.edits {
            if offset < range.start + replacement.len() {
                return offset.min(range.start);
            }
            offset = offset - replacement.len() + range.len();
        }
        offset
    }
}

/// The texts between the quotes of `duration('P…')`. The platform searches the raw text, so it also finds those
/// inside string literals, and misses `duration ('P1D')`.
fn iso_literals(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("duration(").filter_map(|(at, call)| {
        if text[..at].ends_with(|last: char| last.is_alphanumeric() || last == '_') {
            return None;
        }
        let argument = text[at + call.len()..].trim_start();
        let inside = argument.strip_prefix(['\'', '"'])?;
        let (literal, rest) = inside.split_at(inside.find(['\'', '"', '\\'])?);
        let closed = rest.strip_prefix(&argument[..1])?.trim_start().starts_with(')');
        let start = text.len() - inside.len();
        (closed && (literal.starts_with('P') || literal.starts_with("-P"))).then(|| start..start + literal.len())
    })
}

fn in_seconds(text: &str, range: Range<usize>) -> Result<(Range<usize>, String), Fault> {
    let literal = &text[range.clone()];
    let Some(span) = parse_duration(literal) else {
        let date = literal.split('T').next().unwrap_or_default();
        let hint = if date.contains(['Y', 'M']) {
            "months and years have no fixed length: count in days, as in `P30D` (minutes follow a `T`, as in `PT5M`)"
        } else {
            "write whole weeks, days, hours and minutes in that order, as in `P1DT2H30M`; only seconds take a fraction"
        };
        return Err(Fault::typing(range, format!("`{literal}` is not a duration of fixed length")).hint(hint));
    };
    Ok((range, crate::expr::eval::duration_text(span)))
}
