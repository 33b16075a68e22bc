//! Where each input after the first goes.

use super::*;
use crate::program::Owner;

impl Run<'_> {
    pub(super) fn dispatch(&mut self, arrived: &Body) -> Taken {
        let body = &self.input.body;
        let activity = body.activity().and_then(|id| self.state.activity(id));
        match body {
            Body::Command(command) => self.obey(command),
            _ if self.state.is_closed() => match (body, activity) {
                (Body::Task(_) | Body::Skill(_) | Body::IntentFailed(_), Some(Activity { place: None, .. })) => {
                    self.answer_retrospective(body)
                }
                _ => {
                    self.ignore(None, Ignored::InstanceClosed { input: body.name() });
                    Ok(())
                }
            },
            _ => match activity.filter(|activity| self.state.is_activity_paused(activity)) {
                Some(activity) => {
                    self.defer(&activity.element.clone());
                    Ok(())
                }
                // The platform hashes a recall's answer before it brings the numbers to stored form.
                None => self.handle(if let Body::Recall(_) = body { arrived } else { body }),
            },
        }
    }

    pub(super) fn handle(&mut self, body: &Body) -> Taken {
        use ActivityKind::*;
        let answered = |kinds: &[ActivityKind]| {
            let activity = self.state.activity(body.activity()?).filter(|activity| kinds.contains(&activity.kind()))?;
            Some((activity.id.clone(), activity.place?))
        };
        let (flow, place) = match body {
            Body::Start(start) => {
                self.start_again(start);
                return Ok(());
            }
            Body::Event { event } => return self.take_event(event),
            Body::Timer { timer_id, detected_at } => return self.fire(timer_id.as_ref(), *detected_at),
            Body::IntentFailed(failure) => return self.take_intent_failure(failure),
            Body::Calendar { key } => return self.reschedule_for_calendar(key.as_deref().unwrap_or_default()),
            Body::Migrated { .. } => return self.recount_deadlines(),
            Body::Task(answer) if let Some((id, place)) = answered(&[Task, Agent]) => {
                (self.answer_task(id, place, answer), place)
            }
            Body::Approval(vote) if let Some((id, place)) = answered(&[Approval]) => {
                (self.vote(id, place, vote), place)
            }
            Body::Skill(answer) if let Some((id, place)) = answered(&[Skill]) => {
                (self.answer_skill(id, place, answer), place)
            }
            Body::Child(answer) if let Some((id, place)) = answered(&[Child]) => {
                (self.answer_child(id, place, answer), place)
            }
            Body::Recall(answer) if let Some((id, place)) = answered(&[Recall]) => {
                (self.answer_recall(id, place, answer), place)
            }
            _ => {
                self.ignore_stale(body);
                return Ok(());
            }
        };
        self.raise_if_failed(place, flow)
    }

    pub(super) fn ignore_stale(&mut self, body: &Body) {
        self.ignore(None, Ignored::Stale { input: body.name(), activity: body.activity().cloned() });
    }

    fn take_intent_failure(&mut self, failure: &IntentFailure) -> Taken {
        let (place, error) = self.note_intent_failure(failure);
        if let Some(place) = place {
            return self.raise_if_failed(place, Err(error.into()));
        }
        self.fail(Failure { error, element: None });
        Ok(())
    }

    /// Closes the activity that it names, which has nothing to cancel, and gives its place and the error.
    pub(super) fn note_intent_failure(&mut self, failure: &IntentFailure) -> (Option<Place>, ProcessError) {
        let IntentFailure { activity_id, intent, code, status, detail } = failure;
        let activity = activity_id.as_ref().and_then(|id| self.close_activity(id));
        let element = activity.as_ref().map(|activity| &activity.element);
        self.decide(element, Decided::IntentFailed { intent: intent.clone(), code: code.clone() });
        let detail = steps::given(code).or(steps::given(detail)).unwrap_or_default();
        let error = ProcessError::worded("intent_failed", status.unwrap_or(error::UNPROCESSABLE), detail);
        (activity.and_then(|activity| activity.place), error)
    }

    fn obey(&mut self, command: &Command) -> Taken {
        match command {
            _ if self.state.is_closed() => self.ignore(None, Ignored::CommandTooLate { command: command.name() }),
            Command::Suspend { reason } => self.suspend(None, reason.clone()),
            Command::Resume { .. } => self.resume(None)?,
            Command::Cancel { .. } if self.state.closing.is_some() => {
                self.ignore(None, Ignored::Closing { command: command.name() });
            }
            Command::Cancel { reason, compensate } => self.cancel(reason, compensate.unwrap_or(true)),
            Command::StartDiscretionary { stage, step } => self.start_discretionary(stage, step)?,
        }
        Ok(())
    }

    fn start_discretionary(&mut self, stage: &Name, step: &Name) -> Taken {
        let Program { spec, outline, .. } = self.program;
        let index = spec.stages.iter().position(|declared| declared.id.value == *stage);
        let index = index.ok_or_else(|| Refusal::rejected(format!("there is no stage `{stage}`")))?;
        let block = outline.step_named(step).map(|step| outline[step].parent).filter(|&block| {
            matches!(outline[block].owner, Owner::Discretionary(_)) && outline[block].stage == Some(index)
        });
        let block = block.ok_or_else(|| {
            Refusal::rejected(format!("the stage `{stage}` has no discretionary step `{step}`"))
                .at(spec.stages[index].id.node)
        })?;
        if self.state.stages[index].status == StageStatus::Active {
            self.decide(
                step,
                Decided::DiscretionaryStarted { stage: stage.clone(), actor: self.input.actor_id.clone() },
            );
            self.spawn(Scope::Stage(index), block);
        } else {
            self.ignore(step, Ignored::StageNotActive { stage: stage.clone() });
        }
        Ok(())
    }
}
