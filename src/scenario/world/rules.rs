//! Work rules that close the task which an observation is bound to.

use serde_json::json;

use super::{TaskState, World};
use crate::engine::Event;
use crate::json::Json;
use crate::model::rule::{ActionKind, ActionTarget, RuleStatus, TriggerKind, WorkRule};
use crate::scenario::Stop;
use crate::work::rule::Rule;

impl World<'_> {
    /// Offers an observation to the package's `target: task` rules, in the order of their keys.
    /// Only the trigger's kind and source count here, not who reported it.
    pub(super) fn offer_to_rules(&mut self, event: &Event) -> Result<(), Stop> {
        let Some(kind) = event.observation.as_deref() else { return Ok(()) };
        for rule in self.deployment.checked.rules.values() {
            let WorkRule { trigger, action, interpretation, status, .. } = &*rule.spec;
            let hears = *trigger.kind == TriggerKind::Observation
                && trigger.type_.as_str() == kind
                && trigger.source.as_deref().is_none_or(|source| event.source.as_deref() == Some(source));
            if !hears || action.target != ActionTarget::Task || *status == RuleStatus::Disabled {
                continue;
            }
            if interpretation.is_some() {
                return Err(Stop::new(format!(
                    "the rule `{}` has an `interpretation`, which only a scenario of that rule can run",
                    rule.key
                )));
            }
            let task = self.tasks.iter().position(|task| event.payload["taskId"] == *task.id);
            let (result, reason) = self.apply_rule(rule, event, task);
            let mut decision = json!({"rule": rule.key, "action": *action.kind, "result": result});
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
    fn apply_rule(&mut self, rule: &Rule, event: &Event, task: Option<usize>) -> (&'static str, Option<&'static str>) {
        let action = &rule.spec.action;
        let completes = *action.kind == ActionKind::CompleteWork;
        match rule.condition.holds(&self.facts(event, task)) {
            Ok(true) => {}
            Ok(false) => return ("not_matched", None),
            Err(_) => return ("failed", Some("rule_condition_error")),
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
            _ if !action.task_types.iter().any(|listed| task.task_type.as_deref() == Some(listed.as_str())) => {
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
