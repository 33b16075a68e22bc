//! The platform's estimate of what an evaluation costs, made from the tree and the sizes of the variables.

use std::cell::OnceCell;
use std::num::Saturating;

use super::Variables;
use crate::expr::function::Function;
use crate::expr::tree::{Access, Kind, Literal, Macro, NodeId, Step, Tree};
use crate::json::Json;

pub const LIMIT: u64 = 10_000;

type Count = Saturating<u64>;

const ZERO: Count = Saturating(0);
const ONE: Count = Saturating(1);

#[derive(Clone, Copy)]
struct Estimate {
    cost: Count,
    size: Count,
    element: Element,
}

/// The size of the largest element. Few estimates use it, so the size of the largest value in any variable, which
/// takes a walk over all of them, is only noted here and found when needed.
#[derive(Clone, Copy)]
struct Element {
    at_least: Count,
    or_largest_value: bool,
}

impl Element {
    const UNKNOWN: Self = Self { at_least: ONE, or_largest_value: true };

    const fn of(size: Count) -> Self {
        Self { at_least: size, or_largest_value: false }
    }

    fn max(self, other: Self) -> Self {
        Self {
            at_least: self.at_least.max(other.at_least),
            or_largest_value: self.or_largest_value || other.or_largest_value,
        }
    }
}

const CONSTANT: Estimate = Estimate { cost: ZERO, size: ONE, element: Element::of(ONE) };
const EMPTY_LIST: Estimate = Estimate { cost: ONE, ..CONSTANT };

pub fn estimate(tree: &Tree, variables: Variables) -> u64 {
    Estimator { tree, variables, largest_value: OnceCell::new(), locals: Vec::new() }.node(tree.root()).cost.0
}

fn count(length: usize) -> Count {
    Saturating(length.max(1) as u64)
}

fn text(text: &str) -> Estimate {
    Estimate { size: count(text.chars().count()), ..CONSTANT }
}

pub fn size(json: &Json) -> Count {
    match json {
        Json::String(content) => text(content).size,
        Json::Array(items) => count(items.len()),
        Json::Object(members) => count(members.len()),
        _ => ONE,
    }
}

pub fn largest_inside(json: &Json, measure: fn(&Json) -> Count) -> Count {
    match json {
        Json::Array(items) => items.iter().map(measure).fold(ONE, Ord::max),
        Json::Object(members) => members.values().map(measure).fold(ONE, Ord::max),
        _ => ONE,
    }
}

pub fn largest_at_any_depth(json: &Json) -> Count {
    size(json).max(largest_inside(json, largest_at_any_depth))
}

/// A call of a function whose result is small.
fn plain_call(parts: &[Estimate]) -> Estimate {
    let (cost, size) = parts.iter().fold((ONE, ZERO), |(cost, size), part| (cost + part.cost, size + part.size));
    Estimate { cost: cost + Saturating(size.0.div_ceil(10)), ..CONSTANT }
}

/// A list or map literal.
fn container(values: &[Estimate], keys_cost: Count) -> Estimate {
    let cost = values.iter().fold(ONE + keys_cost, |cost, value| cost + value.cost);
    let largest = values.iter().map(|value| value.size).fold(ONE, Ord::max);
    Estimate { cost, size: count(values.len()), element: Element::of(largest) }
}

/// `cel.bind`, which is a fold over `[]`.
fn binding(value: Estimate, body: Estimate) -> Estimate {
    Estimate { cost: EMPTY_LIST.cost + value.cost + body.cost, ..body }
}

fn bound(value: Estimate) -> Estimate {
    Estimate { cost: ZERO, ..value }
}

struct Estimator<'a> {
    tree: &'a Tree,
    variables: Variables<'a>,
    largest_value: OnceCell<Count>,
    locals: Vec<Estimate>,
}

impl<'a> Estimator<'a> {
    fn resolve(&self, element: Element) -> Count {
        let find = || Saturating(self.variables.largest());
        if element.or_largest_value {
            element.at_least.max(*self.largest_value.get_or_init(find))
        } else {
            element.at_least
        }
    }

    /// An element or a value of `holder`.
    fn part_of(&self, holder: Estimate, cost: Count) -> Estimate {
        Estimate { cost, size: self.resolve(holder.element), element: Element::UNKNOWN }
    }

    fn nodes(&mut self, ids: impl IntoIterator<Item = NodeId>) -> Vec<Estimate> {
        ids.into_iter().map(|id| self.node(id)).collect()
    }

    fn node(&mut self, id: NodeId) -> Estimate {
        let node = &self.tree[id];
        match &node.kind {
            Kind::Variable(_) | Kind::TypeName(_) => self.path(id),
            _ if node.is_path => self.path(id),
            Kind::Literal(Literal::String(content)) => text(content),
            Kind::Literal(Literal::Bytes(bytes)) => Estimate { size: count(bytes.len()), ..CONSTANT },
            Kind::Literal(_) => CONSTANT,
            Kind::Local(depth) => self.locals[*depth],
            Kind::Select { operand, field, access } => match (self.node(*operand), access) {
                (operand, Access::Optional) => self.call(Function::OptionalIndex, &[operand, text(field)]),
                (operand, _) => self.part_of(operand, operand.cost + ONE),
            },
            Kind::List(_) | Kind::Time { .. } => container(&self.nodes(node.kind.children()), ZERO),
            Kind::Map(entries) => {
                let keys_cost = entries.iter().fold(ZERO, |cost, (key, _)| cost + self.node(*key).cost);
                container(&self.nodes(entries.iter().map(|(_, item)| item.value)), keys_cost)
            }
            // The usual case needs no allocation.
            Kind::Call { function, args } if let [left, right] = args[..] => {
                let parts = [self.node(left), self.node(right)];
                self.call(*function, &parts)
            }
            Kind::Call { function, args } => {
                let parts = self.nodes(args.iter().copied());
                self.call(*function, &parts)
            }
            Kind::Macro { kind, subject, filter, body, .. } => self.macro_call(*kind, *subject, *filter, *body),
        }
    }

    fn path(&self, id: NodeId) -> Estimate {
        match self.follow(id) {
            (cost, Some(json)) => Estimate { cost, size: size(json), element: Element::of(largest_inside(json, size)) },
            (cost, None) => Estimate { cost, size: self.resolve(Element::UNKNOWN), element: Element::UNKNOWN },
        }
    }

    /// The length of a path, and the JSON that it leads to.
    fn follow(&self, id: NodeId) -> (Count, Option<&'a Json>) {
        let Some(link) = self.tree.link(id) else {
            let start =
                if let Kind::Variable(slot) = self.tree[id].kind { self.variables.get(slot) } else { &Json::Null };
            return (ONE, Some(start));
        };
        let (length, holder) = self.follow(link.operand);
        let found = holder.and_then(|holder| match link.step {
            Step::Field(name) => holder.get(name),
            Step::Index(index) => holder.get(usize::try_from(index).ok()?),
        });
        (length + ONE, found)
    }

    fn call(&self, function: Function, parts: &[Estimate]) -> Estimate {
        use Function::*;
        let plain = plain_call(parts);
        let total = parts.iter().fold(ZERO, |size, part| size + part.size);
        let element = parts.iter().fold(CONSTANT.element, |element, part| element.max(part.element));
        let sized = |size| Estimate { cost: plain.cost, size, element };
        match (function, parts) {
            (Add | Format, _) => sized(total),
            (ToString, _) => sized(total.max(Saturating(32))),
            (Replace, [text, _, new, ..]) => sized(text.size * (new.size + ONE)),
            (Join, [list, rest @ ..]) => {
                sized(list.size * (self.resolve(list.element) + rest.first().map_or(ZERO, |separator| separator.size)))
            }
            (Flatten, [list]) => sized(list.size * self.resolve(list.element)),
            (Split, [text, ..]) => Estimate { element: Element::of(text.size), ..sized(text.size + ONE) },
            (
                Conditional | Slice | Sort | Distinct | Reverse | LowerAscii | UpperAscii | Trim | Substring | CharAt
                | OrValue | Value | ToDyn,
                [first, rest @ ..],
            ) => {
                let largest =
                    rest.iter().fold(first, |largest, part| if part.size > largest.size { part } else { largest });
                Estimate { element: largest.element, ..sized(largest.size + Saturating(2)) }
            }
            (Index | OptionalIndex, [holder, _]) => self.part_of(*holder, plain.cost),
            _ => plain,
        }
    }

    fn macro_call(&mut self, kind: Macro, subject_id: NodeId, filter: Option<NodeId>, body: NodeId) -> Estimate {
        let (subject, written) = (self.node(subject_id), &self.tree[subject_id].kind);
        // `optMap` uses its receiver twice, through a binding unless it is a name already.
        let used = if written.is_name() { subject } else { bound(subject) };
        let value = match kind {
            Macro::Bind => subject,
            Macro::OptMap | Macro::OptFlatMap => self.call(Function::Value, &[used]),
            _ => self.part_of(subject, ZERO),
        };
        self.locals.push(bound(value));
        let (filter, body) = (filter.map(|filter| self.node(filter)), self.node(body));
        self.locals.pop();
        match kind {
            Macro::Bind => binding(value, body),
            Macro::OptMap | Macro::OptFlatMap => {
                let mapped = binding(value, body);
                let present = if kind == Macro::OptMap { plain_call(&[mapped]) } else { mapped };
                let choice = self.call(Function::Conditional, &[plain_call(&[used]), present, plain_call(&[])]);
                if written.is_name() { choice } else { binding(subject, choice) }
            }
            _ => {
                let rounds = if written.is_empty_list() { ZERO } else { subject.size };
                let (test, element) = if kind == Macro::Filter { (Some(body), value) } else { (filter, body) };
                let fold = self.fold(kind, rounds, test, element);
                Estimate { cost: subject.cost + fold.cost, ..fold }
            }
        }
    }

    /// An iterating macro as the fold that it expands to.
    fn fold(&self, kind: Macro, rounds: Count, test: Option<Estimate>, body: Estimate) -> Estimate {
        let init = if matches!(kind, Macro::Map | Macro::Filter) { EMPTY_LIST } else { CONSTANT };
        let step = |so_far: Estimate| {
            let (test, added) = match kind {
                Macro::All | Macro::Exists => return plain_call(&[so_far, body]),
                Macro::ExistsOne => (Some(body), CONSTANT),
                _ => (test, container(&[body], ZERO)),
            };
            let sum = self.call(Function::Add, &[so_far, added]);
            test.map_or(sum, |test| self.call(Function::Conditional, &[test, sum, so_far]))
        };
        let once = step(bound(init));
        let size = init.size + rounds * (once.size - init.size);
        let so_far = Estimate { cost: ZERO, size, element: init.element.max(once.element) };
        let condition = match kind {
            Macro::All => plain_call(&[so_far]),
            Macro::Exists => plain_call(&[plain_call(&[so_far])]),
            _ => CONSTANT,
        };
        let result = if kind == Macro::ExistsOne { plain_call(&[so_far, CONSTANT]) } else { so_far };
        Estimate { cost: init.cost + rounds * (condition.cost + step(so_far).cost).max(ONE) + result.cost, ..result }
    }
}
