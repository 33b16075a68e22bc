//! Compares a tree with a shape. Each slip gives one finding, at the slip.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::describe::{self, subject};
use super::{Condition, Dialect, Field, Form, Record, Shape, Text};
use crate::finding::{Code, Finding, Safety};
use crate::json;
use crate::suggest::{closest, count, listing};
use crate::time::Instant;
use crate::yaml::{Node, NodeId, Typed};

/// A finding, and the node whose decoded value it makes untrustworthy.
pub struct Fault {
    pub node: NodeId,
    pub finding: Finding,
}

/// Every way in which `node` departs from `shape`, each reported under `code`.
pub fn validate(shape: &Shape, node: Node, code: Code) -> Vec<Fault> {
    validate_in(Dialect::Plain, shape, node, code)
}

pub fn validate_in(dialect: Dialect, shape: &Shape, node: Node, code: Code) -> Vec<Fault> {
    let mut validator =
        Validator { dialect, code, faults: Vec::new(), refused: HashSet::new(), missing: HashSet::new() };
    validator.check(shape, node);
    validator.faults
}

const RENAME: &str =
    "rename the file to `*.scenario.yaml`, which the platform passes over; it refuses this in a `*.test.yaml`";

struct Validator {
    dialect: Dialect,
    code: Code,
    faults: Vec<Fault>,
    /// The values that were refused outright. Shapes overlap, and a second one has nothing to add.
    refused: HashSet<NodeId>,
    /// The keys of each mapping that were reported as absent or misspelt.
    missing: HashSet<(NodeId, &'static str)>,
}

impl Validator {
    fn report(&mut self, node: Node, finding: Finding) {
        // Shapes that overlap may both see one slip.
        if !self.faults.iter().rev().take(8).any(|fault| fault.finding == finding) {
            self.faults.push(Fault { node: node.id, finding });
        }
    }

    fn refuse(&mut self, node: Node, message: String) {
        self.report(node, node.finding(self.code, message));
    }

    fn check(&mut self, shape: &Shape, node: Node) {
        if self.refused.contains(&node.id) {
            return;
        }
        if !takes_type(shape, node) {
            return self.mismatch(shape, node);
        }
        match *shape {
            Shape::Any | Shape::Bool | Shape::Dialects { .. } => {}
            Shape::Never(why) => self.refuse(node, format!("{} {why}", subject(node))),
            Shape::Flag(value) if node.as_bool() == Some(value) => {}
            Shape::Words(words) if words.contains(&node.text()) => {}
            Shape::Number(number) if node.as_f64().is_some_and(|value| number.admits(value)) => {}
            Shape::Flag(_) | Shape::Words(_) | Shape::Number(_) => self.mismatch(shape, node),
            Shape::Text(text) if !has_form(text.form, node.text()) => self.mismatch(shape, node),
            Shape::Text(Text { min, max, .. }) => self.size(node, node.text().chars().count(), min, max, "character"),
            Shape::List { item, min, max, unique } => {
                self.size(node, node.items().len(), min, max, "item");
                node.items().for_each(|node| self.check(item, node));
                if unique {
                    self.repeats(node);
                }
            }
            Shape::Map { key: key_shape, value: value_shape, min, max } => {
                self.size(node, node.entries().len(), min, max, "key");
                for (key, value) in node.entries() {
                    // JSON Schema's keywords for strings pass over a key that YAML made a number.
                    if key.as_str().is_some() {
                        self.check(key_shape, key);
                    }
                    self.check(value_shape, value);
                }
            }
            Shape::Record(record) => self.record(record(), node),
            Shape::Either(alternatives) => self.either(shape, alternatives, node),
            // The wrong case would only add faults that go away with the slip.
            Shape::Switch(cases, _) if cases.iter().any(|(condition, _)| self.rests_on_slip(condition, node)) => {}
            Shape::Switch(cases, otherwise) => self.check(
                cases.iter().find(|(condition, _)| condition.holds(node)).map_or(otherwise, |case| &case.1),
                node,
            ),
        }
    }

    fn rests_on_slip(&self, condition: &Condition, node: Node) -> bool {
        let follow = |node, &key| {
            let value = Node::get(node, key);
            (!self.missing.contains(&(node.id, key)) && !self.refused.contains(&value.id)).then_some(value)
        };
        !self.faults.is_empty() && condition.path().iter().try_fold(node, follow).is_none()
    }

    fn mismatch(&mut self, shape: &Shape, node: Node) {
        self.refused.insert(node.id);
        let message =
            format!("{} must be {}, but is {}", subject(node), shape.describe_in(self.dialect), describe::value(node));
        let message = message.replace("but is no value", "but has no value");
        let mut finding = node.finding(self.code, message);
        if let Some(edit) = node.quote().filter(|_| node.as_str().is_none() && fits_as_text(shape, node.text())) {
            let safety = if node.typed() == Some(Typed::Null) { Safety::Unsafe } else { Safety::Safe };
            finding = finding.hint(format!("put it in quotes: {}", edit.text)).fix(safety, "quote it", [edit]);
        } else if let Some((edit, _)) = node.unquote().filter(|(_, typed)| takes_scalar(shape, *typed)) {
            finding =
                finding.hint(format!("write it without quotes: {}", edit.text)).fix(Safety::Safe, "unquote it", [edit]);
        } else if let Some(meant) = closest(node.text(), words_of(shape)) {
            finding = finding.suggest(node.text(), [meant], |meant| node.replace(0..node.text().len(), meant));
        } else if node.scalar().is_none() && matches!(shape, Shape::Text(Text { form: Form::Expression, .. })) {
            finding = finding.hint("YAML read this as a collection: put quotes around the whole expression");
        } else if node.typed().is_none_or(|typed| typed != Typed::Null)
            && matches!(shape, Shape::List { item, .. } if takes_type(item, node))
        {
            finding = finding.hint("even a single item needs `[...]` around it, or `- ` before it");
        }
        self.report(node, finding);
    }

    fn size(&mut self, node: Node, size: usize, min: usize, max: usize, unit: &str) {
        // The members of a collection of the wrong size are still worth checking.
        if node.scalar().is_some() && !(min..=max).contains(&size) {
            self.refused.insert(node.id);
        }
        if size == 0 && min == 1 {
            self.refuse(node, format!("{} must not be empty", subject(node)));
        } else if size < min {
            self.refuse(node, format!("{} needs at least {}, but has {size}", subject(node), count(min, unit)));
        } else if size > max {
            self.refuse(node, format!("{} may have at most {}, but has {size}", subject(node), count(max, unit)));
        }
    }

    fn repeats(&mut self, list: Node) {
        let mut seen = HashMap::new();
        for item in list.items() {
            let mut value = item.to_json();
            json::normalise_numbers(&mut value);
            if let Some(first) = seen.insert(value, item) {
                let finding = item.finding(self.code, format!("{} repeats an earlier one", subject(item)));
                self.report(item, finding.related(first.focus(), "first listed here"));
            }
        }
    }

    fn record(&mut self, record: &Record, node: Node) {
        let mut written = None;
        for (key, value) in node.entries() {
            let extended = || record.field_in(Dialect::Extended, key.text());
            match record.member_in(self.dialect, key.text()) {
                Some(shape) => {
                    let earlier = self.faults.len();
                    self.check(shape, value);
                    if self.faults.len() > earlier {
                        self.hint_extended(extended(), value, earlier);
                    }
                }
                None if record.annotations.contains(&key.text()) => self.check(&super::TEXT, value),
                None if let Some(field) = extended() => self.extended_key(record, node, key, field),
                None => {
                    let fields = || record.fields.iter().map(|field| field.key).filter(|key| node.has(key)).collect();
                    self.unknown_key(record, node, key, written.get_or_insert_with(fields));
                }
            }
        }
        for field in record.fields.iter().filter(|field| field.required && !node.has(field.key)) {
            if self.missing.insert((node.id, field.key)) {
                self.lacks(record, node, field);
            }
        }
        if !record.one_of.is_empty() {
            self.exactly_one(record, node);
        }
        record.also.iter().for_each(|shape| self.check(shape, node));
    }

    fn extended_key(&mut self, record: &Record, node: Node, key: Node, field: &Field) {
        let message = format!("`{}` is a key of extended scenarios only", field.key);
        self.report(node, key.finding(self.code, message).hint(RENAME));
        // It may be the one key that the mapping has to choose.
        self.missing.extend(record.choices_in(Dialect::Extended).map(|choice| (node.id, choice)));
    }

    /// Says so on the faults from `first` on, if the value has the shape that only extended scenarios allow.
    fn hint_extended(&mut self, field: Option<&Field>, value: Node, first: usize) {
        if let Some(Field { shape: Shape::Dialects { extended: Some(shape), .. }, .. }) = field
            && self.dialect == Dialect::Plain
            && value.children().next().is_some()
            && validate_in(Dialect::Extended, shape, value, self.code).is_empty()
        {
            self.faults[first..].iter_mut().for_each(|fault| fault.finding.hint = Some(RENAME.to_owned()));
        }
    }

    fn lacks(&mut self, record: &Record, node: Node, field: &Field) {
        let finding = |span| node.finding_at(span, self.code, format!("{} lacks `{}`", subject(node), field.key));
        // A mapping that takes any key has not refused the misspelt one.
        let is_open = record.others_in(self.dialect).is_some();
        let mut unlisted = node.entries().map(|(key, _)| key).filter(|key| record.field(key.text()).is_none());
        let finding = match unlisted.find(|key| is_open && closest(key.text(), [field.key]).is_some()) {
            Some(key) => {
                finding(key.focus()).suggest(key.text(), [field.key], |meant| key.replace(0..key.text().len(), meant))
            }
            None if field.doc.is_empty() => finding(node.focus()),
            None => finding(node.focus()).hint(format!("`{}`: {}", field.key, field.doc.trim())),
        };
        self.report(node, finding);
    }

    /// Reports a key that `record` does not have. The one that it seems to misspell is not reported again as absent.
    /// `written` are the fields that the mapping has.
    fn unknown_key(&mut self, record: &Record, node: Node, key: Node, written: &HashSet<&str>) {
        let name = key.text();
        let unused = record.fields_in(self.dialect).map(|field| field.key).filter(|key| !written.contains(key));
        let meant = closest(name, unused.clone());
        let finding = key.finding(self.code, format!("{} has no key `{name}`", subject(node)));
        let nested = record
            .fields_in(self.dialect)
            .find(|field| written.contains(field.key) && has_field(self.dialect, &field.shape, name));
        let finding = match nested.filter(|_| meant.is_none()) {
            Some(field) => finding.hint(format!("`{name}` belongs under `{}`: indent it", field.key)),
            None if meant.is_none() && is_cut_by_comma(key) => {
                finding.hint("inside `{}` a comma ends the value: put quotes around the value before this")
            }
            None => finding.suggest(name, unused, |meant| key.replace(0..name.len(), meant)),
        };
        self.report(node, finding);
        self.missing.extend(meant.map(|meant| (node.id, meant)));
    }

    fn exactly_one(&mut self, record: &Record, node: Node) {
        let dialect = self.dialect;
        let names = || record.choices_in(dialect);
        let mut present = node.entries().map(|(key, _)| key).filter(|key| names().any(|name| name == key.text()));
        let Some(first) = present.next() else {
            if !names().any(|name| self.missing.contains(&(node.id, name))) {
                let all: Vec<_> = names().map(|name| format!("`{name}`")).collect();
                self.refuse(node, format!("{} needs one of {}", subject(node), all.join(", ")));
            }
            return;
        };
        for other in present {
            let message = format!("`{}` cannot stand beside `{}`", other.text(), first.text());
            let finding =
                node.finding_at(other.focus(), self.code, message).related(first.focus(), "already chosen here");
            let split = if node.parent().is_list() { ", or start a new item with `- `" } else { "" };
            self.report(node, finding.hint(format!("keep exactly one of {}{split}", listing(names()))));
        }
    }

    fn either(&mut self, whole: &Shape, alternatives: &[Shape], node: Node) {
        let candidates: Vec<_> = alternatives.iter().filter(|shape| takes_type(shape, node)).collect();
        if let [only] = candidates[..] {
            return self.check(only, node);
        }
        let slips = |shape| validate_in(self.dialect, shape, node, self.code).len();
        if candidates.iter().any(|shape| slips(shape) == 0) {
            return;
        }
        let likeness = |shape: &&Shape| -> usize {
            let Shape::Record(record) = shape else { return 0 };
            let keys = || record().fields_in(self.dialect).map(|field| field.key);
            let score = |name| {
                if has_field(self.dialect, shape, name) { 2 } else { usize::from(closest(name, keys()).is_some()) }
            };
            node.entries().map(|(key, _)| score(key.text())).sum()
        };
        match candidates.into_iter().min_by_key(|shape| (Reverse(likeness(shape)), slips(shape))) {
            Some(shape) if likeness(&shape) > 0 => self.check(shape, node),
            _ => self.mismatch(whole, node),
        }
    }
}

fn has_form(form: Form, text: &str) -> bool {
    match form {
        Form::Free | Form::Expression => true,
        Form::Date => text.len() == 10 && Instant::parse(&format!("{text}T12:00:00Z")).is_some(),
        Form::DateTime => !text.contains(' ') && Instant::parse(text).is_some(),
        Form::Pattern(pattern) => pattern.matches(text),
    }
}

/// Whether the shape admits values of the node's JSON type.
fn takes_type(shape: &Shape, node: Node) -> bool {
    match (shape, node.typed()) {
        (Shape::Any | Shape::Never(_) | Shape::Switch(..) | Shape::Dialects { .. }, _) => true,
        (Shape::Either(alternatives), _) => alternatives.iter().any(|shape| takes_type(shape, node)),
        (_, Some(typed)) => takes_scalar(shape, typed),
        (Shape::List { .. }, None) => node.is_list(),
        (Shape::Map { .. } | Shape::Record(_), None) => node.is_map(),
        _ => false,
    }
}

fn takes_scalar(shape: &Shape, typed: Typed) -> bool {
    match (shape, typed) {
        (Shape::Either(alternatives), _) => alternatives.iter().any(|shape| takes_scalar(shape, typed)),
        (Shape::Number(number), Typed::Float(value)) => !number.whole || value.fract() == 0.0,
        (Shape::Number(_), Typed::Int(_))
        | (Shape::Bool | Shape::Flag(_), Typed::Bool(_))
        | (Shape::Text(_) | Shape::Words(_), Typed::Text) => true,
        _ => false,
    }
}

fn fits_as_text(shape: &Shape, text: &str) -> bool {
    match shape {
        Shape::Text(shape) => has_form(shape.form, text),
        Shape::Either(alternatives) => alternatives.iter().any(|shape| fits_as_text(shape, text)),
        _ => false,
    }
}

fn words_of(shape: &Shape) -> Vec<&'static str> {
    match shape {
        Shape::Words(words) => words.to_vec(),
        Shape::Either(alternatives) => alternatives.iter().flat_map(words_of).collect(),
        _ => Vec::new(),
    }
}

fn has_field(dialect: Dialect, shape: &Shape, key: &str) -> bool {
    matches!(shape.in_dialect(dialect), Some(Shape::Record(record)) if record().field_in(dialect, key).is_some())
}

/// `{note: one, two}` is read as the keys `note` and `two`, the second with no value and no colon.
fn is_cut_by_comma(key: Node) -> bool {
    let span = key.span();
    !span.file.text()[span.range.end..].trim_start().starts_with(':')
}
