//! Finds in an export the instances that scenarios go on with.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::check::Analysis;
use crate::cli::replay::with_export;
use crate::engine::Id;
use crate::finding::Finding;
use crate::instances::{self, RawLine, Resumable};
use crate::package::Scenario;
use crate::plan;

pub(super) fn resumable(
    export: &Path,
    analysis: &Analysis,
    scenarios: &[Arc<Scenario>],
) -> Result<Resumable, Box<Finding>> {
    let named = scenarios.iter().filter_map(|scenario| scenario.source.root().at("/given/fromInstance").as_str());
    let wanted: HashSet<Id> = named.map(Id::from).collect();
    let mut ids = wanted.clone();
    // Only these lines are kept, so each generation of children takes another pass.
    loop {
        let is_child = |line: &RawLine| line.parent().is_some_and(|(parent, _)| ids.contains(parent));
        let keep = |line: &RawLine, text: &str| {
            let is_needed = ids.contains(&line.id) || (is_child(line) && !line.status.is_closed());
            is_needed.then(|| Box::new((line.id.clone(), text.to_owned())))
        };
        let lines = with_export(export, |export| instances::read(export, keep))?;
        let (found, texts): (Vec<_>, Vec<_>) = lines.into_iter().flatten().map(|line| *line).unzip();
        if found.iter().all(|id| ids.contains(id)) {
            return Ok(plan::resumable(analysis, &wanted, &texts));
        }
        ids.extend(found);
    }
}
