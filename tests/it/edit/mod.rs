//! `edit`, through the binary.

mod rename;
mod styles;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Scratch, keys, package_sdk};

const PROCESS: &str = "supplier-invoice/processes/supplier-invoice.yaml";

/// Every file below the folder, with its bytes.
pub fn files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(scratch.path("")).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
}

/// Runs `edit --json`. A `|` parts the arguments from the last one, which may have spaces.
fn edit(scratch: &Scratch, arguments: &str) -> Value {
    let (words, last) = arguments.split_once(" | ").map_or((arguments, None), |(words, last)| (words, Some(last)));
    let output =
        package_sdk(&scratch.path("")).args(["edit", "--json"]).args(words.split(' ')).args(last).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(stdout.lines().count(), 1, "{arguments}: {stdout}{}", String::from_utf8_lossy(&output.stderr));
    let result: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(result["ok"] == false)));
    result
}

/// The lines that went and came.
fn changed(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    changes.map(|change| format!("{}{change}", change.tag())).collect()
}

#[test]
fn each_operation_changes_only_its_lines() {
    let (scratch, mut log) = (Scratch::with_example("supplier-invoice"), String::new());
    scratch.write("step.yaml", "\u{feff}---\r\n# Why it waits.\r\nid: pause\r\nwait: PT1H  # an hour\r\n");
    for (operation, arguments) in [
        ("add-step", "--in payment --before close-paid --step | {id: note, set: {remark: \"'paid'\"}}"),
        ("add-step", "--in payment --after note --step @step.yaml"),
        ("add-step", "--in payment --block discretionary --step | id: nudge\nwait: PT1M"),
        ("add-step", "--in payment --before nudge --step | {id: peek, wait: PT1M}"),
        ("add-step", "--in note --block onCompensate --step | {id: unnote, wait: PT1M}"),
        ("add-stage", "--after matching --stage | id: audit\nsteps:\n  - {id: look, wait: P1D}"),
        ("add-decision-row", "--table approver --index 0 --row | {when: {currency: CHF}, then: {role: cfo}}"),
        ("add-rule", "--on-event | on: {observation: invoice.seen}\ndo: [{id: seen, wait: PT1M}]"),
        ("add-step", "--in audit --step | id: ask\nhuman: {taskType: task, assign: [{role: cfo}]}"),
        ("add-form-field", "--step ask --name sum --required --schema | {type: number}"),
        ("add-form-field", "--step ask --name why --required --label Причина --schema | type: string"),
        ("set", "--path spec.stages[audit].exit --value | data.amount > 1"),
        ("set", "--path spec.stages[1].steps[ask].human.title --string --value | 'a, b: ' + data.number"),
        ("set", "--path spec.stages[audit].steps[note2] --value 1"),
        ("set", "--path spec.start.set['a.b'] --string --value true"),
        ("set", "--path spec.owner --value | - role: cfo\n- role: controller"),
    ] {
        let before = scratch.read(PROCESS);
        let result = edit(&scratch, &format!("{operation} --file {PROCESS} {arguments}"));
        log += &format!("# {operation} {arguments:?}\n{result}\n{}\n", changed(&before, &scratch.read(PROCESS)));
    }
    insta::assert_snapshot!(log);
}

#[test]
fn each_refusal_has_its_code_and_writes_nothing() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.write("broken.yaml", "a: [").write(
        "supplier-invoice/roles/auditor.yaml",
        "# reserved\n{apiVersion: taimen.ai/v1, kind: Role, key: other, spec: {name: A}}",
    );
    scratch.write("alias.yaml", "a: &a {b: 1}\nc: *a\n");
    let before = files(&scratch);
    for (code, arguments) in [
        ("file_not_found", "set --file none.yaml --path a --value 1"),
        ("file_not_found", "rename --package none --from a --to b"),
        ("file_not_found", "add-stage --file P --stage @none.yaml"),
        ("yaml_invalid", "set --file broken.yaml --path a --value 1"),
        ("fragment_invalid", "add-stage --file P --stage {id:"),
        ("fragment_invalid", "add-step --file P --in payment --step text"),
        ("not_a_process", "add-stage --file supplier-invoice/package.yaml --stage | {id: a}"),
        ("element_not_found", "add-step --file P --in nowhere --step | {id: a, wait: P1D}"),
        ("element_not_found", "add-step --file P --in payment --after sign-off --step | {id: a, wait: P1D}"),
        ("element_not_found", "rename --file P --from nothing --to a"),
        ("element_id_invalid", "add-step --file P --in payment --step | {id: Big, wait: P1D}"),
        ("element_id_invalid", "rename --file P --from sign-off --to sign_off"),
        ("element_id_taken", "rename --file P --from sign-off --to payment"),
        ("element_id_taken", "add-stage --file P --stage | {id: a, steps: [{id: sign-off, wait: P1D}]}"),
        ("arguments_conflict", "add-stage --file P --after matching --before payment --stage | {id: a}"),
        ("arguments_conflict", "add-rule --file P --table approver"),
        ("arguments_conflict", "rename --file P --package supplier-invoice --from a --to b"),
        ("block_invalid", "add-step --file P --in payment --block do --step | {id: a, wait: P1D}"),
        ("block_not_found", "add-step --file P --in sign-off --step | {id: a, wait: P1D}"),
        ("decision_not_found", "add-decision-row --file P --table none --row {}"),
        ("decision_column_unknown", "add-rule --file P --table approver --row | {when: {amuont: 1}, then: {}}"),
        ("index_out_of_range", "add-rule --file P --index -1 --on-event {}"),
        ("index_out_of_range", "add-decision-row --file P --table approver --index 99 --row {}"),
        ("not_a_human_step", "add-form-field --file P --step sign-off --name a --schema {}"),
        ("field_name_invalid", "add-form-field --file P --step match --name a-b --schema {}"),
        ("path_invalid", "set --file P --path spec..a --value 1"),
        ("path_invalid", "set --file P --path spec.version.a --value 1"),
        ("path_invalid", "set --file P --path spec.stages[9].exit --value 1"),
        ("path_invalid", "set --file P --path spec.data.properties.a --value {}"),
        ("kind_unknown", "rename --package supplier-invoice --kind Thing --from a --to b"),
        ("object_not_found", "rename --package supplier-invoice --from cfo --to b"),
        ("schema_violation", "set --file P --path spec.version --value one"),
        ("schema_violation", "add-step --file P --in payment --step | {id: a, wiat: P1D}"),
        ("schema_violation", "set --file supplier-invoice/tests/paid.test.yaml --path stepz --value 1"),
        ("schema_violation", "rename --package supplier-invoice --kind Skill --from bank.transfer --to ../b"),
        ("object_exists", "rename --package supplier-invoice --kind Role --from cfo --to controller"),
        ("file_exists", "rename --package supplier-invoice --kind Role --from cfo --to auditor"),
        ("edit_unsafe", "set --file alias.yaml --path c.b --value 2"),
        ("edit_unsafe", "set --file alias.yaml --path a.b --value 2"),
    ] {
        let result = edit(&scratch, &arguments.replace(" P ", &format!(" {PROCESS} ")));
        assert_eq!(
            (keys(&result).as_str(), &result["error"]["code"]),
            ("ok error", &json!(code)),
            "{arguments}: {result}"
        );
    }
    assert!(files(&scratch) == before);
    let add = format!("add-form-field --file {PROCESS} --step match --name extra --schema {{}}");
    assert_eq!(
        (&edit(&scratch, &add)["ok"], &edit(&scratch, &add)["error"]["code"]),
        (&json!(true), &json!("field_taken"))
    );
}

#[test]
fn set_keeps_what_stands_around_the_value() {
    let scratch = Scratch::new();
    for (before, arguments, after) in [
        ("a:   'x'  # why\n", "a --value | it's", "a:   'it''s'  # why\n"),
        ("a: \"x\"\n", "a --value 5", "a: 5\n"),
        ("a: {b: 1, c: 2}\n", "a --value | {c: 2, b: 1}", "a: {c: 2, b: 1}\n"),
        ("a: {b: 1,\n  }\n", "c --value 2", "a: {b: 1,\n  }\nc: 2\n"),
        ("a: x\n", "a --string --value 1e3", "a: \"1e3\"\n"),
        ("a: {b: 1}\n", "a.c --value | ${X}, y", "a: {b: 1, c: \"${X}, y\"}\n"),
        ("a:\nb: 1", "a.c.d --value 1", "a:\n  c:\n    d: 1\nb: 1"),
        ("a: {}  # none\n", "a.c --value 1", "a:  # none\n  c: 1\n"),
        ("a:  # why\n- 1\n- 2\nb: 1\n", "a --value 3", "a: 3  # why\nb: 1\n"),
        ("a: 1 # why\n", "a --value | |\n  two\n  lines", "a: \"two\\nlines\\n\" # why\n"),
        ("a: 1\n", "a --value | |\n  two\n  lines", "a: |\n  two\n  lines\n"),
        ("a: |+\n  x\n\n", "b --value 1", "a: |+\n  x\n\nb: 1\n"),
        ("a: &a [1]\nb: *a\n", "b --value 2", "a: &a [1]\nb: 2\n"),
        ("a: &a {x: 1}\nb:\n    <<: *a\n", "b.x --value 2", "a: &a {x: 1}\nb:\n    <<: *a\n    x: 2\n"),
        ("a: {\n  b: 1  # one\n  }\n", "a.c --value 2", "a: {\n  b: 1,  # one\n  c: 2\n  }\n"),
        ("ключ: [я, ты]\n", "ключ[1] --value мы", "ключ: [я, мы]\n"),
    ] {
        let result = edit(scratch.write("a.yaml", before), &format!("set --file a.yaml --path {arguments}"));
        assert_eq!(scratch.read("a.yaml"), after, "{result}");
    }
    let result = edit(scratch.write("a.json", "{\"a\": {\"b\": 1}}"), "set --file a.json --path a.c --value x");
    assert_eq!(scratch.read("a.json"), "{\"a\": {\"b\": 1, \"c\": \"x\"}}", "{result}");
}
