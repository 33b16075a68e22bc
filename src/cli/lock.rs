//! `package-sdk lock`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;

use super::Outcome;
use crate::finding::{Code, Finding};
use crate::package::{Environment, Package, Selection, Workspace};
use crate::remote::sources::{self, Cached, LOCK_FILE, Locked, Origin, content_hash};
use crate::report::{Places, printable, text};
use crate::source::{Disk, Snapshot};
use crate::suggest::count;

#[derive(Args)]
pub struct Lock {
    /// The installation file, beside which packages.lock is written
    #[arg(long, value_name = "FILE")]
    install: PathBuf,
    /// Writes nothing, and fails unless packages.lock describes the packages as they are
    #[arg(long)]
    check: bool,
}

impl Lock {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let places = Places::new(here);
        match self.lock(here, &places) {
            Ok(report) => Outcome::verbatim(report, true),
            Err(findings) => Outcome::styled(text::findings(&findings, &places), false),
        }
    }

    fn lock(&self, here: &Path, places: &Places) -> Result<String, Vec<Finding>> {
        let path = Disk::locate(&here.join(&self.install).with_file_name(LOCK_FILE));
        let old = match sources::Lock::beside(&path) {
            Err(fault) if self.check => return Err(vec![*fault]),
            // Writing it anew is how a lock with a merge conflict is mended.
            read => read.unwrap_or_default(),
        };
        let new = self.current(here, &path, old.as_ref())?;
        let name = printable(&places.name(&path));
        let verdict = match &old {
            Some(old) if self.check => match old.departures(&new) {
                departures if departures.is_empty() => "is up to date",
                departures => return Err(departures),
            },
            None if self.check => {
                let message = format!("lock_required: there is no `{name}`");
                return Err(vec![Finding::new(Code::LockMismatch, None, message).hint("run this without --check")]);
            }
            // One that says the same is left as its writer laid it out.
            Some(old) if *old == new => "is up to date",
            _ => save(&path, &new.text()).map(|()| "is written").map_err(|error| {
                vec![Finding::new(Code::UnreadableFile, None, format!("`{name}` cannot be written: {error}"))]
            })?,
        };
        let lines = new.packages.iter().map(|entry| line(entry, old.as_ref().and_then(|old| old.entry(&entry.key))));
        Ok(lines.collect::<String>() + &format!("{name} {verdict}: {}\n", count(new.packages.len(), "package")))
    }

    /// The lock, to be kept at `path`, of the packages as they are now.
    fn current(&self, here: &Path, path: &Path, old: Option<&sources::Lock>) -> Result<sources::Lock, Vec<Finding>> {
        let installation = Some(self.install.clone());
        let selection = Selection { working_directory: here.to_owned(), paths: Vec::new(), installation };
        let mut fetched = HashMap::new();
        let workspace = Workspace::load_fetching(&Disk, &selection, &Environment::default(), &mut |source| {
            let cached = if self.check { sources::pinned(source, old) } else { sources::latest(source) }?;
            let folder = cached.folder.clone();
            fetched.insert(folder.clone(), (Origin::from(source), cached));
            Ok(folder)
        });
        let faults = workspace.packages.iter().flat_map(|package| faults_of_manifest(package));
        let faults: Vec<_> = workspace.findings.iter().chain(faults).filter(|it| it.is_error()).cloned().collect();
        let Some(installation) = workspace.installation.as_ref().filter(|_| faults.is_empty()) else {
            return Err(faults);
        };
        let packages = workspace.packages.iter().map(|package| {
            locked(package, fetched.remove(&package.folder), path).map_err(|why| {
                vec![Finding::new(Code::LockMismatch, None, format!("`{}` cannot be pinned: {why}", package.key))]
            })
        });
        Ok(sources::Lock::new(installation.root().get("key").text(), packages.collect::<Result<_, _>>()?))
    }
}

/// Only the manifests decide what is pinned. The other files are for `check` to judge.
fn faults_of_manifest(package: &Package) -> impl Iterator<Item = &Finding> {
    let manifest = package.manifest_source.document.file().path();
    package
        .findings
        .iter()
        .filter(move |finding| finding.span.as_ref().is_some_and(|span| span.file.path() == manifest))
}

fn locked(package: &Package, fetched: Option<(Origin, Cached)>, lock: &Path) -> io::Result<Locked> {
    let (source, commit, content_hash) = match fetched {
        Some((origin, cached)) => (origin, Some(cached.commit), cached.content_hash),
        None if lock.starts_with(&package.folder) => {
            return Err(io::Error::other("the lock would lie inside it, and change the hash that it records"));
        }
        None => {
            let path = Places::relative(&package.folder, lock.parent().unwrap_or(lock));
            (Origin::Folder { path }, None, content_hash(&package.folder)?)
        }
    };
    let (key, version) = (package.key.to_string(), package.manifest.version.to_string());
    Ok(Locked { key, version, source, commit, content_hash })
}

fn save(path: &Path, content: &str) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other("it is a link, and another file would be overwritten"));
    }
    match Disk.read(path) {
        Ok(old) => Disk::replace(&old, content),
        Err(_) => fs::write(path, content),
    }
}

fn line(new: &Locked, old: Option<&Locked>) -> String {
    let before = old.filter(|old| old.source == new.source).and_then(|old| old.commit.as_ref());
    let commit = match (before, &new.commit) {
        (Some(before), Some(now)) if before != now => format!(" ({now:.12}; the tag has moved from {before:.12})"),
        (_, Some(now)) => format!(" ({now:.12})"),
        (_, None) => String::new(),
    };
    printable(&format!("{} {} from {}{commit}", new.key, new.version, new.source)) + "\n"
}
