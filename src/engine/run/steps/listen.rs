//! `listen`: offering an event to a step that waits for one.

use super::*;
use crate::program::StepId;

impl Run<'_> {
    pub(in crate::engine::run) fn open_listens(&self) -> Vec<(Id, Place)> {
        let listens = self.state.activities.iter().filter(|activity| activity.kind() == ActivityKind::Listen);
        listens.filter_map(|activity| Some((activity.id.clone(), activity.place?))).collect()
    }

    pub(in crate::engine::run) fn matching_option(&self, step: StepId, event: &Event) -> Option<usize> {
        let StepKind::Listen(listen) = &self.program.outline[step].step.kind else { return None };
        listen.any.iter().position(|option| self.triggers(&option.on, event))
    }

    /// Tells whether the listen takes the event. If so, its output is written before the option's steps run.
    pub(in crate::engine::run) fn offer(&mut self, activity: &Id, place: Place, event: &Arc<Event>) -> Taken<bool> {
        let Some(option) = self.matching_option(place.step, event) else { return Ok(false) };
        self.close_activity(activity);
        if let Some(thread) = self.thread_mut(place.thread) {
            thread.event = Some(event.clone());
        }
        let trigger = Stimulus::of(Some(event));
        self.decide(&self.step_at(place).id.value, Decided::ListenMatched { option, trigger });
        let result = Json::from_iter([("option", option.into()), ("event", event.variable().0.clone())]);
        let flow = self.finish(place, result).map(|()| self.enter(place, Part::Option(option), None));
        self.raise_if_failed(place, flow).map(|()| true)
    }
}
