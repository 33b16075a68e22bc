//! What can be said of a scenario without running it: its subject and the steps that it names exist.

mod names;
mod task_names;

use std::collections::HashMap;

use super::{Context, lint};
use crate::finding::{self, Code, Finding, Severity};
use crate::model::process::Process;
use crate::model::scenario::{EmittedSignal, ProcessScenario, ScenarioStep, Subject};
use crate::model::{Kind, Spec};
use crate::package::{Catalog, Object, Scenario};
use crate::program::{ElementKind, Outline};
use crate::shape::{Decode, Dialect, Name};
use crate::work::AGENT_PREFIX;
use crate::yaml::Node;
use names::Names;

pub fn check_all(context: &Context) -> Vec<Finding> {
    let mut families = HashMap::new();
    let mut findings = Vec::new();
    for scenario in context.package.scenarios.iter().filter(|scenario| scenario.source.document.is_complete()) {
        let is_extended = scenario.dialect == Dialect::Extended;
        if is_extended {
            Names { context, scenario, findings: &mut findings }.mocks();
        }
        match (subject(context, scenario), scenario.file.subject) {
            (Err(finding), _) => findings.extend(finding.map(|finding| *finding)),
            (Ok(object), Subject::Process) => {
                findings.extend(unknown_senders(context.catalog, scenario));
                let family = families.entry(&object.identity).or_insert_with(|| Family::of(context.catalog, object));
                if let Some(family) = family {
                    let body = ProcessScenario::decode(scenario.source.root());
                    family.check(scenario, &body, &mut findings);
                    lint::scenario::check(context.catalog, scenario, &body, &family.0, &mut findings);
                    if is_extended {
                        Names { context, scenario, findings: &mut findings }.process(family, &body);
                    }
                }
            }
            (Ok(_), subject) => {
                findings.extend(ignored_fields(scenario).chain(oversized_artifacts(scenario)));
                let mut names = Names { context, scenario, findings: &mut findings };
                match subject {
                    Subject::Rule if is_extended => names.rule(),
                    Subject::TaskType if is_extended => names.task_type(),
                    _ => {}
                }
            }
        }
    }
    // An extended scenario has errors where a plain one is only warned.
    let errors: Vec<_> = findings.iter().filter(|it| it.is_error()).map(|error| error.span.clone()).collect();
    findings.retain(|finding| finding.is_error() || !errors.contains(&finding.span));
    finding::distinct(findings).collect()
}

/// The object under test. It must be the package's own.
fn subject<'a>(context: &Context<'a>, scenario: &Scenario) -> Result<&'a Object, Option<Box<Finding>>> {
    let (kind, code) = match scenario.file.subject {
        Subject::Process => (Kind::Process, Code::UnknownTestProcess),
        Subject::Rule => (Kind::WorkRule, Code::UnknownTestRule),
        Subject::TaskType => (Kind::TaskType, Code::UnknownTestTaskType),
    };
    let key = scenario.file.object().and_then(|key| scenario.source.sound(key.node)).ok_or(None)?;
    let own = || context.package.own(kind);
    own().find(|object| &*object.identity == key.text()).ok_or_else(|| {
        let message = format!("this package has no {} `{}`", kind.name(), key.text());
        let finding = match context.catalog.get(kind, key.text()) {
            Some(_) => key.finding(code, message).hint("a scenario belongs in the package that declares its subject"),
            None => key.unknown(code, message, own().map(|object| &*object.identity)),
        };
        context.package.knows_all(kind).then(|| Box::new(finding))
    })
}

fn ignored_fields(scenario: &Scenario) -> impl Iterator<Item = Finding> {
    ["/version", "/mocks/agents", "/mocks/recall"].into_iter().filter_map(|pointer| {
        let key = scenario.source.root().at(pointer).present()?.key();
        Some(key.finding(Code::TestFieldIgnored, format!("`{}` has no effect outside a process scenario", key.text())))
    })
}

/// The shape counts characters, but the platform counts bytes.
fn oversized_artifacts(scenario: &Scenario) -> impl Iterator<Item = Finding> {
    const MAX_BYTES: usize = 1 << 20;
    scenario.source.root().at("/given/artifacts").items().filter_map(|artifact| {
        let content = scenario.source.sound(artifact.get("content").id)?;
        let bytes = content.text().len();
        (bytes > MAX_BYTES).then(|| {
            content
                .key()
                .finding(Code::InvalidTest, format!("`content` may have at most {MAX_BYTES} bytes, but has {bytes}"))
        })
    })
}

/// Each `emit` whose `by: agent:<key>` names no visible agent.
fn unknown_senders(catalog: &Catalog, scenario: &Scenario) -> impl Iterator<Item = Finding> {
    scenario.source.root().get("steps").items().filter_map(|step| {
        let by = scenario.source.sound(step.get("emit").get("by").id)?;
        Some(catalog.unresolved_after(AGENT_PREFIX, Kind::Agent, by, Code::UnknownAgent)?.severity(Severity::Warning))
    })
}

/// A process, then those that it calls, directly or through others: a scenario may name the steps of any.
struct Family<'a>(Vec<(&'a Name, &'a Process, Outline)>);

impl<'a> Family<'a> {
    /// `None` if a member is too broken to tell which steps it has.
    fn of(catalog: &'a Catalog, root: &'a Object) -> Option<Self> {
        let (mut family, mut pending) = (Self(Vec::new()), vec![root]);
        while let Some(object) = pending.pop() {
            let Spec::Process(spec) = &object.spec else { return None };
            if !object.source.is_sound() {
                return None;
            }
            if family.0.iter().all(|(key, ..)| **key != object.identity) {
                let outline = Outline::of(spec);
                pending.extend(
                    outline
                        .called_processes()
                        .filter_map(|key| catalog.get(Kind::Process, key))
                        .map(|called| &**called),
                );
                family.0.push((&object.identity, spec, outline));
            }
        }
        Some(family)
    }

    fn check(&self, scenario: &Scenario, body: &ProcessScenario, findings: &mut Vec<Finding>) {
        let source = &scenario.source;
        for step in &body.steps {
            let mut named = Vec::new();
            match &step.value {
                ScenarioStep::Complete(complete) => named.push(complete.step.node),
                ScenarioStep::Approve(vote) => named.push(vote.step.node),
                ScenarioStep::Emit(emit) => {
                    let task = emit.task.as_ref().and_then(|task| source.sound(task.node));
                    named.extend(task.map(|task| task.id));
                    let message = "only an `observation` can be bound to a task";
                    let unbound =
                        emit.instance.as_ref().filter(|_| emit.task.is_none()).and_then(|it| source.sound(it.node));
                    findings.extend(unbound.map(|instance| {
                        instance
                            .key()
                            .finding(Code::InvalidTest, "`instance` only says whose `task` is meant")
                            .hint("an event finds its instances by the keys of `start` and `correlate`")
                    }));
                    let misplaced = task.filter(|_| matches!(emit.signal, EmittedSignal::Event(_)));
                    findings.extend(misplaced.map(|task| task.key().finding(Code::InvalidTest, message)));
                }
                ScenarioStep::Expect(expect) => {
                    named.extend(expect.rules.iter().map(|rule| source.document.node(rule.node).get("step").id));
                    let keys =
                        expect.sla.iter().flat_map(|sla| sla.iter()).filter_map(|(key, _)| source.sound(key.node));
                    findings.extend(keys.filter_map(|key| self.without_deadline(key)));
                }
                _ => {}
            }
            // `Names` is stricter about these.
            named.retain(|_| scenario.dialect == Dialect::Plain);
            findings.extend(named.into_iter().filter_map(|node| self.unknown_step(source.sound(node)?)));
        }
    }

    fn unknown_step(&self, node: Node) -> Option<Finding> {
        let elements = || self.0.iter().flat_map(|(.., outline)| &outline.elements);
        if node.text() == "retrospective" || elements().any(|element| element.id.as_str() == node.text()) {
            return None;
        }
        let steps = elements()
            .filter(|element| matches!(element.kind, ElementKind::Step(_)))
            .map(|element| element.id.as_str());
        Some(node.unknown(
            Code::UnknownTestStep,
            format!("the process `{}` has no step `{}`", self.0[0].0, node.text()),
            steps,
        ))
    }

    fn without_deadline(&self, key: Node) -> Option<Finding> {
        let id = key.text();
        let mut steps = self.0.iter().flat_map(|(.., outline)| &outline.steps).map(|place| &place.step);
        let has_deadline = match id {
            "process" => self.0[0].1.due.is_some(),
            _ if let Some(finding) = self.unknown_step(key) => return Some(finding),
            _ => steps.any(|step| step.id.as_str() == id && step.kind.due().is_some()),
        };
        (!has_deadline).then(|| {
            key.finding(
                Code::InvalidTest,
                format!("`{id}` has no `due`, so there is no deadline to expect anything of"),
            )
        })
    }
}
