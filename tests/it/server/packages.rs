//! `check`, `test` and `plan` with `--server`.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::loopback::{Loopback, Reply};
use super::{TOKEN, WORKSPACE, call};
use crate::support::{Scratch, keys};

const PACKAGE: &str = "leave-request/v1/leave-request";

fn answering(answer: Value) -> Loopback {
    Loopback::start(move |_| Reply::json(answer.clone()))
}

fn leave() -> Scratch {
    Scratch::with_example("leave-request")
}

/// A package whose role is named by a variable.
fn with_variable() -> Scratch {
    let scratch = Scratch::new();
    scratch.manifest("a", "variables: {DESK: {kind: string, description: A desk}}");
    let role = "\u{feff}# ${CP_TOKEN}\n{apiVersion: taimen.ai/v1, kind: Role, key: clerk, spec: {name: '${DESK}'}}";
    scratch.write("a/roles/clerk.yml", role);
    scratch
}

#[test]
fn a_package_is_sent_with_its_declared_variables_and_nothing_else() {
    let (scratch, server) = (with_variable(), answering(json!({"status": "passed", "problems": []})));
    scratch
        .write(".env", "DESK=Касса")
        .write("a/schemas/b.json", "{}")
        .write("a/.layout/p.json", "{}")
        .write("a/README.md", "");
    scratch.write("a/pack.yaml", "{apiVersion: taimen.ai/v1, kind: KnowledgePack, key: pack, spec: {}}");
    let report = call(&scratch, &server.url, &format!("check a --json --schema-only --workspace {WORKSPACE}")).json();
    let [request] = &server.requests()[..] else { panic!("{report:#}") };
    assert_eq!((&*request.method, &*request.target), ("POST", "/api/v1/packages:test?checkOnly=true"));
    assert_eq!((&report["core"], &request.authorization), (&json!("checked"), &Some(format!("Bearer {TOKEN}"))));
    assert_eq!((&*keys(&request.body), &request.body["workspaceId"]), ("package workspaceId", &json!(WORKSPACE)));
    let files = request.body["package"]["files"].as_array().unwrap();
    assert_eq!(
        files.iter().map(|file| &file["path"]).collect::<Vec<_>>(),
        ["package.yaml", "roles/clerk.yml", "schemas/b.json"]
    );
    assert_eq!(files[1]["content"], scratch.read("a/roles/clerk.yml")[3..].replace("${DESK}", "Касса"));
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_package_is_not_sent() {
    let (scratch, server) = (with_variable(), answering(json!({"status": "passed"})));
    scratch.write("private.json", "{}");
    std::os::unix::fs::symlink(scratch.path("private.json"), scratch.path("a/data.json")).unwrap();
    let run = call(&scratch, &server.url, "check a");
    assert!(
        run.status == 1 && run.stdout.contains("`data.json` of `a` cannot be sent") && server.requests().is_empty()
    );
}

#[test]
fn the_findings_of_a_server_follow_ours_and_do_not_repeat_them() {
    let (scratch, process) = (leave(), "processes/leave.yaml");
    scratch.edit(&format!("{PACKAGE}/{process}"), "taskType: leave-task", "taskType: leaf-task");
    let ours = scratch.run(&format!("check {PACKAGE} --json")).json()["errors"][0].clone();
    let problems = json!([
        {"code": ours["code"], "severity": "error", "path": ours["path"], "file": process, "line": 1, "message": "again"},
        {"code": "only_there", "path": "/spec/version", "file": process, "line": 5, "message": format!("by {TOKEN}")},
        {"code": "mild", "severity": "warning", "path": "/spec/none", "file": process, "line": 9999, "message": "hm", "hint": null},
    ]);
    let refusal = json!({"error": {"code": "invalid_package", "message": "no", "details": {"problems": problems}}});
    let refusing = Loopback::start(move |_| Reply::text(422, &refusal));
    for server in [answering(json!({"status": "invalid", "problems": problems})), refusing] {
        let report = call(&scratch, &server.url, &format!("check {PACKAGE} --json")).json();
        let theirs = json!({
            "code": "only_there", "severity": "error", "path": "/spec/version", "file": process, "line": 5,
            "message": "by [token]", "hint": null,
        });
        assert_eq!(report["errors"], json!([ours, theirs]));
        assert_eq!(report["warnings"], json!(["processes/leave.yaml:9999: mild: hm [/spec/none]"]));
        let text = call(&scratch, &server.url, &format!("check {PACKAGE}")).stdout;
        assert!(
            text.contains("error[server_finding]: only_there") && text.ends_with("2 errors, 1 warning\n"),
            "{text}"
        );
    }
}

#[test]
fn a_server_that_is_down_or_old_is_a_warning_and_a_refused_token_an_error() {
    // The near end of a connection holds a port on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let refusing = |status| Loopback::start(move |_| Reply::error(status, "code")).url;
    for (url, core, status) in [
        (format!("http://{}", held.local_addr().unwrap()), "unreachable", 0),
        (refusing(404), "unsupported", 0),
        (refusing(501), "unsupported", 0),
        (refusing(401), "unreachable", 1),
        (refusing(403), "unreachable", 1),
        (answering(json!({"status": "invalid"})).url, "unreachable", 1),
    ] {
        let run = call(&leave(), &url, &format!("check {PACKAGE} --json"));
        let report = run.json();
        assert_eq!((run.status, &report["core"]), (status, &json!(core)), "{report:#}");
        assert_eq!(report["findings"][0]["code"], "server_unavailable");
    }
}

#[test]
fn the_report_of_a_server_is_passed_on_and_shown_in_the_files() {
    let scratch = leave();
    let mut report = scratch.run(&format!("sandbox {PACKAGE} --json --test in-review")).json();
    (report["status"], report["tests"][0]["status"]) = ("failed".into(), "failed".into());
    report["tests"][0]["failures"] =
        json!([{"step": 0, "message": "the status differs", "expected": "running", "actual": "failed"}]);
    let server = answering(report.clone());
    let run = call(&scratch, &server.url, &format!("test {PACKAGE} --test in-review --json --junit junit.xml"));
    let (document, request) = (run.json(), &server.requests()[0]);
    assert_eq!(
        (&*request.target, &request.body["tests"]),
        ("/api/v1/packages:test", &json!(["tests/in-review.test.yaml"]))
    );
    assert_eq!(
        (run.status, &document["runner"], &document["stages"][3]["detail"]),
        (1, &json!("server"), &json!("server"))
    );
    assert_eq!(
        document["stages"][3]["packages"],
        json!([{"package": "leave-request", "status": "failed", "report": report}])
    );
    assert_eq!(document["coverage"]["processes"][0]["elements"], report["coverage"][0]["elements"]);
    assert!(scratch.read("junit.xml").contains("the status differs"));
    insta::assert_snapshot!(call(&scratch, &server.url, &format!("test {PACKAGE}")).stdout);
}

#[test]
fn a_server_runs_no_extended_scenario_and_that_is_said() {
    let (scratch, server) = (Scratch::with_example("supplier-invoice"), answering(json!({"status": "passed"})));
    assert!(call(&scratch, &server.url, "test supplier-invoice").stderr.contains("leaves out 7 extended scenarios"));
    let run = call(&scratch, &server.url, "test supplier-invoice --test cancelled");
    assert!(run.status == 1 && run.stdout.contains("unknown_test"), "{}", run.stdout);
    assert_eq!(call(&scratch, &server.url, "test supplier-invoice --trace").status, 2);
    assert_eq!(call(&scratch, &server.url, "sandbox supplier-invoice").status, 2);
}

#[test]
fn a_server_that_runs_nothing_is_an_error_of_the_stage() {
    let server = Loopback::start(|_| Reply::error(501, "not_implemented"));
    let run = call(&leave(), &server.url, &format!("test {PACKAGE} --json"));
    let stage = &run.json()["stages"][3];
    assert_eq!(
        (run.status, &stage["status"], &*keys(&stage["packages"][0])),
        (1, &json!("error"), "package status detail")
    );
}

#[test]
fn the_plan_of_a_server_is_printed() {
    let scratch = leave();
    let offline = "plan v2/leave-request --against v1 --instances instances.jsonl --now 2026-03-05T12:00:00Z --json";
    let mut plan = scratch.run_in("leave-request", offline).json();
    let edited =
        json!({"path": "/spec/displayName", "before": "A", "after": "B", "owner": "console", "applies": false});
    (plan["changes"][0]["deprecates"], plan["changes"][1]["fields"]) = (json!([1]), json!([edited]));
    plan["planHash"] = "sha256:00".into();
    plan["regulationCoverage"] =
        json!([{"document": "leave-policy", "found": true, "covered": {}, "uncovered": ["4.2"]}]);
    plan["settings"] =
        json!({"removed": [{"path": "/old", "saved": true}], "incompatible": [{"path": "/days", "code": "maximum"}]});
    plan["problems"] = json!([{"code": "settings_incompatible", "severity": "error", "path": "", "file": null, "message": "see above"}]);
    let (server, command) = (answering(plan.clone()), "plan leave-request/v2/leave-request");
    let run = call(&scratch, &server.url, &format!("{command} --json --replay-limit 7 --overwrite-console"));
    assert_eq!((run.status, run.json()), (1, plan));
    let request = &server.requests()[0];
    assert_eq!((&*request.target, &request.body["replayLimit"]), ("/api/v1/packages:plan", &json!(7)));
    assert_eq!(keys(&request.body), "package replayLimit overwriteConsole");
    insta::assert_snapshot!(call(&scratch, &server.url, command).stdout);
    assert!(
        call(&scratch, &server.url, &format!("{command} --format markdown"))
            .stdout
            .starts_with("### The plan would be refused")
    );
}

#[test]
fn no_plan_is_asked_for_with_an_unset_variable_or_for_a_file() {
    let (scratch, server) = (with_variable(), answering(json!({"changes": []})));
    let run = call(&scratch, &server.url, "plan a --json");
    assert_eq!((run.status, &run.json()["problems"][0]["code"]), (1, &json!("unresolved_install_variable")));
    let python =
        "plan --install all.yaml --out plan.json --env .env --workspace w --replay-limit 5 --overwrite-console --json";
    let run = call(&scratch, &server.url, python);
    assert!(run.status == 2 && run.stderr.lines().count() == 1 && run.stderr.contains("Python SDK"), "{}", run.stderr);
    assert!(server.requests().is_empty() && !scratch.path("plan.json").exists());
    scratch.write(".env", "DESK=main");
    assert_eq!(call(&scratch, &server.url, "plan a").status, 0);
}
