//! The process engine: a pure function from a program, a state and an input to the next state and a journal record.
//!
//! It does what the platform does, down to the order of decisions and the ids. It has no clock and does no I/O: a host
//! carries out the intents, and turns what happens into later inputs.

mod error;
mod journal;
mod named;
mod routing;
mod run;
mod state;
mod step_events;
#[cfg(test)]
mod tests;

pub use error::{Failure, Origin, ProcessError, Refusal, RefusalKind};
pub use journal::*;
pub use routing::{Miss, routed_key, routes_to, start_key};
pub use state::*;
pub use step_events::{Handles, Passage, StepEvent, StepOutcome, step_events};

use crate::calendar::Calendars;
use crate::json::Json;
use crate::program::Program;
use crate::shape::Name;

/// The platform lets a loop double its data until the machine gives out. We stop when one input, or one scenario, has
/// computed and copied about so many bytes.
pub const MAX_WORK: usize = 256 << 20;

/// What arrives with every input.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub calendars: &'a Calendars,
    /// The package's effective settings; null or `{}` without any.
    pub settings: &'a Json,
    pub revision: Revision,
}

/// A version of a process runs under the revision of the engine that it was published with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Revision {
    /// Keeps no deadlines: a `due` only dates a task and its escalations.
    First,
    /// What every newly published version gets.
    #[default]
    Second,
}

/// Takes one input. `state` is `None` for the `start` that creates an instance.
pub fn step(
    program: &Program,
    state: Option<&State>,
    input: &Input,
    context: &Context,
) -> Result<(State, Record), Refusal> {
    step_as((&program.key, *program.spec.version), program, state.cloned().as_mut(), input, context)
}

/// Like [`step`] for a host that is done with the old state: unless the input is refused, its data moves to the new
/// one, which saves a copy. An instance starts under the given key and version, which its events quote.
pub fn step_as(
    definition: (&Name, i64),
    program: &Program,
    state: Option<&mut State>,
    input: &Input,
    context: &Context,
) -> Result<(State, Record), Refusal> {
    let recorded = input.recorded();
    let (state, decisions, intents, work) = run::take(definition, program, state, &recorded, &input.body, context)?;
    let record = Record { seq: state.seq, input: recorded, decisions, intents, work };
    Ok((state, record))
}
