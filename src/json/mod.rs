//! Users' own data, and the platform's conventions for comparing, storing and printing it.

mod effort;
mod excess;
mod schema;

use std::fmt::Write;

pub use effort::DryRun;
pub use excess::Excess;
pub use schema::{Schema, Violation, type_names};
pub use serde_json::Value as Json;

pub type Object = serde_json::Map<String, Json>;

/// Whole doubles below this magnitude are stored as integers.
const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

/// A double in stored form: an integer when it is whole and exact. Null for a non-finite one.
pub fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < EXACT_LIMIT { Json::from(value as i64) } else { Json::from(value) }
}

/// Brings every number in `value` to stored form.
pub fn normalise_numbers(value: &mut Json) {
    match value {
        Json::Number(n) if n.is_f64() => *value = n.as_f64().map_or(Json::Null, number),
        Json::Array(items) => items.iter_mut().for_each(normalise_numbers),
        Json::Object(members) => members.values_mut().for_each(normalise_numbers),
        _ => {}
    }
}

/// What one value is reckoned to take, in bytes, beside its text.
pub const VALUE_WEIGHT: usize = 128;

/// Roughly the bytes that a copy takes.
pub fn weight(value: &Json) -> usize {
    VALUE_WEIGHT
        + match value {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(weight).sum(),
            Json::Object(members) => members.iter().map(|(name, member)| name.len() + weight(member)).sum(),
            _ => 0,
        }
}

/// Structural equality in which `1` equals `1.0`, but not `true`.
pub fn equal(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

/// Whether `whole` has all that `part` names: objects match on the keys named, and all else is [`equal`].
pub fn is_part_of(part: &Json, whole: &Json) -> bool {
    match (part, whole) {
        (Json::Object(part), Json::Object(whole)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| is_part_of(part, whole)))
        }
        _ => equal(part, whole),
    }
}

/// A double as the platform, written in Python, prints it: `2.0`, `1.5`, `1e-05`, `1e+16`.
pub fn double_text(value: f64) -> String {
    let text = format!("{value:?}").to_lowercase();
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}

/// A number as the platform prints it.
pub fn number_text(number: &serde_json::Number) -> String {
    match number.as_f64() {
        Some(value) if number.is_f64() => double_text(value),
        _ => number.to_string(),
    }
}

/// A value where a text is wanted, as the platform prints it: a string bare, and `None`, `True`, `False`.
pub fn text(json: Json) -> String {
    match json {
        Json::String(text) => text,
        Json::Null => "None".to_owned(),
        Json::Bool(true) => "True".to_owned(),
        Json::Bool(false) => "False".to_owned(),
        other => other.to_string(),
    }
}

/// `spawned_by` as the platform's JSON spells it: `spawnedBy`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let capitalised =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    words.next().map(str::to_owned).into_iter().chain(words.map(capitalised)).collect()
}

/// Appends one reference token to an RFC 6901 pointer.
pub fn push_token(pointer: &mut String, token: &str) {
    let _ = write!(pointer, "/{}", token.replace('~', "~0").replace('/', "~1"));
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn doubles_print_as_in_python() {
        let printed = [2.0, 1.5, 0.0001, 0.00001, 1e15, 1e16, -1.25e-7].map(double_text);
        assert_eq!(printed, ["2.0", "1.5", "0.0001", "1e-05", "1000000000000000.0", "1e+16", "-1.25e-07"]);
    }

    #[test]
    fn numbers_compare_by_value() {
        assert!(equal(&json!({"a": [1], "b": null}), &json!({"b": null, "a": [1.0]})));
        assert!(!equal(&json!(1), &json!(true)));
        assert!(!equal(&json!({"a": null}), &json!({})));
    }

    #[test]
    fn only_exact_whole_doubles_become_integers() {
        let mut value = json!([2.0, -0.0, 2.5, 1e20]);
        normalise_numbers(&mut value);
        assert_eq!(value, json!([2, 0, 2.5, 1e20]));
    }
}
