//! Functions of strings. Positions count code points.

use super::value::Value;
use super::{Answer, Refusal, because, within_weight};
use crate::expr::function::Function;

pub fn apply<'a>(function: Function, text: &str, args: &[Value]) -> Answer<'a> {
    use Function as F;
    use Value::{Int, String as Text};
    let position = |found: Option<usize>| found.map_or(Int(-1), |offset| Value::count(text[..offset].chars().count()));
    Ok(match (function, args) {
        (F::Size, []) => Value::count(text.chars().count()),
        (F::Contains, [Text(part)]) => Value::Bool(text.contains(&**part)),
        (F::StartsWith, [Text(part)]) => Value::Bool(text.starts_with(&**part)),
        (F::EndsWith, [Text(part)]) => Value::Bool(text.ends_with(&**part)),
        (F::CharAt, [Int(at)]) => Value::text(String::from_iter(text[offset(text, *at)?..].chars().next())),
        (F::Substring, [Int(start)]) => Value::text(&text[offset(text, *start)?..]),
        (F::Substring, [Int(start), Int(end)]) => {
            let part = text.get(offset(text, *start)?..offset(text, *end)?);
            Value::text(part.ok_or_else(|| because(format!("the start {start} is after the end {end}")))?)
        }
        (F::IndexOf, [Text(part)]) => position(text.find(&**part)),
        (F::IndexOf, [Text(part), Int(from)]) => {
            let from = offset(text, *from)?;
            position(text[from..].find(&**part).map(|found| from + found))
        }
        (F::LastIndexOf, [Text(part)]) => position(text.rfind(&**part)),
        (F::LastIndexOf, [Text(part), Int(latest)]) => {
            position(text[..text.floor_char_boundary(offset(text, *latest)? + part.len())].rfind(&**part))
        }
        (F::LowerAscii, []) => Value::text(text.to_ascii_lowercase()),
        (F::UpperAscii, []) => Value::text(text.to_ascii_uppercase()),
        (F::Trim, []) => Value::text(text.trim()),
        (F::Reverse, []) => Value::text(text.chars().rev().collect::<String>()),
        (F::Replace, [Text(old), Text(new), count @ ..]) => {
            let count = text.matches(&**old).take(limit(count)?).count();
            within_weight(count.saturating_mul(new.len()))?;
            Value::text(text.replacen(&**old, new, count))
        }
        (F::Split, [Text(separator), count @ ..]) => {
            Value::list(split(text, separator, limit(count)?).into_iter().map(Value::text))
        }
        (F::Quote, []) => Value::text(quote(text, '"')),
        _ => return Err(Refusal::Types),
    })
}

/// The byte offset of a position from 0 to the size of the text.
fn offset(text: &str, position: i64) -> Result<usize, Refusal> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let found = usize::try_from(position).ok().and_then(|position| offsets.nth(position));
    found.ok_or_else(|| because(format!("position {position} is outside a string of size {}", text.chars().count())))
}

/// An optional count; a negative one is no limit.
fn limit(args: &[Value]) -> Result<usize, Refusal> {
    match args {
        [] => Ok(usize::MAX),
        [Value::Int(count)] => Ok(usize::try_from(*count).unwrap_or(usize::MAX)),
        _ => Err(Refusal::Types),
    }
}

fn split<'t>(text: &'t str, separator: &str, limit: usize) -> Vec<&'t str> {
    if !separator.is_empty() || text.is_empty() || limit == 0 {
        return text.splitn(if text.is_empty() { limit.min(1) } else { limit }, separator).collect();
    }
    let starts: Vec<_> = text.char_indices().map(|(offset, _)| offset).take(limit).chain([text.len()]).collect();
    starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// A text as a literal between two `mark`s.
pub fn quote(text: &str, mark: char) -> String {
    let mut quoted = String::from(mark);
    for character in text.chars() {
        let escape = match character {
            '\x07' => Some('a'),
            '\x08' => Some('b'),
            '\x0c' => Some('f'),
            '\n' => Some('n'),
            '\r' => Some('r'),
            '\t' => Some('t'),
            '\x0b' => Some('v'),
            _ => (character == '\\' || character == mark).then_some(character),
        };
        quoted.extend(escape.map(|_| '\\'));
        quoted.push(escape.unwrap_or(character));
    }
    quoted.push(mark);
    quoted
}
