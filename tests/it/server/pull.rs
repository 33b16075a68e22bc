//! `pull`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::instances::Instances;
use super::loopback::{Loopback, Reply, Request};
use super::{Called, TOKEN, WORKSPACE, call};
use crate::support::{Scratch, package_sdk};

const OUT: &str = "out/pulled.jsonl";

fn lines(scratch: &Scratch, path: &str) -> Vec<Value> {
    scratch.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn leave() -> (Scratch, Vec<Value>) {
    let scratch = Scratch::with_example("leave-request");
    let lines = lines(&scratch, "leave-request/instances.jsonl");
    (scratch, lines)
}

/// A server of these lines. `meddle` is given each request and its proper reply.
fn serving(lines: &[Value], meddle: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) -> Loopback {
    let instances = Instances(lines.to_vec());
    Loopback::start(move |request| meddle(request, instances.answer(request)))
}

fn pull(scratch: &Scratch, server: &Loopback, more: &str) -> Called {
    call(scratch, &server.url, &format!("pull --out {OUT}{more}"))
}

fn journals(lines: &[Value]) -> Vec<[&Value; 3]> {
    let records = lines.iter().flat_map(|line| line["journal"].as_array().unwrap());
    records.map(|record| ["input", "decisions", "intents"].map(|key| &record[key])).collect()
}

/// Pulls over an earlier file, which must be all that is left, and gives the error.
fn failure(scratch: &Scratch, server: &Loopback) -> String {
    scratch.write(OUT, "earlier");
    let run = pull(scratch, server, "");
    assert_eq!((run.status, &*run.stdout, &*scratch.read(OUT)), (1, "", "earlier"), "{}", run.stderr);
    assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 1);
    run.stderr
}

#[test]
fn what_is_pulled_is_what_the_server_holds_and_replays() {
    let scratch = Scratch::with_example("supplier-invoice");
    assert_eq!(scratch.run("test supplier-invoice --export-instances held.jsonl").status, 0);
    let held = lines(&scratch, "held.jsonl");
    let server = serving(&held, |_, reply| reply);
    scratch.write(OUT, "earlier");
    let run = pull(&scratch, &server, "");
    assert!(
        run.stdout.starts_with("12 instances written to out/pulled.jsonl\nThe file holds business data"),
        "{}",
        run.stderr
    );
    assert_eq!((run.status, lines(&scratch, OUT)), (0, held));
    assert!(
        scratch
            .run(&format!("replay supplier-invoice --instances {OUT}"))
            .stdout
            .ends_with("12 instances replayed, 0 diverged\n")
    );
    let asked = |part: &str| server.requests().iter().filter(|request| request.path.contains(part)).count();
    assert_eq!((asked("/process-definitions/"), asked("/calendars/")), (1, 1));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&scratch.path(OUT).metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_plan_of_the_pulled_instances_is_that_of_the_originals() {
    let (scratch, held) = leave();
    assert_eq!(pull(&scratch, &serving(&held, |_, reply| reply), "").status, 0);
    let plan = |export: &str| {
        let arguments =
            format!("plan v2/leave-request --against v1 --now 2026-03-05T12:00:00Z --json --instances {export}");
        scratch.run_in("leave-request", &arguments).json()
    };
    let pulled = plan(&format!("../{OUT}"));
    assert_eq!((&pulled["processes"][0]["instances"][0]["open"], &pulled), (&json!(2), &plan("instances.jsonl")));
}

#[test]
fn instances_are_chosen_by_process_workspace_and_status() {
    let (scratch, held) = leave();
    let server = serving(&held, |_, reply| reply);
    let in_workspace = format!(" --workspace {WORKSPACE}");
    for (more, found) in [
        (" --open", 2),
        (" --process other --process leave", 3),
        (" --process other", 0),
        (&in_workspace, 3),
        (" --workspace x", 0),
    ] {
        assert_eq!((pull(&scratch, &server, more).status, lines(&scratch, OUT).len()), (0, found), "{more}");
    }
}

#[test]
fn settings_are_the_saved_values_over_the_defaults_or_else_warned_of() {
    let (scratch, mut held) = leave();
    for (line, version) in held.iter_mut().zip(0..) {
        (line["journal"][0]["settingsVersion"], line["journal"][0]["settingsSchemaRevision"]) =
            (version.into(), 4.into());
    }
    pull(&scratch, &serving(&held, |_, reply| reply), "");
    let values = |limit| json!({"limit": limit, "desk": "main"});
    assert_eq!(
        lines(&scratch, OUT).iter().map(|line| line["settings"].clone()).collect::<Value>(),
        json!([{"0@4": values(1)}, {"1@4": values(10)}, {"2@4": values(20)}])
    );
    let withhold = |request: &Request, reply| {
        if request.path.contains("/settings") { Reply::error(403, "permission_denied") } else { reply }
    };
    let run = pull(&scratch, &serving(&held, withhold), "");
    assert!(
        run.status == 0 && run.stderr.contains("permission_denied") && run.stderr.contains("cannot be replayed"),
        "{}",
        run.stderr
    );
}

#[test]
fn an_instance_that_moves_on_meanwhile_is_read_again() {
    let (scratch, mut held) = leave();
    held.retain(|line| line["status"] == "completed");
    let mut earlier = held.clone();
    earlier[0]["journal"].as_array_mut().unwrap().pop();
    let (earlier, readings) = (Instances(earlier), AtomicUsize::new(0));
    let server = serving(&held, move |request, reply| {
        let is_instance = request.path.contains("/process-instances/") && !request.path.ends_with("/journal");
        readings.fetch_add(is_instance.into(), Ordering::SeqCst);
        if readings.load(Ordering::SeqCst) == 0 { earlier.answer(request) } else { reply }
    });
    assert_eq!(pull(&scratch, &server, "").status, 0);
    assert_eq!(journals(&lines(&scratch, OUT)), journals(&held));
}

#[test]
fn journals_are_read_in_parallel() {
    let (scratch, held) = leave();
    let meeting = Arc::new((Mutex::new(0), Condvar::new()));
    // The first request for a journal is answered only once there is a second.
    let server = serving(&held, move |request, reply| {
        if !request.path.ends_with("/journal") {
            return reply;
        }
        let (mut arrived, signal) = (meeting.0.lock().unwrap(), &meeting.1);
        *arrived += 1;
        signal.notify_all();
        let (arrived, _) = signal.wait_timeout_while(arrived, Duration::from_secs(60), |arrived| *arrived < 2).unwrap();
        if *arrived < 2 { Reply::error(400, "alone") } else { reply }
    });
    assert_eq!(pull(&scratch, &server, "").stderr, "");
}

#[test]
fn passing_troubles_are_waited_out() {
    let (scratch, held) = leave();
    let (troubled, throttled) = (Mutex::new(Vec::new()), Mutex::new(None));
    let server = serving(&held, move |request, reply| {
        let (mut troubled, mut throttled) = (troubled.lock().unwrap(), throttled.lock().unwrap());
        match request.number {
            0 => return reply.cut_at(0.0),
            1 => {
                *throttled = Some(Instant::now());
                return Reply::error(429, "rate_limited").header("retry-after", "1");
            }
            2 if throttled.unwrap().elapsed() < Duration::from_secs(1) => return Reply::error(400, "too_soon"),
            _ if troubled.len() == 6 || troubled.contains(&request.target) => return reply,
            _ => troubled.push(request.target.clone()),
        }
        match troubled.len() {
            1 => reply,
            2 => Reply::error(503, "unavailable"),
            3 => Reply::text(502, "<html>Bad gateway</html>"),
            4 => Reply::error(500, "internal"),
            5 => reply.cut_at(0.01),
            _ => reply.cut_at(0.9),
        }
    });
    assert_eq!(pull(&scratch, &server, "").stderr, "");
    assert_eq!(journals(&lines(&scratch, OUT)), journals(&held));
}

#[test]
fn a_refused_token_is_not_tried_again_nor_printed_when_echoed() {
    let scratch = Scratch::new();
    let echo = json!({"error": {"code": "invalid_credentials", "message": format!("\u{1b}[2J{TOKEN} has expired")}});
    let server = Loopback::start(move |_| Reply::text(401, echo.to_string().replace('/', "\\/")));
    let error = failure(&scratch, &server);
    assert!(error.contains("401 Unauthorized (invalid_credentials; \\u{1b}[2J[token] has expired)"), "{error}");
    assert_eq!(server.requests().len(), 1);

    for (token, advice) in [("", "`CP_TOKEN` is not set"), ("two\nlines", "must hold the token alone")] {
        let mut command = package_sdk(&scratch.path("."));
        let output =
            command.env("CP_TOKEN", token).args(["pull", "--out", OUT, "--server", &server.url]).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.contains(advice) && !error.contains("lines"), "{error}");
    }
}

#[test]
fn a_server_that_stays_down_is_given_up_on() {
    let server = Loopback::start(|_| Reply::error(503, "unavailable"));
    assert!(failure(&Scratch::new(), &server).contains("503 Service Unavailable"));
    assert_eq!(server.requests().len(), 5);
    let server = Loopback::start(|_| Reply::error(429, "rate_limited").header("retry-after", "86400"));
    assert!(failure(&Scratch::new(), &server).contains("rate_limited"));
}

#[test]
fn a_connection_that_is_always_cut_leaves_the_earlier_file() {
    let (scratch, held) = leave();
    let last = format!("{}/journal", held[2]["id"].as_str().unwrap());
    let server =
        serving(&held, move |request, reply| if request.path.ends_with(&last) { reply.cut_at(0.5) } else { reply });
    assert!(failure(&scratch, &server).contains("cannot be reached"));
}

#[test]
fn answers_that_break_the_contract_are_named() {
    let (scratch, held) = leave();
    for (route, body, why) in [
        ("/process-instances", json!("<html>"), "cannot be read"),
        ("/process-instances", json!({"items": [], "nextCursor": "again"}), "go round in a circle"),
        ("/journal", json!({"items": [], "nextCursor": null}), "it is empty"),
        ("/journal", json!({"items": [{"seq": 0, "kind": "stage", "data": {}}]}), "does not begin with its input"),
        ("/leave@1", json!([]), "it has no `spec`"),
    ] {
        let server = serving(
            &held,
            move |request, reply| if request.path.ends_with(route) { Reply::json(body.clone()) } else { reply },
        );
        let error = failure(&scratch, &server);
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn a_redirect_is_followed_only_on_the_same_server() {
    let (scratch, held) = leave();
    let server = serving(&held, |request, reply| match request.target.strip_prefix("/old") {
        Some(target) => Reply::text(307, "").header("location", target),
        None => reply,
    });
    assert_eq!(call(&scratch, &format!("{}/old/", server.url), &format!("pull --out {OUT}")).stderr, "");
    assert_eq!(lines(&scratch, OUT).len(), 3);

    let other = serving(&held, |_, reply| reply);
    for address in [other.url.clone(), other.url.replace("http:", "")] {
        let server = Loopback::start(move |request| {
            Reply::text(302, "").header("location", &format!("{address}{}&t={TOKEN}", request.target))
        });
        assert!(failure(&scratch, &server).contains("the token is sent nowhere but to"));
    }
    assert!(other.requests().is_empty());
    let endless = Loopback::start(|request| Reply::text(302, "").header("location", &request.target));
    assert!(failure(&scratch, &endless).contains("without end"));
}

#[test]
fn nothing_is_asked_if_the_file_cannot_be_written() {
    let (scratch, server) = (Scratch::new(), Loopback::start(|_| Reply::error(404, "not_found")));
    scratch.write("out/pulled.jsonl/inner", "");
    let run = pull(&scratch, &server, "");
    assert!(run.status == 1 && run.stderr.contains("not an ordinary file") && server.requests().is_empty());
}
