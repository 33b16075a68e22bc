//! A deadline as it is stored, and as it is shown at some moment.

use chrono::TimeDelta;

use super::{Activity, Purpose, State, Unit};
use crate::engine::named::tokens;
use crate::engine::{Id, ProcessError};
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub struct Deadline {
    pub state: DeadlineState,
    /// `None` if it could not be computed.
    pub due_at: Option<Instant>,
    pub warn_at: Option<Instant>,
    pub provisional: bool,
    pub timer: Option<Id>,
    pub warn_timer: Option<Id>,
    pub error: Option<ProcessError>,
    /// The suspensions that began when it was already overdue.
    pub stops: Vec<Stop>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub from: Instant,
    pub to: Option<Instant>,
}

tokens! {
    pub enum DeadlineState { Pending, Warning, Breached, Failed }
    /// In the order in which an instance prefers them when it shows one state for all its deadlines.
    #[derive(PartialOrd, Ord)]
    pub enum Sla { Breached, Warning, Unknown, Paused, Ok, None }
}

/// What a person is shown of a deadline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlaReading {
    pub state: Sla,
    pub due_at: Option<Instant>,
    pub warn_at: Option<Instant>,
    /// In whole seconds.
    pub remaining: Option<(i64, Unit)>,
    pub overdue_seconds: Option<i64>,
}

impl Deadline {
    /// The whole seconds that have passed by `at` since it was due, not counting stops.
    pub fn overdue_seconds(&self, at: Instant) -> i64 {
        let Some(due) = self.due_at else { return 0 };
        let overlap = |stop: &Stop| (stop.to.map_or(at, |to| to.min(at)) - stop.from.max(due)).max(TimeDelta::zero());
        ((at - due) - self.stops.iter().map(overlap).sum::<TimeDelta>()).num_seconds().max(0)
    }

    pub fn is_overdue(&self, at: Instant) -> bool {
        self.state == DeadlineState::Breached || self.due_at.is_some_and(|due| due <= at)
    }
}

impl State {
    /// The deadline of an activity, or with `None` of the process, as shown at `at`. A closed instance is read at the
    /// time that it closed.
    pub fn sla(&self, activity: Option<&Activity>, at: Instant) -> SlaReading {
        let bare = |state| SlaReading { state, due_at: None, warn_at: None, remaining: None, overdue_seconds: None };
        let Some(deadline) = activity.map_or(&self.deadline, |activity| &activity.deadline) else {
            return bare(Sla::None);
        };
        let Some(due_at) = deadline.due_at else { return bare(Sla::Unknown) };
        let timer = self.timers_of(activity.map(|activity| &activity.id)).find(|timer| timer.purpose == Purpose::Sla);
        if let Some(freeze) = timer.filter(|timer| !timer.froze_overdue()).and_then(|timer| timer.frozen) {
            let remaining = freeze.remaining.map(|left| (left.num_seconds(), freeze.unit));
            return SlaReading { remaining, ..bare(Sla::Paused) };
        }
        let at = self.closed_at.unwrap_or(at);
        let dated = |state| SlaReading { due_at: Some(due_at), warn_at: deadline.warn_at, ..bare(state) };
        if deadline.is_overdue(at) {
            return SlaReading { overdue_seconds: Some(deadline.overdue_seconds(at)), ..dated(Sla::Breached) };
        }
        let warned = deadline.state == DeadlineState::Warning || deadline.warn_at.is_some_and(|warn_at| warn_at <= at);
        let remaining = Some(((due_at - at).num_seconds(), Unit::Wall));
        SlaReading { remaining, ..dated(if warned { Sla::Warning } else { Sla::Ok }) }
    }

    /// The most pressing state among the deadlines of the process and of its open steps.
    pub fn overall_sla(&self, at: Instant) -> Sla {
        let steps = self.activities.iter().map(|activity| self.sla(Some(activity), at).state);
        steps.fold(self.sla(None, at).state, Ord::min)
    }
}
