//! `package-sdk init` and `package-sdk add`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, Datelike, Utc};

use super::Outcome;
use super::edit::{commit, folder, refused};
use crate::edit::{Draft, Refusal};
use crate::report::{Places, edit};
use crate::scaffold::{self, NewPackage};
use crate::source::Disk;

#[derive(clap::Args)]
pub struct Init {
    /// The package's folder, whose name is its key
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The key, which must equal the folder's name
    #[arg(long)]
    key: Option<String>,
    /// The name that people see [default: made from the key]
    #[arg(long, value_name = "NAME")]
    display_name: Option<String>,
    /// The licence, such as Apache-2.0
    #[arg(long, value_name = "SPDX")]
    license: Option<String>,
    /// Adds an observer agent, and a Python project for its code
    #[arg(long)]
    integration: bool,
    /// With --integration, adds a Dockerfile for the observer
    #[arg(long)]
    image: bool,
    /// Accepted and not needed: every scenario runs in memory
    #[arg(long)]
    database: bool,
}

impl Init {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let new = NewPackage {
            key: self.key.as_deref(),
            display_name: self.display_name.as_deref(),
            license: self.license.as_deref(),
            integration: self.integration,
            image: self.image,
        };
        written(here, |draft| scaffold::init(draft, &folder(here, &self.folder), &new))
    }
}

#[derive(clap::Args)]
pub struct Add {
    /// A kind or its folder, such as TaskType, task-type or rules
    kind: String,
    /// The new object's key
    key: String,
    /// The package, or a folder inside it
    #[arg(long, value_name = "DIR", default_value = ".")]
    package: PathBuf,
}

impl Add {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let year = DateTime::<Utc>::from(SystemTime::now()).year();
        written(here, |draft| {
            scaffold::add(draft, &folder(here, &self.package), scaffold::kind(&self.kind)?, &self.key, year)
        })
    }
}

/// Writes what `change` drafts, and prints a line for each file.
pub(super) fn written(here: &Path, change: impl FnOnce(&mut Draft) -> Result<(), Refusal>) -> Outcome {
    let mut draft = Draft::new(&Disk);
    match change(&mut draft).and_then(|()| commit(&draft)) {
        Ok(rewrites) => Outcome::verbatim(edit::files(&rewrites, &Places::new(here)), true),
        Err(refusal) => refused(&refusal, here),
    }
}
