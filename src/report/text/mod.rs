//! Reports for a terminal. They carry ANSI colours, which the output stream strips where they are not wanted.

mod excerpt;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Counts, Places};
use crate::finding::Finding;
use crate::suggest::count;
pub use excerpt::Excerpts;

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Each finding with an excerpt of its source.
pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>, places: &Places) -> String {
    let mut excerpts = Excerpts::new(places);
    findings.into_iter().map(|finding| excerpts.finding(finding)).collect()
}

/// The last line of `check`.
pub fn summary(counts: Counts, ok: bool) -> String {
    let mut line = verdict(ok);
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

fn verdict(ok: bool) -> String {
    if ok { format!("{GOOD}ok:{GOOD:#} ") } else { format!("{BAD}failed:{BAD:#} ") }
}
