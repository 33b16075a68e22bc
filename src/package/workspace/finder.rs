//! Finds the selected packages, and follows what they require.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Reach, Selection, Workspace};
use crate::finding::{Code, Finding};
use crate::package::{Environment, Fetch, GitSource, MANIFEST, Package, installation};
use crate::shape::Name;
use crate::source::Snapshot;
use crate::yaml::Node;

pub(super) struct Finder<'a> {
    snapshot: &'a dyn Snapshot,
    here: &'a Path,
    /// The selected packages, which also outrank any search for their keys.
    named: Vec<(Name, PathBuf)>,
    /// The keys of an installation's entries that cannot be read. No search may put another package in their place.
    lost: Vec<Name>,
    /// The folders in which a key is looked up.
    search: Vec<PathBuf>,
    packages: Vec<Package>,
    /// The chain of packages whose requirements are being followed.
    opening: Vec<(Name, PathBuf)>,
    /// How many keys have been looked up in vain.
    misses: Cell<usize>,
    pub workspace: Workspace,
}

impl<'a> Finder<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, here: &'a Path) -> Self {
        Self {
            snapshot,
            here,
            named: Vec::new(),
            lost: Vec::new(),
            search: Vec::new(),
            packages: Vec::new(),
            opening: Vec::new(),
            misses: Cell::new(0),
            workspace: Workspace::default(),
        }
    }

    pub fn selecting(snapshot: &'a dyn Snapshot, selection: &'a Selection, fetch: Fetch) -> Self {
        let mut finder = Self::new(snapshot, &selection.working_directory);
        match &selection.installation {
            Some(path) => finder.name_installed(path, fetch),
            None => finder.name_paths(&selection.paths),
        }
        finder.search.push(selection.working_directory.join("packages"));
        finder
    }

    pub fn load(mut self, environment: &Environment, earlier: &[Arc<Package>]) -> Workspace {
        for (key, folder) in self.named.clone() {
            let index = self.open(key, folder);
            if !self.workspace.selected.contains(&index) {
                self.workspace.selected.push(index);
            }
        }
        let Self { snapshot, mut packages, workspace, .. } = self;
        packages.par_iter_mut().for_each(|package| {
            let earlier = earlier.iter().find(|earlier| earlier.folder == package.folder);
            package.load(snapshot, environment, earlier.map(Arc::as_ref));
        });
        Workspace { packages: packages.into_iter().map(Arc::new).collect(), ..workspace }
    }

    fn package_at(&self, folder: &Path) -> Option<PathBuf> {
        self.snapshot.resolve(&folder.join(MANIFEST)).and_then(|_| self.snapshot.resolve(folder))
    }

    fn package_around(&self, path: &Path) -> Option<PathBuf> {
        self.snapshot.resolve(path)?.ancestors().find_map(|folder| self.package_at(folder))
    }

    /// The packages directly inside a folder, by name.
    fn packages_in(&self, folder: &Path) -> Vec<PathBuf> {
        let manifests = self.snapshot.list(folder, 2).into_iter().filter(|path| path.ends_with(MANIFEST));
        let folders: BTreeSet<_> =
            manifests.filter_map(|path| self.package_at(path.parent().filter(|inner| *inner != folder)?)).collect();
        folders.into_iter().collect()
    }

    fn name_paths(&mut self, paths: &[PathBuf]) {
        let shelf = self.here.join("packages");
        let mut folders = Vec::new();
        if paths.is_empty() {
            folders = self.package_around(self.here).map_or_else(|| self.packages_in(&shelf), |folder| vec![folder]);
            if folders.is_empty() {
                let message =
                    format!("there is no `{MANIFEST}` in this folder or above it, and no package in `./packages`");
                self.workspace
                    .findings
                    .push(Finding::new(Code::PackageNotFound, None, message).hint("name the package's folder"));
            }
        }
        let around: Vec<_> = paths.iter().map(|path| self.package_around(&self.here.join(path))).collect();
        let first = folders.iter().chain(around.iter().flatten()).next();
        self.search.extend(first.and_then(|first| first.parent()).map(Path::to_owned));
        for (path, around) in paths.iter().zip(around) {
            let by_key =
                || self.search.iter().chain([&shelf]).find_map(|shelf| self.package_at(&shelf.join(path.file_name()?)));
            match around.or_else(by_key) {
                Some(folder) => folders.push(folder),
                None => self.workspace.findings.push(self.no_package_at(path)),
            }
        }
        self.workspace.is_partial = !self.workspace.findings.is_empty();
        self.name_folders(folders);
    }

    pub fn name_folders(&mut self, folders: Vec<PathBuf>) {
        self.named = folders.into_iter().map(|folder| (folder_name(&folder), folder)).collect();
    }

    fn no_package_at(&self, path: &Path) -> Finding {
        let (full, shown) = (self.here.join(path), path.display());
        let message = match self.snapshot.resolve(&full) {
            Some(_) => format!("`{shown}` is not a package and not inside one: no `{MANIFEST}` was found"),
            None => format!("`{shown}` does not exist"),
        };
        let finding = Finding::new(Code::PackageNotFound, None, message);
        if self.packages_in(&full).is_empty() {
            finding
        } else {
            finding.hint(format!("to select the packages inside it, write `{}`", path.join("*").display()))
        }
    }

    fn name_installed(&mut self, path: &Path, fetch: Fetch) {
        let (file, mut findings) = (self.here.join(path), Vec::new());
        let source = installation::read(self.snapshot, &file, path, &mut findings);
        let beside = file.parent().unwrap_or(self.here);
        self.search.extend(source.spec().get("packagesDir").as_str().map(|folder| beside.join(folder)));
        self.search.extend([beside.join("packages"), beside.to_owned()]);
        let entries = || source.spec().get("packages").items();
        let placed = |key: Node| entries().find(|entry| entry.is_map() && entry.get("key").text() == key.text());
        for entry in entries() {
            let key = if entry.is_map() { entry.get("key") } else { entry };
            // `None` where the file has a finding about its shape already.
            let found = match (placed(key), entry.get("path")) {
                _ if !source.is_sound_below(entry.id) => None,
                (Some(first), _) if first.id != entry.id => {
                    let message = format!("the package `{}` has two sources", key.text());
                    let twice = key.finding(Code::DuplicateObject, message).related(first.focus(), "this is the first");
                    findings.extend(entry.is_map().then_some(twice));
                    continue;
                }
                _ if entry.has("git") => GitSource::of(&source, entry).map(&mut *fetch),
                (_, path) if path.exists() => Some(self.package_at(&beside.join(path.text())).ok_or_else(|| {
                    Box::new(
                        path.finding(Code::PackageNotFound, format!("there is no `{MANIFEST}` in `{}`", path.text())),
                    )
                })),
                _ => Some(self.look_up(key, beside)),
            };
            match found.map(|found| found.map_err(|finding| findings.push(*finding))) {
                Some(Ok(folder)) => {
                    self.workspace.fetched.extend(entry.has("git").then(|| folder.clone()));
                    self.named.push((key.text().into(), folder));
                }
                _ => self.lost.push(key.text().into()),
            }
        }
        self.workspace.is_partial = !self.lost.is_empty();
        self.workspace.findings = findings;
        self.workspace.installation = Some(source);
    }

    /// The folder of the package that the scalar `key` names. `near` is searched after the usual folders.
    fn look_up(&self, key: Node, near: &Path) -> Result<PathBuf, Box<Finding>> {
        let last = self.here.join("packages");
        let shelves = || self.search.iter().map(PathBuf::as_path).chain([near, &last]);
        let named = self.named.iter().find(|(name, _)| !self.workspace.is_apart && &**name == key.text());
        let named = named.map(|(_, folder)| folder.clone());
        named.or_else(|| shelves().find_map(|shelf| self.package_at(&shelf.join(key.text())))).ok_or_else(|| {
            // Listing the shelves is slow, and only serves the hint.
            let hinted = shelves().filter(|_| self.misses.get() < 10);
            self.misses.update(|misses| misses + 1);
            let known: BTreeSet<_> =
                hinted.flat_map(|shelf| self.packages_in(shelf)).map(|folder| folder_name(&folder)).collect();
            let message = format!("there is no package `{}` beside this one or in `./packages`", key.text());
            Box::new(key.unknown(Code::PackageNotFound, message, known.iter().map(|name| &**name)))
        })
    }

    /// Opens a package after those that it requires, each once, and gives its index.
    fn open(&mut self, key: Name, folder: PathBuf) -> usize {
        if let Some(index) = self.packages.iter().position(|package| package.folder == folder) {
            return index;
        }
        let mut package = Package::open(self.snapshot, key.clone(), folder.clone());
        let source = &package.manifest_source;
        let requires = source.spec().get("requires");
        let mut reach =
            Reach { visible: BTreeSet::new(), whole: source.spec().is_map() && source.document.is_complete() };
        reach.whole &= source.sound(source.spec().id).is_some() && source.is_sound_below(requires.id);
        self.opening.push((key, folder.clone()));
        for name in package.manifest.requires.iter().filter_map(|requirement| source.sound(requirement.package.node)) {
            if self.lost.iter().any(|lost| &**lost == name.text()) {
                reach.whole = false;
                continue;
            }
            match self
                .look_up(name, folder.parent().unwrap_or(&folder))
                .and_then(|found| self.without_cycle(name, found))
            {
                Ok(found) => {
                    let index = self.open(name.text().into(), found);
                    reach.visible.extend(&self.workspace.reach[index].visible);
                    reach.whole &= self.workspace.reach[index].whole;
                }
                Err(finding) => {
                    package.findings.push(*finding);
                    reach.whole = false;
                }
            }
        }
        self.opening.pop();
        reach.visible.insert(self.packages.len());
        self.workspace.reach.push(reach);
        self.packages.push(package);
        self.packages.len() - 1
    }

    fn without_cycle(&self, name: Node, folder: PathBuf) -> Result<PathBuf, Box<Finding>> {
        let Some(start) = self.opening.iter().position(|(_, open)| *open == folder) else { return Ok(folder) };
        let chain: Vec<_> = self.opening[start..].iter().map(|(key, _)| &**key).chain([name.text()]).collect();
        Err(Box::new(
            name.finding(Code::RequiresCycle, format!("these packages require each other: {}", chain.join(" → "))),
        ))
    }
}

fn folder_name(folder: &Path) -> Name {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}
