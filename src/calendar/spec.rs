//! A calendar written out again. A scenario may have revised it, so that no file holds it.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, TimeDelta};
use serde_json::json;

use super::{Calendar, Hours, Interval};
use crate::json::Json;

impl Calendar {
    /// The `spec` of a `Calendar` object that gives this calendar.
    pub fn spec(&self, display_name: &str) -> Json {
        let dated = [&self.holidays, &self.workdays, &self.short_days].into_iter().flatten().map(Datelike::year);
        let mut years: BTreeSet<_> = self.settled_years.iter().copied().chain(dated).collect();
        // A spec needs a year, and one that is provisional and has no dates says nothing.
        years.extend(years.is_empty().then_some(2000));
        let year = |year: i32| {
            let of = |dates: &BTreeSet<NaiveDate>| -> Json {
                dates.iter().filter(|date| date.year() == year).map(ToString::to_string).collect()
            };
            json!({
                "year": year, "provisional": !self.settled_years.contains(&year),
                "holidays": of(&self.holidays), "workdays": of(&self.workdays), "shortDays": of(&self.short_days),
            })
        };
        let mut spec = json!({
            "displayName": display_name,
            "timezone": self.zone.name(),
            "weekend": (1..=7).filter(|day: &usize| self.weekend[day - 1]).collect::<Json>(),
            "years": years.into_iter().map(year).collect::<Json>(),
        });
        if let Some(hours) = &self.hours {
            spec["workingHours"] = working_hours(hours);
        }
        spec
    }
}

fn working_hours(hours: &Hours) -> Json {
    let time = |time: TimeDelta| format!("{:02}:{:02}", time.num_hours(), time.num_minutes() % 60);
    let list =
        |all: &[Interval]| -> Json { all.iter().map(|it| json!({"from": time(it.from), "to": time(it.to)})).collect() };
    let weekdays = hours.weekdays.iter().zip(1..).filter_map(|(it, day)| Some((format!("{day}"), list(it.as_ref()?))));
    json!({
        "intervals": list(&hours.intervals),
        "weekdays": weekdays.collect::<Json>(),
        "shortDayReduction": format!("PT{}M", hours.short_day_reduction.num_minutes()),
    })
}
