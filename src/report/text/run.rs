//! The results of scenarios.

use std::fmt::Write;

use super::trace::trace;
use super::{BAD, Excerpts, GOOD, coverage, failures, verdict};
use crate::report::{Places, printable};
use crate::scenario::{Run, Status, Verdict};
use crate::suggest::count;

/// A line for each scenario, the failures in full, and the coverage. The caller shows the run's problems.
pub fn run(run: &Run, traced: bool, places: &Places) -> String {
    let mut out = format!("{}\n", printable(&run.package.key));
    let width = run.verdicts.iter().map(|verdict| verdict.scenario.source.path.chars().count()).max().unwrap_or(0);
    for Verdict { scenario, status, .. } in &run.verdicts {
        let (style, word) = match status {
            Status::Passed => (GOOD, "ok"),
            Status::Failed => (BAD, "FAILED"),
            Status::Error => (BAD, "ERROR"),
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
    for verdict in &run.verdicts {
        out.extend(traced.then(|| trace(verdict, places)));
        out += &failures(verdict, &mut excerpts);
    }
    out += &coverage(run, places);
    out.extend(run.shortfall().map(|shortfall| format!("{BAD}error{BAD:#}: {shortfall}\n\n")));
    out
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
    if runs.iter().any(|run| run.shortfall().is_some()) {
        line += "; coverage is too low";
    }
    if errors > 0 {
        let _ = write!(line, "; {} kept scenarios from running", count(errors, "error"));
    }
    line + "\n"
}
