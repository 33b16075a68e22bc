//! From a position in a scalar's value back to the file, through rewrites, quotes, escapes and folding.

use std::ops::Range;

use super::scalar::Style;
use super::tree::Node;
use crate::source::Span;

/// The stretches that one rewrite replaced, in order: each as it was, and as it is now.
#[derive(Clone, Debug, Default)]
pub(super) struct OffsetMap(pub Vec<(Range<usize>, Range<usize>)>);

impl OffsetMap {
    /// A range that touches a replacement grows to all that was replaced.
    fn back(&self, range: Range<usize>) -> Range<usize> {
        let start = self.0.iter().rfind(|(_, new)| new.start <= range.start).map_or(range.start, |(old, new)| {
            if range.start < new.end { old.start } else { old.end + range.start - new.end }
        });
        let end = self
            .0
            .iter()
            .rfind(|(_, new)| new.start < range.end)
            .map_or(range.end, |(old, new)| old.end + range.end.saturating_sub(new.end));
        start..end.max(start)
    }
}

impl<'a> Node<'a> {
    /// The scalar's text before variables and normalisation changed it.
    pub fn written_text(self) -> &'a str {
        self.document.rewrites.get(&self.id).map_or(self.text(), |(written, _)| written)
    }

    /// Carries a range of [`Node::text`] over to [`Node::written_text`].
    pub(super) fn written_range(self, range: Range<usize>) -> Range<usize> {
        let maps = self.document.rewrites.get(&self.id).map_or(&[][..], |(_, maps)| maps);
        maps.iter().rev().fold(range, |range, map| map.back(range))
    }

    /// Where the bytes `range` of this scalar's text stand in the file.
    pub fn span_within(self, range: Range<usize>) -> Span {
        self.written_span_within(self.written_range(range))
    }

    /// The way back: how much of this scalar's text stands before an offset of the file.
    pub fn offset_within(self, offset: usize) -> usize {
        let text = self.text();
        let ends: Vec<_> = text.char_indices().map(|(at, character)| at + character.len_utf8()).collect();
        let before = ends.partition_point(|&end| self.span_within(0..end).range.end <= offset);
        let end = before.checked_sub(1).map_or(0, |last| ends[last]);
        let follows_blank = self.span().file.text().get(..offset).is_some_and(|it| it.ends_with(is_blank));
        if follows_blank { end } else { text[..end].trim_end_matches(is_blank).len() }
    }

    /// The same as [`Node::span_within`] for a range of [`Node::written_text`].
    ///
    /// Folding only ever adds or drops white space, so the n-th other character of the value is the n-th in the file.
    pub fn written_span_within(self, range: Range<usize>) -> Span {
        let (whole, text) = (self.span(), self.written_text());
        let Some(scalar) = self.scalar() else { return whole };
        if scalar.style.is_plain() && whole.text() == text && text.get(range.clone()).is_some_and(is_solid_at_ends) {
            return whole.file.span(whole.range.start + range.start..whole.range.start + range.end);
        }
        let solid = |end: usize| text[..text.floor_char_boundary(end)].chars().filter(|c| !is_blank(*c)).count();
        let (skipped, through) = (solid(range.start), solid(range.end));
        let units: Vec<_> = solid_units(whole.text(), scalar.style).take(through + 1).collect();
        let previous_end = skipped.checked_sub(1).and_then(|index| units.get(index)).map(|unit| unit.end);
        let inner = match units.get(skipped..through) {
            Some([first, .., last]) => first.start..last.end,
            Some([only]) => only.clone(),
            _ => {
                let follows_solid = text.get(..range.start).is_some_and(|before| before.ends_with(|c| !is_blank(c)));
                let next = units.get(skipped).map(|unit| unit.start);
                match if follows_solid { previous_end } else { next.or(previous_end) } {
                    Some(at) => at..at,
                    None => return whole,
                }
            }
        };
        whole.file.span(whole.range.start + inner.start..whole.range.start + inner.end)
    }
}

fn is_solid_at_ends(text: &str) -> bool {
    text.starts_with(|c| !is_blank(c)) && !text.ends_with(is_blank)
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\n')
}

/// The stretch of `token` behind each character of its value that is not white space.
fn solid_units(token: &str, style: Style) -> impl Iterator<Item = Range<usize>> {
    let (mut at, end) = match style {
        Style::Plain | Style::FlowPlain => (0, token.len()),
        Style::SingleQuoted | Style::DoubleQuoted => (1, token.len().saturating_sub(1)),
        Style::Block => (token.find('\n').unwrap_or(token.len()), token.len()),
    };
    std::iter::from_fn(move || {
        loop {
            let rest = token.get(at..end)?;
            let (length, blank) = match (style, rest.chars().next()?) {
                (Style::SingleQuoted, '\'') => (2, false),
                (Style::DoubleQuoted, '\\') => escape(rest)?,
                (_, character) => (character.len_utf8(), is_blank(character)),
            };
            at += length;
            if !blank {
                return Some(at - length..at);
            }
        }
    })
}

/// The length of the escape that `text` starts with, and whether it stands for white space or nothing.
fn escape(text: &str) -> Option<(usize, bool)> {
    let length = match text.as_bytes().get(1)? {
        b'x' => 4,
        b'u' => 6,
        b'U' => 10,
        letter => return Some((2, matches!(letter, b't' | b'n' | b'r') || is_blank(char::from(*letter)))),
    };
    let character = char::from_u32(u32::from_str_radix(text.get(2..length)?, 16).ok()?);
    Some((length, character.is_some_and(is_blank)))
}
