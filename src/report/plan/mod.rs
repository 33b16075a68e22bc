//! A plan for people: the same rows for a terminal and for a comment on a pull request.

mod markdown;
mod rows;
mod server;
mod values;

use std::collections::HashSet;
use std::fmt::Write;

use anstyle::Style;

use super::text::{self, BAD, GOOD, WARY};
use super::{Places, printable};
use crate::finding::Finding;
use crate::package::Package;
use crate::plan::Plan;
use crate::remote::api::CorePlan;
use crate::source::Span;
use crate::suggest::count;
pub use markdown::markdown_failure;

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Added,
    Removed,
    Changed,
    /// Something that needs the reader's attention.
    Alert,
    None,
}

struct Row {
    sign: Sign,
    depth: usize,
    text: String,
}

#[derive(Default)]
struct Rows(Vec<Row>);

impl Rows {
    fn add(&mut self, sign: Sign, depth: usize, text: impl AsRef<str>) {
        self.0.push(Row { sign, depth, text: printable(text.as_ref()) });
    }
}

impl Sign {
    fn look(self) -> (char, Style) {
        match self {
            Self::Added => ('+', GOOD),
            Self::Removed => ('-', BAD),
            Self::Changed => ('~', WARY),
            Self::Alert => ('!', BAD),
            Self::None => (' ', Style::new()),
        }
    }
}

/// Plans laid out, whoever made them.
pub struct Page<'a> {
    /// Each package's title and rows.
    sections: Vec<(String, Rows)>,
    /// That of each object, as JSON spells it.
    actions: Vec<String>,
    /// Errors last, next to the verdict.
    problems: Vec<&'a Finding>,
}

impl<'a> Page<'a> {
    /// `exported` tells whether the plans had instances to judge.
    pub fn of(plans: &'a [Plan], exported: bool, places: &Places) -> Self {
        let changes = plans.iter().flat_map(|plan| &plan.changes);
        Self {
            sections: plans.iter().map(|plan| (title(plan), rows::of(plan, exported, places))).collect(),
            actions: changes.map(|change| rows::spelling(change.action)).collect(),
            problems: distinct(plans.iter().flat_map(|plan| &plan.problems)),
        }
    }

    pub fn of_server(plans: &[(&Package, &CorePlan)], problems: &'a [Finding]) -> Self {
        let section = |(package, plan): &(&Package, &CorePlan)| {
            (
                format!("Package {} {}, as the server plans it", package.key, package.manifest.version),
                server::rows(plan),
            )
        };
        Self {
            sections: plans.iter().map(section).collect(),
            actions: plans.iter().flat_map(|(_, plan)| &plan.changes).map(|change| change.action.clone()).collect(),
            problems: distinct(problems.iter()),
        }
    }

    pub fn is_ok(&self) -> bool {
        !self.problems.iter().any(|problem| problem.is_error())
    }

    pub fn text(&self, places: &Places) -> String {
        let (mut out, bold) = (String::new(), Style::new().bold());
        for (title, rows) in &self.sections {
            let _ = writeln!(out, "{bold}{}{bold:#}\n", printable(title));
            for Row { sign, depth, text } in &rows.0 {
                let (mark, style) = sign.look();
                let indent = 2 + depth * 4;
                let _ = if text.is_empty() {
                    writeln!(out)
                } else {
                    writeln!(out, "{:indent$}{style}{mark}{style:#} {text}", "")
                };
            }
        }
        out + &text::findings(self.problems.iter().copied(), places)
            + &text::verdict(self.is_ok())
            + &self.summary()
            + "\n"
    }

    fn summary(&self) -> String {
        let tally = |action: &str| self.actions.iter().filter(|other| *other == action).count();
        let actions = ["create", "update", "rename", "restore", "retire", "unchanged"].into_iter();
        let shown = actions.filter(|action| tally(action) > 0 || matches!(*action, "create" | "update"));
        let part = |action| format!("{} {}{action}", tally(action), if action == "unchanged" { "" } else { "to " });
        let mut line = shown.map(part).collect::<Vec<_>>().join(", ");
        let errors = self.problems.iter().filter(|finding| finding.is_error()).count();
        if !self.problems.is_empty() {
            let _ = write!(line, "; {}, {}", count(errors, "error"), count(self.problems.len() - errors, "warning"));
        }
        line
    }
}

fn title(plan: &Plan) -> String {
    let (key, version) = (&plan.package.key, &plan.package.manifest.version);
    match plan.published.as_ref().map(|old| &old.manifest.version) {
        Some(old) if old.value == version.value => format!("Package {key} {version}"),
        Some(old) => format!("Package {key} {old} -> {version}"),
        None => format!("Package {key} {version}, not published yet"),
    }
}

/// Plans repeat the findings of the packages that they share.
fn distinct<'a>(problems: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut seen = HashSet::new();
    let mut all: Vec<_> =
        problems.filter(|&it| seen.insert((it.span.as_ref().map(Span::position), it.code, &it.message))).collect();
    all.sort_by_key(|finding| finding.is_error());
    all
}
