//! Feeds the inputs of a journal to a program, and compares what it does with what was recorded.
//!
//! An export has no stored state. That is rebuilt by the same replay on the line's own `spec`, which runs side by
//! side with the candidate's, so that each record is read and compared once.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::compare::{self, Difference};
use super::export::{Entry, value, without_position};
use super::{Divergence, DivergenceKind, Published, RawLine, Stored};
use crate::calendar::Calendars;
use crate::engine::{self, Context, Id, Input, Record, State};
use crate::finding::{Code, Finding};
use crate::json::Json;
use crate::program::Program;
use crate::shape::Name;
use crate::yaml::NodeId;

/// What a candidate made of one instance.
#[derive(Clone, Debug)]
pub struct Replayed {
    pub instance_id: Id,
    pub instance_key: Name,
    pub definition_key: Name,
    pub version: i64,
    /// The inputs attempted, the diverging one included.
    pub events: usize,
    pub divergence: Option<Box<Divergence>>,
    /// A warning if the journal does not follow from the line's own `spec`.
    pub not_reproduced: Option<Box<Finding>>,
}

/// The stored state of an instance whose version is `own`, or the finding that its journal is not reproduced.
pub fn rebuild(line: &RawLine, own: &Program, published: &Published) -> Result<State, Box<Finding>> {
    let mut runs = [Run::new(own)];
    feed(line, &mut runs, published);
    let [run] = runs;
    run.end
        .map_err(|divergence| not_reproduced(line, &divergence))?
        .ok_or_else(|| unreproduced(line, "it has no record"))
}

pub fn replay(line: &RawLine, candidate: &Program, published: &Published) -> Replayed {
    let version = published.version(line);
    let own = version.program.as_deref();
    let other = own.filter(|own| !std::ptr::eq(*own, candidate));
    let mut runs: Vec<_> = std::iter::once(candidate).chain(other).map(Run::new).collect();
    feed(line, &mut runs, published);
    let (run, rebuilt) = (&runs[0], own.and(runs.last()));
    let last = line.journal.last().map_or(0, |entry| entry.seq);
    let at_end = |state: &State| match rebuilt {
        Some(Run { end: Ok(_), .. }) if other.is_none() => None,
        Some(Run { program, end: Ok(Some(stored)), .. }) => {
            compare::states(&Stored::of(program, stored), &Stored::of(candidate, state))
        }
        _ => compare::data(&value(line.data), &state.data),
    };
    let divergence = match &run.end {
        Ok(state) => state.as_ref().and_then(at_end).map(|found| Divergence::new(candidate, last, found, None).into()),
        Err(divergence) => Some(divergence.clone()),
    };
    Replayed {
        instance_id: line.id.clone(),
        instance_key: line.instance_key.clone(),
        definition_key: line.definition_key.clone(),
        version: line.definition_version,
        events: run.events,
        divergence,
        not_reproduced: rebuilt.and_then(|run| run.end.as_ref().err()).map(|found| not_reproduced(line, found)),
    }
}

fn not_reproduced(line: &RawLine, divergence: &Divergence) -> Box<Finding> {
    unreproduced(line, &format!("at record {}, {}", divergence.journal_seq, divergence.summary()))
}

fn unreproduced(line: &RawLine, why: &str) -> Box<Finding> {
    let message = format!(
        "the journal of `{}` ({}) does not follow from its own version {} of `{}`: {why}",
        line.instance_key, line.id, line.definition_version, line.definition_key
    );
    let finding = Finding::new(Code::InstanceNotReproduced, None, message);
    Box::new(Finding { instance: Some(line.id.clone()), ..finding })
}

/// One program on its way through a journal.
struct Run<'a> {
    program: &'a Program,
    events: usize,
    /// The state so far, which is `None` before the start.
    end: Result<Option<State>, Box<Divergence>>,
}

type RawEntry<'a> = Entry<&'a RawValue>;

fn feed(line: &RawLine, runs: &mut [Run], published: &Published) {
    let inputs: Vec<_> = line.journal.iter().map(|entry| serde_json::from_str::<Input>(entry.input.get())).collect();
    // The engine does not know `migrate`, so only an input that did not parse can be one.
    let migration = line.journal.iter().zip(&inputs).enumerate().rev().find_map(|(index, (entry, input))| {
        let input = input.is_err().then(|| value(entry.input)).filter(|input| input["kind"] == "migrate")?;
        Some((index, entry, input))
    });
    if let Some((_, entry, input)) = &migration {
        runs.iter_mut().for_each(|run| run.resume(entry, &input["body"]["state"]));
    }
    let mut calendars = (None, Calendars::new());
    let mut settings = (None, Some(Json::Null));
    for (entry, input) in line.journal.iter().zip(&inputs).skip(migration.map_or(0, |(index, ..)| index + 1)) {
        if calendars.0 != Some(&entry.calendars) {
            calendars = (Some(&entry.calendars), published.calendars(line, &entry.calendars));
        }
        let name = entry.settings_name();
        if settings.0 != name {
            let values = name.as_ref().map_or(Some(Json::Null), |name| line.settings.get(name).map(|raw| value(raw)));
            settings = (name, values);
        }
        let context = settings.1.as_ref().map(|settings| Context {
            calendars: &calendars.1,
            settings,
            revision: line.revision(),
        });
        let mut verified = None;
        for run in runs.iter_mut() {
            run.take(line, entry, input, context, &mut verified);
        }
    }
}

impl<'a> Run<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, events: 0, end: Ok(None) }
    }

    fn diverge(&mut self, entry: &RawEntry, difference: Difference, origin: Option<NodeId>) {
        self.end = Err(Box::new(Divergence::new(self.program, entry.seq, difference, origin)));
    }

    fn refuse(&mut self, entry: &RawEntry, message: String, origin: Option<Arc<engine::Origin>>) {
        let difference =
            Difference { kind: DivergenceKind::Input, recorded: value(entry.input), replayed: message.into() };
        self.diverge(entry, difference, origin.map(|origin| origin.node));
    }

    fn resume(&mut self, entry: &RawEntry, stored: &Json) {
        let stored = Stored::deserialize(stored).map_err(|error| format!("is malformed: {error}"));
        match stored.and_then(|stored| stored.read(self.program)) {
            Ok(state) => self.end = Ok(Some(state)),
            Err(why) => {
                self.events += 1;
                self.refuse(entry, format!("the migrated state {why}"), None);
            }
        }
    }

    /// `context` is `None` if the settings are unavailable. `verified` is a record known to agree with `entry`.
    fn take(
        &mut self,
        line: &RawLine,
        entry: &RawEntry,
        input: &serde_json::Result<Input>,
        context: Option<Context>,
        verified: &mut Option<Record>,
    ) {
        let Ok(state) = &mut self.end else { return };
        self.events += 1;
        let Some(context) = context else {
            let recorded = json!({"version": entry.settings_version, "schemaRevision": entry.settings_schema_revision});
            return self.diverge(
                entry,
                Difference { kind: DivergenceKind::Settings, recorded, replayed: Json::Null },
                None,
            );
        };
        let input = match input {
            Ok(input) => input,
            Err(error) => return self.refuse(entry, without_position(error), None),
        };
        let definition = (&line.definition_key, line.definition_version);
        let (state, record) = match engine::step_as(definition, self.program, state.as_mut(), input, &context) {
            Ok(taken) => taken,
            Err(refusal) => return self.refuse(entry, refusal.message, refusal.origin),
        };
        let same = |known: &Record| known.decisions == record.decisions && known.intents == record.intents;
        if !verified.as_ref().is_some_and(same)
            && let Some(difference) = compare::records(entry, &record)
        {
            return self.diverge(entry, difference, None);
        }
        (self.end, *verified) = (Ok(Some(state)), Some(record));
    }
}
