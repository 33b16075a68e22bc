//! What a scenario did, step by step, and the explanation of the steps that went wrong.
//!
//! A step that goes well leaves a few numbers. All wording waits for a failure, a warning or a trace.

mod advice;
mod standing;
mod stray;
pub mod words;

use std::collections::HashSet;

pub use stray::Stray;
use words::Zone;

use super::mocks::Mocked;
use super::world::World;
use super::{Stop, Verdict};
use crate::finding::Related;
use crate::yaml::NodeId;

#[derive(Debug, Default)]
pub struct Story {
    /// That of the tested process's calendar.
    pub zone: Zone,
    /// The set-up, then each step that was played.
    pub beats: Vec<Beat>,
    /// The answers of mocks that some call took. `None` unless the scenario ran to its end.
    pub answers: Option<HashSet<NodeId>>,
}

/// The end of one step of a scenario. The counts are totals since its beginning.
#[derive(Debug)]
pub struct Beat {
    pub node: NodeId,
    pub clock: crate::time::Instant,
    /// For a task type or a rule, the lines of its world's log.
    pub inputs: usize,
    pub failures: usize,
    /// What work rules decided about its observation.
    pub rule_decisions: Vec<crate::json::Json>,
    /// Set if it sent an event that started nothing and reached no instance.
    pub stray: Option<Stray>,
    /// Where things stand, if the step went wrong.
    pub notes: Vec<Note>,
}

/// One thing that explains a failure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub headline: String,
    pub details: Vec<String>,
    pub places: Vec<Related>,
}

impl Story {
    /// The position of the beat during which the input with this number was taken.
    pub fn beat_of(&self, input: usize) -> usize {
        self.beats.partition_point(|beat| beat.inputs < input)
    }
}

impl Verdict {
    /// Ends the step with this index, written at `node`, and says whether the scenario goes on.
    pub(super) fn end_step(
        &mut self,
        step: usize,
        node: NodeId,
        played: Result<(), Stop>,
        world: &World,
        mocks: &Mocked,
    ) -> bool {
        let goes_on = played.map_err(|stop| self.stop(step, node, stop)).is_ok();
        let beats = &self.story.beats;
        let known_failures = beats.last().map_or(0, |beat| beat.failures);
        let known_decisions = beats.iter().map(|beat| beat.rule_decisions.len()).sum();
        let known_strays = beats.iter().filter(|beat| beat.stray.is_some()).count();
        let last_inputs = world.instances.iter().filter_map(|instance| instance.journal.last());
        let mut beat = Beat {
            node,
            clock: world.clock,
            inputs: last_inputs.map(|taken| taken.number).max().unwrap_or(0),
            failures: self.failures.len(),
            rule_decisions: world.rule_decisions[known_decisions..].to_vec(),
            stray: world.strays.get(known_strays).map(|event| Stray::of(event, world)),
            notes: Vec::new(),
        };
        self.story.zone = Zone::of(world);
        if beat.failures > known_failures {
            let document = &self.scenario.source.document;
            for failure in &mut self.failures[known_failures..] {
                advice::advise(failure, document.node(node), world);
            }
            beat.notes = [self.causes(world), standing::notes(world, mocks)].concat();
        }
        self.story.beats.push(beat);
        goes_on
    }

    /// Ends the step written at `node` of a task type's or a rule's scenario.
    pub(super) fn end_work_step(&mut self, node: NodeId, world: &crate::work::World) {
        let (clock, inputs, failures) = (world.clock, world.log.len(), self.failures.len());
        let (rule_decisions, stray, notes) = Default::default();
        self.story.beats.push(Beat { node, clock, inputs, failures, rule_decisions, stray, notes });
    }

    /// The events that got lost and the errors that were raised, less those that an earlier step has told of.
    fn causes(&self, world: &World) -> Vec<Note> {
        let (beats, document) = (&self.story.beats, &self.scenario.source.document);
        let unheard = beats.iter().filter(|beat| beat.rule_decisions.is_empty());
        let strays = unheard.filter_map(|beat| Some(beat.stray.as_ref()?.note(document.node(beat.node))));
        let mut notes: Vec<_> = strays.chain(standing::errors(world)).collect();
        notes.retain(|note| !beats.iter().any(|beat| beat.notes.contains(note)));
        notes
    }
}
