//! How a task changes its status: claim, release, a manual move and completion.

use super::{Assignee, GateId, PrincipalId, Reason, Refusal, TaskId, World};
use crate::model::task_type::Category;
use crate::shape::Name;
use crate::suggest::listing;

/// What asks for a completion.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Executor,
    /// The outcome of this approved gate.
    Approval(GateId),
    Rule,
}

impl World {
    /// Moves the task to `claimStatus` if the lifecycle has that edge. Without it the claim succeeds all the same.
    pub fn claim(&mut self, task: TaskId, by: PrincipalId) -> Result<(), Refusal> {
        self.claimable(task, by)?;
        self[task].claimed_by = Some(by);
        self.note(task, format!("{} claims it", self.people[by].name));
        self.drift(task, self[task].spec.lifecycle_schema.claim_status.as_ref().map(|key| key.value.clone()));
        Ok(())
    }

    fn claimable(&self, id: TaskId, by: PrincipalId) -> Result<(), Refusal> {
        let (task, claimant) = (&self[id], &self.people[by]);
        Reason::TaskNotClaimable.when(task.category().is_terminal(), || format!("the task is `{}`", task.status))?;
        if let Some(holder) = task.claimed_by {
            return Err(Reason::TaskAlreadyClaimed.because(format!("{} holds the claim", self.people[holder].name)));
        }
        if let Some(Assignee::Role(role)) = &task.assignee {
            Reason::NotEligible
                .when(!claimant.roles.contains(role), || format!("{} lacks the role `{role}`", claimant.name))?;
        }
        Reason::VerificationPending.when(task.open_attempt().is_some(), || "its acceptance is under way".to_owned())?;
        let unfinished = self.prerequisites(id).find(|&other| self[other].category() != Category::TerminalSuccess);
        if let Some(other) = unfinished.map(|other| &self[other]) {
            return Err(
                Reason::TaskNotReady.because(format!("it waits for {}, which is `{}`", other.public_id, other.status))
            );
        }
        let inputs = self.inputs(id);
        let required = task.spec.artifact_schema.inputs.iter().filter(|input| input.required);
        let missing: Vec<_> =
            required.filter(|input| inputs.iter().all(|(found, _)| found.node != input.node)).collect();
        let keys = || listing(missing.iter().map(|input| input.key.as_str()));
        Reason::InputMissing.when(!missing.is_empty(), || format!("no related task has handed in {}", keys()))?;
        self.without_pending_gate(id)
    }

    /// Moves the task to `releaseStatus` only from `claimStatus`: a status that somebody set by hand stays.
    pub fn release(&mut self, task: TaskId) -> Result<(), Refusal> {
        let holder =
            self[task].claimed_by.take().ok_or_else(|| Reason::TaskNotClaimed.because("nobody holds a claim"))?;
        self.note(task, format!("{} releases it", self.people[holder].name));
        let lifecycle = &self[task].spec.lifecycle_schema;
        let is_claim_status = lifecycle.claim_status.as_ref().is_some_and(|key| key.value == self[task].status);
        match lifecycle.release_status.as_ref().map(|key| key.value.clone()) {
            Some(_) if !is_claim_status => {
                self.note(task, format!("it stays in `{}`, which is not the `claimStatus`", self[task].status))
            }
            target => self.drift(task, target),
        }
        Ok(())
    }

    /// An automatic move, which is made only along an edge.
    pub(super) fn drift(&mut self, task: TaskId, target: Option<Name>) {
        let from = self[task].status.clone();
        match target.filter(|target| *target != from) {
            Some(target) if self[task].spec.lifecycle_schema.allows(&from, &target) => self.enter(task, target),
            Some(target) => self.note_setback(task, format!("it stays in `{from}`: no transition leads to `{target}`")),
            None => {}
        }
    }

    fn enter(&mut self, task: TaskId, status: Name) {
        self.note(task, format!("it moves from `{}` to `{status}`", self[task].status));
        self[task].status = status;
        if self[task].category().is_terminal() {
            self[task].claimed_by = None;
            self.cancel_attempt(task);
            self.cancel_writes(task);
        }
    }

    /// A manual move.
    pub fn move_to(&mut self, task: TaskId, by: PrincipalId, status: &str) -> Result<(), Refusal> {
        self.people.require(by, "tasks.write")?;
        let lifecycle = &self[task].spec.lifecycle_schema;
        let target = lifecycle.status(status).ok_or_else(|| {
            Reason::StatusNotInLifecycle.because(format!("`{status}` is not one of {}", listing(lifecycle.keys())))
        })?;
        let is_success = *target.category == Category::TerminalSuccess;
        Reason::InvalidStatus.when(is_success, || format!("only completion leads to `{status}`"))?;
        Reason::InvalidTransition.when(*self[task].status == *status, || format!("the task is `{status}` already"))?;
        self.along_edge(task, status)?;
        self.enter(task, status.into());
        Ok(())
    }

    fn along_edge(&self, task: TaskId, target: &str) -> Result<(), Refusal> {
        let (lifecycle, from) = (&self[task].spec.lifecycle_schema, &self[task].status);
        Reason::InvalidTransition.when(!lifecycle.allows(from, target), || {
            match listing(lifecycle.targets(from).into_iter().map(|status| status.key.as_str())).as_str() {
                "" => format!("no transition leads from `{from}`"),
                targets => format!("no transition leads from `{from}` to `{target}`, only to {targets}"),
            }
        })
    }

    fn without_pending_gate(&self, task: TaskId) -> Result<(), Refusal> {
        Reason::ApprovalRequired.when(self.pending_gate(task).is_some(), || "a gate awaits its decision".to_owned())
    }

    /// Completes the task, or opens an attempt if there is anything to check.
    pub fn complete(&mut self, task: TaskId, by: PrincipalId) -> Result<(), Refusal> {
        self.hand_in(task, by, Cause::Executor)
    }

    pub(super) fn hand_in(&mut self, task: TaskId, by: PrincipalId, cause: Cause) -> Result<(), Refusal> {
        self.people.require(by, "tasks.write")?;
        let (category, status) = (self[task].category(), || format!("the task is `{}`", self[task].status));
        Reason::TaskAlreadyCompleted.when(category == Category::TerminalSuccess, status)?;
        Reason::TaskCancelled.when(category == Category::TerminalCancelled, status)?;
        self.without_pending_gate(task)?;
        if self[task].open_attempt().is_some() {
            self.note(task, "completing it again has no effect while its attempt is open".to_owned());
            return Ok(());
        }
        self.along_edge(task, &self.completion_status(task))?;
        self[task].claimed_by = None;
        self.note(task, format!("{} completes it", self.people[by].name));
        if !self.open_attempt(task, by, cause) {
            self.finish(task, by);
        }
        Ok(())
    }

    fn completion_status(&self, task: TaskId) -> Name {
        self[task].spec.lifecycle_schema.completion().map(|status| status.key.value.clone()).unwrap_or_default()
    }

    /// The work is accepted.
    pub(super) fn finish(&mut self, task: TaskId, completer: PrincipalId) {
        self.enter(task, self.completion_status(task));
        self.run_completion(task, completer);
    }
}
