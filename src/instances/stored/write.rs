//! From the engine's state to the stored one.

use chrono::TimeDelta;

use super::*;
use crate::engine::{self, Awaited, Purpose, RetrospectivePhase, Rule, Scope, Shift, State, ThreadId, Wait};
use crate::program::{Owner, Part, Program, StepId};

impl Stored {
    /// `state` must be one that `program` runs.
    pub fn of(program: &Program, state: &State) -> Self {
        let (writer, identity, stages) = (Writer { program, state }, &state.identity, &program.spec.stages);
        let stage = |stage: &engine::StageState| Stage {
            state: stage.status,
            entered_at: stage.entered_at,
            runs: stage.runs,
            closed_seq: stage.closed_seq,
        };
        let done = |done: &engine::Done| Done {
            n: done.n,
            step: writer.step(done.step),
            result: done.result.clone(),
            compensated: done.compensated,
        };
        let milestone = |&(stage, index): &(usize, usize)| stages[stage].milestones[index].id.value.clone();
        Self {
            instance_id: identity.instance_id.clone(),
            definition_key: identity.definition_key.clone(),
            version: identity.version,
            key: identity.key.clone(),
            status: state.status,
            outcome: state.outcome.clone(),
            error: state.error.clone(),
            attention: state.attention.clone(),
            closing: (state.closing.clone())
                .map(|closing| Closing::Cancel { reason: Some(closing.reason), compensated: closing.compensated }),
            started_at: state.started_at,
            clock: state.clock,
            seq: state.seq,
            counters: state.counters,
            data: state.data.clone(),
            stages: stages.iter().map(|stage| stage.id.value.clone()).zip(state.stages.iter().map(stage)).collect(),
            milestones: state.milestones.iter().map(|(place, reached)| (milestone(place), *reached)).collect(),
            threads: state.threads.iter().map(|thread| (thread_name(thread.id), writer.thread(thread))).collect(),
            activities: state.activities.iter().map(|open| (open.id.clone(), writer.activity(open))).collect(),
            timers: state.timers.iter().map(|timer| (timer.id.clone(), writer.timer(timer))).collect(),
            done: state.done.iter().map(done).collect(),
            deferred: state.deferred.clone(),
            last_task: state.last_task.clone(),
            retrospective: state.retrospective.clone().map(|phase| match phase {
                RetrospectivePhase::Proposing { activity } => Retrospective::Proposing { activity },
                RetrospectivePhase::Review { activity } => Retrospective::Review { activity },
                RetrospectivePhase::Done { confirmed } => Retrospective::Done { confirmed },
                RetrospectivePhase::Failed { error } => Retrospective::Failed { error },
            }),
            sla: state.deadline.clone().map(deadline),
        }
    }
}

struct Writer<'a> {
    program: &'a Program,
    state: &'a State,
}

impl Writer<'_> {
    fn step(&self, step: StepId) -> Name {
        self.program.outline[step].step.id.value.clone()
    }

    fn scope(&self, scope: Scope) -> String {
        match scope {
            Scope::Stage(stage) => format!("stage:{}", self.program.spec.stages[stage].id),
            Scope::Process => "process".to_owned(),
            Scope::Closing => "closing".to_owned(),
        }
    }

    fn thread(&self, thread: &engine::Thread) -> Thread {
        Thread {
            id: thread_name(thread.id),
            n: thread.id.0,
            scope: self.scope(thread.scope),
            parent: thread.parent.map(thread_name),
            stack: thread.stack.iter().cloned().map(|frame| self.frame(frame)).collect(),
            wait: thread.wait.clone().map(|wait| if let Wait::Activity(id) = wait { id } else { "fork".into() }),
            event: thread.event.clone(),
            step: thread.step.clone(),
            task: thread.task.clone(),
        }
    }

    fn frame(&self, frame: engine::Frame) -> Frame {
        match frame {
            engine::Frame::Sequence { block, index, binding } => {
                let catches = matches!(self.program.outline[block].owner, Owner::Step(_, Part::Catch(_)));
                let bindings = (catches || binding.is_some())
                    .then(|| binding.into_iter().map(|binding| (binding.name, binding.value)).collect());
                Frame::Seq { block: self.program.block_name(block), index, bindings, step_var: None }
            }
            engine::Frame::Try { step, attempt, phase } => Frame::Try { step: self.step(step), attempt, phase },
            engine::Frame::Fork { step, mode, branches, finished } => {
                let (branches, children) = branches.into_iter().map(|(id, child)| (id, thread_name(child))).unzip();
                Frame::Fork { step: self.step(step), mode, children, branches, finished }
            }
            engine::Frame::Compensation { element, compensation } => {
                Frame::Compensation { scope: compensation.scope, steps: compensation.steps, element }
            }
        }
    }

    fn activity(&self, open: &engine::Activity) -> Activity {
        let mut stored = Activity {
            id: open.id.clone(),
            n: open.n,
            kind: open.kind(),
            thread: open.place.map(|place| thread_name(place.thread)).unwrap_or_default(),
            element: open.element.clone(),
            opened_at: open.opened_at,
            timers: self.state.timers_of(Some(&open.id)).map(|timer| timer.id.clone()).collect(),
            sla: open.deadline.clone().map(deadline),
            assign: matches!(open.awaited, Awaited::Task { .. } | Awaited::Agent).then(|| open.assign.clone()),
            due: None,
            quorum: None,
            mode: None,
            early: None,
            total: None,
            votes: None,
            skill: None,
            process: None,
            proposed: None,
        };
        match open.awaited.clone() {
            Awaited::Task { due } => stored.due = Some(due),
            Awaited::Approval(ballot) => {
                (stored.quorum, stored.mode, stored.early) =
                    (Some(ballot.quorum), Some(ballot.mode), Some(ballot.early));
                (stored.total, stored.votes) = (Some(ballot.total), Some(ballot.votes));
            }
            Awaited::Skill { skill } | Awaited::RetroSkill { skill } => stored.skill = Some(skill),
            Awaited::Child { process } => stored.process = Some(process),
            Awaited::RetroReview { proposed } => stored.proposed = Some(proposed),
            Awaited::Agent | Awaited::Recall | Awaited::Listen | Awaited::Wait | Awaited::Retry => {}
        }
        stored
    }

    fn timer(&self, timer: &engine::Timer) -> Timer {
        let outline = &self.program.outline;
        let level = if let Purpose::Escalation { level } = timer.purpose { Some(level) } else { None };
        let escalation = |level: usize| {
            let escalations = outline[outline.step_named(&timer.element)?].step.kind.escalations();
            Some(self.program.pointer(escalations.get(level.checked_sub(1)?)?.node))
        };
        let subject = if timer.activity.is_some() { DeadlineScope::Step } else { DeadlineScope::Process };
        Timer {
            id: timer.id.clone(),
            n: timer.n,
            kind: timer.kind(),
            element: timer.element.clone(),
            recipe: self.recipe(&timer.recipe),
            base: timer.base,
            reads: timer.reads.clone(),
            due_at: timer.frozen.is_none().then_some(timer.due_at),
            state: if timer.frozen.is_some() { TimerState::Frozen } else { TimerState::Pending },
            remaining: timer.frozen.and_then(|freeze| freeze.remaining).map(seconds),
            provisional: timer.provisional,
            frozen_from: timer.frozen_from,
            scope: self.scope(timer.scope),
            boundary: if let Purpose::Boundary { declared, .. } = &timer.purpose {
                Some(declared.clone())
            } else {
                None
            },
            activity: timer.activity.clone(),
            on_due: if let Purpose::Due(on_due) = timer.purpose { Some(on_due) } else { None },
            level,
            escalation: level.and_then(escalation),
            sla: timer.is_of_deadline().then_some(subject),
            remaining_unit: timer.frozen.filter(|freeze| freeze.at.is_some()).map(|freeze| freeze.unit),
            frozen_at: timer.frozen.and_then(|freeze| freeze.at),
            paused: (!timer.pauses.is_empty()).then(|| timer.pauses.iter().cloned().map(pause).collect()),
        }
    }

    fn recipe(&self, recipe: &engine::Recipe) -> Recipe {
        let boxed = |rule| Box::new(self.rule(rule));
        match recipe {
            engine::Recipe::Plain(rule) => self.rule(rule),
            engine::Recipe::Before { due, span } => Recipe::Before { due: boxed(due), span: boxed(span) },
            engine::Recipe::After { due, after } => {
                Recipe::After { due: due.as_ref().map(boxed), after: after.as_ref().map(boxed) }
            }
        }
    }

    fn rule(&self, rule: &Rule) -> Recipe {
        let pointer = |node| self.program.pointer(node);
        match rule.clone() {
            Rule::Duration(value) => Recipe::Duration { value },
            Rule::At(node) => Recipe::At { path: pointer(node) },
            Rule::Workdays { days, calendar, from } => {
                Recipe::Workdays { n: Number(days as f64), calendar, from: from.map(pointer) }
            }
            Rule::Workhours { hours, calendar, from } => {
                Recipe::Workhours { hours: Number(hours), calendar, from: from.map(pointer) }
            }
        }
    }
}

fn thread_name(id: ThreadId) -> Name {
    format!("t{}", id.0).into()
}

fn seconds(span: TimeDelta) -> Number {
    Number(span.as_seconds_f64())
}

fn pause(shift: Shift) -> Pause {
    match shift {
        Shift::Wall(span) => Pause { amount: seconds(span), unit: Unit::Wall, calendar: None },
        Shift::WorkingTime(span, key) => {
            Pause { amount: seconds(span), unit: Unit::WorkingSeconds, calendar: Some(key) }
        }
        Shift::Workdays(days, key) => Pause { amount: Number(days as f64), unit: Unit::Workdays, calendar: Some(key) },
    }
}

fn deadline(deadline: engine::Deadline) -> Deadline {
    let engine::Deadline { state, due_at, warn_at, provisional, timer, warn_timer, error, stops } = deadline;
    let overdue_stops =
        (!stops.is_empty()).then(|| stops.iter().map(|stop| Stop { from: stop.from, to: stop.to }).collect());
    Deadline { state, due_at, warn_at, provisional, timer, warn_timer, error, overdue_stops }
}
