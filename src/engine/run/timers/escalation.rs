//! What follows the deadline of a task or a vote: `onDue`, and the levels of escalation.

use super::deadline::Dated;
use super::*;
use crate::model::process::{After, EscalationAction, StepKind};

/// One timer that counts from a step's deadline.
pub(super) struct Sequel<'a> {
    pub purpose: Purpose,
    after: Option<&'a Moment>,
}

/// In the order of creation, so that at one moment `onDue` decides the vote before a level can fire.
pub(super) fn sequels(step: &StepKind) -> impl Iterator<Item = Sequel<'_>> {
    let on_due = match step {
        StepKind::Approve(approve) if approve.due.is_some() => approve.on_due.as_deref().copied(),
        _ => None,
    };
    let on_due = on_due.filter(|on_due| *on_due != OnDue::Escalate);
    let levels = step.escalations().iter().zip(1..).map(|(escalation, level)| Sequel {
        purpose: Purpose::Escalation { level },
        after: if let After::Moment(moment) = &escalation.after.value { Some(moment) } else { None },
    });
    on_due.map(|on_due| Sequel { purpose: Purpose::Due(on_due), after: None }).into_iter().chain(levels)
}

impl Run<'_> {
    pub(in crate::engine::run) fn set_escalations(&mut self, holder: &Holder, step: &StepKind, due: &Dated) -> Flow {
        for sequel in sequels(step) {
            match (due, &sequel.purpose) {
                (Dated::Failed(_), Purpose::Due(_)) => {}
                (Dated::Failed(_), purpose) => self.skip_sequel(holder, purpose, SkipReason::DueFailed, None, None),
                _ => {
                    let recipe = self.recipe_of_sequel(&sequel, due)?;
                    self.set_timer(holder, sequel.purpose, recipe)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn recipe_of_sequel(&self, sequel: &Sequel, due: &Dated) -> Computed<Recipe> {
        let due = match due {
            Dated::Undeclared => None,
            Dated::Failed(error) => return Err(error.clone()),
            Dated::Computed { rule, .. } => Some(rule.clone()),
        };
        Ok(match (&sequel.purpose, due) {
            (Purpose::Due(_), Some(due)) => Recipe::Plain(due),
            (_, due) => Recipe::After { due, after: sequel.after.map(|after| self.rule_of_moment(after)).transpose()? },
        })
    }

    pub(super) fn skip_sequel(
        &mut self,
        holder: &Holder,
        purpose: &Purpose,
        reason: SkipReason,
        error: Option<ProcessError>,
        due_at: Option<Instant>,
    ) {
        let level = if let Purpose::Escalation { level } = purpose { Some(*level) } else { None };
        let on_due = if let Purpose::Due(on_due) = purpose { Some(*on_due) } else { None };
        self.decide(&holder.element, Decided::EscalationSkipped { level, reason, error, due_at, on_due });
    }

    pub(super) fn escalate(&mut self, activity_id: Id, place: Place, level: usize) -> Flow {
        let step = self.step_at(place);
        let element = step.id.value.clone();
        let Some(escalation) = level.checked_sub(1).and_then(|index| step.kind.escalations().get(index)) else {
            return Err(Refusal::rejected(format!("`{element}` has no escalation {level}")).at(step.id.node).into());
        };
        // The platform catches no error of an escalation's own expressions.
        let uncaught =
            |part, error| Refusal::uncomputable(format_args!("`{part}` of escalation {level} of `{}`", step.id), error);
        let to = self.chain(&escalation.to, Some(place.thread)).map_err(|error| uncaught("to", error))?;
        let Some(activity) = self.activity_mut(&activity_id) else { return Ok(()) };
        let told = if to.is_empty() { &activity.assign } else { &to }.iter().map(Candidate::to_string).collect();
        let action = escalation.action;
        if action == EscalationAction::Reassign {
            activity.assign.clone_from(&to);
        }
        self.decide(&element, Decided::Escalated { level, action, to: to.clone() });
        self.emit(Emitted::Escalated { element: element.clone(), level, action, task_id: (), to: told });
        match action {
            EscalationAction::Remind | EscalationAction::Notify => {}
            EscalationAction::Reassign => {
                self.intents.push(Intent::ReassignTask { activity_id, element, assign: to, level })
            }
            EscalationAction::Raise => {
                return Err(Halt::Raised(match &escalation.error {
                    Some(raise) => {
                        self.declared_error(raise, place.thread).map_err(|error| uncaught("error.detail", error))?
                    }
                    None => ProcessError::new("escalation", None, None).at(escalation.node),
                }));
            }
        }
        Ok(())
    }
}
