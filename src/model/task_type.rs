//! `kind: TaskType`: the statuses, fields, gates and acceptance of one kind of task.

use super::common::*;
use crate::shape::*;
use crate::yaml::NodeId;

pub const STATUS_KEY: Shape = text(1, 64);

pub const TRANSITIONS: Shape = list(
    &object! {
        /// A status.
        required "from": STATUS_KEY,
        /// The statuses that it may change to.
        required "to": list(&STATUS_KEY, 0, MANY);
        name: "Transition", others: Some(&Shape::Any)
    },
    0,
    MANY,
);

pub const MEDIA_TYPE: Shape = pattern!(
    r"^([a-z0-9][a-z0-9!#$&^_.+-]*|\*)/([a-z0-9][a-z0-9!#$&^_.+-]*|\*)$",
    "a lower-case media type such as `application/pdf` or `text/*`"
)
.sized(0, 255);

words! {
    /// What a status means to the platform.
    pub enum Category {
        Backlog = "backlog", Active = "active", Blocked = "blocked",
        TerminalSuccess = "terminal_success", TerminalCancelled = "terminal_cancelled",
    }
}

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
        required lifecycle_schema: NodeId = LIFECYCLE,
        /// A skill that does the task.
        optional execution: NodeId = EXECUTION,
        /// What happens when the task's gate is decided.
        optional approval_schema: NodeId = GATES,
        /// What happens once the task is completed.
        optional completion_schema: NodeId = OBJECT,
        /// What the executor is told.
        optional instructions: Option<Name> = text(0, 16_384),
        /// The artifacts that the task receives and must hand in.
        optional artifact_schema: NodeId = ARTIFACTS,
        /// The roles that may take the task.
        optional executor_roles: Vec<At<Name>> = set(&SLUG, 0, 20),
        /// The criteria that every completion must pass, in order.
        optional acceptance: NodeId = list(&CRITERION, 0, 20),
        /// What the executor is shown from the knowledge base.
        optional context_schema: NodeId = CONTEXT,
    }
}

const LIFECYCLE: Shape = object! {
    /// The statuses.
    required "statuses": list(&object! {
        /// Its key.
        required "key": STATUS_KEY,
        /// What it means to the platform, whatever it is called.
        required "category": Category::SHAPE,
        /// The name that people see.
        optional "displayName": text(0, 200);
        others: Some(&Shape::Any)
    }, 1, 100),
    /// The allowed moves. A status that is not listed has none.
    optional "transitions": TRANSITIONS,
    /// The status of a new task.
    optional "initialStatus": STATUS_KEY,
    /// Where a claim moves the task, if that move is allowed.
    optional "claimStatus": STATUS_KEY,
    /// Where a release or a failed acceptance moves it back to.
    optional "releaseStatus": STATUS_KEY,
    /// Where completion moves it. Needed when several statuses are `terminal_success`.
    optional "completionStatus": STATUS_KEY;
    others: Some(&Shape::Any)
};

const EXECUTION: Shape = object! {
    /// The name of a Skill, without a version.
    required "skill": pattern!("^[^@]+$", "the name of a skill, without `@version`").sized(0, 200),
    /// Its version.
    required "version": text(1, 50),
    /// A path in the task that gives all the inputs, or an input to a path. `$.customFields` by default.
    optional "inputs": Shape::Either(&[TEXT, map(&TEXT, &TEXT)]),
};

const ACTIONS: Shape = list(&ACTION, 0, MANY);

const GATES: Shape = object! {
    /// The gates by name. The platform knows only `default`.
    optional "gates": map(&pattern!("^[a-z][a-z0-9_.-]*$", "a lower-case name"), &object! {
        /// The actions for each decision.
        required "outcomes": object! {
            /// Run in order after an approval.
            optional "approved": ACTIONS,
            /// Run in order after a rejection.
            optional "rejected": ACTIONS,
        },
    }),
};

const ACTION: Shape = object! {
    ;
    name: "OutcomeAction",
    doc: "One action. Its strings may hold `$.task`, `$.spawnedBy` and `$.approval` paths.",
    one_of: &[
        field!(optional "ensureWork", ENSURE_WORK, "Creates a task, unless one was ever created under the same `key`."),
        field!(optional "completeTask", object! {
            /// The task; by default the gated one.
            optional "task": TEXT,
        }, "Completes a task."),
        field!(optional "comment", object! {
            /// The text.
            required "body": TEXT,
            /// The task; by default the gated one.
            optional "task": TEXT,
        }, "Comments on a task."),
        field!(optional "transition", object! {
            /// The new status.
            required "status": TEXT,
            /// The task; by default the gated one.
            optional "task": TEXT,
        }, "Moves a task to another status."),
        field!(optional "invokeSkill", object! {
            /// The skill, as `name` or `name@version`.
            required "skill": TEXT,
            /// Its inputs.
            optional "inputs": OBJECT,
            /// Output fields and the values that count as success.
            optional "expect": OBJECT,
            /// Run when the call succeeds as expected.
            optional "onSuccess": ACTIONS,
            /// Run when it does not.
            optional "onFailure": ACTIONS,
        }, "Calls a skill."),
    ]
};

const ENSURE_WORK: Shape = object! {
    /// The key of a TaskType.
    required "type": TEXT,
    /// Makes the action safe to repeat: one key, one task.
    required "key": TEXT,
    /// The task's title.
    required "title": TEXT,
    /// Its description.
    optional "description": TEXT,
    /// A principal's id, or `agent:<key>`.
    optional "assignee": TEXT,
    /// `critical`, `high`, `medium` or `low`.
    optional "priority": TEXT,
    /// Its workspace; by default that of the gated task.
    optional "workspace": TEXT,
    /// One relation from the new task to another.
    optional "relation": map(&Shape::Words(&["parent", "blocks", "depends_on", "spawned_by", "related_to"]), &TEXT).sized(1, 1),
    /// Its fields.
    optional "customFields": map(&FIELD_NAME, &TEXT).sized(0, 32),
    /// Opens a gate on the new task.
    optional "requestApproval": object! {
        /// A principal's id, or `role:<slug>`.
        required "assignee": TEXT,
        /// What they are asked.
        optional "comment": TEXT,
    },
};

const SLOT_KEY: Shape = TYPE_KEY.sized(0, 56);

const ARTIFACTS: Shape = object! {
    /// Artifacts that the task receives from related tasks.
    optional "inputs": list(&object! {
        /// The name of the input.
        required "key": SLOT_KEY,
        /// The key of an ArtifactType.
        required "type": TYPE_KEY,
        /// The relation that leads to the task that has it.
        required "from": Shape::Words(&["depends_on", "spawned_by", "parent"]),
        /// The task cannot be claimed without it.
        optional "required": Shape::Bool,
    }, 0, 32),
    /// Artifacts that the task hands in.
    optional "outputs": list(&object! {
        /// The name of the output.
        required "key": SLOT_KEY,
        /// The key of an ArtifactType.
        required "type": TYPE_KEY,
        /// The task is not accepted without it.
        optional "required": Shape::Bool,
        /// Narrows the media types of the artifact type.
        optional "mediaTypes": set(&MEDIA_TYPE, 1, MANY),
        /// Whether it needs stored content; `required` by default.
        optional "content": Shape::Words(&["required", "optional"]),
    }, 0, 32),
};

const CRITERION: Shape = object! {
    /// Its name, unique in the list.
    required "key": pattern!("^[a-z][a-z0-9_.-]*$", "a lower-case name that starts with a letter").sized(0, 63),
    /// Who or what decides it.
    required "kind": Shape::Words(&["deterministic", "external_state", "human", "llm_judge"]),
    /// What must be true.
    required "description": text(1, 2000),
    /// The details, which depend on `kind`.
    optional "spec": OBJECT,
    /// It is skipped unless each of these `$.task` paths has a value.
    optional "when": list(&pattern!(r"^\$\.task", "a path that starts with `$.task`"), 1, 8),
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
