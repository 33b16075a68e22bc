//! Moving timers when the data or a calendar changes. A timer that has fired is never set again.

use super::*;

impl Run<'_> {
    /// Once for each input, when everything else has settled.
    pub(in crate::engine::run) fn reschedule_for_data(&mut self) -> Taken {
        if self.changes.is_empty() || self.state.timers.iter().all(|timer| timer.reads.is_empty()) {
            return Ok(());
        }
        let fields = self.changes.fields();
        let touched = |read: &String| fields.iter().any(|field| is_within(read, field) || is_within(field, read));
        let timers = self.timers_where(|timer| timer.frozen.is_none() && timer.reads.iter().any(touched));
        timers.into_iter().try_for_each(|timer| self.recompute(timer, MoveCause::DataChanged, &fields))
    }

    pub(in crate::engine::run) fn reschedule_for_calendar(&mut self, key: &str) -> Taken {
        let counts_on = |rule: &Rule| rule.calendar().is_some_and(|calendar| **calendar == *key);
        // The platform only searches the text, so any `cal.` call counts, whatever calendar it uses.
        let calls = |timer: &Timer| self.expressions(&timer.recipe).any(|expr| expr.source().contains("cal."));
        let pending =
            self.timers_where(|timer| timer.frozen.is_none() && (timer.recipe.rules().any(counts_on) || calls(timer)));
        let frozen = self.timers_where(|timer| {
            timer.frozen.is_some_and(|freeze| !freeze.unit.is_wall()) && timer.recipe.rules().take(1).any(counts_on)
        });
        let mut timers = pending.into_iter().chain(frozen);
        timers.try_for_each(|timer| self.recompute(timer, MoveCause::CalendarChanged, &Paths::default()))
    }

    fn recompute(&mut self, timer: Timer, cause: MoveCause, fields: &Paths) -> Taken {
        match caught(self.moment_again(&timer))? {
            Ok(moment) => self.move_timer(timer, moment, cause, fields),
            Err(error) => self.decide(&timer.element, Decided::TimerKept { timer_id: timer.id.clone(), error }),
        }
        Ok(())
    }

    /// From its first base, with the values of now.
    pub(super) fn moment_again(&self, timer: &Timer) -> Flow<Marked<Instant>> {
        let thread = self.activity_of(timer).and_then(|activity| Some(activity.place?.thread));
        self.moment(&timer.recipe, timer.base, &timer.pauses, thread)
    }

    /// Records nothing if nothing differs. A frozen timer stays so, and its remainder is measured again.
    pub(super) fn move_timer(&mut self, mut timer: Timer, moment: Marked<Instant>, cause: MoveCause, fields: &Paths) {
        let remainder = |timer: &Timer| timer.frozen.map(|freeze| (freeze.remaining, freeze.unit));
        let before = (timer.due_at, timer.provisional, remainder(&timer));
        let (previous_due_at, frozen_at) = (timer.due_at, self.frozen_at(&timer));
        (timer.due_at, timer.provisional) = (moment.value, moment.provisional);
        if let Some(frozen_at) = frozen_at {
            self.freeze(&mut timer, frozen_at);
        }
        if before == (timer.due_at, timer.provisional, remainder(&timer)) {
            return self.keep_timer(timer);
        }
        let frozen = timer.frozen.map(|freeze| FrozenMove {
            frozen_due_at: timer.due_at,
            remaining_seconds: remaining_seconds(freeze),
            remaining_unit: freeze.unit,
        });
        let (timer_id, due_at) = (timer.id.clone(), shown_moment(&timer));
        self.decide(&timer.element, Decided::TimerRescheduled { timer_id, previous_due_at, due_at, cause, frozen });
        self.announce_move(timer, previous_due_at, cause, fields);
    }

    /// Stores a timer that has a new moment. One that is frozen gives no event.
    pub(super) fn announce_move(&mut self, timer: Timer, previous_due_at: Instant, cause: MoveCause, fields: &Paths) {
        let event = shown_moment(&timer).map(|due_at| Emitted::TimerRescheduled {
            timer_id: timer.id.clone(),
            element: timer.element.clone(),
            previous_due_at,
            due_at,
            provisional: timer.provisional,
            cause,
            changed_fields: fields.clone(),
        });
        self.follow(&timer);
        self.store_timer(timer);
        if let Some(event) = event {
            self.emit(event);
        }
    }
}

/// Whether `path` is `parent` or lies below it.
fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
