//! The stages of `test` that run a package's own code, with shell scripts in the place of `skill-sdk` and `pytest`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Finished, Scratch, keys, package_sdk};

const CODE: &str = "supplier-invoice/integration";

/// A package with skills, their code and a test.
fn with_code() -> Scratch {
    let scratch = Scratch::with_example("supplier-invoice");
    for file in
        ["src/bank/__init__.py", "src/budget.py", "src/bank.egg-info/a.py", "src/notes/a.txt", "tests/test_bank.py"]
    {
        scratch.write(&format!("{CODE}/{file}"), "");
    }
    scratch
}

/// The program notes its arguments and its environment in `<name>.log`, and then does `rest`.
fn install(scratch: &Scratch, name: &str, rest: &str) {
    let (path, log) = (format!("bin/{name}"), scratch.path(&format!("{name}.log")));
    scratch.write(&path, format!("#!/bin/sh\n{{ echo \"$*\"; export -p; }} > '{}'\n{rest}\n", log.display()));
    fs::set_permissions(scratch.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn run(scratch: &Scratch, arguments: &str) -> Finished {
    let mut command = package_sdk(&scratch.path("."));
    command.env("PATH", scratch.path("bin")).env("LANG", "C.UTF-8");
    command.envs(["CP_TOKEN", "DATABASE_URL", "HTTPS_PROXY", "ANYTHING"].map(|name| (name, "hush")));
    let output = command.args(arguments.split(' ')).arg("supplier-invoice").output().unwrap();
    Finished { status: output.status.code().unwrap(), stdout: String::from_utf8(output.stdout).unwrap() }
}

fn statuses(report: &Value) -> String {
    report["stages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stage| stage["status"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_programs_get_the_code_and_no_secret() {
    let scratch = with_code();
    install(&scratch, "skill-sdk", "");
    install(&scratch, "pytest", "echo 1 passed");
    let report = run(&scratch, "test --json --database-url unused").json();
    assert_eq!((&*statuses(&report), &report["status"]), ("passed passed passed passed", &json!("passed")));
    let [skills, integration] = [1, 2].map(|stage| &report["stages"][stage]["packages"][0]);
    assert_eq!(skills["modules"], json!(["bank", "budget"]));
    assert_eq!((&*keys(integration), &integration["detail"]), ("package status detail", &json!("1 passed")));
    let folder = dunce::canonicalize(scratch.path("supplier-invoice")).unwrap().display().to_string();
    assert!(scratch.read("skill-sdk.log").starts_with(&format!("export --check --package {folder} bank budget\n")));
    for log in ["skill-sdk.log", "pytest.log"].map(|log| scratch.read(log)) {
        assert!(
            !log.contains("hush") && log.contains("C.UTF-8") && log.contains(&format!("{folder}/integration/src")),
            "{log}"
        );
    }
}

#[test]
fn a_failure_shows_the_end_of_the_output_and_stops_no_later_stage() {
    let scratch = with_code();
    install(
        &scratch,
        "skill-sdk",
        "n=0; while [ $n -lt 50 ]; do n=$((n+1)); echo line $n; done; printf '\\033[2J\\377' >&2; exit 1",
    );
    install(&scratch, "pytest", "exit 5");
    let report = run(&scratch, "test --json").json();
    assert_eq!((&*statuses(&report), &report["status"]), ("passed failed skipped passed", &json!("failed")));
    let detail = report["stages"][1]["packages"][0]["detail"].as_str().unwrap();
    assert_eq!((detail.lines().count(), detail.lines().next()), (40, Some("line 12")));
    let text = run(&scratch, "test --junit junit.xml");
    let end = "  line 50\n  \\u{1b}[2J\u{fffd}\n\nfailed: 12 passed, 0 failed; the stage `skills` did not pass\n";
    assert!(text.status == 1 && text.stdout.ends_with(end), "{}", text.stdout);
    let xml = scratch.read("junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let failure = xml.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name"), Some("skills"));
}

#[test]
fn a_missing_program_is_an_error_of_its_stage() {
    let run = run(&with_code(), "test --json");
    let report = run.json();
    assert_eq!((run.status, &*statuses(&report)), (1, "passed error error passed"));
    assert!(report["stages"][2]["packages"][0]["detail"].as_str().unwrap().starts_with("`pytest` is not installed"));
}

#[test]
fn no_program_is_needed_without_code_for_it() {
    let scratch = Scratch::new();
    scratch.manifest("supplier-invoice", "");
    for file in ["observer.py", "setup.py", "tests/conftest.py", "venv/pyvenv.cfg", "venv/lib/a.py"] {
        scratch.write(&format!("{CODE}/{file}"), if file == "observer.py" { "" } else { "import skill_sdk" });
    }
    assert_eq!(statuses(&run(&scratch, "test --json").json()), "passed skipped skipped skipped");
    scratch.write(&format!("{CODE}/observer.py"), "import skill_sdk");
    assert_eq!(run(&scratch, "test --json").json()["stages"][1]["packages"][0]["modules"], json!(["observer"]));
}

#[test]
fn nothing_else_runs_the_code() {
    let scratch = with_code();
    install(&scratch, "skill-sdk", "");
    install(&scratch, "pytest", "");
    assert_eq!(statuses(&run(&scratch, "test --json --skip-integration").json()), "passed skipped skipped passed");
    for command in ["sandbox", "check", "plan --against supplier-invoice"] {
        assert_eq!(run(&scratch, command).status, 0);
    }
    scratch.write("supplier-invoice/roles/cfo.yaml", "{");
    assert_eq!(statuses(&run(&scratch, "test --json").json()), "failed skipped skipped skipped");
    assert!(!scratch.path("skill-sdk.log").exists() && !scratch.path("pytest.log").exists());
}
