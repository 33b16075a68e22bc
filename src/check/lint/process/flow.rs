//! Questions about the order of steps, each answered in constant time.
//!
//! The outline numbers a step before those that it holds, so a step with all below it, or a block, is a range of ids.

use std::ops::Range;

use super::sites::has_result;
use crate::model::process::StepKind;
use crate::program::{BlockId, Outline, Owner, StepId};

pub struct Flow {
    /// For each step, the id after the last step below it.
    after: Vec<usize>,
    /// `complete` and `raise`.
    pub ends: Tally,
    pub waits: Tally,
    pub listens: Tally,
}

/// For each id, how many steps of some sort come before it.
pub struct Tally(Vec<u32>);

impl Tally {
    fn of(outline: &Outline, counts: fn(&StepKind) -> bool) -> Self {
        let running = outline.steps.iter().scan(0, |sum, place| {
            *sum += u32::from(counts(&place.step.kind));
            Some(*sum)
        });
        Self(std::iter::once(0).chain(running).collect())
    }

    pub fn any_in(&self, steps: Range<usize>) -> bool {
        self.0[steps.end] > self.0[steps.start]
    }
}

impl Flow {
    pub fn of(outline: &Outline) -> Self {
        let mut after: Vec<_> = (1..=outline.steps.len()).collect();
        for (id, place) in outline.steps.iter().enumerate().rev() {
            if let Owner::Step(holder, _) = outline[place.parent].owner {
                after[holder.0] = after[holder.0].max(after[id]);
            }
        }
        Self {
            after,
            ends: Tally::of(outline, |kind| matches!(kind, StepKind::Complete(_) | StepKind::Raise(_))),
            waits: Tally::of(outline, |kind| has_result(kind) && !matches!(kind, StepKind::Decide(_))),
            listens: Tally::of(outline, |kind| matches!(kind, StepKind::Listen(_))),
        }
    }

    pub fn of_step(&self, step: StepId) -> Range<usize> {
        step.0..self.after[step.0]
    }

    pub fn of_block(&self, outline: &Outline, block: BlockId) -> Range<usize> {
        let steps = &outline[block].steps;
        steps.first().zip(steps.last()).map_or(0..0, |(first, last)| first.0..self.after[last.0])
    }
}

/// A step, then each step that holds it.
pub fn lineage(outline: &Outline, step: StepId) -> impl Iterator<Item = StepId> {
    let holders = outline.enclosing(step).filter_map(|owner| match owner {
        Owner::Step(holder, _) => Some(holder),
        _ => None,
    });
    std::iter::once(step).chain(holders)
}
