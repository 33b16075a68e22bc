//! Changes to a tree after parsing that keep its spans true: substituted text and inlined files.

use std::ops::Range;

use super::offsets::OffsetMap;
use super::scalar::{self, Typed};
use super::tree::{Content, Document, NodeId};

impl Document {
    /// Every scalar, keys included.
    pub fn scalars(&self) -> impl Iterator<Item = NodeId> + use<'_> {
        (0..self.slots.len() as u32).map(NodeId).filter(|&id| self.node(id).scalar().is_some())
    }

    /// Replaces stretches of a scalar's text, given in order. A plain scalar is then typed again.
    pub fn rewrite(&mut self, id: NodeId, replacements: Vec<(Range<usize>, String)>) {
        let Content::Scalar(scalar) = &mut self.slots[id.index()].content else { return };
        let (mut text, mut map, mut copied) = (String::new(), OffsetMap::default(), 0);
        for (range, replacement) in replacements {
            text.push_str(&scalar.text[copied..range.start]);
            copied = range.end;
            map.0.push((range, text.len()..text.len() + replacement.len()));
            text.push_str(&replacement);
        }
        text.push_str(&scalar.text[copied..]);
        if scalar.style.is_plain() {
            scalar.typed = scalar::resolve(&text).unwrap_or(Typed::Text).into();
        }
        let written = std::mem::replace(&mut scalar.text, text.into());
        self.rewrites.entry(id).or_insert((written, Vec::new())).1.push(map);
    }

    pub fn retype(&mut self, id: NodeId, typed: Typed) {
        if let Content::Scalar(scalar) = &mut self.slots[id.index()].content {
            scalar.typed = typed.into();
        }
    }

    /// Puts the tree of `target` in place of the mapping value `replaced`, which named it at the node `reference`.
    pub fn inline(&mut self, replaced: NodeId, reference: NodeId, target: &Document) {
        self.size = self.size + target.size;
        self.files.push(target.file().clone());
        let copy = self.copy(Some(target), target.root);
        let parent = self.slots[replaced.index()].parent;
        self.slots[copy.index()].parent = parent;
        self.uses.insert(copy, self.slots[reference.index()].range.clone());
        if let Content::Map(entries) = &mut self.slots[parent.index()].content {
            entries.iter_mut().filter(|entry| entry.1 == replaced).for_each(|entry| entry.1 = copy);
        }
    }
}
