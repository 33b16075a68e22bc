//! The virtual clock. Timers fire only when it is moved.

use super::{Among, Answers, World};
use crate::engine::{Body, Timer};
use crate::scenario::Stop;
use crate::time::{Instant, parse_duration};

impl World<'_> {
    /// The timers that may fire, each with the index of its instance, in no particular order.
    fn timers(&self) -> impl Iterator<Item = (usize, &Timer)> {
        let states =
            self.instances.iter().enumerate().filter_map(|(index, instance)| Some((index, instance.state.as_ref()?)));
        states.flat_map(|(index, state)| state.pending_timers().map(move |timer| (index, timer)))
    }

    fn firing_order(&self, (instance, timer): &(usize, &Timer)) -> (Instant, &str, u32) {
        (timer.due_at, &self.instances[*instance].id, timer.n)
    }

    /// In the order in which they will fire.
    pub fn pending_timers(&self, among: Among) -> Vec<&Timer> {
        let mut timers: Vec<_> = self.timers().filter(|(instance, _)| among.has(*instance)).collect();
        timers.sort_by_key(|timer| self.firing_order(timer));
        timers.into_iter().map(|(_, timer)| timer).collect()
    }

    /// Where `advance` leads: by a duration, or `until:` an element's next timer.
    pub fn moment(&self, how_far: &str) -> Result<Instant, String> {
        match how_far.strip_prefix("until:") {
            Some(id) => (self.pending_timers(Among::All).into_iter().find(|timer| &*timer.element == id || &*timer.id == id))
                .map(|timer| timer.due_at)
                .ok_or_else(|| format!("`{id}` has no pending timer")),
            None => (parse_duration(how_far).filter(|span| *span >= chrono::TimeDelta::zero()))
                .and_then(|span| self.clock.checked_add(span))
                .ok_or_else(|| format!("the clock cannot move by `{how_far}`: write weeks, days, hours, minutes and seconds, such as `P1DT2H`")),
        }
    }

    /// Fires every timer that is due by `target`, those set on the way included. The clock never goes back.
    pub fn advance_to(&mut self, target: Instant, answers: &mut dyn Answers) -> Result<(), Stop> {
        loop {
            let due =
                self.timers().filter(|(_, timer)| timer.due_at <= target).min_by_key(|timer| self.firing_order(timer));
            let Some((instance, id, at)) = due.map(|(instance, timer)| (instance, timer.id.clone(), timer.due_at))
            else {
                break;
            };
            self.clock = self.clock.max(at);
            self.send(instance, Body::Timer { timer_id: Some(id), detected_at: None }, None);
            self.settle(answers)?;
        }
        self.clock = self.clock.max(target);
        Ok(())
    }
}
