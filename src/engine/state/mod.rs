//! All that an instance remembers between inputs.
//!
//! Steps, blocks, stages and timers are indexes into the program's outline. Users' JSON is shared, so a clone is cheap.

mod activity;
mod deadline;
mod thread;
mod timer;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use activity::*;
pub use deadline::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
pub use thread::*;
pub use timer::*;

use super::named::tokens;
use super::{Failure, Id, Input, ProcessError};
use crate::expr::Survey;
use crate::json::Json;
use crate::program::{Program, StepId};
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub identity: Arc<Identity>,
    pub status: Status,
    pub outcome: Option<Name>,
    pub error: Option<Failure>,
    pub attention: Option<Attention>,
    /// Set from the moment that a cancel is requested.
    pub closing: Option<Closing>,
    pub started_at: Instant,
    /// The time of the last input, which moves on even after the instance has closed.
    pub clock: Instant,
    pub closed_at: Option<Instant>,
    /// The number of the last input, from 0.
    pub seq: u64,
    pub counters: Counters,
    pub data: Arc<Json>,
    /// Whoever changes `data` revises or forgets this.
    pub data_survey: Survey,
    /// In the order of `spec.stages`.
    pub stages: Vec<StageState>,
    /// By the index of the stage and of the milestone in it. One that was never reached is absent.
    pub milestones: BTreeMap<(usize, usize), bool>,
    /// Like the next three lists, in the order of creation.
    pub threads: Vec<Thread>,
    pub activities: Vec<Activity>,
    pub timers: Vec<Timer>,
    pub done: Vec<Done>,
    /// Inputs that wait for the instance to resume.
    pub deferred: Vec<Input>,
    pub last_task: Option<Arc<Json>>,
    pub retrospective: Option<RetrospectivePhase>,
    /// The deadline of the whole case.
    pub deadline: Option<Deadline>,
}

/// Serialises to the members that open the payload of every event.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub instance_id: Id,
    pub definition_key: Name,
    pub version: i64,
    #[serde(rename = "instanceKey")]
    pub key: Name,
}

tokens! {
    pub enum Status { Running, Suspended, Completed, Failed, Cancelled }
    pub enum StageStatus { Available, Active, Completed }
    pub enum AttentionReason { CompensationFailed }
}

impl Status {
    pub fn is_closed(self) -> bool {
        !matches!(self, Self::Running | Self::Suspended)
    }
}

/// Something that a person has to look into.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attention {
    pub reason: AttentionReason,
    pub element: Option<Name>,
    pub error: ProcessError,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Closing {
    pub reason: Name,
    pub compensated: bool,
}

/// The last number that each kind of object was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub thread: u32,
    pub activity: u32,
    pub timer: u32,
    pub done: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageState {
    pub status: StageStatus,
    pub entered_at: Option<Instant>,
    pub runs: u32,
    /// The input during which it last closed.
    pub closed_seq: Option<u64>,
}

impl StageState {
    pub const AVAILABLE: Self = Self { status: StageStatus::Available, entered_at: None, runs: 0, closed_seq: None };
}

/// A completed step that has `onCompensate`.
#[derive(Clone, Debug, PartialEq)]
pub struct Done {
    pub n: u32,
    pub step: StepId,
    /// `{id, status, result}`, which its compensation reads as `compensated`.
    pub result: Arc<Json>,
    pub compensated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RetrospectivePhase {
    Proposing { activity: Id },
    Review { activity: Id },
    Done { confirmed: usize },
    Failed { error: ProcessError },
}

impl State {
    /// An instance in which nothing has happened yet.
    pub fn new(program: &Program, identity: Identity, at: Instant, data: Arc<Json>) -> Self {
        Self {
            identity: Arc::new(identity),
            status: Status::Running,
            outcome: None,
            error: None,
            attention: None,
            closing: None,
            started_at: at,
            clock: at,
            closed_at: None,
            seq: 0,
            counters: Counters::default(),
            data,
            data_survey: Survey::default(),
            stages: vec![StageState::AVAILABLE; program.spec.stages.len()],
            milestones: Default::default(),
            threads: Vec::new(),
            activities: Vec::new(),
            timers: Vec::new(),
            done: Vec::new(),
            deferred: Vec::new(),
            last_task: None,
            retrospective: None,
            deadline: None,
        }
    }

    /// What is left in a state whose data has moved on.
    pub(super) fn no_data() -> Arc<Json> {
        thread_local!(static NULL: Arc<Json> = Arc::default());
        NULL.with(Arc::clone)
    }

    /// A copy to keep as history. The next write would have to copy any data that it shared.
    pub fn without_data(&self) -> Self {
        Self { data: Self::no_data(), data_survey: Survey::default(), ..self.clone() }
    }

    pub fn is_closed(&self) -> bool {
        self.status.is_closed()
    }

    pub fn thread(&self, id: ThreadId) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.id == id)
    }

    pub fn activity(&self, id: &str) -> Option<&Activity> {
        self.activities.iter().find(|activity| *activity.id == *id)
    }

    pub fn timer(&self, id: &str) -> Option<&Timer> {
        self.timers.iter().find(|timer| *timer.id == *id)
    }

    /// The timers of an activity, or with `None` those of the process and its stages, in the order of creation.
    pub fn timers_of<'a>(&'a self, activity: Option<&'a Id>) -> impl Iterator<Item = &'a Timer> {
        self.timers.iter().filter(move |timer| timer.activity.as_ref() == activity)
    }

    /// The timers that may fire: those not frozen, of an instance that is not closed.
    pub fn pending_timers(&self) -> impl Iterator<Item = &Timer> {
        self.timers.iter().filter(|timer| timer.frozen.is_none() && !self.is_closed())
    }

    /// The latest activity of a step that is still open.
    pub fn newest_activity(&self, step: StepId) -> Option<&Activity> {
        self.activities.iter().rfind(|activity| activity.place.is_some_and(|place| place.step == step))
    }

    pub fn is_reached(&self, stage: usize, milestone: usize) -> bool {
        self.milestones.get(&(stage, milestone)) == Some(&true)
    }

    /// What expressions see as `stage`.
    pub fn stage_variable(&self, program: &Program) -> Json {
        let view =
            |status| json!({"completed": status == StageStatus::Completed, "active": status == StageStatus::Active});
        let stages = program.spec.stages.iter().zip(&self.stages);
        stages.map(|(declared, stage)| (declared.id.as_str(), view(stage.status))).collect()
    }

    /// What expressions see as `milestone`.
    pub fn milestone_variable(&self, program: &Program) -> Json {
        let name = |&(stage, index): &(usize, usize)| program.spec.stages[stage].milestones[index].id.as_str();
        self.milestones.iter().map(|(milestone, reached)| (name(milestone), *reached)).collect()
    }

    /// What expressions see as `instance`.
    pub fn instance_variable(&self, now: Instant) -> Json {
        let Identity { instance_id, key, version, .. } = &*self.identity;
        json!({"id": instance_id, "key": key, "version": version, "startedAt": self.started_at, "clock": now})
    }

    /// A suspension holds the work of stages, and lets the blocks of events and process timers run.
    pub fn is_paused(&self, scope: Scope) -> bool {
        self.status == Status::Suspended && matches!(scope, Scope::Stage(_))
    }

    pub fn is_activity_paused(&self, activity: &Activity) -> bool {
        activity.place.and_then(|place| self.thread(place.thread)).is_some_and(|thread| self.is_paused(thread.scope))
    }
}
