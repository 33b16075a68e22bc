//! The options that say which packages a command is about.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::check::{Analysis, analyse};
use crate::finding::{Code, Finding};
use crate::package::{Environment, Selection, Workspace};
use crate::source::{Disk, Snapshot};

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
    /// Values of installation variables, as NAME=value lines; the environment outranks them
    #[arg(long, value_name = "FILE", default_value = ".env")]
    pub(super) env: PathBuf,
}

impl Packages {
    pub(super) fn analyse(&self, snapshot: &dyn Snapshot, here: &Path) -> Analysis {
        analyse(self.load(snapshot, here))
    }

    /// The same options for other packages.
    pub(super) fn of(&self, paths: Vec<PathBuf>) -> Self {
        Self { paths, env: self.env.clone(), ..Self::default() }
    }

    pub(super) fn environment(&self, here: &Path) -> Environment {
        Environment::of_process(Disk.read(&here.join(&self.env)).as_ref().map_or("", |file| file.text()))
    }

    pub(super) fn load(&self, snapshot: &dyn Snapshot, here: &Path) -> Workspace {
        let selection = Selection {
            working_directory: here.to_owned(),
            paths: self.paths.iter().chain(&self.package).cloned().collect(),
            installation: self.install.clone(),
        };
        let environment = self.environment(here);
        let mut workspace = Workspace::load(snapshot, &selection, &environment);
        // A folder called `.env` is a Python virtual environment.
        if let Some(error) = Disk
            .read(&here.join(&self.env))
            .err()
            .filter(|error| !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory))
        {
            let message = format!("`{}` cannot be read: {error}", self.env.display());
            workspace.findings.push(Finding::new(Code::UnreadableFile, None, message));
        }
        workspace
    }
}
