//! Faults for names, fields and functions that do not exist.

use cel::common::ast::IdedExpr;

use super::Checker;
use crate::expr::fault::{Fault, UnknownField};
use crate::expr::function::{Function, Style};
use crate::expr::tree::{Kind, Macro, NodeId};
use crate::expr::types::Type;
use crate::expr::variables;
use crate::suggest::{closest, listing};

const CLOCK: &str = "instance.clock";

impl Checker<'_> {
    pub(super) fn unknown_name(&self, name: &str, at: u64) -> Fault {
        let fault = Fault::typing(self.parsed.span(at).name, format!("there is no variable `{name}`"));
        let known = self.locals.iter().map(|(name, _)| *name).chain(self.env.variables().map(|(name, _)| name));
        let is_field = |(_, ty): &(&str, &Type)| ty.as_record().is_some_and(|record| record.field(name).is_some());
        // `data` and `settings` hold the author's own names, and a macro's variable is nearer still.
        let holders =
            self.locals.iter().rev().map(|(name, ty)| (*name, ty)).chain(self.env.variables().filter(|(name, _)| {
                [variables::DATA, variables::STAGE, variables::SETTINGS]
                    .iter()
                    .any(|&slot| variables::NAMES[slot] == *name)
            }));
        if let Some((holder, _)) = holders.into_iter().find(is_field) {
            return fault.did_you_mean(&format!("{holder}.{name}"));
        }
        match name {
            "True" | "TRUE" => fault.did_you_mean("true"),
            "False" | "FALSE" => fault.did_you_mean("false"),
            "None" | "NULL" | "Null" | "nil" | "undefined" => fault.did_you_mean("null"),
            "now" | "today" => fault.did_you_mean(CLOCK),
            "payload" => fault.did_you_mean("event.payload"),
            "result" => fault.did_you_mean("step.result"),
            "compensated" => fault.hint("`compensated` exists only under `onCompensate`"),
            _ => match closest(name, known.clone()) {
                Some(meant) => fault.did_you_mean(meant),
                None if known.clone().next().is_none() => fault,
                None => {
                    fault.hint(format!("the variables here are {}; a string is written `'{name}'`", listing(known)))
                }
            },
        }
    }

    pub(super) fn unknown_field(&self, operand: NodeId, holder: &Type, name: &str, at: u64) -> Fault {
        let (span, owner) = (self.parsed.span(at), self.text(operand));
        let Type::Record(record) = holder else {
            let holder = self.types.finish(holder);
            let fault =
                Fault::typing(span.name.clone(), format!("`{owner}` is a `{holder}` and has no field `{name}`"));
            return match (name, &holder) {
                ("length" | "len" | "count", _) => fault.did_you_mean("size()"),
                _ if Function::find(name, Style::Method).is_some() => fault.did_you_mean(&format!("{name}()")),
                (_, Type::List(_)) => {
                    fault.hint(format!("take one element, `{owner}[0].{name}`, or all, `{owner}.map(x, x.{name})`"))
                }
                _ => fault,
            };
        };
        let mut fault = Fault::typing(span.name, format!("`{owner}` has no field `{name}`"));
        let record_pointer = record.pointer().map(str::to_owned);
        let unknown = UnknownField { name: name.to_owned(), slot: self.starting_slot(operand), record_pointer };
        fault.unknown_field = Some(Box::new(unknown));
        match closest(name, record.names()) {
            Some(meant) => fault.did_you_mean(meant),
            None => fault.hint(format!("its fields are {}", listing(record.names()))),
        }
    }

    /// The variable that a chain of selections and indexes starts at.
    fn starting_slot(&self, id: NodeId) -> Option<usize> {
        match &self.tree[id].kind {
            Kind::Variable(slot) => Some(*slot),
            Kind::Select { operand, .. } => self.starting_slot(*operand),
            Kind::Call { function: Function::Index | Function::OptionalIndex, args } => self.starting_slot(args[0]),
            _ => None,
        }
    }

    pub(super) fn unknown_function(&self, name: &str, args: &[IdedExpr], at: u64) -> Fault {
        let span = self.parsed.span(at);
        let fault = Fault::typing(span.name.clone(), format!("there is no function `{name}`"));
        let globals = || Function::written(Style::Global).map(Function::name);
        let qualified = globals().find(|known| known.split_once('.').is_some_and(|(_, short)| short == name));
        match name {
            "now" | "today" if args.is_empty() => fault
                .hint(format!("an expression gives the same value on replay, so the time is a variable: `{CLOCK}`"))
                .fix(span.range, CLOCK),
            "not" => fault.hint("negation is written `!`").safe_fix(span.name, "!"),
            "has" => Fault::not_a_selection(span.name),
            "len" | "length" | "count" => fault.did_you_mean("size"),
            "str" => fault.did_you_mean("string"),
            "float" | "number" => fault.did_you_mean("double"),
            "date" | "datetime" => fault.did_you_mean("timestamp"),
            _ if Function::find(name, Style::Method).is_some() => {
                fault.hint(format!("`{name}` follows its subject: `x.{name}(…)`"))
            }
            _ => advise(fault, name, qualified.or_else(|| closest(name, globals()))),
        }
    }

    /// The fault for `cal.misspelt(…)` or `math.abs(…)`. `None` if `namespace` is more likely a misspelt variable.
    pub(super) fn unknown_in_namespace(&self, namespace: &str, qualified: &str, target: u64, at: u64) -> Option<Fault> {
        const NAMESPACES: [&str; 9] = ["cal", "cel", "optional", "strings", "math", "sets", "base64", "regex", "lists"];
        if !NAMESPACES.contains(&namespace) || self.local(namespace).or(self.env.slot(namespace)).is_some() {
            return None;
        }
        let range = self.parsed.span(target).range.start..self.parsed.span(at).name.end;
        let fault = Fault::typing(range, format!("there is no function `{qualified}`"));
        let siblings =
            || Function::written(Style::Global).map(Function::name).filter(|name| name.starts_with(namespace));
        Some(match closest(qualified, siblings()) {
            _ if namespace == "cel" => fault.hint("a name is bound with `cel.bind(name, value, expression)`"),
            None if namespace == "cal" => fault.hint(format!("the calendar functions are {}", listing(siblings()))),
            meant => advise(fault, qualified, meant),
        })
    }

    pub(super) fn unknown_method(&self, receiver: NodeId, name: &str, at: u64) -> Fault {
        let range = self.parsed.span(at).name;
        if Macro::ALL.map(Macro::name).contains(&name) {
            let hint = format!("write `{}.{name}(x, …)`; there are no macros with two variables", self.text(receiver));
            return Fault::typing(range, format!("`{name}` takes one variable and an expression")).hint(hint);
        }
        let fault = Fault::typing(range, format!("there is no method `{name}`"));
        let methods = Function::written(Style::Method).map(Function::name).chain(Macro::ALL.map(Macro::name));
        match name {
            "length" | "len" | "count" => fault.did_you_mean("size"),
            "lower" | "toLowerCase" | "toLower" => fault.did_you_mean("lowerAscii"),
            "upper" | "toUpperCase" | "toUpper" => fault.did_you_mean("upperAscii"),
            "strip" => fault.did_you_mean("trim"),
            "any" | "some" => fault.did_you_mean("exists"),
            "every" => fault.did_you_mean("all"),
            "orElse" | "getOrElse" => fault.did_you_mean("orValue"),
            "toString" => fault.hint(format!("write `string({})`", self.text(receiver))),
            _ if Function::find(name, Style::Global).is_some() => {
                fault.hint(format!("`{name}` takes its subject as an argument: `{name}({})`", self.text(receiver)))
            }
            _ => advise(fault, name, closest(name, methods)),
        }
    }
}

/// Says what to write for a function that other dialects of CEL have, or else proposes the one that was `meant`.
fn advise(fault: Fault, name: &str, meant: Option<&str>) -> Fault {
    let instead = match name.trim_start_matches("math.") {
        "min" | "least" => "write `a < b ? a : b`, or `list.sort()[0]`",
        "max" | "greatest" => "write `a > b ? a : b`, or `list.sort()[size(list) - 1]`",
        "abs" => "write `x < 0 ? -x : x`",
        "round" | "floor" | "ceil" | "trunc" => {
            "`int(x)` drops the fraction, and `'%.2f'.format([x])` rounds for display"
        }
        "sum" | "reduce" => "nothing adds up a list: keep a running total in the data, or use a skill",
        "keys" => "write `m.map(k, k)`",
        "values" => "write `m.map(k, m[k])`",
        "includes" => "write `x in list`, or `text.contains(part)`",
        "isEmpty" => "write `size(x) == 0`",
        "sortBy" => "only `list.sort()` exists, for numbers, strings and lists of them",
        "transformList" | "transformMap" => "use `map`, which takes one variable",
        "optional.unwrap" | "unwrapOpt" => "a list literal leaves out empty optionals marked with `?`: `[?a, ?b]`",
        "sets.contains" | "sets.equivalent" => "write `part.all(x, x in whole)`",
        "sets.intersects" => "write `a.exists(x, x in b)`",
        _ if name.starts_with("regex.") => "only `text.matches(pattern)` takes a regular expression",
        _ => match (meant, name.split_once('.')) {
            (Some(meant), _) => return fault.did_you_mean(meant),
            (None, Some(("math" | "sets" | "base64" | "lists", _))) => {
                "the platform does not load this extension of CEL"
            }
            _ => return fault,
        },
    };
    fault.hint(instead)
}
