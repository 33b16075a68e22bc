//! `plan`, on the two versions of the leave request.

use serde_json::{Value, json};

use crate::support::{Finished, Scratch, package_sdk};

const OLD: &str = "leave-request/v1/leave-request/processes/leave.yaml";
const NEW: &str = "leave-request/v2/leave-request/processes/leave.yaml";
const EXPORT: &str = " --instances instances.jsonl --now 2026-03-05T12:00:00Z";

fn plan(scratch: &Scratch, more: &str) -> Finished {
    scratch.run_in("leave-request", &format!("plan v2/leave-request --against v1{more}"))
}

/// The problems with this code.
fn problems<'a>(report: &'a Value, code: &str) -> Vec<&'a Value> {
    report["problems"].as_array().unwrap().iter().filter(|problem| problem["code"] == code).collect()
}

/// Each refused position, as "<kind> <element> <code>".
fn refused(report: &Value) -> Vec<String> {
    let refused = report["positions"].as_array().unwrap().iter().filter(|position| !position["blocked"].is_null());
    refused.map(|it| format!("{} {} {}", it["kind"], it["element"], it["blocked"]["code"]).replace('"', "")).collect()
}

#[test]
fn the_example_migrates_its_instances() {
    let scratch = Scratch::with_example("leave-request");
    let run = plan(&scratch, EXPORT);
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.stdout);
    let replay = scratch.run_in("leave-request", "replay v1/leave-request --instances instances.jsonl");
    assert!(replay.stdout.ends_with("ok: 3 instances replayed, 0 diverged\n"), "{}", replay.stdout);
}

#[test]
fn a_forgotten_map_is_proposed_without_instances_and_refused_with_them() {
    let scratch = Scratch::with_example("leave-request");
    scratch.edit(NEW, "      map: {book: record}\n", "");
    let report = plan(&scratch, " --json").json();
    assert_eq!((&report["ok"], refused(&report)), (&json!(true), vec!["step book migration_required".to_owned()]));
    assert!(problems(&report, "migration_unsafe")[0]["hint"].as_str().unwrap().contains("`book: record`"));

    let run = plan(&scratch, &format!("{EXPORT} --json"));
    let process = &run.json()["processes"][0];
    assert_eq!((run.status, &process["deadlinesTotal"]), (1, &json!(0)));
    assert_eq!(process["instances"][0]["blocked"][0]["elements"], json!(["book"]));
}

#[test]
fn every_kind_of_position_is_judged() {
    let scratch = Scratch::with_example("supplier-invoice");
    let process = "supplier-invoice/processes/supplier-invoice.yaml";
    let timer = "  timers: [{id: nudge, at: {at: \"instance.startedAt + duration('48h')\"}, do: [{id: pause, wait: PT1H}]}]\n  stages:\n";
    scratch.edit(process, "  stages:\n", timer);
    scratch.git("init -q");
    scratch.git("add .");
    scratch.git("commit -qm first");
    scratch.edit(process, "version: 1\n", "version: 2\n  migrations: [{from: 1, to: 2, policy: migrate}]\n");
    scratch.edit(process, "{at: \"instance.startedAt + duration('48h')\"}", "P2D");
    scratch.edit(process, "{id: pause, wait: PT1H}", "{id: rest, do: [{id: pause, wait: PT1H}]}");
    scratch.edit(process, "id: reserve", "id: hold").edit(process, "id: pay\n", "id: settle\n");
    let report = scratch.run("plan supplier-invoice --against HEAD --json").json();
    assert_eq!(
        refused(&report),
        [
            "timer nudge expression_gone",
            "step pause element_moved",
            "step reserve migration_required",
            "compensation reserve migration_required",
            "step release migration_required",
            "step pay migration_required",
            "step transfer migration_required",
        ]
    );
    assert_eq!(problems(&report, "migration_unsafe").len(), 4);
}

#[test]
fn a_step_that_changes_its_kind_is_an_error_and_instances_are_still_judged() {
    let scratch = Scratch::with_example("leave-request");
    let human = "human:\n            taskType: leave-task\n            assign: [{role: manager}]";
    scratch.edit(NEW, human, "approve:\n            quorum: any\n            approvers: [{role: manager}]");
    let report = plan(&scratch, &format!("{EXPORT} --json")).json();
    assert_eq!(problems(&report, "element_kind_changed")[0]["path"], "/spec/stages/0/steps/0/id");
    assert_eq!(report["processes"][0]["instances"][0]["blocked"][0]["elements"], json!(["review"]));
}

#[test]
fn a_write_inserted_in_an_earlier_stage_is_missed_only_by_those_past_it() {
    let scratch = Scratch::with_example("leave-request");
    scratch.edit(NEW, "minimum: 1}\n", "minimum: 1}\n      paid: {type: boolean}\n");
    scratch.edit(NEW, "due: P2D\n", "due: P2D\n        - {id: classify, set: {paid: data.days < 20}}\n");
    scratch.edit(
        NEW,
        "        - id: close\n",
        "        - {id: linger, when: data.paid, wait: PT1H}\n        - id: close\n",
    );
    let report = plan(&scratch, " --json").json();
    let [warning] = problems(&report, "migration_skips_write")[..] else { panic!("{report:#}") };
    assert!(warning["message"].as_str().unwrap().contains("waits at `book`, but"), "{warning}");
    assert!(problems(&report, "data_schema_narrowed").is_empty());

    // A new stage opens for migrated instances too, even if the one that they are in now waits for it.
    scratch.edit(NEW, "        - {id: classify", "    - id: rating\n      steps:\n        - {id: classify");
    scratch.edit(NEW, "stage.decision.completed", "stage.decision.completed && stage.rating.completed");
    let report = plan(&scratch, " --json").json();
    assert!(report["ok"] == true && problems(&report, "migration_skips_write").is_empty(), "{report:#}");
}

#[test]
fn a_schema_is_reported_only_if_it_narrows() {
    for (schema, warnings) in [("minimum: 0}", 0), ("exclusiveMinimum: 0}", 0), ("minimum: 2}", 1), ("maximum: 30}", 1)]
    {
        let scratch = Scratch::with_example("leave-request");
        scratch.edit(NEW, "minimum: 1}", schema);
        assert_eq!(problems(&plan(&scratch, " --json").json(), "data_schema_narrowed").len(), warnings, "{schema}");
    }
}

#[test]
fn a_revision_is_read_without_touching_the_repository() {
    let scratch = Scratch::with_example("leave-request");
    scratch.git("init -q");
    scratch.git("add .");
    scratch.git("commit -qm first");
    scratch.write(OLD, scratch.read(NEW)).manifest("fresh", "");
    scratch.write("fresh/calendars/a.yaml", "{apiVersion: taimen.ai/v1, kind: Calendar, key: a, spec: {displayName: A, timezone: UTC, years: [{year: 2026}]}}");
    let index = std::fs::read(scratch.path(".git/index")).unwrap();
    let report = scratch.run("plan leave-request/v1/leave-request fresh --against HEAD --json").json();
    let actions =
        |plan: &Value| plan["changes"].as_array().unwrap().iter().map(|it| it["action"].clone()).collect::<Value>();
    assert_eq!(actions(&report[0]), json!(["unchanged", "unchanged", "update"]));
    assert_eq!(actions(&report[1]), json!(["create"]));
    assert_eq!((std::fs::read(scratch.path(".git/index")).unwrap(), scratch.read(OLD)), (index, scratch.read(NEW)));

    for revision in ["mian", "--all"] {
        let run = scratch.run(&format!("plan fresh --against={revision}"));
        assert!(run.status == 1 && run.stdout.contains("has no such revision"), "{}", run.stdout);
    }
    let output =
        package_sdk(&scratch.path("fresh")).env("PATH", "").args(["plan", "--against", "HEAD"]).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("`git` is not installed"));
}

#[test]
fn a_huge_file_at_the_revision_is_refused_unread() {
    let scratch = Scratch::new();
    scratch.manifest("shop", "").write("shop/roles/huge.yaml", "#".repeat(17 << 20));
    for command in ["init -q", "add .", "commit -qm first"] {
        scratch.git(command);
    }
    std::fs::remove_file(scratch.path("shop/roles/huge.yaml")).unwrap();
    let run = scratch.run("plan shop --against HEAD");
    assert!(run.stdout.contains("larger than 16 MiB"), "{}", run.stdout);
}

#[test]
fn an_authors_text_stays_text_in_markdown() {
    let scratch = Scratch::with_example("leave-request");
    scratch.edit(NEW, "displayName: Request leave", r#"displayName: "x\n```\n@everyone <b>""#);
    let output = plan(&scratch, " --format markdown").stdout;
    let parts: Vec<_> = output.split("\n````").collect();
    assert!(parts.len() == 3 && parts[1].contains("@everyone") && !parts[1].contains("\n```"), "{output}");
}

#[test]
fn a_long_plan_is_cut_to_fit_a_comment_and_says_so() {
    let scratch = Scratch::with_example("leave-request");
    let short = plan(&scratch, " --format markdown").stdout;
    let fields = (0..1500).map(|n| format!("      поле{n}: {{type: string, description: {}}}\n", "😀".repeat(30)));
    scratch.edit(NEW, "minimum: 1}\n", &format!("minimum: 1}}\n{}", fields.collect::<String>()));
    scratch.edit(NEW, "  version: 2\n", &format!("  version: 2\n  ? '{}'\n  : 1\n", "`".repeat(3000)));
    let long = plan(&scratch, " --format markdown").stdout;
    assert!((50_000..=65_536).contains(&long.encode_utf16().count()), "{}", long.encode_utf16().count());
    let note = long.lines().last().unwrap();
    assert!(note.starts_with("**Left out to fit a comment:** ") && note.contains(" rows, the end of "), "{note}");
    assert!(long.contains("error[") && long.contains("Applied without comparing") && !short.contains("Left out"));
}
