//! Files made to do harm. Each limit of `docs/limits.md` has a test here.
//!
//! No test is timed. Each input would take minutes or gigabytes if its limit failed.

#[cfg(unix)]
mod links;
mod output;
mod sizes;
mod work;

use crate::support::{Scratch, copy_fixture};

const PROCESS: &str = "claims/processes/claim.yaml";
const ROLE: &str = "claims/roles/hostile.yaml";

/// Holds the clean package `claims`.
fn claims() -> Scratch {
    let scratch = Scratch::new();
    copy_fixture("claims", &scratch.path("claims"));
    scratch
}

fn role(key: &str, spec: &str) -> String {
    format!("apiVersion: taimen.ai/v1\nkind: Role\nkey: {key}\nspec: {spec}\n")
}

/// So many items, with commas between them.
fn many<T: ToString>(count: usize, item: impl Fn(usize) -> T) -> String {
    (0..count).map(|index| item(index).to_string()).collect::<Vec<_>>().join(", ")
}

/// The one finding of a `check`, as `file code: message`.
#[track_caller]
fn refusal(scratch: &Scratch) -> String {
    let report = scratch.run("check claims --json").json();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    let [file, code, message] = ["file", "code", "message"].map(|key| finding[key].as_str().unwrap_or_default());
    format!("{file} {code}: {message}")
}
