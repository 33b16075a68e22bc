//! The actions of a task type: the outcomes of gates, their reactions, and those that follow a completion.

use super::expression::Snapshot;
use super::moves::Cause;
use super::people::parse_id;
use super::task::filled;
use super::{
    Assignee, CallId, CallState, GateId, NewTask, People, PrincipalId, Reason, Refusal, TaskId, Verdict, World,
};
use crate::model::task_type::*;
use crate::shape::At;

const MALFORMED: Reason = Reason::InvalidActionInput;

/// An outcome that waits for its calls, each with the index of the action that made it.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    gate: GateId,
    verdict: Verdict,
    calls: Vec<(usize, CallId)>,
}

/// What one list of actions runs with.
struct Pass {
    task: TaskId,
    by: PrincipalId,
    /// The gate, if it was approved.
    approval: Option<GateId>,
    /// Taken before the first action, so no action sees the effects of the earlier ones.
    snapshot: Snapshot,
}

impl World {
    pub(super) fn run_outcome(&mut self, gate: GateId, verdict: Verdict) {
        let spec = self[self[gate].task].spec.clone();
        let Some(actions) = spec.outcome(verdict.decision) else { return };
        match self.run_actions(actions, &self.pass_of(gate, verdict, None)) {
            Ok(calls) => self.outcomes.push(Outcome { gate, verdict, calls }),
            Err(failure) => self.fail_outcome(gate, verdict, failure),
        }
    }

    /// An outcome reacts once all of its calls have ended, and then call by call.
    pub(super) fn run_reactions(&mut self) {
        for outcome in std::mem::take(&mut self.outcomes) {
            if !outcome.calls.iter().all(|(_, call)| self[*call].has_ended()) {
                self.outcomes.push(outcome);
            } else if let Err(failure) =
                outcome.calls.iter().try_for_each(|&(index, call)| self.react(&outcome, index, call))
            {
                self.fail_outcome(outcome.gate, outcome.verdict, failure);
            }
        }
    }

    fn react(&mut self, outcome: &Outcome, index: usize, call: CallId) -> Result<(), String> {
        let pass = self.pass_of(outcome.gate, outcome.verdict, Some(call));
        let spec = self[pass.task].spec.clone();
        let action = spec.outcome(outcome.verdict.decision).map(|actions| &actions[index].value);
        let Some(OutcomeAction::InvokeSkill(invoke)) = action.filter(|_| self[call].state != CallState::Cancelled)
        else {
            return Ok(());
        };
        let (branch, actions, why) = match self[call].meets(&invoke.expect) {
            Ok(()) => ("onSuccess", &invoke.on_success, "succeeded".to_owned()),
            Err(refusal) => ("onFailure", &invoke.on_failure, format!("ended with {refusal}")),
        };
        self.note(pass.task, format!("`{branch}` follows, because `{}` {why}", invoke.skill));
        self.run_actions(actions, &pass).map(|_| ()).map_err(|failure| format!("under `{branch}`, {failure}"))
    }

    fn pass_of(&self, gate: GateId, verdict: Verdict, call: Option<CallId>) -> Pass {
        let (task, approval) = (self[gate].task, (verdict.decision == Decision::Approved).then_some(gate));
        Pass { task, by: verdict.by, approval, snapshot: self.snapshot(task, Some(gate), call) }
    }

    /// The platform files a task for the decider, to finish by hand.
    fn fail_outcome(&mut self, gate: GateId, verdict: Verdict, failure: String) {
        let task = self[gate].task;
        let follow_up = NewTask {
            type_key: SYSTEM_TASK_TYPE.to_owned(),
            title: format!("The outcome of a decision on {} failed", self[task].public_id),
            description: failure,
            assignee: Some(Assignee::Principal(verdict.by)),
            workspace: self[task].workspace,
            ..NewTask::default()
        };
        if let Err(refusal) =
            self.file(People::CALLER, follow_up).and_then(|new| self.relate(new, Relation::RelatedTo, task))
        {
            self.note_setback(task, format!("no task is filed about the failed outcome: {refusal}"));
        }
    }

    pub(super) fn run_completion(&mut self, task: TaskId, by: PrincipalId) {
        let spec = self[task].spec.clone();
        let OnComplete { when, actions, .. } = &spec.completion_schema.on_complete;
        let pass = Pass { task, by, approval: None, snapshot: self.snapshot(task, None, None) };
        if let Some(path) = pass.snapshot.unmet(when) {
            self.note_setback(task, format!("no completion action runs, because `{}` has no value", path.text));
        } else if let Err(failure) = self.run_actions(actions, &pass) {
            self.remark(task, format!("The task is completed, but {failure}"));
        }
    }

    /// Gives the calls that were made. A refused action is undone and ends the list; the error tells of it.
    fn run_actions(&mut self, actions: &[At<OutcomeAction>], pass: &Pass) -> Result<Vec<(usize, CallId)>, String> {
        let mut calls = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            let call = self.atomically(|world| world.run_action(action, pass)).map_err(|refusal| {
                let failure = format!("action {index} ({}) is refused with {refusal}", action.key());
                self.note_setback(pass.task, failure.clone());
                failure
            })?;
            calls.extend(call.map(|call| (index, call)));
            self[pass.task].actions_run.push(action.node);
        }
        Ok(calls)
    }

    fn run_action(&mut self, action: &OutcomeAction, pass: &Pass) -> Result<Option<CallId>, Refusal> {
        let Pass { by, snapshot, .. } = pass;
        match action {
            OutcomeAction::EnsureWork(work) => self.ensure_work(work, pass)?,
            OutcomeAction::CompleteTask(complete) => {
                let task = self.target(&complete.task, pass)?;
                if self[task].category() != Category::TerminalSuccess {
                    self.hand_in(task, *by, pass.approval.map_or(Cause::Executor, Cause::Approval))?;
                }
            }
            OutcomeAction::Comment(comment) => {
                self.comment(self.target(&comment.task, pass)?, *by, &snapshot.required(&comment.body)?)?
            }
            OutcomeAction::Transition(change) => {
                let (task, status) = (self.target(&change.task, pass)?, snapshot.required(&change.status)?);
                if *self[task].status != status {
                    self.move_to(task, *by, &status)?;
                }
            }
            OutcomeAction::InvokeSkill(invoke) => {
                let inputs = snapshot.inputs(&invoke.inputs)?;
                return self.queue_call(*by, &invoke.skill.value, inputs, Some(pass.task), pass.approval).map(Some);
            }
        }
        Ok(None)
    }

    /// A `task` that gives nothing means the gated task, as an absent one does.
    fn target(&self, reference: &Option<TaskText>, pass: &Pass) -> Result<TaskId, Refusal> {
        let reference = pass.snapshot.optional(reference)?;
        if reference.is_empty() { Ok(pass.task) } else { self.existing_task(&reference) }
    }

    fn existing_task(&self, reference: &str) -> Result<TaskId, Refusal> {
        self.find_task(reference).ok_or_else(|| Reason::NotFound.because(format!("there is no task `{reference}`")))
    }

    fn ensure_work(&mut self, work: &EnsureWork, pass: &Pass) -> Result<(), Refusal> {
        let snapshot = &pass.snapshot;
        let key = snapshot.required(&work.key)?;
        if let Some(&filed) = self.ensured.get(&key) {
            self.note(pass.task, format!("no task is filed, because {} has the key `{key}`", self[filed].public_id));
            return Ok(());
        }
        let given = |text| snapshot.optional(text).map(|text| Some(text).filter(|text| !text.is_empty()));
        let fields = work.custom_fields.iter().map(|(name, text)| Ok((name.to_string(), snapshot.value(text)?)));
        let assignee = given(&work.assignee)?.map(|text| self.people.executor(&text, MALFORMED)).transpose()?;
        let workspace = given(&work.workspace)?.map(|text| parse_id(&text, MALFORMED)).transpose()?;
        let new = NewTask {
            type_key: snapshot.required(&work.type_)?,
            title: snapshot.required(&work.title)?,
            description: snapshot.optional(&work.description)?,
            priority: snapshot.optional(&work.priority)?,
            assignee: assignee.map(Assignee::Principal),
            workspace: workspace.or(self[pass.task].workspace),
            fields: filled(fields.collect::<Result<Vec<_>, Refusal>>()?),
            ..NewTask::default()
        };
        let task = self.file(pass.by, new)?;
        self.ensured.insert(key, task);
        for (relation, other) in work.relation.iter() {
            let other = self.existing_task(&snapshot.required(other)?)?;
            self.relate(task, Relation::named(relation).unwrap_or_default(), other)?;
        }
        if let Some(request) = &work.request_approval {
            let approver = self.approver(&snapshot.required(&request.assignee)?, MALFORMED)?;
            self.open_gate(task, pass.by, approver, snapshot.optional(&request.comment)?)?;
        }
        Ok(())
    }
}
