//! Why an event started nothing and reached no instance.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Note, words};
use crate::engine::{self, Event, Miss};
use crate::finding::Related;
use crate::model::common::Cel;
use crate::model::process::Trigger;
use crate::program::Program;
use crate::scenario::world::World;
use crate::shape::Name;
use crate::suggest::{closest, listing};
use crate::yaml::{Node, NodeId};

#[derive(Debug)]
pub struct Stray {
    event: Arc<Event>,
    routes: Vec<Route>,
}

/// What one `start` or `correlate` entry made of the event.
#[derive(Debug)]
struct Route {
    program: Arc<Program>,
    signal: String,
    key: NodeId,
    result: Result<Name, Miss>,
    /// The keys of the open instances of its process.
    open: Vec<Name>,
}

impl Route {
    fn place(&self) -> Option<Related> {
        let document = &self.program.document;
        let at = |node, message: String| Related { span: document.node(node).focus(), message };
        Some(match &self.result {
            Err(Miss::Signal) => return None,
            Err(Miss::Source(trigger)) => {
                at(document.node(*trigger).get("source").id, "it does not have this `source`".to_owned())
            }
            Err(Miss::Condition(node)) => at(*node, "this does not hold for it".to_owned()),
            Err(Miss::NoKey) => at(self.key, "this gives no key".to_owned()),
            Err(Miss::Error(node, error)) => {
                Related { span: document.node(*node).span_within(error.range()), message: error.message.clone() }
            }
            Ok(key) if self.open.is_empty() => {
                at(self.key, format!("this gives the key `{key}`, but no instance is open"))
            }
            Ok(key) => {
                let open = listing(self.open.iter().map(|key| &**key));
                at(self.key, format!("this gives the key `{key}`, but the open instances are: {open}"))
            }
        })
    }
}

impl Stray {
    pub(super) fn of(event: &Arc<Event>, world: &World) -> Self {
        let route = |program: &Arc<Program>, trigger: &Trigger, key: &Cel| {
            let own = world.instances.iter().filter(|instance| instance.program.key == program.key);
            let open = own.filter(|instance| instance.state.as_ref().is_some_and(|state| !state.is_closed()));
            Route {
                program: program.clone(),
                signal: words::signal(&trigger.signal).to_owned(),
                key: key.node,
                result: engine::routed_key(program, trigger, key, event, world.settings_of(program)),
                open: open.map(|instance| instance.key.clone()).collect(),
            }
        };
        let programs = std::iter::once(&world.tested).chain(world.instances.iter().map(|instance| &instance.program));
        let programs: IndexMap<_, _> = programs.map(|program| (&program.key, program)).collect();
        let mut routes = vec![route(&world.tested, &world.tested.spec.start.on, &world.tested.spec.start.key)];
        for program in programs.values() {
            routes.extend(program.spec.correlate.iter().map(|entry| route(program, &entry.on, &entry.key)));
        }
        Self { event: event.clone(), routes }
    }

    pub fn headline(&self) -> String {
        format!("{} starts nothing and reaches no instance", words::event(&self.event))
    }

    /// The places in the process that turned it down.
    pub fn places(&self) -> Vec<Related> {
        self.routes.iter().filter_map(Route::place).collect()
    }

    /// Advice for an event that no entry so much as names.
    pub fn hint(&self) -> Option<String> {
        if !self.routes.iter().all(|route| matches!(route.result, Err(Miss::Signal))) {
            return None;
        }
        let known: IndexSet<_> = self.routes.iter().map(|route| route.signal.as_str()).collect();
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
