//! Hears of changes on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Package folders, and single files outside them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl Watched {
    /// Calls `changed` with each file or folder whose change matters, until the watcher is dropped.
    ///
    /// Only folders are watched, never files, because saving by rename replaces the file.
    pub fn watch(self, changed: impl Fn(PathBuf) + Send + 'static) -> notify::Result<RecommendedWatcher> {
        // A package's parent tells when the whole folder is replaced, as by a checkout, or another appears beside it.
        let parents: BTreeSet<_> =
            self.folders.iter().chain(&self.files).filter_map(|path| Some(path.parent()?.to_owned())).collect();
        let folders = self.folders.clone();
        let hear = move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => self.folders.iter().cloned().for_each(&changed),
            Ok(event) if !event.kind.is_access() => {
                event.paths.into_iter().filter(|path| self.matters(path)).for_each(&changed)
            }
            _ => {}
        };
        // A link may lead to the whole disk, or into a maze of others.
        let mut watcher = RecommendedWatcher::new(hear, Config::default().with_follow_symlinks(false))?;
        for parent in parents.iter().filter(|parent| parent.is_dir()) {
            watcher.watch(parent, RecursiveMode::NonRecursive)?;
        }
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        Ok(watcher)
    }

    fn matters(&self, path: &Path) -> bool {
        let is_source = |inner: &Path| {
            let is_read = inner
                .extension()
                .is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known));
            // A folder that is moved in or out takes its files along without an event for each.
            let is_folder = path.is_dir() || (inner.extension().is_none() && !path.exists());
            !inner.iter().any(super::snapshot::is_hidden) && (is_read || is_folder)
        };
        let inner = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
        self.files.iter().any(|file| file == path) || inner.map_or_else(|| path.is_dir(), is_source)
    }
}
