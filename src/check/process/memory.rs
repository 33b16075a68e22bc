//! What a process asks of the knowledge base and tells it.

use super::scope::Scope;
use super::{Checker, Want};
use crate::finding::{Code, Finding, Severity};
use crate::model::Kind;
use crate::model::process::{Anchor, Operand, Operator, Recall, Remember, Step};
use crate::yaml::NodeId;

impl<'a> Checker<'a> {
    pub(super) fn anchors(&mut self, anchors: &[Anchor], scope: &Scope<'a>) {
        for anchor in anchors {
            self.expect_some(&anchor.key, scope, Want::Key);
            anchor
                .case
                .iter()
                .for_each(|case| self.needs_case(case.node, Severity::Error, "`case: true` names no node"));
        }
    }

    fn needs_case(&mut self, node: NodeId, severity: Severity, consequence: &str) {
        if self.spec.memory.is_none() && self.source.sound(self.spec.node).is_some() {
            self.flag(node, |node| {
                node.finding(Code::MemoryCaseUndeclared, format!("the process has no `memory`, so {consequence}"))
                    .severity(severity)
                    .hint("add `memory: {case: {key: <expression>}}` to the process")
            });
        }
    }

    pub(super) fn recall(&mut self, recall: &Recall, scope: &Scope<'a>) {
        self.anchors(&recall.anchors, scope);
        self.expect_some(&recall.query, scope, Want::Text);
        for filter in &recall.where_ {
            match (&filter.value, filter.op) {
                (Some(Operand::Computed(cel)), Operator::Exists) => self.expect(cel, scope, Want::Bool),
                (Some(Operand::Computed(cel)), Operator::Prefix) => self.expect(cel, scope, Want::Text),
                (Some(Operand::Computed(cel)), Operator::In) => self.expect(cel, scope, Want::List),
                (Some(Operand::Computed(cel)), _) => self.expect(cel, scope, Want::Any),
                (Some(Operand::List(items)), _) => items.iter().for_each(|cel| self.expect(cel, scope, Want::Any)),
                (Some(Operand::Literal(_)) | None, _) => {}
            }
        }
    }

    pub(super) fn remember(&mut self, step: &Step, remember: &Remember, scope: &Scope<'a>) {
        match remember {
            Remember::Facts(facts) => self.write(facts, None, scope),
            Remember::Entity(entity) => {
                self.expect(&entity.key, scope, Want::Key);
                self.expect_some(&entity.name, scope, Want::Text);
                self.expect_some(&entity.text, scope, Want::Text);
                entity.links.iter().for_each(|link| self.expect(&link.key, scope, Want::Key));
                self.needs_case(
                    self.node(step.node).get("remember").id,
                    Severity::Warning,
                    "this entity is linked to no case",
                );
            }
        }
    }

    pub(super) fn projection(&mut self, scope: &Scope<'a>) {
        let Some(memory) = &self.spec.memory else { return };
        self.expect(&memory.case.key, scope, Want::Key);
        self.expect_some(&memory.case.title, scope, Want::Text);
        self.write(&memory.facts, None, scope);
        for entity in &memory.entities {
            self.expect(&entity.key, scope, if entity.many { Want::List } else { Want::Key });
            self.expect_some(&entity.name, scope, Want::Any);
            self.expect_some(&entity.when, scope, Want::Bool);
        }
        for artifact in &memory.documents.artifacts {
            self.reference(Kind::ArtifactType, artifact, Code::UnknownArtifactType);
        }
    }

    pub(super) fn retrospective(&mut self, scope: &Scope<'a>) {
        let Some(retrospective) = &self.spec.retrospective else { return };
        self.reference(Kind::TaskType, &retrospective.task_type, Code::UnknownTaskType);
        self.chain(&retrospective.assign, scope);
        self.expect_some(&retrospective.when, scope, Want::Bool);
        let (skill, catalog) = (retrospective.skill(), self.context.catalog);
        match &retrospective.skill {
            Some(named) => self.reference(Kind::Skill, named, Code::UnknownSkill),
            None => self.flag(retrospective.node, |node| -> Option<Finding> {
                let message =
                    format!("the default skill `{skill}` is not declared in this package or in those it requires");
                let finding = node.finding(Code::UnknownSkill, message).absent("skill").severity(Severity::Warning);
                catalog
                    .lacks(Kind::Skill, skill)
                    .then(|| finding.hint("require the package that has it, or name another `skill`"))
            }),
        }
    }
}
