//! `package-sdk pull`.

use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Outcome, note};
use crate::remote::api::{Client, Fault, Filter, Puller};
use crate::report::printable;
use crate::suggest::count;

#[derive(Args)]
pub struct Pull {
    /// The server to read from; the token is read from CP_TOKEN
    #[arg(long, value_name = "URL")]
    server: String,
    /// The export to write, readable by its owner only; an earlier one is replaced only by a whole one
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Takes only the instances of this process; may be repeated
    #[arg(long = "process", value_name = "KEY")]
    processes: Vec<String>,
    /// Takes only the instances in this workspace
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// Takes only the instances that are running or suspended
    #[arg(long)]
    open: bool,
}

enum Failure {
    Server(Fault),
    File(io::Error),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Server(fault)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::File(error)
    }
}

impl Pull {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        // It is drawn only on a terminal.
        let (progress, name) = (ProgressBar::no_length(), printable(&self.out.to_string_lossy()));
        let pulled = self.pull(&here.join(&self.out), &progress);
        progress.finish_and_clear();
        let why = match pulled {
            Ok(instances) => {
                let access =
                    if cfg!(unix) { "is readable by its owner only" } else { "has the access rights of its folder" };
                let done = format!("{} written to {name}", count(instances, "instance"));
                return Outcome::verbatim(format!("{done}\nThe file holds business data, and {access}.\n"), true);
            }
            Err(Failure::Server(fault)) => fault.to_string(),
            Err(Failure::File(error)) => format!("`{name}` cannot be written: {error}"),
        };
        note(format_args!("error: {}\nNothing was written.", printable(&why)));
        Outcome::verbatim(String::new(), false)
    }

    /// Gives the number of instances.
    fn pull(&self, out: &Path, progress: &ProgressBar) -> Result<usize, Failure> {
        let (client, mut draft) = (Client::new(&self.server)?, Draft::new(out)?);
        let filter = Filter { processes: &self.processes, workspace: self.workspace.as_deref(), open_only: self.open };
        let puller = Puller::new(&client);
        progress.set_style(style("{spinner} listing instances: {pos}"));
        let listed = puller.list(&filter, || progress.inc(1))?;
        progress.set_style(style("reading journals {wide_bar} {pos}/{len}, {eta} left"));
        progress.set_length(listed.len() as u64);
        progress.reset();
        puller.pull(&listed, || progress.inc(1), |line| line.write(&mut draft.content).map_err(Failure::File))?;
        progress.finish_and_clear();
        draft.publish()?;
        puller.warnings().iter().for_each(|warning| note(format_args!("warning: {}", printable(warning))));
        Ok(listed.len())
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are constant")
}

/// The export while it grows. It has no name, so that a pull which is killed leaves no business data behind.
struct Draft {
    content: BufWriter<File>,
    folder: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Fails before any request if the export could not be put in its place. A link to it stays a link.
    fn new(out: &Path) -> io::Result<Self> {
        let target = dunce::canonicalize(out).unwrap_or_else(|_| out.to_owned());
        if out.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let folder = target.parent().unwrap_or(&target).to_owned();
        std::fs::create_dir_all(&folder)?;
        Ok(Self { content: BufWriter::new(tempfile::tempfile_in(&folder)?), folder, target })
    }

    /// The library makes a temporary file readable by its owner only, and the rename keeps it so.
    fn publish(self) -> io::Result<()> {
        let (mut content, mut named) = (self.content.into_inner()?, tempfile::NamedTempFile::new_in(self.folder)?);
        content.rewind()?;
        io::copy(&mut content, named.as_file_mut())?;
        named.as_file().sync_all()?;
        named.persist(self.target)?;
        Ok(())
    }
}
