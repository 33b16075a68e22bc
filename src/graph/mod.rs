//! Pictures of processes and task types.
//!
//! `process` and `task_type` say what to show, as a [`Diagram`]. `svg`, `mermaid` and `html` know only diagrams.

mod coverage;
mod diagram;
mod html;
mod mermaid;
mod order;
mod process;
mod svg;
mod task_type;
mod topic;
mod words;

use std::path::Path;

use crate::check::{Analysis, Checked};
use crate::finding::{self, Finding};
use crate::model::scenario::Subject;
use crate::model::{Kind, Spec};
use crate::package::{Object, Scenario};
use crate::report::Places;
use crate::scenario::Run;
use diagram::Diagram;

/// The objects to show.
pub struct Gallery<'a> {
    analysis: &'a Analysis,
    pub exhibits: Vec<Exhibit<'a>>,
    /// Without one, each picture takes that which suits its size.
    pub direction: Option<Direction>,
}

/// A process, a task type or a rule. A rule has no picture, but it has scenarios.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    pub checked: &'a Checked,
    pub object: &'a Object,
}

/// The way in which stages and statuses follow each other. Steps always run downwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Right,
    Down,
}

/// The page of `test --html`.
pub fn page(analysis: &Analysis, runs: &[Run], places: &Places) -> String {
    Gallery::of(analysis).html(runs, places)
}

impl<'a> Gallery<'a> {
    /// All that the selected packages hold, dependencies first.
    pub fn of(analysis: &'a Analysis) -> Self {
        let packages = analysis.packages.iter().enumerate();
        let selected = packages.filter(|(index, _)| analysis.workspace.selected.contains(index));
        let exhibits = selected.flat_map(|(_, checked)| Exhibit::all(checked));
        Self { analysis, exhibits: exhibits.collect(), direction: None }
    }

    /// One image, with the pictures one under another. `None` if there is nothing to draw.
    pub fn svg(&self) -> Option<String> {
        Some(svg::document(&self.diagrams()?, self.direction))
    }

    /// One flowchart. `None` if there is nothing to draw.
    pub fn mermaid(&self) -> Option<String> {
        Some(mermaid::flowchart(&self.diagrams()?, self.direction))
    }

    /// One page, with the coverage and the timelines of `runs`.
    pub fn html(&self, runs: &[Run], places: &Places) -> String {
        html::page(self, runs, places)
    }

    /// Those of the check, and what else kept scenarios from running.
    pub fn errors(&self, runs: &[Run]) -> Vec<Finding> {
        let all = self.analysis.all_findings().chain(runs.iter().flat_map(|run| &run.problems));
        finding::distinct(all.filter(|finding| finding.is_error()).cloned().collect()).collect()
    }

    fn diagrams(&self) -> Option<Vec<Diagram>> {
        Some(self.exhibits.iter().filter_map(Exhibit::diagram).collect::<Vec<_>>()).filter(|all| !all.is_empty())
    }
}

impl<'a> Exhibit<'a> {
    pub fn all(checked: &'a Checked) -> impl Iterator<Item = Self> {
        let objects = [Kind::Process, Kind::TaskType, Kind::WorkRule].map(|kind| checked.package.own(kind));
        objects.into_iter().flatten().map(move |object| Self { checked, object })
    }

    /// Whether a file is the object's own, or one of its scenarios.
    pub fn is_at(&self, path: &Path) -> bool {
        let package = &self.checked.package;
        let scenarios = package.scenarios.iter().filter(|scenario| self.is_subject_of(scenario));
        let mut sources = scenarios.map(|scenario| &scenario.source).chain([&self.object.source]);
        sources.any(|source| package.folder.join(&source.path) == path)
    }

    fn is_subject_of(&self, scenario: &Scenario) -> bool {
        let kind = match scenario.file.subject {
            Subject::Process => Kind::Process,
            Subject::TaskType => Kind::TaskType,
            Subject::Rule => Kind::WorkRule,
        };
        kind == self.object.kind && scenario.file.object().is_some_and(|key| key.value == self.object.identity)
    }

    /// `None` for a rule, and for a file that lacks its shape. Other errors do no harm, so that a draft can be drawn.
    fn diagram(&self) -> Option<Diagram> {
        let Object { spec, source, .. } = self.object;
        match spec {
            _ if !source.is_sound() || !source.spec().is_map() => None,
            Spec::Process(spec) => Some(process::diagram(self, spec)),
            Spec::TaskType(spec) => Some(task_type::diagram(self.object, spec)),
            _ => None,
        }
    }
}
