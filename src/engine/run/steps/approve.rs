//! `approve`: votes and the quorum. The host alone enforces `mode` and the separation of duties.

use serde_json::json;

use super::*;
use crate::model::process::{self, Approve, Threshold};

impl Run<'_> {
    pub(super) fn approve(&mut self, place: Place, approve: &Approve) -> Flow {
        let (step, thread) = (self.step_at(place), place.thread);
        let approvers = self.chain(&approve.approvers, Some(thread))?;
        let excluded = self.optional_value(approve.separation_of_duties.as_ref(), thread)?;
        let due = self.work_due(approve.due.as_ref(), thread)?;

        let quorum = match approve.quorum.value {
            process::Quorum::All => Quorum::All,
            process::Quorum::Any => Quorum::Any,
            process::Quorum::Counted(Threshold::AtLeast(count)) => Quorum::AtLeast(count),
            process::Quorum::Counted(Threshold::Percent(share)) => Quorum::Percent(Number(share)),
        };
        let (mode, early) = (approve.mode, approve.early_decision.unwrap_or(true));
        let ballot = Ballot { quorum, mode, early, total: None, votes: Default::default() };
        let (activity_id, holder) = self.open_activity(place, Awaited::Approval(ballot), Chain::new());
        let request = ApprovalRequest {
            activity_id,
            element: step.id.value.clone(),
            task_type: approve.task_type.as_ref().map(|key| key.value.clone()),
            approvers,
            mode,
            quorum,
            early_decision: early,
            excluded_principals: excluded.unwrap_or(Json::Array(Vec::new())),
            due: due.moment(),
            context: self.briefing(approve.context.as_ref(), thread)?,
            external_ref: self.external_ref(&step.id),
        };
        self.intents.push(Intent::RequestApprovals(Box::new(request)));
        self.set_deadline(&holder, &due)?;
        self.set_escalations(&holder, &step.kind, &due)
    }

    pub(in crate::engine::run) fn vote(&mut self, activity: Id, place: Place, answer: &VoteAnswer) -> Flow {
        let Some(Activity { awaited: Awaited::Approval(ballot), .. }) = self.activity_mut(&activity) else {
            return Ok(());
        };
        let VoteAnswer { outcome, principal, total, .. } = answer.clone();
        let approval_id = answer.approval_id.clone().unwrap_or_default();
        let cast = |outcome| Vote { principal: principal.clone(), outcome };
        ballot.total = total.or(ballot.total);
        match outcome {
            Some(VoteOutcome::Approved) => ballot.votes.insert(approval_id.clone(), cast(Verdict::Approved)),
            Some(VoteOutcome::Rejected) => ballot.votes.insert(approval_id.clone(), cast(Verdict::Rejected)),
            Some(VoteOutcome::Cancelled) => ballot.votes.remove(&approval_id),
            None => None,
        };
        let verdict = verdict(ballot);
        let vote = Decided::Vote { activity: activity.clone(), approval_id, outcome, principal };
        self.decide(&self.step_at(place).id.value, vote);
        verdict.map_or(Ok(()), |verdict| self.decide_vote(&activity, place, verdict, VerdictCause::Quorum))
    }

    /// A rejection is a result, not an error.
    pub(in crate::engine::run) fn decide_vote(
        &mut self,
        id: &Id,
        place: Place,
        outcome: Verdict,
        cause: VerdictCause,
    ) -> Flow {
        let Some(Activity { awaited: Awaited::Approval(ballot), element, .. }) = self.close_activity(id) else {
            return Ok(());
        };
        let [approved_by, rejected_by] = [Verdict::Approved, Verdict::Rejected].map(|side| {
            let mut voters: Vec<_> = votes(&ballot, side).filter_map(|vote| vote.principal.clone()).collect();
            voters.sort();
            voters
        });
        let result = json!({"outcome": outcome, "approvedBy": approved_by, "rejectedBy": rejected_by});
        self.decide(&element, Decided::ApprovalDecided { outcome, cause, approved_by, rejected_by });
        let (activity_id, reason) = (id.clone(), VoteEnd::Decided(cause));
        self.intents.push(Intent::CloseApprovals { activity_id, element, outcome: Some(outcome), reason });
        self.finish(place, result)
    }
}

fn votes(ballot: &Ballot, side: Verdict) -> impl Iterator<Item = &Vote> {
    ballot.votes.values().filter(move |vote| vote.outcome == side)
}

/// `None` while the vote stays open.
fn verdict(ballot: &Ballot) -> Option<Verdict> {
    let total = ballot.total?;
    if total <= 0 {
        return Some(Verdict::Rejected);
    }
    let approvals = votes(ballot, Verdict::Approved).count() as i64;
    let pending = (total - ballot.votes.len() as i64).max(0);
    let needed = ballot.quorum.needed(total);
    if !ballot.early && pending > 0 {
        None
    } else if approvals >= needed {
        Some(Verdict::Approved)
    } else {
        (approvals + pending < needed).then_some(Verdict::Rejected)
    }
}
