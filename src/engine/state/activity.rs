//! Something that an instance waits for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Deadline, ThreadId};
use crate::engine::named::tokens;
use crate::engine::{Chain, Id, Number, Verdict};
use crate::model::process::ApprovalMode;
use crate::program::StepId;
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub id: Id,
    pub n: u32,
    pub awaited: Awaited,
    /// `None` in the retrospective, which has neither a thread nor a step.
    pub place: Option<Place>,
    pub element: Name,
    pub opened_at: Instant,
    /// Who has the work now.
    pub assign: Chain,
    pub deadline: Option<Deadline>,
}

/// A step, and the thread that is executing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub thread: ThreadId,
    pub step: StepId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Awaited {
    /// `due` is the one that the task was given. Only a migration changes it, even if the deadline moves.
    Task {
        due: Option<Instant>,
    },
    Agent,
    Approval(Ballot),
    Skill {
        skill: Name,
    },
    Child {
        process: Name,
    },
    Recall,
    Listen,
    Wait,
    Retry,
    RetroSkill {
        skill: Name,
    },
    RetroReview {
        proposed: usize,
    },
}

tokens! {
    pub enum ActivityKind { Task, Agent, Approval, Skill, Child, Recall, Listen, Wait, Retry, RetroSkill, RetroReview }
}

impl Activity {
    pub fn kind(&self) -> ActivityKind {
        match self.awaited {
            Awaited::Task { .. } => ActivityKind::Task,
            Awaited::Agent => ActivityKind::Agent,
            Awaited::Approval(_) => ActivityKind::Approval,
            Awaited::Skill { .. } => ActivityKind::Skill,
            Awaited::Child { .. } => ActivityKind::Child,
            Awaited::Recall => ActivityKind::Recall,
            Awaited::Listen => ActivityKind::Listen,
            Awaited::Wait => ActivityKind::Wait,
            Awaited::Retry => ActivityKind::Retry,
            Awaited::RetroSkill { .. } => ActivityKind::RetroSkill,
            Awaited::RetroReview { .. } => ActivityKind::RetroReview,
        }
    }
}

/// An open vote. It keeps the rules that it began with, even across a migration.
#[derive(Clone, Debug, PartialEq)]
pub struct Ballot {
    pub quorum: Quorum,
    pub mode: ApprovalMode,
    pub early: bool,
    /// How many may vote. The engine learns it from the first vote.
    pub total: Option<i64>,
    /// By approval id.
    pub votes: BTreeMap<Id, Vote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub principal: Option<Name>,
    pub outcome: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Quorum {
    All,
    Any,
    AtLeast(i64),
    Percent(Number),
}

impl Quorum {
    /// How many approvals carry a vote among `total` approvers.
    pub fn needed(self, total: i64) -> i64 {
        match self {
            Self::All => total,
            Self::Any => 1,
            Self::AtLeast(count) => count,
            // The small term keeps a share that is whole on paper from rounding up.
            Self::Percent(Number(share)) => ((share * total as f64 / 100.0 - 1e-9).ceil() as i64).max(1),
        }
    }
}
