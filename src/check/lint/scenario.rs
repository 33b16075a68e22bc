//! What a process scenario says in vain: keys that the runner ignores, mocks that cannot answer, and payloads that
//! contradict their schema.

use std::collections::BTreeSet;

use super::known::Known;
use crate::check::process::{Scope, fault_finding};
use crate::expr::{self, variables};
use crate::finding::{Code, Finding, Severity};
use crate::json::Json;
use crate::model::Kind;
use crate::model::process::{Callee, Process, Step, StepKind};
use crate::model::scenario::{Emit, EmittedSignal, Expect, MockAnswer, ProcessScenario, ScenarioStep};
use crate::package::{Catalog, Scenario, Source};
use crate::program::Outline;
use crate::shape::{At, Name};
use crate::suggest::closest;
use crate::yaml::Node;

/// `family` is the tested process, then those that it calls.
pub fn check(
    catalog: &Catalog,
    scenario: &Scenario,
    body: &ProcessScenario,
    family: &[(&Name, &Process, Outline)],
    findings: &mut Vec<Finding>,
) {
    let mut lint = Lint { source: &scenario.source, findings };
    for step in body.steps.iter().filter(|step| scenario.source.is_sound_below(step.node)) {
        match &step.value {
            ScenarioStep::Expect(expect) => lint.expectation(expect),
            ScenarioStep::Emit(emit) => lint.emission(catalog, emit),
            _ => {}
        }
    }
    if let Some(calendar) = &body.given.calendar
        && family.first().is_some_and(|(_, spec, _)| spec.calendar.is_none())
    {
        lint.ignored(lint.node(calendar), "it replaces the calendar of the process, which names none");
    }
    let mocks = &scenario.file.mocks;
    if !scenario.source.is_sound_below(mocks.node) {
        return;
    }
    let steps = || family.iter().flat_map(|(.., outline)| &outline.steps).map(|place| &*place.step);
    let reviews = || family.iter().filter_map(|(_, spec, _)| spec.retrospective.as_ref());
    let skills = steps().filter_map(|step| Some((step.id.as_str(), called_skill(step)?)));
    let skills = skills.chain(reviews().map(|review| (RETROSPECTIVE, review.skill())));
    for (skill, answers) in mocks.skills.iter() {
        let callers: Vec<_> =
            skills.clone().filter(|(_, called)| *called == skill.as_str()).map(|(id, _)| id).collect();
        if callers.is_empty() {
            let message = format!("no step calls `{skill}`, so this mock never answers");
            let called: BTreeSet<_> = skills.clone().map(|(_, called)| called).collect();
            lint.findings.push(lint.node(skill).unknown(Code::InvalidMock, message, called));
        } else {
            lint.answers(answers, &format!("calls `{skill}`"), callers.into_iter());
        }
    }
    // An expression may give any task to any agent.
    let tasks = steps().filter(|step| match &step.kind {
        StepKind::Call(call) => matches!(call.callee, Callee::Agent(_)),
        kind => matches!(kind, StepKind::Human(_)),
    });
    let tasks = tasks.map(|step| step.id.as_str()).chain(reviews().map(|_| RETROSPECTIVE));
    for (agent, answers) in mocks.agents.iter() {
        lint.findings.extend(catalog.unresolved(Kind::Agent, lint.node(agent), Code::InvalidMock));
        lint.answers(answers, "creates a task", tasks.clone());
    }
    let recalls = steps().filter(|step| matches!(step.kind, StepKind::Recall(_)));
    lint.answers(&mocks.recall, "is a `recall`", recalls.map(|step| step.id.as_str()));
}

const RETROSPECTIVE: &str = "retrospective";

fn called_skill(step: &Step) -> Option<&str> {
    let StepKind::Call(call) = &step.kind else { return None };
    if let Callee::Skill(skill) = &call.callee { Some(skill) } else { None }
}

struct Lint<'a, 'f> {
    source: &'a Source,
    findings: &'f mut Vec<Finding>,
}

impl<'a> Lint<'a, '_> {
    fn node<T>(&self, at: &At<T>) -> Node<'a> {
        self.source.document.node(at.node)
    }

    fn ignored(&mut self, value: Node, why: &str) {
        let key = value.key();
        self.findings.push(key.finding(Code::IgnoredField, format!("`{}` has no effect: {why}", key.text())));
    }

    fn expectation(&mut self, expect: &Expect) {
        let node = self.source.document.node(expect.node);
        for (list, checked) in [
            ("tasks", &["step", "status", "assignee", "due", "customFields"][..]),
            ("timers", &["id", "at", "provisional"]),
        ] {
            let keys = node.get(list).items().flat_map(Node::entries).map(|(key, _)| key);
            for key in keys.filter(|key| !checked.contains(&key.text())) {
                let message = format!("the runner does not check `{}`, so this passes whatever it says", key.text());
                self.findings.push(key.unknown(Code::IgnoredField, message, checked.iter().copied()));
            }
        }
        // Alone, `events: []` is a way to begin a new window of events.
        if node.get("events").is_list() && expect.events.is_empty() && node.entries().len() > 1 {
            self.ignored(node.get("events"), "events that are not listed never fail an expectation");
        }
    }

    fn emission(&mut self, catalog: &Catalog, emit: &Emit) {
        let node = self.source.document.node(emit.node);
        let kind = match &emit.signal {
            EmittedSignal::Observation(kind) => kind,
            EmittedSignal::Event(_) if node.has("source") => {
                return self.ignored(node.get("source"), "only an observation has a source");
            }
            EmittedSignal::Event(_) => return,
        };
        let Some(observation) = catalog.observation(kind) else { return };
        let payload = emit.payload.as_ref().map_or(Json::Object(Default::default()), |payload| Json::clone(payload));
        for violation in observation.schema.violations(&payload) {
            let place = node.get("payload").at(&violation.path).present().unwrap_or(node);
            // The runner supplies `taskId`, a variable may have no value yet, and an unusable schema breaks no keyword.
            let is_supplied =
                emit.task.is_some() && violation.path.is_empty() && violation.message.contains("\"taskId\"");
            if is_supplied || place.text().contains("${") || violation.keyword.is_empty() {
                continue;
            }
            let message = format!("this payload does not fit the schema of `{kind}`: {}", violation.message);
            let mut finding = place.finding(Code::PayloadMismatch, message);
            let root = Known::written(observation.schema.json(), observation.source.root());
            let known =
                violation.path.split('/').skip(1).try_fold(root, |known, name| known.property(name).or(known.item()));
            let choices = known.and_then(|known| known.choices()).into_iter().flatten().filter_map(Json::as_str);
            if let Some(meant) = closest(place.text(), choices) {
                finding = finding.suggest(place.text(), [meant], |meant| place.replace(0..place.text().len(), meant));
            }
            self.findings.push(known.unwrap_or(root).cite(finding, &violation.keyword, "the schema says so here"));
        }
    }

    /// `callers` are the steps that can reach these answers, and `what` is what they have in common.
    fn answers<'s>(&mut self, answers: &[MockAnswer], what: &str, callers: impl Iterator<Item = &'s str> + Clone) {
        for answer in answers {
            if let Some(step) = answer.step.as_ref().filter(|step| !callers.clone().any(|id| id == step.as_str())) {
                let message = format!("there is no step `{step}` that {what}, so this answer is never given");
                self.findings.push(self.node(step).unknown(Code::InvalidMock, message, callers.clone()));
            }
            let Some(when) = answer.when.as_ref().filter(|when| !when.text.contains("${")) else { continue };
            let scope = Scope::new(variables::of_mock());
            if let Err(fault) = expr::compile(&when.text, &scope.env) {
                let finding = fault_finding(self.source.document.node(when.node), fault, &scope);
                let message = format!("the scenario stops when a call reaches this mock: {}", finding.message);
                self.findings.push(Finding {
                    code: Code::InvalidMock,
                    severity: Severity::Warning,
                    message,
                    ..finding
                });
            }
        }
    }
}
