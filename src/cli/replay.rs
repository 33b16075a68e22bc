//! `package-sdk replay`.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Outcome, Packages};
use crate::finding::{Code, Finding};
use crate::instances::{self, Damage};
use crate::report::{Places, json, text};
use crate::source::Disk;

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    packages: Packages,
    /// An export of instances, as JSON Lines
    #[arg(long, value_name = "FILE")]
    instances: PathBuf,
    /// Prints one JSON document
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let analysis = self.packages.analyse(&Disk, here);
        let replay = with_export(&self.instances, |export| instances::Replay::of(&analysis, export));
        let replay = replay.unwrap_or_else(|fault| instances::Replay {
            problems: analysis.all_findings().cloned().chain([*fault]).collect(),
            ..Default::default()
        });
        let outcome = match analysis.workspace.selected[..] {
            _ if !self.json => Outcome::styled(text::replay(&replay, &Places::new(here)), replay.is_ok()),
            [only] => Outcome::json(
                &json::replay(&replay, &Places::new(&analysis.packages[only].package.folder)),
                replay.is_ok(),
            ),
            _ => Outcome::json(&json::replay(&replay, &Places::new(here)), replay.is_ok()),
        };
        outcome.leaving((analysis, replay))
    }
}

/// Opens an export for `read`, and gives a finding for whatever keeps it from being read to its end.
pub(super) fn with_export<T>(
    path: &Path,
    read: impl FnOnce(BufReader<std::fs::File>) -> Result<T, Damage>,
) -> Result<T, Box<Finding>> {
    let name = path.display();
    let file = std::fs::File::open(path)
        .map_err(|error| Finding::new(Code::UnreadableFile, None, format!("`{name}` cannot be read: {error}")))?;
    read(BufReader::with_capacity(1 << 18, file))
        .map_err(|damage| Box::new(Finding::new(Code::InvalidExport, None, format!("`{name}`, {damage}"))))
}
