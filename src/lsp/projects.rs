//! The packages of the workspace. Each is analysed on its own with those that it requires, as `check` would.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::{Analysis, analyse};
use crate::package::{Environment, MANIFEST, Selection, Workspace, is_package};
use crate::source::{Disk, Snapshot, Watched};

const ENV_FILE: &str = ".env";

#[derive(Default)]
pub struct Projects {
    /// By the package's folder.
    projects: BTreeMap<PathBuf, Project>,
    roots: Vec<PathBuf>,
    /// The folders whose diagnostics have to be published, the most pressing first.
    unpublished: VecDeque<PathBuf>,
    watch_is_stale: bool,
    /// The roots have yet to be searched for packages.
    is_search_due: bool,
}

#[derive(Default)]
struct Project {
    analysis: Option<Arc<Analysis>>,
    is_current: bool,
}

impl Project {
    fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.analysis.iter().flat_map(|analysis| &analysis.workspace.packages).map(|package| &package.folder)
    }
}

impl Projects {
    /// Finds the packages under the workspace's folders and around the open files, and forgets all others.
    pub fn discover<'a>(
        &mut self,
        roots: Vec<PathBuf>,
        open: impl Iterator<Item = &'a PathBuf>,
        snapshot: &dyn Snapshot,
    ) {
        let known = std::mem::take(&mut self.projects);
        (self.roots, self.is_search_due) = (roots, true);
        // At start-up the search can wait for the open files. Later, waiting would take the diagnostics off show.
        if !known.is_empty() {
            self.unpublished.extend(known.into_keys());
            self.search();
        }
        open.for_each(|path| self.changed(path, snapshot));
        self.watch_is_stale = true;
    }

    /// Searches the roots, unless that has been done.
    pub fn search(&mut self) {
        if std::mem::take(&mut self.is_search_due) {
            self.roots.clone().iter().for_each(|root| self.add_below(root));
        }
    }

    fn add_below(&mut self, folder: &Path) {
        for manifest in Disk::find(folder, MANIFEST) {
            manifest
                .parent()
                .filter(|folder| is_package(&Disk, folder))
                .into_iter()
                .for_each(|folder| self.add(folder));
        }
    }

    fn add(&mut self, folder: &Path) {
        if !self.projects.contains_key(folder) {
            // A package that another has been missing may be this one.
            self.invalidate(|_, project| project.analysis.as_ref().is_some_and(|analysis| analysis.has_errors()));
            self.projects.insert(folder.to_owned(), Project::default());
            self.unpublished.push_back(folder.to_owned());
            self.watch_is_stale = true;
        }
    }

    fn invalidate(&mut self, affected: impl Fn(&Path, &Project) -> bool) {
        for (folder, project) in self.projects.iter_mut().filter(|(folder, project)| affected(folder, project)) {
            project.is_current = false;
            if !self.unpublished.contains(folder) {
                self.unpublished.push_back(folder.clone());
            }
        }
    }

    fn invalidate_readers(&mut self, path: &Path) {
        let overlaps = |folder: &Path| path.starts_with(folder) || folder.starts_with(path);
        self.invalidate(|folder, project| overlaps(folder) || project.folders().any(|folder| overlaps(folder)));
    }

    /// Notes that a buffer has changed. Its own package is published first.
    pub fn changed(&mut self, path: &Path, snapshot: &dyn Snapshot) {
        let known = |folder: &&Path| self.projects.contains_key(*folder) || is_package(snapshot, folder);
        let Some(folder) = path.ancestors().skip(1).find(known) else { return };
        self.add(folder);
        self.invalidate_readers(path);
        self.publish_first(folder);
    }

    pub fn publish_first(&mut self, folder: &Path) {
        self.unpublished.retain(|other| other != folder);
        self.unpublished.push_front(folder.to_owned());
    }

    pub fn changed_on_disk(&mut self, path: &Path) {
        match path.parent() {
            Some(root) if path.ends_with(ENV_FILE) => self.invalidate_readers(root),
            _ => self.invalidate_readers(path),
        }
        if path.is_dir() {
            // A folder that has been replaced is no longer the one that is watched.
            self.watch_is_stale |= self.projects.contains_key(path);
            self.add_below(path);
        }
    }

    /// What to watch, if that has changed since the last call.
    pub fn newly_watched(&mut self) -> Option<Watched> {
        std::mem::take(&mut self.watch_is_stale).then(|| {
            let folders: BTreeSet<_> =
                self.projects.keys().chain(self.projects.values().flat_map(Project::folders)).collect();
            let files: BTreeSet<_> =
                self.projects.keys().map(|folder| self.working_directory(folder).join(ENV_FILE)).collect();
            Watched { folders: folders.into_iter().cloned().collect(), files: files.into_iter().collect() }
        })
    }

    /// Where an author would run `check`: the workspace folder that holds the package.
    fn working_directory<'a>(&'a self, folder: &'a Path) -> &'a Path {
        self.roots.iter().filter(|root| folder.starts_with(root)).max().map_or(folder, PathBuf::as_path)
    }

    /// The first that `is_wanted`, or that needs no analysis.
    pub fn next_unpublished(&mut self, is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        let is_ready = |folder: &Path| self.projects.get(folder).is_none_or(|project| project.is_current);
        let index = self.unpublished.iter().position(|folder| is_ready(folder) || is_wanted(folder))?;
        self.unpublished.remove(index)
    }

    pub fn has_unpublished(&self) -> bool {
        self.is_search_due || !self.unpublished.is_empty()
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.projects.keys().cloned().collect()
    }

    /// The folder of the package that a file belongs to.
    pub fn around(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find(|folder| self.projects.contains_key(*folder)).map(Path::to_owned)
    }

    /// The latest analysis, even if edits have come since.
    pub fn latest(&mut self, folder: &Path, snapshot: &dyn Snapshot) -> Option<Arc<Analysis>> {
        self.projects.get(folder)?.analysis.clone().or_else(|| self.current(folder, snapshot))
    }

    /// `None` once the package is gone.
    pub fn current(&mut self, folder: &Path, snapshot: &dyn Snapshot) -> Option<Arc<Analysis>> {
        let project = self.projects.get(folder)?;
        if project.is_current {
            return project.analysis.clone();
        }
        if snapshot.resolve(&folder.join(MANIFEST)).is_none() {
            self.projects.get_mut(folder)?.analysis = None;
            return None;
        }
        let here = self.working_directory(folder);
        let environment =
            Environment::of_process(Disk.read(&here.join(ENV_FILE)).as_ref().map_or("", |file| file.text()));
        let selection =
            Selection { working_directory: here.to_owned(), paths: vec![folder.to_owned()], installation: None };
        let analysis = Arc::new(analyse(match &project.analysis {
            Some(earlier) => earlier.workspace.reload(snapshot, &selection, &environment),
            None => Workspace::load(snapshot, &selection, &environment),
        }));
        let is_new =
            |folder: &PathBuf| !self.projects.contains_key(folder) && !project.folders().any(|known| known == folder);
        self.watch_is_stale |= analysis.workspace.packages.iter().any(|package| is_new(&package.folder));
        let current = Project { analysis: Some(analysis.clone()), is_current: true };
        // Freeing the old analysis need not delay the new diagnostics.
        let outdated = self.projects.insert(folder.to_owned(), current);
        rayon::spawn(move || drop(outdated));
        Some(analysis)
    }
}
