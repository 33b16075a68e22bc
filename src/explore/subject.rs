//! A process that is explored, with the processes that it calls and all that is worked out about them beforehand.

use std::cell::Cell;
use std::sync::Arc;

use super::Effort;
use super::cast::Cast;
use super::channel::Channel;
use super::dice::Usual;
use super::fingerprint::Sight;
use super::invariants::Invariant;
use super::moves::Answer;
use super::nearness::Conjunction;
use super::values::{Source, Sources};
use crate::expr::{self, Segment};
use crate::json::Json;
use crate::model::process::{Callee, StepKind};
use crate::model::scenario::ProcessScenario;
use crate::program::{Owner, Part, Program, StepId};
use crate::scenario::world::{Deployment, Recipient};
use crate::shape::Name;
use crate::time::Instant;

/// The engine raises these itself, so no skill need answer with them.
const ENGINE_ERRORS: [&str; 9] = [
    "timeout",
    "task_cancelled",
    "escalation",
    "intent_failed",
    "form_invalid",
    "expression_error",
    "expression_cost_exceeded",
    "decision_no_match",
    "decision_ambiguous",
];
const ANY_ERROR: &str = "unavailable";

pub struct Subject<'a> {
    pub deployment: &'a Deployment<'a>,
    /// The process that events start, and then those that it calls.
    pub programs: Vec<Arc<Program>>,
    pub invariants: Vec<&'a Invariant>,
    pub sources: Sources,
    pub channels: Vec<Channel>,
    pub cast: Cast,
    pub sight: Sight,
    pub conjunctions: Vec<Conjunction>,
    pub clock: Instant,
    /// Whether its cases begin with their data given, and not with an event.
    pub starts_with_data: bool,
    /// Whether it reads who sent an event.
    pub reads_sender: bool,
    /// How many inputs have been fed to it.
    pub spent: Cell<usize>,
}

impl<'a> Subject<'a> {
    pub fn new(
        deployment: &'a Deployment,
        program: &Arc<Program>,
        invariants: &'a [Invariant],
        seeds: &[ProcessScenario],
    ) -> Self {
        let programs = family(deployment, program);
        let is_of_family = |it: &&Invariant| programs.iter().any(|program| program.key == it.process);
        let invariants: Vec<_> = invariants.iter().filter(is_of_family).collect();
        let conditions: Vec<_> = invariants.iter().map(|it| (&it.process, &it.condition)).collect();
        let clock =
            seeds.iter().find_map(|seed| Instant::parse(seed.given.clock.as_ref()?)).unwrap_or(Instant::SCENARIO_START);
        let sources =
            Sources::of(&programs.iter().map(|it| &**it).collect::<Vec<_>>(), deployment.checked, &conditions, clock);
        Self {
            channels: Channel::all(program),
            cast: Cast::new(&deployment.checked.catalog, &programs, seeds.iter().map(|seed| &seed.given)),
            sight: Sight::of(&programs, &invariants),
            conjunctions: programs.iter().flat_map(|program| Conjunction::all(program)).collect(),
            starts_with_data: takes_data(program),
            reads_sender: program
                .expressions
                .iter()
                .any(|(_, it)| it.reads().iter().any(|read| read.path == "event.actorId")),
            spent: Cell::new(0),
            deployment,
            programs,
            invariants,
            sources,
            clock,
        }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.programs[0]
    }

    pub fn spend(&self, inputs: usize) {
        self.spent.set(self.spent.get() + inputs);
    }

    pub fn payloads(&self, channel: usize) -> &Source {
        &self.sources.events[&self.channels[channel].topic]
    }

    pub fn results(&self, program: &Program, step: &Name) -> Option<&Source> {
        self.sources.results.get(&(program.key.clone(), step.clone()))
    }

    /// The step of this id that waits for `recipient`. The retrospective is none, and nor is a task for an agent.
    pub fn caller(&self, step: &str, recipient: &Recipient) -> Option<(&Program, StepId)> {
        self.programs.iter().find_map(|program| {
            let id = program.outline.step_named(step)?;
            let is_meant = match (&program.outline[id].step.kind, recipient) {
                (StepKind::Call(call), Recipient::Skill(name)) => {
                    matches!(&call.callee, Callee::Skill(it) if it.value == *name)
                }
                (StepKind::Call(call), Recipient::Agent(key)) => {
                    matches!(&call.callee, Callee::Agent(it) if it.value == *key)
                }
                (kind, _) => matches!((kind, recipient), (StepKind::Recall(_), Recipient::Memory)),
            };
            is_meant.then_some((&**program, id))
        })
    }

    /// The ways in which a call can go wrong: silence, and an error for each handler that might tell it from others.
    pub fn mishaps(&self, program: &Program, step: StepId, recipient: &Recipient) -> Vec<Answer> {
        let error = |type_: &str, status| Answer::Error { type_: type_.into(), status };
        let mut mishaps = vec![Answer::Silence, error(ANY_ERROR, None)];
        if !matches!(recipient, Recipient::Skill(_)) {
            return mishaps;
        }
        let around = program.outline.enclosing(step).filter_map(|owner| match owner {
            Owner::Step(outer, Part::Try) => Some(&program.outline[outer]),
            _ => None,
        });
        let callers =
            self.programs.iter().take_while(|other| other.key != program.key).flat_map(|it| &it.outline.steps);
        let is_raised = |type_: &str| {
            let mut steps = self.programs.iter().flat_map(|it| &it.outline.steps);
            ENGINE_ERRORS.contains(&type_)
                || steps.any(|it| matches!(&it.step.kind, StepKind::Raise(it) if it.type_.as_str() == type_))
        };
        for place in around.chain(callers) {
            let StepKind::Try(attempt) = &place.step.kind else { continue };
            let caught =
                attempt.catch.iter().map(|it| (it.errors.type_.as_deref().unwrap_or(ANY_ERROR), it.errors.status));
            let retried = attempt.retry.iter().flat_map(|retry| &retry.on).map(|type_| type_.as_str());
            let named = retried.chain(self.sources.errors.iter().map(|type_| &**type_)).map(|type_| (type_, None));
            for answer in
                caught.chain(named).filter(|(type_, _)| !is_raised(type_)).map(|(type_, status)| error(type_, status))
            {
                mishaps.extend((!mishaps.contains(&answer)).then_some(answer));
            }
        }
        mishaps
    }

    /// `is_swept` says whether every state that the values lead to was seen.
    pub fn effort(&self, is_swept: bool, states: usize) -> Effort {
        let events = self.channels.iter().enumerate().filter(|(index, _)| self.payloads(*index).is_stumped());
        let events = events.map(|(_, channel)| format!("the payload of `{}`", channel.topic.1));
        let results = self.sources.results.iter().filter(|(_, source)| source.is_stumped());
        let results = results.map(|((_, step), _)| format!("the result of `{step}`"));
        let data = (self.starts_with_data && self.sources.data.is_stumped()).then(|| "the first data".to_owned());
        let mut limits: Vec<_> = events
            .chain(results)
            .chain(data)
            .map(|what| format!("it cannot make up {what}; a scenario that gives one helps"))
            .collect();
        let lost = self.channels.iter().filter(|channel| channel.is_stumped());
        limits
            .extend(lost.map(|channel| format!("it found no payload with which `{}` names the case", channel.topic.1)));
        let deaf = self.programs.iter().skip(1).filter(|program| !program.spec.correlate.is_empty());
        limits.extend(deaf.map(|program| format!("it sends no events to the child `{}`", program.key)));
        if states == 0 {
            limits.push("it found no event that starts a case; a scenario that has one helps".to_owned());
        }
        if is_swept && (self.sources.is_guessing || self.sight.reads_time) {
            limits
                .push("a guard rests on the time or on a computed value, so other values may lead further".to_owned());
        }
        let processes = self.programs.iter().map(|program| program.key.clone()).collect();
        Effort { processes, inputs: self.spent.get(), states, is_exhaustive: is_swept && limits.is_empty(), limits }
    }

    /// The settings that must be saved because they have no default.
    pub fn required_settings(&self) -> Option<Arc<Json>> {
        self.sources.settings.draw(&mut Usual).filter(|usual| usual.as_object().is_some_and(|it| !it.is_empty()))
    }
}

/// A process and all that it calls, each once.
pub fn family(deployment: &Deployment, program: &Arc<Program>) -> Vec<Arc<Program>> {
    let (mut programs, mut next) = (vec![program.clone()], 0);
    while let Some(caller) = programs.get(next).cloned() {
        for called in caller.outline.called_processes().filter_map(|key| deployment.program(key)) {
            programs.extend(programs.iter().all(|known| known.key != called.key).then(|| called.clone()));
        }
        next += 1;
    }
    programs
}

/// Whether its start event writes nothing, although it needs data that only its start can give.
fn takes_data(program: &Program) -> bool {
    let is_written = |field: &str| program.writes().any(|(path, _)| path.split('.').next() == Some(field));
    let mut reads =
        program.expressions.iter().flat_map(|(_, expr)| expr.reads()).filter(|read| read.slot == Some(expr::DATA));
    let mut required = program.data_schema.json()["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
    program.spec.start.set.is_empty()
        && (required.any(|field| !is_written(field))
            || reads.any(|read| matches!(read.segments.first(), Some(Segment::Field(field)) if !is_written(field))))
}
