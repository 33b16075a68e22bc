//! `format`, and the text of doubles.

use super::value::{List, Value};
use super::{Refusal, because, convert};

const MAX_PRECISION: usize = 1000;

pub fn format(template: &str, args: &List) -> Result<String, Refusal> {
    let (mut result, mut rest, mut args) = (String::new(), template, args.iter());
    while let Some((before, clause)) = rest.split_once('%') {
        result += before;
        if let Some(after) = clause.strip_prefix('%') {
            result.push('%');
            rest = after;
            continue;
        }
        let (precision, clause) = precision(clause)?;
        let mut after = clause.chars();
        let verb = after.next().ok_or_else(|| because("the format ends in the middle of a `%` clause"))?;
        let value = args.next().ok_or_else(|| because("the format has more clauses than the list has values"))?;
        result += &clause_text(verb, precision, &value)?;
        super::within_weight(result.len())?;
        rest = after.as_str();
    }
    Ok(result + rest)
}

fn precision(clause: &str) -> Result<(usize, &str), Refusal> {
    let Some(clause) = clause.strip_prefix('.') else { return Ok((6, clause)) };
    let rest = clause.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let precision = clause[..clause.len() - rest.len()].parse().ok().filter(|digits| *digits <= MAX_PRECISION);
    Ok((precision.ok_or_else(|| because(format!("a precision is a number up to {MAX_PRECISION}")))?, rest))
}

fn clause_text(verb: char, precision: usize, value: &Value) -> Result<String, Refusal> {
    let in_radix = |digits: fn(u128) -> String| {
        value.integer().map(|number| if number < 0 { "-" } else { "" }.to_owned() + &digits(number.unsigned_abs()))
    };
    let hex = |bytes: &[u8]| Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect());
    let text = match (verb, value) {
        ('s', _) => plain(value),
        ('d' | 'f' | 'e', Value::Double(number)) if !number.is_finite() => plain(value),
        ('d', Value::Double(number)) => Some(format!("{number:.6}")),
        ('d', _) => value.integer().map(|number| number.to_string()),
        ('f', _) => value.number().map(|number| format!("{number:.precision$}")),
        ('e', _) => value.number().map(|number| {
            let scientific = format!("{number:.precision$e}");
            let (mantissa, exponent) = split_exponent(&scientific);
            format!("{mantissa}e{exponent:+03}")
        }),
        ('x' | 'X', Value::String(text)) => hex(text.as_bytes()),
        ('x' | 'X', Value::Bytes(bytes)) => hex(bytes),
        ('x' | 'X', _) => in_radix(|number| format!("{number:x}")),
        ('o', _) => in_radix(|number| format!("{number:o}")),
        ('b', Value::Bool(flag)) => Some(u8::from(*flag).to_string()),
        ('b', _) => in_radix(|number| format!("{number:b}")),
        _ => return Err(because(format!("`%{verb}` is not a format clause; there are no widths or flags"))),
    };
    let text = text.ok_or_else(|| because(format!("`%{verb}` cannot print this `{}`", value.kind())))?;
    Ok(if verb == 'X' { text.to_uppercase() } else { text })
}

/// `%s`
pub fn plain(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => "null".to_owned(),
        Value::Double(number) if number.is_nan() => "NaN".to_owned(),
        Value::Double(number) if number.is_infinite() => {
            if *number < 0.0 { "-Infinity" } else { "Infinity" }.to_owned()
        }
        Value::Double(number) => general(&format!("{number:.5e}")),
        Value::Timestamp(moment) => {
            let text = moment.to_rfc3339_opts(chrono::SecondsFormat::Nanos, true);
            text.trim_end_matches(['Z', '0']).trim_end_matches('.').to_owned() + "Z"
        }
        Value::Type(name) => name.name().to_owned(),
        Value::List(list) => {
            format!("[{}]", list.iter().map(|element| plain(&element)).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Map(map) => {
            let entries = map.entries().map(|(key, value)| Some((plain(&key)?, plain(&value)?)));
            let entries = entries.collect::<Option<std::collections::BTreeMap<_, _>>>()?;
            format!(
                "{{{}}}",
                entries.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", ")
            )
        }
        _ => convert::text(value).ok()?,
    })
}

fn split_exponent(scientific: &str) -> (&str, i32) {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    (mantissa, exponent.parse().unwrap_or_default())
}

/// A number in Rust's scientific notation, laid out as C's `%g` does: from a million up it takes an exponent.
pub fn general(scientific: &str) -> String {
    let (mantissa, exponent) = split_exponent(scientific);
    let mantissa = if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
    match scientific.parse::<f64>() {
        Ok(number) if (-4..6).contains(&exponent) => number.to_string(),
        _ => format!("{mantissa}e{exponent:+03}"),
    }
}
