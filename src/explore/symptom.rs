//! What can be wrong with a position.

use std::collections::HashMap;

use super::moves::{Action, Here, Position};
use super::stall::obstacles;
use super::subject::Subject;
use super::view::View;
use crate::engine::{ActivityKind, Awaited, Body, CancelReason, Decided, Decision, ProcessError, Record};
use crate::model::process::{Callee, StepKind};
use crate::program::{Owner, Part, Program};
use crate::shape::Name;
use crate::yaml::NodeId;

/// Two positions with the same symptom show the same fault.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    pub process: Name,
    /// The responsible place in the process's file.
    pub node: NodeId,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Fails(Cause, Name),
    /// With the offset of the place at fault.
    Crashes(usize),
    Stalls,
    /// Like the next, with the index of the invariant.
    Breaks(usize),
    Unjudged(usize),
    CompensationCancelled,
    EventDropped,
    QuorumUnreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Fault,
    /// A cancelled task, or a call that failed or timed out.
    Outside,
    /// A `raise` step or escalation.
    Deliberate,
}

impl Kind {
    pub fn is_fault(&self) -> bool {
        matches!(
            self,
            Self::Fails(Cause::Fault, _) | Self::Crashes(_) | Self::Stalls | Self::Breaks(_) | Self::Unjudged(_)
        )
    }
}

pub struct Judge<'s, 'a> {
    pub subject: &'s Subject<'a>,
    /// Whether an idle instance is stalled, by the fingerprint of its world and its index.
    stalled: HashMap<(u64, usize), bool>,
}

impl<'s, 'a> Judge<'s, 'a> {
    pub fn new(subject: &'s Subject<'a>) -> Self {
        Self { subject, stalled: HashMap::new() }
    }

    /// Each symptom with the index of its instance. Those that cost inputs are looked for only if they are `wanted`.
    pub fn examine(&mut self, position: &Here<'a>, wanted: &dyn Fn(&Symptom) -> bool) -> Vec<(Symptom, usize)> {
        let (world, subject) = (&position.world, self.subject);
        let symptom = |instance: usize, node, kind| Symptom {
            process: world.instances[instance].program.key.clone(),
            node,
            kind,
        };
        if let Some(stop) = &position.crash {
            let offset = stop.related.first().map_or(0, |place| place.span.range.start);
            return vec![(symptom(0, NodeId::ABSENT, Kind::Crashes(offset)), 0)];
        }
        let mut found = Vec::new();
        for (instance, record) in position.news() {
            let program = &world.instances[instance].program;
            let is_cancelled = world.instances[instance].state.as_ref().is_some_and(|it| it.closing.is_some());
            for decision in &record.decisions {
                let seen = match &decision.kind {
                    Decided::Failed { error, .. } => failure(program, record, decision, error),
                    // A process cannot tell that an operator is cancelling it, and so cannot guard against that.
                    Decided::ActivityCancelled { reason, .. } if !is_cancelled => cut_short(program, decision, *reason),
                    Decided::ActivityOpened { activity_kind: ActivityKind::Approval, activity } => self
                        .lacks_quorum(position, instance, activity)
                        .then(|| (step_node(program, decision), Kind::QuorumUnreachable)),
                    Decided::ActivityOpened { activity_kind: ActivityKind::Listen, .. } if instance == 0 => {
                        let node = step_node(program, decision);
                        let is_dropped = wanted(&symptom(0, node, Kind::EventDropped))
                            && self.dropped(position, decision.element()).is_some();
                        is_dropped.then_some((node, Kind::EventDropped))
                    }
                    _ => None,
                };
                found.extend(seen.map(|(node, kind)| (symptom(instance, node, kind), instance)));
            }
        }
        for (index, instance) in world.instances.iter().enumerate() {
            let (program, Some(state)) = (&instance.program, &instance.state) else { continue };
            let mut view = None;
            for (number, invariant) in subject.invariants.iter().enumerate().filter(|(_, it)| it.process == program.key)
            {
                let kind = match view
                    .get_or_insert_with(|| View::of(program, state, world))
                    .judge(&invariant.condition, world)
                {
                    Ok(true) => continue,
                    Ok(false) => Kind::Breaks(number),
                    // Data that no expression can read has failed the instance, which is reported as that.
                    Err(_) if state.error.is_some() => continue,
                    Err(_) => Kind::Unjudged(number),
                };
                found.push((symptom(index, NodeId::ABSENT, kind), index));
            }
            if subject.is_idle(world, index) {
                let node = obstacles(program, state).first().map_or(program.spec.node, |it| it.node(program));
                let (stall, key) = (symptom(index, node, Kind::Stalls), (subject.sight.fingerprint(world), index));
                if wanted(&stall) && *self.stalled.entry(key).or_insert_with(|| subject.is_stalled(position, index)) {
                    found.push((stall, index));
                }
            }
        }
        found
    }

    fn lacks_quorum(&self, position: &Position, instance: usize, activity: &str) -> bool {
        let world = &position.world;
        let open = world.instances[instance].state.as_ref().and_then(|state| state.activity(activity));
        let poll = world.polls.iter().rfind(|poll| &*poll.activity == activity);
        let (Some(Awaited::Approval(ballot)), Some(poll)) = (open.map(|it| &it.awaited), poll) else { return false };
        let total = poll.approvers.len() as i64;
        ballot.quorum.needed(total) > total - self.subject.cast.silenced(poll).count() as i64
    }

    /// The channel of an earlier event that nothing took, and that the `listen` which has just opened would take.
    pub fn dropped(&self, position: &Here<'a>, listen: Option<&str>) -> Option<usize> {
        let is_of_listen = |decision: &&Decision| decision.element() == listen;
        let earlier = position.before()?;
        if earlier.world.instances.first()?.records().flat_map(|record| &record.decisions).any(|it| is_of_listen(&it)) {
            return None;
        }
        earlier.lineage().find_map(|then| {
            let (_, made) = then.past.as_ref()?;
            let Action::Emit { channel, .. } = made.action else { return None };
            let is_idle = |decision: &Decision| {
                matches!(decision.kind, Decided::Correlated { .. } | Decided::DataSet { .. } | Decided::Ignored(_))
            };
            let is_lost = then
                .news()
                .all(|(_, it)| matches!(it.input.body, Body::Event { .. }) && it.decisions.iter().all(is_idle));
            let again = self.subject.repeat(Some(position).filter(|_| is_lost)?, made, &[])?;
            let mut decisions = again.news().flat_map(|(_, record)| &record.decisions).filter(is_of_listen);
            decisions.any(|decision| matches!(decision.kind, Decided::ListenMatched { .. })).then_some(channel)
        })
    }
}

/// Where the element of a decision is declared. An entry of `correlate` and the start have no id.
fn step_node(program: &Program, decision: &Decision) -> NodeId {
    let element = decision.element().and_then(|id| program.outline.element(id));
    element.map_or(program.spec.node, |element| element.id.node)
}

/// `None` if a child has failed, and has a symptom of its own.
fn failure(program: &Program, record: &Record, decision: &Decision, error: &ProcessError) -> Option<(NodeId, Kind)> {
    let step = decision.element().and_then(|id| program.outline.step_named(id)).map(|id| &program.outline[id].step);
    let node = error.origin.as_ref().map_or_else(|| step_node(program, decision), |origin| origin.node);
    let is_at_step = step.is_some_and(|step| step.id.node == node);
    let raised_by = program.document.node(node).parent().key().text();
    let is_computed = error.origin.as_ref().is_some_and(|origin| origin.eval.is_some());
    let cause = match (&*error.type_, step.map(|step| &step.kind)) {
        _ if !is_computed && ["raise", "error", "escalations"].contains(&raised_by) => Cause::Deliberate,
        ("intent_failed", _) if matches!(record.input.body, Body::IntentFailed(_)) => Cause::Fault,
        ("timeout", _) if is_at_step || !is_computed => Cause::Outside,
        (_, Some(StepKind::Call(call))) if is_at_step && matches!(call.callee, Callee::Process(_)) => return None,
        ("task_cancelled" | "form_invalid", _) => Cause::Outside,
        _ if error.detail.as_deref() == Some(super::moves::ERROR_DETAIL) => Cause::Outside,
        _ => Cause::Fault,
    };
    // Which error a skill answers with is of no interest where none is handled.
    let type_ =
        if error.detail.as_deref() == Some(super::moves::ERROR_DETAIL) { Name::default() } else { error.type_.clone() };
    Some((node, Kind::Fails(cause, type_)))
}

/// A step of a compensation that loses its work to something outside that compensation.
fn cut_short(program: &Program, decision: &Decision, reason: CancelReason) -> Option<(NodeId, Kind)> {
    let step = program.outline.step_named(decision.element()?)?;
    let inner: Vec<_> =
        program.outline.enclosing(step).take_while(|it| !matches!(it, Owner::Step(_, Part::OnCompensate))).collect();
    let is_in_compensation = matches!(inner.last(), None | Some(Owner::Step(..)));
    let is_forked = inner.iter().any(|owner| matches!(owner, Owner::Step(_, Part::Branch(_))));
    let is_intruded = match reason {
        CancelReason::Completed | CancelReason::StageExited | CancelReason::Interrupted => true,
        CancelReason::BranchLost => !is_forked,
        // A failure and an operator end everything, and are meant to.
        CancelReason::Error | CancelReason::BranchFailed | CancelReason::Failed | CancelReason::Cancelled => false,
    };
    (is_in_compensation && is_intruded).then(|| (step_node(program, decision), Kind::CompensationCancelled))
}
