//! Reads an installation file, and the entries of it that name git repositories.

use std::path::{Path, PathBuf};

use super::{Source, load};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::secret::mask_urls;
use crate::source::{Memory, Overlay, Snapshot};
use crate::yaml::Node;

/// An entry `{key, git, ref, path?}` that has its shape, so that no part of it can pass for an option or climb a path.
#[derive(Clone, Copy)]
pub struct GitSource<'a>(Node<'a>);

/// Gives the folder that holds the package of a git source.
pub type Fetch<'a> = &'a mut dyn FnMut(GitSource) -> Result<PathBuf, Box<Finding>>;

impl<'a> GitSource<'a> {
    pub(super) fn of(installation: &Source, entry: Node<'a>) -> Option<Self> {
        (entry.has("git") && installation.was_validated() && installation.is_sound_below(entry.id))
            .then_some(Self(entry))
    }

    pub fn key(self) -> &'a str {
        self.0.get("key").text()
    }

    pub fn url(self) -> &'a str {
        self.0.get("git").text()
    }

    pub fn tag(self) -> &'a str {
        self.0.get("ref").text()
    }

    /// The package's folder in the repository, unless that is its root.
    pub fn path(self) -> Option<&'a str> {
        self.0.get("path").as_str()
    }

    pub fn finding(self, code: Code, message: String) -> Finding {
        self.0.get("git").finding(code, message)
    }

    pub fn unavailable(self, why: impl std::fmt::Display) -> Box<Finding> {
        Box::new(
            self.finding(Code::SourceUnavailable, format!("the package `{}` cannot be fetched: {why}", self.key())),
        )
    }
}

/// Credentials in a URL are masked before the file is parsed, so that no message and no excerpt can show them.
pub(super) fn read(snapshot: &dyn Snapshot, file: &Path, shown: &Path, findings: &mut Vec<Finding>) -> Source {
    let mut masked = Overlay { files: Memory::default(), below: snapshot };
    if let Ok(written) = snapshot.read(file) {
        masked.files.insert(file, mask_urls(written.content()));
    }
    let document = load::parse(&masked, file, findings);
    Source::of_kind(Kind::Installation, &shown.to_string_lossy(), document, findings)
}
