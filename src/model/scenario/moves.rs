//! The steps and expectations that only an extended scenario of a task type has.

use super::*;
use crate::model::task_type::{Relation, STATUS_KEY};
use crate::yaml::Node;

/// The name by which steps mean the task under test.
pub const SUBJECT_TASK: &str = "subject";
/// How the public id of every task of a scenario begins.
pub const PUBLIC_ID_PREFIX: &str = "TEST-";

pub(super) const TASK_NAME: Shape = pattern!(
    "^[a-z][a-z0-9_-]*$" unless "^subject$",
    "a name of lower-case letters, digits, `-` and `_`, other than `subject`"
);

record! {
    /// Takes a task.
    pub struct ClaimTask {
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// Who takes it; its assignee by default.
        optional by: Option<At<Name>> = PARTY,
        /// The claim must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }

    /// Gives a claim up.
    pub struct ReleaseTask {
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// The release must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }

    /// Changes a status by hand.
    pub struct MoveTask {
        /// The key of the new status.
        required to: At<Name> = STATUS_KEY,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// Who changes it; the assignee by default.
        optional by: Option<At<Name>> = PARTY,
        /// The change must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }

    /// Hands an artifact in.
    pub struct SubmitArtifact {
        /// The artifact.
        required artifact: GivenArtifact,
        /// The name of an earlier artifact of the task, of which this is the next revision.
        optional supersedes: Option<At<Name>>,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// Who hands it in; the assignee by default.
        optional by: Option<At<Name>> = PARTY,
        /// The artifact must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }

    /// Adds a relation from one task to another.
    pub struct RelateTask {
        /// Where it begins: a name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// The relation must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    } + one_of link: TaskLink

    /// Replaces the criteria that a task has beside those of its type.
    pub struct SetAcceptance {
        /// Written as in a task type's `acceptance`.
        required criteria: Data = list(&OBJECT, 0, MANY),
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>>,
        /// Who sets them; the assignee by default.
        optional by: Option<At<Name>> = PARTY,
        /// They must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }
}

choice! {
    /// A relation and its other end: a name from `given.tasks`, a public id, or `subject` for the task under test.
    pub enum TaskLink {
        /// This task must succeed first.
        DependsOn(At<Name>),
        /// This task gave rise to it.
        SpawnedBy(At<Name>),
        /// It is a part of this task.
        Parent(At<Name>),
        /// This task waits for it.
        Blocks(At<Name>),
        /// A relation without consequences.
        RelatedTo(At<Name>),
    }
}

impl TaskLink {
    pub fn parts(&self) -> (Relation, &At<Name>) {
        match self {
            Self::DependsOn(other) => (Relation::DependsOn, other),
            Self::SpawnedBy(other) => (Relation::SpawnedBy, other),
            Self::Parent(other) => (Relation::Parent, other),
            Self::Blocks(other) => (Relation::Blocks, other),
            Self::RelatedTo(other) => (Relation::RelatedTo, other),
        }
    }
}

/// A criterion's result alone, or with its reason.
#[derive(Clone, Debug)]
pub struct ExpectedCriterion {
    pub node: NodeId,
    pub result: CriterionState,
    pub reason: Option<At<Name>>,
}

impl Shaped for ExpectedCriterion {
    const SHAPE: Shape = Shape::Either(&[
        CriterionState::SHAPE,
        object! {
            /// Its result.
            required "result": CriterionState::SHAPE,
            /// The code of the failure, such as `artifact_missing`, or `condition_unmet` for a skip.
            optional "reason": TEXT,
        },
    ]);
}

impl Decode for ExpectedCriterion {
    fn decode(node: Node) -> Self {
        let result = if node.is_map() { node.get("result") } else { node };
        Self { node: node.id, result: Decode::decode(result), reason: Decode::decode(node.get("reason")) }
    }
}

/// The reason of every skipped criterion.
pub const CONDITION_UNMET: &str = "condition_unmet";

words! {
    pub enum CriterionState {
        Passed = "passed", Failed = "failed", Skipped = "skipped", Waiting = "waiting", NotRun = "not_run",
    }
    /// How a status is reached: by a manual change, or by completion.
    pub enum TransitionRoute { Update = "update", Complete = "complete" }
}

impl TaskStep {
    /// The task that the step names, and the refusal that it expects.
    pub fn aim(&self) -> (Option<&At<Name>>, Option<&At<Name>>) {
        let (task, refusal) = match self {
            Self::Expect(TaskExpect { task, .. }) | Self::Verify(VerifyCheck { task, .. }) => (task, &None),
            Self::Approve(DecideGate { task, expect_refused, .. })
            | Self::Complete(HandIn { task, expect_refused, .. })
            | Self::Claim(ClaimTask { task, expect_refused, .. })
            | Self::Release(ReleaseTask { task, expect_refused, .. })
            | Self::Move(MoveTask { task, expect_refused, .. })
            | Self::Submit(SubmitArtifact { task, expect_refused, .. })
            | Self::Relate(RelateTask { task, expect_refused, .. })
            | Self::SetAcceptance(SetAcceptance { task, expect_refused, .. }) => (task, expect_refused),
        };
        (task.as_ref(), refusal.as_ref().filter(|code| !code.is_empty()))
    }
}
