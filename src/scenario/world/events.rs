//! Events from outside, and whom they reach.

use std::sync::Arc;

use super::{Answers, World};
use crate::engine::{self, Body, Event, Start};
use crate::json::Json;
use crate::model::scenario::EmittedSignal;
use crate::scenario::Stop;
use crate::shape::Name;

impl World<'_> {
    /// Sends an event, and says whether it started or reached any instance.
    pub fn emit(
        &mut self,
        signal: &EmittedSignal,
        source: Option<Name>,
        by: Option<Name>,
        payload: Json,
        answers: &mut dyn Answers,
    ) -> Result<bool, Stop> {
        let id = self.next_id("event");
        let event = Arc::new(match signal {
            EmittedSignal::Observation(kind) => {
                Event::observation(id, kind.value.clone(), source, self.clock, by.clone(), payload)
            }
            EmittedSignal::Event(type_) => Event::new(id, type_.value.clone(), self.clock, by.clone(), payload),
        });
        let started = engine::start_key(&self.tested, &event, &self.settings);
        let is_started = |instance: &super::Instance| {
            instance.program.key == self.tested.key && Some(&instance.key) == started.as_ref()
        };
        let root = self.instances.iter().position(|instance| instance.parent.is_none() && is_started(instance));
        let listeners: Vec<_> = (0..self.instances.len())
            .filter(|&index| {
                let instance = &self.instances[index];
                let is_open = instance.state.as_ref().is_some_and(|state| !state.is_closed());
                is_open
                    && !is_started(instance)
                    && engine::routes_to(&instance.program, &event, self.settings_of(&instance.program), &instance.key)
            })
            .collect();
        if let Some(key) = started {
            let root = root.unwrap_or_else(|| self.create(self.tested.clone(), key, None));
            self.send(root, Body::Start(Start::by_event(self.instances[root].id.clone(), event.clone())), by.clone());
        }
        for instance in listeners {
            self.send(instance, Body::Event { event: event.clone() }, by.clone());
        }
        let reached = !self.queue.is_empty();
        self.strays.extend((!reached).then(|| event.clone()));
        self.settle(answers)?;
        self.offer_to_rules(&event)?;
        self.settle(answers).map(|()| reached)
    }
}
