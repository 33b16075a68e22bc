//! The tree of one document, and the way between a node, its pointer and its span.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::offsets::OffsetMap;
use super::scalar::{Scalar, Typed};
use super::size::Size;
use crate::finding::{Code, Finding};
use crate::json::{self, Json};
use crate::source::{File, Span};

/// A node of a [`Document`]. The default is the absent node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub const ABSENT: Self = Self(0);

    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Absent,
    Scalar(Scalar),
    List(Vec<NodeId>),
    /// Keys and values, in the order written: that order is behaviour.
    Map(Vec<(NodeId, NodeId)>),
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub content: Content,
    /// Where the text stands, without anchor, tag or trailing comment. For a copy, that is the definition.
    pub range: Range<u32>,
    pub parent: NodeId,
    /// Its place among the parent's items or entries when it was adopted, which spares a search unless it has moved.
    pub position: Position,
    /// An index into [`Document::files`].
    pub file: u8,
}

/// Three bytes, so that it shares a word with [`Slot::file`]. No document has more nodes than they count.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position([u8; 3]);

impl Position {
    fn new(index: u32) -> Self {
        let [bytes @ .., _] = index.to_le_bytes();
        Self(bytes)
    }

    fn index(self) -> usize {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0]) as usize
    }
}

/// Aliases and merges are expanded, so every node has one parent and one pointer.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) slots: Vec<Slot>,
    pub(super) root: NodeId,
    /// The document's own file, then those that a `$ref` or an `opening` brought in.
    pub(super) files: Vec<Arc<File>>,
    /// For the top of each copied subtree, the alias or `$ref` that asked for it, in the document's own file.
    pub(super) uses: HashMap<NodeId, Range<u32>>,
    /// For each rewritten scalar, its text as written and the rewrites in the order they were made.
    pub(super) rewrites: HashMap<NodeId, (Arc<str>, Vec<OffsetMap>)>,
    /// For each copy of a value from a table, the placeholder that it fills.
    pub(super) placeholders: HashMap<NodeId, NodeId>,
    pub(super) complete: bool,
    pub(super) size: Size,
}

impl Document {
    pub(super) fn empty(file: Arc<File>) -> Self {
        Self {
            slots: vec![Slot {
                content: Content::Absent,
                range: 0..0,
                parent: NodeId::ABSENT,
                position: Position::default(),
                file: 0,
            }],
            root: NodeId::ABSENT,
            files: vec![file],
            uses: HashMap::new(),
            rewrites: HashMap::new(),
            placeholders: HashMap::new(),
            complete: true,
            size: Size::default(),
        }
    }

    /// Stands in for a file of which nothing could be read.
    pub fn unread(file: Arc<File>) -> Self {
        Self { complete: false, ..Self::empty(file) }
    }

    pub fn file(&self) -> &Arc<File> {
        &self.files[0]
    }

    /// False after a syntax error: the tree then holds only what was read before it.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// What the platform's limits count, files brought in by `$ref` included.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many nodes it holds, in its tree or not.
    pub fn nodes(&self) -> usize {
        self.slots.len()
    }

    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { document: self, id }
    }

    /// Adds a node and adopts its children.
    pub(super) fn push(&mut self, content: Content, range: Range<u32>, file: u8) -> NodeId {
        let id = NodeId(self.slots.len() as u32);
        let mut adopt = |(child, position): (&NodeId, u32)| {
            let slot = &mut self.slots[child.index()];
            (slot.parent, slot.position) = (id, Position::new(position));
        };
        match &content {
            Content::List(items) => items.iter().zip(0..).for_each(adopt),
            Content::Map(entries) => {
                entries.iter().zip(0..).flat_map(|((key, value), at)| [(key, at), (value, at)]).for_each(&mut adopt)
            }
            _ => {}
        }
        self.slots.push(Slot { content, range, parent: NodeId::ABSENT, position: Position::default(), file });
        id
    }

    /// Copies a subtree of this document, or of `other`, whose file must be the last of `files`.
    pub(super) fn copy(&mut self, other: Option<&Document>, id: NodeId) -> NodeId {
        let Slot { mut content, range, file, .. } = other.unwrap_or(self).slots[id.index()].clone();
        match &mut content {
            Content::List(items) => items.iter_mut().for_each(|item| *item = self.copy(other, *item)),
            Content::Map(entries) => {
                entries.iter_mut().for_each(|entry| *entry = (self.copy(other, entry.0), self.copy(other, entry.1)))
            }
            _ => {}
        }
        self.push(content, range, other.map_or(file, |_| self.files.len() as u8 - 1))
    }
}

/// A node, or the absence of one: navigation never fails, so `node.get("a").get("b")` is always safe.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) document: &'a Document,
    pub id: NodeId,
}

impl<'a> Node<'a> {
    pub(super) fn slot(self) -> &'a Slot {
        &self.document.slots[self.id.index()]
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    pub fn exists(self) -> bool {
        self.id != NodeId::ABSENT
    }

    pub fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn is_map(self) -> bool {
        matches!(self.slot().content, Content::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.slot().content, Content::List(_))
    }

    pub fn scalar(self) -> Option<&'a Scalar> {
        match &self.slot().content {
            Content::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn typed(self) -> Option<Typed> {
        self.scalar().map(Scalar::typed)
    }

    /// The text of a scalar of any type, such as a key; empty for other nodes.
    pub fn text(self) -> &'a str {
        self.scalar().map_or("", |scalar| &scalar.text)
    }

    pub fn as_str(self) -> Option<&'a str> {
        (self.typed()? == Typed::Text).then(|| self.text())
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Typed::Bool(value) = self.typed()? { Some(value) } else { None }
    }

    pub fn as_f64(self) -> Option<f64> {
        match self.typed()? {
            Typed::Int(value) => Some(value as f64),
            Typed::Float(value) => Some(value),
            _ => None,
        }
    }

    /// A whole number, `2.0` included, as JSON Schema has it.
    pub fn as_i64(self) -> Option<i64> {
        match self.typed()? {
            Typed::Int(value) => Some(value),
            Typed::Float(value) => (value.fract() == 0.0).then_some(value as i64),
            _ => None,
        }
    }

    /// The items of a list; none for other nodes.
    pub fn items(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        let items = if let Content::List(items) = &self.slot().content { &items[..] } else { &[] };
        items.iter().map(move |&id| self.document.node(id))
    }

    /// The keys and values of a mapping; none for other nodes.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (Node<'a>, Node<'a>)> + Clone {
        let entries = if let Content::Map(entries) = &self.slot().content { &entries[..] } else { &[] };
        entries.iter().map(move |&(key, value)| (self.document.node(key), self.document.node(value)))
    }

    /// The items of a list or the values of a mapping.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.items().chain(self.entries().map(|(_, value)| value))
    }

    /// This node and all values below it, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let from = pending.len();
            pending.extend(node.children());
            pending[from..].reverse();
            Some(node)
        })
    }

    pub fn get(self, key: &str) -> Node<'a> {
        self.entries().find(|(name, _)| name.text() == key).map_or(self.absent(), |(_, value)| value)
    }

    pub fn has(self, key: &str) -> bool {
        self.get(key).exists()
    }

    /// Follows a JSON pointer from this node.
    pub fn at(self, pointer: &str) -> Node<'a> {
        pointer.split('/').skip(1).fold(self, |node, token| match token.parse() {
            Ok(index) if node.is_list() => node.items().nth(index).unwrap_or(self.absent()),
            _ => node.get(&token.replace("~1", "/").replace("~0", "~")),
        })
    }

    pub fn parent(self) -> Node<'a> {
        self.document.node(self.slot().parent)
    }

    /// This node, its parent and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.present(), |node| node.parent().present())
    }

    /// The key under which this node stands (itself, if it is a key); absent in a list and at the root.
    pub fn key(self) -> Node<'a> {
        let Content::Map(entries) = &self.parent().slot().content else { return self.absent() };
        let index = self.position_in(entries, |&(key, value)| key == self.id || value == self.id);
        index.map_or(self.absent(), |index| self.document.node(entries[index].0))
    }

    /// Where this node stands in its list.
    fn index(self) -> Option<usize> {
        let Content::List(items) = &self.parent().slot().content else { return None };
        self.position_in(items, |&item| item == self.id)
    }

    fn position_in<T>(self, siblings: &[T], is_this: impl Fn(&T) -> bool) -> Option<usize> {
        let adopted = self.slot().position.index();
        if siblings.get(adopted).is_some_and(&is_this) { Some(adopted) } else { siblings.iter().position(is_this) }
    }

    pub fn is_key(self) -> bool {
        self.exists() && self.key().id == self.id
    }

    /// Whether the node is written in the document's own file, around this offset or just before it.
    pub fn covers(self, offset: usize) -> bool {
        let Slot { range, file, .. } = self.slot();
        *file == 0 && (range.start as usize..=range.end as usize).contains(&offset)
    }

    fn absent(self) -> Node<'a> {
        self.document.node(NodeId::ABSENT)
    }

    /// The RFC 6901 pointer from the root. A key has the pointer of its value.
    pub fn pointer(self) -> String {
        let Some(parent) = self.parent().present() else { return String::new() };
        let mut pointer = parent.pointer();
        match self.index() {
            Some(index) => json::push_token(&mut pointer, &index.to_string()),
            None => json::push_token(&mut pointer, self.key().text()),
        }
        pointer
    }

    pub fn to_json(self) -> Json {
        match &self.slot().content {
            Content::Absent => Json::Null,
            Content::Scalar(scalar) => scalar.to_json(),
            Content::List(_) => self.items().map(Node::to_json).collect(),
            Content::Map(_) => self.entries().map(|(key, value)| (key.text(), value.to_json())).collect(),
        }
    }

    /// All of the node's text, where it is defined.
    pub fn span(self) -> Span {
        let slot = self.slot();
        self.document.files[usize::from(slot.file)].span(slot.range.start as usize..slot.range.end as usize)
    }

    /// The short stretch to underline for this node: a scalar itself, a collection's key or else its first line.
    pub fn focus(self) -> Span {
        let mut span = self.span();
        let key = self.key();
        if self.scalar().is_some() && !span.range.is_empty() {
            span
        } else if key.exists() && key.slot().file == self.slot().file {
            key.span()
        } else {
            span.range.end = span.range.start + span.text().find(['\r', '\n']).unwrap_or(span.range.len());
            span
        }
    }

    /// The alias or `$ref` through which this node is reached, if any.
    pub fn use_site(self) -> Option<Span> {
        let written_here = self.ancestors().take_while(|node| !self.document.placeholders.contains_key(&node.id));
        let range = written_here.filter_map(|node| self.document.uses.get(&node.id)).last()?;
        Some(self.document.file().span(range.start as usize..range.end as usize))
    }

    pub fn finding(self, code: Code, message: impl Into<String>) -> Finding {
        self.finding_at(self.focus(), code, message)
    }

    /// A finding with this node's pointer that underlines `span`, usually a part of the node.
    pub fn finding_at(self, span: Span, code: Code, message: impl Into<String>) -> Finding {
        let finding = match self.use_site() {
            // The platform charges a fault in a `$ref` target to the file that names it.
            Some(site) if !Arc::ptr_eq(&site.file, &span.file) => {
                Finding::new(code, site, message).related(span, "the fault is here")
            }
            Some(site) => Finding::new(code, span, message).related(site, "used through this alias"),
            None if let Some(site) = self.placeholder() => {
                Finding::new(code, span, message).related(site, "it fills this")
            }
            None => Finding::new(code, span, message),
        };
        Finding { path: self.pointer(), ..finding }
    }

    /// A finding that this scalar is none of the `known` names, with a "did you mean" that fixes it.
    pub fn unknown<'n>(self, code: Code, message: String, known: impl IntoIterator<Item = &'n str>) -> Finding {
        self.finding(code, message).suggest(self.text(), known, |meant| self.replace(0..self.text().len(), meant))
    }
}
