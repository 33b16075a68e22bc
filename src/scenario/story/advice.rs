//! What one failure can say beyond its message: a likely name, the nearest match, and the place that decided it.

use super::words::{self, Zone};
use crate::check::events;
use crate::engine::{Candidate, Decided, StageStatus};
use crate::finding::Related;
use crate::json::{self, Json};
use crate::model::common::Cel;
use crate::model::process::StepKind;
use crate::model::scenario::Pick;
use crate::program::ElementKind;
use crate::scenario::Failure;
use crate::scenario::world::{Among, Instance, World};
use crate::shape::Decode;
use crate::suggest::{closest, listing};
use crate::time::Instant;
use crate::yaml::{Node, NodeId};

/// `step` is the step of the scenario during which it failed.
pub(super) fn advise(failure: &mut Failure, step: Node, world: &World) {
    let node = step.document().node(failure.node);
    let mut keys: Vec<_> = node.ancestors().take_while(|above| above.id != step.id).map(|it| it.key().text()).collect();
    keys.reverse();
    let pick = step.children().find_map(|action| action.get("instance").present());
    let among = pick.and_then(|pick| world.pick(&Pick::decode(pick))).map_or(Among::All, Among::One);
    let mut adviser = Adviser { failure, world, among };
    match keys[..] {
        ["expect", "stages", id] => adviser.stage(id),
        ["expect", "milestones", _] => adviser.milestone(node.text()),
        ["expect", "data", path] => adviser.data(path),
        ["expect", "sla", id] if adviser.failure.actual.is_null() => adviser.step(id),
        ["expect", "events" | "eventsInOrder", _] if node.has("payload") => adviser.nearest(Json::is_object),
        ["expect", "events", _] if node.is_map() => adviser.event(node.get("type").text()),
        ["expect", "eventsInOrder", _] => adviser.order(),
        ["expect", "calls", _] => adviser.calls(),
        ["expect", "events", _] => adviser.event(node.text()),
        ["expect", "error"] => adviser.failure.contrast = None,
        ["expect", "tasks", _] => adviser.entry("step"),
        ["expect", "timers", _] => adviser.entry("id"),
        ["expect", "rules", _] | ["expect", "memory", "remembered", _] => adviser.nearest(|_| true),
        ["expect", "memory", "recalled", _] | ["emit", "task"] => adviser.step(node.text()),
        ["advance"] => node.text().strip_prefix("until:").into_iter().for_each(|id| adviser.step(id)),
        ["approve", "by"] => adviser.holders(node.text()),
        [] => adviser.action(step.get("complete").present().unwrap_or(step.get("approve"))),
        _ => {}
    }
}

struct Adviser<'a> {
    failure: &'a mut Failure,
    world: &'a World<'a>,
    among: Among,
}

impl<'a> Adviser<'a> {
    fn help(&mut self, help: String) {
        self.failure.notes.push(format!("help: {help}"));
    }

    fn point(&mut self, instance: &Instance, node: NodeId, message: String) {
        self.failure.related.push(Related { span: instance.program.document.node(node).focus(), message });
    }

    fn suggest<'n>(&mut self, name: &str, known: impl Iterator<Item = &'n str> + Clone) {
        match closest(name, known.clone()) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None if known.clone().next().is_some() => self.help(format!("known here: {}", listing(known))),
            None => {}
        }
    }

    /// The main instance's element of this id. If it is not of the kind wanted, suggests one that is.
    fn element(&mut self, id: &str, noun: &str) -> Option<(&'a Instance, ElementKind)> {
        self.failure.contrast = None;
        let main = self.world.instances.get(self.among.main())?;
        let alike = main.program.outline.elements.iter().filter(|element| element.kind.noun() == noun);
        let found = alike.clone().find(|element| element.id.as_str() == id);
        if found.is_none() {
            self.suggest(id, alike.map(|element| element.id.as_str()));
        }
        Some((main, found?.kind))
    }

    fn guard(&mut self, instance: &Instance, guard: &Cel, verdict: &str) {
        let readings = instance.state.as_ref().map(|state| words::readings(instance.program.expr(guard), state));
        self.point(instance, guard.node, format!("{verdict}{}", readings.unwrap_or_default()));
    }

    fn stage(&mut self, id: &str) {
        let Some((main, ElementKind::Stage(index))) = self.element(id, "stage") else { return };
        let Some(state) = main.state.as_ref().filter(|state| !state.is_closed()) else { return };
        let stage = &main.program.spec.stages[index];
        match (state.stages[index].status, &stage.entry, &stage.exit) {
            (StageStatus::Available, Some(entry), _) => self.guard(main, entry, "it opens when this holds"),
            (StageStatus::Active, _, Some(exit)) if self.failure.expected == "completed" => {
                self.guard(main, exit, "it closes when this holds")
            }
            _ => {}
        }
    }

    fn milestone(&mut self, id: &str) {
        let Some((main, ElementKind::Milestone { stage, index })) = self.element(id, "milestone") else { return };
        let is_watched = main.state.as_ref().is_some_and(|state| state.stages[stage].status == StageStatus::Active);
        let stage = &main.program.spec.stages[stage];
        let verdict = match is_watched {
            true => "it is reached while this holds".to_owned(),
            false => format!("this is watched only while `{}` is open", stage.id),
        };
        self.guard(main, &stage.milestones[index].when, &verdict);
    }

    fn data(&mut self, written: &str) {
        let Some((main, state)) =
            self.world.instances.get(self.among.main()).and_then(|main| Some((main, main.state.as_ref()?)))
        else {
            return;
        };
        let path = written.strip_prefix('/').map_or_else(|| written.to_owned(), |pointer| pointer.replace('/', "."));
        if words::field(&state.data, &path).is_none() && self.failure.actual.is_null() {
            self.failure.contrast = None;
            return self.absent_field(&path, &state.data, main.program.data_schema.json());
        }
        let mut decisions = main.records().rev().flat_map(|record| record.decisions.iter().rev());
        let write = decisions.find(|decision| words::changes(decision, &path));
        if let Some(writer) = write.and_then(|decision| decision.element()) {
            self.failure.notes.push(format!("it was last changed by {}", words::element(writer)));
        }
    }

    /// Finds the first name of the path that neither the data nor its schema has.
    fn absent_field(&mut self, path: &str, mut data: &Json, mut schema: &Json) {
        for name in path.split('.') {
            let (value, declared) = (words::field(data, name), schema["properties"].get(name));
            if value.is_none() && data.is_array() {
                return self.failure.notes.push(format!("the list is {}", words::value(data)));
            }
            if value.is_none() && declared.is_none() {
                let objects = [data, &schema["properties"]].into_iter().filter_map(Json::as_object);
                let known: indexmap::IndexSet<_> = objects.flat_map(|object| object.keys()).collect();
                return self.suggest(name, known.iter().map(|key| key.as_str()));
            }
            (data, schema) = (value.unwrap_or(&Json::Null), declared.unwrap_or(&schema["items"]));
        }
        self.failure.notes.push("nothing has written it so far".to_owned());
    }

    fn event(&mut self, name: &str) {
        let Some((_, window)) = self.failure.contrast.take() else { return };
        let window: Vec<_> = window.as_array().into_iter().flatten().filter_map(Json::as_str).collect();
        let distinct: indexmap::IndexSet<_> = window.iter().copied().collect();
        self.failure.notes.push(match distinct.is_empty() {
            true => "nothing was emitted since then".to_owned(),
            false => format!("emitted since then: {}", listing(distinct.iter().copied())),
        });
        if distinct.contains(name) {
            self.help("each entry takes one event, and earlier entries took all of this type".to_owned());
        } else if self.world.events.iter().any(|event| event.name == name && self.among.has(event.instance)) {
            self.help("it was emitted before that `expect`; every `expect` starts afresh".to_owned());
        } else if events::types().all(|known| known != name) {
            let known = || events::types().filter(|known| known.starts_with("process."));
            let meant = closest(name, known()).or_else(|| known().find(|known| known.ends_with(&format!(".{name}"))));
            meant.into_iter().for_each(|meant| self.help(format!("did you mean `{meant}`?")));
        }
    }

    fn order(&mut self) {
        let Some((_, window)) = self.failure.contrast.take() else { return };
        let types = window.as_array().into_iter().flatten().filter_map(Json::as_str);
        let types: Vec<_> = types.map(|name| name.trim_start_matches("process.")).collect();
        self.failure.notes.push(format!("since the previous `expect`, in order: [{}]", types.join(", ")));
    }

    fn calls(&mut self) {
        let Some((_, calls)) = self.failure.contrast.take() else { return };
        for call in calls.as_array().into_iter().flatten() {
            let step = call["step"].as_str().unwrap_or_default();
            self.failure.notes.push(format!("`{step}` called with {}", words::value(&call["inputs"])));
        }
    }

    /// An expected task or timer, whose element stands under `key`.
    fn entry(&mut self, key: &str) {
        let id = self.failure.expected[key].clone();
        self.nearest(|candidate| id.is_null() || candidate[key] == id);
        if let (None, Some(id)) = (&self.failure.contrast, id.as_str()) {
            self.step(id);
        }
    }

    /// Contrasts the entry with the most alike of the things that it was compared with, on the members that it names.
    fn nearest(&mut self, is_candidate: impl Fn(&Json) -> bool) {
        let Failure { expected, actual, .. } = &*self.failure;
        let candidates = actual.as_array().into_iter().flatten().filter(|candidate| is_candidate(candidate));
        let agreeing = |seen: &Json| {
            expected.as_object().into_iter().flatten().filter(|(key, value)| json::equal(value, &seen[key])).count()
        };
        let nearest = candidates.rev().map(|candidate| self.as_asked(expected, candidate)).max_by_key(agreeing);
        self.failure.contrast = nearest.map(|nearest| (expected.clone(), nearest));
    }

    /// `actual` with only the members that `expected` names, and spelt like it where they mean the same.
    fn as_asked(&self, expected: &Json, actual: &Json) -> Json {
        match (expected, actual) {
            (Json::Object(asked), Json::Object(members)) => asked
                .iter()
                .filter_map(|(key, value)| Some((key.clone(), self.as_asked(value, members.get(key)?))))
                .collect(),
            (Json::String(asked), Json::String(found)) => match Instant::parse(found) {
                Some(moment) if Instant::parse_iso(asked) == Some(moment) => expected.clone(),
                Some(moment) => Zone::of(self.world).write(moment).into(),
                None if self.world.is_or_holds(asked, &Candidate::parse(found)) => expected.clone(),
                None => actual.clone(),
            },
            _ => actual.clone(),
        }
    }

    /// A `complete` or an `approve` that could not be done.
    fn action(&mut self, action: Node) {
        let Some(id) = action.get("step").as_str() else { return };
        let task = self.world.task_for(id, self.among, None);
        let is_for_role =
            task.as_ref().is_ok_and(|&task| matches!(self.world.tasks[task].assignee, Candidate::Role(_)));
        match action.get("by").as_str() {
            Some(by) if is_for_role && self.world.task_for(id, self.among, Some(by)).is_err() => self.holders(by),
            _ if task.is_err() && self.world.pending_approvals(id, self.among).next().is_none() => self.step(id),
            _ => {}
        }
    }

    fn holders(&mut self, person: &str) {
        let roles =
            self.world.principals.iter().filter(|(_, holders)| holders.iter().any(|holder| &**holder == person));
        let roles = listing(roles.map(|(role, _)| &**role));
        let everybody = self.world.principals.values().flatten().map(|holder| &**holder);
        match closest(person, everybody) {
            _ if !roles.is_empty() => {
                self.failure.notes.push(format!("`given.principals` lists `{person}` under {roles}"))
            }
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self.help(format!("`given.principals` lists `{person}` under no role")),
        }
    }

    /// What became of a step that was expected to be open.
    fn step(&mut self, id: &str) {
        self.failure.contrast = None;
        let instances = &self.world.instances;
        let meant = instances.iter().enumerate().filter(|(index, _)| self.among.has(*index));
        let found = meant.rev().find_map(|(_, it)| Some((it, it.program.outline.element(id)?)));
        let Some((instance, element)) = found else {
            let elements = instances.iter().flat_map(|instance| &instance.program.outline.elements);
            let meant = closest(id, elements.map(|element| element.id.as_str()));
            return meant.into_iter().for_each(|meant| self.help(format!("did you mean `{meant}`?")));
        };
        let ElementKind::Step(step) = element.kind else { return };
        let step = &instance.program.outline[step].step;
        let mut decisions = instance.records().rev().flat_map(|record| record.decisions.iter().rev());
        let last = decisions.find(|decision| decision.element() == Some(id)).map(|decision| &decision.kind);
        let fate = match (last, &step.when) {
            (Some(Decided::StepSkipped { .. }), Some(when)) => {
                return self.point(instance, when.node, format!("`{id}` was skipped, because this did not hold"));
            }
            // A step that only holds others leaves no decision of its own.
            (None, _) if !matches!(step.kind, StepKind::Do(_) | StepKind::Try(_)) => "has not been reached",
            (Some(Decided::StepCompleted), _) => "is already done",
            (Some(Decided::StepTimedOut { .. }), _) => "has timed out",
            (Some(Decided::ActivityCancelled { .. }), _) => "was cancelled",
            _ => return,
        };
        self.failure.notes.push(format!("the step `{id}` {fate}"));
    }
}
