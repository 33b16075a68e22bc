//! The errors that a process sees, and the inputs that the engine will not take.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::journal::or_default;
use crate::calendar::CalendarError;
use crate::expr::EvalError;
use crate::json::Json;
use crate::program::Program;
use crate::shape::Name;
use crate::yaml::NodeId;

/// The status of every error that comes of computing something.
pub(super) const UNPROCESSABLE: i64 = 422;

/// What a step raises and `try` handles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProcessError {
    #[serde(default, deserialize_with = "or_default", rename = "type")]
    pub type_: Name,
    pub status: Option<i64>,
    pub detail: Option<Name>,
    #[serde(skip)]
    pub origin: Option<Arc<Origin>>,
}

/// The place in the process's file that caused an error. The journal does not record it.
#[derive(Debug)]
pub struct Origin {
    pub node: NodeId,
    /// Set when `node` is an expression that failed to evaluate.
    pub eval: Option<EvalError>,
}

impl ProcessError {
    pub fn new(type_: impl Into<Name>, status: Option<i64>, detail: Option<Name>) -> Self {
        Self { type_: type_.into(), status, detail, origin: None }
    }

    /// An error that the engine words itself.
    pub(super) fn worded(type_: &str, status: i64, detail: impl Into<Name>) -> Self {
        Self::new(type_, Some(status), Some(detail.into()))
    }

    /// The value at `node` is unusable. As on the platform, the detail begins with its pointer.
    pub(super) fn unusable(type_: &str, program: &Program, node: NodeId, why: impl fmt::Display) -> Self {
        Self::worded(type_, UNPROCESSABLE, format!("{}: {why}", program.pointer(node))).at(node)
    }

    pub(super) fn of_expression(program: &Program, node: NodeId, error: EvalError) -> Self {
        let worded = Self::unusable(error.code(), program, node, &error);
        Self { origin: Some(Arc::new(Origin { node, eval: Some(error) })), ..worded }
    }

    pub(super) fn at(self, node: NodeId) -> Self {
        Self { origin: Some(Arc::new(Origin { node, eval: None })), ..self }
    }

    /// What `catch[].as` binds.
    pub(super) fn variable(&self) -> Json {
        serde_json::json!({"type": self.type_, "status": self.status, "detail": self.detail})
    }
}

impl PartialEq for ProcessError {
    fn eq(&self, other: &Self) -> bool {
        (&self.type_, self.status, &self.detail) == (&other.type_, other.status, &other.detail)
    }
}

impl From<CalendarError> for ProcessError {
    fn from(error: CalendarError) -> Self {
        Self::worded(error.code(), UNPROCESSABLE, error.to_string())
    }
}

impl fmt::Display for ProcessError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.type_)?;
        self.detail.iter().filter(|detail| !detail.is_empty()).try_for_each(|detail| write!(f, ": {detail}"))
    }
}

/// An error and the element where it arose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(flatten)]
    pub error: ProcessError,
    pub element: Option<Name>,
}

impl Failure {
    pub(super) fn of(element: &Name, error: ProcessError) -> Self {
        Self { error, element: Some(element.clone()) }
    }
}

/// Why an input leaves no record and the state as it was.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
    pub origin: Option<Arc<Origin>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// The input makes no sense for this process, and the platform rejects it.
    Rejected,
    /// The process meets an error that nothing catches, and the platform crashes on it.
    Uncaught,
}

impl Refusal {
    pub(super) fn rejected(message: impl Into<String>) -> Self {
        Self { kind: RefusalKind::Rejected, message: message.into(), origin: None }
    }

    pub(super) fn uncaught(what: impl fmt::Display) -> Self {
        let message = format!("{what}; the platform stops here with an internal error");
        Self { kind: RefusalKind::Uncaught, message, origin: None }
    }

    /// `what` has gone past [`super::MAX_WORK`].
    pub fn overworked(what: &str) -> Self {
        let (limit, why) = (super::MAX_WORK >> 20, "does a loop run too long, or its data grow with every round?");
        let message = format!("limit_exceeded: {what} computes and copies more than {limit} MiB of values; {why}");
        Self { kind: RefusalKind::Uncaught, message, origin: None }
    }

    /// `place` cannot be computed, and nothing on the platform handles that.
    pub(super) fn uncomputable(place: impl fmt::Display, error: ProcessError) -> Self {
        let refusal = Self::uncaught(format_args!("{place} cannot be computed ({error})"));
        Self { origin: error.origin, ..refusal }
    }

    pub(super) fn at(self, node: NodeId) -> Self {
        Self { origin: Some(Arc::new(Origin { node, eval: None })), ..self }
    }

    /// Names the element that was at work, unless the refusal knows its place already.
    pub(super) fn within(self, element: &str, node: NodeId) -> Self {
        match self.origin {
            Some(_) => self,
            None => Self { message: format!("in `{element}`, {}", self.message), ..self }.at(node),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
