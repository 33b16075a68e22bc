//! What we tell an author: a finding, its places and its fix.

mod bounds;
mod code;
pub mod explanation;

pub use bounds::curb;
pub use code::Code;
pub use explanation::Explanation;

use crate::source::{Edit, Span};
use crate::suggest;
use bounds::clipped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// `None` for a fault of the invocation, such as a package that does not exist.
    pub span: Option<Span>,
    /// The platform's JSON pointer. It may name something absent; `span` is then the nearest key that exists.
    pub path: String,
    pub hint: Option<String>,
    pub related: Vec<Related>,
    pub fix: Option<Fix>,
    /// The id of the exported instance that it is about.
    pub instance: Option<std::sync::Arc<str>>,
}

/// Another place that explains a finding, such as the first of two definitions.
#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// At least one, all in one file.
    pub edits: Vec<Edit>,
    pub safety: Safety,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// It can only be what the author meant.
    Safe,
    /// It is a guess, or changes what the process does.
    Unsafe,
}

impl Finding {
    pub fn new(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: clipped(message.into()),
            span: span.into(),
            path: String::new(),
            hint: None,
            related: Vec::new(),
            fix: None,
            instance: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with its hint, for formats that have one text.
    pub fn full_message(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.message.clone(), |hint| format!("{}; {hint}", self.message))
    }

    /// For the few codes that are errors in one place and warnings in another.
    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Moves the pointer to a member that is absent.
    pub fn absent(mut self, key: &str) -> Self {
        crate::json::push_token(&mut self.path, key);
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(clipped(hint.into())), ..self }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    /// Attaches a fix, unless there is nothing to edit.
    pub fn fix(self, safety: Safety, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        let edits: Vec<_> = edits.into_iter().collect();
        Self { fix: (!edits.is_empty()).then(|| Fix { title: title.into(), edits, safety }), ..self }
    }

    /// Asks whether `meant` was meant, with `edit` as its fix.
    pub fn propose(self, meant: &str, edit: Option<Edit>) -> Self {
        self.hint(format!("did you mean `{meant}`?")).fix(Safety::Unsafe, format!("write `{meant}`"), edit)
    }

    /// Proposes the closest of `known` for the misspelt `name`, with `edit` as its fix; otherwise lists them.
    pub fn suggest<'a>(
        self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        edit: impl FnOnce(&str) -> Option<Edit>,
    ) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match suggest::closest(name, known.iter().copied()) {
            // A letter typed in another keyboard layout, such as the Cyrillic `с`, cannot be told by eye.
            Some(meant)
                if let Some(alien) = name.chars().find(|c| c.is_alphabetic() && !c.is_ascii() && meant.is_ascii()) =>
            {
                self.propose(meant, edit(meant))
                    .hint(format!("did you mean `{meant}`? `{alien}` is not a letter of ASCII"))
            }
            Some(meant) => self.propose(meant, edit(meant)),
            None if known.is_empty() => self,
            None => self.hint(format!("known here: {}", suggest::listing(known))),
        }
    }
}

/// Drops the repeats of a finding, such as those that each row of a table gives at one place.
pub fn distinct(findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let mut seen = std::collections::HashSet::new();
    findings.into_iter().filter(move |finding| {
        let place = finding.span.as_ref().map(|span| (span.file.path().to_owned(), span.range.clone()));
        seen.insert((place, finding.code, finding.message.clone()))
    })
}

/// Puts findings in reading order: by file, then by position.
pub fn sort(findings: &mut [Finding]) {
    fn place(finding: &Finding) -> Option<(&std::path::Path, usize)> {
        finding.span.as_ref().map(|span| (span.file.path(), span.range.start))
    }
    findings.sort_by(|a, b| (place(a), a.severity).cmp(&(place(b), b.severity)));
}
