//! The JSON documents. They keep every key of the Python SDK's, and add ours.

mod plan;
mod replay;
mod run;
mod test;

pub use plan::{no_plan, plans};
pub use replay::replay;
pub use run::{no_run, problems, process_coverage, run};
use serde_json::json;
pub use test::{Stages, test};

use super::{Counts, Places};
use crate::check::Analysis;
use crate::finding::{Finding, Severity};
use crate::json::Json;
use crate::remote::api::{Core, Review};

/// `review` is that of a server, if one was asked.
pub fn check(analysis: &Analysis, review: Option<&Review>, ok: bool, places: &Places) -> Json {
    let counts = Counts::of(analysis);
    let own = || analysis.all_findings().chain(review.and_then(|review| review.fault.as_ref()));
    let (mut errors, mut warnings) = (errors(own(), places), warnings(own(), places));
    for problem in review.iter().flat_map(|review| &review.problems) {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = problem.file.as_ref().map(|file| format!("{file}{line}"));
        match problem.severity {
            Severity::Error => errors.push(json!(problem)),
            Severity::Warning => warnings.push(warning(place, &problem.code, &problem.message, &problem.path)),
        }
    }
    let findings = own().chain(review.iter().flat_map(|review| &review.findings));
    json!({
        "ok": ok,
        "errors": errors,
        "warnings": warnings,
        "core": review.map_or(Core::Skipped, |review| review.core),
        "packages": counts.packages,
        "objects": counts.objects,
        "tests": counts.tests,
        "findings": findings.map(|found| finding(found, places)).collect::<Json>(),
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
fn errors<'a>(findings: impl Iterator<Item = &'a Finding>, places: &Places) -> Vec<Json> {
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
    findings.filter(|finding| finding.is_error()).map(entry).collect()
}

/// Warnings as the Python SDK lists them: strings.
fn warnings<'a>(findings: impl Iterator<Item = &'a Finding>, places: &Places) -> Vec<Json> {
    let line = |finding: &Finding| {
        let file = finding.span.as_ref().map(|span| places.name(span.file.path()));
        warning(file, finding.code.name(), &finding.message, &finding.path)
    };
    findings.filter(|finding| !finding.is_error()).map(line).collect()
}

fn warning(place: Option<String>, code: &str, message: &str, pointer: &str) -> Json {
    let place = place.map(|place| place + ": ").unwrap_or_default();
    let pointer = if pointer.is_empty() { String::new() } else { format!(" [{pointer}]") };
    format!("{place}{code}: {message}{pointer}").into()
}
