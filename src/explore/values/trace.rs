//! Follows the values that come from outside through the steps of processes.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::facet::Facet;
use super::flow::{Flow, Key, Link, Slot, Sort, Use};
use super::operations::Reader;
use crate::expr::{self, Expr};
use crate::json::{self, Json};
use crate::model::common::{Cel, CelMap};
use crate::model::process::{Callee, InputType, Signal, StepKind, Trigger};
use crate::package::Catalog;
use crate::program::{BlockId, Owner, Part, Program, StepId, writes_of};
use crate::shape::Name;
use crate::table::{Cell, Value};
use crate::yaml::NodeId;

/// What tells one kind of event from another: whether it is an observation, and its name.
pub type Topic = (bool, Name);

pub fn topic(trigger: &Trigger) -> Topic {
    let (Signal::Observation(name) | Signal::Event(name)) = &trigger.signal;
    (matches!(trigger.signal, Signal::Observation(_)), name.value.clone())
}

/// The flow of some processes, and the slots at which values enter it.
pub struct Trace {
    pub flow: Flow,
    pub settings: Slot,
    /// Any error that a `catch` binds.
    pub error: Slot,
    /// By process.
    pub data: BTreeMap<Name, Slot>,
    pub events: BTreeMap<Topic, Slot>,
    /// By process and step.
    pub results: BTreeMap<(Name, StepId), Slot>,
}

/// The variables that differ along a thread.
#[derive(Clone, Copy)]
struct Thread {
    event: Slot,
    step: Slot,
    task: Slot,
    compensated: Slot,
}

struct Tracer<'a> {
    trace: &'a mut Trace,
    catalog: &'a Catalog,
    program: &'a Program,
    /// What an expression sees that belongs to no thread.
    anywhere: Thread,
    /// The expressions that have been read, each in the thread that evaluates it.
    done: BTreeMap<NodeId, Slot>,
}

impl Trace {
    /// The first program is the one that is explored. `conditions` are further ones on a program's instances.
    pub fn of(programs: &[&Program], catalog: &Catalog, settings: &Json, conditions: &[(&Name, &Expr)]) -> Self {
        let mut flow = Flow::default();
        let (settings, error) = (flow.literal(settings), flow.slot());
        let mut trace =
            Self { flow, settings, error, data: BTreeMap::new(), events: BTreeMap::new(), results: BTreeMap::new() };
        for (index, program) in programs.iter().enumerate() {
            let data = trace.flow.slot();
            let facet = if index == 0 { Facet::binding } else { Facet::of };
            trace.flow.note(data, Use::Fits(facet(program.data_schema.json())));
            if index == 0 {
                trace.flow.note(data, Use::Data(String::new()));
            }
            trace.data.insert(program.key.clone(), data);
        }
        for program in programs {
            let [event, step, task, compensated] = [(); 4].map(|()| trace.flow.slot());
            let anywhere = Thread { event, step, task, compensated };
            let mut tracer = Tracer { trace: &mut trace, catalog, program, anywhere, done: BTreeMap::new() };
            tracer.process();
            for (_, condition) in conditions.iter().filter(|(process, _)| **process == program.key) {
                tracer.evaluate(condition, anywhere, false);
            }
        }
        trace
    }
}

impl Tracer<'_> {
    fn process(&mut self) {
        let Program { spec, outline, .. } = self.program;
        let started = self.route(&spec.start.on, &spec.start.key, &spec.start.set);
        for (entry, &block) in spec.correlate.iter().zip(&outline.correlations) {
            let thread = self.route(&entry.on, &entry.key, &entry.set);
            self.block(block, thread);
        }
        for (index, block) in outline.blocks.iter().enumerate() {
            let thread = match block.owner {
                Owner::Correlation(_) | Owner::Step(..) => continue,
                Owner::Reaction(reaction) => self.hear(&spec.on_event[reaction].on),
                Owner::Stage(stage) if spec.stages[stage].entry.is_none() => started,
                Owner::Stage(_) | Owner::Timer(_) | Owner::Discretionary(_) => self.anywhere,
            };
            self.block(BlockId(index), thread);
        }
        for stage in &spec.stages {
            let milestones = stage.milestones.iter().map(|milestone| &milestone.when);
            stage.entry.iter().chain(&stage.exit).chain(milestones).for_each(|it| self.condition(it, self.anywhere));
        }
        self.rest(spec.node, self.anywhere);
    }

    fn evaluate(&mut self, expr: &Expr, thread: Thread, is_unconditional: bool) -> Slot {
        let unknown = self.trace.flow.slot();
        let variable = |(slot, (name, _))| match slot {
            expr::DATA => self.trace.data[&self.program.key],
            expr::EVENT => thread.event,
            expr::STEP => thread.step,
            expr::TASK => thread.task,
            expr::SETTINGS => self.trace.settings,
            _ if slot < expr::variables::NAMES.len() => unknown,
            _ if name == "compensated" => thread.compensated,
            _ => self.trace.error,
        };
        let variables: Vec<_> = expr.env().variables().enumerate().map(variable).collect();
        let (flow, catalog) = (&mut self.trace.flow, self.catalog);
        Reader { flow, catalog, expr, variables: &variables, is_unconditional, locals: Vec::new() }.read()
    }

    fn value(&mut self, node: NodeId, thread: Thread, is_unconditional: bool) -> Slot {
        let slot = match self.program.expressions.get(node) {
            Some(expr) => self.evaluate(expr, thread, is_unconditional),
            None => self.trace.flow.slot(),
        };
        self.done.insert(node, slot);
        slot
    }

    fn condition(&mut self, cel: &Cel, thread: Thread) {
        let slot = self.value(cel.node, thread, false);
        self.trace.flow.note(slot, Use::As(Sort::Bool));
        self.trace.flow.note(slot, Use::Tested);
    }

    /// The expressions below a node whose results go nowhere that matters here: titles, assignees and the like.
    fn rest(&mut self, node: NodeId, thread: Thread) {
        for inner in self.program.document.node(node).descendants() {
            if self.program.expressions.get(inner.id).is_some() && !self.done.contains_key(&inner.id) {
                let slot = self.value(inner.id, thread, false);
                let sort = match (inner.parent().key().text(), inner.key().text()) {
                    ("workdays" | "workhours", _) => Sort::Integer,
                    (_, "separationOfDuties") => Sort::List,
                    _ => Sort::Text,
                };
                self.trace.flow.note(slot, Use::As(sort));
            }
        }
    }

    fn write(&mut self, path: &str, cel: &Cel, target: Slot, thread: Thread, is_unconditional: bool) {
        let (value, field) = (self.value(cel.node, thread, is_unconditional), self.trace.flow.field(target, path));
        self.trace.flow.link(value, field, Link::SAME);
    }

    /// The thread that an event starts.
    fn hear(&mut self, trigger: &Trigger) -> Thread {
        let Trace { flow, events, .. } = self.trace;
        let event = *events.entry(topic(trigger)).or_insert_with(|| flow.slot());
        flow.field(event, "payload");
        flow.link(event, self.anywhere.event, Link::SAME);
        let thread = Thread { event, ..self.anywhere };
        trigger.where_.iter().for_each(|condition| self.condition(condition, thread));
        thread
    }

    fn route(&mut self, trigger: &Trigger, key: &Cel, set: &CelMap) -> Thread {
        let (thread, data) = (self.hear(trigger), self.trace.data[&self.program.key]);
        let key = self.value(key.node, thread, true);
        self.trace.flow.note(key, Use::Key);
        set.iter().for_each(|(path, cel)| self.write(path, cel, data, thread, trigger.where_.is_none()));
        thread
    }

    fn block(&mut self, block: BlockId, thread: Thread) -> Thread {
        self.program.outline[block].steps.iter().fold(thread, |before, &step| {
            let after = self.step(step, before);
            if self.program.outline[step].step.when.is_some() { self.either(&[before, after]) } else { after }
        })
    }

    fn either(&mut self, threads: &[Thread]) -> Thread {
        let mut merged =
            |variable: fn(&Thread) -> Slot| match threads.iter().all(|it| variable(it) == variable(&threads[0])) {
                true => variable(&threads[0]),
                false => self.trace.flow.merged(threads.iter().map(variable), Link::SAME),
            };
        Thread { event: merged(|it| it.event), step: merged(|it| it.step), task: merged(|it| it.task), ..threads[0] }
    }

    /// Gives the thread as the next step finds it.
    fn step(&mut self, id: StepId, before: Thread) -> Thread {
        let (program, data) = (self.program, self.trace.data[&self.program.key]);
        let place = &program.outline[id];
        place.step.when.iter().for_each(|when| self.condition(when, before));
        let variable = self.trace.flow.slot();
        let result = self.trace.flow.field(variable, "result");
        self.trace.results.insert((program.key.clone(), id), result);
        let mut after = Thread { step: variable, ..before };
        let mut options = Vec::new();
        match &place.step.kind {
            StepKind::Human(human) => {
                let fields = self.expecting(self.catalog.task_type(&human.task_type).map(|it| it.field_schema.json()));
                human
                    .custom_fields
                    .iter()
                    .flat_map(|map| map.iter())
                    .for_each(|(name, cel)| self.write(name, cel, fields, before, false));
                after.task = self.task(result);
            }
            StepKind::Call(call) => {
                let input = match &call.callee {
                    Callee::Skill(name) => self.expecting(self.catalog.skill(name).map(|skill| skill.inputs().json())),
                    Callee::Process(key) if let Some(&child) = self.trace.data.get(&key.value) => {
                        let returned = self.trace.flow.field(result, "data");
                        self.trace.flow.link(child, returned, Link::SAME);
                        child
                    }
                    Callee::Process(_) => self.expecting(None),
                    Callee::Agent(_) => {
                        after.task = self.task(result);
                        self.expecting(None)
                    }
                };
                if let Some(from) = &place.step.input.from {
                    let whole = self.value(from.node, before, false);
                    self.trace.flow.link(whole, input, Link::SAME);
                }
                call.input.iter().for_each(|(path, cel)| self.write(path, cel, input, before, false));
            }
            StepKind::Decide(decide) => {
                place.table.into_iter().for_each(|table| self.table(table, &decide.input, result, before))
            }
            StepKind::Listen(listen) => {
                options.extend(listen.any.iter().map(|option| Thread { event: self.hear(&option.on).event, ..after }));
                after = self.either(&options);
                let heard = self.trace.flow.field(result, "event");
                self.trace.flow.link(after.event, heard, Link::SAME);
            }
            StepKind::Approve(_) | StepKind::Recall(_) | StepKind::Wait(_) => {}
            _ => after = before,
        }
        writes_of(&place.step).for_each(|(path, cel)| self.write(path, cel, data, after, false));
        let mut ends = vec![after];
        for &(part, block) in &place.blocks {
            match part {
                Part::OnCompensate => _ = self.block(block, Thread { compensated: variable, ..self.anywhere }),
                Part::Branch(_) => _ = self.block(block, before),
                Part::Option(index) => ends.push(self.block(block, options[index])),
                Part::Do | Part::Try | Part::Catch(_) | Part::OnTimeout => ends.push(self.block(block, before)),
            }
        }
        self.rest(place.step.node, before);
        self.either(&ends)
    }

    fn expecting(&mut self, schema: Option<&Json>) -> Slot {
        let slot = self.trace.flow.slot();
        schema.into_iter().for_each(|schema| self.trace.flow.note(slot, Use::Fits(Facet::of(schema))));
        slot
    }

    fn task(&mut self, fields: Slot) -> Slot {
        let flow = &mut self.trace.flow;
        let task = flow.slot();
        let part = flow.field(task, "customFields");
        flow.link(fields, part, Link::SAME);
        flow.link(task, self.anywhere.task, Link::SAME);
        task
    }

    fn table(&mut self, index: usize, given: &CelMap, result: Slot, thread: Thread) {
        let table = &self.program.tables[index];
        for (column, (input, &kind)) in self.program.spec.decisions[index].inputs.iter().zip(&table.types).enumerate() {
            let value = self.value(given.get(&input.id).unwrap_or(&input.expr).node, thread, false);
            let flow = &mut self.trace.flow;
            flow.note(
                value,
                match kind {
                    InputType::String => Use::As(Sort::Text),
                    InputType::Number => Use::As(Sort::Number),
                    InputType::Boolean => Use::As(Sort::Bool),
                    InputType::Timestamp => Use::As(Sort::Time),
                    InputType::Date => Use::Prefer(super::text::DATE.into()),
                },
            );
            let cells = || table.rows.iter().map(|row| &row.cells[column]);
            let named: Json = cells().flat_map(Cell::named).map(|named| written(named, kind)).collect();
            let list = flow.literal(&named);
            let named = flow.part(list, Key::Item);
            flow.compare(value, named, cells().any(|cell| matches!(cell, Cell::Range(..))));
            if cells().any(|cell| matches!(cell, Cell::Range(_, Bound::Excluded(0.0)))) {
                flow.note(value, Use::Try((-1).into()));
            }
        }
        let items = self.trace.flow.field(result, "items");
        let item = self.trace.flow.part(items, Key::Item);
        for row in &table.rows {
            [result, item].into_iter().for_each(|slot| self.trace.flow.hold(slot, &row.outputs));
        }
    }
}

fn written(value: Value, kind: InputType) -> Json {
    match value {
        Value::Bool(value) => value.into(),
        Value::Text(text) => text.into(),
        Value::Point(number) if kind == InputType::Number => json::number(number),
        Value::Point(_) => value.display(kind).into(),
    }
}
