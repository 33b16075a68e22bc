//! `package-sdk test`: the check, the package's own code, and the scenarios.

mod options;
mod resume;
mod sandbox;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use rayon::prelude::*;
pub use sandbox::Sandbox;

use super::server::{Connection, Server};
use super::{Outcome, Packages, note};
use crate::check::Analysis;
use crate::graph;
use crate::json::Json;
use crate::package::{Package, Scenario};
use crate::remote::api::Fault;
use crate::remote::programs::{Attempt, Stage};
use crate::report::{Places, json, printable};
use crate::scenario::Run;
use crate::shape::Dialect;
use crate::source::Disk;
use crate::suggest::count;
use options::Options;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("local").multiple(true).conflicts_with("server")
    .args(["journal", "trace", "html", "instances", "export_instances"]))]
pub struct Test {
    #[command(flatten)]
    pub(super) packages: Packages,
    #[command(flatten)]
    options: Options,
    /// Runs none of the package's own code: neither skill-sdk nor pytest is started
    #[arg(long)]
    skip_integration: bool,
    #[command(flatten)]
    server: Server,
    /// Runs again whenever a file changes
    #[arg(long)]
    pub(super) watch: bool,
}

impl Test {
    /// Checks the packages together. If there is no error, the other stages run whatever becomes of each.
    pub(super) fn test(&self, here: &Path) -> Outcome {
        let (started, options, places) = (Instant::now(), &self.options, Places::new(here));
        let (mut analysis, connection) =
            (self.packages.analyse(&Disk, here), self.server.connect(&self.packages, here));
        let mut ordered = analysis.workspace.selected.clone();
        ordered.sort();
        if !analysis.has_errors() {
            let runnable = |&index: &usize| runnable(&analysis.packages[index].package, connection.is_some());
            let unmatched = options.unmatched(&ordered.iter().flat_map(runnable).collect::<Vec<_>>());
            analysis.findings.extend(unmatched);
        }
        let (checking, tested) = (started.elapsed(), if analysis.has_errors() { &[][..] } else { &ordered });
        let attempts = self.code_stages(&analysis, tested);
        let started = Instant::now();
        let (runs, answers): (Vec<_>, Vec<_>) = match &connection {
            None => {
                tested.par_iter().map(|&index| (options.run(&analysis, index, Vec::new(), tested.len()), None)).unzip()
            }
            Some(connection) => (tested.iter().map(|&index| self.on_server(connection, &analysis, index)))
                .map(|(run, answer)| (run, Some(answer)))
                .unzip(),
        };
        let running = started.elapsed();
        let ok =
            !analysis.has_errors() && attempts.iter().all(|it| it.ending.is_ok()) && runs.iter().all(Run::has_passed);
        let outcome = if options.json {
            let report =
                |(run, answer): (&Run, Option<_>)| answer.unwrap_or_else(|| Ok(json::run(run, options.journal)));
            let is_named = names_packages(&self.packages) && self.packages.install.is_none();
            let stages = json::Stages {
                analysis: &analysis,
                selected: if is_named { &analysis.workspace.selected } else { &ordered },
                attempts: &attempts,
                runs: &runs,
                reports: runs.iter().zip(answers).map(report).collect(),
                is_on_server: connection.is_some(),
                checking,
                running,
            };
            Outcome::json(&json::test(stages, ok, &places), ok)
        } else {
            Outcome::styled(options.report(analysis.all_findings(), &runs, &attempts, ok, &places), ok)
        };
        let mut files = options.files(analysis.all_findings(), &runs, &attempts, &places);
        files.extend(options.html.clone().map(|path| (path, graph::page(&analysis, &runs, &places))));
        Outcome { files, ..outcome }.leaving((analysis, runs))
    }

    /// One program at a time: the tests of two packages may want the same port or file.
    fn code_stages(&self, analysis: &Analysis, tested: &[usize]) -> Vec<Attempt> {
        let attempt = |stage: Stage, package: &Package| match self.skip_integration {
            true => stage.skip(package, "`--skip-integration` is given"),
            false => stage.run(package),
        };
        let packages = || tested.iter().map(|&index| &analysis.packages[index].package);
        Stage::ALL.iter().flat_map(|&stage| packages().map(move |package| attempt(stage, package))).collect()
    }

    /// The run, and the server's own report of it or why there is none.
    fn on_server(
        &self,
        connection: &Result<Connection, Fault>,
        analysis: &Analysis,
        index: usize,
    ) -> (Run, Result<Json, String>) {
        let (checked, options) = (&analysis.packages[index], &self.options);
        let (package, runnable) = (&checked.package, runnable(&checked.package, true));
        let chosen = options.choose(&runnable);
        if let extended @ 1.. = options.choose(&package.scenarios).len() - chosen.len() {
            let (scenarios, key) = (count(extended, "extended scenario"), printable(&package.key));
            note(format_args!("note: a server runs only `*.test.yaml`, which leaves out {scenarios} of `{key}`"));
        }
        let ask = || {
            let connection = connection.as_ref().map_err(Fault::clone)?;
            let named = (!options.tests.is_empty()).then_some(&chosen[..]);
            let answer = connection.client.test(connection.upload(package)?, named)?;
            Ok((answer.run(analysis, index)?, answer.document))
        };
        match ask() {
            Ok((run, report)) => (Run { min_coverage: options.min_coverage, ..run }, Ok(report)),
            Err::<_, Fault>(fault) => (Run::new(package.clone(), fault.findings(checked)), Err(fault.to_string())),
        }
    }
}

/// A server knows nothing of extended scenarios.
fn runnable(package: &Package, is_on_server: bool) -> Vec<Arc<Scenario>> {
    package.scenarios.iter().filter(|scenario| !is_on_server || scenario.dialect == Dialect::Plain).cloned().collect()
}

fn names_packages(packages: &Packages) -> bool {
    !packages.paths.is_empty() || !packages.package.is_empty() || packages.install.is_some()
}
