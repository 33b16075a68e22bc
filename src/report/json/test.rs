//! The document of `test`: its four stages, and the coverage of all packages together.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::json;

use super::run::{milliseconds, status};
use crate::check::Analysis;
use crate::json::{Json, Object};
use crate::model::scenario::Subject;
use crate::remote::programs::{Attempt, Ending, Stage};
use crate::report::Places;
use crate::scenario::Run;

/// All that `test` did. Nothing follows a check that failed.
pub struct Stages<'a> {
    pub analysis: &'a Analysis,
    /// The indexes of the selected packages, in the order in which they are listed.
    pub selected: &'a [usize],
    pub attempts: &'a [Attempt],
    pub runs: &'a [Run],
    /// For each run its report, or why a server gave none.
    pub reports: Vec<Result<Json, String>>,
    pub is_on_server: bool,
    pub checking: Duration,
    pub running: Duration,
}

pub fn test(stages: Stages, ok: bool, places: &Places) -> Json {
    let Stages { analysis, selected, attempts, runs, reports, is_on_server, checking, running } = stages;
    let selected: Vec<_> = selected.iter().map(|&index| &analysis.workspace.packages[index].key).collect();
    let runner = if is_on_server { "server" } else { "sandbox" };
    let check = json!({
        "stage": "check",
        "status": status(!analysis.has_errors()),
        "durationMs": milliseconds(checking),
        "problems": super::errors(analysis.all_findings(), places),
        "warnings": super::warnings(analysis.all_findings(), places),
    });
    let mut document = json!({"status": status(ok), "runner": runner, "packages": selected, "stages": null});
    document["coverage"] = total_coverage(runs, &reports);
    document["durationMs"] = milliseconds(checking + attempts.iter().map(|it| it.duration).sum::<Duration>() + running);
    document["stages"] = if analysis.has_errors() {
        let blocked = |name| stage(name, Duration::ZERO, Some("the check failed"), Vec::new());
        json!([check, blocked("skills"), blocked("integration"), blocked("scenarios")])
    } else {
        let entries = runs.iter().zip(reports).map(|(run, report)| scenario_entry(run, report)).collect();
        let scenarios = stage("scenarios", running, Some(runner), entries);
        vec![check, code_stage(Stage::Skills, attempts), code_stage(Stage::Integration, attempts), scenarios].into()
    };
    document
}

fn stage(name: &str, duration: Duration, detail: Option<&str>, entries: Vec<(Ending, Json)>) -> Json {
    let ending = entries.iter().map(|(ending, _)| *ending).min().unwrap_or(Ending::Skipped);
    let mut stage = json!({"stage": name, "status": ending, "durationMs": milliseconds(duration)});
    if let Some(detail) = detail {
        stage["detail"] = detail.into();
    }
    stage["packages"] = entries.into_iter().map(|(_, entry)| entry).collect();
    stage
}

fn code_stage(which: Stage, attempts: &[Attempt]) -> Json {
    let entry = |Attempt { package, ending, detail, modules, .. }: &Attempt| {
        let mut entry = json!({"package": package, "status": ending, "detail": detail});
        if !modules.is_empty() {
            entry["modules"] = json!(modules);
        }
        (*ending, entry)
    };
    let own = || attempts.iter().filter(|attempt| attempt.stage == which);
    stage(which.name(), own().map(|attempt| attempt.duration).sum(), None, own().map(entry).collect())
}

fn scenario_entry(run: &Run, report: Result<Json, String>) -> (Ending, Json) {
    let (ending, key, content) = match report {
        Err(why) => (Ending::Error, "detail", why.into()),
        Ok(report) if !run.has_passed() => (Ending::Failed, "report", report),
        Ok(report) if run.verdicts.is_empty() => (Ending::Skipped, "report", report),
        Ok(report) => (Ending::Passed, "report", report),
    };
    (ending, Json::from_iter([("package", json!(run.package.key)), ("status", json!(ending)), (key, content)]))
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

fn total_coverage(runs: &[Run], reports: &[Result<Json, String>]) -> Json {
    let (mut coverage, mut totals, mut untested) = (Object::new(), BTreeMap::new(), BTreeSet::new());
    for group in &GROUPS {
        let mut items = Vec::new();
        for (run, report) in runs.iter().zip(reports).filter_map(|(run, report)| Some((run, report.as_ref().ok()?))) {
            for item in report[group.list].as_array().into_iter().flatten().filter_map(Json::as_object) {
                let key = item.get(group.subject.name()).and_then(Json::as_str);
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
