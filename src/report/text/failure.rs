//! The failures of a scenario, each step's followed by where things then stood.

use anstyle::{AnsiColor, Style};
use codespan_reporting::diagnostic::Diagnostic;
use similar::{ChangeTag, TextDiff};

use super::Excerpts;
use crate::json::{self, Json};
use crate::report::printable;
use crate::scenario::story::{Note, words};
use crate::scenario::{Failure, Verdict};

const EXPECTED: Style = AnsiColor::Red.on_default();
const ACTUAL: Style = AnsiColor::Green.on_default();

pub fn failures(verdict: &Verdict, excerpts: &mut Excerpts) -> String {
    let mut out = String::new();
    for (index, found) in verdict.failures.iter().enumerate() {
        out += &failure(found, excerpts);
        let beat = verdict.story.beats.iter().find(|beat| beat.failures == index + 1);
        out.extend(beat.iter().flat_map(|beat| &beat.notes).map(|found| note(found, excerpts)));
    }
    out
}

fn failure(failure: &Failure, excerpts: &mut Excerpts) -> String {
    let contrast = failure.contrast.iter().map(|(expected, actual)| contrast(expected, actual));
    let notes = contrast.chain(failure.notes.iter().map(|note| printable(note)));
    let heading = Diagnostic::error().with_message(printable(&failure.message)).with_notes_iter(notes);
    excerpts.render(heading, Some(&failure.span), &failure.related)
}

fn note(note: &Note, excerpts: &mut Excerpts) -> String {
    let details = note.details.iter().map(|detail| printable(detail));
    let heading = Diagnostic::note().with_message(printable(&note.headline)).with_notes_iter(details);
    excerpts.render(heading, None, &note.places)
}

/// A diff of two collections or two texts of several lines; else one line.
fn contrast(expected: &Json, actual: &Json) -> String {
    let is_tall =
        |value: &Json| value.is_object() || value.is_array() || value.as_str().is_some_and(|it| it.contains('\n'));
    if !(is_tall(expected) && is_tall(actual)) {
        let show = |value: &Json| if is_tall(value) { words::value(value) } else { value.to_string() };
        return printable(&format!("expected {}, found {}", show(expected), show(actual)));
    }
    let (expected, actual) = (outline(expected), outline(actual));
    let mut groups = Vec::new();
    let diff = TextDiff::from_lines(&expected, &actual);
    for group in diff.grouped_ops(3) {
        let lines = group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = change.value().trim_end_matches('\n');
            match change.tag() {
                ChangeTag::Delete => format!("\n{EXPECTED}- {line}{EXPECTED:#}"),
                ChangeTag::Insert => format!("\n{ACTUAL}+ {line}{ACTUAL:#}"),
                ChangeTag::Equal => format!("\n  {line}"),
            }
        });
        groups.push(lines.collect::<String>());
    }
    format!("{EXPECTED}- expected{EXPECTED:#}, {ACTUAL}+ actual{ACTUAL:#}{}", groups.join("\n  …"))
}

/// A line for each scalar, under its path, so that a line of a diff needs no context. Neither the order of keys nor the
/// spelling of a number shows, because neither makes values differ.
fn outline(value: &Json) -> String {
    fn walk(path: String, value: &Json, out: &mut String) {
        match value {
            Json::Object(members) if !members.is_empty() => {
                let dot = if path.is_empty() { "" } else { "." };
                members.iter().for_each(|(key, member)| walk(format!("{path}{dot}{key}"), member, out));
            }
            Json::Array(items) if !items.is_empty() => {
                items.iter().enumerate().for_each(|(index, item)| walk(format!("{path}[{index}]"), item, out));
            }
            _ => *out += &(printable(format!("{path}: {value}").trim_start_matches(": ")) + "\n"),
        }
    }
    let (mut value, mut out) = (value.clone(), String::new());
    json::normalise_numbers(&mut value);
    value.sort_all_objects();
    match value.as_str() {
        Some(text) => out.extend(text.split('\n').map(|line| printable(line) + "\n")),
        None => walk(String::new(), &value, &mut out),
    }
    out
}
