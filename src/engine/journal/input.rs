//! What happens to an instance.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Id, or_default};
use crate::engine::named::{named, tokens};
use crate::engine::{Failure, Status};
use crate::expr::Survey;
use crate::json::{self, Json, Object};
use crate::shape::Name;
use crate::time::Instant;

/// Deserialising fails for a kind or a command that the platform refuses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    #[serde(flatten)]
    pub body: Body,
    pub at: Instant,
    pub actor_id: Option<Name>,
}

named! {
    #[derive(Deserialize)]
    #[serde(tag = "kind", content = "body")]
    pub enum Body {
        Start(Start),
        Event { event: Arc<Event> },
        Task(TaskAnswer),
        Approval(VoteAnswer),
        Skill(SkillAnswer),
        Child(ChildAnswer),
        Recall(RecallAnswer),
        Timer {
            timer_id: Option<Id>,
            #[serde(skip_serializing_if = "Option::is_none")]
            detected_at: Option<Instant>,
        },
        IntentFailed(IntentFailure),
        /// The calendar with this key has a new version.
        Calendar { key: Option<Name> },
        Command(Command),
        /// The state has just been carried to this program.
        Migrated { from_version: Option<i64>, to_version: Option<i64> },
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    #[serde(default, deserialize_with = "or_default")]
    pub instance_id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Arc<Event>>,
    /// With a key the start is explicit: neither `start.on` nor `start.set` applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Arc<Json>>,
}

impl Start {
    pub fn by_event(instance_id: Id, event: Arc<Event>) -> Self {
        Self { instance_id, event: Some(event), key: None, data: None }
    }

    pub fn explicit(instance_id: Id, key: &str, data: Arc<Json>) -> Self {
        Self { instance_id, event: None, key: Some(key.into()), data: Some(data) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskAnswer {
    pub activity_id: Option<Id>,
    #[serde(default, deserialize_with = "or_default")]
    pub status: TaskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Arc<Json>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VoteAnswer {
    pub activity_id: Option<Id>,
    pub approval_id: Option<Id>,
    pub outcome: Option<VoteOutcome>,
    pub principal: Option<Name>,
    /// The step's approvals, less the cancelled ones.
    pub total: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillAnswer {
    pub activity_id: Option<Id>,
    #[serde(default, deserialize_with = "or_default")]
    pub status: SkillStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Arc<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<SkillError>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillError {
    pub code: Option<Name>,
    pub status: Option<i64>,
    pub message: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChildAnswer {
    pub activity_id: Option<Id>,
    pub status: Status,
    pub outcome: Option<Name>,
    pub data: Option<Arc<Json>>,
    pub error: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RecallAnswer {
    pub activity_id: Option<Id>,
    #[serde(default, deserialize_with = "or_default")]
    pub status: RecallStatus,
    /// `{nodes, edges, truncated}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Arc<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Name>,
}

/// The host could not carry out an intent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IntentFailure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity_id: Option<Id>,
    /// The intent's kind.
    pub intent: Option<Name>,
    pub code: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<i64>,
    pub detail: Option<Name>,
}

named! {
    /// An operator's order.
    #[derive(Deserialize)]
    #[serde(tag = "action")]
    pub enum Command {
        Suspend {
            #[serde(default, deserialize_with = "or_default")]
            reason: Name,
        },
        Resume {
            #[serde(default, deserialize_with = "or_default")]
            reason: Name,
        },
        Cancel {
            #[serde(default, deserialize_with = "or_default")]
            reason: Name,
            /// True unless given.
            #[serde(skip_serializing_if = "Option::is_none")]
            compensate: Option<bool>,
        },
        StartDiscretionary { stage: Name, step: Name },
    }
}

// The platform looks only for the good status of an answer, and takes anything else for the bad one.
tokens! {
    #[derive(Default)]
    pub enum TaskStatus { Completed, #[default] #[serde(other)] Cancelled }
    #[derive(Default)]
    pub enum SkillStatus { Succeeded, #[default] #[serde(other)] Failed }
    #[derive(Default)]
    pub enum RecallStatus { Completed, #[default] #[serde(other)] TimedOut }
    pub enum VoteOutcome { Approved, Rejected, Cancelled }
}

impl Body {
    pub fn event(&self) -> Option<&Arc<Event>> {
        match self {
            Self::Start(start) => start.event.as_ref(),
            Self::Event { event } => Some(event),
            _ => None,
        }
    }

    /// The activity that it answers.
    pub fn activity(&self) -> Option<&Id> {
        match self {
            Self::Task(TaskAnswer { activity_id, .. })
            | Self::Approval(VoteAnswer { activity_id, .. })
            | Self::Skill(SkillAnswer { activity_id, .. })
            | Self::Child(ChildAnswer { activity_id, .. })
            | Self::Recall(RecallAnswer { activity_id, .. })
            | Self::IntentFailed(IntentFailure { activity_id, .. }) => activity_id.as_ref(),
            _ => None,
        }
    }
}

impl Input {
    /// The input as the journal keeps it: with its numbers in stored form.
    pub(in crate::engine) fn recorded(&self) -> Self {
        let mut input = self.clone();
        let (event, data) = match &mut input.body {
            Body::Start(start) => (start.event.as_mut(), start.data.as_mut()),
            Body::Event { event } => (Some(event), None),
            Body::Task(TaskAnswer { task: data, .. })
            | Body::Skill(SkillAnswer { output: data, .. })
            | Body::Child(ChildAnswer { data, .. })
            | Body::Recall(RecallAnswer { result: data, .. }) => (None, data.as_mut()),
            _ => (None, None),
        };
        if let Some(event) = event.filter(|event| !is_stored(&event.payload)) {
            let event = Arc::make_mut(event);
            json::normalise_numbers(&mut event.payload);
            event.variable.take();
        }
        if let Some(data) = data.filter(|data| !is_stored(data)) {
            json::normalise_numbers(Arc::make_mut(data));
        }
        input
    }
}

fn is_stored(value: &Json) -> bool {
    match value {
        Json::Number(number) => !number.is_f64() || number.as_f64().is_some_and(|value| json::number(value).is_f64()),
        Json::Array(items) => items.iter().all(is_stored),
        Json::Object(members) => members.values().all(is_stored),
        _ => true,
    }
}

/// One of the platform's own events, or an observation from outside.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Event {
    pub id: Option<Id>,
    #[serde(rename = "type")]
    pub type_: Option<Name>,
    /// Kept as it arrived: the platform does not normalise it.
    pub time: Option<Name>,
    pub entity_type: Option<Name>,
    pub entity_id: Option<Name>,
    pub actor_id: Option<Name>,
    pub correlation_id: Option<Name>,
    pub payload: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(skip)]
    variable: OnceLock<(Json, Survey)>,
}

impl Event {
    pub fn new(id: Id, type_: Name, time: Instant, actor_id: Option<Name>, payload: Json) -> Self {
        let time = Some(time.to_string().into());
        Self { id: Some(id), type_: Some(type_), time, actor_id, payload, ..Self::default() }
    }

    pub fn observation(
        id: Id,
        kind: Name,
        source: Option<Name>,
        time: Instant,
        actor_id: Option<Name>,
        payload: Json,
    ) -> Self {
        Self {
            observation: Some(kind),
            source,
            ..Self::new(id, "observation.recorded".into(), time, actor_id, payload)
        }
    }

    /// The members of `event` besides the payload.
    fn header(&self) -> [(&'static str, &Option<Name>); 7] {
        [
            ("id", &self.id),
            ("type", &self.type_),
            ("time", &self.time),
            ("entityType", &self.entity_type),
            ("entityId", &self.entity_id),
            ("actorId", &self.actor_id),
            ("correlationId", &self.correlation_id),
        ]
    }

    /// What expressions see as `event`.
    pub(in crate::engine) fn variable(&self) -> &(Json, Survey) {
        self.variable.get_or_init(|| {
            let header = self.header().into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?.into())));
            let payload = if self.payload.is_null() { Object::new().into() } else { self.payload.clone() };
            (header.chain([("payload", payload)]).collect(), Survey::default())
        })
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        (self.header(), &self.payload, &self.observation, &self.source)
            == (other.header(), &other.payload, &other.observation, &other.source)
    }
}
