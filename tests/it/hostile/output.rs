//! What reaches the output, and what becomes of it and of the files when the run is cut short.

use std::process::Stdio;

use super::*;
use crate::support::package_sdk;

const PAID: &str = "supplier-invoice/tests/paid.test.yaml";

/// As a double-quoted scalar has it: a window title, a turn of direction, and a line that is a command to GitHub.
const TRICK: &str = r"\e]0;title\a\u009b2J\u202e\r\n::error::<b>]]>```";

fn assert_harmless(output: &str, what: &str) {
    assert!(output.contains("title"), "{what} does not quote the text:\n{output}");
    assert!(!output.contains(['\x07', '\u{9b}', '\u{202e}', '\r']) && !output.contains("\x1b]"), "{what}:\n{output:?}");
    assert!(!output.contains("\n::error::"), "{what}:\n{output}");
}

#[test]
fn the_text_of_a_finding_stays_text() {
    let scratch = claims();
    scratch.write(ROLE, role("hostile", &format!("{{name: A, \"{TRICK}\": 1}} # \u{202e}\r ")));
    #[cfg(unix)]
    scratch.write("claims/roles/\x1b]0;title\x07\n::error::.yaml", "");
    for command in ["check", "check --format short", "check --format github", "test", "sandbox"] {
        assert_harmless(&scratch.run(&format!("{command} claims --color always")).stdout, command);
    }
    let log = scratch.run("check claims --format sarif").json();
    assert!(log["runs"][0]["results"].to_string().contains(r"\u001b]0;title"));
}

#[test]
fn the_text_of_a_scenario_stays_text() {
    let scratch = Scratch::with_example("supplier-invoice");
    let scenario = format!(
        "process: supplier-invoice\nname: \"{TRICK}\"\nsteps:
  - emit: {{observation: invoice.received, by: \"{TRICK}\", payload: {{supplier: \"{TRICK}\", number: N, amount: 1, currency: EUR}}}}
  - expect: {{data: {{supplier: other, \"{TRICK}\": \"{TRICK}\"}}}}
  - complete: {{step: match, by: \"{TRICK}\"}}"
    );
    scratch.write(PAID, scenario);
    assert_harmless(&scratch.run("test supplier-invoice --trace --color always --junit junit.xml").stdout, "test");
    let junit = scratch.read("junit.xml");
    assert_harmless(&junit, "JUnit");
    assert!(roxmltree::Document::parse(&junit).unwrap().descendants().all(|node| node.tag_name().name() != "b"));
}

#[test]
fn the_text_of_a_plan_stays_text() {
    let scratch = Scratch::with_example("supplier-invoice");
    crate::support::copy_folder(&scratch.path("supplier-invoice"), &scratch.path("old/supplier-invoice"));
    let name = format!("  description: \"{TRICK}\"\n  displayName:");
    scratch.edit("supplier-invoice/task-types/invoice-match.yaml", "  displayName:", &name);
    let plan = "plan supplier-invoice --against old/supplier-invoice --color always";
    assert_harmless(&scratch.run(plan).stdout, "text");
    let markdown = scratch.run(&format!("{plan} --format markdown")).stdout;
    assert_harmless(&markdown, "Markdown");
    assert!(markdown.contains("\n````diff\n"), "{markdown}");
}

#[test]
fn an_undeclared_variable_is_never_read() {
    let scratch = claims();
    scratch.edit(PROCESS, "Expense claim", "${PRIVATE}").edit(PROCESS, "event.payload.amount", "${PRIVATE} + ${FILED}");
    scratch.write(".env", "FILED=not-for-the-output");
    scratch
        .write("claims/tests/a.test.yaml", "{process: claim, name: '${PRIVATE} ${FILED}', steps: [{advance: PT1H}]}");
    for command in ["check", "check --json", "check --diff --unsafe-fixes", "test --trace", "sandbox --json"] {
        let mut sdk = package_sdk(&scratch.path("."));
        let output = sdk.args(command.split(' ')).arg("claims").env("PRIVATE", "not-for-the-output").output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(1) && !said.contains("not-for-the-output"), "{command}:\n{said}");
    }
}

#[test]
fn a_token_in_a_file_is_not_repeated() {
    let (scratch, token) = (claims(), format!("ghp_{}", "a1B2".repeat(9)));
    scratch.edit("claims/task-types/review.yaml", "spec:\n", &format!("spec:\n  instructions: Log in with {token}\n"));
    scratch.write(ROLE, role("hostile", &format!("{{name: A, {token}: 1}}")));
    for format in ["text", "short", "github"] {
        let said = scratch.run(&format!("check claims --format {format}")).stdout;
        assert!(
            said.contains("secret_material_rejected") && said.contains("ghp_****") && !said.contains("a1B2"),
            "{said}"
        );
    }
}

#[test]
fn a_long_text_is_not_repeated() {
    let scratch = claims();
    scratch.write(ROLE, role("hostile", &format!("{{name: A, ? {}: 1}}", "я".repeat(100_000))));
    let said = scratch.run("check claims").stdout;
    assert!(said.contains("has no key `яя") && said.len() < 3000, "{said}");
}

#[test]
fn a_flood_of_findings_is_summed_up() {
    let scratch = claims();
    scratch.write(ROLE, role("hostile", &format!("{{name: A, {}}}", many(5000, |index| format!("k{index}: 1")))));
    let said = scratch.run("check claims --format short").stdout;
    assert!(said.contains("error[limit_exceeded]: this file has 4000 more findings, not shown"), "{said}");
    assert!(said.ends_with("1001 errors, 0 warnings\n"), "{said}");
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let scratch = claims();
    scratch.edit("claims/skills/pay.yaml", "version: \"1\"", "version: 1");
    let commands = [
        ("check claims", 1),
        ("check claims --diff", 1),
        ("check claims --fix", 0),
        ("explain", 0),
        ("--help", 0),
        ("", 0),
    ];
    for (command, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut sdk = std::process::Command::new(env!("CARGO_BIN_EXE_package-sdk"));
        sdk.current_dir(scratch.path(".")).args(command.split_whitespace()).stdin(Stdio::null());
        let ended = sdk.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{command}");
    }
}

/// The system kills a process that writes past `ulimit -f`, which is a kill in the middle of a write.
#[cfg(unix)]
#[test]
fn a_kill_during_a_write_leaves_the_file_whole() {
    use std::os::unix::process::ExitStatusExt;

    let scratch = claims();
    scratch.edit(PROCESS, "version: 1", &format!("version: \"1\" # {}", "long ".repeat(2000)));
    let before = scratch.read(PROCESS);
    let rename = format!("edit rename --file {PROCESS} --from check --to audit --no-migration");
    let set = format!("edit set --file {PROCESS} --path spec.version --value 1");
    for (command, text) in [("check claims --fix", &before), (&set, &before), (&rename, &before.replace("\"1\"", "1"))]
    {
        scratch.write(PROCESS, text);
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("ulimit -c 0; ulimit -f 2; exec \"$0\" {command}"),
            env!("CARGO_BIN_EXE_package-sdk"),
        ]);
        let ended = shell.current_dir(scratch.path(".")).output().unwrap();
        assert!(ended.status.signal().is_some(), "{command}: {ended:?}");
        assert_eq!(&scratch.read(PROCESS), text);
    }
    // What the kills left behind is hidden, and no part of the package.
    assert_eq!(scratch.run("check claims").status, 0);
}
