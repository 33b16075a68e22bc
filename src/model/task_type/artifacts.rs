//! Artifact types, and the artifacts that a task type receives and hands in.

use super::Relation;
use crate::model::common::*;
use crate::shape::*;

pub const MEDIA_TYPE: Shape = pattern!(
    r"^([a-z0-9][a-z0-9!#$&^_.+-]*|\*)/([a-z0-9][a-z0-9!#$&^_.+-]*|\*)$",
    "a lower-case media type such as `application/pdf` or `text/*`"
)
.sized(0, 255);

const SLOT_KEY: Shape = TYPE_KEY.sized(0, 56);

words! {
    /// Whether an artifact needs stored content.
    pub enum ContentNeed { Required = "required", Optional = "optional" }
}

record! {
    /// A kind of result that tasks hand in and pass on.
    pub struct ArtifactType {
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// What such an artifact is.
        optional description: Option<Name>,
        /// The JSON Schema of its metadata.
        optional metadata_schema: OwnSchema,
        /// The media types that its content may have; any by default.
        optional media_types: MediaTypes = set(&MEDIA_TYPE, 1, 50),
        /// The largest content.
        optional max_bytes: Option<i64> = at_least(1),
    }

    /// The artifacts that a task receives and hands in.
    pub struct ArtifactSchema {
        /// Artifacts that the task receives from related tasks.
        optional inputs: Vec<ArtifactInput> = list(&ArtifactInput::SHAPE, 0, 32),
        /// Artifacts that the task hands in.
        optional outputs: Vec<ArtifactOutput> = list(&ArtifactOutput::SHAPE, 0, 32),
    }

    /// An artifact that a task receives.
    pub struct ArtifactInput {
        /// The name of the input.
        required key: At<Name> = SLOT_KEY,
        /// The key of an ArtifactType.
        required type_: At<Name> = ARTIFACT_TYPE_KEY,
        /// The relation that leads to the task that has it.
        required from: Relation = Shape::Words(&["depends_on", "spawned_by", "parent"]),
        /// The task cannot be claimed without it.
        optional required: bool,
    }

    /// An artifact that a task hands in.
    pub struct ArtifactOutput {
        /// The name of the output.
        required key: At<Name> = SLOT_KEY,
        /// The key of an ArtifactType.
        required type_: At<Name> = ARTIFACT_TYPE_KEY,
        /// The task is not accepted without it.
        optional required: bool,
        /// Narrows the media types of the artifact type.
        optional media_types: MediaTypes = set(&MEDIA_TYPE, 1, MANY),
        /// Whether it needs stored content; `required` by default.
        optional content: ContentNeed,
    }
}

/// Patterns such as `text/*`. An empty list, which stands for an absent one, admits everything.
pub type MediaTypes = At<Vec<At<Name>>>;

impl MediaTypes {
    /// Whether all that a media type or a pattern stands for is admitted. Case and parameters are ignored.
    pub fn cover(&self, media_type: &str) -> bool {
        let bare = |text: &str| text.split(';').next().unwrap_or_default().trim().to_lowercase();
        let wanted = bare(media_type);
        let covers = |pattern: String| match pattern.strip_suffix('*') {
            Some(family) => family == "*/" || wanted.starts_with(family),
            None => pattern == wanted,
        };
        self.is_empty() || self.iter().map(|pattern| bare(pattern)).any(covers)
    }
}
