//! `explore`, through the binary.

mod findings;
mod planted;
mod values;
mod writing;

use serde_json::Value;

use crate::support::{Scratch, copy_fixture};

const PROCESS: &str = "claims/processes/claim.yaml";

/// The package `claims`, with this for the `spec` of its process after `owner`.
fn claims(spec: &str) -> Scratch {
    let scratch = Scratch::new();
    copy_fixture("claims", &scratch.path("claims"));
    scratch.write(PROCESS, process("claim", spec));
    scratch
}

fn process(key: &str, spec: &str) -> String {
    let header = "version: 1\ndisplayName: A\nidentity: {agent: clerk}\nowner: [{role: accountant}]";
    format!(
        "apiVersion: taimen.ai/v1\nkind: Process\nkey: {key}\nspec:\n  {}\n",
        (header.to_owned() + spec).replace('\n', "\n  ")
    )
}

fn explore(scratch: &Scratch, arguments: &str) -> Value {
    let run = scratch.run(&format!("explore {arguments} --json"));
    let report = run.json();
    assert_eq!(run.status, i32::from(report["ok"] == false));
    report
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value:#} is no list"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value:#} is no text"))
}

/// The code and the pointer of each finding.
fn found(report: &Value) -> Vec<String> {
    list(&report["findings"]).iter().map(|it| format!("{} {}", text(&it["code"]), text(&it["path"]))).collect()
}

/// The names of all that a package's coverage misses.
fn missing(coverage: &Value) -> Vec<&str> {
    let counters = list(coverage)
        .iter()
        .flat_map(|it| ["elements", "transitions", "decisionRows", "handlers"].map(|name| &it[name]));
    counters.flat_map(|counter| list(&counter["missing"])).map(text).collect()
}

/// Saves the scenario of a finding, and sees under `test` that it ends as the finding says.
fn reproduce(scratch: &Scratch, package: &str, finding: &Value) {
    let (path, scenario) = (text(&finding["scenarioFile"]), text(&finding["scenario"]));
    scratch.write(&format!("{package}/{path}"), scenario);
    let report = scratch.run(&format!("sandbox {package} --test {path} --json")).json();
    let is_crash = text(&finding["message"]).contains("internal error");
    assert_eq!(report["tests"][0]["status"], if is_crash { "error" } else { "passed" }, "{scenario}\n{report:#}");
    match text(&finding["code"]) {
        "instance_can_fail" if !is_crash => assert!(scenario.contains("status: failed"), "{scenario}"),
        "instance_can_stall" => assert!(scenario.contains("status: running"), "{scenario}"),
        _ => {}
    }
    std::fs::remove_file(scratch.path(&format!("{package}/{path}"))).unwrap();
}

#[test]
fn the_examples_have_no_findings() {
    for (example, package) in [
        ("supplier-invoice", "supplier-invoice"),
        ("leave-request", "leave-request/v1/leave-request"),
        ("leave-request", "leave-request/v2/leave-request"),
        ("code-review", "code-review"),
    ] {
        let report = explore(&Scratch::with_example(example), &format!("{package} --budget 1000"));
        assert_eq!(found(&report), [""; 0], "{package}");
        assert_eq!(missing(&report["packages"][0]["reached"]), [""; 0], "{package}");
    }
}

#[test]
fn a_seed_and_a_budget_give_one_result_on_any_number_of_threads() {
    let scratch = Scratch::with_example("supplier-invoice");
    let run = |seed: &str, threads: &str| {
        let mut command = crate::support::package_sdk(&scratch.path("supplier-invoice"));
        command.args(["explore", "--json", "--budget", "300", "--seed", seed]).env("RAYON_NUM_THREADS", threads);
        command.output().unwrap().stdout
    };
    let first = run("7", "1");
    assert!(first == run("7", "5") && first != run("8", "1"));
}

#[test]
fn nothing_is_explored_after_an_error_or_for_an_unknown_process() {
    let scratch = Scratch::with_example("typical-mistakes");
    let run = scratch.run("explore typical-mistakes --write");
    assert!(run.status == 1 && run.stdout.contains("nothing was explored"), "{}", run.stdout);
    assert!(!scratch.path("typical-mistakes/tests").exists());
    let report = explore(&Scratch::with_example("supplier-invoice"), "supplier-invoice --process supplier-invoce");
    assert_eq!(
        (&report["ok"], text(&report["findings"][0]["hint"])),
        (&false.into(), "did you mean `supplier-invoice`?")
    );
}
