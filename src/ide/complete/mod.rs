//! What could be typed at the cursor.

mod expression;
mod keys;
mod repair;

use super::describe::{detail, documentation};
use super::{Buffer, Completion, CompletionKind, Completions, SignatureHelp};
use crate::index::{Definition, Index, Site};
use crate::shape::{Meaning, Shape, Sort};
use crate::source::Span;
use crate::yaml::Node;

/// The cursor, in a scalar of the file or of a repaired copy.
struct Cursor<'a, 'i> {
    index: &'i Index<'a>,
    node: Node<'a>,
    site: Site,
    /// The scalar's text up to the cursor.
    typed: &'a str,
    /// The cursor itself, in the buffer.
    at: Span,
}

pub fn complete(buffer: Buffer, offset: usize) -> Option<Completions> {
    repair::at_cursor(buffer, offset, |cursor| {
        let (word, mut items) = cursor.variables().or_else(|| match cursor.node.is_key() {
            true => cursor.in_key(),
            false if cursor.site.is_expression() => expression::complete(cursor),
            false => Some(cursor.in_value(&cursor.site)),
        })?;
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| !item.label.contains(repair::MARK) && seen.insert(item.label.clone()));
        let end = cursor.at.range.start;
        let is_written = buffer.file.text()[..end].ends_with(word) && !word.contains('\n');
        (is_written && !items.is_empty()).then(|| Completions { span: buffer.file.span(end - word.len()..end), items })
    })
}

pub fn signature_help(buffer: Buffer, offset: usize) -> Option<SignatureHelp> {
    repair::at_cursor(buffer, offset, |cursor| expression::signatures(cursor).filter(|_| cursor.site.is_expression()))
}

impl Completion {
    fn new(label: impl Into<String>, kind: CompletionKind) -> Self {
        let label = label.into();
        let (detail, documentation) = (String::new(), String::new());
        Self { text: label.clone(), label, kind, detail, documentation, snippet: None, edits: Vec::new() }
    }

    fn of(definition: &Definition) -> Self {
        let item = Self::new(definition.name.clone(), CompletionKind::Name(definition.sort));
        Self { detail: detail(definition), documentation: documentation(definition), ..item }
    }
}

/// The end of the typed text that the items replace, and the items.
type Offer<'a> = (&'a str, Vec<Completion>);

impl<'a> Cursor<'a, '_> {
    /// The line of the buffer before the cursor, and after it.
    fn line(&self) -> (&str, &str) {
        let (text, at) = (self.at.file.text(), self.at.range.start);
        let line = self.at.file.line_at(at);
        (&text[line.start..at], &text[at..line.end])
    }

    /// After `${`.
    fn variables(&self) -> Option<Offer<'a>> {
        let (_, word) = self.typed.rsplit_once("${").filter(|(_, word)| word.chars().all(is_name_part))?;
        let close = if self.line().1.trim_start_matches(is_name_part).starts_with('}') { "" } else { "}" };
        let variables = self.index.candidates(self.node, Meaning::Variable);
        Some((
            word,
            variables
                .iter()
                .map(|it| Completion { text: format!("{}{close}", it.name), ..Completion::of(it) })
                .collect(),
        ))
    }

    fn in_key(&self) -> Option<Offer<'a>> {
        let holder = self.index.site(self.node.parent())?;
        if holder.shapes().any(|shape| matches!(shape, Shape::Map { .. } | Shape::Record(_))) {
            Some(keys::complete(self, &holder))
        } else {
            // The repair took a word on a line of its own for a key.
            Some(self.in_value(&holder))
        }
    }

    fn in_value(&self, site: &Site) -> Offer<'a> {
        let (word, mut items) = self.names(site.meaning());
        if word.len() == self.typed.len() {
            let words = site.shapes().flat_map(|shape| match *shape {
                Shape::Words(words) => words,
                Shape::Bool => &["true", "false"],
                Shape::Flag(true) => &["true"],
                Shape::Flag(false) => &["false"],
                _ => &[],
            });
            items.extend(words.map(|word| Completion::new(*word, CompletionKind::Value)));
            let schema = self.index.schema_of(self.node).filter(|_| !self.node.is_key());
            items.extend(schema.into_iter().flat_map(|schema| self.values(schema)));
        }
        if items.is_empty() && self.node.scalar().is_some_and(|scalar| scalar.style.is_plain()) {
            return keys::complete(self, site);
        }
        (word, items)
    }

    /// The values that an author's schema lists.
    fn values(&self, schema: Node) -> Vec<Completion> {
        let flags = ["true", "false"].into_iter().filter(|_| schema.get("type").text() == "boolean");
        let listed = schema.get("enum").items().filter(|value| value.scalar().is_some()).map(|value| {
            let item = Completion::new(value.text(), CompletionKind::Value);
            if value.as_str().is_some() { self.written(item) } else { item }
        });
        listed.chain(flags.map(|flag| Completion::new(flag, CompletionKind::Value))).collect()
    }

    /// The names that fit the part of the scalar that the cursor is in.
    fn names(&self, meaning: Meaning) -> Offer<'a> {
        let slots = self.index.slots(self.node, meaning);
        match (slots.iter().rfind(|slot| slot.range.start <= self.typed.len()), meaning) {
            (_, Meaning::Declares(_)) => (self.typed, Vec::new()),
            (Some(slot), _) => {
                // The word that is being typed has just made itself known as an observation.
                let others = slot.candidates.iter().filter(|it| it.sort != Sort::Event || it.name != self.typed);
                let items =
                    others.map(Completion::of).map(|it| if slot.range.start == 0 { self.written(it) } else { it });
                (&self.typed[slot.range.start..], items.collect())
            }
            (None, Meaning::Prefixed(prefixes)) => {
                let prefixed = prefixes.iter().flat_map(|(prefix, meaning)| {
                    self.index.candidates(self.node, *meaning).into_iter().map(move |it| {
                        Completion::of(&Definition { name: format!("{prefix}{}", it.name).into(), ..it })
                    })
                });
                (self.typed, prefixed.map(|item| self.written(item)).collect())
            }
            (None, _) => (self.typed, Vec::new()),
        }
    }

    /// The item with the quotes or escapes that its text needs to stay one string.
    fn written(&self, item: Completion) -> Completion {
        let style = self.node.scalar().map(|scalar| scalar.style);
        Completion { text: style.map_or(item.text.clone(), |style| style.spell(&item.text)), ..item }
    }
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
