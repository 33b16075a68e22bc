//! Selecting packages, exit statuses, and the keys of the JSON documents.

use serde_json::json;

use crate::support::{Scratch, keys};

#[test]
fn a_package_is_found_from_its_folder_a_file_in_it_or_a_folder_below() {
    let scratch = Scratch::with_example("supplier-invoice");
    for (folder, arguments) in [
        (".", "check supplier-invoice"),
        (".", "check --package supplier-invoice"),
        (".", "check supplier-invoice/roles/cfo.yaml supplier-invoice/package.yaml"),
        ("supplier-invoice/tests", "check"),
    ] {
        let run = scratch.run_in(folder, arguments);
        assert_eq!((run.status, run.stdout.as_str()), (0, "ok: 1 package, 10 objects, 12 scenarios\n"), "{arguments}");
    }
}

#[test]
fn without_arguments_the_packages_folder_is_taken() {
    let scratch = Scratch::new();
    scratch.manifest("packages/base", "").manifest("packages/app", "requires: [base]");
    assert_eq!(scratch.run("check").stdout, "ok: 2 packages, 0 objects, 0 scenarios\n");
    assert_eq!(scratch.run("check base").stdout, "ok: 1 package, 0 objects, 0 scenarios\n");
}

#[test]
fn finding_nothing_is_an_error_with_a_json_document() {
    let scratch = Scratch::with_example("supplier-invoice");
    for (arguments, status, code) in [
        ("check --json", 1, "/findings/0/code"),
        ("check --json nowhere", 1, "/errors/0/code"),
        ("test --json", 1, "/stages/0/problems/0/code"),
        ("sandbox --json", 2, "/problems/0/code"),
    ] {
        let run = scratch.run(arguments);
        assert_eq!((run.status, run.json().pointer(code)), (status, Some(&json!("package_not_found"))), "{arguments}");
    }
    let run = scratch.run("test supplier-invoice --test payd");
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("did you mean `paid`?"), "{}", run.stdout);
    assert_eq!(scratch.run("check --no-such-flag").status, 2);
}

#[test]
fn requirements_are_followed_and_their_faults_named() {
    let scratch = Scratch::new();
    scratch.manifest("a", "requires: [{package: b, version: ^2}, cc]").manifest("b", "requires: [a]");
    assert_eq!(
        scratch.codes("check a"),
        [
            "b/package.yaml requires_cycle",
            "a/package.yaml requires_version_mismatch",
            "a/package.yaml package_not_found"
        ]
    );
}

#[test]
fn an_installation_names_packages_by_key_and_by_path() {
    let scratch = Scratch::new();
    scratch.manifest("shelf/base", "").manifest("elsewhere/app", "requires: [base]");
    let spec = "{packagesDir: shelf, packages: [{key: app, path: elsewhere/app}]}";
    scratch.write("all.yaml", format!("{{apiVersion: taimen.ai/v1, kind: Installation, key: all, spec: {spec}}}"));
    assert_eq!(scratch.run("check --install all.yaml").stdout, "ok: 2 packages, 0 objects, 0 scenarios\n");
}

#[test]
fn warnings_fail_only_when_denied() {
    let scratch = Scratch::with_example("supplier-invoice");
    scratch.edit("supplier-invoice/processes/supplier-invoice.yaml", "  owner: [{role: cfo}]\n", "");
    assert_eq!(scratch.run("check supplier-invoice").status, 0);
    let denied = scratch.run("check supplier-invoice --deny-warnings --json");
    assert_eq!((denied.status, &denied.json()["ok"]), (1, &json!(false)));
}

#[test]
fn a_variable_comes_from_the_env_file_and_an_unset_one_stops_only_the_tests() {
    let scratch = Scratch::with_example("supplier-invoice");
    let declaration = "  variables:\n    LIMIT: {kind: integer, description: The largest invoice}\n";
    scratch.edit("supplier-invoice/package.yaml", "  variables:\n", declaration);
    scratch.edit(
        "supplier-invoice/processes/supplier-invoice.yaml",
        "\"!data.matches\"",
        "\"!data.matches || int(data.amount) > ${LIMIT}\"",
    );
    assert_eq!(scratch.run("check supplier-invoice").status, 0);
    let unset = scratch.run("test supplier-invoice");
    assert!(unset.status == 1 && unset.stdout.contains("the variable `LIMIT` has no value"), "{}", unset.stdout);
    scratch.write(".env", "LIMIT=1000000\n").write("low.env", "LIMIT=5\n");
    assert_eq!(scratch.run("test supplier-invoice").status, 0);
    assert_eq!(scratch.run("test supplier-invoice --env low.env --test paid").status, 1);
}

#[test]
fn the_documents_keep_the_keys_of_the_python_sdk() {
    let scratch = Scratch::with_example("supplier-invoice");
    let check = scratch.run("check supplier-invoice --json").json();
    assert_eq!(keys(&check), "ok errors warnings core packages objects tests findings");

    let report = scratch.run("sandbox supplier-invoice --json --journal --test tests/paid.test.yaml").json();
    assert_eq!(keys(&report), "status checkOnly problems tests coverage ruleCoverage taskTypeCoverage durationMs");
    assert_eq!(keys(&report["tests"][0]), "file name process status durationMs failures subject object instances");
    assert_eq!(keys(&report["tests"][0]["instances"][0]["journal"][0]), "seq input decisions intents");
    assert_eq!(keys(&report["coverage"][0]), "process version elements transitions decisionRows handlers");

    let test = scratch.run("test supplier-invoice --json").json();
    assert_eq!(keys(&test), "status runner packages stages coverage durationMs");
    let stages: Vec<_> =
        test["stages"].as_array().unwrap().iter().map(|stage| json!([stage["stage"], stage["status"]])).collect();
    assert_eq!(
        json!(stages),
        json!([["check", "passed"], ["skills", "skipped"], ["integration", "skipped"], ["scenarios", "passed"]])
    );
    assert_eq!(test["coverage"]["totals"]["processes"]["decisionRows"], json!({"covered": 3, "total": 3}));
}

#[test]
fn sandbox_takes_each_package_on_its_own_and_check_takes_them_together() {
    let scratch = Scratch::new();
    for package in ["a", "b"] {
        scratch.manifest(package, "");
        scratch.write(
            &format!("{package}/role.yaml"),
            "{apiVersion: taimen.ai/v1, kind: Role, key: clerk, spec: {name: Clerk}}",
        );
    }
    assert_eq!(scratch.codes("check a b"), ["b/role.yaml duplicate_object"]);
    let reports = scratch.run("sandbox a b --json").json();
    assert_eq!([&reports[0]["status"], &reports[1]["status"]], ["passed", "passed"]);
}

#[test]
fn without_arguments_test_lists_dependencies_first_and_sandbox_takes_only_what_has_scenarios() {
    let scratch = Scratch::new();
    scratch.manifest("packages/base", "").manifest("packages/app", "requires: [base]");
    assert_eq!(scratch.run("test --json").json()["packages"], json!(["base", "app"]));
    assert_eq!(scratch.run("test --json app base").json()["packages"], json!(["app", "base"]));
    assert_eq!(scratch.run("sandbox --json").json(), json!([]));
    assert_eq!(scratch.run_in("packages/app", "sandbox --json").json()["status"], "passed");
    crate::support::copy_folder(
        &crate::support::project().join("examples/code-review"),
        &scratch.path("packages/code-review"),
    );
    let report = scratch.run("sandbox --json").json();
    assert_eq!(keys(&report["tests"][0]), "file name subject object process status durationMs failures");
}
