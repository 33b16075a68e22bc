//! Work rules that close the task which an observation is bound to.

use serde_json::json;

use super::{TaskState, World};
use crate::engine::Event;
use crate::json::Json;
use crate::model::Kind;
use crate::scenario::Stop;
use crate::work::rule::{Condition, Root};
use crate::yaml::Node;

impl World<'_> {
    /// Offers an observation to the package's `target: task` rules, in the order of their keys.
    /// Only the trigger's kind and source count here, not who reported it.
    pub(super) fn offer_to_rules(&mut self, event: &Event) -> Result<(), Stop> {
        let Some(kind) = event.observation.as_deref() else { return Ok(()) };
        let objects = self.deployment.checked.package.objects.iter();
        let mut rules: Vec<_> = objects.filter(|object| object.kind == Kind::WorkRule).collect();
        rules.sort_by_key(|rule| &rule.identity);
        for rule in rules {
            let spec = rule.source.spec();
            let (trigger, action) = (spec.get("trigger"), spec.get("action"));
            let hears = trigger.get("kind").text() == "observation"
                && trigger.get("type").text() == kind
                && trigger.get("source").as_str().is_none_or(|source| event.source.as_deref() == Some(source));
            if !hears || action.get("target").text() != "task" || spec.get("status").text() == "disabled" {
                continue;
            }
            if spec.has("interpretation") {
                return Err(Stop::new(format!(
                    "the rule `{}` has an `interpretation`, which only a scenario of that rule can run",
                    rule.key
                )));
            }
            let task = self.tasks.iter().position(|task| event.payload["taskId"] == *task.id);
            let (result, reason) = self.apply_rule(spec, event, task);
            let mut decision = json!({"rule": rule.identity, "action": action.get("kind").text(), "result": result});
            let known = [("step", task.map(|task| &*self.tasks[task].step)), ("reason", reason)];
            known
                .into_iter()
                .filter(|(_, value)| value.is_some())
                .for_each(|(name, value)| decision[name] = value.into());
            self.rule_decisions.push(decision);
        }
        Ok(())
    }

    /// Gives the rule's result, and the reason if it was skipped or failed.
    fn apply_rule(&mut self, rule: Node, event: &Event, task: Option<usize>) -> (&'static str, Option<&'static str>) {
        let action = rule.get("action");
        let completes = action.get("kind").text() == "complete_work";
        match Condition::parse(rule.get("condition"), Root::ALL)
            .ok()
            .map(|condition| condition.holds(&self.facts(event, task)))
        {
            Some(Ok(true)) => {}
            Some(Ok(false)) => return ("not_matched", None),
            Some(Err(_)) | None => return ("failed", Some("rule_condition_error")),
        }
        let Some(index) = task else {
            let is_bound = !event.payload["taskId"].is_null();
            return if is_bound {
                ("failed", Some("bound_task_not_found"))
            } else {
                ("skipped", Some("no_bound_task"))
            };
        };
        let task = &self.tasks[index];
        let skipped = match task.state {
            _ if !action.get("taskTypes").items().any(|listed| task.task_type.as_deref() == Some(listed.text())) => {
                "bound_task_type_not_listed"
            }
            TaskState::Completed => "already_done",
            TaskState::Cancelled => "already_closed",
            TaskState::Open => {
                if completes {
                    self.finish_task(index, self.fields_with(index, &Json::Null), None)
                } else {
                    self.withdraw_task(index)
                }
                return ("matched", None);
            }
        };
        ("skipped", Some(skipped))
    }

    /// What a rule's condition can read.
    fn facts(&self, event: &Event, task: Option<usize>) -> Json {
        let mut payload = event.payload.clone();
        payload["kind"] = json!(event.observation);
        event.source.iter().for_each(|source| payload["source"] = json!(source));
        let task = task.map(|index| {
            let task = &self.tasks[index];
            let (status, category) = match task.state {
                TaskState::Open => ("todo", "active"),
                TaskState::Completed => ("done", "terminal_success"),
                TaskState::Cancelled => ("cancelled", "terminal_cancelled"),
            };
            json!({"id": task.id, "typeKey": task.task_type, "status": status, "systemStatusCategory": category, "assigneeId": task.assignee.to_string()})
        });
        let trigger = json!({"kind": "observation", "type": event.observation, "ref": event.id});
        json!({"payload": payload, "trigger": trigger, "settings": self.settings, "goal": null, "task": task})
    }
}
