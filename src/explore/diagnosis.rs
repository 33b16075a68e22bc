//! A symptom in the author's words, at its place in the YAML.

use super::moves::Here;
use super::stall::{Obstacle, obstacles};
use super::symptom::{Cause, Judge, Kind, Symptom};
use super::view::View;
use crate::engine::{Awaited, Body, Decided, State};
use crate::finding::{Code, Finding, Severity};
use crate::program::Program;
use crate::scenario::story::words;
use crate::scenario::world::{Instance, World};
use crate::suggest::{count, listing};
use crate::yaml::Node;

/// A short phrase for the name of the scenario that shows a symptom.
pub fn title(judge: &Judge, symptom: &Symptom, program: &Program) -> String {
    let element = program.element_around(symptom.node).map_or("the start", |element| element.id.as_str());
    let element = if program.pointer(symptom.node).starts_with("/spec/correlate") { "an event" } else { element };
    match &symptom.kind {
        Kind::Fails(_, type_) if type_.is_empty() => format!("{element} fails when its call does"),
        Kind::Fails(_, type_) => format!("{element} fails with {type_}"),
        Kind::Crashes(_) => "an input cannot be taken".to_owned(),
        Kind::Stalls => format!("the case stalls at {element}"),
        Kind::Breaks(index) => format!("breaks {}", judge.subject.invariants[*index].name),
        Kind::Unjudged(index) => format!("cannot judge {}", judge.subject.invariants[*index].name),
        Kind::CompensationCancelled => format!("{element} is cancelled midway"),
        Kind::EventDropped => format!("{element} misses an early event"),
        Kind::QuorumUnreachable => format!("{element} cannot reach its quorum"),
    }
}

/// `None` if the position does not show the symptom in that instance.
pub fn finding<'a>(judge: &Judge<'_, 'a>, symptom: &Symptom, position: &Here<'a>, index: usize) -> Option<Finding> {
    let (world, instance) = (&position.world, &position.world.instances[index]);
    let (program, node) = (&instance.program, instance.program.document.node(symptom.node));
    let invariant = |number: &usize| judge.subject.invariants[*number];
    Some(match &symptom.kind {
        Kind::Crashes(_) => {
            let stop = position.crash.as_ref()?;
            let span = stop
                .related
                .first()
                .map_or_else(|| program.document.node(program.spec.node).focus(), |it| it.span.clone());
            Finding::new(Code::InstanceCanFail, span, stop.message.clone()).hint("no `try` can catch this")
        }
        Kind::Fails(cause, _) => failure(instance, node, *cause)?,
        Kind::Stalls => stall(world, instance, instance.state.as_ref()?, node),
        Kind::Breaks(number) => {
            let (invariant, view) = (invariant(number), View::of(program, instance.state.as_ref()?, world));
            let message =
                format!("the invariant \"{}\" can be broken: {}", invariant.name, view.readings(&invariant.condition));
            let finding = invariant.node().finding(Code::InvariantBroken, message);
            let decisions =
                position.news().filter(|(other, _)| *other == index).flat_map(|(_, record)| &record.decisions);
            let paths = || invariant.condition.reads().iter().filter_map(|read| read.path.strip_prefix("data."));
            let culprits = decisions.filter(|it| {
                matches!(it.kind, Decided::Completed { .. }) || paths().any(|path| words::changes(it, path))
            });
            match culprits.filter_map(|decision| program.outline.element(decision.element()?)).last() {
                Some(element) => {
                    finding.related(program.document.node(element.id.node).focus(), "it is broken after this step")
                }
                None => finding,
            }
        }
        Kind::Unjudged(number) => {
            let (invariant, view) = (invariant(number), View::of(program, instance.state.as_ref()?, world));
            let (node, error) = (invariant.node(), view.judge(&invariant.condition, world).err()?);
            node.finding_at(
                node.span_within(error.range()),
                Code::InvalidInvariant,
                format!("this invariant cannot be judged in every state: {error}"),
            )
            .hint("read what may be unset with `has` or `.?`")
        }
        Kind::CompensationCancelled => {
            let decisions = position.news().flat_map(|(_, record)| &record.decisions);
            let enders = decisions.filter(|it| {
                matches!(
                    it.kind,
                    Decided::Completed { .. }
                        | Decided::Interrupted { .. }
                        | Decided::StageExited { cause: crate::engine::ExitCause::Exit, .. }
                )
            });
            let message =
                format!("the compensation can be cancelled while `{}` waits, and is then never finished", node.text());
            let finding = node
                .finding(Code::CompensationCancelled, message)
                .hint("`suspend` before `compensate`, and let no second event or timer end the case meanwhile");
            let places = enders.filter_map(|decision| program.outline.element(decision.element()?)).take(1);
            places.fold(finding, |finding, element| {
                finding.related(program.document.node(element.id.node).focus(), "this ends it")
            })
        }
        Kind::EventDropped => {
            let event = &judge.subject.channels[judge.dropped(position, Some(node.text()))?].topic.1;
            node.finding(
                Code::EarlyEventDropped,
                format!("`{event}` is lost if it comes before `{}` listens, which then waits for another", node.text()),
            )
            .hint("record it with `set` in its `correlate` entry, and skip this step if it has come")
        }
        Kind::QuorumUnreachable => {
            let poll = world.polls.iter().rfind(|poll| poll.instance == index && *poll.step == *node.text())?;
            let Awaited::Approval(ballot) = &instance.state.as_ref()?.activity(&poll.activity)?.awaited else {
                return None;
            };
            let (total, cast) = (poll.approvers.len(), &judge.subject.cast);
            let needed = ballot.quorum.needed(total as i64) as usize;
            let why = match cast.silenced(poll).next().filter(|_| needed <= total) {
                Some(role) => {
                    let holders = listing(cast.listed(role).iter().map(|holder| &**holder));
                    format!("`separationOfDuties` excludes all whom the scenarios list for `{role}`: {holders}")
                }
                None => format!("it has {}, and a role casts one vote", count(total, "approver")),
            };
            node.finding(
                Code::QuorumUnreachable,
                format!("`{}` needs {}, but {why}", poll.step, count(needed, "approval")),
            )
        }
    })
}

fn failure(instance: &Instance, node: Node, cause: Cause) -> Option<Finding> {
    let failure = instance.state.as_ref()?.error.as_ref()?;
    let (error, mut records) = (&failure.error, instance.records().rev());
    let refusal = records.find_map(|record| match &record.input.body {
        Body::IntentFailed(refusal) if &*error.type_ == "intent_failed" => Some(words::refusal(refusal)),
        _ => None,
    });
    let what = match refusal {
        Some(refusal) => format!("`intent_failed`: {refusal}"),
        None if error.detail.as_deref() == Some(super::moves::ERROR_DETAIL) => "the error of its skill".to_owned(),
        None if cause != Cause::Fault => format!("`{}`", error.type_),
        None => words::error(error),
    };
    let who = words::element(failure.element.as_deref().unwrap_or("process"));
    let message = if failure.element.is_some() {
        format!("{who} can fail the instance with {what}")
    } else {
        format!("{who} can fail with {what}")
    };
    let span = error.origin.as_ref().map_or_else(|| node.focus(), |origin| instance.locate(origin, "").span);
    let finding = node.finding_at(span, Code::InstanceCanFail, message);
    let unset = error.origin.as_ref().and_then(|origin| origin.eval.as_ref()?.unset.as_ref());
    Some(match (cause, unset, &*error.type_) {
        (Cause::Outside | Cause::Deliberate, ..) => finding.severity(Severity::Warning),
        (_, Some(path), _) => {
            finding.hint(format!("`{path}` is not set then: read it with `.?` and `orValue`, or see that it always is"))
        }
        (_, _, "decision_no_match") => finding.hint("add a row for these values, or make the schema refuse them"),
        _ => finding,
    })
}

fn stall(world: &World, instance: &Instance, state: &State, node: Node) -> Finding {
    let (program, view) = (&instance.program, View::of(&instance.program, state, world));
    let says = |obstacle: &Obstacle| {
        let (stage, guard, verb) = match obstacle {
            Obstacle::Exit(stage, guard) => (stage, guard, "closes"),
            Obstacle::Entry(stage, guard) => (stage, guard, "opens"),
            Obstacle::Step(activity) if activity.awaited == Awaited::Listen => {
                return format!(
                    "`{}` listens for events that no `correlate` entry routes to the case",
                    activity.element
                );
            }
            Obstacle::Step(activity) => return format!("`{}` waits for votes, but nobody is asked", activity.element),
        };
        let (guard, readings) = (words::expression(&guard.text), view.readings(program.expr(guard)));
        format!("the stage `{}` never {verb}, because {guard} stays false ({readings})", stage.id)
    };
    let obstacles = obstacles(program, state);
    let message = obstacles.first().map_or_else(|| "it has nothing to wait for".to_owned(), says);
    let finding = node.finding(Code::InstanceCanStall, format!("the instance can stall: {message}"));
    let finding = finding.hint("a case ends by a `complete` step, or when every stage has been through");
    obstacles
        .iter()
        .skip(1)
        .fold(finding, |finding, it| finding.related(program.document.node(it.node(program)).focus(), says(it)))
}
