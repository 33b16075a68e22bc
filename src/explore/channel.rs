//! The events that can reach an instance, and how a payload is made to name that instance.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::values::{Source, Topic, topic};
use crate::engine::{self, Event};
use crate::json::Json;
use crate::model::common::Cel;
use crate::model::process::{Signal, StepKind, Trigger};
use crate::model::scenario::EmittedSignal;
use crate::program::Program;
use crate::scenario::world::World;
use crate::shape::Name;

const MOST_TRIALS: usize = 20_000;

/// Values by their pointers in a payload.
type Address = Vec<(String, Json)>;
/// The key of an instance, and who sends the event.
type Errand = (Name, Option<Name>);

pub struct Channel {
    pub topic: Topic,
    pub source: Option<Name>,
    pub signal: EmittedSignal,
    /// The `start` and `correlate` entries that take it, each without its `where`.
    routes: Vec<(Trigger, Cel)>,
    addresses: RefCell<HashMap<Errand, Option<Address>>>,
}

impl Channel {
    /// That of the start comes first.
    pub fn all(program: &Program) -> Vec<Self> {
        let spec = &program.spec;
        let routes =
            [(&spec.start.on, &spec.start.key)].into_iter().chain(spec.correlate.iter().map(|it| (&it.on, &it.key)));
        let listens = program.outline.steps.iter().flat_map(|place| match &place.step.kind {
            StepKind::Listen(listen) => &listen.any[..],
            _ => &[],
        });
        let triggers =
            routes.clone().map(|it| it.0).chain(spec.on_event.iter().map(|it| &it.on)).chain(listens.map(|it| &it.on));
        let mut channels: Vec<Self> = Vec::new();
        for trigger in triggers {
            let taking = routes.clone().filter(|(route, _)| hears(route, &topic(trigger), &trigger.source));
            let routes: Vec<_> =
                taking.map(|(route, key)| (Trigger { where_: None, ..route.clone() }, key.clone())).collect();
            if routes.is_empty() || channels.iter().any(|it| it.topic == topic(trigger) && it.source == trigger.source)
            {
                continue;
            }
            let signal = match &trigger.signal {
                Signal::Observation(kind) => EmittedSignal::Observation(kind.clone()),
                Signal::Event(type_) => EmittedSignal::Event(type_.clone()),
            };
            let (topic, source) = (topic(trigger), trigger.source.clone());
            channels.push(Self { topic, source, signal, routes, addresses: RefCell::default() });
        }
        channels
    }

    pub fn is_heard_by(&self, trigger: &Trigger) -> bool {
        hears(trigger, &self.topic, &self.source)
    }

    /// Whether no payload was found that names some instance.
    pub fn is_stumped(&self) -> bool {
        self.addresses.borrow().values().any(Option::is_none)
    }

    /// `payload`, with the fields of its key changed so that it reaches the world's first instance.
    pub fn addressed(&self, payload: &Json, by: &Option<Name>, source: &Source, world: &World) -> Option<Json> {
        let mut addresses = self.addresses.borrow_mut();
        let key = (world.instances.first()?.key.clone(), by.clone());
        let address = addresses.entry(key).or_insert_with(|| self.search(by, source, world)).as_ref()?;
        Some(with(payload, address))
    }

    /// A key is nearly always some fields joined by fixed texts, so its pieces are tried in each of those fields.
    fn search(&self, by: &Option<Name>, source: &Source, world: &World) -> Option<Address> {
        let (key, usual) = (&world.instances[0].key, source.draw(&mut super::dice::Usual)?);
        let fields = source.domain.leaves().into_iter().filter(|(_, leaf)| leaf.is_key);
        let options = |(pointer, leaf): (String, &super::values::Leaf)| {
            let pieces = pieces(key).filter_map(|piece| match leaf.values[0] {
                Json::Number(_) => piece.parse().ok().map(crate::json::number),
                _ => Some(piece.into()),
            });
            (pointer, leaf.values.iter().cloned().chain(pieces).collect::<Vec<_>>())
        };
        let fields: Vec<_> = fields.map(options).collect();
        let trials = fields.iter().fold(1, |count: usize, (_, values)| count.saturating_mul(values.len()));
        let address = |mut number: usize| -> Address {
            let digit = |(pointer, values): &(String, Vec<Json>)| {
                let value = values[number % values.len()].clone();
                number /= values.len();
                (pointer.clone(), value)
            };
            fields.iter().map(digit).collect()
        };
        (0..trials.min(MOST_TRIALS)).map(address).find(|address| {
            let (id, name, payload) = (Name::from(""), self.topic.1.clone(), with(&usual, address));
            let event = Arc::new(match self.signal {
                EmittedSignal::Observation(_) => {
                    Event::observation(id, name, self.source.clone(), world.clock, by.clone(), payload)
                }
                EmittedSignal::Event(_) => Event::new(id, name, world.clock, by.clone(), payload),
            });
            let routed = |(trigger, cel): &(Trigger, Cel)| {
                engine::routed_key(&world.tested, trigger, cel, &event, &world.settings).ok()
            };
            self.routes.iter().filter_map(routed).any(|routed| routed == *key) && source.admits(&event.payload)
        })
    }
}

fn hears(trigger: &Trigger, heard: &Topic, source: &Option<Name>) -> bool {
    topic(trigger) == *heard && (trigger.source.is_none() || trigger.source == *source)
}

fn with(payload: &Json, address: &Address) -> Json {
    let mut payload = payload.clone();
    for (pointer, value) in address {
        payload.pointer_mut(pointer).into_iter().for_each(|field| *field = value.clone());
    }
    payload
}

/// The stretches of a key that begin and end where the kind of character changes.
fn pieces(key: &str) -> impl Iterator<Item = &str> {
    let kind = |character: char| (character.is_alphanumeric(), character.is_numeric(), character.is_uppercase());
    let changes = key.char_indices().skip(1).zip(key.chars()).filter(|((_, this), last)| kind(*this) != kind(*last));
    let cuts: Vec<_> = [0].into_iter().chain(changes.map(|((at, _), _)| at)).chain([key.len()]).collect();
    let ranges: Vec<_> = cuts.iter().flat_map(|&start| cuts.iter().rev().map(move |&end| start..end)).collect();
    ranges.into_iter().filter(|range| !range.is_empty()).map(|range| &key[range])
}
