//! Functions of lists.

use std::cmp::Ordering;

use super::value::{List, Value};
use super::{Answer, Refusal, because, within_weight};
use crate::expr::function::Function;

pub fn apply<'a>(function: Function, list: &List<'a>, args: &[Value]) -> Answer<'a> {
    use Function as F;
    let elements = match (function, args) {
        (F::Size, []) => return Ok(Value::count(list.len())),
        (F::First, []) => return Ok(Value::optional(list.iter().next())),
        (F::Last, []) => return Ok(Value::optional(list.iter().next_back())),
        (F::Join, []) => return join(list, ""),
        (F::Join, [Value::String(separator)]) => return join(list, separator),
        (F::Slice, [Value::Int(start), Value::Int(end)]) => slice(list, *start, *end)?,
        (F::Sort, []) => sort(list.iter().collect())?,
        (F::Distinct, []) => distinct(list),
        (F::Flatten, []) => (list.iter())
            .flat_map(|element| if let Value::List(inner) = element { inner.iter().collect() } else { vec![element] })
            .collect(),
        _ => return Err(Refusal::Types),
    };
    if elements.iter().any(holds_time) {
        let name = function.name();
        return Err(because(format!("the platform crashes when `{name}` returns a timestamp or a duration")));
    }
    Ok(Value::list(elements))
}

fn holds_time(value: &Value) -> bool {
    match value {
        Value::Timestamp(_) | Value::Duration(_) => true,
        Value::List(list) => list.iter().any(|element| holds_time(&element)),
        Value::Map(map) => map.entries().any(|(_, value)| holds_time(&value)),
        _ => false,
    }
}

fn join<'a>(list: &List, separator: &str) -> Answer<'a> {
    within_weight(list.len().saturating_mul(separator.len()))?;
    let parts = list.iter().map(|element| match element {
        Value::String(text) => Ok(text),
        other => Err(because(format!("`join` takes a list of strings, but an element has type `{}`", other.kind()))),
    });
    Ok(Value::text(parts.collect::<Result<Vec<_>, _>>()?.join(separator)))
}

fn slice<'a>(list: &List<'a>, start: i64, end: i64) -> Result<Vec<Value<'a>>, Refusal> {
    match (usize::try_from(start), usize::try_from(end)) {
        (Ok(start), Ok(end)) if start <= end && end <= list.len() => Ok(list.iter().take(end).skip(start).collect()),
        _ => Err(because(format!("there is no slice from {start} to {end} in a list of {}", list.len()))),
    }
}

/// A stable merge sort. The standard one cannot stop at a comparison that fails, and may panic on a partial order.
fn sort(mut elements: Vec<Value>) -> Result<Vec<Value>, Refusal> {
    if elements.len() < 2 {
        return Ok(elements);
    }
    let mut later = sort(elements.split_off(elements.len() / 2))?.into_iter().peekable();
    let mut merged = Vec::new();
    for element in sort(elements)? {
        while let Some(next) = later.peek()
            && compare(next, &element)?.is_lt()
        {
            merged.extend(later.next());
        }
        merged.push(element);
    }
    merged.extend(later);
    Ok(merged)
}

fn compare<'a>(a: &Value<'a>, b: &Value<'a>) -> Result<Ordering, Refusal> {
    if let (Value::List(a), Value::List(b)) = (a, b) {
        return a
            .iter()
            .zip(b.iter())
            .find(|(a, b)| a != b)
            .map_or(Ok(a.len().cmp(&b.len())), |(a, b)| compare(&a, &b));
    }
    let order = a.order(b).ok_or_else(|| because(format!("cannot sort `{}` with `{}`", a.kind(), b.kind())))?;
    Ok(order.unwrap_or(Ordering::Equal))
}

/// Unlike `==`, this tells `1` from `1.0`, though only at the top level.
fn distinct<'a>(list: &List<'a>) -> Vec<Value<'a>> {
    let is_double = |value: &Value| matches!(value, Value::Double(_));
    let mut kept: Vec<Value> = Vec::new();
    for element in list.iter() {
        if !kept.iter().any(|earlier| is_double(earlier) == is_double(&element) && *earlier == element) {
            kept.push(element);
        }
    }
    kept
}
