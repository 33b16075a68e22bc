//! Attempts: each completion passes its criteria one at a time, or goes back to the executor.

use std::fmt::{self, Write};
use std::sync::Arc;

use serde_json::json;

use super::moves::Cause;
use super::{
    Approver, Artifact, CallId, GateId, NewArtifact, People, PrincipalId, Reason, Refusal, Task, TaskId, World,
};
use crate::model::task_type::*;
use crate::shape::{Data, Name, words};

/// The criterion that stands in when a rule completes a task that has none.
pub(super) const RULE_EVIDENCE: &str = "rule-evidence";
/// From this many failures in a row on, a task waits for a person.
const BLOCKING_FAILURES: usize = 3;

#[derive(Clone, Debug)]
pub struct Attempt {
    pub checks: Arc<[Check]>,
    /// For the checks that have ended, in order.
    pub results: Vec<CheckResult>,
    pub state: AttemptState,
    /// What the running check waits for.
    pub wait: Option<Wait>,
    completer: PrincipalId,
    /// The approved gate whose `completeTask` opened it. It counts for every decision.
    opened_by: Option<GateId>,
    /// The index of the first gate that was opened after it.
    first_gate: usize,
    /// The gate that each passed decision counted, in order.
    approvals: Vec<GateId>,
}

words! {
    pub enum AttemptState { Open = "running", Passed = "passed", Failed = "failed", Cancelled = "cancelled" }

    /// Where a check comes from.
    pub enum CheckSource { Output = "output", Type = "type", Task = "task", Rule = "rule" }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub key: Name,
    pub kind: CriterionKind,
    pub source: CheckSource,
    pub test: Test,
    when: Vec<TaskText>,
}

#[derive(Clone, Debug)]
pub enum Test {
    Artifact(ArtifactDemand),
    Skill {
        name: Name,
        inputs: Inputs,
        expect: Data,
    },
    /// With a kind, only an observation of that kind counts.
    Evidence(Option<Name>),
    Decision {
        approver: Option<Name>,
        role: Option<Name>,
        question: Name,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum CheckResult {
    Passed,
    /// This path of its `when` has no value. That is no failure.
    Skipped(Name),
    Failed(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Call(CallId),
    Gate(GateId),
    Evidence,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub check: Name,
    /// The kind of the observation, if it is one.
    pub observation: Option<Name>,
    /// An attempt has closed since it came.
    is_spent: bool,
}

impl Check {
    fn of(criterion: &Criterion, source: CheckSource) -> Self {
        let (spec, kind) = (&criterion.spec, *criterion.kind);
        let test = match (&spec.artifact, &spec.skill) {
            _ if kind.is_decision() => Test::Decision {
                approver: spec.approver.as_ref().map(|id| id.value.clone()),
                role: spec.approver_role.as_ref().map(|role| role.value.clone()),
                question: criterion.description.value.clone(),
            },
            (Some(demand), _) => Test::Artifact(demand.clone()),
            (_, Some(skill)) => {
                Test::Skill { name: skill.value.clone(), inputs: spec.inputs.clone(), expect: spec.expect.clone() }
            }
            _ => Test::Evidence(spec.event.clone()),
        };
        Self { key: criterion.key.value.clone(), kind, source, test, when: criterion.when.clone() }
    }

    fn of_output(output: &ArtifactOutput) -> Self {
        let ArtifactOutput { node, key, type_, media_types, content, .. } = output.clone();
        Self {
            key: format!("{OUTPUT_PREFIX}{key}").into(),
            kind: CriterionKind::Deterministic,
            source: CheckSource::Output,
            test: Test::Artifact(ArtifactDemand { node, type_, media_types, content }),
            when: Vec::new(),
        }
    }

    fn of_rule() -> Self {
        let (kind, source) = (CriterionKind::ExternalState, CheckSource::Rule);
        Self { key: RULE_EVIDENCE.into(), kind, source, test: Test::Evidence(None), when: Vec::new() }
    }
}

impl fmt::Display for CheckResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Skipped(path) => write!(f, "skipped with `condition_unmet`: `{path}` has no value"),
            Self::Failed(refusal) => write!(f, "failed with {refusal}"),
        }
    }
}

impl Attempt {
    /// The check that has no result yet.
    pub fn current(&self) -> Option<&Check> {
        self.checks.get(self.results.len())
    }
}

impl Task {
    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.state == AttemptState::Open)
    }

    pub(super) fn checks(&self) -> impl Iterator<Item = Check> {
        let outputs = self.spec.artifact_schema.outputs.iter().filter(|output| output.required).map(Check::of_output);
        let of_type = self.spec.acceptance.iter().map(|criterion| Check::of(criterion, CheckSource::Type));
        outputs.chain(of_type).chain(self.criteria.iter().map(|criterion| Check::of(criterion, CheckSource::Task)))
    }

    pub(super) fn fresh_evidence(&self, check: &str) -> impl Iterator<Item = &Evidence> {
        self.evidence.iter().filter(move |evidence| !evidence.is_spent && &*evidence.check == check)
    }
}

impl World {
    /// Says whether there is anything to check.
    pub(super) fn open_attempt(&mut self, task: TaskId, completer: PrincipalId, cause: Cause) -> bool {
        let mut checks: Vec<_> = self[task].checks().collect();
        if cause == Cause::Rule && checks.iter().all(|check| check.source == CheckSource::Output) {
            checks.push(Check::of_rule());
        }
        if checks.is_empty() {
            return false;
        }
        let keys = crate::suggest::listing(checks.iter().map(|check| &*check.key));
        self.note(task, format!("attempt {} opens, over {keys}", self[task].attempts.len() + 1));
        let attempt = Attempt {
            checks: checks.into(),
            results: Vec::new(),
            state: AttemptState::Open,
            wait: None,
            completer,
            opened_by: if let Cause::Approval(gate) = cause { Some(gate) } else { None },
            first_gate: self.gates.len(),
            approvals: Vec::new(),
        };
        self[task].attempts.push(attempt);
        true
    }

    /// `observation` is its kind, if the evidence is one.
    pub fn add_evidence(&mut self, task: TaskId, check: &str, observation: Option<Name>) {
        self.note(task, format!("it gets evidence for `{check}`"));
        self[task].evidence.push(Evidence { check: check.into(), observation, is_spent: false });
    }

    /// Fails the running check as its timeout would.
    pub fn expire_check(&mut self, task: TaskId) {
        self.record(task, CheckResult::Failed(Reason::NoResult.because("nothing came in time")));
    }

    pub(super) fn advance_attempt(&mut self, task: TaskId) {
        while let Some(mut attempt) = self[task].open_attempt().cloned() {
            let Some(check) = attempt.current().cloned() else { return self.accept(task, attempt.completer) };
            // `when` is read on arrival, and not when the attempt opens: an earlier check may have waited long.
            let unmet = self.snapshot(task, None, None).unmet(&check.when).filter(|_| attempt.wait.is_none());
            let result = match unmet {
                Some(path) => CheckResult::Skipped(path.text.clone()),
                None => match self.run_check(task, &check, &mut attempt) {
                    Ok(None) => CheckResult::Passed,
                    Err(refusal) => CheckResult::Failed(refusal),
                    Ok(wait) => {
                        if attempt.wait != wait {
                            self.note(task, format!("the attempt waits at `{}`", check.key));
                        }
                        return self.save(task, Attempt { wait, ..attempt });
                    }
                },
            };
            self.save(task, attempt);
            self.record(task, result);
        }
    }

    fn save(&mut self, task: TaskId, attempt: Attempt) {
        self[task].attempts.pop();
        self[task].attempts.push(attempt);
    }

    /// What the check waits for; nothing if it has passed.
    fn run_check(&mut self, task: TaskId, check: &Check, attempt: &mut Attempt) -> Result<Option<Wait>, Refusal> {
        match (&check.test, attempt.wait) {
            (Test::Artifact(demand), _) => self.has_artifact(task, demand).map(|()| None),
            (Test::Evidence(kind), _) => {
                let counts = |evidence: &Evidence| kind.is_none() || evidence.observation == *kind;
                Ok((!self[task].fresh_evidence(&check.key).any(counts)).then_some(Wait::Evidence))
            }
            (Test::Skill { expect, .. }, Some(Wait::Call(call))) if self[call].has_ended() => {
                self[call].meets(expect).map(|()| None)
            }
            (Test::Skill { .. }, Some(wait)) => Ok(Some(wait)),
            (Test::Skill { name, inputs, .. }, None) => {
                // A person allowed the write, so it is made in that person's name and not the executor's.
                let writes = self.catalog.skill(name).is_some_and(|skill| skill.writes_outside());
                let approval = attempt.approvals.last().copied().filter(|_| writes);
                Reason::NoDecision
                    .when(writes && approval.is_none(), || "no decision has passed in this attempt".to_owned())?;
                let by = approval.and_then(|gate| self[gate].verdict).map_or(attempt.completer, |verdict| verdict.by);
                let inputs = self.snapshot(task, None, None).inputs(inputs)?;
                self.queue_call(by, name, inputs, Some(task), approval).map(|call| Some(Wait::Call(call)))
            }
            (Test::Decision { .. }, Some(Wait::Gate(gate))) if self[gate].decision() == Some(Decision::Rejected) => {
                Err(Reason::ApprovalRejected.because(&self[gate].comment))
            }
            (Test::Decision { approver, role, question }, _) => {
                let is_unused_approval = |gate: &GateId| {
                    self[*gate].task == task
                        && self[*gate].decision() == Some(Decision::Approved)
                        && !attempt.approvals.contains(gate)
                };
                if let Some(gate) =
                    attempt.opened_by.or((attempt.first_gate..self.gates.len()).map(GateId).find(is_unused_approval))
                {
                    attempt.approvals.push(gate);
                    return Ok(None);
                }
                let gate = match self.pending_gate(task) {
                    Some(gate) => gate,
                    None => {
                        self.open_gate(task, People::CALLER, self.decider(task, approver, role)?, question.to_string())?
                    }
                };
                Ok(Some(Wait::Gate(gate)))
            }
        }
    }

    fn decider(&self, task: TaskId, approver: &Option<Name>, role: &Option<Name>) -> Result<Approver, Refusal> {
        match (approver, role) {
            (Some(id), _) => self.approver(id, Reason::InvalidApproval),
            (_, Some(role)) => self.people.role_in(role, Reason::InvalidApproval).map(Approver::Role),
            _ => {
                (self[task].principal().filter(|&assignee| self.people[assignee].is_person()).map(Approver::Principal))
                    .ok_or_else(|| Reason::NoApprover.because("the criterion names nobody, and no person is assigned"))
            }
        }
    }

    /// Ends the running check. The first failure ends the attempt.
    fn record(&mut self, task: TaskId, result: CheckResult) {
        let Some(mut attempt) = self[task].open_attempt().cloned() else { return };
        let Some(check) = attempt.current().cloned() else { return };
        let note = if result == CheckResult::Passed { Self::note } else { Self::note_setback };
        note(self, task, format!("`{}` {result}", check.key));
        attempt.results.push(result.clone());
        self.save(task, Attempt { wait: None, ..attempt.clone() });
        if matches!(result, CheckResult::Failed(_)) {
            self.send_back(task, &attempt, &check);
        }
    }

    fn close(&mut self, task: TaskId, state: AttemptState) {
        let Task { attempts, evidence, .. } = &mut self[task];
        attempts.last_mut().into_iter().for_each(|attempt| (attempt.state, attempt.wait) = (state, None));
        evidence.iter_mut().for_each(|evidence| evidence.is_spent = true);
        self.note(task, format!("attempt {} ends as {}", self[task].attempts.len(), state.name()));
    }

    pub(super) fn cancel_attempt(&mut self, task: TaskId) {
        if self[task].open_attempt().is_some() {
            self.close(task, AttemptState::Cancelled);
        }
    }

    fn accept(&mut self, task: TaskId, completer: PrincipalId) {
        self.close(task, AttemptState::Passed);
        let (name, metadata) = (Name::from("verification"), json!({"attempt": self[task].attempts.len()}));
        let record = NewArtifact { type_key: name.clone(), name, metadata, content: None, supersedes: None };
        self.artifacts.push(Artifact { task, record });
        self.finish(task, completer);
    }

    /// Returns the task to its executor, who stays its assignee, and tells why.
    fn send_back(&mut self, task: TaskId, attempt: &Attempt, failed: &Check) {
        self.close(task, AttemptState::Failed);
        let Task { attempts, spec, status, .. } = &self[task];
        let (number, lifecycle) = (attempts.len(), &spec.lifecycle_schema);
        let failures = attempts.iter().rev().take_while(|attempt| attempt.state == AttemptState::Failed).count();
        let target = match failures >= BLOCKING_FAILURES {
            true => {
                lifecycle.targets(status).into_iter().find(|to| *to.category == Category::Blocked).map(|to| &to.key)
            }
            false => lifecycle.release_status.as_ref(),
        };
        self.drift(task, target.map(|key| key.value.clone()));
        let mut comment = format!("Verification attempt {number} failed at `{}` ({}).", failed.key, failed.kind.name());
        for (index, check) in attempt.checks.iter().enumerate() {
            let result = attempt.results.get(index).map_or_else(|| "not run".to_owned(), CheckResult::to_string);
            let _ = write!(comment, "\n- {}: {result}", check.key);
        }
        self.remark(task, format!("{comment}\nThe task is now `{}`.", self[task].status));
    }
}
