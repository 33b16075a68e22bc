//! What a changed file must keep: the shape of its kind, and ids that are unique.

use std::collections::HashSet;

use super::{Reason, Refusal};
use crate::finding::Code;
use crate::model::invariants::{self, InvariantsFile};
use crate::model::process::Process;
use crate::model::scenario::ScenarioFile;
use crate::model::{Kind, OBJECT_FILE};
use crate::package::classify;
use crate::program::Outline;
use crate::shape::{Decode, Dialect, Shaped, validate, validate_in};
use crate::source::File;
use crate::yaml::{self, Document, Node};

pub fn check(document: &Document) -> Result<(), Refusal> {
    let (root, path) = (document.root(), document.file().path());
    let mut faults = match classify(&path.to_string_lossy()).map(|(dialect, _)| dialect) {
        _ if root.has("apiVersion") || root.has("kind") => {
            let mut faults = validate(&OBJECT_FILE, root, Code::SchemaViolation);
            // The platform ignores further keys beside the envelope, and authors keep anchors there.
            let is_extra = |node: Node| {
                node.parent().id == root.id && !["apiVersion", "kind", "key", "spec"].contains(&node.key().text())
            };
            faults.retain(|fault| !is_extra(root.at(&fault.finding.path)));
            faults
        }
        Some(dialect) => {
            let mut faults = validate_in(dialect, &ScenarioFile::SHAPE, root, Code::InvalidTest);
            // A placeholder has no shape until it is filled.
            faults.retain(|fault| dialect == Dialect::Plain || !document.node(fault.node).text().contains('<'));
            faults
        }
        None if invariants::FILES.iter().any(|file| path.ends_with(file)) => {
            validate(&InvariantsFile::SHAPE, root, Code::InvalidInvariant)
        }
        None => Vec::new(),
    };
    if root.get("kind").text() == Kind::Process.name() {
        let (outline, mut seen) = (Outline::of(&Process::decode(root.get("spec"))), HashSet::new());
        let mut ids = outline.elements.iter().map(|element| &element.id);
        if let Some(id) = ids.find(|id| !id.is_empty() && !seen.insert(id.as_str())) {
            let finding = document.node(id.node).finding(Code::DuplicateElementId, format!("the id `{id}` is taken"));
            return Err(Reason::ElementIdTaken.found(finding).hint("all elements of a process share one set of ids"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Reason::SchemaViolation.found(faults.swap_remove(0).finding)) }
}

/// Whether an object of this kind may have this key, and a file this name.
pub fn check_key(kind: Kind, key: &str) -> Result<(), Refusal> {
    let (document, _) = yaml::parse(&File::new("", format!("key: {}", yaml::quoted(key))));
    let fault = validate(kind.key_shape(), document.root().get("key"), Code::SchemaViolation).pop();
    let is_no_name = key.starts_with('.') || key.contains(|it: char| it.is_control() || r#"/\:*?"<>|@"#.contains(it));
    let why =
        fault.map(|fault| fault.finding.message).or(is_no_name.then(|| "it would not do as a file's name".to_owned()));
    why.map_or(Ok(()), |why| {
        Err(Reason::SchemaViolation.because(format!("no {} can be called `{key}`: {why}", kind.name())))
    })
}
