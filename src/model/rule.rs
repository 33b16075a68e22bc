//! `kind: WorkRule` and `kind: NotificationRule`.

use super::common::*;
use super::process::Identity;
use crate::shape::*;
use crate::yaml::NodeId;

const CONDITION: Shape = Shape::Either(&[OBJECT, Shape::Bool]);

record! {
    /// Turns an observation, an event or a schedule into work.
    pub struct WorkRule {
        /// What the rule is for.
        optional description: Option<Name> = text(0, 2000),
        /// Its workspace, as an installation variable.
        optional workspace_id: Option<Name> = VARIABLE,
        /// What sets it off.
        required trigger: RuleTrigger,
        /// It acts only if this holds.
        optional condition: NodeId = CONDITION,
        /// A skill that reads the trigger first. The action can use its answer.
        optional interpretation: Option<Interpretation>,
        /// What it does.
        required action: RuleAction,
        /// The agent in whose name it acts.
        optional identity: Option<Identity>,
        /// Switches it off; `enabled` by default.
        optional status: RuleStatus,
    }

    /// What sets a rule off.
    pub struct RuleTrigger {
        /// The kind of trigger.
        required kind: At<TriggerKind>,
        /// The kind of the observation, the type of the event, or `interval` for a schedule.
        optional type_: At<Name> = Shape::Any,
        /// Only what this system reports.
        optional source: Option<Name> = Shape::Any,
        /// Only what this agent reports.
        optional agent: Option<At<Name>> = pattern!(
            r"^([a-z0-9][a-z0-9-]{0,62}|\$\{[A-Z][A-Z0-9_]*\})$",
            "the key of an agent, or an installation variable"
        ).names("Agent"),
        /// Only what the principal with this id reports.
        optional actor_id: Option<Name> = Shape::Any,
        /// The period of a schedule, from a minute to a week.
        optional every_seconds: NodeId = Shape::Any,
    } + with { others: Some(&Shape::Any) }

    /// A skill that reads a rule's trigger.
    pub struct Interpretation {
        /// The skill, as `name@version`.
        required skill: At<Name> = SKILL_REFERENCE,
        /// Its inputs, with `{{...}}` templates.
        optional inputs: NodeId = OBJECT,
    } + with { others: Some(&Shape::Any) }

    /// What a rule does.
    pub struct RuleAction {
        /// The kind of action.
        required kind: At<ActionKind>,
        /// The type of the task to create.
        optional task_type: NodeId = TEXT.names("TaskType"),
        /// The task types that the action is confined to.
        optional task_types: Vec<At<Name>> = set(&TASK_TYPE_KEY, 1, 20),
        /// Finds the task by the deduplication key, or takes the one that the observation is bound to.
        optional target: ActionTarget,
        /// The key under which the work is filed and found again, with `{{...}}` templates.
        optional dedup_key_template: NodeId = Shape::Any,
        /// The path of a list. The action is applied to each of its elements, as `item`.
        optional for_each: NodeId = Shape::Any,
        /// A condition that an element of `forEach` must pass.
        optional where_: NodeId = Shape::Any,
        /// The task's fields, with `{{...}}` templates.
        optional fields: NodeId = object! {
            /// Its workspace.
            optional "workspaceId": TEXT,
            /// Its relations to other tasks.
            optional "relations": object! {
                /// The task that gave rise to it.
                optional "spawnedBy": TEXT,
                /// The tasks that must be done first.
                optional "dependsOn": Shape::Either(&[TEXT, list(&TEXT, 0, 50)]),
            };
            others: Some(&Shape::Any)
        },
        /// The new task's own acceptance criteria.
        optional acceptance: NodeId = Shape::Any,
        /// The criterion for which `complete_work` gives evidence.
        optional check: NodeId = Shape::Any,
    } + with { others: Some(&Shape::Any) }
}

words! {
    pub enum RuleStatus { Enabled = "enabled", Disabled = "disabled" }

    pub enum TriggerKind { Observation = "observation", Event = "event", Schedule = "schedule" }

    pub enum ActionKind {
        EnsureWork = "ensure_work", UpdateWork = "update_work", CancelWork = "cancel_work",
        CompleteWork = "complete_work", RequestDecision = "request_decision",
    }

    pub enum ActionTarget { Dedup = "dedup", Task = "task" }
}

impl ActionKind {
    pub fn creates(self) -> bool {
        matches!(self, Self::EnsureWork | Self::RequestDecision)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::CancelWork | Self::CompleteWork)
    }
}

pub const NOTIFICATION_RULE: Shape = object! {
    /// What the rule is for.
    optional "description": text(0, 2000),
    /// The events that it answers.
    required "on": object! {
        /// An event type, or a family such as `task.*`.
        required "type": pattern!(r"^[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)*(\.\*)?$", "an event type such as `task.created` or `task.*`"),
        /// A condition on `payload`, `event` and `task`.
        optional "when": CONDITION,
    },
    /// Who is told.
    required "recipient": object! {
        /// How they are found.
        required "kind": Shape::Words(&["assigned", "role", "taskOwner", "taskAssignee", "principal"]),
        /// The role or principal.
        optional "ref": text(0, 200),
        /// The workspace of the role.
        optional "workspace": text(0, 200),
        /// Who is told if nobody is found.
        optional "fallback": Shape::Words(&["taskOwner", "taskAssignee", "none"]),
    },
    /// What they are told.
    required "notification": object! {
        /// The type of the notification.
        required "type": EVENT_NAME,
        /// Its title, as a template.
        required "title": text(1, 300),
        /// Its text, as a template.
        optional "body": text(0, 4000),
        /// Links to show with it.
        optional "links": list(&object! {
            /// The text of the link.
            required "label": text(0, 100),
            /// Where it leads.
            required "url": text(0, 1000),
        }, 0, 5),
        /// Buttons to show with it.
        optional "actions": set(&Shape::Words(&["approvalDecide"]), 0, MANY),
    },
    /// Notifications with one key are one notification.
    optional "dedupKeyTemplate": text(1, 300),
    /// Closes the notification when its matter is settled.
    optional "close": object! {
        /// The event types that close it.
        required "on": set(&TEXT, 1, MANY),
        /// The outcome to show, as a template.
        optional "outcome": text(0, 200),
    },
    /// Switches it off; `enabled` by default.
    optional "status": RuleStatus::SHAPE;
    name: "NotificationRule", doc: "Tells people about events."
};
