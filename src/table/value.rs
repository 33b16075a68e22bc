//! The values of a table's inputs, read as leniently as the platform reads them.

use std::sync::LazyLock;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Weekday};
use regex_lite::Regex;

use crate::json::{self, Json};
use crate::model::process::InputType;
use crate::time::Instant;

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
            InputType::Date => Self::Point(date(text)?.num_days_from_ce().into()),
            InputType::Timestamp => Self::Point(timestamp(text)? as f64),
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

/// `2026-03-02` or `2026-W10-1`, each also without its dashes.
fn date(text: &str) -> Option<NaiveDate> {
    let layout: String =
        text.chars().map(|character| if character.is_ascii_digit() { '0' } else { character }).collect();
    let digits = text.replace(['-', 'W'], "");
    let part = |from, to| digits.get(from..to)?.parse::<u32>().ok();
    let year = part(0, 4).filter(|year| *year > 0)? as i32;
    match layout.as_str() {
        "0000-00-00" | "00000000" => NaiveDate::from_ymd_opt(year, part(4, 6)?, part(6, 8)?),
        "0000-W00-0" | "0000W000" | "0000-W00" | "0000W00" => {
            let weekday = Weekday::try_from(part(6, 7).unwrap_or(1).checked_sub(1)? as u8).ok()?;
            NaiveDate::from_isoywd_opt(year, part(4, 6)?, weekday)
        }
        _ => None,
    }
}

fn timestamp(text: &str) -> Option<i64> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?";
        Regex::new(&format!(r"^([\dW-]{{7,10}})[^\d]{clock}(?:Z|([+-]){clock})$")).expect("the pattern is valid")
    });
    let found = PATTERN.captures(text)?;
    let clock = |first: usize| {
        let part = |index| found.get(first + index).map_or("0", |part| part.as_str());
        let micros = format!("{:0<6.6}", part(3)).parse().ok()?;
        NaiveTime::from_hms_micro_opt(part(0).parse().ok()?, part(1).parse().ok()?, part(2).parse().ok()?, micros)
    };
    let offset =
        (clock(7)? - NaiveTime::MIN) * if found.get(6).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    Some((date(&found[1])?.and_time(clock(2)?) - offset).and_utc().timestamp_micros())
}
