//! `--watch`: runs a command again whenever one of its files changes.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Outcome, Packages};
use crate::source::Disk;

/// An editor's save is a burst of events: write a copy, rename it, delete the backup.
const QUIET: Duration = Duration::from_millis(60);

pub fn watch(packages: &Packages, here: &Path, run: impl Fn() -> Outcome) -> io::Result<u8> {
    let (sender, events) = mpsc::channel();
    loop {
        // `requires` may have changed, so the folders are found anew, and watched before the run reads them.
        let scope = Scope::of(packages, here);
        let _watcher = scope.watch(sender.clone()).map_err(io::Error::other)?;
        if io::stdout().is_terminal() {
            print!("\x1b[2J\x1b[H");
        }
        if !run().print()? {
            return Ok(0);
        }
        eprintln!("Watching for changes. Press Ctrl-C to stop.");
        while !events.recv().map_err(io::Error::other)?.is_ok_and(|event| scope.is_touched_by(&event)) {}
        while events.recv_timeout(QUIET).is_ok() {}
    }
}

/// What a run reads. Folders are watched, never files, because saving by rename replaces the file.
struct Scope {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Scope {
    fn of(packages: &Packages, here: &Path) -> Self {
        let workspace = packages.load(&Disk, here);
        let mut folders: Vec<_> = workspace.packages.iter().map(|package| package.folder.clone()).collect();
        if folders.is_empty() {
            folders.push(here.to_owned());
        }
        let resolved =
            |path: &PathBuf| Some(dunce::canonicalize(here.join(path).parent()?).ok()?.join(path.file_name()?));
        Self { folders, files: [&packages.env].into_iter().chain(&packages.install).filter_map(resolved).collect() }
    }

    fn watch(&self, sender: mpsc::Sender<notify::Result<Event>>) -> notify::Result<RecommendedWatcher> {
        let mut watcher = notify::recommended_watcher(sender)?;
        // A package's parent tells when the whole folder is replaced, as by a checkout, or a required one appears.
        for parent in self.folders.iter().chain(&self.files).filter_map(|path| path.parent()) {
            watcher.watch(parent, RecursiveMode::NonRecursive)?;
        }
        self.folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive))?;
        Ok(watcher)
    }

    fn is_touched_by(&self, event: &Event) -> bool {
        let matters = |path: &PathBuf| {
            let inner = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
            let is_source = |inner: &Path| {
                let hidden = inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
                let read = inner
                    .extension()
                    .is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known));
                // A folder that is moved in or out takes its files along without an event for each.
                !hidden && (read || path.is_dir() || (inner.extension().is_none() && !path.exists()))
            };
            self.files.contains(path) || inner.map_or_else(|| path.is_dir(), is_source)
        };
        !event.kind.is_access() && (event.need_rescan() || event.paths.iter().any(matters))
    }
}
