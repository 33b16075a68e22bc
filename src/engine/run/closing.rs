//! The three ways in which an instance closes.

use super::*;

impl Run<'_> {
    /// `element` is the `complete` step, if there was one.
    pub(super) fn complete(&mut self, element: Option<&Name>, outcome: Name) {
        self.flush();
        self.terminate(CancelReason::Completed, ExitCause::Completed);
        self.state.outcome = Some(outcome.clone());
        self.decide(element, Decided::Completed { outcome: outcome.clone() });
        let memory = self.project_for_event();
        self.close(Status::Completed, Emitted::Completed { outcome, memory });
        self.begin_retrospective();
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        if self.state.is_closed() {
            return;
        }
        self.terminate(CancelReason::Failed, ExitCause::Failed);
        self.state.error = Some(failure.clone());
        let Failure { error, element } = failure;
        let attention = self.state.attention.clone().map(Box::new);
        self.decide(&element, Decided::Failed { error: error.clone(), attention });
        self.close(Status::Failed, Emitted::Failed { error, element });
    }

    /// With steps to undo, the instance keeps its status until they are undone.
    pub(super) fn cancel(&mut self, reason: &Name, compensate: bool) {
        let actor = self.input.actor_id.clone();
        self.decide(None, Decided::CancelRequested { reason: reason.clone(), actor, compensate });
        self.terminate(CancelReason::Cancelled, ExitCause::Cancelled);
        let compensated = compensate && self.state.done.iter().any(|done| !done.compensated);
        self.state.closing = Some(Closing { reason: reason.clone(), compensated });
        if compensated {
            let thread = self.spawn_with(Scope::Closing, Vec::new());
            self.compensate(thread, None, None);
        } else {
            self.finish_cancel();
        }
    }

    /// Like the platform, this leaves alone the work that events started during the compensation.
    pub(super) fn finish_cancel(&mut self) {
        self.end_stops();
        let Closing { reason, compensated } = self.state.closing.clone().unwrap_or_default();
        self.decide(None, Decided::Cancelled { reason: reason.clone(), compensated });
        self.close(Status::Cancelled, Emitted::Cancelled { reason, compensated });
    }

    fn close(&mut self, status: Status, event: Emitted) {
        self.state.status = status;
        self.state.closed_at = Some(self.now);
        self.emit(event);
        let error = self.state.error.as_ref().map(|failure| failure.error.clone());
        self.intents.push(Intent::Complete { status, outcome: self.state.outcome.clone(), error });
    }

    /// Ends all work, and closes the active stages in the order declared.
    fn terminate(&mut self, reason: CancelReason, cause: ExitCause) {
        self.end_threads(reason, |thread| thread.parent.is_none());
        while let Some(activity) = self.state.activities.iter().find(|activity| activity.place.is_some()) {
            self.cancel_activity(&activity.id.clone(), reason);
        }
        self.cancel_timers(|_| true);
        for stage in 0..self.state.stages.len() {
            if self.state.stages[stage].status == StageStatus::Active {
                self.close_stage(stage, cause);
            }
        }
    }
}
