//! Faults for values of the wrong type, with the usual causes recognised.

use super::Checker;
use super::infer::Inference;
use crate::expr::fault::Fault;
use crate::expr::function::{Function, Style};
use crate::expr::schema::is_field_name;
use crate::expr::tree::{Kind, Literal, NodeId};
use crate::expr::types::Type;

/// A change to one argument that may make a call fit.
struct Repair {
    /// The type that the argument has afterwards.
    ty: Type,
    text: String,
    hint: String,
    safe: bool,
}

impl Checker<'_> {
    fn shown(&self, id: NodeId) -> Type {
        self.types.finish(&self.tree[id].ty)
    }

    /// A node whose type does not meet a demand.
    pub(super) fn misfit(&self, id: NodeId, demand: &str) -> Fault {
        let range = self.span(id).range;
        let fault = Fault::typing(range.clone(), format!("{demand}, but this is `{}`", self.shown(id)));
        match self.unwrapped(id) {
            Some(repair) => fault.hint(repair.hint).fix(range, repair.text),
            None => fault,
        }
    }

    pub(super) fn without_calendar(&self, function: Function, at: u64) -> Fault {
        let message = format!("`{}` needs a calendar key, because the process has no `spec.calendar`", function.name());
        Fault::typing(self.parsed.span(at).name, message)
            .hint("pass the key as the last argument, or set `spec.calendar`")
    }

    /// A call that matches no overload.
    pub(super) fn mismatch(&self, function: Function, args: &[NodeId], at: u64) -> Fault {
        let types: Vec<_> = args.iter().map(|&arg| self.shown(arg)).collect();
        // That a field may be null is never the cause, so the message leaves it out.
        let plain: Vec<_> = types.iter().map(|ty| ty.non_null().clone()).collect();
        let fault = Fault::typing(self.parsed.span(at).name, message(function, &plain));
        let fits = |index: usize, repair: &Repair| {
            let mut types = types.clone();
            types[index] = repair.ty.clone();
            Inference::default().call(function.overloads(), &types).is_some()
        };
        let repairs = [Self::unwrapped, Self::as_time, Self::as_double_literal, Self::as_double, Self::as_text];
        // Anything can be made a text, but only in a concatenation is that what the author meant.
        let repairs = &repairs[..repairs.len() - usize::from(function != Function::Add)];
        let found = repairs.iter().find_map(|repair| {
            args.iter()
                .enumerate()
                .find_map(|(index, &arg)| Some((arg, repair(self, arg).filter(|it| fits(index, it))?)))
        });
        // With two optionals, unwrapping one is not enough, but it is the way to go.
        match found.or_else(|| args.iter().find_map(|&arg| Some((arg, self.unwrapped(arg)?)))) {
            Some((arg, repair)) if repair.safe => fault.hint(repair.hint).safe_fix(self.span(arg).range, repair.text),
            Some((arg, repair)) => fault.hint(repair.hint).fix(self.span(arg).range, repair.text),
            None => self.explain(fault, function, args, &types, at),
        }
    }

    fn explain(&self, fault: Fault, function: Function, args: &[NodeId], types: &[Type], at: u64) -> Fault {
        use Function::*;
        let hint = match (function, types) {
            (Index | OptionalIndex, [Type::Record(_), _]) => {
                let fault = fault.hint("an object with declared fields takes `.name`, not an index");
                return match &self.tree[args[1]].kind {
                    Kind::Literal(Literal::String(key)) if is_field_name(key) => {
                        let span = self.parsed.span(at);
                        let dot = if function == Index { "." } else { ".?" };
                        fault.safe_fix(span.name.start..span.range.end, format!("{dot}{key}"))
                    }
                    _ => fault,
                };
            }
            (Index, [text, _]) if *text.non_null() == Type::String => "take a character with `.charAt(i)`",
            (In, [_, text]) if *text.non_null() == Type::String => "search a string with `text.contains(part)`",
            (In, [_, Type::Record(_)]) => "test a declared field with `has(object.field)`",
            (Equal | NotEqual, [Type::Null, other] | [other, Type::Null]) => match other {
                Type::List(_) | Type::Map(..) => "an unset list or map is empty, never null: test `size(x) == 0`",
                _ => "this value is never null; a `required` field that is unset reads as `''`, `0` or `false`",
            },
            (Conditional, [_, Type::Null, _] | [_, _, Type::Null]) => {
                "to allow null, wrap the other branch in `dyn(…)`"
            }
            (Conditional | And | Or | Not, _) if function != Conditional || !is_test(&types[0]) => {
                "only a `bool` is true or false: write a comparison, or `has(…)`"
            }
            (Contains | IndexOf, [Type::List(_), ..]) => "search a list with `x in list`",
            (OrValue | HasValue | Value, [receiver, ..]) if !matches!(receiver, Type::Optional(_)) => {
                "a selection is optional when written with `.?`, as in `data.?note.orValue('')`"
            }
            (OrOptional, [Type::Optional(_), _]) => "`or` takes another optional, and `orValue` a plain value",
            (Multiply | Divide | Negate, _) if types.contains(&Type::Duration) => {
                "durations can only be added and subtracted; build one from text: `duration(string(n * 24) + 'h')`"
            }
            (Add | Subtract, [Type::Timestamp, _]) => "move a time by a duration, such as `duration('P1D')`",
            (ToInt, [flag]) if is_test(flag) => "write `x ? 1 : 0`",
            (ToString, [Type::List(_)]) => "write `list.join(', ')`, or `'%s'.format([list])`",
            (Join, [Type::List(_), ..]) => "make the elements strings first: `list.map(x, string(x)).join(', ')`",
            _ if function.style() == Style::Operator => return fault,
            _ => {
                let usages: Vec<_> = function.overloads().iter().map(|(params, _)| function.usage(params)).collect();
                return fault.hint(format!("it takes {}", crate::suggest::listing(usages.iter().map(String::as_str))));
            }
        };
        fault.hint(hint)
    }

    fn unwrapped(&self, id: NodeId) -> Option<Repair> {
        let Type::Optional(content) = self.shown(id) else { return None };
        let default = match content.non_null() {
            Type::Bool => "false",
            Type::Int => "0",
            Type::Uint => "0u",
            Type::Double => "0.0",
            Type::String => "''",
            Type::Bytes => "b''",
            Type::List(_) => "[]",
            Type::Map(..) => "{}",
            _ => "null",
        };
        let text = match (&self.tree[id].kind, self.text(id)) {
            (Kind::Call { function: Function::Conditional, .. }, text) => format!("({text}).orValue({default})"),
            (_, text) => format!("{text}.orValue({default})"),
        };
        let hint = format!("an optional may be empty: give it a default with `.orValue({default})`");
        Some(Repair { ty: Type::clone(&content), text, hint, safe: false })
    }

    fn converted(&self, id: NodeId, ty: Type, why: &str) -> Repair {
        let text = format!("{ty}({})", self.text(id));
        Repair { hint: format!("{why}: write `{text}`"), ty, text, safe: false }
    }

    fn as_time(&self, id: NodeId) -> Option<Repair> {
        match &self.tree[id].kind {
            Kind::Literal(Literal::String(text)) if crate::time::Instant::parse(text).is_some() => {
                Some(self.converted(id, Type::Timestamp, "a string is not a time"))
            }
            Kind::Literal(Literal::String(text)) if crate::time::parse_duration(text).is_some() => {
                Some(self.converted(id, Type::Duration, "a string is not a duration"))
            }
            Kind::Select { operand, field, .. } => {
                let ty = self.ty(*operand).as_record()?.field(field)?.ignored_format.clone()?;
                let why = format!("`{field}` is `required`, so the platform ignores its `format` and it is a string");
                // `duration(…)` reads ISO 8601 only in a literal, so this fix needs the field to hold seconds.
                Some(match ty {
                    Type::Duration => {
                        self.converted(id, ty, &format!("{why}; take it out of `required`, or if it is like `90s`"))
                    }
                    _ => self.converted(id, ty, &why),
                })
            }
            _ => None,
        }
    }

    fn as_double_literal(&self, id: NodeId) -> Option<Repair> {
        let double = |id| {
            if let Kind::Literal(Literal::Int(value)) = self.tree[id].kind { Some(format!("{value}.0")) } else { None }
        };
        let (ty, text) = match &self.tree[id].kind {
            Kind::List(items) => {
                let items: Option<Vec<_>> = items.iter().map(|item| double(item.value)).collect();
                (Type::list(Type::Double), format!("[{}]", items?.join(", ")))
            }
            _ => (Type::Double, double(id)?),
        };
        Some(Repair { ty, hint: format!("`int` and `double` do not mix: write `{text}`"), text, safe: true })
    }

    fn as_double(&self, id: NodeId) -> Option<Repair> {
        (*self.shown(id).non_null() == Type::Int)
            .then(|| self.converted(id, Type::Double, "`int` and `double` do not mix"))
    }

    fn as_text(&self, id: NodeId) -> Option<Repair> {
        let printable = Inference::default().call(Function::ToString.overloads(), &[self.shown(id)]).is_some();
        printable.then(|| self.converted(id, Type::String, "only strings are joined with `+`"))
    }
}

fn is_test(ty: &Type) -> bool {
    matches!(ty.non_null(), Type::Bool | Type::Dyn)
}

fn message(function: Function, types: &[Type]) -> String {
    use Function::*;
    let name = function.name();
    match (function, types) {
        (Conditional, [test, ..]) if !is_test(test) => {
            format!("a condition must be a `bool`, but this one is `{test}`")
        }
        (Conditional, [_, a, b]) => format!("the branches of this conditional differ in type: `{a}` and `{b}`"),
        (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, [a, b]) => {
            format!("cannot compare `{a}` with `{b}`")
        }
        (In, [a, b]) => format!("cannot look for `{a}` in `{b}`"),
        (Index | OptionalIndex, [a, b]) => format!("cannot index `{a}` with `{b}`"),
        (Not | Negate, [a]) => format!("cannot apply `{name}` to `{a}`"),
        (_, [a, b]) if function.style() == Style::Operator => format!("cannot apply `{name}` to `{a}` and `{b}`"),
        _ => format!("cannot call `{}`", function.usage(types)),
    }
}
