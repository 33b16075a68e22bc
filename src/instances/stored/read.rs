//! From a stored state to the engine's. A stored state may name anything, and the engine trusts its own, so all that
//! the engine relies on is verified here.

use chrono::TimeDelta;

use super::*;
use crate::engine::{
    self, Awaited, Ballot, Binding, Compensation, Freeze, Identity, Place, Purpose, RetrospectivePhase, Rule, Scope,
    Shift, StageState, State, ThreadId, Wait,
};
use crate::program::{ElementKind, Program, StepId};

/// The error completes "the stored state ...".
type Read<T> = Result<T, String>;

/// Counts up to this leave the engine room to count on.
const LARGEST_COUNT: u32 = u32::MAX / 2;
/// The engine recurses along chains of threads.
const MOST_THREADS: usize = 1000;
/// Ten thousand years: no span between two instants is longer.
const LONGEST_SECONDS: f64 = 10_000.0 * 366.0 * 86_400.0;

impl Stored {
    /// The state in which `program` goes on from here.
    pub fn read(self, program: &Program) -> Read<State> {
        let reader = Reader { program };
        let Counters { thread, activity, timer, done } = self.counters;
        let counts = [thread, activity, timer, done].into_iter().chain(self.stages.values().map(|stage| stage.runs));
        let largest = counts.map(u64::from).fold(self.seq, u64::max);
        if largest > LARGEST_COUNT.into() || self.threads.len() > MOST_THREADS {
            return Err("has counts that no instance reaches".to_owned());
        }
        let mut stages = vec![StageState::AVAILABLE; program.spec.stages.len()];
        for (id, Stage { state: status, entered_at, runs, closed_seq }) in self.stages {
            stages[reader.stage(&id)?] = StageState { status, entered_at, runs, closed_seq };
        }
        let milestone = |(id, reached): (Name, bool)| match reader.element(&id) {
            Some(ElementKind::Milestone { stage, index }) => Ok(((stage, index), reached)),
            _ => Err(lacks("milestone", &id)),
        };
        // A migration keeps the entry of a step that was undone, even if the step is gone.
        let done = self.done.into_iter().filter(|done| !done.compensated || reader.step(&done.step).is_ok());
        let done = done.map(|Done { n, step, result, compensated }| {
            Ok(engine::Done { n, step: reader.step(&step)?, result, compensated })
        });
        let Self { instance_id, definition_key, version, key, .. } = self;
        Ok(State {
            identity: Arc::new(Identity { instance_id, definition_key, version, key }),
            status: self.status,
            outcome: self.outcome,
            error: self.error,
            attention: self.attention,
            closing: self.closing.map(|Closing::Cancel { reason, compensated }| engine::Closing {
                reason: reason.unwrap_or_default(),
                compensated,
            }),
            started_at: self.started_at,
            clock: self.clock,
            closed_at: self.status.is_closed().then_some(self.clock),
            seq: self.seq,
            counters: self.counters,
            data: self.data,
            data_survey: Default::default(),
            stages,
            milestones: self.milestones.into_iter().map(milestone).collect::<Read<_>>()?,
            threads: in_order(self.threads, thread, |stored| stored.n, |stored| reader.thread(stored))?,
            activities: in_order(self.activities, activity, |stored| stored.n, |stored| reader.activity(stored))?,
            timers: in_order(self.timers, timer, |stored| stored.n, |stored| reader.timer(stored))?,
            done: done.collect::<Read<_>>()?,
            deferred: self.deferred,
            last_task: self.last_task,
            retrospective: self.retrospective.map(|phase| match phase {
                Retrospective::Proposing { activity } => RetrospectivePhase::Proposing { activity },
                Retrospective::Review { activity } => RetrospectivePhase::Review { activity },
                Retrospective::Done { confirmed } => RetrospectivePhase::Done { confirmed },
                Retrospective::Failed { error } => RetrospectivePhase::Failed { error },
            }),
            deadline: self.sla.map(deadline),
        })
    }
}

/// In the order of creation. The engine tells objects apart by their numbers, so each must have been issued once.
fn in_order<S, T>(stored: BTreeMap<Id, S>, issued: u32, n: fn(&S) -> u32, read: impl Fn(S) -> Read<T>) -> Read<Vec<T>> {
    let mut stored: Vec<_> = stored.into_values().collect();
    stored.sort_by_key(n);
    if !stored.iter().map(n).chain([issued + 1]).is_sorted_by(|earlier, later| earlier < later) {
        return Err("numbers its threads, activities or timers at odds with its counters".to_owned());
    }
    stored.into_iter().map(read).collect()
}

fn lacks(what: &str, name: &str) -> String {
    format!("names the {what} `{name}`, which this version lacks")
}

fn needed<T>(member: Option<T>, name: &str) -> Read<T> {
    member.ok_or_else(|| format!("has an activity or a timer without its `{name}`"))
}

struct Reader<'a> {
    program: &'a Program,
}

impl Reader<'_> {
    fn element(&self, id: &str) -> Option<ElementKind> {
        self.program.outline.element(id).map(|element| element.kind)
    }

    fn stage(&self, id: &str) -> Read<usize> {
        if let Some(ElementKind::Stage(stage)) = self.element(id) { Ok(stage) } else { Err(lacks("stage", id)) }
    }

    fn step(&self, id: &str) -> Read<StepId> {
        self.program.outline.step_named(id).ok_or_else(|| lacks("step", id))
    }

    fn scope(&self, name: &str) -> Read<Scope> {
        match name {
            "process" => Ok(Scope::Process),
            "closing" => Ok(Scope::Closing),
            _ => self.stage(name.strip_prefix("stage:").ok_or_else(|| lacks("scope", name))?).map(Scope::Stage),
        }
    }

    fn thread(&self, stored: Thread) -> Read<engine::Thread> {
        Ok(engine::Thread {
            id: ThreadId(stored.n),
            scope: self.scope(&stored.scope)?,
            parent: stored.parent.as_deref().map(thread_id).transpose()?,
            stack: stored.stack.into_iter().map(|frame| self.frame(frame)).collect::<Read<_>>()?,
            wait: stored.wait.map(|id| if &*id == "fork" { Wait::Fork } else { Wait::Activity(id) }),
            event: stored.event,
            step: stored.step,
            task: stored.task,
        })
    }

    fn frame(&self, stored: Frame) -> Read<engine::Frame> {
        Ok(match stored {
            Frame::Seq { block: name, index, bindings, step_var } => {
                let block = self.program.block_named(&name).ok_or_else(|| lacks("block", &name))?;
                if index > self.program.outline[block].steps.len() {
                    return Err(lacks(&format!("step {index} of the block"), &name));
                }
                let bound = bindings.into_iter().flatten().next().or(step_var.map(|step| ("compensated".into(), step)));
                engine::Frame::Sequence { block, index, binding: bound.map(|(name, value)| Binding { name, value }) }
            }
            Frame::Try { step, attempt, phase } => engine::Frame::Try { step: self.step(&step)?, attempt, phase },
            Frame::Fork { step, mode, children, branches, finished } => {
                let branches = branches.into_iter().zip(children).map(|(id, child)| Ok((id, thread_id(&child)?)));
                engine::Frame::Fork {
                    step: self.step(&step)?,
                    mode,
                    branches: branches.collect::<Read<_>>()?,
                    finished,
                }
            }
            Frame::Compensation { scope, steps, element } => {
                engine::Frame::Compensation { element, compensation: Compensation { scope, steps } }
            }
        })
    }

    fn activity(&self, stored: Activity) -> Read<engine::Activity> {
        let awaited = match stored.kind {
            ActivityKind::Task => Awaited::Task { due: stored.due.flatten() },
            ActivityKind::Agent => Awaited::Agent,
            ActivityKind::Approval => Awaited::Approval(Ballot {
                quorum: needed(stored.quorum, "quorum")?,
                mode: stored.mode.unwrap_or_default(),
                early: stored.early.unwrap_or(true),
                total: stored.total.flatten(),
                votes: stored.votes.unwrap_or_default(),
            }),
            ActivityKind::Skill => Awaited::Skill { skill: needed(stored.skill, "skill")? },
            ActivityKind::Child => Awaited::Child { process: needed(stored.process, "process")? },
            ActivityKind::Recall => Awaited::Recall,
            ActivityKind::Listen => Awaited::Listen,
            ActivityKind::Wait => Awaited::Wait,
            ActivityKind::Retry => Awaited::Retry,
            ActivityKind::RetroSkill => Awaited::RetroSkill { skill: needed(stored.skill, "skill")? },
            ActivityKind::RetroReview => Awaited::RetroReview { proposed: needed(stored.proposed, "proposed")? },
        };
        let place = match awaited {
            Awaited::RetroSkill { .. } | Awaited::RetroReview { .. } => None,
            _ => Some(Place { thread: thread_id(&stored.thread)?, step: self.step(&stored.element)? }),
        };
        let Activity { id, n, element, opened_at, assign, sla, .. } = stored;
        let (assign, deadline) = (assign.unwrap_or_default(), sla.map(deadline));
        Ok(engine::Activity { id, n, awaited, place, element, opened_at, assign, deadline })
    }

    fn timer(&self, stored: Timer) -> Read<engine::Timer> {
        let purpose = match (stored.kind, self.element(&stored.element)) {
            (TimerKind::Boundary, Some(ElementKind::Timer(timer))) => {
                Purpose::Boundary { timer, declared: needed(stored.boundary, "boundary")? }
            }
            (TimerKind::Boundary, _) => return Err(lacks("timer", &stored.element)),
            (TimerKind::Wait, _) => Purpose::Wait,
            (TimerKind::Retry, _) => Purpose::Retry,
            (TimerKind::Timeout, _) => Purpose::Timeout,
            (TimerKind::Due, _) => Purpose::Due(needed(stored.on_due, "onDue")?),
            (TimerKind::Escalation, _) => Purpose::Escalation { level: needed(stored.level, "level")? },
            (TimerKind::Sla, _) => Purpose::Sla,
            (TimerKind::SlaWarning, _) => Purpose::SlaWarning,
        };
        let rule = |recipe| self.rule(recipe, &purpose);
        let optional = |recipe: Option<Box<Recipe>>| recipe.map(|recipe| rule(*recipe)).transpose();
        let recipe = match stored.recipe {
            Recipe::Before { due, span } => engine::Recipe::Before { due: rule(*due)?, span: rule(*span)? },
            Recipe::After { due, after } => engine::Recipe::After { due: optional(due)?, after: optional(after)? },
            plain => engine::Recipe::Plain(rule(plain)?),
        };
        let freeze = Freeze {
            at: stored.frozen_at,
            remaining: stored.remaining.map(span).transpose()?,
            unit: stored.remaining_unit.unwrap_or(Unit::Wall),
        };
        Ok(engine::Timer {
            id: stored.id,
            n: stored.n,
            purpose,
            element: stored.element,
            scope: self.scope(&stored.scope)?,
            activity: stored.activity,
            recipe,
            base: stored.base,
            reads: stored.reads,
            due_at: needed(stored.due_at.or(stored.frozen_from), "dueAt")?,
            provisional: stored.provisional,
            frozen: (stored.state == TimerState::Frozen).then_some(freeze),
            frozen_from: stored.frozen_from,
            pauses: stored.paused.into_iter().flatten().map(shift).collect::<Read<_>>()?,
        })
    }

    fn rule(&self, stored: Recipe, purpose: &Purpose) -> Read<Rule> {
        let node = |pointer: String| self.program.document.root().at(&pointer).id;
        Ok(match stored {
            Recipe::Duration { value } => Rule::Duration(value),
            Recipe::At { path }
                if purpose.is_recounted() || self.program.expressions.get(node(path.clone())).is_some() =>
            {
                Rule::At(node(path))
            }
            Recipe::At { path } => return Err(lacks("expression", &path)),
            Recipe::Workdays { n, calendar, from } => Rule::Workdays { days: days(n)?, calendar, from: from.map(node) },
            Recipe::Workhours { hours, calendar, from } => {
                Rule::Workhours { hours: bounded(hours, 3600.0)?, calendar, from: from.map(node) }
            }
            Recipe::Before { .. } | Recipe::After { .. } => return Err("nests one recipe in another".to_owned()),
        })
    }
}

fn thread_id(name: &str) -> Read<ThreadId> {
    let number = name.strip_prefix('t').and_then(|digits| digits.parse().ok());
    number.map(ThreadId).ok_or_else(|| format!("has `{name}` for the id of a thread"))
}

/// An amount of units of so many seconds, unless no calendar could hold it.
fn bounded(Number(amount): Number, unit: f64) -> Read<f64> {
    ((amount * unit).abs() <= LONGEST_SECONDS).then_some(amount).ok_or_else(|| "has a span out of range".to_owned())
}

fn span(seconds: Number) -> Read<TimeDelta> {
    Ok(TimeDelta::microseconds((bounded(seconds, 1.0)? * 1e6).round() as i64))
}

fn days(count: Number) -> Read<i64> {
    Ok(bounded(count, 86_400.0)? as i64)
}

fn shift(Pause { amount, unit, calendar }: Pause) -> Read<Shift> {
    Ok(match unit {
        Unit::Wall => Shift::Wall(span(amount)?),
        Unit::WorkingSeconds => Shift::WorkingTime(span(amount)?, needed(calendar, "calendar")?),
        Unit::Workdays => Shift::Workdays(days(amount)?, needed(calendar, "calendar")?),
    })
}

fn deadline(stored: Deadline) -> engine::Deadline {
    let Deadline { state, due_at, warn_at, provisional, timer, warn_timer, error, overdue_stops } = stored;
    let stops = overdue_stops.into_iter().flatten().map(|Stop { from, to }| engine::Stop { from, to }).collect();
    engine::Deadline { state, due_at, warn_at, provisional, timer, warn_timer, error, stops }
}
