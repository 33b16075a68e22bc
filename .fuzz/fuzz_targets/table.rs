//! Reads the cells of a decision table, analyses it, and holds each reported gap against the rows.
//!
//! The input has a row on each line, with `|` between cells. It is tried under every type of input.

#![no_main]

use package_sdk::json::Json;
use package_sdk::model::process::{HitPolicy, InputType};
use package_sdk::table::{Cell, Flaw, Row, Table, analyse};

const COLUMNS: usize = 3;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for kind in [InputType::String, InputType::Number, InputType::Boolean, InputType::Date, InputType::Timestamp] {
        let row = |line: &str| {
            let cells = line.split('|').chain(std::iter::repeat("-")).take(COLUMNS);
            let cells = cells.map(|cell| Cell::parse(kind, &cell.into()).ok());
            Some(Row { cells: cells.collect::<Option<_>>()?, outputs: Json::Null })
        };
        let rows = text.lines().filter_map(row).collect();
        let table = Table { policy: HitPolicy::First, types: vec![kind; COLUMNS], rows };
        let _ = table.decide(&text.split(['|', '\n']).map(Json::from).collect::<Vec<_>>());
        for flaw in analyse(&table) {
            let Flaw::Gap(example) = flaw else { continue };
            assert!(example.iter().flatten().all(|value| !value.display(kind).is_empty()));
            let matches = |row: &Row| row.cells.iter().zip(&example).all(|(cell, value)| cell.matches(value.as_ref()));
            assert!(!table.rows.iter().any(matches), "{example:?}");
        }
    }
});
