//! Moments, deadlines and escalations.

use super::*;
use crate::yaml::Node;

const AT: Shape = object! {
    /// Computes a timestamp, or a duration to count from now.
    required "at": Cel::SHAPE;
    name: "ComputedMoment"
};

const COMPUTED: Shape = object! {
    /// Computes the amount, as an integer, when the step opens.
    required "expr": Cel::SHAPE;
    name: "ComputedAmount"
};

const WORKDAYS: Shape = Shape::Either(&[integer(1, 1000), COMPUTED]);
const WORKHOURS: Shape = Shape::Either(&[positive(10_000.0), COMPUTED]);

/// When a timer fires.
#[derive(Clone, Debug)]
pub enum Moment {
    After(Period),
    At(Cel),
}

impl Shaped for Moment {
    const SHAPE: Shape = Shape::Either(&[Period::SHAPE, AT]);
}

impl Decode for Moment {
    fn decode(node: Node) -> Self {
        if node.is_map() { Self::At(Cel::decode(node.get("at"))) } else { Self::After(Period::decode(node)) }
    }
}

/// A deadline.
#[derive(Clone, Debug)]
pub enum Due {
    Moment(Moment),
    Term(Term),
}

impl Shaped for Due {
    const SHAPE: Shape = Shape::Either(&[Period::SHAPE, Term::SHAPE, AT]);
}

impl Decode for Due {
    fn decode(node: Node) -> Self {
        if node.is_map() && !node.has("at") {
            Self::Term(Term::decode(node))
        } else {
            Self::Moment(Moment::decode(node))
        }
    }
}

/// A number of working days or hours.
#[derive(Clone, Debug)]
pub enum Amount {
    Fixed(f64),
    Computed(Cel),
}

impl Decode for Amount {
    fn decode(node: Node) -> Self {
        if node.is_map() { Self::Computed(Cel::decode(node.get("expr"))) } else { Self::Fixed(f64::decode(node)) }
    }
}

/// How long before a deadline its warning comes.
#[derive(Clone, Debug)]
pub struct Warning(pub Length);

impl Shaped for Warning {
    // Unlike a due, a warning writes its duration bare.
    const SHAPE: Shape =
        Shape::Either(&[Period::SHAPE, object! { ; name: "WorkingLength", one_of: Length::FIELDS.split_at(1).1 }]);
}

impl Decode for Warning {
    fn decode(node: Node) -> Self {
        Self(if node.is_map() { Length::decode(node) } else { Length::Duration(Period::decode(node)) })
    }
}

/// When an escalation level fires, counted from the deadline.
#[derive(Clone, Debug)]
pub enum After {
    Due,
    Moment(Moment),
}

impl Shaped for After {
    const SHAPE: Shape = Shape::Either(&[Shape::Words(&["due"]), Period::SHAPE, AT]);
}

impl Decode for After {
    fn decode(node: Node) -> Self {
        if node.text() == "due" { Self::Due } else { Self::Moment(Moment::decode(node)) }
    }
}

record! {
    /// A deadline given by its length.
    pub struct Term {
        /// The calendar of the working units; by default that of the process.
        optional calendar: Option<At<Name>> = CALENDAR_KEY,
        /// Records a warning this long before the deadline.
        optional warn_before: Option<Warning>,
    } + one_of length: Length

    /// One level of escalation. Every level counts from the deadline, not from the level before.
    pub struct Escalation {
        /// `due` for the deadline itself, or how long after it.
        required after: At<After>,
        /// `remind` the assignee, `notify` or `reassign` to `to`, or `raise` the `error`.
        required action: EscalationAction,
        /// Whom to notify, or who takes the task over.
        optional to: Vec<Assignee> = CHAIN,
        /// The error to raise in the step.
        optional error: Option<Raise>,
    }
}

choice! {
    /// A stretch of time.
    pub enum Length {
        /// Elapsed time, whatever the calendar says.
        Duration(Period),
        /// Working days: the same time of day, that many working dates later.
        Workdays(At<Amount>) = WORKDAYS,
        /// Hours of working time. The calendar needs `workingHours`.
        Workhours(At<Amount>) = WORKHOURS,
    }
}

words! {
    pub enum EscalationAction { Remind = "remind", Reassign = "reassign", Notify = "notify", Raise = "raise" }
}
