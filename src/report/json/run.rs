//! The documents of `sandbox` and `test`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::json;

use crate::check::Analysis;
use crate::finding::Finding;
use crate::json::{Json, Object};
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

fn status(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

fn milliseconds(duration: Duration) -> Json {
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
    if journal && is_process {
        let instances = verdict.instances.iter().map(|instance| {
            json!({"id": instance.id, "process": instance.program.key, "journal": instance.records().collect::<Vec<_>>()})
        });
        result["instances"] = instances.collect();
    }
    result
}

fn process_coverage(coverage: &ProcessCoverage, places: &Places) -> Json {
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

/// How long the two halves of `test` took.
pub struct Timings {
    pub check: Duration,
    pub scenarios: Duration,
}

/// The document of `test`. `runs` is empty when the check failed.
pub fn test(analysis: &Analysis, runs: &[Run], ok: bool, timings: &Timings, journal: bool, places: &Places) -> Json {
    let selected: Vec<_> =
        analysis.workspace.selected.iter().map(|&index| &analysis.workspace.packages[index].key).collect();
    let check = json!({
        "stage": "check",
        "status": status(!analysis.has_errors()),
        "durationMs": milliseconds(timings.check),
        "problems": super::errors(analysis, places),
        "warnings": super::warnings(analysis, places),
    });
    let reports: Vec<_> = runs.iter().map(|found| run(found, journal)).collect();
    let mut document = json!({"status": status(ok), "runner": "sandbox", "packages": selected, "stages": null});
    document["coverage"] = total_coverage(runs, &reports);
    document["durationMs"] = milliseconds(timings.check + timings.scenarios);
    document["stages"] = if analysis.has_errors() {
        let blocked = |stage| json!({"stage": stage, "status": "skipped", "durationMs": 0, "detail": "the check failed", "packages": []});
        json!([check, blocked("skills"), blocked("integration"), blocked("scenarios")])
    } else {
        Json::Array(vec![
            check,
            code_stage("skills", runs),
            code_stage("integration", runs),
            scenario_stage(runs, reports, timings.scenarios),
        ])
    };
    document
}

/// The stages in which the Python SDK runs a package's own code.
fn code_stage(stage: &str, runs: &[Run]) -> Json {
    let entry = |run: &Run| json!({"package": run.package.key, "status": "skipped", "detail": "a package's own code is not run"});
    json!({"stage": stage, "status": "skipped", "durationMs": 0, "packages": runs.iter().map(entry).collect::<Json>()})
}

fn scenario_stage(runs: &[Run], reports: Vec<Json>, duration: Duration) -> Json {
    let entry = |(run, report): (&Run, Json)| {
        let status = if run.has_passed() && run.verdicts.is_empty() { "skipped" } else { status(run.has_passed()) };
        Json::from_iter([("package", json!(run.package.key)), ("status", json!(status)), ("report", report)])
    };
    let entries: Vec<_> = runs.iter().zip(reports).map(entry).collect();
    let status = ["failed", "passed"].into_iter().find(|status| entries.iter().any(|entry| entry["status"] == *status));
    let mut stage = json!({"stage": "scenarios", "status": status.unwrap_or("skipped"), "durationMs": milliseconds(duration), "detail": "sandbox"});
    stage["packages"] = entries.into();
    stage
}

/// One kind of subject in the coverage of `test`.
struct Group {
    name: &'static str,
    /// The key of its list in a run report.
    list: &'static str,
    subject: Subject,
    kind: &'static str,
    counters: &'static [&'static str],
}

const GROUPS: [Group; 3] = [
    Group {
        name: "processes",
        list: "coverage",
        subject: Subject::Process,
        kind: "Process",
        counters: &["elements", "transitions", "decisionRows", "handlers"],
    },
    Group {
        name: "rules",
        list: "ruleCoverage",
        subject: Subject::Rule,
        kind: "WorkRule",
        counters: &["branches", "outcomes"],
    },
    Group {
        name: "taskTypes",
        list: "taskTypeCoverage",
        subject: Subject::TaskType,
        kind: "TaskType",
        counters: &["outcomes", "preconditions", "completion", "acceptance"],
    },
];

fn total_coverage(runs: &[Run], reports: &[Json]) -> Json {
    let (mut coverage, mut totals, mut untested) = (Object::new(), BTreeMap::new(), BTreeSet::new());
    for group in &GROUPS {
        let mut items = Vec::new();
        for (run, report) in runs.iter().zip(reports) {
            for item in report[group.list].as_array().into_iter().flatten().filter_map(Json::as_object) {
                let key = item[group.subject.name()].as_str();
                let mut files = run.verdicts.iter().map(|verdict| &verdict.scenario.file);
                if !files.any(|file| file.subject == group.subject && file.object().map(|key| key.as_str()) == key) {
                    untested.insert(format!("{}: {}/{}", run.package.key, group.kind, key.unwrap_or_default()));
                }
                items.push(
                    [("package".to_owned(), json!(run.package.key))].into_iter().chain(item.clone()).collect::<Json>(),
                );
            }
        }
        let sum = |counter: &str, part: &str| items.iter().filter_map(|item| item[counter][part].as_u64()).sum::<u64>();
        let counters = group
            .counters
            .iter()
            .map(|name| (*name, json!({"covered": sum(name, "covered"), "total": sum(name, "total")})));
        totals.insert(group.name, counters.collect::<Json>());
        coverage.insert(group.name.to_owned(), items.into());
    }
    coverage.extend([("totals".to_owned(), json!(totals)), ("untested".to_owned(), json!(untested))]);
    coverage.into()
}
