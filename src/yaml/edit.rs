//! Minimal text edits: they apply to the source as written, and keep its comments, quotes and layout.

use std::ops::Range;

use super::scalar::{self, Style, Typed};
use super::tree::Node;
use crate::json::Json;
use crate::source::Edit;

/// `text` as a double-quoted scalar, which is valid in every context.
pub fn quoted(text: &str) -> String {
    let json = Json::from(text).to_string();
    json.chars().map(|it| if needs_escape(it) { format!("\\u{:04x}", it as u32) } else { it.to_string() }).collect()
}

/// YAML takes some characters for line ends, or refuses them, that JSON lets stand.
pub(super) fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

impl Style {
    /// `text` as it is written inside the quotes of this style. Where there are none, it gets them if it needs them.
    pub fn spell(self, text: &str) -> String {
        match self {
            Self::DoubleQuoted => {
                let escaped = quoted(text);
                escaped[1..escaped.len() - 1].to_owned()
            }
            Self::SingleQuoted => text.replace('\'', "''"),
            _ if self == Self::Block || stays_plain(text, self) => text.to_owned(),
            _ => quoted(text),
        }
    }
}

impl Node<'_> {
    /// The edit that replaces the bytes `range` of this scalar's text. If the new text cannot stand in the scalar's
    /// present style, the whole scalar is quoted. `None` if the range comes from a variable.
    pub fn replace(self, range: Range<usize>, replacement: &str) -> Option<Edit> {
        let style = self.scalar()?.style;
        let (written, written_range) = (self.written_text(), self.written_range(range.clone()));
        if written.get(written_range.clone())?.contains("${") && !self.text().get(range)?.contains("${") {
            return None;
        }
        let mut result = written.to_owned();
        result.replace_range(written_range.clone(), replacement);
        let text = match style {
            Style::DoubleQuoted | Style::Block => style.spell(replacement),
            Style::SingleQuoted if !result.starts_with('\'') || written.starts_with('\'') => style.spell(replacement),
            _ if style.is_plain() && stays_plain(&result, style) => replacement.to_owned(),
            _ => return Some(Edit { span: self.span(), text: quoted(&result) }),
        };
        // The span leaves out white space at the range's edges, so the replacement does too.
        let replaced = &written[written_range.clone()];
        let text = if replaced.starts_with(' ') { text.trim_start() } else { &text };
        let text = if replaced.ends_with(' ') { text.trim_end() } else { text };
        let span = self.written_span_within(written_range);
        Some(if written.trim().is_empty() {
            Edit { span, text: quoted(&result) }
        } else {
            Edit { span, text: text.to_owned() }
        })
    }

    /// The edit that adds a string to this list, after its last item and in the same layout.
    pub fn append(self, text: &str) -> Option<Edit> {
        let last = self.items().last().filter(|last| last.scalar().is_some() && last.use_site().is_none())?.span();
        let (file, style) =
            (&last.file, if self.span().text().starts_with('[') { Style::FlowPlain } else { Style::Plain });
        let item = if stays_plain(text, style) { text.to_owned() } else { quoted(text) };
        if style == Style::FlowPlain {
            return Some(Edit { span: file.span(last.range.end..last.range.end), text: format!(", {item}") });
        }
        let dash = file
            .text()
            .get(file.line_at(last.range.start).start..last.range.start)
            .filter(|dash| dash.trim() == "-")?;
        let end = file.line_at(last.range.end).end;
        let line_end = if file.text().contains('\r') { "\r\n" } else { "\n" };
        Some(Edit { span: file.span(end..end), text: format!("{line_end}{dash}{item}") })
    }

    /// The edit that makes a plain number, boolean or null a string.
    pub fn quote(self) -> Option<Edit> {
        let plain = self.scalar()?.style.is_plain() && !self.text().is_empty();
        plain.then(|| Edit { span: self.span(), text: quoted(self.written_text()) })
    }

    /// The edit that takes the quotes off a scalar, with the type that it would then have.
    pub fn unquote(self) -> Option<(Edit, Typed)> {
        let quoted = matches!(self.scalar()?.style, Style::SingleQuoted | Style::DoubleQuoted);
        let typed = scalar::resolve(self.written_text()).ok().filter(|typed| quoted && *typed != Typed::Text)?;
        Some((Edit { span: self.span(), text: self.written_text().to_owned() }, typed))
    }
}

/// Whether `text`, written without quotes, reads back as the same string.
pub(super) fn stays_plain(text: &str, style: Style) -> bool {
    let special_start = text.starts_with(|first| "-?:,[]{}#&*!|>'\"%@` ".contains(first));
    let special_inside = text.contains(": ")
        || text.contains(" #")
        || text.contains(needs_escape)
        || text.ends_with([':', ' '])
        || text == "<<";
    let special_in_flow = style == Style::FlowPlain && text.contains([',', '[', ']', '{', '}', '?']);
    !special_start && !special_inside && !special_in_flow && scalar::resolve(text) == Ok(Typed::Text)
}
