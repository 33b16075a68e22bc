//! The events that instances publish. A payload is put together only when somebody asks for it.

use std::sync::Arc;

use serde_json::json;

use super::{Taken, World};
use crate::engine::{self, Handles, Intent, Passage, State, StepEvent};
use crate::json::Json;

#[derive(Clone, Debug)]
pub struct Published {
    pub instance: usize,
    /// The event's type.
    pub name: &'static str,
    cause: Arc<Transition>,
    place: Place,
}

/// What one input did to an instance. The states are without their data.
#[derive(Debug)]
pub(super) struct Transition {
    pub before: Option<State>,
    pub after: State,
    pub taken: Arc<Taken>,
    /// How many approvals the world had by its end.
    pub approvals: usize,
}

/// An index among the transition's intents, or among its step events.
#[derive(Clone, Copy, Debug)]
enum Place {
    Intent(usize),
    Step(usize),
}

impl Transition {
    fn step_events(&self) -> impl Iterator<Item = StepEvent<'_>> {
        engine::step_events(self.before.as_ref(), &self.after, &self.taken.record)
    }
}

impl Published {
    fn step_event(&self) -> Option<StepEvent<'_>> {
        if let Place::Step(index) = self.place { self.cause.step_events().nth(index) } else { None }
    }
}

impl World<'_> {
    /// Logs the engine's events and then the step events.
    pub(super) fn publish(&mut self, instance: usize, transition: Transition) {
        let cause = Arc::new(transition);
        let emitted = cause.taken.record.intents.iter().enumerate().filter_map(|(index, intent)| match intent {
            Intent::EmitEvent(emission) => Some((emission.event.name(), Place::Intent(index))),
            _ => None,
        });
        let steps = cause.step_events().enumerate().map(|(index, event)| (event.name(), Place::Step(index)));
        let events =
            emitted.chain(steps).map(|(name, place)| Published { instance, name, cause: cause.clone(), place });
        self.events.extend(events);
    }

    /// The payload of the event with this index in [`World::events`].
    pub fn payload(&self, index: usize) -> Json {
        let event = &self.events[index];
        if let Some(step) = event.step_event() {
            let (activity, program) = (step.activity, &self.instances[event.instance].program);
            let attempt = self.attempt(index, &activity.element, &activity.id);
            return json!(step.payload(program, attempt, self.handles(&activity.id, event.cause.approvals)));
        }
        let Place::Intent(intent) = event.place else { return Json::Null };
        let mut payload = json!(event.cause.taken.record.intents[intent])["payload"].take();
        if let (Some(element), Some(activity)) = (payload["element"].as_str(), payload["activityId"].as_str()) {
            payload["attempt"] = self.attempt(index, element, activity).into();
        }
        payload
    }

    /// The number of the activity's entry into its step, or the next one if that entry is not logged before `index`.
    fn attempt(&self, index: usize, element: &str, activity: &str) -> u32 {
        let earlier = self.events[..index].iter().filter(|event| event.instance == self.events[index].instance);
        let entries = earlier.filter_map(Published::step_event).filter(|event| event.passage == Passage::Entered);
        let own = entries.map(|event| event.activity).filter(|entered| &*entered.element == element);
        own.take_while(|entered| &*entered.id != activity).count() as u32 + 1
    }

    fn handles(&self, activity: &str, approvals: usize) -> Handles {
        let asked = self.approvals[..approvals].iter().filter(|asked| &*self.polls[asked.poll].activity == activity);
        let mut approval_ids: Vec<_> = asked.map(|approval| approval.id.clone()).collect();
        approval_ids.sort();
        Handles {
            task_id: self.tasks.iter().find(|task| &*task.activity == activity).map(|task| task.id.clone()),
            approval_ids,
            skill_invocation_id: None,
            child_instance_id: self.child_of(activity).map(|child| self.instances[child].id.clone()),
        }
    }
}
