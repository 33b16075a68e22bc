use super::*;

fn declare_holiday(case: &mut Case, calendar: &str, date: &str) -> Record {
    Arc::make_mut(case.calendars.get_mut(calendar).unwrap()).holidays.insert(date.parse().unwrap());
    case.feed("calendar", json!({"key": calendar}))
}

#[test]
fn a_new_calendar_moves_only_the_timers_that_count_on_it() {
    let mut case = Case::of_steps("{id: ask, human: {TASK, due: {workdays: 2, calendar: desk}}}").started();
    assert_eq!(decided(&declare_holiday(&mut case, "dates", "2026-03-03")), "");
    let record = declare_holiday(&mut case, "desk", "2026-03-03");
    assert_eq!(decision(&record, "timer_rescheduled")["cause"], "calendar_changed");
    assert_eq!(intended(&record), "set_timer, process.timer_rescheduled");
    assert_eq!(case.timers(), ["sla 2026-03-05T09:00:00Z"]);
}

#[test]
fn a_new_calendar_keeps_what_a_suspension_added() {
    let due = "{workhours: 12, calendar: desk, warnBefore: {workhours: 1}}";
    let mut case = Case::of_steps(&format!("{{id: ask, human: {{TASK, due: {due}}}}}")).started();
    assert_eq!(intent(&case.pass("PT1H").command("suspend"), "set_timer")["remainingSeconds"], 11 * 3600);
    case.pass("PT2H").command("resume");
    assert_eq!(case.timers(), ["sla 2026-03-03T15:00:00Z", "sla_warning 2026-03-03T14:00:00Z"]);
    declare_holiday(&mut case, "desk", "2026-03-03");
    assert_eq!(case.timers(), ["sla 2026-03-04T15:00:00Z", "sla_warning 2026-03-04T14:00:00Z"]);
}

#[test]
fn a_frozen_deadline_is_measured_again_without_an_event() {
    let mut case = Case::of_steps("{id: ask, human: {TASK, due: {workdays: 2, calendar: dates}}}").started();
    case.command("suspend");
    let record = declare_holiday(&mut case, "dates", "2026-03-03");
    let moved = decision(&record, "timer_rescheduled");
    assert_eq!((&moved["dueAt"], &moved["frozenDueAt"]), (&Json::Null, &json!("2026-03-05T09:00:00Z")));
    assert_eq!((&moved["remainingSeconds"], &moved["remainingUnit"]), (&json!(205_200), &json!("workdays")));
    assert_eq!(intended(&record), "set_timer");
}

#[test]
fn a_deadline_whose_calendar_is_gone_fails_on_resume_and_the_work_goes_on() {
    let due = "{workhours: 4, calendar: desk, warnBefore: PT1H}";
    let mut case = Case::of_steps(&format!("{{id: ask, human: {{TASK, due: {due}}}}}")).started();
    case.command("suspend");
    case.calendars.clear();
    let record = case.command("resume");
    assert_eq!(intended(&record), "cancel_timer, cancel_timer, process.sla_failed, process.resumed");
    assert_eq!(decision(&record, "sla_failed")["error"]["type"], "calendar_missing");
    assert_eq!(case.state().overall_sla(case.now), Sla::Unknown);
}

#[test]
fn a_deadline_is_shown_by_the_clock_and_does_not_age_while_suspended() {
    let mut case = Case::of_steps("{id: ask, human: {TASK, due: {duration: PT4H, warnBefore: PT1H}}}").started();
    let shown = |case: &mut Case| case.state().sla(Some(case.activity("ask")), case.now);
    assert_eq!(shown(case.pass("PT1H")).remaining, Some((3 * 3600, Unit::Wall)));
    case.command("suspend");
    assert_eq!(shown(case.pass("PT5H")).state, Sla::Paused);
    case.command("resume");
    assert_eq!(shown(case.pass("PT2H")).state, Sla::Warning);
    case.pass("PT2H").command("suspend");
    let overdue = shown(case.pass("P1D"));
    assert_eq!((overdue.state, overdue.overdue_seconds), (Sla::Breached, Some(3600)));
    case.command("resume");
    assert_eq!(shown(case.pass("PT1M")).overdue_seconds, Some(3660));
    assert_eq!(case.state().sla(None, case.now).state, Sla::None);
}

#[test]
fn a_breach_counts_up_to_when_the_host_noticed_it() {
    let mut case = Case::new("due: PT1H\nstages: [{id: main, steps: [{id: nap, wait: P1D}]}]").started();
    let body = json!({"timerId": case.state().timers[0].id, "detectedAt": "2026-03-02T10:00:30.9Z"});
    let record = case.pass("PT1H").feed("timer", body);
    assert_eq!(decided(&record), "timer_fired process, sla_breached");
    assert_eq!(decision(&record, "sla_breached")["overdueSeconds"], 30);
    assert_eq!(intent(&record, "emit_event")["addressees"], json!({"owner": [{"role": "chief"}], "assignee": []}));
}

#[test]
fn the_first_revision_dates_a_task_but_keeps_no_deadline() {
    let steps = "{id: ask, human: {TASK, due: P1D, escalations: [{after: PT1H, action: remind}]}}";
    let mut case = Case { revision: Revision::First, ..Case::of_steps(steps) };
    let record = case.start(json!({}));
    assert_eq!(intent(&record, "create_task")["due"], "2026-03-03T09:00:00Z");
    assert_eq!(case.timers(), ["escalation 2026-03-03T10:00:00Z"]);
    assert_eq!(decision(&record, "timer_set")["timerId"], "9bfc0ab6-e92a-5026-b395-a813d2163e22");
    assert_eq!(decision(&case.feed("migrated", json!({})), "ignored")["reason"], "no_deadlines");
}

#[test]
fn a_due_that_cannot_be_computed_stops_the_step_only_in_the_first_revision() {
    let steps = "{id: ask, human: {TASK, due: {at: data.until}, escalations: [{after: due, action: remind}]}}";
    let start = |revision| decided(&Case { revision, ..Case::of_steps(steps) }.start(json!({})));
    assert!(start(Revision::First).ends_with("stage_entered main, error_raised ask, stage_exited main, failed ask"));
    assert!(start(Revision::Second).ends_with("activity_opened ask, sla_failed ask, escalation_skipped ask"));
}
