//! The values of a table's inputs, read as leniently as the platform reads them.

use chrono::{DateTime, Datelike, NaiveDate};

use crate::json::{self, Json};
use crate::model::process::InputType;
use crate::time::{Instant, parse_date};

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Bool(bool),
    Text(String),
    /// A number; a date as days of the common era; a timestamp as microseconds since 1970.
    Point(f64),
}

impl Value {
    /// `None` for null and for a value that is not of the type.
    pub fn convert(kind: InputType, value: &Json) -> Option<Self> {
        match (kind, value) {
            (InputType::String, Json::String(text)) => Some(Self::Text(text.clone())),
            (_, Json::String(text)) => Self::parse(kind, text),
            (_, Json::Number(number)) => Self::parse(kind, &json::number_text(number)),
            (_, Json::Bool(value)) => Self::parse(kind, if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    pub fn parse(kind: InputType, text: &str) -> Option<Self> {
        let text = text.trim();
        Some(match kind {
            InputType::String => {
                let unquoted = ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
                Self::Text(unquoted.unwrap_or(text).to_owned())
            }
            InputType::Boolean => Self::Bool(text.to_ascii_lowercase().parse().ok()?),
            InputType::Number => Self::Point(number(text)?),
            InputType::Date => Self::Point(parse_date(text)?.num_days_from_ce().into()),
            InputType::Timestamp => Self::Point(Instant::parse_iso(text)?.utc().timestamp_micros() as f64),
        })
    }

    /// As an author would write it in a cell.
    pub fn display(&self, kind: InputType) -> String {
        let shown = match (self, kind) {
            (Self::Bool(value), _) => Some(value.to_string()),
            (Self::Text(text), _) => Some(Json::from(text.as_str()).to_string()),
            (Self::Point(days), InputType::Date) => {
                NaiveDate::from_num_days_from_ce_opt(*days as i32).map(|date| date.to_string())
            }
            (Self::Point(micros), InputType::Timestamp) => DateTime::from_timestamp_micros(*micros as i64)
                .and_then(Instant::new)
                .map(|instant| instant.to_string()),
            (Self::Point(number), _) => Some(json::number(*number).to_string()),
        };
        shown.unwrap_or_else(|| "a moment outside the years 1-9999".to_owned())
    }
}

fn number(text: &str) -> Option<f64> {
    let digit = |character: char| character.is_ascii_digit();
    let between_digits =
        text.match_indices('_').all(|(at, _)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit));
    text.replace('_', "").parse().ok().filter(|number: &f64| between_digits && number.is_finite())
}
