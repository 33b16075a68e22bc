//! `package-sdk describe`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Describe {}

impl Describe {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}

#[derive(clap::Args)]
pub struct Docs {}

impl Docs {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
