//! Shapes and values in words, for messages.

use super::{Dialect, Form, Number, Shape};
use crate::suggest::listing;
use crate::yaml::{Node, Typed};

impl Shape {
    /// Completes "expected ...".
    pub fn describe(&self) -> String {
        self.describe_in(Dialect::Plain)
    }

    pub fn describe_in(&self, dialect: Dialect) -> String {
        let describe = |shape: &Self| shape.describe_in(dialect);
        match self {
            Self::Any => "any value".into(),
            Self::Never(_) => "nothing".into(),
            Self::Bool => "`true` or `false`".into(),
            Self::Flag(value) => format!("`{value}`"),
            Self::Words([only]) => format!("`{only}`"),
            Self::Words(words) => format!("one of {}", listing(words.iter().copied())),
            Self::Text(text) => match text.form {
                Form::Free => "a string".into(),
                Form::Expression => "a CEL expression, as a string".into(),
                Form::Date => "a date such as `2026-03-09`".into(),
                Form::DateTime => "a time with its offset, such as `2026-03-09T10:00:00+03:00`".into(),
                Form::Pattern(pattern) => pattern.says.into(),
            },
            Self::Number(number) => number.describe(),
            Self::List { .. } => "a list".into(),
            Self::Map { .. } => "a mapping".into(),
            Self::Record(record) => {
                let record = record();
                let required: Vec<_> = record.fields.iter().filter(|field| field.required).map(|f| f.key).collect();
                match (&required[..], record.one_of) {
                    ([], []) => "a mapping".into(),
                    ([], _) => format!("a mapping with one of {}", listing(record.choices_in(dialect))),
                    _ => format!("a mapping with {}", listing(required)),
                }
            }
            Self::Either([one @ Self::Words([_]), other]) => format!("{} or {}", describe(one), describe(other)),
            Self::Either(alternatives) => alternatives.iter().map(describe).collect::<Vec<_>>().join("; or "),
            Self::Switch(_, otherwise) => describe(otherwise),
            Self::Dialects { .. } => self.in_dialect(dialect).map_or_else(|| "nothing".into(), describe),
        }
    }
}

impl Number {
    fn describe(&self) -> String {
        let noun = if self.whole { "a whole number" } else { "a number" };
        let (min, max) = (self.min, self.max);
        match (min.is_finite(), max.is_finite()) {
            _ if min == max => format!("`{min}`"),
            (true, true) if self.min_excluded => format!("{noun} above {min}, up to {max}"),
            (true, true) => format!("{noun} from {min} to {max}"),
            (true, false) => format!("{noun}, at least {min}"),
            _ => noun.into(),
        }
    }
}

/// Completes "found ...".
pub fn value(node: Node) -> String {
    const SHOWN: usize = 60;
    let text = node.text();
    match node.typed() {
        None if node.is_map() => "a mapping".into(),
        None if node.is_list() => "a list".into(),
        None | Some(Typed::Null) => "no value".into(),
        Some(Typed::Bool(_)) => format!("the boolean `{text}`"),
        Some(Typed::Int(_) | Typed::Float(_)) => format!("the number `{text}`"),
        Some(Typed::Text) if text.is_empty() => "an empty string".into(),
        Some(Typed::Text) => match text.char_indices().nth(SHOWN) {
            Some((cut, _)) => format!("the string `{}…`", &text[..cut]),
            None => format!("the string `{text}`"),
        },
    }
}

/// Names a node at the start of a sentence.
pub fn subject(node: Node) -> String {
    match (node.key().present(), node.parent().key().present()) {
        (Some(key), _) if key.id == node.id => "this key".into(),
        (Some(key), _) => format!("`{}`", key.text()),
        (None, Some(list)) => format!("this item of `{}`", list.text()),
        (None, None) if node.parent().exists() => "this item".into(),
        (None, None) => "the file".into(),
    }
}
