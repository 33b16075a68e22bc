//! A timer, and the recipe by which its moment can be computed again.

use chrono::TimeDelta;

use super::Scope;
use crate::engine::named::tokens;
use crate::engine::{Id, Paths};
use crate::model::process::OnDue;
use crate::shape::Name;
use crate::time::Instant;
use crate::yaml::NodeId;

#[derive(Clone, Debug, PartialEq)]
pub struct Timer {
    pub id: Id,
    pub n: u32,
    pub purpose: Purpose,
    /// Its step, its declared id, or `process`.
    pub element: Name,
    pub scope: Scope,
    pub activity: Option<Id>,
    pub recipe: Recipe,
    /// The moment that the recipe counts from.
    pub base: Instant,
    /// The paths in the data whose change moves it.
    pub reads: Paths,
    /// While it is frozen, the moment that it would have had without the suspension.
    pub due_at: Instant,
    pub provisional: bool,
    pub frozen: Option<Freeze>,
    /// Its moment when it was last frozen.
    pub frozen_from: Option<Instant>,
    /// How far past suspensions have moved it.
    pub pauses: Vec<Shift>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    /// `timer` indexes the outline's timers. `declared` is the id that it was set under, which a migration keeps.
    Boundary {
        timer: usize,
        declared: Name,
    },
    Wait,
    Retry,
    Timeout,
    Due(OnDue),
    /// Levels count from 1.
    Escalation {
        level: usize,
    },
    Sla,
    SlaWarning,
}

tokens! {
    pub enum TimerKind { Boundary, Wait, Retry, Timeout, Due, Escalation, Sla, SlaWarning }
    /// What a remainder or a shift is measured in.
    pub enum Unit { Wall, WorkingSeconds, Workdays }
}

impl Purpose {
    /// Whether the `migrated` input sets it anew, so that its recipe need not outlive a migration.
    pub fn is_recounted(&self) -> bool {
        matches!(self, Self::Sla | Self::SlaWarning | Self::Escalation { .. } | Self::Due(_))
    }

    /// Whether one timer serves both: a vote has one `due` timer, whichever way it decides.
    pub(in crate::engine) fn is_like(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Due(_), Self::Due(_)))
    }
}

impl Unit {
    pub fn is_wall(&self) -> bool {
        *self == Self::Wall
    }
}

impl Timer {
    pub fn kind(&self) -> TimerKind {
        match self.purpose {
            Purpose::Boundary { .. } => TimerKind::Boundary,
            Purpose::Wait => TimerKind::Wait,
            Purpose::Retry => TimerKind::Retry,
            Purpose::Timeout => TimerKind::Timeout,
            Purpose::Due(_) => TimerKind::Due,
            Purpose::Escalation { .. } => TimerKind::Escalation,
            Purpose::Sla => TimerKind::Sla,
            Purpose::SlaWarning => TimerKind::SlaWarning,
        }
    }

    /// Whether it is one of the two timers of a deadline.
    pub fn is_of_deadline(&self) -> bool {
        matches!(self.purpose, Purpose::Sla | Purpose::SlaWarning)
    }

    /// Whether it is frozen, and its moment had come by then.
    pub fn froze_overdue(&self) -> bool {
        self.frozen.and_then(|freeze| freeze.at).is_some_and(|frozen_at| self.due_at <= frozen_at)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Freeze {
    /// Revision 1 does not keep it.
    pub at: Option<Instant>,
    /// `None` if the recipe is to be followed again instead. In `Workdays`, it is the days times 86,400 seconds plus
    /// the local time of day.
    pub remaining: Option<TimeDelta>,
    pub unit: Unit,
}

/// How much later a timer came because of a suspension. The names are keys of calendars.
#[derive(Clone, Debug, PartialEq)]
pub enum Shift {
    Wall(TimeDelta),
    WorkingTime(TimeDelta, Name),
    Workdays(i64, Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    Plain(Rule),
    /// A warning: `span` back from the deadline.
    Before {
        due: Rule,
        span: Rule,
    },
    /// An escalation: `after` on from the deadline, or without one from the base.
    After {
        due: Option<Rule>,
        after: Option<Rule>,
    },
}

/// One way from a moment to another. `from` is the expression that gave an amount, which is not evaluated again.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// An ISO 8601 duration as written.
    Duration(Name),
    /// An expression that gives a timestamp or a duration.
    At(NodeId),
    Workdays {
        days: i64,
        calendar: Name,
        from: Option<NodeId>,
    },
    Workhours {
        hours: f64,
        calendar: Name,
        from: Option<NodeId>,
    },
}

impl Recipe {
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let rules = match self {
            Self::Plain(rule) => [Some(rule), None],
            Self::Before { due, span } => [Some(due), Some(span)],
            Self::After { due, after } => [due.as_ref(), after.as_ref()],
        };
        rules.into_iter().flatten()
    }

    pub fn rules_mut(&mut self) -> impl Iterator<Item = &mut Rule> {
        let rules = match self {
            Self::Plain(rule) => [Some(rule), None],
            Self::Before { due, span } => [Some(due), Some(span)],
            Self::After { due, after } => [due.as_mut(), after.as_mut()],
        };
        rules.into_iter().flatten()
    }
}

impl Rule {
    /// The key of the calendar of its working units.
    pub fn calendar(&self) -> Option<&Name> {
        match self {
            Self::Workdays { calendar, .. } | Self::Workhours { calendar, .. } => Some(calendar),
            Self::Duration(_) | Self::At(_) => None,
        }
    }
}
