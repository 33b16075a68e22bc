//! `package-sdk scaffold`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Init {}

impl Init {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}

#[derive(clap::Args)]
pub struct Add {}

impl Add {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
