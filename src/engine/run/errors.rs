//! Raising an error in a thread: unwinding, `retry` and `catch`.

use std::sync::Arc;

use super::*;
use crate::model::common::Period;
use crate::model::process::{Backoff, Catch, Retry, StepKind};
use crate::program::Part;

impl Run<'_> {
    /// Raises the error of some work of a step in that step's thread. What the work has recorded stays.
    pub(super) fn raise_if_failed(&mut self, place: Place, flow: Flow) -> Taken {
        let id = &self.step_at(place).id;
        match caught(flow).map_err(|refusal| refusal.within(id, id.node))? {
            Ok(()) => Ok(()),
            Err(error) => self.raise(place.thread, Failure::of(id, error)),
        }
    }

    fn raise(&mut self, id: ThreadId, failure: Failure) -> Taken {
        if let Some(thread) = self.state.thread(id) {
            let wait = thread.wait.clone();
            self.decide(&failure.element, Decided::ErrorRaised { error: failure.error.clone(), thread: id });
            if let Some(Wait::Activity(activity)) = wait {
                self.cancel_activity(&activity, CancelReason::Error);
            }
        }
        while let Some(frame) = self.thread_mut(id).and_then(|thread| thread.stack.pop()) {
            match frame {
                Frame::Try { step, attempt, phase: TryPhase::Do }
                    if self.handle_error(Place { thread: id, step }, attempt, &failure.error)? =>
                {
                    return Ok(());
                }
                // The mark stays even if an outer `try` then catches the error.
                Frame::Compensation { .. } => {
                    let Failure { error, element } = failure.clone();
                    self.state.attention =
                        Some(Attention { reason: AttentionReason::CompensationFailed, element, error });
                }
                _ => {}
            }
        }
        match self.remove_thread(id).and_then(|thread| thread.parent) {
            Some(parent) => {
                self.end_fork(parent, CancelReason::BranchFailed);
                self.raise(parent, failure)
            }
            None => {
                self.fail(failure);
                Ok(())
            }
        }
    }

    /// Tells whether the `try` at `place`, whose frame has been popped, takes the error.
    fn handle_error(&mut self, place: Place, attempt: u32, error: &ProcessError) -> Taken<bool> {
        let step = self.step_at(place);
        let StepKind::Try(declared) = &step.kind else { return Ok(false) };
        let retries = |retry: &&Retry| {
            i64::from(attempt) < retry.limit
                && (retry.on.is_empty() || retry.on.iter().any(|on| on.value == error.type_))
        };
        if let Some(retry) = declared.retry.as_ref().filter(retries) {
            self.retry(place, retry, attempt + 1, error)?;
            return Ok(true);
        }
        let catches = |Catch { errors, .. }: &Catch| {
            errors.type_.as_ref().is_none_or(|type_| *type_ == error.type_)
                && (errors.status.is_none() || errors.status == error.status)
        };
        let Some(clause) = declared.catch.iter().position(catches) else { return Ok(false) };
        let name = declared.catch[clause].as_.as_ref();
        let binding = name.map(|name| Binding { name: name.value.clone(), value: Arc::new(error.variable()) });
        self.push(place.thread, Frame::Try { step: place.step, attempt, phase: TryPhase::Catch });
        self.enter(place, Part::Catch(clause), binding);
        self.decide(&step.id.value, Decided::ErrorCaught { clause, error: error.clone() });
        Ok(true)
    }

    fn retry(&mut self, place: Place, retry: &Retry, attempt: u32, error: &ProcessError) -> Taken {
        let element = &self.step_at(place).id.value;
        let seconds = retry_delay(retry, attempt);
        let delay = Name::from(format!("PT{seconds}S"));
        self.attempt(place, attempt);
        self.decide(element, Decided::RetryScheduled { attempt, delay: delay.clone(), error: error.clone() });
        if seconds > 0 {
            let (_, holder) = self.open_activity(place, Awaited::Retry, Chain::new());
            let set = caught(self.set_timer(&holder, Purpose::Retry, Recipe::Plain(Rule::Duration(delay))));
            set.and_then(|set| set.map_err(|error| Refusal::uncomputable("the pause before a retry", error)))
                .map_err(|refusal| refusal.within(element, retry.node))?;
        }
        Ok(())
    }

    /// Starts the block of a `try`; `attempt` is 0 the first time.
    pub(super) fn attempt(&mut self, place: Place, attempt: u32) {
        self.push(place.thread, Frame::Try { step: place.step, attempt, phase: TryPhase::Do });
        self.enter(place, Part::Try, None);
    }
}

/// In seconds. A duration with years or months counts as absent.
fn retry_delay(retry: &Retry, attempt: u32) -> i64 {
    let seconds = |period: &Option<Period>| Some(period.as_ref()?.length?.num_seconds());
    let factor = match retry.backoff {
        Backoff::Constant => 1,
        Backoff::Exponential => 2i64.saturating_pow(attempt - 1),
    };
    seconds(&retry.delay).unwrap_or(0).saturating_mul(factor).min(seconds(&retry.max_delay).unwrap_or(i64::MAX))
}
