//! Packages in, [`Analysis`] out: all findings, and the programs that can run.

mod agent;
mod calendar;
mod connection;
mod duplicates;
pub mod events;
pub mod guards;
mod installation;
mod knowledge;
pub mod lint;
mod manifest;
mod messages;
mod organisation;
mod pattern;
mod process;
mod requires;
mod scenario;
mod screen;
mod settings;
mod variables;
pub mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use calendar::build as build_calendar;
use rayon::prelude::*;

pub use calendar::revise as revise_calendar;
pub use knowledge::used_terms;
pub use manifest::PLATFORM_SERIES;
pub use process::{Scope, scopes};
pub use screen::scope as screen_scope;

use crate::calendar::Calendars;
use crate::finding::{self, Finding};
use crate::model::{Kind, Spec};
use crate::package::{Catalog, Object, Package, Workspace};
use crate::program::Program;
use crate::shape::Name;
use crate::work::rule::Rule;

#[derive(Debug)]
pub struct Analysis {
    pub workspace: Workspace,
    /// In the order of `workspace.packages`.
    pub packages: Vec<Checked>,
    /// What concerns no single package.
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Checked {
    pub package: Arc<Package>,
    pub catalog: Catalog,
    /// The visible calendars that are valid.
    pub calendars: Calendars,
    /// The package's own processes that have no error, by key.
    pub programs: BTreeMap<Name, Compiled>,
    /// Its own work rules that have no error, by key.
    pub rules: BTreeMap<Name, Arc<Rule>>,
    /// In reading order.
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Compiled {
    pub program: Arc<Program>,
    /// Errors that stop a run but not a check: expressions that need a variable which has no value.
    pub unset: Vec<Finding>,
}

/// What every check of one package can consult.
#[derive(Clone, Copy)]
struct Context<'a> {
    package: &'a Package,
    catalog: &'a Catalog,
    calendars: &'a Calendars,
}

pub fn analyse(workspace: Workspace) -> Analysis {
    let calendars: Vec<_> = workspace.packages.iter().map(|package| calendar::build_all(package)).collect();
    let duplicates = duplicates::find(&workspace);
    let check = |(index, mut findings): (usize, Vec<Finding>)| {
        let package = &workspace.packages[index];
        let catalog = workspace.catalog(index);
        let visible = workspace.visible(index).rev().flat_map(|other| calendars[other].0.clone()).collect();
        let context = Context { package, catalog: &catalog, calendars: &visible };
        findings.extend(package.findings.iter().chain(&calendars[index].1).cloned());
        findings.extend(requires::check(&workspace, index));
        findings.extend(variables::check(package));
        findings.extend(manifest::check(package));
        findings.extend(knowledge::check(&context));
        check_texts(&context, &mut findings);
        let (mut of_work, mut of_scenarios) = (Vec::new(), Vec::new());
        let (programs, rules) = rayon::join(
            || check_objects(&context, &mut findings),
            || {
                of_scenarios = scenario::check_all(&context);
                work::check_all(package, &catalog, &mut of_work)
            },
        );
        findings.extend(of_work.into_iter().chain(of_scenarios));
        lint::check_files(package, &mut findings);
        lint::allow::filter(&mut findings);
        finding::sort(&mut findings);
        finding::curb(&mut findings);
        Checked { package: package.clone(), catalog, calendars: visible, programs, rules, findings }
    };
    let packages = duplicates.into_par_iter().enumerate().map(check).collect();
    let mut findings = [workspace.findings.clone(), installation::check(&workspace)].concat();
    lint::allow::filter(&mut findings);
    finding::sort(&mut findings);
    finding::curb(&mut findings);
    Analysis { findings, packages, workspace }
}

/// The settings and the screens, with the dictionaries that give their texts.
fn check_texts(context: &Context, findings: &mut Vec<Finding>) {
    let mut messages = messages::Messages::read(context.package, findings);
    settings::check(context.package, &mut messages, findings);
    screen::check_all(context, &mut messages, findings);
    findings.extend(messages.unused());
}

fn check_objects(context: &Context, findings: &mut Vec<Finding>) -> BTreeMap<Name, Compiled> {
    let readable = context.package.objects.par_iter().filter(|object| object.source.document.is_complete());
    let results: Vec<_> = readable
        .map(|object| match &object.spec {
            Spec::Process(spec) => process::check(context, object, spec),
            Spec::Agent(spec) => (None, agent::check(context.catalog, &object.source, spec)),
            _ if object.kind == Kind::ConnectionType => (None, connection::check(&object.source)),
            _ if object.kind == Kind::WorkspaceType => {
                (None, organisation::workspace_type(context.catalog, &object.source))
            }
            _ if object.kind == Kind::ProjectTemplate => (None, organisation::project_template(&object.source)),
            _ => (None, Vec::new()),
        })
        .collect();
    let mut programs = BTreeMap::new();
    for (compiled, found) in results {
        findings.extend(found);
        programs.extend(compiled.map(|compiled| (compiled.program.key.clone(), compiled)));
    }
    programs
}

impl Checked {
    /// Compiles a process from elsewhere against what this package can see. `None` if it has errors.
    pub fn compile(&self, object: &Object) -> Option<Arc<Program>> {
        let Spec::Process(spec) = &object.spec else { return None };
        let context = Context { package: &self.package, catalog: &self.catalog, calendars: &self.calendars };
        process::check(&context, object, spec).0.map(|compiled| compiled.program)
    }
}

impl Analysis {
    /// Every finding: those of no package, then each package's, dependencies first.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().chain(self.packages.iter().flat_map(|checked| &checked.findings))
    }

    pub fn has_errors(&self) -> bool {
        self.all_findings().any(Finding::is_error)
    }

    /// A package and all that it requires, dependencies first.
    pub fn visible(&self, package: usize) -> impl Iterator<Item = &Checked> + Clone {
        self.workspace.visible(package).map(|index| &self.packages[index])
    }
}
