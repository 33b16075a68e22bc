//! The packages of one run: those selected, and all that they require.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Catalog, Environment, MANIFEST, Package, Source, load};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::shape::Name;
use crate::source::Snapshot;
use crate::yaml::Node;

/// Which packages a command is about.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The absolute folder against which the other paths are read.
    pub working_directory: PathBuf,
    /// Package folders, files inside packages, or keys under `./packages`.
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
    pub fn load(snapshot: &dyn Snapshot, selection: &Selection, environment: &Environment) -> Self {
        let mut finder = Finder {
            snapshot,
            here: &selection.working_directory,
            named: Vec::new(),
            search: Vec::new(),
            packages: Vec::new(),
            opening: Vec::new(),
            workspace: Self::default(),
        };
        match &selection.installation {
            Some(path) => finder.name_installed(path),
            None => finder.name_paths(&selection.paths),
        }
        finder.search.push(selection.working_directory.join("packages"));
        for (key, folder) in finder.named.clone() {
            let index = finder.open(key, folder);
            if !finder.workspace.selected.contains(&index) {
                finder.workspace.selected.push(index);
            }
        }
        let Finder { mut packages, workspace, .. } = finder;
        packages.par_iter_mut().for_each(|package| package.load(snapshot, environment));
        Self { packages: packages.into_iter().map(Arc::new).collect(), ..workspace }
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
            ..Self::default()
        }
    }

    /// Whether every package that was asked for or required was found.
    pub fn is_whole(&self) -> bool {
        self.reach.iter().all(|reach| reach.whole)
            && self.findings.iter().all(|finding| finding.code != Code::PackageNotFound)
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
    /// The folders in which a key is looked up.
    search: Vec<PathBuf>,
    packages: Vec<Package>,
    /// The chain of packages whose requirements are being followed.
    opening: Vec<(Name, PathBuf)>,
    workspace: Workspace,
}

impl Finder<'_> {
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
        for path in paths {
            let by_key = || self.package_at(&shelf.join(path.file_name()?));
            match self.package_around(&self.here.join(path)).or_else(by_key) {
                Some(folder) => folders.push(folder),
                None => self.workspace.findings.push(self.no_package_at(path)),
            }
        }
        self.search.extend(folders.first().and_then(|first| first.parent()).map(Path::to_owned));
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

    fn name_installed(&mut self, path: &Path) {
        let (file, mut findings) = (self.here.join(path), Vec::new());
        let document = load::parse(self.snapshot, &file, &mut findings);
        let source = Source::of_kind(Kind::Installation, &path.to_string_lossy(), document, &mut findings);
        let beside = file.parent().unwrap_or(self.here);
        self.search.extend(source.spec().get("packagesDir").as_str().map(|folder| beside.join(folder)));
        self.search.extend([beside.join("packages"), beside.to_owned()]);
        for entry in source.spec().get("packages").items().filter(|entry| source.is_sound_below(entry.id)) {
            let key = if entry.is_map() { entry.get("key") } else { entry };
            let refuse = |node: Node, message| node.finding(Code::PackageNotFound, message);
            let found = match entry.get("path") {
                _ if entry.has("git") => {
                    Err(refuse(entry.get("git"), "packages in git repositories cannot be read yet".to_owned())
                        .hint("check the repository out, and name the package by `path`"))
                }
                path if path.exists() => (self.package_at(&beside.join(path.text())))
                    .ok_or_else(|| refuse(path, format!("there is no `{MANIFEST}` in `{}`", path.text()))),
                _ => self.look_up(key, &self.here.join("packages")).map_err(|finding| *finding),
            };
            match found {
                Ok(folder) => self.named.push((key.text().into(), folder)),
                Err(finding) => findings.push(finding),
            }
        }
        self.workspace.findings = findings;
        self.workspace.installation = Some(source);
    }

    /// The folder of the package that the scalar `key` names. `last` is searched after the usual folders.
    fn look_up(&self, key: Node, last: &Path) -> Result<PathBuf, Box<Finding>> {
        let shelves = || self.search.iter().map(PathBuf::as_path).chain([last]);
        let named = self.named.iter().find(|(name, _)| &**name == key.text()).map(|(_, folder)| folder.clone());
        named.or_else(|| shelves().find_map(|shelf| self.package_at(&shelf.join(key.text())))).ok_or_else(|| {
            let known: BTreeSet<_> =
                shelves().flat_map(|shelf| self.packages_in(shelf)).map(|folder| folder_name(&folder)).collect();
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
