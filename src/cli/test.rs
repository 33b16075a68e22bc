//! `package-sdk test` and `package-sdk sandbox`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use rayon::prelude::*;

use super::{Outcome, Packages};
use crate::check::{Analysis, analyse};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::package::{Package, Scenario};
use crate::report::{Places, json, junit, lcov, text};
use crate::scenario::{self, Run};
use crate::source::Disk;

#[derive(Args)]
pub struct Test {
    #[command(flatten)]
    pub(super) packages: Packages,
    /// Runs only this scenario, by its name, its path in the package or its file name; may be repeated
    #[arg(long = "test", value_name = "NAME")]
    tests: Vec<String>,
    /// Prints one JSON document
    #[arg(long)]
    json: bool,
    /// With --json, adds every instance's journal: its inputs, decisions and intents
    #[arg(long, requires = "json")]
    journal: bool,
    /// Shows each scenario as a timeline of its steps, inputs, decisions and timers
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// Fails a package whose scenarios cover less than this share of its items
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_coverage: Option<f64>,
    /// Writes the coverage of the YAML lines as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Writes the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Runs again whenever a file changes
    #[arg(long)]
    pub(super) watch: bool,
    /// Accepted for the Python SDK's sake; no database is used
    #[arg(long, value_name = "URL", hide = true)]
    database_url: Option<String>,
}

pub type Sandbox = Test;

impl Test {
    /// Checks the packages together, and runs their scenarios if there is no error.
    pub(super) fn test(&self, here: &Path) -> Outcome {
        let (started, places) = (Instant::now(), Places::new(here));
        let mut analysis = self.packages.analyse(&Disk, here);
        let mut selected = analysis.workspace.selected.clone();
        selected.sort();
        let packages: Vec<_> = selected.iter().map(|&index| analysis.packages[index].package.clone()).collect();
        if !analysis.has_errors() {
            analysis.findings.extend(self.unmatched(&packages));
        }
        let check = started.elapsed();
        selected.retain(|_| !analysis.has_errors());
        let runs: Vec<_> = selected.par_iter().map(|&index| self.run(&analysis, index, Vec::new())).collect();
        let ok = !analysis.has_errors() && runs.iter().all(Run::has_passed);
        let outcome = if self.json {
            let timings = json::Timings { check, scenarios: started.elapsed() - check };
            Outcome::json(&json::test(&analysis, &runs, ok, &timings, self.journal, &places), ok)
        } else {
            Outcome::styled(report(analysis.all_findings(), &runs, self.trace, ok, &places), ok)
        };
        Outcome { files: self.files(analysis.all_findings(), &runs, &places), ..outcome }.leaving((analysis, runs))
    }

    /// Loads, checks and runs each package on its own.
    pub(super) fn sandbox(&self, here: &Path) -> Outcome {
        let places = Places::new(here);
        let workspace = self.packages.load(&Disk, here);
        if !workspace.findings.is_empty() {
            let outcome = match self.json {
                true => Outcome::json(&json::no_run(&workspace.findings, &places), false),
                false => Outcome::styled(text::findings(&workspace.findings, &places), false),
            };
            return Outcome { status: 2, files: self.files(workspace.findings.iter(), &[], &places), ..outcome };
        }
        let alone = |workspace| {
            let analysis = analyse(workspace);
            let index = analysis.workspace.selected[0];
            self.run(&analysis, index, self.unmatched(&[analysis.packages[index].package.clone()]))
        };
        let runs: Vec<_> = match workspace.selected.len() {
            1 => vec![alone(workspace)],
            _ => workspace.selected.par_iter().map(|&index| alone(workspace.only(index))).collect(),
        };
        let ok = runs.iter().all(Run::has_passed);
        let outcome = match &runs[..] {
            _ if !self.json => Outcome::styled(report(std::iter::empty(), &runs, self.trace, ok, &places), ok),
            [only] => Outcome::json(&json::run(only, self.journal), ok),
            _ => Outcome::json(&runs.iter().map(|run| json::run(run, self.journal)).collect::<Json>(), ok),
        };
        Outcome { files: self.files(std::iter::empty(), &runs, &places), ..outcome }.leaving(runs)
    }

    /// They are written even if nothing ran, so that those of an earlier run are not taken for this one's.
    fn files<'a>(
        &self,
        checked: impl Iterator<Item = &'a Finding>,
        runs: &[Run],
        places: &Places,
    ) -> Vec<(PathBuf, String)> {
        let junit = self.junit.clone().map(|path| (path, junit::document(checked, runs, places)));
        junit.into_iter().chain(self.lcov.clone().map(|path| (path, lcov::tracefile(runs, places)))).collect()
    }

    fn run(&self, analysis: &Analysis, index: usize, problems: Vec<Finding>) -> Run {
        let all = &analysis.packages[index].package.scenarios;
        let mut chosen = if self.tests.is_empty() { all.clone() } else { Vec::new() };
        for scenario in self.tests.iter().flat_map(|name| all.iter().filter(|scenario| answers_to(scenario, name))) {
            if !chosen.iter().any(|earlier| Arc::ptr_eq(earlier, scenario)) {
                chosen.push(scenario.clone());
            }
        }
        Run { min_coverage: self.min_coverage, ..scenario::run(analysis, index, &chosen, problems) }
    }

    /// A `--test` that matches nothing must not pass for a green run.
    fn unmatched(&self, packages: &[Arc<Package>]) -> Vec<Finding> {
        let scenarios = || packages.iter().flat_map(|package| &package.scenarios);
        let unmatched =
            self.tests.iter().enumerate().filter(|(_, name)| !scenarios().any(|scenario| answers_to(scenario, name)));
        let finding = |(index, name): (usize, &String)| {
            let known = scenarios().map(|scenario| names(scenario)[usize::from(name.contains('/'))]);
            let finding = Finding::new(Code::UnknownTest, None, format!("no scenario is called `{name}`")).suggest(
                name,
                known,
                |_| None,
            );
            Finding { path: format!("/tests/{index}"), ..finding }
        };
        unmatched.map(finding).collect()
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it must be a number from 0 to 100")
}

/// The stem of its file, its path, its file name, and its own name.
fn names(scenario: &Scenario) -> [&str; 4] {
    let path = &*scenario.source.path;
    let file = path.rsplit('/').next().unwrap_or(path);
    [file.rsplitn(3, '.').last().unwrap_or(file), path, file, &scenario.file.name]
}

fn answers_to(scenario: &Scenario, name: &str) -> bool {
    names(scenario).contains(&name)
}

fn report<'a>(
    checked: impl Iterator<Item = &'a Finding>,
    runs: &'a [Run],
    traced: bool,
    ok: bool,
    places: &Places,
) -> String {
    // Runs repeat the findings of the packages that they share.
    let mut seen = std::collections::HashSet::new();
    let place = |finding: &'a Finding| finding.span.as_ref().map(|span| (span.file.path(), span.range.start));
    let all = checked.chain(runs.iter().flat_map(|run| &run.problems));
    let findings: Vec<_> =
        all.filter(|finding| seen.insert((place(finding), finding.code, &finding.message))).collect();
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let results: String =
        runs.iter().filter(|run| !run.is_invalid()).map(|run| text::run(run, traced, places)).collect();
    text::findings(findings, places) + &results + &text::run_summary(runs, errors, ok)
}
