//! `compensate`, and the same work after a cancel.

use super::*;
use crate::shape::At;

impl Run<'_> {
    /// Makes `thread` undo the finished steps with these ids, or all of them: latest first, whatever the order of the
    /// ids. They are marked beforehand, so after an error the rest are never undone.
    pub(in crate::engine::run) fn compensate(
        &mut self,
        thread: ThreadId,
        element: Option<&Name>,
        ids: Option<&[At<Name>]>,
    ) {
        let outline = &self.program.outline;
        let id_of = |done: &Done| &outline[done.step].step.id.value;
        let mut chosen = Vec::new();
        for done in self.state.done.iter_mut().filter(|done| !done.compensated) {
            if ids.is_none_or(|ids| ids.iter().any(|id| id.value == *id_of(done))) {
                done.compensated = true;
                chosen.push(done.clone());
            }
        }
        let compensation = Compensation {
            scope: ids.map_or("all".into(), |ids| ids.iter().map(At::as_str).collect::<Vec<_>>().join(",").into()),
            steps: chosen.iter().rev().map(|done| id_of(done).clone()).collect(),
        };
        self.push(thread, Frame::Compensation { element: element.cloned(), compensation: compensation.clone() });
        for Done { step, result, .. } in chosen {
            let binding = Binding { name: "compensated".into(), value: result };
            self.enter(Place { thread, step }, Part::OnCompensate, Some(binding));
        }
        self.decide(element, Decided::CompensationStarted(compensation));
    }
}
