//! `package-sdk graph`.

use std::path::Path;

use super::Outcome;

#[derive(clap::Args)]
pub struct Graph {}

impl Graph {
    pub(super) fn run(&self, _here: &Path) -> Outcome {
        todo!()
    }
}
