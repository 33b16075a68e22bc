//! The set-up and steps of scenarios for work rules and task types.

use super::*;
use crate::model::task_type::Category;

const VARIABLES: Shape = map(&VARIABLE_NAME, &TEXT);

const EXPECTED_WORK: Shape = list(
    &object! {
        /// The key of its task type.
        optional "type": TEXT,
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

pub const RULE: Shape = object! {
    required "rule": Shape::Any,
    optional "given": RULE_GIVEN,
    optional "steps": list(&object! {
        /// What the rule must have done.
        required "expect": object! {
            /// What came of the evaluation.
            optional "result": TEXT,
            /// All the tasks that it created.
            optional "ensureWork": EXPECTED_WORK,
            /// All the skills that it called.
            optional "invokeSkill": EXPECTED_CALLS,
            /// Nothing outside the scenario was touched, which always holds offline.
            optional "noSideEffects": Shape::Flag(true),
        }
    }, 0, MANY);
    name: "RuleScenario", others: Some(&Shape::Any)
};

const RULE_GIVEN: Shape = object! {
    /// The time; `2026-01-05T09:00:00Z` by default.
    optional "clock": DATE_TIME,
    /// Values for installation variables that are still unset.
    optional "variables": VARIABLES,
    /// The saved settings of the package.
    optional "settings": SETTINGS,
    /// A task that exists beforehand.
    optional "task": object! {
        /// The key of its task type.
        required "type": SUBJECT_KEY,
        /// Its title.
        optional "title": TEXT,
        /// Its status.
        optional "status": TEXT,
        /// A person or `agent:<key>`.
        optional "assignee": TEXT,
        /// Its fields.
        optional "customFields": OBJECT,
    };
    one_of: &[
        field!(optional "observation", object! {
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
        }, "The observation that triggers the rule."),
        field!(optional "event", object! {
            /// Its type.
            required "type": text(1, MANY),
            /// Its content.
            optional "payload": OBJECT,
        }, "The event that triggers the rule."),
        field!(optional "schedule", object! {
            /// When it fires.
            optional "at": DATE_TIME,
        }, "A firing of the rule's schedule."),
    ]
};

pub const TASK_TYPE: Shape = object! {
    required "taskType": Shape::Any,
    optional "given": TASK_GIVEN,
    optional "steps": list(&TASK_STEP, 0, MANY);
    name: "TaskTypeScenario", others: Some(&Shape::Any)
};

const TASK_GIVEN: Shape = object! {
    /// The time; `2026-01-05T09:00:00Z` by default.
    optional "clock": DATE_TIME,
    /// Values for installation variables that are still unset.
    optional "variables": VARIABLES,
    /// The task under test.
    optional "task": object! {
        /// Its title.
        optional "title": TEXT,
        /// A status one move away from the initial one.
        optional "status": TEXT,
        /// A person or `agent:<key>`.
        optional "assignee": TEXT,
        /// Its fields.
        optional "customFields": OBJECT,
    },
    /// Artifacts that the task already has.
    optional "artifacts": list(&ARTIFACT, 0, 20),
    /// A role to the people who hold it.
    optional "principals": PRINCIPALS,
};

const ARTIFACT: Shape = object! {
    /// Its name.
    optional "key": TEXT,
    /// The key of its artifact type.
    required "type": TEXT,
    /// Its metadata.
    optional "metadata": OBJECT,
    /// Its stored content. It needs `mediaType`.
    optional "content": text(0, 1 << 20),
    /// The media type of `content`.
    optional "mediaType": pattern!(
        r"^[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*/[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*(\s*;.*)?$",
        "a media type such as `text/markdown`"
    );
    also: &[when(&[
        (Condition::Has("content"), requires!("mediaType")),
        (Condition::Has("mediaType"), requires!("content")),
    ])]
};

const TASK_STEP: Shape = object! {
    ;
    one_of: &[
        field!(optional "approve", object! {
            /// The gate; only `default` exists.
            optional "gate": TEXT,
            /// How it is decided.
            required "decision": Shape::Words(&["approved", "rejected"]),
            /// Who decides.
            optional "by": TEXT,
            /// What they write.
            optional "comment": TEXT,
            /// The decision must be refused with this code.
            optional "expectRefused": TEXT,
        }, "Decides the task's gate."),
        field!(optional "verify", object! {
            /// The key of the criterion that the attempt waits at.
            required "check": TEXT,
            /// How it ends.
            required "result": Shape::Words(&["passed", "failed"]),
            /// The answer of the criterion's skill.
            optional "output": OBJECT,
        }, "Settles an acceptance criterion."),
        field!(optional "complete", object! {
            /// Fields to fill in first.
            optional "output": OBJECT,
        }, "Completes the task."),
        field!(optional "expect", object! {
            /// All the tasks created since the previous `expect`.
            optional "ensureWork": EXPECTED_WORK,
            /// All the skills called since the previous `expect`.
            optional "invokeSkill": EXPECTED_CALLS,
            /// The status of the task.
            optional "status": object! {
                /// Its key.
                optional "key": TEXT,
                /// Its category.
                optional "category": Category::SHAPE,
            },
            /// Texts that some comment on the task contains.
            optional "comments": STRINGS,
            /// Nothing outside the scenario was touched, which always holds offline.
            optional "noSideEffects": Shape::Flag(true),
        }, "Checks the state."),
    ]
};
