//! Changes to files as a unified diff, which `git apply` and `patch -p1` accept.

use similar::TextDiff;

use super::Places;
use crate::edit::Change;
use crate::source::Rewrite;

pub fn unified(changes: &[Change], places: &Places) -> String {
    let rewrite = |Change { original, content, .. }: &Change| Rewrite {
        original: Some(original.clone()),
        path: original.path().to_owned(),
        content: content.clone(),
    };
    of_rewrites(&changes.iter().map(rewrite).collect::<Vec<_>>(), places)
}

pub fn of_rewrites(rewrites: &[Rewrite], places: &Places) -> String {
    // Only git's headers can say that a file moves, and they reach to the next one.
    let has_headers = rewrites.iter().any(Rewrite::moves);
    let file = |rewrite: &Rewrite| {
        let (path, before) = rewrite.original.as_ref().map_or((&*rewrite.path, ""), |it| (it.path(), it.content()));
        let (old, new) = (places.name(path), places.name(&rewrite.path));
        let mut out = if has_headers { format!("diff --git a/{old} b/{new}\n") } else { String::new() };
        if rewrite.moves() {
            out += &format!("rename from {old}\nrename to {new}\n");
        }
        let diff = TextDiff::from_lines(before, rewrite.content.as_str());
        out + &diff.unified_diff().header(&format!("a/{old}"), &format!("b/{new}")).to_string()
    };
    rewrites.iter().map(file).collect()
}
