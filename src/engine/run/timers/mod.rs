//! Setting, cancelling and firing timers.

mod deadline;
mod escalation;
mod freeze;
mod moment;
mod recount;
mod reschedule;

use super::evaluate::Computed;
use super::*;
use crate::calendar::Marked;
use crate::model::process::{Due, Moment, OnDue};

/// What a new timer belongs to: an activity, a stage or the process.
pub(super) struct Holder {
    element: Name,
    scope: Scope,
    activity: Option<Id>,
    thread: Option<ThreadId>,
    /// The moment that its timers count from.
    base: Instant,
}

impl Holder {
    /// The holder of `spec.due`.
    pub fn process(state: &State) -> Self {
        Self { element: "process".into(), scope: Scope::Process, activity: None, thread: None, base: state.started_at }
    }
}

/// A recipe, and the moment that it gave.
#[derive(Clone)]
struct Timing {
    recipe: Recipe,
    moment: Marked<Instant>,
}

impl Run<'_> {
    pub(super) fn holder(&self, activity: Id, place: Place, base: Instant) -> Holder {
        let element = self.step_at(place).id.value.clone();
        let scope = self.state.thread(place.thread).map_or(Scope::Process, |thread| thread.scope);
        Holder { element, scope, activity: Some(activity), thread: Some(place.thread), base }
    }

    /// Sets the timers of a stage, or of the process, up to the first that cannot be computed; gives its id and error.
    pub(super) fn set_boundary_timers(&mut self, stage: Option<usize>) -> Taken<Result<(), (Name, ProcessError)>> {
        let Program { spec, outline, .. } = self.program;
        for (timer, place) in outline.timers.iter().enumerate().filter(|(_, place)| place.stage == stage) {
            let declared = place.declared(spec);
            let (element, scope) = (declared.id.value.clone(), stage.map_or(Scope::Process, Scope::Stage));
            let purpose = Purpose::Boundary { timer, declared: element.clone() };
            let holder = Holder { element, scope, activity: None, thread: None, base: self.now };
            let set = caught(self.set_timer_at(&holder, purpose, &declared.at));
            if let Err(error) = set.map_err(|refusal| refusal.within(&declared.id, declared.id.node))? {
                return Ok(Err((holder.element, error)));
            }
        }
        Ok(Ok(()))
    }

    /// The timeout comes first, so at one moment it prevents the breach of the deadline.
    pub(super) fn set_limits(&mut self, holder: &Holder, timeout: Option<&Moment>, due: Option<&Due>) -> Flow {
        if let Some(timeout) = timeout {
            self.set_timer_at(holder, Purpose::Timeout, timeout)?;
        }
        Ok(self.set_declared_deadline(holder, due)?)
    }

    pub(super) fn set_timer_at(&mut self, holder: &Holder, purpose: Purpose, moment: &Moment) -> Flow {
        self.set_timer(holder, purpose, Recipe::Plain(self.rule_of_moment(moment)?))
    }

    /// A timer that cannot be computed takes no id. One in the past still waits for a `timer` input.
    pub(super) fn set_timer(&mut self, holder: &Holder, purpose: Purpose, recipe: Recipe) -> Flow {
        let moment = self.moment(&recipe, holder.base, &[], holder.thread)?;
        self.add_timer(holder, purpose, Timing { recipe, moment }, &[]);
        Ok(())
    }

    fn add_timer(&mut self, holder: &Holder, purpose: Purpose, timing: Timing, pauses: &[Shift]) -> Id {
        let mut timer = Timer {
            id: self.next_id(),
            n: next(&mut self.state.counters.timer),
            purpose,
            element: holder.element.clone(),
            scope: holder.scope,
            activity: holder.activity.clone(),
            reads: self.reads(&timing.recipe),
            recipe: timing.recipe,
            base: holder.base,
            due_at: timing.moment.value,
            provisional: timing.moment.provisional,
            frozen: None,
            frozen_from: None,
            pauses: pauses.to_vec(),
        };
        if self.must_freeze(&timer) {
            self.freeze(&mut timer, self.now);
        }
        let set = Decided::TimerSet {
            timer_id: timer.id.clone(),
            timer_kind: timer.kind(),
            due_at: shown_moment(&timer),
            provisional: timer.provisional,
            computed: self.computed_amounts(&timer.recipe),
        };
        self.decide(&timer.element, set);
        let id = timer.id.clone();
        self.store_timer(timer);
        id
    }

    /// Adds or replaces a timer, and tells the host.
    fn store_timer(&mut self, timer: Timer) {
        self.intents.push(Intent::SetTimer {
            timer_id: timer.id.clone(),
            element: timer.element.clone(),
            timer_kind: timer.kind(),
            due_at: shown_moment(&timer),
            state: if timer.frozen.is_some() { TimerState::Frozen } else { TimerState::Pending },
            remaining_seconds: timer.frozen.and_then(remaining_seconds),
            reads: timer.reads.clone(),
            provisional: timer.provisional,
            remaining_unit: timer.frozen.map_or(Unit::Wall, |freeze| freeze.unit),
        });
        self.keep_timer(timer);
    }

    fn keep_timer(&mut self, timer: Timer) {
        match self.state.timers.iter_mut().find(|stored| stored.n == timer.n) {
            Some(stored) => *stored = timer,
            None => self.state.timers.push(timer),
        }
    }

    pub(super) fn cancel_timers(&mut self, chosen: impl Fn(&Timer) -> bool) {
        let cancelled = self.state.timers.extract_if(.., |timer| chosen(timer));
        self.intents.extend(cancelled.map(|timer| Intent::CancelTimer { timer_id: timer.id, element: timer.element }));
    }

    /// Copies of the chosen timers, for a pass that changes them one by one.
    fn timers_where(&self, chosen: impl Fn(&Timer) -> bool) -> Vec<Timer> {
        self.state.timers.iter().filter(|timer| chosen(timer)).cloned().collect()
    }

    fn timer_for(&self, activity: Option<&Id>, purpose: &Purpose) -> Option<&Timer> {
        self.state.timers.iter().find(|timer| timer.activity.as_ref() == activity && timer.purpose.is_like(purpose))
    }

    fn activity_of(&self, timer: &Timer) -> Option<&Activity> {
        self.state.activity(timer.activity.as_ref()?)
    }

    /// The input's time is not compared with the timer's moment: that is the host's business.
    pub(super) fn fire(&mut self, id: Option<&Id>, detected_at: Option<Instant>) -> Taken {
        let position = self.state.timers.iter().position(|timer| Some(&timer.id) == id && timer.frozen.is_none());
        let Some(position) = position else {
            self.ignore(None, Ignored::StaleTimer { input: "timer", timer_id: id.cloned() });
            return Ok(());
        };
        let activity = self.activity_of(&self.state.timers[position]);
        if let Some(activity) = activity.filter(|activity| self.state.is_activity_paused(activity)) {
            self.defer(&activity.element.clone());
            return Ok(());
        }
        let waiting = activity.and_then(|activity| Some((activity.id.clone(), activity.kind(), activity.place?)));
        let timer = self.state.timers.remove(position);
        let Timer { id, element, due_at, .. } = &timer;
        self.decide(element, Decided::TimerFired { timer_id: id.clone(), timer_kind: timer.kind(), due_at: *due_at });
        if !timer.is_of_deadline() {
            self.emit(Emitted::TimerFired { timer_id: id.clone(), element: element.clone(), due_at: *due_at });
        }
        match (&timer.purpose, waiting) {
            (Purpose::Boundary { timer: index, .. }, _) => self.run_boundary(&timer, *index),
            (Purpose::Sla, _) => {
                let detected_at = detected_at.map_or(self.now, |at| at.max(self.now));
                self.breach(timer.activity.as_ref(), detected_at, Detector::Timer);
            }
            (Purpose::SlaWarning, _) => self.warn(&timer),
            (purpose, Some((activity, kind, place))) => {
                let flow = self.wake(purpose, activity, kind, place);
                self.raise_if_failed(place, flow)?;
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// What a timer does to the step that it belongs to.
    fn wake(&mut self, purpose: &Purpose, activity: Id, kind: ActivityKind, place: Place) -> Flow {
        match (purpose, kind) {
            (Purpose::Escalation { level }, _) => self.escalate(activity, place, *level)?,
            (Purpose::Due(on_due), _) => {
                let verdict = if *on_due == OnDue::Approve { Verdict::Approved } else { Verdict::Rejected };
                self.decide_vote(&activity, place, verdict, VerdictCause::Due)?;
            }
            (_, ActivityKind::Wait) => {
                self.close_activity(&activity);
                self.finish(place, Json::Null)?;
            }
            (_, ActivityKind::Retry) => drop(self.close_activity(&activity)),
            (_, ActivityKind::Listen) => self.time_out(activity, place),
            (_, ActivityKind::Recall) => self.abandon_recall(activity, place, None),
            _ => {
                let error = ProcessError::worded("timeout", 408, "the call had no answer in time");
                return Err(error.at(self.step_at(place).id.node).into());
            }
        }
        Ok(())
    }

    /// An interruption ends threads only: stages stay active, and other timers stay set.
    fn run_boundary(&mut self, timer: &Timer, index: usize) {
        let Program { spec, outline, .. } = self.program;
        let place = &outline.timers[index];
        if place.declared(spec).interrupting {
            let within = |scope| scope == timer.scope || (timer.scope == Scope::Process && scope != Scope::Closing);
            self.end_threads(CancelReason::Interrupted, |thread| thread.parent.is_none() && within(thread.scope));
            let stage =
                if let Scope::Stage(stage) = timer.scope { Some(spec.stages[stage].id.value.clone()) } else { None };
            self.decide(&timer.element, Decided::Interrupted { stage });
        }
        self.spawn(timer.scope, place.block);
    }
}

/// A frozen timer shows no moment.
fn shown_moment(timer: &Timer) -> Option<Instant> {
    timer.frozen.is_none().then_some(timer.due_at)
}

fn remaining_seconds(freeze: Freeze) -> Option<Number> {
    Some(Number(freeze.remaining?.num_microseconds()? as f64 / 1e6))
}
