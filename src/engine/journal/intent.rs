//! What the engine asks its host to do.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{CancelReason, Chain, Declared, Emission, Id, Number, Paths, Verdict, VerdictCause};
use crate::engine::named::{named, tokens};
use crate::engine::{ProcessError, Quorum, Status, TimerKind, Unit};
use crate::json::Json;
use crate::model::process::{ApprovalMode, EscalationAction, Operator};
use crate::shape::Name;
use crate::time::Instant;

named! {
    #[serde(tag = "kind")]
    pub enum Intent {
        CreateTask(Box<TaskRequest>),
        CancelTask { activity_id: Id, element: Name, reason: CancelReason },
        ReassignTask { activity_id: Id, element: Name, assign: Chain, level: usize },
        UpdateTaskDue { activity_id: Id, element: Name, due: Option<Instant> },
        RequestApprovals(Box<ApprovalRequest>),
        CloseApprovals { activity_id: Id, element: Name, outcome: Option<Verdict>, reason: VoteEnd },
        InvokeSkill(SkillRequest),
        StartChild(ChildRequest),
        CancelChild { activity_id: Id, element: Name, reason: CancelReason },
        Recall {
            recall_id: Id,
            activity_id: Id,
            #[serde(flatten)]
            question: Box<Question>,
        },
        Remember(Box<Memo>),
        SetTimer {
            timer_id: Id,
            element: Name,
            timer_kind: TimerKind,
            due_at: Option<Instant>,
            state: TimerState,
            remaining_seconds: Option<Number>,
            reads: Paths,
            provisional: bool,
            #[serde(skip_serializing_if = "Unit::is_wall")]
            remaining_unit: Unit,
        },
        CancelTimer { timer_id: Id, element: Name },
        EmitEvent(Emission),
        Complete { status: Status, outcome: Option<Name>, error: Option<ProcessError> },
    }
}

tokens! {
    pub enum TimerState { Pending, Frozen }
    /// What the host adds to a skill's input, under this name.
    pub enum Attachment { Journal }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum VoteEnd {
    Decided(VerdictCause),
    Cancelled(CancelReason),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRequest {
    pub activity_id: Id,
    pub element: Name,
    pub task_type: Option<Name>,
    pub title: Name,
    pub form: Option<Declared>,
    pub assign: Chain,
    pub due: Option<Instant>,
    pub escalations: Vec<EscalationPlan>,
    pub context: Option<Briefing>,
    /// An object, or null.
    pub input: Json,
    pub external_ref: ExternalRef,
    /// An object, if the step prefills any field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_fields: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EscalationPlan {
    pub level: usize,
    pub after: Declared,
    pub action: EscalationAction,
    pub to: Chain,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequest {
    pub activity_id: Id,
    pub element: Name,
    pub task_type: Option<Name>,
    pub approvers: Chain,
    pub mode: ApprovalMode,
    pub quorum: Quorum,
    pub early_decision: bool,
    /// As computed, so perhaps not a list.
    pub excluded_principals: Json,
    pub due: Option<Instant>,
    pub context: Option<Briefing>,
    pub external_ref: ExternalRef,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillRequest {
    pub activity_id: Id,
    pub element: Name,
    pub skill: Name,
    pub input: Json,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub attach: &'static [Attachment],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChildRequest {
    pub activity_id: Id,
    pub element: Name,
    pub process: Name,
    pub input: Arc<Json>,
    pub parent_instance_id: Id,
}

/// Ties a task or an approval to the element that asked for it.
#[derive(Clone, Debug, PartialEq)]
pub struct ExternalRef {
    pub instance_id: Id,
    pub element: Name,
}

impl Serialize for ExternalRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("process/{}/{}", self.instance_id, self.element))
    }
}

/// What the knowledge base is to show to whoever does a step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    pub anchors: Vec<AnchorNode>,
    #[serde(serialize_with = "or_empty_list")]
    pub traverse: Arc<Json>,
    pub semantic: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget_tokens: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AnchorNode {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub case: bool,
    pub kind: Name,
    pub key: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Name>,
}

/// What a `recall` step asks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub element: Name,
    pub anchors: Vec<AnchorNode>,
    #[serde(serialize_with = "or_empty_list")]
    pub traverse: Arc<Json>,
    pub kinds: Vec<Name>,
    pub query: Option<Name>,
    #[serde(rename = "where", skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<AttributeTest>,
    pub limit: Option<i64>,
    pub timeout: Name,
    pub as_of: Instant,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AttributeTest {
    pub attr: Name,
    pub op: Operator,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
}

/// A write to the knowledge base.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Memo {
    pub element: Name,
    pub source: String,
    pub dedup_key: String,
    /// The key of the case's node.
    pub case: Option<Name>,
    #[serde(flatten)]
    pub content: MemoContent,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum MemoContent {
    Facts { facts: Json },
    Entity { entity: MemoEntity },
    Lesson { entity: MemoEntity, evidence: Json },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemoEntity {
    pub kind: Name,
    pub key: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Json>,
    pub links: Vec<MemoLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemoLink {
    pub rel: Name,
    pub kind: Name,
    pub key: Option<Name>,
}

fn or_empty_list<S: Serializer>(value: &Json, serializer: S) -> Result<S::Ok, S::Error> {
    if value.is_null() { serializer.collect_seq::<[(); 0]>([]) } else { value.serialize(serializer) }
}
