//! Times the language server beside `yaml-language-server`, which must be on PATH, on one large process.

#[path = "../../tests/it/lsp/client.rs"]
mod client;
mod package;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use client::{Client, position, uri};
use serde_json::json;

const STARTS: usize = 5;
const REPEATS: usize = 21;
const ROWS: [&str; 5] = [
    "first diagnostics, ms",
    "diagnostics after an edit, ms",
    "completion of a key, ms",
    "hover, ms",
    "peak memory, MiB",
];

fn main() {
    let root = tempfile::Builder::new().prefix("bench").tempdir().unwrap();
    package::write(&root.path().join("tenders"));
    let path = root.path().join("tenders").join(package::PROCESS);
    println!("a process of {} bytes; medians", std::fs::metadata(&path).unwrap().len());
    let ours = measure(env!("CARGO_BIN_EXE_package-sdk"), "lsp", root.path(), &path);
    let peer = measure("yaml-language-server", "--stdio", root.path(), &path);
    println!("{:32}{:>12}{:>22}{:>8}", "", "package-sdk", "yaml-language-server", "ratio");
    for ((row, ours), peer) in ROWS.iter().zip(ours).zip(peer) {
        println!("{row:32}{ours:12.1}{peer:22.1}{:8.1}", peer / ours);
    }
}

fn median(count: usize, mut work: impl FnMut(usize)) -> f64 {
    let time = |index| {
        let started = Instant::now();
        work(index);
        started.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..count).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[count / 2]
}

fn measure(program: &str, argument: &str, root: &Path, path: &Path) -> [f64; 5] {
    // Both servers refuse a step whose `displayName` is misspelt, so each has something to say, and then to take back.
    let clean = std::fs::read_to_string(path).unwrap();
    let slip = clean.rfind("displayName").unwrap();
    let (broken, uri) = (format!("{}x{}", &clean[..slip], &clean[slip..]), uri(path));
    let (before, after) = (position(&clean, slip, false), position(&clean, slip + 1, false));

    let mut clients = Vec::new();
    let first = median(STARTS, |_| {
        let mut command = Command::new(program);
        command.arg(argument);
        let mut client = Client::spawn(command);
        let off = json!({"enable": false});
        client.settings = json!({"yaml": {"validate": true, "completion": true, "hover": true, "schemaStore": off, "kubernetesCRDStore": off}});
        client.initialize(root, json!({"workspace": {"configuration": true}}));
        client.open(&uri, &broken);
        client.diagnostics(&uri, |found| !found.is_empty());
        clients.push(client);
    });
    let mut client = clients.pop().unwrap();
    drop(clients);

    let edit = median(REPEATS, |index| {
        let mends = index % 2 == 0;
        client.change(&uri, &before, if mends { &after } else { &before }, if mends { "" } else { "x" });
        client.diagnostics(&uri, |found| found.is_empty() == mends);
    });
    let mut ask = |method: &str, offset| {
        let cursor = json!({"textDocument": {"uri": uri}, "position": position(&clean, offset, false)});
        median(REPEATS, |_| {
            assert!(client.request(method, cursor.clone()).to_string().len() > 50, "{program}: no {method}")
        })
    };
    let completion = ask("textDocument/completion", clean.rfind("assign").unwrap());
    let hover = ask("textDocument/hover", clean.rfind("assign").unwrap() + 1);
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    [first, edit, completion, hover, peak.map_or(f64::NAN, |kib| kib / 1024.0)]
}
