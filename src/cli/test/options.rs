//! What `test` and `sandbox` share: choosing scenarios, running them, and reporting on them.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::resume::resumable;
use crate::check::Analysis;
use crate::finding::{Code, Finding};
use crate::package::Scenario;
use crate::remote::programs::Attempt;
use crate::report::{Places, junit, lcov, text};
use crate::scenario::{self, Run};

#[derive(Args)]
pub(super) struct Options {
    /// Runs only this scenario, by its name, its path in the package or its file name; may be repeated
    #[arg(long = "test", value_name = "NAME")]
    pub tests: Vec<String>,
    /// The export that holds the instances which scenarios name in `given.fromInstance`
    #[arg(long, value_name = "FILE")]
    instances: Option<PathBuf>,
    /// Writes the scenarios' instances as an export, for `plan` and `replay`
    #[arg(long, value_name = "FILE", conflicts_with = "instances")]
    export_instances: Option<PathBuf>,
    /// Prints one JSON document
    #[arg(long)]
    pub json: bool,
    /// With --json, adds every instance's journal: its inputs, decisions and intents
    #[arg(long, requires = "json")]
    pub journal: bool,
    /// Shows each scenario as a timeline of its steps, inputs, decisions and timers
    #[arg(long, conflicts_with = "json")]
    trace: bool,
    /// Fails a package whose scenarios cover less than this share of its items
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
    /// Writes the coverage of the YAML lines as an lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Writes the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Writes a page with each process in the colours of its coverage, and each scenario's timeline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Accepted for the Python SDK's sake; no database is used
    #[arg(long, value_name = "URL", hide = true)]
    database_url: Option<String>,
}

impl Options {
    /// Those of `all` that `--test` names, in its order.
    pub fn choose(&self, all: &[Arc<Scenario>]) -> Vec<Arc<Scenario>> {
        let mut chosen = if self.tests.is_empty() { all.to_vec() } else { Vec::new() };
        for scenario in self.tests.iter().flat_map(|name| all.iter().filter(|scenario| answers_to(scenario, name))) {
            if !chosen.iter().any(|earlier| Arc::ptr_eq(earlier, scenario)) {
                chosen.push(scenario.clone());
            }
        }
        chosen
    }

    /// A `--test` that matches nothing must not pass for a green run.
    pub fn unmatched(&self, all: &[Arc<Scenario>]) -> Vec<Finding> {
        let scenarios = || all.iter();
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

    /// `packages` is how many run in all.
    pub fn run(&self, analysis: &Analysis, index: usize, mut problems: Vec<Finding>, packages: usize) -> Run {
        let chosen = self.choose(&analysis.packages[index].package.scenarios);
        let resumable = self.instances.as_ref().map(|export| resumable(export, analysis, &chosen)).transpose();
        let resumable = resumable.map_err(|fault| problems.push(*fault)).ok().flatten().unwrap_or_default();
        let mut run = scenario::run_resuming(analysis, index, &chosen, problems, &resumable);
        let reads_journals = self.trace || self.journal || self.html.is_some() || self.export_instances.is_some();
        // With one package the process ends soon enough.
        if !reads_journals && packages > 1 {
            run.forget_passed();
        }
        Run { min_coverage: self.min_coverage, ..run }
    }

    /// Reports are written even if nothing ran, so that those of an earlier run are not taken for this one's.
    pub fn files<'a>(
        &self,
        checked: impl Iterator<Item = &'a Finding>,
        runs: &[Run],
        attempts: &[Attempt],
        places: &Places,
    ) -> Vec<(PathBuf, String)> {
        let junit = self.junit.clone().map(|path| (path, junit::document(checked, runs, attempts, places)));
        let lcov = self.lcov.clone().map(|path| (path, lcov::tracefile(runs, places)));
        // An empty export would pass for a server on which nothing runs.
        let has_run = !runs.is_empty() && !runs.iter().any(Run::is_invalid);
        let lines = || scenario::export(runs).map(|line| format!("{}\n", serde_json::json!(line))).collect();
        let export = self.export_instances.clone().filter(|_| has_run).map(|path| (path, lines()));
        [junit, lcov, export].into_iter().flatten().collect()
    }

    pub fn report<'a>(
        &self,
        checked: impl Iterator<Item = &'a Finding>,
        runs: &'a [Run],
        attempts: &[Attempt],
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
            runs.iter().filter(|run| !run.is_invalid()).map(|run| text::run(run, self.trace, places)).collect();
        text::findings(findings, places) + &results + &text::with_stages(&text::run_summary(runs, errors, ok), attempts)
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
