//! Expectations about the events since the previous `expect`.

use serde_json::json;

use super::Player;
use crate::json::{self, Json};
use crate::model::scenario::{Expect, ExpectedEvent};
use crate::scenario::world::{Among, World};

/// For each instance, how many events the world had when an `expect` last looked at it.
#[derive(Default)]
pub(super) struct Seen(Vec<usize>);

impl Seen {
    /// The indexes of the events not looked at yet. An `expect` on one instance leaves those of the others unseen.
    fn take(&mut self, world: &World, among: Among) -> Vec<usize> {
        self.0.resize(world.instances.len(), 0);
        let from = self.0.iter().copied().min().unwrap_or(0);
        let is_new = |index: &usize| {
            let instance = world.events[*index].instance;
            among.has(instance) && self.0[instance] <= *index
        };
        let window = (from..world.events.len()).filter(is_new).collect();
        self.0
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| among.has(*index))
            .for_each(|seen| *seen.1 = world.events.len());
        window
    }
}

impl Player<'_> {
    pub(super) fn events(&mut self, expect: &Expect, among: Among) {
        let window = self.seen.take(&self.world, among);
        let fitting: Vec<_> = expect.events.iter().map(|expected| self.fitting(expected, &window)).collect();
        let mut takers = vec![None; self.world.events.len()];
        for (index, expected) in expect.events.iter().enumerate() {
            if !assign(index, &fitting, &mut takers, &mut vec![false; fitting.len()]) {
                self.missing(expected, "since the previous `expect`", &window);
            }
        }
        let mut rest = &window[..];
        for (index, expected) in expect.events_in_order.iter().enumerate() {
            let Some(&found) = self.fitting(expected, rest).first() else {
                let since = if index == 0 { "since the previous `expect`" } else { "after the one listed before it" };
                self.missing(expected, since, &window);
                break;
            };
            rest = &rest[rest.partition_point(|&event| event <= found)..];
        }
        for unwanted in &expect.absent.events {
            let actual = self.fitting(unwanted, &window).iter().map(|&event| self.shown(event, unwanted)).collect();
            self.unwanted(
                unwanted.node,
                format!("`{}` was emitted since the previous `expect`", unwanted.type_),
                actual,
            );
        }
    }

    fn fitting(&self, expected: &ExpectedEvent, window: &[usize]) -> Vec<usize> {
        let fits = |&event: &usize| {
            self.world.events[event].name == expected.type_.as_str()
                && expected.payload.as_ref().is_none_or(|part| is_in_payload(part, &self.world.payload(event)))
        };
        window.iter().copied().filter(fits).collect()
    }

    fn missing(&mut self, expected: &ExpectedEvent, since: &str, window: &[usize]) {
        let such = if expected.payload.is_some() { " with such a payload" } else { "" };
        let message = format!("no further `{}`{such} was emitted {since}", expected.type_);
        self.unmatched(expected.node, message, window.iter().map(|&event| self.shown(event, expected)).collect());
    }

    /// An event's type, and if it is the type in question, the members of its payload that are.
    fn shown(&self, event: usize, asked: &ExpectedEvent) -> Json {
        let name = self.world.events[event].name;
        let Some(part) =
            asked.payload.as_ref().and_then(|part| part.as_object()).filter(|_| name == asked.type_.as_str())
        else {
            return name.into();
        };
        let payload = self.world.payload(event);
        json!({"type": name, "payload": part.keys().map(|key| (key, payload[key].clone())).collect::<Json>()})
    }
}

/// The platform writes times in UTC, and authors in their own zone.
fn is_in_payload(part: &Json, payload: &Json) -> bool {
    let instant = |value: &Json| crate::time::Instant::parse(value.as_str()?);
    part.as_object().into_iter().flatten().all(|(key, part)| {
        let same_time = |value| instant(part).is_some_and(|time| instant(value) == Some(time));
        payload.get(key).is_some_and(|value| json::is_part_of(part, value) || same_time(value))
    })
}

/// Gives an entry an event of its own, moving earlier entries to other events that fit them if need be.
fn assign(entry: usize, fitting: &[Vec<usize>], takers: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    if std::mem::replace(&mut tried[entry], true) {
        return false;
    }
    let mut events = fitting[entry].iter().copied();
    let free = events.clone().find(|&event| takers[event].is_none());
    let found =
        free.or_else(|| events.find(|&event| takers[event].is_some_and(|other| assign(other, fitting, takers, tried))));
    found.inspect(|&event| takers[event] = Some(entry)).is_some()
}
