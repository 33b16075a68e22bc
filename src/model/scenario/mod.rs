//! Test files: `tests/**/*.test.yaml`, and the extended `tests/**/*.scenario.yaml`, whose keys are marked `extra`.

mod extended;
mod moves;
mod process;
mod work;

pub use extended::*;
pub use moves::*;
pub use process::*;
pub use work::*;

use super::common::*;
use crate::json::Json;
use crate::shape::*;
use crate::yaml::NodeId;

const SUBJECT_KEY: Shape = TYPE_KEY.sized(0, MANY);
const ANSWERS: Shape = list(&MockAnswer::SHAPE, 1, MANY);
const SETTINGS: Shape = map(&super::settings::SETTING_NAME.field(FieldOf::Settings), &Shape::Any);
const PRINCIPALS: Shape = map(&TEXT.names("Role"), &STRINGS);
const STEP: Shape = TEXT.means(Meaning::Element(&[Sort::Step], &["retrospective"]));
const MILESTONE: Shape = TEXT.means(Meaning::Element(&[Sort::Milestone], &[]));
const EVENT: Shape = TEXT.means(Meaning::Event);
const DATA: Shape = map(&TEXT.field(FieldOf::Data), &Shape::Any);
const OUTPUT: Shape = Shape::Either(&[map(&TEXT.field(FieldOf::Output), &Shape::Any), Shape::Any]);
const VALUES: Shape = OBJECT.sized(1, MANY);
const MAX_STEPS: usize = 500;
pub const MAX_EXAMPLES: usize = 200;

record! {
    /// A scenario: a set-up, things that happen, and what to expect of them.
    pub struct ScenarioFile {
        /// What is tested: a `process` (the default), a `rule` or a `taskType`.
        optional subject: Subject,
        /// The key of the Process under test.
        optional process: Option<At<Name>> = SUBJECT_KEY.names("Process"),
        /// The key of the WorkRule under test.
        optional rule: Option<At<Name>> = SUBJECT_KEY.names("WorkRule"),
        /// The key of the TaskType under test.
        optional task_type: Option<At<Name>> = SUBJECT_KEY.names("TaskType"),
        /// The version that the scenario was written for. The runner does not read it.
        optional version: NodeId = at_least(1),
        /// What the scenario shows, in a few words.
        required name: Name = text(1, 200),
        /// More about it.
        optional description: Option<Name> = text(0, 2000),
        /// Another `*.scenario.yaml`, without that suffix. Its steps run first, and its `given`, `mocks` and `values` apply
        /// where this file says nothing. It is looked for in this folder and then in those above.
        optional opening: NodeId = extra(&TEXT),
        /// The value of each `<placeholder>`, unless a row of `examples` gives another.
        optional values: NodeId = extra(&VALUES),
        /// Runs the scenario once for each row, which maps each `<placeholder>` to its value.
        optional examples: NodeId = extra(&list(&VALUES, 1, MAX_EXAMPLES)),
        /// The state of the world before the first step.
        optional given: NodeId = OBJECT,
        /// The answers of skills, agents and the knowledge base.
        optional mocks: Mocks,
        /// What happens, in order.
        required steps: NodeId = differing(&list(&OBJECT, 1, MAX_STEPS), &list(&OBJECT, 0, MAX_STEPS)),
        /// How much of the subject this scenario alone must reach.
        optional coverage: CoverageGoal,
    } + with {
        annotations: &["$schema"],
        also: &[Shape::Switch(
            &[(Condition::Is(&["subject"], &["rule"]), RuleScenario::SHAPE), (Condition::Is(&["subject"], &["taskType"]), TaskTypeScenario::SHAPE)],
            &ProcessScenario::SHAPE,
        )],
    }

    /// Canned answers.
    pub struct Mocks {
        /// By `name@version`. Calls take the fitting answers in turn, and the last one repeats.
        optional skills: Entries<Vec<MockAnswer>> = map(&SKILL_REFERENCE, &ANSWERS),
        /// By the agent's key, in turn like those of skills.
        optional agents: Entries<Vec<MockAnswer>> = map(&TEXT.names("Agent"), &ANSWERS),
        /// For `recall` steps. The first fitting answer is used every time.
        optional recall: Vec<MockAnswer> = list(&MockAnswer::SHAPE, 0, MANY),
    }

    /// One canned answer.
    pub struct MockAnswer {
        /// Only for calls from this step.
        optional step: Option<At<Name>> = STEP,
        /// Only for calls whose `input` passes this CEL condition.
        optional when: Option<Cel> = formed(Form::Expression),
    } + one_of reply: Reply

    /// The error of a failed call.
    pub struct MockError {
        /// Its type.
        required type_: Name,
        /// Its status.
        optional status: Option<i64> = INTEGER,
        /// Its text.
        optional detail: Option<Name>,
    } + with { others: Some(&IGNORED) }

    /// A demand on coverage.
    pub struct CoverageGoal {
        /// The least share of elements, in percent.
        optional minimum: Option<At<f64>> = number(0.0, 100.0),
    }
}

choice! {
    /// What a mock answers.
    pub enum Reply {
        /// No answer comes.
        Timeout(bool) = Shape::Flag(true),
        /// The call succeeds with this.
        Output(At<Json>) = OUTPUT,
        /// The call fails.
        Error(MockError),
    }
}

words! {
    pub enum Subject { Process = "process", Rule = "rule", TaskType = "taskType" }
}

impl ScenarioFile {
    /// The key of the object under test.
    pub fn object(&self) -> Option<&At<Name>> {
        match self.subject {
            Subject::Process => self.process.as_ref(),
            Subject::Rule => self.rule.as_ref(),
            Subject::TaskType => self.task_type.as_ref(),
        }
    }
}
