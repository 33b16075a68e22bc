//! What becomes of the open instances of one process: each one's verdict and deadlines, and their groups.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::migration::{Fate, Migration, Obstacle, ObstacleKind, Route, stands_on};
use super::versions::Declaration;
use crate::check::Checked;
use crate::engine::{self, Body, Context, Decided, Id, Input, Refusal, Revision, State};
use crate::finding::{Code, Finding, Severity};
use crate::instances::{self, Published, RawLine};
use crate::json::Json;
use crate::program::Program;
use crate::shape::Name;
use crate::suggest::{count, listing};
use crate::time::Instant;

/// The open instances of one version.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub version: i64,
    pub open: usize,
    pub fate: Fate,
    pub migration_required: bool,
    /// Old ids. `None` if the instances were not judged.
    pub stands_on: Option<BTreeSet<Name>>,
    pub blocked: Vec<Blocked>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocked {
    pub instance_id: Id,
    #[serde(skip)]
    pub instance_key: Name,
    #[serde(flatten)]
    pub obstacle: Obstacle,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MovedDeadline {
    pub instance_id: Id,
    #[serde(skip)]
    pub instance_key: Name,
    /// The new id of its step; `None` for the deadline of the process.
    pub element: Option<Name>,
    pub previous_due_at: Option<Instant>,
    pub due_at: Option<Instant>,
    pub breached: bool,
}

/// All that is kept of one open instance.
pub struct Open {
    pub version: i64,
    pub id: Id,
    key: Name,
    stands_on: Vec<Name>,
    verdict: Verdict,
}

enum Verdict {
    Unjudged,
    NotReproduced(Box<Finding>),
    Blocked(Obstacle),
    Passed(Vec<MovedDeadline>),
    /// Its state can be carried, but the new version cannot take the `migrated` input.
    Stuck(Refusal),
}

pub struct Judge<'a> {
    pub checked: &'a Checked,
    pub published: &'a Published<'a>,
    /// `None` if the new version has errors.
    pub program: Option<&'a Program>,
    pub now: Instant,
}

impl Judge<'_> {
    pub fn instance(&self, line: &RawLine) -> Open {
        let (stands_on, verdict) = self.verdict(line).unwrap_or_else(|verdict| (Vec::new(), verdict));
        Open {
            version: line.definition_version,
            id: line.id.clone(),
            key: line.instance_key.clone(),
            stands_on,
            verdict,
        }
    }

    fn verdict(&self, line: &RawLine) -> Result<(Vec<Name>, Verdict), Verdict> {
        let new = self.program.ok_or(Verdict::Unjudged)?;
        let route = Route::to(&new.spec, line.definition_version);
        if route.fate == Fate::Pin {
            return Err(Verdict::Unjudged);
        }
        let version = self.published.version(line);
        let unusable = || Verdict::Blocked(Obstacle::new(ObstacleKind::DefinitionUnusable, []));
        let old = version.program.as_deref().ok_or_else(unusable)?;
        let state = instances::rebuild(line, old, self.published).map_err(Verdict::NotReproduced)?;
        let verdict = match (Migration { old, new, map: &route.map }).judge(route.fate, &state) {
            Ok(None) => Verdict::Passed(Vec::new()),
            Ok(Some(carried)) => self.recount(line, new, &carried).map_or_else(Verdict::Stuck, Verdict::Passed),
            Err(obstacle) => Verdict::Blocked(obstacle),
        };
        Ok((stands_on(old, &state).into_iter().collect(), verdict))
    }

    /// Nothing but `migrated` is fed, so a timer that is overdue in the export does not fire first.
    fn recount(&self, line: &RawLine, new: &Program, carried: &State) -> Result<Vec<MovedDeadline>, Refusal> {
        let body = Body::Migrated { from_version: Some(line.definition_version), to_version: Some(*new.spec.version) };
        let input = Input { body, at: self.now.max(carried.clock), actor_id: None };
        let settings = line.last_settings().unwrap_or_else(|| self.checked.package.effective_settings(&Json::Null));
        let context = Context { calendars: &self.checked.calendars, settings: &settings, revision: Revision::Second };
        let (_, record) = engine::step(new, Some(carried), &input, &context)?;
        let moved = record.decisions.into_iter().filter_map(|decision| {
            let Decided::DeadlineMigrated { previous_due_at, due_at, breached, .. } = decision.kind else {
                return None;
            };
            let (instance_id, instance_key) = (line.id.clone(), line.instance_key.clone());
            Some(MovedDeadline {
                instance_id,
                instance_key,
                element: decision.element,
                previous_due_at,
                due_at,
                breached,
            })
        });
        Ok(moved.collect())
    }
}

impl Group {
    /// Sums up the instances of one version, which come in the order of their ids, and gives their deadlines.
    /// Unless `judged`, the new version has errors and the verdicts count for nothing.
    pub(super) fn of(
        new: &Declaration,
        version: i64,
        instances: Vec<Open>,
        judged: bool,
        problems: &mut Vec<Finding>,
    ) -> (Self, Vec<MovedDeadline>) {
        let (route, open) = (Route::to(new.spec, version), instances.len());
        let (mut stands_on, mut blocked, mut deadlines) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut stuck = Vec::new();
        for instance in instances.into_iter().filter(|_| judged) {
            stands_on.extend(instance.stands_on);
            match instance.verdict {
                Verdict::Unjudged => {}
                Verdict::NotReproduced(finding) => problems.push(finding.severity(Severity::Error)),
                Verdict::Blocked(obstacle) => {
                    blocked.push(Blocked { instance_id: instance.id, instance_key: instance.key, obstacle });
                }
                Verdict::Passed(moved) => deadlines.extend(moved),
                Verdict::Stuck(refusal) => stuck.push((instance.key, refusal)),
            }
        }
        if let Some((_, first)) = stuck.first() {
            let keys = listing(stuck.iter().map(|(key, _)| &**key));
            let node = new.node(first.origin.as_ref().map_or(route.node, |origin| origin.node));
            problems
                .push(node.finding(Code::MigrationUnsafe, format!("{keys} cannot go on after the migration: {first}")));
        }
        let stands_on = (judged && route.fate != Fate::Pin).then_some(stands_on);
        let group =
            Self { version, open, fate: route.fate, migration_required: !blocked.is_empty(), stands_on, blocked };
        if let Some(first) = group.blocked.first() {
            let message = format!(
                "{} of {} of version {version} would be refused: {}",
                group.blocked.len(),
                count(open, "open instance"),
                first.obstacle
            );
            problems
                .push(new.node(route.node).finding(Code::MigrationRequired, message).hint(way_out(new.spec, version)));
            deadlines.clear();
        }
        (group, deadlines)
    }

    /// The keys of the blocked instances, by what blocks them.
    pub fn obstacles(&self) -> IndexMap<&Obstacle, Vec<&str>> {
        let mut obstacles = IndexMap::<_, Vec<_>>::new();
        self.blocked.iter().for_each(|it| obstacles.entry(&it.obstacle).or_default().push(&*it.instance_key));
        obstacles
    }
}

/// The advice for instances of version `from` that cannot follow.
pub(super) fn way_out(new: &crate::model::process::Process, from: i64) -> String {
    match Route::to(new, from).fate {
        Fate::Unaffected if from >= *new.version => {
            "raise `version`, and add a migration that pins them or maps what they stand on".to_owned()
        }
        Fate::Unaffected => format!(
            "add `{{from: {from}, to: {}, policy: pin}}` to `migrations`, or `policy: migrate` with a `map`",
            new.version
        ),
        _ => "keep the element in its place, name its successor in `map`, or write `policy: pin`".to_owned(),
    }
}
