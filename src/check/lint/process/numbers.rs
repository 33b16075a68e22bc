//! `untyped_number` and `number_printed_with_exponent`: doubles where an author expects integers.

use super::Subject;
use super::sites::Site;
use crate::expr::{self, Function as F, Kind, Literal, Type};
use crate::finding::{Code, Finding, Safety};
use crate::json::type_names;

/// From here on, `string()` prints a double with an exponent.
const MILLION: f64 = 1e6;

pub fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    for site in &subject.sites {
        for (function, [left, right]) in site.expr.nodes().filter_map(expr::Node::call) {
            if matches!(function, F::Add | F::Subtract | F::Multiply | F::Divide | F::Remainder) {
                for (operand, other) in [(left, right), (right, left)] {
                    findings.extend(integer_arithmetic(site, function, operand, other));
                    findings.extend((function == F::Add).then(|| printed_double(subject, site, operand)).flatten());
                }
            }
        }
    }
}

/// Whether this is untyped JSON under a typed variable, where the platform makes every number a double.
fn is_untyped_json(site: &Site, node: expr::Node) -> bool {
    fn is_under_record(site: &Site, node: expr::Node) -> bool {
        match (node.kind(), node.selection()) {
            (Kind::Variable(slot), _) => site.expr.env().variable(*slot).1.as_record().is_some(),
            (_, Some(selection)) => is_under_record(site, selection.operand),
            _ => node.iterated().is_some_and(|list| is_under_record(site, list)),
        }
    }
    match node.call() {
        Some((F::OrValue, [value, _])) => *value.ty() == Type::optional(Type::Dyn) && is_under_record(site, value),
        _ => {
            *node.ty() == Type::Dyn
                && node.selection().is_none_or(|selection| !selection.guarded)
                && is_under_record(site, node)
        }
    }
}

/// An expression can be typed `int` and still give a double, if an untyped value flows into it.
fn is_integer(node: expr::Node) -> bool {
    *node.ty().non_null() == Type::Int
        && match node.kind() {
            Kind::Call { function: F::ToInt | F::Size, .. } | Kind::Literal(_) => true,
            _ => node.path().is_some(),
        }
}

fn integer_arithmetic(site: &Site, operator: F, operand: expr::Node, other: expr::Node) -> Option<Finding> {
    (is_untyped_json(site, operand) && is_integer(other)).then(|| {
        let text = operand.text();
        let message = format!(
            "`{text}` is untyped, so a number in it is a double, and `{}` with an integer fails",
            operator.name()
        );
        let hint = match (other.kind(), operator) {
            (_, F::Remainder) => format!("write `int({text})`"),
            (Kind::Literal(Literal::Int(value)), _) => {
                format!("write `int({text})`, or `{value}.0` to keep a fraction")
            }
            _ => format!("write `int({text})`, or `double({})` to keep a fraction", other.text()),
        };
        let edit = site.node.replace(operand.range(), &format!("int({text})")).filter(|_| !site.has_unset_variable());
        site.finding(operand.range(), Code::UntypedNumber, message).hint(hint).fix(
            Safety::Unsafe,
            "wrap it in `int()`",
            edit,
        )
    })
}

fn printed_double(subject: &Subject, site: &Site, call: expr::Node) -> Option<Finding> {
    let (F::ToString, [value]) = call.call()? else { return None };
    let known = subject.describe(site, value);
    let declares = |name| known.is_some_and(|known| type_names(known.schema).eq([name]));
    let is_double = *value.ty().non_null() == Type::Double
        || (is_untyped_json(site, value) && (declares("number") || declares("integer")));
    let stays_small = match (value.scalar(), known) {
        (Some(literal), _) => literal.as_f64().is_some_and(|number| number.abs() < MILLION),
        (_, Some(known)) if let Some(choices) = known.choices() => {
            choices.iter().all(|choice| choice.as_f64().is_none_or(|number| number < MILLION))
        }
        (_, known) => known
            .and_then(|known| known.excludes(&MILLION.into()))
            .is_some_and(|keyword| matches!(keyword, "maximum" | "exclusiveMaximum")),
    };
    (is_double && !stays_small).then(|| {
        let text = value.text();
        let meant =
            if declares("integer") { format!("string(int({text}))") } else { format!("'%.2f'.format([{text}])") };
        let message = "from a million up, this prints with an exponent: 1500000 becomes `1.5e+06`";
        let edit = site.node.replace(call.range(), &meant).filter(|_| !site.has_unset_variable());
        site.finding(call.range(), Code::NumberPrintedWithExponent, message).hint(format!("write `{meant}`")).fix(
            Safety::Unsafe,
            format!("write `{meant}`"),
            edit,
        )
    })
}
