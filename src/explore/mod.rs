//! Searches the states of a package's processes for failures, stalls and broken invariants, and writes scenarios.
//!
//! It is one more host of the scenario world. `values` works out what the outside may send, `offers` and `moves` what
//! it may do, `search` tries that, `symptom` judges each position, and `shrink` and `script` make a scenario of a path.

mod cast;
mod channel;
mod diagnosis;
mod dice;
mod fingerprint;
mod generated;
mod invariants;
mod layout;
mod moves;
mod nearness;
mod offers;
mod script;
mod search;
mod seeds;
mod shrink;
mod stall;
mod subject;
mod suite;
mod sweep;
mod symptom;
mod unreached;
mod values;
mod variants;
mod view;

use std::path::Path;
use std::sync::Arc;

pub use script::Script;
pub use symptom::Cause;

use crate::check::lint::allow;
use crate::check::{Analysis, Checked};
use crate::finding::{self, Finding};
use crate::model::scenario::{ProcessScenario, Subject as Tested};
use crate::package::{Package, Scenario};
use crate::program::Program;
use crate::scenario::world::{Deployment, Instance};
use crate::scenario::{self, ProcessCoverage};
use crate::shape::{Decode, Name};
use crate::source::{File, Snapshot};
use generated::Names;
use moves::Here;
use search::Search;
use subject::{Subject, family};
use suite::Suite;
use symptom::{Judge, Kind, Symptom};

pub struct Options<'a> {
    /// The key of the only process to explore.
    pub process: Option<&'a str>,
    /// The inputs that the search of one process may feed the engine.
    pub budget: usize,
    pub seed: u64,
    /// Whether to make the scenarios that raise coverage.
    pub writes: bool,
    /// Told, again and again, which process is searched and how much of its budget is spent.
    pub progress: &'a dyn Fn(&str, usize),
}

/// What came of exploring one package.
pub struct Exploration {
    pub package: Arc<Package>,
    /// What kept the search from starting.
    pub problems: Vec<Finding>,
    /// In reading order, like the next.
    pub discoveries: Vec<Discovery>,
    /// The failures that are no fault of the process.
    pub accepted: Vec<(Cause, Discovery)>,
    pub searches: Vec<Effort>,
    /// What the searches and the package's scenarios have reached, for each process that was explored.
    pub reached: Vec<ProcessCoverage>,
    pub suite: Option<Written>,
}

pub struct Discovery {
    pub process: Name,
    pub finding: Finding,
    pub scenario: Option<Script>,
}

/// How far the search of one process got.
pub struct Effort {
    /// The process, and then those that it calls.
    pub processes: Vec<Name>,
    pub inputs: usize,
    pub states: usize,
    /// Whether it saw every state that its values lead to.
    pub is_exhaustive: bool,
    /// What it could not do.
    pub limits: Vec<String>,
}

/// The new contents of `tests/generated`.
#[derive(Default)]
pub struct Written {
    pub scenarios: Vec<Script>,
    /// The files of an earlier run that these take the place of.
    pub replaced: Vec<Arc<File>>,
    /// By these and the package's own scenarios together.
    pub coverage: Vec<ProcessCoverage>,
}

impl Written {
    /// The replaced files whose names no new one has. `folder` is that of the package.
    pub fn removed(&self, folder: &Path) -> impl Iterator<Item = &Arc<File>> {
        self.replaced.iter().filter(|file| self.scenarios.iter().all(|it| folder.join(&it.path) != file.path()))
    }
}

impl Exploration {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.problems.iter().chain(self.discoveries.iter().map(|discovery| &discovery.finding))
    }

    pub fn is_ok(&self) -> bool {
        !self.findings().any(Finding::is_error)
    }
}

/// The errors that keep packages from being explored. Those in written scenarios do not: they are written anew.
pub fn obstacles(analysis: &Analysis) -> Vec<Finding> {
    let scenarios = analysis.packages.iter().flat_map(|checked| &checked.package.scenarios);
    let own: Vec<_> =
        scenarios.filter(|it| generated::is_untouched(it)).map(|it| it.source.document.file().path()).collect();
    let is_stale = |finding: &Finding| finding.span.as_ref().is_some_and(|span| own.contains(&span.file.path()));
    analysis.all_findings().filter(|finding| finding.is_error() && !is_stale(finding)).cloned().collect()
}

/// Explores the package with this index, in an analysis that has no [`obstacles`].
pub fn explore(analysis: &Analysis, package: usize, snapshot: &dyn Snapshot, options: &Options) -> Exploration {
    let (checked, deployment) = (&analysis.packages[package], Deployment::of(analysis, package));
    let (discoveries, accepted, searches, reached, suite) = Default::default();
    let problems = deployment.unset_variables(&[]);
    let mut exploration =
        Exploration { package: checked.package.clone(), problems, discoveries, accepted, searches, reached, suite };
    let invariants = invariants::read(snapshot, checked, &mut exploration.problems);
    if !exploration.is_ok() {
        return exploration;
    }
    let roots = roots(&deployment, options.process);
    let (replaced, kept) = sort_scenarios(checked, &roots, options);
    let mut tested: Vec<_> = kept.iter().flat_map(|scenario| scenario::play(&deployment, scenario).instances).collect();
    let (mut names, mut visited) = (Names::new(snapshot, &checked.package, &replaced), tested.clone());
    let (mut suite, mut known) = (Written { replaced, ..Written::default() }, Vec::new());
    for root in &roots {
        // What was written earlier is no seed, so that a second run finds what the first did.
        let is_seed = |it: &&Arc<Scenario>| {
            it.file.object().is_some_and(|key| key.value == root.key) && !generated::is_untouched(it)
        };
        let seeds: Vec<_> = kept.iter().filter(is_seed).collect();
        let plans: Vec<_> = seeds.iter().map(|seed| ProcessScenario::decode(seed.source.root())).collect();
        let subject = Subject::new(&deployment, root, &invariants, &plans);
        let mut search = Search::new(&subject, options.seed);
        for (seed, plan) in seeds.iter().zip(&plans) {
            search.sow(&subject.follow(&search.origin, plan, &seed.file.mocks));
        }
        let is_swept = search.run(options.budget, &|spent| (options.progress)(&root.key, spent));
        exploration.searches.push(subject.effort(is_swept, search.states.len()));
        for (symptom, witness) in &search.witnesses {
            // Two processes may call the same one.
            if !known.contains(symptom) && exploration.report(&mut search.judge, symptom, witness).is_some() {
                known.push(symptom.clone());
            }
        }
        visited.extend(search.corpus.iter().flat_map(|position| position.world.instances.iter().cloned()));
        if options.writes {
            for (script, instances) in
                Suite::new(&mut search.judge, &tested).write(&search.corpus, &mut |it| names.claim(it))
            {
                suite.scenarios.push(Script { text: generated::stamped(&script.text), ..script });
                tested.extend(instances);
            }
        }
    }
    exploration.reached = exploration.coverage(checked, &visited);
    exploration.suite = options.writes.then(|| Written { coverage: exploration.coverage(checked, &tested), ..suite });
    exploration.conclude(&deployment, options);
    exploration
}

/// The processes to start. One whose start event gives it no data is explored through those that call it.
fn roots<'a>(deployment: &Deployment<'a>, only: Option<&str>) -> Vec<&'a Arc<Program>> {
    let programs = || deployment.checked.programs.values().map(|compiled| &compiled.program);
    let calls = |caller: &Arc<Program>, key: &str| family(deployment, caller).iter().any(|it| *it.key == *key);
    let is_child = |program: &Arc<Program>| {
        program.spec.start.set.is_empty()
            && programs().any(|other| calls(other, &program.key) && !calls(program, &other.key))
    };
    let is_wanted = |root: &Arc<Program>| match only.and_then(|key| deployment.program(key)) {
        Some(wanted) if is_child(wanted) => calls(root, &wanted.key),
        _ => only.is_none_or(|key| *root.key == *key),
    };
    programs().filter(|program| !is_child(program) && is_wanted(program)).collect()
}

/// The written files that this run replaces, and the process scenarios that stay.
fn sort_scenarios(
    checked: &Checked,
    roots: &[&Arc<Program>],
    options: &Options,
) -> (Vec<Arc<File>>, Vec<Arc<Scenario>>) {
    let scenarios = checked.package.scenarios.iter().filter(|scenario| scenario.file.subject == Tested::Process);
    let (replaced, kept): (Vec<_>, Vec<_>) = scenarios.cloned().partition(|scenario| {
        let is_explored = |root: &&Arc<Program>| scenario.file.object().is_some_and(|key| key.value == root.key);
        generated::is_untouched(scenario) && (options.process.is_none() || roots.iter().any(is_explored))
    });
    (replaced.iter().map(|scenario| scenario.source.document.file().clone()).collect(), kept)
}

impl Exploration {
    /// `None` if no scenario shows the symptom when it is run from its text.
    fn report<'a>(&mut self, judge: &mut Judge<'_, 'a>, symptom: &Symptom, witness: &Here<'a>) -> Option<()> {
        let (subject, mut instance) = (judge.subject, 0);
        let title = diagnosis::title(judge, symptom, subject.deployment.program(&symptom.process)?);
        let mut shows = |position: &Here<'a>| {
            let found =
                judge.examine(position, &|other| other == symptom).into_iter().find(|(other, _)| other == symptom);
            found.map(|(_, index)| instance = index).is_some()
        };
        let shrunk = subject.shrink(witness, &mut shows);
        let path = format!("tests/{}", script::stem(&title));
        let Some((script, end)) = subject.script(&shrunk, &path, &title, &mut shows) else {
            let effort = self.searches.last_mut()?;
            effort.limits.push(format!("it saw that {title}, but no scenario shows that again"));
            return None;
        };
        let finding = diagnosis::finding(judge, symptom, &end, instance)?;
        let discovery = Discovery { process: symptom.process.clone(), finding, scenario: Some(script) };
        match symptom.kind {
            Kind::Fails(cause, _) if cause != Cause::Fault => self.accepted.push((cause, discovery)),
            _ => self.discoveries.push(discovery),
        }
        Some(())
    }

    fn coverage(&self, checked: &Checked, instances: &[Instance]) -> Vec<ProcessCoverage> {
        let explored =
            checked.programs.iter().filter(|(key, _)| self.searches.iter().any(|it| it.processes.contains(key)));
        explored.map(|(_, compiled)| ProcessCoverage::of(&compiled.program, instances.iter())).collect()
    }

    fn conclude(&mut self, deployment: &Deployment, options: &Options) {
        for coverage in &self.reached {
            let process = &coverage.program.key;
            let mut searches = self.searches.iter().filter(|effort| effort.processes.contains(process));
            // A caller that was left out might reach more.
            let has_all_callers = options.process.is_none()
                || (deployment.checked.programs.values())
                    .all(|it| it.program.outline.called_processes().all(|key| key != &**process));
            if has_all_callers && searches.all(|effort| effort.is_exhaustive) {
                let findings = unreached::findings(coverage).into_iter();
                self.discoveries.extend(findings.map(|finding| Discovery {
                    process: process.clone(),
                    finding,
                    scenario: None,
                }));
            }
        }
        let mut findings: Vec<_> = self.discoveries.iter().map(|discovery| discovery.finding.clone()).collect();
        allow::filter(&mut findings);
        finding::sort(&mut findings);
        let rank = |discovery: &Discovery| findings.iter().position(|finding| *finding == discovery.finding);
        self.discoveries.retain(|discovery| rank(discovery).is_some());
        self.discoveries.sort_by_key(rank);
    }
}
