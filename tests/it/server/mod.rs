//! The commands that talk to a server, against one on the loopback interface.

mod instances;
mod loopback;
mod packages;
mod pull;

use serde_json::{Value, json};

use crate::support::{Scratch, package_sdk};
use loopback::{Loopback, Reply};

const TOKEN: &str = "t0ken/of+the.tenant";
const WORKSPACE: &str = "7b1f3c1e-5d52-4c0a-9d38-0a3f6c2e9b41";

struct Called {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Called {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stdout)
    }
}

/// Runs a command against `url` with [`TOKEN`], which it must never print.
fn call(scratch: &Scratch, url: &str, arguments: &str) -> Called {
    let proxy = Loopback::start(|_| Reply::error(502, "proxied"));
    let mut command = package_sdk(&scratch.path("."));
    command.env("CP_TOKEN", TOKEN).env("ALL_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy");
    let output = command.args(arguments.split(' ')).args(["--server", url]).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(!stdout.contains(TOKEN) && !stderr.contains(TOKEN), "{stdout}{stderr}");
    assert!(proxy.requests().is_empty());
    Called { status: output.status.code().unwrap(), stdout, stderr }
}

/// Fills in `$SERVER` and `$WORKSPACE` in the example of a code. That server knows a role only in a workspace.
pub fn with_server(command: &str) -> String {
    if !command.contains("$SERVER") {
        return command.to_owned();
    }
    let server = Loopback::start(|request| {
        let problem = json!({
            "code": "workspace_required", "path": "/spec", "file": "package.yaml",
            "message": "the roles of this package are looked up in a workspace",
        });
        Reply::json(match request.body["workspaceId"].is_null() {
            true => json!({"status": "invalid", "problems": [problem]}),
            false => json!({"status": "passed", "problems": []}),
        })
    });
    command.replace("$SERVER", &server.url).replace("$WORKSPACE", WORKSPACE)
}
