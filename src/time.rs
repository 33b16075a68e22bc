//! Instants and ISO 8601 durations as the platform stores them.

use std::fmt;
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, SubsecRound, TimeDelta, Utc, Weekday};
use regex_lite::Regex;

/// A moment in the years 1-9999, with microsecond precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(DateTime<Utc>);

impl Instant {
    /// Where the clock of a scenario starts unless it says otherwise: 2026-01-05T09:00:00Z, a Monday.
    pub const SCENARIO_START: Self = Self(DateTime::from_timestamp(1_767_603_600, 0).unwrap());

    /// Cuts to microseconds. `None` outside the years 1-9999.
    pub fn new(moment: DateTime<Utc>) -> Option<Self> {
        (1..=9999).contains(&moment.year()).then(|| Self(moment.trunc_subsecs(6)))
    }

    /// Reads RFC 3339 with any offset.
    pub fn parse(text: &str) -> Option<Self> {
        Self::new(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
    }

    /// Reads ISO 8601 with an offset, as loosely as the platform does: also compact, or without seconds.
    pub fn parse_iso(text: &str) -> Option<Self> {
        Self::new(parse_moment(text)?)
    }

    pub fn utc(self) -> DateTime<Utc> {
        self.0
    }

    pub fn checked_add(self, span: TimeDelta) -> Option<Self> {
        Self::new(self.0.checked_add_signed(span)?)
    }
}

impl std::ops::Sub for Instant {
    type Output = TimeDelta;

    fn sub(self, earlier: Self) -> TimeDelta {
        self.0 - earlier.0
    }
}

/// The stored form: UTC with `Z`, and either no fraction or six digits.
impl fmt::Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = if self.0.timestamp_subsec_nanos() == 0 { SecondsFormat::Secs } else { SecondsFormat::Micros };
        f.write_str(&self.0.to_rfc3339_opts(digits, true))
    }
}

impl serde::Serialize for Instant {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Instant {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom(format!("`{text}` is not an RFC 3339 time")))
    }
}

/// Reads `[-]P[nW][nD][T[nH][nM][n[.f]S]]`, rounded to a microsecond. Years and months have no fixed length and
/// are refused. So is a bare `P`, but `-P` is zero, as on the platform.
pub fn parse_duration(text: &str) -> Option<TimeDelta> {
    if text == "P" || text.ends_with('T') {
        return None;
    }
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let body = unsigned.strip_prefix('P')?;
    let (date, time) = body.split_once('T').unwrap_or((body, ""));
    let (date_seconds, "") = whole_units(date, [('W', 604_800), ('D', 86_400)])? else { return None };
    let (time_seconds, rest) = whole_units(time, [('H', 3600), ('M', 60)])?;
    let micros = if rest.is_empty() { 0 } else { seconds_in_micros(rest.strip_suffix('S')?)? };
    let total = date_seconds.checked_add(time_seconds)?.checked_mul(1_000_000)?.checked_add(micros)?;
    Some(TimeDelta::microseconds(sign * total))
}

/// The seconds in the leading `<digits><unit>` parts of `text`, and what follows them.
fn whole_units(mut text: &str, units: [(char, i64); 2]) -> Option<(i64, &str)> {
    let mut total = 0i64;
    for (unit, seconds) in units {
        if let Some((count, rest)) = text.split_once(unit) {
            total = total.checked_add(digits(count)?.checked_mul(seconds)?)?;
            text = rest;
        }
    }
    Some((total, text))
}

fn seconds_in_micros(text: &str) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let nanos = digits(fraction)? * 10i64.pow(9usize.checked_sub(fraction.len())? as u32);
    digits(whole)?.checked_mul(1_000_000)?.checked_add((nanos as f64 / 1000.0).round_ties_even() as i64)
}

fn digits(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// `2026-03-02` or `2026-W10-1`, each also without its dashes.
pub fn parse_date(text: &str) -> Option<NaiveDate> {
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

fn parse_moment(text: &str) -> Option<DateTime<Utc>> {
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
    Some((parse_date(&found[1])?.and_time(clock(2)?) - offset).and_utc())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_of_fixed_length_are_read() {
        let micros = |text| parse_duration(text).and_then(|span| span.num_microseconds());
        assert_eq!(micros("P1W2DT3H4M5.5S"), Some(788_645_500_000));
        assert_eq!(micros("-PT100H"), Some(-360_000_000_000));
        assert_eq!(micros("PT0.0000025S"), Some(2));
        assert_eq!(micros("-P"), Some(0));
        for refused in ["P", "P1DT", "+P1D", "P1M", "P0Y2D", "PT1.5H", "PT1.S", "P1D1W", "p1d", "P99999999999999W"] {
            assert_eq!(micros(refused), None, "{refused}");
        }
    }

    #[test]
    fn instants_print_in_stored_form() {
        let stored = |text| Instant::parse(text).unwrap().to_string();
        assert_eq!(stored("2026-03-02T12:00:00+03:00"), "2026-03-02T09:00:00Z");
        assert_eq!(stored("2026-03-02T09:00:00.1200009Z"), "2026-03-02T09:00:00.120000Z");
    }
}
