//! `package-sdk describe` and `package-sdk docs`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Outcome;
use super::edit::{folder, refused};
use super::scaffold::written;
use crate::describe::{Description, markdown, readme, text};
use crate::edit::{Draft, Refusal};
use crate::report::{Places, edit, printable};
use crate::source::Disk;

#[derive(clap::Args)]
pub struct Describe {
    /// The package, or a path inside it
    #[arg(value_name = "DIR", default_value = ".")]
    package: PathBuf,
    /// Prints one JSON document
    #[arg(long)]
    json: bool,
    /// Prints the variables as a file for --env, with their defaults
    #[arg(long)]
    env_example: bool,
}

impl Describe {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        match describe(&Draft::new(&Disk), here, &self.package) {
            Ok(description) if self.env_example => Outcome::verbatim(text::env_example(&description), true),
            Ok(description) if self.json => Outcome::json(&json!(description), true),
            Ok(description) => Outcome::verbatim(text::summary(&description), true),
            Err(refusal) if self.json && !self.env_example => {
                Outcome::json(&edit::failure(&refusal, &Places::new(here)), false)
            }
            Err(refusal) => refused(&refusal, here),
        }
    }
}

#[derive(clap::Args)]
pub struct Docs {
    /// The package, or a path inside it
    #[arg(value_name = "DIR", default_value = ".")]
    package: PathBuf,
    /// Puts the section into README.md
    #[arg(long)]
    write: bool,
    /// Fails if the section in README.md is missing or stale; its wording is free
    #[arg(long, conflicts_with = "write")]
    check: bool,
}

impl Docs {
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let mut draft = Draft::new(&Disk);
        let outcome = describe(&draft, here, &self.package).and_then(|description| match (self.write, self.check) {
            (true, _) => Ok(written(here, |draft| readme::write(draft, &description))),
            (_, true) => Ok(verdict(&readme::stale(&mut draft, &description)?, &description, here)),
            _ => Ok(Outcome::verbatim(markdown::section(&description), true)),
        });
        outcome.unwrap_or_else(|refusal| refused(&refusal, here))
    }
}

fn describe(draft: &Draft, here: &Path, package: &Path) -> Result<Description, Refusal> {
    Description::of(&draft.workspace(&folder(here, package)))
}

fn verdict(stale: &[String], description: &Description, here: &Path) -> Outcome {
    let name = printable(&Places::new(here).name(&description.folder.join(readme::NAME)));
    let lines: String = stale.iter().map(|fact| format!("{name}: {}\n", printable(fact))).collect();
    let summary = match stale {
        [] => format!("ok: {name} is up to date\n"),
        _ => format!("failed: {name} is stale; `package-sdk docs --write` refreshes it\n"),
    };
    Outcome::verbatim(lines + &summary, stale.is_empty())
}
