//! `--watch`: runs a command again whenever one of its files changes.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use super::{Outcome, Packages, note};
use crate::source::{Disk, Watched};

/// An editor's save is a burst of events: write a copy, rename it, delete the backup.
const QUIET: Duration = Duration::from_millis(60);

pub fn watch(packages: &Packages, here: &Path, run: impl Fn() -> Outcome) -> io::Result<u8> {
    let (sender, changes) = mpsc::channel();
    loop {
        // `requires` may have changed, so the folders are found anew, and watched before the run reads them.
        let sender = sender.clone();
        let _watcher = watched(packages, here).watch(move |path| _ = sender.send(path)).map_err(io::Error::other)?;
        if io::stdout().is_terminal() {
            write!(io::stdout(), "\x1b[2J\x1b[H")?;
        }
        if !run().print()? {
            return Ok(0);
        }
        note("Watching for changes. Press Ctrl-C to stop.");
        changes.recv().map_err(io::Error::other)?;
        while changes.recv_timeout(QUIET).is_ok() {}
    }
}

fn watched(packages: &Packages, here: &Path) -> Watched {
    let workspace = packages.load(&Disk, here);
    let mut folders: Vec<_> = workspace.packages.iter().map(|package| package.folder.clone()).collect();
    if folders.is_empty() {
        folders.push(here.to_owned());
    }
    let resolved = |path: &PathBuf| Disk::locate(&here.join(path));
    Watched { folders, files: [&packages.env].into_iter().chain(&packages.install).map(resolved).collect() }
}
