//! `replay` beside the mere parsing of the same export, both on all threads.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::generate::{self, Size};
use crate::measure::{Job, heading, median, row};

const INVOICE_SIZED: Size = Size { steps: 18, rows: 6, scenarios: 200, objects: 2 };

pub fn table(root: &Path, seed: u64) {
    heading("Replay", &["Export, MB", "Parsing, ms", "`replay`, ms", "Ratio", "Memory, MiB"]);
    generate::package(&root.join("same/tenders"), INVOICE_SIZED, seed);
    generate::package(&root.join("next/tenders"), INVOICE_SIZED, seed);
    generate::next_version(&root.join("next/tenders"));
    Job::ours(root, "test same/tenders --export-instances scenarios.jsonl").run();
    let (scenarios, export) = (fs::read_to_string(root.join("scenarios.jsonl")).unwrap(), root.join("export.jsonl"));
    for count in [1000, 10_000] {
        multiply(&scenarios, count, &export);
        let parsing = median(5, |_| {
            let lines = BufReader::with_capacity(1 << 18, File::open(&export).unwrap()).lines().par_bridge();
            lines.for_each(|line| drop(black_box(serde_json::from_str::<Value>(&line.unwrap()).unwrap())));
        });
        for version in ["same", "next"] {
            let mut job = Job::ours(root, &format!("replay {version}/tenders --instances export.jsonl"));
            let (size, time) = (export.metadata().unwrap().len() as f64 / 1e6, job.milliseconds());
            row(&format!("{count} on the {version} version"), [size, parsing, time, time / parsing, job.mebibytes()]);
        }
    }
}

/// Repeats the lines under new ids.
fn multiply(lines: &str, count: usize, export: &Path) {
    let mut instances: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let records = instances.iter_mut().flat_map(|instance| instance["journal"].as_array_mut().unwrap());
    records.for_each(as_stored);
    let (mut out, distinct) = (BufWriter::new(File::create(export).unwrap()), instances.len());
    for number in 0..count {
        let instance = &mut instances[number % distinct];
        instance["id"] = uuid::Uuid::from_u128(number as u128).to_string().into();
        serde_json::to_writer(&mut out, instance).unwrap();
        writeln!(out).unwrap();
    }
}

/// A server's database puts the shorter keys first, so that its records never equal ours as texts.
fn as_stored(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(as_stored),
        Value::Object(members) => {
            let mut sorted: Vec<_> = std::mem::take(members).into_iter().collect();
            sorted.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
            members.extend(sorted);
            members.values_mut().for_each(as_stored);
        }
        _ => {}
    }
}
