//! Instants and ISO 8601 durations as the platform stores them.

use std::fmt;

use chrono::{DateTime, Datelike, SecondsFormat, SubsecRound, TimeDelta, Utc};

/// A moment in the years 1-9999, with microsecond precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(DateTime<Utc>);

impl Instant {
    /// Cuts to microseconds. `None` outside the years 1-9999.
    pub fn new(moment: DateTime<Utc>) -> Option<Self> {
        (1..=9999).contains(&moment.year()).then(|| Self(moment.trunc_subsecs(6)))
    }

    /// Reads RFC 3339 with any offset.
    pub fn parse(text: &str) -> Option<Self> {
        Self::new(DateTime::parse_from_rfc3339(text).ok()?.to_utc())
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
