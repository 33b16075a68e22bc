use super::*;

fn at(text: &str) -> Instant {
    Instant::parse(text).unwrap()
}

fn date(text: &str) -> NaiveDate {
    text.parse().unwrap()
}

fn hours(from: i64, to: i64) -> Interval {
    Interval { from: TimeDelta::hours(from), to: TimeDelta::hours(to) }
}

/// Lisbon, 08-12 and 13-17, Friday mornings only; 10 June 2026 is a holiday and its eve is five hours shorter.
fn bureau() -> Calendar {
    let mut weekdays: [_; 7] = Default::default();
    weekdays[4] = Some(vec![hours(8, 12)]);
    Calendar {
        zone: chrono_tz::Europe::Lisbon,
        weekend: [false, false, false, false, false, true, true],
        settled_years: [2026].into(),
        holidays: [date("2026-06-10")].into(),
        workdays: [date("2026-06-13")].into(),
        short_days: [date("2026-06-09")].into(),
        hours: Some(Hours {
            intervals: vec![hours(8, 12), hours(13, 17)],
            weekdays,
            short_day_reduction: TimeDelta::hours(5),
        }),
    }
}

#[test]
fn workdays_skip_holidays_and_count_moved_days() {
    let tuesday = at("2026-06-09T10:00:00+01:00");
    let saturday = at("2026-06-13T10:00:00+01:00");
    assert_eq!(bureau().add_workdays(tuesday, 3), Ok(Marked { value: saturday, provisional: false }));
    assert_eq!(bureau().add_workdays(saturday, -3).unwrap().value, tuesday);
    assert_eq!(bureau().workdays_between(saturday, tuesday).unwrap().value, -3);
}

#[test]
fn an_exact_fit_ends_at_the_edge_of_the_interval() {
    let add = |from, count| bureau().add_working_time(at(from), TimeDelta::hours(count)).unwrap().value;
    assert_eq!(add("2026-01-12T09:00:00Z", 3), at("2026-01-12T12:00:00Z"));
    assert_eq!(add("2026-01-12T15:00:00Z", -2), at("2026-01-12T13:00:00Z"));
    assert_eq!(add("2026-01-16T11:00:00Z", 2), at("2026-01-19T09:00:00Z"));
}

#[test]
fn a_short_day_loses_its_last_intervals() {
    let worked = bureau().working_time_between(at("2026-06-09T00:00:00Z"), at("2026-06-10T20:00:00Z"));
    assert_eq!(worked.unwrap().value, TimeDelta::hours(3));
}

#[test]
fn the_end_of_an_interval_snaps_to_the_next() {
    assert_eq!(bureau().snap(at("2026-01-12T12:00:00Z")).unwrap().value, at("2026-01-12T13:00:00Z"));
    assert_eq!(bureau().snap(at("2026-01-12T11:59:00Z")).unwrap().value, at("2026-01-12T11:59:00Z"));
}

#[test]
fn an_unlisted_year_is_provisional() {
    assert!(bureau().add_workdays(at("2026-12-31T10:00:00Z"), 1).unwrap().provisional);
    assert!(!bureau().add_workdays(at("2027-01-01T10:00:00Z"), -1).unwrap().provisional);
}

#[test]
fn missing_and_repeated_wall_times_take_the_earlier_offset() {
    let resolve = |wall: &str, after| bureau().resolve(wall.parse().unwrap(), after).unwrap();
    assert_eq!(resolve("2026-03-29T01:30:00", false), at("2026-03-29T01:30:00Z"));
    assert_eq!(resolve("2026-03-29T01:30:00", true), at("2026-03-29T00:30:00Z"));
    assert_eq!(resolve("2026-10-25T01:30:00", false), at("2026-10-25T00:30:00Z"));
}

#[test]
fn a_calendar_that_never_works_gives_up() {
    let idle = Calendar { weekend: [true; 7], hours: None, ..bureau() };
    let start = at("2027-01-04T10:00:00Z");
    assert_eq!(idle.add_workdays(start, 1), Err(CalendarError::ScanLimit));
    assert_eq!(idle.add_working_time(start, TimeDelta::hours(1)), Err(CalendarError::WithoutHours));
}
