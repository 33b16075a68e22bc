//! A temporary git repository, into which one commit is fetched and from which one package is copied.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path};

use tempfile::TempDir;

use super::content::is_content;
use super::lock::Commit;
use crate::package::{GitSource, MANIFEST};
use crate::source::git::{Mode, Store, output, tree};

pub struct Repository<'a> {
    folder: TempDir,
    source: GitSource<'a>,
}

impl<'a> Repository<'a> {
    pub fn new(folder: TempDir, source: GitSource<'a>) -> io::Result<Self> {
        output(folder.path(), &["init", "--quiet", "--template="])?;
        Ok(Self { folder, source })
    }

    pub fn fetch_tag(&self) -> io::Result<Commit> {
        self.fetch(&format!("refs/tags/{}", self.source.tag()))
    }

    /// Asks for the tag first, because not every server gives out a commit by its id.
    pub fn fetch_commit(&self, commit: &Commit) -> io::Result<()> {
        let why = match self.fetch_tag() {
            Ok(tagged) if tagged == *commit => return Ok(()),
            Ok(tagged) => io::Error::other(format!(
                "the tag `{}` has moved to {tagged}, and the repository does not give out the pinned commit {commit}",
                self.source.tag()
            )),
            Err(error) => error,
        };
        self.fetch(&commit.to_string()).ok().filter(|fetched| fetched == commit).map(drop).ok_or(why)
    }

    fn fetch(&self, name: &str) -> io::Result<Commit> {
        let options = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--"];
        output(self.folder.path(), &[&options[..], &[self.source.url(), name]].concat())?;
        let id = output(self.folder.path(), &["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
        id.trim().to_owned().try_into().map_err(io::Error::other)
    }

    /// Writes the blobs as they were committed. A checkout would run filters, change line ends and create links.
    pub fn copy_package(&self, commit: &Commit, target: &Path) -> io::Result<()> {
        let prefix = self.source.path().map_or(String::new(), |path| format!("{path}/"));
        let entries = tree(self.folder.path(), &commit.to_string())?;
        let manifest = format!("{prefix}{MANIFEST}");
        if !entries.iter().any(|entry| entry.path == manifest) {
            return Err(io::Error::other(format!("there is no `{manifest}` at the tag `{}`", self.source.tag())));
        }
        let mut store = Store::open(self.folder.path())?;
        for entry in &entries {
            let Some(path) = entry.path.strip_prefix(&prefix).filter(|path| is_content(path)) else { continue };
            if entry.mode == Mode::Link {
                return Err(io::Error::other(format!("`{path}` is a symbolic link, which a git source may not hold")));
            }
            if !path.split('/').all(is_plain_name) {
                return Err(io::Error::other(format!("`{path}` is not a safe name for a file")));
            }
            write(&target.join(path), &store.blob(&entry.id)?, entry.mode)
                .map_err(|error| io::Error::other(format!("`{path}` cannot be written to the cache: {error}")))?;
        }
        Ok(())
    }
}

/// A tree can be crafted with any names, such as `..` or, for a disk that ignores case, `.GIT`.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).components().eq([Component::Normal(name.as_ref())]) && !name.eq_ignore_ascii_case(".git")
}

fn write(path: &Path, content: &[u8], mode: Mode) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = fs::File::options();
    if mode == Mode::Executable {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    options.write(true).create_new(true).open(path)?.write_all(content)
}
