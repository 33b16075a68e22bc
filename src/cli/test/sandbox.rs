//! `package-sdk sandbox`. It never runs a package's own code.

use std::path::Path;

use clap::Args;
use rayon::prelude::*;

use super::options::Options;
use crate::check::analyse;
use crate::cli::{Outcome, Packages};
use crate::finding::Finding;
use crate::graph;
use crate::json::Json;
use crate::report::{Places, json, text};
use crate::scenario::Run;
use crate::source::Disk;

#[derive(Args)]
pub struct Sandbox {
    #[command(flatten)]
    pub(in crate::cli) packages: Packages,
    #[command(flatten)]
    options: Options,
    /// Runs again whenever a file changes
    #[arg(long)]
    pub(in crate::cli) watch: bool,
}

impl Sandbox {
    /// Loads, checks and runs each package on its own.
    pub(in crate::cli) fn sandbox(&self, here: &Path) -> Outcome {
        let (options, places) = (&self.options, Places::new(here));
        let mut workspace = self.packages.load(&Disk, here);
        let files = |checked: &[Finding], runs: &[Run]| {
            let page = |path| (path, graph::page(&self.packages.analyse(&Disk, here), runs, &places));
            [options.files(checked.iter(), runs, &[], &places), Vec::from_iter(options.html.clone().map(page))].concat()
        };
        if !workspace.findings.is_empty() {
            let outcome = match options.json {
                true => Outcome::json(&json::no_run(&workspace.findings, &places), false),
                false => Outcome::styled(text::findings(&workspace.findings, &places), false),
            };
            return Outcome { status: 2, files: files(&workspace.findings, &[]), ..outcome };
        }
        // Of `./packages`, only those with scenarios are taken.
        if !super::names_packages(&self.packages) {
            let packages = &workspace.packages;
            workspace
                .selected
                .retain(|&index| here.starts_with(&packages[index].folder) || !packages[index].scenarios.is_empty());
        }
        let packages = workspace.selected.len();
        let alone = |workspace| {
            let analysis = analyse(workspace);
            let index = analysis.workspace.selected[0];
            options.run(&analysis, index, options.unmatched(&analysis.packages[index].package.scenarios), packages)
        };
        let runs: Vec<_> = match workspace.selected[..] {
            [only] if workspace.visible(only).count() == workspace.packages.len() => vec![alone(workspace)],
            _ => workspace.selected.par_iter().map(|&index| alone(workspace.only(index))).collect(),
        };
        let ok = runs.iter().all(Run::has_passed);
        let outcome = match &runs[..] {
            _ if !options.json => Outcome::styled(options.report(std::iter::empty(), &runs, &[], ok, &places), ok),
            [only] => Outcome::json(&json::run(only, options.journal), ok),
            _ => Outcome::json(&runs.iter().map(|run| json::run(run, options.journal)).collect::<Json>(), ok),
        };
        Outcome { files: files(&[], &runs), ..outcome }.leaving(runs)
    }
}
