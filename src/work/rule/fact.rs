//! What sets a rule off: an observation, an event or a slot of its schedule.

use serde_json::json;
use uuid::Uuid;

use super::{OBSERVATION_EVENT, Rule};
use crate::json::Json;
use crate::model::rule::TriggerKind;
use crate::shape::Name;
use crate::time::Instant;
use crate::work::{People, Reason, Refusal, World, id_of, time_text};

const MAX_CONTENT: usize = 65_536;
const MAX_DATA: usize = 100;

#[derive(Clone, Debug)]
pub enum Fact {
    /// An observation is the event [`OBSERVATION_EVENT`].
    Event {
        type_: Name,
        payload: Json,
    },
    Slot(Instant),
}

/// Whether the text is a lower-case name that may also hold these signs.
pub(super) fn is_name(text: &str, signs: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.len() <= 128 && text.starts_with(is_plain) && text.chars().all(|c| is_plain(c) || signs.contains(c))
}

impl Fact {
    /// `reported` has `kind`, and any of `content`, `data`, `source`, `externalRef`, `workspaceId` and `taskId`.
    pub fn observation(reported: &Json, at: Instant) -> Result<Self, Refusal> {
        let mut payload = reported.clone();
        let (kind, source) = (reported["kind"].as_str().unwrap_or_default(), reported["source"].as_str());
        let content = reported["content"].as_str().map_or_else(|| format!("An observation of {kind}"), str::to_owned);
        let members = reported["data"].as_object().map_or(0, |data| data.len());
        let faults = [
            (!is_name(kind, "._-"), "its `kind` must be of lower-case letters, digits and `._-`"),
            (
                source.is_some_and(|source| !is_name(source, "._-:/")),
                "its `source` must be of lower-case letters, digits and `._-:/`",
            ),
            (content.trim().is_empty() || content.chars().count() > MAX_CONTENT, "its `content` is blank or too long"),
            (members > MAX_DATA, "its `data` has more than 100 members"),
            (source.is_none() && !reported["externalRef"].is_null(), "an `externalRef` needs a `source`"),
        ];
        faults
            .into_iter()
            .try_for_each(|(applies, why)| Reason::ObservationInvalid.when(applies, || why.to_owned()))?;
        if let Some(payload) = payload.as_object_mut() {
            payload.retain(|name, value| !value.is_null() && (name != "data" || members > 0));
            payload.extend([("content".to_owned(), content.into()), ("observedAt".to_owned(), time_text(at).into())]);
        }
        Ok(Self::Event { type_: OBSERVATION_EVENT.into(), payload })
    }

    /// Its kind, if it is an observation.
    pub(super) fn observed(&self) -> Option<&str> {
        match self {
            Self::Event { type_, payload } if &**type_ == OBSERVATION_EVENT => payload["kind"].as_str(),
            _ => None,
        }
    }

    pub(super) fn payload(&self) -> Json {
        if let Self::Event { payload, .. } = self { payload.clone() } else { json!({}) }
    }
}

impl Rule {
    pub fn workspace(&self) -> Option<Uuid> {
        Uuid::try_parse(self.spec.workspace_id.as_deref()?).ok()
    }

    /// Who reported the fact plays no part here.
    pub fn fires_on(&self, fact: &Fact) -> bool {
        let trigger = &self.spec.trigger;
        match (*trigger.kind, fact) {
            (TriggerKind::Observation, Fact::Event { payload, .. }) => {
                fact.observed() == Some(trigger.type_.as_str())
                    && trigger.source.iter().all(|source| payload["source"] == **source)
            }
            (TriggerKind::Event, Fact::Event { type_, .. }) => *type_ == trigger.type_.value,
            (kind, fact) => kind == TriggerKind::Schedule && matches!(fact, Fact::Slot(_)),
        }
    }

    /// A rule with a workspace never sees the facts of another.
    pub fn receives(&self, fact: &Fact) -> bool {
        let named = fact.payload()["workspaceId"].as_str().map(|id| Uuid::try_parse(id).ok());
        self.workspace().zip(named).is_none_or(|(own, named)| Some(own) == named)
    }
}

impl World {
    /// The root `trigger`.
    pub(super) fn trigger_of(&self, rule: &Rule, fact: &Fact) -> Json {
        let (kind, name) = (*rule.spec.trigger.kind, rule.spec.trigger.type_.as_str());
        let (type_, payload) = match fact {
            Fact::Event { type_, payload } => (type_, payload),
            Fact::Slot(at) => {
                let reference = format!("schedule:{}", at.utc().timestamp());
                return json!({"kind": kind, "type": name, "ref": reference, "scheduledAt": time_text(*at)});
            }
        };
        let entity = type_.split('.').next().unwrap_or_default();
        let named = [&payload[format!("{}Id", crate::json::camel_case(entity))], &payload["id"]];
        let named = named.into_iter().find_map(|id| Uuid::try_parse(id.as_str()?).ok());
        let (id, entity_id) = (id_of("event", self.evaluations.len()), named.unwrap_or(id_of(entity, "unnamed")));
        let mut trigger = json!({
            "kind": kind, "type": name, "ref": format!("event:{id}"), "eventId": id, "eventType": type_,
            "entityType": entity, "entityId": entity_id, "occurredAt": time_text(self.clock),
            "actorId": self.people[People::CALLER].id,
        });
        if fact.observed().is_some() {
            trigger["observationId"] = json!(entity_id);
        }
        trigger
    }
}
