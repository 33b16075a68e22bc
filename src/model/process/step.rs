//! The seventeen kinds of step.

use super::*;
use crate::yaml::Node;

const ESCALATIONS: Shape = list(&Escalation::SHAPE, 0, 5);
const ERROR_TYPE: Shape =
    pattern!("^[a-z][a-z0-9_.-]*$", "an error type of lower-case letters, digits, `_`, `.` and `-`");

record! {
    /// One unit of work or control. It has an `id` and exactly one kind.
    pub struct Step {
        /// Unique among all elements of the process, and stable across versions.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Step),
        /// The name that people see.
        optional display_name: Option<Name> = DISPLAY_NAME,
        /// The step is skipped unless this holds.
        optional when: Option<Cel>,
        /// What a `human` or `call` step is given.
        optional input: StepInput,
        /// Writes the step's result to the data.
        optional output: Writes,
        /// A second write, which sees the first.
        optional export: Writes,
        /// The regulations that the step follows.
        optional governed_by: Vec<Regulation> = GOVERNED_BY,
        /// Steps that undo this one. They read its result as `compensated.result`.
        optional on_compensate: Block = BLOCK,
    } + one_of kind: StepKind

    /// What a step is given.
    pub struct StepInput {
        /// Computes the input.
        optional from: Option<Cel>,
    }

    /// Writes to the data once a step has its result.
    pub struct Writes {
        /// A path in `data` to an expression, which may read `step.result`.
        optional as_: CelMap = DATA_WRITES,
    }

    /// A task for a person or an agent.
    pub struct Human {
        /// The key of a TaskType.
        required task_type: At<Name> = TASK_TYPE_KEY,
        /// Computes the task's title.
        optional title: Option<Cel>,
        /// Fields to fill in beforehand: a field of the task type to an expression.
        optional custom_fields: Option<CelMap> = map(&FIELD_NAME.field(FieldOf::Task), &Cel::SHAPE).sized(0, 32),
        /// What the assignee fills in. It types `step.result`.
        optional form: Option<TaskForm>,
        /// Candidates in order; the first that exists gets the task.
        required assign: Vec<Assignee> = CHAIN,
        /// The deadline, counted from the creation of the task.
        optional due: Option<Due>,
        /// What happens once the deadline has passed.
        optional escalations: Vec<Escalation> = ESCALATIONS,
        /// What the assignee is shown from the knowledge base.
        optional context: Option<Context>,
    }

    /// The form of a task.
    pub struct TaskForm {
        /// The JSON Schema of the result.
        required schema: Data = SCHEMA,
        /// Its layout, in JSON Forms.
        optional uischema: NodeId = OBJECT,
    }

    /// A vote among approvers. The result is `{outcome, approvedBy, rejectedBy}`; a rejection is not an error.
    pub struct Approve {
        /// The key of a TaskType.
        optional task_type: Option<At<Name>> = TASK_TYPE_KEY,
        /// Each item casts one vote.
        required approvers: Vec<Assignee> = CHAIN,
        /// Asks all at once (`parallel`, the default) or one after another.
        optional mode: ApprovalMode,
        /// How many approvals carry the vote.
        required quorum: At<Quorum>,
        /// Decides as soon as the outcome is certain. True by default.
        optional early_decision: Option<bool>,
        /// Computes the list of principals who may not vote.
        optional separation_of_duties: Option<Cel>,
        /// The deadline, counted from the opening of the vote.
        optional due: Option<Due>,
        /// Decides the vote at the deadline; `escalate` leaves it open.
        optional on_due: Option<At<OnDue>>,
        /// What happens once the deadline has passed.
        optional escalations: Vec<Escalation> = ESCALATIONS,
        /// What the approvers are shown from the knowledge base.
        optional context: Option<Context>,
    }

    /// A call of a skill, an agent or another process.
    pub struct Call {
        /// The arguments: a name to an expression.
        optional input: CelMap = cel_map(&FIELD_PATH.field(FieldOf::Input)),
        /// Raises the error `timeout` if there is no answer by then.
        optional timeout: Option<Moment>,
        /// A deadline, which is recorded when missed but ends nothing.
        optional due: Option<Due>,
        /// What an agent is shown from the knowledge base.
        optional context: Option<Context>,
    } + one_of callee: Callee

    /// Evaluates a decision table. The result is the outputs of the matching row.
    pub struct Decide {
        /// The id of a table in `decisions`.
        required table: At<Name> = ELEMENT_ID.means(Meaning::Element(&[Sort::Table], &[])),
        /// Replaces the expressions of the named inputs.
        optional input: CelMap = cel_map(&FIELD_PATH.means(Meaning::Column(Sort::Input))),
    }

    /// Waits for the first of several events. The result is `{option, event}`.
    pub struct Listen {
        /// The events to wait for. A `correlate` entry must route each to the case.
        required any: Vec<ListenOption> = list(&ListenOption::SHAPE, 1, 10),
        /// Stops waiting then.
        optional timeout: Option<Moment>,
        /// A deadline, which is recorded when missed but ends nothing.
        optional due: Option<Due>,
        /// Steps to run after the timeout.
        optional on_timeout: Block = BLOCK,
    }

    /// One event that a `listen` accepts.
    pub struct ListenOption {
        /// The event.
        required on: Trigger,
        /// Steps to run when it comes.
        optional do_: Block = BLOCK,
    }

    /// An error to raise.
    pub struct Raise {
        /// The name by which `catch` and `retry` select it.
        required type_: At<Name> = ERROR_TYPE,
        /// An HTTP-like status.
        optional status: Option<i64> = integer(100, 599),
        /// Computes a text that explains it.
        optional detail: Option<Cel>,
    }

    /// Branches that run side by side.
    pub struct Fork {
        /// Waits for `all` branches (the default), or lets them `compete` and cancels the losers.
        optional mode: ForkMode,
        /// The branches.
        required branches: Vec<Branch> = list(&Branch::SHAPE, 2, 20),
    }

    /// One branch of a fork.
    pub struct Branch {
        /// Unique among all elements of the process.
        required id: At<Name> = ELEMENT_ID.declares(Sort::Branch),
        /// Its steps.
        required do_: Block = BLOCK,
    }

    /// Steps whose errors are retried or caught.
    pub struct Try {
        /// The steps to attempt.
        required do_: Block = BLOCK,
        /// Runs them again after an error.
        optional retry: Option<Retry>,
        /// Handlers, of which the first that matches runs once the retries are used up.
        optional catch: Vec<Catch> = list(&Catch::SHAPE, 0, 10),
    }

    /// When and how often a `try` runs its steps again.
    pub struct Retry {
        /// The most retries after the first attempt.
        required limit: i64 = integer(1, 20),
        /// The pause before a retry.
        optional delay: Option<Period>,
        /// `exponential` doubles the pause each time.
        optional backoff: Backoff,
        /// The longest pause.
        optional max_delay: Option<Period>,
        /// The error types to retry; all by default.
        optional on: Vec<At<Name>> = list(&ERROR_TYPE, 0, MANY),
    }

    /// A handler of errors.
    pub struct Catch {
        /// The errors that it takes; all by default.
        optional errors: ErrorFilter,
        /// The variable under which its steps read `{type, status, detail}`.
        optional as_: Option<At<Name>> = pattern!("^[a-z][a-zA-Z0-9_]*$", "a variable name that starts with a lower-case letter"),
        /// Its steps.
        required do_: Block = BLOCK,
    }

    /// Selects errors.
    pub struct ErrorFilter {
        /// Only errors of this type.
        optional type_: Option<Name>,
        /// Only errors with this status.
        optional status: Option<i64> = INTEGER,
    }

    /// Why a case is suspended or resumed.
    pub struct Pause {
        /// Computes the reason.
        optional reason: Option<Cel>,
    }

    /// Closes the case.
    pub struct Complete {
        /// How it ended, such as `paid` or `declined`.
        required outcome: Name = ELEMENT_ID.sized(0, MANY),
    }
}

choice! {
    /// What a step does.
    pub enum StepKind {
        /// Runs nested steps in order.
        Do(Block) = BLOCK,
        /// Gives a task to a person or an agent, and waits for it.
        Human(Box<Human>),
        /// Opens a vote, and waits for its outcome.
        Approve(Box<Approve>),
        /// Calls a skill, an agent or a process, and waits for the answer.
        Call(Box<Call>),
        /// Evaluates a decision table.
        Decide(Decide),
        /// Asks the knowledge base, and waits for the answer.
        Recall(Box<Recall>),
        /// Writes facts or an entity to the knowledge base.
        Remember(Remember),
        /// Waits for the first of several events.
        Listen(Box<Listen>),
        /// Pauses for a duration, or until a moment.
        Wait(Moment),
        /// Writes to the data: a path to an expression. All are computed from the data as it was before.
        Set(CelMap) = DATA_WRITES,
        /// Raises an error, which fails the case unless a `try` handles it.
        Raise(Raise),
        /// Undoes finished steps, latest first: `all`, or those listed.
        Compensate(Compensate),
        /// Runs branches side by side.
        Fork(Fork),
        /// Runs steps, and retries or catches their errors.
        Try(Try),
        /// Suspends the case: stage work and timers stand still.
        Suspend(Pause),
        /// Resumes a suspended case.
        Resume(Pause),
        /// Closes the case with an outcome.
        Complete(Complete),
    }

    /// What a `call` calls.
    pub enum Callee {
        /// A Skill, as `name@version`.
        Skill(At<Name>) = SKILL_REFERENCE,
        /// The key of an Agent, which gets a task.
        Agent(At<Name>) = AGENT_KEY,
        /// The key of a Process, which runs as a child case.
        Process(At<Name>) = PROCESS_KEY,
    }

    /// A quorum that is counted.
    pub enum Threshold {
        /// This many approvals.
        AtLeast(i64) = integer(1, 50),
        /// This share of the approvers, rounded up.
        Percent(f64) = positive(100.0),
    }
}

words! {
    pub enum ApprovalMode { Parallel = "parallel", Sequential = "sequential" }
    pub enum OnDue { Escalate = "escalate", Approve = "approve", Reject = "reject" }
    pub enum ForkMode { All = "all", Compete = "compete" }
    pub enum Backoff { Constant = "constant", Exponential = "exponential" }
}

#[derive(Clone, Debug)]
pub enum Quorum {
    All,
    Any,
    Counted(Threshold),
}

impl Shaped for Quorum {
    const SHAPE: Shape = Shape::Either(&[Shape::Words(&["all", "any"]), Threshold::SHAPE]);
}

impl Decode for Quorum {
    fn decode(node: Node) -> Self {
        match node.as_str() {
            Some("any") => Self::Any,
            Some(_) => Self::All,
            None => Self::Counted(Threshold::decode(node)),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Compensate {
    All(NodeId),
    Steps(Vec<At<Name>>),
}

impl Shaped for Compensate {
    const SHAPE: Shape = Shape::Either(&[
        Shape::Words(&["all"]),
        list(&ELEMENT_ID.means(Meaning::Element(&[Sort::Step], &[])), 1, MANY),
    ]);
}

impl Decode for Compensate {
    fn decode(node: Node) -> Self {
        if node.is_list() { Self::Steps(Decode::decode(node)) } else { Self::All(node.id) }
    }
}

impl StepKind {
    pub fn due(&self) -> Option<&Due> {
        match self {
            Self::Human(human) => human.due.as_ref(),
            Self::Approve(approve) => approve.due.as_ref(),
            Self::Call(call) => call.due.as_ref(),
            Self::Recall(recall) => recall.due.as_ref(),
            Self::Listen(listen) => listen.due.as_ref(),
            _ => None,
        }
    }

    pub fn escalations(&self) -> &[Escalation] {
        match self {
            Self::Human(human) => &human.escalations,
            Self::Approve(approve) => &approve.escalations,
            _ => &[],
        }
    }

    pub fn context(&self) -> Option<&Context> {
        match self {
            Self::Human(human) => human.context.as_ref(),
            Self::Approve(approve) => approve.context.as_ref(),
            Self::Call(call) => call.context.as_ref(),
            _ => None,
        }
    }
}
