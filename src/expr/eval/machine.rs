//! The walk over the tree: names, selections, macros and the operators that do not evaluate all their operands.

use std::rc::Rc;

use super::outcome::EvalError;
use super::value::Value;
use super::{Answer, Refusal, Variables, because, convert, format, input, lists, operators, pattern, strings, times};
use crate::calendar::Calendars;
use crate::expr::function::{Function, Style};
use crate::expr::tree::{Access, Item, Kind, Macro, NodeId};
use crate::expr::{Expr, Type};

/// Far more rounds of macros than the cost limit lets through when its estimate is right.
const MAX_ROUNDS: usize = 1 << 20;

/// What a pattern that is no literal is reckoned to cost each time, and a day of a calendar.
const COMPILING: usize = 1 << 15;
const SCANNING: usize = 16;

type Outcome<'a> = Result<Value<'a>, EvalError>;

/// The value of an expression, and whether it is provisional.
pub fn run<'a>(
    expr: &'a Expr,
    variables: Variables<'a>,
    calendars: &Calendars,
) -> Result<(Value<'a>, bool), EvalError> {
    let mut machine =
        Machine { expr, variables, calendars, locals: Vec::new(), provisional: false, rounds: 0, work: 0 };
    let value = machine.eval(expr.root().id());
    variables.supply.spend(machine.work);
    Ok((value?, machine.provisional))
}

struct Machine<'a, 'c> {
    expr: &'a Expr,
    variables: Variables<'a>,
    calendars: &'c Calendars,
    /// `cel.bind` is lazy, so a local's failure and its provisional mark count only once it is used.
    locals: Vec<(Outcome<'a>, bool)>,
    provisional: bool,
    rounds: usize,
    work: usize,
}

impl<'a> Machine<'a, '_> {
    fn fail(&self, id: NodeId, message: impl Into<String>) -> EvalError {
        EvalError::new(self.expr.node(id), message.into())
    }

    /// A failure because the value of `id` is not what its place needs.
    fn unfit(&self, id: NodeId, value: &Value, wanted: &str) -> EvalError {
        let node = self.expr.node(id);
        let subject = node.path().map_or_else(|| "this".to_owned(), |read| format!("`{}`", read.path));
        match value {
            Value::Null => self.fail(id, format!("{subject} is null, but {wanted} is needed")).caused_by_unset(node),
            _ => self.fail(id, format!("{subject} has type `{}`, but {wanted} is needed", value.kind())),
        }
    }

    /// A failure because the key or index that `id` selects does not exist.
    fn missing(&self, id: NodeId, otherwise: String) -> EvalError {
        let node = self.expr.node(id);
        let message = node.path().map_or(otherwise, |read| format!("`{}` does not exist", read.path));
        self.fail(id, message).caused_by_unset(node)
    }

    fn eval(&mut self, id: NodeId) -> Outcome<'a> {
        let value = match self.expr.node(id).kind() {
            Kind::Literal(literal) => return Ok(Value::literal(literal)),
            Kind::Variable(slot) => {
                return Ok(input::variable(self.variables.get(*slot), self.expr.env().variable(*slot).1));
            }
            Kind::TypeName(name) => return Ok(Value::Type(*name)),
            Kind::Local(depth) => {
                let (outcome, provisional) = &self.locals[*depth];
                self.provisional |= provisional;
                return outcome.clone();
            }
            Kind::Select { operand, field, access } => return self.select(id, *operand, field, *access),
            Kind::List(items) => {
                let values = items.iter().filter_map(|item| self.item(*item).transpose());
                Value::list(values.collect::<Result<Vec<_>, _>>()?)
            }
            Kind::Map(entries) => self.map(entries)?,
            Kind::Call { function, args } => self.call(id, *function, args)?,
            Kind::Macro { kind, subject, filter, body, .. } => self.macro_call(*kind, *subject, *filter, *body)?,
            Kind::Time { seconds, nanos } => self.time(id, *seconds, *nanos)?,
        };
        self.work += value.weight();
        super::within_weight(value.weight()).map_err(|refusal| self.refused(id, refusal, &[]))?;
        Ok(value)
    }

    fn test(&mut self, id: NodeId) -> Result<bool, EvalError> {
        match self.eval(id)? {
            Value::Bool(value) => Ok(value),
            other => Err(self.unfit(id, &other, "a `bool`")),
        }
    }

    fn optional(&mut self, id: NodeId) -> Result<Option<Value<'a>>, EvalError> {
        match self.eval(id)? {
            Value::Optional(content) => Ok(content.map(Rc::unwrap_or_clone)),
            other => Err(self.unfit(id, &other, "an optional")),
        }
    }

    fn item(&mut self, item: Item) -> Result<Option<Value<'a>>, EvalError> {
        if item.optional { self.optional(item.value) } else { self.eval(item.value).map(Some) }
    }

    fn map(&mut self, written: &[(NodeId, Item)]) -> Outcome<'a> {
        let mut entries: Vec<(Value, Value)> = Vec::with_capacity(written.len());
        for &(id, item) in written {
            let key = self.eval(id)?;
            if !key.is_key() {
                return Err(self.unfit(id, &key, "a string, an integer or a `bool`"));
            }
            let Some(value) = self.item(item)? else { continue };
            if entries.iter().any(|(earlier, _)| earlier.type_name() == key.type_name() && *earlier == key) {
                return Err(self.fail(id, "the map has this key already"));
            }
            entries.push((key, value));
        }
        Ok(Value::map(entries))
    }

    fn time(&mut self, id: NodeId, seconds: Option<NodeId>, nanos: Option<NodeId>) -> Outcome<'a> {
        let mut part = |part: Option<NodeId>| {
            let Some(part) = part else { return Ok(0) };
            let value = self.eval(part)?;
            value.integer().ok_or_else(|| self.unfit(part, &value, "an `int`"))
        };
        let nanos = part(seconds)? * times::NANOS + part(nanos)?;
        let is_duration = *self.expr.node(id).ty() == Type::Duration;
        let value = if is_duration { times::duration(nanos) } else { times::since_epoch(nanos) };
        value.map_err(|refusal| self.refused(id, refusal, &[]))
    }

    fn select(&mut self, id: NodeId, operand: NodeId, name: &str, access: Access) -> Outcome<'a> {
        let (holder, access) = match (self.eval(operand)?, access) {
            (Value::Optional(None), Access::Has) => return Ok(Value::Bool(false)),
            (Value::Optional(None), _) => return Ok(Value::Optional(None)),
            (Value::Optional(Some(content)), Access::Has) => (Rc::unwrap_or_clone(content), Access::Has),
            (Value::Optional(Some(content)), _) => (Rc::unwrap_or_clone(content), Access::Optional),
            unchained => unchained,
        };
        let found = match &holder {
            Value::Map(map) => map.member(name),
            Value::Record(fields) => {
                let field =
                    fields.record.field(name).ok_or_else(|| self.fail(id, format!("there is no field `{name}`")))?;
                if access == Access::Plain { Some(fields.get(field)) } else { fields.present(field) }
            }
            other => return Err(self.unfit(operand, other, "an object")),
        };
        match access {
            Access::Plain => found.ok_or_else(|| self.missing(id, format!("there is no key `{name}`"))),
            Access::Optional => Ok(Value::optional(found)),
            Access::Has => Ok(Value::Bool(found.is_some())),
        }
    }

    fn index(&mut self, id: NodeId, args: &[NodeId], optional: bool) -> Outcome<'a> {
        let (holder, key) = (self.eval(args[0])?, self.eval(args[1])?);
        let (holder, chained) = match holder {
            Value::Optional(None) => return Ok(holder),
            Value::Optional(Some(content)) => (Rc::unwrap_or_clone(content), true),
            holder => (holder, false),
        };
        let found = match &holder {
            Value::List(list) => {
                let index = key.whole().ok_or_else(|| self.unfit(args[1], &key, "a whole number"))?;
                let found = usize::try_from(index).ok().and_then(|index| list.get(index));
                // An optional chain forgives a missing key, but not an index outside a list.
                if found.is_none() && !optional {
                    return Err(self.missing(id, format!("there is no element {index} in a list of {}", list.len())));
                }
                found
            }
            Value::Map(map) if optional || key.is_key() || key.number().is_some() => map.get(&key),
            Value::Map(_) => return Err(self.unfit(args[1], &key, "a key")),
            other => return Err(self.unfit(args[0], other, "a list or a map")),
        };
        if optional || chained {
            return Ok(Value::optional(found));
        }
        found.ok_or_else(|| self.missing(id, format!("there is no key `{}`", format::plain(&key).unwrap_or_default())))
    }

    fn is_chained_index(&self, id: NodeId) -> bool {
        let Kind::Call { function: Function::Index, args } = self.expr.node(id).kind() else { return false };
        matches!(self.expr.node(args[0]).ty(), Type::Optional(_))
    }

    fn call(&mut self, id: NodeId, function: Function, args: &[NodeId]) -> Outcome<'a> {
        match function {
            Function::And | Function::Or => decide(function == Function::Or, args.iter().map(|&arg| self.test(arg))),
            Function::Conditional => {
                let branch = if self.test(args[0])? { args[1] } else { args[2] };
                self.eval(branch)
            }
            Function::Index | Function::OptionalIndex => self.index(id, args, function == Function::OptionalIndex),
            Function::HasValue => match self.optional(args[0]) {
                // On the platform the error of `data.?list[9]` sits inside the optional, which then has a value.
                Err(error) if error.node == args[0] && self.is_chained_index(args[0]) => Ok(Value::Bool(true)),
                content => Ok(Value::Bool(content?.is_some())),
            },
            Function::OrValue => self.optional(args[0])?.map_or_else(|| self.eval(args[1]), Ok),
            Function::OrOptional => Ok(Value::optional(match self.optional(args[0])? {
                None => self.optional(args[1])?,
                present => present,
            })),
            Function::Value => {
                self.optional(args[0])?.ok_or_else(|| self.missing(args[0], "the optional is empty".into()))
            }
            _ => {
                // No function takes more than four arguments.
                let mut values = [const { Value::Null }; 4];
                for (value, &arg) in values.iter_mut().zip(args) {
                    *value = self.eval(arg)?;
                }
                let values = &values[..args.len()];
                self.apply(function, args, values).map_err(|refusal| self.refused(id, refusal, values))
            }
        }
    }

    fn apply(&mut self, function: Function, args: &[NodeId], values: &[Value<'a>]) -> Answer<'a> {
        use Function as F;
        match (function, values) {
            (F::Matches, [Value::String(text), Value::String(source)]) => {
                let test = |compiled: &Result<pattern::Pattern, String>| {
                    if let Ok(pattern::Pattern::Large(_)) = compiled {
                        self.variables.supply.spend(pattern::LARGE);
                    }
                    compiled.as_ref().map_err(because)?.is_match(text).map(Value::Bool).map_err(because)
                };
                match self.expr.0.plan.patterns.iter().find(|(literal, _)| *literal == args[1]) {
                    Some((_, cached)) => test(cached.get_or_init(|| pattern::compile(source))),
                    None => {
                        self.variables.supply.spend(COMPILING);
                        test(&pattern::compile(source))
                    }
                }
            }
            (F::Format, [Value::String(template), Value::List(list)]) => {
                format::format(template, list).map(Value::text)
            }
            (F::OptionalOf, [value]) => Ok(Value::optional(Some(value.clone()))),
            (F::OptionalOfNonZero, [value]) => Ok(Value::optional((!value.is_zero()).then(|| value.clone()))),
            (F::OptionalNone, []) => Ok(Value::Optional(None)),
            (F::Size, [Value::Map(map)]) => Ok(Value::count(map.len())),
            (F::Size, [Value::Bytes(bytes)]) => Ok(Value::count(bytes.len())),
            _ if function.style() == Style::Operator => operators::apply(function, values),
            _ if function.calendar_key_position().is_some() => {
                let answer = times::calendar(function, values, self.calendars, self.expr.env().calendar());
                self.work += SCANNING * times::days_scanned(values, &answer);
                let answer = answer?;
                self.provisional |= answer.provisional;
                Ok(answer.value)
            }
            (_, [value]) if function.style() == Style::Global && function != F::Quote => {
                convert::apply(function, value)
            }
            (_, [Value::String(text), rest @ ..]) => strings::apply(function, text, rest),
            (_, [Value::List(list), rest @ ..]) => lists::apply(function, list, rest),
            _ => times::part(function, values),
        }
    }

    fn refused(&self, id: NodeId, refusal: Refusal, values: &[Value]) -> EvalError {
        let (function, args) = match (refusal, self.expr.node(id).kind()) {
            (Refusal::Because(reason), _) => return self.fail(id, reason),
            (Refusal::Types, Kind::Call { function, args }) => (function, args),
            (Refusal::Types, _) => return self.fail(id, "the value has the wrong type"),
        };
        let kinds: Vec<_> = values.iter().map(Value::kind).collect();
        let mut message = match kinds[..] {
            _ if function.style() != Style::Operator => format!("cannot call `{}`", function.usage(&kinds)),
            _ => format!("cannot apply `{}` to `{}`", function.name(), kinds.join("` and `")),
        };
        let null = args.iter().zip(values).find(|(_, value)| matches!(value, Value::Null));
        if let Some((node, read)) =
            null.map(|(&arg, _)| self.expr.node(arg)).and_then(|node| Some((node, node.path()?)))
        {
            return self.fail(id, format!("{message}: `{}` is null", read.path)).caused_by_unset(node);
        }
        if kinds.contains(&"double") && kinds.contains(&"int") {
            message += "; a number without a declared type is a double, so write `1.0` for `1`";
        }
        self.fail(id, message)
    }

    /// Evaluates `body` with one more local.
    fn with<T>(&mut self, local: (Outcome<'a>, bool), body: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.push(local);
        let result = body(self);
        self.locals.pop();
        result
    }

    fn macro_call(&mut self, kind: Macro, subject: NodeId, filter: Option<NodeId>, body: NodeId) -> Outcome<'a> {
        match kind {
            Macro::Bind => {
                let before = std::mem::take(&mut self.provisional);
                let local = (self.eval(subject), std::mem::replace(&mut self.provisional, before));
                self.with(local, |this| this.eval(body))
            }
            Macro::OptMap | Macro::OptFlatMap => {
                let Some(content) = self.optional(subject)? else { return Ok(Value::Optional(None)) };
                let mapped = self.with((Ok(content), false), |this| this.eval(body))?;
                Ok(if kind == Macro::OptMap { Value::optional(Some(mapped)) } else { mapped })
            }
            _ => self.iterate(kind, subject, filter, body),
        }
    }

    fn iterate(&mut self, kind: Macro, subject: NodeId, filter: Option<NodeId>, body: NodeId) -> Outcome<'a> {
        let elements: Vec<_> = match self.eval(subject)? {
            Value::List(list) => list.iter().collect(),
            Value::Map(map) => map.entries().map(|(key, _)| key).collect(),
            other => return Err(self.unfit(subject, &other, "a list or a map")),
        };
        self.rounds += elements.len();
        if self.rounds > MAX_ROUNDS {
            return Err(self.fail(subject, "the macros run for too many rounds"));
        }
        if matches!(kind, Macro::All | Macro::Exists) {
            let tests = elements.into_iter().map(|element| self.with((Ok(element), false), |this| this.test(body)));
            return decide(kind == Macro::Exists, tests);
        }
        let (test, mapping) = if kind == Macro::Map { (filter, Some(body)) } else { (Some(body), None) };
        let mut kept = Vec::new();
        for element in elements {
            kept.extend(self.with((Ok(element.clone()), false), |this| match test {
                Some(test) if !this.test(test)? => Ok(None),
                _ => mapping.map_or(Ok(element), |mapping| this.eval(mapping)).map(Some),
            })?);
        }
        Ok(if kind == Macro::ExistsOne { Value::Bool(kept.len() == 1) } else { Value::list(kept) })
    }
}

/// `decisive` as soon as one test gives it, whatever failed before; else the first failure; else the opposite.
fn decide<'a>(decisive: bool, tests: impl Iterator<Item = Result<bool, EvalError>>) -> Outcome<'a> {
    let mut failure = None;
    for test in tests {
        match test {
            Ok(value) if value == decisive => return Ok(Value::Bool(decisive)),
            Ok(_) => {}
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.map_or(Ok(Value::Bool(!decisive)), Err)
}
