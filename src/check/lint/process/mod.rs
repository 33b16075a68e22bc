//! The lints of a process: a file for each, over one index of its steps, expressions and writes.

mod bindings;
mod cells;
mod described;
mod durations;
mod ends;
mod events;
mod exclusion;
mod flow;
mod forms;
mod guards;
mod ignored;
mod literals;
mod milestones;
mod names;
mod numbers;
mod permissions;
mod roles;
mod sites;
mod unset;
mod values;

use std::cell::OnceCell;

use crate::expr::Expr;
use crate::finding::Finding;
use crate::json::Json;
use crate::model::common::Cel;
use crate::model::process::{Process, Step};
use crate::package::{Catalog, Source};
use crate::program::{Expressions, Outline, StepId};
use crate::table::Table;
use crate::yaml::{Node, NodeId};
use flow::Flow;
use sites::{Site, Writes};

/// A process as far as the checker could compile it. It may have errors.
pub struct Checked<'a> {
    pub catalog: &'a Catalog,
    pub source: &'a Source,
    pub spec: &'a Process,
    pub outline: &'a Outline,
    pub expressions: &'a Expressions,
    pub tables: &'a [Table],
}

/// What every lint consults.
struct Subject<'a> {
    checked: Checked<'a>,
    /// Every compiled expression, in the order of its node.
    sites: Vec<Site<'a>>,
    writes: Writes<'a>,
    flow: Flow,
    /// The schema of each table's result.
    table_results: OnceCell<Vec<Json>>,
}

const LINTS: &[fn(&Subject, &mut Vec<Finding>)] = &[
    bindings::check,
    cells::check,
    durations::check,
    ends::check,
    events::check,
    exclusion::check,
    forms::check,
    ignored::check,
    literals::check,
    milestones::check,
    names::check,
    numbers::check,
    permissions::check,
    roles::check,
    unset::check,
    values::check,
];

pub fn check(checked: Checked, findings: &mut Vec<Finding>) {
    let subject = Subject {
        sites: sites::collect(&checked),
        writes: Writes::of(&checked),
        flow: Flow::of(checked.outline),
        table_results: OnceCell::new(),
        checked,
    };
    LINTS.iter().for_each(|lint| lint(&subject, findings));
}

impl<'a> std::ops::Deref for Subject<'a> {
    type Target = Checked<'a>;

    fn deref(&self) -> &Checked<'a> {
        &self.checked
    }
}

impl<'a> Checked<'a> {
    fn node(&self, id: NodeId) -> Node<'a> {
        self.source.document.node(id)
    }

    fn expr(&self, cel: &Cel) -> Option<&'a Expr> {
        self.expressions.get(cel.node)
    }

    fn step(&self, id: StepId) -> &'a Step {
        &self.outline[id].step
    }

    /// The steps whose keys, and those of their kind, are in order: elsewhere a misspelt key may hide anything.
    fn steps(&self) -> impl Iterator<Item = (StepId, &'a Step)> {
        self.outline.step_ids().map(|id| (id, self.step(id))).filter(|(_, step)| self.is_sound(step))
    }

    fn is_sound(&self, step: &Step) -> bool {
        self.source.is_sound()
            || self
                .source
                .sound(step.node)
                .is_some_and(|node| self.source.sound(node.get(step.kind.key()).id).is_some())
    }

    /// What stands under the key that names a step's kind.
    fn body(&self, step: &Step) -> Node<'a> {
        self.node(step.node).get(step.kind.key())
    }
}

impl<'a> Subject<'a> {
    fn site(&self, cel: &Cel) -> Option<&Site<'a>> {
        self.sites.binary_search_by_key(&cel.node, |site| site.node.id).ok().map(|index| &self.sites[index])
    }
}
