//! The result of one scenario.

use std::sync::Arc;
use std::time::Duration;

use super::story::{Story, words};
use super::world::Instance;
use crate::finding::{Finding, Related};
use crate::json::Json;
use crate::package::Scenario;
use crate::source::Span;
use crate::work;
use crate::yaml::NodeId;

#[derive(Debug)]
pub struct Verdict {
    pub scenario: Arc<Scenario>,
    pub status: Status,
    pub failures: Vec<Failure>,
    /// In the order of their creation, with their journals.
    pub instances: Vec<Instance>,
    pub story: Story,
    /// For a task type or a rule, the world as the scenario left it, with its log.
    pub work: Option<work::World>,
    /// They never change the status.
    pub warnings: Vec<Finding>,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The scenario could not be carried out.
    Error,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// The index of the scenario's step; 0 for the set-up.
    pub step: usize,
    pub message: String,
    pub expected: Json,
    pub actual: Json,
    /// The place in the scenario.
    pub node: NodeId,
    pub span: Span,
    pub related: Vec<Related>,
    /// The expected and the actual as a person should compare them; `None` if the message says it all.
    pub contrast: Option<(Json, Json)>,
    pub notes: Vec<String>,
}

/// Why a scenario cannot go on.
#[derive(Clone, Debug)]
pub struct Stop {
    pub message: String,
    pub status: Status,
    pub actual: Json,
    /// The place in the scenario; absent for the step that is running.
    pub node: NodeId,
    pub related: Box<[Related]>,
}

impl Verdict {
    pub fn new(scenario: &Arc<Scenario>, status: Status) -> Self {
        Self {
            scenario: scenario.clone(),
            status,
            failures: Vec::new(),
            instances: Vec::new(),
            story: Story::default(),
            work: None,
            warnings: Vec::new(),
            duration: Duration::ZERO,
        }
    }

    /// Records an unmet expectation, after which the scenario goes on.
    pub(super) fn fail(&mut self, step: usize, node: NodeId, message: String, expected: Json, actual: Json) {
        let span = self.scenario.source.document.node(node).focus();
        self.status = Status::Failed;
        let is_named = |value: &Json| value.as_str().is_some_and(|word| message.contains(&format!("`{word}`")));
        let is_said = is_named(&expected) && (actual.is_null() || is_named(&actual));
        let contrast = (!is_said).then(|| (expected.clone(), actual.clone()));
        let filled = self.scenario.source.document.node(node).placeholder();
        let related = Vec::from_iter(filled.map(|span| Related { span, message: "it fills this".to_owned() }));
        let notes = Vec::new();
        self.failures.push(Failure { step, message, expected, actual, node, span, related, contrast, notes });
    }

    /// Records why the scenario ended at the step written at `node`.
    pub(super) fn stop(&mut self, step: usize, node: NodeId, stop: Stop) {
        let Stop { message, status, actual, node, related } = stop.at(node);
        let span = self.scenario.source.document.node(node).focus();
        self.status = status;
        let notes = Vec::from_iter((!actual.is_null()).then(|| format!("found: {}", words::value(&actual))));
        let (expected, contrast) = (Json::Null, None);
        self.failures.push(Failure {
            step,
            message,
            expected,
            actual,
            node,
            span,
            related: related.into(),
            contrast,
            notes,
        });
    }
}

impl Stop {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            status: Status::Failed,
            actual: Json::Null,
            node: NodeId::ABSENT,
            related: Box::default(),
        }
    }

    /// Places it, unless it already has a more exact place.
    pub fn at(self, node: NodeId) -> Self {
        if self.node == NodeId::ABSENT { Self { node, ..self } } else { self }
    }
}
