mod evaluation;
mod faults;
mod robustness;
mod typing;

use serde_json::json;

use super::*;
use crate::calendar::{Calendar, Calendars};
use crate::json::Json;

/// A process about an order.
fn env() -> Env {
    let line = json!({"required": ["code"], "properties": {"code": {"type": "string"}, "count": {"type": "integer"}}});
    let schema = json!({
        "type": "object",
        "required": ["number", "signed"],
        "properties": {
            "number": {"type": "integer"},
            "signed": {"type": "string", "format": "date-time"},
            "amount": {"type": "number"},
            "copies": {"type": "integer"},
            "note": {"type": ["string", "null"]},
            "urgent": {"type": "boolean"},
            "placed": {"type": "string", "format": "date-time"},
            "shipped": {"type": "string", "format": "date-time"},
            "grace": {"type": "string", "format": "duration"},
            "labels": {"type": "array", "items": {"enum": ["new", "gift"]}},
            "sizes": {"type": "array", "items": {"type": "integer"}},
            "lines": {"type": "array", "items": line},
            "stock": {"type": "object", "additionalProperties": line},
            "buyer": {"properties": {"name": {"type": "string"}}},
            "seller": {"properties": {"name": {"type": "string"}}},
            "headers": {"properties": {"x-id": {"type": "string"}}},
            "extra": {},
        },
    });
    Env::process()
        .with("data", Type::from_schema(&schema).unwrap())
        .with("stage", variables::stage(&["intake", "final-check"]))
        .with("input", Type::Dyn)
}

fn order() -> Json {
    json!({
        "amount": 12.5,
        "copies": "3",
        "placed": "2026-05-15T18:00:00+03:00",
        "grace": "PT1H30M",
        "labels": ["new", "gift"],
        "sizes": [3, 1, 2],
        "lines": [{"code": "a", "count": 2, "undeclared": 1}, {}],
        "stock": {"north": {"code": "n"}, "south": null},
        "extra": {"n": 4, "nothing": null},
    })
}

/// `week` works Monday to Friday, and only 2026 is settled.
fn calendars() -> Calendars {
    let week = Calendar {
        zone: chrono_tz::UTC,
        weekend: [false, false, false, false, false, true, true],
        settled_years: [2026].into(),
        holidays: [].into(),
        workdays: [].into(),
        short_days: [].into(),
        hours: None,
    };
    [("week".to_owned(), week.into())].into()
}

fn compiled(text: &str) -> Expr {
    compile(text, &env()).unwrap_or_else(|fault| panic!("{text}: {fault}"))
}

fn fault(text: &str) -> Fault {
    compile(text, &env()).expect_err(text)
}

fn run_with(text: &str, data: &Json) -> Result<Evaluated, EvalError> {
    let input = json!({"n": 4});
    let mut variables = [&Json::Null; 9];
    (variables[DATA], variables[8]) = (data, &input);
    compiled(text).eval(&variables, &calendars())
}

fn run(text: &str) -> Result<Evaluated, EvalError> {
    run_with(text, &order())
}
