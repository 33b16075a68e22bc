//! The stages of `test` that run a package's own code: `skill-sdk` on its modules, and `pytest` on its tests.

mod code;
mod environment;

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::model::Kind;
use crate::package::Package;
use crate::shape::{Name, words};
use code::Integration;

const LINES_KEPT: usize = 40;
const BYTES_READ: u64 = 1 << 16;
/// The status with which pytest says that it found no test.
const NO_TESTS: i32 = 5;

words! {
    pub enum Stage { Skills = "skills", Integration = "integration" }
}

/// In the order in which one of them decides a stage that has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Error,
    Failed,
    Passed,
    Skipped,
}

/// One stage of one package.
#[derive(Debug)]
pub struct Attempt {
    pub stage: Stage,
    pub package: Name,
    pub ending: Ending,
    /// A reason, or the end of the program's output.
    pub detail: String,
    /// Those that `skill-sdk` was given.
    pub modules: Vec<String>,
    pub duration: Duration,
}

impl Ending {
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped)
    }
}

impl Stage {
    pub fn skip(self, package: &Package, why: &str) -> Attempt {
        let (package, detail) = (package.key.clone(), why.to_owned());
        Attempt { stage: self, package, ending: Ending::Skipped, detail, modules: Vec::new(), duration: Duration::ZERO }
    }

    /// Starts no program unless the package has code for it.
    pub fn run(self, package: &Package) -> Attempt {
        let (started, code) = (Instant::now(), Integration::of(&package.folder));
        let modules = if self == Self::Skills { code.modules() } else { Vec::new() };
        let mut command = Command::new(self.program());
        match self {
            Self::Skills if modules.is_empty() => return self.skip(package, "`integration/` has no Python module"),
            Self::Skills if package.own(Kind::Skill).next().is_none() && !code.mentions_skill_sdk() => {
                return self.skip(package, "neither the package nor its code declares a skill");
            }
            Self::Skills => command.args(["export", "--check", "--package"]).arg(&package.folder).args(&modules),
            Self::Integration if !code.has_tests() => return self.skip(package, "`integration/tests` has no test"),
            // Its cache would be left in the package.
            Self::Integration => command.args(["-q", "-p", "no:cacheprovider"]).arg(&code.tests),
        };
        let program = self.program();
        let (ending, detail) = match finish(command, &code.folder, &code.sources) {
            Ok((status, output)) => match status.code() {
                Some(0) => (Ending::Passed, output),
                Some(NO_TESTS) if self == Self::Integration => (Ending::Skipped, output),
                Some(_) if output.is_empty() => (Ending::Failed, format!("`{program}` ended with {status}")),
                Some(_) => (Ending::Failed, output),
                None => (Ending::Error, format!("{output}\n`{program}` ended with {status}").trim_start().to_owned()),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let why = "is not installed, or not on the PATH; install it, or pass `--skip-integration`";
                (Ending::Error, format!("`{program}` {why}"))
            }
            Err(error) => (Ending::Error, format!("`{program}` cannot be run: {error}")),
        };
        Attempt { stage: self, package: package.key.clone(), ending, detail, modules, duration: started.elapsed() }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Skills => "skill-sdk",
            Self::Integration => "pytest",
        }
    }
}

/// Runs a program in `folder` to its end, and gives the last lines that it printed.
fn finish(mut command: Command, folder: &Path, sources: &Path) -> io::Result<(ExitStatus, String)> {
    // A pipe would stay open for as long as anything that the tests leave running.
    let mut log = tempfile::tempfile()?;
    command.current_dir(folder).env_clear().envs(environment::without_secrets(sources)?);
    let status = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
    let mut end = Vec::new();
    log.seek(io::SeekFrom::Start(log.metadata()?.len().saturating_sub(BYTES_READ)))?;
    log.take(BYTES_READ).read_to_end(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    let lines: Vec<_> = text.trim_end().lines().collect();
    Ok((status, lines[lines.len().saturating_sub(LINES_KEPT)..].join("\n")))
}
