//! One identity defined twice, in one package or across the packages that are installed together.

use std::collections::HashMap;

use crate::finding::{Code, Finding};
use crate::model::Kind;
use crate::package::{Object, Workspace};

/// The findings of each package, on the later definition.
pub fn find(workspace: &Workspace) -> Vec<Vec<Finding>> {
    let mut defined: HashMap<_, Vec<(usize, &Object)>> = HashMap::new();
    let mut findings = vec![Vec::new(); workspace.packages.len()];
    for (index, (package, findings)) in workspace.packages.iter().zip(&mut findings).enumerate() {
        for object in &package.objects {
            let version = (object.kind == Kind::ConnectionType).then(|| object.source.spec().get("version").text());
            let namesakes = defined.entry((object.kind, &object.identity, version)).or_default();
            if let Some((_, earlier)) = namesakes.iter().find(|(other, _)| workspace.are_together(*other, index)) {
                let message = format!("the {} `{}` is defined twice", object.kind.name(), object.identity);
                let finding = super::knowledge::conflict(earlier, object)
                    .unwrap_or_else(|| object.source.root().get("key").finding(Code::DuplicateObject, message));
                findings.push(finding.related(earlier.source.root().get("key").span(), "first defined here"));
            }
            namesakes.push((index, object));
        }
    }
    findings
}
