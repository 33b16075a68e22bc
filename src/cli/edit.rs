//! `package-sdk edit`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Edit {}

impl Edit {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
