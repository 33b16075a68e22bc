//! The script of the GitHub action, run as a runner would.

use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::support::{Finished, Scratch, project};

fn read(path: &str) -> String {
    std::fs::read_to_string(project().join(path)).unwrap()
}

/// Runs the last step of `action.yml`, with the defaults that the file gives for the other inputs.
fn act(scratch: &Scratch, inputs: &[(&str, &str)]) -> Finished {
    let action = package_sdk::yaml::parse(&package_sdk::source::File::new("", read("action.yml"))).0;
    let steps = || action.root().at("/runs/steps").items();
    assert!(steps().all(|step| !step.get("run").text().contains("${{")), "an expression would be run as code");
    let (step, mut bash) = (steps().last().unwrap(), Command::new("bash"));
    for (variable, expression) in step.get("env").entries() {
        let name = expression.text().trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        let default = action.root().get("inputs").get(name).present().unwrap().get("default").text();
        bash.env(variable.text(), inputs.iter().find(|input| input.0 == name).map_or(default, |input| input.1));
    }
    let built = Path::new(env!("CARGO_BIN_EXE_package-sdk")).parent().unwrap();
    bash.env("PATH", format!("{}:{}", built.display(), std::env::var("PATH").unwrap()));
    bash.env("GITHUB_ACTION_PATH", project()).current_dir(scratch.path("."));
    let output = bash.args(["-c", step.get("run").text()]).output().unwrap();
    Finished { status: output.status.code().unwrap(), stdout: String::from_utf8(output.stdout).unwrap() }
}

#[test]
fn findings_and_failed_scenarios_become_annotations() {
    let scratch = Scratch::with_example("supplier-invoice");
    let packages = ("packages", "supplier-*\n");
    scratch.edit("supplier-invoice/processes/supplier-invoice.yaml", "  owner: [{role: cfo}]\n", "");
    let run = act(&scratch, &[packages, ("junit", "out/all tests.xml")]);
    assert!(run.status == 0 && run.stdout.starts_with("::warning title="), "{}", run.stdout);
    assert!(scratch.read("out/all tests.xml").contains("<testcase"));
    assert_eq!(act(&scratch, &[packages, ("deny-warnings", "true")]).status, 1);

    scratch.edit("supplier-invoice/tests/paid.test.yaml", "status: completed", "status: failed");
    assert_eq!(act(&scratch, &[packages, ("command", "check")]).status, 0);
    let run = act(&scratch, &[packages]);
    let matcher: Value = serde_json::from_str(&read(".github/action/failures.json")).unwrap();
    let [first, second] = [0, 1].map(|at| matcher["problemMatcher"][0]["pattern"][at]["regexp"].as_str().unwrap());
    let both = Regex::new(&format!("(?m){first}\n{second}")).unwrap();
    let files: Vec<_> = both.captures_iter(&run.stdout).map(|found| found[2].to_owned()).collect();
    assert_eq!((run.status, files), (1, vec!["supplier-invoice/tests/paid.test.yaml".to_owned()]));
}

#[test]
fn an_input_is_never_code_or_an_option() {
    let scratch = Scratch::new();
    scratch.manifest("packages/base", "");
    for text in ["$(touch ran)", "a; touch ran", "\"; touch ran; \"", "--help"] {
        for (input, status) in [("packages", 1), ("install", 1), ("env-file", 0), ("command", 2), ("deny-warnings", 2)]
        {
            let run = act(&scratch, &[(input, text)]);
            assert!(run.status == status && !run.stdout.contains("Usage:"), "{input}: {text}: {}", run.stdout);
        }
    }
    assert!(!scratch.path("ran").exists());
}
