//! Finds the scalar at the cursor. Where there is none yet, or the file does not parse, it types a word there, closes
//! what is open on that line, and reads the result, so that the rest of the file still counts.

use super::Cursor;
use crate::ide::Buffer;
use crate::index::Index;
use crate::source::File;
use crate::yaml::{self, Document, Node, NodeId};

/// A word that is valid in a key, a name and an expression.
pub const MARK: &str = "zq0cursor0qz";

pub fn at_cursor<R>(buffer: Buffer, offset: usize, ask: impl Fn(&Cursor) -> Option<R>) -> Option<R> {
    let offset = buffer.file.text().floor_char_boundary(offset);
    let answer = |index: &Index, node: NodeId, length: usize| {
        let node = index.source.document.node(node);
        let (site, typed) = (index.site(node)?, node.text().get(..length)?);
        ask(&Cursor { index, node, site, typed, at: buffer.file.span(offset..offset) })
    };
    let as_written = |index: &Index| {
        let (node, _) = index.scalar_at(offset).filter(|(node, _)| is_inside(*node, offset))?;
        Some(answer(index, node.id, node.offset_within(offset)))
    };
    if let Some(answer) = buffer.analysed().and_then(|_| buffer.ask(as_written)) {
        return answer;
    }
    let (document, (node, length)) = repaired(buffer.file, offset)?;
    buffer.ask_of(document, |index| answer(index, node, length))
}

/// Whether a letter typed at `offset` would join the scalar, and its text is what was written there: not a tag,
/// the header of a block, or the value of a variable.
fn is_inside(node: Node, offset: usize) -> bool {
    let (range, is_plain) = (node.span().range, node.scalar().is_some_and(|scalar| scalar.style.is_plain()));
    let within = range.start < offset && (offset < range.end || is_plain);
    within && node.text() == node.written_text() && !node.span().text().starts_with(['|', '>', '!'])
}

/// The first repair that parses, with the marked scalar and the length of its text before the mark.
fn repaired(file: &File, offset: usize) -> Option<(Document, (NodeId, usize))> {
    let (text, line) = (file.text(), file.line_at(offset));
    let mut first = None;
    for repair in repairs(&text[line.start..offset], &text[offset..line.end]) {
        let read =
            yaml::parse_by_name(&File::new(file.path(), [&text[..line.start], &repair, &text[line.end..]].concat()));
        match mark(&read.0) {
            Some(found) if read.0.is_complete() => return Some((read.0, found)),
            _ if first.is_none() && !read.0.is_complete() => first = Some(read),
            _ => {}
        }
    }
    // The file has another fault, on another line.
    let first = first?;
    let partial = first.0.clone();
    [Buffer::mended(first), partial].into_iter().find_map(|document| mark(&document).map(|found| (document, found)))
}

fn mark(document: &Document) -> Option<(NodeId, usize)> {
    // The parser keeps a tag's text out of the scalar, so a mark inside a tag is not found.
    document.scalars().find_map(|id| Some((id, document.node(id).text().find(MARK)?)))
}

/// Ways to write the line with the mark between `head` and `tail`, the likeliest first.
fn repairs(head: &str, tail: &str) -> Vec<String> {
    let typed = format!("{head}{MARK}");
    let Some(closers) = unclosed(&typed) else { return Vec::new() };
    let whole = format!("{typed}{tail}");
    let mut repairs = Vec::new();
    let content = whole.trim_start_matches([' ', '-']).split(" #").next().unwrap_or_default().trim_end();
    if !content.contains([' ', ':', '{', '[', ']', '}', '(', ',', '"', '\'']) {
        repairs.push(format!("{typed}:"));
    }
    repairs.extend(unclosed(&whole).filter(|it| !it.is_empty()).map(|closers| format!("{whole}{closers}")));
    repairs.extend([whole.clone(), format!("{typed}{closers}"), format!("{typed}: {tail}")]);
    // `${` cannot stand unquoted inside braces.
    repairs.extend(
        typed.rsplit_once("${").and_then(|(before, name)| Some(format!("{before}\"${{{name}\"{}", unclosed(before)?))),
    );
    // Nor can every expression stand unquoted: `!data.` is a tag, and `a ? b : data.` a mapping.
    repairs.extend(typed.split_once(": ").map(|(key, value)| format!("{key}: {}", yaml::quoted(value.trim_start()))));
    repairs.dedup();
    repairs
}

/// What closes the quotes and brackets that are open at the end of a line. `None` if it ends in a comment.
fn unclosed(line: &str) -> Option<String> {
    let (mut open, mut starts_value, mut previous) = (Vec::new(), true, ' ');
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let in_flow = !open.is_empty();
        match (open.last(), character) {
            (Some('"'), '\\') => _ = characters.next(),
            (Some('\''), '\'') if characters.next_if_eq(&'\'').is_some() => {}
            (Some(&closer), _) if closer == character => (_, starts_value) = (open.pop(), false),
            (Some('"' | '\''), _) | (_, ' ') => {}
            (_, '#') if previous == ' ' => return None,
            (_, '"' | '\'') if starts_value => open.push(character),
            (_, '{' | '[') if starts_value => open.push(if character == '{' { '}' } else { ']' }),
            (_, ':') => starts_value = characters.peek() == Some(&' ') || previous == '"',
            (_, ',') => starts_value = in_flow,
            (_, '-') if starts_value => {}
            (_, '&') if starts_value => while characters.next_if(|next| *next != ' ').is_some() {},
            _ => starts_value = false,
        }
        previous = character;
    }
    Some(open.into_iter().rev().collect())
}
