//! Which events start a process, and which reach one of its instances.

use super::Event;
use crate::calendar::Calendars;
use crate::expr::EvalError;
use crate::json::{self, Json};
use crate::model::common::Cel;
use crate::model::process::{Signal, Trigger};
use crate::program::Program;
use crate::shape::Name;
use crate::yaml::NodeId;

/// The key of the instance that `event` starts, if it passes the start trigger and gives one.
pub fn start_key(program: &Program, event: &Event, settings: &Json) -> Option<Name> {
    routed_key(program, &program.spec.start.on, &program.spec.start.key, event, settings).ok()
}

/// Whether some `correlate` entry routes `event` to the instance with this key.
pub fn routes_to(program: &Program, event: &Event, settings: &Json, key: &str) -> bool {
    let keys = program.spec.correlate.iter().map(|entry| routed_key(program, &entry.on, &entry.key, event, settings));
    keys.flatten().any(|routed| *routed == *key)
}

/// Why a `start` or `correlate` entry makes nothing of an event. The nodes are in the process's file.
#[derive(Debug)]
pub enum Miss {
    /// The entry is for another event.
    Signal,
    Source(NodeId),
    /// Its `where` does not hold.
    Condition(NodeId),
    /// Its `where` or its key fails, which the platform takes for no match.
    Error(NodeId, EvalError),
    NoKey,
}

/// The key of the instance to which one `start` or `correlate` entry sends an event.
pub fn routed_key(
    program: &Program,
    trigger: &Trigger,
    key: &Cel,
    event: &Event,
    settings: &Json,
) -> Result<Name, Miss> {
    let value = |cel: &Cel| of_event(program, cel, event, settings).map_err(|error| Miss::Error(cel.node, error));
    is_signalled(trigger, event)?;
    match &trigger.where_ {
        Some(condition) if value(condition)? != Json::Bool(true) => Err(Miss::Condition(condition.node)),
        _ => key_text(&value(key)?).ok_or(Miss::NoKey),
    }
}

/// Evaluates with no instance and no calendars.
pub(super) fn of_event(program: &Program, cel: &Cel, event: &Event, settings: &Json) -> Result<Json, EvalError> {
    let mut variables = [&Json::Null; crate::expr::variables::NAMES.len()];
    variables[crate::expr::EVENT] = &event.variable().0;
    if program.reads_settings {
        variables[crate::expr::SETTINGS] = settings;
    }
    Ok(program.expr(cel).eval(&variables, &Calendars::new())?.into_json())
}

/// `holds` judges the trigger's `where`.
pub(super) fn matches(trigger: &Trigger, event: &Event, holds: impl FnOnce(&Cel) -> bool) -> bool {
    is_signalled(trigger, event).is_ok() && trigger.where_.as_ref().is_none_or(holds)
}

fn is_signalled(trigger: &Trigger, event: &Event) -> Result<(), Miss> {
    let is_named = match &trigger.signal {
        Signal::Observation(kind) => event.observation.as_ref() == Some(kind),
        Signal::Event(type_) => event.observation.is_none() && event.type_.as_ref() == Some(type_),
    };
    match &trigger.source {
        _ if !is_named => Err(Miss::Signal),
        Some(_) if trigger.source != event.source => Err(Miss::Source(trigger.node)),
        _ => Ok(()),
    }
}

/// A value as the key of an instance or of a node of the knowledge base.
pub(super) fn key_text(value: &Json) -> Option<Name> {
    match value {
        Json::Null | Json::Bool(_) => None,
        Json::String(text) => (!text.is_empty()).then(|| text.as_str().into()),
        Json::Number(number) => Some(match number.as_f64() {
            Some(value) if number.is_f64() && value.fract() == 0.0 => format!("{:.0}", value + 0.0).into(),
            _ => json::number_text(number).into(),
        }),
        other => Some(other.to_string().into()),
    }
}
