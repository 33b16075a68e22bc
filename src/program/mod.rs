//! A process that the checker has compiled: what the engine runs.

mod names;
mod outline;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use names::writes_of;
pub use outline::{Block, BlockId, Element, ElementKind, Outline, Owner, Part, StepId, StepPlace, TimerPlace};

use crate::expr::Expr;
use crate::json::{Json, Schema};
use crate::model::common::Cel;
use crate::model::process::Process;
use crate::shape::Name;
use crate::table::Table;
use crate::yaml::{Document, NodeId};

/// A process without errors, so that every expression is compiled and every name that it uses exists.
#[derive(Debug)]
pub struct Program {
    pub key: Name,
    pub spec: Arc<Process>,
    pub document: Arc<Document>,
    pub outline: Outline,
    pub expressions: Expressions,
    /// In the order of `spec.decisions`.
    pub tables: Vec<Table>,
    pub data_schema: Schema,
    /// The `form.schema` of each `human` step that has one.
    pub forms: BTreeMap<StepId, Schema>,
    /// Whether any expression reads the package's settings.
    pub reads_settings: bool,
}

impl Program {
    pub fn expr(&self, cel: &Cel) -> &Expr {
        self.expressions.get(cel.node).expect("a program has no expression that failed to compile")
    }

    /// The JSON pointer of a node of the spec. It is computed, so keep it off hot paths.
    pub fn pointer(&self, node: NodeId) -> String {
        self.document.node(node).pointer()
    }

    /// A node of the spec as the author declared it; null if absent.
    pub fn declared(&self, node: NodeId) -> Json {
        self.document.node(node).to_json()
    }
}

/// The compiled expressions of one document, by the node that holds the text.
#[derive(Debug, Default)]
pub struct Expressions(Vec<Option<Expr>>);

impl Expressions {
    pub fn insert(&mut self, node: NodeId, expr: Expr) {
        if self.0.len() <= node.index() {
            self.0.resize(node.index() + 1, None);
        }
        self.0[node.index()] = Some(expr);
    }

    pub fn get(&self, node: NodeId) -> Option<&Expr> {
        self.0.get(node.index())?.as_ref()
    }

    /// In the order of the document.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &Expr)> {
        self.0.iter().enumerate().filter_map(|(index, expr)| Some((NodeId::from_index(index), expr.as_ref()?)))
    }
}
