//! The `expect` step. Each unmet entry is one failure, and the scenario goes on.

use std::collections::BTreeSet;

use serde_json::json;

use super::Player;
use super::operate::NO_INSTANCE;
use crate::engine::{Decided, StageStatus, State};
use crate::json::{self, Json};
use crate::model::scenario::{Expect, ExpectedMemory, ExpectedSla, StageState};
use crate::program::{ElementKind, Program};
use crate::scenario::Stop;
use crate::scenario::world::Among;
use crate::shape::{At, Entries, Name};
use crate::yaml::{Node, NodeId};

impl Player<'_> {
    pub(super) fn expect(&mut self, expect: &Expect) -> Result<(), Stop> {
        let (document, among) = (self.verdict.scenario.source.document.clone(), self.among(&expect.instance)?);
        // These can hold in a world without instances, such as after an event that must start nothing.
        let needs_instance = |key: Node| match key.text() {
            "absent" => !expect.absent.milestones.is_empty(),
            key => !["events", "rules", "memory", "noSideEffects", "eventsInOrder", "calls", "approvals", "instances"]
                .contains(&key),
        };
        let main =
            self.world.instances.get(among.main()).and_then(|main| Some((main.program.clone(), main.state.clone()?)));
        if main.is_none() && document.node(expect.node).entries().any(|(key, _)| needs_instance(key)) {
            return Err(Stop::new(NO_INSTANCE));
        }
        if let Some((program, state)) = &main {
            self.ending(expect, state);
            self.stages(expect, program, state);
            self.milestones(expect, program, state);
            self.tasks(expect, among);
            self.timers(expect, among);
            expect.data.iter().for_each(|data| self.data(data, state));
            expect.sla.iter().for_each(|sla| self.sla(sla, program, state));
        }
        self.events(expect, among);
        self.rules(expect);
        self.memory(&expect.memory, among);
        self.approvals(expect, among);
        self.calls(expect, among);
        self.instances(expect, among);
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
    pub(super) fn unmatched(&mut self, node: NodeId, message: impl Into<String>, actual: Json) {
        let expected = self.verdict.scenario.source.document.node(node).to_json();
        self.fail(node, message.into(), expected, actual);
    }

    /// Fails if anything was `found` for an entry of `absent`.
    pub(super) fn unwanted(&mut self, node: NodeId, message: String, found: Vec<Json>) {
        if !found.is_empty() {
            self.fail(node, message, json!([]), found.into());
        }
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
    }

    fn milestones(&mut self, expect: &Expect, program: &Program, state: &State) {
        let element = |id: &str| program.outline.element(id).map(|element| element.kind);
        for id in &expect.absent.milestones {
            let message = match element(id) {
                Some(ElementKind::Milestone { stage, index }) if !state.is_reached(stage, index) => continue,
                Some(ElementKind::Milestone { .. }) => format!("the milestone `{id}` is reached"),
                _ => format!("the process has no milestone `{id}`"),
            };
            self.fail(id.node, message, false.into(), true.into());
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

    /// What rules decided since the previous `expect`, whatever that one was about.
    fn rules(&mut self, expect: &Expect) {
        let first_decision = std::mem::replace(&mut self.seen_decisions, self.world.rule_decisions.len());
        for rule in &expect.rules {
            let decisions = &self.world.rule_decisions[first_decision..];
            if !decisions.iter().any(|decision| json::is_part_of(rule, decision)) {
                self.unmatched(rule.node, "no rule decided so since the previous `expect`", decisions.into());
            }
        }
    }

    fn memory(&mut self, expected: &ExpectedMemory, among: Among) {
        if !expected.recalled.is_empty() {
            let decisions = self
                .world
                .instances
                .iter()
                .enumerate()
                .filter(|(index, _)| among.has(*index))
                .flat_map(|(_, instance)| instance.records())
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
            let memos: Vec<_> =
                self.world.memos.iter().filter(|(index, _)| among.has(*index)).map(|(_, memo)| json!(memo)).collect();
            if !memos.iter().any(|memo| json::is_part_of(part, memo)) {
                self.unmatched(part.node, "nothing like this was remembered", memos.into());
            }
        }
    }
}
