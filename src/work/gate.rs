//! Gates: decisions that a task waits for.

use super::{PrincipalId, ROLE_PREFIX, Reason, Refusal, TaskId, World};
use crate::model::task_type::Decision;
use crate::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GateId(pub usize);

/// One principal, or any holder of a role.
pub type Approver = super::Assignee;

#[derive(Clone, Debug)]
pub struct Gate {
    pub task: TaskId,
    pub approver: Approver,
    /// What was asked, until a decision with a comment replaces it.
    pub comment: String,
    /// `None` while it is pending.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub decision: Decision,
    pub by: PrincipalId,
    pub at: Instant,
}

impl Gate {
    pub fn decision(&self) -> Option<Decision> {
        self.verdict.map(|verdict| verdict.decision)
    }
}

impl World {
    pub fn open_gate(
        &mut self,
        task: TaskId,
        by: PrincipalId,
        approver: Approver,
        request: String,
    ) -> Result<GateId, Refusal> {
        self.people.require(by, "approvals.manage")?;
        let is_closed = self[task].category().is_terminal();
        Reason::InvalidApproval.when(is_closed, || format!("a task that is `{}` takes no gate", self[task].status))?;
        self.note(task, format!("a gate opens for {}", self.assignee_name(&approver)));
        self.gates.push(Gate { task, approver, comment: request, verdict: None });
        Ok(GateId(self.gates.len() - 1))
    }

    /// The oldest gate of the task that is not decided.
    pub fn pending_gate(&self, task: TaskId) -> Option<GateId> {
        self.gates.iter().position(|gate| gate.task == task && gate.verdict.is_none()).map(GateId)
    }

    /// Whom a package means by `role:<slug>` or by a principal's id.
    pub(super) fn approver(&self, text: &str, malformed: Reason) -> Result<Approver, Refusal> {
        match text.starts_with(ROLE_PREFIX) {
            true => self.people.role_in(text, malformed).map(Approver::Role),
            false => self.people.with_id(text, malformed).map(Approver::Principal),
        }
    }

    /// Decides a gate and runs the outcome. The decision stands even if the outcome fails.
    pub fn decide(
        &mut self,
        gate: GateId,
        by: PrincipalId,
        decision: Decision,
        comment: Option<&str>,
    ) -> Result<(), Refusal> {
        self.people.require(by, "approvals.decide")?;
        Reason::ApprovalAlreadyDecided.when(self[gate].verdict.is_some(), || "the gate is decided".to_owned())?;
        let (decider, approver) = (&self.people[by], &self[gate].approver);
        let is_eligible = match approver {
            Approver::Principal(principal) => *principal == by,
            Approver::Role(role) => decider.roles.contains(role),
        };
        Reason::NotEligible.when(!is_eligible, || {
            format!("the gate is for {}, not for {}", self.assignee_name(approver), decider.name)
        })?;
        self.note(self[gate].task, format!("its gate is {} by {}", decision.name(), decider.name));
        let verdict = Verdict { decision, by, at: self.clock };
        self[gate].verdict = Some(verdict);
        comment.into_iter().for_each(|comment| self[gate].comment = comment.to_owned());
        self.run_outcome(gate, verdict);
        Ok(())
    }
}
