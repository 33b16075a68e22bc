//! Says why a file cannot be read, in the author's terms and with a fix where the cause is plain.

use std::ops::Range;
use std::sync::Arc;

use regex_lite::Regex;
use saphyr_parser::{Parser, Tag};

use super::quoted;
use super::scalar::quoted_length;
use crate::finding::{Code, Finding, Safety};
use crate::source::{Edit, File, Span, applied};

fn invalid(file: &Arc<File>, range: Range<usize>, message: impl Into<String>) -> Finding {
    Finding::new(Code::InvalidYaml, file.span(range), message)
}

fn edit(file: &Arc<File>, range: Range<usize>, text: impl Into<String>) -> [Edit; 1] {
    [Edit { span: file.span(range), text: text.into() }]
}

fn character_at(file: &File, offset: usize) -> Range<usize> {
    offset..file.text().ceil_char_boundary(offset + 1).min(file.line_at(offset).end).max(offset)
}

/// Turns the parser's complaint `info` at `offset` into a finding. `flow_start` is the outermost open bracket.
pub fn explain(file: &Arc<File>, info: &str, offset: usize, flow_start: Option<usize>) -> Finding {
    let (line, in_flow) = (file.line_at(offset), flow_start.is_some());
    tab_in_indentation(file, info, &line)
        .or_else(|| markdown_fence(file))
        .or_else(|| no_break_space(file, &line))
        .or_else(|| unquoted_variable(file, &line, in_flow))
        .or_else(|| under_indented(file, info, flow_start.unwrap_or(offset)))
        .or_else(|| unquoted_value(file, &line))
        .unwrap_or_else(|| {
            let finding = invalid(file, character_at(file, offset), format!("this is not valid YAML: {info}"));
            if info.contains("unknown escape") {
                finding.hint("inside double quotes a backslash is written `\\\\`")
            } else if info.contains("invalid Unicode character escape") {
                finding.hint("the platform refuses surrogate escapes: write the character itself")
            } else if info.contains("quoted scalar") {
                finding.hint("check that the quote that opens here is closed")
            } else if let Some(start) = flow_start.filter(|start| *start < line.start) {
                finding.related(file.span(start..start + 1), "is this bracket closed?")
            } else if in_flow {
                finding.hint("inside `{}` or `[]`, a value that holds `,`, `: `, a bracket or a brace needs quotes")
            } else if info.contains("block") || info.contains("not allowed") || info.contains("simple key") {
                finding.hint("check the indentation of this line and the one before, and that each key ends in `: `")
            } else {
                finding
            }
        })
}

fn indentation<'a>(file: &'a File, line: &Range<usize>) -> &'a str {
    let text = &file.text()[line.clone()];
    &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
}

fn tab_in_indentation(file: &Arc<File>, info: &str, line: &Range<usize>) -> Option<Finding> {
    // The parser may blame the scalar that ends on the line before the tab.
    let text = file.text();
    let starts =
        std::iter::once(line.start).chain(text[line.end..].match_indices('\n').map(|(at, _)| line.end + at + 1));
    let mut lines = starts.take(if info.contains("tab") { usize::MAX } else { 1 }).map(|start| file.line_at(start));
    let line = lines.find(|line| indentation(file, line).contains('\t'))?;
    let range = line.start..line.start + indentation(file, &line).len();
    Some(invalid(file, range, "this line is indented with a tab").hint("YAML is indented with spaces only"))
}

/// Text copied from a chat or a README may bring the fence of its code block along.
fn markdown_fence(file: &Arc<File>) -> Option<Finding> {
    let start = file.text().len() - file.text().trim_start().len();
    file.text()[start..].starts_with("```").then(|| {
        invalid(file, file.line_at(start), "this is the fence of a Markdown code block, and not YAML")
            .hint("delete this line and the fence at the end")
    })
}

/// Text copied from a web page has these where YAML needs a space. The parser complains on that line or a later one.
fn no_break_space(file: &Arc<File>, line: &Range<usize>) -> Option<Finding> {
    let pattern = Regex::new("(?m)^[ -]*(?:[^\\s#:]+:)?(\u{a0}+)").ok()?;
    let found = pattern.captures_iter(&file.text()[..line.end]).last()?.get(1)?;
    let edits = edit(file, found.range(), " ".repeat(found.as_str().chars().count()));
    (found.start() >= line.start || mends(&edits, line.end)).then(|| {
        invalid(file, found.range(), "this is a no-break space, which YAML does not take for a space").fix(
            Safety::Safe,
            "replace it with a space",
            edits,
        )
    })
}

fn unquoted_variable(file: &Arc<File>, line: &Range<usize>, in_flow: bool) -> Option<Finding> {
    let text = &file.text()[line.clone()];
    let pattern =
        Regex::new(r#"(?:[\[{,]|: )\s*([^\s"'\[\]{},]*\$\{[A-Z][A-Z0-9_]*\}[^\s"'\[\]{},]*)\s*(?:[,\]}]|$)"#).ok()?;
    let found = pattern.captures(text)?.get(1)?;
    let range = line.start + found.start()..line.start + found.end();
    (in_flow || text[..found.start()].contains(['{', '['])).then(|| {
        let quoted = quoted(found.as_str());
        invalid(file, range.clone(), "a `${VARIABLE}` inside `{}` or `[]` needs quotes")
            .hint(format!("write {quoted}"))
            .fix(Safety::Safe, "quote it", edit(file, range, quoted))
    })
}

/// The platform's older scanner lets the bracket or quote that opens at `start` go on at any column. YAML 1.2 does not.
fn under_indented(file: &Arc<File>, info: &str, start: usize) -> Option<Finding> {
    let text = file.text();
    let end = start + enclosed_length(&text[start..]).filter(|_| info.starts_with("invalid indentation"))?;
    let opening = &text[file.line_at(start)];
    let needed = opening.len() - opening.trim_start_matches([' ', '-']).len() + 2;
    let edits: Vec<_> = (text[start..end].match_indices('\n').map(|(at, _)| file.line_at(start + at + 1)))
        .filter(|line| !line.is_empty() && indentation(file, line).len() < needed - 1)
        .flat_map(|line| edit(file, line.start..line.start + indentation(file, &line).len(), " ".repeat(needed)))
        .collect();
    let first = character_at(file, edits.first()?.span.range.end);
    mends(&edits, end).then(|| {
        invalid(file, first, "this line continues a value from above, but is not indented past that value's key")
            .hint("the platform tolerates this, but YAML 1.2 does not: indent the line")
            .fix(Safety::Safe, "indent the continuation", edits)
    })
}

/// The length of the bracketed or quoted value that `text` starts with.
fn enclosed_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at)? {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' | b'\'' => at += quoted_length(&text[at..]) - 1,
            _ => {}
        }
        at += 1;
        if depth <= 0 {
            return text.is_char_boundary(at).then_some(at);
        }
    }
}

/// A value, usually an expression, that YAML takes for something else.
fn unquoted_value(file: &Arc<File>, line: &Range<usize>) -> Option<Finding> {
    let pattern = Regex::new(r#"^\s*(?:- +)*[^\s:{\[]+: +([^\s{&|>#].*?)(?:\s+#[^'"]*)?\s*$"#).ok()?;
    let value = pattern.captures(&file.text()[line.clone()])?.get(1)?;
    let cause = match value.as_str().as_bytes() {
        [b'[', .., b']'] => return None,
        [b'"' | b'\'', ..] if quoted_length(value.as_str()) == value.len() => return None,
        [b'"' | b'\'', ..] => "goes on after its closing quote".to_owned(),
        [first @ (b'!' | b'[' | b'@' | b'%' | b'`'), ..] => format!("starts with `{}`", char::from(*first)),
        _ => "holds `: `".to_owned(),
    };
    let range = line.start + value.start()..line.start + value.end();
    let edits = edit(file, range.clone(), quoted(value.as_str()));
    mends(&edits, range.end).then(|| {
        invalid(file, range, format!("this value {cause}, so YAML needs quotes around all of it"))
            .hint(format!("write {}", edits[0].text))
            .fix(Safety::Unsafe, "quote the value", edits)
    })
}

/// Whether the file parses past the line of `offset` once it is edited. Other causes look alike until that is tried.
fn mends(edits: &[Edit], offset: usize) -> bool {
    let line = edits[0].span.file.text()[..offset].lines().count();
    let edited = File::new("", applied(edits));
    Parser::new_from_str(edited.text()).find_map(Result::err).is_none_or(|error| error.marker().line() > line)
}

pub fn tab_after_key(file: &Arc<File>, key_end: usize) -> Option<Finding> {
    let after = file.text()[key_end..].trim_start_matches(' ').strip_prefix(':')?;
    let gap = &after[..after.len() - after.trim_start_matches([' ', '\t']).len()];
    let start = file.text().len() - after.len();
    gap.contains('\t').then(|| {
        let range = start..start + gap.len();
        invalid(file, range.clone(), "the platform cannot read a tab after `:`").hint("use a space").fix(
            Safety::Safe,
            "replace the tab with a space",
            edit(file, range, " "),
        )
    })
}

pub fn control_character(file: &Arc<File>) -> Option<Finding> {
    // Only these bytes can begin one; looking at bytes first keeps this scan off the profile.
    let suspect = |byte: &u8| matches!(byte, 0..=8 | 0x0b | 0x0c | 0x0e..=0x1f | 0x7f | 0xc2 | 0xef);
    let text = file.text();
    // A fold has no early exit, so it is compiled to vector instructions.
    let chunks = text.as_bytes().chunks(64).zip((0..).step_by(64));
    let chunks = chunks.filter(|(chunk, _)| chunk.iter().fold(false, |found, byte| found | suspect(byte)));
    let mut suspects = chunks.flat_map(|(chunk, start)| (start..).zip(chunk)).filter(|(_, byte)| suspect(byte));
    let (at, found) = suspects.find_map(|(at, _)| {
        let found = text[at..].chars().next()?;
        ((found.is_control() && found != '\u{85}') || matches!(found, '\u{fffe}' | '\u{ffff}')).then_some((at, found))
    })?;
    let message = format!("the platform cannot read the control character U+{:04X}", u32::from(found));
    let finding = invalid(file, at..at + found.len_utf8(), message);
    Some(finding.hint(if found == '\0' { "the file may be UTF-16: save it as UTF-8" } else { "delete it" }))
}

pub fn second_document(file: &Arc<File>, marker: Range<usize>) -> Finding {
    let finding = invalid(file, marker.clone(), "a second document starts here, but a file may hold only one");
    if file.text()[marker.start..].trim() == "---" {
        finding.hint("delete the trailing `---`").fix(
            Safety::Safe,
            "delete it",
            edit(file, marker.start..file.text().len(), ""),
        )
    } else {
        finding.hint("move each object to a file of its own")
    }
}

pub fn collection_key(key: Span) -> Finding {
    Finding::new(Code::InvalidYaml, key, "a key cannot be a list or a mapping")
        .hint("if this is text, such as a `{{template}}`, put quotes around it")
}

pub fn bad_tag(tag: &Tag) -> String {
    match tag.suffix.as_str() {
        "null" | "bool" | "int" | "float" | "str" | "seq" | "map" if tag.is_yaml_core_schema() => {
            format!("this value does not fit its tag `!!{}`", tag.suffix)
        }
        suffix if tag.is_yaml_core_schema() => format!("the platform does not know the tag `!!{suffix}`"),
        suffix => format!("YAML reads `!{suffix}` as a tag; an expression that starts with `!` needs quotes"),
    }
}

pub fn explain_json(file: &Arc<File>, error: &serde_json::Error) -> Finding {
    if file.content().len() != file.text().len() {
        return invalid(file, 0..0, "the platform refuses a JSON file that starts with a byte order mark")
            .hint("save it as UTF-8 without a BOM");
    }
    let text = file.text();
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    invalid(file, character_at(file, offset), format!("this is not valid JSON: {error}"))
}
