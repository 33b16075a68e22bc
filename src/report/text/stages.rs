//! The stages of `test` that run a package's own code.

use std::fmt::Write;

use super::{BAD, GOOD};
use crate::remote::programs::{Attempt, Ending, Stage};
use crate::report::printable;

/// What came of those stages, and then the `summary` of the scenarios with a word on each stage that did not pass.
pub fn with_stages(summary: &str, attempts: &[Attempt]) -> String {
    let is_bad = |stage: &&Stage| attempts.iter().any(|attempt| attempt.stage == **stage && !attempt.ending.is_ok());
    let bad = Stage::ALL.iter().filter(is_bad).map(|stage| format!("; the stage `{}` did not pass", stage.name()));
    format!("{}{}{}\n", code_stages(attempts), summary.trim_end(), bad.collect::<String>())
}

/// A line for each stage that ran a package's own code, and the output of those that went wrong.
fn code_stages(attempts: &[Attempt]) -> String {
    let mut out = String::new();
    for Attempt { stage, package, ending, detail, .. } in attempts {
        let (style, word) = match ending {
            Ending::Skipped => continue,
            Ending::Passed => (GOOD, "ok"),
            Ending::Failed => (BAD, "FAILED"),
            Ending::Error => (BAD, "ERROR"),
        };
        let _ = writeln!(out, "{} of {}: {style}{word}{style:#}", stage.name(), printable(package));
        for line in detail.lines().filter(|_| !ending.is_ok()) {
            let _ = writeln!(out, "{}", format!("  {}", printable(line)).trim_end());
        }
    }
    if out.is_empty() { out } else { out + "\n" }
}
