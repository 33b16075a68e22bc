//! Exported instances as they would stand once the packages are published: `given.fromInstance`.

use std::collections::HashSet;
use std::sync::Arc;

use super::migration::{Fate, Migration, Route};
use crate::check::Analysis;
use crate::engine::{Id, Revision};
use crate::instances::{self, Published, RawLine, Resumable, Resumed};
use crate::model::Kind;

/// `texts` are the lines of the `wanted` instances and of their open descendants.
pub fn resumable(analysis: &Analysis, wanted: &HashSet<Id>, texts: &[String]) -> Resumable {
    let lines: Vec<_> = texts.iter().filter_map(|text| RawLine::parse(text).ok()).collect();
    let one = |id: &Id| {
        let line = lines.iter().find(|line| line.id == *id);
        let line = line.ok_or_else(|| format!("the export has no instance with the id `{id}`"))?;
        with_children(analysis, line, &lines.iter().filter(|other| other.id != *id).collect::<Vec<_>>())
    };
    wanted.iter().map(|id| (id.clone(), one(id))).collect()
}

fn with_children(analysis: &Analysis, line: &RawLine, others: &[&RawLine]) -> Result<Resumed, String> {
    let mut resumed = resume(analysis, line)?;
    let (children, rest): (Vec<&RawLine>, Vec<_>) =
        others.iter().partition(|other| other.parent().is_some_and(|(parent, _)| parent == &*line.id));
    for child in children {
        if let Some(activity) = child.parent().and_then(|(_, activity)| resumed.state.activity(activity)) {
            resumed.children.push((activity.id.clone(), with_children(analysis, child, &rest)?));
        }
    }
    Ok(resumed)
}

fn resume(analysis: &Analysis, line: &RawLine) -> Result<Resumed, String> {
    let (key, version) = (&line.definition_key, line.definition_version);
    let refusal = |why: &str| format!("the instance `{}`, of version {version} of `{key}`, {why}", line.instance_key);
    let (checked, program) = (analysis.packages.iter())
        .find_map(|checked| {
            let mut renames = checked.package.manifest.renames.iter();
            let renamed = renames.find(|it| it.kind.as_str() == Kind::Process.name() && it.from.as_str() == &**key);
            let compiled = checked.programs.get(key).or_else(|| checked.programs.get(renamed?.to.as_str()))?;
            Some((checked, &compiled.program))
        })
        .ok_or_else(|| refusal("has no process in these packages"))?;
    let published = Published::new(checked);
    let own = published.version(line).program.clone();
    let own = own.ok_or_else(|| refusal("cannot go on: its own version no longer passes the check"))?;
    let mut state = instances::rebuild(line, &own, &published).map_err(|finding| finding.message)?;
    let (route, is_current) = (Route::to(&program.spec, version), version == *program.spec.version);
    if !is_current && (route.fate != Fate::Migrate || state.is_closed()) {
        let why =
            if state.is_closed() { "it is closed" } else { "no entry of `migrations` has `policy: migrate` for it" };
        return Err(refusal(&format!("would never run version {}: {why}", *program.spec.version)));
    }
    // A version that is edited under its old number has other indexes too.
    if !Arc::ptr_eq(&own, program) {
        let carried = Migration { old: &own, new: program, map: &route.map }.carry(&state);
        state = carried.map_err(|obstacle| refusal(&format!("cannot move to the process as it is now: {obstacle}")))?;
    }
    Ok(Resumed {
        program: program.clone(),
        state,
        revision: if is_current { line.revision() } else { Revision::default() },
        migrated_from: (!is_current).then_some(version),
        settings: line.last_settings(),
        intents: line.opening_intents(),
        children: Vec::new(),
    })
}
