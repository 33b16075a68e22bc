//! `kind: Calendar`: working days and hours.

use super::common::*;
use crate::shape::*;

const DATES: Shape = set(&DATE, 0, MANY);
pub(super) const WEEKEND: Shape = set(&integer(1, 7), 0, MANY);
pub(super) const YEARS: Shape = list(&Year::SHAPE, 1, MANY);

record! {
    /// Which days and hours count for deadlines.
    pub struct CalendarSpec {
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// An IANA time zone, such as `Europe/Lisbon`.
        required timezone: At<Name> = text(0, 64),
        /// The days off, from 1 for Monday to 7 for Sunday. `[6, 7]` by default.
        optional weekend: Option<Vec<i64>> = WEEKEND,
        /// The hours of a working day. Deadlines in `workhours` need them.
        optional working_hours: Option<WorkingHours>,
        /// The exceptions of each year. A year that is not listed has only its weekends, and counts as provisional.
        required years: Vec<Year> = YEARS,
    }

    /// The hours of a working day, in the calendar's zone.
    pub struct WorkingHours {
        /// The hours of an ordinary day, in order and without overlaps.
        required intervals: Vec<WorkingInterval> = list(&WorkingInterval::SHAPE, 1, 10),
        /// Other hours for some days of the week, by their number. `[]` means no hours.
        optional weekdays: Entries<Vec<WorkingInterval>> =
            map(&pattern!("^[1-7]$", "a day from 1 (Monday) to 7 (Sunday)"), &list(&WorkingInterval::SHAPE, 0, 10)),
        /// How much earlier a short day ends, in whole minutes.
        optional short_day_reduction: Option<Period>,
    }

    /// A stretch of working time.
    pub struct WorkingInterval {
        /// When it begins, as `HH:MM`.
        required from: At<Name> = pattern!("^([01][0-9]|2[0-3]):[0-5][0-9]$", "a time of day such as `09:00`"),
        /// When it ends, as `HH:MM` up to `24:00`.
        required to: At<Name> = pattern!("^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$", "a time of day such as `17:30`, or `24:00`"),
    }

    /// The exceptions of one year.
    pub struct Year {
        /// The year.
        required year: At<i64> = integer(2000, 2100),
        /// Its dates are not official yet, so deadlines that rest on it are marked provisional.
        optional provisional: bool,
        /// Where the dates come from.
        optional source: Option<Name> = text(0, 500),
        /// Days off besides the weekend.
        optional holidays: Vec<At<Name>> = DATES,
        /// Weekend days that are worked.
        optional workdays: Vec<At<Name>> = DATES,
        /// Days that end `shortDayReduction` earlier.
        optional short_days: Vec<At<Name>> = DATES,
    }
}
