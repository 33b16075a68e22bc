//! The platform's limits on the size of a file.

use super::tree::Node;

/// What the platform's size limits count, with aliases expanded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub nodes: usize,
    /// In scalars.
    pub characters: usize,
    /// The characters of the JSON pointers of all nodes.
    pub pointers: usize,
    pub depth: usize,
    /// The characters of the text as written.
    pub source: usize,
}

impl Size {
    pub const FILE: Self =
        Self { nodes: 100_000, characters: 4_000_000, pointers: 20_000_000, depth: 100, source: 4_000_000 };
    pub const PACKAGE: Self = Self { nodes: 200_000, ..Self::FILE };

    pub fn of(node: Node) -> Self {
        let mut size = Self::default();
        size.count(node, 0, 0);
        size
    }

    fn count(&mut self, node: Node, depth: usize, pointer: usize) {
        self.nodes += 1;
        self.pointers += pointer;
        self.depth = self.depth.max(depth);
        self.characters += node.text().chars().count();
        for (index, item) in node.items().enumerate() {
            self.count(item, depth + 1, pointer + 2 + index.checked_ilog10().unwrap_or(0) as usize);
        }
        for (key, value) in node.entries() {
            let before = self.characters;
            self.count(key, depth + 1, 0);
            self.count(value, depth + 1, pointer + 1 + self.characters - before);
        }
    }

    /// The part of `limit` that this size breaks.
    pub fn excess(self, limit: Self) -> Option<String> {
        let limits = [
            (self.nodes, limit.nodes, "nodes"),
            (self.depth, limit.depth, "levels of nesting"),
            (self.characters, limit.characters, "characters in scalars"),
            (self.pointers, limit.pointers, "characters in the paths of its nodes"),
            (self.source, limit.source, "characters"),
        ];
        limits.iter().find(|(size, max, _)| size > max).map(|(_, max, what)| format!("more than {max} {what}"))
    }
}

/// So many of the same, side by side.
impl std::ops::Mul<usize> for Size {
    type Output = Self;

    fn mul(self, times: usize) -> Self {
        Self {
            nodes: self.nodes * times,
            characters: self.characters * times,
            pointers: self.pointers * times,
            depth: self.depth,
            source: self.source * times,
        }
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
            source: self.source + other.source,
        }
    }
}
