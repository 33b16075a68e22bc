//! What a rename has missed, as far as checks and scenarios can tell.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::rename::words;
use super::{Draft, Reason, Refusal};
use crate::check::Analysis;
use crate::finding::{Code, Finding};
use crate::model::manifest::Manifest;
use crate::package::{MANIFEST, Package};
use crate::scenario::{self, Status};
use crate::shape::Decode;
use crate::source::Snapshot;

/// Refuses a new error, and gives the scenarios that have begun to fail.
pub fn compare(before: &Analysis, after: &Analysis) -> Result<Vec<PathBuf>, Refusal> {
    if let Some(error) = new_findings(before, after).find(|finding| finding.is_error()) {
        let message = format!("the rename would leave an error: {}", error.message);
        return Err(Refusal { message, hint: None, ..Reason::EditUnsafe.found(error.clone()) });
    }
    Ok(broken(before, after))
}

/// Whether there is no new finding, and no scenario has begun to fail. The manifest may be yet to change.
pub fn is_harmless(before: &Analysis, after: &Analysis) -> bool {
    new_findings(before, after).all(|finding| finding.code == Code::InvalidRename) && broken(before, after).is_empty()
}

/// Those of a code that their file did not have.
fn new_findings<'a>(before: &Analysis, after: &'a Analysis) -> impl Iterator<Item = &'a Finding> + use<'a> {
    let identity =
        |it: &Finding| (it.code.name(), it.is_error(), it.span.as_ref().map(|span| span.file.path().to_owned()));
    let known: HashSet<_> = before.all_findings().map(identity).collect();
    after.all_findings().filter(move |finding| !known.contains(&identity(finding)))
}

fn broken(before: &Analysis, after: &Analysis) -> Vec<PathBuf> {
    let failing_now = failing(after);
    if failing_now.is_empty() { Vec::new() } else { failing_now.difference(&failing(before)).cloned().collect() }
}

fn failing(analysis: &Analysis) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for &index in &analysis.workspace.selected {
        let scenarios = &analysis.packages[index].package.scenarios;
        let run = scenario::run(analysis, index, scenarios, Vec::new());
        let failed = scenarios.iter().zip(&run.verdicts).filter(|(_, verdict)| verdict.status != Status::Passed);
        files.extend(failed.map(|(scenario, _)| scenario.source.document.file().path().to_owned()));
    }
    files
}

/// The packages beside this one that require it and have the word `name` in a file.
pub fn dependants(draft: &Draft, package: &Package, name: &str) -> Vec<PathBuf> {
    let requires = |manifest: &PathBuf| {
        let manifest = draft.open(manifest).map(|document| Manifest::decode(document.root().get("spec")));
        manifest.is_ok_and(|manifest| manifest.requires.iter().any(|it| it.package.value == package.key))
    };
    let has_name = |folder: &PathBuf| {
        let files = draft.list(folder, usize::MAX).into_iter();
        let mut files = files.filter(|file| file.extension().is_some_and(|it| it == "yaml" || it == "yml"));
        files.any(|file| draft.read(&file).is_ok_and(|file| words(file.text(), name).next().is_some()))
    };
    let files = package.folder.parent().map(|shelf| draft.list(shelf, 2)).unwrap_or_default();
    let manifests = files.into_iter().filter(|file| file.ends_with(MANIFEST)).filter(requires);
    let folders: BTreeSet<_> = manifests.filter_map(|file| Some(file.parent()?.to_owned())).filter(has_name).collect();
    folders.into_iter().collect()
}
