//! Where each expression stands, and what writes each field of the data.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use super::Checked;
use crate::expr::{self, Expr};
use crate::finding::{Code, Finding};
use crate::model::common::{Cel, CelMap};
use crate::model::process::StepKind;
use crate::program::StepId;
use crate::source::{Edit, Span};
use crate::yaml::{Node, NodeId};

/// When an expression is evaluated. The numbers index the lists of the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Start,
    /// Its `where`, `key` or `set`.
    Correlation(usize),
    /// Its `where`.
    Reaction(usize),
    Entry(usize),
    Exit(usize),
    Milestone {
        stage: usize,
        index: usize,
    },
    When(StepId),
    Body(StepId),
    /// The `where` of an option of a `listen`.
    Option(StepId, usize),
    /// `output.as` or `export.as`.
    Output(StepId),
    Elsewhere,
}

impl Place {
    pub fn step(self) -> Option<StepId> {
        match self {
            Self::When(step) | Self::Body(step) | Self::Option(step, _) | Self::Output(step) => Some(step),
            _ => None,
        }
    }
}

pub struct Site<'a> {
    pub node: Node<'a>,
    pub expr: &'a Expr,
    pub place: Place,
}

impl Site<'_> {
    pub fn span(&self, range: Range<usize>) -> Span {
        self.node.span_within(range)
    }

    pub fn finding(&self, range: Range<usize>, code: Code, message: impl Into<String>) -> Finding {
        self.node.finding_at(self.span(range), code, message)
    }

    pub fn reads(&self, slot: usize) -> bool {
        self.expr.reads().iter().any(|read| read.slot == Some(slot))
    }

    /// Whether a variable without a value stands in the text, so that a literal may be a stand-in.
    pub fn has_unset_variable(&self) -> bool {
        self.node.text().contains("${")
    }

    /// The edit that makes a string literal say `text`.
    pub fn restate(&self, literal: expr::Node, text: &str) -> Option<Edit> {
        let (range, old) = (literal.range(), literal.as_str()?);
        let is_bare = range.len() == old.len() + 2 && !text.contains(['\'', '"', '\\', '\n']);
        is_bare.then(|| self.node.replace(range.start + 1..range.end - 1, text))?
    }
}

pub fn collect<'a>(checked: &Checked<'a>) -> Vec<Site<'a>> {
    // An expression has the place of the nearest node above it that has one.
    let mut places = Vec::new();
    let mut mark = |node: NodeId, place| {
        places.resize(places.len().max(node.index() + 1), None);
        places[node.index()] = Some(place);
    };
    let spec = checked.spec;
    mark(spec.start.node, Place::Start);
    spec.correlate.iter().enumerate().for_each(|(index, entry)| mark(entry.node, Place::Correlation(index)));
    spec.on_event.iter().enumerate().for_each(|(index, entry)| mark(entry.node, Place::Reaction(index)));
    for (stage, declared) in spec.stages.iter().enumerate() {
        declared.entry.iter().for_each(|entry| mark(entry.node, Place::Entry(stage)));
        declared.exit.iter().for_each(|exit| mark(exit.node, Place::Exit(stage)));
        for (index, milestone) in declared.milestones.iter().enumerate() {
            mark(milestone.node, Place::Milestone { stage, index });
        }
    }
    for id in checked.outline.step_ids() {
        let step = checked.step(id);
        mark(step.node, Place::Body(id));
        step.when.iter().for_each(|when| mark(when.node, Place::When(id)));
        mark(step.output.node, Place::Output(id));
        mark(step.export.node, Place::Output(id));
        if let StepKind::Listen(listen) = &step.kind {
            listen.any.iter().enumerate().for_each(|(index, option)| mark(option.on.node, Place::Option(id, index)));
        }
    }
    let site = |(id, expr)| {
        let node = checked.node(id);
        let place = node.ancestors().find_map(|above| *places.get(above.id.index())?);
        Site { node, expr, place: place.unwrap_or(Place::Elsewhere) }
    };
    checked.expressions.iter().map(site).collect()
}

/// One entry of a map that really writes to the data.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub key: &'a str,
    pub cel: &'a Cel,
    pub place: Place,
}

/// By key.
pub struct Writes<'a>(BTreeMap<&'a str, Vec<Write<'a>>>);

impl<'a> Writes<'a> {
    pub fn of(checked: &Checked<'a>) -> Self {
        let mut writes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut add = |map: &'a CelMap, place| {
            for (key, cel) in map.iter() {
                writes.entry(key.as_str()).or_default().push(Write { key, cel, place });
            }
        };
        add(&checked.spec.start.set, Place::Start);
        checked.spec.correlate.iter().enumerate().for_each(|(index, entry)| add(&entry.set, Place::Correlation(index)));
        for id in checked.outline.step_ids() {
            let step = checked.step(id);
            if let StepKind::Set(map) = &step.kind {
                add(map, Place::Body(id));
            } else if has_result(&step.kind) {
                add(&step.output.as_, Place::Output(id));
                add(&step.export.as_, Place::Output(id));
            }
        }
        Self(writes)
    }

    pub fn all(&self) -> impl Iterator<Item = &Write<'a>> {
        self.0.values().flatten()
    }

    /// The writes of a read's path such as `data.a.b`, of what holds it and of what it holds. `None` if the path is
    /// not in the data, or has so many writes that following them for each read would take quadratic time.
    pub fn of_path(&self, path: &str) -> Option<Vec<Write<'a>>> {
        const MOST: usize = 32;
        let path = path.strip_prefix("data.")?.split('[').next()?;
        let holders = path.match_indices('.').filter_map(|(at, _)| self.0.get(&path[..at]));
        // `.` sorts before every character of a name, so the keys below a path directly follow it.
        let from_path = self.0.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        let held = from_path
            .take_while(|(key, _)| key.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
        let writes: Vec<_> = holders.chain(held.map(|(_, writes)| writes)).flatten().take(MOST + 1).copied().collect();
        (writes.len() <= MOST).then_some(writes)
    }
}

/// Whether a step of this kind finishes with a result, which is when `output.as` and `export.as` are written.
pub fn has_result(kind: &StepKind) -> bool {
    use StepKind::*;
    matches!(kind, Human(_) | Approve(_) | Call(_) | Decide(_) | Recall(_) | Listen(_) | Wait(_))
}
