//! Calls of skills.

use super::{GateId, PrincipalId, Reason, Refusal, TaskId, World};
use crate::json::Json;
use crate::shape::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallId(pub usize);

#[derive(Clone, Debug)]
pub struct Call {
    /// As `name@version`.
    pub skill: Name,
    pub inputs: Json,
    pub task: Option<TaskId>,
    /// For a write to an outside system, the approved gate that allows it.
    pub basis: Option<GateId>,
    pub state: CallState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallState {
    /// The host has not been asked about it yet.
    Queued,
    Pending,
    Answered(Answer),
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Output(Json),
    Error { code: Name, message: Name },
}

impl Call {
    pub fn has_ended(&self) -> bool {
        !matches!(self.state, CallState::Queued | CallState::Pending)
    }

    /// The output of a call that succeeded, and otherwise why there is none.
    pub fn output(&self) -> Result<&Json, Refusal> {
        match &self.state {
            CallState::Answered(Answer::Output(output)) => Ok(output),
            CallState::Answered(Answer::Error { code, message }) => {
                Err(Reason::SkillFailed.because(format!("{code}: {message}")))
            }
            CallState::Cancelled => Err(Reason::SkillCancelled.because("the task closed first")),
            CallState::Queued | CallState::Pending => Err(Reason::NoResult.because("the skill has not answered")),
        }
    }

    /// Whether it succeeded with each field of `expect`. The platform compares types too: `1` is not `1.0` here.
    pub(super) fn meets(&self, expect: &Json) -> Result<(), Refusal> {
        let output = self.output()?;
        let unmet = expect.as_object().into_iter().flatten().find(|(name, value)| output.get(name) != Some(value));
        unmet.map_or(Ok(()), |(name, value)| {
            let actual = output.get(name).map_or_else(|| "absent".to_owned(), Json::to_string);
            Err(Reason::ExpectationNotMet.because(format!("`{name}` is {actual}, not {value}")))
        })
    }
}

impl World {
    /// `approval` is an approved gate, which only a write to an outside system needs.
    pub(super) fn queue_call(
        &mut self,
        by: PrincipalId,
        name: &Name,
        inputs: Json,
        task: Option<TaskId>,
        approval: Option<GateId>,
    ) -> Result<CallId, Refusal> {
        self.people.require(by, "skills.invoke")?;
        let skill =
            self.catalog.skill(name).ok_or_else(|| Reason::NotFound.because(format!("there is no skill `{name}`")))?;
        let contract = skill
            .contract
            .as_ref()
            .ok_or_else(|| Reason::SkillNotInvocable.because(format!("`{name}` has no contract")))?;
        if let Some(violation) = contract.inputs.strict_violation(&inputs) {
            return Err(Reason::InvalidSkillInputs.because(violation));
        }
        contract.required_permissions.iter().try_for_each(|permission| self.people.require(by, permission))?;
        let basis = if skill.writes_outside() { Some(self.basis_of_write(name, approval)?) } else { None };
        self.note(task, format!("`{name}` is called in the name of {}, with {inputs}", self.people[by].name));
        self.calls.push(Call { skill: name.clone(), inputs, task, basis, state: CallState::Queued });
        Ok(CallId(self.calls.len() - 1))
    }

    fn basis_of_write(&self, skill: &Name, approval: Option<GateId>) -> Result<GateId, Refusal> {
        let gate = approval
            .ok_or_else(|| Reason::NoDecision.because(format!("nobody has approved the write of `{skill}`")))?;
        let task = &self[self[gate].task];
        Reason::TaskTerminal
            .when(task.category().is_terminal(), || format!("the approved task is `{}`", task.status))?;
        let is_used = self.calls.iter().any(|call| call.basis == Some(gate) && call.skill == *skill);
        Reason::ApprovalAlreadyUsed
            .when(is_used, || format!("this approval has already allowed a call of `{skill}`"))?;
        Ok(gate)
    }

    /// Ends a call, unless it has ended. An error is final: there is no retry.
    pub fn answer(&mut self, call: CallId, answer: Answer) {
        if !self[call].has_ended() {
            let text = match &answer {
                Answer::Output(output) => format!("`{}` answers {output}", self[call].skill),
                Answer::Error { code, message } => format!("`{}` fails with `{code}`: {message}", self[call].skill),
            };
            self.note(self[call].task, text);
            self[call].state = CallState::Answered(answer);
        }
    }

    /// A closed task takes the ground from under its unanswered writes.
    pub(super) fn cancel_writes(&mut self, task: TaskId) {
        for call in (0..self.calls.len()).map(CallId) {
            if self[call].basis.is_some_and(|gate| self[gate].task == task) && !self[call].has_ended() {
                self[call].state = CallState::Cancelled;
                self.note(task, format!("the call of `{}` is cancelled, as the task has closed", self[call].skill));
            }
        }
    }
}
