//! Where files come from. Nothing above this module knows whether that is the disk.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::File;

/// No text of the platform's 4,000,000 characters is longer.
const MAX_BYTES: u64 = 16 << 20;

/// Refuses a file of this length before any of it is read.
pub(super) fn within_limit(bytes: u64) -> io::Result<()> {
    match bytes {
        ..=MAX_BYTES => Ok(()),
        _ => Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", MAX_BYTES >> 20))),
    }
}

pub trait Snapshot: Sync {
    fn read(&self, path: &Path) -> io::Result<Arc<File>>;

    /// The files at most `depth` levels below `folder`, in no particular order. Hidden paths are left out.
    ///
    /// At any depth, `usize::MAX`, the search stays within `folder`: a link to a folder elsewhere is listed, not entered.
    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf>;

    /// The one absolute name of an existing file or folder.
    fn resolve(&self, path: &Path) -> Option<PathBuf>;

    /// Whether a path from the list of all that the resolved `folder` holds is a link to somewhere else.
    fn leads_out(&self, path: &Path, folder: &Path) -> bool {
        self.resolve(path).is_some_and(|target| !target.starts_with(folder))
    }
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

    /// Reads a file that the user named, which may be a pipe or a device.
    pub fn read_any(path: &Path) -> io::Result<Arc<File>> {
        Self::read_about(path, 0)
    }

    /// A file may hold more than the `length` that it claims.
    fn read_about(path: &Path, length: u64) -> io::Result<Arc<File>> {
        within_limit(length)?;
        let mut text = String::with_capacity(length as usize + 1);
        let mut file = std::fs::File::open(path)?.take(MAX_BYTES + 1);
        let read = file.read_to_string(&mut text);
        within_limit(MAX_BYTES + 1 - file.limit()).and(read).map(|_| File::new(path, text))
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
        let metadata = std::fs::metadata(path)?;
        // Opening a pipe waits for a writer. Reading a folder fails with its own cause.
        if !metadata.is_file() && !metadata.is_dir() {
            return Err(io::Error::other("it is a pipe or a device, not a file"));
        }
        Self::read_about(path, metadata.len())
    }

    fn list(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let (mut unentered, mut entered) = (Vec::new(), HashSet::new());
        // A few links to the same folders make billions of paths, so each folder is entered through one at most.
        let mut enters = |link: &Path| match self.resolve(link).zip(self.resolve(folder)) {
            Some((target, folder)) if target.starts_with(&folder) => entered.insert(target),
            _ => {
                unentered.push(link.to_owned());
                false
            }
        };
        let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).into_iter();
        let walk = walk.filter_entry(|entry| {
            let is_detour = depth == usize::MAX && entry.path_is_symlink() && entry.file_type().is_dir();
            !is_hidden(entry.file_name()) && (!is_detour || enters(entry.path()))
        });
        let mut paths: Vec<_> = walk
            .filter_map(|entry| match entry {
                Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path()),
                // A dangling link stays in the list, so that reading it reports the cause.
                Err(error) => error.path().filter(|path| !path.file_name().is_some_and(is_hidden)).map(Path::to_owned),
            })
            .collect();
        paths.extend(unentered);
        paths
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }

    fn leads_out(&self, path: &Path, folder: &Path) -> bool {
        path.is_symlink() && self.resolve(path).is_some_and(|target| !target.starts_with(folder))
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

    fn leads_out(&self, path: &Path, folder: &Path) -> bool {
        self.below.leads_out(path, folder)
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
