//! Opening, closing and cancelling what an instance waits for.

use super::timers::Holder;
use super::*;

impl Run<'_> {
    /// Makes the thread wait, and gives the holder of the activity's timers.
    pub(super) fn open_activity(&mut self, place: Place, awaited: Awaited, assign: Chain) -> (Id, Holder) {
        let id = self.open(Some(place), self.step_at(place).id.value.clone(), awaited, assign);
        if let Some(thread) = self.thread_mut(place.thread) {
            thread.wait = Some(Wait::Activity(id.clone()));
        }
        (id.clone(), self.holder(id, place, self.now))
    }

    pub(super) fn open(&mut self, place: Option<Place>, element: Name, awaited: Awaited, assign: Chain) -> Id {
        let (id, n) = (self.next_id(), next(&mut self.state.counters.activity));
        let activity =
            Activity { id: id.clone(), n, awaited, place, element, opened_at: self.now, assign, deadline: None };
        self.decide(
            &activity.element,
            Decided::ActivityOpened { activity: id.clone(), activity_kind: activity.kind() },
        );
        self.state.activities.push(activity);
        id
    }

    pub(super) fn activity_mut(&mut self, id: &Id) -> Option<&mut Activity> {
        self.state.activities.iter_mut().find(|activity| activity.id == *id)
    }

    /// Cancels its timers and wakes its thread.
    pub(super) fn close_activity(&mut self, id: &Id) -> Option<Activity> {
        let position = self.state.activities.iter().position(|activity| activity.id == *id)?;
        let activity = self.state.activities.remove(position);
        self.cancel_timers(|timer| timer.activity.as_ref() == Some(id));
        if let Some(thread) = activity.place.and_then(|place| self.thread_mut(place.thread)) {
            thread.wait = None;
        }
        Some(activity)
    }

    /// Closes it, and has the host withdraw the work.
    pub(super) fn cancel_activity(&mut self, id: &Id, reason: CancelReason) {
        let Some(activity) = self.close_activity(id) else { return };
        let (activity_id, element) = (activity.id, activity.element.clone());
        self.intents.extend(match activity.awaited {
            Awaited::Task { .. } | Awaited::Agent => Some(Intent::CancelTask { activity_id, element, reason }),
            Awaited::Approval(_) => {
                Some(Intent::CloseApprovals { activity_id, element, outcome: None, reason: VoteEnd::Cancelled(reason) })
            }
            Awaited::Child { .. } => Some(Intent::CancelChild { activity_id, element, reason }),
            _ => None,
        });
        self.decide(&activity.element, Decided::ActivityCancelled { activity: id.clone(), reason });
    }
}
