//! The paths that an expression reads.

use std::fmt::Write;

use super::env::Env;
use super::tree::{Kind, NodeId, Step, Tree};

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// Such as `data.m.a-b[0]`.
    pub path: String,
    /// Whether some occurrence of exactly this path stands in `has` or has a `.?` or `[?` in it.
    pub guarded: bool,
    /// The variable that the path starts at. `None` for a type name such as `int`, which the platform counts as a read.
    pub slot: Option<usize>,
    pub segments: Vec<Segment>,
    /// Its first occurrence.
    pub node: NodeId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Field(String),
    Index(i64),
}

/// Unique, and sorted by path.
pub(super) fn collect(tree: &Tree, env: &Env) -> Vec<Read> {
    let mut reads = Vec::new();
    // Parents come last, so going backwards meets each path before its prefixes, which directly precede it.
    let mut unseen = tree.nodes.len();
    while let Some(index) = tree.nodes[..unseen].iter().rposition(|node| node.is_path) {
        let (read, start) = path(tree, env, NodeId(index));
        reads.push(read);
        unseen = start.0;
    }
    reads.sort_by(|a, b| (&a.path, a.node).cmp(&(&b.path, b.node)));
    reads.dedup_by(|later, first| {
        let same = later.path == first.path;
        first.guarded |= same && later.guarded;
        same
    });
    reads
}

/// The path that ends at a node for which `is_path` holds, and the node that it starts at.
pub(super) fn path(tree: &Tree, env: &Env, node: NodeId) -> (Read, NodeId) {
    let Some(link) = tree.link(node) else {
        let (name, slot) = match tree[node].kind {
            Kind::Variable(slot) => (env.variable(slot).0, Some(slot)),
            Kind::TypeName(name) => (name.name(), None),
            _ => ("", None),
        };
        return (Read { path: name.to_owned(), guarded: false, slot, segments: Vec::new(), node }, node);
    };
    let (mut read, start) = path(tree, env, link.operand);
    let (_, segment) = match link.step {
        Step::Field(name) => (write!(read.path, ".{name}"), Segment::Field(name.to_owned())),
        Step::Index(index) => (write!(read.path, "[{index}]"), Segment::Index(index)),
    };
    read.segments.reserve_exact(1);
    read.segments.push(segment);
    (Read { guarded: read.guarded || link.guarded, node, ..read }, start)
}
