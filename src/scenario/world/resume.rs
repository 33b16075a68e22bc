//! Instances that began elsewhere, and go on in this world.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{Answers, Instance, Poll, Recipient, Task, World};
use crate::engine::{Activity, Awaited, Ballot, Body, Candidate, Chain, Id};
use crate::instances::Resumed;
use crate::json::{self, Json};
use crate::model::process::ApprovalMode;
use crate::model::scenario::TaskState;
use crate::scenario::Stop;

impl World<'_> {
    /// Takes over an instance with all that it waits for. The calls that were open are put to `answers`.
    pub fn resume(&mut self, resumed: &Resumed, answers: &mut dyn Answers) -> Result<(), Stop> {
        self.adopt(resumed, None, answers)?;
        self.settle(answers)?;
        // Only now, because a migration moves them.
        for task in &mut self.tasks {
            let activity = self.instances[task.instance].state.as_ref().and_then(|it| it.activity(&task.activity));
            if let Some(&Awaited::Task { due }) = activity.map(|activity| &activity.awaited) {
                task.due = due;
            }
        }
        Ok(())
    }

    fn adopt(&mut self, resumed: &Resumed, parent: Option<(usize, Id)>, answers: &mut dyn Answers) -> Result<(), Stop> {
        let (Resumed { program, state, .. }, index) = (resumed, self.instances.len());
        self.clock = self.clock.max(state.clock);
        self.instances.push(Instance {
            id: state.identity.instance_id.clone(),
            key: state.identity.key.clone(),
            program: program.clone(),
            revision: resumed.revision,
            parent,
            state: Some(Arc::new(state.clone())),
            journal: Vec::new(),
        });
        if let from_version @ Some(_) = resumed.migrated_from {
            self.send(index, Body::Migrated { from_version, to_version: Some(*program.spec.version) }, None);
        }
        for activity in &state.activities {
            let intent = || {
                let step = &activity.element;
                let lost = || Stop::new(format!("the exported journal begins after the step `{step}` was opened"));
                resumed.intents.get(&activity.id).ok_or_else(lost)
            };
            let (recipient, input) = match &activity.awaited {
                Awaited::Task { .. } | Awaited::Agent | Awaited::RetroReview { .. } => {
                    let Candidate::Agent(key) = self.adopt_task(index, activity, intent()?)? else { continue };
                    (Recipient::Agent(key), Some(&intent()?["input"]).filter(|input| !input.is_null()))
                }
                Awaited::Skill { skill } | Awaited::RetroSkill { skill } => {
                    (Recipient::Skill(skill.clone()), Some(&intent()?["input"]))
                }
                Awaited::Recall => (Recipient::Memory, Some(intent()?)),
                Awaited::Approval(ballot) => {
                    self.adopt_poll(index, activity, ballot, intent()?);
                    continue;
                }
                Awaited::Child { .. } | Awaited::Listen | Awaited::Wait | Awaited::Retry => continue,
            };
            let input = input.cloned().unwrap_or_else(|| json!({}));
            self.request(index, &activity.id, &activity.element, recipient, input, answers)?;
        }
        let mut children = resumed.children.iter();
        children.try_for_each(|(activity, child)| self.adopt(child, Some((index, activity.clone())), answers))
    }

    /// Gives its assignee.
    fn adopt_task(&mut self, instance: usize, activity: &Activity, intent: &Json) -> Result<Candidate, Stop> {
        // The server found somebody, even if the package does not declare them.
        let assignee = (self.resolve(&activity.assign).ok().or(activity.assign.first().cloned()))
            .ok_or_else(|| Stop::new(format!("the task of `{}` is assigned to nobody", activity.element)))?;
        let id = self.next_id("task");
        self.tasks.push(Task {
            id,
            instance,
            activity: activity.id.clone(),
            step: activity.element.clone(),
            task_type: intent["taskType"].as_str().map(Into::into),
            state: TaskState::Open,
            assignee: assignee.clone(),
            due: None,
            prefilled: Arc::new(intent["customFields"].as_object().cloned().unwrap_or_default()),
        });
        Ok(assignee)
    }

    /// A journal says who voted but not for which approver, so a vote settles the first one that can be the voter.
    fn adopt_poll(&mut self, instance: usize, activity: &Activity, ballot: &Ballot, intent: &Json) {
        let mut approvers = Chain::deserialize(&intent["approvers"]).unwrap_or_default();
        let total = ballot.total.and_then(|total| usize::try_from(total).ok()).unwrap_or(approvers.len());
        let withdrawn = approvers.len().saturating_sub(total);
        let settled = (ballot.votes.len() + withdrawn).min(approvers.len());
        let is_sequential = ballot.mode == ApprovalMode::Sequential;
        if !is_sequential {
            let voters = ballot.votes.values().map(|vote| vote.principal.as_deref().unwrap_or_default());
            for (place, voter) in voters.enumerate().take(settled) {
                let rest = &mut approvers[place..];
                let named = rest.iter().position(|approver| self.is_or_holds(voter, approver));
                let role = || rest.iter().position(|approver| matches!(approver, Candidate::Role(_)));
                let found = named.or_else(role).unwrap_or(0);
                rest[..=found].rotate_right(1);
            }
        }
        let pending = if is_sequential { 1 } else { approvers.len() - settled };
        let excluded = intent["excludedPrincipals"].as_array().into_iter().flatten().cloned().map(json::text);
        self.polls.push(Poll {
            instance,
            activity: activity.id.clone(),
            step: activity.element.clone(),
            approvers: approvers.into(),
            asked: settled,
            withdrawn,
            excluded: excluded.collect(),
        });
        (0..pending).for_each(|_| self.ask(self.polls.len() - 1));
    }
}
