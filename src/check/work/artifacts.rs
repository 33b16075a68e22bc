//! Artifact types, and the inputs and outputs of task types.

use super::Checker;
use crate::check::guards::{self, LARGE, SMALL};
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::task_type::{ArtifactSchema, ArtifactType, MediaTypes};
use crate::shape::{At, Name, Shape, list, pattern};
use crate::suggest::listing;

const CODE: Code = Code::InvalidArtifactSchema;

/// The published shape also lets `*/b` through.
const MEDIA_PATTERN: Shape = pattern!(
    r"^\s*(\*/\*|[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*/(\*|[A-Za-z0-9][A-Za-z0-9!#$&^_.+-]*))\s*$",
    "a media type such as `application/pdf`, a family such as `text/*`, or `*/*`"
);
const MEDIA_PATTERNS: Shape = list(&MEDIA_PATTERN, 1, 50);

impl Checker<'_> {
    pub(super) fn artifact_type(&mut self, spec: &ArtifactType) {
        let code = Code::InvalidArtifactType;
        let recode = |finding| Finding { code, ..finding };
        self.guard(spec.metadata_schema.node, |node| guards::schema(node, SMALL).into_iter().map(recode));
        self.media_patterns(&spec.media_types, code);
    }

    pub(super) fn media_patterns(&mut self, patterns: &MediaTypes, code: Code) {
        self.shape(patterns.node, &MEDIA_PATTERNS, code);
    }

    pub(super) fn artifact_schema(&mut self, schema: &ArtifactSchema) {
        self.guard(schema.node, |node| guards::size(node, LARGE));
        self.unique(schema.inputs.iter().map(|input| input.key.node), CODE, "the input");
        self.unique(schema.outputs.iter().map(|output| output.key.node), CODE, "the output");
        for key in
            schema.inputs.iter().map(|input| &input.type_).chain(schema.outputs.iter().map(|output| &output.type_))
        {
            self.reference(Kind::ArtifactType, key.node, Code::UnknownArtifactType);
        }
        for output in &schema.outputs {
            self.media_patterns(&output.media_types, CODE);
            for pattern in output.media_types.iter() {
                self.findings.extend(self.widening(&output.type_, pattern));
            }
        }
    }

    /// An output may only narrow the media types of its artifact type.
    fn widening(&self, key: &str, pattern: &At<Name>) -> Option<Finding> {
        let allowed = &self.catalog.artifact_type(key)?.media_types;
        let node = self.settled(pattern.node).filter(|_| !allowed.cover(pattern))?;
        let finding = node.finding(CODE, format!("the artifact type `{key}` does not admit all of `{pattern}`"));
        let finding = finding.hint(format!("an output can only narrow {}", listing(allowed.iter().map(At::as_str))));
        self.declared(finding, Kind::ArtifactType, key, "/mediaTypes", "what it admits")
    }
}
