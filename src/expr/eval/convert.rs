//! The conversion functions: `int`, `string`, `timestamp` and the like.

use super::operators::{int, uint};
use super::value::Value;
use super::{Answer, Refusal, because, format, times};
use crate::expr::function::Function;

pub fn apply<'a>(function: Function, value: &Value<'a>) -> Answer<'a> {
    use Function as F;
    match (function, value) {
        (F::ToDyn, _)
        | (F::ToString, Value::String(_))
        | (F::ToBool, Value::Bool(_))
        | (F::ToBytes, Value::Bytes(_))
        | (F::ToTimestamp, Value::Timestamp(_))
        | (F::ToDuration, Value::Duration(_)) => Ok(value.clone()),
        (F::TypeOf, _) => Ok(Value::Type(value.type_name())),
        (F::ToBytes, Value::String(text)) => Ok(Value::Bytes(text.as_bytes().to_vec().into())),
        (_, Value::String(text)) => parse(function, text),
        (F::ToString, _) => text(value).map(Value::text),
        (F::ToInt | F::ToUint, Value::Double(number)) if number.is_nan() => Err(because("the value is not a number")),
        // The platform refuses the lowest integer too when it comes from a double.
        (F::ToInt, Value::Double(number)) if *number == i64::MIN as f64 => int(i128::MIN),
        (F::ToInt, Value::Double(number)) => int(*number as i128),
        (F::ToUint, Value::Double(number)) => uint(if *number < 0.0 { -1 } else { *number as i128 }),
        (F::ToInt, Value::Timestamp(moment)) => Ok(Value::Int(moment.timestamp())),
        // The checker refuses `int(true)`, but an untyped boolean converts.
        (F::ToInt, Value::Bool(flag)) => Ok(Value::Int((*flag).into())),
        (F::ToInt, _) => int(value.integer().ok_or(Refusal::Types)?),
        (F::ToUint, _) => uint(value.integer().ok_or(Refusal::Types)?),
        (F::Decimal, Value::Double(number)) if !number.is_finite() => Err(because("the value is not a finite number")),
        (F::ToDouble, _) | (F::Decimal, Value::Int(_) | Value::Double(_)) => {
            value.number().map(Value::Double).ok_or(Refusal::Types)
        }
        (F::ToTimestamp, Value::Int(seconds)) => times::since_epoch(i128::from(*seconds) * times::NANOS),
        _ => Err(Refusal::Types),
    }
}

/// `string(x)`
pub fn text(value: &Value) -> Result<String, Refusal> {
    Ok(match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Uint(value) => value.to_string(),
        Value::Double(value) if value.is_finite() => format::general(&format!("{value:e}")),
        Value::Double(value) => value.to_string().to_lowercase(),
        Value::String(text) => text.to_string(),
        Value::Bytes(bytes) => String::from_utf8(bytes.to_vec()).map_err(|_| because("the bytes are not UTF-8"))?,
        Value::Timestamp(moment) => moment.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true),
        Value::Duration(span) => times::duration_text(*span),
        _ => return Err(Refusal::Types),
    })
}

/// A text without the white space around it, as C knows white space.
pub fn unpadded(text: &str) -> &str {
    text.trim_matches(|space: char| space.is_ascii_whitespace() || space == '\x0b')
}

fn parse<'a>(function: Function, text: &str) -> Answer<'a> {
    let (value, wanted) = match function {
        Function::ToInt => (unpadded(text).parse().ok().map(Value::Int), "an integer"),
        Function::ToUint => (unpadded(text).parse().ok().map(Value::Uint), "an unsigned integer"),
        Function::ToDouble => {
            let text = unpadded(text);
            (text.parse().ok().or_else(|| hexadecimal(text)).map(Value::Double), "a number")
        }
        Function::Decimal => {
            (text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Double), "a decimal number")
        }
        Function::ToBool => match text {
            "1" | "t" | "true" | "True" | "TRUE" => return Ok(Value::Bool(true)),
            "0" | "f" | "false" | "False" | "FALSE" => return Ok(Value::Bool(false)),
            _ => (None, "a boolean"),
        },
        Function::ToTimestamp => (
            times::parse_timestamp(text).map(Value::Timestamp),
            "a time with an offset, such as `2026-03-02T09:00:00Z`",
        ),
        Function::ToDuration => (
            times::parse_duration(text).and_then(|nanos| times::duration(nanos).ok()),
            "a duration such as `90m`; the ISO form works only in a literal, as in `duration('P1D')`",
        ),
        _ => return Err(Refusal::Types),
    };
    value.ok_or_else(|| because(format!("`{text}` is not {wanted}")))
}

/// `0x1F` or `-0x1.8p3`
fn hexadecimal(text: &str) -> Option<f64> {
    let (sign, unsigned) = times::signed(text);
    let lower = unsigned.to_ascii_lowercase();
    let body = lower.strip_prefix("0x")?;
    let (digits, exponent) = body.split_once('p').unwrap_or((body, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16).map(f64::from));
    let first = digits.next()??;
    let mantissa = digits.try_fold(first, |sum, digit| Some(sum * 16.0 + digit?))?;
    let scale = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    Some(f64::from(sign) * mantissa * 2f64.powi(scale))
}
