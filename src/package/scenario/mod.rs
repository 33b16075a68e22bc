//! From the files under `tests/` to scenarios.
//!
//! An extended file is laid over its opening and filled with each row of its table here, so that checks and runners
//! meet only flat scenarios, whose nodes still point at the text that they came from.

mod opening;
mod table;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::load::Loader;
use super::object::empty;
use super::{Scenario, Source};
use crate::finding::{self, Code, Finding};
use crate::model::scenario::ScenarioFile;
use crate::shape::{Decode, Dialect, Fault, Shaped, validate_in};
use crate::yaml::{Document, Size};

/// The extended files of a package as written, by path.
pub(super) type Drafts = BTreeMap<String, Document>;

/// An extended file laid over its openings.
struct Template<'a> {
    path: &'a str,
    document: Document,
    /// `None` if the file cannot be put together.
    table: Option<table::Table>,
    findings: Vec<Finding>,
}

/// The dialect of a file under `tests/`, and its path without the suffix. `None` if it is no scenario.
pub fn classify(path: &str) -> Option<(Dialect, &str)> {
    let path = path.strip_suffix(".yaml").or(path.strip_suffix(".yml"))?;
    let with = |suffix, dialect| Some((dialect, path.strip_suffix(suffix)?));
    with(".test", Dialect::Plain).or(with(".scenario", Dialect::Extended))
}

impl Loader<'_> {
    pub(super) fn plain_scenario(&self, path: &str, mut document: Document, findings: &mut Vec<Finding>) -> Scenario {
        let mut faults = shape_faults(Dialect::Plain, &document);
        if self.values.substitute(&mut document, &self.published) && faults.is_empty() {
            faults = shape_faults(Dialect::Plain, &document);
        }
        Scenario::new(Dialect::Plain, Source::new(path, document, faults, findings))
    }

    /// One scenario for each extended file, or for each row of its table.
    pub(super) fn extended_scenarios(&self, drafts: &Drafts, findings: &mut Vec<Finding>) -> Vec<Scenario> {
        let templates: Vec<_> = drafts.par_iter().map(|(path, _)| self.template(drafts, path)).collect();
        // Every row is paid for by now, and none is made yet.
        if !self.local.holds() {
            return Vec::new();
        }
        let expanded: Vec<_> = templates.into_par_iter().flatten().map(|template| self.expand(template)).collect();
        let openings: HashSet<_> = drafts.keys().filter_map(|path| opening::find(drafts, path)).collect();
        let all_read = drafts.values().all(Document::is_complete);
        let (mut scenarios, mut found) = (Vec::new(), Vec::new());
        for (rows, faults) in expanded {
            found.extend(faults);
            for row in rows {
                let steps = row.source.root().get("steps");
                if !steps.is_list() || steps.items().len() > 0 {
                    scenarios.push(row);
                } else if all_read && row.source.is_sound() && !openings.contains(&*row.source.path) {
                    let message = "this scenario has no steps, and is not the `opening` of another";
                    found.push(steps.finding(Code::InvalidTest, message));
                }
            }
        }
        findings.extend(finding::distinct(found));
        scenarios
    }

    /// `None` once the budget has run out.
    fn template<'a>(&self, drafts: &'a Drafts, path: &'a str) -> Option<Template<'a>> {
        let mut findings = Vec::new();
        let Some(openings) = opening::chain(drafts, path, &mut findings) else {
            return Some(Template { path, document: drafts[path].clone(), table: None, findings });
        };
        let imported = openings.iter().fold(Size::default(), |size, opening| size + opening.size());
        if !self.local.spend(Size { nodes: imported.nodes, ..Size::default() }) {
            return None;
        }
        let mut document = drafts[path].clone();
        let openings: Vec<_> = openings.into_iter().map(|opening| document.import(opening)).collect();
        let table = table::Table::read(&document, &openings, &mut findings);
        openings.iter().for_each(|&opening| opening::apply(&mut document, opening));
        let Some(nodes) = table.weight(&document) else {
            let finding =
                document.root().finding(Code::InvalidTest, "this scenario is too large once its values are in place");
            findings.push(finding.hint("split its table among several files"));
            return Some(Template { path, document, table: None, findings });
        };
        self.local.spend(Size { nodes, ..Size::default() });
        Some(Template { path, document, table: Some(table), findings })
    }

    fn expand(&self, Template { path, document, table, mut findings }: Template) -> (Vec<Scenario>, Vec<Finding>) {
        let Some(table) = table else { return unusable(path, document, findings) };
        let mut rows = Vec::new();
        for (mut document, mut faults) in table.fill(&document) {
            self.values.substitute(&mut document, &self.local);
            let unfilled: HashSet<_> = faults.iter().map(|fault| fault.node).collect();
            let slips = shape_faults(Dialect::Extended, &document);
            faults.extend(slips.into_iter().filter(|fault| !unfilled.contains(&fault.node)));
            rows.push(Scenario::new(Dialect::Extended, Source::new(path, document, faults, &mut findings)));
        }
        // The name tells the results apart, and seeds their ids.
        if rows.iter().map(|row| &row.file.name).collect::<HashSet<_>>().len() < rows.len() {
            for (row, number) in rows.iter_mut().zip(1..) {
                row.file.name = format!("{} (example {number})", row.file.name).into();
            }
        }
        (rows, findings)
    }
}

/// A file that cannot be put together is only half a scenario, so nothing more is said of it.
fn unusable(path: &str, document: Document, mut findings: Vec<Finding>) -> (Vec<Scenario>, Vec<Finding>) {
    let source = Source::new(path, document, Vec::new(), &mut findings);
    let source = Source { flaws: source.document.scalars().collect(), ..source };
    (vec![Scenario::new(Dialect::Extended, source)], findings)
}

impl Scenario {
    fn new(dialect: Dialect, source: Source) -> Self {
        Self { dialect, file: ScenarioFile::decode(source.root()), source }
    }
}

fn shape_faults(dialect: Dialect, document: &Document) -> Vec<Fault> {
    let root = document.root();
    match document.is_complete() {
        true if !root.exists() => vec![Fault { node: root.id, finding: empty(root, Code::InvalidTest) }],
        true => validate_in(dialect, &ScenarioFile::SHAPE, root, Code::InvalidTest),
        false => Vec::new(),
    }
}
