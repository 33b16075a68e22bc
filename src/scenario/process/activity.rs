//! Expectations about what instances have set going: tasks, timers, approvals, calls and other instances.

use serde_json::json;

use super::Player;
use crate::engine::Timer;
use crate::json::{self, Json};
use crate::model::scenario::{Expect, ExpectedCalls, ExpectedTask, ExpectedTimer};
use crate::scenario::world::{Among, Recipient, Request, Task};
use crate::suggest::count;
use crate::time::Instant;

impl Player<'_> {
    pub(super) fn tasks(&mut self, expect: &Expect, among: Among) {
        for expected in expect.tasks.iter().flatten() {
            let step = expected.step.as_ref().map(|step| &step.value);
            let tasks = || self.world.tasks.iter().filter(|task| among.has(task.instance) && Some(&task.step) == step);
            if !tasks().any(|task| self.task_fits(expected, task)) {
                let message = match (step, tasks().next()) {
                    (None, _) => "an expected task needs its `step`; without one nothing matches".to_owned(),
                    (Some(step), None) => format!("the step `{step}` has made no task"),
                    (Some(step), Some(_)) => format!("no task of `{step}` is as expected"),
                };
                self.unmatched(expected.node, message, tasks().map(shown_task).collect());
            }
        }
        for unwanted in &expect.absent.tasks {
            let found =
                self.world.tasks.iter().filter(|task| among.has(task.instance) && self.task_fits(unwanted, task));
            self.unwanted(unwanted.node, "there is such a task".to_owned(), found.map(shown_task).collect());
        }
    }

    fn task_fits(&self, expected: &ExpectedTask, task: &Task) -> bool {
        let mut fields = expected.custom_fields.iter().filter_map(|fields| fields.as_object()).flatten();
        expected.step.as_ref().is_none_or(|step| step.value == task.step)
            && expected.status.as_deref().is_none_or(|status| status == task.state.name())
            && expected.assignee.as_deref().is_none_or(|assignee| self.world.is_or_holds(assignee, &task.assignee))
            && expected.due.as_deref().is_none_or(|due| task.due.is_some() && Instant::parse_iso(due) == task.due)
            && fields.all(|(name, value)| task.prefilled.get(name).is_some_and(|actual| json::equal(value, actual)))
    }

    pub(super) fn timers(&mut self, expect: &Expect, among: Among) {
        for expected in expect.timers.iter().flatten() {
            let timers = self.world.pending_timers(among);
            if !timers.iter().any(|timer| timer_fits(expected, timer)) {
                let actual = timers.into_iter().map(shown_timer).collect();
                self.unmatched(expected.node, "no such timer is pending", actual);
            }
        }
        for unwanted in &expect.absent.timers {
            let found = self.world.pending_timers(among).into_iter().filter(|timer| timer_fits(unwanted, timer));
            self.unwanted(unwanted.node, "such a timer is pending".to_owned(), found.map(shown_timer).collect());
        }
    }

    pub(super) fn approvals(&mut self, expect: &Expect, among: Among) {
        for (step, expected) in expect.approvals.iter() {
            let pending = self.world.pending_approvals(step, among);
            let mut actual: Vec<_> = pending.map(|index| self.world.approvals[index].approver.to_string()).collect();
            let mut wanted: Vec<_> = expected.iter().map(|approver| approver.to_string()).collect();
            actual.sort();
            wanted.sort();
            if actual != wanted {
                self.fail(expected.node, format!("`{step}` waits for other approvers"), wanted.into(), actual.into());
            }
        }
    }

    pub(super) fn calls(&mut self, expect: &Expect, among: Among) {
        for expected in &expect.calls {
            let made = self.world.requests.iter().filter(|call| among.has(call.instance) && is_meant(expected, call));
            let has_inputs = |call: &&Request| expected.inputs.iter().all(|part| json::is_part_of(part, &call.input));
            let found = made.clone().filter(has_inputs).count();
            let message = match expected.times {
                None if found == 0 => "no such call was made".to_owned(),
                Some(times) if times != found as i64 => format!(
                    "{} made, not {times}",
                    count(found, "such call") + if found == 1 { " was" } else { " were" }
                ),
                _ => continue,
            };
            let actual = made.map(|call| json!({"step": call.step, "inputs": call.input})).collect();
            self.unmatched(expected.node, message, actual);
        }
    }

    pub(super) fn instances(&mut self, expect: &Expect, among: Among) {
        for (process, expected) in expect.instances.iter() {
            let of_process = self.world.instances.iter().filter(|instance| instance.program.key == process.value);
            let found = of_process
                .filter(|instance| {
                    among == Among::All || instance.parent.as_ref().is_some_and(|(parent, _)| among.has(*parent))
                })
                .count();
            if found as i64 != expected.value {
                let message = format!("`{process}` has {}, not {expected}", count(found, "instance"));
                self.unmatched(expected.node, message, found.into());
            }
        }
    }
}

fn is_meant(expected: &ExpectedCalls, call: &Request) -> bool {
    expected.step.iter().all(|step| step.value == call.step)
        && expected.skill.iter().all(|skill| call.recipient == Recipient::Skill(skill.value.clone()))
        && expected.agent.iter().all(|agent| call.recipient == Recipient::Agent(agent.value.clone()))
}

fn timer_fits(expected: &ExpectedTimer, timer: &Timer) -> bool {
    expected.id.as_ref().is_none_or(|id| id.value == timer.element || id.value == timer.id)
        && expected.at.as_deref().is_none_or(|at| Instant::parse_iso(at) == Some(timer.due_at))
        && expected.provisional.is_none_or(|provisional| provisional == timer.provisional)
}

fn shown_timer(timer: &Timer) -> Json {
    json!({"id": timer.element, "at": timer.due_at, "provisional": timer.provisional})
}

fn shown_task(task: &Task) -> Json {
    let mut shown =
        json!({"step": task.step, "status": task.state, "assignee": task.assignee.to_string(), "due": task.due});
    if !task.prefilled.is_empty() {
        shown["customFields"] = json!(task.prefilled);
    }
    shown
}
