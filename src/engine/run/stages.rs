//! The case pass: entering and leaving stages, and watching milestones.

use super::*;
use crate::model::common::Cel;

/// Whether anything changed, or the error that fails the instance.
type Visit = Result<bool, Failure>;

impl Run<'_> {
    /// Stages stand still during a suspension and a cancel.
    pub(super) fn stages_advance(&self) -> bool {
        self.state.status == Status::Running && self.state.closing.is_none()
    }

    /// Visits each stage once, and tells whether anything changed. Later stages see what happened to earlier ones.
    pub(super) fn case_pass(&mut self) -> Taken<bool> {
        let mut changed = false;
        for stage in 0..self.state.stages.len() {
            if !self.stages_advance() {
                break;
            }
            let visit = match self.state.stages[stage].status {
                StageStatus::Active => self.visit_active(stage),
                _ => self.visit_inactive(stage)?,
            };
            match visit {
                Ok(moved) => changed |= moved,
                Err(failure) => self.fail(failure),
            }
        }
        Ok(changed)
    }

    fn guard(&self, guard: &Cel, element: &Name) -> Visit {
        self.holds(guard, None).map_err(|error| Failure::of(element, error))
    }

    fn visit_active(&mut self, index: usize) -> Visit {
        let (stage, scope) = (&self.program.spec.stages[index], Scope::Stage(index));
        let flipped = self.watch_milestones(index)?;
        let (leaves, cause) = match &stage.exit {
            Some(exit) => (self.guard(exit, &stage.id)?, ExitCause::Exit),
            None => (self.state.threads.iter().all(|thread| thread.scope != scope), ExitCause::WorkDone),
        };
        if leaves {
            self.end_threads(CancelReason::StageExited, |thread| thread.scope == scope && thread.parent.is_none());
            self.cancel_timers(|timer| timer.scope == scope);
            self.close_stage(index, cause);
        }
        Ok(flipped || leaves)
    }

    fn watch_milestones(&mut self, stage: usize) -> Visit {
        let declared = &self.program.spec.stages[stage];
        let before = self.flipped.len();
        for (index, milestone) in declared.milestones.iter().enumerate() {
            if self.flipped.contains(&(stage, index)) {
                continue;
            }
            let reached = self.guard(&milestone.when, &milestone.id)?;
            if reached == self.state.is_reached(stage, index) {
                continue;
            }
            self.flipped.push((stage, index));
            self.state.milestones.insert((stage, index), reached);
            self.variables.milestone.take();
            let (id, stage, when) = (&milestone.id.value, declared.id.value.clone(), milestone.when.text.clone());
            if reached {
                self.decide(id, Decided::MilestoneReached { stage: stage.clone(), when });
                self.emit(Emitted::MilestoneReached { milestone: id.clone(), stage });
            } else {
                self.decide(id, Decided::MilestoneLost { stage: stage.clone(), when });
                self.emit(Emitted::MilestoneLost { milestone: id.clone(), stage });
            }
        }
        Ok(self.flipped.len() > before)
    }

    pub(super) fn close_stage(&mut self, index: usize, cause: ExitCause) {
        let stage = &self.program.spec.stages[index];
        let closed_seq = Some(self.state.seq);
        self.set_stage(index, StageState { status: StageStatus::Completed, closed_seq, ..self.state.stages[index] });
        let exit = stage.exit.as_ref().filter(|_| cause == ExitCause::Exit).map(|exit| exit.text.clone());
        self.decide(&stage.id.value, Decided::StageExited { cause, exit });
        self.emit(Emitted::StageExited { stage: stage.id.value.clone() });
    }

    fn visit_inactive(&mut self, index: usize) -> Taken<Visit> {
        let (stage, stored) = (&self.program.spec.stages[index], self.state.stages[index]);
        // A repeatable stage opens again on any later input while its guard holds, even on one that was ignored.
        let repeats = stage.repeatable && stage.entry.is_some() && stored.closed_seq < Some(self.state.seq);
        if stored.status == StageStatus::Completed && !repeats {
            return Ok(Ok(false));
        }
        let opens = stage.entry.as_ref().map_or(Ok(true), |entry| self.guard(entry, &stage.id));
        if opens != Ok(true) {
            return Ok(opens);
        }
        let run = stored.runs + 1;
        self.set_stage(
            index,
            StageState { status: StageStatus::Active, entered_at: Some(self.now), runs: run, ..stored },
        );
        let entry = stage.entry.as_ref().map(|entry| entry.text.clone());
        self.decide(&stage.id.value, Decided::StageEntered { entry, run });
        self.emit(Emitted::StageEntered { stage: stage.id.value.clone() });
        if let Err((timer, error)) = self.set_boundary_timers(Some(index))? {
            return Ok(Err(Failure::of(&timer, error)));
        }
        self.spawn(Scope::Stage(index), self.program.outline.stages[index]);
        Ok(Ok(true))
    }

    fn set_stage(&mut self, index: usize, stage: StageState) {
        self.state.stages[index] = stage;
        self.variables.stage.take();
    }
}
