//! Spawning, running and ending threads.

use super::*;
use crate::program::{BlockId, Part};

/// No `try` can catch running into this limit, which counts the turns of all threads during one input.
const ACTION_LIMIT: u32 = 10_000;

impl Run<'_> {
    /// The thread runs only in the next pass.
    pub(super) fn spawn(&mut self, scope: Scope, block: BlockId) -> ThreadId {
        self.spawn_with(scope, vec![Frame::start_of(block, None)])
    }

    pub(super) fn spawn_with(&mut self, scope: Scope, stack: Vec<Frame>) -> ThreadId {
        let (id, event) = (ThreadId(next(&mut self.state.counters.thread)), self.input.body.event().cloned());
        self.state.threads.push(Thread { id, scope, parent: None, stack, wait: None, event, step: None, task: None });
        id
    }

    pub(super) fn thread_mut(&mut self, id: ThreadId) -> Option<&mut Thread> {
        self.state.threads.iter_mut().find(|thread| thread.id == id)
    }

    pub(super) fn remove_thread(&mut self, id: ThreadId) -> Option<Thread> {
        let position = self.state.threads.iter().position(|thread| thread.id == id)?;
        Some(self.state.threads.remove(position))
    }

    pub(super) fn push(&mut self, thread: ThreadId, frame: Frame) {
        if let Some(thread) = self.thread_mut(thread) {
            thread.stack.push(frame);
        }
    }

    /// Makes the thread go on with one of the step's blocks, if that has any steps.
    pub(super) fn enter(&mut self, place: Place, part: Part, binding: Option<Binding>) {
        let outline = &self.program.outline;
        if let Some(block) = outline[place.step].block(part).filter(|&block| !outline[block].steps.is_empty()) {
            self.push(place.thread, Frame::start_of(block, binding));
        }
    }

    /// Its children end with it, and its open frames vanish without a record.
    pub(super) fn end_thread(&mut self, id: ThreadId, reason: CancelReason) {
        let Some(thread) = self.remove_thread(id) else { return };
        self.end_threads(reason, |child| child.parent == Some(id));
        if let Some(Wait::Activity(activity)) = thread.wait {
            self.cancel_activity(&activity, reason);
        }
    }

    pub(super) fn end_threads(&mut self, reason: CancelReason, chosen: impl Fn(&Thread) -> bool) {
        while let Some(thread) = self.state.threads.iter().find(|thread| chosen(thread)) {
            self.end_thread(thread.id, reason);
        }
    }

    /// Gives each thread one run, in the order of creation, and tells whether any could use it. A thread that is
    /// spawned meanwhile, or woken after its turn, waits for the next pass.
    pub(super) fn run_threads(&mut self) -> Taken<bool> {
        let (before, newest) = (self.actions, ThreadId(self.state.counters.thread));
        let mut last = ThreadId(0);
        while let Some(id) = self.state.threads.iter().map(|thread| thread.id).find(|&id| last < id && id <= newest) {
            last = id;
            while self.can_run(id) {
                if next(&mut self.actions) > ACTION_LIMIT {
                    let detail = format!("one input took more than {ACTION_LIMIT} actions");
                    self.fail(Failure {
                        error: ProcessError::worded("step_limit_exceeded", 500, detail),
                        element: None,
                    });
                } else {
                    self.take_turn(id)?;
                }
            }
        }
        Ok(self.actions > before)
    }

    fn can_run(&self, id: ThreadId) -> bool {
        let state = &self.state;
        !state.is_closed()
            && state.thread(id).is_some_and(|thread| thread.wait.is_none() && !state.is_paused(thread.scope))
    }

    fn take_turn(&mut self, id: ThreadId) -> Taken {
        let outline = &self.program.outline;
        let Some(Thread { stack, .. }) = self.thread_mut(id) else { return Ok(()) };
        if let Some(Frame::Sequence { block, index, .. }) = stack.last_mut()
            && let Some(&step) = outline[*block].steps.get(*index)
        {
            *index += 1;
            let place = Place { thread: id, step };
            let flow = self.execute(place);
            return self.raise_if_failed(place, flow);
        }
        match stack.pop() {
            None => self.finish_thread(id),
            Some(Frame::Compensation { element, compensation }) => {
                self.decide(&element, Decided::Compensated(compensation.clone()));
                self.emit(Emitted::Compensated(compensation));
            }
            Some(Frame::Try { step, phase: TryPhase::Catch, .. }) => {
                self.decide(&outline[step].step.id.value, Decided::ErrorHandled);
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn finish_thread(&mut self, id: ThreadId) {
        let Some(thread) = self.remove_thread(id) else { return };
        if let Some(parent) = thread.parent {
            self.finish_branch(parent, id);
        }
        // The platform does this for a branch too, so a fork in a cancel's compensation is cut short.
        if thread.scope == Scope::Closing {
            self.finish_cancel();
        }
    }
}
