//! The verdict without instances: every position at which one can wait, put to the test that real ones get.
//!
//! A position is the least state that all instances there share. Real instances stand on more, so what is refused here
//! is refused for each of them.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::elements::evident_renames;
use super::fate::way_out;
use super::migration::{Fate, Map, Migration, Obstacle, Route, stands_on};
use super::precedence::Precedence;
use super::{schema, skipped};
use crate::engine::*;
use crate::finding::{Code, Finding};
use crate::model::process::{Moment, Step, StepKind};
use crate::program::{Element, ElementKind, Owner, Part, Program, StepId};
use crate::shape::Name;
use crate::suggest::listing;
use crate::time::Instant;

#[derive(Debug)]
pub struct Position {
    pub standing: Standing,
    /// In the old version.
    pub element: Name,
    pub fate: Fate,
    /// `None` if an instance here passes.
    pub obstacle: Option<Obstacle>,
    /// The entries of `map` with which it would pass, where elements were evidently renamed.
    pub proposed: Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// The stage is active.
    Stage,
    /// The step is open, pauses before a retry, or has suspended the instance.
    Step,
    /// The timer of a stage or of the process is set.
    Timer,
    /// The step has finished, and may have to be undone.
    Compensation,
}

pub fn judge(old: &Program, new: &Program, problems: &mut Vec<Finding>) -> Vec<Position> {
    let route = Route::to(&new.spec, *old.spec.version);
    let migration = Migration { old, new, map: &route.map };
    let renames = evident_renames(migration);
    let amended: Map = route.map.clone().into_iter().chain(renames.clone()).collect();
    let (mut positions, mut carried) = (Vec::new(), Vec::new());
    let order = Precedence::of(old);
    for (standing, element, state) in old.outline.elements.iter().flat_map(|element| states_at(old, &order, element)) {
        let (verdict, mut proposed) = (migration.judge(route.fate, &state), Map::new());
        if verdict.is_err() && (Migration { map: &amended, ..migration }).judge(Fate::Migrate, &state).is_ok() {
            proposed.extend(
                stands_on(old, &state).into_iter().filter_map(|id| Some((id.clone(), renames.get(&id)?.clone()))),
            );
        }
        let obstacle = verdict.as_ref().err().cloned();
        carried.extend(
            verdict.ok().flatten().filter(|_| standing == Standing::Step).map(|state| (element.clone(), state)),
        );
        positions.push(Position { standing, element, fate: route.fate, obstacle, proposed });
    }
    problems.extend(refusals(migration, &route, &positions));
    if route.fate == Fate::Migrate {
        problems.extend(schema::narrowings(old, new));
        problems.extend(skipped::writes(migration, &carried));
    }
    positions
}

/// One warning for each cause. A position that fails for several elements joins the first warning about any of them.
fn refusals(Migration { old, new, .. }: Migration, route: &Route, positions: &[Position]) -> Vec<Finding> {
    let mut causes = IndexMap::<&Obstacle, Vec<&Position>>::new();
    for (position, obstacle) in positions.iter().filter_map(|position| Some((position, position.obstacle.as_ref()?))) {
        let overlaps = |known: &&Obstacle| {
            known.code == obstacle.code && known.elements.iter().any(|id| obstacle.elements.contains(id))
        };
        causes.entry(causes.keys().copied().find(overlaps).unwrap_or(obstacle)).or_default().push(position);
    }
    let (from, to) = (*old.spec.version, *new.spec.version);
    let warning = |(obstacle, positions): (&Obstacle, Vec<&Position>)| {
        let message = format!("an instance of version {from} would be refused {}: {obstacle}", whereabouts(&positions));
        let proposed: Map = positions.iter().flat_map(|position| position.proposed.clone()).collect();
        let entries = proposed.iter().map(|(old, new)| format!("{old}: {new}")).collect::<Vec<_>>().join(", ");
        let hint = match route.fate {
            _ if entries.is_empty() || from >= to => way_out(&new.spec, from),
            Fate::Migrate => format!("if this is a rename, add `{entries}` to the migration's `map`"),
            _ => format!(
                "if this is a rename, add `{{from: {from}, to: {to}, policy: migrate, map: {{{entries}}}}}` to `migrations`"
            ),
        };
        let spec = new.document.node(new.spec.node);
        let span =
            if route.fate == Fate::Migrate { new.document.node(route.node) } else { spec.get("version") }.focus();
        let finding = new.document.node(route.node).finding_at(span, Code::MigrationUnsafe, message).hint(hint);
        let successors = proposed.iter().filter_map(|(old, id)| Some((old, new.outline.element(id)?.id.node)));
        successors.fold(finding, |finding, (old, id)| {
            finding.related(new.document.node(id).focus(), format!("perhaps the former `{old}`"))
        })
    };
    causes.into_iter().map(warning).collect()
}

/// "while it waits at `a`, `b`, or is in the stage `c`".
fn whereabouts(positions: &[&Position]) -> String {
    let phrases = [
        (Standing::Step, "waits at"),
        (Standing::Stage, "is in the stage"),
        (Standing::Timer, "has the pending timer"),
        (Standing::Compensation, "may still have to undo"),
    ];
    let parts = phrases.into_iter().filter_map(|(standing, phrase)| {
        let ids = listing(positions.iter().filter(|it| it.standing == standing).map(|it| &*it.element));
        (!ids.is_empty()).then(|| format!("{phrase} {ids}"))
    });
    format!("while it {}", parts.collect::<Vec<_>>().join(", or "))
}

fn states_at(program: &Program, order: &Precedence, element: &Element) -> Vec<(Standing, Name, State)> {
    let (outline, id) = (&program.outline, &element.id.value);
    let mut states = Vec::new();
    let mut add = |standing, stage: Option<usize>, furnish: &dyn Fn(&mut State, Scope)| {
        let (instance_id, key) = Default::default();
        let identity =
            Identity { instance_id, definition_key: program.key.clone(), version: *program.spec.version, key };
        let mut state = State::new(program, identity, Instant::SCENARIO_START, Arc::default());
        for (other, declared) in program.spec.stages.iter().enumerate() {
            if stage == Some(other) {
                state.stages[other].status = StageStatus::Active;
            } else if !declared.repeatable && stage.is_some_and(|stage| order.follows(stage, other)) {
                state.stages[other].status = StageStatus::Completed;
            }
        }
        furnish(&mut state, stage.map_or(Scope::Process, Scope::Stage));
        states.push((standing, id.clone(), state));
    };
    match element.kind {
        ElementKind::Stage(stage) if can_stay_in(program, stage) => add(Standing::Stage, Some(stage), &|_, _| {}),
        ElementKind::Timer(index) => add(Standing::Timer, outline.timers[index].stage, &|state, scope| {
            let (purpose, at) = (
                Purpose::Boundary { timer: index, declared: id.clone() },
                &outline.timers[index].declared(&program.spec).at,
            );
            state.timers.push(timer(purpose, id, scope, at));
        }),
        ElementKind::Step(step) if can_run(program, step) => {
            let declared = &outline[step].step;
            if waits(program, step) {
                // A compensation runs wherever it was asked for, and its step's stage may have closed by then.
                let undoes = outline.enclosing(step).any(|owner| matches!(owner, Owner::Step(_, Part::OnCompensate)));
                add(Standing::Step, outline.stage_of(step).filter(|_| !undoes), &|state, scope| {
                    state.threads = threads_at(program, step, scope);
                    state.timers.extend(limit_of(declared).map(|(purpose, at)| timer(purpose, id, scope, at)));
                });
            }
            if is_undoable(declared) {
                let done = Done { n: 1, step, result: Arc::default(), compensated: false };
                add(Standing::Compensation, None, &|state, _| state.done.push(done.clone()));
            }
        }
        _ => {}
    }
    states
}

fn waits(program: &Program, step: StepId) -> bool {
    use StepKind::*;
    match &program.outline[step].step.kind {
        Human(_) | Approve(_) | Call(_) | Recall(_) | Listen(_) | Wait(_) => true,
        Try(attempt) => attempt.retry.as_ref().is_some_and(|retry| retry.delay.is_some()),
        // A suspension holds only the threads of stages.
        Suspend(_) => program.outline.stage_of(step).is_some(),
        _ => false,
    }
}

/// A stage with nothing to wait for closes within the input that opened it.
fn can_stay_in(program: &Program, stage: usize) -> bool {
    let outline = &program.outline;
    program.spec.stages[stage].exit.is_some()
        || outline.step_ids().any(|step| outline.stage_of(step) == Some(stage) && waits(program, step))
}

/// The platform notes only steps that complete, and those that merely hold a block or steer the flow never do.
fn is_undoable(step: &Step) -> bool {
    use StepKind::*;
    !step.on_compensate.is_empty()
        && !matches!(step.kind, Do(_) | Try(_) | Raise(_) | Compensate(_) | Suspend(_) | Resume(_) | Complete(_))
}

fn can_run(program: &Program, step: StepId) -> bool {
    let undone = |owner| if let Owner::Step(step, Part::OnCompensate) = owner { Some(step) } else { None };
    program.outline.enclosing(step).filter_map(undone).all(|step| is_undoable(&program.outline[step].step))
}

/// The one timer of a step whose recipe a migration keeps.
fn limit_of(step: &Step) -> Option<(Purpose, &Moment)> {
    match &step.kind {
        StepKind::Wait(moment) => Some((Purpose::Wait, moment)),
        StepKind::Call(call) => Some((Purpose::Timeout, call.timeout.as_ref()?)),
        StepKind::Listen(listen) => Some((Purpose::Timeout, listen.timeout.as_ref()?)),
        _ => None,
    }
}

fn timer(purpose: Purpose, element: &Name, scope: Scope, at: &Moment) -> Timer {
    let rule = match at {
        Moment::After(period) => Rule::Duration(period.text.clone()),
        Moment::At(cel) => Rule::At(cel.node),
    };
    Timer {
        id: Id::default(),
        n: 1,
        purpose,
        element: element.clone(),
        scope,
        activity: None,
        recipe: Recipe::Plain(rule),
        base: Instant::SCENARIO_START,
        reads: Paths::default(),
        due_at: Instant::SCENARIO_START,
        provisional: false,
        frozen: None,
        frozen_from: None,
        pauses: Vec::new(),
    }
}

/// The frames that lead to a step, outermost first. One thread holds them all: a migration tests them in that order
/// whichever thread of a fork they are in.
fn threads_at(program: &Program, step: StepId, scope: Scope) -> Vec<Thread> {
    let (outline, id) = (&program.outline, ThreadId(1));
    let (mut stack, mut inner) = (Vec::new(), Some(step));
    while let Some(step) = inner.take() {
        let block = outline[step].parent;
        let index = outline[block].steps.iter().take_while(|other| **other != step).count() + 1;
        stack.push(Frame::Sequence { block, index, binding: None });
        let Owner::Step(outer, part) = outline[block].owner else { break };
        if let (StepKind::Fork(fork), Part::Branch(_)) = (&outline[outer].step.kind, part) {
            let branches = fork.branches.iter().map(|branch| (branch.id.value.clone(), id)).collect();
            stack.push(Frame::Fork { step: outer, mode: fork.mode, branches, finished: Vec::new() });
        }
        inner = (part != Part::OnCompensate).then_some(outer);
    }
    stack.reverse();
    vec![Thread { id, scope, parent: None, stack, wait: None, event: None, step: None, task: None }]
}
