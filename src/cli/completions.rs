//! `package-sdk completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Outcome};

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(&self) -> Outcome {
        let (mut command, mut script) = (Cli::command(), Vec::new());
        let name = command.get_name().to_owned();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        // For bash, clap_complete spells the hyphen of our name in two ways, and the script would offer no option.
        Outcome::verbatim(String::from_utf8_lossy(&script).replace("package__subcmd__sdk", "package__sdk"), true)
    }
}
