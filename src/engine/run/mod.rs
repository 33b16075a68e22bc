//! The taking of one input. Each file below adds one concern's methods to [`Run`].

mod activities;
mod closing;
mod data;
mod errors;
mod evaluate;
mod events;
mod inputs;
mod memory;
mod retrospective;
mod stages;
mod start;
mod steps;
mod suspension;
mod threads;
mod timers;
mod variables;

use std::cell::Cell;
use std::io::Write;

use uuid::Uuid;

use super::*;
use crate::json::Json;
use crate::shape::Name;
use crate::time::Instant;

const ID_NAMESPACE: Uuid = uuid::uuid!("5d0c7a8e-3f5b-5a4e-9c61-0e7c1f4b2a90");

/// What a decision or an intent is reckoned to take.
const RECORD_WEIGHT: usize = 512;

/// `input` is in stored form; `arrived` is its body as the host gave it.
pub(super) fn take(
    definition: (&Name, i64),
    program: &Program,
    mut state: Option<&mut State>,
    input: &Input,
    arrived: &Body,
    context: &Context,
) -> Taken<(State, Vec<Decision>, Vec<Intent>, usize)> {
    let mut run = Run {
        program,
        context,
        input,
        now: input.at,
        state: match &mut state {
            Some(state) => {
                let data = std::mem::replace(&mut state.data, State::no_data());
                State { seq: state.seq + 1, clock: input.at, data, ..state.clone() }
            }
            None => start::first_state(definition, program, input, context)?,
        },
        decisions: Vec::new(),
        intents: Vec::new(),
        index: 0,
        actions: 0,
        work: Cell::new(0),
        changes: data::Changes::default(),
        overwritten: Vec::new(),
        flipped: Vec::new(),
        variables: variables::Variables::default(),
    };
    let taken = if state.is_some() { run.dispatch(arrived) } else { run.begin() };
    let taken = taken.and_then(|()| run.settle());
    if let Err(refusal) = if run.is_spent() { Err(Refusal::overworked("one input")) } else { taken } {
        if let Some(state) = state {
            state.data = run.into_old_data();
        }
        return Err(refusal);
    }
    let work = run.work.get() + RECORD_WEIGHT * (run.decisions.len() + run.intents.len());
    Ok((run.state, run.decisions, run.intents, work))
}

struct Run<'a> {
    program: &'a Program,
    context: &'a Context<'a>,
    input: &'a Input,
    now: Instant,
    state: State,
    decisions: Vec<Decision>,
    intents: Vec<Intent>,
    /// How many ids this input has handed out.
    index: u32,
    /// How many turns its threads have taken.
    actions: u32,
    /// What it has computed and copied, towards [`MAX_WORK`].
    work: Cell<usize>,
    changes: data::Changes,
    /// What each write found at the root of its path, so that a refusal can undo it.
    overwritten: Vec<(String, Option<Json>)>,
    /// The milestones that it has changed; each changes at most once.
    flipped: Vec<(usize, usize)>,
    variables: variables::Variables,
}

/// Work that deals with its own errors, so that only a refusal stops it.
type Taken<T = ()> = Result<T, Refusal>;

/// Work that may also raise an error in the process.
type Flow<T = ()> = Result<T, Halt>;

enum Halt {
    Raised(ProcessError),
    Refused(Refusal),
}

impl From<ProcessError> for Halt {
    fn from(error: ProcessError) -> Self {
        Self::Raised(error)
    }
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Hands a raised error to the caller, and lets a refusal through.
fn caught<T>(flow: Flow<T>) -> Taken<Result<T, ProcessError>> {
    match flow {
        Ok(value) => Ok(Ok(value)),
        Err(Halt::Raised(error)) => Ok(Err(error)),
        Err(Halt::Refused(refusal)) => Err(refusal),
    }
}

/// Issues the next number of a counter.
fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}

impl Run<'_> {
    /// Runs threads and stages until nothing more can happen without another input.
    fn settle(&mut self) -> Taken {
        while !self.state.is_closed() {
            let ran = self.run_threads()?;
            if !(self.case_pass()? || ran) {
                break;
            }
        }
        // Even after a failure or a cancel, so `process.data_changed` can follow the `complete` intent.
        if !self.state.is_closed() {
            self.reschedule_for_data()?;
        }
        self.flush();
        let finished = self.state.stages.iter().all(|stage| stage.status == StageStatus::Completed);
        if self.stages_advance() && finished && self.state.threads.is_empty() {
            self.complete(None, "completed".into());
        }
        Ok(())
    }

    fn spend(&self, work: usize) {
        self.work.update(|spent| spent + work);
    }

    /// From here on every expression fails at once, which soon brings the input to its end and its refusal.
    fn is_spent(&self) -> bool {
        self.work.get() > MAX_WORK
    }

    fn decide<'n>(&mut self, element: impl Into<Option<&'n Name>>, kind: Decided) {
        self.decisions.push(Decision { kind, element: element.into().cloned() });
    }

    fn ignore<'n>(&mut self, element: impl Into<Option<&'n Name>>, why: Ignored) {
        self.decide(element, Decided::Ignored(why));
    }

    fn emit(&mut self, event: Emitted) {
        self.emit_to(None, event);
    }

    fn emit_to(&mut self, addressees: Option<Addressees>, event: Emitted) {
        let (instance, addressees) = (self.state.identity.clone(), addressees.map(Box::new));
        self.intents.push(Intent::EmitEvent(Emission { instance, event, addressees }));
    }

    /// Activities, timers and writes to memory share one count, which restarts with every input.
    fn next_index(&mut self) -> u32 {
        next(&mut self.index) - 1
    }

    fn next_id(&mut self) -> Id {
        let (index, mut name) = (self.next_index(), Vec::with_capacity(64));
        let _ = write!(name, "{}:{}:{index}", self.state.identity.instance_id, self.state.seq);
        Id::from(&*Uuid::new_v5(&ID_NAMESPACE, &name).hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }

    fn keeps_deadlines(&self) -> bool {
        self.context.revision != Revision::First
    }

    fn declared(&self, node: crate::yaml::NodeId) -> Declared {
        Declared { document: self.program.document.clone(), node }
    }

    fn external_ref(&self, element: &Name) -> ExternalRef {
        ExternalRef { instance_id: self.state.identity.instance_id.clone(), element: element.clone() }
    }
}
