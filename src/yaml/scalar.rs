//! Scalars, typed as the platform types them: YAML 1.2 for integers and booleans, YAML 1.1 for floats.

use std::sync::Arc;

use crate::json::Json;

#[derive(Clone, Debug)]
pub struct Scalar {
    /// The text with quotes, escapes and folding resolved.
    pub text: Arc<str>,
    pub(super) typed: Packed,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Typed {
    Null,
    Bool(bool),
    Int(i64),
    /// Also an integer too large for 64 bits.
    Float(f64),
    Text,
}

/// A [`Typed`] that needs no alignment, which takes a quarter off every node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Packed {
    Null,
    Bool(bool),
    Int([u8; 8]),
    Float([u8; 8]),
    Text,
}

impl From<Typed> for Packed {
    fn from(typed: Typed) -> Self {
        match typed {
            Typed::Null => Self::Null,
            Typed::Bool(value) => Self::Bool(value),
            Typed::Int(value) => Self::Int(value.to_ne_bytes()),
            Typed::Float(value) => Self::Float(value.to_ne_bytes()),
            Typed::Text => Self::Text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// Plain, inside `{}` or `[]`, where more characters are special.
    FlowPlain,
    SingleQuoted,
    DoubleQuoted,
    /// Literal (`|`) or folded (`>`).
    Block,
}

impl Style {
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Plain | Self::FlowPlain)
    }
}

impl Scalar {
    pub(super) fn new(text: Arc<str>, typed: Typed, style: Style) -> Self {
        Self { text, typed: typed.into(), style }
    }

    pub fn typed(&self) -> Typed {
        match self.typed {
            Packed::Null => Typed::Null,
            Packed::Bool(value) => Typed::Bool(value),
            Packed::Int(bytes) => Typed::Int(i64::from_ne_bytes(bytes)),
            Packed::Float(bytes) => Typed::Float(f64::from_ne_bytes(bytes)),
            Packed::Text => Typed::Text,
        }
    }

    pub fn to_json(&self) -> Json {
        match self.typed() {
            Typed::Null => Json::Null,
            Typed::Bool(value) => value.into(),
            Typed::Int(value) => value.into(),
            Typed::Float(value) => value.into(),
            Typed::Text => (*self.text).into(),
        }
    }
}

const MAX_DIGITS: usize = 1000;

/// The type of a plain scalar, or why the platform refuses it.
pub fn resolve(text: &str) -> Result<Typed, &'static str> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Ok(Typed::Null),
        "true" | "True" | "TRUE" => Ok(Typed::Bool(true)),
        "false" | "False" | "FALSE" => Ok(Typed::Bool(false)),
        "=" => Err("the platform cannot read a lone `=`"),
        _ if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.') => Ok(Typed::Text),
        _ => match integer(text).or_else(|| float(text).map(Typed::Float)) {
            Some(Typed::Float(value)) if !value.is_finite() => Err("the platform accepts only finite numbers"),
            Some(Typed::Int(_)) if text.len() > MAX_DIGITS => Err("an integer may have at most 1000 digits"),
            number => Ok(number.unwrap_or(Typed::Text)),
        },
    }
}

/// The type of a scalar that carries a core tag such as `!!int`. `None` if the text does not fit the tag.
pub fn resolve_tagged(tag: &str, text: &str) -> Option<Typed> {
    match (tag, resolve(text)) {
        ("str", _) => Some(Typed::Text),
        ("float", _) => float(text).or(text.parse().ok()).filter(|value| value.is_finite()).map(Typed::Float),
        ("null", Ok(typed @ Typed::Null)) | ("bool", Ok(typed @ Typed::Bool(_))) => Some(typed),
        ("int", Ok(_)) => integer(text),
        _ => None,
    }
}

/// The type of a JSON literal or number.
pub fn resolve_json(text: &str) -> Result<Typed, &'static str> {
    match resolve(text)? {
        Typed::Text => text.parse().map(Typed::Float).map_err(|_| "this is not a JSON value"),
        typed => Ok(typed),
    }
}

fn integer(text: &str) -> Option<Typed> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        _ => (10, text.strip_prefix(['+', '-']).unwrap_or(text)),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let large = match radix {
        10 => text.parse().map_err(|_| text.parse().unwrap_or(f64::INFINITY)),
        _ => i64::from_str_radix(digits, radix).map_err(|_| {
            let digits = digits.chars().filter_map(|digit| digit.to_digit(radix));
            digits.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit))
        }),
    };
    Some(match large {
        Ok(value) => Typed::Int(value),
        Err(value) if digits.len() <= MAX_DIGITS => Typed::Float(f64::clamp(value, f64::MIN, f64::MAX)),
        Err(value) => Typed::Float(value),
    })
}

/// The dot is mandatory, an exponent needs its sign, `_` is skipped, and `1:30.5` is base 60.
fn float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Some(f64::NAN);
    }
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let leads = |part: &str| part.starts_with(|first: char| first.is_ascii_digit()) && digits(part);
    let number = |part: &str| part.replace('_', "").parse::<f64>().ok();
    let (whole, rest) = unsigned.split_once('.')?;
    let magnitude = if let Some((first, sixties)) = whole.split_once(':') {
        let mut total = number(first).filter(|_| leads(first) && digits(rest))?;
        for part in sixties.split(':') {
            total = total * 60.0 + number(part).filter(|n| part.len() <= 2 && leads(part) && *n < 60.0)?;
        }
        total + number(&format!("0.{rest}"))?
    } else {
        let (fraction, exponent) = rest.split_once(['e', 'E']).unwrap_or((rest, "+0"));
        let mantissa = if whole.is_empty() { unsigned == text && leads(fraction) } else { leads(whole) };
        let exponent = exponent.starts_with(['+', '-']) && !exponent.contains('_');
        number(unsigned).filter(|_| mantissa && digits(fraction) && exponent)?
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The length of the quoted scalar that `text` starts with. The parser's span runs on over a trailing comment.
pub fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        match (bytes[0], bytes[at], bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (quote, byte, _) if quote == byte => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}
