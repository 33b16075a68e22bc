//! The steps and expectations of task types, and their typical problems, which `deliveries/tests` holds.

use super::Documented;

#[test]
fn each_step_and_expectation_can_fail() {
    let changes = [
        ["handed-over", "{spawnedBy: packing}", "{relatedTo: packing}", "the claim is refused with `input_missing`"],
        ["handed-over", "{spawnedBy: packing}", "{dependsOn: packing}", "another reason, `task_not_ready`"],
        ["handed-over", "{spawnedBy: packing}", "{task: packing, blocks: subject}", "another reason, `task_not_ready`"],
        ["handed-over", "{spawnedBy: packing}", "{spawnedBy: TEST-000003}", "there is no task `TEST-000003`"],
        ["handed-over", "claim: {}", "claim: {expectRefused: input_missing}", "the claim was not refused"],
        ["handed-over", "claim: {}", "claim: {by: lee}", "the claim is held by lee"],
        ["handed-over", "claim: {}", "release: {}", "the release is refused with `task_not_claimed`"],
        ["handed-over", ", supersedes: draft", "", "the input `list` has other artifacts"],
        ["handed-over", "supersedes: draft", "supersedes: daft", "the task has no artifact `daft`"],
        ["handed-over", "{place: gate 4}", "{place: 4}", "the artifact is refused with `invalid_artifact_metadata`"],
        ["handed-over", "claimedBy: null", "claimedBy: kim", "the claim is held by nobody"],
        ["handed-over", "attempts: 1", "attempts: 2", "another number of attempts"],
        ["handed-over", "payment: not_run", "payment: waiting", "the criterion `payment` is `not_run`"],
        ["handed-over", "planned: update, ", "", "other transitions are offered from `driving`"],
        ["handed-over", "delivered: complete", "delivered: update", "other transitions are offered"],
        ["handed-over", "approval_rejected", "no_result", "`inspection` is failed with `approval_rejected`"],
        ["handed-over", "claimedBy: kim", "criteria: {payment: not_run}", "the task has had no attempt"],
        ["manual-success", "to: shipped", "to: working", "the move was not refused"],
        ["own-criterion", "key: inspection", "key: second-look", "the acceptance was not refused"],
        ["no-edge-to-completion", "{to: working}", "{to: on_review}", "the move is refused with `invalid_transition`"],
        ["orders", "items: 0", "items: 1", "the rule's result is `matched`"],
    ];
    Documented::deliveries().assert_each(Documented::failures, &changes);
}

#[test]
fn check_finds_each_misspelt_name() {
    let changes = [
        ["handed-over", "spawnedBy: packing", "spawnedBy: packng", "did you mean `packing`?"],
        ["handed-over", "task: packing", "task: packng", "did you mean `packing`?"],
        ["handed-over", "type: packing}", "type: packng}", "did you mean `packing`?"],
        ["handed-over", "input_missing", "input_mising", "did you mean `input_missing`?"],
        ["handed-over", "key: driving", "key: drivin", "did you mean `driving`?"],
        ["handed-over", "planned: update", "planed: update", "did you mean `planned`?"],
        ["handed-over", "{list: [", "{lsit: [", "did you mean `list`?"],
        ["handed-over", "payment: not_run", "paymnt: not_run", "did you mean `payment`?"],
        ["handed-over", "check: inspection", "check: inspektion", "did you mean `inspection`?"],
        ["handed-over", "approval_rejected", "approval_rejectd", "did you mean `approval_rejected`?"],
        ["orders", "result: not_matched", "result: not-matched", "not-matched: `not-matched` is no result of a rule"],
        ["orders", "type: packing", "type: packng", "did you mean `packing`?"],
    ];
    Documented::deliveries().assert_each(Documented::errors, &changes);
}

#[test]
fn a_task_that_an_action_files_can_be_worked_on() {
    let deliveries = Documented::deliveries();
    deliveries.write(
        "spawned",
        "{subject: taskType, taskType: packing, name: a, steps: [
          {submit: {artifact: {type: packing-list, mediaType: text/csv, content: a}}},
          {submit: {artifact: {type: photo, mediaType: image/png, content: a}}},
          {complete: {}},
          {claim: {task: TEST-000002}},
          {complete: {task: TEST-000002}},
          {expect: {task: TEST-000002, status: {key: delivered}, inputs: {list: [packing-list-1]}}}]}",
    );
    assert_eq!(deliveries.failures(), [""; 0]);
}

/// The typical problems that show when a type is published.
#[test]
fn check_finds_what_publication_would_refuse() {
    const DELIVERY: &str = "deliveries/task-types/delivery.yaml";
    for (from, to, code) in [
        ("type: packing-list", "type: waybill", "unknown_artifact_type"),
        ("kind: human", "kind: external_state", "invalid_acceptance_spec"),
        ("metadata.place", "metadata.time", "invalid_acceptance_spec"),
    ] {
        let scratch = Documented::deliveries().scratch;
        assert_eq!(scratch.codes("check deliveries"), [""; 0]);
        assert_eq!(scratch.edit(DELIVERY, from, to).codes("check deliveries"), [format!("{DELIVERY} {code}")], "{to}");
    }
}
