//! A work rule as a whole, its trigger and its interpretation; and the condition of a notification rule.

use std::sync::Arc;

use super::{Checker, FACT_KIND, UUID};
use crate::check::guards::{self, SMALL};
use crate::finding::Code;
use crate::model::Kind;
use crate::model::common::EVENT_NAME;
use crate::model::rule::*;
use crate::package::Package;
use crate::shape::*;
use crate::work::rule::{Condition, OBSERVATION_EVENT, Reader, Root, Rule, Template};
use crate::yaml::{Node, NodeId};

const TRIGGER: Code = Code::InvalidRuleTrigger;

const OBSERVATION: Shape = object! {
    required "kind": Shape::Any,
    /// The kind of the observation.
    required "type": FACT_KIND,
    optional "source": pattern!("^[a-z0-9][a-z0-9._:/-]*$", "a name of lower-case letters, digits and `._:/-`").sized(0, 128),
    optional "agent": Shape::Any,
    optional "actorId": UUID,
};
const EVENT: Shape = object! {
    required "kind": Shape::Any,
    /// The type of the event.
    required "type": EVENT_NAME,
};
const SCHEDULE: Shape = object! {
    required "kind": Shape::Any,
    /// Always `interval`.
    required "type": Shape::Words(&["interval"]),
    /// The period, from 60 to 604800.
    required "everySeconds": integer(60, 604_800),
};
const INTERPRETATION: Shape = object! { optional "skill": Shape::Any, optional "inputs": Shape::Any };

impl<'a> Checker<'a> {
    pub(super) fn rule(&mut self, package: &Package, key: &Name, spec: &Arc<WorkRule>) -> Rule {
        let interpretation = spec.interpretation.as_ref().map_or(NodeId::ABSENT, |interpretation| interpretation.node);
        for part in [spec.trigger.node, spec.condition, interpretation, spec.action.node] {
            self.guard(part, |node| guards::size(node, SMALL));
            self.guard(part, guards::secret_names);
        }
        self.trigger(&spec.trigger);
        self.rule_action(&spec.action);
        self.cross_checks(spec);
        spec.identity.iter().for_each(|identity| self.reference(Kind::Agent, identity.agent.node, Code::UnknownAgent));

        let mut reader = Reader::new(Root::FACTS);
        let condition = reader.condition(self.readable(spec.condition));
        let mut inputs = Template::Map(Vec::new());
        if let Some(interpretation) = &spec.interpretation {
            self.interpretation(interpretation);
            if let Some(node) = self.sound(interpretation.inputs) {
                inputs = reader.template(node, Code::InvalidRuleInterpretation);
            }
            reader.roots.push(Root::Skill);
        }
        let (for_each, filter, action) = self.read_action(&spec.action, &mut reader);
        self.findings.append(&mut reader.findings);
        self.settings_reads(package, &reader.reads);
        let reads_task = reader.reads.iter().any(|read| read.path.root == Root::Task);
        Rule { key: key.clone(), spec: spec.clone(), condition, inputs, for_each, filter, action, reads_task }
    }

    /// The node if it is sound, and otherwise the absent one.
    pub(super) fn readable(&self, id: NodeId) -> Node<'a> {
        self.sound(id).unwrap_or(self.node(NodeId::ABSENT))
    }

    pub(super) fn notification_rule(&mut self) {
        let when = self.readable(self.source.spec().at("/on/when").id);
        self.findings
            .extend(Condition::parse(when, &[Root::Payload, Root::Event, Root::Task]).err().into_iter().flatten());
    }

    fn trigger(&mut self, trigger: &RuleTrigger) {
        if self.settled(trigger.kind.node).is_none() {
            return;
        }
        let shape = match *trigger.kind {
            TriggerKind::Observation => &OBSERVATION,
            TriggerKind::Event => &EVENT,
            TriggerKind::Schedule => &SCHEDULE,
        };
        self.shape(trigger.node, shape, TRIGGER);
        let name = &trigger.type_;
        match *trigger.kind {
            TriggerKind::Observation => {
                trigger.agent.iter().for_each(|agent| self.reference(Kind::Agent, agent.node, Code::UnknownAgent))
            }
            TriggerKind::Event if name.as_str() == OBSERVATION_EVENT => self.flag(name.node, |node| {
                node.finding(TRIGGER, "a rule hears observations through a trigger of their own")
                    .hint("write `kind: observation`, with the kind of the observation as `type`")
            }),
            TriggerKind::Event if ["rule.", "work.", "skill.invocation_"].iter().any(|own| name.starts_with(own)) => {
                self.refuse(name.node, TRIGGER, format!("rules themselves cause `{name}`, so no rule may answer it"))
            }
            _ => {}
        }
    }

    fn interpretation(&mut self, interpretation: &Interpretation) {
        let (skill, code) = (&interpretation.skill, Code::InvalidRuleInterpretation);
        self.shape(interpretation.node, &INTERPRETATION, code);
        self.pinned_skill(skill, code, Code::UnknownSkill);
        self.refuse_external_write(skill, |node| {
            node.finding(
                Code::RuleSkillSideEffects,
                format!("`{skill}` writes to an outside system, and a rule may only read"),
            )
            .hint("let the rule file a task, and call the skill from that task type's gate or acceptance")
        });
    }

    fn cross_checks(&mut self, spec: &WorkRule) {
        let (trigger, action) = (&spec.trigger, &spec.action);
        if self.settled(trigger.kind.node).is_none() || self.settled(action.kind.node).is_none() {
            return;
        }
        if *trigger.kind == TriggerKind::Schedule && (action.kind.creates() || *action.kind == ActionKind::CompleteWork)
        {
            let why = format!("and a schedule alone is no evidence for `{}`", action.kind.name());
            self.demand(spec.node, "interpretation", Code::InvalidRule, &why);
        }
        let Some(target) =
            self.settled(self.node(action.node).get("target").id).filter(|_| action.target == ActionTarget::Task)
        else {
            return;
        };
        if *trigger.kind != TriggerKind::Observation {
            let finding = target.finding(Code::InvalidRuleAction, "only an observation can be bound to a task");
            self.findings.push(finding.related(self.node(trigger.kind.node).focus(), "the rule's trigger"));
        } else if trigger.actor_id.is_none() {
            let why = "without which anyone who can report an observation could close the task";
            self.demand(trigger.node, "agent", TRIGGER, why);
        }
    }
}
