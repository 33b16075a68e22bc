//! What `test` tells an author: failures, traces, warnings, coverage and the files for CI.

use serde_json::json;

use crate::support::{Scratch, keys, package_sdk};

const FOLDER: &str = "supplier-invoice";
const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";
const PAID: &str = "supplier-invoice/tests/paid.test.yaml";
const LATE: &str = "supplier-invoice/tests/late-match.test.yaml";

fn example() -> Scratch {
    Scratch::with_example(FOLDER)
}

/// What lies between the list of scenarios and the coverage.
fn explanation(scratch: &Scratch, scenario: &str) -> String {
    let run = scratch.run_in(FOLDER, &format!("test --test {scenario}"));
    assert_eq!(run.status, 1, "{}", run.stdout);
    let (_, failures) = run.stdout.split_once("FAILED").unwrap().1.split_once("\n\n").unwrap();
    failures.split("coverage of").next().unwrap().to_owned()
}

/// The codes of the run's problems. It must pass whatever they are.
fn warnings(scratch: &Scratch) -> Vec<String> {
    let report = scratch.run_in(FOLDER, "sandbox --json").json();
    assert_eq!(report["status"], "passed", "{report:#}");
    report["problems"].as_array().unwrap().iter().map(|problem| problem["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn unmet_entries_are_contrasted_and_the_standing_is_told_once() {
    let scratch = example();
    scratch.edit(PAID, "approval: not_started", "approval: open").edit(PAID, "03-03T10:00", "03-03T11:00");
    scratch.edit(PAID, "transfer: T-1}\n", "transfer: T-2}\n").edit(PAID, "outcome: paid", "outcome: unpaid");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn misspelt_names_get_a_suggestion() {
    let scratch = example();
    let entries = "stages: {matchin: open}\n      data: {suplier: Paper Mill, remark: Late}\n      \
                   events: [process.startd]\n      timers: [{id: macth}]";
    scratch.edit(PAID, "stages: {matching: open, approval: not_started}", entries);
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn a_call_without_a_mock_is_named() {
    let scratch = example();
    scratch.edit(PAID, "    budget.reserve@1: [{output: {reservation: R-1}}]\n", "");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn a_failed_expression_is_shown_in_the_process() {
    let scratch = example();
    scratch.edit(PAID, ", currency: EUR", "");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn an_event_that_reached_nobody_explains_a_later_stop() {
    let scratch = example();
    scratch.edit(PAID, "invoice.received", "invoice.recieved");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn a_refused_intent_says_why() {
    let scratch = example();
    scratch.edit(PROCESS, "'role:' + data.approverRole", "'role:head-' + data.approverRole");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn a_refused_voter_is_told_who_may_vote() {
    let scratch = example();
    scratch.edit(PAID, "by: second-clerk", "by: secnd-clerk");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn a_guard_that_holds_a_stage_back_shows_what_it_reads() {
    let scratch = example();
    scratch.edit(PROCESS, "stage.matching.completed", "stage.matching.completed && data.amount > 1000.0");
    insta::assert_snapshot!(explanation(&scratch, "paid"));
}

#[test]
fn collections_are_compared_by_a_diff_that_ignores_order_and_spelling() {
    let scratch = example();
    scratch.edit("supplier-invoice/schemas/invoice.yaml", "properties:\n", "properties:\n  extra: {type: object}\n");
    let scenario = "process: supplier-invoice\nname: diff\n\
        given: {data: {number: N-1, supplier: Mill, amount: 1, currency: EUR, submittedBy: ada, extra: {a: 1, b: [x, y], c: {d: true}}}}\n\
        steps:\n  - expect: {data: {extra: {c: {d: true}, b: [x, z], a: 1.0}}}\n";
    let explanation = explanation(scratch.write(PAID, scenario), "paid");
    insta::assert_snapshot!(explanation.split("note:").next().unwrap());
}

#[test]
fn a_failure_keeps_the_platforms_json_and_gains_its_place() {
    let scratch = example();
    let report =
        scratch.edit(PAID, "outcome: paid", "outcome: unpaid").run_in(FOLDER, "sandbox --json --test paid").json();
    let failure = &report["tests"][0]["failures"][0];
    assert_eq!(keys(failure), "step message expected actual line column");
    assert_eq!(
        json!([failure["expected"], failure["actual"], failure["line"], failure["column"]]),
        json!(["unpaid", "paid", 24, 16])
    );
}

#[test]
fn a_trace_tells_each_step_in_the_calendars_zone() {
    let run = example().run_in(FOLDER, "test --trace --test late-match --test bank-down --test withdrawn");
    insta::assert_snapshot!(run.stdout.split("coverage of").next().unwrap());
}

#[test]
fn rules_and_task_types_are_traced_covered_and_reported_too() {
    let scratch = Scratch::with_example("code-review");
    let run = scratch.run_in("code-review", "test --trace --lcov ../lcov.info --junit ../junit.xml");
    let traces: Vec<_> = run.stdout.split("\n\n").filter(|part| part.starts_with("trace of")).collect();
    insta::assert_snapshot!(traces.join("\n\n"));
    assert_eq!(scratch.read("junit.xml").matches("<testcase ").count(), traces.len());
    let lcov = scratch.read("lcov.info");
    assert!(lcov.contains("SF:rules/feature-requested.yaml") && lcov.contains("SF:task-types/code-change.yaml"));
}

#[test]
fn a_failure_is_unnoticed_until_a_later_expect_asks_about_it() {
    let scratch = example();
    let text = scratch.read(LATE);
    let opening = text.split("  - expect:").next().unwrap().to_owned()
        + "  - expect: {status: running}\n  - complete: {step: match, cancel: true}\n";
    assert_eq!(warnings(scratch.write(LATE, &opening)), ["unnoticed_failure"]);
    for expect in ["status: failed", "error: task_cancelled", "events: [process.failed]"] {
        assert_eq!(warnings(scratch.write(LATE, format!("{opening}  - expect: {{{expect}}}\n"))), [""; 0]);
    }
}

#[test]
fn an_unused_answer_and_a_stray_event_warn_unless_allowed_or_checked() {
    let scratch = example();
    scratch.edit(PAID, "{transfer: T-1}}]", "{transfer: T-1}}, {timeout: true}]");
    scratch.write(
        PAID,
        scratch.read(PAID) + "  - emit: {observation: invoice.withdrawn, payload: {supplier: A, number: B}}\n",
    );
    assert_eq!(warnings(&scratch), ["unused_mock", "event_reached_nobody"]);
    scratch.write(PAID, scratch.read(PAID) + "  - expect: {outcome: paid}\n");
    assert_eq!(warnings(&scratch), ["unused_mock"]);
    assert_eq!(
        warnings(scratch.edit(PAID, "{timeout: true}]", "{timeout: true}] # package-sdk: allow(unused_mock)")),
        [""; 0]
    );
}

#[test]
fn missed_items_have_their_place_and_a_minimum_fails_the_run() {
    let scratch = example();
    assert_eq!(scratch.run_in(FOLDER, "test --min-coverage 100").status, 0);
    assert_eq!(scratch.run_in(FOLDER, "test --min-coverage 101").status, 2);
    let run = scratch
        .run_in(FOLDER, "test --test paid --test undecided --test withdrawn --min-coverage 90 --lcov out/lcov.info");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
    insta::assert_snapshot!("lcov", scratch.read("supplier-invoice/out/lcov.info"));

    let report = scratch.run_in(FOLDER, "sandbox --json --test paid --test undecided --min-coverage 90").json();
    assert_eq!((&report["status"], &report["coverageShortfall"]["minimum"]), (&json!("failed"), &json!(90.0)));
    let place = json!([{"name": "approver/1", "file": "processes/supplier-invoice.yaml", "line": 47, "column": 11}]);
    assert_eq!(report["coverage"][0]["decisionRows"]["missingAt"], place);
}

/// The JUnit file of a run, without its durations.
fn junit(scratch: &Scratch, command: &str) -> String {
    scratch.run_in(FOLDER, &format!("{command} --junit ../junit.xml"));
    regex::Regex::new(r#" time="[^"]*""#).unwrap().replace_all(&scratch.read("junit.xml"), "").into_owned()
}

#[test]
fn junit_holds_any_text_of_an_author() {
    let scratch = example();
    let odd = r#""<a> & ]]> \" \e[31m \x01 \uFFFF \n""#;
    scratch.edit(PAID, "name: a small", &format!("name: {odd} #")).edit(
        PAID,
        "outcome: paid",
        &format!("outcome: {odd}"),
    );
    let xml = junit(&scratch, "test --test paid --test withdrawn");
    assert!(!xml.contains(|c: char| c == '\u{ffff}' || (c.is_control() && c != '\n')), "{xml:?}");
    insta::assert_snapshot!(xml);
}

#[test]
fn junit_is_not_green_for_an_invalid_package_or_low_coverage() {
    let scratch = example();
    assert!(junit(&scratch, "test --test paid --min-coverage 90").contains(r#"tests="2" skipped="0" failures="1""#));
    scratch.edit(PROCESS, "data.matches", "data.mathces");
    for command in ["test", "sandbox", "test nowhere", "sandbox nowhere"] {
        let xml = junit(&scratch, command);
        assert!(xml.contains(r#"failures="0" errors="1""#) && xml.contains("error["), "{command}: {xml}");
    }
}

#[test]
fn a_report_that_cannot_be_written_fails_the_run() {
    assert_eq!(example().run_in(FOLDER, "test --junit package.yaml/junit.xml").status, 1);
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let scratch = example();
    for copy in 0..12 {
        // The earlier a scenario, the longer it takes.
        let failing = scratch.read(PAID).replace("outcome: paid", &format!("outcome: copy-{copy}"));
        let idling = "  - advance: PT1M\n".repeat(40 * (11 - copy));
        scratch.write(&format!("{FOLDER}/tests/copy-{copy:02}.test.yaml"), failing + &idling);
    }
    let output = |threads| {
        let run =
            package_sdk(&scratch.path(FOLDER)).env("RAYON_NUM_THREADS", threads).args(["test", "--trace"]).output();
        String::from_utf8(run.unwrap().stdout).unwrap()
    };
    let alone = output("1");
    assert!(alone.ends_with("12 passed, 12 failed\n"), "{alone}");
    assert!(["3", "16"].into_iter().all(|threads| output(threads) == alone));
}

#[test]
fn a_package_is_reported_among_others_as_it_is_alone() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.manifest("other", "");
    for (edit, options) in [("paid", ""), ("paid", " --trace"), ("payed", "")] {
        scratch.edit("supplier-invoice/tests/paid.test.yaml", "outcome: paid", &format!("outcome: {edit}"));
        for command in ["test", "sandbox"] {
            let alone = scratch.run(&format!("{command} supplier-invoice{options}")).stdout;
            let together = scratch.run(&format!("{command} supplier-invoice other{options}")).stdout;
            let report = alone.trim_end().rsplit_once('\n').unwrap().0;
            assert!(report.contains("coverage of") && together.contains(report), "{command}{options}: {together}");
        }
    }
}
