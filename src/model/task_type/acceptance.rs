//! The criteria that a completion must pass.

use super::{ContentNeed, Inputs, MediaTypes, TaskText};
use crate::model::common::*;
use crate::shape::*;

/// Starts the key of the criterion that each required output becomes.
pub const OUTPUT_PREFIX: &str = "output.";

words! {
    /// Who or what decides a criterion.
    pub enum CriterionKind {
        Deterministic = "deterministic", ExternalState = "external_state", Human = "human", LlmJudge = "llm_judge",
    }
}

record! {
    /// One thing that must be true of completed work.
    pub struct Criterion {
        /// Its name, unique in the list.
        required key: At<Name> = pattern!("^[a-z][a-z0-9_.-]*$", "a lower-case name that starts with a letter").sized(0, 63),
        /// Who or what decides it.
        required kind: At<CriterionKind>,
        /// What must be true.
        required description: At<Name> = text(1, 2000),
        /// The details, which depend on `kind`.
        optional spec: CriterionSpec = OBJECT,
        /// It is skipped unless each of these `$.task` paths has a value.
        optional when: Vec<TaskText> = list(&pattern!(r"^\$\.task", "a path that starts with `$.task`"), 1, 8),
    }

    /// The details of a criterion of any kind.
    pub struct CriterionSpec {
        /// The skill that decides, as `name@version`.
        optional skill: Option<At<Name>> = TEXT.names("Skill"),
        /// Its inputs, with `$.task` paths.
        optional inputs: Inputs = OBJECT,
        /// Output fields and the values that count as success.
        optional expect: Data,
        /// An artifact that the task must have.
        optional artifact: Option<ArtifactDemand>,
        /// The kind of observation that counts as evidence.
        optional event: Option<Name>,
        /// The id of the principal who decides.
        optional approver: Option<At<Name>>,
        /// The role that decides, as `role:<slug>` or an id.
        optional approver_role: Option<At<Name>>,
    }

    /// An artifact that a task must have.
    pub struct ArtifactDemand {
        /// The key of an ArtifactType.
        required type_: At<Name> = ARTIFACT_TYPE_KEY,
        /// The media types that count.
        optional media_types: MediaTypes = list(&TEXT, 1, MANY),
        /// Whether it needs stored content; `required` by default.
        optional content: ContentNeed,
    }
}

impl CriterionKind {
    /// Whether a person settles it, through a gate.
    pub fn is_decision(self) -> bool {
        matches!(self, Self::Human | Self::LlmJudge)
    }
}
