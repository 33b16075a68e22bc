//! The steps and expectations that only an extended process scenario has.

use super::*;
use crate::model::calendar::{WEEKEND, WorkingHours, YEARS, Year};
use crate::yaml::Node;

/// Which instance a step or an expectation is about. Where several fit, the newest is meant.
#[derive(Clone, Debug)]
pub enum Pick {
    /// An instance that is nobody's child, by its key.
    Root(Name),
    Child(ChildPick),
}

impl Shaped for Pick {
    const SHAPE: Shape = Shape::Either(&[TEXT, INTEGER, ChildPick::SHAPE]);
}

impl Decode for Pick {
    fn decode(node: Node) -> Self {
        if node.is_map() { Self::Child(Decode::decode(node)) } else { Self::Root(Decode::decode(node)) }
    }
}

/// An event by its type alone, or by its type and a part of its payload.
#[derive(Clone, Debug)]
pub struct ExpectedEvent {
    pub node: NodeId,
    pub type_: At<Name>,
    pub payload: Option<Data>,
}

pub(super) const EVENTS: Shape = list(
    &Shape::Either(&[
        EVENT,
        object! {
            /// Its type, such as `process.step_exited`.
            required "type": EVENT,
            /// A part of its payload.
            optional "payload": OBJECT;
            name: "ExpectedEvent"
        },
    ]),
    0,
    MANY,
);

impl Decode for ExpectedEvent {
    fn decode(node: Node) -> Self {
        let type_ = if node.is_map() { node.get("type") } else { node };
        Self { node: node.id, type_: Decode::decode(type_), payload: Decode::decode(node.get("payload")) }
    }
}

const WRONG_STATUS: Shape = Shape::Words(&[Objection::WrongStatus.code()]);

record! {
    /// A child instance.
    pub struct ChildPick {
        /// The key of its process.
        optional process: Option<At<Name>> = TEXT.names("Process"),
        /// The `call` step that started it.
        optional called_by: Option<At<Name>> = STEP,
        /// The instance that started it.
        optional parent: Option<Box<At<Pick>>>,
    }

    /// Starts one more instance with its data given, as an operator would: `start.set` is not applied.
    pub struct StartInstance {
        /// Its key.
        required key: Name = Shape::Either(&[text(1, MANY), INTEGER]),
        /// Its data.
        optional data: Option<Data> = DATA,
        /// The start must be refused with this code.
        optional expect_refused: Option<At<Name>> =
            Shape::Words(&[Objection::InstanceExists.code(), Objection::InvalidData.code()]),
    }

    /// An operator's command to suspend or to resume.
    pub struct PauseCommand {
        /// The instance; the first one by default.
        optional instance: Option<At<Pick>>,
        /// The operator.
        optional by: Option<Name>,
        /// Why.
        optional reason: Name,
        /// The command must be refused with this code.
        optional expect_refused: Option<At<Name>> = WRONG_STATUS,
    }

    /// An operator's command to cancel.
    pub struct CancelCommand {
        /// The instance; the first one by default.
        optional instance: Option<At<Pick>>,
        /// The operator.
        optional by: Option<Name>,
        /// Why.
        optional reason: Name,
        /// Whether finished steps are compensated; `true` by default.
        optional compensate: Option<bool>,
        /// The command must be refused with this code.
        optional expect_refused: Option<At<Name>> = WRONG_STATUS,
    }

    /// Starts a step from the `discretionary` list of a stage.
    pub struct StartDiscretionary {
        /// The step.
        required step: At<Name> = STEP,
        /// The instance; the first one by default.
        optional instance: Option<At<Pick>>,
        /// Who starts it.
        optional by: Option<Name>,
        /// The command must be refused with this code.
        optional expect_refused: Option<At<Name>> =
            Shape::Words(&[Objection::StageNotActive.code(), Objection::WrongStatus.code()]),
    }

    /// Cancels one pending approval, as when the approver leaves. The quorum is then counted among the others.
    pub struct WithdrawApproval {
        /// The `approve` step.
        required step: At<Name> = STEP,
        /// Whose approval: a person, `role:<slug>` or `agent:<key>`.
        required approver: At<Name> = PARTY,
        /// The instance; any by default.
        optional instance: Option<At<Pick>>,
        /// Who withdraws it.
        optional by: Option<Name>,
    }

    /// A new version of a calendar. What it does not mention stays as it is.
    pub struct CalendarVersion {
        /// The key of the Calendar.
        required key: At<Name> = TEXT.names("Calendar"),
        /// Each replaces the year of that number, or is added.
        optional years: Vec<Year> = YEARS,
        /// The days off, from 1 for Monday to 7 for Sunday.
        optional weekend: Option<Vec<i64>> = WEEKEND,
        /// The hours of a working day.
        optional working_hours: Option<WorkingHours>,
    }

    /// Answers a call of a skill, an agent or the knowledge base that no mock has answered.
    pub struct LateAnswer {
        /// The step whose newest unanswered call is meant.
        required step: At<Name> = STEP,
        /// The instance; any by default.
        optional instance: Option<At<Pick>>,
    } + one_of reply: LateReply

    /// What must not be there.
    pub struct Absent {
        /// No task, open or not, fits any of these.
        optional tasks: Vec<ExpectedTask> = list(&ExpectedTask::SHAPE, 1, MANY),
        /// No pending timer fits any of these.
        optional timers: Vec<ExpectedTimer> = list(&ExpectedTimer::SHAPE, 1, MANY),
        /// None of these was emitted since the previous `expect`.
        optional events: Vec<ExpectedEvent> = EVENTS,
        /// None of these is reached now.
        optional milestones: Vec<At<Name>> = list(&MILESTONE, 1, MANY),
    }

    /// Calls of skills, agents or the knowledge base, answered or not, over the whole scenario.
    pub struct ExpectedCalls {
        /// Only those of this skill, as `name@version`.
        optional skill: Option<At<Name>> = SKILL_REFERENCE,
        /// Only those of this agent.
        optional agent: Option<At<Name>> = TEXT.names("Agent"),
        /// Only those from this step.
        optional step: Option<At<Name>> = STEP,
        /// Only those whose input has this as a part.
        optional inputs: Option<Data>,
        /// How many there are; at least one by default.
        optional times: Option<i64> = at_least(0),
    }
}

choice! {
    /// What a late answer says.
    pub enum LateReply {
        /// The call succeeds with this.
        Output(At<Json>) = OUTPUT,
        /// The call fails.
        Error(MockError),
    }
}

impl From<LateReply> for Reply {
    fn from(reply: LateReply) -> Self {
        match reply {
            LateReply::Output(output) => Self::Output(output),
            LateReply::Error(error) => Self::Error(error),
        }
    }
}

words! {
    /// Why the platform refuses an operator.
    pub enum Objection {
        WrongStatus = "invalid_process_instance_state",
        StageNotActive = "stage_not_active",
        InstanceExists = "process_instance_exists",
        InvalidData = "invalid_process_data",
    }
}

impl Objection {
    const fn code(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
