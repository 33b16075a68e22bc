//! Applies the fixes of findings, round after round: one fix may uncover the next finding.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::check::Analysis;
use crate::finding::{Fix, Safety};
use crate::source::{Edit, File, Memory, Overlay, Snapshot, applied};
use crate::yaml;

/// A syntax error hides the next one, so a file may need a round for each.
const MAX_ROUNDS: usize = 50;

/// One file before and after.
pub struct Change {
    pub original: Arc<File>,
    pub content: String,
    pub fixes: usize,
}

/// The changes that the fixes up to `safety` make in the selected packages, and the analysis of the result.
pub fn fix_all(
    snapshot: &dyn Snapshot,
    safety: Safety,
    analyse: impl Fn(&dyn Snapshot) -> Analysis,
) -> (Vec<Change>, Analysis) {
    let mut changes: BTreeMap<PathBuf, Change> = BTreeMap::new();
    let mut overlay = Overlay { files: Memory::default(), below: snapshot };
    let mut analysis = analyse(&overlay);
    for _ in 0..MAX_ROUNDS {
        let round = round(&analysis, safety);
        if round.is_empty() {
            break;
        }
        for Change { original, content, fixes } in round {
            overlay.files.insert(original.path(), content.clone());
            let change = changes.entry(original.path().to_owned()).or_insert(Change {
                original,
                content: String::new(),
                fixes: 0,
            });
            (change.content, change.fixes) = (content, change.fixes + fixes);
        }
        analysis = analyse(&overlay);
    }
    (changes.into_values().filter(|change| change.content != change.original.content()).collect(), analysis)
}

/// As many fixes as do not touch each other. The rest wait for the next round.
fn round(analysis: &Analysis, safety: Safety) -> Vec<Change> {
    let mut files: BTreeMap<PathBuf, (Vec<Edit>, usize)> = BTreeMap::new();
    for checked in analysis.workspace.editable().map(|index| &analysis.packages[index]) {
        let fixes = checked.findings.iter().filter_map(|finding| finding.fix.as_ref());
        for Fix { edits, .. } in fixes.filter(|fix| fix.safety <= safety) {
            let path = edits[0].span.file.path();
            let (taken, count) = files.entry(path.to_owned()).or_default();
            let touches = |edit: &Edit| {
                let range = &edit.span.range;
                taken.iter().any(|other| other.span.range.start <= range.end && range.start <= other.span.range.end)
            };
            if path.starts_with(&checked.package.folder) && !edits.iter().any(touches) {
                taken.extend(edits.iter().cloned());
                *count += 1;
            }
        }
    }
    let changes = files.into_values().filter_map(|(mut edits, fixes)| {
        edits.sort_by_key(|edit| edit.span.range.start);
        let change = Change { original: edits.first()?.span.file.clone(), content: applied(&edits), fixes };
        (change.content != change.original.content() && !breaks_syntax(&change)).then_some(change)
    });
    changes.collect()
}

fn breaks_syntax(change: &Change) -> bool {
    let parses = |content: &str| yaml::parse_by_name(&File::new(change.original.path(), content)).0.is_complete();
    !parses(&change.content) && parses(change.original.content())
}
