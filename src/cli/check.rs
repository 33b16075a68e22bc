//! `package-sdk check`.

use std::path::Path;

use clap::Args;

use super::{Outcome, Packages, pretty};
use crate::report::{Counts, Places, json, text};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    packages: Packages,
    /// Prints one JSON document
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let (analysis, places) = (self.packages.analyse(here), Places::new(here));
        let ok = !analysis.has_errors();
        let output = if self.json {
            pretty(&json::check(&analysis, ok, &places))
        } else {
            text::findings(analysis.all_findings(), &places) + &text::summary(Counts::of(&analysis), ok)
        };
        Outcome { output, status: u8::from(!ok) }
    }
}
