//! The git sources of an installation: the lock that pins them, and the cache that keeps them.

mod cache;
mod content;
mod lock;
mod repository;

use cache::Cache;
pub use cache::Cached;
pub use content::content_hash;
pub use lock::{LOCK_FILE, Lock, Locked, Origin};

use crate::finding::{Code, Finding};
use crate::package::GitSource;

/// The package of a git source as the lock pins it. The network is needed only if the cache lacks it.
///
/// Each message opens with the code that the Python SDK gives for the fault.
pub fn pinned(source: GitSource, lock: Option<&Lock>) -> Result<Cached, Box<Finding>> {
    let key = source.key();
    let refuse = |message| Box::new(source.finding(Code::LockMismatch, message).hint(lock::RELOCK));
    let entry = lock.and_then(|lock| lock.entry(key));
    if let Some(entry) = entry.filter(|entry| entry.source != Origin::from(source)) {
        return Err(refuse(format!("lock_stale: `{LOCK_FILE}` pins `{key}` to another source, {}", entry.source)));
    }
    let Some((entry, commit)) = entry.and_then(|entry| Some((entry, entry.commit.as_ref()?))) else {
        return Err(refuse(format!("lock_required: no commit of `{key}` is pinned in `{LOCK_FILE}`")));
    };
    let cached = Cache::locate().and_then(|cache| cache.at_commit(source, commit));
    let cached = cached.map_err(|error| source.unavailable(error))?;
    if cached.content_hash != entry.content_hash {
        let message = format!("content_mismatch: at commit {commit}, `{key}` is not what `{LOCK_FILE}` records");
        let hint = format!("its files hash to {}; find out how the lock came to differ", cached.content_hash);
        return Err(Box::new(source.finding(Code::LockMismatch, message).hint(hint)));
    }
    Ok(cached)
}

/// The package of a git source at the commit that its tag names now.
pub fn latest(source: GitSource) -> Result<Cached, Box<Finding>> {
    Cache::locate().and_then(|cache| cache.at_tag(source)).map_err(|error| source.unavailable(error))
}
