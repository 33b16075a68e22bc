//! A message with the lines of source that it is about.

use std::collections::HashMap;
use std::path::PathBuf;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::termcolor::Ansi;
use codespan_reporting::term::{self, Config, DisplayStyle};

use crate::finding::{Finding, Related, Severity};
use crate::report::{Places, is_unprintable, printable};
use crate::secret;
use crate::source::Span;

/// A longer line is named but not shown.
const LONGEST_LINE: usize = 600;

pub struct Excerpts<'a> {
    places: &'a Places,
    files: SimpleFiles<String, String>,
    ids: HashMap<PathBuf, usize>,
}

impl<'a> Excerpts<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self { places, files: SimpleFiles::new(), ids: HashMap::new() }
    }

    pub fn finding(&mut self, finding: &Finding) -> String {
        let heading = match finding.severity {
            Severity::Error => Diagnostic::error(),
            Severity::Warning => Diagnostic::warning(),
        };
        let heading = heading.with_code(finding.code.name()).with_message(printable(&finding.message));
        let notes = finding.hint.iter().map(|hint| format!("help: {}", printable(hint)));
        self.render(heading.with_notes_iter(notes), finding.span.as_ref(), &finding.related)
    }

    /// The caller has made the diagnostic's own texts [`printable`].
    pub(super) fn render(
        &mut self,
        mut diagnostic: Diagnostic<usize>,
        span: Option<&Span>,
        related: &[Related],
    ) -> String {
        diagnostic.labels.extend(span.map(|span| Label::primary(self.id(span), span.range.clone())));
        for Related { span, message } in related {
            diagnostic
                .labels
                .push(Label::secondary(self.id(span), span.range.clone()).with_message(printable(message)));
        }
        let mut spans = span.into_iter().chain(related.iter().map(|related| &related.span));
        let too_long = spans.any(shows_long_line);
        let config = Config {
            display_style: if too_long { DisplayStyle::Medium } else { DisplayStyle::Rich },
            ..Config::default()
        };
        let mut out = Ansi::new(Vec::new());
        let mut shown = match term::emit_to_write_style(&mut out, &config, &self.files, &diagnostic) {
            Ok(()) => String::from_utf8_lossy(&out.into_inner()).into_owned(),
            Err(_) => format!("{}\n\n", diagnostic.message),
        };
        let plain = anstream::adapter::strip_str(&shown).to_string();
        secret::hide(&mut shown, plain.lines().flat_map(secret::secrets_in));
        shown
    }

    fn id(&mut self, span: &Span) -> usize {
        let path = span.file.path();
        *self
            .ids
            .entry(path.to_owned())
            .or_insert_with(|| self.files.add(printable(&self.places.name(path)), harmless(span.file.text())))
    }
}

/// Whether a line of the span is too long. No more of the file is searched than it takes to tell.
fn shows_long_line(span: &Span) -> bool {
    let (text, range) = (span.file.text().as_bytes(), &span.range);
    let in_line = |byte: &&u8| **byte != b'\n';
    let start = range.start - text[..range.start].iter().rev().take(LONGEST_LINE + 1).take_while(in_line).count();
    let end = range.end + text[range.end..].iter().take(LONGEST_LINE + 1).take_while(in_line).count();
    text[start..end].split(|byte| *byte == b'\n').any(|line| line.len() > LONGEST_LINE)
}

/// Stand-ins of the same length in bytes keep the spans true.
fn harmless(text: &str) -> String {
    let replace = |(at, character): (usize, char)| match character {
        '\t' | '\n' => character,
        '\r' if text[at + 1..].starts_with('\n') => character,
        _ if is_unprintable(character) => ['?', '¿', '\u{fffd}'][character.len_utf8() - 1],
        _ => character,
    };
    text.char_indices().map(replace).collect()
}
