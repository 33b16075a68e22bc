//! `process.step_entered` and `process.step_exited`, which the host derives by comparing two states.

use serde::Serialize;

use super::journal::Payload;
use super::named::tokens;
use super::{
    Activity, ActivityKind, Body, CancelReason, DeadlineState, Decided, Id, Record, State, Status, TaskStatus,
    TimerKind, VoteOutcome,
};
use crate::program::{Program, StepId};
use crate::shape::Name;
use crate::time::Instant;

/// The exits and then the entries that one input caused, each in the order of opening. A step that opened and closed
/// within the input gives neither.
pub fn step_events<'a>(
    before: Option<&'a State>,
    after: &'a State,
    record: &'a Record,
) -> impl Iterator<Item = StepEvent<'a>> {
    let only_in = move |one: Option<&'a State>, other: Option<&'a State>, passage| {
        let missing = move |activity: &&Activity| other.is_none_or(|other| other.activity(&activity.id).is_none());
        let activities = one.into_iter().flat_map(|state| &state.activities).filter(missing);
        activities.filter(|activity| activity.kind() != ActivityKind::Retry).filter_map(move |activity| {
            Some(StepEvent { passage, step: activity.place?.step, activity, before, after, record })
        })
    };
    only_in(before, Some(after), Passage::Exited).chain(only_in(Some(after), before, Passage::Entered))
}

#[derive(Clone, Copy, Debug)]
pub struct StepEvent<'a> {
    pub passage: Passage,
    pub step: StepId,
    pub activity: &'a Activity,
    before: Option<&'a State>,
    after: &'a State,
    record: &'a Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Entered,
    Exited,
}

tokens! {
    pub enum StepOutcome { TimedOut, Withdrawn, Failed, Interrupted, Cancelled, Completed }
}

/// What the host made for a step.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handles {
    pub task_id: Option<Id>,
    /// Sorted.
    pub approval_ids: Vec<Id>,
    pub skill_invocation_id: Option<Id>,
    pub child_instance_id: Option<Id>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Members<'a> {
    element: &'a Name,
    stage: Option<&'a str>,
    step_kind: &'static str,
    attempt: u32,
    activity_id: &'a Id,
    entered_at: Instant,
    due: Option<Instant>,
    #[serde(flatten)]
    particulars: Particulars,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Particulars {
    Entered {
        waits_for: &'static str,
        #[serde(flatten)]
        handles: Handles,
        warn_at: Option<Instant>,
        provisional: bool,
    },
    Exited {
        exited_at: Instant,
        outcome: StepOutcome,
        duration_seconds: i64,
        breached: bool,
        overdue_seconds: Option<i64>,
    },
}

impl<'a> StepEvent<'a> {
    /// The event's type.
    pub fn name(&self) -> &'static str {
        match self.passage {
            Passage::Entered => "process.step_entered",
            Passage::Exited => "process.step_exited",
        }
    }

    /// `attempt` counts the step's entries in this instance from 1, and an exit repeats its entry's. Only an entry
    /// shows the `handles`.
    pub fn payload(&self, program: &'a Program, attempt: u32, handles: Handles) -> impl Serialize + use<'a> {
        let members = Members {
            element: &self.activity.element,
            stage: program.outline.stage_of(self.step).map(|stage| program.spec.stages[stage].id.as_str()),
            step_kind: program.outline[self.step].step.kind.key(),
            attempt,
            activity_id: &self.activity.id,
            entered_at: self.activity.opened_at,
            due: self.activity.deadline.as_ref().and_then(|deadline| deadline.due_at),
            particulars: match self.passage {
                Passage::Entered => self.entry(handles),
                Passage::Exited => self.exit(),
            },
        };
        Payload { instance: &self.after.identity, members }
    }

    fn entry(&self, handles: Handles) -> Particulars {
        let deadline = self.activity.deadline.as_ref();
        Particulars::Entered {
            waits_for: match self.activity.kind() {
                ActivityKind::Recall => "memory",
                ActivityKind::Listen => "event",
                ActivityKind::Wait => "time",
                kind => kind.name(),
            },
            handles,
            warn_at: deadline.and_then(|deadline| deadline.warn_at),
            provisional: deadline.is_some_and(|deadline| deadline.provisional),
        }
    }

    fn exit(&self) -> Particulars {
        let now = self.record.input.at;
        // Unlike the shown state, an exit at the very moment of the deadline is in time.
        let breach = (self.activity.deadline.as_ref()).filter(|deadline| {
            deadline.state == DeadlineState::Breached || deadline.due_at.is_some_and(|due| due < now)
        });
        Particulars::Exited {
            exited_at: now,
            outcome: self.outcome(),
            duration_seconds: (now - self.activity.opened_at).num_seconds().max(0),
            breached: breach.is_some(),
            overdue_seconds: breach.map(|deadline| deadline.overdue_seconds(now)),
        }
    }

    /// How the step ended, if this is an exit.
    pub fn outcome(&self) -> StepOutcome {
        let Activity { id, element, .. } = self.activity;
        let Record { input, decisions, .. } = self.record;
        let is_own = |timer: &Id| self.before.and_then(|state| state.timer(timer)?.activity.as_ref()) == Some(id);
        let timed_out = decisions.iter().any(|decision| match &decision.kind {
            Decided::TimerFired { timer_id, timer_kind: TimerKind::Timeout, .. } => is_own(timer_id),
            _ => false,
        });
        let withdrawn = input.body.activity() == Some(id)
            && match &input.body {
                Body::Task(answer) => answer.status == TaskStatus::Cancelled,
                Body::Approval(vote) => vote.outcome == Some(VoteOutcome::Cancelled) && vote.total == Some(0),
                _ => false,
            };
        let refused = matches!(input.body, Body::IntentFailed(_))
            && decisions.iter().any(|decision| {
                matches!(decision.kind, Decided::IntentFailed { .. }) && decision.element.as_ref() == Some(element)
            });
        let cancelled = decisions.iter().find_map(|decision| match &decision.kind {
            Decided::ActivityCancelled { activity, reason } if activity == id => Some(*reason),
            _ => None,
        });
        match cancelled {
            _ if timed_out => StepOutcome::TimedOut,
            _ if withdrawn => StepOutcome::Withdrawn,
            _ if refused || self.after.status == Status::Failed => StepOutcome::Failed,
            Some(CancelReason::Interrupted) => StepOutcome::Interrupted,
            Some(_) => StepOutcome::Cancelled,
            None => StepOutcome::Completed,
        }
    }
}
