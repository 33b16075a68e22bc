//! The names in an extended scenario of a task type or a rule.

use super::Names;
use crate::finding::Code;
use crate::model::Kind;
use crate::model::scenario::*;
use crate::model::task_type::{OUTPUT_PREFIX, SYSTEM_TASK_TYPE, TaskType};
use crate::shape::Decode;
use crate::work::Reason;
use crate::work::rule::RuleResult;
use crate::yaml::NodeId;

impl<'a> Names<'a> {
    pub fn rule(&mut self) {
        let plan = RuleScenario::decode(self.scenario.source.root());
        plan.given.task.iter().for_each(|task| self.given_task(task));
        for RuleStep { expect, .. } in &plan.steps {
            expect
                .result
                .iter()
                .for_each(|result| self.one_of(result.node, "result of a rule", RuleResult::NAMES.iter().copied()));
            self.effects(&expect.ensure_work, &expect.invoke_skill);
        }
    }

    pub fn task_type(&mut self) {
        let plan = TaskTypeScenario::decode(self.scenario.source.root());
        plan.given.tasks.iter().for_each(|(_, task)| self.given_task(task));
        let criteria = plan.steps.iter().filter_map(|step| match &step.value {
            TaskStep::SetAcceptance(set) => set.criteria.as_array(),
            _ => None,
        });
        let own: Vec<_> = criteria.flatten().filter_map(|criterion| criterion["key"].as_str()).collect();
        for step in &plan.steps {
            let (task, refusal) = step.aim();
            refusal.iter().for_each(|code| self.one_of(code.node, "refusal", Reason::NAMES.iter().copied()));
            let other = if let TaskStep::Relate(relate) = &step.value { Some(relate.link.parts().1) } else { None };
            for name in task.into_iter().chain(other).filter(|name| !name.starts_with(PUBLIC_ID_PREFIX)) {
                self.one_of(name.node, "task of this scenario", plan.given.tasks.keys().chain([SUBJECT_TASK]));
            }
            if let TaskStep::Expect(expect) = &step.value {
                self.effects(&expect.ensure_work, &expect.invoke_skill);
                for reason in expect.criteria.iter().flat_map(|(_, criterion)| &criterion.reason) {
                    self.one_of(reason.node, "reason", Reason::NAMES.iter().copied().chain([CONDITION_UNMET]));
                }
            }
            // The type of a task that an action files is known only when the scenario runs.
            let type_key = match task.filter(|name| name.as_str() != SUBJECT_TASK) {
                Some(name) => plan.given.tasks.get(name).map(|task| self.member_of(task.node, "type")),
                None => Some(plan.task_type.node),
            };
            if let Some(spec) = type_key.and_then(|key| self.type_at(key)) {
                self.task_step(step, spec, &own);
            }
        }
    }

    /// `own` are the keys of the criteria that the scenario itself gives to tasks.
    fn task_step(&mut self, step: &TaskStep, spec: &TaskType, own: &[&str]) {
        let required = spec.artifact_schema.outputs.iter().filter(|output| output.required);
        let outputs: Vec<_> = required.map(|output| format!("{OUTPUT_PREFIX}{}", output.key)).collect();
        let of_type = spec.acceptance.iter().map(|criterion| criterion.key.as_str());
        let criteria = outputs.iter().map(String::as_str).chain(of_type).chain(own.iter().copied());
        let mut statuses = Vec::new();
        match step {
            TaskStep::Move(MoveTask { to, expect_refused: None, .. }) => statuses.push(to.node),
            TaskStep::Verify(verify) => self.one_of(verify.check.node, "criterion of this task", criteria),
            TaskStep::Expect(expect) => {
                statuses.extend(expect.status.iter().map(|status| self.member_of(status.node, "key")));
                let offered = expect.transitions.iter().filter_map(|offered| self.sound(offered.node));
                statuses.extend(offered.flat_map(|offered| offered.entries()).map(|(key, _)| key.id));
                expect
                    .criteria
                    .iter()
                    .for_each(|(key, _)| self.one_of(key.node, "criterion of this task", criteria.clone()));
                let inputs = spec.artifact_schema.inputs.iter().map(|input| input.key.as_str());
                expect.inputs.iter().for_each(|(key, _)| self.one_of(key.node, "input of this task", inputs.clone()));
            }
            _ => {}
        }
        statuses.into_iter().for_each(|key| self.one_of(key, "status of this task", spec.lifecycle_schema.keys()));
    }

    fn given_task(&mut self, task: &GivenTask) {
        let type_key = self.member_of(task.node, "type");
        self.object(Kind::TaskType, Code::UnknownTaskType, type_key);
        if let (Some(spec), Some(status)) = (self.type_at(type_key), &task.status) {
            self.one_of(status.node, "status of this task", spec.lifecycle_schema.keys());
        }
    }

    fn effects(&mut self, work: &ExpectedItems, calls: &ExpectedItems) {
        for task in work.iter().flat_map(|work| work.iter()) {
            self.object(Kind::TaskType, Code::UnknownTaskType, self.member_of(task.node, "type"));
        }
        for call in calls.iter().flat_map(|calls| calls.iter()) {
            self.skill_call(self.member_of(call.node, "skill"), self.member_of(call.node, "inputs"));
        }
    }

    fn member_of(&self, mapping: NodeId, key: &str) -> NodeId {
        self.scenario.source.document.node(mapping).get(key).id
    }

    /// The task type whose key stands at the node, unless it is too broken to tell what it declares.
    fn type_at(&self, key: NodeId) -> Option<&'a TaskType> {
        let (key, catalog) = (self.sound(key)?.text(), self.context.catalog);
        match catalog.get(Kind::TaskType, key) {
            Some(object) => catalog.task_type(key).filter(|_| object.source.is_sound()).map(|spec| &**spec),
            None => (key == SYSTEM_TASK_TYPE).then(|| &**TaskType::system()),
        }
    }

    fn one_of<'k>(&mut self, node: NodeId, noun: &str, known: impl Iterator<Item = &'k str> + Clone) {
        if let Some(node) = self.sound(node).filter(|node| known.clone().all(|name| name != node.text())) {
            self.findings.push(node.unknown(Code::InvalidTest, format!("`{}` is no {noun}", node.text()), known));
        }
    }
}
