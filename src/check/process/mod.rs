//! The process language: expressions, writes, references, structure and reachability.

mod expressions;
mod memory;
mod reachability;
mod schemas;
mod scope;
mod settings;
mod steps;
mod structure;
mod tables;
mod timing;
mod writes;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use settings::settings_schema;

use super::{Checked, Compiled, Context, lint};
use crate::finding::{Code, Finding};
use crate::json::Schema;
use crate::model::Kind;
use crate::model::process::{Assignee, Process, StepKind};
use crate::package::{Object, Source};
use crate::program::{Expressions, Outline, Program};
use crate::shape::{At, Name};
use crate::table::Table;
use crate::yaml::{Node, NodeId};
use expressions::Want;
pub(super) use expressions::fault_finding;
pub use scope::Scope;
pub(super) use scope::Typing;
pub(super) use settings::settings_fault;

struct Checker<'a> {
    context: Context<'a>,
    source: &'a Source,
    spec: &'a Process,
    outline: &'a Outline,
    /// `spec.data`, if it is a usable schema of an object.
    data: Option<writes::Target<'a>>,
    expressions: Expressions,
    /// The keys of all maps that write to the data.
    written: Vec<&'a str>,
    /// Expressions that were compiled with a stand-in for an unset variable, and the finding that stops a run.
    unset: Vec<(NodeId, Finding)>,
    findings: Vec<Finding>,
    /// When present, the scope of each expression is noted here and nothing is compiled.
    scopes: Option<HashMap<NodeId, Scope<'a>>>,
}

/// What each expression of a process can see, whether or not it compiles. Far cheaper than a check.
pub fn scopes<'a>(
    checked: &'a Checked,
    source: &'a Source,
    spec: &'a Process,
    outline: &'a Outline,
) -> HashMap<NodeId, Scope<'a>> {
    let context = Context { package: &checked.package, catalog: &checked.catalog, calendars: &checked.calendars };
    let mut checker = Checker { scopes: Some(HashMap::new()), ..Checker::new(context, source, spec, outline) };
    checker.expressions();
    checker.scopes.unwrap_or_default()
}

pub fn check(context: &Context, object: &Object, spec: &Arc<Process>) -> (Option<Compiled>, Vec<Finding>) {
    let (source, outline) = (&object.source, Outline::of(spec));
    let mut checker = Checker::new(*context, source, spec, &outline);
    let tables = checker.expressions();
    checker.structure();
    checker.reachability();

    let Checker { expressions, unset, mut findings, .. } = checker;
    let checked = lint::process::Checked {
        catalog: context.catalog,
        source,
        spec,
        outline: &outline,
        expressions: &expressions,
        tables: &tables,
    };
    lint::process::check(checked, &mut findings);
    if !source.is_sound() || !source.spec().is_map() || findings.iter().any(Finding::is_error) {
        return (None, findings);
    }
    let forms = outline.step_ids().filter_map(|id| match &outline[id].step.kind {
        StepKind::Human(human) => Some((id, Schema::new(human.form.as_ref()?.schema.value.clone()))),
        _ => None,
    });
    let reads_settings = expressions.iter().any(|(_, expr)| settings::reads(expr).next().is_some());
    let program = Program {
        key: object.identity.clone(),
        spec: spec.clone(),
        document: source.document.clone(),
        data_schema: Schema::new(spec.data.value.clone()),
        forms: forms.collect(),
        reads_settings,
        outline,
        expressions,
        tables,
    };
    let unset = unset.into_iter().map(|(_, finding)| finding).collect();
    (Some(Compiled { program: Arc::new(program), unset }), findings)
}

impl<'a> Checker<'a> {
    fn new(context: Context<'a>, source: &'a Source, spec: &'a Process, outline: &'a Outline) -> Self {
        Self {
            context,
            source,
            spec,
            outline,
            data: None,
            expressions: Expressions::default(),
            written: Vec::new(),
            unset: Vec::new(),
            findings: Vec::new(),
            scopes: None,
        }
    }

    /// Checks everything that holds an expression, and gives the decision tables.
    fn expressions(&mut self) -> Vec<Table> {
        self.data_schema();
        let scope = self.base_scope();
        self.header(&scope);
        self.steps(&scope);
        self.projection(&scope);
        self.retrospective(&scope);
        self.spec.decisions.iter().map(|table| self.table(table, &scope)).collect()
    }

    /// Reports a finding about a node, unless the node is a placeholder for something ill-shaped.
    fn flag<F: Into<Option<Finding>>>(&mut self, node: NodeId, finding: impl FnOnce(Node<'a>) -> F) {
        self.findings.extend(self.source.sound(node).and_then(|node| finding(node).into()));
    }

    fn node(&self, id: NodeId) -> Node<'a> {
        self.source.document.node(id)
    }

    fn reference(&mut self, kind: Kind, name: &At<Name>, code: Code) {
        let catalog = self.context.catalog;
        self.flag(name.node, |node| catalog.unresolved(kind, node, code));
    }

    fn chain(&mut self, chain: &[Assignee], scope: &Scope<'a>) {
        for assignee in chain {
            match assignee {
                Assignee::Agent(key) => self.reference(Kind::Agent, key, Code::UnknownAgent),
                Assignee::Expr(cel) => self.expect(cel, scope, Want::Text),
                Assignee::Role(_) | Assignee::Principal(_) => {}
            }
        }
    }

    /// All that stands on the process and its stages, outside steps.
    fn header(&mut self, scope: &Scope<'a>) {
        let spec = self.spec;
        match &spec.identity {
            Some(identity) => self.reference(Kind::Agent, &identity.agent, Code::UnknownAgent),
            None => self.flag(spec.node, |node| {
                node.finding(
                    Code::ProcessIdentityRequired,
                    "the process has no `identity`, so the platform will not publish it",
                )
                .absent("identity")
                .hint("add `identity: {agent: <key>}`: the Agent in whose name it creates tasks and calls skills")
            }),
        }
        if !self.node(spec.node).has("owner") {
            self.flag(spec.node, |node| {
                node.finding(
                    Code::ProcessOwnerMissing,
                    "the process has no `owner`, so nobody hears of its failures and missed deadlines",
                )
                .absent("owner")
                .hint("add `owner: [{role: <slug>}]`")
            });
        }
        self.chain(&spec.owner, scope);
        if let Some(calendar) = &spec.calendar {
            self.calendar(calendar);
        }
        self.due(spec.due.as_ref(), scope);

        let started = self.trigger(&spec.start.on, scope);
        self.expect(&spec.start.key, &started, Want::Key);
        self.write_data(&spec.start.set, &started);
        for stage in &spec.stages {
            for guard in
                stage.entry.iter().chain(&stage.exit).chain(stage.milestones.iter().map(|milestone| &milestone.when))
            {
                self.expect(guard, scope, Want::Bool);
            }
        }
        for timer in &self.outline.timers {
            self.moment(Some(&timer.declared(spec).at), scope);
        }
    }
}
