//! Values with `{{path}}` placeholders.

use std::ops::Range;

use super::path::{Path, Reader, Usage};
use crate::finding::Code;
use crate::json::{self, Json};
use crate::shape::Name;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub enum Template {
    Constant(Json),
    /// A string that is one placeholder, and so keeps the type of its value.
    Whole(Path),
    /// Each placeholder with the text before it, and the text after the last.
    Text(Vec<(Name, Path)>, Name),
    List(Vec<Template>),
    Map(Vec<(Name, Template)>),
}

/// A placeholder in a string: all of it, and its path without braces and white space.
pub struct Placeholder {
    pub range: Range<usize>,
    path: Range<usize>,
}

/// There are no escapes. Braces that do not pair up are plain text.
pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = text[start..].strip_prefix("{{")?;
        let inner = &rest[..rest.find(['{', '}']).filter(|&end| rest[end..].starts_with("}}"))?];
        let first = start + 2 + inner.len() - inner.trim_start().len();
        Some(Placeholder { range: start..start + inner.len() + 4, path: first..first + inner.trim().len() })
    })
}

pub fn is_lone_placeholder(text: &str) -> bool {
    placeholders(text).next().is_some_and(|first| first.range == (0..text.len()))
}

impl Template {
    pub fn render(&self, facts: &Json) -> Json {
        match self {
            Self::Constant(value) => value.clone(),
            Self::Whole(path) => path.read(facts).clone(),
            Self::Text(pieces, end) => {
                let text: String =
                    pieces.iter().map(|(before, path)| format!("{before}{}", as_text(path.read(facts)))).collect();
                (text + end).into()
            }
            Self::List(items) => items.iter().map(|item| item.render(facts)).collect(),
            Self::Map(members) => members.iter().map(|(name, member)| (&**name, member.render(facts))).collect(),
        }
    }
}

/// A value inside a text: nothing for null, a string itself, and otherwise compact JSON with sorted keys.
pub(super) fn as_text(value: &Json) -> String {
    fn compact(value: &Json) -> String {
        match value {
            Json::Number(number) => json::number_text(number),
            Json::Array(items) => format!("[{}]", items.iter().map(compact).collect::<Vec<_>>().join(",")),
            Json::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|(name, _)| *name);
                let pairs =
                    members.into_iter().map(|(name, value)| format!("{}:{}", Json::from(&**name), compact(value)));
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(","))
            }
            _ => value.to_string(),
        }
    }
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        _ => compact(value),
    }
}

impl Reader {
    /// An absent template gives null.
    pub fn template(&mut self, node: Node, code: Code) -> Template {
        if node.is_list() {
            return Template::List(node.items().map(|item| self.template(item, code)).collect());
        }
        if node.is_map() {
            return Template::Map(
                node.entries().map(|(key, value)| (key.text().into(), self.template(value, code))).collect(),
            );
        }
        let (text, mut pieces, mut copied) = (node.text(), Vec::new(), 0);
        for Placeholder { range, path } in placeholders(text) {
            if range == (0..text.len()) {
                return Template::Whole(self.path_within(node, path, Usage::Any, code));
            }
            pieces.push((text[copied..range.start].into(), self.path_within(node, path, Usage::Scalar, code)));
            copied = range.end;
        }
        if pieces.is_empty() {
            Template::Constant(node.to_json())
        } else {
            Template::Text(pieces, text[copied..].into())
        }
    }
}
