use super::*;

#[test]
fn ids_come_from_the_instance_the_input_and_the_order_of_creation() {
    let record = Case::of_steps("{id: nap, wait: PT1H}").start(json!({}));
    assert_eq!(decided(&record), "started, stage_entered main, activity_opened nap, timer_set nap");
    assert_eq!(decision(&record, "activity_opened")["activity"], "6f45dcf6-5659-5979-9abf-45c4d05346d5");
    assert_eq!(decision(&record, "timer_set")["timerId"], "9bfc0ab6-e92a-5026-b395-a813d2163e22");
}

#[test]
fn a_write_reports_the_paths_that_differ() {
    let mut case =
        Case::of_steps("{id: fill, set: {extra.flag: 'true', extra.deep.x: '1', count: '2', note: data.note}}");
    let record = case.start(json!({"count": 1, "extra": {"flag": 1}}));
    assert_eq!(decision(&record, "data_set")["fields"], json!(["count", "extra.deep"]));
    assert_eq!(*case.state().data, json!({"count": 2, "note": null, "extra": {"flag": true, "deep": {"x": 1}}}));
    assert!(intended(&record).ends_with("process.data_changed, process.completed, complete"));
}

#[test]
fn a_failing_branch_ends_its_siblings_and_raises_again_in_the_parent() {
    let mut case = Case::of_steps(
        "{id: guard, try: {catch: [{as: e, do: [{id: keep, set: {note: e.type}}]}], do: [{id: both, fork: {branches: [
           {id: left, do: [{id: ask, human: {TASK}}]}, {id: right, do: [{id: stop, raise: {type: lost}}]}]}}]}}",
    );
    assert!(decided(&case.start(json!({}))).contains(
        "error_raised stop, activity_cancelled ask, error_raised stop, error_caught guard, data_set keep, \
         step_completed keep, error_handled guard"
    ));
    assert_eq!(case.state().data["note"], "lost");
}

#[test]
fn the_pause_before_a_retry_doubles_up_to_its_cap() {
    let mut case = Case::of_steps(
        "{id: again, try: {retry: {limit: 3, delay: PT1M, backoff: exponential, maxDelay: PT3M},
           do: [{id: stop, raise: {type: busy}}]}}",
    );
    let records = [case.start(json!({})), case.fire(), case.fire()];
    assert_eq!(
        records.map(|record| decision(&record, "retry_scheduled")["delay"].take()),
        ["PT60S", "PT120S", "PT180S"]
    );
    assert_eq!(decided(&case.fire()), "timer_fired again, error_raised stop, stage_exited main, failed stop");
}

#[test]
fn no_try_catches_the_limit_on_actions() {
    let steps = (0..3).fold("{id: stop, raise: {type: busy}}".to_owned(), |inner, depth| {
        format!("{{id: try-{depth}, try: {{retry: {{limit: 20}}, do: [{{id: do-{depth}, do: [{inner}]}}]}}}}")
    });
    let failed = decision(&Case::of_steps(&steps).start(json!({})), "failed");
    assert_eq!((&failed["error"]["type"], &failed["element"]), (&json!("step_limit_exceeded"), &Json::Null));
}

#[test]
fn an_error_of_an_expression_keeps_its_place() {
    let mut case = Case::of_steps("{id: nap, wait: {at: data.until}}").started();
    let failure = case.state.take().unwrap().error.unwrap();
    let origin = failure.error.origin.unwrap();
    assert_eq!(case.program.pointer(origin.node), "/spec/stages/0/steps/0/wait/at");
    assert_eq!(origin.eval.as_ref().unwrap().unset.as_deref(), Some("data.until"));
}

#[test]
fn a_cancelled_approval_takes_its_vote_away_and_lowers_the_total() {
    let mut case =
        Case::of_steps("{id: poll, approve: {approvers: [{role: agent}, {role: chief}], quorum: all}}").started();
    let mut vote = |id, outcome, total| {
        case.answer("approval", "poll", json!({"approvalId": id, "outcome": outcome, "principal": id, "total": total}))
    };
    assert_eq!(decided(&vote("bo", "approved", 3)), "vote poll");
    assert_eq!(decided(&vote("bo", "cancelled", 2)), "vote poll");
    assert_eq!(decided(&vote("cy", "approved", 2)), "vote poll");
    let verdict = decision(&vote("di", "cancelled", 1), "approval_decided");
    assert_eq!((&verdict["outcome"], &verdict["approvedBy"]), (&json!("approved"), &json!(["cy"])));
}

#[test]
fn inputs_that_reach_nothing_are_recorded_as_ignored() {
    let mut case = Case::of_steps("{id: ask, human: {TASK}}").started();
    let reason = |record: Record| decision(&record, "ignored")["reason"].take();
    assert_eq!(reason(case.answer("skill", "ask", json!({"status": "succeeded"}))), "stale");
    assert_eq!(reason(case.feed("timer", json!({"timerId": "none"}))), "stale");
    assert_eq!(reason(case.observe("claim.moved")), "no_match");
    case.finish_task("ask");
    assert_eq!(reason(case.observe("claim.moved")), "instance_closed");
    assert_eq!(case.state().seq, 5);
}

#[test]
fn a_refused_intent_of_no_activity_fails_the_instance() {
    let mut case = Case::of_steps("{id: ask, human: {TASK}}").started();
    let record = case.feed("intent_failed", json!({"intent": "remember", "code": "", "detail": "no room"}));
    assert_eq!(decided(&record), "intent_failed, activity_cancelled ask, stage_exited main, failed");
    assert_eq!(
        intent(&record, "complete")["error"],
        json!({"type": "intent_failed", "status": 422, "detail": "no room"})
    );
}
