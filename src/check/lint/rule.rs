//! `deprecated_goal_id` in a work rule.

use crate::finding::{Code, Finding};
use crate::source::Span;
use crate::yaml::Node;

const FIELD: &str = "goalId";

pub fn check(spec: Node, findings: &mut Vec<Finding>) {
    let action = spec.get("action");
    let keys = [action, action.get("fields")].into_iter().filter_map(|map| map.get(FIELD).present()).map(Node::key);
    findings.extend(keys.map(|key| goal_id(key, key.span())));

    // An observation's payload is the sender's own, whatever its fields are called.
    let of_platform = spec.at("/trigger/kind").text() == "event";
    let is_goal = |path: &str| path.trim() == "task.goalId" || (of_platform && path.trim() == "payload.goalId");
    let parts = ["condition", "interpretation", "action"].into_iter().flat_map(|part| spec.get(part).descendants());
    for node in parts.filter(|node| node.text().contains(FIELD)) {
        let text = node.text();
        for (at, _) in text.match_indices(FIELD) {
            let placeholder = text[..at].rfind("{{").and_then(|open| text[open + 2..].split_once("}}"));
            let path = placeholder.filter(|(_, rest)| text.len() - rest.len() > at).map(|(path, _)| path);
            let path = path.or(matches!(node.key().text(), "var" | "exists").then_some(text));
            if path.is_some_and(is_goal) {
                findings.push(goal_id(node, node.span_within(at..at + FIELD.len())));
            }
        }
    }
}

pub fn goal_id(node: Node, span: Span) -> Finding {
    node.finding_at(
        span,
        Code::DeprecatedGoalId,
        "`goalId` is being retired, and the tasks of a process never have one",
    )
    .hint("describe the goal as a process: a case and its outcome")
}
