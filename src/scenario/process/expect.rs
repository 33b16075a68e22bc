//! The `expect` step. Each unmet entry is one failure, and the scenario goes on.

use std::collections::BTreeSet;

use serde_json::json;

use super::Player;
use crate::engine::{Decided, StageStatus, State};
use crate::json::{self, Json};
use crate::model::scenario::{Expect, ExpectedMemory, ExpectedSla, ExpectedTask, ExpectedTimer, StageState};
use crate::program::{ElementKind, Program};
use crate::scenario::Stop;
use crate::scenario::world::Task;
use crate::shape::{At, Entries, Name};
use crate::time::Instant;
use crate::yaml::NodeId;

impl Player<'_> {
    pub(super) fn expect(&mut self, expect: &Expect) -> Result<(), Stop> {
        let document = self.verdict.scenario.source.document.clone();
        let is_about_instance = |key: &str| !matches!(key, "events" | "rules" | "memory" | "noSideEffects");
        if document.node(expect.node).entries().any(|(key, _)| is_about_instance(key.text())) {
            let Some((program, state)) =
                self.world.instances.first().and_then(|main| Some((main.program.clone(), main.state.clone()?)))
            else {
                return Err(Stop::new(
                    "no instance has started: no `emit` has passed `start.on`, and there is no `given.data`",
                ));
            };
            self.ending(expect, &state);
            self.stages(expect, &program, &state);
            expect.tasks.iter().flatten().for_each(|task| self.task(task));
            expect.timers.iter().flatten().for_each(|timer| self.timer(timer));
            expect.data.iter().for_each(|data| self.data(data, &state));
            expect.sla.iter().for_each(|sla| self.sla(sla, &program, &state));
        }
        self.window(expect);
        self.memory(&expect.memory);
        Ok(())
    }

    /// Fails unless `actual` is the word written at `node`.
    fn word(&mut self, node: NodeId, what: &str, expected: &str, actual: Option<&str>) {
        if actual != Some(expected) {
            let found = actual.map_or_else(|| "there is none".to_owned(), |actual| format!("it is `{actual}`"));
            self.fail(node, format!("{what} should be `{expected}`, but {found}"), expected.into(), actual.into());
        }
    }

    /// Fails with the entry as it is written, and all that it was compared with.
    fn unmatched(&mut self, node: NodeId, message: impl Into<String>, actual: Json) {
        let expected = self.verdict.scenario.source.document.node(node).to_json();
        self.fail(node, message.into(), expected, actual);
    }

    fn ending(&mut self, expect: &Expect, state: &State) {
        if let Some(status) = &expect.status {
            self.word(status.node, "the status", status.name(), Some(state.status.name()));
        }
        if let Some(outcome) = &expect.outcome {
            self.word(outcome.node, "the outcome", outcome, state.outcome.as_deref());
        }
        match (&expect.error, &state.error) {
            (Some(expected), Some(failure)) if expected.value != failure.error.type_ => {
                let message = format!("the error should be `{expected}`, but it is `{}`", failure.error.type_);
                self.unmatched(expected.node, message, json!(failure));
            }
            (Some(expected), None) => self.word(expected.node, "the error", expected, None),
            _ => {}
        }
    }

    fn stages(&mut self, expect: &Expect, program: &Program, state: &State) {
        let element = |id: &str| program.outline.element(id).map(|element| element.kind);
        for (id, expected) in expect.stages.iter().flat_map(|stages| stages.iter()) {
            let Some(ElementKind::Stage(index)) = element(id) else {
                self.fail(id.node, format!("the process has no stage `{id}`"), expected.name().into(), Json::Null);
                continue;
            };
            let actual = match state.stages[index].status {
                StageStatus::Active => StageState::Open,
                StageStatus::Completed => StageState::Completed,
                StageStatus::Available if state.is_closed() => StageState::Skipped,
                StageStatus::Available => StageState::NotStarted,
            };
            self.word(expected.node, &format!("the stage `{id}`"), expected.name(), Some(actual.name()));
        }
        for id in expect.milestones.iter().flatten() {
            let (message, actual) = match element(id) {
                Some(ElementKind::Milestone { stage, index }) => match state.milestones.get(&(stage, index)) {
                    Some(true) => continue,
                    Some(false) => (format!("the milestone `{id}` was reached, but has been lost"), false.into()),
                    None => (format!("the milestone `{id}` has not been reached"), Json::Null),
                },
                _ => (format!("the process has no milestone `{id}`"), Json::Null),
            };
            self.fail(id.node, message, true.into(), actual);
        }
    }

    fn task(&mut self, expected: &ExpectedTask) {
        let world = &self.world;
        let step = expected.step.as_ref().map(|step| &step.value);
        let tasks = || world.tasks.iter().filter(|task| Some(&task.step) == step);
        let fields = || expected.custom_fields.iter().filter_map(|fields| fields.as_object()).flatten();
        let fits = |task: &Task| {
            expected.status.as_deref().is_none_or(|status| status == task.state.name())
                && expected.assignee.as_deref().is_none_or(|assignee| world.is_or_holds(assignee, &task.assignee))
                && expected.due.as_deref().is_none_or(|due| task.due.is_some() && Instant::parse_iso(due) == task.due)
                && fields()
                    .all(|(name, value)| task.prefilled.get(name).is_some_and(|actual| json::equal(value, actual)))
        };
        if !tasks().any(fits) {
            let message = match (step, tasks().next()) {
                (None, _) => "an expected task needs its `step`; without one nothing matches".to_owned(),
                (Some(step), None) => format!("the step `{step}` has made no task"),
                (Some(step), Some(_)) => format!("no task of `{step}` is as expected"),
            };
            self.unmatched(expected.node, message, tasks().map(shown_task).collect());
        }
    }

    fn timer(&mut self, expected: &ExpectedTimer) {
        let timers = self.world.pending_timers();
        let found = timers.iter().any(|timer| {
            expected.id.as_ref().is_none_or(|id| id.value == timer.element || id.value == timer.id)
                && expected.at.as_deref().is_none_or(|at| Instant::parse_iso(at) == Some(timer.due_at))
                && expected.provisional.is_none_or(|provisional| provisional == timer.provisional)
        });
        if !found {
            let actual = timers
                .iter()
                .map(|timer| json!({"id": timer.element, "at": timer.due_at, "provisional": timer.provisional}));
            self.unmatched(expected.node, "no such timer is pending", actual.collect());
        }
    }

    fn data(&mut self, expected: &Entries<At<Json>>, state: &State) {
        for (path, value) in expected.iter() {
            let actual = if path.starts_with('/') {
                state.data.pointer(path)
            } else {
                path.split('.').try_fold(&*state.data, |value, name| {
                    value.get(name).or_else(|| value.get(name.parse::<usize>().ok()?))
                })
            };
            match actual {
                Some(actual) if json::equal(value, actual) => {}
                Some(actual) => {
                    self.unmatched(value.node, format!("`{path}` in the data has another value"), actual.clone())
                }
                None => self.unmatched(value.node, format!("the data has no `{path}`"), Json::Null),
            }
        }
    }

    fn sla(&mut self, expected: &Entries<At<ExpectedSla>>, program: &Program, state: &State) {
        for (id, sla) in expected.iter() {
            let activity = program
                .outline
                .step_named(id)
                .and_then(|step| state.newest_activity(step))
                .filter(|_| id.as_str() != "process");
            if activity.is_none() && id.as_str() != "process" {
                self.unmatched(sla.node, format!("the step `{id}` is not open, so it has no deadline"), Json::Null);
            } else {
                let actual = state.sla(activity, self.world.clock).state;
                self.word(sla.node, &format!("the deadline of `{id}`"), sla.name(), Some(actual.name()));
            }
        }
    }

    /// What was logged since the previous `expect`, whatever that one was about.
    fn window(&mut self, expect: &Expect) {
        let now = (self.world.events.len(), self.world.rule_decisions.len());
        let (first_event, first_decision) = std::mem::replace(&mut self.window, now);
        let mut unused = self.world.events[first_event..].to_vec();
        for event in &expect.events {
            match unused.iter().position(|name| *name == event.as_str()) {
                Some(index) => _ = unused.swap_remove(index),
                None => {
                    let message = format!("no further `{event}` was emitted since the previous `expect`");
                    self.unmatched(event.node, message, json!(self.world.events[first_event..]));
                }
            }
        }
        for rule in &expect.rules {
            let decisions = &self.world.rule_decisions[first_decision..];
            if !decisions.iter().any(|decision| json::is_part_of(rule, decision)) {
                self.unmatched(rule.node, "no rule decided so since the previous `expect`", decisions.into());
            }
        }
    }

    fn memory(&mut self, expected: &ExpectedMemory) {
        if !expected.recalled.is_empty() {
            let decisions = self
                .world
                .instances
                .iter()
                .flat_map(|instance| instance.records())
                .flat_map(|record| &record.decisions);
            let answered = decisions.filter(|decision| matches!(decision.kind, Decided::RecallCompleted { .. }));
            let recalled: BTreeSet<Name> = answered.filter_map(|decision| decision.element.clone()).collect();
            for step in expected.recalled.iter().filter(|step| !recalled.contains(&step.value)) {
                self.unmatched(
                    step.node,
                    format!("the step `{step}` has had no answer from the knowledge base"),
                    json!(recalled),
                );
            }
        }
        for part in &expected.remembered {
            let memos: Vec<_> = self.world.memos.iter().map(|memo| json!(memo)).collect();
            if !memos.iter().any(|memo| json::is_part_of(part, memo)) {
                self.unmatched(part.node, "nothing like this was remembered", memos.into());
            }
        }
    }
}

fn shown_task(task: &Task) -> Json {
    let mut shown =
        json!({"step": task.step, "status": task.state, "assignee": task.assignee.to_string(), "due": task.due});
    if !task.prefilled.is_empty() {
        shown["customFields"] = json!(task.prefilled);
    }
    shown
}
