//! `package-sdk pull`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Pull {}

impl Pull {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
