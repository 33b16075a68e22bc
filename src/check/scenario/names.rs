//! Every name in an extended scenario. The platform lets most of them pass, but a misspelt one in an expectation of
//! absence would hold for ever.

use super::Family;
use crate::check::{Context, events, revise_calendar};
use crate::finding::{Code, Finding, Severity};
use crate::json::Json;
use crate::model::Kind;
use crate::model::process::{Callee, StepKind};
use crate::model::scenario::{
    CalendarVersion, Expect, ExpectedCalls, ExpectedEvent, Pick, ProcessScenario, ScenarioStep,
};
use crate::package::Scenario;
use crate::program::{ElementKind, Outline, Owner};
use crate::shape::{At, Name};
use crate::yaml::{Node, NodeId};

pub(super) struct Names<'a> {
    pub context: &'a Context<'a>,
    pub scenario: &'a Scenario,
    pub findings: &'a mut Vec<Finding>,
}

/// What an element is named for.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Stage,
    Milestone,
    Step,
    Task,
    Approval,
    Call,
    Child,
    Discretionary,
    Timer,
    /// Anything that an event can be about.
    Element,
}

impl Need {
    fn noun(self) -> &'static str {
        match self {
            Self::Stage => "stage",
            Self::Milestone => "milestone",
            Self::Step => "step",
            Self::Task => "`human` or agent step",
            Self::Approval => "`approve` step",
            Self::Call => "skill, agent or `recall` step",
            Self::Child => "child process step",
            Self::Discretionary => "discretionary step",
            Self::Timer => "timer or step",
            Self::Element => "element",
        }
    }

    fn is_met_by(self, outline: &Outline, element: ElementKind) -> bool {
        let ElementKind::Step(step) = element else {
            return matches!(
                (self, element),
                (Self::Element, _)
                    | (Self::Stage, ElementKind::Stage(_))
                    | (Self::Milestone, ElementKind::Milestone { .. })
                    | (Self::Timer, ElementKind::Timer(_))
            );
        };
        match (self, &outline[step].step.kind) {
            (Self::Discretionary, _) => matches!(outline[outline[step].parent].owner, Owner::Discretionary(_)),
            (Self::Step | Self::Timer | Self::Element, _)
            | (Self::Task | Self::Call, StepKind::Human(_))
            | (Self::Approval, StepKind::Approve(_))
            | (Self::Call, StepKind::Recall(_)) => true,
            (_, StepKind::Call(call)) => matches!(
                (self, &call.callee),
                (Self::Task | Self::Call, Callee::Agent(_))
                    | (Self::Call, Callee::Skill(_))
                    | (Self::Child, Callee::Process(_))
            ),
            _ => false,
        }
    }

    /// The names that the engine uses beside the author's ids.
    fn built_in(self) -> &'static [&'static str] {
        match self {
            Self::Step | Self::Task | Self::Call => &["retrospective"],
            Self::Timer => &["process"],
            Self::Element => &["process", "retrospective", "start"],
            _ => &[],
        }
    }
}

impl<'a> Names<'a> {
    pub fn sound(&self, node: NodeId) -> Option<Node<'a>> {
        self.scenario.source.sound(node)
    }

    /// An error, even under a code that is a warning elsewhere: a scenario sees no objects but the catalog's.
    pub fn object(&mut self, kind: Kind, code: Code, node: NodeId) {
        let finding = self.sound(node).and_then(|node| self.context.catalog.unresolved(kind, node, code));
        self.findings.extend(finding.map(|finding| finding.severity(Severity::Error)));
    }

    pub fn mocks(&mut self) {
        let mocks = &self.scenario.file.mocks;
        mocks.skills.iter().for_each(|(name, _)| self.object(Kind::Skill, Code::UnknownSkill, name.node));
        mocks.agents.iter().for_each(|(key, _)| self.object(Kind::Agent, Code::UnknownAgent, key.node));
    }

    pub fn process(&mut self, family: &Family, plan: &ProcessScenario) {
        let mocks = &self.scenario.file.mocks;
        let answers = mocks.skills.iter().chain(mocks.agents.iter()).flat_map(|(_, answers)| answers);
        answers.chain(&mocks.recall).for_each(|answer| self.elements(family, Need::Call, &answer.step));
        plan.given.calendar.iter().for_each(|key| self.object(Kind::Calendar, Code::UnknownCalendar, key.node));
        for step in &plan.steps {
            let (instance, named) = match &step.value {
                ScenarioStep::Expect(expect) => {
                    self.expect(family, expect);
                    (&expect.instance, None)
                }
                ScenarioStep::Emit(emit) => (&emit.instance, emit.task.as_ref().map(|step| (Need::Task, step))),
                ScenarioStep::Complete(it) => (&it.instance, Some((Need::Task, &it.step))),
                ScenarioStep::Approve(it) => (&it.instance, Some((Need::Approval, &it.step))),
                ScenarioStep::WithdrawApproval(it) => (&it.instance, Some((Need::Approval, &it.step))),
                ScenarioStep::StartDiscretionary(it) => (&it.instance, Some((Need::Discretionary, &it.step))),
                ScenarioStep::Answer(it) => (&it.instance, Some((Need::Call, &it.step))),
                ScenarioStep::Suspend(it) | ScenarioStep::Resume(it) => (&it.instance, None),
                ScenarioStep::Cancel(it) => (&it.instance, None),
                ScenarioStep::PublishCalendar(version) => {
                    self.calendar(version);
                    continue;
                }
                ScenarioStep::Advance(how_far) if how_far.starts_with("until:") => {
                    self.element(family, Need::Timer, how_far.node, "until:".len());
                    continue;
                }
                ScenarioStep::Advance(_) | ScenarioStep::Settings(_) | ScenarioStep::Start(_) => continue,
            };
            named.into_iter().for_each(|(need, step)| self.elements(family, need, [step]));
            let mut pick = instance.as_ref();
            while let Some(Pick::Child(child)) = pick.map(|pick| &pick.value) {
                child.process.iter().for_each(|key| self.member(family, key));
                self.elements(family, Need::Child, &child.called_by);
                pick = child.parent.as_deref();
            }
        }
    }

    fn expect(&mut self, family: &Family, expect: &Expect) {
        let absent = &expect.absent;
        self.elements(family, Need::Stage, expect.stages.iter().flat_map(|stages| stages.iter()).map(|(id, _)| id));
        self.elements(family, Need::Milestone, expect.milestones.iter().flatten().chain(&absent.milestones));
        let tasks = expect.tasks.iter().flatten();
        self.elements(family, Need::Task, tasks.clone().chain(&absent.tasks).flat_map(|task| &task.step));
        for task in tasks.filter(|task| task.step.is_none()) {
            let finding = self.sound(task.node).map(|task| task.finding(Code::InvalidTest, "this task lacks `step`"));
            self.findings.extend(finding);
        }
        self.elements(
            family,
            Need::Timer,
            expect.timers.iter().flatten().chain(&absent.timers).flat_map(|timer| &timer.id),
        );
        self.elements(family, Need::Approval, expect.approvals.iter().map(|(step, _)| step));
        self.elements(family, Need::Call, &expect.memory.recalled);
        expect.instances.iter().for_each(|(key, _)| self.member(family, key));
        expect.calls.iter().for_each(|calls| self.calls(family, calls));
        expect.events.iter().chain(&expect.events_in_order).chain(&absent.events).for_each(|it| self.event(family, it));
        for decision in &expect.rules {
            let decision = self.scenario.source.document.node(decision.node);
            self.element(family, Need::Task, decision.get("step").id, 0);
            self.object(Kind::WorkRule, Code::UnknownTestRule, decision.get("rule").id);
        }
    }

    fn calls(&mut self, family: &Family, calls: &ExpectedCalls) {
        self.elements(family, Need::Call, &calls.step);
        calls.agent.iter().for_each(|key| self.object(Kind::Agent, Code::UnknownAgent, key.node));
        if let Some(skill) = &calls.skill {
            self.skill_call(skill.node, calls.inputs.as_ref().map_or(NodeId::ABSENT, |inputs| inputs.node));
        }
    }

    pub fn skill_call(&mut self, skill: NodeId, inputs: NodeId) {
        self.object(Kind::Skill, Code::UnknownSkill, skill);
        let Some(name) = self.sound(skill).map(Node::text) else { return };
        if let Some(skill) = self.context.catalog.skill(name) {
            self.members(inputs, skill.inputs().json(), Code::UnknownSkillInput, &format!("the input of `{name}`"));
        }
    }

    fn event(&mut self, family: &Family, event: &ExpectedEvent) {
        let Some(type_) = self.sound(event.type_.node) else { return };
        let emitted = || events::types().filter(|name| name.starts_with("process."));
        let Some(schema) = events::payload(type_.text()).filter(|_| emitted().any(|name| name == type_.text())) else {
            let message = format!("no instance emits `{}`", type_.text());
            return self.findings.push(type_.unknown(Code::UnknownEventType, message, emitted()));
        };
        let Some(payload) = event.payload.as_ref().and_then(|payload| self.sound(payload.node)) else { return };
        self.members(payload.id, &schema, Code::InvalidTest, &format!("the payload of `{}`", type_.text()));
        for (key, need) in
            [("stage", Need::Stage), ("milestone", Need::Milestone), ("step", Need::Step), ("element", Need::Element)]
        {
            if payload.get(key).as_str().is_some_and(|id| !id.starts_with("correlate:")) {
                self.element(family, need, payload.get(key).id, 0);
            }
        }
    }

    /// The keys of a mapping that a JSON Schema with `properties` does not declare.
    fn members(&mut self, mapping: NodeId, schema: &Json, code: Code, what: &str) {
        let (Some(mapping), Some(known)) = (self.sound(mapping), schema["properties"].as_object()) else { return };
        if schema.get("additionalProperties").is_none_or(|others| others == false) {
            for (key, _) in mapping.entries().filter(|(key, _)| !known.contains_key(key.text())) {
                let message = format!("{what} has no `{}`", key.text());
                self.findings.push(key.unknown(code, message, known.keys().map(String::as_str)));
            }
        }
    }

    fn calendar(&mut self, version: &CalendarVersion) {
        self.object(Kind::Calendar, Code::UnknownCalendar, version.key.node);
        if let Some(calendar) = self.context.calendars.get(version.key.as_str()) {
            self.findings.extend(revise_calendar(&self.scenario.source, calendar, version).1);
        }
    }

    fn member(&mut self, family: &Family, key: &At<Name>) {
        let keys = || family.0.iter().map(|(key, ..)| &***key);
        if let Some(node) = self.sound(key.node).filter(|_| keys().all(|known| known != key.as_str())) {
            let message = format!("`{key}` is neither `{}` nor a process that it calls", family.0[0].0);
            self.findings.push(node.unknown(Code::UnknownTestProcess, message, keys()));
        }
    }

    fn elements<'n>(&mut self, family: &Family, need: Need, ids: impl IntoIterator<Item = &'n At<Name>>) {
        ids.into_iter().for_each(|id| self.element(family, need, id.node, 0));
    }

    /// The id is the scalar's text from the byte `from` on.
    fn element(&mut self, family: &Family, need: Need, node: NodeId, from: usize) {
        let Some(node) = self.sound(node) else { return };
        let (id, range) = (&node.text()[from..], from..node.text().len());
        let declared = family.0.iter().flat_map(|(.., outline)| {
            outline.elements.iter().filter(|element| need.is_met_by(outline, element.kind)).map(|it| it.id.as_str())
        });
        let known: Vec<_> = declared.chain(need.built_in().iter().copied()).collect();
        if known.contains(&id) || (need == Need::Timer && uuid::Uuid::try_parse(id).is_ok()) {
            return;
        }
        let message = format!("the process `{}` has no {} `{id}`", family.0[0].0, need.noun());
        let finding = node.finding_at(node.span_within(range.clone()), Code::UnknownTestStep, message);
        self.findings.push(finding.suggest(id, known, |meant| node.replace(range, meant)));
    }
}
