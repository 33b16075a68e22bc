//! The JSON documents. They keep every key of the Python SDK's, and add ours.

mod plan;
mod replay;
mod run;

pub use plan::{no_plan, plans};
pub use replay::replay;
pub use run::{Timings, no_run, problems, run, test};
use serde_json::json;

use super::{Counts, Places};
use crate::check::Analysis;
use crate::finding::Finding;
use crate::json::Json;

pub fn check(analysis: &Analysis, ok: bool, places: &Places) -> Json {
    let counts = Counts::of(analysis);
    json!({
        "ok": ok,
        "errors": errors(analysis, places),
        "warnings": warnings(analysis, places),
        "core": "skipped",
        "packages": counts.packages,
        "objects": counts.objects,
        "tests": counts.tests,
        "findings": analysis.all_findings().map(|found| finding(found, places)).collect::<Json>(),
    })
}

pub(super) fn finding(finding: &Finding, places: &Places) -> Json {
    let place = finding.span.as_ref().map(|span| places.of(span));
    let place = place.as_ref();
    json!({
        "code": finding.code.name(),
        "severity": finding.severity,
        "path": finding.path,
        "file": place.map(|place| &place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "endLine": place.map(|place| place.end_line),
        "endColumn": place.map(|place| place.end_column),
        "message": finding.message,
        "hint": finding.hint,
    })
}

/// Errors as the Python SDK lists them.
fn errors(analysis: &Analysis, places: &Places) -> Json {
    let entry = |finding: &Finding| {
        let mut entry = json!({"code": finding.code.name(), "severity": "error", "message": finding.message});
        if !finding.path.is_empty() {
            entry["path"] = finding.path.as_str().into();
        }
        if let Some(span) = &finding.span {
            entry["file"] = places.name(span.file.path()).into();
        }
        entry
    };
    analysis.all_findings().filter(|finding| finding.is_error()).map(entry).collect()
}

/// Warnings as the Python SDK lists them: strings.
fn warnings(analysis: &Analysis, places: &Places) -> Json {
    let line = |finding: &Finding| {
        let file = finding.span.as_ref().map(|span| format!("{}: ", places.name(span.file.path()))).unwrap_or_default();
        let pointer = if finding.path.is_empty() { String::new() } else { format!(" [{}]", finding.path) };
        format!("{file}{}: {}{pointer}", finding.code.name(), finding.message)
    };
    analysis.all_findings().filter(|finding| !finding.is_error()).map(line).collect()
}
