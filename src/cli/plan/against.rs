//! `plan --against`: finding what is published, in a folder or a git revision, and planning against it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Plan, Planned};
use crate::check::{Analysis, Checked};
use crate::cli::replay::with_export;
use crate::finding::{Code, Finding, Severity};
use crate::package::{MANIFEST, Package};
use crate::plan::{self, Options};
use crate::source::{Disk, Revision, Snapshot};
use crate::time::Instant;

impl Plan {
    pub(super) fn plans(&self, analysis: &mut Analysis, against: &Path, here: &Path) -> Planned<Vec<plan::Plan>> {
        let folder = Disk.resolve(&here.join(against)).filter(|path| path.is_dir());
        if folder.is_none() {
            leave_out_git_sources(analysis);
        }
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
        analysis.findings.extend(unread(&old));
        let analysis = &*analysis;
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

/// What such a file defines would otherwise pass for new without a word.
fn unread(published: &Analysis) -> impl Iterator<Item = Finding> {
    let faults = published.all_findings().filter(|it| matches!(it.code, Code::UnreadableFile | Code::InvalidYaml));
    faults.filter(|fault| fault.is_error()).filter_map(|fault| {
        let name = fault.span.as_ref()?.file.path().file_name()?.display();
        let message = format!("the published `{name}` cannot be read in full: {}", fault.message);
        Some(Finding::new(Code::PublishedUnavailable, None, message).severity(Severity::Warning))
    })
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
