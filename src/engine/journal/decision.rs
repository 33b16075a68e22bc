//! What the engine decided, and why.

use serde::{Serialize, Serializer};

use super::{Chain, Event, Id, Number, Paths, VoteOutcome, as_object};
use crate::engine::named::{named, tokens};
use crate::engine::{ActivityKind, Attention, ProcessError, ThreadId, TimerKind, Unit};
use crate::json::Json;
use crate::model::process::{EscalationAction, ForkMode, OnDue};
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    #[serde(flatten)]
    pub kind: Decided,
    /// The id of a step, stage, milestone or timer, or a fixed name such as `start` or `correlate:0`.
    pub element: Option<Name>,
}

impl Decision {
    pub fn element(&self) -> Option<&str> {
        self.element.as_deref()
    }
}

named! {
    /// Guards are quoted as the author wrote them.
    #[serde(tag = "kind")]
    pub enum Decided {
        Started { key: Name, trigger: Stimulus },
        Correlated { trigger: Stimulus, fields: Paths },
        EventMatched { trigger: Stimulus },
        DataSet { fields: Paths },
        StageEntered { entry: Option<Name>, run: u32 },
        StageExited { cause: ExitCause, exit: Option<Name> },
        MilestoneReached { stage: Name, when: Name },
        MilestoneLost { stage: Name, when: Name },
        DiscretionaryStarted { stage: Name, actor: Option<Name> },
        StepSkipped { when: Name },
        StepCompleted,
        StepTimedOut { activity: Id },
        ActivityOpened { activity: Id, activity_kind: ActivityKind },
        ActivityCancelled { activity: Id, reason: CancelReason },
        TaskCompleted { activity: Id, task_id: Json, actor: Option<Name> },
        Vote { activity: Id, approval_id: Id, outcome: Option<VoteOutcome>, principal: Option<Name> },
        ApprovalDecided { outcome: Verdict, cause: VerdictCause, approved_by: Vec<Name>, rejected_by: Vec<Name> },
        SkillSucceeded { activity: Id },
        ChildCompleted { activity: Id, outcome: Option<Name> },
        RecallCompleted { recall_id: Id, result_hash: Name },
        RecallTimedOut { recall_id: Id, reason: Name },
        ListenMatched { option: usize, trigger: Stimulus },
        TableDecided {
            table: Name,
            #[serde(serialize_with = "as_object")]
            inputs: Vec<(Name, Json)>,
            rules: Vec<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'static str>,
        },
        ForkStarted { mode: ForkMode, branches: Vec<Name> },
        ForkCompleted { mode: ForkMode, finished: Vec<Name> },
        ErrorRaised { error: ProcessError, thread: ThreadId },
        RetryScheduled { attempt: u32, delay: Name, error: ProcessError },
        ErrorCaught { clause: usize, error: ProcessError },
        ErrorHandled,
        IntentFailed { intent: Option<Name>, code: Option<Name> },
        CompensationStarted(Compensation),
        Compensated(Compensation),
        TimerSet {
            timer_id: Id,
            timer_kind: TimerKind,
            due_at: Option<Instant>,
            provisional: bool,
            /// The pointer and value of each computed amount of working time.
            #[serde(serialize_with = "as_object", skip_serializing_if = "Vec::is_empty")]
            computed: Vec<(Name, Number)>,
        },
        TimerFired { timer_id: Id, timer_kind: TimerKind, due_at: Instant },
        TimerRescheduled {
            timer_id: Id,
            previous_due_at: Instant,
            due_at: Option<Instant>,
            cause: MoveCause,
            #[serde(flatten)]
            frozen: Option<FrozenMove>,
        },
        TimerKept { timer_id: Id, error: ProcessError },
        Interrupted {
            /// `None` for the whole process.
            #[serde(rename = "scope", serialize_with = "as_scope")]
            stage: Option<Name>,
        },
        /// Levels count from 1.
        Escalated { level: usize, action: EscalationAction, to: Chain },
        EscalationSkipped {
            /// `None` for the timer of `onDue`.
            level: Option<usize>,
            reason: SkipReason,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<ProcessError>,
            #[serde(skip_serializing_if = "Option::is_none")]
            due_at: Option<Instant>,
            #[serde(skip_serializing_if = "Option::is_none")]
            on_due: Option<OnDue>,
        },
        SlaWarning { scope: DeadlineScope, activity: Option<Id>, due_at: Option<Instant>, warn_at: Option<Instant> },
        SlaBreached {
            scope: DeadlineScope,
            activity: Option<Id>,
            due_at: Option<Instant>,
            detected_at: Instant,
            overdue_seconds: i64,
            #[serde(skip_serializing_if = "Detector::is_timer")]
            detected_by: Detector,
        },
        SlaFailed { scope: DeadlineScope, activity: Option<Id>, error: ProcessError },
        DeadlineMigrated {
            scope: DeadlineScope,
            activity: Option<Id>,
            previous_due_at: Option<Instant>,
            due_at: Option<Instant>,
            breached: bool,
        },
        Suspended { cause: PauseCause, reason: Name },
        Resumed { cause: PauseCause },
        Deferred { reason: &'static str, input: &'static str },
        Replayed { input: &'static str },
        CancelRequested { reason: Name, actor: Option<Name>, compensate: bool },
        Cancelled { reason: Name, compensated: bool },
        Completed { outcome: Name },
        Failed { error: ProcessError, attention: Option<Box<Attention>> },
        /// The pointers of the expressions that failed.
        ProjectionIncomplete { paths: Vec<String> },
        RetrospectiveSkipped(NoRetrospective),
        RetrospectiveFailed { error: ErrorType },
        RetrospectiveProposed { proposed: usize },
        RetrospectiveDone { proposed: usize, confirmed: usize },
        Ignored(Ignored),
    }
}

/// Why an input, or a `suspend` or `resume` step, had no effect. `input` and `command` hold the name of its kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Ignored {
    InstanceClosed {
        input: &'static str,
    },
    #[serde(rename = "instance_closed")]
    CommandTooLate {
        command: &'static str,
    },
    NoMatch {
        trigger: Stimulus,
    },
    Stale {
        input: &'static str,
        activity: Option<Id>,
    },
    #[serde(rename = "stale")]
    StaleTimer {
        input: &'static str,
        timer_id: Option<Id>,
    },
    NotRunning {
        command: &'static str,
    },
    NotSuspended {
        command: &'static str,
    },
    Closing {
        command: &'static str,
    },
    StageNotActive {
        stage: Name,
    },
    NoDeadlines {
        input: &'static str,
    },
    SlaWarning {
        timer_id: Id,
    },
    SlaBreached {
        timer_id: Id,
    },
    SlaFailed {
        timer_id: Id,
    },
}

tokens! {
    pub enum ExitCause { Exit, WorkDone, Completed, Failed, Cancelled }
    pub enum CancelReason { StageExited, BranchLost, BranchFailed, Error, Interrupted, Completed, Failed, Cancelled }
    pub enum Verdict { Approved, Rejected }
    pub enum VerdictCause { Quorum, Due }
    pub enum MoveCause { DataChanged, CalendarChanged, Migrated, Resumed }
    pub enum SkipReason { DueFailed, Migrated }
    pub enum DeadlineScope { Step, Process }
    pub enum Detector { Timer, Migration }
    /// `Event` stands for a `suspend` or `resume` step.
    pub enum PauseCause { Event, Operator }
}

impl Detector {
    fn is_timer(&self) -> bool {
        *self == Self::Timer
    }
}

/// The event behind a decision, which the journal calls its trigger.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stimulus {
    pub event_id: Option<Id>,
    #[serde(rename = "type")]
    pub type_: Option<Name>,
}

impl Stimulus {
    /// No event means an explicit start.
    pub(in crate::engine) fn of(event: Option<&Event>) -> Self {
        let Some(event) = event else { return Self { event_id: None, type_: Some("command".into()) } };
        let observed = event.observation.as_ref().map(|kind| format!("observation:{kind}").into());
        Self { event_id: event.id.clone(), type_: observed.or_else(|| event.type_.clone()) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Compensation {
    /// `all`, or the ids as written, joined by commas.
    pub scope: Name,
    /// In the order in which they are undone.
    pub steps: Vec<Name>,
}

/// Where a frozen timer now stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenMove {
    pub frozen_due_at: Instant,
    pub remaining_seconds: Option<Number>,
    pub remaining_unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum NoRetrospective {
    Guarded { when: Name },
    GuardFailed { error: ProcessError },
    CaseUnknown { error: ErrorType },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ErrorType {
    #[serde(rename = "type")]
    pub type_: Name,
}

fn as_scope<S: Serializer>(stage: &Option<Name>, serializer: S) -> Result<S::Ok, S::Error> {
    match stage {
        Some(stage) => serializer.collect_str(&format_args!("stage:{stage}")),
        None => serializer.serialize_str("process"),
    }
}
