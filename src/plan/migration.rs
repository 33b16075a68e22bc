//! The one migration function: what an instance stands on, and carrying its state to another version.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::engine::{
    Activity, Compensation, Done, Frame, Identity, Purpose, Rule, Scope, StageState, StageStatus, State, Thread, Timer,
};
use crate::model::process::{MigrationPolicy, Process};
use crate::program::{BlockId, ElementKind, Program, StepId};
use crate::shape::Name;
use crate::suggest::listing;
use crate::yaml::NodeId;

/// From old ids to new ones.
pub type Map = BTreeMap<Name, Name>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Pin,
    Migrate,
    /// No migration leads from the version, so its instances stay on it.
    Unaffected,
}

/// What a version says of the instances of an earlier one.
#[derive(Clone, Debug)]
pub struct Route {
    pub fate: Fate,
    pub map: Map,
    /// The migration, or without one the spec.
    pub node: NodeId,
}

impl Route {
    /// Migrations never chain: only one that leads straight to this version counts.
    pub fn to(spec: &Process, from: i64) -> Self {
        let mut migrations = spec.migrations.iter();
        let Some(migration) = migrations.find(|it| *it.from == from && *it.to == *spec.version) else {
            return Self { fate: Fate::Unaffected, map: Map::new(), node: spec.node };
        };
        let fate = if migration.policy == MigrationPolicy::Pin { Fate::Pin } else { Fate::Migrate };
        let map = migration.map.iter().map(|(old, new)| (old.value.clone(), new.value.clone())).collect();
        Self { fate, map, node: migration.node }
    }
}

/// Why an instance cannot follow.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Obstacle {
    pub code: ObstacleKind,
    /// Old ids, sorted.
    pub elements: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    MigrationRequired,
    BlockGone,
    ElementMoved,
    ElementGone,
    ExpressionGone,
    DefinitionUnusable,
}

impl Obstacle {
    pub fn new<'a>(code: ObstacleKind, elements: impl IntoIterator<Item = &'a Name>) -> Self {
        Self { code, elements: elements.into_iter().cloned().collect() }
    }
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names = listing(self.elements.iter().map(|id| &**id));
        match self.code {
            ObstacleKind::MigrationRequired => write!(f, "the new version has no counterpart of {names}"),
            ObstacleKind::BlockGone if names.is_empty() => write!(f, "its `correlate` or `onEvent` entry is gone"),
            ObstacleKind::BlockGone => write!(f, "the block of {names} that it is in is gone"),
            ObstacleKind::ElementMoved => write!(f, "{names} has moved to another block"),
            ObstacleKind::ElementGone => write!(f, "a timer is computed from {names}, which is gone"),
            ObstacleKind::ExpressionGone => write!(f, "the `at` expression of a timer of {names} is gone"),
            ObstacleKind::DefinitionUnusable => write!(f, "its own version no longer passes the check"),
        }
    }
}

/// The ids of all the elements that an instance still needs.
pub fn stands_on(program: &Program, state: &State) -> BTreeSet<Name> {
    let outline = &program.outline;
    let step = |step: StepId| &outline[step].step.id.value;
    let scopes = state.threads.iter().map(|thread| thread.scope).chain(state.timers.iter().map(|timer| timer.scope));
    let stages = (0..state.stages.len()).filter(|&stage| state.stages[stage].status == StageStatus::Active);
    let stages =
        stages.chain(scopes.filter_map(|scope| if let Scope::Stage(stage) = scope { Some(stage) } else { None }));
    let mut ids: BTreeSet<_> = stages.map(|stage| &program.spec.stages[stage].id.value).collect();
    ids.extend(state.activities.iter().filter_map(|activity| Some(step(activity.place?.step))));
    for frame in state.threads.iter().flat_map(|thread| &thread.stack) {
        match frame {
            Frame::Sequence { block, index, .. } => {
                ids.extend(program.block_owner(*block).into_iter().chain(anchor(program, *block, *index)));
            }
            Frame::Try { step: attempt, .. } => _ = ids.insert(step(*attempt)),
            Frame::Fork { step: fork, branches, .. } => {
                ids.extend(branches.iter().map(|(id, _)| id).chain([step(*fork)]))
            }
            Frame::Compensation { compensation, .. } => ids.extend(&compensation.steps),
        }
    }
    ids.extend(state.timers.iter().filter(|timer| !is_of_process_deadline(timer)).map(|timer| &timer.element));
    ids.extend(state.done.iter().filter(|done| !done.compensated).map(|done| step(done.step)));
    ids.into_iter().cloned().collect()
}

/// The last step started in a block.
fn anchor(program: &Program, block: BlockId, index: usize) -> Option<&Name> {
    let outline = &program.outline;
    Some(&outline[*outline[block].steps.get(index.checked_sub(1)?)?].step.id.value)
}

fn is_of_process_deadline(timer: &Timer) -> bool {
    timer.is_of_deadline() && timer.activity.is_none()
}

/// Two versions of a process, and the map between their ids.
#[derive(Clone, Copy)]
pub struct Migration<'a> {
    pub old: &'a Program,
    pub new: &'a Program,
    pub map: &'a Map,
}

type Carried<T> = Result<T, Obstacle>;

impl Migration<'_> {
    /// The platform's test of an open instance. It gives the state after the move, if the instance moves.
    pub fn judge(&self, fate: Fate, state: &State) -> Carried<Option<State>> {
        match fate {
            Fate::Pin => Ok(None),
            // The platform demands this although the instance stays on its version.
            Fate::Unaffected => self.cover(state).map(|()| None),
            Fate::Migrate => self.carry(state).map(Some),
        }
    }

    pub fn id(&self, old: &Name) -> Name {
        self.map.get(old).unwrap_or(old).clone()
    }

    /// The element of the same kind that an old one becomes.
    pub fn counterpart(&self, id: &Name) -> Option<ElementKind> {
        let (old, new) = (self.old.outline.element(id)?, self.new.outline.element(&self.id(id))?);
        (self.old.outline.kind_of(old) == self.new.outline.kind_of(new)).then_some(new.kind)
    }

    fn cover(&self, state: &State) -> Carried<()> {
        let ids = stands_on(self.old, state);
        let obstacle =
            Obstacle::new(ObstacleKind::MigrationRequired, ids.iter().filter(|id| self.counterpart(id).is_none()));
        if obstacle.elements.is_empty() { Ok(()) } else { Err(obstacle) }
    }

    pub(super) fn carry(&self, state: &State) -> Carried<State> {
        self.cover(state)?;
        let (old, new) = (&self.old.spec, &self.new.spec);
        let mut stages = vec![StageState::AVAILABLE; new.stages.len()];
        for (declared, record) in old.stages.iter().zip(&state.stages) {
            if let Some(ElementKind::Stage(stage)) = self.counterpart(&declared.id) {
                stages[stage] = *record;
            }
        }
        let milestones = state.milestones.iter().filter_map(|(&(stage, index), &reached)| {
            match self.counterpart(&old.stages[stage].milestones[index].id)? {
                ElementKind::Milestone { stage, index } => Some(((stage, index), reached)),
                _ => None,
            }
        });
        // Only a step that has been undone can lack a counterpart by now, and nothing reads its entry again.
        let done = state.done.iter().filter_map(|done| Some(Done { step: self.step(done.step).ok()?, ..done.clone() }));
        let identity =
            Identity { definition_key: self.new.key.clone(), version: *new.version, ..(*state.identity).clone() };
        let mut carried = State {
            identity: Arc::new(identity),
            seq: state.seq + 1,
            stages,
            milestones: milestones.collect(),
            threads: state.threads.iter().map(|thread| self.thread(thread)).collect::<Carried<_>>()?,
            timers: state.timers.iter().map(|timer| self.timer(timer)).collect::<Carried<_>>()?,
            activities: state.activities.iter().map(|activity| self.activity(activity)).collect::<Carried<_>>()?,
            done: done.collect(),
            ..state.clone()
        };
        if let Some(element) = carried.attention.as_mut().and_then(|attention| attention.element.as_mut()) {
            *element = self.id(element);
        }
        if let Some(task) = &mut carried.last_task
            && let Some(element) = task["element"].as_str().and_then(|id| self.map.get(id))
        {
            Arc::make_mut(task)["element"] = (**element).into();
        }
        Ok(carried)
    }

    fn step(&self, step: StepId) -> Carried<StepId> {
        let id = &self.old.outline[step].step.id.value;
        if let Some(ElementKind::Step(step)) = self.counterpart(id) { Ok(step) } else { Err(uncovered(id)) }
    }

    fn scope(&self, scope: Scope) -> Carried<Scope> {
        let Scope::Stage(stage) = scope else { return Ok(scope) };
        let id = &self.old.spec.stages[stage].id.value;
        if let Some(ElementKind::Stage(stage)) = self.counterpart(id) {
            Ok(Scope::Stage(stage))
        } else {
            Err(uncovered(id))
        }
    }

    /// The block of the new version that has an old one's name, after the map.
    pub fn block(&self, block: BlockId) -> Option<BlockId> {
        let owner = self.old.block_owner(block).map(|owner| self.id(owner)).unwrap_or_default();
        self.new.block_named(&self.old.block_name_under(block, &owner))
    }

    fn thread(&self, thread: &Thread) -> Carried<Thread> {
        let stack = thread.stack.iter().map(|frame| self.frame(frame.clone())).collect::<Carried<_>>()?;
        Ok(Thread { scope: self.scope(thread.scope)?, stack, ..thread.clone() })
    }

    fn frame(&self, frame: Frame) -> Carried<Frame> {
        let ids = |ids: Vec<Name>| ids.iter().map(|id| self.id(id)).collect();
        Ok(match frame {
            Frame::Sequence { block: old, index, binding } => {
                let block =
                    self.block(old).ok_or_else(|| Obstacle::new(ObstacleKind::BlockGone, self.old.block_owner(old)))?;
                let after = |anchor: &Name| {
                    let step = self.new.outline.step_named(&self.id(anchor));
                    let position = self.new.outline[block].steps.iter().position(|other| Some(*other) == step);
                    position
                        .map(|position| position + 1)
                        .ok_or_else(|| Obstacle::new(ObstacleKind::ElementMoved, [anchor]))
                };
                Frame::Sequence { block, index: anchor(self.old, old, index).map_or(Ok(0), after)?, binding }
            }
            Frame::Try { step, attempt, phase } => Frame::Try { step: self.step(step)?, attempt, phase },
            Frame::Fork { step, mode, branches, finished } => {
                let branches = branches.iter().map(|(id, thread)| (self.id(id), *thread)).collect();
                Frame::Fork { step: self.step(step)?, mode, branches, finished: ids(finished) }
            }
            Frame::Compensation { element, compensation: Compensation { scope, steps } } => {
                let listed = || scope.split(',').map(|id| self.id(&id.into())).collect::<Vec<_>>().join(",").into();
                let scope = if &*scope == "all" { scope.clone() } else { listed() };
                let compensation = Compensation { scope, steps: ids(steps) };
                Frame::Compensation { element: element.map(|id| self.id(&id)), compensation }
            }
        })
    }

    fn activity(&self, activity: &Activity) -> Carried<Activity> {
        let mut carried = activity.clone();
        if let Some(place) = &mut carried.place {
            (place.step, carried.element) = (self.step(place.step)?, self.id(&activity.element));
        }
        Ok(carried)
    }

    fn timer(&self, timer: &Timer) -> Carried<Timer> {
        let mut carried = Timer { scope: self.scope(timer.scope)?, ..timer.clone() };
        if !is_of_process_deadline(timer) {
            carried.element = self.id(&timer.element);
        }
        if let Purpose::Boundary { timer: index, .. } = &mut carried.purpose {
            let Some(ElementKind::Timer(new)) = self.counterpart(&timer.element) else {
                return Err(uncovered(&timer.element));
            };
            *index = new;
        }
        for rule in carried.recipe.rules_mut() {
            match rule {
                Rule::At(node) => {
                    *node = self.node(*node)?;
                    if !timer.purpose.is_recounted() && self.new.expressions.get(*node).is_none() {
                        return Err(Obstacle::new(ObstacleKind::ExpressionGone, [&timer.element]));
                    }
                }
                Rule::Workdays { from: Some(node), .. } | Rule::Workhours { from: Some(node), .. } => {
                    *node = self.node(*node)?;
                }
                _ => {}
            }
        }
        Ok(carried)
    }

    /// The node at the same pointer below the counterpart of the innermost element around it; perhaps absent.
    fn node(&self, node: NodeId) -> Carried<NodeId> {
        let (pointer, root) = (self.old.pointer(node), self.new.document.root());
        let Some(element) = self.old.element_around(node) else { return Ok(root.at(&pointer).id) };
        let id = &element.id.value;
        let moved =
            self.new.outline.element(&self.id(id)).ok_or_else(|| Obstacle::new(ObstacleKind::ElementGone, [id]))?;
        let below = pointer.strip_prefix(&self.old.node_of(element).pointer()).unwrap_or_default();
        Ok(self.new.node_of(moved).at(below).id)
    }
}

fn uncovered(id: &Name) -> Obstacle {
    Obstacle::new(ObstacleKind::MigrationRequired, [id])
}
