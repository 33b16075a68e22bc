//! What a task type does when its gate is decided, and when a task is completed.

use super::{Inputs, TaskText};
use crate::model::common::*;
use crate::shape::*;

/// The only gate that the platform knows.
pub const DEFAULT_GATE: &str = "default";

const ACTIONS: Shape = list(&OutcomeAction::SHAPE, 0, MANY);

words! {
    /// How a gate is decided.
    pub enum Decision { Approved = "approved", Rejected = "rejected" }

    /// How one task stands to another.
    pub enum Relation {
        Parent = "parent", Blocks = "blocks", DependsOn = "depends_on", SpawnedBy = "spawned_by", RelatedTo = "related_to",
    }
}

record! {
    /// The gates of a task type.
    pub struct ApprovalSchema {
        /// The gates by name. The platform knows only `default`.
        optional gates: Entries<TaskGate> = map(&pattern!("^[a-z][a-z0-9_.-]*$", "a lower-case name"), &TaskGate::SHAPE),
    }

    /// A decision that a task waits for.
    pub struct TaskGate {
        /// The actions for each decision.
        required outcomes: GateOutcomes,
    }

    /// The actions for each decision.
    pub struct GateOutcomes {
        /// Run in order after an approval.
        optional approved: Option<At<Vec<At<OutcomeAction>>>> = ACTIONS,
        /// Run in order after a rejection.
        optional rejected: Option<At<Vec<At<OutcomeAction>>>> = ACTIONS,
    }

    /// What happens once a task is completed.
    pub struct CompletionSchema {
        /// The actions, and their condition.
        optional on_complete: OnComplete,
    }

    /// Actions that run once, just after completion.
    pub struct OnComplete {
        /// They run only if each of these paths has a value.
        optional when: Vec<TaskText> = list(&TEXT, 1, 8),
        /// Each is an `ensureWork` or a `comment`.
        required actions: Vec<At<OutcomeAction>> = list(&OutcomeAction::SHAPE, 1, 20),
    }

    /// A task to create.
    pub struct EnsureWork {
        /// The key of a TaskType.
        required type_: TaskText = TEXT.names("TaskType"),
        /// Makes the action safe to repeat: one key, one task.
        required key: TaskText,
        /// The task's title.
        required title: TaskText,
        /// Its description.
        optional description: Option<TaskText>,
        /// A principal's id, or `agent:<key>`.
        optional assignee: Option<TaskText> = PARTY,
        /// `critical`, `high`, `medium` or `low`.
        optional priority: Option<TaskText>,
        /// Its workspace; by default that of the gated task.
        optional workspace: Option<TaskText>,
        /// One relation from the new task to another.
        optional relation: Entries<TaskText> = map(&Relation::SHAPE, &TEXT).sized(1, 1),
        /// Its fields.
        optional custom_fields: Entries<TaskText> = map(&FIELD_NAME.field(FieldOf::Task), &TEXT).sized(0, 32),
        /// Opens a gate on the new task.
        optional request_approval: Option<RequestApproval>,
    }

    /// A gate to open.
    pub struct RequestApproval {
        /// A principal's id, or `role:<slug>`.
        required assignee: TaskText = PARTY,
        /// What they are asked.
        optional comment: Option<TaskText>,
    }

    /// A task to complete.
    pub struct CompleteTask {
        /// The task; by default the gated one.
        optional task: Option<TaskText>,
    }

    /// A comment to write.
    pub struct TaskComment {
        /// The text.
        required body: TaskText,
        /// The task; by default the gated one.
        optional task: Option<TaskText>,
    }

    /// A move to make.
    pub struct TaskMove {
        /// The new status.
        required status: TaskText = TEXT.means(Meaning::Status),
        /// The task; by default the gated one.
        optional task: Option<TaskText>,
    }

    /// A skill to call, and the reactions to its answer.
    pub struct InvokeSkill {
        /// The skill, as `name@version`.
        required skill: At<Name> = TEXT.names("Skill"),
        /// Its inputs.
        optional inputs: Inputs = OBJECT,
        /// Output fields and the values that count as success.
        optional expect: Data,
        /// Run when the call succeeds as expected.
        optional on_success: At<Vec<At<OutcomeAction>>> = ACTIONS,
        /// Run when it does not.
        optional on_failure: At<Vec<At<OutcomeAction>>> = ACTIONS,
    }
}

choice! {
    /// One action. Its strings may hold `$.task`, `$.spawnedBy` and `$.approval` paths.
    pub enum OutcomeAction {
        /// Creates a task, unless one was ever created under the same `key`.
        EnsureWork(Box<EnsureWork>),
        /// Completes a task.
        CompleteTask(CompleteTask),
        /// Comments on a task.
        Comment(TaskComment),
        /// Moves a task to another status.
        Transition(TaskMove),
        /// Calls a skill.
        InvokeSkill(InvokeSkill),
    }
}
