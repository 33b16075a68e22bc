//! `kind: TaskType`: the statuses, fields, gates and acceptance of one kind of task.

mod acceptance;
mod action;
mod artifacts;
mod lifecycle;
mod text;

use std::sync::{Arc, LazyLock};

pub use acceptance::*;
pub use action::*;
pub use artifacts::*;
pub use lifecycle::*;
pub use text::*;

use super::common::*;
use crate::shape::*;
use crate::source::File;
use crate::yaml::{self, NodeId};

/// The key of the task type that every organisation has.
pub const SYSTEM_TASK_TYPE: &str = "task";

record! {
    /// One kind of task.
    pub struct TaskType {
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// What tasks of this type are for.
        optional description: Option<Name>,
        /// The JSON Schema of a task's `customFields`.
        optional field_schema: OwnSchema,
        /// The statuses and the moves between them.
        required lifecycle_schema: Lifecycle,
        /// A skill that does the task.
        optional execution: NodeId = EXECUTION,
        /// What happens when the task's gate is decided.
        optional approval_schema: ApprovalSchema,
        /// What happens once the task is completed.
        optional completion_schema: CompletionSchema = OBJECT,
        /// What the executor is told.
        optional instructions: Option<At<Name>> = text(0, 16_384),
        /// The artifacts that the task receives and must hand in.
        optional artifact_schema: ArtifactSchema,
        /// The roles that may take the task.
        optional executor_roles: Vec<At<Name>> = set(&ROLE_KEY, 0, 20),
        /// The criteria that every completion must pass, in order.
        optional acceptance: Vec<Criterion> = list(&Criterion::SHAPE, 0, 20),
        /// What the executor is shown from the knowledge base.
        optional context_schema: NodeId = CONTEXT,
    }
}

words! {
    pub enum Priority { Medium = "medium", Critical = "critical", High = "high", Low = "low" }
}

impl TaskType {
    /// The type [`SYSTEM_TASK_TYPE`].
    pub fn system() -> &'static Arc<Self> {
        static SYSTEM: LazyLock<Arc<TaskType>> = LazyLock::new(|| {
            Decode::decode(yaml::parse(&File::new("system.yaml", include_str!("system.yaml"))).0.root())
        });
        &SYSTEM
    }

    /// The actions that a decision runs; `None` if the type does not declare that outcome.
    pub fn outcome(&self, decision: Decision) -> Option<&At<Vec<At<OutcomeAction>>>> {
        let outcomes = &self.approval_schema.gates.get(DEFAULT_GATE)?.outcomes;
        match decision {
            Decision::Approved => outcomes.approved.as_ref(),
            Decision::Rejected => outcomes.rejected.as_ref(),
        }
    }
}

const EXECUTION: Shape = object! {
    /// The name of a Skill, without a version.
    required "skill": pattern!("^[^@]+$", "the name of a skill, without `@version`").sized(0, 200).means(Meaning::SkillName),
    /// Its version.
    required "version": text(1, 50),
    /// A path in the task that gives all the inputs, or an input to a path. `$.customFields` by default.
    optional "inputs": Shape::Either(&[TEXT, map(&TEXT, &TEXT)]),
};

const CONTEXT: Shape = object! {
    /// The nodes to start from.
    optional "anchors": ARRAY,
    /// The relations to follow from them.
    optional "traverse": ARRAY,
    /// The moment whose knowledge is shown.
    optional "asOf": Shape::Words(&["taskCreated", "now", "origin"]),
    /// The most tokens that the context may take.
    optional "budgetTokens": integer(1, 32_000);
    others: Some(&Shape::Any)
};
