//! The `process.*` events that an instance emits.

use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{Chain, Compensation, DeadlineScope, Declared, Detector, Id, MoveCause, Paths, PauseCause, as_object};
use crate::engine::named::named;
use crate::engine::{Identity, ProcessError};
use crate::json::{Json, Object};
use crate::model::process::EscalationAction;
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub struct Emission {
    pub instance: Arc<Identity>,
    pub event: Emitted,
    /// Only the events of a deadline have them.
    pub addressees: Option<Box<Addressees>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Addressees {
    pub owner: Chain,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<Chain>,
}

named! {
    /// Its `name` is the event's type, and it serialises to its own members of the payload. Those of type `()` are
    /// null until the host publishes the event.
    #[serde(untagged)]
    pub enum Emitted after "process." {
        Started { trigger_event_id: Option<Id>, trigger_type: Option<Name>, memory: Option<Box<Memory>> },
        Correlated { trigger_event_id: Option<Id>, trigger_type: Option<Name>, changed_fields: Paths },
        DataChanged { changed_fields: Paths, element: Name, memory: Option<Box<Memory>> },
        StageEntered { stage: Name },
        StageExited { stage: Name },
        MilestoneReached { milestone: Name, stage: Name },
        MilestoneLost { milestone: Name, stage: Name },
        TimerFired { timer_id: Id, element: Name, due_at: Instant },
        TimerRescheduled {
            timer_id: Id,
            element: Name,
            previous_due_at: Instant,
            due_at: Instant,
            provisional: bool,
            cause: MoveCause,
            changed_fields: Paths,
        },
        Escalated { element: Name, level: usize, action: EscalationAction, task_id: (), to: Vec<String> },
        SlaWarning {
            #[serde(flatten)]
            subject: DeadlineSubject,
            due_at: Option<Instant>,
            warn_at: Option<Instant>,
            provisional: bool,
            assignee: (),
        },
        SlaBreached {
            #[serde(flatten)]
            subject: DeadlineSubject,
            due_at: Option<Instant>,
            detected_at: Instant,
            overdue_seconds: i64,
            detected_by: Detector,
            provisional: bool,
            assignee: (),
        },
        SlaFailed {
            #[serde(flatten)]
            subject: DeadlineSubject,
            error: ProcessError,
        },
        Suspended { cause: PauseCause, reason: Name },
        Resumed { cause: PauseCause },
        Compensated(Compensation),
        RecallCompleted {
            step: Name,
            recall_id: Id,
            as_of: Instant,
            node_count: usize,
            edge_count: usize,
            truncated: bool,
            result_hash: Name,
        },
        RecallTimedOut { step: Name, recall_id: Id, reason: Name },
        Completed { outcome: Name, memory: Option<Box<Memory>> },
        Cancelled { reason: Name, compensated: bool },
        Failed { error: ProcessError, element: Option<Name> },
    }
}

/// Whose deadline an event is about: a step's, or with no element the process's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeadlineSubject {
    pub scope: DeadlineScope,
    pub element: Option<Name>,
    pub activity_id: Option<Id>,
    pub attempt: (),
    pub owner: (),
}

/// What `spec.memory` selects of a case.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Memory {
    pub case: MemoryCase,
    #[serde(serialize_with = "as_object")]
    pub facts: Vec<(Name, Json)>,
    pub entities: Vec<MemoryEntity>,
    #[serde(serialize_with = "or_empty_object")]
    pub documents: Declared,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemoryCase {
    pub kind: Name,
    pub key: Option<Name>,
    pub title: Json,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemoryEntity {
    pub kind: Name,
    pub key: Name,
    pub name: Json,
    pub rel: Name,
}

/// An event's own members after those that name the instance.
#[derive(Serialize)]
pub(in crate::engine) struct Payload<'a, T> {
    #[serde(flatten)]
    pub instance: &'a Identity,
    #[serde(flatten)]
    pub members: T,
}

impl Serialize for Emission {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut intent = serializer.serialize_struct("Emission", 2 + usize::from(self.addressees.is_some()))?;
        intent.serialize_field("type", self.event.name())?;
        intent.serialize_field("payload", &Payload { instance: &self.instance, members: &self.event })?;
        if let Some(addressees) = &self.addressees {
            intent.serialize_field("addressees", addressees)?;
        }
        intent.end()
    }
}

fn or_empty_object<S: Serializer>(declared: &Declared, serializer: S) -> Result<S::Ok, S::Error> {
    match declared.to_json() {
        Json::Null => Object::new().serialize(serializer),
        value => value.serialize(serializer),
    }
}
