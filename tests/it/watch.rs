//! `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::Scratch;

struct Watching(Child, Receiver<String>);

impl Watching {
    fn start(scratch: &Scratch, command: &str) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_package-sdk"))
            .args([command, "--watch", "--color=never", "supplier-invoice"])
            .current_dir(scratch.path("."))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, lines)
    }

    /// The wait is only a guard against hanging.
    fn wait_for(&self, start: &str) {
        while !self.1.recv_timeout(Duration::from_secs(60)).expect(start).starts_with(start) {}
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn every_save_by_rename_starts_another_run() {
    const FILE: &str = "supplier-invoice/processes/supplier-invoice.yaml";
    for command in ["check", "test"] {
        let scratch = Scratch::with_example("supplier-invoice");
        let (clean, watching) = (scratch.read(FILE), Watching::start(&scratch, command));
        watching.wait_for("ok:");
        for (text, verdict) in
            [(clean.replace("data.amount", "data.sum"), "failed:"), (clean.clone(), "ok:"), (String::new(), "failed:")]
        {
            scratch.write("supplier-invoice/processes/.saving", text);
            std::fs::rename(scratch.path("supplier-invoice/processes/.saving"), scratch.path(FILE)).unwrap();
            watching.wait_for(verdict);
        }
    }
}
