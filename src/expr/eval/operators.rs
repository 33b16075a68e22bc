//! Arithmetic, comparisons and `in`.

use std::cmp::Ordering;

use super::value::Value;
use super::{Answer, Refusal, because, times};
use crate::expr::function::Function;

const OVERFLOW: &str = "the result does not fit a 64-bit integer";

pub fn int<'a>(value: i128) -> Answer<'a> {
    value.try_into().map(Value::Int).map_err(|_| because(OVERFLOW))
}

pub fn uint<'a>(value: i128) -> Answer<'a> {
    value.try_into().map(Value::Uint).map_err(|_| because("the result does not fit a `uint`"))
}

pub fn apply<'a>(function: Function, args: &[Value<'a>]) -> Answer<'a> {
    use Function as F;
    let ordered = |test: fn(Ordering) -> bool| {
        args[0].order(&args[1]).map(|order| Value::Bool(order.is_some_and(test))).ok_or(Refusal::Types)
    };
    match (function, args) {
        (F::Not, [Value::Bool(value)]) => Ok(Value::Bool(!value)),
        (F::Negate, [Value::Int(value)]) => int(-i128::from(*value)),
        (F::Negate, [Value::Double(value)]) => Ok(Value::Double(-value)),
        (F::Equal, [a, b]) => Ok(Value::Bool(a == b)),
        (F::NotEqual, [a, b]) => Ok(Value::Bool(a != b)),
        (F::Less, _) => ordered(Ordering::is_lt),
        (F::LessOrEqual, _) => ordered(Ordering::is_le),
        (F::Greater, _) => ordered(Ordering::is_gt),
        (F::GreaterOrEqual, _) => ordered(Ordering::is_ge),
        (F::In, [wanted, Value::List(list)]) => Ok(Value::Bool(list.iter().any(|element| element == *wanted))),
        (F::In, [key, Value::Map(map)]) if key.is_key() || key.number().is_some() => {
            Ok(Value::Bool(map.get(key).is_some()))
        }
        (F::Add | F::Subtract | F::Multiply | F::Divide | F::Remainder, [a, b]) => arithmetic(function, a, b),
        _ => Err(Refusal::Types),
    }
}

fn arithmetic<'a>(function: Function, a: &Value<'a>, b: &Value<'a>) -> Answer<'a> {
    use Function as F;
    match (function, a, b) {
        (F::Remainder, Value::Int(i64::MIN), Value::Int(-1)) => Err(because(OVERFLOW)),
        (_, Value::Int(a), Value::Int(b)) => int(integer(function, (*a).into(), (*b).into())?),
        (_, Value::Uint(a), Value::Uint(b)) => uint(integer(function, (*a).into(), (*b).into())?),
        (F::Add, Value::Double(a), Value::Double(b)) => Ok(Value::Double(a + b)),
        (F::Subtract, Value::Double(a), Value::Double(b)) => Ok(Value::Double(a - b)),
        (F::Multiply, Value::Double(a), Value::Double(b)) => Ok(Value::Double(a * b)),
        (F::Divide, Value::Double(a), Value::Double(b)) => Ok(Value::Double(a / b)),
        (F::Add, Value::String(a), Value::String(b)) => Ok(Value::text([&**a, &**b].concat())),
        (F::Add, Value::Bytes(a), Value::Bytes(b)) => Ok(Value::Bytes([&**a, &**b].concat().into())),
        (F::Add, Value::List(a), Value::List(b)) => Ok(Value::list(a.iter().chain(b.iter()))),
        (F::Add, Value::Duration(a), Value::Duration(b)) => times::computed_duration(*a + *b),
        (F::Subtract, Value::Duration(a), Value::Duration(b)) => times::computed_duration(*a - *b),
        (F::Subtract, Value::Timestamp(a), Value::Timestamp(b)) => times::computed_duration(*a - *b),
        (F::Add, Value::Timestamp(moment), Value::Duration(span))
        | (F::Add, Value::Duration(span), Value::Timestamp(moment)) => {
            times::timestamp(moment.checked_add_signed(*span))
        }
        (F::Subtract, Value::Timestamp(moment), Value::Duration(span)) => {
            times::timestamp(moment.checked_sub_signed(*span))
        }
        _ => Err(Refusal::Types),
    }
}

fn integer(function: Function, a: i128, b: i128) -> Result<i128, Refusal> {
    match function {
        Function::Add => Ok(a + b),
        Function::Subtract => Ok(a - b),
        Function::Multiply => Ok(a.saturating_mul(b)),
        _ if b == 0 => Err(because("division by zero")),
        Function::Divide => Ok(a / b),
        _ => Ok(a % b),
    }
}
