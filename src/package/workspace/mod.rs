//! The packages of one run: those selected, and all that they require.

mod finder;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finder::Finder;

use super::{Catalog, Environment, Fetch, Package, Source};
use crate::finding::Finding;
use crate::source::Snapshot;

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
