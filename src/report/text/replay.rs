//! The result of `replay`.

use codespan_reporting::diagnostic::Diagnostic;

use super::{Excerpts, findings, verdict};
use crate::instances::Replay;
use crate::report::divergences::alike;
use crate::report::{Places, printable};
use crate::suggest::count;

pub fn replay(replay: &Replay, places: &Places) -> String {
    let (mut out, mut excerpts) = (findings(&replay.problems, places), Excerpts::new(places));
    for group in alike(&replay.instances) {
        let heading = Diagnostic::error().with_message(printable(&group.summary));
        let heading = heading.with_notes_iter(group.notes().iter().map(|note| printable(note)));
        out += &excerpts.render(heading, Some(&group.divergence.span), &[]);
    }
    out += &verdict(replay.is_ok());
    out += &format!("{} replayed, {} diverged", count(replay.instances.len(), "instance"), replay.diverged());
    if replay.skipped > 0 {
        out += &format!(", {} skipped (their process is not here, or has errors)", replay.skipped);
    }
    out + "\n"
}
