//! Timestamps and durations: their texts, their limits, their parts, and the `cal.*` functions.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, TimeDelta, Timelike, Utc};

use super::value::Value;
use super::{Answer, Refusal, because, convert};
use crate::calendar::{self, CalendarError, Calendars, Marked};
use crate::expr::function::Function;
use crate::time::Instant;

pub const NANOS: i128 = 1_000_000_000;
pub const OUT_OF_RANGE: &str = "the time is outside the years 1 to 9999";
/// Protobuf's limit: ten thousand years.
const MAX_SECONDS: i128 = 315_576_000_000;

fn in_range(moment: &DateTime<Utc>) -> bool {
    Instant::new(*moment).is_some()
}

pub fn timestamp<'a>(moment: Option<DateTime<Utc>>) -> Answer<'a> {
    moment.filter(in_range).map(Value::Timestamp).ok_or_else(|| because(OUT_OF_RANGE))
}

pub fn since_epoch<'a>(nanos: i128) -> Answer<'a> {
    timestamp(span(nanos).and_then(|span| DateTime::UNIX_EPOCH.checked_add_signed(span)))
}

fn span(nanos: i128) -> Option<TimeDelta> {
    let seconds = Some(nanos).filter(|nanos| (nanos / NANOS).abs() <= MAX_SECONDS)?.div_euclid(NANOS);
    TimeDelta::new(seconds as i64, nanos.rem_euclid(NANOS) as u32)
}

pub fn duration<'a>(nanos: i128) -> Answer<'a> {
    span(nanos).map(Value::Duration).ok_or_else(|| because("the duration is over ten thousand years"))
}

/// Arithmetic has a tighter limit than literals have.
pub fn computed_duration<'a>(span: TimeDelta) -> Answer<'a> {
    span.num_nanoseconds().map(|_| Value::Duration(span)).ok_or_else(|| because("the duration is over 292 years"))
}

pub fn cut_to_micros(span: TimeDelta) -> TimeDelta {
    span - TimeDelta::nanoseconds((span.subsec_nanos() % 1000).into())
}

/// Seconds with 0, 3, 6 or 9 fractional digits.
pub fn duration_text(span: TimeDelta) -> String {
    seconds_text(span, &[0, 3, 6])
}

/// The stored form of a duration of whole microseconds: 0 or 6 fractional digits.
pub fn stored_duration_text(span: TimeDelta) -> String {
    seconds_text(span, &[0, 6])
}

fn seconds_text(span: TimeDelta, lengths: &[usize]) -> String {
    let sign = if span < TimeDelta::zero() { "-" } else { "" };
    let fraction = format!("{:09}", span.subsec_nanos().abs());
    let needed = fraction.trim_end_matches('0').len();
    let length = lengths.iter().copied().find(|length| *length >= needed).unwrap_or(fraction.len());
    format!("{sign}{}{}{}s", span.num_seconds().abs(), if length > 0 { "." } else { "" }, &fraction[..length])
}

pub fn signed(text: &str) -> (i8, &str) {
    text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest))
}

/// A text being read from the left.
struct Reader<'t>(&'t str);

impl<'t> Reader<'t> {
    fn digits(&mut self, at_most: usize) -> &'t str {
        let (digits, rest) = self.0.split_at(self.0.bytes().take(at_most).take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        digits
    }

    fn number(&mut self, at_most: usize) -> Option<u32> {
        self.digits(at_most).parse().ok()
    }

    fn take(&mut self, any_of: &[char]) -> Option<()> {
        self.0 = self.0.strip_prefix(any_of)?;
        Some(())
    }

    fn number_before(&mut self, at_most: usize, any_of: &[char]) -> Option<u32> {
        let number = self.number(at_most)?;
        self.take(any_of).map(|()| number)
    }
}

/// The nanoseconds in `0.<digits>` of a unit, cut.
fn fraction_of(digits: &str, unit: i128) -> i128 {
    let digits = &digits[..digits.len().min(18)];
    digits.parse::<i128>().unwrap_or_default() * unit / 10i128.pow(digits.len() as u32)
}

/// The argument of `timestamp`: RFC 3339, read leniently.
pub fn parse_timestamp(text: &str) -> Option<DateTime<Utc>> {
    let mut reader = Reader(convert::unpadded(text));
    let (year, month) = (reader.number_before(9, &['-'])?, reader.number_before(2, &['-'])?);
    let date = NaiveDate::from_ymd_opt(year.try_into().ok()?, month, reader.number_before(2, &['T', 't'])?)?;
    let minute = date.and_hms_opt(reader.number_before(2, &[':'])?, reader.number_before(2, &[':'])?, 0)?;
    let second = reader.number(2).filter(|second| *second <= 60)?;
    let fraction = match reader.take(&['.']) {
        Some(()) => Some(reader.digits(usize::MAX)).filter(|digits| !digits.is_empty())?,
        None => "",
    };
    // A leap second rolls over and loses its fraction.
    let nanos = i128::from(second) * NANOS + if second == 60 { 0 } else { fraction_of(fraction, NANOS) };
    let moment = minute.checked_add_signed(span(nanos)? - offset(reader.0)?)?.and_utc();
    Some(moment).filter(in_range)
}

/// `Z`, `+03:00`, `+0300` or `+03`
fn offset(text: &str) -> Option<TimeDelta> {
    if text.eq_ignore_ascii_case("z") {
        return Some(TimeDelta::zero());
    }
    let mut reader = Reader(text);
    reader.take(&['+', '-'])?;
    let two_digits = |reader: &mut Reader, limit| {
        Some(reader.digits(2)).filter(|it| it.len() == 2)?.parse().ok().filter(|it| *it < limit)
    };
    let hours: i64 = two_digits(&mut reader, 24)?;
    let minutes = if reader.take(&[':']).is_none() && reader.0.is_empty() { 0 } else { two_digits(&mut reader, 60)? };
    reader.0.is_empty().then(|| TimeDelta::minutes(i64::from(signed(text).0) * (hours * 60 + minutes)))
}

/// A timestamp in a variable: RFC 3339, read strictly.
pub fn stored_timestamp(text: &str) -> Option<DateTime<Utc>> {
    let moment = DateTime::parse_from_rfc3339(text).ok()?.to_utc();
    let fraction = text.bytes().skip("2026-03-02T09:00:00.".len()).take_while(u8::is_ascii_digit).count();
    let is_leap_second = i128::from(moment.nanosecond()) >= NANOS;
    let is_strict = text.as_bytes()[10] == b'T' && !text.ends_with('z') && fraction <= 9 && !is_leap_second;
    Some(moment).filter(|moment| is_strict && in_range(moment))
}

/// The argument of `duration` in nanoseconds: `0`, or numbers with units, as in `1h30m`.
pub fn parse_duration(text: &str) -> Option<i128> {
    const UNITS: [(&str, i128); 6] =
        [("ns", 1), ("us", 1000), ("ms", 1_000_000), ("s", NANOS), ("m", 60 * NANOS), ("h", 3600 * NANOS)];
    let (sign, unsigned) = signed(text);
    if unsigned == "0" {
        return Some(0);
    }
    let (mut reader, mut total) = (Reader(unsigned), None);
    while !reader.0.is_empty() {
        let whole = reader.digits(usize::MAX);
        let fraction = reader.take(&['.']).map_or("", |()| reader.digits(usize::MAX));
        let (rest, unit) = UNITS.iter().find_map(|(name, unit)| Some((reader.0.strip_prefix(name)?, *unit)))?;
        let count: i64 = if whole.is_empty() && !fraction.is_empty() { 0 } else { whole.parse().ok()? };
        total = Some(total.unwrap_or(0i128).checked_add(i128::from(count) * unit + fraction_of(fraction, unit))?);
        reader.0 = rest;
    }
    Some(i128::from(sign) * total?)
}

/// A duration in a variable: ISO 8601, or seconds with `s`.
pub fn stored_duration(text: &str) -> Option<TimeDelta> {
    match text.strip_suffix('s') {
        Some(seconds) if !seconds.contains(char::is_alphabetic) => span(parse_duration(text)?),
        _ => crate::time::parse_duration(text).filter(|span| i128::from(span.num_seconds().abs()) <= MAX_SECONDS),
    }
}

/// `getHours` and its kin.
pub fn part<'a>(function: Function, args: &[Value]) -> Answer<'a> {
    use Function as F;
    let local = match args {
        [Value::Timestamp(moment)] => moment.naive_utc(),
        [Value::Timestamp(moment), Value::String(zone)] => {
            in_zone(*moment, zone).ok_or_else(|| because(format!("there is no time zone `{zone}`")))?
        }
        [Value::Duration(span)] => {
            return Ok(Value::Int(match function {
                F::GetHours => span.num_hours(),
                F::GetMinutes => span.num_minutes(),
                F::GetSeconds => span.num_seconds(),
                // Unlike the others, not a total.
                F::GetMilliseconds => span.subsec_millis().into(),
                _ => return Err(Refusal::Types),
            }));
        }
        _ => return Err(Refusal::Types),
    };
    Ok(Value::Int(match function {
        F::GetFullYear => local.year().into(),
        F::GetMonth => local.month0().into(),
        F::GetDayOfYear => local.ordinal0().into(),
        F::GetDayOfMonth => local.day0().into(),
        F::GetDate => local.day().into(),
        F::GetDayOfWeek => local.weekday().num_days_from_sunday().into(),
        F::GetHours => local.hour().into(),
        F::GetMinutes => local.minute().into(),
        F::GetSeconds => local.second().into(),
        F::GetMilliseconds => (local.nanosecond() / 1_000_000).into(),
        _ => return Err(Refusal::Types),
    }))
}

fn in_zone(moment: DateTime<Utc>, zone: &str) -> Option<NaiveDateTime> {
    match zone.split_once(':') {
        // The platform reads `+3:30` as the duration `+3h30m`.
        Some((hours, minutes)) => {
            moment.naive_utc().checked_add_signed(span(parse_duration(&format!("{hours}h{minutes}m"))?)?)
        }
        None if zone.is_empty() => Some(moment.naive_utc()),
        None => Some(moment.with_timezone(&zone.parse::<chrono_tz::Tz>().ok()?).naive_local()),
    }
}

/// A `cal.*` function. `default` is the calendar of a call without a key.
pub fn calendar<'a>(
    function: Function,
    args: &[Value],
    calendars: &Calendars,
    default: Option<&str>,
) -> Result<Marked<Value<'a>>, Refusal> {
    use Function as F;
    let (key, args) = match args.split_at_checked(function.calendar_key_position().unwrap_or_default()) {
        Some((args, [Value::String(key)])) => (&**key, args),
        Some((args, [])) => (default.unwrap_or_default(), args),
        _ => return Err(Refusal::Types),
    };
    let instant = |moment: &DateTime<Utc>| Instant::new(*moment).ok_or_else(|| because(OUT_OF_RANGE));
    let moment = |found: Instant| Value::Timestamp(found.utc());
    let [Value::Timestamp(at), rest @ ..] = args else { return Err(Refusal::Types) };
    let (calendar, at) = (calendar::find(calendars, key)?, instant(at)?);
    Ok(match (function, rest) {
        (F::IsWorkday, []) => marked(calendar.is_workday(at), Value::Bool),
        (F::AddWorkdays, [Value::Int(count)]) => marked(calendar.add_workdays(at, *count)?, moment),
        (F::WorkdaysBetween, [Value::Timestamp(end)]) => {
            marked(calendar.workdays_between(at, instant(end)?)?, Value::Int)
        }
        (F::AddWorkingTime, [Value::Duration(span)]) => {
            marked(calendar.add_working_time(at, cut_to_micros(*span))?, moment)
        }
        (F::WorkingTimeBetween, [Value::Timestamp(end)]) => {
            marked(calendar.working_time_between(at, instant(end)?)?, Value::Duration)
        }
        _ => return Err(Refusal::Types),
    })
}

/// About how many days a function of a calendar has looked at. One that failed may have gone to the limit.
pub fn days_scanned(args: &[Value], answer: &Result<Marked<Value>, Refusal>) -> usize {
    match (args, answer) {
        ([Value::Timestamp(from), Value::Timestamp(to), ..], Ok(_))
        | ([Value::Timestamp(from), ..], Ok(Marked { value: Value::Timestamp(to), .. })) => {
            (*to - *from).num_days().unsigned_abs() as usize
        }
        (_, Ok(_)) => 1,
        (_, Err(_)) => calendar::SCAN_LIMIT,
    }
}

fn marked<'a, T>(answer: Marked<T>, value: impl FnOnce(T) -> Value<'a>) -> Marked<Value<'a>> {
    Marked { value: value(answer.value), provisional: answer.provisional }
}

impl From<CalendarError> for Refusal {
    fn from(error: CalendarError) -> Self {
        because(error.to_string())
    }
}
