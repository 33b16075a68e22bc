//! Runs a package's scenarios on the engine, with mocks and a virtual clock.

pub mod coverage;
mod export;
mod mocks;
mod process;
pub mod story;
mod verdict;
mod warnings;
mod work;
pub mod world;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;

pub use coverage::{Counter, Covered, Item, ProcessCoverage, Shortfall};
pub use export::export;
pub use mocks::Mocked;
pub use process::run as play;
pub use verdict::{Failure, Status, Stop, Verdict};
pub use work::{RuleCoverage, TaskTypeCoverage};

use crate::check::Analysis;
use crate::finding::Finding;
use crate::instances::Resumable;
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
    pub rule_coverage: Vec<RuleCoverage>,
    pub task_type_coverage: Vec<TaskTypeCoverage>,
    /// The share of all items, in percent, below which the run fails.
    pub min_coverage: Option<f64>,
    pub duration: Duration,
}

impl Run {
    /// One in which nothing has run.
    pub fn new(package: Arc<Package>, problems: Vec<Finding>) -> Self {
        Self {
            package,
            problems,
            verdicts: Vec::new(),
            coverage: Vec::new(),
            rule_coverage: Vec::new(),
            task_type_coverage: Vec::new(),
            min_coverage: None,
            duration: Duration::ZERO,
        }
    }

    pub fn is_invalid(&self) -> bool {
        self.problems.iter().any(Finding::is_error)
    }

    pub fn has_passed(&self) -> bool {
        !self.is_invalid()
            && self.verdicts.iter().all(|verdict| verdict.status == Status::Passed)
            && self.shortfall().is_none()
    }

    pub fn covered(&self) -> Vec<Covered<'_>> {
        let (processes, rules) =
            (self.coverage.iter().map(ProcessCoverage::covered), self.rule_coverage.iter().map(RuleCoverage::covered));
        processes.chain(rules).chain(self.task_type_coverage.iter().map(TaskTypeCoverage::covered)).collect()
    }

    /// Frees the journals of the scenarios that passed, which only traces and exports read.
    pub fn forget_passed(&mut self) {
        let passed = self.verdicts.par_iter_mut().filter(|verdict| verdict.status == Status::Passed);
        passed.for_each(|verdict| (verdict.instances, verdict.story, verdict.work) = Default::default());
    }

    pub fn shortfall(&self) -> Option<Shortfall> {
        self.min_coverage.and_then(|minimum| Shortfall::of(&self.covered(), minimum))
    }
}

/// Runs `scenarios` of the package with this index, in parallel. Their verdicts keep the order given.
/// `problems` are what the caller has already found wrong with its request.
pub fn run(analysis: &Analysis, package: usize, scenarios: &[Arc<Scenario>], problems: Vec<Finding>) -> Run {
    run_resuming(analysis, package, scenarios, problems, &Resumable::new())
}

/// Like [`run`], with the instances that `given.fromInstance` may name.
pub fn run_resuming(
    analysis: &Analysis,
    package: usize,
    scenarios: &[Arc<Scenario>],
    mut problems: Vec<Finding>,
    resumable: &Resumable,
) -> Run {
    let (started, checked) = (Instant::now(), &analysis.packages[package]);
    problems.extend(
        analysis.findings.iter().chain(analysis.visible(package).flat_map(|checked| &checked.findings)).cloned(),
    );
    let mut run = Run::new(checked.package.clone(), problems);
    let deployment = Deployment::of(analysis, package);
    if !run.is_invalid() {
        run.problems.extend(deployment.unset_variables(scenarios));
    }
    if !run.is_invalid() {
        let shelf = LazyLock::new(|| work::Shelf::of(analysis, package));
        let one = |scenario: &Arc<Scenario>| {
            let started = Instant::now();
            let verdict = match scenario.file.subject {
                Subject::Process => process::run_resuming(&deployment, scenario, resumable),
                Subject::Rule | Subject::TaskType => work::run(&shelf, scenario),
            };
            Verdict { duration: started.elapsed(), ..verdict }
        };
        run.verdicts = scenarios.par_iter().map(one).collect();
        run.problems.extend(warnings::of(&run.verdicts));
        run.rule_coverage = RuleCoverage::all(checked, &run.verdicts);
        run.task_type_coverage = TaskTypeCoverage::all(checked, &run.verdicts);
        let instances = || run.verdicts.iter().flat_map(|verdict| &verdict.instances);
        run.coverage =
            checked.programs.values().map(|compiled| ProcessCoverage::of(&compiled.program, instances())).collect();
    }
    Run { duration: started.elapsed(), ..run }
}
