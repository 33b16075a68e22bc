//! Votes: who is asked, in which order, and who may answer.

use std::sync::Arc;

use super::{Among, Answers, Declined, World};
use crate::engine::{ApprovalRequest, Body, Candidate, Id, State, Status, VoteAnswer, VoteOutcome};
use crate::json::Json;
use crate::model::process::ApprovalMode;
use crate::scenario::Stop;
use crate::shape::{Name, words};

/// The vote of one `approve` step.
#[derive(Clone, Debug)]
pub struct Poll {
    pub instance: usize,
    pub activity: Id,
    pub step: Name,
    pub approvers: Arc<[Candidate]>,
    /// How many of them have been asked.
    pub asked: usize,
    /// How many of those have been withdrawn.
    pub withdrawn: usize,
    pub excluded: Arc<[String]>,
}

/// The question to one approver.
#[derive(Clone, Debug)]
pub struct Approval {
    pub id: Id,
    /// An index into [`World::polls`].
    pub poll: usize,
    pub approver: Candidate,
    pub pending: bool,
}

words! {
    pub enum VoteRefusal { NotEligible = "not_eligible", Excluded = "separation_of_duties_violation" }
}

impl World<'_> {
    /// The indexes of a step's pending approvals, oldest first.
    pub fn pending_approvals(&self, step: &str, among: Among) -> impl Iterator<Item = usize> + Clone {
        let is_pending = move |approval: &Approval| {
            let poll = &self.polls[approval.poll];
            approval.pending && &*poll.step == step && among.has(poll.instance)
        };
        (0..self.approvals.len()).filter(move |&index| is_pending(&self.approvals[index]))
    }

    /// Casts a vote, unless the platform refuses the voter, which changes nothing.
    pub fn vote(
        &mut self,
        step: &str,
        among: Among,
        by: &Name,
        outcome: VoteOutcome,
        answers: &mut dyn Answers,
    ) -> Result<Option<VoteRefusal>, Stop> {
        let Some(oldest) = self.pending_approvals(step, among).next() else {
            return Err(Stop::new(format!("the step `{step}` has no pending approval")));
        };
        if self.polls[self.approvals[oldest].poll].excluded.iter().any(|excluded| excluded == &**by) {
            return Ok(Some(VoteRefusal::Excluded));
        }
        let Some(index) = self.approval_of(step, among, by) else { return Ok(Some(VoteRefusal::NotEligible)) };
        self.close_approval(index, outcome, Some(by.clone()), answers).map(|()| None)
    }

    /// The oldest pending approval that asks this approver, or a role that they hold.
    pub fn approval_of(&self, step: &str, among: Among, approver: &str) -> Option<usize> {
        self.pending_approvals(step, among).find(|&index| self.is_or_holds(approver, &self.approvals[index].approver))
    }

    /// Cancels a pending approval. The quorum is then counted among the others.
    pub fn withdraw_approval(&mut self, index: usize, by: Option<Name>, answers: &mut dyn Answers) -> Result<(), Stop> {
        self.polls[self.approvals[index].poll].withdrawn += 1;
        self.close_approval(index, VoteOutcome::Cancelled, by, answers)
    }

    fn close_approval(
        &mut self,
        index: usize,
        outcome: VoteOutcome,
        by: Option<Name>,
        answers: &mut dyn Answers,
    ) -> Result<(), Stop> {
        self.approvals[index].pending = false;
        let (approval, poll) = (&self.approvals[index], &self.polls[self.approvals[index].poll]);
        let vote = VoteAnswer {
            activity_id: Some(poll.activity.clone()),
            approval_id: Some(approval.id.clone()),
            outcome: Some(outcome),
            principal: by.clone(),
            total: Some((poll.approvers.len() - poll.withdrawn) as i64),
        };
        self.send(poll.instance, Body::Approval(vote), by);
        self.settle(answers)
    }

    pub(super) fn request_approvals(&mut self, instance: usize, request: &ApprovalRequest) -> Result<(), Declined> {
        let invalid = |why: &str| Declined::unprocessable("invalid_approval", why);
        if request.approvers.is_empty() {
            return Err(invalid("there are no approvers"));
        }
        let approvers: Arc<[_]> =
            request.approvers.chunks(1).map(|alone| self.resolve(alone)).collect::<Result<_, _>>()?;
        let name = |item: &Json| match item {
            Json::Null => None,
            Json::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        };
        let excluded: Arc<[_]> =
            (request.excluded_principals.as_array().and_then(|items| items.iter().map(name).collect()))
                .ok_or_else(|| invalid("`separationOfDuties` must give a list of principals, none of them empty"))?;
        if approvers
            .iter()
            .any(|approver| matches!(approver, Candidate::Principal(id) if excluded.iter().any(|other| other == &**id)))
        {
            return Err(invalid("an approver is also excluded by `separationOfDuties`"));
        }
        let at_once = if request.mode == ApprovalMode::Sequential { 1 } else { approvers.len() };
        let (activity, step) = (request.activity_id.clone(), request.element.clone());
        self.polls.push(Poll { instance, activity, step, approvers, asked: 0, withdrawn: 0, excluded });
        (0..at_once).for_each(|_| self.ask(self.polls.len() - 1));
        Ok(())
    }

    /// After a vote during a suspension that does not decide the step, the platform never asks anybody again.
    pub(super) fn ask_next(&mut self, state: &State, activity: Option<&str>) {
        let open = activity.filter(|activity| state.status == Status::Running && state.activity(activity).is_some());
        if let Some(poll) = self.polls.iter().rposition(|poll| Some(&*poll.activity) == open) {
            self.ask(poll);
        }
    }

    pub(super) fn ask(&mut self, poll: usize) {
        let Some(approver) = self.polls[poll].approvers.get(self.polls[poll].asked).cloned() else { return };
        self.polls[poll].asked += 1;
        let id = self.next_id("approval");
        self.approvals.push(Approval { id, poll, approver, pending: true });
    }

    pub(super) fn close_approvals(&mut self, activity: &str) {
        for approval in self.approvals.iter_mut().filter(|approval| &*self.polls[approval.poll].activity == activity) {
            approval.pending = false;
        }
    }
}
