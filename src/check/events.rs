//! The platform's own events, and the types of their payloads.
//!
//! `events.txt` has a line for each event: its type, then `field:type` for each field. A `?` marks a field that may be
//! absent or null, `a.b` is a field of the object `a`, and `a[].b` one of the items of the list `a`.

use serde_json::json;

use crate::json::Json;

const EVENTS: &str = include_str!("events.txt");

pub fn types() -> impl Iterator<Item = &'static str> {
    EVENTS.lines().filter_map(|line| line.split(' ').next())
}

/// The schema of an event's payload, as far as it decides types. `None` for an unknown event.
pub fn payload(event_type: &str) -> Option<Json> {
    let mut words =
        EVENTS.lines().map(|line| line.split(' ')).find(|words| words.clone().next() == Some(event_type))?;
    words.next();
    let mut payload = json!({"type": "object"});
    for (path, kind) in words.filter_map(|word| word.split_once(':')) {
        declare(&mut payload, path, kind);
    }
    Some(payload)
}

fn declare(object: &mut Json, path: &str, kind: &str) {
    if let Some((name, rest)) = path.split_once('.') {
        let inner = match name.strip_suffix("[]") {
            Some(list) => {
                object["properties"][list]["type"] = "array".into();
                &mut object["properties"][list]["items"]
            }
            None => &mut object["properties"][name],
        };
        inner["type"] = "object".into();
        return declare(inner, rest, kind);
    }
    object["properties"][path] = match kind.trim_end_matches('?') {
        "text" => json!({"type": "string"}),
        "time" => json!({"type": "string", "format": "date-time"}),
        "int" => json!({"type": "integer"}),
        "bool" => json!({"type": "boolean"}),
        "map" => json!({"type": "object"}),
        "list" => json!({"type": "array"}),
        "texts" => json!({"type": "array", "items": {"type": "string"}}),
        _ => json!({}),
    };
    if !kind.ends_with('?') {
        match &mut object["required"] {
            Json::Array(names) => names.push(path.into()),
            absent => *absent = json!([path]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_has_a_known_type() {
        for (_, kind) in EVENTS.split_whitespace().filter_map(|word| word.split_once(':')) {
            let known = ["text", "time", "int", "bool", "map", "list", "texts", "any"];
            assert!(known.contains(&kind.trim_end_matches('?')), "{kind}");
        }
    }

    #[test]
    fn a_line_becomes_a_schema() {
        let schema = payload("process.sla_breached").unwrap();
        assert_eq!(schema["properties"]["owner"]["properties"]["roleId"], json!({"type": "string"}));
        assert!(schema["required"].as_array().unwrap().contains(&json!("instanceId")));
        assert_eq!(payload("process"), None);
    }
}
