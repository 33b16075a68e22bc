//! The options that say which packages a command is about.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::Args;

use super::changed::affected;
use crate::check::{Analysis, analyse};
use crate::finding::{Code, Finding, distinct};
use crate::package::{Environment, Selection, Workspace};
use crate::remote::sources::{self, Lock};
use crate::source::{Disk, File, Snapshot};

/// The packages that a command is about.
#[derive(Args, Clone, Default)]
pub(super) struct Packages {
    /// Package folders, or files inside them [default: the package around this folder, else ./packages/*]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// The same as a PATH
    #[arg(long, value_name = "PATH")]
    pub(super) package: Vec<PathBuf>,
    /// Takes the packages from an installation file instead
    #[arg(long, value_name = "FILE")]
    pub(super) install: Option<PathBuf>,
    /// Takes the PATHs for the files of a commit: selects the packages that it affects, each as if alone, or none
    #[arg(long)]
    pub(super) changed: bool,
    /// Values of installation variables, as NAME=value lines; the environment outranks them
    #[arg(long, value_name = "FILE", default_value = ".env")]
    pub(super) env: PathBuf,
    /// The env file if it is a pipe, which gives its text only once.
    #[arg(skip)]
    piped: OnceLock<Arc<File>>,
}

impl Packages {
    pub(super) fn analyse(&self, snapshot: &dyn Snapshot, here: &Path) -> Analysis {
        analyse(self.load(snapshot, here))
    }

    /// The same options for other packages.
    pub(super) fn of(&self, paths: Vec<PathBuf>) -> Self {
        Self { paths, env: self.env.clone(), piped: self.piped.clone(), ..Self::default() }
    }

    pub(super) fn environment(&self, here: &Path) -> Environment {
        self.variables(here).0
    }

    /// The variables, and what kept the env file from being read.
    fn variables(&self, here: &Path) -> (Environment, Option<io::Error>) {
        let path = here.join(&self.env);
        let file = self.piped.get().cloned().map_or_else(|| Disk::read_any(&path), Ok);
        if let Some(file) = file.as_ref().ok().filter(|_| !path.is_file()) {
            self.piped.get_or_init(|| file.clone());
        }
        let environment = Environment::of_process(file.as_ref().map_or("", |file| file.text()));
        // A folder called `.env` is a Python virtual environment.
        let matters =
            |error: &io::Error| !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory);
        (environment, file.err().filter(matters))
    }

    pub(super) fn load(&self, snapshot: &dyn Snapshot, here: &Path) -> Workspace {
        let selection = Selection {
            working_directory: here.to_owned(),
            paths: self.paths.iter().chain(&self.package).cloned().collect(),
            installation: self.install.clone(),
        };
        let (environment, unread) = self.variables(here);
        let mut workspace = match &self.install {
            Some(file) => installed(snapshot, &selection, &environment, &here.join(file)),
            None if self.changed => {
                Workspace::load_apart(snapshot, here, affected(here, &selection.paths), &environment)
            }
            None => Workspace::load(snapshot, &selection, &environment),
        };
        if let Some(error) = unread {
            let message = format!("`{}` cannot be read: {error}", self.env.display());
            workspace.findings.push(Finding::new(Code::UnreadableFile, None, message));
        }
        workspace
    }
}

fn installed(snapshot: &dyn Snapshot, selection: &Selection, environment: &Environment, file: &Path) -> Workspace {
    let lock = Lock::beside(file);
    let mut workspace = Workspace::load_fetching(snapshot, selection, environment, &mut |source| {
        Ok(sources::pinned(source, lock.as_ref().map_err(Clone::clone)?.as_ref())?.folder)
    });
    // A malformed lock is one fault, however many git sources depend on it, if any.
    let findings = workspace.findings.into_iter().chain(lock.err().map(|fault| *fault));
    workspace.findings = distinct(findings.collect()).collect();
    workspace
}
