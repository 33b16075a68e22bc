//! After a migration: every open deadline is computed by the new version, from when its step opened.
//!
//! Waits, timeouts, retry pauses and boundary timers keep their moments.

use super::deadline::{Dated, Timings};
use super::escalation::sequels;
use super::*;
use crate::model::process::StepKind;

impl Run<'_> {
    pub(in crate::engine::run) fn recount_deadlines(&mut self) -> Taken {
        if !self.keeps_deadlines() {
            self.ignore(None, Ignored::NoDeadlines { input: "migrated" });
            return Ok(());
        }
        for activity in self.state.activities.clone() {
            if let Some(place) = activity.place {
                self.recount_step(activity, place)?;
            }
        }
        let (holder, old) = (Holder::process(&self.state), self.state.deadline.clone());
        let pauses = self.pauses_of(&holder, &Purpose::Sla).unwrap_or_default();
        let dated = self.date(self.program.spec.due.as_ref(), holder.base, &pauses, None)?;
        self.recount_deadline(&holder, &dated, &pauses, old, None)
    }

    fn recount_step(&mut self, activity: Activity, place: Place) -> Taken {
        let (step, holder) = (&self.step_at(place).kind, self.holder(activity.id.clone(), place, activity.opened_at));
        let task_due = if let Awaited::Task { due } = activity.awaited { Some(due) } else { None };
        let pauses = self.pauses_of(&holder, &Purpose::Sla).unwrap_or_default();
        let dated = self.date(step.due(), holder.base, &pauses, holder.thread)?;
        self.recount_deadline(&holder, &dated, &pauses, activity.deadline, task_due.flatten())?;
        self.recount_sequels(&holder, step, &dated, &pauses)?;
        let due = dated.moment();
        if task_due.is_some_and(|old| old != due)
            && let Some(stored) = self.activity_mut(&activity.id)
        {
            stored.awaited = Awaited::Task { due };
            self.intents.push(Intent::UpdateTaskDue { activity_id: activity.id, element: activity.element, due });
        }
        Ok(())
    }

    fn recount_deadline(
        &mut self,
        holder: &Holder,
        dated: &Dated,
        pauses: &[Shift],
        old: Option<Deadline>,
        task_due: Option<Instant>,
    ) -> Taken {
        let activity = holder.activity.as_ref();
        let (changed, due_at, breached) = match self.timings(dated, holder.thread)? {
            None => {
                self.cancel_deadline_timers(activity);
                self.put_deadline(activity, None);
                (old.is_some(), None, false)
            }
            Some(Err(error)) => {
                self.cancel_deadline_timers(activity);
                let is_news = old.as_ref().is_none_or(|old| old.error.as_ref() != Some(&error));
                if is_news {
                    self.fail_deadline(activity, error);
                }
                (is_news, None, false)
            }
            Some(Ok(timings)) => {
                let due_at = Some(timings.due.moment.value);
                let was = old.as_ref().map(|old| (old.due_at, old.state == DeadlineState::Breached));
                let breached = self.renew_deadline(holder, timings, pauses, old.as_ref());
                (was != Some((due_at, breached)), due_at, breached)
            }
        };
        if changed {
            let DeadlineSubject { scope, element, activity_id: activity, .. } = self.subject(activity);
            let previous_due_at = old.and_then(|old| old.due_at).or(task_due);
            self.decide(&element, Decided::DeadlineMigrated { scope, activity, previous_due_at, due_at, breached });
        }
        Ok(())
    }

    /// Tells whether the new deadline is already past.
    fn renew_deadline(&mut self, holder: &Holder, timings: Timings, pauses: &[Shift], old: Option<&Deadline>) -> bool {
        let activity = holder.activity.as_ref();
        let mut record = Deadline { stops: old.map(|old| old.stops.clone()).unwrap_or_default(), ..timings.record() };
        let horizon = self.horizon(holder, &Purpose::Sla);
        if timings.due.moment.value <= horizon {
            self.cancel_deadline_timers(activity);
            self.put_deadline(activity, Some(Deadline { state: DeadlineState::Breached, ..record }));
            if old.is_none_or(|old| old.state != DeadlineState::Breached) {
                self.breach(activity, self.now, Detector::Migration);
            }
            return true;
        }
        record.timer = Some(self.move_or_add(holder, Purpose::Sla, timings.due, pauses));
        match timings.warning {
            Some(warning) if warning.moment.value > horizon => {
                record.warn_timer = Some(self.move_or_add(holder, Purpose::SlaWarning, warning, pauses));
            }
            past => {
                self.cancel_timer_for(holder, &Purpose::SlaWarning);
                if past.is_some() {
                    record.state = DeadlineState::Warning;
                }
            }
        }
        self.put_deadline(activity, Some(record));
        false
    }

    /// One that is past is dropped without firing. One in the future is set even if it has fired before.
    fn recount_sequels(&mut self, holder: &Holder, step: &StepKind, due: &Dated, pauses: &[Shift]) -> Taken {
        for sequel in sequels(step) {
            let pauses = self.pauses_of(holder, &sequel.purpose).unwrap_or_else(|| pauses.to_vec());
            let timing = self.recipe_of_sequel(&sequel, due).map_err(Halt::from).and_then(|recipe| {
                Ok(Timing { moment: self.moment(&recipe, holder.base, &pauses, holder.thread)?, recipe })
            });
            let (reason, error, due_at) = match caught(timing)? {
                Ok(timing) if timing.moment.value > self.horizon(holder, &sequel.purpose) => {
                    self.move_or_add(holder, sequel.purpose, timing, &pauses);
                    continue;
                }
                Ok(past) => (SkipReason::Migrated, None, Some(past.moment.value)),
                Err(error) => (SkipReason::DueFailed, Some(error), None),
            };
            self.cancel_timer_for(holder, &sequel.purpose);
            self.skip_sequel(holder, &sequel.purpose, reason, error, due_at);
        }
        self.cancel_timers(|timer| {
            matches!(timer.purpose, Purpose::Due(_) | Purpose::Escalation { .. })
                && timer.activity == holder.activity
                && !sequels(step).any(|sequel| sequel.purpose == timer.purpose)
        });
        Ok(())
    }

    fn move_or_add(&mut self, holder: &Holder, purpose: Purpose, timing: Timing, pauses: &[Shift]) -> Id {
        let Some(old) = self.timer_for(holder.activity.as_ref(), &purpose) else {
            return self.add_timer(holder, purpose, timing, pauses);
        };
        let (id, reads) = (old.id.clone(), self.reads(&timing.recipe));
        let timer = Timer { purpose, recipe: timing.recipe, reads, pauses: pauses.to_vec(), ..old.clone() };
        self.move_timer(timer, timing.moment, MoveCause::Migrated, &Paths::default());
        id
    }

    fn cancel_timer_for(&mut self, holder: &Holder, purpose: &Purpose) {
        self.cancel_timers(|timer| timer.activity == holder.activity && timer.purpose.is_like(purpose));
    }

    fn pauses_of(&self, holder: &Holder, purpose: &Purpose) -> Option<Vec<Shift>> {
        Some(self.timer_for(holder.activity.as_ref(), purpose)?.pauses.clone())
    }

    /// The moment up to which a timer counts as past: now, or its freeze.
    fn horizon(&self, holder: &Holder, purpose: &Purpose) -> Instant {
        self.timer_for(holder.activity.as_ref(), purpose).and_then(|timer| self.frozen_at(timer)).unwrap_or(self.now)
    }
}
