//! `package-sdk graph`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::{Outcome, Packages, note};
use crate::check::Analysis;
use crate::finding::{Code, Finding, Severity};
use crate::graph::{Direction, Exhibit, Gallery};
use crate::model::Kind;
use crate::report::{Places, text};
use crate::scenario::{self, Run};
use crate::source::Disk;

#[derive(Args)]
pub struct Graph {
    #[command(flatten)]
    packages: Packages,
    /// What to write [default: by the extension of --output, else svg]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Writes to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draws only this process; may be repeated. A PATH that is an object's file or its scenario does the same
    #[arg(long = "process", value_name = "KEY")]
    processes: Vec<String>,
    /// Draws only this task type; may be repeated
    #[arg(long = "task-type", value_name = "KEY")]
    task_types: Vec<String>,
    /// Which way stages and statuses follow each other [default: right where that fits]
    #[arg(long, value_enum)]
    direction: Option<Way>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One image
    Svg,
    /// One flowchart, for Markdown
    Mermaid,
    /// One page, with the coverage and the timeline of each scenario
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    Right,
    Down,
}

impl Graph {
    /// Draws what it can, even after errors. They go to standard error, since standard output is the picture.
    pub(super) fn run(&self, here: &Path) -> Outcome {
        let format = match self.format() {
            Ok(format) => format,
            Err(message) => {
                note(format!("error: {message}"));
                return Outcome { status: 2, ..Outcome::verbatim(String::new(), false) };
            }
        };
        let (analysis, places) = (self.packages.analyse(&Disk, here), Places::new(here));
        let mut gallery = Gallery::of(&analysis);
        let unknown = self.unknown_keys(&gallery);
        gallery.exhibits.retain(|exhibit| self.is_chosen(exhibit, here));
        gallery.direction = self.direction.map(|way| match way {
            Way::Right => Direction::Right,
            Way::Down => Direction::Down,
        });
        let mut runs = Vec::new();
        let document = match format {
            _ if !unknown.is_empty() || analysis.packages.is_empty() => None,
            Format::Svg => gallery.svg(),
            Format::Mermaid => gallery.mermaid(),
            Format::Html => {
                runs = scenarios(&analysis);
                Some(gallery.html(&runs, &places))
            }
        };
        let errors = [gallery.errors(&runs), unknown].concat();
        let _ = write!(anstream::stderr(), "{}", text::findings(&errors, &places));
        if document.is_none() && errors.is_empty() {
            note("error: there is no process and no task type to draw");
        }
        let outcome = Outcome::verbatim(String::new(), document.is_some() && errors.is_empty());
        match (document, &self.output) {
            (Some(document), Some(path)) => Outcome { files: vec![(path.clone(), document)], ..outcome },
            (document, _) => Outcome { output: document.unwrap_or_default(), ..outcome },
        }
    }

    fn format(&self) -> Result<Format, String> {
        let (None, Some(path)) = (self.format, &self.output) else { return Ok(self.format.unwrap_or(Format::Svg)) };
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Format::Svg),
            Some("mmd" | "mermaid") => Ok(Format::Mermaid),
            Some("html" | "htm") => Ok(Format::Html),
            _ => Err(format!(
                "`{}` does not end in .svg, .mmd or .html: say what to write with --format",
                path.display()
            )),
        }
    }

    fn keys(&self) -> impl Iterator<Item = (Kind, &str)> {
        let processes = self.processes.iter().map(|key| (Kind::Process, key.as_str()));
        processes.chain(self.task_types.iter().map(|key| (Kind::TaskType, key.as_str())))
    }

    fn unknown_keys(&self, gallery: &Gallery) -> Vec<Finding> {
        let finding = |(kind, key): (Kind, &str)| {
            let objects = gallery.exhibits.iter().map(|exhibit| exhibit.object).filter(|object| object.kind == kind);
            let known: Vec<_> = objects.map(|object| &*object.identity).collect();
            let (code, noun) = if kind == Kind::Process {
                (Code::UnknownProcess, "process")
            } else {
                (Code::UnknownTaskType, "task type")
            };
            let finding = Finding::new(code, None, format!("the selected packages have no {noun} `{key}`"));
            (!known.contains(&key)).then(|| finding.severity(Severity::Error).suggest(key, known, |_| None))
        };
        self.keys().filter_map(finding).collect()
    }

    /// Keys outrank paths. A path that is no exhibit's file or scenario stands for its whole package.
    fn is_chosen(&self, exhibit: &Exhibit, here: &Path) -> bool {
        let Exhibit { checked, object } = exhibit;
        if self.keys().next().is_some() {
            return self.keys().any(|chosen| chosen == (object.kind, &object.identity));
        }
        let paths = self.packages.paths.iter().chain(&self.packages.package).map(|path| Disk::locate(&here.join(path)));
        let own: Vec<_> = paths.filter(|path| path.starts_with(&checked.package.folder)).collect();
        let chooses = |path: &PathBuf| {
            let mut all = Exhibit::all(checked).filter(|other| other.is_at(path)).peekable();
            all.peek().is_none() || all.any(|other| std::ptr::eq(other.object, *object))
        };
        own.is_empty() || own.iter().any(chooses)
    }
}

/// As `test` runs them: all or, after an error, none.
fn scenarios(analysis: &Analysis) -> Vec<Run> {
    let selected = if analysis.has_errors() { &[][..] } else { &analysis.workspace.selected };
    let run = |&index: &usize| scenario::run(analysis, index, &analysis.packages[index].package.scenarios, Vec::new());
    selected.par_iter().map(run).collect()
}
