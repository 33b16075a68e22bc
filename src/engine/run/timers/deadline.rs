//! Deadlines: a record, the timers `sla` and `sla_warning`, and their events. A missed deadline ends nothing.

use super::*;
use crate::model::process::{Term, Warning};

/// A `due` and what came of computing it.
pub(in crate::engine::run) enum Dated<'a> {
    Undeclared,
    Failed(ProcessError),
    Computed { declared: &'a Due, rule: Rule, moment: Marked<Instant> },
}

impl Dated<'_> {
    pub fn moment(&self) -> Option<Instant> {
        if let Self::Computed { moment, .. } = self { Some(moment.value) } else { None }
    }
}

/// The two moments of a deadline.
pub(super) struct Timings {
    pub due: Timing,
    pub warning: Option<Timing>,
}

impl Timings {
    /// A pending record, without its timers.
    pub fn record(&self) -> Deadline {
        Deadline {
            state: DeadlineState::Pending,
            due_at: Some(self.due.moment.value),
            warn_at: self.warning.as_ref().map(|warning| warning.moment.value),
            provisional: self.warning.as_ref().unwrap_or(&self.due).moment.provisional,
            timer: None,
            warn_timer: None,
            error: None,
            stops: Vec::new(),
        }
    }
}

impl Run<'_> {
    pub(super) fn date<'d>(
        &self,
        due: Option<&'d Due>,
        base: Instant,
        pauses: &[Shift],
        thread: Option<ThreadId>,
    ) -> Taken<Dated<'d>> {
        let Some(declared) = due else { return Ok(Dated::Undeclared) };
        let rule = match declared {
            Due::Moment(moment) => self.rule_of_moment(moment),
            Due::Term(term) => self.rule_of_length(&term.length, term, thread),
        };
        let dated = rule.map_err(Halt::from).and_then(|rule| {
            let moment = self.moment(&Recipe::Plain(rule.clone()), base, pauses, thread)?;
            Ok(Dated::Computed { declared, rule, moment })
        });
        Ok(caught(dated)?.unwrap_or_else(Dated::Failed))
    }

    /// The due of a task or a vote. One that cannot be computed stops the step only in revision 1.
    pub(in crate::engine::run) fn work_due<'d>(&self, due: Option<&'d Due>, thread: ThreadId) -> Flow<Dated<'d>> {
        match self.date(due, self.now, &[], Some(thread))? {
            Dated::Failed(error) if !self.keeps_deadlines() => Err(error.into()),
            dated => Ok(dated),
        }
    }

    /// `None` without a `due`. A warning that cannot be computed fails the whole deadline.
    pub(super) fn timings(&self, dated: &Dated, thread: Option<ThreadId>) -> Taken<Option<Computed<Timings>>> {
        let (declared, rule, moment) = match dated {
            Dated::Undeclared => return Ok(None),
            Dated::Failed(error) => return Ok(Some(Err(error.clone()))),
            Dated::Computed { declared, rule, moment } => (declared, rule, *moment),
        };
        let warning = || -> Flow<_> {
            let Due::Term(term @ Term { warn_before: Some(Warning(length)), .. }) = declared else { return Ok(None) };
            let span = self.rule_of_length(length, term, thread)?;
            Ok(Some(Timing { moment: self.back(moment, &span)?, recipe: Recipe::Before { due: rule.clone(), span } }))
        };
        let due = Timing { recipe: Recipe::Plain(rule.clone()), moment };
        Ok(Some(caught(warning())?.map(|warning| Timings { due, warning })))
    }

    pub(in crate::engine::run) fn set_declared_deadline(&mut self, holder: &Holder, due: Option<&Due>) -> Taken {
        let dated = self.date(due.filter(|_| self.keeps_deadlines()), holder.base, &[], holder.thread)?;
        self.set_deadline(holder, &dated)
    }

    pub(in crate::engine::run) fn set_deadline(&mut self, holder: &Holder, dated: &Dated) -> Taken {
        if !self.keeps_deadlines() {
            return Ok(());
        }
        match self.timings(dated, holder.thread)? {
            None => {}
            Some(Err(error)) => self.fail_deadline(holder.activity.as_ref(), error),
            Some(Ok(timings)) => {
                let mut record = timings.record();
                record.timer = Some(self.add_timer(holder, Purpose::Sla, timings.due, &[]));
                record.warn_timer =
                    timings.warning.map(|timing| self.add_timer(holder, Purpose::SlaWarning, timing, &[]));
                self.put_deadline(holder.activity.as_ref(), Some(record));
            }
        }
        Ok(())
    }

    /// Here and below, no activity stands for the process.
    fn deadline_slot(&mut self, activity: Option<&Id>) -> Option<&mut Option<Deadline>> {
        match activity {
            Some(id) => Some(&mut self.activity_mut(id)?.deadline),
            None => Some(&mut self.state.deadline),
        }
    }

    pub(super) fn deadline_mut(&mut self, activity: Option<&Id>) -> Option<&mut Deadline> {
        self.deadline_slot(activity)?.as_mut()
    }

    pub(super) fn put_deadline(&mut self, activity: Option<&Id>, deadline: Option<Deadline>) {
        if let Some(slot) = self.deadline_slot(activity) {
            *slot = deadline;
        }
    }

    /// Keeps the record in step with one of its timers that has moved.
    pub(super) fn follow(&mut self, timer: &Timer) {
        let Some(deadline) = self.deadline_mut(timer.activity.as_ref()) else { return };
        match timer.purpose {
            Purpose::Sla => (deadline.due_at, deadline.provisional) = (Some(timer.due_at), timer.provisional),
            Purpose::SlaWarning => {
                deadline.warn_at = Some(timer.due_at);
                deadline.provisional |= timer.provisional;
            }
            _ => {}
        }
    }

    pub(super) fn cancel_deadline_timers(&mut self, activity: Option<&Id>) {
        self.cancel_timers(|timer| timer.is_of_deadline() && timer.activity.as_ref() == activity);
    }

    /// The work goes on without a deadline, and it is never tried again.
    pub(super) fn fail_deadline(&mut self, activity: Option<&Id>, error: ProcessError) {
        let record = Deadline {
            state: DeadlineState::Failed,
            due_at: None,
            warn_at: None,
            provisional: false,
            timer: None,
            warn_timer: None,
            error: Some(error.clone()),
            stops: Vec::new(),
        };
        self.put_deadline(activity, Some(record));
        let subject = self.subject(activity);
        let failed = Decided::SlaFailed { scope: subject.scope, activity: activity.cloned(), error: error.clone() };
        self.decide(&subject.element, failed);
        let addressees = Addressees { assignee: None, ..self.addressees(activity) };
        self.emit_to(Some(addressees), Emitted::SlaFailed { subject, error });
    }

    pub(super) fn warn(&mut self, timer: &Timer) {
        let (activity, timer_id) = (timer.activity.as_ref(), timer.id.clone());
        let subject = self.subject(activity);
        let Some(deadline) = self.deadline_mut(activity) else { return };
        match deadline.state {
            DeadlineState::Pending => deadline.state = DeadlineState::Warning,
            DeadlineState::Warning => return self.ignore(&subject.element, Ignored::SlaWarning { timer_id }),
            DeadlineState::Breached => return self.ignore(&subject.element, Ignored::SlaBreached { timer_id }),
            DeadlineState::Failed => return self.ignore(&subject.element, Ignored::SlaFailed { timer_id }),
        }
        let Deadline { due_at, warn_at, provisional, .. } = *deadline;
        let warning = Decided::SlaWarning { scope: subject.scope, activity: activity.cloned(), due_at, warn_at };
        self.decide(&subject.element, warning);
        let event = Emitted::SlaWarning { subject, due_at, warn_at, provisional, assignee: () };
        self.emit_to(Some(self.addressees(activity)), event);
    }

    pub(super) fn breach(&mut self, activity: Option<&Id>, detected_at: Instant, detected_by: Detector) {
        let subject = self.subject(activity);
        let Some(deadline) = self.deadline_mut(activity) else { return };
        deadline.state = DeadlineState::Breached;
        let Deadline { due_at, provisional, .. } = *deadline;
        let (scope, overdue_seconds) = (subject.scope, deadline.overdue_seconds(detected_at));
        self.decide(
            &subject.element,
            Decided::SlaBreached {
                scope,
                activity: activity.cloned(),
                due_at,
                detected_at,
                overdue_seconds,
                detected_by,
            },
        );
        self.emit_to(
            Some(self.addressees(activity)),
            Emitted::SlaBreached {
                subject,
                due_at,
                detected_at,
                overdue_seconds,
                detected_by,
                provisional,
                assignee: (),
            },
        );
    }

    pub(super) fn subject(&self, activity: Option<&Id>) -> DeadlineSubject {
        DeadlineSubject {
            scope: if activity.is_some() { DeadlineScope::Step } else { DeadlineScope::Process },
            element: activity.and_then(|id| Some(self.state.activity(id)?.element.clone())),
            activity_id: activity.cloned(),
            attempt: (),
            owner: (),
        }
    }

    /// An item of `spec.owner` that cannot be computed is dropped.
    fn addressees(&self, activity: Option<&Id>) -> Addressees {
        let owner = self.program.spec.owner.iter().filter_map(|owner| self.candidate(owner, None).ok()?).collect();
        let assign = activity.and_then(|id| Some(self.state.activity(id)?.assign.clone()));
        Addressees { owner, assignee: Some(assign.unwrap_or_default()) }
    }
}
