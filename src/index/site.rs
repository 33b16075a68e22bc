//! The shapes that apply at a node. Unlike validation, this follows every alternative, so a half-typed value has some.

use super::schema::KEYWORDS;
use super::shape_of;
use crate::package::classify;
use crate::shape::{Dialect, Field, FieldOf, Form, Meaning, Record, Shape, TEXT, Text, map};
use crate::yaml::Node;

/// The value of a field: its own keys are fields too, at any depth of lists.
static NESTED: Shape = map(&TEXT.field(FieldOf::Outer), &Shape::Any);
static FILE: Shape = TEXT.means(Meaning::File);

#[derive(Clone)]
pub struct Site {
    pub dialect: Dialect,
    /// None is an `Either` or a `Switch`.
    shapes: Vec<&'static Shape>,
}

impl Site {
    /// The site of a node in the file at `path` within its package. `None` for one that the root does not lead to.
    pub(super) fn of(path: &str, node: Node) -> Option<Self> {
        let Some(parent) = node.parent().present() else {
            return (node.id == node.document().root().id).then(|| Self::bare(path).and(shape_of(path), node));
        };
        match node.key().present() {
            // A file that was brought in has taken the place of the mapping that names it.
            Some(key) if key.text() == "$ref" && key.id != node.id => Some(Self::bare(path).and(&FILE, node)),
            Some(key) if key.id == node.id => Some(Self::of(path, parent)?.key(key)),
            Some(key) => Some(Self::of(path, parent)?.value(key.text(), node)),
            None if parent.is_list() => Some(Self::of(path, parent)?.item(node)),
            None => None,
        }
    }

    /// Calls `visit` with every scalar of a file, keys included, in the order of the tree.
    pub fn walk<'a>(path: &str, root: Node<'a>, visit: &mut dyn FnMut(Node<'a>, &Site)) {
        Self::bare(path).and(shape_of(path), root).descend(root, visit);
    }

    fn bare(path: &str) -> Self {
        Self { dialect: classify(path).map_or(Dialect::Plain, |(dialect, _)| dialect), shapes: Vec::new() }
    }

    fn descend<'a>(&self, node: Node<'a>, visit: &mut dyn FnMut(Node<'a>, &Site)) {
        if node.scalar().is_some() {
            visit(node, self);
        }
        node.items().for_each(|item| self.item(item).descend(item, visit));
        for (key, value) in node.entries() {
            visit(key, &self.key(key));
            self.value(key.text(), value).descend(value, visit);
        }
    }

    fn and(mut self, shape: &'static Shape, node: Node) -> Self {
        match shape {
            Shape::Any => self,
            Shape::Either(alternatives) => alternatives.iter().fold(self, |site, shape| site.and(shape, node)),
            Shape::Switch(cases, otherwise) => {
                self.and(cases.iter().find(|case| case.0.holds(node)).map_or(*otherwise, |case| &case.1), node)
            }
            Shape::Map { key, .. } if meaning_of(key) == Meaning::Keyword => self.and(&KEYWORDS, node),
            _ => {
                self.shapes.push(shape);
                let also = if let Shape::Record(record) = shape { record().also } else { &[] };
                also.iter().fold(self, |site, shape| site.and(shape, node))
            }
        }
    }

    fn below(&self, node: Node, pick: impl Fn(&'static Shape) -> Option<&'static Shape>) -> Self {
        self.shapes
            .iter()
            .filter_map(|shape| pick(shape))
            .fold(Self { shapes: Vec::new(), ..*self }, |site, shape| site.and(shape, node))
    }

    /// The site of a key of the mapping here.
    pub fn key(&self, node: Node) -> Self {
        self.below(node, |shape| if let Shape::Map { key, .. } = shape { Some(*key) } else { None })
    }

    pub fn value(&self, name: &str, node: Node) -> Self {
        self.below(node, |shape| match shape {
            Shape::Map { key, value: Shape::Any, .. } if matches!(meaning_of(key), Meaning::Field(_)) => Some(&NESTED),
            Shape::Map { value, .. } => Some(*value),
            Shape::Record(record) => record().member_in(self.dialect, name),
            _ => None,
        })
    }

    fn item(&self, node: Node) -> Self {
        self.below(node, |shape| match shape {
            Shape::List { item, .. } => Some(*item),
            _ => std::ptr::eq(shape, &NESTED).then_some(shape),
        })
    }

    pub fn shapes(&self) -> impl Iterator<Item = &'static Shape> + Clone {
        self.shapes.iter().copied()
    }

    pub fn records(&self) -> impl Iterator<Item = &'static Record> + Clone {
        self.shapes().filter_map(|shape| if let Shape::Record(record) = shape { Some(record()) } else { None })
    }

    /// The fixed keys of the mapping here. Shapes overlap, so a key may come more than once.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + Clone {
        self.records().flat_map(|record| record.fields_in(self.dialect))
    }

    pub fn meaning(&self) -> Meaning {
        self.shapes().map(meaning_of).find(|meaning| *meaning != Meaning::Nothing).unwrap_or(Meaning::Nothing)
    }

    pub fn is_expression(&self) -> bool {
        self.shapes().any(|shape| matches!(shape, Shape::Text(Text { form: Form::Expression, .. })))
    }
}

fn meaning_of(shape: &Shape) -> Meaning {
    if let Shape::Text(text) = shape { text.meaning } else { Meaning::Nothing }
}
