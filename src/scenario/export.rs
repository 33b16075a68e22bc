//! The instances of scenarios as an export, so that a plan can be tried with no server.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::json;
use uuid::Uuid;

use super::Run;
use super::world::{Instance, Taken};
use crate::engine::Id;
use crate::instances::{Entry, Format, Line, calendar_name};
use crate::json::Json;

/// A line for each instance that the runs started.
pub fn export(runs: &[Run]) -> impl Iterator<Item = Line> {
    let mut exporter = Exporter::default();
    let instances = runs.iter().flat_map(|run| &run.verdicts).flat_map(|verdict| &verdict.instances);
    instances.filter_map(move |instance| exporter.line(instance))
}

#[derive(Default)]
struct Exporter {
    ids: HashSet<Id>,
    calendars: HashMap<String, Versions>,
    settings: Versions,
}

/// Numbers the distinct values from 1, as a server does.
#[derive(Default)]
struct Versions(Vec<Json>);

impl Versions {
    fn number(&mut self, value: &Json) -> i64 {
        let known = self.0.iter().position(|known| known == value);
        self.0.extend(known.is_none().then(|| value.clone()));
        known.map_or(self.0.len(), |index| index + 1) as i64
    }
}

impl Exporter {
    fn line(&mut self, instance: &Instance) -> Option<Line> {
        let (program, state) = (&instance.program, instance.state.as_ref()?);
        let mut line = Line {
            format: Format::V1,
            id: self.unique(instance.id.clone()),
            definition_key: program.key.clone(),
            definition_version: *program.spec.version,
            engine_revision: Some(2),
            instance_key: instance.key.clone(),
            status: state.status,
            outcome: state.outcome.clone(),
            started_at: state.started_at,
            data: (*state.data).clone(),
            spec: program.declared(program.spec.node),
            calendars: BTreeMap::new(),
            settings: BTreeMap::new(),
            journal: Vec::new(),
        };
        instance.journal.iter().for_each(|taken| self.add(taken, &mut line));
        Some(line)
    }

    /// An id is made from a scenario's path and name, which scenarios of two packages may share.
    fn unique(&mut self, mut id: Id) -> Id {
        while !self.ids.insert(id.clone()) {
            id = Uuid::new_v5(&Uuid::nil(), id.as_bytes()).to_string().into();
        }
        id
    }

    fn add(&mut self, Taken { record, calendars, settings, .. }: &Taken, line: &mut Line) {
        let calendars = calendars.iter().map(|(key, calendar)| {
            let spec = calendar.spec(key);
            let version = self.calendars.entry(key.clone()).or_default().number(&spec);
            line.calendars.insert(calendar_name(key, version), spec);
            (key.clone(), version)
        });
        let calendars = calendars.collect();
        let version = (**settings != json!({})).then(|| self.settings.number(settings));
        let entry = Entry {
            seq: record.seq,
            input: json!(record.input),
            decisions: json!(record.decisions),
            intents: json!(record.intents),
            calendars,
            settings_version: version,
            settings_schema_revision: version.and(Some(1)),
        };
        line.settings.extend(entry.settings_name().map(|name| (name, (**settings).clone())));
        line.journal.push(entry);
    }
}
