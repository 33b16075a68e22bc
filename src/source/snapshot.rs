//! Where files come from. Nothing above this module knows whether that is the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::File;

pub trait Snapshot: Sync {
    fn read(&self, path: &Path) -> io::Result<Arc<File>>;

    /// The files at most `depth` levels below `folder`, in no particular order. Hidden paths are left out.
    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf>;

    /// The one absolute name of an existing file or folder.
    fn resolve(&self, path: &Path) -> Option<PathBuf>;
}

pub struct Disk;

impl Snapshot for Disk {
    fn read(&self, path: &Path) -> io::Result<Arc<File>> {
        Ok(File::new(path, std::fs::read_to_string(path)?))
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).into_iter();
        walk.filter_entry(|entry| !is_hidden(entry.file_name()))
            .filter_map(|entry| match entry {
                Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
                // A dangling link stays in the list, so that reading it reports the cause.
                Err(error) => error.path().map(Path::to_owned),
            })
            .collect()
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }
}

/// Files held in memory, by absolute path.
#[derive(Clone, Default)]
pub struct Memory(BTreeMap<PathBuf, Arc<File>>);

impl Memory {
    pub fn insert(&mut self, path: impl Into<PathBuf>, text: impl Into<String>) {
        let path = path.into();
        self.0.insert(path.clone(), File::new(path, text));
    }

    fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Path)> {
        self.0.range(path.to_owned()..).map_while(move |(file, _)| Some((file, file.strip_prefix(path).ok()?)))
    }
}

impl Snapshot for Memory {
    fn read(&self, path: &Path) -> io::Result<Arc<File>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        self.below(folder)
            .filter(|(_, inner)| (1..=depth).contains(&inner.iter().count()) && !inner.iter().any(is_hidden))
            .map(|(file, _)| file.clone())
            .collect()
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut resolved = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => _ = resolved.pop(),
                Component::CurDir => {}
                name => resolved.push(name),
            }
        }
        let exists = self.below(&resolved).next().is_some();
        exists.then_some(resolved)
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
