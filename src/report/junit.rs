//! Runs as JUnit XML: a suite for each package, and a case for each scenario.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::{self, Excerpts};
use super::{Places, printable};
use crate::finding::Finding;
use crate::remote::programs::{Attempt, Ending};
use crate::scenario::{Run, Status, Verdict};

/// `blocking` are the findings that kept every package from running.
pub fn document<'a>(
    blocking: impl Iterator<Item = &'a Finding>,
    runs: &[Run],
    attempts: &[Attempt],
    places: &Places,
) -> String {
    let mut report = Report::new("package-sdk");
    if let Some(case) = check(blocking, "package-sdk", places) {
        let mut suite = TestSuite::new("check");
        suite.add_test_case(case);
        report.add_test_suite(suite);
    }
    report.add_test_suites(runs.iter().map(|run| suite(run, attempts, places)));
    let xml = report.to_string().expect("writing text to memory cannot fail");
    // The library removes the control characters that XML forbids, but not these two.
    xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn suite(run: &Run, attempts: &[Attempt], places: &Places) -> TestSuite {
    let package = printable(&run.package.key);
    let mut suite = TestSuite::new(&package);
    suite.set_time(run.duration).add_test_cases(check(run.problems.iter(), &package, places));
    let own = attempts.iter().filter(|attempt| attempt.package == run.package.key);
    suite.add_test_cases(own.filter_map(|attempt| code_stage(attempt, &package)));
    suite.add_test_cases(run.verdicts.iter().map(|verdict| scenario(verdict, &package, places)));
    suite.add_test_cases(run.shortfall().map(|shortfall| {
        case(
            "coverage",
            &package,
            unsuccessful(NonSuccessKind::Failure, &shortfall.to_string(), text::coverage(run, places)),
        )
    }));
    if !run.is_invalid() && !run.problems.is_empty() {
        suite.set_system_err(text::short(&run.problems, places));
    }
    suite
}

/// An invalid package must not look like an empty green suite.
fn check<'a>(findings: impl Iterator<Item = &'a Finding>, package: &str, places: &Places) -> Option<TestCase> {
    let errors: Vec<_> = findings.filter(|finding| finding.is_error()).collect();
    let status = unsuccessful(NonSuccessKind::Error, &errors.first()?.message, text::findings(errors.clone(), places));
    Some(case("check", package, status))
}

fn code_stage(attempt: &Attempt, package: &str) -> Option<TestCase> {
    let failed = |kind| unsuccessful(kind, attempt.detail.lines().last().unwrap_or_default(), attempt.detail.clone());
    let status = match attempt.ending {
        Ending::Skipped => return None,
        Ending::Passed => TestCaseStatus::success(),
        Ending::Failed => failed(NonSuccessKind::Failure),
        Ending::Error => failed(NonSuccessKind::Error),
    };
    let mut case = case(attempt.stage.name(), package, status);
    case.set_time(attempt.duration);
    Some(case)
}

fn scenario(verdict: &Verdict, package: &str, places: &Places) -> TestCase {
    let failed = |kind| {
        let message = verdict.failures.first().map_or("", |failure| &failure.message);
        unsuccessful(kind, message, text::failures(verdict, &mut Excerpts::new(places)))
    };
    let status = match verdict.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => failed(NonSuccessKind::Failure),
        Status::Error => failed(NonSuccessKind::Error),
    };
    let source = &verdict.scenario.source;
    let mut case = case(&verdict.scenario.file.name, &format!("{package}/{}", source.path), status);
    case.set_time(verdict.duration);
    case.extra.insert("file".into(), printable(&places.name(source.document.file().path())).into());
    case
}

fn case(name: &str, class: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(class));
    case
}

fn unsuccessful(kind: NonSuccessKind, message: &str, description: String) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(printable(message)).set_description(description);
    status
}
