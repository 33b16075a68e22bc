//! What people do to a task beside completing it, and what can be expected of that.

use serde_json::json;

use super::Player;
use super::task_type::refused;
use crate::json::{self, Json};
use crate::model::scenario::*;
use crate::model::task_type::Category;
use crate::scenario::Stop;
use crate::shape::{At, Name};
use crate::work::{ArtifactId, AttemptState, CheckResult, Content, NewArtifact, People, PrincipalId, Refusal, TaskId};

/// What the platform says to an act, unless the scenario cannot even try it.
pub(super) type Acted = Result<Result<(), Refusal>, Stop>;

impl Player<'_> {
    /// The task of this name or public id. From now on its attempts advance.
    pub(super) fn task(&mut self, name: &At<Name>) -> Result<TaskId, Stop> {
        if let Some((_, task)) = self.cast.iter().find(|(known, _)| *known == name.value) {
            return Ok(*task);
        }
        let task = self.world.find_task(name).ok_or_else(|| {
            let all = self.world.tasks.iter().map(|task| (task.public_id.clone(), json!(task.title))).collect();
            Stop { actual: all, ..Stop::new(format!("there is no task `{name}`")).at(name.node) }
        })?;
        self.cast.push((name.value.clone(), task));
        Ok(task)
    }

    /// Whoever is named, else the assignee if that is a person, else the caller.
    pub(super) fn actor(&mut self, task: TaskId, by: &Option<At<Name>>) -> Result<PrincipalId, Stop> {
        let world = &mut self.world;
        match by {
            Some(by) => world.people.named(by).map_err(|why| refused("this name", why).at(by.node)),
            None => Ok(world[task]
                .principal()
                .filter(|&assignee| world.people[assignee].is_person())
                .unwrap_or(People::CALLER)),
        }
    }

    /// A refusal that is not expected stops the scenario. Any other surprise is a failure, and it goes on.
    pub(super) fn judge(
        &mut self,
        what: &str,
        acted: Result<(), Refusal>,
        expected: Option<&At<Name>>,
    ) -> Result<(), Stop> {
        match (acted, expected) {
            (Ok(()), None) => {}
            (Err(refusal), None) => return Err(refused(what, refusal)),
            (Err(refusal), Some(code)) if refusal.reason.name() == code.as_str() => {}
            (Err(refusal), Some(code)) => {
                let message = format!("{what} is refused for another reason, {refusal}");
                self.fail(code.node, message, code.as_str().into(), refusal.reason.name().into());
            }
            (Ok(()), Some(code)) => {
                self.fail(code.node, format!("{what} was not refused"), code.as_str().into(), Json::Null)
            }
        }
        Ok(())
    }

    /// `position` names an artifact that has no `key`.
    pub(super) fn artifact(artifact: &GivenArtifact, position: usize) -> NewArtifact {
        let content = artifact.content.as_ref();
        NewArtifact {
            type_key: artifact.type_.clone(),
            name: artifact.key.clone().unwrap_or_else(|| format!("{}-{position}", artifact.type_).into()),
            metadata: artifact.metadata.as_object().cloned().unwrap_or_default().into(),
            content: content.map(|text| Content { media_type: artifact.media_type.clone(), bytes: text.len() }),
            supersedes: None,
        }
    }

    pub(super) fn submit(&mut self, task: TaskId, step: &SubmitArtifact) -> Acted {
        let by = self.actor(task, &step.by)?;
        let own: Vec<_> =
            (0..self.world.artifacts.len()).map(ArtifactId).filter(|&id| self.world[id].task == task).collect();
        let earlier = |name: &At<Name>| {
            own.iter().copied().rfind(|&id| self.world[id].record.name == name.value).ok_or_else(|| {
                let actual = own.iter().map(|&id| json!(self.world[id].record.name)).collect();
                Stop { actual, ..Stop::new(format!("the task has no artifact `{name}`")).at(name.node) }
            })
        };
        let supersedes = step.supersedes.as_ref().map(earlier).transpose()?;
        let record = NewArtifact { supersedes, ..Self::artifact(&step.artifact, own.len() + 1) };
        Ok(self.world.attach(task, by, record).map(|_| ()))
    }

    pub(super) fn expect_standing(&mut self, id: TaskId, expect: &TaskExpect) {
        let task = &self.world[id];
        let route = |category| match category {
            Category::TerminalSuccess => TransitionRoute::Complete,
            _ => TransitionRoute::Update,
        };
        let targets = task.spec.lifecycle_schema.targets(&task.status);
        let offered = targets.iter().map(|status| (status.key.as_str(), route(*status.category).name())).collect();
        let claimant = task.claimed_by.map(|holder| &*self.world.people[holder].name);
        let facts = [
            (&expect.transitions, offered, format!("other transitions are offered from `{}`", task.status)),
            (&expect.claimed_by, json!(claimant), format!("the claim is held by {}", claimant.unwrap_or("nobody"))),
            (&expect.attempts, json!(task.attempts.len()), "the task has had another number of attempts".to_owned()),
        ];
        for (expected, actual, message) in facts {
            if let Some(expected) = expected.as_ref().filter(|expected| !json::equal(expected, &actual)) {
                self.fail(expected.node, message, (*expected.value).clone(), actual);
            }
        }
        for (key, expected) in expect.inputs.iter() {
            let received = self.world.inputs(id).into_iter().filter(|(input, _)| input.key.value == key.value);
            let actual: Json = received.map(|(_, artifact)| &*self.world[artifact].record.name).collect();
            if actual != expected.value {
                self.fail(
                    expected.node,
                    format!("the input `{key}` has other artifacts"),
                    expected.value.clone(),
                    actual,
                );
            }
        }
        expect.criteria.iter().for_each(|(key, expected)| self.expect_criterion(id, key, expected));
    }

    fn expect_criterion(&mut self, task: TaskId, key: &At<Name>, expected: &ExpectedCriterion) {
        let attempt = self.world[task].attempts.last();
        let found = attempt
            .and_then(|attempt| Some((attempt, attempt.checks.iter().position(|check| check.key == key.value)?)));
        let Some((attempt, index)) = found else {
            let why = if attempt.is_some() {
                "the last attempt has no such criterion"
            } else {
                "the task has had no attempt"
            };
            return self.fail(
                key.node,
                format!("`{key}` has no result: {why}"),
                expected.result.name().into(),
                Json::Null,
            );
        };
        let result = attempt.results.get(index);
        let (state, reason) = match result {
            Some(CheckResult::Passed) => (CriterionState::Passed, None),
            Some(CheckResult::Skipped(_)) => (CriterionState::Skipped, Some(CONDITION_UNMET)),
            Some(CheckResult::Failed(refusal)) => (CriterionState::Failed, Some(refusal.reason.name())),
            None if attempt.state == AttemptState::Open && index == attempt.results.len() => {
                (CriterionState::Waiting, None)
            }
            None => (CriterionState::NotRun, None),
        };
        let message = format!(
            "the criterion `{key}` is {}",
            result.map_or(format!("`{}`", state.name()), CheckResult::to_string)
        );
        if state != expected.result {
            self.fail(expected.node, message, expected.result.name().into(), state.name().into());
        } else if let Some(expected) = expected.reason.as_ref().filter(|expected| Some(expected.as_str()) != reason) {
            self.fail(expected.node, message, expected.as_str().into(), reason.into());
        }
    }
}
