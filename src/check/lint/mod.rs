//! Our own warnings: what the platform accepts, and what hurts later.
//!
//! Each must be true whenever it fires, so every lint stays silent when in doubt.

pub mod allow;
mod envelope;
mod known;
pub(super) mod process;
mod references;
mod rule;
mod scalar;
pub(super) mod scenario;
#[cfg(test)]
mod tests;

use super::guards::invalid_schema;
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::package::Package;

/// The lints that need nothing but a package's own files.
pub(super) fn check_files(package: &Package, findings: &mut Vec<Finding>) {
    let observations = package.observations.iter().map(|observation| &observation.source);
    for source in package.sources().chain(observations).filter(|source| source.document.is_complete()) {
        scalar::check(source, findings);
        allow::check(&source.document, findings);
    }
    for observation in package.observations.iter().filter(|observation| !observation.schema.json().is_null()) {
        findings.extend(invalid_schema(
            observation.schema.json(),
            observation.source.root(),
            Code::InvalidObservationSchema,
        ));
    }
    envelope::check(&package.manifest_source, findings);
    for object in &package.objects {
        envelope::check(&object.source, findings);
        references::check(&object.source, findings);
        if object.kind == Kind::WorkRule {
            rule::check(object.source.spec(), findings);
        }
    }
}
