//! Working days and working time.
//!
//! All arithmetic is on the local wall clock, as if clocks never changed; only the result is converted back.

mod spec;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone, offset::LocalResult};
use chrono_tz::Tz;

use crate::time::Instant;

/// The platform gives up after about fifty years of dates.
pub const SCAN_LIMIT: usize = 18_300;

/// The calendars that an expression or a deadline may name, by key.
pub type Calendars = BTreeMap<String, Arc<Calendar>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    pub zone: Tz,
    /// Days off, by ISO weekday with Monday first.
    pub weekend: [bool; 7],
    /// The listed years that are not provisional.
    pub settled_years: BTreeSet<i32>,
    pub holidays: BTreeSet<NaiveDate>,
    pub workdays: BTreeSet<NaiveDate>,
    pub short_days: BTreeSet<NaiveDate>,
    pub hours: Option<Hours>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hours {
    pub intervals: Vec<Interval>,
    /// What replaces `intervals`, by ISO weekday with Monday first.
    pub weekdays: [Option<Vec<Interval>>; 7],
    pub short_day_reduction: TimeDelta,
}

/// `[from, to)`, counted from midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub from: TimeDelta,
    pub to: TimeDelta,
}

/// An answer, and whether it rests on a year that is provisional or not listed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marked<T> {
    pub value: T,
    pub provisional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CalendarError {
    Missing(String),
    WithoutHours,
    ScanLimit,
}

impl CalendarError {
    /// The platform's error type.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Missing(_) => "calendar_missing",
            Self::WithoutHours => "calendar_without_hours",
            Self::ScanLimit => "calendar_scan_limit",
        }
    }
}

impl fmt::Display for CalendarError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(key) => write!(f, "there is no calendar `{key}`"),
            Self::WithoutHours => f.write_str("the calendar has no `workingHours`"),
            Self::ScanLimit => write!(f, "the calendar gives no answer within {SCAN_LIMIT} days"),
        }
    }
}

type Answer<T> = Result<Marked<T>, CalendarError>;

pub fn find<'a>(calendars: &'a Calendars, key: &str) -> Result<&'a Calendar, CalendarError> {
    calendars.get(key).map(Arc::as_ref).ok_or_else(|| CalendarError::Missing(key.to_owned()))
}

impl Calendar {
    pub fn is_workday(&self, at: Instant) -> Marked<bool> {
        let date = self.local(at).date();
        Marked { value: self.works_on(date), provisional: self.is_provisional(date) }
    }

    /// The same local time of day, `count` working dates later (earlier if negative).
    pub fn add_workdays(&self, at: Instant, count: i64) -> Answer<Instant> {
        let local = self.local(at);
        let date = self.step_workdays(local.date(), count)?;
        let value = self.resolve(date.value.and_time(local.time()), self.is_second_occurrence(at))?;
        Ok(Marked { value, provisional: date.provisional })
    }

    /// The date that is `count` working dates away. `from` itself is not examined.
    pub fn step_workdays(&self, from: NaiveDate, count: i64) -> Answer<NaiveDate> {
        let mut result = Marked { value: from, provisional: false };
        let mut dates = dates(from, count < 0).skip(1).take(SCAN_LIMIT);
        let mut left = count.unsigned_abs();
        while left > 0 {
            result.value = dates.next().ok_or(CalendarError::ScanLimit)?;
            result.provisional |= self.is_provisional(result.value);
            left -= u64::from(self.works_on(result.value));
        }
        Ok(result)
    }

    /// The working dates after `a`'s, up to and including `b`'s; negative if `b`'s is earlier.
    pub fn workdays_between(&self, a: Instant, b: Instant) -> Answer<i64> {
        let (a, b) = (self.local(a).date(), self.local(b).date());
        let mut result = Marked { value: 0, provisional: false };
        for date in dates_between(a.min(b), a.max(b))?.skip(1) {
            result.provisional |= self.is_provisional(date);
            result.value += i64::from(self.works_on(date)) * if b < a { -1 } else { 1 };
        }
        Ok(result)
    }

    /// The moment `span` of working time later (earlier if negative). An exact fit ends at the interval's edge.
    pub fn add_working_time(&self, at: Instant, span: TimeDelta) -> Answer<Instant> {
        if span.is_zero() {
            return Ok(Marked { value: at, provisional: false });
        }
        let (start, backwards) = (self.local(at), span < TimeDelta::zero());
        let mut left = span.abs();
        let found = self.scan(start.date(), backwards, |from, to| {
            let (from, to) = if backwards { (from, to.min(start)) } else { (from.max(start), to) };
            if left <= to - from {
                return Some(if backwards { to - left } else { from + left });
            }
            left -= (to - from).max(TimeDelta::zero());
            None
        })?;
        Ok(Marked { value: self.resolve(found.value, false)?, provisional: found.provisional })
    }

    /// The working time between two moments; negative if `b`'s wall time is earlier.
    pub fn working_time_between(&self, a: Instant, b: Instant) -> Answer<TimeDelta> {
        let hours = self.hours.as_ref().ok_or(CalendarError::WithoutHours)?;
        let (a, b) = (self.local(a), self.local(b));
        let (first, last) = (a.min(b), a.max(b));
        let (mut total, mut provisional) = (TimeDelta::zero(), false);
        for date in dates_between(first.date(), last.date())? {
            provisional |= self.is_provisional(date);
            for (from, to) in self.intervals(hours, date) {
                total += (to.min(last) - from.max(first)).max(TimeDelta::zero());
            }
        }
        Ok(Marked { value: if b < a { -total } else { total }, provisional })
    }

    /// `at` if it lies in working time, otherwise the start of the next interval.
    pub fn snap(&self, at: Instant) -> Answer<Instant> {
        let start = self.local(at);
        let found = self.scan(start.date(), false, |from, to| (start < to).then_some(from))?;
        let value = if found.value < start { at } else { self.resolve(found.value, false)? };
        Ok(Marked { value, provisional: found.provisional })
    }

    pub fn local(&self, at: Instant) -> NaiveDateTime {
        at.utc().with_timezone(&self.zone).naive_local()
    }

    /// The instant of a wall time. One that is missing or occurs twice takes the offset in force before the clocks
    /// changed, or after if `after_change`.
    pub fn resolve(&self, wall: NaiveDateTime, after_change: bool) -> Result<Instant, CalendarError> {
        let offset = match self.zone.offset_from_local_datetime(&wall) {
            LocalResult::Single(offset) => offset,
            LocalResult::Ambiguous(before, after) => [before, after][usize::from(after_change)],
            LocalResult::None => {
                self.zone.offset_from_utc_datetime(&(wall + TimeDelta::days(if after_change { 1 } else { -1 })))
            }
        };
        Instant::new((wall - offset.fix()).and_utc()).ok_or(CalendarError::ScanLimit)
    }

    pub fn works_on(&self, date: NaiveDate) -> bool {
        self.workdays.contains(&date) || !(self.holidays.contains(&date) || self.weekend[weekday(date)])
    }

    pub fn is_provisional(&self, date: NaiveDate) -> bool {
        !self.settled_years.contains(&date.year())
    }

    fn is_second_occurrence(&self, at: Instant) -> bool {
        matches!(self.zone.from_local_datetime(&self.local(at)), LocalResult::Ambiguous(_, second) if second == at.utc())
    }

    /// Offers the intervals of each date from `start` on to `pick`, until it answers.
    fn scan(
        &self,
        start: NaiveDate,
        backwards: bool,
        mut pick: impl FnMut(NaiveDateTime, NaiveDateTime) -> Option<NaiveDateTime>,
    ) -> Answer<NaiveDateTime> {
        let hours = self.hours.as_ref().ok_or(CalendarError::WithoutHours)?;
        let mut provisional = false;
        for date in dates(start, backwards).take(SCAN_LIMIT) {
            provisional |= self.is_provisional(date);
            let mut intervals = self.intervals(hours, date);
            if backwards {
                intervals.reverse();
            }
            if let Some(value) = intervals.into_iter().find_map(|(from, to)| pick(from, to)) {
                return Ok(Marked { value, provisional });
            }
        }
        Err(CalendarError::ScanLimit)
    }

    fn intervals(&self, hours: &Hours, date: NaiveDate) -> Vec<(NaiveDateTime, NaiveDateTime)> {
        if !self.works_on(date) {
            return Vec::new();
        }
        // A moved working day takes the ordinary hours, whatever its weekday.
        let special = hours.weekdays[weekday(date)].as_ref().filter(|_| !self.workdays.contains(&date));
        let midnight = date.and_time(NaiveTime::MIN);
        let declared = special.unwrap_or(&hours.intervals);
        let mut intervals: Vec<_> = declared.iter().map(|part| (midnight + part.from, midnight + part.to)).collect();
        if self.short_days.contains(&date) {
            let mut cut = hours.short_day_reduction;
            while let Some((from, to)) = intervals.pop() {
                if to - from > cut {
                    intervals.push((from, to - cut));
                    break;
                }
                cut -= to - from;
            }
        }
        intervals
    }
}

fn weekday(date: NaiveDate) -> usize {
    date.weekday().num_days_from_monday() as usize
}

/// `start` and the dates after or before it, within the years 1-9999.
fn dates(start: NaiveDate, backwards: bool) -> impl Iterator<Item = NaiveDate> {
    std::iter::successors(Some(start), move |date| if backwards { date.pred_opt() } else { date.succ_opt() })
        .take_while(|date| (1..=9999).contains(&date.year()))
}

fn dates_between(first: NaiveDate, last: NaiveDate) -> Result<impl Iterator<Item = NaiveDate>, CalendarError> {
    let days = (last - first).num_days() as usize;
    if days > SCAN_LIMIT { Err(CalendarError::ScanLimit) } else { Ok(first.iter_days().take(days + 1)) }
}
