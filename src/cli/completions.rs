//! `package-sdk completions`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Completions {}

impl Completions {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
