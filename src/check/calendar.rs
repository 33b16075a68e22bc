//! Validates calendars, and builds those that pass.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use chrono::{Datelike, NaiveDate, TimeDelta};
use chrono_tz::{TZ_VARIANTS, Tz};

use crate::calendar::{Calendar, Calendars, Hours, Interval};
use crate::finding::{Code, Finding};
use crate::model::Spec;
use crate::model::calendar::{CalendarSpec, WorkingHours, WorkingInterval, Year};
use crate::model::scenario::CalendarVersion;
use crate::package::{Object, Package, Source};
use crate::shape::{At, Name};
use crate::source::Span;
use crate::suggest::closest;
use crate::yaml::NodeId;

/// The package's own valid calendars, and the faults of the others.
pub fn build_all(package: &Package) -> (Calendars, Vec<Finding>) {
    let (mut calendars, mut findings) = (Calendars::new(), Vec::new());
    for object in package.objects.iter().filter(|object| object.source.document.is_complete()) {
        let (calendar, faults) = build(object);
        if let Some(calendar) = calendar {
            calendars.entry(object.key.to_string()).or_insert(calendar);
        }
        // The platform places every such fault at `/spec`.
        findings.extend(faults.into_iter().map(|finding| Finding { path: "/spec".to_owned(), ..finding }));
    }
    (calendars, findings)
}

/// A calendar with the changes that a scenario publishes, and the faults of those.
pub fn revise(source: &Source, calendar: &Calendar, version: &CalendarVersion) -> (Calendar, Vec<Finding>) {
    let (mut builder, mut calendar) = (Builder { source, findings: Vec::new() }, calendar.clone());
    let stays = |year: i32| version.years.iter().all(|listed| listed.year.value != i64::from(year));
    calendar.settled_years.retain(|year| stays(*year));
    for dates in [&mut calendar.holidays, &mut calendar.workdays, &mut calendar.short_days] {
        dates.retain(|date| stays(date.year()));
    }
    builder.years(&mut calendar, &version.years);
    calendar.weekend = version.weekend.as_deref().map_or(calendar.weekend, days_off);
    calendar.hours = version.working_hours.as_ref().map(|hours| builder.hours(hours)).or(calendar.hours);
    (calendar, builder.findings)
}

fn days_off(weekend: &[i64]) -> [bool; 7] {
    std::array::from_fn(|index| weekend.contains(&(index as i64 + 1)))
}

/// The calendar that an object defines if it is a valid one, and its faults.
pub fn build(object: &Object) -> (Option<Arc<Calendar>>, Vec<Finding>) {
    let Spec::Calendar(spec) = &object.spec else { return (None, Vec::new()) };
    let mut builder = Builder { source: &object.source, findings: Vec::new() };
    let calendar = builder.calendar(spec);
    ((builder.findings.is_empty() && object.source.is_sound()).then(|| Arc::new(calendar)), builder.findings)
}

struct Builder<'a> {
    source: &'a Source,
    findings: Vec<Finding>,
}

impl Builder<'_> {
    fn refuse(&mut self, node: NodeId, message: String, other: Option<(NodeId, &str)>) {
        let Some(node) = self.source.sound(node) else { return };
        let finding = node.finding(Code::InvalidCalendar, message);
        self.findings
            .push(other.into_iter().fold(finding, |finding, (other, note)| finding.related(self.span(other), note)));
    }

    fn span(&self, node: NodeId) -> Span {
        self.source.document.node(node).focus()
    }

    fn calendar(&mut self, spec: &CalendarSpec) -> Calendar {
        let mut calendar = Calendar {
            zone: self.zone(&spec.timezone),
            weekend: days_off(spec.weekend.as_deref().unwrap_or(&[6, 7])),
            settled_years: BTreeSet::new(),
            holidays: BTreeSet::new(),
            workdays: BTreeSet::new(),
            short_days: BTreeSet::new(),
            hours: spec.working_hours.as_ref().map(|hours| self.hours(hours)),
        };
        self.years(&mut calendar, &spec.years);
        calendar
    }

    fn years(&mut self, calendar: &mut Calendar, years: &[Year]) {
        let mut seen = HashMap::new();
        for year in years.iter().filter(|year| self.source.sound(year.year.node).is_some()) {
            if let Some(first) = seen.insert(year.year.value, year.year.node) {
                self.refuse(
                    year.year.node,
                    format!("the year {} is listed twice", year.year),
                    Some((first, "first listed here")),
                );
            }
            calendar.settled_years.extend((!year.provisional).then_some(year.year.value as i32));
            calendar.holidays.extend(self.dates(year, &year.holidays));
            calendar.workdays.extend(self.dates(year, &year.workdays));
            calendar.short_days.extend(self.dates(year, &year.short_days));
            for workday in &year.workdays {
                if let Some(holiday) = year.holidays.iter().find(|holiday| holiday.value == workday.value) {
                    let message = format!("{workday} is both a holiday and a working day");
                    self.refuse(workday.node, message, Some((holiday.node, "listed as a holiday here")));
                }
            }
        }
    }

    fn zone(&mut self, name: &At<Name>) -> Tz {
        name.parse().unwrap_or_else(|_| {
            if let Some(node) = self.source.sound(name.node) {
                let message = format!("`{name}` is not an IANA time zone such as `Europe/Lisbon`");
                self.findings.push(node.unknown(
                    Code::InvalidCalendar,
                    message,
                    closest(name, TZ_VARIANTS.iter().map(|zone| zone.name())),
                ));
            }
            Tz::UTC
        })
    }

    fn dates(&mut self, year: &Year, list: &[At<Name>]) -> Vec<NaiveDate> {
        let dates = list.iter().filter_map(|text| {
            let date: NaiveDate = text.parse().ok()?;
            if i64::from(date.year()) != year.year.value {
                self.refuse(
                    text.node,
                    format!("{date} is not in {}", year.year),
                    Some((year.year.node, "it is listed under this year")),
                );
            }
            Some(date)
        });
        dates.collect()
    }

    fn hours(&mut self, spec: &WorkingHours) -> Hours {
        let mut hours = Hours { intervals: self.intervals(&spec.intervals), ..Hours::default() };
        for (day, intervals) in spec.weekdays.iter() {
            match day.parse::<usize>() {
                Ok(number @ 1..=7) => hours.weekdays[number - 1] = Some(self.intervals(intervals)),
                _ => self.refuse(day.node, format!("`{day}` is not a day from 1 (Monday) to 7 (Sunday)"), None),
            }
        }
        if let Some(reduction) = &spec.short_day_reduction {
            match reduction.length.filter(|length| length.num_seconds() % 60 == 0) {
                Some(length) => hours.short_day_reduction = length,
                None => {
                    self.refuse(reduction.node, format!("`{}` is not a whole number of minutes", reduction.text), None)
                }
            }
        }
        hours
    }

    fn intervals(&mut self, specs: &[WorkingInterval]) -> Vec<Interval> {
        let time = |text: &str| {
            let (hours, minutes) = text.trim_end().split_once(':')?;
            Some(TimeDelta::minutes(i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?)))
        };
        let mut intervals: Vec<(Interval, &WorkingInterval)> = Vec::new();
        for spec in specs {
            let (Some(from), Some(to)) = (time(&spec.from), time(&spec.to)) else { continue };
            if to <= from {
                let message = format!(
                    "the interval ends at {}, which is not after {}; split a night shift at `24:00`",
                    spec.to, spec.from
                );
                self.refuse(spec.to.node, message, None);
            } else if let Some((_, previous)) = intervals.last().filter(|(previous, _)| from < previous.to) {
                let message = format!("the interval begins at {}, before the previous one ends", spec.from);
                self.refuse(spec.from.node, message, Some((previous.to.node, "the previous one ends here")));
            }
            intervals.push((Interval { from, to }, spec));
        }
        intervals.into_iter().map(|(interval, _)| interval).collect()
    }
}
