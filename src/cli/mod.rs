//! The command line: a thin shell over the library.

mod changed;
mod check;
mod completions;
mod describe;
mod edit;
mod explain;
mod explore;
mod graph;
mod lock;
mod outcome;
mod packages;
mod plan;
mod pull;
mod replay;
mod scaffold;
mod server;
mod test;
mod watch;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use outcome::Outcome;
use packages::Packages;

/// Creates, checks and tests Taimen packages, with no need for a server or a database.
#[derive(Parser)]
#[command(name = "package-sdk", version, infer_long_args = true)]
#[command(after_help = format!("These stay with the Python SDK: plan --out, {}.", ELSEWHERE.join(", ")))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// When to use colour; `auto` also heeds NO_COLOR and CLICOLOR_FORCE
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Creates a package that passes its checks and tests
    Init(scaffold::Init),
    /// Adds an object to a package
    Add(scaffold::Add),
    /// Changes a package, and keeps its comments and layout
    Edit(edit::Edit),
    /// Finds all that the platform would refuse, and what it would miss
    Check(check::Check),
    /// Explains the code of a finding, with an example and its fix
    Explain(explain::Explain),
    /// Checks the packages, then runs their scenarios on the embedded engine
    Test(test::Test),
    /// Runs each package's scenarios on its own, and reports as the platform's sandbox does
    Sandbox(test::Sandbox),
    /// Searches the paths that no scenario takes, and writes scenarios for them
    Explore(explore::Explore),
    /// Draws the processes and the lifecycles of the task types
    Graph(graph::Graph),
    /// Says what a package holds, and what installing it needs
    Describe(describe::Describe),
    /// Prints or refreshes the section about a package for its README
    Docs(describe::Docs),
    /// Exports a server's instances to a file, for `plan` and `replay`
    Pull(pull::Pull),
    /// Shows what publishing would change, and what would become of the instances that are running
    Plan(plan::Plan),
    /// Feeds the journals of exported instances to the processes, and shows where they would now decide otherwise
    Replay(replay::Replay),
    /// Pins an installation's packages in packages.lock
    Lock(lock::Lock),
    /// Runs the language server on standard input and output
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Prints the completion script for a shell
    Completions(completions::Completions),
}

/// The commands of the Python SDK that this tool does not have.
const ELSEWHERE: [&str; 7] = ["apply", "export", "image", "mcp", "migrate-expr", "workflow", "cache"];

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse(&error),
    };
    match cli.color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    finish(cli.command.map_or_else(help, run))
}

fn help() -> io::Result<u8> {
    Outcome::styled(Cli::command().render_help().ansi().to_string(), true).print().map(|_| 0)
}

/// The parser stops at a command that it does not know, so one of [`ELSEWHERE`] gets its line whatever follows.
fn refuse(error: &clap::Error) -> ExitCode {
    match error.get(ContextKind::InvalidSubcommand) {
        Some(ContextValue::String(name)) if ELSEWHERE.contains(&&**name) => {
            note(format_args!("error: this tool has no `{name}` command: run it with the Python SDK"));
            ExitCode::from(2)
        }
        _ => error.exit(),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when nobody reads that any more.
fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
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
        Command::Pull(pull) => pull.run(&here),
        Command::Explore(explore) => explore.run(&here),
        Command::Graph(graph) => graph.run(&here),
        Command::Init(init) => init.run(&here),
        Command::Add(add) => add.run(&here),
        Command::Edit(edit) => edit.run(&here),
        Command::Describe(describe) => describe.run(&here),
        Command::Docs(docs) => docs.run(&here),
        Command::Lock(lock) => lock.run(&here),
        Command::Completions(completions) => completions.run(),
        Command::Explain(explain) => explain.run(),
    };
    let status = outcome.print().map(|_| outcome.status);
    // The process is about to end, and freeing every node first would take a tenth of the run.
    std::mem::forget(outcome.remains);
    status
}

fn finish(status: io::Result<u8>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|error| {
        note(format_args!("error: {error}"));
        1
    }))
}
