//! A record flattened as the journal API serves it: the input, then each decision, then each intent.

use serde::Serialize;

use super::{Decided, Decision, Id, Record};
use crate::json::{Json, Object};
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub seq: u64,
    pub at: Instant,
    pub actor_id: Option<Name>,
    pub event_id: Option<Id>,
    /// `input`, `intent`, or the group of a decision.
    pub kind: &'static str,
    pub element: Option<Name>,
    pub reason: String,
    /// A journal that is attached to a skill's input goes without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Object>,
}

impl Record {
    /// `source` is the host's reference to where the input came from.
    pub fn entries(&self, source: &str) -> impl Iterator<Item = Entry> {
        let entry = |kind, element, reason, data| Entry {
            seq: self.seq,
            at: self.input.at,
            actor_id: self.input.actor_id.clone(),
            event_id: self.input.body.event().and_then(|event| event.id.clone()),
            kind,
            element,
            reason,
            data: Some(data),
        };
        let data = Object::from_iter([("input".to_owned(), members(&self.input).into())]);
        let input = entry("input", None, format!("{}: {source}", self.input.body.name()), data);
        let decisions = self.decisions.iter().map(move |Decision { kind, element }| {
            let data = retagged(kind, "decision");
            let why = ["reason", "cause"].iter().find_map(|key| data.get(*key)?.as_str().filter(|why| !why.is_empty()));
            let reason = why.map_or_else(|| kind.name().to_owned(), |why| format!("{}: {why}", kind.name()));
            entry(group(kind), element.clone(), reason, data)
        });
        let intents = self.intents.iter().map(move |intent| {
            let data = retagged(intent, "intent");
            let element = data.get("element").and_then(Json::as_str).map(Name::from);
            entry("intent", element, intent.name().to_owned(), data)
        });
        std::iter::once(input).chain(decisions).chain(intents)
    }
}

fn group(decided: &Decided) -> &'static str {
    use Decided::*;
    match decided {
        StageEntered { .. } | StageExited { .. } => "stage",
        MilestoneReached { .. } | MilestoneLost { .. } => "milestone",
        TimerSet { .. } | TimerFired { .. } | TimerRescheduled { .. } | TimerKept { .. } | Escalated { .. } => "timer",
        Vote { .. } | ApprovalDecided { .. } => "vote",
        RecallCompleted { .. } | RecallTimedOut { .. } => "recall",
        CompensationStarted(_) | Compensated(_) => "compensation",
        DeadlineMigrated { .. } => "migration",
        ErrorRaised { .. }
        | ErrorCaught { .. }
        | ErrorHandled
        | IntentFailed { .. }
        | Failed { .. }
        | ProjectionIncomplete { .. }
        | RetryScheduled { .. } => "error",
        _ => "transition",
    }
}

fn members(item: &impl Serialize) -> Object {
    match serde_json::to_value(item) {
        Ok(Json::Object(members)) => members,
        _ => Object::new(),
    }
}

/// The members of a decision or an intent, with its `kind` under the name `tag`.
fn retagged(item: &impl Serialize, tag: &str) -> Object {
    members(item).into_iter().map(|(key, value)| (if key == "kind" { tag.to_owned() } else { key }, value)).collect()
}
