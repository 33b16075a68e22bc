//! The set-up and steps of scenarios for work rules and task types.

use super::*;
use crate::model::task_type::{Category, Decision, STATUS_KEY};

const VARIABLES: Shape = map(&VARIABLE_NAME, &TEXT);

const EXPECTED_WORK: Shape = list(
    &object! {
        /// The key of its task type.
        optional "type": TEXT.names("TaskType"),
        /// Its title.
        optional "title": TEXT,
        /// A person, `role:<slug>` or `agent:<key>`.
        optional "assignee": TEXT,
        /// Some of its fields.
        optional "customFields": OBJECT,
        /// Its relations to other tasks.
        optional "relation": OBJECT;
        name: "ExpectedWork"
    },
    0,
    MANY,
);

const EXPECTED_CALLS: Shape = list(
    &object! {
        /// The skill, as `name@version`.
        required "skill": SKILL_REFERENCE,
        /// Some of its inputs.
        optional "inputs": OBJECT;
        name: "ExpectedCall"
    },
    0,
    MANY,
);

/// A [`GivenTask`] that says its type.
const TYPED_TASK: Shape = object! {
    /// The key of its task type.
    required "type": SUBJECT_KEY.names("TaskType"),
    /// Its title.
    optional "title": TEXT,
    /// Its status.
    optional "status": TEXT,
    /// A person or `agent:<key>`.
    optional "assignee": TEXT,
    /// Its fields.
    optional "customFields": OBJECT,
};

/// All the things of one kind that must have happened, each given in part.
pub type ExpectedItems = Option<At<Vec<Data>>>;

record! {
    /// A scenario of a work rule.
    pub struct RuleScenario {
        required rule: At<Name> = Shape::Any,
        optional given: RuleGiven,
        optional steps: Vec<RuleStep> = list(&RuleStep::SHAPE, 0, MANY),
    } + with { others: Some(&Shape::Any) }

    /// What a rule is evaluated on.
    pub struct RuleGiven {
        /// The time; `2026-01-05T09:00:00Z` by default.
        optional clock: Option<Name> = DATE_TIME,
        /// Values for installation variables that are still unset.
        optional variables: Entries<Name> = VARIABLES,
        /// The saved settings of the package.
        optional settings: Option<Data> = SETTINGS,
        /// A task that exists beforehand.
        optional task: Option<GivenTask> = TYPED_TASK,
    } + one_of input: RuleInput

    /// An event of the platform.
    pub struct GivenEvent {
        /// Its type.
        required type_: At<Name> = text(1, MANY),
        /// Its content.
        optional payload: Data,
    }

    /// A firing of a schedule.
    pub struct GivenSlot {
        /// When it fires.
        optional at: Option<Name> = DATE_TIME,
    }

    /// A step of a rule's scenario.
    pub struct RuleStep {
        /// What the rule must have done.
        required expect: RuleExpect,
    }

    /// What a rule must have done.
    pub struct RuleExpect {
        /// What came of the evaluation.
        optional result: Option<At<Name>>,
        /// All the tasks that it created.
        optional ensure_work: ExpectedItems = EXPECTED_WORK,
        /// All the skills that it called.
        optional invoke_skill: ExpectedItems = EXPECTED_CALLS,
        /// Nothing outside the scenario was touched, which always holds offline.
        optional no_side_effects: bool = Shape::Flag(true),
    }

    /// A scenario of a task type.
    pub struct TaskTypeScenario {
        required task_type: At<Name> = Shape::Any,
        optional given: TaskGiven,
        optional steps: Vec<At<TaskStep>> = list(&TaskStep::SHAPE, 0, MANY),
    } + with { others: Some(&Shape::Any) }

    /// The task under test, and what surrounds it.
    pub struct TaskGiven {
        /// The time; `2026-01-05T09:00:00Z` by default.
        optional clock: Option<Name> = DATE_TIME,
        /// Values for installation variables that are still unset.
        optional variables: Entries<Name> = VARIABLES,
        /// The task under test.
        optional task: GivenTask,
        /// Other tasks, each under a name by which steps mean it. They are filed after the task under test.
        optional tasks: Entries<GivenTask> = extra(&map(&TASK_NAME, &TYPED_TASK)),
        /// Artifacts that the task already has.
        optional artifacts: Vec<GivenArtifact> = list(&GivenArtifact::SHAPE, 0, 20),
        /// A role to the people who hold it.
        optional principals: Entries<Vec<Name>> = PRINCIPALS,
    }

    /// A task that exists before the first step.
    pub struct GivenTask {
        /// Its title.
        optional title: Option<Name>,
        /// A status one move away from the initial one.
        optional status: Option<At<Name>>,
        /// A person or `agent:<key>`.
        optional assignee: Option<At<Name>>,
        /// Its fields.
        optional custom_fields: Data,
    }

    /// An artifact of a task.
    pub struct GivenArtifact {
        /// Its name.
        optional key: Option<Name>,
        /// The key of its artifact type.
        required type_: Name = TEXT.names("ArtifactType"),
        /// Its metadata.
        optional metadata: Data,
        /// Its stored content. It needs `mediaType`.
        optional content: Option<Name> = text(0, 1 << 20),
        /// The media type of `content`.
        optional media_type: Name = pattern!(
            r"^[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*/[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*(\s*;.*)?$",
            "a media type such as `text/markdown`"
        ),
    } + with {
        also: &[when(&[
            (Condition::Has("content"), requires!("mediaType")),
            (Condition::Has("mediaType"), requires!("content")),
        ])],
    }

    /// A decision on a gate.
    pub struct DecideGate {
        /// The gate; only `default` exists.
        optional gate: Option<At<Name>>,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>> = extra(&TEXT),
        /// How it is decided.
        required decision: Decision,
        /// Who decides.
        optional by: Option<At<Name>>,
        /// What they write.
        optional comment: Option<Name>,
        /// The decision must be refused with this code.
        optional expect_refused: Option<At<Name>>,
    }

    /// The end of the criterion that an attempt waits at.
    pub struct VerifyCheck {
        /// The key of the criterion that the attempt waits at.
        required check: At<Name>,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>> = extra(&TEXT),
        /// How it ends.
        required result: VerifyResult,
        /// The answer of the criterion's skill.
        optional output: Option<At<Json>>,
    }

    /// The completion of the task under test.
    pub struct HandIn {
        /// Fields to fill in first.
        optional output: Data,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>> = extra(&TEXT),
        /// Who completes it; the assignee by default.
        optional by: Option<At<Name>> = extra(&PARTY),
        /// The fields or the completion must be refused with this code.
        optional expect_refused: Option<At<Name>> = extra(&TEXT),
    }

    /// What must be true of the task under test.
    pub struct TaskExpect {
        /// All the tasks created since the previous `expect`.
        optional ensure_work: ExpectedItems = EXPECTED_WORK,
        /// All the skills called since the previous `expect`.
        optional invoke_skill: ExpectedItems = EXPECTED_CALLS,
        /// The status of the task.
        optional status: Option<Data> = object! {
            /// Its key.
            optional "key": TEXT,
            /// Its category.
            optional "category": Category::SHAPE,
        },
        /// Texts that some comment on the task contains.
        optional comments: Vec<At<Name>> = STRINGS,
        /// A name from `given.tasks` or a public id; the task under test by default.
        optional task: Option<At<Name>> = extra(&TEXT),
        /// All the statuses that are offered, each with its route: `update` by hand, or `complete`.
        optional transitions: Option<Data> = extra(&map(&STATUS_KEY, &TransitionRoute::SHAPE)),
        /// Who holds the claim; `null` for nobody.
        optional claimed_by: Option<Data> = extra(&Shape::Either(&[PARTY, Shape::Any])),
        /// How many attempts at acceptance the task has had.
        optional attempts: Option<Data> = extra(&at_least(0)),
        /// A criterion of the last attempt to its result.
        optional criteria: Entries<ExpectedCriterion> = extra(&map(&TEXT, &ExpectedCriterion::SHAPE)),
        /// An input to the names of all the artifacts that it has, oldest first.
        optional inputs: Entries<At<Json>> = extra(&map(&TEXT, &STRINGS)),
        /// Nothing outside the scenario was touched, which always holds offline.
        optional no_side_effects: bool = Shape::Flag(true),
    }
}

choice! {
    /// What triggers the rule.
    pub enum RuleInput {
        /// The observation that triggers the rule.
        Observation(Data) = object! {
            /// Its kind.
            required "kind": text(1, MANY),
            /// Its structured content.
            optional "data": OBJECT,
            /// Its text.
            optional "content": TEXT,
            /// The system that reports it.
            optional "source": TEXT,
            /// What it is about in that system.
            optional "externalRef": OBJECT,
        },
        /// The event that triggers the rule.
        Event(GivenEvent),
        /// A firing of the rule's schedule.
        Schedule(GivenSlot),
    }

    /// A step of a task type's scenario.
    pub enum TaskStep {
        /// Decides the task's gate.
        Approve(DecideGate),
        /// Settles an acceptance criterion.
        Verify(VerifyCheck),
        /// Completes the task.
        Complete(HandIn),
        /// Checks the state.
        Expect(TaskExpect),
        /// Takes the task.
        Claim(ClaimTask) = extra(&ClaimTask::SHAPE),
        /// Gives the claim up.
        Release(ReleaseTask) = extra(&ReleaseTask::SHAPE),
        /// Changes the status by hand.
        Move(MoveTask) = extra(&MoveTask::SHAPE),
        /// Hands an artifact in.
        Submit(SubmitArtifact) = extra(&SubmitArtifact::SHAPE),
        /// Adds a relation to another task.
        Relate(RelateTask) = extra(&RelateTask::SHAPE),
        /// Replaces the task's own acceptance criteria.
        SetAcceptance(SetAcceptance) = extra(&SetAcceptance::SHAPE),
    }
}

words! {
    pub enum VerifyResult { Passed = "passed", Failed = "failed" }
}
