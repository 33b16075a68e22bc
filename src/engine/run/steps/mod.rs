//! Executing a step, and giving it its result. The kinds that take more than a line or two have a file each.

mod approve;
mod call;
mod compensate;
mod decide;
mod fork;
mod human;
mod listen;
mod recall;
mod remember;

use std::sync::Arc;

pub(super) use call::skill_error;

use super::evaluate::Computed;
use super::*;
use crate::json::Object;
use crate::model::process::{Compensate, Step, StepKind};
use crate::program::Part;

impl<'a> Run<'a> {
    pub(super) fn step_at(&self, place: Place) -> &'a Step {
        &self.program.outline[place.step].step
    }

    pub(super) fn execute(&mut self, place: Place) -> Flow {
        let (step, thread) = (self.step_at(place), place.thread);
        let element = &step.id.value;
        if let Some(when) = &step.when
            && !self.holds(when, Some(thread))?
        {
            self.decide(element, Decided::StepSkipped { when: when.text.clone() });
            return Ok(());
        }
        match &step.kind {
            StepKind::Do(_) => self.enter(place, Part::Do, None),
            StepKind::Human(human) => self.human(place, human)?,
            StepKind::Approve(approve) => self.approve(place, approve)?,
            StepKind::Call(call) => self.call(place, call)?,
            StepKind::Decide(decide) => self.consult_table(place, decide)?,
            StepKind::Recall(recall) => self.recall(place, recall)?,
            StepKind::Remember(remember) => self.remember(place, remember)?,
            StepKind::Listen(listen) => {
                let (_, holder) = self.open_activity(place, Awaited::Listen, Chain::new());
                self.set_limits(&holder, listen.timeout.as_ref(), listen.due.as_ref())?;
            }
            StepKind::Wait(moment) => {
                let (_, holder) = self.open_activity(place, Awaited::Wait, Chain::new());
                self.set_timer_at(&holder, Purpose::Wait, moment)?;
            }
            StepKind::Set(map) => {
                self.write(map, Some(thread), element)?;
                self.finish_bare(place);
            }
            StepKind::Raise(raise) => return Err(self.declared_error(raise, thread)?.into()),
            StepKind::Compensate(Compensate::All(_)) => self.compensate(thread, Some(element), None),
            StepKind::Compensate(Compensate::Steps(ids)) => self.compensate(thread, Some(element), Some(ids)),
            StepKind::Fork(fork) => self.fork(place, fork),
            StepKind::Try(_) => self.attempt(place, 0),
            StepKind::Suspend(pause) => {
                let reason = self.optional_text(pause.reason.as_ref(), thread)?;
                self.suspend(Some(element), reason.unwrap_or_default());
            }
            // The platform never evaluates its `reason`.
            StepKind::Resume(_) => self.resume(Some(element))?,
            StepKind::Complete(complete) => self.complete(Some(element), complete.outcome.clone()),
        }
        Ok(())
    }

    /// Completes a step that has a result, which `output.as` and then `export.as` may write to the data.
    pub(super) fn finish(&mut self, place: Place, result: Json) -> Flow {
        let step = self.step_at(place);
        let variable = self.set_step_variable(place, "completed", result);
        self.write(&step.output.as_, Some(place.thread), &step.id)?;
        self.write(&step.export.as_, Some(place.thread), &step.id)?;
        self.decide(&step.id.value, Decided::StepCompleted);
        self.note_done(place, Some(variable));
        Ok(())
    }

    /// Completes a `set` or a `remember`. The platform ignores their `output` and `export`, and leaves `step` as it is.
    fn finish_bare(&mut self, place: Place) {
        self.decide(&self.step_at(place).id.value, Decided::StepCompleted);
        self.note_done(place, None);
    }

    /// Gives up on a `listen` or a `recall`. Nothing is written, and there is nothing to compensate.
    pub(super) fn time_out(&mut self, activity: Id, place: Place) {
        self.close_activity(&activity);
        self.set_step_variable(place, "timed_out", Json::Null);
        self.decide(&self.step_at(place).id.value, Decided::StepTimedOut { activity });
        self.enter(place, Part::OnTimeout, None);
    }

    fn set_step_variable(&mut self, place: Place, status: &str, result: Json) -> Arc<Json> {
        let variable = step_variable(self.step_at(place), status, result);
        if let Some(thread) = self.thread_mut(place.thread) {
            thread.step = Some(variable.clone());
        }
        variable
    }

    fn note_done(&mut self, place: Place, variable: Option<Arc<Json>>) {
        let step = self.step_at(place);
        if !step.on_compensate.is_empty() {
            let result = variable.unwrap_or_else(|| step_variable(step, "completed", Json::Null));
            let n = next(&mut self.state.counters.done);
            self.state.done.push(Done { n, step: place.step, result, compensated: false });
        }
    }

    /// What `input.from` gives, as an object.
    fn step_input(&self, place: Place) -> Computed<Option<Object>> {
        Ok(self.optional_value(self.step_at(place).input.from.as_ref(), place.thread)?.map(|value| match value {
            Json::Object(members) => members,
            other => Object::from_iter([("value".to_owned(), other)]),
        }))
    }
}

fn step_variable(step: &Step, status: &str, result: Json) -> Arc<Json> {
    Arc::new(Json::from_iter([
        ("id", step.id.as_str().into()),
        ("status", status.into()),
        ("result", or_empty(result)),
    ]))
}

fn or_empty(value: Json) -> Json {
    if value.is_null() { Object::new().into() } else { value }
}

/// The platform treats an empty text in an answer as an absent one.
pub(super) fn given(text: &Option<Name>) -> Option<Name> {
    text.clone().filter(|text| !text.is_empty())
}
