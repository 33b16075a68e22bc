//! Writes several files, all or none. Each is put in place in one step, so even a kill leaves every file whole.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Disk, File};

/// What one file is to become. It moves if `path` is not that of the original.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// `None` for a new file.
    pub original: Option<Arc<File>>,
    pub path: PathBuf,
    pub content: String,
}

impl Rewrite {
    pub fn moves(&self) -> bool {
        self.original.as_ref().is_some_and(|original| original.path() != self.path)
    }
}

/// A step that has been taken, as far as undoing it needs.
enum Done<'a> {
    Folder(&'a Path),
    Created(&'a Path),
    Replaced(&'a File, &'a str),
    Moved(&'a Path, &'a Path),
}

/// A file is never put in the place of one that was not read. After a failure, what was done is undone.
pub fn write_all(rewrites: &[Rewrite]) -> io::Result<()> {
    let mut done = Vec::new();
    for rewrite in rewrites {
        let Err(error) = write(rewrite, &mut done) else { continue };
        let left: Vec<_> = done.iter().rev().filter_map(|step| step.undo().err()).collect();
        let state = if left.is_empty() { "nothing was changed".to_owned() } else { left.join("; ") };
        let message = format!("`{}` cannot be written: {error}; {state}", rewrite.path.display());
        return Err(io::Error::new(error.kind(), message));
    }
    Ok(())
}

fn write<'a>(Rewrite { original, path, content }: &'a Rewrite, done: &mut Vec<Done<'a>>) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        done.push(Done::Folder(folder));
    }
    let Some(original) = original else {
        create(path, content)?;
        done.push(Done::Created(path));
        return Ok(());
    };
    if original.content() != content {
        Disk::replace(original, content)?;
        done.push(Done::Replaced(original, content));
    }
    if original.path() != path {
        relocate(original.path(), path)?;
        done.push(Done::Moved(original.path(), path));
    }
    Ok(())
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    // Opened by hand, it gets the permissions of any new file and not those of a private one.
    let folder = path.parent().unwrap_or(path);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    temporary.write_all(content.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist_noclobber(path)?;
    Ok(())
}

/// Unlike `fs::rename`, this fails if the target exists.
fn relocate(from: &Path, to: &Path) -> io::Result<()> {
    let mut file = tempfile::TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    Ok(file.persist_noclobber(to)?)
}

impl Done<'_> {
    fn undo(&self) -> Result<(), String> {
        let (path, undone) = match *self {
            Self::Folder(path) => (path, fs::remove_dir(path)),
            Self::Created(path) => (path, fs::remove_file(path)),
            Self::Replaced(file, now) => (file.path(), Disk::replace(&File::new(file.path(), now), file.content())),
            Self::Moved(from, to) => (from, relocate(to, from)),
        };
        undone.map_err(|error| format!("`{}` could not be restored: {error}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Snapshot;

    #[test]
    fn a_failure_undoes_every_earlier_step_and_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        ["a", "b", "c", "taken"].iter().for_each(|name| fs::write(path(name), name).unwrap());
        let rewrite = |from: &str, to: &str| Rewrite {
            original: Disk.read(&path(from)).ok(),
            path: path(to),
            content: "new".to_owned(),
        };
        for last in [rewrite("c", "taken"), rewrite("none", "taken")] {
            let steps = [rewrite("a", "a"), rewrite("b", "moved"), rewrite("none", "deep/er/new"), last];
            let error = write_all(&steps).unwrap_err();
            assert!(error.to_string().ends_with("nothing was changed"), "{error}");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
            ["a", "b", "c", "taken"].iter().for_each(|name| assert_eq!(fs::read_to_string(path(name)).unwrap(), *name));
        }
    }
}
