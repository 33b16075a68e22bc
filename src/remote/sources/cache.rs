//! Copies of fetched packages, which runs at the same time can share.
//!
//! An entry is a folder that holds one package at one commit, and the hash that it had when it was fetched. It appears
//! by one rename, so a whole one is read without any lock, and it is replaced only once its files have changed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::content::{content_hash, hex};
use super::lock::Commit;
use super::repository::Repository;
use crate::package::GitSource;

/// The dot keeps it apart from any key.
const HASH_FILE: &str = "content.hash";

pub struct Cache(PathBuf);

pub struct Cached {
    pub folder: PathBuf,
    pub commit: Commit,
    pub content_hash: String,
}

impl Cache {
    /// A folder of our own within the Python SDK's cache, so that one path serves both in CI.
    pub fn locate() -> io::Result<Self> {
        let root = match env::var_os("PACKAGE_SDK_CACHE").filter(|root| !root.is_empty()) {
            Some(root) => std::path::absolute(root)?,
            None => Xdg::new().map_err(io::Error::other)?.cache_dir().join("package-sdk"),
        };
        Ok(Self(root.join("copies-v1")))
    }

    pub fn at_commit(&self, source: GitSource, commit: &Commit) -> io::Result<Cached> {
        self.copy(source, commit, |target| {
            let repository = Repository::new(self.temporary()?, source)?;
            repository.fetch_commit(commit)?;
            repository.copy_package(commit, target)
        })
    }

    pub fn at_tag(&self, source: GitSource) -> io::Result<Cached> {
        let repository = Repository::new(self.temporary()?, source)?;
        let commit = repository.fetch_tag()?;
        self.copy(source, &commit, |target| repository.copy_package(&commit, target))
    }

    /// The entry for a commit, made with `fill` unless it is there and intact.
    fn copy(
        &self,
        source: GitSource,
        commit: &Commit,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<Cached> {
        let id = Sha256::digest(format!("{}\0{commit}\0{}", source.url(), source.path().unwrap_or_default()));
        let entry = self.0.join(format!("{}-{}", source.key(), hex(&id[..12])));
        let intact = || {
            let folder = dunce::canonicalize(entry.join(source.key())).ok()?;
            let content_hash = content_hash(&folder).ok()?;
            (fs::read_to_string(entry.join(HASH_FILE)).ok()? == content_hash).then(|| Cached {
                folder,
                commit: commit.clone(),
                content_hash,
            })
        };
        if let Some(cached) = intact() {
            return Ok(cached);
        }
        let work = self.temporary()?;
        let turn = fs::File::create(entry.with_extension("lock")).map_err(|error| self.unwritable(error))?;
        turn.lock().map_err(|error| self.unwritable(error))?;
        // Another run may have made it while this one waited.
        if let Some(cached) = intact() {
            return Ok(cached);
        }
        let new = work.path().join("new");
        fill(&new.join(source.key()))?;
        fs::write(new.join(HASH_FILE), content_hash(&new.join(source.key()))?)?;
        if entry.exists() {
            fs::rename(&entry, work.path().join("old"))?;
        }
        fs::rename(new, &entry)?;
        intact().ok_or_else(|| io::Error::other(format!("something else is changing `{}`", entry.display())))
    }

    /// It lies in the cache, because a rename cannot cross file systems.
    fn temporary(&self) -> io::Result<TempDir> {
        fs::create_dir_all(&self.0).and_then(|()| TempDir::new_in(&self.0)).map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, error: io::Error) -> io::Error {
        let folder = self.0.display();
        io::Error::other(format!("the cache `{folder}` cannot be written ({error}); PACKAGE_SDK_CACHE names another"))
    }
}
