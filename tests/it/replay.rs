//! `replay`, on exports made from the journals of the examples' scenarios.

use package_sdk::check::analyse;
use package_sdk::engine::{self, Context, Input, Revision};
use package_sdk::instances::Stored;
use package_sdk::package::{Environment, Selection, Workspace};
use package_sdk::program::Program;
use package_sdk::source::Disk;
use serde_json::{Value, json};

use crate::support::{Scratch, project};

const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";

/// The supplier invoice, and its scenarios' instances as lines of an export.
struct Invoices {
    scratch: Scratch,
    lines: Vec<Value>,
    /// The stored state after each record of each line.
    states: Vec<Vec<Value>>,
}

impl Invoices {
    fn new() -> Self {
        let scratch = Scratch::with_example("supplier-invoice");
        let folder = project().join("examples/supplier-invoice");
        let selection = Selection { working_directory: folder, paths: Vec::new(), installation: None };
        let analysis = analyse(Workspace::load(&Disk, &selection, &Environment::default()));
        let checked = &analysis.packages[0];
        let program: &Program = &checked.programs["supplier-invoice"].program;
        let calendar = checked.package.own(package_sdk::model::Kind::Calendar).next().unwrap().source.spec().to_json();
        let context = Context { calendars: &checked.calendars, settings: &Value::Null, revision: Revision::Second };
        let (mut lines, mut states) = (Vec::new(), Vec::new());
        let report = scratch.run("sandbox supplier-invoice --json --journal").json();
        // An instance is named after its file, which the rows of a table share.
        for test in
            report["tests"].as_array().unwrap().iter().filter(|test| test["file"] != "tests/approvers.scenario.yaml")
        {
            let (mut journal, mut state, mut stored) = (test["instances"][0]["journal"].clone(), None, Vec::new());
            for record in journal.as_array_mut().unwrap() {
                record["calendars"] = json!({"berlin-office": 1});
                let input: Input = serde_json::from_value(record["input"].clone()).unwrap();
                state = Some(engine::step(program, state.as_ref(), &input, &context).unwrap().0);
                stored.extend(state.iter().map(|state| json!(Stored::of(program, state))));
            }
            let last = stored.last().unwrap();
            lines.push(json!({
                "format": "package-sdk.instance/v1", "id": test["file"], "definitionKey": "supplier-invoice",
                "definitionVersion": 1, "engineRevision": 2, "instanceKey": last["key"], "status": last["status"],
                "outcome": last["outcome"], "startedAt": last["startedAt"], "data": last["data"],
                "spec": program.declared(program.spec.node), "calendars": {"berlin-office@1": calendar},
                "journal": journal,
            }));
            states.push(stored);
        }
        Self { scratch, lines, states }
    }

    fn replay(&self, lines: &[Value]) -> Value {
        self.scratch.write("export.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        self.scratch.run("replay supplier-invoice --instances export.jsonl --json").json()
    }

    /// A line whose journal begins with a migration to the state after the record `cut`.
    fn resumed(&self, index: usize, cut: usize) -> Value {
        let mut line = self.lines[index].clone();
        line["id"] = format!("{index}-{cut}").into();
        let journal = line["journal"].as_array_mut().unwrap();
        journal.drain(..cut);
        journal[0]["input"] = json!({"kind": "migrate", "body": {"state": self.states[index][cut]}});
        line
    }
}

fn divergences(report: &Value) -> Vec<&Value> {
    report["instances"].as_array().unwrap().iter().filter_map(|instance| instance["divergences"].get(0)).collect()
}

#[test]
fn journals_agree_whatever_a_server_does_to_their_spelling() {
    let invoices = Invoices::new();
    let mut lines = invoices.lines.clone();
    for line in &mut lines {
        line["journal"].sort_all_objects();
        line["journal"][0]["intents"][0]["executed"] = true.into();
        line["journal"].as_array_mut().unwrap().reverse();
    }
    for lines in [&invoices.lines, &lines] {
        let report = invoices.replay(lines);
        assert_eq!((&report["ok"], &report["replayed"]), (&json!(true), &json!(lines.len())), "{report:#}");
    }
}

#[test]
fn an_instance_goes_on_from_any_of_its_stored_states() {
    let invoices = Invoices::new();
    let cuts = invoices.states.iter().enumerate().flat_map(|(index, all)| (0..all.len()).map(move |cut| (index, cut)));
    let lines: Vec<_> = cuts.map(|(index, cut)| invoices.resumed(index, cut)).collect();
    let report = invoices.replay(&lines);
    assert_eq!((&report["ok"], &report["replayed"]), (&json!(true), &json!(lines.len())), "{report:#}");
}

#[test]
fn no_value_in_a_stored_state_makes_a_replay_panic() {
    fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
        let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
        members.chain(items).for_each(|(key, inner)| pointers(inner, format!("{pointer}/{key}"), all));
        all.push(pointer);
    }
    let invoices = Invoices::new();
    let (sound, mut all, mut lines) = (invoices.resumed(0, 1), Vec::new(), Vec::new());
    pointers(&invoices.states[0][1], "/journal/0/input/body/state".to_owned(), &mut all);
    for pointer in all.iter().filter(|pointer| !pointer.contains("/event/")) {
        for value in [json!(null), json!(u32::MAX), json!("match")] {
            let mut line = sound.clone();
            (*line.pointer_mut(pointer).unwrap()) = value;
            line["id"] = lines.len().to_string().into();
            lines.push(line);
        }
    }
    let report = invoices.replay(&lines);
    assert_eq!(report["replayed"], lines.len());
    assert!(divergences(&report).iter().any(|divergence| divergence["kind"] == "input"));
}

#[test]
fn a_divergence_is_shown_at_its_element() {
    let invoices = Invoices::new();
    invoices.scratch.edit(PROCESS, "'Match invoice '", "'Check invoice '");
    assert_eq!(invoices.replay(&invoices.lines)["diverged"], invoices.lines.len());
    let run = invoices.scratch.run("replay supplier-invoice --instances export.jsonl");
    assert_eq!(run.status, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn another_value_for_the_same_field_shows_in_the_final_data() {
    let invoices = Invoices::new();
    invoices.scratch.edit(PROCESS, "transfer: step.result.transfer}", "transfer: step.result.transfer + '!'}");
    let report = invoices.replay(&invoices.lines);
    let [found] = divergences(&report)[..] else { panic!("{report:#}") };
    assert_eq!((&found["kind"], &found["replayed"]["transfer"]), (&json!("data"), &json!("T-1!")));
    let line = found["line"].as_u64().unwrap() as usize;
    assert!(invoices.scratch.read(PROCESS).lines().nth(line - 1).unwrap().contains("+ '!'"));
}

#[test]
fn stages_that_close_together_may_come_in_the_order_of_storage() {
    let scratch = Scratch::with_example("leave-request");
    let process = "leave-request/v1/leave-request/processes/leave.yaml";
    scratch.edit(process, "      entry: stage.decision.completed\n", "");
    let scenario = "leave-request/v1/leave-request/tests/booked.test.yaml";
    scratch.edit(scenario, "  - complete: {step: review, by: the-manager}\n", "");
    let run = scratch.run("sandbox leave-request/v1/leave-request --test booked --json --journal").json();
    let export = scratch.read("leave-request/instances.jsonl");
    let mut line: Value = serde_json::from_str(export.lines().find(|line| line.contains("cleo")).unwrap()).unwrap();
    line["spec"]["stages"][1].as_object_mut().unwrap().shift_remove("entry");
    line["journal"] = run["tests"][0]["instances"][0]["journal"].clone();
    for list in ["decisions", "intents"] {
        let items = line["journal"][1][list].as_array_mut().unwrap();
        let is_exit = |item: &Value| item["kind"] == "stage_exited" || item["type"] == "process.stage_exited";
        let first = items.iter().position(is_exit).unwrap();
        assert!(is_exit(&items[first + 1]));
        items.swap(first, first + 1);
    }
    scratch.write("export.jsonl", line.to_string());
    let run = scratch.run("replay leave-request/v1/leave-request --instances export.jsonl");
    assert!(run.stdout.ends_with("ok: 1 instance replayed, 0 diverged\n"), "{}", run.stdout);
}

#[test]
fn a_damaged_line_is_named() {
    let scratch = Scratch::with_example("leave-request");
    let export = scratch.read("leave-request/instances.jsonl");
    let first = export.lines().next().unwrap();
    for (damaged, why) in [
        (&first.as_bytes()[..first.len() / 2], "cut short"),
        (first.as_bytes(), "on line 1 too"),
        (first.replace("instance/v1", "instance/v2").as_bytes(), "package-sdk.instance/v2"),
        (b"\xff", "UTF-8"),
    ] {
        scratch.write("export.jsonl", [first.as_bytes(), b"\n\n", damaged, b"\n{"].concat());
        for command in ["replay", "plan --against leave-request/v1"] {
            let run = scratch.run(&format!("{command} leave-request/v2/leave-request --instances export.jsonl --json"));
            let report = run.json();
            let problem =
                report["problems"].as_array().unwrap().iter().find(|it| it["code"] == "invalid_export").unwrap();
            let message = problem["message"].as_str().unwrap();
            assert!(run.status == 1 && message.contains("line 3: ") && message.contains(why), "{message}");
        }
    }
}
