//! Recognises a state that was seen before, whatever its ids, its sequence numbers and the time.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::invariants::Invariant;
use crate::engine::{Awaited, Body, Frame, Purpose, State, Thread};
use crate::expr::{self, Expr, Function, Kind, Segment};
use crate::json::Json;
use crate::model::process::InputType;
use crate::model::scenario::TaskState;
use crate::program::Program;
use crate::scenario::world::World;
use crate::time::Instant;

/// What some processes can see of their state. Two states that differ only elsewhere have the same future.
#[derive(Default)]
pub struct Sight {
    /// The top-level fields of the data that are read. `None` if all of it may be.
    fields: Option<BTreeSet<String>>,
    /// Whether a step reads the `event`, `step` or `task` that an earlier input left in its thread.
    reads_event: bool,
    reads_step: bool,
    reads_task: bool,
    /// Whether a decision may rest on what time it is.
    pub reads_time: bool,
}

pub fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Sight {
    pub fn of(programs: &[Arc<Program>], invariants: &[&Invariant]) -> Self {
        // A parent reads the data of its child as a whole.
        let mut sight = Self { fields: (programs.len() == 1).then(BTreeSet::new), ..Self::default() };
        for program in programs {
            for (node, expr) in program.expressions.iter() {
                let keys: Vec<_> = program.document.node(node).ancestors().map(|it| it.key().text()).collect();
                // The projection decides nothing, and its errors fail nothing.
                if !keys.ends_with(&["memory", "spec", ""]) {
                    let is_in_step = keys.iter().any(|key| ["steps", "do", "discretionary", "decisions"].contains(key));
                    sight.add(expr, is_in_step && keys[0] != "where", keys.get(1) == Some(&"as"));
                }
            }
            let mut types = program.tables.iter().flat_map(|table| &table.types);
            sight.reads_time |= types.any(|kind| matches!(kind, InputType::Date | InputType::Timestamp));
        }
        invariants.iter().for_each(|invariant| sight.add(&invariant.condition, false, false));
        sight
    }

    fn add(&mut self, expr: &Expr, is_in_step: bool, is_output: bool) {
        for read in expr.reads() {
            match (read.slot, read.segments.first()) {
                (Some(expr::DATA), Some(Segment::Field(name))) => {
                    self.fields.iter_mut().for_each(|it| _ = it.insert(name.clone()))
                }
                (Some(expr::DATA), _) => self.fields = None,
                (Some(expr::EVENT), _) => self.reads_event |= is_in_step,
                (Some(expr::STEP), _) => self.reads_step |= !is_output,
                (Some(expr::TASK), _) => self.reads_task |= !is_output,
                _ => {}
            }
        }
        // Adding to a time only makes another one. Anything else may turn it into a decision.
        self.reads_time |= expr.nodes().any(|node| {
            matches!(node.kind(), Kind::Call { function, .. } if *function != Function::ToString)
                && !node.ty().is_time()
                && !matches!(node.ty(), expr::Type::Optional(_))
                && node.children().any(|operand| operand.ty().is_time())
        });
    }

    /// Where the instances stand and what they wait for, without their data.
    pub fn outline(&self, world: &World) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        for state in world.instances.iter().filter_map(|instance| instance.state.as_ref()) {
            (discriminant(&state.status), &state.outcome, state.closing.is_some()).hash(&mut hasher);
            if state.is_closed() {
                continue;
            }
            state.stages.iter().for_each(|stage| discriminant(&stage.status).hash(&mut hasher));
            (&state.milestones, state.deferred.len(), state.threads.len()).hash(&mut hasher);
            state.threads.iter().for_each(|thread| control(thread, &mut hasher));
            state.done.iter().filter(|done| !done.compensated).for_each(|done| done.step.hash(&mut hasher));
            for timer in &state.timers {
                let level = if let Purpose::Escalation { level } = timer.purpose { level } else { 0 };
                (&timer.element, discriminant(&timer.purpose), level).hash(&mut hasher);
            }
            for activity in &state.activities {
                activity.element.hash(&mut hasher);
                if let Awaited::Approval(ballot) = &activity.awaited {
                    let approvals =
                        ballot.votes.values().filter(|vote| vote.outcome == crate::engine::Verdict::Approved);
                    (approvals.count(), ballot.votes.len()).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    pub fn fingerprint(&self, world: &World) -> u64 {
        let mut values = Values { hasher: FixedState::default().build_hasher(), now: world.clock };
        self.outline(world).hash(&mut values.hasher);
        let open =
            world.instances.iter().filter_map(|instance| instance.state.as_ref()).filter(|state| !state.is_closed());
        open.for_each(|state| self.contents(state, &mut values));
        values.add(&world.settings);
        for task in world.tasks.iter().filter(|task| task.state == TaskState::Open) {
            (&task.step, task.assignee.to_string()).hash(&mut values.hasher);
            task.prefilled.values().for_each(|value| values.add(value));
        }
        for approval in world.approvals.iter().filter(|approval| approval.pending) {
            (approval.approver.to_string(), &world.polls[approval.poll].excluded).hash(&mut values.hasher);
        }
        values.hasher.finish()
    }

    fn contents(&self, state: &State, values: &mut Values<impl Hasher>) {
        match &self.fields {
            Some(fields) => fields.iter().for_each(|field| values.add(&state.data[field])),
            None => values.add(&state.data),
        }
        for timer in &state.timers {
            timer.frozen.map_or(Some(timer.due_at - values.now), |freeze| freeze.remaining).hash(&mut values.hasher);
        }
        self.reads_time.then(|| values.now - state.started_at).hash(&mut values.hasher);
        for thread in &state.threads {
            let event = thread.event.as_ref().filter(|_| self.reads_event).map(|event| &event.payload);
            let step = thread.step.as_deref().filter(|_| self.reads_step);
            let task = thread.task.as_deref().or(state.last_task.as_deref()).filter(|_| self.reads_task);
            let bindings = thread.stack.iter().filter_map(|frame| match frame {
                Frame::Sequence { binding, .. } => binding.as_ref().map(|binding| &*binding.value),
                _ => None,
            });
            [event, step, task].into_iter().flatten().chain(bindings).for_each(|value| values.add(value));
        }
        state.last_task.iter().filter(|_| self.reads_task).for_each(|task| values.add(task));
        state.done.iter().filter(|done| !done.compensated).for_each(|done| values.add(&done.result));
        for input in &state.deferred {
            match &input.body {
                Body::Event { event } => {
                    (&event.observation, &event.type_).hash(&mut values.hasher);
                    values.add(&event.payload);
                }
                other => values.add(&serde_json::json!(other)),
            }
        }
    }
}

fn control(thread: &Thread, hasher: &mut impl Hasher) {
    (thread.scope, thread.stack.len()).hash(hasher);
    for frame in &thread.stack {
        match frame {
            Frame::Sequence { block, index, .. } => (block, index).hash(hasher),
            Frame::Try { step, attempt, phase } => (step, attempt, discriminant(phase)).hash(hasher),
            Frame::Fork { step, finished, .. } => (step, finished.len()).hash(hasher),
            Frame::Compensation { element, .. } => element.hash(hasher),
        }
    }
}

struct Values<H> {
    hasher: H,
    now: Instant,
}

impl<H: Hasher> Values<H> {
    fn add(&mut self, value: &Json) {
        discriminant(value).hash(&mut self.hasher);
        match value {
            Json::String(text) if is_id(text) => {}
            Json::String(text)
                if text.ends_with('Z')
                    && let Some(moment) = Instant::parse(text) =>
            {
                (moment - self.now).hash(&mut self.hasher);
            }
            Json::Array(items) => {
                items.len().hash(&mut self.hasher);
                items.iter().for_each(|item| self.add(item));
            }
            Json::Object(members) => {
                for (name, member) in members {
                    name.hash(&mut self.hasher);
                    self.add(member);
                }
            }
            scalar => scalar.hash(&mut self.hasher),
        }
    }
}

/// Whether this is an id that the engine or the world has made.
fn is_id(text: &str) -> bool {
    text.len() == 36 && uuid::Uuid::try_parse(text).is_ok_and(|id| id.get_version_num() == 5)
}

/// Whether a value holds such an id, and so differs with the name of its scenario.
pub fn holds_id(value: &Json) -> bool {
    let text = value.to_string();
    (0..text.len()).any(|start| text.get(start..start + 36).is_some_and(is_id))
}
