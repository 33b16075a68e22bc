//! `--changed`: from the files of a commit to the packages that it affects.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use crate::model::manifest::Manifest;
use crate::model::{API_VERSION, Kind};
use crate::package::{MANIFEST, is_package};
use crate::shape::Decode;
use crate::source::{Disk, Snapshot, git};
use crate::yaml;

/// The packages that hold the files or have lost one, and all below `here` that require them.
pub(super) fn affected(here: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let around = |file: &PathBuf| {
        let file = here.join(file);
        let file = Disk.resolve(&file).filter(|path| path.is_dir()).unwrap_or_else(|| Disk::locate(&file));
        // A package that has lost its manifest is gone, but those that require it are affected.
        let was_package = |folder: &Path| folder.join(MANIFEST) == file;
        file.ancestors().find(|folder| is_ours(folder) || was_package(folder)).map(Path::to_owned)
    };
    let named: BTreeSet<_> = files.iter().filter_map(around).collect();
    let mut touched: BTreeSet<_> = deleted(here).iter().filter_map(around).chain(named.iter().cloned()).collect();
    if touched.is_empty() {
        return Vec::new();
    }
    let found = Disk::find(here, MANIFEST).filter_map(|manifest| Some(manifest.parent()?.to_owned()));
    let packages: BTreeSet<_> = found.chain(named).filter(|folder| is_ours(folder)).collect();
    let mut others: Vec<_> = packages.iter().map(|folder| (folder, required(folder, here))).collect();
    while let Some(at) = others.iter().position(|(_, required)| required.iter().any(|it| touched.contains(it))) {
        touched.insert(others.swap_remove(at).0.clone());
    }
    packages.intersection(&touched).cloned().collect()
}

/// A manifest too broken to be recognised must not let its package pass unchecked, so the objects vouch for it too.
fn is_ours(folder: &Path) -> bool {
    let folders = Kind::ALL.iter().map(|kind| kind.folder()).filter(|inner| !inner.is_empty());
    let mut objects = folders.flat_map(|inner| Disk.list(&folder.join(inner), 1));
    let is_object = |path: PathBuf| Disk.read(&path).is_ok_and(|file| file.text().contains(API_VERSION));
    is_package(&Disk, folder) || (folder.join(MANIFEST).exists() && objects.any(is_object))
}

/// pre-commit never names a deleted file. Outside a repository there is none.
fn deleted(here: &Path) -> Vec<PathBuf> {
    let range = env::var("PRE_COMMIT_FROM_REF").ok().zip(env::var("PRE_COMMIT_TO_REF").ok());
    let range = range.map(|(from, to)| format!("{from}...{to}"));
    let options = ["diff", "--name-only", "--relative", "--no-renames", "--diff-filter=D", "-z"];
    let changes = range.as_deref().map_or(vec!["--cached"], |range| vec!["--end-of-options", range]);
    let listing = git::output(here, &[&options[..], &changes].concat()).unwrap_or_default();
    listing.split_terminator('\0').map(PathBuf::from).collect()
}

/// The folders in which the packages that this one requires are looked for.
fn required(folder: &Path, here: &Path) -> Vec<PathBuf> {
    let Ok(file) = Disk.read(&folder.join(MANIFEST)) else { return Vec::new() };
    let manifest = Manifest::decode(yaml::parse(&file).0.root().get("spec"));
    let places = |key: &str| [folder.with_file_name(key), here.join("packages").join(key)];
    let places = manifest.requires.iter().flat_map(|requirement| places(&requirement.package.value));
    places.map(|place| Disk.resolve(&place).unwrap_or(place)).collect()
}
