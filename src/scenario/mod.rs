//! Runs a package's scenarios on the engine, with mocks and a virtual clock.

mod coverage;
mod mocks;
mod process;
pub mod story;
mod verdict;
mod warnings;
pub mod world;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

pub use coverage::{Counter, Covered, Item, ProcessCoverage, Shortfall};
pub use verdict::{Failure, Status, Stop, Verdict};

use crate::check::Analysis;
use crate::finding::Finding;
use crate::model::scenario::Subject;
use crate::package::{Package, Scenario};
use world::Deployment;

/// What came of the scenarios of one package.
#[derive(Debug)]
pub struct Run {
    pub package: Arc<Package>,
    /// The findings of the package and of those that it requires. With an error among them nothing runs.
    pub problems: Vec<Finding>,
    pub verdicts: Vec<Verdict>,
    /// For each of the package's processes, tested or not.
    pub coverage: Vec<ProcessCoverage>,
    /// The share of all items, in percent, below which the run fails.
    pub min_coverage: Option<f64>,
    pub duration: Duration,
}

impl Run {
    pub fn is_invalid(&self) -> bool {
        self.problems.iter().any(Finding::is_error)
    }

    pub fn has_passed(&self) -> bool {
        !self.is_invalid()
            && self.verdicts.iter().all(|verdict| verdict.status == Status::Passed)
            && self.shortfall().is_none()
    }

    pub fn covered(&self) -> Vec<Covered<'_>> {
        self.coverage.iter().map(ProcessCoverage::covered).collect()
    }

    pub fn shortfall(&self) -> Option<Shortfall> {
        self.min_coverage.and_then(|minimum| Shortfall::of(&self.covered(), minimum))
    }
}

/// Runs `scenarios` of the package with this index, in parallel. Their verdicts keep the order given.
/// `problems` are what the caller has already found wrong with its request.
pub fn run(analysis: &Analysis, package: usize, scenarios: &[Arc<Scenario>], mut problems: Vec<Finding>) -> Run {
    let (started, checked) = (Instant::now(), &analysis.packages[package]);
    problems.extend(
        analysis.findings.iter().chain(analysis.visible(package).flat_map(|checked| &checked.findings)).cloned(),
    );
    let mut run = Run {
        package: checked.package.clone(),
        problems,
        verdicts: Vec::new(),
        coverage: Vec::new(),
        min_coverage: None,
        duration: Duration::ZERO,
    };
    let deployment = Deployment::of(analysis, package);
    if !run.is_invalid() {
        run.problems.extend(deployment.unset_variables(scenarios));
    }
    if !run.is_invalid() {
        run.verdicts = scenarios.par_iter().map(|scenario| one(&deployment, scenario)).collect();
        run.problems.extend(warnings::of(&run.verdicts));
        let instances = || run.verdicts.iter().flat_map(|verdict| &verdict.instances);
        run.coverage =
            checked.programs.values().map(|compiled| ProcessCoverage::of(&compiled.program, instances())).collect();
    }
    Run { duration: started.elapsed(), ..run }
}

fn one(deployment: &Deployment, scenario: &Arc<Scenario>) -> Verdict {
    let started = Instant::now();
    let verdict = match scenario.file.subject {
        Subject::Process => process::run(deployment, scenario),
        Subject::Rule | Subject::TaskType => Verdict::new(scenario, Status::Skipped),
    };
    Verdict { duration: started.elapsed(), ..verdict }
}
