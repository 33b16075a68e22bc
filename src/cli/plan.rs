//! `package-sdk plan`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::{Args, ValueEnum};

use super::replay::with_export;
use super::{Outcome, Packages};
use crate::check::{Analysis, Checked};
use crate::finding::{Code, Finding};
use crate::package::{MANIFEST, Package};
use crate::plan::{self, Options};
use crate::report::{Places, json, plan as report, text};
use crate::source::{Disk, Revision, Snapshot};
use crate::time::Instant;

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    packages: Packages,
    /// What is published: a package's folder, a folder of packages, or a git revision
    #[arg(long, value_name = "DIR_OR_GIT_REF")]
    against: PathBuf,
    /// An export of instances, as JSON Lines; without one, every position at which an instance can wait is judged
    #[arg(long, value_name = "FILE")]
    instances: Option<PathBuf>,
    /// When the migration takes place, in RFC 3339 [default: the current time]
    #[arg(long, value_name = "TIME", value_parser = instant)]
    now: Option<Instant>,
    /// How many of the newest instances of each changed process are replayed, from 0 to 200
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u8).range(..=200))]
    replay_limit: u8,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Text,
    /// One JSON document, which for several packages is an array
    Json,
    /// For a comment on a pull request
    Markdown,
}

fn instant(text: &str) -> Result<Instant, &'static str> {
    Instant::parse(text).ok_or("write a time such as 2026-03-02T09:00:00Z")
}

impl Plan {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let (analysis, places) = (self.packages.analyse(&Disk, here), Places::new(here));
        let format = if self.json { Format::Json } else { self.format };
        let outcome = match self.plans(&analysis, here) {
            Ok(plans) => {
                let (ok, exported) = (plans.iter().all(plan::Plan::is_ok), self.instances.is_some());
                match format {
                    Format::Text => Outcome::styled(report::text(&plans, exported, &places), ok),
                    Format::Json => Outcome::json(&json::plans(&plans), ok),
                    Format::Markdown => Outcome::verbatim(report::markdown(&plans, exported, &places), ok),
                }
            }
            Err(fault) => {
                let problems: Vec<_> = analysis.all_findings().cloned().chain(fault.map(|fault| *fault)).collect();
                match format {
                    Format::Text => Outcome::styled(text::findings(&problems, &places), false),
                    Format::Json => Outcome::json(&json::no_plan(&problems, &places), false),
                    Format::Markdown => Outcome::verbatim(report::markdown_failure(&problems, &places), false),
                }
            }
        };
        outcome.leaving(analysis)
    }

    /// The error is what stopped it, unless the analysis has said so already.
    fn plans(&self, analysis: &Analysis, here: &Path) -> Result<Vec<plan::Plan>, Option<Box<Finding>>> {
        let selected: Vec<_> =
            analysis.workspace.selected.iter().map(|&index| &*analysis.packages[index].package).collect();
        let first = selected.first().ok_or(None)?;
        let (old, folders) = match Disk.resolve(&here.join(&self.against)).filter(|path| path.is_dir()) {
            Some(folder) => self.in_folder(&folder, &selected, here),
            None => self.in_revision(&first.folder, analysis, &selected, here),
        }
        .map_err(|why| {
            let message = format!("cannot plan against `{}`: {why}", self.against.display());
            Some(Box::new(Finding::new(Code::PublishedUnavailable, None, message)))
        })?;
        let at =
            |folder: &Option<PathBuf>| old.packages.iter().find(|old| Some(&old.package.folder) == folder.as_ref());
        let published: Vec<Option<&Checked>> = folders.iter().map(at).collect();
        let now = self.now.or_else(|| Instant::new(SystemTime::now().into())).ok_or(None)?;
        let plan =
            |export| plan::plan(analysis, &published, export, Options { now, replay_limit: self.replay_limit.into() });
        match &self.instances {
            Some(path) => with_export(path, |export| plan(Some(export))).map_err(Some),
            None => plan(None).map_err(|_| None),
        }
    }

    /// The published packages, and the folder of each selected one that is among them.
    fn in_folder(
        &self,
        folder: &Path,
        selected: &[&Package],
        here: &Path,
    ) -> Result<(Analysis, Vec<Option<PathBuf>>), String> {
        let find = |package: &&Package| {
            let itself = (selected.len() == 1 || folder.ends_with(&*package.key)).then(|| folder.to_owned());
            let mirrored = package.folder.strip_prefix(here).ok().filter(|inner| inner.iter().next().is_some());
            let inner =
                [Some(Path::new(&*package.key)), mirrored].into_iter().flatten().map(|inner| folder.join(inner));
            itself.into_iter().chain(inner).find_map(|candidate| package_at(&Disk, &candidate))
        };
        let folders: Vec<_> = selected.iter().map(find).collect();
        if folders.iter().all(Option::is_none) {
            return Err(format!("it has no `{MANIFEST}`, and no folder named after a selected package"));
        }
        Ok((self.published(&Disk, folders.iter().flatten().cloned().collect(), here), folders))
    }

    fn in_revision(
        &self,
        inside: &Path,
        analysis: &Analysis,
        selected: &[&Package],
        here: &Path,
    ) -> Result<(Analysis, Vec<Option<PathBuf>>), String> {
        let revision = Revision::open(inside, &self.against.to_string_lossy())
            .map_err(|error| format!("there is no such folder, and {error}"))?;
        if let Some(stranger) = selected.iter().find(|package| !package.folder.starts_with(&revision.root)) {
            return Err(format!(
                "the package `{}` is outside the repository at `{}`",
                stranger.key,
                revision.root.display()
            ));
        }
        // Required packages are named too, because an installation may keep them where no search would look.
        let all = selected.iter().copied().chain(analysis.workspace.packages.iter().map(|package| &**package));
        let paths = all.filter_map(|package| package_at(&revision, &package.folder)).collect();
        let folders = selected.iter().map(|package| package_at(&revision, &package.folder)).collect();
        Ok((self.published(&revision, paths, here), folders))
    }

    fn published(&self, snapshot: &dyn Snapshot, paths: Vec<PathBuf>, here: &Path) -> Analysis {
        Packages { paths, package: Vec::new(), install: None, ..self.packages.clone() }.analyse(snapshot, here)
    }
}

fn package_at(snapshot: &dyn Snapshot, folder: &Path) -> Option<PathBuf> {
    snapshot.resolve(&folder.join(MANIFEST)).and_then(|_| snapshot.resolve(folder))
}
