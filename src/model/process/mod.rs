//! `kind: Process`: the case, its stages, and what starts and reaches it.

mod memory;
mod step;
mod table;
mod timing;

pub use memory::*;
pub use step::*;
pub use table::*;
pub use timing::*;

use std::sync::Arc;

use super::common::*;
use crate::shape::*;
use crate::yaml::NodeId;

const TIMERS: Shape = list(&BoundaryTimer::SHAPE, 0, 20);
const GOVERNED_BY: Shape = list(&Regulation::SHAPE, 0, 20);
const CHAIN: Shape = list(&Assignee::SHAPE, 1, 10);
const DATA_WRITES: Shape = cel_map(&FIELD_PATH.field(FieldOf::Data));

record! {
    /// How an organisation takes one kind of case to its outcome.
    pub struct Process {
        /// A published version never changes: raise this number with every edit.
        required version: At<i64> = at_least(1),
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// What the process is for.
        optional description: Option<Name> = text(0, 4000),
        /// The workspace of its instances and tasks, as an installation variable.
        optional workspace_id: NodeId = VARIABLE,
        /// The agent in whose name instances create tasks and call skills. The platform requires it.
        optional identity: Option<Identity>,
        /// Who answers for the process and hears of missed deadlines.
        optional owner: Vec<Assignee> = CHAIN,
        /// The calendar of working-time deadlines, and of `cal.*` calls that name none.
        optional calendar: Option<At<Name>> = CALENDAR_KEY,
        /// The deadline of the whole case, counted from its start.
        optional due: Option<Due>,
        /// The JSON Schema of an instance's data, or `{$ref: <file>}`. It types `data` in expressions.
        required data: Data = SCHEMA,
        /// The event that opens a case.
        required start: Start,
        /// The further events that reach a running case. `listen` and `onEvent` hear only these.
        optional correlate: Vec<Correlation> = list(&Correlation::SHAPE, 0, 20),
        /// The stages. Those without `entry` all open at the start.
        required stages: Vec<Stage> = list(&Stage::SHAPE, 1, 50),
        /// Reactions that run in any stage, also while the case is suspended.
        optional on_event: Vec<Reaction> = list(&Reaction::SHAPE, 0, 20),
        /// Timers that count from the start of the case.
        optional timers: Vec<BoundaryTimer> = TIMERS,
        /// The decision tables that `decide` steps use.
        optional decisions: Vec<DecisionTable> = list(&DecisionTable::SHAPE, 0, 50),
        /// The regulations that the process follows.
        optional governed_by: Vec<Regulation> = GOVERNED_BY,
        /// What the knowledge base learns about each case.
        optional memory: Option<Projection>,
        /// Draws lessons from a completed case.
        optional retrospective: Option<Retrospective>,
        /// What happens to the open cases of earlier versions.
        optional migrations: Vec<Migration> = list(&Migration::SHAPE, 0, 50),
    }

    /// The agent in whose name an object acts.
    pub struct Identity {
        /// The key of an Agent.
        required agent: At<Name> = AGENT_KEY,
    }

    /// How a case begins.
    pub struct Start {
        /// The event that opens a case.
        required on: Trigger,
        /// Computes the case's key from `event`. One key has one instance.
        required key: Cel,
        /// The first data: a path in `data` to an expression.
        optional set: CelMap = DATA_WRITES,
    }

    /// Routes an event to the case with a matching key.
    pub struct Correlation {
        /// The event to route.
        required on: Trigger,
        /// Computes from `event` the key of the case that it belongs to.
        required key: Cel,
        /// Data to write when it arrives.
        optional set: CelMap = DATA_WRITES,
        /// Steps to run when it arrives.
        optional do_: Block = BLOCK,
    }

    /// Steps that answer an event, whatever stage the case is in.
    pub struct Reaction {
        /// The event to answer. A `correlate` entry must route it to the case.
        required on: Trigger,
        /// The steps to run.
        required do_: Block = BLOCK,
    }

    /// Selects events.
    pub struct Trigger {
        /// Only events from this source.
        optional source: Option<Name> = text(0, 200),
        /// A further condition on `event`.
        optional where_: Option<Cel>,
    } + one_of signal: Signal

    /// A phase of the case, with its own steps, milestones and timers.
    pub struct Stage {
        /// Unique among all elements of the process, and stable across versions.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Stage),
        /// The name that people see.
        optional display_name: Option<Name> = DISPLAY_NAME,
        /// The guard that opens the stage. Without it the stage opens at the start.
        optional entry: Option<Cel>,
        /// The guard that closes the stage and cancels its open work. Without it the stage closes when its work is done.
        optional exit: Option<Cel>,
        /// Opens again on a later input if `entry` still holds.
        optional repeatable: bool,
        /// The regulations that the stage follows.
        optional governed_by: Vec<Regulation> = GOVERNED_BY,
        /// The steps, run in order.
        required steps: Block = BLOCK,
        /// Steps that run only when a person starts them.
        optional discretionary: Block = list(&Step::SHAPE, 0, 20),
        /// Conditions that are watched while the stage is open.
        optional milestones: Vec<Milestone> = list(&Milestone::SHAPE, 0, 20),
        /// Timers that count from the opening of the stage and end with it.
        optional timers: Vec<BoundaryTimer> = TIMERS,
    }

    /// A named condition that other guards read as `milestone.<id>`.
    pub struct Milestone {
        /// Unique among all elements of the process.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Milestone),
        /// The milestone is reached while this holds.
        required when: Cel,
    }

    /// A timer of a stage or of the whole case.
    pub struct BoundaryTimer {
        /// Unique among all elements of the process.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Timer),
        /// When it fires.
        required at: Moment,
        /// Ends the work of its stage, or of the whole case, before its steps run.
        optional interrupting: bool,
        /// The steps to run when it fires.
        required do_: Block = BLOCK,
    }

    /// A document of the knowledge base that an element follows.
    pub struct Regulation {
        /// The key of the document.
        required document: At<Name> = text(1, 300),
        /// The part of it that applies.
        optional section: Option<Name> = text(0, 200),
    }

    /// The fate of the open cases of one earlier version.
    pub struct Migration {
        /// The version that they run on.
        required from: At<i64> = at_least(1),
        /// The version that this migration leads to.
        required to: At<i64> = at_least(2),
        /// `pin` leaves them on their version; `migrate` moves them.
        required policy: MigrationPolicy,
        /// Renamed elements: the old id to the new one.
        optional map: Entries<At<Name>> = map(&ELEMENT_ID, &ELEMENT_ID.means(Meaning::MigratedElement)),
    }
}

choice! {
    /// The source of an event.
    pub enum Signal {
        /// The kind of an observation: a fact that an outside system reports.
        Observation(At<Name>) = EVENT_NAME.means(Meaning::Observation),
        /// The type of one of the platform's own events, such as `task.completed`.
        Event(At<Name>) = EVENT_NAME.means(Meaning::Event),
    }

    /// One candidate for a piece of work.
    pub enum Assignee {
        /// Anyone who holds this role.
        Role(At<Name>) = ROLE_KEY,
        /// One person, by id.
        Principal(At<Name>) = VARIABLE_OR_UUID,
        /// The key of an Agent.
        Agent(At<Name>) = AGENT_KEY,
        /// Computes a principal's id, `role:<slug>` or `agent:<key>`.
        Expr(Cel),
    }
}

words! {
    pub enum MigrationPolicy { Pin = "pin", Migrate = "migrate" }
}

/// Steps that run in order.
pub type Block = Vec<Arc<Step>>;

const BLOCK: Shape = list(&Step::SHAPE, 1, 100);
