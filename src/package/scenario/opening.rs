//! `opening`: a scenario that begins where another one ends.

use super::{Drafts, classify};
use crate::finding::{Code, Finding};
use crate::model::scenario::Subject;
use crate::yaml::{Document, Node, NodeId};

/// How many openings may stand behind one scenario.
const MAX_CHAIN: usize = 16;

/// Each name that the file at `path` may give as its opening, with the path meant. Nearer folders come first.
fn visible<'a>(drafts: &'a Drafts, path: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    path.rmatch_indices('/').flat_map(move |(end, _)| {
        let others = drafts.keys().filter(move |other| *other != path);
        others.filter_map(move |other| Some((classify(other.strip_prefix(&path[..=end])?)?.1, other.as_str())))
    })
}

/// The path of the file's own opening.
pub fn find<'a>(drafts: &'a Drafts, path: &'a str) -> Option<&'a str> {
    let name = drafts[path].root().get("opening").as_str()?;
    let in_folder = |(end, _)| ["yaml", "yml"].map(|suffix| format!("{}{name}.scenario.{suffix}", &path[..=end]));
    let mut meant = path.rmatch_indices('/').flat_map(in_folder).filter(|other| other != path);
    meant.find_map(|other| drafts.get_key_value(&other)).map(|(path, _)| path.as_str())
}

/// The file's opening, that one's opening, and so on. `None` if one of them cannot be used.
pub fn chain<'a>(drafts: &'a Drafts, path: &'a str, findings: &mut Vec<Finding>) -> Option<Vec<&'a Document>> {
    let mut paths = vec![path];
    loop {
        let last = paths[paths.len() - 1];
        let name = drafts[last].root().get("opening");
        if name.as_str().is_none() {
            return Some(paths[1..].iter().map(|path| &drafts[*path]).collect());
        }
        let Some(next) = find(drafts, last) else {
            let message = format!("there is no other `{}.scenario.yaml` in this folder or above it", name.text());
            findings.push(name.unknown(Code::UnknownOpening, message, visible(drafts, last).map(|(name, _)| name)));
            return None;
        };
        let opening = drafts[next].root();
        if !drafts[next].is_complete() || !drafts[last].is_complete() {
            return None;
        }
        let (ours, theirs) = (subject(drafts[last].root()), subject(opening));
        let refuse = |why: &str| name.finding(Code::InvalidTest, format!("the opening `{}` {why}", name.text()));
        let fault = if paths.contains(&next) {
            refuse("leads back to this scenario")
        } else if paths.len() > MAX_CHAIN {
            refuse(&format!("makes a chain of more than {MAX_CHAIN} openings"))
        } else if opening.has("examples") {
            refuse("has a table of its own")
                .related(opening.get("examples").focus(), "this table")
                .hint("an opening takes the defaults of its placeholders from `values`")
        } else if ours.exists()
            && theirs.exists()
            && (ours.key().text(), ours.text()) != (theirs.key().text(), theirs.text())
        {
            refuse("tests something else").related(theirs.focus(), "it tests this")
        } else {
            paths.push(next);
            continue;
        };
        findings.push(fault);
        return None;
    }
}

/// The key of what a file tests.
fn subject(root: Node) -> Node {
    root.get(Subject::named(root.get("subject").text()).unwrap_or_default().name())
}

/// Lays the imported `opening` under the document's own scenario.
pub fn apply(document: &mut Document, opening: NodeId) {
    let root = document.root().id;
    document.underlay(root, opening, "given");
    document.underlay(root, opening, "mocks");
    document.prepend(document.root().get("steps").id, document.node(opening).get("steps").id);
}
