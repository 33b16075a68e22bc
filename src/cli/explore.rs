//! `package-sdk explore`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Explore {}

impl Explore {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
