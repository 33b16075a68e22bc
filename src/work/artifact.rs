//! What tasks hand in, and what they receive from related tasks.

use super::{PrincipalId, Reason, Refusal, TaskId, World};
use crate::json::Json;
use crate::model::task_type::{ArtifactDemand, ArtifactInput, ContentNeed};
use crate::shape::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArtifactId(pub usize);

#[derive(Clone, Debug)]
pub struct NewArtifact {
    pub type_key: Name,
    pub name: Name,
    /// An object.
    pub metadata: Json,
    /// `None` for a mere record, such as a link.
    pub content: Option<Content>,
    /// The earlier revision that it replaces.
    pub supersedes: Option<ArtifactId>,
}

#[derive(Clone, Debug)]
pub struct Content {
    pub media_type: Name,
    pub bytes: usize,
}

#[derive(Clone, Debug)]
pub struct Artifact {
    pub task: TaskId,
    pub record: NewArtifact,
}

impl World {
    /// An artifact of a type that is not registered is accepted unchecked.
    pub fn attach(&mut self, task: TaskId, by: PrincipalId, record: NewArtifact) -> Result<ArtifactId, Refusal> {
        self.people.require(by, "artifacts.write")?;
        let key = &record.type_key;
        if let Some(spec) = self.catalog.artifact_type(key) {
            if let Some(violation) = spec.metadata_schema.violation(&record.metadata) {
                return Err(Reason::InvalidArtifactMetadata.because(violation));
            }
            if let Some(Content { media_type, bytes }) = &record.content {
                let is_foreign = !spec.media_types.cover(media_type);
                Reason::MediaTypeNotAllowed.when(is_foreign, || format!("a `{key}` cannot be `{media_type}`"))?;
                let is_large = spec.max_bytes.is_some_and(|max| *bytes as i64 > max);
                Reason::ArtifactTooLarge.when(is_large, || format!("{bytes} bytes are too many for a `{key}`"))?;
            }
        }
        self.note(task, format!("{} attaches the `{key}` artifact `{}`", self.people[by].name, record.name));
        self.artifacts.push(Artifact { task, record });
        Ok(ArtifactId(self.artifacts.len() - 1))
    }

    /// The artifacts of a type that no later revision replaces, oldest first.
    fn heads(&self, type_key: &str) -> impl Iterator<Item = ArtifactId> {
        let is_head = |id: &ArtifactId| self.artifacts.iter().all(|other| other.record.supersedes != Some(*id));
        (0..self.artifacts.len())
            .map(ArtifactId)
            .filter(move |&id| &*self[id].record.type_key == type_key)
            .filter(is_head)
    }

    /// What the task receives, by declaration and then by age. The status of the source does not matter.
    pub fn inputs(&self, task: TaskId) -> Vec<(&ArtifactInput, ArtifactId)> {
        let declared = self[task].spec.artifact_schema.inputs.iter();
        let found = declared.flat_map(|input| {
            let is_from_source = move |&id: &ArtifactId| self[task].relations.contains(&(input.from, self[id].task));
            self.heads(&input.type_).filter(is_from_source).map(move |id| (input, id))
        });
        found.collect()
    }

    /// The reason names the first demand that leaves no artifact.
    pub(super) fn has_artifact(&self, task: TaskId, demand: &ArtifactDemand) -> Result<(), Refusal> {
        let key = &demand.type_;
        let own = self.heads(key).map(|id| &self[id]).filter(|artifact| artifact.task == task);
        let mut contents: Vec<_> = own.map(|artifact| artifact.record.content.as_ref()).collect();
        Reason::ArtifactMissing.when(contents.is_empty(), || format!("the task has no `{key}` artifact"))?;
        if !demand.media_types.is_empty() {
            contents.retain(|content| content.is_some_and(|content| demand.media_types.cover(&content.media_type)));
        }
        Reason::ArtifactMediaType
            .when(contents.is_empty(), || format!("no `{key}` artifact has a media type that counts"))?;
        let lacks_content = demand.content == ContentNeed::Required && contents.iter().all(Option::is_none);
        Reason::ArtifactContentMissing.when(lacks_content, || format!("no `{key}` artifact has stored content"))
    }
}
