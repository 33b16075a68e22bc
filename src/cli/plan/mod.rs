//! `package-sdk plan`.

mod against;
mod server;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::server::Server;
use super::{Outcome, Packages, note};
use crate::finding::Finding;
use crate::json::Json;
use crate::report::plan::{Page, markdown_failure};
use crate::report::{Places, json, text};
use crate::source::Disk;
use crate::time::Instant;

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    packages: Packages,
    /// What is published: a package's folder, a folder of packages, or a git revision
    #[arg(long, value_name = "DIR_OR_GIT_REF", required_unless_present_any = ["server", "out"])]
    #[arg(conflicts_with_all = ["server", "workspace", "overwrite_console"])]
    against: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
    /// With --server, plans to replace the fields that were edited in the console
    #[arg(long)]
    overwrite_console: bool,
    /// Only the Python SDK writes a plan that can be applied
    #[arg(long, value_name = "FILE", hide = true)]
    out: Option<PathBuf>,
    /// An export of instances, as JSON Lines; without one, every position at which an instance can wait is judged
    #[arg(long, value_name = "FILE", conflicts_with = "server")]
    instances: Option<PathBuf>,
    /// When the migration takes place, in RFC 3339 [default: the current time]
    #[arg(long, value_name = "TIME", value_parser = instant, conflicts_with = "server")]
    now: Option<Instant>,
    /// How many of the newest instances of each changed process are replayed, from 0 to 200
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u8).range(..=200))]
    replay_limit: u8,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Text,
    /// One JSON document, which for several packages is an array
    Json,
    /// For a comment on a pull request
    Markdown,
}

/// The error is what stopped it, beyond what the analysis has said already.
type Planned<T> = Result<T, Vec<Finding>>;

fn instant(text: &str) -> Result<Instant, &'static str> {
    Instant::parse(text).ok_or("write a time such as 2026-03-02T09:00:00Z")
}

impl Plan {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        if self.out.is_some() {
            note(
                "error: this tool writes no plan that can be applied: run `plan --out` and `apply` with the Python SDK",
            );
            return Outcome { status: 2, ..Outcome::verbatim(String::new(), false) };
        }
        let (mut analysis, places) = (self.packages.analyse(&Disk, here), Places::new(here));
        let planned = match (&self.against, self.server.connect(&self.packages, here)) {
            _ if analysis.workspace.selected.is_empty() && analysis.has_errors() => Err(Vec::new()),
            (_, Some(connection)) => self.on_server(&analysis, connection, &places),
            (against, None) => {
                let plans = self.plans(&mut analysis, against.as_deref().expect("one of the two is required"), here);
                plans.map(|plans| {
                    self.show(Page::of(&plans, self.instances.is_some(), &places), || json::plans(&plans), &places)
                })
            }
        };
        let outcome = planned.unwrap_or_else(|faults| {
            let problems: Vec<_> = analysis.all_findings().cloned().chain(faults).collect();
            match self.format() {
                Format::Text => Outcome::styled(text::findings(&problems, &places), false),
                Format::Json => Outcome::json(&json::no_plan(&problems, &places), false),
                Format::Markdown => Outcome::verbatim(markdown_failure(&problems, &places), false),
            }
        });
        outcome.leaving(analysis)
    }

    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    fn show(&self, page: Page, document: impl FnOnce() -> Json, places: &Places) -> Outcome {
        match self.format() {
            Format::Text => Outcome::styled(page.text(places), page.is_ok()),
            Format::Json => Outcome::json(&document(), page.is_ok()),
            Format::Markdown => Outcome::verbatim(page.markdown(places), page.is_ok()),
        }
    }
}
