//! The values that the outside gives: payloads, task results, answers and settings.
//!
//! [`trace`] follows them through the processes, [`survey`] joins what it saw with their schemas, and the result is a
//! finite [`Domain`] for each source.

mod domain;
mod facet;
mod flow;
mod operations;
mod scalars;
mod survey;
mod text;
mod trace;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use domain::{Domain, Leaf};
use serde_json::json;
pub use trace::{Topic, topic};

use super::dice::Dice;
use crate::check::{Checked, events};
use crate::expr::Expr;
use crate::json::{Json, Schema};
use crate::model::process::{Callee, StepKind};
use crate::program::{Program, StepId};
use crate::shape::Name;
use crate::time::Instant;
use facet::Facet;
use flow::{Key, Slot};
use survey::{Manner, Surveyor};
use trace::Trace;

/// One place at which values come in.
pub struct Source {
    pub domain: Domain,
    schemas: Vec<Schema>,
    /// What one of the package's scenarios gives here.
    example: OnceLock<Arc<Json>>,
}

pub struct Sources {
    pub events: BTreeMap<Topic, Source>,
    /// What a step is answered with, by its process and its id.
    pub results: BTreeMap<(Name, Name), Source>,
    pub settings: Source,
    /// The data of an explicit start.
    pub data: Source,
    /// The error types that handlers compare with.
    pub errors: Vec<Name>,
    /// Whether a guard rests on a value in a way that could not be worked backwards.
    pub is_guessing: bool,
}

impl Source {
    pub fn admits(&self, value: &Json) -> bool {
        self.schemas.iter().all(|schema| schema.violation(value).is_none())
    }

    /// Where the dice fall on a combination that the schema refuses, an author's value stands in, if there is one.
    pub fn draw(&self, dice: &mut dyn Dice) -> Option<Arc<Json>> {
        let drawn = Some(self.domain.draw(dice)).filter(|value| self.admits(value));
        drawn.map(Arc::new).or_else(|| self.example.get().cloned())
    }

    pub fn neighbours(&self, value: &Json, only_plainer: bool) -> impl Iterator<Item = Arc<Json>> {
        self.domain.neighbours(value, only_plainer).into_iter().filter(|other| self.admits(other)).map(Arc::new)
    }

    /// An author's value as valid input, if it can be made that. The first one is kept as the example.
    pub fn adopt(&self, value: &Json) -> Option<Arc<Json>> {
        let value = Arc::new(Some(self.domain.conform(value)).filter(|value| self.admits(value))?);
        self.example.get_or_init(|| value.clone());
        Some(value)
    }

    /// Whether even the usual value is one that the schema refuses.
    pub fn is_stumped(&self) -> bool {
        !self.admits(&self.domain.usual())
    }
}

impl Sources {
    /// The first program is the one that is explored, and the others are those that it calls.
    pub fn of(programs: &[&Program], checked: &Checked, conditions: &[(&Name, &Expr)], clock: Instant) -> Self {
        let (catalog, package) = (&checked.catalog, &checked.package);
        let trace = Trace::of(programs, catalog, &package.effective_settings(&Json::Null), conditions);
        let mut surveyor = Surveyor { flow: &trace.flow, clock, manner: Manner::BySchema, is_guessing: false };
        let errors = Vec::from_iter(trace.flow.known_part(trace.error, &Key::Field("type".to_owned())));
        let errors = surveyor.bounds(&surveyor.survey("type", &errors, Vec::new(), Vec::new())).values;
        let mut source = |slot: Slot, schemas: &[&Json], manner| {
            let schemas = || schemas.iter().filter(|schema| schema.is_object());
            surveyor.manner = manner;
            let domain = surveyor.source(slot, schemas().map(|schema| Facet::of(schema)).collect());
            Source {
                domain,
                schemas: schemas().map(|&schema| Schema::new(Arc::new(schema.clone()))).collect(),
                example: OnceLock::new(),
            }
        };
        let mut events = BTreeMap::new();
        for (topic @ (is_observation, name), &event) in &trace.events {
            let schema = match is_observation {
                true => catalog.observation(name).map(|described| described.schema.json().clone()),
                false => events::payload(name),
            };
            let payload = trace.flow.known_part(event, &Key::Field("payload".to_owned())).unwrap_or(event);
            events.insert(topic.clone(), source(payload, &Vec::from_iter(&schema), Manner::BySchema));
        }
        let (mut results, recalled) = (BTreeMap::new(), recalled());
        for (program, step) in
            programs.iter().flat_map(|program| program.outline.step_ids().map(move |id| (program, id)))
        {
            let declared = &program.outline[step].step;
            let (schemas, manner) = match &declared.kind {
                StepKind::Recall(_) => (vec![&recalled], Manner::ByUse),
                _ if let Some(schemas) = result_schemas(program, step, checked) => (schemas, Manner::BySchema),
                _ => continue,
            };
            let slot = trace.results[&(program.key.clone(), step)];
            results.insert((program.key.clone(), declared.id.value.clone()), source(slot, &schemas, manner));
        }
        let declared = package.manifest.settings.as_ref().filter(|_| programs.iter().any(|it| it.reads_settings));
        let closed = json!({"type": "object", "additionalProperties": false});
        Self {
            events,
            results,
            settings: source(trace.settings, &[declared.map_or(&closed, |it| it.schema.json())], Manner::Overriding),
            data: source(trace.data[&programs[0].key], &[programs[0].data_schema.json()], Manner::ByUse),
            errors: errors.iter().filter_map(|name| Some(name.as_str()?.into())).collect(),
            is_guessing: surveyor.is_guessing,
        }
    }
}

/// `None` for a step that the outside does not answer with a value.
fn result_schemas<'a>(program: &'a Program, step: StepId, checked: &'a Checked) -> Option<Vec<&'a Json>> {
    Some(match &program.outline[step].step.kind {
        StepKind::Human(human) => {
            let fields = checked.catalog.task_type(&human.task_type).map(|task_type| task_type.field_schema.json());
            program.forms.get(&step).map(Schema::json).into_iter().chain(fields).collect()
        }
        StepKind::Call(call) => match &call.callee {
            Callee::Skill(name) => Vec::from_iter(checked.catalog.skill(name).map(|skill| skill.outputs().json())),
            Callee::Agent(_) => Vec::new(),
            Callee::Process(_) => return None,
        },
        _ => return None,
    })
}

/// What the knowledge base answers.
fn recalled() -> Json {
    let name = json!({"type": "string", "minLength": 1});
    let list = |names: &[&str]| {
        let properties: Json = names.iter().map(|&member| (member, name.clone())).collect();
        json!({"type": "array", "items": {"type": "object", "required": names, "properties": properties}})
    };
    let members = json!({"nodes": list(&["kind", "key"]), "edges": list(&["relation", "from", "to"]), "truncated": {"type": "boolean"}});
    json!({"type": "object", "required": ["nodes"], "properties": members, "additionalProperties": false})
}
