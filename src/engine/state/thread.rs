//! A running block.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::engine::named::tokens;
use crate::engine::{Compensation, Event, Id};
use crate::json::Json;
use crate::model::process::ForkMode;
use crate::program::{BlockId, StepId};
use crate::shape::Name;

/// A thread's creation number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId(pub u32);

impl Serialize for ThreadId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("t{}", self.0))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    pub id: ThreadId,
    pub scope: Scope,
    /// The thread that forked it.
    pub parent: Option<ThreadId>,
    /// The top is last.
    pub stack: Vec<Frame>,
    pub wait: Option<Wait>,
    /// The event that it was spawned under, or that it last listened for.
    pub event: Option<Arc<Event>>,
    /// What expressions see as `step`.
    pub step: Option<Arc<Json>>,
    /// The task that last completed one of its steps.
    pub task: Option<Arc<Json>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The steps, discretionary steps and timer blocks of the stage with this index.
    Stage(usize),
    /// The blocks of `correlate`, `onEvent` and the process's timers.
    Process,
    /// The compensation that follows a cancel.
    Closing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Activity(Id),
    Fork,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    /// `index` is that of the next step.
    Sequence { block: BlockId, index: usize, binding: Option<Binding> },
    /// `attempt` counts the retries made.
    Try { step: StepId, attempt: u32, phase: TryPhase },
    /// `branches` pairs the id of each with its thread.
    Fork { step: StepId, mode: ForkMode, branches: Vec<(Name, ThreadId)>, finished: Vec<Name> },
    /// A cancel compensates with no element.
    Compensation { element: Option<Name>, compensation: Compensation },
}

impl Frame {
    pub(in crate::engine) fn start_of(block: BlockId, binding: Option<Binding>) -> Self {
        Self::Sequence { block, index: 0, binding }
    }
}

tokens! {
    pub enum TryPhase { Do, Catch }
}

/// A variable that a block adds: a caught error, or `compensated`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: Name,
    pub value: Arc<Json>,
}

impl Thread {
    pub(in crate::engine) fn binding(&self, name: &str) -> Option<&Json> {
        self.stack.iter().rev().find_map(|frame| match frame {
            Frame::Sequence { binding: Some(binding), .. } if *binding.name == *name => Some(&*binding.value),
            _ => None,
        })
    }
}
