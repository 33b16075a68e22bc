//! What an installation retires and switches on, against the packages that it installs.

use super::knowledge::Ontologies;
use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::model::task_type::SYSTEM_TASK_TYPE;
use crate::package::Workspace;
use crate::yaml::Node;

pub fn check(workspace: &Workspace) -> Vec<Finding> {
    let Some(source) = workspace.installation.as_ref().filter(|source| source.was_validated()) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for (kind, keys) in source.spec().get("retire").entries() {
        let Some(kind) = Kind::named(kind.text()) else { continue };
        findings.extend(source.sound_items(keys).filter_map(|key| invalid_retirement(workspace, kind, key)));
    }
    let packages = || workspace.packages.iter();
    let known = workspace.is_whole() && packages().all(|package| package.knows_all(Kind::KnowledgePack));
    let ontologies = Ontologies::new(packages().flat_map(|package| package.own(Kind::KnowledgePack)), known);
    for name in source.spec().get("knowledge").items().flat_map(|entry| source.sound_items(entry.get("packs"))) {
        findings.extend(ontologies.unavailable(name, Code::KnowledgeNotProvided, "any package of this installation"));
    }
    findings
}

fn invalid_retirement(workspace: &Workspace, kind: Kind, key: Node) -> Option<Finding> {
    if kind == Kind::TaskType && key.text() == SYSTEM_TASK_TYPE {
        let message = format!("the built-in task type `{SYSTEM_TASK_TYPE}` cannot be retired");
        return Some(key.finding(Code::InvalidRetirement, message));
    }
    workspace.packages.iter().find_map(|package| {
        let object = package.own(kind).find(|object| &*object.identity == key.text())?;
        let message =
            format!("the {} `{}` is retired, but `{}` still declares it", kind.name(), key.text(), package.key);
        let finding = key.finding(Code::InvalidRetirement, message);
        let finding = finding.related(object.source.root().get("key").span(), "declared here");
        Some(finding.hint("delete the object from the package, or its key from `retire`"))
    })
}
