//! `fork`: a thread for each branch.

use super::*;
use crate::model::process::{Fork, ForkMode};

impl Run<'_> {
    /// A branch inherits its parent's event, but not `step`, `task` or bindings, and hands nothing back.
    pub(super) fn fork(&mut self, place: Place, fork: &Fork) {
        let declared = &self.program.outline[place.step];
        let Some(parent) = self.thread_mut(place.thread) else { return };
        parent.wait = Some(Wait::Fork);
        let (scope, event) = (parent.scope, parent.event.clone());
        let mut branches = Vec::new();
        for (index, branch) in fork.branches.iter().enumerate() {
            let Some(block) = declared.block(Part::Branch(index)) else { continue };
            let id = self.spawn(scope, block);
            if let Some(child) = self.thread_mut(id) {
                child.parent = Some(place.thread);
                child.event = event.clone().or(child.event.take());
            }
            branches.push((branch.id.value.clone(), id));
        }
        let ids = branches.iter().map(|(id, _)| id.clone()).collect();
        self.push(place.thread, Frame::Fork { step: place.step, mode: fork.mode, branches, finished: Vec::new() });
        self.decide(&declared.step.id.value, Decided::ForkStarted { mode: fork.mode, branches: ids });
    }

    pub(in crate::engine::run) fn finish_branch(&mut self, parent: ThreadId, child: ThreadId) {
        let top = self.thread_mut(parent).and_then(|parent| parent.stack.last_mut());
        let Some(Frame::Fork { step, mode, branches, finished }) = top else { return };
        finished.extend(branches.iter().find(|(_, thread)| *thread == child).map(|(id, _)| id.clone()));
        if *mode == ForkMode::Compete || finished.len() == branches.len() {
            let place = Place { thread: parent, step: *step };
            let completed = Decided::ForkCompleted { mode: *mode, finished: std::mem::take(finished) };
            self.end_fork(parent, CancelReason::BranchLost);
            self.decide(&self.step_at(place).id.value, completed);
            self.note_done(place, None);
        }
    }

    /// Ends the branches that are still running, and wakes their parent.
    pub(in crate::engine::run) fn end_fork(&mut self, parent: ThreadId, reason: CancelReason) {
        self.end_threads(reason, |thread| thread.parent == Some(parent));
        if let Some(parent) = self.thread_mut(parent) {
            parent.stack.pop();
            parent.wait = None;
        }
    }
}
