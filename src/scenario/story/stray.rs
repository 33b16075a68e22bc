//! Why an event started nothing and reached no instance.

use std::sync::Arc;

use super::{Note, words};
use crate::engine::{self, Event, Miss};
use crate::finding::Related;
use crate::program::Program;
use crate::scenario::world::World;
use crate::shape::Name;
use crate::suggest::{closest, listing};
use crate::yaml::{Node, NodeId};

#[derive(Debug)]
pub struct Stray {
    pub event: Arc<Event>,
    program: Arc<Program>,
    /// What each `start` and `correlate` entry of the tested process made of it, with the node of the entry's key.
    tries: Vec<(NodeId, Result<Name, Miss>)>,
    open_keys: Vec<Name>,
}

impl Stray {
    pub(super) fn of(event: &Arc<Event>, world: &World) -> Self {
        let (program, spec) = (world.tested.clone(), &world.tested.spec);
        let routes = spec.correlate.iter().map(|entry| (&entry.on, &entry.key));
        let tries = std::iter::once((&spec.start.on, &spec.start.key))
            .chain(routes)
            .map(|(trigger, key)| (key.node, engine::routed_key(&program, trigger, key, event, &world.settings)))
            .collect();
        let open = world.instances.iter().filter(|instance| {
            instance.parent.is_none() && instance.state.as_ref().is_some_and(|state| !state.is_closed())
        });
        Self { event: event.clone(), program, tries, open_keys: open.map(|instance| instance.key.clone()).collect() }
    }

    pub fn headline(&self) -> String {
        format!("{} starts nothing and reaches no instance", words::event(&self.event))
    }

    /// The places in the process that turned it down.
    pub fn places(&self) -> Vec<Related> {
        let at = |node, message: String| Related { span: self.program.document.node(node).focus(), message };
        let place = |(key, result): &(NodeId, Result<Name, Miss>)| {
            Some(match result {
                Err(Miss::Signal) => return None,
                Err(Miss::Source(node)) => at(*node, "this takes only another `source`".to_owned()),
                Err(Miss::Condition(node)) => at(*node, "this does not hold for it".to_owned()),
                Err(Miss::NoKey) => at(*key, "this gives no key".to_owned()),
                Err(Miss::Error(node, error)) => Related {
                    span: self.program.document.node(*node).span_within(error.range()),
                    message: error.message.clone(),
                },
                Ok(found) if self.open_keys.is_empty() => {
                    at(*key, format!("this gives the key `{found}`, but no instance is open"))
                }
                Ok(found) => {
                    let open = listing(self.open_keys.iter().map(|key| &**key));
                    at(*key, format!("this gives the key `{found}`, but only {open} is open"))
                }
            })
        };
        self.tries.iter().filter_map(place).collect()
    }

    /// Advice for an event that no entry so much as names.
    pub fn hint(&self) -> Option<String> {
        if !self.tries.iter().all(|(_, result)| matches!(result, Err(Miss::Signal))) {
            return None;
        }
        let spec = &self.program.spec;
        let triggers = std::iter::once(&spec.start.on).chain(spec.correlate.iter().map(|entry| &entry.on));
        let known: Vec<_> = triggers.map(|trigger| words::signal(&trigger.signal)).collect();
        let name = self.event.observation.as_deref().or(self.event.type_.as_deref()).unwrap_or_default();
        Some(match closest(name, known.iter().copied()) {
            _ if known.contains(&name) && self.event.observation.is_some() => "send it as an `event`".to_owned(),
            _ if known.contains(&name) => "send it as an `observation`".to_owned(),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("only `start.on` and `correlate` route events, and they name {}", listing(known)),
        })
    }

    /// `step` is the step of the scenario that sent it.
    pub(super) fn note(&self, step: Node) -> Note {
        let sent = Related { span: step.get("emit").focus(), message: "sent here".to_owned() };
        Note {
            headline: self.headline(),
            details: self.hint().map(|hint| format!("help: {hint}")).into_iter().collect(),
            places: std::iter::once(sent).chain(self.places()).collect(),
        }
    }
}
