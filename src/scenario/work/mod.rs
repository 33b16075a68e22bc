//! Plays the scenarios of task types and work rules, each in a world of its own.

mod coverage;
mod expect;
mod moves;
mod publication;
mod rule;
mod task_type;

use std::sync::Arc;

pub use coverage::{RuleCoverage, TaskTypeCoverage};
pub use publication::Shelf;

use super::mocks::Mocked;
use super::world::{Answers, Call, Callee};
use super::{Counter, Status, Stop, Verdict};
use crate::json::{self, Json};
use crate::model::scenario::{GivenTask, Reply, RuleScenario, Subject, TaskTypeScenario};
use crate::package::{Catalog, Scenario};
use crate::shape::{At, Decode, Name};
use crate::work::{self, Answer, Assignee, NewTask, People, Refusal, TaskId, World};
use crate::yaml::NodeId;

struct Player<'a> {
    scenario: &'a Scenario,
    world: World,
    mocks: Mocked<'a>,
    verdict: &'a mut Verdict,
    /// The index of the running step.
    step: usize,
    /// How many tasks and calls there were before those that `expect` sees.
    window: (usize, usize),
    /// The tasks that steps can name. Only their attempts advance.
    cast: Vec<(Name, TaskId)>,
}

pub fn run(shelf: &Shelf, scenario: &Arc<Scenario>) -> Verdict {
    let (root, mut verdict) = (scenario.source.root(), Verdict::new(scenario, Status::Passed));
    let played = match scenario.file.subject {
        Subject::Rule => rule::run(shelf, scenario, &RuleScenario::decode(root), &mut verdict),
        _ => task_type::run(shelf, scenario, &TaskTypeScenario::decode(root), &mut verdict),
    };
    if let Err(stop) = played {
        verdict.stop(0, scenario.file.object().map_or(root.id, |key| key.node), stop);
    }
    verdict
}

/// A set-up that the platform refuses. That is an error of the scenario, not a failure of its subject.
fn given_refused(node: NodeId, why: impl std::fmt::Display) -> Stop {
    Stop { status: Status::Error, ..Stop::new(format!("the set-up is refused (`given_refused`): {why}")).at(node) }
}

/// The answer that an output of the scenario's makes, if the skill could have given it.
fn answer_with(catalog: &Catalog, skill: &str, output: At<Json>) -> Result<Answer, Stop> {
    let misfit = match catalog.skill(skill).and_then(|skill| skill.outputs().violation(&output)) {
        _ if !output.is_object() => "it must be a mapping".to_owned(),
        Some(violation) => violation.to_string(),
        None => return Ok(Answer::Output(output.value)),
    };
    Err(Stop::new(format!("this does not fit the output of `{skill}`: {misfit}")).at(output.node))
}

impl<'a> Player<'a> {
    fn new(scenario: &'a Scenario, world: World, verdict: &'a mut Verdict) -> Self {
        Self {
            scenario,
            world,
            mocks: Mocked::new(&scenario.file.mocks),
            verdict,
            step: 0,
            window: (0, 0),
            cast: Vec::new(),
        }
    }

    /// Records how the play ended. `coverage.minimum` judges only a scenario that was not stopped.
    fn finish(mut self, played: Result<(), Stop>, noun: &str, counter: impl FnOnce(&World) -> Option<Counter>) {
        let file = &self.scenario.file;
        if let Err(stop) = played {
            self.verdict.stop(self.step, file.given, stop);
        } else {
            if let Some(minimum) = &file.coverage.minimum
                && let Some((message, actual)) =
                    counter(&self.world).and_then(|counter| counter.shortfall(noun, minimum.value))
            {
                self.fail(minimum.node, message, json::number(minimum.value), actual);
            }
            self.verdict.story.answers = Some(self.mocks.taken);
        }
        self.verdict.work = Some(self.world);
    }

    fn fail(&mut self, node: NodeId, message: String, expected: Json, actual: Json) {
        self.verdict.fail(self.step, node, message, expected, actual);
    }

    /// Lets the platform do its part, with the mocks answering for skills.
    fn settle(&mut self) -> Result<(), Stop> {
        let verified: Vec<_> = self.cast.iter().map(|(_, task)| *task).collect();
        let (catalog, mocks) = (self.world.catalog.clone(), &mut self.mocks);
        self.world.settle(&verified, |call| {
            match mocks.answer(&Call { callee: Callee::Skill(&call.skill), step: None, input: &call.inputs })? {
                Some(Reply::Output(output)) => answer_with(&catalog, &call.skill, output).map(Some),
                Some(Reply::Error(error)) => {
                    let message = error.detail.filter(|detail| !detail.is_empty()).unwrap_or(error.type_.clone());
                    Ok(Some(Answer::Error { code: error.type_, message }))
                }
                Some(Reply::Timeout(_)) | None => Ok(None),
            }
        })
    }

    fn file_given(&mut self, type_key: &str, given: &GivenTask) -> Result<TaskId, Stop> {
        let world = &mut self.world;
        let assignee =
            given.assignee.as_ref().map(|name| world.people.named(name).map_err(|why| given_refused(name.node, why)));
        let new = NewTask {
            type_key: type_key.to_owned(),
            title: given
                .title
                .as_deref()
                .map_or_else(|| format!("{type_key}: {}", self.scenario.file.name), str::to_owned),
            assignee: assignee.transpose()?.map(Assignee::Principal),
            workspace: Some(work::workspace()),
            fields: given.custom_fields.as_object().cloned().unwrap_or_default(),
            ..NewTask::default()
        };
        let place = |refusal: &Refusal| match refusal.reason {
            work::Reason::CustomFieldsInvalid if given.custom_fields.is_object() => given.custom_fields.node,
            _ => given.node,
        };
        let task = world.file(People::CALLER, new).map_err(|why| given_refused(place(&why), why))?;
        if let Some(status) = given.status.as_ref().filter(|status| status.value != world[task].status) {
            world.move_to(task, People::CALLER, status).map_err(|why| given_refused(status.node, why))?;
        }
        Ok(task)
    }
}
