//! Instances that wait for nothing, and whether anything from outside gets them going again.

use std::collections::{HashSet, VecDeque};

use super::moves::{Here, Position};
use super::subject::Subject;
use super::sweep::Fan;
use crate::engine::{Activity, Awaited, Decided, ExitCause, StageStatus, State, Status};
use crate::expr::{self, Segment};
use crate::model::common::Cel;
use crate::model::process::{Stage, StepKind};
use crate::program::{Owner, Program, StepId, writes_of};
use crate::scenario::world::World;

/// How many inputs the search for a way on may take.
const PATIENCE: usize = 600;
/// The same where no guard can change, so that only a timer or a person's own step might help.
const LITTLE_PATIENCE: usize = 60;

/// What holds an instance up.
pub enum Obstacle<'p> {
    Exit(&'p Stage, &'p Cel),
    Entry(&'p Stage, &'p Cel),
    /// A `listen` that no event is routed to, or a vote in which nobody is asked.
    Step(&'p Activity),
}

impl<'a> Subject<'a> {
    /// Whether the instance is running with nothing open that anybody could answer.
    pub fn is_idle(&self, world: &World, instance: usize) -> bool {
        let state = world.instances[instance].state.as_ref().filter(|state| state.status == Status::Running);
        state
            .is_some_and(|state| state.activities.iter().all(|activity| self.is_dead(world, instance, state, activity)))
    }

    fn is_dead(&self, world: &World, instance: usize, state: &State, activity: &Activity) -> bool {
        let program = &world.instances[instance].program;
        let is_unanswerable =
            match (&activity.awaited, activity.place.map(|place| &program.outline[place.step].step.kind)) {
                (_, Some(StepKind::Listen(listen))) => {
                    let routed: Vec<_> =
                        program.spec.correlate.iter().map(|entry| super::values::topic(&entry.on)).collect();
                    !listen.any.iter().any(|option| routed.contains(&super::values::topic(&option.on)))
                }
                (Awaited::Approval(_), _) => {
                    !world.approvals.iter().any(|it| it.pending && world.polls[it.poll].activity == activity.id)
                }
                _ => false,
            };
        is_unanswerable && state.timers_of(Some(&activity.id)).all(|timer| timer.is_of_deadline())
    }

    /// Whether an idle instance is certain to stay so, unless it is aborted.
    pub fn is_stalled(&self, position: &Here<'a>, instance: usize) -> bool {
        let program = &position.world.instances[instance].program;
        // No scenario can address a child, whose key is made of ids.
        if instance > 0 && !program.spec.correlate.is_empty() {
            return false;
        }
        let may_be_freed =
            position.world.instances[instance].state.as_ref().is_some_and(|it| may_be_freed(program, it));
        let limit = self.spent.get() + if may_be_freed { PATIENCE } else { LITTLE_PATIENCE };
        let (mut pending, mut seen) =
            (VecDeque::from([position.clone()]), HashSet::from([self.sight.fingerprint(&position.world)]));
        while let Some(from) = pending.pop_front() {
            let mut fan = Fan::new(self, from);
            while let Some(next) = fan.next(self) {
                if next.as_ref().is_some_and(|next| moves_on(next, instance)) {
                    return false;
                }
                if self.spent.get() > limit {
                    return !may_be_freed;
                }
                pending.extend(next.filter(|next| seen.insert(self.sight.fingerprint(&next.world))));
            }
        }
        let is_unsure = self.sources.is_guessing || self.channels.iter().skip(1).any(|channel| channel.is_stumped());
        !(is_unsure && may_be_freed)
    }
}

/// Whether the last move did more to the instance than to end it from an event's or a timer's block.
fn moves_on(position: &Position, instance: usize) -> bool {
    let program = &position.world.instances[instance].program;
    let mut decisions =
        position.news().filter(|(index, _)| *index == instance).flat_map(|(_, record)| &record.decisions);
    decisions.any(|decision| match &decision.kind {
        Decided::StageEntered { .. } | Decided::StageExited { cause: ExitCause::Exit | ExitCause::WorkDone, .. } => {
            true
        }
        Decided::Completed { .. } => {
            let step = decision.element().and_then(|id| program.outline.step_named(id));
            step.is_none_or(|step| matches!(root_of(program, step), Some(Owner::Stage(_) | Owner::Discretionary(_))))
        }
        _ => false,
    })
}

fn root_of(program: &Program, step: StepId) -> Option<Owner> {
    program.outline.enclosing(step).last()
}

/// Whether something besides the steps of stages can change what the guards that are still judged read.
fn may_be_freed(program: &Program, state: &State) -> bool {
    let outside = program.outline.step_ids().filter(|&step| !matches!(root_of(program, step), Some(Owner::Stage(_))));
    let writes = outside.flat_map(|step| writes_of(&program.outline[step].step));
    let writes = writes.chain(program.spec.correlate.iter().flat_map(|entry| entry.set.iter()));
    let written: Vec<_> = writes.filter_map(|(path, _)| path.split('.').next()).collect();
    let guards = program.spec.stages.iter().zip(&state.stages).flat_map(|(stage, stands)| match stands.status {
        StageStatus::Active => stage.exit.iter().chain(stage.milestones.iter().map(|it| &it.when)).collect(),
        StageStatus::Completed if !stage.repeatable => Vec::new(),
        StageStatus::Available | StageStatus::Completed => Vec::from_iter(&stage.entry),
    });
    guards.flat_map(|guard| program.expr(guard).reads()).any(|read| match (read.slot, read.segments.first()) {
        (Some(expr::DATA), Some(Segment::Field(field))) => written.contains(&field.as_str()),
        (slot, _) => matches!(slot, Some(expr::DATA | expr::EVENT | expr::INSTANCE)),
    })
}

/// All that holds up a stalled instance, the likeliest culprit first.
pub fn obstacles<'p>(program: &'p Program, state: &'p State) -> Vec<Obstacle<'p>> {
    let stages = || program.spec.stages.iter().zip(&state.stages);
    let with = |status| stages().filter(move |(_, stage)| stage.status == status).map(|(stage, _)| stage);
    let exits = with(StageStatus::Active).filter_map(|stage| Some(Obstacle::Exit(stage, stage.exit.as_ref()?)));
    let mut entries: Vec<_> =
        with(StageStatus::Available).filter_map(|stage| Some((stage, stage.entry.as_ref()?))).collect();
    // A stage that waits for one that is itself held up is no news.
    let is_in_line = |entry: &Cel| {
        let reads = program.expr(entry).reads().iter().filter(|read| read.slot == Some(expr::STAGE));
        let mut awaited = reads
            .filter_map(|read| if let Some(Segment::Field(id)) = read.segments.first() { Some(id) } else { None })
            .peekable();
        awaited.peek().is_some() && awaited.all(|id| with(StageStatus::Completed).all(|stage| stage.id.as_str() != id))
    };
    if entries.iter().any(|(_, entry)| !is_in_line(entry)) || with(StageStatus::Active).next().is_some() {
        entries.retain(|(_, entry)| !is_in_line(entry));
    }
    let entries = entries.into_iter().map(|(stage, entry)| Obstacle::Entry(stage, entry));
    state.activities.iter().map(Obstacle::Step).chain(exits).chain(entries).collect()
}

impl Obstacle<'_> {
    pub fn node(&self, program: &Program) -> crate::yaml::NodeId {
        match self {
            Self::Exit(_, guard) | Self::Entry(_, guard) => guard.node,
            Self::Step(activity) => {
                program.outline.element(&activity.element).map_or(program.spec.node, |it| it.id.node)
            }
        }
    }
}
