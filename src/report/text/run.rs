//! The results of scenarios.

use std::fmt::Write;

use codespan_reporting::diagnostic::Diagnostic;

use super::{BAD, Excerpts, GOOD, WARY, verdict};
use crate::json::Json;
use crate::report::{Places, printable};
use crate::scenario::{Counter, Failure, Run, Status, Verdict};
use crate::suggest::count;

/// A line for each scenario, the failures in full, and the coverage. The caller shows the run's problems.
pub fn run(run: &Run, places: &Places) -> String {
    let mut out = format!("{}\n", printable(&run.package.key));
    let width = run.verdicts.iter().map(|verdict| verdict.scenario.source.path.chars().count()).max().unwrap_or(0);
    for Verdict { scenario, status, .. } in &run.verdicts {
        let (style, word) = match status {
            Status::Passed => (GOOD, "ok"),
            Status::Failed => (BAD, "FAILED"),
            Status::Error => (BAD, "ERROR"),
            Status::Skipped => (WARY, "skipped"),
        };
        let _ = writeln!(
            out,
            "  {style}{word:7}{style:#} {:width$}  {}",
            printable(&scenario.source.path),
            printable(&scenario.file.name)
        );
    }
    if run.verdicts.is_empty() {
        out += "  no scenarios\n";
    }
    out.push('\n');
    let mut excerpts = Excerpts::new(places);
    for failure in run.verdicts.iter().flat_map(|verdict| &verdict.failures) {
        out += &self::failure(failure, &mut excerpts);
    }
    for coverage in &run.coverage {
        out += &self::coverage(&format!("process {}", coverage.program.key), &coverage.counters());
    }
    out
}

fn failure(failure: &Failure, excerpts: &mut Excerpts) -> String {
    let shown = |label, value: &Json| (!value.is_null()).then(|| format!("{label} {}", printable(&value.to_string())));
    let notes = [shown("expected:", &failure.expected), shown("actual:  ", &failure.actual)];
    let heading =
        Diagnostic::error().with_message(printable(&failure.message)).with_notes_iter(notes.into_iter().flatten());
    excerpts.render(heading, Some(&failure.span), &failure.related)
}

fn coverage(subject: &str, counters: &[(&str, &Counter)]) -> String {
    let mut out = format!("coverage of {}\n", printable(subject));
    for (name, counter) in counters.iter().filter(|(_, counter)| counter.total() > 0) {
        let name = name.replace("decisionRows", "decision rows");
        let _ = write!(out, "  {name:13} {:>3}/{}", counter.covered(), counter.total());
        let missing: Vec<_> = counter.missing().map(|item| item.name.as_str()).collect();
        if !missing.is_empty() {
            let _ = write!(out, "  missing: {}", printable(&missing.join(", ")));
        }
        out.push('\n');
    }
    out + "\n"
}

/// The last line of `test` and `sandbox`.
pub fn run_summary(runs: &[Run], errors: usize, ok: bool) -> String {
    let tally = |statuses: &[Status]| {
        runs.iter().flat_map(|run| &run.verdicts).filter(|verdict| statuses.contains(&verdict.status)).count()
    };
    let mut line = format!(
        "{}{} passed, {} failed",
        verdict(ok),
        tally(&[Status::Passed]),
        tally(&[Status::Failed, Status::Error])
    );
    if tally(&[Status::Skipped]) > 0 {
        let _ = write!(line, ", {} skipped (rule and task type scenarios cannot run yet)", tally(&[Status::Skipped]));
    }
    if errors > 0 {
        let _ = write!(line, "; {} kept scenarios from running", count(errors, "error"));
    }
    line + "\n"
}
