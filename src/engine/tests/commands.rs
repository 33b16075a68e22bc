use super::*;

const BOOKING: &str =
    "{id: book, set: {count: '1'}, onCompensate: [{id: unbook, human: {TASK}}]}, {id: ask, human: {TASK}}";

#[test]
fn an_answer_waits_for_the_resume_and_takes_its_time() {
    let mut case = Case::of_steps("{id: ask, human: {TASK}}, {id: nap, wait: PT1H}").started();
    let suspended = case.feed("command", json!({"action": "suspend", "reason": "audit"}));
    assert_eq!(
        json!(suspended.decisions),
        json!([{"kind": "suspended", "element": null, "cause": "operator", "reason": "audit"}])
    );
    assert_eq!(decision(&case.command("suspend"), "ignored")["reason"], "not_running");
    assert_eq!(decided(&case.finish_task("ask")), "deferred ask");
    assert_eq!(
        decided(&case.pass("P1D").command("resume")),
        "resumed, replayed, task_completed ask, step_completed ask, activity_opened nap, timer_set nap"
    );
    assert_eq!(case.timers(), ["wait 2026-03-03T10:00:00Z"]);
    assert_eq!(decision(&case.command("resume"), "ignored")["reason"], "not_suspended");
}

#[test]
fn a_deferred_event_satisfies_only_the_first_listen() {
    let listen = |id| {
        format!("{{id: {id}, steps: [{{id: hear-{id}, listen: {{any: [{{on: {{observation: claim.paid}}}}]}}}}]}}")
    };
    let mut case = Case::new(&format!("stages: [{}, {}]", listen("a"), listen("b"))).started();
    case.command("suspend");
    assert_eq!(decided(&case.observe("claim.paid")), "deferred hear-a");
    assert_eq!(
        decided(&case.command("resume")),
        "resumed, replayed, listen_matched hear-a, step_completed hear-a, stage_exited a"
    );
}

#[test]
fn a_cancel_closes_the_instance_once_its_steps_are_undone() {
    let mut case = Case::of_steps(BOOKING).started();
    assert_eq!(
        decided(&case.command("cancel")),
        "cancel_requested, activity_cancelled ask, stage_exited main, compensation_started, activity_opened unbook"
    );
    assert_eq!(case.state().status, Status::Running);
    assert_eq!(decision(&case.command("cancel"), "ignored")["reason"], "closing");
    let record = case.finish_task("unbook");
    assert_eq!(intended(&record), "process.compensated, process.cancelled, complete");
    assert_eq!(decision(&record, "cancelled")["compensated"], true);
    assert_eq!(
        decision(&case.command("resume"), "ignored"),
        json!({"kind": "ignored", "element": null, "reason": "instance_closed", "command": "resume"})
    );
}

#[test]
fn a_cancel_may_skip_the_compensation() {
    let record = Case::of_steps(BOOKING).started().feed("command", json!({"action": "cancel", "compensate": false}));
    assert_eq!(intended(&record), "cancel_task, process.stage_exited, process.cancelled, complete");
    assert_eq!(decision(&record, "cancelled")["compensated"], false);
}

#[test]
fn a_compensation_that_fails_asks_for_attention() {
    let mut case = Case::of_steps(BOOKING).started();
    case.command("cancel");
    let attention = &decision(&case.answer("task", "unbook", json!({"status": "cancelled"})), "failed")["attention"];
    assert_eq!((&attention["reason"], &attention["element"]), (&json!("compensation_failed"), &json!("unbook")));
}

#[test]
fn a_fork_in_a_cancel_ends_with_its_first_branch() {
    let mut case = Case::of_steps(
        "{id: book, set: {count: '1'}, onCompensate: [{id: both, fork: {branches: [
           {id: left, do: [{id: one, human: {TASK}}]}, {id: right, do: [{id: two, human: {TASK}}]}]}}]},
         {id: ask, human: {TASK}}",
    )
    .started();
    case.command("cancel");
    assert_eq!(decided(&case.finish_task("one")), "task_completed one, step_completed one, cancelled");
}

#[test]
fn discretionary_work_keeps_its_stage_open_while_it_runs() {
    let mut case = Case::new(
        "stages:
  - {id: main, steps: [{id: ask, human: {TASK}}], discretionary: [{id: visit, human: {TASK}}]}
  - {id: last, entry: stage.main.completed, steps: [{id: nap, wait: P1D}]}",
    )
    .started();
    let visit = json!({"action": "start_discretionary", "stage": "main", "step": "visit"});
    let record = case.feed("command", visit.clone());
    assert_eq!(decided(&record), "discretionary_started visit, activity_opened visit");
    assert_eq!(decision(&record, "discretionary_started")["actor"], "ada");
    assert_eq!(decided(&case.finish_task("ask")), "task_completed ask, step_completed ask");
    assert!(decided(&case.finish_task("visit")).contains("stage_exited main, stage_entered last"));
    assert_eq!(decision(&case.feed("command", visit), "ignored")["reason"], "stage_not_active");
}
