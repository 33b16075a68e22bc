//! An event that reaches a running instance: `correlate`, then `onEvent`, then the open `listen` steps.

use std::sync::Arc;

use super::*;
use crate::engine::routing::{key_text, of_event};

impl Run<'_> {
    /// A second `start` only correlates: `start.set`, `onEvent` and `listen` never see it.
    pub(super) fn start_again(&mut self, start: &Start) {
        let event = start.event.as_deref();
        if !event.is_some_and(|event| self.correlate(event)) {
            self.record_correlation(&"start".into(), Stimulus::of(event), Paths::default());
        }
    }

    pub(super) fn take_event(&mut self, event: &Arc<Event>) -> Taken {
        let mut heard = self.correlate(event);
        if self.state.is_closed() {
            return Ok(());
        }
        let Program { spec, outline, .. } = self.program;
        for (index, reaction) in spec.on_event.iter().enumerate() {
            if self.triggers(&reaction.on, event) {
                heard = true;
                let trigger = Stimulus::of(Some(event));
                self.decide(&Name::from(format!("onEvent:{index}")), Decided::EventMatched { trigger });
                self.spawn(Scope::Process, outline.reactions[index]);
            }
        }
        for (id, place) in self.open_listens() {
            match self.state.activity(&id) {
                // Whether or not the event is one that this listen waits for.
                Some(activity) if self.state.is_activity_paused(activity) => {
                    self.defer(&activity.element.clone());
                    return Ok(());
                }
                Some(_) => heard |= self.offer(&id, place, event)?,
                None if self.matching_option(place.step, event).is_some() => {
                    let step = &self.step_at(place).id;
                    let what = format_args!("`{step}` matches an event whose earlier `listen` failed and cancelled it");
                    return Err(Refusal::uncaught(what).at(step.node));
                }
                None => {}
            }
        }
        if !heard {
            self.ignore(None, Ignored::NoMatch { trigger: Stimulus::of(Some(event)) });
        }
        Ok(())
    }

    /// Applies every entry that matches, and tells whether there was one.
    fn correlate(&mut self, event: &Event) -> bool {
        let program = self.program;
        let mut matched = false;
        for (index, entry) in program.spec.correlate.iter().enumerate() {
            // Unlike the host's routing, the engine computes the key without the settings.
            let key = || key_text(&of_event(program, &entry.key, event, &Json::Null).ok()?);
            if !self.triggers(&entry.on, event) || key().as_ref() != Some(&self.state.identity.key) {
                continue;
            }
            matched = true;
            let element = format!("correlate:{index}").into();
            match self.write(&entry.set, None, &element) {
                Ok(fields) => self.record_correlation(&element, Stimulus::of(Some(event)), fields),
                Err(error) => {
                    // What earlier entries wrote stays in the data, but is never reported.
                    self.changes.clear();
                    self.fail(Failure::of(&element, error));
                    break;
                }
            }
            if !entry.do_.is_empty() {
                self.spawn(Scope::Process, program.outline.correlations[index]);
            }
        }
        matched
    }

    fn record_correlation(&mut self, element: &Name, trigger: Stimulus, fields: Paths) {
        self.decide(element, Decided::Correlated { trigger: trigger.clone(), fields: fields.clone() });
        let Stimulus { event_id: trigger_event_id, type_: trigger_type } = trigger;
        self.emit(Emitted::Correlated { trigger_event_id, trigger_type, changed_fields: fields });
    }
}
