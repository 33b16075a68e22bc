use super::*;

#[test]
fn events_are_routed_by_trigger_and_key() {
    let case = Case::new(
        "correlate: [{on: {observation: claim.paid, where: event.payload.id != 'c-2'}, key: string(event.payload.id)}]
stages: [{id: main, steps: [{id: nap, wait: P1D}]}]",
    );
    let event = |kind: &str, id| Event::observation("e".into(), kind.into(), None, case.now, None, json!({"id": id}));
    let starts = |kind| start_key(&case.program, &event(kind, "c-1"), &Json::Null);
    assert_eq!((starts("claim.filed").as_deref(), starts("claim.paid")), (Some("c-1"), None));
    let routes = |id, key| routes_to(&case.program, &event("claim.paid", id), &Json::Null, key);
    assert_eq!([routes("c-1", "c-1"), routes("c-1", "c-3"), routes("c-2", "c-2")], [true, false, false]);
}

#[test]
fn a_step_exits_before_the_next_one_enters() {
    let mut case = Case::of_steps("{id: ask, call: {skill: think@1, due: PT1H}}, {id: nap, wait: PT1H}").started();
    let (before, activity) = (case.state().clone(), case.activity("ask").id.clone());
    let record = case.pass("PT90M").answer("skill", "ask", json!({"status": "succeeded"}));
    let events: Vec<_> = step_events(Some(&before), case.state(), &record).collect();
    assert_eq!(events.iter().map(StepEvent::name).collect::<Vec<_>>(), ["process.step_exited", "process.step_entered"]);
    assert_eq!(
        json!(events[0].payload(&case.program, 1, Handles::default())),
        json!({
            "instanceId": INSTANCE, "definitionKey": "claim", "version": 1, "instanceKey": "c-1", "element": "ask",
            "stage": "main", "stepKind": "call", "attempt": 1, "activityId": activity, "enteredAt": START,
            "exitedAt": "2026-03-02T10:30:00Z", "outcome": "completed", "durationSeconds": 5400,
            "due": "2026-03-02T10:00:00Z", "breached": true, "overdueSeconds": 1800,
        })
    );
    assert_eq!(json!(events[1].payload(&case.program, 1, Handles::default()))["waitsFor"], "time");
}

#[test]
fn an_exit_tells_how_the_step_ended() {
    let outcome = |end: &dyn Fn(&mut Case) -> Record| {
        let mut case = Case::of_steps("{id: ask, call: {agent: robot, timeout: PT1H}}").started();
        let before = case.state().clone();
        let record = end(&mut case);
        step_events(Some(&before), case.state(), &record).next().unwrap().outcome()
    };
    assert_eq!(outcome(&Case::fire), StepOutcome::TimedOut);
    assert_eq!(outcome(&|case| case.answer("task", "ask", json!({"status": "cancelled"}))), StepOutcome::Withdrawn);
    assert_eq!(outcome(&|case| case.answer("intent_failed", "ask", json!({}))), StepOutcome::Failed);
    assert_eq!(outcome(&|case| case.command("cancel")), StepOutcome::Cancelled);
}

#[test]
fn a_record_flattens_into_entries() {
    let record = Case::of_steps("{id: nap, wait: PT1H}").started().command("cancel");
    let entries: Vec<_> = record.entries("console:7").collect();
    let lines: Vec<_> = entries.iter().take(6).map(|entry| format!("{} {}", entry.kind, entry.reason)).collect();
    assert_eq!(
        lines,
        [
            "input command: console:7",
            "transition cancel_requested",
            "transition activity_cancelled: cancelled",
            "stage stage_exited: cancelled",
            "transition cancelled",
            "intent cancel_timer",
        ]
    );
    assert_eq!(json!(entries[3].data), json!({"decision": "stage_exited", "cause": "cancelled", "exit": null}));
}

#[test]
fn an_input_of_an_unknown_kind_or_action_is_not_read() {
    let read = |kind, body| serde_json::from_value::<Input>(json!({"kind": kind, "at": START, "body": body})).is_ok();
    assert!(read("command", json!({"action": "resume", "reason": null})));
    assert!(!read("command", json!({"action": "restart"})));
    assert!(!read("migrate", json!({})));
}
