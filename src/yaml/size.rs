//! The platform's limits on the size of a file.

use super::tree::Node;

pub(super) const MAX_NODES: usize = 100_000;
pub(super) const MAX_DEPTH: usize = 100;
const MAX_CHARACTERS: usize = 4_000_000;
const MAX_POINTERS: usize = 20_000_000;

/// What the platform's size limits count, with aliases expanded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub nodes: usize,
    pub characters: usize,
    pub pointers: usize,
    pub depth: usize,
}

impl Size {
    pub fn of(node: Node) -> Self {
        let mut size = Self::default();
        size.count(node, 0, 0);
        size
    }

    fn count(&mut self, node: Node, depth: usize, pointer: usize) {
        self.nodes += 1;
        self.pointers += pointer;
        self.depth = self.depth.max(depth);
        if self.characters <= MAX_CHARACTERS {
            self.characters += node.text().chars().count();
        }
        for (index, item) in node.items().enumerate() {
            self.count(item, depth + 1, pointer + 2 + index.checked_ilog10().unwrap_or(0) as usize);
        }
        for (key, value) in node.entries() {
            self.count(key, depth + 1, 0);
            self.count(value, depth + 1, pointer + 1 + key.text().len());
        }
    }

    /// The limit that this size breaks, given how many nodes are allowed.
    pub fn excess(self, max_nodes: usize) -> Option<String> {
        let limits = [
            (self.nodes, max_nodes, "nodes"),
            (self.depth, MAX_DEPTH, "levels of nesting"),
            (self.characters, MAX_CHARACTERS, "characters in scalars"),
            (self.pointers, MAX_POINTERS, "characters in the paths of its nodes"),
        ];
        limits.iter().find(|(size, max, _)| size > max).map(|(_, max, what)| format!("more than {max} {what}"))
    }
}

impl std::ops::Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nodes: self.nodes + other.nodes,
            characters: self.characters + other.characters,
            pointers: self.pointers + other.pointers,
            depth: self.depth.max(other.depth),
        }
    }
}
