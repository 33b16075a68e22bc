//! Coverage as an lcov tracefile over the lines of the YAML files.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Places, printable};
use crate::scenario::Run;

pub fn tracefile(runs: &[Run], places: &Places) -> String {
    let mut files: BTreeMap<String, BTreeMap<u32, Vec<bool>>> = BTreeMap::new();
    for covered in runs.iter().flat_map(Run::covered) {
        for item in covered.items() {
            let place = places.of(&covered.span(item));
            files.entry(place.file).or_default().entry(place.line).or_default().push(item.covered);
        }
    }
    files.iter().map(|(name, lines)| file(name, lines)).collect()
}

/// A line is hit if any item on it is. Items that share a line are also its branches, so that no miss is hidden.
fn file(name: &str, lines: &BTreeMap<u32, Vec<bool>>) -> String {
    let mut out = format!("TN:\nSF:{}\n", printable(name));
    let shared = || lines.iter().filter(|(_, items)| items.len() > 1);
    for (line, items) in shared() {
        for (branch, &covered) in items.iter().enumerate() {
            let taken = if covered {
                "1"
            } else if items.contains(&true) {
                "0"
            } else {
                "-"
            };
            let _ = writeln!(out, "BRDA:{line},0,{branch},{taken}");
        }
    }
    let branches = || shared().flat_map(|(_, items)| items);
    let _ = writeln!(out, "BRF:{}\nBRH:{}", branches().count(), branches().filter(|covered| **covered).count());
    for (line, items) in lines {
        let _ = writeln!(out, "DA:{line},{}", u8::from(items.contains(&true)));
    }
    let hit = lines.values().filter(|items| items.contains(&true)).count();
    out + &format!("LF:{}\nLH:{hit}\nend_of_record\n", lines.len())
}
