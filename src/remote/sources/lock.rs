//! The format of `packages.lock`, which the Python SDK shares.

use std::path::Path;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::finding::{Code, Finding};
use crate::package::GitSource;
use crate::secret::mask_urls;
use crate::source::{Disk, File, Snapshot};
use crate::yaml;

pub const LOCK_FILE: &str = "packages.lock";
pub(super) const RELOCK: &str = "run `package-sdk lock --install FILE`, and commit the result";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: Format,
    /// The key of the installation.
    installation: String,
    /// Each after those that it requires.
    pub packages: Vec<Locked>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "package-sdk.lock/v1")]
    V1,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Locked {
    pub key: String,
    pub version: String,
    pub source: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    pub content_hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a `source` must be `{path}` or `{git, ref}`")]
pub enum Origin {
    Git {
        git: String,
        #[serde(rename = "ref")]
        tag: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<String>,
    },
    /// Relative to the folder of the installation file.
    Folder { path: String },
}

/// The full id of a commit. Nothing else from a lock reaches git or names a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Commit(String);

impl Lock {
    pub fn new(installation: &str, packages: Vec<Locked>) -> Self {
        Self { format: Format::V1, installation: installation.to_owned(), packages }
    }

    /// The lock beside an installation file, if there is one. It may be JSON or YAML.
    pub fn beside(installation: &Path) -> Result<Option<Self>, Box<Finding>> {
        let path = Disk::locate(&installation.with_file_name(LOCK_FILE));
        let refuse = |span, why: &dyn fmt::Display| {
            Box::new(
                Finding::new(Code::LockMismatch, span, format!("`{LOCK_FILE}` cannot be read: {why}")).hint(RELOCK),
            )
        };
        // An error would quote the target, which may be any file of the machine.
        if Disk.leads_out(&path, path.parent().unwrap_or(&path)) {
            return Err(refuse(None, &"it is a link that leads out of its folder"));
        }
        let file = match Disk.read(&path) {
            Ok(file) => File::new(path, mask_urls(file.content())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(refuse(None, &error)),
        };
        let (document, faults) = yaml::parse(&file);
        if let Some(fault) = faults.into_iter().find(Finding::is_error) {
            return Err(refuse(fault.span, &fault.message));
        }
        serde_json::from_value(document.root().to_json())
            .map(Some)
            .map_err(|error| refuse(Some(file.span(0..0)), &error))
    }

    pub fn entry(&self, key: &str) -> Option<&Locked> {
        self.packages.iter().find(|entry| entry.key == key)
    }

    /// A finding for each way in which this lock fails to describe the installation as it is `now`.
    pub fn departures(&self, now: &Self) -> Vec<Finding> {
        let changed = now.packages.iter().filter_map(|new| {
            let key = &new.key;
            match self.entry(key) {
                None => Some(format!("lock_required: `{key}` is not in `{LOCK_FILE}`")),
                Some(old) if old == new => None,
                Some(old) if old.source != new.source => {
                    Some(format!("lock_stale: `{LOCK_FILE}` pins `{key}` to another source, {}", old.source))
                }
                Some(_) => Some(format!("content_mismatch: `{key}` has changed since `{LOCK_FILE}` was written")),
            }
        });
        let gone = self.packages.iter().filter(|old| now.entry(&old.key).is_none());
        let gone = gone.map(|old| format!("lock_stale: `{LOCK_FILE}` pins `{}`, which is not installed", old.key));
        let foreign = (self.installation != now.installation)
            .then(|| format!("lock_stale: `{LOCK_FILE}` is that of the installation `{}`", self.installation));
        let messages = foreign.into_iter().chain(changed).chain(gone);
        messages.map(|message| Finding::new(Code::LockMismatch, None, message).hint(RELOCK)).collect()
    }

    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

impl From<GitSource<'_>> for Origin {
    fn from(source: GitSource) -> Self {
        Self::Git { git: source.url().into(), tag: source.tag().into(), path: source.path().map(Into::into) }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Git { git, tag, path: Some(path) } => write!(f, "{path} in {git} at {tag}"),
            Self::Git { git, tag, path: None } => write!(f, "{git} at {tag}"),
            Self::Folder { path } => f.write_str(path),
        }
    }
}

impl TryFrom<String> for Commit {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_id = matches!(id.len(), 40 | 64) && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_id.then_some(Self(id)).ok_or("a `commit` must be a full id, in lower-case hexadecimal")
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
