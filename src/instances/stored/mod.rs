//! The state of an instance as the platform stores it: by names and pointers, where [`State`] has indexes.
//!
//! [`State`]: crate::engine::State

mod read;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::{
    ActivityKind, Attention, Chain, Counters, DeadlineScope, DeadlineState, Event, Failure, Id, Input, Number,
    ProcessError, Quorum, StageStatus, Status, TimerKind, TimerState, TryPhase, Unit, Vote,
};
use crate::json::Json;
use crate::model::process::{ApprovalMode, ForkMode, OnDue};
use crate::shape::Name;
use crate::time::Instant;

/// Declares stored objects. The members after `;` are left out when they do not apply.
macro_rules! stored {
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident { $($field:ident: $type:ty),* $(; $($optional:ident: $inner:ty),*)? }
    )*) => {$(
        $(#[$meta])*
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        $visibility struct $name {
            $($field: $type,)*
            $($(#[serde(skip_serializing_if = "Option::is_none")] $optional: Option<$inner>,)*)?
        }
    )*};
}

stored! {
    pub struct Stored {
        instance_id: Id, definition_key: Name, version: i64, key: Name,
        status: Status, outcome: Option<Name>, error: Option<Failure>, attention: Option<Attention>,
        closing: Option<Closing>,
        started_at: Instant, clock: Instant, seq: u64, counters: Counters,
        data: Arc<Json>,
        stages: BTreeMap<Name, Stage>, milestones: BTreeMap<Name, bool>,
        threads: BTreeMap<Name, Thread>, activities: BTreeMap<Id, Activity>, timers: BTreeMap<Id, Timer>,
        done: Vec<Done>, deferred: Vec<Input>, last_task: Option<Arc<Json>>, retrospective: Option<Retrospective>;
        sla: Deadline
    }

    struct Stage { state: StageStatus, entered_at: Option<Instant>, runs: u32, closed_seq: Option<u64> }

    struct Done { n: u32, step: Name, result: Arc<Json>, compensated: bool }

    struct Thread {
        id: Name, n: u32, scope: String, parent: Option<Name>, stack: Vec<Frame>, wait: Option<Name>,
        event: Option<Arc<Event>>, step: Option<Arc<Json>>, task: Option<Arc<Json>>
    }

    struct Activity {
        id: Id, n: u32, kind: ActivityKind, thread: Name, element: Name, opened_at: Instant, timers: Vec<Id>;
        sla: Deadline, assign: Chain, due: Option<Instant>,
        quorum: Quorum, mode: ApprovalMode, early: bool, total: Option<i64>, votes: BTreeMap<Id, Vote>,
        skill: Name, process: Name, proposed: usize
    }

    struct Timer {
        id: Id, n: u32, kind: TimerKind, element: Name, recipe: Recipe, base: Instant, reads: Arc<[String]>,
        due_at: Option<Instant>, state: TimerState, remaining: Option<Number>, provisional: bool,
        frozen_from: Option<Instant>, scope: String;
        boundary: Name, activity: Id, on_due: OnDue, level: usize, escalation: String, sla: DeadlineScope,
        remaining_unit: Unit, frozen_at: Instant, paused: Vec<Pause>
    }

    struct Pause { amount: Number, unit: Unit, calendar: Option<Name> }

    struct Deadline {
        state: DeadlineState, due_at: Option<Instant>, warn_at: Option<Instant>, provisional: bool,
        timer: Option<Id>, warn_timer: Option<Id>, error: Option<ProcessError>;
        overdue_stops: Vec<Stop>
    }

    struct Stop { from: Instant, to: Option<Instant> }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Closing {
    Cancel { reason: Option<Name>, compensated: bool },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "phase", rename_all = "snake_case")]
enum Retrospective {
    Proposing { activity: Id },
    Review { activity: Id },
    Done { confirmed: usize },
    Failed { error: ProcessError },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Frame {
    Seq {
        block: String,
        index: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        bindings: Option<BTreeMap<Name, Arc<Json>>>,
        /// Where old states keep the binding `compensated`.
        #[serde(skip_serializing)]
        step_var: Option<Arc<Json>>,
    },
    Try {
        step: Name,
        attempt: u32,
        phase: TryPhase,
    },
    Fork {
        step: Name,
        mode: ForkMode,
        children: Vec<Name>,
        branches: Vec<Name>,
        finished: Vec<Name>,
    },
    Compensation {
        scope: Name,
        steps: Vec<Name>,
        element: Option<Name>,
    },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Recipe {
    Duration {
        value: Name,
    },
    At {
        path: String,
    },
    Workdays {
        n: Number,
        calendar: Name,
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<String>,
    },
    Workhours {
        hours: Number,
        calendar: Name,
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<String>,
    },
    Before {
        due: Box<Recipe>,
        span: Box<Recipe>,
    },
    After {
        due: Option<Box<Recipe>>,
        after: Option<Box<Recipe>>,
    },
}
