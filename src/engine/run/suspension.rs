//! Suspending and resuming, and the inputs that wait in between.

use super::*;

impl Run<'_> {
    /// `step` is the one that suspends; `None` stands for an operator.
    pub(super) fn suspend(&mut self, step: Option<&Name>, reason: Name) {
        if self.state.status != Status::Running {
            return self.ignore(step, Ignored::NotRunning { command: "suspend" });
        }
        self.state.status = Status::Suspended;
        self.freeze_timers();
        self.begin_stops();
        self.decide(step, Decided::Suspended { cause: cause(step), reason: reason.clone() });
        self.emit(Emitted::Suspended { cause: cause(step), reason });
    }

    pub(super) fn resume(&mut self, step: Option<&Name>) -> Taken {
        if self.state.status != Status::Suspended {
            self.ignore(step, Ignored::NotSuspended { command: "resume" });
            return Ok(());
        }
        self.state.status = Status::Running;
        if let Err(failure) = self.thaw_timers()? {
            self.fail(failure);
            return Ok(());
        }
        self.end_stops();
        self.decide(step, Decided::Resumed { cause: cause(step) });
        self.emit(Emitted::Resumed { cause: cause(step) });
        std::mem::take(&mut self.state.deferred).iter().try_for_each(|input| self.replay(&input.body))
    }

    /// Keeps the input, which is for the paused step `element`, until the instance resumes.
    pub(super) fn defer(&mut self, element: &Name) {
        self.state.deferred.push(self.input.clone());
        self.decide(element, Decided::Deferred { reason: "suspended", input: self.input.body.name() });
    }

    /// No thread runs between deferred inputs, and they take the time and actor of the one that resumes.
    fn replay(&mut self, body: &Body) -> Taken {
        self.decide(None, Decided::Replayed { input: body.name() });
        let Body::Event { event } = body else { return self.handle(body) };
        // `correlate` and `onEvent` have seen it already. Unlike a fresh event, it satisfies only one listen.
        for (id, place) in self.open_listens() {
            if self.offer(&id, place, event)? {
                break;
            }
        }
        Ok(())
    }

    /// A deadline that is already overdue does not grow more so while its work is paused.
    fn begin_stops(&mut self) {
        let paused: Vec<_> =
            self.state.activities.iter().map(|activity| self.state.is_activity_paused(activity)).collect();
        let activities = self.state.activities.iter_mut().zip(paused).filter(|(_, paused)| *paused);
        let deadlines = activities.map(|(activity, _)| &mut activity.deadline).chain([&mut self.state.deadline]);
        for deadline in deadlines.flatten().filter(|deadline| deadline.is_overdue(self.now)) {
            deadline.stops.push(Stop { from: self.now, to: None });
        }
    }

    pub(super) fn end_stops(&mut self) {
        let deadlines = self.state.activities.iter_mut().map(|activity| &mut activity.deadline);
        for stop in deadlines.chain([&mut self.state.deadline]).flatten().flat_map(|deadline| &mut deadline.stops) {
            stop.to.get_or_insert(self.now);
        }
    }
}

fn cause(step: Option<&Name>) -> PauseCause {
    if step.is_some() { PauseCause::Event } else { PauseCause::Operator }
}
