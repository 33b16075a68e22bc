//! `schemas/observations/<kind>.yaml`: the JSON Schema of an observation's payload. The platform ignores these files.

use super::Source;
use crate::finding::{Code, Finding, Severity};
use crate::json::Schema;
use crate::shape::{Decode, Name};
use crate::yaml::Document;

#[derive(Debug)]
pub struct Observation {
    pub kind: Name,
    /// Of `event.payload`. Null, which admits everything, if the file does not parse.
    pub schema: Schema,
    pub source: Source,
}

impl Observation {
    /// The kind that the file at `path` within a package describes, if it describes one.
    pub(super) fn kind_at(path: &str) -> Option<&str> {
        let (kind, extension) = path.strip_prefix("schemas/observations/")?.rsplit_once('.')?;
        (extension != "json" && !kind.contains('/')).then_some(kind)
    }

    /// `findings` are those of parsing. They all become warnings, since the platform refuses nothing here.
    pub(super) fn new(kind: &str, path: &str, document: Document, findings: &mut Vec<Finding>) -> Self {
        let source = Source::new(path, document, Vec::new(), findings);
        let schema = if findings.is_empty() { Schema::decode(source.root()) } else { Schema::new(Default::default()) };
        for finding in findings {
            (finding.code, finding.severity) = (Code::InvalidObservationSchema, Severity::Warning);
        }
        Self { kind: kind.into(), schema, source }
    }
}
