//! What an expression does with the values that it reads.

use std::sync::Arc;

use super::flow::{Flow, Key, Link, Slot, Sort, Use};
use super::text;
use crate::expr::{Access, Expr, Function, Kind, Literal, Macro, Node, Type};
use crate::json::{self, Json};
use crate::model::Kind as ObjectKind;
use crate::package::Catalog;

/// Adds one expression to the flow.
pub struct Reader<'a> {
    pub flow: &'a mut Flow,
    pub catalog: &'a Catalog,
    pub expr: &'a Expr,
    /// By the slots of the expression's environment.
    pub variables: &'a [Slot],
    /// Whether it is evaluated whenever its event arrives.
    pub is_unconditional: bool,
    pub locals: Vec<Slot>,
}

impl Reader<'_> {
    /// The slot of the result.
    pub fn read(mut self) -> Slot {
        let (result, is_unconditional) = (self.value(self.expr.root()), self.is_unconditional);
        let needed = self.expr.reads().iter().filter(|read| is_unconditional && !read.guarded);
        for read in needed {
            let slot = self.value(self.expr.node(read.node));
            self.flow.note(slot, Use::Needed);
        }
        result
    }

    fn value(&mut self, node: Node) -> Slot {
        let expr = self.expr;
        match node.kind() {
            Kind::Literal(_) => self.flow.literal(&literal(node).unwrap_or_default()),
            Kind::Variable(slot) => self.variables[*slot],
            Kind::Local(depth) => self.locals[*depth],
            Kind::TypeName(_) | Kind::Time { .. } => self.flow.slot(),
            Kind::Select { operand, field, access } => {
                let part = self.select(expr.node(*operand), Key::Field(field.to_string()), *access != Access::Plain);
                if *access == Access::Has { self.flow.slot() } else { part }
            }
            Kind::List(items) => {
                let list = self.flow.slot();
                items.iter().for_each(|item| self.put(expr.node(item.value), list, Key::Item));
                list
            }
            Kind::Map(entries) => {
                let map = self.flow.slot();
                for (name, item) in entries.iter().map(|(name, item)| (expr.node(*name), expr.node(item.value))) {
                    self.put(name, map, Key::Name);
                    self.put(item, map, text_of(name).map_or(Key::Item, Key::Field));
                }
                map
            }
            Kind::Call { function, args } => {
                self.call(node, *function, &args.iter().map(|id| expr.node(*id)).collect::<Vec<_>>())
            }
            Kind::Macro { kind, subject, filter, body, .. } => {
                self.fold(*kind, expr.node(*subject), filter.map(|id| expr.node(id)), expr.node(*body))
            }
        }
    }

    fn used(&mut self, node: Node, used: Use) -> Slot {
        let slot = self.value(node);
        self.flow.note(slot, used);
        slot
    }

    fn condition(&mut self, node: Node) -> Slot {
        let slot = self.used(node, Use::As(Sort::Bool));
        self.flow.note(slot, Use::Tested);
        slot
    }

    fn put(&mut self, value: Node, whole: Slot, key: Key) {
        let (value, part) = (self.value(value), self.flow.part(whole, key));
        self.flow.link(value, part, Link::SAME);
    }

    fn select(&mut self, operand: Node, key: Key, is_guarded: bool) -> Slot {
        let whole = self.used(operand, Use::As(if key == Key::Item { Sort::List } else { Sort::Map }));
        let part = self.flow.part(whole, key);
        // Once a chain is optional, so are its later links.
        if is_guarded || matches!(operand.ty(), Type::Optional(_)) {
            self.flow.note(part, Use::Guarded);
        }
        part
    }

    fn fold(&mut self, kind: Macro, subject: Node, filter: Option<Node>, body: Node) -> Slot {
        let whole = self.value(subject);
        let local = if kind.iterates() {
            self.flow.note(whole, Use::As(Sort::List));
            self.flow.note(whole, Use::Tested);
            self.flow.part(whole, if matches!(subject.ty(), Type::Map(..)) { Key::Name } else { Key::Item })
        } else {
            whole
        };
        self.locals.push(local);
        filter.into_iter().for_each(|filter| _ = self.condition(filter));
        let result = match kind {
            Macro::Bind | Macro::OptMap | Macro::OptFlatMap => self.value(body),
            Macro::Map => {
                let list = self.flow.slot();
                self.put(body, list, Key::Item);
                let sizes = [whole, list].map(|list| self.flow.part(list, Key::Size));
                self.flow.link(sizes[0], sizes[1], Link::SAME);
                list
            }
            Macro::Filter | Macro::All | Macro::Exists | Macro::ExistsOne => {
                self.condition(body);
                self.flow.merged((kind == Macro::Filter).then_some(whole), Link::SAME)
            }
        };
        self.locals.pop();
        result
    }

    fn call(&mut self, node: Node, function: Function, args: &[Node]) -> Slot {
        use Function::*;
        match (function, args) {
            (Conditional, &[condition, then, otherwise]) => {
                self.condition(condition);
                let branches = [self.value(then), self.value(otherwise)];
                self.flow.merged(branches, Link::SAME)
            }
            (And | Or | Not, _) => {
                args.iter().for_each(|&operand| _ = self.condition(operand));
                self.flow.slot()
            }
            (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, &[left, right]) => {
                let [a, b] = [self.like(left, right), self.like(right, left)];
                self.flow.compare(a, b, !matches!(function, Equal | NotEqual));
                // Nothing else makes a number negative that its schema does not name.
                if matches!(function, Less | GreaterOrEqual) && number_of(right) == Some(0.0) {
                    self.flow.note(a, Use::Try((-1).into()));
                } else if matches!(function, Greater | LessOrEqual) && number_of(left) == Some(0.0) {
                    self.flow.note(b, Use::Try((-1).into()));
                }
                self.flow.slot()
            }
            (In, &[member, whole]) => {
                let is_map = matches!(whole.ty(), Type::Map(..));
                if let Some(name) = text_of(member).filter(|_| is_map) {
                    self.select(whole, Key::Field(name), true);
                } else {
                    let (member, whole) = (self.value(member), self.used(whole, Use::Tested));
                    let part = self.flow.part(whole, if is_map { Key::Name } else { Key::Item });
                    self.flow.compare(member, part, false);
                }
                self.flow.slot()
            }
            (Index | OptionalIndex, &[whole, index]) => self.index(whole, index, function == OptionalIndex),
            (First | Last, &[list]) => self.select(list, Key::Item, true),
            (Size, &[whole]) => {
                let whole = self.value(whole);
                self.flow.part(whole, Key::Size)
            }
            (Add, _) if is_concatenation(node) => self.concatenation(node),
            (Add | Subtract | Multiply | Divide | Remainder, &[left, right]) => {
                self.arithmetic(node, function, left, right)
            }
            (OrValue | OrOptional, &[optional, fallback]) => {
                let both = [self.like(optional, fallback), self.value(fallback)];
                self.flow.merged(both, Link::SAME)
            }
            (ToDyn | Value | OptionalOf | OptionalOfNonZero | Sort | Distinct | Slice, &[operand, ..]) => {
                self.value(operand)
            }
            (Contains | StartsWith | EndsWith, &[whole, part]) => {
                let [whole, part] = [whole, part].map(|operand| self.used(operand, Use::As(self::Sort::Text)));
                self.flow.compare(whole, part, false);
                self.flow.merged([whole], Link::OBSCURED)
            }
            (Matches, &[subject, pattern])
                if let Some(sample) = text_of(pattern).and_then(|it| text::matching(&it)) =>
            {
                let subject = self.used(subject, Use::Try(sample.into()));
                self.flow.merged([subject], Link::OBSCURED)
            }
            (Negate, &[operand]) => {
                let operand = self.used(operand, Use::As(self::Sort::Number));
                self.flow.merged([operand], Link::linear(-1.0, 0.0))
            }
            (_, &[operand]) if let Some(sort) = converts_from(function) => {
                let operand = self.used(operand, Use::As(sort));
                self.flow.merged([operand], Link::CONVERTED)
            }
            _ => self.obscure(function, args),
        }
    }

    /// An operand whose type must be that of the other one.
    fn like(&mut self, operand: Node, other: Node) -> Slot {
        let slot = self.value(operand);
        sort_of(other.ty()).into_iter().for_each(|sort| self.flow.note(slot, Use::As(sort)));
        slot
    }

    fn index(&mut self, whole: Node, index: Node, is_guarded: bool) -> Slot {
        if let Some(name) = text_of(index) {
            return self.select(whole, Key::Field(name), is_guarded);
        }
        let (item, index) = (self.select(whole, Key::Item, is_guarded), self.value(index));
        let names = self.flow.beside(item, Key::Name);
        self.flow.compare(index, names, false);
        item
    }

    fn arithmetic(&mut self, node: Node, function: Function, left: Node, right: Node) -> Slot {
        let [a, b] = [self.like(left, right), self.like(right, left)];
        if matches!(node.ty(), Type::List(_)) {
            return self.flow.merged([a, b], Link::SAME);
        }
        if function != Function::Add {
            [a, b].into_iter().for_each(|operand| self.flow.note(operand, Use::As(Sort::Number)));
        }
        if matches!(function, Function::Divide | Function::Remainder) {
            self.flow.note(b, Use::Try(0.into()));
        }
        let (operand, link) = match (function, number_of(left), number_of(right)) {
            (Function::Add, _, Some(term)) => (a, Link::linear(1.0, term)),
            (Function::Add, Some(term), _) => (b, Link::linear(1.0, term)),
            (Function::Subtract, _, Some(term)) => (a, Link::linear(1.0, -term)),
            (Function::Subtract, Some(term), _) => (b, Link::linear(-1.0, term)),
            (Function::Multiply, _, Some(factor)) => (a, Link::linear(factor, 0.0)),
            (Function::Multiply, Some(factor), _) => (b, Link::linear(factor, 0.0)),
            (Function::Divide, _, Some(divisor)) => (a, Link::linear(1.0 / divisor, 0.0)),
            _ => return self.flow.merged([a, b], Link::OBSCURED),
        };
        self.flow.merged([operand], link)
    }

    fn concatenation(&mut self, node: Node) -> Slot {
        let mut pieces = Vec::new();
        collect_pieces(node, &mut pieces);
        let slots: Vec<_> = pieces.iter().map(|&piece| self.used(piece, Use::As(Sort::Text))).collect();
        let texts: Vec<_> = pieces.iter().map(|&piece| text_of(piece)).collect();
        match &texts[..] {
            [None, Some(time)] if time.starts_with("T0") || time.starts_with("T1") || time.starts_with("T2") => {
                self.flow.note(slots[0], Use::Prefer(text::DATE.into()));
            }
            [Some(start), None, end @ ..] if let Some((noun, start)) = start.split_once(':') => {
                let end = end.first().cloned().flatten().unwrap_or_default();
                let kind =
                    [("role", ObjectKind::Role), ("agent", ObjectKind::Agent)].into_iter().find(|it| it.0 == noun);
                let names = kind.into_iter().flat_map(|(_, kind)| self.names(kind));
                let middles = names.filter_map(|name| Some(name.strip_prefix(start)?.strip_suffix(&end)?.into()));
                self.flow.note(slots[1], Use::OneOf(middles.collect()));
            }
            _ => {}
        }
        self.flow.merged(slots, Link::OBSCURED)
    }

    fn names(&self, kind: ObjectKind) -> Vec<Arc<str>> {
        self.catalog.all(kind).map(|object| object.identity.clone()).collect()
    }

    fn obscure(&mut self, function: Function, args: &[Node]) -> Slot {
        use Function::*;
        let slots: Vec<_> = args.iter().map(|&operand| self.value(operand)).collect();
        let receiver = match (function, args) {
            (Split, &[_, separator, ..]) => {
                text_of(separator).map(|separator| Use::Prefer(["1", "2", "3"].join(&separator).into()))
            }
            (Substring | CharAt, &[_, .., last]) => {
                number_of(last).map(|length| Use::Prefer(text::of_length(length as usize + 2).into()))
            }
            (Join | Flatten, _) => Some(Use::As(self::Sort::List)),
            _ => None,
        };
        slots.iter().zip(receiver).for_each(|(&slot, used)| self.flow.note(slot, used));
        if let Some(&key) = function.calendar_key_position().and_then(|position| slots.get(position)) {
            let calendars = self.names(ObjectKind::Calendar).iter().map(|key| (**key).into()).collect();
            self.flow.note(key, Use::OneOf(calendars));
        }
        self.flow.merged(slots, Link::OBSCURED)
    }
}

fn converts_from(function: Function) -> Option<Sort> {
    use Function::{
        Decimal, LowerAscii, ToBool, ToDouble, ToDuration, ToInt, ToString, ToTimestamp, ToUint, Trim, UpperAscii,
    };
    Some(match function {
        ToInt | ToUint => Sort::Integer,
        ToDouble | Decimal => Sort::Number,
        ToBool => Sort::Bool,
        ToTimestamp => Sort::Time,
        ToDuration => Sort::Span,
        ToString | LowerAscii | UpperAscii | Trim => Sort::Text,
        _ => return None,
    })
}

fn sort_of(ty: &Type) -> Option<Sort> {
    Some(match ty.non_null() {
        Type::Bool => Sort::Bool,
        Type::Int | Type::Uint => Sort::Integer,
        Type::Double => Sort::Number,
        Type::String => Sort::Text,
        Type::List(_) => Sort::List,
        Type::Map(..) | Type::Record(_) => Sort::Map,
        _ => return None,
    })
}

fn is_concatenation(node: Node) -> bool {
    matches!(node.kind(), Kind::Call { function: Function::Add, .. }) && *node.ty().non_null() == Type::String
}

fn collect_pieces<'a>(node: Node<'a>, pieces: &mut Vec<Node<'a>>) {
    if is_concatenation(node) {
        node.children().for_each(|child| collect_pieces(child, pieces))
    } else {
        pieces.push(node)
    }
}

/// The value of a literal, also inside a conversion to a number, as in `double(${LIMIT})`.
fn literal(node: Node) -> Option<Json> {
    Some(match node.kind() {
        Kind::Literal(Literal::Bool(value)) => (*value).into(),
        Kind::Literal(Literal::Int(value)) => (*value).into(),
        Kind::Literal(Literal::Uint(value)) => (*value).into(),
        Kind::Literal(Literal::Double(value)) => json::number(*value),
        Kind::Literal(Literal::String(value)) => (**value).into(),
        Kind::Call { function: Function::ToDouble | Function::ToInt, .. } => {
            return literal(node.children().next()?).filter(Json::is_number);
        }
        _ => return None,
    })
}

fn text_of(node: Node) -> Option<String> {
    Some(literal(node)?.as_str()?.to_owned())
}

fn number_of(node: Node) -> Option<f64> {
    literal(node)?.as_f64()
}
