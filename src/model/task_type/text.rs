//! Strings that read the task through `$.` expressions, such as `Merge $.task.publicId!`.
//!
//! Scanning never fails: the checker judges whether what was found can be read.

use std::ops::Range;

use crate::json::Json;
use crate::shape::{Decode, Entries, Name, Shape, Shaped, TEXT};
use crate::yaml::{Node, NodeId};

#[derive(Clone, Debug)]
pub struct TaskText {
    pub text: Name,
    pub node: NodeId,
    pub expressions: Vec<TaskExpression>,
}

/// `$.root.name[index]!|truncate:N`. All ranges are bytes of the text.
#[derive(Clone, Debug)]
pub struct TaskExpression {
    pub range: Range<usize>,
    /// The root, then the names and indexes.
    pub segments: Vec<Segment>,
    /// With `!`: it must have a value.
    pub required: bool,
    pub truncate: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    /// Without the dot or the brackets.
    pub range: Range<usize>,
    pub is_index: bool,
}

impl TaskText {
    pub fn name(&self, segment: &Segment) -> &str {
        &self.text[segment.range.clone()]
    }

    /// The expression that is all of the text, if there is one.
    pub fn whole(&self) -> Option<&TaskExpression> {
        self.expressions.first().filter(|expression| expression.range == (0..self.text.len()))
    }

    pub fn is_literal(&self) -> bool {
        self.expressions.is_empty()
    }
}

impl Shaped for TaskText {
    const SHAPE: Shape = TEXT;
}

impl Decode for TaskText {
    fn decode(node: Node) -> Self {
        let text = Name::decode(node);
        let expressions = text.match_indices("$.").filter_map(|(start, _)| scan(&text, start)).collect();
        Self { text, node: node.id, expressions }
    }
}

/// The expression whose `$.` stands at `start`. It takes as many segments as follow; there is no escape.
fn scan(text: &str, start: usize) -> Option<TaskExpression> {
    let run = |from: usize, takes: fn(char) -> bool| {
        let rest = &text[from..];
        Some(from..from + rest.find(|c| !takes(c)).unwrap_or(rest.len())).filter(|range| !range.is_empty())
    };
    let segment = |at: usize| match text.as_bytes()[at..] {
        [b'.', first, ..] if !first.is_ascii_digit() => {
            run(at + 1, |c| c.is_ascii_alphanumeric() || c == '_').map(|range| Segment { range, is_index: false })
        }
        [b'[', ..] => run(at + 1, |c| c.is_ascii_alphanumeric() || "_.:-".contains(c))
            .filter(|range| text[range.end..].starts_with(']'))
            .map(|range| Segment { range, is_index: true }),
        _ => None,
    };
    let root = Segment { range: run(start + 2, |c| c.is_ascii_alphabetic())?, is_index: false };
    let mut end = root.range.end;
    let mut segments = vec![root];
    while let Some(next) = segment(end) {
        end = next.range.end + usize::from(next.is_index);
        segments.push(next);
    }
    let required = text[end..].starts_with('!');
    end += usize::from(required);
    const TRUNCATE: &str = "|truncate:";
    let digits = text[end..].starts_with(TRUNCATE).then(|| run(end + TRUNCATE.len(), |c| c.is_ascii_digit())).flatten();
    let range = start..digits.as_ref().map_or(end, |digits| digits.end);
    let truncate = digits.map(|digits| text[digits].parse().unwrap_or(usize::MAX));
    Some(TaskExpression { range, segments, required, truncate })
}

/// The inputs of a skill: mappings whose strings may hold expressions.
#[derive(Clone, Debug)]
pub enum Inputs {
    Text(TaskText),
    Map(Entries<Inputs>),
    /// A list, which the platform refuses.
    List(NodeId),
    Constant(Json),
}

impl Decode for Inputs {
    fn decode(node: Node) -> Self {
        match node.as_str() {
            Some(_) => Self::Text(TaskText::decode(node)),
            None if node.is_list() => Self::List(node.id),
            None if node.is_map() || !node.exists() => Self::Map(Entries::decode(node)),
            None => Self::Constant(node.to_json()),
        }
    }
}
