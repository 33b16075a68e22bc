//! Finds where a replayed record or state departs from the recorded one.

use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::export::{Entry, value};
use super::fingerprint::same_value;
use super::{DivergenceKind, Stored};
use crate::engine::{Decided, ExitCause, Record};
use crate::json::{self, Json};

pub struct Difference {
    pub kind: DivergenceKind,
    pub recorded: Json,
    pub replayed: Json,
}

pub fn records(recorded: &Entry<&RawValue>, replayed: &Record) -> Option<Difference> {
    let ended = replayed.decisions.iter().filter(|decision| {
        matches!(decision.kind, Decided::StageExited { cause, .. } if !matches!(cause, ExitCause::Exit | ExitCause::WorkDone))
    });
    let ended: Vec<_> = ended.filter_map(|decision| decision.element()).collect();
    lists(DivergenceKind::Decision, recorded.decisions, &replayed.decisions, &ended)
        .or_else(|| lists(DivergenceKind::Intent, recorded.intents, &replayed.intents, &ended))
}

/// `ended` are the stages that closed together, with the instance.
fn lists<T: Serialize>(
    kind: DivergenceKind,
    recorded: &RawValue,
    replayed: &[T],
    ended: &[&str],
) -> Option<Difference> {
    let mut text = Vec::with_capacity(recorded.get().len());
    let written = serde_json::to_writer(&mut text, replayed).ok().and_then(|()| str::from_utf8(&text).ok());
    if written.is_some_and(|text| same_value(text, recorded.get())) {
        return None;
    }
    let mut recorded = if let Json::Array(items) = value(recorded) { items } else { vec![Json::Null] };
    if kind == DivergenceKind::Intent {
        recorded.iter_mut().filter_map(Json::as_object_mut).for_each(|intent| drop(intent.shift_remove("executed")));
    }
    let declared: Vec<_> = replayed.iter().map(|item| json!(item)).collect();
    let stored = in_storage_order(&declared, ended);
    let first_difference = |replayed: &[Json]| {
        let same = |&index: &usize| recorded.get(index).zip(replayed.get(index)).is_some_and(|(a, b)| agree(a, b));
        (0..recorded.len().max(replayed.len())).find(|index| !same(index))
    };
    let (as_declared, as_stored) = (first_difference(&declared)?, first_difference(&stored)?);
    let (index, replayed) = if as_stored > as_declared { (as_stored, stored) } else { (as_declared, declared) };
    let at = |items: &[Json]| items.get(index).cloned().unwrap_or_default();
    Some(Difference { kind, recorded: at(&recorded), replayed: at(&replayed) })
}

/// A server closes stages in the order in which its database keeps their ids: the shorter first.
fn in_storage_order(items: &[Json], ended: &[&str]) -> Vec<Json> {
    let stage = |item: &Json| {
        let id = match (item["kind"].as_str()?, item["type"].as_str()) {
            ("stage_exited", _) => &item["element"],
            ("emit_event", Some("process.stage_exited")) => &item["payload"]["stage"],
            _ => return None,
        };
        ended.iter().find(|ended| id == **ended).map(|id| (id.len(), *id))
    };
    let mut exits: Vec<_> = items.iter().filter(|item| stage(item).is_some()).collect();
    exits.sort_by_key(|item| stage(item));
    let mut exits = exits.into_iter();
    items.iter().map(|item| stage(item).and_then(|_| exits.next()).unwrap_or(item).clone()).collect()
}

pub fn data(recorded: &Json, replayed: &Json) -> Option<Difference> {
    differing(DivergenceKind::Data, recorded, replayed)
}

pub fn states(recorded: &Stored, replayed: &Stored) -> Option<Difference> {
    if recorded == replayed {
        return None;
    }
    let (recorded, replayed) = (json!(recorded), json!(replayed));
    data(&recorded["data"], &replayed["data"])
        .or_else(|| differing(DivergenceKind::Timer, &recorded["timers"], &replayed["timers"]))
        .or_else(|| differing(DivergenceKind::State, &recorded, &replayed))
}

fn differing(kind: DivergenceKind, recorded: &Json, replayed: &Json) -> Option<Difference> {
    (!agree(recorded, replayed)).then(|| Difference { kind, recorded: recorded.clone(), replayed: replayed.clone() })
}

/// Equality, apart from the prose of errors that an engine words itself: no two implementations share that.
pub fn agree(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            let worded = a.contains_key("status") && a.get("type").and_then(Json::as_str).is_some_and(is_worded);
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| (worded && key == "detail") || agree(a, b)))
        }
        _ => json::equal(a, b),
    }
}

fn is_worded(error_type: &str) -> bool {
    const WORDED: &[&str] = &[
        "expression_error",
        "expression_cost_exceeded",
        "form_invalid",
        "task_cancelled",
        "timeout",
        "invalid_due",
        "invalid_duration",
        "step_limit_exceeded",
    ];
    WORDED.contains(&error_type) || error_type.starts_with("decision_") || error_type.starts_with("calendar_")
}
