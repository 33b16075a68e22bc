//! `package-sdk check`.

use std::path::Path;

use clap::{Args, ValueEnum};

use super::{Outcome, Packages, pretty};
use crate::check::Analysis;
use crate::edit::{Change, fix_all};
use crate::finding::{Code, Finding, Safety};
use crate::report::{Counts, Places, diff, github, json, printable, sarif, text};
use crate::source::Disk;
use crate::suggest::count;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("fixing").args(["fix", "diff"]).conflicts_with("watch"))]
pub struct Check {
    #[command(flatten)]
    pub(super) packages: Packages,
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
    #[arg(long, conflicts_with_all = ["json", "format"])]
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
            return self.report(&self.packages.analyse(&Disk, here), &places);
        }
        let safety = if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
        let (changes, mut analysis) = fix_all(&Disk, safety, |snapshot| self.packages.analyse(snapshot, here));
        if self.diff {
            let left = Counts::of(&analysis);
            eprintln!(
                "{} to apply; {} would be left",
                count(changes.iter().map(|change| change.fixes).sum(), "change"),
                count(left.errors + left.warnings, "finding")
            );
            let status = u8::from(!changes.is_empty() || !self.passes(left));
            return Outcome { output: diff::unified(&changes, &places), status };
        }
        let unwritten: Vec<_> = changes.iter().filter_map(|change| write(change, &places)).collect();
        if !unwritten.is_empty() {
            analysis = self.packages.analyse(&Disk, here);
            analysis.findings.extend(unwritten);
        }
        self.report(&analysis, &places)
    }

    fn passes(&self, counts: Counts) -> bool {
        counts.errors == 0 && !(self.deny_warnings && counts.warnings > 0)
    }

    fn report(&self, analysis: &Analysis, places: &Places) -> Outcome {
        let (counts, findings) = (Counts::of(analysis), analysis.all_findings());
        let ok = self.passes(counts);
        let output = match if self.json { Format::Json } else { self.format } {
            Format::Text => text::findings(findings, places) + &text::summary(counts, ok),
            Format::Short => text::short(findings, places) + &text::summary(counts, ok),
            Format::Json => pretty(&json::check(analysis, ok, places)),
            Format::Sarif => pretty(&sarif::log(findings, places)),
            Format::Github => github::annotations(findings, places) + &text::summary(counts, ok),
        };
        Outcome { output, status: u8::from(!ok) }
    }
}

fn write(change: &Change, places: &Places) -> Option<Finding> {
    let name = places.name(change.original.path());
    match Disk::replace(&change.original, &change.content) {
        Ok(()) => eprintln!("fixed {} in {}", count(change.fixes, "finding"), printable(&name)),
        Err(error) => {
            return Some(Finding::new(Code::UnreadableFile, None, format!("`{name}` was not fixed: {error}")));
        }
    }
    None
}
