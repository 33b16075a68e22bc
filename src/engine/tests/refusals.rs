use super::*;

/// The kind of a refusal, and the pointer of the place that it names.
fn refusal(case: &Case, result: Result<Record, Refusal>) -> (RefusalKind, String) {
    let refusal = result.unwrap_err();
    (refusal.kind, refusal.origin.map(|origin| case.program.pointer(origin.node)).unwrap_or_default())
}

#[test]
fn an_instance_begins_only_with_a_start_that_gives_a_key() {
    let mut case = Case::of_steps("{id: nap, wait: P1D}");
    let start = |kind| json!({"instanceId": INSTANCE, "event": observation(kind)["event"]});
    for (kind, body) in [
        ("event", observation("claim.filed")),
        ("start", observation("claim.filed")),
        ("start", start("claim.paid")),
        ("start", json!({"instanceId": INSTANCE, "key": ""})),
    ] {
        assert_eq!(case.try_feed(kind, body).unwrap_err().kind, RefusalKind::Rejected);
    }
    assert_eq!(decision(&case.feed("start", start("claim.filed")), "started")["key"], "c-1");
    assert_eq!(decided(&case.feed("start", start("claim.filed"))), "correlated start");
}

#[test]
fn only_a_discretionary_step_of_that_stage_can_be_started() {
    let mut case = Case::of_steps("{id: nap, wait: P1D}").started();
    for (stage, step) in [("main", "nap"), ("main", "other"), ("other", "nap")] {
        let result = case.try_feed("command", json!({"action": "start_discretionary", "stage": stage, "step": step}));
        assert_eq!(result.unwrap_err().kind, RefusalKind::Rejected);
    }
}

#[test]
fn a_timer_that_cannot_be_computed_fails_a_stage_but_crashes_a_start() {
    let timers = "timers: [{id: late, at: {at: data.until}, do: [{id: mark, set: {count: '1'}}]}]";
    let steps = "steps: [{id: nap, wait: P1D}]";
    let mut case = Case::new(&format!("stages: [{{id: main, {timers}, {steps}}}]"));
    assert_eq!(decided(&case.start(json!({}))), "started, stage_entered main, stage_exited main, failed late");

    let mut case = Case::new(&format!("{timers}\nstages: [{{id: main, {steps}}}]"));
    let result = case.try_feed("start", json!({"instanceId": INSTANCE, "key": "c-1"}));
    assert_eq!(refusal(&case, result), (RefusalKind::Uncaught, "/spec/timers/0/at/at".to_owned()));
}

#[test]
fn nothing_catches_an_error_in_an_escalation() {
    let mut case = Case::of_steps(
        "{id: poll, approve: {approvers: [{role: agent}], quorum: any,
           escalations: [{after: PT1H, action: notify, to: [{expr: string(data.extra.boss)}]}]}}",
    )
    .started();
    let result = case.try_fire();
    let place = "/spec/stages/0/steps/0/approve/escalations/0/to/0/expr";
    assert_eq!(refusal(&case, result), (RefusalKind::Uncaught, place.to_owned()));
}

#[test]
fn a_moment_past_the_year_9999_is_refused() {
    let mut case = Case::of_steps("{id: nap, wait: P999999W}");
    let result = case.try_feed("start", json!({"instanceId": INSTANCE, "key": "c-1"}));
    assert_eq!(refusal(&case, result), (RefusalKind::Uncaught, "/spec/stages/0/steps/0/id".to_owned()));
}

#[test]
fn an_event_cannot_reach_a_listen_that_its_first_listen_cancelled() {
    let listen = "listen: {any: [{on: {observation: claim.paid}}]}";
    let mut case = Case::new(&format!(
        "stages:
  - {{id: a, steps: [{{id: first, {listen}, output: {{as: {{note: string(data.extra.gone)}}}}}}]}}
  - {{id: b, steps: [{{id: second, {listen}}}]}}"
    ))
    .started();
    let result = case.try_feed("event", observation("claim.paid"));
    assert_eq!(refusal(&case, result), (RefusalKind::Uncaught, "/spec/stages/1/steps/0/id".to_owned()));
}

#[test]
fn a_refused_input_leaves_the_data_as_it_was() {
    let mut case = Case::of_steps(
        "{id: ask, human: {TASK}}, {id: first, set: {count: '2', note: \"'new'\"}},
         {id: second, set: {count: '3', extra.seen: 'true'}}, {id: nap, wait: P999999W}",
    );
    case.start(json!({"extra": {"kept": 1}, "count": 1}));
    let before = case.state.as_ref().unwrap().data.to_string();
    let done = json!({"activityId": case.activity("ask").id, "status": "completed", "task": {"id": "t-1"}});
    assert_eq!(case.try_feed("task", done).unwrap_err().kind, RefusalKind::Uncaught);
    assert_eq!(case.state.unwrap().data.to_string(), before);
}
