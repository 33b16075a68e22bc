//! `package-sdk lock`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Lock {}

impl Lock {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
