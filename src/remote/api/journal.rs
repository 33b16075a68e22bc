//! The flat entries that a server gives of a journal, folded into its records.

use serde::Deserialize;
use serde_json::json;

use crate::instances::Entry;
use crate::json::{Json, Object};

#[derive(Deserialize)]
pub(super) struct Flat {
    seq: u64,
    /// `input`, `intent`, or the group of a decision.
    kind: String,
    #[serde(default)]
    element: Json,
    data: Object,
}

/// A page may end inside a record, so this takes the entries of all pages.
pub(super) fn fold(entries: Vec<Flat>) -> Result<Vec<Entry>, String> {
    let mut records: Vec<Entry> = Vec::new();
    for Flat { seq, kind, element, mut data } in entries {
        if kind == "input" {
            data.retain(|_, member| !member.is_null());
            data.extend(
                [("seq", json!(seq)), ("decisions", json!([])), ("intents", json!([]))].map(|(k, v)| (k.into(), v)),
            );
            records.push(serde_json::from_value(data.into()).map_err(|why| format!("record {seq}: {why}"))?);
            continue;
        }
        let record = records.last_mut().filter(|record| record.seq == seq);
        let record = record.ok_or_else(|| format!("record {seq} does not begin with its input"))?;
        let (list, tag, element) = match &*kind {
            "intent" => (&mut record.intents, "intent", None),
            _ => (&mut record.decisions, "decision", Some(("element".to_owned(), element))),
        };
        let name = data.shift_remove(tag).ok_or_else(|| format!("an entry of record {seq} has no `{tag}`"))?;
        data.shift_remove("executed");
        let item = [("kind".to_owned(), name)].into_iter().chain(data).chain(element).collect();
        list.as_array_mut().expect("a record is opened with both its lists").push(item);
    }
    if records.is_empty() { Err("it is empty".to_owned()) } else { Ok(records) }
}
