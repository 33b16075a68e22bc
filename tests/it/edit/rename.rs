//! `edit rename`, for elements and for objects.

use std::fs;

use serde_json::json;

use super::{PROCESS, changed, edit, files};
use crate::support::{Scratch, copy_folder, keys};

const LAYOUT: &str = "supplier-invoice/.layout/supplier-invoice.json";

/// An example, with a copy under `published`.
fn published(name: &str) -> Scratch {
    let scratch = Scratch::with_example(name);
    copy_folder(&scratch.path(name), &scratch.path(&format!("published/{name}")));
    scratch
}

/// The package passes its scenarios with no warning, and the plan has no problem but those `allowed`.
fn assert_accepted(scratch: &Scratch, name: &str, allowed: &str) {
    assert_eq!(scratch.codes(&format!("check {name}")), [""; 0]);
    let run = scratch.run(&format!("test {name}"));
    assert_eq!(run.status, 0, "{}", run.stdout);
    let plan = scratch.run(&format!("plan {name} --against published/{name} --json")).json();
    assert!(
        plan["ok"] == true && plan["problems"].as_array().unwrap().iter().all(|it| it["code"] == allowed),
        "{}",
        plan["problems"]
    );
}

#[test]
fn an_element_is_renamed_everywhere_and_its_instances_migrate() {
    let scratch = published("supplier-invoice");
    scratch.write(
        LAYOUT,
        "\u{feff}{\r\n\t\"nodes\": {\"sign-off\": {\"x\": 1.50}, \"vote\": {}},\r\n\t\"note\": \"sign-off\"}",
    );
    let before = scratch.read(PROCESS);
    let result = edit(&scratch, &format!("rename --file {PROCESS} --from sign-off --to vote"));
    assert_eq!(keys(&result), "ok renamed references version migration tests layout files");
    assert_eq!((&result["migration"], &result["layout"]), (&json!("1→2"), &json!(true)));
    assert!(result["tests"].as_array().unwrap().contains(&json!("supplier-invoice/tests/approvers.scenario.yaml")));
    assert_eq!(
        scratch.read(LAYOUT),
        "\u{feff}{\r\n\t\"nodes\": {\"vote\": {\"x\": 1.50}, \"sign-off\": {}},\r\n\t\"note\": \"sign-off\"}"
    );

    // While the version is open, its migration is extended and redirected.
    edit(&scratch, &format!("rename --file {PROCESS} --from vote --to ballot"));
    edit(&scratch, &format!("rename --file {PROCESS} --from matching --to first-look"));
    assert_accepted(&scratch, "supplier-invoice", "");
    edit(&scratch, &format!("rename --file {PROCESS} --from ballot --to poll --published"));
    insta::assert_snapshot!(changed(&before, &scratch.read(PROCESS)));
}

#[test]
fn a_rename_and_its_reverse_leave_every_byte() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.write("supplier-invoice/tests/table.scenario.yaml", "process: supplier-invoice\nname: a\nopening: matched\nexamples: [{at: sign-off}]\nsteps: [{advance: 'until:<at>'}]");
    let before = files(&scratch);
    for (id, is_in_table) in [("sign-off", true), ("matching", false), ("approver", false)] {
        let result = edit(&scratch, &format!("rename --file {PROCESS} --from {id} --to other-name --no-migration"));
        assert_eq!(keys(&result), "ok renamed references tests layout files", "{result}");
        assert_eq!(scratch.read("supplier-invoice/tests/table.scenario.yaml").contains("other-name"), is_in_table);
        edit(&scratch, &format!("rename --file {PROCESS} --from other-name --to {id} --no-migration"));
        assert!(files(&scratch) == before, "{id}");
    }
}

#[test]
fn invariants_follow_a_rename() {
    let (scratch, file) = (Scratch::with_example("supplier-invoice"), "supplier-invoice/tests/invariants.yaml");
    let text = |process, stage| {
        format!(
            "format: package-sdk.invariants/v1\ninvariants:\n- process: {process}\n  name: a\n  always: data.amount > 0.0 || stage{stage}.active\n"
        )
    };
    scratch.write(file, text("supplier-invoice", ".payment"));
    edit(&scratch, &format!("rename --file {PROCESS} --from payment --to pay-out"));
    edit(&scratch, "rename --package supplier-invoice --from supplier-invoice --to bill");
    assert_eq!(scratch.read(file), text("bill", "['pay-out']"));
}

#[test]
fn a_process_outside_any_package_is_renamed_too() {
    let scratch = Scratch::with_example("leave-request");
    scratch.write("alone/p.yml", scratch.read("leave-request/v1/leave-request/processes/leave.yaml"));
    let result = edit(&scratch, "rename --file alone/p.yml --from decision --to choice");
    assert_eq!((&result["references"], &result["files"]), (&json!(2), &json!(["alone/p.yml"])), "{result}");
    assert!(!scratch.path("alone/package.yaml").exists());
}

#[test]
fn a_renamed_process_takes_its_file_its_layout_and_its_instances_along() {
    let scratch = published("supplier-invoice");
    let before = files(scratch.write(LAYOUT, "{}"));
    let dry = scratch.run("edit rename --package supplier-invoice --from supplier-invoice --to bill --dry-run");
    assert!(files(&scratch) == before);

    let result = edit(&scratch, "rename --package supplier-invoice --from supplier-invoice --to bill");
    assert_eq!(keys(&result), "ok renamed file renames tests layout versions files changed");
    assert_eq!((&result["file"], &result["renames"]), (&json!("supplier-invoice/processes/bill.yaml"), &json!(1)));
    assert!(scratch.path("supplier-invoice/.layout/bill.json").exists() && !scratch.path(LAYOUT).exists());
    assert_accepted(&scratch, "supplier-invoice", "");

    // The diff of the dry run is that same change.
    let after = files(&scratch);
    let mut git = assert_cmd::Command::new("git");
    git.current_dir(scratch.path("")).args(["apply", "--reverse"]).write_stdin(dry.stdout).assert().success();
    assert!(files(&scratch) == before && after != before);

    for (old, new) in [("supplier-invoice", "bill"), ("bill", "invoice")] {
        assert_eq!(edit(&scratch, &format!("rename --package supplier-invoice --from {old} --to {new}"))["renames"], 1);
    }
    assert!(
        scratch
            .read("supplier-invoice/package.yaml")
            .ends_with("{kind: Process, from: supplier-invoice, to: invoice}\n")
    );
    assert_accepted(&scratch, "supplier-invoice", "");
}

#[test]
fn every_reference_follows_an_object() {
    for (name, objects) in [
        (
            "supplier-invoice",
            "Calendar/berlin-office Skill/bank.transfer TaskType/invoice-match Agent/invoice-flow Role/cfo",
        ),
        (
            "code-review",
            "Role/maintainer Skill/branch.merge ArtifactType/pushed-commit TaskType/code-change rule/feature-requested",
        ),
    ] {
        let scratch = published(name);
        for (kind, key) in objects.split(' ').filter_map(|object| object.split_once('/')) {
            let result = edit(&scratch, &format!("rename --package {name} --kind {kind} --from {key} --to new-{key}"));
            assert!(result["ok"] == true && !result["notes"].to_string().contains("no longer"), "{result}");
        }
        assert_accepted(&scratch, name, "rename_not_planned");
    }
}

#[test]
fn what_cannot_be_followed_is_pointed_out() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.manifest("other", "requires: [supplier-invoice]").write("other/tests/note.yaml", "role: cfo");
    scratch.edit(
        PROCESS,
        "'role:' + data.approverRole",
        "\
        'role:' + (data.amount > 25000.0 ? 'c' + 'fo' : data.approverRole)",
    );
    let notes =
        edit(&scratch, "rename --package supplier-invoice --kind Role --from cfo --to chief")["notes"].to_string();
    for part in ["approvers.scenario.yaml no longer passes", "still has `cfo`", "other requires this package"] {
        assert!(notes.contains(part), "{notes}");
    }
}

#[test]
fn a_file_that_cannot_be_written_undoes_the_others() {
    let scratch = Scratch::with_example("supplier-invoice");
    let last = scratch.write(LAYOUT, "{}").path("supplier-invoice/tests/withdrawn.test.yaml");
    let mut permissions = fs::metadata(&last).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(last, permissions).unwrap();
    let before = files(&scratch);
    let result = edit(&scratch, "rename --package supplier-invoice --from supplier-invoice --to bill");
    assert_eq!(result["error"]["code"], "write_failed");
    assert!(files(&scratch) == before);
}
