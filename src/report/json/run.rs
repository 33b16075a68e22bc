//! The report of a run: the document of `sandbox`, and a part of that of `test`.

use std::time::Duration;

use serde_json::json;

use crate::finding::Finding;
use crate::json::Json;
use crate::model::scenario::Subject;
use crate::report::Places;
use crate::scenario::{Counter, Covered, Item, ProcessCoverage, RuleCoverage, Run, TaskTypeCoverage, Verdict};

/// The report of one package. With `journal`, each process scenario lists its instances and their records.
pub fn run(run: &Run, journal: bool) -> Json {
    let status = if run.is_invalid() { "invalid" } else { status(run.has_passed()) };
    let places = &Places::new(&run.package.folder);
    let mut report = json!({"status": status, "checkOnly": false, "problems": problems(&run.problems, places)});
    report["tests"] = run.verdicts.iter().map(|found| verdict(found, journal, places)).collect();
    report["coverage"] = run.coverage.iter().map(|coverage| process_coverage(coverage, places)).collect();
    report["ruleCoverage"] = run.rule_coverage.iter().map(|coverage| rule_coverage(coverage, places)).collect();
    report["taskTypeCoverage"] =
        run.task_type_coverage.iter().map(|coverage| task_type_coverage(coverage, places)).collect();
    report["durationMs"] = milliseconds(run.duration);
    if let Some(shortfall) = run.shortfall() {
        report["coverageShortfall"] = json!(shortfall);
    }
    report
}

/// Stands in for a report when no package could be selected.
pub fn no_run(findings: &[Finding], places: &Places) -> Json {
    json!({
        "status": "invalid", "checkOnly": false, "problems": problems(findings, places),
        "tests": [], "coverage": [], "ruleCoverage": [], "taskTypeCoverage": [], "durationMs": 0,
    })
}

pub(super) fn status(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

pub(super) fn milliseconds(duration: Duration) -> Json {
    (duration.as_millis() as u64).into()
}

/// Findings as the platform lists them.
pub fn problems(findings: &[Finding], places: &Places) -> Json {
    let mut placed: Vec<_> =
        findings.iter().map(|finding| (finding, finding.span.as_ref().map(|span| places.of(span)))).collect();
    placed.sort_by_cached_key(|&(finding, ref place)| {
        (
            finding.severity,
            place.as_ref().map(|place| (place.file.clone(), place.line)),
            &finding.path,
            finding.code.name(),
        )
    });
    let problem = |(finding, place): (&Finding, Option<crate::report::Place>)| {
        let (file, line) = place.map(|place| (place.file, place.line)).unzip();
        let mut problem = json!({
            "code": finding.code.name(), "severity": finding.severity, "path": finding.path,
            "file": file, "line": line, "message": finding.message, "hint": finding.hint,
        });
        if let Some(id) = &finding.instance {
            problem["instanceId"] = json!(id);
        }
        problem
    };
    placed.into_iter().map(problem).collect()
}

fn verdict(verdict: &Verdict, journal: bool, places: &Places) -> Json {
    let (file, is_process) = (&verdict.scenario.file, verdict.scenario.file.subject == Subject::Process);
    let object = file.object().map(|key| key.as_str());
    let failures = verdict.failures.iter().map(|failure| {
        let place = places.of(&failure.span);
        json!({
            "step": failure.step, "message": failure.message, "expected": failure.expected, "actual": failure.actual,
            "line": place.line, "column": place.column,
        })
    });
    let mut result = json!({
        "file": verdict.scenario.source.path,
        "name": file.name,
        "process": object.filter(|_| is_process),
        "status": verdict.status,
        "durationMs": milliseconds(verdict.duration),
        "failures": failures.collect::<Json>(),
        "subject": file.subject,
        "object": object,
    });
    if !is_process {
        // The platform lists the keys of these in another order.
        let keys = ["file", "name", "subject", "object", "process", "status", "durationMs", "failures"];
        result = keys.into_iter().map(|key| (key, result[key].take())).collect();
    } else if journal {
        let instances = verdict.instances.iter().map(|instance| {
            json!({"id": instance.id, "process": instance.program.key, "journal": instance.records().collect::<Vec<_>>()})
        });
        result["instances"] = instances.collect();
    }
    result
}

pub fn process_coverage(coverage: &ProcessCoverage, places: &Places) -> Json {
    let subject = [("process", json!(coverage.program.key)), ("version", json!(coverage.program.spec.version.value))];
    subject.into_iter().chain(counters(&coverage.covered(), places)).collect()
}

fn rule_coverage(coverage: &RuleCoverage, places: &Places) -> Json {
    let subject = [("rule", json!(coverage.object.identity)), ("tests", json!(coverage.tests))];
    subject.into_iter().chain(counters(&coverage.covered(), places)).collect()
}

/// Offline every task type is new, and so in its first version.
fn task_type_coverage(coverage: &TaskTypeCoverage, places: &Places) -> Json {
    let subject =
        [("taskType", json!(coverage.object.identity)), ("version", json!(1)), ("tests", json!(coverage.tests))];
    subject.into_iter().chain(counters(&coverage.covered(), places)).collect()
}

fn counters(covered: &Covered, places: &Places) -> Vec<(&'static str, Json)> {
    let placed = |item: &Item| {
        let place = places.of(&covered.span(item));
        json!({"name": item.name, "file": place.file, "line": place.line, "column": place.column})
    };
    let counter = |counter: &Counter| {
        let (names, placed): (Vec<_>, Vec<_>) = counter.missing().map(|item| (&item.name, placed(item))).unzip();
        json!({"covered": counter.covered(), "total": counter.total(), "missing": names, "missingAt": placed})
    };
    covered.counters.iter().map(|(name, found)| (*name, counter(found))).collect()
}
