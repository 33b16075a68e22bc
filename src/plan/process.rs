//! The plan of one process that is new or has changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::diff::Change;
use super::fate::{Group, Judge, MovedDeadline, Open};
use super::positions::{self, Position};
use super::versions::Declaration;
use super::{Options, Sides};
use crate::engine::Id;
use crate::finding::Finding;
use crate::instances::{self, Published, RawLine, Replayed};
use crate::program::Program;
use crate::shape::Name;
use crate::time::Instant;

#[derive(Debug)]
pub struct ProcessPlan {
    pub key: Name,
    pub from_version: Option<i64>,
    pub to_version: Option<i64>,
    /// The newest instances of the published version, replayed. `None` for a new process, errors, or a limit of 0.
    pub behaviour: Option<Vec<Replayed>>,
    /// By version.
    pub groups: Vec<Group>,
    pub deadlines: Vec<MovedDeadline>,
    /// Everywhere that an instance of the published version can wait.
    pub positions: Vec<Position>,
}

/// A plan in the making. It sees the lines of the export one by one, from any thread.
pub(super) struct Draft<'a> {
    new: Declaration<'a>,
    old: Option<Declaration<'a>>,
    old_program: Option<&'a Program>,
    judge: Judge<'a>,
    replay_limit: usize,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    open: Vec<Open>,
    /// The lines of the newest instances of the published version, up to the limit.
    newest: BTreeMap<(Instant, Id), String>,
    /// The ids of the elements of each version.
    elements: BTreeMap<i64, Vec<Name>>,
}

impl<'a> Draft<'a> {
    pub fn new(change: &'a Change, sides: Sides<'a>, published: &'a Published<'a>, options: Options) -> Option<Self> {
        let program = |checked: &'a crate::check::Checked, key: &str| checked.programs.get(key).map(|it| &*it.program);
        let old = change.old.as_deref();
        Some(Self {
            new: Declaration::of(change.new.as_deref()?)?,
            old: old.and_then(Declaration::of),
            old_program: old.zip(sides.old).and_then(|(object, checked)| program(checked, &object.key)),
            judge: Judge { checked: sides.new, published, program: program(sides.new, &change.key), now: options.now },
            replay_limit: options.replay_limit,
            seen: Mutex::default(),
        })
    }

    pub fn see(&self, line: &RawLine, text: &str) {
        let Some(old) = self.old.as_ref().filter(|old| old.object.key.value == line.definition_key) else { return };
        let open = (!line.status.is_closed()).then(|| self.judge.instance(line));
        let is_mapped = self.new.spec.migrations.iter().any(|migration| *migration.from == line.definition_version);
        let version = is_mapped.then(|| self.judge.published.version(line));
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.open.extend(open);
        if let Some(elements) = version.as_ref().and_then(|version| version.elements.as_ref()) {
            seen.elements.entry(line.definition_version).or_insert_with(|| elements.clone());
        }
        if Some(line.definition_version) == old.version() {
            seen.newest.insert((line.started_at, line.id.clone()), text.to_owned());
            if seen.newest.len() > self.replay_limit {
                seen.newest.pop_first();
            }
        }
    }

    pub fn finish(self, problems: &mut Vec<Finding>) -> ProcessPlan {
        let (new, old, judge) = (&self.new, &self.old, &self.judge);
        let mut seen = self.seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut program = judge.program;
        if let Some(old) = old {
            if old.object.source.is_sound() {
                seen.elements
                    .insert(*old.spec.version, old.outline.elements.iter().map(|it| it.id.value.clone()).collect());
            }
            let (unknown, (unstable, refused)) = (new.unknown_sources(&seen.elements), new.unstable_ids(old));
            program = program.filter(|_| unknown.is_empty() && !refused);
            problems.extend(new.version_conflict(old).into_iter().chain(unknown).chain(unstable));
        }
        let mut versions = BTreeMap::<_, Vec<_>>::new();
        seen.open.sort_by(|a, b| a.id.cmp(&b.id));
        seen.open.into_iter().for_each(|open| versions.entry(open.version).or_default().push(open));
        let groups =
            versions.into_iter().map(|(version, open)| Group::of(new, version, open, program.is_some(), problems));
        let (groups, deadlines): (_, Vec<_>) = groups.unzip();
        let behaviour = program.filter(|_| old.is_some() && self.replay_limit > 0);
        let behaviour = behaviour.map(|program| replay(seen.newest, program, judge.published, problems));
        let positions = self.old_program.zip(program).map(|(old, new)| positions::judge(old, new, problems));
        ProcessPlan {
            key: new.object.key.value.clone(),
            from_version: old.as_ref().and_then(Declaration::version),
            to_version: new.version(),
            behaviour,
            groups,
            deadlines: deadlines.into_iter().flatten().collect(),
            positions: positions.unwrap_or_default(),
        }
    }
}

/// Newest first. An instance whose journal is not reproduced gets its finding once, as an error if it was judged.
fn replay(
    lines: BTreeMap<(Instant, Id), String>,
    program: &Program,
    published: &Published,
    problems: &mut Vec<Finding>,
) -> Vec<Replayed> {
    let lines: Vec<_> = lines.into_values().rev().collect();
    let replay = |text: &String| Some(instances::replay(&RawLine::parse(text).ok()?, program, published));
    let mut replayed: Vec<_> = lines.par_iter().filter_map(replay).collect();
    let reported: HashSet<Arc<str>> = problems.iter().filter_map(|finding| finding.instance.clone()).collect();
    let unreported = replayed.iter_mut().filter(|instance| !reported.contains(&instance.instance_id));
    problems.extend(unreported.filter_map(|instance| instance.not_reproduced.take()).map(|finding| *finding));
    replayed
}
