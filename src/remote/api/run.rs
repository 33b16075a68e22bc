//! A run of scenarios on a server, and its report in the terms of a run of our own.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::problem::findings;
use super::{Answer, Client, Fault, Problem, Upload};
use crate::check::{Analysis, Checked};
use crate::finding::Severity;
use crate::json::Json;
use crate::package::Scenario;
use crate::scenario::{self, Counter, Failure, Run, Status, Verdict};
use crate::shape::Dialect;

pub(super) const CHECK_ONLY: &str = "/packages:test?checkOnly=true";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    status: Overall,
    #[serde(default)]
    pub problems: Vec<Problem>,
    #[serde(default)]
    tests: Vec<Tested>,
    #[serde(default)]
    duration_ms: u64,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Overall {
    Passed,
    Failed,
    Invalid,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tested {
    file: String,
    status: String,
    #[serde(default)]
    failures: Vec<Unmet>,
    #[serde(default)]
    duration_ms: u64,
}

#[derive(Deserialize)]
struct Unmet {
    step: Option<usize>,
    message: String,
    #[serde(default)]
    expected: Json,
    #[serde(default)]
    actual: Json,
}

impl Client {
    /// Runs the `chosen` scenarios, or else all that the platform knows of.
    pub fn test(&self, upload: Upload, chosen: Option<&[Arc<Scenario>]>) -> Result<Answer<Report>, Fault> {
        let paths = chosen.map(|chosen| chosen.iter().map(|scenario| &*scenario.source.path).collect::<Json>());
        // An empty list might be taken for no list.
        let route = if chosen.is_some_and(<[_]>::is_empty) { CHECK_ONLY } else { "/packages:test" };
        let answer: Answer<Report> = upload.with("tests", paths).send(self, route)?;
        answer.content.explained().map(|()| answer)
    }
}

impl Report {
    /// A verdict against a package must not turn green for want of a reason.
    pub(super) fn explained(&self) -> Result<(), Fault> {
        let has_reason = self.problems.iter().any(|problem| problem.severity == Severity::Error)
            || self.tests.iter().any(|test| test.status != "passed");
        match self.status == Overall::Passed || has_reason {
            true => Ok(()),
            false => Err(Fault::malformed("the package", "it does not pass, yet has no error and no failed scenario")),
        }
    }
}

impl Answer<Report> {
    /// The run that the server made of the package with this index, placed in the files as they are here.
    pub fn run(&self, analysis: &Analysis, package: usize) -> Result<Run, Fault> {
        let (checked, report) = (&analysis.packages[package], &self.content);
        let mut run = Run {
            problems: findings(&report.problems, checked),
            verdicts: report.tests.iter().map(|test| test.verdict(checked)).collect::<Result<_, _>>()?,
            duration: Duration::from_millis(report.duration_ms),
            // A run of no scenario knows all that there is to cover.
            ..scenario::run(analysis, package, &[], Vec::new())
        };
        for it in &mut run.coverage {
            let counters = [
                ("elements", &mut it.elements),
                ("transitions", &mut it.transitions),
                ("decisionRows", &mut it.decision_rows),
                ("handlers", &mut it.handlers),
            ];
            self.cover(("coverage", "process", &it.program.key), counters);
        }
        for it in &mut run.rule_coverage {
            let counters = [("branches", &mut it.branches), ("outcomes", &mut it.outcomes)];
            self.cover(("ruleCoverage", "rule", &it.object.identity), counters);
        }
        for it in &mut run.task_type_coverage {
            let counters = [
                ("outcomes", &mut it.outcomes),
                ("completion", &mut it.completion),
                ("acceptance", &mut it.acceptance),
            ];
            self.cover(("taskTypeCoverage", "taskType", &it.object.identity), counters);
        }
        Ok(run)
    }

    fn cover<const N: usize>(&self, (list, subject, key): (&str, &str, &str), counters: [(&str, &mut Counter); N]) {
        let Some(coverage) = self.document[list].as_array().into_iter().flatten().find(|it| it[subject] == key) else {
            return;
        };
        for (name, counter) in counters {
            let missing = coverage[name]["missing"].as_array();
            for item in &mut counter.0 {
                item.covered = missing.is_some_and(|missing| missing.iter().all(|other| *other != item.name));
            }
        }
    }
}

impl Tested {
    fn verdict(&self, checked: &Checked) -> Result<Verdict, Fault> {
        let is_it = |it: &&Arc<Scenario>| it.dialect == Dialect::Plain && it.source.path == self.file;
        let scenario = (checked.package.scenarios.iter().find(is_it))
            .ok_or_else(|| Fault::malformed("the package", format!("it has no scenario `{}`", self.file)))?;
        let failure = |Unmet { step, message, expected, actual }: &Unmet| {
            let (root, step) = (scenario.source.root(), step.unwrap_or_default());
            let node = root.get("steps").items().nth(step).unwrap_or(root);
            Failure {
                step,
                message: message.clone(),
                expected: expected.clone(),
                actual: actual.clone(),
                node: node.id,
                span: node.focus(),
                related: Vec::new(),
                contrast: (!expected.is_null() || !actual.is_null()).then(|| (expected.clone(), actual.clone())),
                notes: Vec::new(),
            }
        };
        let status = match &*self.status {
            "passed" => Status::Passed,
            "failed" => Status::Failed,
            _ => Status::Error,
        };
        Ok(Verdict {
            failures: self.failures.iter().map(failure).collect(),
            duration: Duration::from_millis(self.duration_ms),
            ..Verdict::new(scenario, status)
        })
    }
}
