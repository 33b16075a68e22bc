//! The findings of a server, and their places in the files that were sent.

use serde::{Deserialize, Serialize};

use crate::check::Checked;
use crate::finding::{Code, Finding, Severity};
use crate::package::Package;
use crate::source::Span;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Problem {
    pub code: String,
    #[serde(default = "error", deserialize_with = "severity")]
    pub severity: Severity,
    #[serde(default, deserialize_with = "text")]
    pub path: String,
    /// Within the package.
    pub file: Option<String>,
    pub line: Option<usize>,
    #[serde(default, deserialize_with = "text")]
    pub message: String,
    pub hint: Option<String>,
}

fn error() -> Severity {
    Severity::Error
}

fn severity<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Severity, D::Error> {
    text(from).map(|word| if matches!(&*word, "" | "error") { Severity::Error } else { Severity::Warning })
}

fn text<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// Those of `problems` that our own check has not reported.
pub fn findings(problems: &[Problem], checked: &Checked) -> Vec<Finding> {
    problems
        .iter()
        .filter(|problem| problem.is_news(checked))
        .map(|problem| problem.finding(&checked.package))
        .collect()
}

impl Problem {
    /// A code that we do not know opens the message.
    pub(super) fn finding(&self, package: &Package) -> Finding {
        let span = self.span(package);
        let file = self.file.as_ref().filter(|_| span.is_none()).map(|file| format!("`{file}`: ")).unwrap_or_default();
        let (code, message) = match Code::named(&self.code) {
            Some(code) => (code, format!("{file}{}", self.message)),
            None => (Code::ServerFinding, format!("{file}{}: {}", self.code, self.message)),
        };
        let finding = Finding::new(code, span, message).severity(self.severity);
        Finding { path: self.path.clone(), hint: self.hint.clone(), ..finding }
    }

    /// A server repeats much of our own check, and a fault is reported once.
    pub(super) fn is_news(&self, checked: &Checked) -> bool {
        let file = self.file.as_ref().map(|file| checked.package.folder.join(file));
        !checked.findings.iter().any(|own| {
            (own.code.name(), own.severity, &own.path) == (&self.code, self.severity, &self.path)
                && own.span.as_ref().map(|span| span.file.path()) == file.as_deref()
        })
    }

    fn span(&self, package: &Package) -> Option<Span> {
        let source = package.sources().find(|source| Some(&source.path) == self.file.as_ref())?;
        let file = source.document.file();
        let line = || {
            let before = file.text().split_inclusive('\n').take(self.line.unwrap_or(1).saturating_sub(1));
            file.span(file.line_at(before.map(str::len).sum()))
        };
        let node = source.root().at(&self.path).present().filter(|_| !self.path.is_empty());
        Some(node.map_or_else(line, |node| node.focus()))
    }
}
