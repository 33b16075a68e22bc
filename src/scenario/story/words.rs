//! The author's words for the engine's things, shared by failures and traces.

use chrono::{SecondsFormat, Timelike};
use chrono_tz::Tz;

use crate::engine::{Candidate, Decided, Decision, Event, IntentFailure, ProcessError, State, TimerKind};
use crate::expr::Expr;
use crate::json::Json;
use crate::model::process::{Listen, ListenOption, Signal};
use crate::scenario::world::World;
use crate::suggest::listing;
use crate::time::Instant;

/// The time zone in which moments are shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zone(pub Tz);

impl Zone {
    pub(super) fn of(world: &World) -> Self {
        let calendar = world.tested.spec.calendar.as_ref().and_then(|key| world.calendars.get(key.as_str()));
        calendar.map_or_else(Self::default, |calendar| Self(calendar.zone))
    }

    /// "Tue 2026-03-03 10:00 CET", with seconds if there are any.
    pub fn show(self, moment: Instant) -> String {
        let local = moment.utc().with_timezone(&self.0);
        let is_round = local.second() == 0 && local.nanosecond() == 0;
        local.format(if is_round { "%a %F %R %Z" } else { "%a %F %T%.f %Z" }).to_string()
    }

    /// As an author would write it in a scenario.
    pub fn write(self, moment: Instant) -> String {
        moment.utc().with_timezone(&self.0).to_rfc3339_opts(SecondsFormat::AutoSi, true)
    }
}

/// An element of the journal, where some ids are the engine's own.
pub fn element(id: &str) -> String {
    match id.split_once(':') {
        Some((list, index)) => format!("`{list}[{index}]`"),
        None if id == "process" => "the instance".to_owned(),
        None => format!("`{id}`"),
    }
}

pub fn timer(kind: TimerKind, id: &str) -> String {
    let noun = match kind {
        TimerKind::Boundary => return format!("the timer `{id}`"),
        TimerKind::Wait => "timer",
        TimerKind::Retry => "next attempt",
        TimerKind::Timeout => "timeout",
        TimerKind::Due => "`onDue` decision",
        TimerKind::Escalation => "escalation",
        TimerKind::Sla => "deadline",
        TimerKind::SlaWarning => "deadline warning",
    };
    format!("the {noun} of {}", element(id))
}

pub fn people<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> String {
    let names: Vec<_> = candidates.into_iter().map(Candidate::to_string).collect();
    if names.is_empty() { "nobody".to_owned() } else { listing(names.iter().map(String::as_str)) }
}

pub fn event(event: &Event) -> String {
    match &event.observation {
        Some(kind) => format!("the observation `{kind}`"),
        None => format!("the event `{}`", event.type_.as_deref().unwrap_or_default()),
    }
}

pub fn signal(signal: &Signal) -> &str {
    let (Signal::Observation(name) | Signal::Event(name)) = signal;
    name
}

pub fn options(listen: &Listen) -> String {
    let option = |ListenOption { on, .. }: &ListenOption| {
        let condition = on.where_.as_ref().map(|cel| format!(" where {}", expression(&cel.text)));
        format!("`{}`{}", signal(&on.signal), condition.unwrap_or_default())
    };
    listen.any.iter().map(option).collect::<Vec<_>>().join(" or ")
}

/// The platform's detail begins with a JSON pointer where an expression failed; the author is shown the place instead.
pub fn error(error: &ProcessError) -> String {
    let evaluation = error.origin.as_ref().and_then(|origin| Some(origin.eval.as_ref()?.message.as_str()));
    match evaluation.or(error.detail.as_deref()).filter(|detail| !detail.is_empty()) {
        Some(detail) => format!("`{}` ({detail})", error.type_),
        None => format!("`{}`", error.type_),
    }
}

pub fn refusal(failure: &IntentFailure) -> String {
    let what = match failure.intent.as_deref() {
        Some("create_task") => "to create the task",
        Some("request_approvals") => "to open the vote",
        Some("invoke_skill") => "to call the skill",
        Some("start_child") => "to start the child process",
        _ => "the request",
    };
    let (code, detail) = (failure.code.as_deref().unwrap_or_default(), failure.detail.as_deref().unwrap_or_default());
    format!("the platform refuses {what}: {detail} (`{code}`)")
}

/// A value on one line, with its keys bare, and cut short if it is long.
pub fn value(json: &Json) -> String {
    const LONGEST: usize = 160;
    let text = match json {
        Json::Array(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Json::Object(members) => {
            let members: Vec<_> = members.iter().map(|(key, member)| format!("{key}: {}", value(member))).collect();
            format!("{{{}}}", members.join(", "))
        }
        _ => json.to_string(),
    };
    text.char_indices().nth(LONGEST).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// An expression on one line.
pub fn expression(text: &str) -> String {
    format!("`{}`", text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
}

/// The value at a dotted path.
pub fn field<'a>(data: &'a Json, path: &str) -> Option<&'a Json> {
    path.split('.').try_fold(data, |value, name| value.get(name).or_else(|| value.get(name.parse::<usize>().ok()?)))
}

/// Whether this is a write to the field at a dotted path, to a part of it, or to what holds it.
pub fn changes(decision: &Decision, path: &str) -> bool {
    let touches = |field: &String| field.split('.').zip(path.split('.')).all(|(a, b)| a == b);
    matches!(&decision.kind, Decided::DataSet { fields } if fields.iter().any(touches))
}

/// What a guard now finds in the data, as " (`data.a` is 1, `data.b` is not set)"; empty if it reads none.
pub(super) fn readings(guard: &Expr, state: &State) -> String {
    let paths = guard.reads().iter().filter_map(|read| read.path.strip_prefix("data."));
    let reading = |path| {
        let found = field(&state.data, path).map_or_else(|| "not set".to_owned(), value);
        format!("`data.{path}` is {found}")
    };
    let readings: Vec<_> = paths.filter(|path| !path.contains('[')).map(reading).collect();
    if readings.is_empty() { String::new() } else { format!(" ({})", readings.join(", ")) }
}
