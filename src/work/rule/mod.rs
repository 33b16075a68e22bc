//! Work rules: the language of their paths, conditions and templates, and their evaluation.

mod condition;
mod effects;
mod evaluation;
mod fact;
mod items;
mod path;
mod template;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use condition::{Condition, ConditionError};
pub use evaluation::{CONDITION, Evaluation, FILTER, RuleResult};
pub use fact::Fact;
pub use path::{Path, Read, Reader, Root, Usage};
pub use template::{Template, is_lone_placeholder, placeholders};

use crate::model::rule::WorkRule;
use crate::shape::Name;

/// The event in which the platform records an observation.
pub const OBSERVATION_EVENT: &str = "observation.recorded";

/// A rule without errors, with its paths, conditions and templates parsed.
#[derive(Debug)]
pub struct Rule {
    pub key: Name,
    pub spec: Arc<WorkRule>,
    pub condition: Condition,
    /// The inputs of the interpretation.
    pub inputs: Template,
    pub for_each: Option<Path>,
    /// `where`.
    pub filter: Condition,
    /// A mapping with the action's `taskType`, `dedupKeyTemplate`, `fields`, `acceptance` and `check`.
    pub action: Template,
    /// Whether any part reads `task`.
    pub reads_task: bool,
}
