use super::*;

fn task(timing: &str) -> Case {
    Case::of_steps(&format!("{{id: ask, human: {{TASK, {timing}}}}}"))
}

/// Both versions have the same outline, so the state needs no carrying.
fn migrate(case: &mut Case, to: Case) -> Record {
    (case.program, case.revision) = (to.program, Revision::Second);
    case.feed("migrated", json!({"fromVersion": 1, "toVersion": 2}))
}

#[test]
fn a_deadline_is_counted_again_from_the_opening_with_its_pauses() {
    let mut case = task("due: P1D").started();
    case.command("suspend");
    case.pass("PT2H").command("resume");
    let record = migrate(&mut case, task("due: {duration: P2D, warnBefore: PT1H}"));
    assert_eq!(decided(&record), "timer_rescheduled ask, timer_set ask, deadline_migrated ask");
    assert_eq!(case.timers(), ["sla 2026-03-04T11:00:00Z", "sla_warning 2026-03-04T10:00:00Z"]);
    assert_eq!(intent(&record, "update_task_due")["due"], "2026-03-04T11:00:00Z");
    assert_eq!(decided(&case.feed("migrated", json!({}))), "");
}

#[test]
fn a_deadline_that_is_now_past_is_breached_and_its_past_levels_never_fire() {
    let levels = "escalations: [{after: due, action: remind}, {after: P1D, action: remind}]";
    let mut case = task(&format!("due: P5D, {levels}")).started();
    let record = migrate(case.pass("PT3H"), task(&format!("due: PT1H, {levels}")));
    assert_eq!(
        decided(&record),
        "sla_breached ask, deadline_migrated ask, escalation_skipped ask, timer_rescheduled ask"
    );
    let breach = decision(&record, "sla_breached");
    assert_eq!((&breach["detectedBy"], &breach["overdueSeconds"]), (&json!("migration"), &json!(7200)));
    assert_eq!(case.timers(), ["escalation 2026-03-03T10:00:00Z"]);
}

#[test]
fn a_breach_is_lifted_by_a_later_deadline() {
    let mut case = task("due: PT1H").started();
    case.fire();
    let record = migrate(&mut case, task("due: P1D"));
    assert_eq!(decided(&record), "timer_set ask, deadline_migrated ask");
    assert_eq!(case.state().overall_sla(case.now), Sla::Ok);
}

#[test]
fn a_removed_or_failing_due_takes_the_timers_with_it() {
    let start = || task("due: P1D, escalations: [{after: due, action: remind}]").started();
    let record = migrate(&mut start(), task("title: data.note"));
    assert_eq!(decided(&record), "deadline_migrated ask");
    assert_eq!(intended(&record), "cancel_timer, cancel_timer, update_task_due");

    let mut case = start();
    assert_eq!(decided(&migrate(&mut case, task("due: {at: data.until}"))), "sla_failed ask, deadline_migrated ask");
    assert_eq!(decided(&case.feed("migrated", json!({}))), "");
}

#[test]
fn a_frozen_timer_of_the_first_revision_is_measured_from_its_freeze() {
    let timing = |due| format!("due: {due}, escalations: [{{after: due, action: remind}}]");
    let mut case = Case { revision: Revision::First, ..task(&timing("P9D")) }.started();
    case.pass("PT2H").command("suspend");
    let record = migrate(case.pass("PT1H"), task(&timing("PT7H")));
    assert_eq!(decided(&record), "timer_set ask, deadline_migrated ask, timer_rescheduled ask");
    assert_eq!(decision(&record, "timer_set")["dueAt"], Json::Null);
    assert_eq!(decision(&record, "timer_rescheduled")["remainingSeconds"], 5 * 3600);
}
