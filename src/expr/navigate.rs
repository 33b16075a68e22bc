//! Moving about in the typed tree, for those who read an expression rather than run it.

use super::tree::Step;
use super::{Kind, Literal, Node, NodeId};
use crate::json::{self, Json};

/// A field selection or a literal index.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub operand: Node<'a>,
    /// `None` for an integer index.
    pub field: Option<&'a str>,
    /// Written with `has`, `.?` or `[?`.
    pub guarded: bool,
}

impl<'a> Node<'a> {
    /// A search, not a stored link: call it for few nodes.
    pub fn parent(self) -> Option<Self> {
        let mut later = (self.id.0 + 1..self.expr.0.tree.nodes.len()).map(|index| self.expr.node(NodeId(index)));
        later.find(|node| node.kind().children().contains(&self.id))
    }

    /// Each node above this one, innermost first, with the child that leads here.
    pub fn ancestors(self) -> impl Iterator<Item = (Self, Self)> {
        let above = |child: Self| Some((child.parent()?, child));
        std::iter::successors(above(self), move |(parent, _)| above(*parent))
    }

    /// This node and all below it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children())))
    }

    pub fn selection(self) -> Option<Selection<'a>> {
        let link = self.expr.0.tree.link(self.id)?;
        let field = if let Step::Field(name) = link.step { Some(name) } else { None };
        Some(Selection { operand: self.expr.node(link.operand), field, guarded: link.guarded })
    }

    /// The field, if this selects one straight from the variable in `slot`.
    pub fn field_of(self, slot: usize) -> Option<&'a str> {
        self.selection().filter(|selection| *selection.operand.kind() == Kind::Variable(slot))?.field
    }

    /// The function and its arguments, if this is a call with `N` of them.
    pub fn call<const N: usize>(self) -> Option<(super::Function, [Self; N])> {
        let Kind::Call { function, args } = self.kind() else { return None };
        Some((*function, <[NodeId; N]>::try_from(&args[..]).ok()?.map(|id| self.expr.node(id))))
    }

    /// For the variable of a macro that iterates, what it iterates over.
    pub fn iterated(self) -> Option<Self> {
        let Kind::Local(depth) = self.kind() else { return None };
        let binders = self.ancestors().filter_map(|(parent, child)| match parent.kind() {
            Kind::Macro { kind, subject, .. } if *subject != child.id => Some((*kind, *subject)),
            _ => None,
        });
        let (kind, subject) = binders.collect::<Vec<_>>().into_iter().nth_back(*depth)?;
        kind.iterates().then(|| self.expr.node(subject))
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Kind::Literal(Literal::String(text)) = self.kind() { Some(text) } else { None }
    }

    /// The value of a literal string, number or boolean.
    pub fn scalar(self) -> Option<Json> {
        let Kind::Literal(literal) = self.kind() else { return None };
        match literal {
            Literal::Bool(value) => Some((*value).into()),
            Literal::Int(value) => Some((*value).into()),
            Literal::Uint(value) => Some((*value).into()),
            Literal::Double(value) => Some(json::number(*value)),
            Literal::String(text) => Some((**text).into()),
            Literal::Null | Literal::Bytes(_) => None,
        }
    }

    /// The nodes that may supply this one's value: the branches of conditionals, or else itself.
    pub fn outcomes(self) -> Vec<Self> {
        match self.call() {
            Some((super::Function::Conditional, [_, then, otherwise])) => {
                [then.outcomes(), otherwise.outcomes()].concat()
            }
            _ => vec![self],
        }
    }
}
