//! Workspace types and project templates.

use super::guards;
use crate::finding::{Code, Finding, Severity};
use crate::model::Kind;
use crate::package::{Catalog, Source};

pub fn workspace_type(catalog: &Catalog, source: &Source) -> Vec<Finding> {
    let children = source.sound_items(source.spec().get("allowedChildTypes")).filter(|key| key.text() != "*");
    let unknown = children.filter_map(|key| catalog.unresolved(Kind::WorkspaceType, key, Code::UnknownWorkspaceType));
    unknown.chain(field_schema(source)).collect()
}

/// Its lifecycle is checked with those of task types.
pub fn project_template(source: &Source) -> Vec<Finding> {
    let mut findings = field_schema(source);
    for name in ["defaultConfig", "memoryDefaults"] {
        let document = source.spec().get(name);
        findings.extend(guards::size(document, guards::LARGE));
        // The platform refuses these names in the other documents that it stores; of these two that is not documented.
        findings.extend(guards::secret_names(document).into_iter().map(|finding| finding.severity(Severity::Warning)));
    }
    findings
}

fn field_schema(source: &Source) -> Vec<Finding> {
    let schema = source.sound(source.spec().get("fieldSchema").id);
    schema.map_or_else(Vec::new, |schema| guards::schema(schema, guards::LARGE))
}
