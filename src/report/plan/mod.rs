//! A plan for people: the same rows for a terminal and for a comment on a pull request.

mod rows;
mod values;

use std::collections::HashSet;
use std::fmt::Write;

use anstyle::Style;

use super::text::{self, BAD, GOOD, WARY};
use super::{Places, printable};
use crate::finding::Finding;
use crate::plan::{Action, Plan};
use crate::suggest::count;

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

/// `exported` tells whether the plan had instances to judge.
pub fn text(plans: &[Plan], exported: bool, places: &Places) -> String {
    let (mut out, bold) = (String::new(), Style::new().bold());
    for plan in plans {
        let _ = writeln!(out, "{bold}{}{bold:#}\n", printable(&title(plan)));
        for Row { sign, depth, text } in rows::of(plan, exported, places).0 {
            let (mark, style) = sign.look();
            let indent = 2 + depth * 4;
            let _ = if text.is_empty() {
                writeln!(out)
            } else {
                writeln!(out, "{:indent$}{style}{mark}{style:#} {text}", "")
            };
        }
    }
    let problems = problems(plans);
    out + &text::findings(problems.iter().copied(), places)
        + &text::verdict(plans.iter().all(Plan::is_ok))
        + &summary(plans)
        + "\n"
}

/// All that an author wrote stands in fenced blocks, where it can neither format, link nor mention anybody.
pub fn markdown(plans: &[Plan], exported: bool, places: &Places) -> String {
    let verdict = if plans.iter().all(Plan::is_ok) { "can be applied" } else { "would be refused" };
    let mut out = format!("### The plan {verdict}\n\n{}.\n", summary(plans));
    for plan in plans {
        let mut body = format!("@@ {} @@\n\n", printable(&title(plan)));
        for Row { sign, depth, text } in rows::of(plan, exported, places).0 {
            // The sign stands in the first column, where a diff is coloured by it.
            body += format!("{} {:indent$}{text}", sign.look().0, "", indent = depth * 4).trim_end();
            body.push('\n');
        }
        out += &fenced("diff", &body);
    }
    out + &markdown_problems(problems(plans), places)
}

/// Stands in for a plan that could not be made.
pub fn markdown_failure(problems: &[Finding], places: &Places) -> String {
    "### No plan could be made\n".to_owned() + &markdown_problems(problems.iter().collect(), places)
}

fn markdown_problems(problems: Vec<&Finding>, places: &Places) -> String {
    let lines = anstream::adapter::strip_str(&text::short(problems, places)).to_string();
    if lines.is_empty() { lines } else { "\n#### Problems\n".to_owned() + &fenced("text", &lines) }
}

fn fenced(language: &str, body: &str) -> String {
    let longest = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}{language}\n{}\n{fence}\n", body.trim_end())
}

fn title(plan: &Plan) -> String {
    let (key, version) = (&plan.package.key, &plan.package.manifest.version);
    match plan.published.as_ref().map(|old| &old.manifest.version) {
        Some(old) if old.value == version.value => format!("Package {key} {version}"),
        Some(old) => format!("Package {key} {old} -> {version}"),
        None => format!("Package {key} {version}, not published yet"),
    }
}

/// Errors last, next to the verdict. Plans repeat the findings of the packages that they share.
fn problems(plans: &[Plan]) -> Vec<&Finding> {
    let mut seen = HashSet::new();
    let mut all: Vec<_> = plans.iter().flat_map(|plan| &plan.problems).collect();
    all.retain(|&it| {
        seen.insert((it.span.as_ref().map(|span| (span.file.path(), span.range.start)), it.code, &it.message))
    });
    all.sort_by_key(|finding| finding.is_error());
    all
}

fn summary(plans: &[Plan]) -> String {
    let tally = |action| plans.iter().flat_map(|plan| &plan.changes).filter(|change| change.action == action).count();
    let actions = [
        (Action::Create, "to create"),
        (Action::Update, "to update"),
        (Action::Rename, "to rename"),
        (Action::Retire, "to retire"),
        (Action::Unchanged, "unchanged"),
    ];
    let shown = actions
        .into_iter()
        .filter(|&(action, _)| tally(action) > 0 || matches!(action, Action::Create | Action::Update));
    let mut line = shown.map(|(action, words)| format!("{} {words}", tally(action))).collect::<Vec<_>>().join(", ");
    let (errors, warnings): (Vec<_>, Vec<_>) = problems(plans).into_iter().partition(|finding| finding.is_error());
    if errors.len() + warnings.len() > 0 {
        let _ = write!(line, "; {}, {}", count(errors.len(), "error"), count(warnings.len(), "warning"));
    }
    line
}
