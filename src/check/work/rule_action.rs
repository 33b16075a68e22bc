//! The action of a work rule: which members go with which kind.

use super::acceptance::Owner;
use super::{CHECK_KEY, Checker, FIELD_NAME};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::common::TYPE_KEY;
use crate::model::rule::{ActionKind, ActionTarget, RuleAction};
use crate::shape::*;
use crate::work::rule::{Condition, Path, Reader, Root, Template, Usage, is_lone_placeholder, placeholders};
use crate::yaml::{Node, NodeId};

const CODE: Code = Code::InvalidRuleAction;
const FILLED: Shape = text(1, MANY);

const ACTION: Shape = object! {
    optional "kind": Shape::Any,
    optional "taskType": Shape::Any,
    optional "taskTypes": Shape::Any,
    optional "target": Shape::Any,
    optional "dedupKeyTemplate": text(0, 200),
    optional "forEach": Shape::Any,
    optional "where": Shape::Any,
    optional "fields": object! {
        optional "title": TEXT,
        optional "description": TEXT,
        optional "priority": TEXT,
        optional "assignee": TEXT,
        optional "approver": TEXT,
        optional "approverRole": TEXT,
        optional "workspaceId": TEXT,
        optional "customFields": map(&FIELD_NAME, &TEXT).sized(1, 32),
        optional "relations": map(&TEXT, &Shape::Either(&[FILLED, list(&FILLED, 1, 50)])).sized(1, MANY),
    },
    optional "acceptance": Shape::Any,
    optional "check": FILLED,
};

/// The node if it holds no placeholder, and otherwise the absent one.
fn literal(node: Node) -> NodeId {
    if placeholders(node.text()).next().is_none() { node.id } else { NodeId::ABSENT }
}

impl Checker<'_> {
    pub(super) fn rule_action(&mut self, action: &RuleAction) {
        self.shape(action.node, &ACTION, CODE);
        let (node, kind) = (self.node(action.node), *action.kind);
        let target = node.get("target").id;
        if self.settled(action.kind.node).is_none() || (node.has("target") && self.settled(target).is_none()) {
            return;
        }
        let foreign = format!("does not go with `{}`", kind.name());
        let is_bound = action.target == ActionTarget::Task && kind.closes();
        let members = [
            (target, kind.closes()),
            (action.task_type, kind.creates()),
            (node.get("taskTypes").id, kind == ActionKind::EnsureWork || is_bound),
            (action.acceptance, kind.creates()),
            (action.check, kind == ActionKind::CompleteWork),
        ];
        members.into_iter().filter(|(_, fits)| !fits).for_each(|(id, _)| self.forbid(id, CODE, &foreign));
        if is_bound {
            for id in [action.dedup_key_template, action.for_each, action.where_] {
                self.forbid(id, CODE, "does not go with `target: task`, where the observation names the task");
            }
            self.demand(action.node, "taskTypes", CODE, "the types of the tasks that it may close");
        } else {
            self.demand(action.node, "dedupKeyTemplate", CODE, "the key under which the work is filed and found");
            self.not_blank(action.dedup_key_template, CODE);
        }
        if !node.has("forEach") && self.sound(action.node).is_some() {
            self.forbid(action.where_, CODE, "filters the elements of `forEach`; without one, use `condition`");
        }
        action.task_types.iter().for_each(|key| self.reference(Kind::TaskType, key.node, Code::UnknownTaskType));
        if kind.creates() {
            self.created_type(action);
        }
        self.fields(action, &foreign);
        self.given_acceptance(action.acceptance);
        self.shape(literal(self.node(action.check)), &CHECK_KEY, CODE);
    }

    fn created_type(&mut self, action: &RuleAction) {
        self.demand(action.node, "taskType", CODE, "the type of the task to create");
        let (key, listed) = (literal(self.node(action.task_type)), self.node(action.node).get("taskTypes"));
        self.shape(key, &TYPE_KEY, CODE);
        let listed_keys = listed.items().map(Node::text);
        if key == NodeId::ABSENT && !listed.exists() {
            let hint = match *action.kind {
                ActionKind::EnsureWork => "list the types that it may give under `taskTypes`",
                _ => "only `ensure_work` can choose its type; write the key out",
            };
            self.flag(action.task_type, |node| {
                node.finding(CODE, "this type is a template, and nothing confines it").hint(hint)
            });
        } else if self.sound(listed.id).is_none() {
            self.reference(Kind::TaskType, key, Code::UnknownTaskType);
        } else if listed
            .items()
            .all(|item| self.settled(item.id).is_some_and(|item| item.text() != self.node(key).text()))
        {
            self.flag(key, |node| {
                node.unknown(CODE, format!("`{}` is not among `taskTypes`", node.text()), listed_keys)
            });
        }
    }

    fn fields(&mut self, action: &RuleAction, foreign: &str) {
        let (fields, kind) = (self.node(action.fields), *action.kind);
        for (key, value) in fields.entries() {
            let fits = match key.text() {
                "title" | "description" | "priority" | "assignee" => !kind.closes(),
                "workspaceId" | "customFields" => kind.creates(),
                "relations" => kind == ActionKind::EnsureWork,
                "approver" | "approverRole" => kind == ActionKind::RequestDecision,
                _ => true,
            };
            if !fits {
                self.forbid(value.id, CODE, foreign);
            }
        }
        if kind.creates() {
            self.demand(action.node, "fields", CODE, "with the `title` of the task");
            self.demand(fields.id, "title", CODE, "which a new task needs");
            self.not_blank(fields.get("title").id, CODE);
        }
        if kind == ActionKind::RequestDecision && fields.has("approver") {
            self.forbid(fields.get("approverRole").id, CODE, "cannot stand beside `approver`");
        } else if kind == ActionKind::RequestDecision {
            self.demand(fields.id, "approverRole", CODE, "or else `approver`, to say who decides");
        }
        self.assignee(literal(fields.get("assignee")));
        self.approver(literal(fields.get("approverRole")));
    }

    fn given_acceptance(&mut self, id: NodeId) {
        let Some(list) = self.sound(id).filter(|node| !is_lone_placeholder(node.text())) else { return };
        // What waits for its placeholders is set aside only for this check: they themselves are still read.
        let (flaws, first) = (self.flaws.clone(), self.findings.len());
        self.loose_acceptance(list, Owner::Rule);
        self.flaws = flaws;
        // The guards of the whole action have seen these already.
        let mut found = self.findings.split_off(first);
        found.retain(|finding| !self.findings.contains(finding));
        self.findings.extend(found.into_iter().map(|finding| Finding { code: CODE, ..finding }));
    }

    /// Parses `forEach`, `where`, and the members that are rendered for each item.
    pub(super) fn read_action(&self, action: &RuleAction, reader: &mut Reader) -> (Option<Path>, Condition, Template) {
        let node = self.node(action.node);
        let for_each = self.sound(action.for_each).map(|node| reader.path(node, Usage::List, CODE));
        // An unknown member may be a misspelt `forEach`.
        if node.has("forEach") || self.sound(action.node).is_none() {
            reader.roots.push(Root::Item);
        }
        let filter = reader.condition(self.readable(action.where_));
        let members = ["taskType", "dedupKeyTemplate", "fields", "acceptance", "check"];
        let members = members.map(|key| (key.into(), reader.template(node.get(key), CODE)));
        (for_each, filter, Template::Map(members.into()))
    }
}
