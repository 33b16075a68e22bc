//! Compiles an expression and evaluates it.

#![no_main]

use std::sync::LazyLock;

use package_sdk::calendar::Calendars;
use package_sdk::expr::{self, Env, Type};
use package_sdk::json::Json;
use package_sdk_fuzz::example;
use serde_json::json;

static WORLD: LazyLock<(Env, Json, Calendars)> = LazyLock::new(|| {
    let schema = json!({"properties": {
        "amount": {"type": "number"},
        "copies": {"type": "integer"},
        "currency": {"type": "string"},
        "matches": {"type": "boolean"},
        "placed": {"type": "string", "format": "date-time"},
        "grace": {"type": "string", "format": "duration"},
        "lines": {"type": "array", "items": {"properties": {"code": {"type": "string"}}}},
        "extra": {},
    }});
    let data = json!({
        "amount": 12.5,
        "copies": 3,
        "currency": "EUR",
        "placed": "2026-05-15T18:00:00+03:00",
        "grace": "PT1H30M",
        "lines": [{"code": "ёж"}, {}],
        "extra": {"n": [4, -1.5, null]},
    });
    let env = Env::process().with("data", Type::from_schema(&schema).unwrap()).with_calendar(Some("berlin-office"));
    (env, data, example("supplier-invoice").packages.remove(0).calendars)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (env, data, calendars) = &*WORLD;
    match expr::compile(text, env) {
        Err(fault) => {
            assert!(text.get(fault.range).is_some());
            fault.fix.map(|fix| fix.apply(text));
        }
        Ok(expr) => {
            assert!(expr.nodes().all(|node| text.get(node.range()).is_some() && text.get(node.name_range()).is_some()));
            match expr.eval(&[data], calendars) {
                Ok(value) => drop(value.into_text()),
                Err(error) => assert!(text.get(error.range()).is_some()),
            }
        }
    }
});
