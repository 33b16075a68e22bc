//! The actions of gates and of completion.

use super::expressions::Root;
use super::{Checker, FIELD_NAME, PINNED_SKILL};
use crate::check::guards::{self, LARGE};
use crate::finding::{Code, Finding, Safety};
use crate::model::Kind;
use crate::model::common::TYPE_KEY;
use crate::model::task_type::*;
use crate::shape::{At, Name, Shape, Shaped, map, pattern};
use crate::yaml::{Node, NodeId};

const MAX_ACTIONS: usize = 20;
const WORK_KEY: Shape =
    pattern!(r"^[A-Za-z0-9 _.:/$\[\]!-]+$", "a key of Latin letters, digits, spaces, `$.` paths and the signs `_.:/-`")
        .sized(0, 200);
const FIELDS: Shape = map(&FIELD_NAME, &Shape::Any).sized(1, 32);

/// Where a list of actions stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outcome(Decision),
    Reaction,
    Completion,
}

impl Place {
    fn code(self) -> Code {
        if self == Self::Completion { Code::InvalidCompletionSchema } else { Code::InvalidApprovalSchema }
    }

    fn roots(self) -> &'static [Root] {
        match self {
            Self::Outcome(_) => Root::OUTCOME,
            Self::Reaction => Root::ALL,
            Self::Completion => Root::TASKS,
        }
    }
}

fn is_own(task: &Option<TaskText>) -> bool {
    task.as_ref()
        .is_none_or(|task| matches!(task.text.strip_suffix('!').unwrap_or(&task.text), "$.task.id" | "$.task.publicId"))
}

impl Checker<'_> {
    fn stored(&mut self, id: NodeId) {
        self.guard(id, |node| guards::size(node, LARGE));
        self.guard(id, guards::secret_names);
    }

    pub(super) fn gates(&mut self, spec: &TaskType) {
        let (schema, code) = (&spec.approval_schema, Code::InvalidApprovalSchema);
        self.stored(schema.node);
        if schema.gates.is_empty() {
            self.flag(schema.gates.node, |node| {
                node.finding(code, "`gates` must not be empty").hint("for no gates, leave `approvalSchema` out")
            });
        }
        for (name, gate) in schema.gates.iter() {
            if name.as_str() != DEFAULT_GATE {
                self.flag(name.node, |node| {
                    let edit = node.replace(0..name.len(), DEFAULT_GATE).filter(|_| schema.gates.len() == 1);
                    node.finding(code, format!("the platform knows only the gate `{DEFAULT_GATE}`")).fix(
                        Safety::Safe,
                        format!("write `{DEFAULT_GATE}`"),
                        edit,
                    )
                });
            }
            let lists = [(Decision::Approved, &gate.outcomes.approved), (Decision::Rejected, &gate.outcomes.rejected)];
            for (decision, actions) in lists {
                actions.iter().for_each(|actions| self.outcome(actions, Place::Outcome(decision)));
            }
        }
    }

    pub(super) fn completion(&mut self, schema: &CompletionSchema) {
        let place = Place::Completion;
        self.stored(schema.node);
        self.shape(schema.node, &CompletionSchema::SHAPE, place.code());
        self.when(&schema.on_complete.when, place.roots(), place.code());
        schema.on_complete.actions.iter().for_each(|action| self.action(action, place));
    }

    fn outcome(&mut self, actions: &At<Vec<At<OutcomeAction>>>, place: Place) {
        if actions.len() > MAX_ACTIONS {
            self.refuse(actions.node, place.code(), format!("a list has at most {MAX_ACTIONS} actions"));
        }
        actions.iter().for_each(|action| self.action(action, place));
        let call = actions.iter().position(|action| matches!(**action, OutcomeAction::InvokeSkill(_)));
        let closing = actions.iter().position(|action| self.closes_own_task(action));
        if let (Some(call), Some(closing), Place::Outcome(_)) = (call, closing, place) {
            let key = |index: usize| self.node(actions[index].node).get(actions[index].key()).focus();
            let (first, later) = (key(call.min(closing)), key(call.max(closing)));
            self.flag(actions[call.max(closing)].node, |node| {
                node.finding_at(later, place.code(), "one list cannot both call a skill and close the task")
                    .related(first, "the other of the two")
                    .hint("the task would close before the answer came: close it under the call's `onSuccess`")
            });
        }
    }

    fn closes_own_task(&self, action: &OutcomeAction) -> bool {
        match action {
            OutcomeAction::CompleteTask(complete) => is_own(&complete.task),
            OutcomeAction::Transition(change) if is_own(&change.task) => self
                .task_type
                .and_then(|spec| spec.lifecycle_schema.status(&change.status.text))
                .is_some_and(|status| status.category.is_terminal()),
            _ => false,
        }
    }

    fn action(&mut self, action: &At<OutcomeAction>, place: Place) {
        let body = self.node(action.node).get(action.key()).id;
        match (&action.value, place) {
            (OutcomeAction::EnsureWork(work), _) => self.ensure_work(work, place),
            (OutcomeAction::Comment(comment), _) => self.texts([&comment.body].into_iter().chain(&comment.task), place),
            (_, Place::Completion) => {
                self.forbid(body, place.code(), "cannot follow a completion: only `ensureWork` and `comment` can")
            }
            (OutcomeAction::CompleteTask(complete), _) => self.texts(&complete.task, place),
            (OutcomeAction::Transition(change), _) => self.transition(change, place),
            (OutcomeAction::InvokeSkill(call), Place::Outcome(decision)) => self.invoke_skill(call, decision),
            (OutcomeAction::InvokeSkill(_), Place::Reaction) => {
                self.forbid(body, place.code(), "cannot stand in the reaction to another call")
            }
        }
    }

    fn texts<'t>(&mut self, texts: impl IntoIterator<Item = &'t TaskText>, place: Place) {
        texts.into_iter().for_each(|text| self.text(text, place.roots(), place.code()));
    }

    fn ensure_work(&mut self, work: &EnsureWork, place: Place) {
        let code = place.code();
        let literal = |text: &TaskText| if text.is_literal() { text.node } else { NodeId::ABSENT };
        self.shape(literal(&work.type_), &TYPE_KEY, code);
        self.reference(Kind::TaskType, literal(&work.type_), Code::UnknownTaskType);
        self.shape(work.key.node, &WORK_KEY, code);
        self.shape(work.custom_fields.node, &FIELDS, code);
        work.priority.iter().for_each(|priority| self.shape(literal(priority), &Priority::SHAPE, code));
        work.assignee.iter().for_each(|assignee| self.assignee(literal(assignee)));
        self.texts([&work.type_, &work.key, &work.title], place);
        self.texts([&work.description, &work.assignee, &work.priority, &work.workspace].into_iter().flatten(), place);
        self.texts(work.relation.iter().chain(work.custom_fields.iter()).map(|(_, text)| text), place);
        if let Some(request) = &work.request_approval {
            self.approver(literal(&request.assignee));
            self.texts([&request.assignee].into_iter().chain(&request.comment), place);
        }
    }

    fn transition(&mut self, change: &TaskMove, place: Place) {
        let status = &change.status;
        self.texts(&change.task, place);
        if !status.is_literal() && is_own(&change.task) {
            self.refuse(
                status.node,
                place.code(),
                "the status of the gated task must be written out, not read by a path",
            );
        } else if let Some(spec) =
            self.task_type.filter(|spec| change.task.is_none() && self.knows_statuses(&spec.lifecycle_schema))
        {
            self.status(&spec.lifecycle_schema, &At { value: status.text.clone(), node: status.node }, place.code());
        } else {
            self.texts([status], place);
        }
    }

    fn invoke_skill(&mut self, call: &InvokeSkill, decision: Decision) {
        let (place, skill) = (Place::Outcome(decision), &call.skill);
        self.pinned_skill(skill, place.code(), place.code());
        if decision == Decision::Rejected {
            let message = format!("`{skill}` writes to an outside system, which only an approval can allow");
            self.refuse_external_write(skill, |node| node.finding(place.code(), message));
        }
        self.inputs(&call.inputs, place.roots(), place.code());
        self.expectation(call.expect.node, place.code());
        self.outcome(&call.on_success, Place::Reaction);
        self.outcome(&call.on_failure, Place::Reaction);
    }

    /// A `name@version` that must be well-formed (`code`) and in the catalog (`unknown`).
    pub(super) fn pinned_skill(&mut self, skill: &At<Name>, code: Code, unknown: Code) {
        // The platform would take a bare name in a gate, but the tools that send it a package refuse one.
        match self.catalog.versions_of(skill).collect::<Vec<_>>()[..] {
            [] => {
                self.shape(skill.node, &PINNED_SKILL, code);
                self.reference(Kind::Skill, skill.node, unknown);
            }
            ref versions @ [.., last] => self.flag(skill.node, |node| {
                let (pinned, safety) =
                    (format!("{skill}@{last}"), if versions.len() == 1 { Safety::Safe } else { Safety::Unsafe });
                node.finding(code, "a package names a skill together with its version")
                    .hint(format!("write `{pinned}`"))
                    .fix(safety, "add the version", node.replace(0..skill.len(), &pinned))
            }),
        }
    }

    /// Reports the finding if the skill writes to an outside system.
    pub(super) fn refuse_external_write(&mut self, skill: &At<Name>, finding: impl FnOnce(Node) -> Finding) {
        let writes = self.catalog.skill(skill).is_some_and(|skill| skill.writes_outside());
        let finding = self.settled(skill.node).filter(|_| writes).map(finding);
        self.findings.extend(
            finding.and_then(|found| self.declared(found, Kind::Skill, skill, "/sideEffects", "declared so here")),
        );
    }
}
