//! The platform's profile of CEL: types, checking, reads, cost and evaluation.
//!
//! [`compile`] parses a text and types it against an [`Env`], once; [`Expr::eval`] runs the result over borrowed JSON.

mod advice;
mod check;
mod env;
mod eval;
mod fault;
mod function;
mod limits;
mod navigate;
mod reads;
mod schema;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod types;
pub mod variables;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use env::Env;
pub use eval::{EvalError, Evaluated, Knowledge, Supply, Survey};
pub use fault::{Fault, FaultKind, Fix, UnknownField};
pub use function::{Function, Style};
pub use navigate::Selection;
pub use reads::{Read, Segment};
pub use schema::{SchemaError, is_field_name};
pub use syntax::{Token, TokenKind, tokens};
pub use tree::{Access, Item, Kind, Literal, Macro, NodeId, TypeName};
pub use types::{Field, Record, Scalar, Type};
pub use variables::{DATA, EVENT, INSTANCE, MILESTONE, SETTINGS, STAGE, STEP, TASK};

use syntax::{Span, Spans};
use tree::Tree;

use crate::compact;

/// Parses and types an expression. Like the platform, it stops at the first fault.
pub fn compile(text: &str, env: &Env) -> Result<Expr, Fault> {
    let mut tree = build(text, env).map_err(|fault| advice::improve(fault, text, env))?;
    tree.nodes = compact::exact(tree.nodes);
    let reads = compact::exact(reads::collect(&tree, env));
    let plan = eval::Plan::new(&tree, &reads, env);
    Ok(Expr(Arc::new(Compiled { source: text.into(), env: env.clone(), tree, reads, plan, spans: OnceLock::new() })))
}

fn build(text: &str, env: &Env) -> Result<Tree, Fault> {
    check::check(&syntax::parse(text)?, env)
}

/// A compiled expression. Cheap to clone.
#[derive(Clone)]
pub struct Expr(Arc<Compiled>);

struct Compiled {
    source: Box<str>,
    env: Env,
    tree: Tree,
    reads: Vec<Read>,
    plan: eval::Plan,
    spans: OnceLock<Spans>,
}

impl Expr {
    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn result_type(&self) -> &Type {
        self.root().ty()
    }

    pub fn env(&self) -> &Env {
        &self.0.env
    }

    /// Unique, and sorted by path.
    pub fn reads(&self) -> &[Read] {
        &self.0.reads
    }

    /// The first occurrence of one of this expression's reads, without the `has(…)` around it.
    pub fn range_of_read(&self, read: &Read) -> Range<usize> {
        let node = self.node(read.node);
        match node.kind() {
            Kind::Select { operand, access: Access::Has, .. } => {
                self.node(*operand).range().start..node.name_range().end
            }
            _ => node.range(),
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(self.0.tree.root())
    }

    /// The node with an id from this expression's tree.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { expr: self, id }
    }

    /// Every node, each after those below it.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.0.tree.nodes.len()).map(|index| self.node(NodeId(index)))
    }
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Expr").field(&self.source()).finish()
    }
}

/// A node of an expression's typed tree.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    expr: &'a Expr,
    id: NodeId,
}

impl<'a> Node<'a> {
    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn kind(self) -> &'a Kind {
        &self.expr.0.tree[self.id].kind
    }

    pub fn ty(self) -> &'a Type {
        &self.expr.0.tree[self.id].ty
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.kind().children().into_iter().map(|id| self.expr.node(id))
    }

    /// The path that ends at this node, if one does. It may be a prefix of a read, and `guarded` speaks of this
    /// occurrence alone.
    pub fn path(self) -> Option<Read> {
        let Compiled { tree, env, .. } = &*self.expr.0;
        tree[self.id].is_path.then(|| reads::path(tree, env, self.id).0)
    }

    /// The node's bytes in the source, without the parentheses around it. The first call parses the source again.
    pub fn range(self) -> Range<usize> {
        self.span().range
    }

    /// The node's own token: the field, the name of the function or macro, the operator or the opening bracket.
    pub fn name_range(self) -> Range<usize> {
        self.span().name
    }

    pub fn text(self) -> &'a str {
        &self.expr.source()[self.range()]
    }

    fn span(self) -> Span {
        let Compiled { source, tree, spans, .. } = &*self.expr.0;
        let locate = || syntax::parse(source).map(|parsed| Spans::new(source, &parsed.root)).unwrap_or_default();
        spans.get_or_init(locate).get(tree[self.id].origin)
    }
}
