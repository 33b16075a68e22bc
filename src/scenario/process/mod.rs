//! Plays one process scenario in a world of its own.

mod activity;
mod events;
mod expect;
mod operate;

use std::sync::Arc;

use serde_json::json;

use super::mocks::Mocked;
use super::world::{Deployment, World};
use super::{ProcessCoverage, Status, Stop, Verdict};
use crate::calendar::Calendar;
use crate::engine::{Command, VoteOutcome};
use crate::instances::Resumable;
use crate::json::Json;
use crate::model::scenario::{
    Ballot, CompleteTask, Emit, Given, LateAnswer, ProcessScenario, ScenarioStep, Vote, WithdrawApproval,
};
use crate::package::Scenario;
use crate::shape::{At, Decode, Name};
use crate::time::Instant;
use crate::yaml::NodeId;

struct Player<'a> {
    world: World<'a>,
    mocks: Mocked<'a>,
    resumable: &'a Resumable,
    verdict: Verdict,
    /// The index of the running step.
    step: usize,
    seen: events::Seen,
    /// How many rule decisions there were at the previous `expect`.
    seen_decisions: usize,
}

pub fn run(deployment: &Deployment, scenario: &Arc<Scenario>) -> Verdict {
    run_resuming(deployment, scenario, &Resumable::new())
}

pub fn run_resuming(deployment: &Deployment, scenario: &Arc<Scenario>, resumable: &Resumable) -> Verdict {
    let (source, plan) = (&scenario.source, ProcessScenario::decode(scenario.source.root()));
    let mut verdict = Verdict::new(scenario, Status::Passed);
    let Some(tested) = deployment.program(&plan.process) else {
        verdict.stop(0, plan.process.node, Stop { status: Status::Error, ..Stop::new("this process cannot run") });
        return verdict;
    };
    let clock = plan.given.clock.as_ref().and_then(|clock| Instant::parse(clock)).unwrap_or(Instant::SCENARIO_START);
    let world = World::new(deployment, tested.clone(), clock, format!("{}:{}", source.path, scenario.file.name).into());
    let mut player = Player {
        world,
        mocks: Mocked::new(&scenario.file.mocks),
        resumable,
        verdict,
        step: 0,
        seen: events::Seen::default(),
        seen_decisions: 0,
    };
    if player.play(&plan) {
        scenario.file.coverage.minimum.iter().for_each(|minimum| player.require_coverage(minimum));
        player.verdict.story.answers = Some(player.mocks.taken);
    }
    Verdict { instances: player.world.instances, ..player.verdict }
}

impl Player<'_> {
    /// Says whether the scenario ran to its end.
    fn play(&mut self, plan: &ProcessScenario) -> bool {
        let set_up = self.set_up(&plan.given);
        if !self.verdict.end_step(0, plan.given.node, set_up, &self.world, &self.mocks) {
            return false;
        }
        for (index, step) in plan.steps.iter().enumerate() {
            self.step = index;
            let played = match &step.value {
                ScenarioStep::Emit(emit) => self.emit(emit),
                ScenarioStep::Advance(how_far) => self.advance(how_far),
                ScenarioStep::Complete(complete) => self.complete(complete),
                ScenarioStep::Approve(vote) => self.approve(vote),
                ScenarioStep::Settings(values) => self.world.save_settings(values),
                ScenarioStep::Expect(expect) => self.expect(expect),
                ScenarioStep::Start(start) => self.start(start),
                ScenarioStep::Suspend(order) => self.pause(order, |reason| Command::Suspend { reason }),
                ScenarioStep::Resume(order) => self.pause(order, |reason| Command::Resume { reason }),
                ScenarioStep::Cancel(order) => self.cancel(order),
                ScenarioStep::StartDiscretionary(order) => self.start_discretionary(order),
                ScenarioStep::WithdrawApproval(withdrawal) => self.withdraw_approval(withdrawal),
                ScenarioStep::PublishCalendar(version) => self.publish_calendar(version),
                ScenarioStep::Answer(answer) => self.answer(answer),
            };
            if !self.verdict.end_step(index, step.node, played, &self.world, &self.mocks) {
                return false;
            }
        }
        true
    }

    fn fail(&mut self, node: NodeId, message: String, expected: Json, actual: Json) {
        self.verdict.fail(self.step, node, message, expected, actual);
    }

    fn set_up(&mut self, given: &Given) -> Result<(), Stop> {
        let calendar = given.calendar.as_ref().map(|key| self.calendar(key)).transpose()?;
        let world = &mut self.world;
        world.principals =
            Arc::new(given.principals.iter().map(|(role, people)| (role.value.clone(), people.clone())).collect());
        if let (Some(calendar), Some(replaced)) = (calendar, &world.tested.spec.calendar) {
            Arc::make_mut(&mut world.calendars).insert(replaced.to_string(), calendar);
        }
        if let Some(values) = &given.settings {
            world.save_settings(values).map_err(|stop| stop.at(values.node))?;
        }
        if let Some(instance) = given.from_instance.as_ref().filter(|instance| !instance.is_empty()) {
            self.resume(&instance.value, given).map_err(|stop| stop.at(instance.node))?;
        }
        if let Some(stage) = given.stage.as_ref().filter(|stage| !stage.is_empty()) {
            return Err(Stop::new("the platform cannot start a scenario in a stage: reach it by steps").at(stage.node));
        }
        given.data.iter().try_for_each(|data| {
            let refused =
                self.world.start("test", data.value.clone(), &mut self.mocks).map_err(|stop| stop.at(data.node))?;
            refused.map_or(Ok(()), |(_, why)| Err(Stop::new(why).at(data.node)))
        })
    }

    fn resume(&mut self, id: &Name, given: &Given) -> Result<(), Stop> {
        let resumed = self.resumable.get(id).ok_or_else(|| {
            Stop::new("`fromInstance` needs an export that holds the instance: pass one as `--instances FILE`")
        })?;
        let (resumed, world) = (resumed.as_ref().map_err(Stop::new)?, &mut self.world);
        if resumed.program.key != world.tested.key {
            return Err(Stop::new(format!(
                "this is an instance of `{}`, not of `{}`",
                resumed.program.key, world.tested.key
            )));
        }
        if given.clock.is_none() {
            world.clock = resumed.state.clock;
        }
        if let Some(values) = resumed.settings.as_ref().filter(|_| given.settings.is_none()) {
            world.settings = Arc::new(world.deployment.checked.package.effective_settings(values));
        }
        world.resume(resumed, &mut self.mocks)
    }

    fn emit(&mut self, emit: &Emit) -> Result<(), Stop> {
        let mut payload = emit.payload.as_ref().map_or_else(|| json!({}), |payload| (*payload.value).clone());
        let among = self.among(&emit.instance)?;
        if let Some(step) = &emit.task {
            let task = self.world.tasks.iter().rfind(|task| task.step == step.value && among.has(task.instance));
            payload["taskId"] =
                json!(task.ok_or_else(|| Stop::new(format!("the step `{step}` has no task")).at(step.node))?.id);
        }
        let by = emit.by.as_ref().map(|by| by.value.clone());
        self.world.emit(&emit.signal, emit.source.clone(), by, payload, &mut self.mocks).map(|_| ())
    }

    fn advance(&mut self, how_far: &At<Name>) -> Result<(), Stop> {
        let target = self.world.moment(how_far).map_err(|why| Stop::new(why).at(how_far.node))?;
        self.world.advance_to(target, &mut self.mocks)
    }

    fn complete(&mut self, complete: &CompleteTask) -> Result<(), Stop> {
        let by = complete.by.as_ref().map(|by| by.value.clone());
        let task = self.world.task_for(&complete.step, self.among(&complete.instance)?, by.as_deref())?;
        if complete.cancel {
            return self.world.cancel_task(task, &mut self.mocks);
        }
        self.world.complete_task(
            task,
            complete.output.as_ref().map_or(&Json::Null, |output| output),
            by,
            &mut self.mocks,
        )
    }

    fn approve(&mut self, vote: &Vote) -> Result<(), Stop> {
        let outcome = if vote.decision == Ballot::Approve { VoteOutcome::Approved } else { VoteOutcome::Rejected };
        let refusal = self
            .world
            .vote(&vote.step, self.among(&vote.instance)?, &vote.by.value, outcome, &mut self.mocks)?
            .map(|refusal| refusal.name());
        match (vote.expect_refused.as_ref().filter(|code| !code.is_empty()), refusal) {
            (None, Some(code)) => {
                return Err(Stop::new(format!("the vote of `{}` is refused with `{code}`", vote.by)).at(vote.by.node));
            }
            (Some(expected), _) => self.refusal(expected, "vote", refusal),
            (None, None) => {}
        }
        Ok(())
    }

    /// Fails unless `what` was refused with the `expected` code.
    fn refusal(&mut self, expected: &At<Name>, what: &str, code: Option<&str>) {
        let message = match code {
            Some(code) if code == expected.as_str() => return,
            Some(_) => format!("the {what} is refused for another reason"),
            None => format!("the {what} was not refused"),
        };
        self.fail(expected.node, message, expected.as_str().into(), code.into());
    }

    fn withdraw_approval(&mut self, withdrawal: &WithdrawApproval) -> Result<(), Stop> {
        let WithdrawApproval { step, approver, instance, by, .. } = withdrawal;
        let approval = self.world.approval_of(step, self.among(instance)?, approver).ok_or_else(|| {
            Stop::new(format!("the step `{step}` has no pending approval of `{approver}`")).at(approver.node)
        })?;
        self.world.withdraw_approval(approval, by.clone(), &mut self.mocks)
    }

    fn answer(&mut self, LateAnswer { step, instance, reply, .. }: &LateAnswer) -> Result<(), Stop> {
        let request =
            self.world.unanswered(self.among(instance)?).rfind(|&index| self.world.requests[index].step == step.value);
        let request =
            request.ok_or_else(|| Stop::new(format!("the step `{step}` has no unanswered call")).at(step.node))?;
        self.world.answer(request, reply.clone().into(), &mut self.mocks)
    }

    fn calendar(&self, key: &At<Name>) -> Result<Arc<Calendar>, Stop> {
        let calendar = self.world.calendars.get(key.as_str()).cloned();
        calendar.ok_or_else(|| Stop::new(format!("there is no calendar `{key}`")).at(key.node))
    }

    fn require_coverage(&mut self, minimum: &At<f64>) {
        let elements = ProcessCoverage::of(&self.world.tested, self.world.instances.iter()).elements;
        if let Some((message, actual)) = elements.shortfall("elements", minimum.value) {
            self.fail(minimum.node, message, crate::json::number(minimum.value), actual);
        }
    }
}
