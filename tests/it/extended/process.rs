//! The steps and expectations of process scenarios.

use serde_json::Value;

use super::Documented;

#[test]
fn each_expectation_can_fail() {
    let changes = [
        ["operator", "{timers: [{id: prepare}], ", "{tasks: [{step: prepare}], ", "there is such a task"],
        [
            "operator",
            "  - resume: {}",
            "  - resume: {}\n  - expect: {absent: {timers: [{id: prepare}]}}",
            "such a timer",
        ],
        ["operator", "opening: booked", "opening: booked\nvalues: {deposit: 1000}", "the milestone `large` is reached"],
        ["operator", "[process.failed]", "[process.cancelled]", "`process.cancelled` was emitted"],
        ["operator", "{amount: 200}", "{amount: 201}", "0 such calls were made, not 1"],
        ["operator", "times: 1", "times: 0", "1 such call was made, not 0"],
        ["operator", "{amount: 200}, times: 1", "{amount: 201}", "no such call was made"],
        [
            "operator",
            "- process.compensated",
            "- process.compensated\n        - process.timer_rescheduled",
            "listed before",
        ],
        ["operator", "compensated: true", "compensated: false", "`process.cancelled` with such a payload"],
        ["late", "attempt: 1", "attempt: 2", "`process.step_exited` with such a payload"],
        ["late", "sign: [\"role:insurer\"]", "sign: []", "`sign` waits for other approvers"],
        ["two", "{rental: 2}", "{rental: 1}", "`rental` has 2 instances, not 1"],
        ["two", "instance: A-1, status", "instance: A-2, status", "the status should be `running`"],
        ["two", "parent: A-2", "parent: A-1", "no such instance"],
        ["two", "events: [process.started]", "events: [process.completed]", "no further `process.completed`"],
        ["two", "events: [process.started]", "calls: [{agent: screener}]", "no such call"],
        ["two", "events: [process.started]", "tasks: [{step: prepare, status: completed}]", "no task of `prepare`"],
    ];
    Documented::rentals().assert_each(Documented::failures, &changes);
}

#[test]
fn each_step_can_be_refused_or_end_otherwise() {
    let withdraw = "  - withdrawApproval: {step: sign, approver: \"role:insurer\"}\n";
    let changes = [
        ["operator", "{expectRefused: invalid_process_instance_state}", "{}", "the instance is `running`"],
        ["operator", "- resume: {expect", "- suspend: {expect", "the command was not refused"],
        ["operator", "- resume: {}", "- suspend: {}", "the instance is `suspended`"],
        ["operator", "  - resume: {}", "  - cancel: {}", "the instance is `cancelled`"],
        ["operator", "needed}", "needed, compensate: false}", "no further `process.compensated`"],
        ["operator", "steps:", "steps:\n  - complete: {step: prepare}", "the stage `booking` is not open"],
        ["late", "PT30M", "PT2H", "no such timer"],
        ["late", "[{timeout: true}]", "[{output: {}}]", "there is such a task"],
        ["late", "hold, output: {}", "hold, output: 5", "does not fit the output of `deposit.hold@1`"],
        ["late", "  - complete:", "  - answer: {step: hold, output: {}}\n  - complete:", "has no unanswered call"],
        ["late", ", 2026-01-06]", "]", "no such timer"],
        ["late", "key: depot", "key: depot\n      weekend: [3, 6, 7]", "no such timer"],
        ["late", withdraw, "", "the data has no `decision`"],
        ["late", "approver: \"role:insurer\"", "approver: max", "no pending approval of `max`"],
        ["two", "key: A-2", "key: A-1", "`process_instance_exists`"],
        ["two", "deposit: 50", "deposit: much", "`invalid_process_data`"],
        ["two", "prepare, instance: A-2", "prepare, instance: A-1", "no such instance"],
        ["two", "{step: history,", "{step: history, instance: A-1,", "has no unanswered call"],
    ];
    Documented::rentals().assert_each(Documented::failures, &changes);
}

#[test]
fn a_vote_with_everybody_withdrawn_is_rejected() {
    let rentals = Documented::rentals();
    rentals.write(
        "left",
        "{process: rental, name: a, opening: booked, values: {deposit: 1000}, steps: [
          {complete: {step: prepare}},
          {withdrawApproval: {step: sign, approver: max}},
          {withdrawApproval: {step: sign, approver: ines}},
          {expect: {data: {decision: rejected}, events: [
            process.step_exited,
            {type: process.step_exited, payload: {element: prepare, exitedAt: '2026-01-05T12:00:00+03:00'}},
            {type: process.step_exited, payload: {element: hold}}]}},
          {advance: PT1H},
          {expect: {absent: {events: [{type: process.step_exited, payload: {element: sign}}]}}}]}",
    );
    let outcome = |outcome| format!("{{type: process.step_exited, payload: {{element: sign, outcome: {outcome}}}}},");
    assert_eq!(rentals.failures(), [""; 0]);
    assert_eq!(rentals.changed("left", "process.step_exited,", &outcome("withdrawn"), Documented::failures), [""; 0]);
    assert_eq!(rentals.changed("left", "process.step_exited,", &outcome("completed"), Documented::failures).len(), 1);
}

#[test]
fn step_events_carry_the_handles_of_their_work() {
    let rentals = Documented::rentals();
    rentals.write(
        "handles",
        "{process: rental, name: a, opening: booked, values: {deposit: 1000}, steps: [
          {advance: P3D},
          {complete: {step: prepare}},
          {approve: {step: sign, by: max, decision: approve}},
          {approve: {step: sign, by: ines, decision: approve}},
          {expect: {events: [{type: process.sla_breached, payload: {element: prepare, attempt: 1}}]}}]}",
    );
    let result = &rentals.results("--journal --test handles")[0];
    let journal = result["instances"][0]["journal"].as_array().unwrap();
    let inputs =
        |kind: &'static str| journal.iter().map(|record| &record["input"]).filter(move |it| it["kind"] == kind);
    let mut approvals: Vec<_> = inputs("approval").map(|input| input["body"]["approvalId"].as_str().unwrap()).collect();
    approvals.sort();
    let handles = [
        ("prepare", "taskId", inputs("task").next().unwrap()["body"]["task"]["id"].clone()),
        ("sign", "approvalIds", Value::from(approvals)),
        ("screen", "childInstanceId", result["instances"][1]["id"].clone()),
    ];
    let entries = handles
        .map(|(step, key, id)| format!("{{type: process.step_entered, payload: {{element: {step}, {key}: {id}}}}},"));
    assert_eq!(
        rentals.changed("handles", "events: [", &format!("events: [{}", entries.concat()), Documented::failures),
        [""; 0]
    );
}

#[test]
fn check_finds_each_misspelt_name() {
    let changes = [
        [
            "operator",
            "step: call-customer, by",
            "step: prepare, by",
            "prepare: the process `rental` has no discretionary step",
        ],
        ["operator", "{id: prepare}", "{id: prepair}", "did you mean `prepare`?"],
        ["operator", "{id: prepare}", "{id: prepare, provisonal: true}", "did you mean `provisional`?"],
        ["operator", "{status: open}]", "{status: opne}]", "did you mean `open`?"],
        ["operator", "{status: open}]", "{step: hold}]", "has no `human` or agent step `hold`"],
        ["operator", "[large]", "[larg]", "did you mean `large`?"],
        ["operator", "status: suspended", "stages: {boking: open}", "did you mean `booking`?"],
        ["operator", "[process.failed]", "[process.faild]", "did you mean `process.failed`?"],
        ["operator", "compensated: true", "compensatd: true", "did you mean `compensated`?"],
        ["operator", "skill: deposit.release@1", "skill: deposit.release@2", "did you mean `deposit.release@1`?"],
        ["operator", "deposit.release@1:", "deposit.relase@1:", "did you mean `deposit.release@1`?"],
        ["operator", "{amount: 200}", "{amuont: 200}", "did you mean `amount`?"],
        ["operator", "instance_state}", "instance_status}", "did you mean `invalid_process_instance_state`?"],
        ["late", "key: depot", "key: depo", "did you mean `depot`?"],
        ["late", "2026-01-06]", "2027-01-06]", "2027-01-06 is not in 2026"],
        ["late", "element: hold", "element: hodl", "did you mean `hold`?"],
        ["late", "advance: PT30M", "advance: until:hodl", "hodl: the process `rental` has no timer or step"],
        ["two", "calledBy: screen", "calledBy: scren", "did you mean `screen`?"],
        ["two", "{screening: 0}", "{screning: 0}", "did you mean `screening`?"],
        ["two", "agent: screener", "agent: screner", "did you mean `screener`?"],
    ];
    Documented::rentals().assert_each(Documented::errors, &changes);
}
