//! Instances out of scenarios with `--export-instances`, and into them with `given.fromInstance`.

use serde_json::{Value, json};

use crate::support::{Scratch, copy_folder, keys, project};

fn export(scratch: &Scratch, packages: &str) -> Vec<Value> {
    let run = scratch.run(&format!("sandbox {packages} --export-instances export.jsonl"));
    assert_eq!(run.status, 0, "{}", run.stdout);
    scratch.read("export.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A package `folder` with the process `p`, whose child `c` waits for a task.
fn family(scratch: &Scratch, folder: &str, steps: &str) {
    let object = |kind: &str, key: &str, spec: &str| {
        let text = format!("{{apiVersion: taimen.ai/v1, kind: {kind}, key: {key}, spec: {{{spec}}}}}");
        scratch.write(&format!("{folder}/{key}.yaml"), text);
    };
    for part in ["agents", "task-types"] {
        copy_folder(&project().join("examples/leave-request/v1/leave-request").join(part), &scratch.path(folder));
    }
    scratch.manifest(folder, "");
    object("Role", "clerk", "name: Clerk");
    let hours = "workingHours: {intervals: [{from: '09:00', to: '17:30'}], weekdays: {'5': [{from: '09:00', to: '12:00'}]}, shortDayReduction: PT1H}";
    let year = "{year: 2026, holidays: ['2026-01-06'], shortDays: ['2026-01-05'], workdays: ['2026-01-10']}";
    object("Calendar", "office", &format!("displayName: A, timezone: Europe/Lisbon, {hours}, years: [{year}]"));
    for (key, steps) in [("p", steps), ("c", "{id: sign, human: {taskType: leave-task, assign: [{role: clerk}]}}")] {
        let head =
            "displayName: A, version: 1, identity: {agent: leave-flow}, owner: [{role: clerk}], calendar: office";
        let start = format!("data: {{type: object}}, start: {{on: {{observation: {key}.asked}}, key: event.id}}");
        object(
            "Process",
            key,
            &format!(
                "{head}, {start}, stages: [{{id: main, steps: [{steps}, {{id: end, complete: {{outcome: done}}}}]}}]"
            ),
        );
    }
}

fn go_on(scratch: &Scratch, package: &str, line: &Value, given: &str, rest: &str) -> String {
    let (process, id) = (&line["definitionKey"], &line["id"]);
    let scenario = format!("{{process: {process}, name: on, given: {{fromInstance: {id}, {given}}}, {rest}}}");
    scratch.write(&format!("{package}/tests/on.scenario.yaml"), scenario);
    scratch.run(&format!("test {package} --instances export.jsonl --test on")).stdout
}

#[track_caller]
fn assert_passes(output: String) {
    assert!(output.ends_with("ok: 1 passed, 0 failed\n"), "{output}");
}

#[test]
fn the_export_of_the_example_is_that_of_its_scenarios() {
    let scratch = Scratch::with_example("leave-request");
    export(&scratch, "leave-request/v1/leave-request");
    let plan = |export: &str| {
        let arguments = format!("plan v2/leave-request --against v1 --now 2026-03-05T12:00:00Z --instances {export}");
        scratch.run_in("leave-request", &arguments).stdout
    };
    assert_eq!(plan("../export.jsonl"), plan("instances.jsonl"));
}

#[test]
fn calendars_that_a_scenario_publishes_are_exported_with_it() {
    let scratch = Scratch::new();
    family(&scratch, "a", "{id: do, human: {taskType: leave-task, assign: [{role: clerk}], due: {workhours: 40}}}");
    let steps = "{publishCalendar: {key: office, years: [{year: 2026, provisional: true, holidays: ['2026-01-07']}]}}, {advance: P30D}";
    scratch
        .write("a/tests/a.scenario.yaml", format!("{{process: p, name: a, given: {{data: {{}}}}, steps: [{steps}]}}"));
    let lines = export(&scratch, "a");
    assert_eq!(keys(&lines[0]["calendars"]), "office@1 office@2");
    assert!(scratch.run("replay a --instances export.jsonl").stdout.ends_with("ok: 1 instance replayed, 0 diverged\n"));
}

#[test]
fn settings_are_exported_and_an_instance_goes_on_with_its_last() {
    let scratch = Scratch::new();
    family(&scratch, "a", "{id: nap, wait: PT1H}, {id: early, when: settings.hurry, complete: {outcome: hurried}}");
    scratch.manifest("a", "defaultLocale: en, locales: [en], settings: {schema: {type: object, properties: {hurry: {type: boolean, default: false}}}}");
    scratch.write("a/i18n/en.yaml", "{a.title: A, a.settings.hurry: Hurry}");
    scratch.write(
        "a/tests/a.test.yaml",
        "{process: p, name: a, given: {data: {}, settings: {hurry: true}}, steps: [{advance: PT1M}]}",
    );
    let line = &export(&scratch, "a")[0];
    assert_eq!(line["settings"], json!({"1@1": {"hurry": true}}));
    assert_passes(go_on(&scratch, "a", line, "", "steps: [{advance: PT1H}, {expect: {outcome: hurried}}]"));
    assert_passes(go_on(&scratch, "a", line, "settings: {}", "steps: [{advance: PT1H}, {expect: {outcome: done}}]"));
}

#[test]
fn ids_differ_between_packages_and_a_failed_check_writes_nothing() {
    let scratch = Scratch::new();
    for package in ["a", "b"] {
        family(&scratch, package, "{id: nap, wait: PT1H}");
        scratch.write(
            &format!("{package}/tests/a.test.yaml"),
            "{process: p, name: a, given: {data: {}}, steps: [{advance: PT1M}]}",
        );
    }
    let lines = export(&scratch, "a b");
    assert_ne!(lines[0]["id"], lines[1]["id"]);
    scratch.write("a/p.yaml", "{");
    assert_eq!(scratch.run("test a --export-instances export.jsonl").status, 1);
    assert_eq!(scratch.read("export.jsonl").lines().count(), 2);
}

#[test]
fn an_instance_goes_on_through_the_migration_or_says_why_not() {
    let (scratch, new) = (Scratch::with_example("leave-request"), "leave-request/v2/leave-request");
    let lines = export(&scratch, "leave-request/v1/leave-request");
    let booking = lines.iter().find(|line| line["instanceKey"] == "ben").unwrap();
    let steps = "steps: [{expect: {tasks: [{step: record, status: open}]}}, {complete: {step: record}}, {expect: {status: completed}}]";
    assert_passes(go_on(&scratch, new, booking, "", steps));

    let reviewed = lines.iter().find(|line| line["instanceKey"] == "ada").unwrap();
    let late = "steps: [{expect: {sla: {review: breached}, tasks: [{step: review, due: '2026-03-04T09:00:00Z'}]}}]";
    assert_passes(go_on(&scratch, new, reviewed, "clock: '2026-03-05T12:00:00Z'", late));

    let refusal = |line: &Value, why: &str| {
        let output = go_on(&scratch, new, line, "", steps);
        assert!(output.contains(why) && output.ends_with("failed: 0 passed, 1 failed\n"), "{output}");
    };
    refusal(lines.iter().find(|line| line["status"] == "completed").unwrap(), "it is closed");
    refusal(
        &json!({"definitionKey": "leave", "id": "11111111-2222-4333-8444-555555555555"}),
        "has no instance with the id",
    );
    assert!(scratch.run(&format!("test {new}")).stdout.contains("pass one as `--instances FILE`"));
    let process = format!("{new}/processes/leave.yaml");
    scratch.edit(&process, "      map: {book: record}\n", "");
    refusal(booking, "no counterpart of `book`");
    scratch.edit(&process, "policy: migrate", "policy: pin");
    refusal(booking, "would never run version 2");
    scratch.write("export.jsonl", "{");
    assert!(go_on(&scratch, new, booking, "", steps).contains("line 1: it is cut short"));
}

#[test]
fn a_vote_goes_on_among_those_who_have_not_voted() {
    let people = "principals: {clerk: [c]}";
    let vote = |by: &str| format!("{{approve: {{step: vote, by: {by}, decision: approve}}}}");
    let [a, b] = ["aaaaaaaa-2222-4333-8444-555555555555", "bbbbbbbb-2222-4333-8444-555555555555"];
    for (mode, first, pending, rest) in
        [("parallel", "c", format!("{a}, {b}"), [b, a]), ("sequential", a, b.to_owned(), [b, "c"])]
    {
        let scratch = Scratch::new();
        let approvers = format!("[{{principal: {a}}}, {{principal: {b}}}, {{role: clerk}}]");
        family(&scratch, "a", &format!("{{id: vote, approve: {{approvers: {approvers}, quorum: all, mode: {mode}}}}}"));
        scratch.write(
            "a/tests/a.test.yaml",
            format!("{{process: p, name: a, given: {{data: {{}}, {people}}}, steps: [{}]}}", vote(first)),
        );
        let waiting = format!("{{expect: {{approvals: {{vote: [{pending}]}}}}}}");
        let steps = format!("steps: [{waiting}, {}, {{expect: {{outcome: done}}}}]", rest.map(vote).join(", "));
        assert_passes(go_on(&scratch, "a", &export(&scratch, "a")[0], people, &steps));
    }
}

#[test]
fn a_child_comes_along_with_its_parent() {
    let scratch = Scratch::new();
    family(&scratch, "a", "{id: ask, call: {process: c}}");
    scratch.write("a/tests/a.test.yaml", "{process: p, name: a, given: {data: {}}, steps: [{advance: PT1M}]}");
    let steps = "steps: [{complete: {step: sign}}, {expect: {outcome: done}}]";
    assert_passes(go_on(&scratch, "a", &export(&scratch, "a")[0], "", steps));
}

#[test]
fn an_open_call_is_put_to_the_mocks() {
    let (scratch, package) = (Scratch::with_example("supplier-invoice"), "supplier-invoice");
    let paid = "supplier-invoice/tests/paid.test.yaml";
    let text = scratch.read(paid);
    let (head, steps) =
        (&text[..text.find("mocks:").unwrap()], &text[text.find("steps:").unwrap()..text.find("  - approve").unwrap()]);
    scratch.write(paid, [head, steps].concat());
    scratch.run(&format!("test {package} --test paid --export-instances export.jsonl"));
    let line = serde_json::from_str(&scratch.read("export.jsonl")).unwrap();
    let reserve = "budget.reserve@1: [{when: input.amount > 800.0, output: {reservation: R-9}}]";
    let mocks = format!("mocks: {{skills: {{{reserve}, bank.transfer@1: [{{output: {{transfer: T-9}}}}]}}}}");
    let steps =
        "steps: [{approve: {step: sign-off, by: second-clerk, decision: approve}}, {expect: {data: {transfer: T-9}}}]";
    let people = "principals: {payables-clerk: [second-clerk]}";
    assert_passes(go_on(&scratch, package, &line, people, &format!("{mocks}, {steps}")));
}
