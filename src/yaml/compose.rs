//! Builds one tree from the parts of several. Every node keeps the span at which it is written.

use std::sync::Arc;

use super::tree::{Content, Document, Node, NodeId};
use crate::source::Span;

impl Document {
    /// Copies the tree of another file into this document, attached to nothing, and gives its root.
    pub fn import(&mut self, other: &Document) -> NodeId {
        self.files.push(other.file().clone());
        self.copy(Some(other), other.root)
    }

    /// Lays the entry `key` of the mapping `base` under that of `top`: mappings merge, and otherwise `top` wins.
    pub fn underlay(&mut self, top: NodeId, base: NodeId, key: &str) {
        let (own, other) = (self.node(top).get(key), self.node(base).get(key));
        if own.is_map() && other.is_map() {
            let keys: Vec<_> = other.entries().map(|(key, _)| Arc::<str>::from(key.text())).collect();
            let (own, other) = (own.id, other.id);
            keys.iter().for_each(|key| self.underlay(own, other, key));
        } else if !own.exists() && other.exists() {
            let entry = (other.key().id, other.id);
            if let Content::Map(entries) = &mut self.slots[top.index()].content {
                entries.push(entry);
                [entry.0, entry.1].iter().for_each(|id| self.slots[id.index()].parent = top);
            }
        }
    }

    /// Puts the items of the list `front` before those of `list`.
    pub fn prepend(&mut self, list: NodeId, front: NodeId) {
        let moved: Vec<_> = self.node(front).items().map(|item| item.id).collect();
        if let Content::List(items) = &mut self.slots[list.index()].content {
            items.splice(..0, moved.iter().copied());
            moved.iter().for_each(|id| self.slots[id.index()].parent = list);
        }
    }

    /// Puts a copy of `value` where the list item or mapping value `placeholder` stands.
    pub fn fill(&mut self, placeholder: NodeId, value: NodeId) {
        let (copy, parent) = (self.copy(None, value), self.slots[placeholder.index()].parent);
        self.slots[copy.index()].parent = parent;
        self.placeholders.insert(copy, placeholder);
        let place = match &mut self.slots[parent.index()].content {
            Content::List(items) => items.iter_mut().find(|item| **item == placeholder),
            Content::Map(entries) => entries.iter_mut().map(|entry| &mut entry.1).find(|value| **value == placeholder),
            _ => None,
        };
        place.into_iter().for_each(|place| *place = copy);
    }
}

impl Node<'_> {
    /// Where the placeholder is written that this node fills, alone or as a part of the value.
    pub fn placeholder(self) -> Option<Span> {
        let filled = self.ancestors().find_map(|node| self.document.placeholders.get(&node.id))?;
        Some(self.document.node(*filled).span())
    }
}
