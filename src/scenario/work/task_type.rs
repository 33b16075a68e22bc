//! `subject: taskType`: one task, which the steps complete, decide and verify.

use serde_json::json;

use super::moves::Acted;
use super::{Player, Shelf, TaskTypeCoverage, answer_with, given_refused};
use crate::json::{self, Json};
use crate::model::Kind;
use crate::model::scenario::*;
use crate::model::task_type::{DEFAULT_GATE, Decision};
use crate::package::Scenario;
use crate::scenario::{Stop, Verdict};
use crate::shape::At;
use crate::work::{Answer, Approver, GateId, People, PrincipalId, Refusal, TaskId, Test, Wait};

/// Who decides when neither the step nor the gate names a person.
const APPROVER: &str = "approver";

pub fn run(shelf: &Shelf, scenario: &Scenario, plan: &TaskTypeScenario, verdict: &mut Verdict) -> Result<(), Stop> {
    let key = &plan.task_type;
    let world = shelf.publish(Kind::TaskType, key, &plan.given.variables, &plan.given.clock)?.world;
    let mut player = Player::new(scenario, world, verdict);
    let played = player.play_task(plan);
    player.finish(played, "outcomes", |world| Some(TaskTypeCoverage::of(&world.catalog, key, &[world])?.outcomes));
    Ok(())
}

pub(super) fn refused(what: &str, refusal: Refusal) -> Stop {
    Stop { actual: refusal.reason.name().into(), ..Stop::new(format!("{what} is refused with {refusal}")) }
}

impl Player<'_> {
    fn play_task(&mut self, plan: &TaskTypeScenario) -> Result<(), Stop> {
        let task = self.set_up_task(plan);
        self.verdict.end_work_step(self.scenario.file.given, &self.world);
        let task = task?;
        for (index, step) in plan.steps.iter().enumerate() {
            self.step = index;
            let played = self.play_step(task, step);
            self.verdict.end_work_step(step.node, &self.world);
            played.map_err(|stop| stop.at(step.node))?;
        }
        Ok(())
    }

    fn play_step(&mut self, subject: TaskId, step: &TaskStep) -> Result<(), Stop> {
        let (named, expected) = step.aim();
        let task = named.map_or(Ok(subject), |name| self.task(name))?;
        let (what, acted) = match step {
            TaskStep::Expect(expect) => {
                self.expect(task, expect);
                return Ok(());
            }
            TaskStep::Approve(decide) => return self.approve(task, decide).and_then(|()| self.settle()),
            TaskStep::Verify(verify) => return self.verify(task, verify).and_then(|()| self.settle()),
            TaskStep::Complete(hand_in) => ("the completion", self.complete(task, hand_in)),
            TaskStep::Claim(claim) => ("the claim", self.actor(task, &claim.by).map(|by| self.world.claim(task, by))),
            TaskStep::Release(_) => ("the release", Ok(self.world.release(task))),
            TaskStep::Move(it) => ("the move", self.actor(task, &it.by).map(|by| self.world.move_to(task, by, &it.to))),
            TaskStep::Submit(submit) => ("the artifact", self.submit(task, submit)),
            TaskStep::Relate(relate) => {
                let (relation, other) = relate.link.parts();
                ("the relation", self.task(other).map(|other| self.world.relate(task, relation, other)))
            }
            TaskStep::SetAcceptance(it) => {
                ("the acceptance", self.actor(task, &it.by).map(|by| self.world.set_criteria(task, by, &it.criteria)))
            }
        };
        self.judge(what, acted?, expected)?;
        self.settle()
    }

    fn set_up_task(&mut self, plan: &TaskTypeScenario) -> Result<TaskId, Stop> {
        let given = &plan.given;
        for (role, names) in given.principals.iter() {
            self.world.people.role(role, None);
            for name in names {
                let holder = self.world.people.named(name).map_err(|why| given_refused(role.node, why))?;
                self.world.people.grant(holder, role);
            }
        }
        let task = self.file_given(&plan.task_type, &given.task)?;
        self.cast.push((SUBJECT_TASK.into(), task));
        for (name, other) in given.tasks.iter() {
            let other = self.file_given(self.scenario.source.document.node(other.node).get("type").text(), other)?;
            self.cast.push((name.value.clone(), other));
        }
        for (position, artifact) in (1..).zip(&given.artifacts) {
            let record = Self::artifact(artifact, position);
            self.world.attach(task, People::CALLER, record).map_err(|why| given_refused(artifact.node, why))?;
        }
        self.reset_window();
        Ok(task)
    }

    fn complete(&mut self, task: TaskId, hand_in: &HandIn) -> Acted {
        let by = self.actor(task, &hand_in.by)?;
        let output = hand_in.output.as_object().filter(|output| !output.is_empty());
        match output.map_or(Ok(()), |output| self.world.set_fields(task, by, output)) {
            Err(refusal) if hand_in.expect_refused.is_none() => {
                Err(refused("this output", refusal).at(hand_in.output.node))
            }
            filled => Ok(filled.and_then(|()| self.world.complete(task, by))),
        }
    }

    /// The gate's own approver, or else somebody who is given its role.
    fn default_decider(&mut self, gate: GateId) -> PrincipalId {
        match self.world[gate].approver.clone() {
            Approver::Principal(principal) => principal,
            Approver::Role(role) => {
                let holder = self.world.people.person(APPROVER, None);
                self.world.people.grant(holder, &role);
                holder
            }
        }
    }

    fn approve(&mut self, task: TaskId, step: &DecideGate) -> Result<(), Stop> {
        if let Some(gate) = step.gate.as_ref().filter(|gate| gate.as_str() != DEFAULT_GATE) {
            return Err(Stop::new(format!("the platform knows only the gate `{DEFAULT_GATE}`")).at(gate.node));
        }
        let by = step
            .by
            .as_ref()
            .map(|by| self.world.people.named(by).map_err(|why| refused("this decider", why).at(by.node)));
        let (by, expected) = (by.transpose()?, step.expect_refused.as_ref().filter(|code| !code.is_empty()));
        let gate = match (self.world.pending_gate(task), expected) {
            (Some(gate), _) => gate,
            (None, Some(code)) => {
                self.fail(
                    code.node,
                    "no gate is pending, so nothing is refused".to_owned(),
                    code.as_str().into(),
                    Json::Null,
                );
                return Ok(());
            }
            (None, None) => {
                let approver = Approver::Principal(by.unwrap_or_else(|| self.world.people.person(APPROVER, None)));
                let request = format!("A decision on {}", self.world[task].public_id);
                self.world
                    .open_gate(task, People::CALLER, approver, request)
                    .map_err(|refusal| refused("a new gate", refusal))?
            }
        };
        let by = by.unwrap_or_else(|| self.default_decider(gate));
        let decided = self.world.decide(gate, by, step.decision, step.comment.as_deref());
        self.judge("the decision", decided, expected)
    }

    fn verify(&mut self, task: TaskId, step: &VerifyCheck) -> Result<(), Stop> {
        let waiting =
            self.world[task].open_attempt().and_then(|attempt| Some((attempt.current()?.clone(), attempt.wait?)));
        let Some((check, wait)) = waiting.clone().filter(|(check, _)| check.key == step.check.value) else {
            let (actual, message) = (json!(waiting.map(|(check, _)| check.key)), self.not_waiting(task, &step.check));
            return Err(Stop { actual, ..Stop::new(message).at(step.check.node) });
        };
        match (wait, step.result) {
            (Wait::Gate(gate), result) => {
                let decision = if result == VerifyResult::Passed { Decision::Approved } else { Decision::Rejected };
                let by = self.default_decider(gate);
                self.world.decide(gate, by, decision, None).map_err(|refusal| refused("the decision", refusal))?;
            }
            (Wait::Call(call), VerifyResult::Passed) => {
                let expected =
                    if let Test::Skill { expect, .. } = &check.test { expect.as_object().cloned() } else { None };
                let output =
                    step.output.clone().unwrap_or(At { value: expected.unwrap_or_default().into(), node: step.node });
                let answer = answer_with(&self.world.catalog, &self.world[call].skill, output)?;
                self.world.answer(call, answer);
            }
            (Wait::Call(call), VerifyResult::Failed) => self.world.answer(
                call,
                Answer::Error { code: "verify_failed".into(), message: "the scenario fails this check".into() },
            ),
            (Wait::Evidence, VerifyResult::Passed) => self.world.add_evidence(task, &check.key, None),
            (Wait::Evidence, VerifyResult::Failed) => self.world.expire_check(task),
        }
        Ok(())
    }

    /// Why no attempt waits at the check.
    fn not_waiting(&self, task: TaskId, key: &str) -> String {
        let Some(attempt) = self.world[task].attempts.last() else {
            return format!("nothing waits at `{key}`: the task has had no attempt, which `complete` opens");
        };
        let mut results = attempt.checks.iter().zip(&attempt.results);
        match (results.clone().find(|(check, _)| &*check.key == key), attempt.wait.and(attempt.current())) {
            (Some((_, result)), _) => format!("`{key}` waits for nothing: it has {result}"),
            (None, Some(check)) => format!("the attempt waits at `{}`, not at `{key}`", check.key),
            (None, None) => match results.next_back() {
                Some((check, result)) => {
                    format!("nothing waits at `{key}`: the attempt ended when `{}` {result}", check.key)
                }
                None => format!("nothing waits at `{key}`: the attempt is cancelled"),
            },
        }
    }

    fn expect(&mut self, id: TaskId, expect: &TaskExpect) {
        let (task, failed) = (&self.world[id], self.verdict.failures.len());
        let (status, comments) = (json!({"key": task.status, "category": task.category()}), task.comments.clone());
        if let Some(expected) = expect.status.as_ref().filter(|expected| !json::is_part_of(expected, &status)) {
            let message = format!("the task is `{}`, which is `{}`", task.status, task.category().name());
            self.fail(expected.node, message, (*expected.value).clone(), status);
        }
        for part in
            expect.comments.iter().filter(|part| !comments.iter().any(|comment| comment.contains(part.as_str())))
        {
            self.fail(
                part.node,
                "no comment on the task has this text".to_owned(),
                part.as_str().into(),
                json!(comments),
            );
        }
        self.expect_standing(id, expect);
        self.expect_effects(&expect.ensure_work, &expect.invoke_skill);
        self.explain_failures(failed);
        self.reset_window();
    }
}
