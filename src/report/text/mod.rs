//! Reports for a terminal. They carry ANSI colours, which the output stream strips where they are not wanted.

mod coverage;
mod excerpt;
mod failure;
mod replay;
mod run;
mod stages;
mod trace;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Counts, Places, printable};
use crate::finding::Finding;
use crate::suggest::count;
pub use coverage::{counter_name, coverage, subject as subject_coverage};
pub use excerpt::Excerpts;
pub use failure::failures;
pub use replay::replay;
pub use run::{run, run_summary};
pub use stages::with_stages;
pub use trace::{Entry, timeline};

pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const WARY: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Each finding with an excerpt of its source.
pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>, places: &Places) -> String {
    let mut excerpts = Excerpts::new(places);
    findings.into_iter().map(|finding| excerpts.finding(finding)).collect()
}

/// One line for each finding, in the form that editors and `grep` know.
pub fn short<'a>(findings: impl IntoIterator<Item = &'a Finding>, places: &Places) -> String {
    let line = |finding: &Finding| {
        let place = finding.span.as_ref().map(|span| format!("{}: ", places.of(span))).unwrap_or_default();
        let (style, severity) = (if finding.is_error() { BAD } else { WARY }, finding.severity.name());
        format!(
            "{}{style}{severity}[{}]{style:#}: {}\n",
            printable(&place),
            finding.code.name(),
            printable(&finding.full_message())
        )
    };
    findings.into_iter().map(line).collect()
}

/// The last lines of `check`.
pub fn summary(counts: Counts, ok: bool) -> String {
    let mut line = match counts.fixable {
        (0, 0) => String::new(),
        (safe, 0) => format!("`check --fix` mends {}.\n", count(safe, "finding")),
        (0, guesses) => {
            format!("`check --diff --unsafe-fixes` shows a likely fix for {}.\n", count(guesses, "finding"))
        }
        (safe, guesses) => format!(
            "`check --fix` mends {}; `--unsafe-fixes` adds a likely fix for {guesses} more.\n",
            count(safe, "finding")
        ),
    } + &verdict(ok);
    let _ = write!(
        line,
        "{}, {}, {}",
        count(counts.packages, "package"),
        count(counts.objects, "object"),
        count(counts.tests, "scenario")
    );
    if counts.errors + counts.warnings > 0 {
        let _ = write!(line, "; {}, {}", count(counts.errors, "error"), count(counts.warnings, "warning"));
    }
    line + "\n"
}

pub(super) fn verdict(ok: bool) -> String {
    if ok { format!("{GOOD}ok:{GOOD:#} ") } else { format!("{BAD}failed:{BAD:#} ") }
}
