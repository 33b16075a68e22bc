//! `package-sdk check`.

use std::path::Path;

use clap::{Args, ValueEnum};

use super::server::Server;
use super::{Outcome, Packages, note};
use crate::check::Analysis;
use crate::edit::{Change, fix_all};
use crate::finding::{Code, Finding, Safety};
use crate::remote::api::Review;
use crate::report::{Counts, Places, diff, github, json, printable, sarif, text};
use crate::source::Disk;
use crate::suggest::count;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("fixing").args(["fix", "diff"]).conflicts_with("watch"))]
pub struct Check {
    #[command(flatten)]
    pub(super) packages: Packages,
    #[command(flatten)]
    server: Server,
    /// Accepted for the Python SDK's sake; the whole check always runs
    #[arg(long, hide = true)]
    schema_only: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Fails on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Applies the safe fixes, and reports what is left
    #[arg(long)]
    fix: bool,
    /// Shows what --fix would change, and changes nothing
    #[arg(long, conflicts_with_all = ["json", "format", "server"])]
    diff: bool,
    /// With --fix or --diff, also the fixes that are likely but not certain
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Checks again whenever a file changes
    #[arg(long)]
    pub(super) watch: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// With excerpts of the source
    #[default]
    Text,
    /// One line for each finding
    Short,
    /// One JSON document
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Check {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let places = Places::new(here);
        if !self.fix && !self.diff {
            let analysis = self.packages.analyse(&Disk, here);
            return self.report(&analysis, here, &places).leaving(analysis);
        }
        let safety = if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
        let (changes, mut analysis) = fix_all(&Disk, safety, |snapshot| self.packages.analyse(snapshot, here));
        if self.diff {
            let left = Counts::of(&analysis);
            note(format_args!(
                "{} to apply; {} would be left",
                count(changes.iter().map(|change| change.fixes).sum(), "change"),
                count(left.errors + left.warnings, "finding")
            ));
            return Outcome::verbatim(diff::unified(&changes, &places), changes.is_empty() && self.passes(left));
        }
        let unwritten: Vec<_> = changes.iter().filter_map(|change| write(change, &places)).collect();
        if !unwritten.is_empty() {
            analysis = self.packages.analyse(&Disk, here);
            analysis.findings.extend(unwritten);
        }
        self.report(&analysis, here, &places)
    }

    fn passes(&self, counts: Counts) -> bool {
        counts.errors == 0 && !(self.deny_warnings && counts.warnings > 0)
    }

    /// What a server finds in the selected packages, if one is named.
    fn review(&self, analysis: &Analysis, here: &Path) -> Option<Review> {
        let (connection, mut review) = (self.server.connect(&self.packages, here)?, Review::default());
        let mut selected = analysis.workspace.selected.iter().map(|&index| &analysis.packages[index]);
        let asked = connection.and_then(|connection| {
            selected
                .try_for_each(|checked| review.add(&connection.client, connection.upload(&checked.package)?, checked))
        });
        asked.unwrap_or_else(|fault| review.give_up(&fault));
        Some(review)
    }

    fn report(&self, analysis: &Analysis, here: &Path, places: &Places) -> Outcome {
        let review = self.review(analysis, here);
        let findings = analysis.all_findings().chain(review.iter().flat_map(Review::all_findings));
        let errors = findings.clone().filter(|finding| finding.is_error()).count();
        let counts = Counts { errors, warnings: findings.clone().count() - errors, ..Counts::of(analysis) };
        let ok = self.passes(counts);
        match if self.json { Format::Json } else { self.format } {
            Format::Text => Outcome::styled(text::findings(findings, places) + &text::summary(counts, ok), ok),
            Format::Short => Outcome::styled(text::short(findings, places) + &text::summary(counts, ok), ok),
            Format::Json => Outcome::json(&json::check(analysis, review.as_ref(), ok, places), ok),
            Format::Sarif => Outcome::json(&sarif::log(findings, places), ok),
            Format::Github => Outcome::styled(github::annotations(findings, places) + &text::summary(counts, ok), ok),
        }
    }
}

fn write(change: &Change, places: &Places) -> Option<Finding> {
    let name = places.name(change.original.path());
    match Disk::replace(&change.original, &change.content) {
        Ok(()) => note(format_args!("fixed {} in {}", count(change.fixes, "finding"), printable(&name))),
        Err(error) => {
            return Some(Finding::new(Code::UnreadableFile, None, format!("`{name}` was not fixed: {error}")));
        }
    }
    None
}
