//! How much the scenarios cover, and where each thing that they miss is written.

use std::fmt::Write;

use crate::report::{Places, printable};
use crate::scenario::{Covered, Run, Status};

pub fn coverage(run: &Run, places: &Places) -> String {
    // What a failed scenario did not get to is no news, and would push its failure off the screen.
    let is_itemised = run.verdicts.iter().all(|verdict| verdict.status == Status::Passed);
    run.covered().iter().map(|covered| subject(covered, is_itemised, places)).collect()
}

/// For people, where reports for programs have the key.
pub fn counter_name(key: &str) -> String {
    key.replace("decisionRows", "decision rows")
}

pub fn subject(covered: &Covered, is_itemised: bool, places: &Places) -> String {
    let mut out = format!("coverage of {} {}\n", covered.noun, printable(covered.key));
    let width = covered.items().filter(|item| !item.covered).map(|item| item.name.chars().count()).max().unwrap_or(0);
    for (name, counter) in covered.counters.iter().filter(|(_, counter)| counter.total() > 0) {
        let name = counter_name(name);
        let _ = writeln!(out, "  {name:13} {:>3}/{}", counter.covered(), counter.total());
        for item in counter.missing().filter(|_| is_itemised) {
            let place = places.of(&covered.span(item));
            let _ = writeln!(out, "{}", printable(&format!("    missing {:width$}  {place}", item.name)));
        }
    }
    out + "\n"
}
