//! Changes to files as a unified diff, which `git apply` and `patch -p1` accept.

use similar::TextDiff;

use super::Places;
use crate::edit::Change;

pub fn unified(changes: &[Change], places: &Places) -> String {
    let file = |change: &Change| {
        let name = places.name(change.original.path());
        let diff = TextDiff::from_lines(change.original.content(), change.content.as_str());
        diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string()
    };
    changes.iter().map(file).collect()
}
