//! `package-sdk plan`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::{Args, ValueEnum};

use super::replay::with_export;
use super::server::{Connection, Server};
use super::{Outcome, Packages, note};
use crate::check::{Analysis, Checked};
use crate::finding::{Code, Finding, Severity};
use crate::json::Json;
use crate::package::{MANIFEST, Package};
use crate::plan::{self, Options};
use crate::remote::api::{Answer, CorePlan, Fault, PlanRequest, findings};
use crate::report::plan::{Page, markdown_failure};
use crate::report::{Places, json, text};
use crate::source::{Disk, Revision, Snapshot};
use crate::suggest::listing;
use crate::time::Instant;

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    packages: Packages,
    /// What is published: a package's folder, a folder of packages, or a git revision
    #[arg(long, value_name = "DIR_OR_GIT_REF", required_unless_present_any = ["server", "out"])]
    #[arg(conflicts_with_all = ["server", "workspace", "overwrite_console"])]
    against: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
    /// With --server, plans to replace the fields that were edited in the console
    #[arg(long)]
    overwrite_console: bool,
    /// Only the Python SDK writes a plan that can be applied
    #[arg(long, value_name = "FILE", hide = true)]
    out: Option<PathBuf>,
    /// An export of instances, as JSON Lines; without one, every position at which an instance can wait is judged
    #[arg(long, value_name = "FILE", conflicts_with = "server")]
    instances: Option<PathBuf>,
    /// When the migration takes place, in RFC 3339 [default: the current time]
    #[arg(long, value_name = "TIME", value_parser = instant, conflicts_with = "server")]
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

/// The error is what stopped it, beyond what the analysis has said already.
type Planned<T> = Result<T, Vec<Finding>>;

fn instant(text: &str) -> Result<Instant, &'static str> {
    Instant::parse(text).ok_or("write a time such as 2026-03-02T09:00:00Z")
}

impl Plan {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        if self.out.is_some() {
            note(
                "error: this tool writes no plan that can be applied: run `plan --out` and `apply` with the Python SDK",
            );
            return Outcome { status: 2, ..Outcome::verbatim(String::new(), false) };
        }
        let (mut analysis, places) = (self.packages.analyse(&Disk, here), Places::new(here));
        let planned = match (&self.against, self.server.connect(&self.packages, here)) {
            _ if analysis.workspace.selected.is_empty() && analysis.has_errors() => Err(Vec::new()),
            (_, Some(connection)) => self.on_server(&analysis, connection, &places),
            (against, None) => {
                let plans = self.plans(&mut analysis, against.as_deref().expect("one of the two is required"), here);
                plans.map(|plans| {
                    self.show(Page::of(&plans, self.instances.is_some(), &places), || json::plans(&plans), &places)
                })
            }
        };
        let outcome = planned.unwrap_or_else(|faults| {
            let problems: Vec<_> = analysis.all_findings().cloned().chain(faults).collect();
            match self.format() {
                Format::Text => Outcome::styled(text::findings(&problems, &places), false),
                Format::Json => Outcome::json(&json::no_plan(&problems, &places), false),
                Format::Markdown => Outcome::verbatim(markdown_failure(&problems, &places), false),
            }
        });
        outcome.leaving(analysis)
    }

    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    fn show(&self, page: Page, document: impl FnOnce() -> Json, places: &Places) -> Outcome {
        match self.format() {
            Format::Text => Outcome::styled(page.text(places), page.is_ok()),
            Format::Json => Outcome::json(&document(), page.is_ok()),
            Format::Markdown => Outcome::verbatim(page.markdown(places), page.is_ok()),
        }
    }

    /// A package with an error is not sent: a server locks the keys that it plans.
    fn on_server(
        &self,
        analysis: &Analysis,
        connection: Result<Connection, Fault>,
        places: &Places,
    ) -> Planned<Outcome> {
        let connection = connection.map_err(|fault| vec![fault.finding()])?;
        if analysis.has_errors() {
            return Err(Vec::new());
        }
        let selected: Vec<_> = analysis.workspace.selected.iter().map(|&index| &analysis.packages[index]).collect();
        let answers: Vec<_> = selected.iter().map(|checked| self.ask(&connection, checked)).collect::<Planned<_>>()?;
        let (mut problems, mut plans): (Vec<_>, _) = (analysis.all_findings().cloned().collect(), Vec::new());
        for (checked, Answer { content, .. }) in selected.iter().zip(&answers) {
            problems.extend(findings(&content.problems, checked));
            plans.push((&*checked.package, content));
        }
        let document = || match &answers[..] {
            [only] => only.document.clone(),
            all => all.iter().map(|answer| answer.document.clone()).collect(),
        };
        Ok(self.show(Page::of_server(&plans, &problems), document, places))
    }

    fn ask(&self, connection: &Connection, checked: &Checked) -> Planned<Answer<CorePlan>> {
        let upload = connection.upload(&checked.package).map_err(|fault| fault.findings(checked))?;
        if !upload.unset.is_empty() {
            let (key, names) = (&checked.package.key, listing(upload.unset.iter().map(String::as_str)));
            let finding = Finding::new(
                Code::UnresolvedInstallVariable,
                None,
                format!("a server's plan of `{key}` needs a value for {names}"),
            );
            return Err(vec![finding.hint("set it in the environment, or in the file given by `--env`")]);
        }
        let request = PlanRequest { replay_limit: self.replay_limit, overwrite_console: self.overwrite_console };
        connection.client.plan(upload, request).map_err(|fault| fault.findings(checked))
    }

    fn plans(&self, analysis: &mut Analysis, against: &Path, here: &Path) -> Planned<Vec<plan::Plan>> {
        let folder = Disk.resolve(&here.join(against)).filter(|path| path.is_dir());
        if folder.is_none() {
            leave_out_git_sources(analysis);
        }
        let analysis = &*analysis;
        let selected: Vec<_> =
            analysis.workspace.selected.iter().map(|&index| &*analysis.packages[index].package).collect();
        let Some(first) = selected.first() else {
            return if analysis.all_findings().next().is_some() { Err(Vec::new()) } else { Ok(Vec::new()) };
        };
        let (old, folders) = match folder {
            Some(folder) => self.in_folder(&folder, &selected, here),
            None => self.in_revision(against, &first.folder, analysis, &selected, here),
        }
        .map_err(|why| {
            let message = format!("cannot plan against `{}`: {why}", against.display());
            vec![Finding::new(Code::PublishedUnavailable, None, message)]
        })?;
        let at =
            |folder: &Option<PathBuf>| old.packages.iter().find(|old| Some(&old.package.folder) == folder.as_ref());
        let published: Vec<Option<&Checked>> = folders.iter().map(at).collect();
        let now = self.now.or_else(|| Instant::new(SystemTime::now().into())).ok_or_else(Vec::new)?;
        let plan =
            |export| plan::plan(analysis, &published, export, Options { now, replay_limit: self.replay_limit.into() });
        match &self.instances {
            Some(path) => with_export(path, |export| plan(Some(export))).map_err(|fault| vec![*fault]),
            None => plan(None).map_err(|_| Vec::new()),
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
        against: &Path,
        inside: &Path,
        analysis: &Analysis,
        selected: &[&Package],
        here: &Path,
    ) -> Result<(Analysis, Vec<Option<PathBuf>>), String> {
        let revision = Revision::open(inside, &against.to_string_lossy())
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
        self.packages.of(paths).analyse(snapshot, here)
    }
}

/// A revision of this repository does not hold them.
fn leave_out_git_sources(analysis: &mut Analysis) {
    let own: Vec<_> = analysis.workspace.editable().collect();
    for index in std::mem::replace(&mut analysis.workspace.selected, own.clone()) {
        if !own.contains(&index) {
            let message =
                format!("`{}` comes from a git source, and is not planned", analysis.packages[index].package.key);
            let finding = Finding::new(Code::PublishedUnavailable, None, message).severity(Severity::Warning);
            analysis.findings.push(finding.hint("plan it against a folder that holds its published version"));
        }
    }
}

fn package_at(snapshot: &dyn Snapshot, folder: &Path) -> Option<PathBuf> {
    snapshot.resolve(&folder.join(MANIFEST)).and_then(|_| snapshot.resolve(folder))
}
