//! The schema that describes a part of an expression, also where the platform leaves it untyped.

use std::sync::LazyLock;

use serde_json::json;

use super::Subject;
use super::flow::lineage;
use super::sites::{Place, Site, has_result};
use crate::check::lint::known::Known;
use crate::expr::{self, DATA, EVENT, STAGE, STEP, TASK};
use crate::json::Json;
use crate::model::Kind;
use crate::model::process::{Callee, DecisionTable, HitPolicy, Signal, StepKind, Trigger};
use crate::program::{Owner, Part, StepId};
use crate::shape::OwnSchema;

/// An object that has all these fields and no others.
fn exactly(properties: Json) -> Json {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|all| all.keys().cloned()).collect();
    json!({"properties": properties, "required": required})
}

static VOTE: LazyLock<Json> = LazyLock::new(|| {
    exactly(json!({"outcome": {"enum": ["approved", "rejected"]}, "approvedBy": {}, "rejectedBy": {}}))
});
static HEARD: LazyLock<Json> = LazyLock::new(|| {
    let event = json!({"id": {}, "type": {}, "time": {}, "entityType": {}, "entityId": {}, "actorId": {}, "correlationId": {}, "payload": {}});
    exactly(json!({"option": {}, "event": exactly(event)}))
});
static CHILD: LazyLock<Json> = LazyLock::new(|| exactly(json!({"outcome": {}, "data": {}})));
static RECALLED: LazyLock<Json> = LazyLock::new(|| exactly(json!({"nodes": {}, "edges": {}, "truncated": {}})));
static STAGE_STATE: LazyLock<Json> = LazyLock::new(|| exactly(json!({"completed": {}, "active": {}})));
static STEP_STATUS: LazyLock<Json> = LazyLock::new(|| json!({"enum": ["completed", "timed_out"]}));

impl<'a> Subject<'a> {
    pub(super) fn data(&self) -> Known<'a> {
        Known::written(&self.spec.data, self.node(self.spec.data.node))
    }

    pub(super) fn describe(&self, site: &Site, node: expr::Node) -> Option<Known<'_>> {
        let Some(selection) = node.selection() else {
            return match node.kind() {
                expr::Kind::Variable(DATA) => Some(self.data()),
                _ => self.describe(site, node.iterated()?)?.item(),
            };
        };
        match (selection.operand.kind(), selection.field) {
            (expr::Kind::Variable(STAGE), _) => Some(Known::built_in(&STAGE_STATE)),
            (expr::Kind::Variable(STEP), Some("status")) => Some(Known::built_in(&STEP_STATUS)),
            (expr::Kind::Variable(EVENT), Some("payload")) => self.payload(self.trigger(site.place)?),
            (expr::Kind::Variable(TASK), Some("customFields")) => match site.place {
                Place::Output(step) => self.task_fields(step),
                _ => None,
            },
            (_, Some(_)) if let Some(step) = self.finished(site, node) => self.result(step),
            (_, Some(field)) => {
                let holder = self.describe(site, selection.operand)?;
                if field == "payload" && std::ptr::eq(holder.schema, &HEARD["properties"]["event"]) {
                    return self
                        .payload(self.only_option(self.finished(site, selection.operand.selection()?.operand)?)?);
                }
                holder.property(field)
            }
            (_, None) => self.describe(site, selection.operand)?.item(),
        }
    }

    /// If `node` is `step.result` or `compensated.result`, the step whose result that certainly is.
    pub(super) fn finished(&self, site: &Site, node: expr::Node) -> Option<StepId> {
        let selection = node.selection().filter(|selection| selection.field == Some("result"))?;
        let expr::Kind::Variable(slot) = *selection.operand.kind() else { return None };
        match (site.expr.env().variable(slot).0, site.place) {
            ("step", Place::Output(step)) => Some(step),
            ("step", Place::When(step) | Place::Body(step)) => {
                // Only a plain step directly before leaves no doubt.
                let (previous, place) = (StepId(step.0.checked_sub(1)?), &self.outline[step]);
                let before = &self.outline[previous];
                let is_plain = before.blocks.is_empty() && before.step.when.is_none() && has_result(&before.step.kind);
                (before.parent == place.parent && is_plain).then_some(previous)
            }
            ("compensated", place) => self.outline.enclosing(place.step()?).find_map(|owner| match owner {
                Owner::Step(step, Part::OnCompensate) => Some(step),
                _ => None,
            }),
            _ => None,
        }
    }

    fn result(&self, id: StepId) -> Option<Known<'_>> {
        let step = Some(self.step(id)).filter(|step| self.is_sound(step))?;
        let built_in = match &step.kind {
            StepKind::Human(human) => {
                let form = human.form.as_ref().map(|form| Known::written(&form.schema, self.node(form.schema.node)));
                return form.or_else(|| self.task_fields(id));
            }
            StepKind::Call(call) => match &call.callee {
                Callee::Skill(name) => return self.foreign(Kind::Skill, name, self.catalog.skill(name)?.outputs()),
                Callee::Process(_) => &*CHILD,
                Callee::Agent(_) => return None,
            },
            StepKind::Decide(_) => {
                let results = self.table_results.get_or_init(|| self.spec.decisions.iter().map(table_result).collect());
                let table = self.outline[id].table?;
                self.source.is_sound_below(self.spec.decisions[table].node).then(|| &results[table])?
            }
            StepKind::Approve(_) => &*VOTE,
            StepKind::Listen(_) => &*HEARD,
            StepKind::Recall(_) => &*RECALLED,
            _ => return None,
        };
        Some(Known::built_in(built_in))
    }

    /// The `fieldSchema` of a `human` step's task type.
    pub(super) fn task_fields(&self, step: StepId) -> Option<Known<'a>> {
        let StepKind::Human(human) = &self.step(step).kind else { return None };
        self.foreign(Kind::TaskType, &human.task_type, &self.catalog.task_type(&human.task_type)?.field_schema)
    }

    /// A schema of another object.
    pub(super) fn foreign(&self, kind: Kind, identity: &str, schema: &'a OwnSchema) -> Option<Known<'a>> {
        Some(Known::written(schema.json(), self.catalog.get(kind, identity)?.source.document.node(schema.node)))
    }

    fn payload(&self, trigger: &Trigger) -> Option<Known<'a>> {
        let Signal::Observation(kind) = &trigger.signal else { return None };
        let observation = self.catalog.observation(kind)?;
        Some(Known::written(observation.schema.json(), observation.source.root()))
    }

    /// The trigger whose event is certainly `event` at a place.
    pub(super) fn trigger(&self, place: Place) -> Option<&'a Trigger> {
        let option = |step, index: usize| match &self.step(step).kind {
            StepKind::Listen(listen) => Some(&listen.any[index].on),
            _ => None,
        };
        let step = match place {
            Place::Start => return Some(&self.spec.start.on),
            Place::Correlation(index) => return Some(&self.spec.correlate[index].on),
            Place::Reaction(index) => return Some(&self.spec.on_event[index].on),
            Place::Option(step, index) => return option(step, index),
            Place::Output(step) if matches!(self.step(step).kind, StepKind::Listen(_)) => {
                return self.only_option(step);
            }
            place => place.step()?,
        };
        for block in lineage(self.outline, step).map(|inner| self.outline[inner].parent) {
            let trigger = match self.outline[block].owner {
                Owner::Correlation(index) => &self.spec.correlate[index].on,
                Owner::Reaction(index) => &self.spec.on_event[index].on,
                Owner::Step(listen, Part::Option(index)) => option(listen, index)?,
                Owner::Step(_, Part::OnCompensate) => return None,
                _ => continue,
            };
            // A `listen` on the way replaces the thread's event.
            return (!self.flow.listens.any_in(self.flow.of_block(self.outline, block).start..step.0))
                .then_some(trigger);
        }
        None
    }

    fn only_option(&self, step: StepId) -> Option<&'a Trigger> {
        let StepKind::Listen(listen) = &self.step(step).kind else { return None };
        if let [only] = &listen.any[..] { Some(&only.on) } else { None }
    }

    /// If `node` reads one output of a decision, the cell of that output in each row.
    pub(super) fn table_outputs(
        &self,
        site: &Site,
        node: expr::Node,
    ) -> Option<impl Iterator<Item = crate::yaml::Node<'a>>> {
        let selection = node.selection()?;
        let table = &self.spec.decisions[self.outline[self.finished(site, selection.operand)?].table?];
        let output = table.outputs.iter().find(|output| Some(output.id.as_str()) == selection.field)?;
        let document = &*self.source.document;
        let cells = table.rules.iter().filter_map(move |row| Some(document.node(row.then.get(&output.id)?.node)));
        (table.hit_policy != HitPolicy::Collect).then_some(cells)
    }
}

fn table_result(table: &DecisionTable) -> Json {
    let row = exactly(table.outputs.iter().map(|output| (output.id.as_str(), json!({}))).collect());
    if table.hit_policy == HitPolicy::Collect { exactly(json!({"items": {"items": row}})) } else { row }
}
