//! Where each instance stands, what it waits for, and the errors that it met on the way.

use super::Note;
use super::words::{self, Zone};
use crate::engine::{Activity, Awaited, Body, Decided, ProcessError, Record, StageStatus, State, Status, Timer};
use crate::finding::Related;
use crate::model::process::StepKind;
use crate::scenario::mocks::{Mocked, Silence};
use crate::scenario::world::{Instance, World};
use crate::suggest::{count, listing};

/// More of either would bury the failure.
const INSTANCES_SHOWN: usize = 4;
const ERRORS_SHOWN: usize = 3;

pub(super) fn notes(world: &World, mocks: &Mocked) -> Vec<Note> {
    let started = world.instances.iter().filter_map(|instance| Some((instance, instance.state.as_deref()?)));
    let mut notes = Vec::new();
    for (instance, state) in started.clone().take(INSTANCES_SHOWN) {
        notes.push(Standing { world, mocks, instance, state, zone: Zone::of(world) }.note());
    }
    if let more @ 1.. = started.skip(INSTANCES_SHOWN).count() {
        notes.push(Note { headline: format!("`--trace` shows {}", count(more, "more instance")), ..Note::default() });
    }
    notes
}

pub(super) fn errors(world: &World) -> impl Iterator<Item = Note> {
    world.instances.iter().take(INSTANCES_SHOWN).flat_map(errors_of)
}

/// The latest distinct errors, caught ones too: a `catch` is the usual way to a surprising outcome.
fn errors_of(instance: &Instance) -> Vec<Note> {
    let mut notes = Vec::new();
    for record in instance.records().rev() {
        for decision in record.decisions.iter().rev() {
            let (verb, error) = match &decision.kind {
                Decided::ErrorRaised { error, .. } => ("raises", error),
                Decided::SlaFailed { error, .. } => ("has no deadline, because of", error),
                Decided::TimerKept { error, .. } => ("keeps its old timer, because of", error),
                // A guard fails the instance without raising anything.
                Decided::Failed { error, .. } if !raises(record, error) => ("fails with", error),
                _ => continue,
            };
            let note = error_note(instance, record, decision.element().unwrap_or("process"), verb, error);
            if notes.len() < ERRORS_SHOWN && !notes.contains(&note) {
                notes.insert(0, note);
            }
        }
    }
    notes
}

fn raises(record: &Record, fatal: &ProcessError) -> bool {
    record.decisions.iter().any(|it| matches!(&it.kind, Decided::ErrorRaised { error, .. } if error == fatal))
}

fn error_note(instance: &Instance, record: &Record, element: &str, verb: &str, error: &ProcessError) -> Note {
    let evaluation = error.origin.as_ref().and_then(|origin| origin.eval.as_ref());
    let (headline, label) = match (&record.input.body, evaluation) {
        (_, Some(evaluation)) => (format!("`{}`", error.type_), evaluation.message.clone()),
        (Body::IntentFailed(failure), _) if &*error.type_ == "intent_failed" => {
            ("`intent_failed`".to_owned(), words::refusal(failure))
        }
        _ => (words::error(error), String::new()),
    };
    let place = match (&error.origin, instance.program.outline.element(element)) {
        (Some(origin), _) => Some(instance.locate(origin, &label)),
        (None, Some(element)) => {
            Some(Related { span: instance.program.document.node(element.id.node).focus(), message: label.clone() })
        }
        (None, None) => None,
    };
    let unset = evaluation.and_then(|evaluation| evaluation.unset.as_ref()).filter(|path| !label.contains(*path));
    let unset = unset.map(|path| format!("`{path}` was not set at that point"));
    let unplaced = Some(label).filter(|label| place.is_none() && !label.is_empty());
    Note {
        headline: format!("{} {verb} {headline}", words::element(element)),
        details: unplaced.into_iter().chain(unset).collect(),
        places: place.into_iter().collect(),
    }
}

struct Standing<'a> {
    world: &'a World<'a>,
    mocks: &'a Mocked<'a>,
    instance: &'a Instance,
    state: &'a State,
    zone: Zone,
}

impl Standing<'_> {
    fn note(&self) -> Note {
        let mut details = Vec::new();
        if !self.state.is_closed() {
            details.extend(self.stages());
        }
        details.extend(self.state.activities.iter().map(|activity| self.activity(activity)));
        let mut timers: Vec<_> = self.state.timers.iter().filter(|_| !self.state.is_closed()).collect();
        timers.sort_by_key(|timer| (timer.frozen.is_some(), timer.due_at));
        details.extend(timers.into_iter().map(|timer| self.timer(timer)));
        if !self.state.deferred.is_empty() {
            details.push(format!("{} put off until it resumes", count(self.state.deferred.len(), "input")));
        }
        Note { headline: self.headline(), details, places: Vec::new() }
    }

    fn headline(&self) -> String {
        let Self { instance, state, zone, .. } = self;
        let who = match instance.parent {
            Some(_) => format!("the child `{}`", instance.program.key),
            None if self.world.instances.iter().filter(|other| other.parent.is_none()).count() > 1 => {
                format!("the instance `{}`", instance.key)
            }
            None => "the instance".to_owned(),
        };
        let mut decisions = instance.records().rev().flat_map(|record| record.decisions.iter().rev());
        let last = decisions.find(|it| {
            matches!(it.kind, Decided::Completed { .. } | Decided::Failed { .. } | Decided::Suspended { .. })
        });
        let by = last.and_then(|decision| decision.element()).map(|id| format!(" in `{id}`")).unwrap_or_default();
        let at = zone.show(state.closed_at.unwrap_or(self.world.clock));
        match (state.status, &state.outcome, &state.error) {
            (Status::Completed, Some(outcome), _) => format!("{who} completed as `{outcome}`{by} on {at}"),
            (Status::Failed, _, Some(failure)) => format!("{who} failed with `{}`{by} on {at}", failure.error.type_),
            (Status::Cancelled, ..) => format!("{who} was cancelled on {at}"),
            _ if state.closing.is_some() => format!("on {at} {who} is being cancelled, and compensates"),
            (Status::Suspended, ..) if !by.is_empty() => format!("on {at} {who} is suspended, since it stopped{by}"),
            (status, ..) => format!("on {at} {who} is {}", status.name()),
        }
    }

    /// The open stages, and the guards that hold stages back.
    fn stages(&self) -> Vec<String> {
        let program = &self.instance.program;
        let stages = || program.spec.stages.iter().zip(self.state.stages.iter().map(|stage| stage.status));
        let open: Vec<_> =
            stages().filter(|(_, status)| *status == StageStatus::Active).map(|(stage, _)| stage.id.as_str()).collect();
        let mut lines = vec![match open.len() {
            0 => "no stage is open".to_owned(),
            1 => format!("the stage {} is open", listing(open)),
            _ => format!("the stages {} are open", listing(open)),
        }];
        for (stage, status) in stages().filter(|_| self.state.status == Status::Running) {
            let (verb, guard) = match (status, &stage.entry, &stage.exit) {
                (StageStatus::Available, Some(entry), _) => ("opens", program.expr(entry)),
                (StageStatus::Active, _, Some(exit)) => ("closes", program.expr(exit)),
                _ => continue,
            };
            // That a stage waits its turn is no news while there is work to do.
            let in_line = guard.reads().iter().all(|read| read.path.starts_with("stage."));
            if !in_line || self.state.activities.is_empty() {
                let (text, readings) = (words::expression(guard.source()), words::readings(guard, self.state));
                lines.push(format!("the stage `{}` {verb} when {text}{readings}", stage.id));
            }
        }
        lines
    }

    fn activity(&self, activity: &Activity) -> String {
        let what = match &activity.awaited {
            Awaited::Task { .. } | Awaited::Agent | Awaited::RetroReview { .. } => self.task(activity),
            Awaited::Approval(ballot) => {
                format!("{} ({} so far)", self.voters(activity), count(ballot.votes.len(), "vote"))
            }
            Awaited::Skill { skill } | Awaited::RetroSkill { skill } => {
                format!("the skill `{skill}`{}", self.silence(activity, "mocks.skills"))
            }
            Awaited::Recall => format!("the knowledge base{}", self.silence(activity, "mocks.recall")),
            Awaited::Child { process } => format!("the child `{process}`"),
            Awaited::Listen => self.listen(activity),
            Awaited::Wait | Awaited::Retry => "its timer, which only `advance` fires".to_owned(),
        };
        let paused = if self.state.is_activity_paused(activity) { "is paused, and " } else { "" };
        format!("`{}` {paused}waits for {what}", activity.element)
    }

    fn task(&self, activity: &Activity) -> String {
        let task = self.world.tasks.iter().rfind(|task| task.activity == activity.id);
        let assignee = words::people(task.map(|task| &task.assignee));
        format!("its task, assigned to {assignee}{}", self.silence(activity, "mocks.agents"))
    }

    fn voters(&self, activity: &Activity) -> String {
        let World { approvals, polls, .. } = self.world;
        let asked = approvals.iter().filter(|it| it.pending && polls[it.poll].activity == activity.id);
        let poll = polls.iter().rfind(|poll| poll.activity == activity.id).filter(|poll| !poll.excluded.is_empty());
        let excluded = poll.map(|poll| format!(", but not of {}", listing(poll.excluded.iter().map(String::as_str))));
        format!("the vote of {}{}", words::people(asked.map(|it| &it.approver)), excluded.unwrap_or_default())
    }

    fn silence(&self, activity: &Activity, list: &str) -> String {
        match self.mocks.silences.get(&*activity.element) {
            Some(Silence::Timeout) => ": its mock has `timeout: true`".to_owned(),
            Some(Silence::NothingFits(input)) => {
                format!(": nothing in `{list}` answers the input {}", words::value(input))
            }
            None => String::new(),
        }
    }

    fn listen(&self, activity: &Activity) -> String {
        let step = activity.place.map(|place| &self.instance.program.outline[place.step].step.kind);
        let Some(StepKind::Listen(listen)) = step else { return "an event".to_owned() };
        format!("the event {}", words::options(listen))
    }

    fn timer(&self, timer: &Timer) -> String {
        let when = match timer.frozen {
            Some(_) => "frozen".to_owned(),
            None if timer.due_at <= self.world.clock => {
                format!("{}, which has come: `advance: PT0S` fires it", self.zone.show(timer.due_at))
            }
            None => self.zone.show(timer.due_at),
        };
        format!("{}: {when}", words::timer(timer.kind(), &timer.element))
    }
}
