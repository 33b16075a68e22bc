//! Where files come from. Nothing above this module knows whether that is the disk.

use std::collections::BTreeMap;
use std::io::{self, Write};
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

impl Disk {
    /// The name under which a package lists this file, which need not exist: its folder resolved, and its own name.
    pub fn locate(path: &Path) -> PathBuf {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return path.to_owned() };
        dunce::canonicalize(folder).unwrap_or_else(|_| Self::locate(folder)).join(name)
    }

    /// The files of this name at any depth, outside hidden folders and what ignore files exclude.
    pub fn find(root: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
        let walk = ignore::WalkBuilder::new(root).require_git(false).build();
        walk.flatten().filter(move |entry| entry.file_name() == name).map(ignore::DirEntry::into_path)
    }

    /// Replaces a file in one step, unless it no longer holds what was read. A link to it stays a link.
    pub fn replace(original: &File, content: &str) -> io::Result<()> {
        let path = dunce::canonicalize(original.path())?;
        let permissions = std::fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        temporary.write_all(content.as_bytes())?;
        temporary.as_file().set_permissions(permissions)?;
        temporary.as_file().sync_all()?;
        if std::fs::read(&path)? != original.content().as_bytes() {
            return Err(io::Error::other("it has changed since it was read"));
        }
        temporary.persist(&path)?;
        Ok(())
    }
}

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

    pub fn remove(&mut self, path: &Path) {
        self.0.remove(path);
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

/// Files in memory that stand in for, or add to, those of another snapshot.
pub struct Overlay<'a> {
    pub files: Memory,
    pub below: &'a dyn Snapshot,
}

impl Snapshot for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Arc<File>> {
        self.files.read(path).or_else(|_| self.below.read(path))
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let mut paths = self.below.list(folder, depth);
        paths.retain(|path| !self.files.0.contains_key(path));
        paths.extend(self.files.list(folder, depth));
        paths
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        self.below.resolve(path).or_else(|| self.files.resolve(path))
    }
}

pub(super) fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        std::fs::write(&path, "read").unwrap();
        let read = Disk.read(&path).unwrap();
        std::fs::write(&path, "saved meanwhile").unwrap();
        assert_eq!(Disk::replace(&read, "fixed").unwrap_err().to_string(), "it has changed since it was read");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "saved meanwhile");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
