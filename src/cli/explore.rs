//! `package-sdk explore`.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Outcome, Packages};
use crate::check::Analysis;
use crate::explore::{self, Exploration, Options, Written};
use crate::finding::{Code, Finding, Severity};
use crate::report::{self, Places};
use crate::source::{Disk, Snapshot};

#[derive(clap::Args)]
pub struct Explore {
    #[command(flatten)]
    packages: Packages,
    /// Explores only the process with this key
    #[arg(long, value_name = "KEY")]
    process: Option<String>,
    /// How many inputs the search of each process may feed the engine
    #[arg(long, value_name = "INPUTS", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// Another number takes other random paths; the same seed and budget give the same result
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Saves scenarios that raise the coverage in tests/generated/
    #[arg(long)]
    write: bool,
    /// Prints one JSON document
    #[arg(long)]
    json: bool,
}

impl Explore {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let (analysis, places) = (self.packages.analyse(&Disk, here), Places::new(here));
        let mut problems = explore::obstacles(&analysis);
        problems.extend(self.unknown_process(&analysis).filter(|_| problems.is_empty()));
        let mut explorations = if problems.is_empty() { self.explore(&analysis) } else { Vec::new() };
        for exploration in &mut explorations {
            if let Some(Err(error)) = exploration.suite.as_ref().map(|suite| save(&exploration.package.folder, suite)) {
                exploration.problems.push(Finding::new(Code::UnreadableFile, None, error.to_string()));
                exploration.suite = None;
            }
        }
        let ok = problems.is_empty() && explorations.iter().all(Exploration::is_ok);
        let outcome = match self.json {
            true => Outcome::json(&report::explore::json(&problems, &explorations, ok, &places), ok),
            false => Outcome::styled(report::explore::text(&problems, &explorations, ok, &places), ok),
        };
        outcome.leaving((analysis, explorations))
    }

    fn explore(&self, analysis: &Analysis) -> Vec<Exploration> {
        // It draws on standard error, and only if that is a terminal.
        let style = ProgressStyle::with_template("exploring {msg} {bar:24} {pos}/{len} inputs");
        let bar = ProgressBar::new(self.budget.into()).with_style(style.expect("the template is well-formed"));
        let progress = |process: &str, spent: usize| {
            bar.set_message(process.to_owned());
            bar.set_position(u64::min(spent as u64, self.budget.into()));
        };
        let (process, budget) = (self.process.as_deref(), self.budget as usize);
        let explore = |index| {
            let writes = self.write && analysis.workspace.editable().any(|editable| editable == index);
            explore::explore(
                analysis,
                index,
                &Disk,
                &Options { process, budget, seed: self.seed, writes, progress: &progress },
            )
        };
        let mut selected = analysis.workspace.selected.clone();
        selected.retain(|&index| process.is_none_or(|key| analysis.packages[index].programs.contains_key(key)));
        selected.sort();
        let explorations = selected.into_iter().map(explore).collect();
        bar.finish_and_clear();
        explorations
    }

    /// A `--process` that names nothing must not pass for a clean search.
    fn unknown_process(&self, analysis: &Analysis) -> Option<Finding> {
        let known = analysis.workspace.selected.iter().flat_map(|&index| analysis.packages[index].programs.keys());
        let key = self.process.as_deref().filter(|key| known.clone().all(|other| **other != **key))?;
        let finding = Finding::new(Code::UnknownProcess, None, format!("there is no process `{key}`"));
        Some(finding.severity(Severity::Error).suggest(key, known.map(|key| &**key), |_| None))
    }
}

/// It touches no file that has changed since it was read, and removes the old ones only once the new ones are there.
fn save(folder: &Path, suite: &Written) -> io::Result<()> {
    let placed = |path: &Path, error| io::Error::other(format!("`{}` cannot be written: {error}", path.display()));
    let is_inside = |path: &Path| Disk::locate(path).starts_with(folder);
    for scenario in &suite.scenarios {
        let path = folder.join(&scenario.path);
        let written = match suite.replaced.iter().find(|file| file.path() == path) {
            _ if !is_inside(&path) => Err(io::Error::other("a link leads it out of the package")),
            Some(file) if file.text().lines().eq(scenario.text.lines()) => Ok(()),
            Some(file) => Disk::replace(file, &scenario.text),
            None => fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| OpenOptions::new().write(true).create_new(true).open(&path))
                .and_then(|mut file| file.write_all(scenario.text.as_bytes())),
        };
        written.map_err(|error| placed(&path, error))?;
    }
    for file in suite
        .removed(folder)
        .filter(|file| is_inside(file.path()) && Disk.read(file.path()).is_ok_and(|now| now == **file))
    {
        fs::remove_file(file.path()).map_err(|error| placed(file.path(), error))?;
    }
    Ok(())
}
