//! The keys of a mapping, and snippets that also write what a key requires.

use super::{Cursor, Offer};
use crate::ide::{Completion, CompletionKind};
use crate::index::Site;
use crate::shape::{Field, Record, Shape};
use crate::yaml::Style;

/// The keys that the mapping at `holder` still lacks. The cursor is in one of its keys, or in a word that stands
/// where the mapping is due.
pub fn complete<'a>(cursor: &Cursor<'a, '_>, holder: &Site) -> Offer<'a> {
    let node = cursor.node;
    let siblings = node.parent().entries().map(|(key, _)| key).filter(|key| node.is_key() && key.id != node.id);
    let taken = |name: &str| siblings.clone().any(|key| key.text() == name);
    let (head, tail) = cursor.line();
    let head = head.strip_suffix(cursor.typed).unwrap_or(head);
    let has_colon = tail.trim_start_matches(|it: char| !" :,}".contains(it)).starts_with(':');
    let in_block = node.scalar().is_some_and(|it| it.style == Style::Plain) && head.chars().all(|it| " -".contains(it));
    let entry = |item: Completion| match () {
        _ if has_colon || node.scalar().is_some_and(|scalar| !scalar.style.is_plain()) => item,
        _ if node.is_key() || in_block => Completion { text: format!("{}: ", item.text), ..item },
        _ => {
            let snippet = format!("{{{}: $0\\}}", escaped(&item.text));
            Completion { snippet: Some(snippet), text: format!("{{{}: }}", item.text), ..item }
        }
    };
    // Later lines of a snippet start from the line's own indentation, which leaves out its dashes.
    let margin = (in_block && !has_colon).then(|| head.trim_start().len());

    let chosen = |record: &Record| record.one_of.iter().any(|field| taken(field.key));
    let open = holder.records().flat_map(|record| {
        record
            .fields_in(holder.dialect)
            .filter(move |field| !chosen(record) || record.one_of.iter().all(|it| it.key != field.key))
    });
    let mut fields: Vec<_> = open.filter(|it| !taken(it.key) && !matches!(it.shape, Shape::Never(_))).collect();
    fields.sort_by_key(|field| (field.doc.is_empty(), !field.required));
    let mut items = Vec::from_iter(fields.into_iter().map(|field| {
        let item = entry(described(Completion::new(field.key, CompletionKind::Key), field));
        let snippet = margin.map(|margin| Snippet::of(&[field], margin)).filter(|snippet| snippet.contains('\n'));
        Completion { snippet: snippet.or(item.snippet.clone()), ..item }
    }));

    if let Some(margin) = margin.filter(|_| siblings.clone().next().is_none()) {
        items.extend(holder.records().flat_map(|record| whole_entries(record, margin)));
    }
    let (word, names) = if node.is_key() { cursor.names(holder.key(node).meaning()) } else { (cursor.typed, vec![]) };
    let is_path = word.len() < cursor.typed.len();
    items.extend(names.into_iter().filter(|item| is_path || !taken(&item.label)).map(entry));
    (word, items)
}

fn described(item: Completion, field: &Field) -> Completion {
    let detail = if field.required { "required" } else { "" };
    Completion { detail: detail.to_owned(), documentation: field.doc.trim().to_owned(), ..item }
}

/// For a record such as a step, which has required keys and one kind, a snippet of the whole for each kind.
fn whole_entries(record: &'static Record, margin: usize) -> impl Iterator<Item = Completion> {
    let required: Vec<_> = record.fields.iter().filter(|field| field.required).collect();
    let kinds = if required.is_empty() { &[] } else { record.one_of };
    kinds.iter().map(move |kind| {
        let label = format!("{} {}", kind.key, record.name.to_lowercase());
        let snippet = Some(Snippet::of(&[&required[..], &[kind]].concat(), margin));
        let item = described(Completion::new(label, CompletionKind::Snippet), kind);
        Completion { text: format!("{}: ", kind.key), snippet, ..item }
    })
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}

/// Block YAML with a tab stop for each value.
#[derive(Default)]
struct Snippet {
    text: String,
    stops: usize,
}

impl Snippet {
    fn of(fields: &[&Field], margin: usize) -> String {
        let mut snippet = Self::default();
        snippet.entries(fields, margin);
        snippet.text
    }

    fn new_line(&mut self, margin: usize) {
        self.text += &format!("\n{}", " ".repeat(margin));
    }

    fn stop(&mut self, choices: &[&str]) {
        self.stops += 1;
        self.text += &match choices {
            [] => format!("${}", self.stops),
            _ => format!("${{{}|{}|}}", self.stops, choices.join(",")),
        };
    }

    fn entries(&mut self, fields: &[&Field], margin: usize) {
        for (index, field) in fields.iter().enumerate() {
            if index > 0 {
                self.new_line(margin);
            }
            self.text += &format!("{}:", escaped(field.key));
            match field.shape {
                Shape::Record(_) | Shape::List { .. } | Shape::Map { .. } => self.new_line(margin + 2),
                _ => self.text.push(' '),
            }
            self.value(&field.shape, margin + 2);
        }
    }

    fn value(&mut self, shape: &Shape, margin: usize) {
        match *shape {
            Shape::List { item, .. } => {
                self.text += "- ";
                self.value(item, margin + 2);
            }
            Shape::Record(record) => {
                let required: Vec<_> = record().fields.iter().filter(|field| field.required).collect();
                let kinds: Vec<_> = record().one_of.iter().map(|field| field.key).collect();
                self.entries(&required, margin);
                if !kinds.is_empty() {
                    required.first().into_iter().for_each(|_| self.new_line(margin));
                    self.stop(&kinds);
                    self.text += ": ";
                }
                if !kinds.is_empty() || required.is_empty() {
                    self.stop(&[]);
                }
            }
            Shape::Words(words) | Shape::Either(&[Shape::Words(words), ..]) => self.stop(words),
            _ => self.stop(&[]),
        }
    }
}
