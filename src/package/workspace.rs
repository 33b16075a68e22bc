//! The packages of one run: those selected, and all that they require.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Catalog, Environment, Fetch, GitSource, MANIFEST, Package, Source, installation};
use crate::finding::{Code, Finding};
use crate::shape::Name;
use crate::source::Snapshot;
use crate::yaml::Node;

/// Which packages a command is about.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The absolute folder against which the other paths are read.
    pub working_directory: PathBuf,
    /// Package folders, files inside packages, or keys of packages beside the first of those or in `./packages`.
    /// With none: the package around the working directory, else `./packages/*`.
    pub paths: Vec<PathBuf>,
    /// An installation file, which overrides `paths`.
    pub installation: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Workspace {
    /// Each after those that it requires.
    pub packages: Vec<Arc<Package>>,
    /// Indexes into `packages`, in the order asked for.
    pub selected: Vec<usize>,
    pub installation: Option<Source>,
    /// What went wrong outside any package.
    pub findings: Vec<Finding>,
    reach: Vec<Reach>,
    /// The folders of the packages that come from git sources.
    fetched: Vec<PathBuf>,
    /// Some package that was asked for cannot be read.
    is_partial: bool,
    /// The selected packages are not meant to be installed together.
    is_apart: bool,
}

/// What one package can see.
#[derive(Debug)]
struct Reach {
    /// Itself and its transitive requirements.
    visible: BTreeSet<usize>,
    /// None of those is missing.
    whole: bool,
}

impl Workspace {
    /// Never touches the network: a git source is reported as unavailable.
    pub fn load(snapshot: &dyn Snapshot, selection: &Selection, environment: &Environment) -> Self {
        Self::default().reload(snapshot, selection, environment)
    }

    /// Gives what [`Workspace::load`] would, and shares with this one what has not changed.
    pub fn reload(&self, snapshot: &dyn Snapshot, selection: &Selection, environment: &Environment) -> Self {
        let fetch: Fetch = &mut |source| Err(source.unavailable(format_args!("`{}` is out of reach", source.url())));
        Finder::selecting(snapshot, selection, fetch).load(environment, &self.packages)
    }

    pub fn load_fetching(
        snapshot: &dyn Snapshot,
        selection: &Selection,
        environment: &Environment,
        fetch: Fetch,
    ) -> Self {
        Finder::selecting(snapshot, selection, fetch).load(environment, &[])
    }

    /// Packages that each get the findings which they would get alone, whichever others are among `folders`.
    pub fn load_apart(snapshot: &dyn Snapshot, here: &Path, folders: Vec<PathBuf>, environment: &Environment) -> Self {
        let mut finder = Finder::new(snapshot, here);
        finder.workspace.is_apart = true;
        finder.name_folders(folders);
        finder.load(environment, &[])
    }

    /// The selected packages that are the author's to change, as copies in the cache are not.
    pub fn editable(&self) -> impl Iterator<Item = usize> {
        self.selected.iter().copied().filter(|&index| !self.fetched.contains(&self.packages[index].folder))
    }

    /// Whether two packages would be installed together.
    pub fn are_together(&self, a: usize, b: usize) -> bool {
        !self.is_apart || self.reach.iter().any(|reach| reach.visible.contains(&a) && reach.visible.contains(&b))
    }

    /// The indexes of a package and of all that it requires, dependencies first.
    pub fn visible(&self, package: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.reach[package].visible.iter().copied()
    }

    /// The workspace that selecting only this package would have given.
    pub fn only(&self, package: usize) -> Self {
        let kept: Vec<_> = self.visible(package).collect();
        let reach = |&index: &usize| Reach {
            visible: self.visible(index).filter_map(|other| kept.binary_search(&other).ok()).collect(),
            whole: self.reach[index].whole,
        };
        Self {
            packages: kept.iter().map(|&index| self.packages[index].clone()).collect(),
            selected: vec![kept.len() - 1],
            reach: kept.iter().map(reach).collect(),
            fetched: self.fetched.clone(),
            ..Self::default()
        }
    }

    /// Whether every package that was asked for or required was found.
    pub fn is_whole(&self) -> bool {
        !self.is_partial && self.reach.iter().all(|reach| reach.whole)
    }

    pub fn catalog(&self, package: usize) -> Catalog {
        Catalog::new(
            self.visible(package).map(|index| &*self.packages[index]),
            self.reach[package].whole,
            self.installation.clone(),
        )
    }
}

struct Finder<'a> {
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
    workspace: Workspace,
}

impl<'a> Finder<'a> {
    fn new(snapshot: &'a dyn Snapshot, here: &'a Path) -> Self {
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

    fn selecting(snapshot: &'a dyn Snapshot, selection: &'a Selection, fetch: Fetch) -> Self {
        let mut finder = Self::new(snapshot, &selection.working_directory);
        match &selection.installation {
            Some(path) => finder.name_installed(path, fetch),
            None => finder.name_paths(&selection.paths),
        }
        finder.search.push(selection.working_directory.join("packages"));
        finder
    }

    fn load(mut self, environment: &Environment, earlier: &[Arc<Package>]) -> Workspace {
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

    fn name_folders(&mut self, folders: Vec<PathBuf>) {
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
