//! The command line: a thin shell over the library.

mod check;
mod explain;
mod outcome;
mod plan;
mod replay;
mod test;
mod watch;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ColorChoice, CommandFactory, Parser, Subcommand};

use crate::check::{Analysis, analyse};
use crate::finding::{Code, Finding};
use crate::package::{Environment, Selection, Workspace};
use crate::source::{Disk, Snapshot};
use outcome::Outcome;

/// Checks and tests Taimen packages, with no server and no database.
#[derive(Parser)]
#[command(name = "package-sdk", version, infer_long_args = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour; `auto` also heeds NO_COLOR and CLICOLOR_FORCE
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Finds all that the platform would refuse, and what it would miss
    Check(check::Check),
    /// Checks the packages, then runs their scenarios on the embedded engine
    Test(test::Test),
    /// Runs each package's scenarios on its own, and reports as the platform's sandbox does
    Sandbox(test::Test),
    /// Shows what publishing would change, and what would become of the instances that are running
    Plan(plan::Plan),
    /// Feeds the journals of exported instances to the processes, and shows where they would now decide otherwise
    Replay(replay::Replay),
    /// Runs the language server on standard input and output
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Explains the code of a finding, with an example and its fix
    Explain(explain::Explain),
}

/// The packages that a command is about.
#[derive(Args, Clone)]
struct Packages {
    /// Package folders, or files inside them [default: the package around this folder, else ./packages/*]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The same as a PATH
    #[arg(long, value_name = "PATH")]
    package: Vec<PathBuf>,
    /// Takes the packages from an installation file instead
    #[arg(long, value_name = "FILE")]
    install: Option<PathBuf>,
    /// Values of installation variables, as NAME=value lines; the environment outranks them
    #[arg(long, value_name = "FILE", default_value = ".env")]
    env: PathBuf,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    finish(cli.command.map_or_else(|| Cli::command().print_help().map(|()| 0), run))
}

fn run(command: Command) -> io::Result<u8> {
    let here = dunce::canonicalize(std::env::current_dir()?)?;
    let outcome = match command {
        Command::Check(check) if check.watch => return watch::watch(&check.packages, &here, || check.run(&here)),
        Command::Check(check) => check.run(&here),
        Command::Lsp { .. } => return crate::lsp::serve(),
        Command::Test(test) if test.watch => return watch::watch(&test.packages, &here, || test.test(&here)),
        Command::Test(test) => test.test(&here),
        Command::Sandbox(test) if test.watch => return watch::watch(&test.packages, &here, || test.sandbox(&here)),
        Command::Sandbox(test) => test.sandbox(&here),
        Command::Plan(plan) => plan.run(&here),
        Command::Replay(replay) => replay.run(&here),
        Command::Explain(explain) => explain.run(),
    };
    let status = outcome.print().map(|_| outcome.status);
    // The process is about to end, and freeing every node first would take a tenth of the run.
    std::mem::forget(outcome.remains);
    status
}

fn finish(status: io::Result<u8>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        1
    }))
}

impl Packages {
    fn analyse(&self, snapshot: &dyn Snapshot, here: &Path) -> Analysis {
        analyse(self.load(snapshot, here))
    }

    fn load(&self, snapshot: &dyn Snapshot, here: &Path) -> Workspace {
        let selection = Selection {
            working_directory: here.to_owned(),
            paths: self.paths.iter().chain(&self.package).cloned().collect(),
            installation: self.install.clone(),
        };
        let file = Disk.read(&here.join(&self.env));
        let environment = Environment::of_process(file.as_ref().map_or("", |file| file.text()));
        let mut workspace = Workspace::load(snapshot, &selection, &environment);
        // A folder called `.env` is a Python virtual environment.
        if let Some(error) =
            file.err().filter(|error| !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory))
        {
            let message = format!("`{}` cannot be read: {error}", self.env.display());
            workspace.findings.push(Finding::new(Code::UnreadableFile, None, message));
        }
        workspace
    }
}
