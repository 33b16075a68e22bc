//! Conditions such as `{and: [{exists: payload.id}, {gt: [{var: payload.amount}, 100]}]}`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use super::path::{Path, Reader, Root, Usage};
use crate::finding::{Code, Finding, Safety};
use crate::json::{self, Json};
use crate::shape::{found, words};
use crate::yaml::Node;

const MAX_DEPTH: usize = 16;
const MAX_NODES: usize = 256;
const MAX_ITEMS: usize = 50;
const CODE: Code = Code::InvalidRuleCondition;

#[derive(Clone, Debug)]
pub enum Condition {
    Literal(bool),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Not(Box<Condition>),
    Exists(Path),
    Compare(Comparison, Box<[Operand; 2]>),
}

words! {
    pub enum Comparison { Eq = "eq", Ne = "ne", Lt = "lt", Le = "le", Gt = "gt", Ge = "ge", In = "in" }
}

#[derive(Clone, Debug)]
pub enum Operand {
    Constant(Json),
    Variable(Path),
    List(Vec<Operand>),
    Condition(Condition),
}

/// Operands that their operator cannot take.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionError(String);

impl fmt::Display for ConditionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Condition {
    /// Reads a condition on its own. An absent one always holds.
    pub fn parse(node: Node, roots: &[Root]) -> Result<Self, Vec<Finding>> {
        let mut reader = Reader::new(roots);
        let condition = reader.condition(node);
        if reader.findings.is_empty() { Ok(condition) } else { Err(reader.findings) }
    }

    /// `facts` is an object with a member for each root.
    pub fn holds(&self, facts: &Json) -> Result<bool, ConditionError> {
        let until = |parts: &[Self], decisive: bool| {
            parts.iter().map(|part| part.holds(facts)).find(|result| *result != Ok(!decisive)).unwrap_or(Ok(!decisive))
        };
        match self {
            Self::Literal(value) => Ok(*value),
            Self::And(parts) => until(parts, false),
            Self::Or(parts) => until(parts, true),
            Self::Not(inner) => Ok(!inner.holds(facts)?),
            Self::Exists(path) => Ok(!path.read(facts).is_null()),
            Self::Compare(comparison, sides) => comparison.holds(&*sides[0].value(facts)?, &*sides[1].value(facts)?),
        }
    }

    /// The operators that coverage counts, parents first, each with its pointer below `pointer`.
    pub fn branches(&self, pointer: &str) -> Vec<(String, &Self)> {
        let listed = |parts: &'_ [Self], name| (0..parts.len()).map(move |index| format!("{pointer}/{name}/{index}"));
        let children: Vec<_> = match self {
            Self::Literal(_) => return Vec::new(),
            Self::And(parts) => listed(parts, "and").zip(parts).collect(),
            Self::Or(parts) => listed(parts, "or").zip(parts).collect(),
            Self::Not(inner) => vec![(format!("{pointer}/not"), inner)],
            Self::Exists(_) | Self::Compare(..) => Vec::new(),
        };
        let below = children.iter().flat_map(|(pointer, child)| child.branches(pointer));
        [(pointer.to_owned(), self)].into_iter().chain(below).collect()
    }
}

impl Comparison {
    fn holds(self, left: &Json, right: &Json) -> Result<bool, ConditionError> {
        let accepts = match (self, right) {
            (Self::Eq, _) => return Ok(json::equal(left, right)),
            (Self::Ne, _) => return Ok(!json::equal(left, right)),
            (Self::In, Json::Array(items)) => return Ok(items.iter().any(|item| json::equal(left, item))),
            (_, Json::Null) => return Ok(false),
            (Self::In, _) => return Err(ConditionError(format!("`in` needs a list on its right, but got {right}"))),
            (Self::Lt, _) => Ordering::is_lt,
            (Self::Le, _) => Ordering::is_le,
            (Self::Gt, _) => Ordering::is_gt,
            (Self::Ge, _) => Ordering::is_ge,
        };
        let order = match (left, right) {
            (Json::Null, _) => return Ok(false),
            (Json::String(a), Json::String(b)) => Some(a.cmp(b)),
            (Json::Number(a), Json::Number(b)) => match a.as_i128().zip(b.as_i128()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => a.as_f64().partial_cmp(&b.as_f64()),
            },
            _ => None,
        };
        order.map(accepts).ok_or_else(|| {
            ConditionError(format!("`{}` needs two numbers or two strings, but got {left} and {right}", self.name()))
        })
    }

    /// What the operator does with its left and its right operand.
    fn usages(self) -> [Usage; 2] {
        match self {
            Self::Eq | Self::Ne => [Usage::Compared; 2],
            Self::In => [Usage::Scalar, Usage::List],
            _ => [Usage::Ordered; 2],
        }
    }
}

impl Operand {
    fn value<'a>(&'a self, facts: &'a Json) -> Result<Cow<'a, Json>, ConditionError> {
        Ok(match self {
            Self::Constant(value) => Cow::Borrowed(value),
            Self::Variable(path) => Cow::Borrowed(path.read(facts)),
            Self::List(items) => {
                Cow::Owned(items.iter().map(|item| item.value(facts).map(Cow::into_owned)).collect::<Result<_, _>>()?)
            }
            Self::Condition(condition) => Cow::Owned(condition.holds(facts)?.into()),
        })
    }
}

impl Reader {
    /// An absent condition always holds.
    pub fn condition(&mut self, node: Node) -> Condition {
        if node.exists() { Parser { reader: self, nodes: 0 }.expression(node, 0) } else { Condition::Literal(true) }
    }
}

struct Parser<'a> {
    reader: &'a mut Reader,
    nodes: usize,
}

impl Parser<'_> {
    fn refuse(&mut self, finding: Finding) -> Condition {
        self.reader.findings.push(finding);
        Condition::Literal(false)
    }

    /// Counts a node against the limits, and says whether to look inside it.
    fn admits(&mut self, node: Node, depth: usize) -> bool {
        self.nodes += 1;
        if self.nodes == MAX_NODES + 1 {
            self.refuse(node.finding(CODE, format!("a condition has at most {MAX_NODES} operators and operands")));
        } else if depth > MAX_DEPTH && self.nodes <= MAX_NODES {
            self.refuse(node.finding(CODE, format!("a condition nests at most {MAX_DEPTH} levels deep")));
            self.nodes = MAX_NODES + 1;
        }
        self.nodes <= MAX_NODES
    }

    fn expression(&mut self, node: Node, depth: usize) -> Condition {
        if !self.admits(node, depth) {
            return Condition::Literal(false);
        }
        let mut entries = node.entries();
        let (key, argument) = match (node.as_bool(), entries.next(), entries.next()) {
            (Some(value), ..) => return Condition::Literal(value),
            (_, Some(only), None) => only,
            (_, Some((first, _)), Some((second, _))) => {
                let finding = node.finding_at(second.span(), CODE, "a condition has exactly one operator");
                let hint = "join them as the items of `and: [...]` or `or: [...]`";
                return self.refuse(finding.related(first.span(), "the first one").hint(hint));
            }
            _ => {
                let what = if node.is_map() { "an empty mapping".to_owned() } else { found(node) };
                let message = format!("expected `true`, `false` or one operator such as `eq`, found {what}");
                return self.refuse(node.finding(CODE, message));
            }
        };
        match key.text() {
            "and" => Condition::And(self.parts(key, argument, depth)),
            "or" => Condition::Or(self.parts(key, argument, depth)),
            "not" if argument.is_list() => self.refuse(argument.finding(CODE, "`not` takes one condition, not a list")),
            "not" => Condition::Not(Box::new(self.expression(argument, depth + 1))),
            "exists" => Condition::Exists(self.reader.path(argument, Usage::Any, CODE)),
            name if let Some(comparison) = Comparison::named(name) => {
                let sides: Vec<_> = argument.items().collect();
                let ([left, right], [left_usage, right_usage]) = match sides[..] {
                    [left, right] => ([left, right], comparison.usages()),
                    _ => return self.refuse(argument.finding(CODE, format!("`{name}` takes a list of two operands"))),
                };
                let sides = [self.operand(left, left_usage, depth + 1), self.operand(right, right_usage, depth + 1)];
                Condition::Compare(comparison, Box::new(sides))
            }
            _ => self.refuse(unknown_operator(node, key)),
        }
    }

    fn parts(&mut self, key: Node, list: Node, depth: usize) -> Vec<Condition> {
        if !(1..=MAX_ITEMS).contains(&list.items().len()) {
            self.refuse(list.finding(CODE, format!("`{}` takes a list of 1 to {MAX_ITEMS} conditions", key.text())));
        }
        list.items().map(|item| self.expression(item, depth + 1)).collect()
    }

    fn operand(&mut self, node: Node, usage: Usage, depth: usize) -> Operand {
        let only = |key| node.get(key).present().filter(|_| node.entries().len() == 1);
        if !self.admits(node, depth) {
            Operand::Constant(Json::Null)
        } else if node.is_list() {
            if node.items().len() > MAX_ITEMS {
                let finding = node.finding(CODE, format!("a list of operands has at most {MAX_ITEMS} items"));
                self.refuse(finding.hint("a longer list of plain values can be written as `{const: [...]}`"));
            }
            Operand::List(node.items().map(|item| self.operand(item, Usage::Any, depth + 1)).collect())
        } else if let Some(path) = only("var") {
            Operand::Variable(self.reader.path(path, usage, CODE))
        } else if node.is_map() && only("const").is_none() {
            Operand::Condition(self.expression(node, depth))
        } else {
            Operand::Constant(only("const").unwrap_or(node).to_json())
        }
    }
}

fn unknown_operator(node: Node, key: Node) -> Finding {
    let name = key.text();
    let finding = node.finding_at(key.span(), CODE, format!("`{name}` is not an operator"));
    let replace = |meant: &str| key.replace(0..name.len(), meant);
    let meant = match name {
        "var" | "const" => {
            let hint = "it is an operand: compare it, as in `{eq: [{var: payload.urgent}, true]}`, or use `exists`";
            return finding.hint(hint);
        }
        "==" | "=" | "equals" => "eq",
        "!=" | "neq" => "ne",
        "<" => "lt",
        "<=" | "lte" => "le",
        ">" => "gt",
        ">=" | "gte" => "ge",
        "all" => "and",
        "any" => "or",
        _ => {
            return finding.suggest(
                name,
                ["and", "or", "not", "exists"].iter().chain(Comparison::NAMES).copied(),
                replace,
            );
        }
    };
    finding.hint(format!("did you mean `{meant}`?")).fix(Safety::Safe, format!("write `{meant}`"), replace(meant))
}
