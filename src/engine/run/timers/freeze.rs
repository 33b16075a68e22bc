//! Timers during a suspension: what is left of each when it freezes, and where that puts it afterwards.

use chrono::{NaiveTime, TimeDelta, Timelike};

use super::*;

impl Run<'_> {
    /// The timers of steps in event and timer blocks run on through a suspension.
    pub(super) fn must_freeze(&self, timer: &Timer) -> bool {
        self.state.status == Status::Suspended
            && self.activity_of(timer).is_none_or(|activity| self.state.is_activity_paused(activity))
    }

    pub(in crate::engine::run) fn freeze_timers(&mut self) {
        for mut timer in self.timers_where(|timer| timer.frozen.is_none() && self.must_freeze(timer)) {
            self.freeze(&mut timer, self.now);
            self.store_timer(timer);
        }
    }

    pub(super) fn freeze(&self, timer: &mut Timer, at: Instant) {
        let follows_recipe = match timer.purpose {
            Purpose::Sla => matches!(timer.recipe, Recipe::Plain(Rule::At(_))),
            _ => !timer.reads.is_empty(),
        };
        let (remaining, unit) = if timer.due_at <= at {
            (TimeDelta::zero(), Unit::Wall)
        } else {
            self.working_remainder(timer, at).unwrap_or((timer.due_at - at, Unit::Wall))
        };
        let (at, remaining) = (self.keeps_deadlines().then_some(at), (!follows_recipe).then_some(remaining));
        timer.frozen = Some(Freeze { at, remaining, unit });
        timer.frozen_from = Some(timer.due_at);
    }

    /// Only a deadline's own timers keep working units, so its escalations part from it after a suspension.
    fn working_remainder(&self, timer: &Timer, at: Instant) -> Option<(TimeDelta, Unit)> {
        let due = timer.recipe.rules().next().filter(|_| timer.is_of_deadline())?;
        let calendar = self.calendar(due.calendar()?).ok()?;
        if matches!(due, Rule::Workhours { .. }) || calendar.hours.is_some() {
            return Some((calendar.working_time_between(at, timer.due_at).ok()?.value, Unit::WorkingSeconds));
        }
        let days = TimeDelta::days(calendar.workdays_between(at, timer.due_at).ok()?.value);
        let time_of_day = TimeDelta::seconds(calendar.local(timer.due_at).num_seconds_from_midnight().into());
        Some((days + time_of_day, Unit::Workdays))
    }

    /// When a frozen timer froze. Revision 1 does not keep that, so after a migration it is worked out.
    pub(super) fn frozen_at(&self, timer: &Timer) -> Option<Instant> {
        let freeze = timer.frozen?;
        Some(freeze.at.or_else(|| timer.due_at.checked_add(-freeze.remaining?)).unwrap_or(self.now))
    }

    /// Gives the failure of a timer that cannot be computed, unless it is a deadline's: that fails only the deadline.
    pub(in crate::engine::run) fn thaw_timers(&mut self) -> Taken<Result<(), Failure>> {
        while let Some(mut timer) = self.state.timers.iter().find(|timer| timer.frozen.is_some()).cloned() {
            let previous_due_at = timer.due_at;
            match caught(self.thaw(&mut timer))? {
                Ok(()) => self.announce_move(timer, previous_due_at, MoveCause::Resumed, &Paths::default()),
                Err(error) if timer.is_of_deadline() => {
                    self.cancel_timers(|stored| stored.id == timer.id);
                    self.cancel_deadline_timers(timer.activity.as_ref());
                    self.fail_deadline(timer.activity.as_ref(), error);
                }
                Err(error) => return Ok(Err(Failure::of(&timer.element, error))),
            }
        }
        Ok(Ok(()))
    }

    fn thaw(&self, timer: &mut Timer) -> Flow {
        let overdue = timer.froze_overdue();
        let deadline = self.timer_for(timer.activity.as_ref(), &Purpose::Sla).filter(|sla| sla.frozen.is_none());
        let marked = |timer: &Timer| Marked { value: timer.due_at, provisional: timer.provisional };
        let moment = match (timer.frozen.take(), &timer.recipe, deadline) {
            (None | Some(Freeze { remaining: None, .. }), ..) => self.moment_again(timer)?,
            _ if overdue => marked(timer),
            (_, Recipe::Before { span, .. }, Some(deadline)) => {
                timer.pauses.clone_from(&deadline.pauses);
                self.back(marked(deadline), span)?
            }
            (Some(Freeze { remaining: Some(remaining), unit, .. }), recipe, _) => {
                let key = recipe.rules().next().and_then(Rule::calendar).cloned().unwrap_or_default();
                let moment = self.after_remainder(remaining, unit, &key, timer.provisional)?;
                if !remaining.is_zero()
                    && moment.value > timer.due_at
                    && let Some(shift) = self.measure(timer.due_at, moment.value, unit, key)
                {
                    add_pause(&mut timer.pauses, shift);
                }
                moment
            }
        };
        (timer.due_at, timer.provisional) = (moment.value, moment.provisional);
        Ok(())
    }

    fn after_remainder(&self, remaining: TimeDelta, unit: Unit, key: &str, provisional: bool) -> Flow<Marked<Instant>> {
        match unit {
            Unit::Wall => self.shifted(Marked { value: self.now, provisional }, &Shift::Wall(remaining)),
            Unit::WorkingSeconds => Ok(self.calendar(key)?.add_working_time(self.now, remaining)?),
            // The time of day is kept, so a deadline that was due later on the day of the freeze may now be past.
            Unit::Workdays => {
                let calendar = self.calendar(key)?;
                let (today, days) = (calendar.local(self.now).date(), remaining.num_days());
                let date = calendar.step_workdays(today, days.max(i64::from(!calendar.works_on(today))))?;
                let wall = date.value.and_time(NaiveTime::MIN) + (remaining - TimeDelta::days(days));
                let provisional = date.provisional || calendar.is_provisional(today);
                Ok(Marked { value: calendar.resolve(wall, false)?, provisional })
            }
        }
    }

    /// `None` if the calendar cannot measure it, or it comes to nothing.
    fn measure(&self, from: Instant, to: Instant, unit: Unit, key: Name) -> Option<Shift> {
        match unit {
            Unit::Wall => Some(Shift::Wall(to - from)),
            Unit::WorkingSeconds => {
                let span = self.calendar(&key).ok()?.working_time_between(from, to).ok()?.value;
                (span > TimeDelta::zero()).then_some(Shift::WorkingTime(span, key))
            }
            Unit::Workdays => {
                let days = self.calendar(&key).ok()?.workdays_between(from, to).ok()?.value;
                (days > 0).then_some(Shift::Workdays(days, key))
            }
        }
    }
}

/// Consecutive shifts of one unit and calendar are summed.
fn add_pause(pauses: &mut Vec<Shift>, shift: Shift) {
    match (pauses.last_mut(), shift) {
        (Some(Shift::Wall(total)), Shift::Wall(span)) => *total += span,
        (Some(Shift::WorkingTime(total, last)), Shift::WorkingTime(span, key)) if *last == key => *total += span,
        (Some(Shift::Workdays(total, last)), Shift::Workdays(days, key)) if *last == key => *total += days,
        (_, shift) => pauses.push(shift),
    }
}
