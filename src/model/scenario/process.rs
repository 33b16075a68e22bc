//! The set-up and steps of a process scenario.

use super::*;

const STAGE: Shape = TEXT.means(Meaning::Element(&[Sort::Stage], &[]));
/// What can have a timer or a deadline.
const TIMED: Meaning = Meaning::Element(&[Sort::Step, Sort::Timer], &["process"]);

record! {
    /// The part of a scenario that is particular to processes.
    pub struct ProcessScenario {
        required process: At<Name> = Shape::Any,
        optional given: Given,
        optional steps: Vec<At<ScenarioStep>> = list(&ScenarioStep::SHAPE, 0, MANY),
    } + with { others: Some(&Shape::Any) }

    /// The world before the first step.
    pub struct Given {
        /// The time; `2026-01-05T09:00:00Z` by default. Only `advance` moves it.
        optional clock: Option<At<Name>> = DATE_TIME,
        /// Starts a case with this data, under the key `test` and without `start.set`.
        optional data: Option<Data> = DATA,
        /// Not supported by the platform's runner.
        optional stage: Option<At<Name>> = STAGE,
        /// Goes on with the instance that has this id, on a server or in the export given by `--instances`.
        optional from_instance: Option<At<Name>>,
        /// A calendar to use in place of the process's own.
        optional calendar: Option<At<Name>> = TEXT.names("Calendar"),
        /// The saved settings of the package.
        optional settings: Option<Data> = SETTINGS,
        /// A role to the people who hold it.
        optional principals: Entries<Vec<Name>> = PRINCIPALS,
    }

    /// An event from outside.
    pub struct Emit {
        /// The source of an observation.
        optional source: Option<Name>,
        /// Binds an observation to the newest task of this step, as `payload.taskId`.
        optional task: Option<At<Name>> = STEP,
        /// The instance whose `task` is meant; any by default.
        optional instance: Option<At<Pick>> = extra(&Pick::SHAPE),
        /// Who sends it: `event.actorId`.
        optional by: Option<At<Name>> = PARTY.sized(1, MANY),
        /// Its content: `event.payload`.
        optional payload: Option<Data>,
    } + one_of signal: EmittedSignal

    /// Finishes or cancels a task.
    pub struct CompleteTask {
        /// The step whose newest open task is meant.
        required step: At<Name> = STEP,
        /// The instance; any by default.
        optional instance: Option<At<Pick>> = extra(&Pick::SHAPE),
        /// Who does it: the assignee, or a holder of the assigned role.
        optional by: Option<At<Name>> = PARTY,
        /// The fields that they fill in.
        optional output: Option<Data> = map(&TEXT.field(FieldOf::Form), &Shape::Any),
        /// Cancels the task instead.
        optional cancel: bool = Shape::Flag(true),
    }

    /// One vote.
    pub struct Vote {
        /// The `approve` step.
        required step: At<Name> = STEP,
        /// The instance; any by default.
        optional instance: Option<At<Pick>> = extra(&Pick::SHAPE),
        /// Who votes.
        required by: At<Name>,
        /// How they vote.
        required decision: Ballot,
        /// The vote must be refused with this code: `separation_of_duties_violation` or `not_eligible`.
        optional expect_refused: Option<At<Name>>,
    }

    /// What must be true now.
    pub struct Expect {
        /// Narrows all the other keys to this instance.
        optional instance: Option<At<Pick>> = extra(&Pick::SHAPE),
        /// The status of the case.
        optional status: Option<At<InstanceStatus>>,
        /// The outcome of the case.
        optional outcome: Option<At<Name>>,
        /// The type of the error that failed the case.
        optional error: Option<At<Name>>,
        /// A stage to its state.
        optional stages: Option<Entries<At<StageState>>> = map(&STAGE, &StageState::SHAPE),
        /// Milestones that are reached.
        optional milestones: Option<Vec<At<Name>>> = list(&MILESTONE, 0, MANY),
        /// Tasks that exist, open or not.
        optional tasks: Option<Vec<ExpectedTask>> = list(&ExpectedTask::SHAPE, 0, MANY),
        /// Timers that are pending.
        optional timers: Option<Vec<ExpectedTimer>> = list(&ExpectedTimer::SHAPE, 0, MANY),
        /// A path in the data, as `a.b.0` or a JSON pointer, to its value.
        optional data: Option<Entries<At<Json>>> = DATA,
        /// An open step, or `process`, to the state of its deadline.
        optional sla: Option<Entries<At<ExpectedSla>>> = map(&ELEMENT_ID.means(TIMED), &ExpectedSla::SHAPE).sized(1, MANY),
        /// Event types that were emitted since the previous `expect`.
        optional events: Vec<ExpectedEvent> = differing(&list(&EVENT, 0, MANY), &EVENTS),
        /// Events that were emitted since the previous `expect`, in this order. Others may come between them.
        optional events_in_order: Vec<ExpectedEvent> = extra(&EVENTS),
        /// Calls that were made.
        optional calls: Vec<ExpectedCalls> = extra(&list(&ExpectedCalls::SHAPE, 1, MANY)),
        /// An `approve` step to all whose approval is pending, in any order: people, `role:<slug>` or `agent:<key>`.
        optional approvals: Entries<At<Vec<Name>>> = extra(&map(&STEP, &list(&PARTY, 0, MANY))),
        /// A process to the number of its instances, open or not. With `instance`, only that one's children count.
        optional instances: Entries<At<i64>> = extra(&map(&TEXT.names("Process"), &at_least(0))),
        /// What must not be there.
        optional absent: Absent = extra(&Absent::SHAPE),
        /// What work rules decided since the previous `expect`.
        optional rules: Vec<At<Json>> = list(&RULE_DECISION, 0, MANY),
        /// What was asked of the knowledge base and written to it.
        optional memory: ExpectedMemory,
        /// Nothing outside the scenario was touched, which always holds offline.
        optional no_side_effects: bool = Shape::Flag(true),
    }

    /// A task that must exist.
    pub struct ExpectedTask {
        /// The step that created it.
        optional step: Option<At<Name>> = STEP,
        /// `open`, `completed` or `cancelled`.
        optional status: Option<Name> = differing(&TEXT, &TaskState::SHAPE),
        /// A person, `role:<slug>` or `agent:<key>`.
        optional assignee: Option<Name> = PARTY,
        /// Its deadline.
        optional due: Option<Name> = differing(&TEXT, &DATE_TIME),
        /// Fields that the step filled in beforehand.
        optional custom_fields: Option<Data> = TASK_FIELDS,
    } + with { others: Some(&IGNORED) }

    /// A timer that must be pending.
    pub struct ExpectedTimer {
        /// The element that it belongs to, or `process` for the deadline of the case.
        optional id: Option<At<Name>> = TEXT.means(TIMED),
        /// When it fires.
        optional at: Option<Name> = differing(&TEXT, &DATE_TIME),
        /// Whether that moment rests on a provisional year.
        optional provisional: Option<bool>,
    } + with { others: Some(&IGNORED) }

    /// Traffic with the knowledge base, over the whole scenario.
    pub struct ExpectedMemory {
        /// `recall` steps that got an answer.
        optional recalled: Vec<At<Name>> = list(&STEP, 0, MANY),
        /// Parts of what `remember` steps wrote.
        optional remembered: Vec<At<Json>> = list(&OBJECT, 0, MANY),
    }
}

const RULE_DECISION: Shape = object! {
    /// The key of the rule.
    optional "rule": TEXT.names("WorkRule"),
    /// The kind of its action.
    optional "action": TEXT,
    /// The step whose task it acted on.
    optional "step": STEP,
    /// What came of it.
    optional "result": Shape::Words(&["matched", "not_matched", "skipped", "failed"]),
    /// Why it was skipped or failed.
    optional "reason": TEXT;
    others: Some(&IGNORED)
};

choice! {
    /// One thing that happens, or one check.
    pub enum ScenarioStep {
        /// Checks the state.
        Expect(Box<Expect>),
        /// Sends an event.
        Emit(Emit),
        /// Moves the clock by an ISO 8601 duration, or `until:<element>`'s next timer. Timers fire only here.
        Advance(At<Name>) = TEXT.means(Meaning::Prefixed(&[("until:", TIMED)])),
        /// Finishes or cancels a task.
        Complete(CompleteTask),
        /// Casts a vote.
        Approve(Vote),
        /// Replaces the saved settings of the package.
        Settings(Data) = SETTINGS,
        /// Starts one more instance with its data given.
        Start(StartInstance) = extra(&StartInstance::SHAPE),
        /// An operator suspends a running instance.
        Suspend(PauseCommand) = extra(&PauseCommand::SHAPE),
        /// An operator resumes a suspended instance.
        Resume(PauseCommand) = extra(&PauseCommand::SHAPE),
        /// An operator cancels an instance that is not closed.
        Cancel(CancelCommand) = extra(&CancelCommand::SHAPE),
        /// Starts a discretionary step of an open stage.
        StartDiscretionary(StartDiscretionary) = extra(&StartDiscretionary::SHAPE),
        /// Cancels one pending approval.
        WithdrawApproval(WithdrawApproval) = extra(&WithdrawApproval::SHAPE),
        /// Publishes a new version of a calendar, which moves the timers that rest on it.
        PublishCalendar(CalendarVersion) = extra(&CalendarVersion::SHAPE),
        /// Answers a call that no mock has answered.
        Answer(LateAnswer) = extra(&LateAnswer::SHAPE),
    }

    /// The kind of an emitted event.
    pub enum EmittedSignal {
        /// The kind of an observation.
        Observation(At<Name>) = TEXT.means(Meaning::Observation),
        /// The type of one of the platform's own events.
        Event(At<Name>) = TEXT.means(Meaning::Event),
    }
}

words! {
    pub enum Ballot { Approve = "approve", Reject = "reject" }
    pub enum InstanceStatus {
        Running = "running", Suspended = "suspended", Completed = "completed", Failed = "failed", Cancelled = "cancelled",
    }
    pub enum StageState { NotStarted = "not_started", Open = "open", Completed = "completed", Skipped = "skipped" }
    pub enum TaskState { Open = "open", Completed = "completed", Cancelled = "cancelled" }
    pub enum ExpectedSla { Ok = "ok", Warning = "warning", Breached = "breached", Paused = "paused" }
}
