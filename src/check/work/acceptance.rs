//! Acceptance criteria: those of a task type, those that a rule gives a task, and those that a task is filed with.

use super::expressions::Root;
use super::{CHECK_KEY, Checker, FACT_KIND, UUID};
use crate::check::guards::{self, SMALL};
use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::model::Kind;
use crate::model::task_type::*;
use crate::package::{Catalog, Source};
use crate::shape::*;
use crate::source::File;
use crate::work::ROLE_PREFIX;
use crate::work::rule::{is_lone_placeholder, placeholders};
use crate::yaml::{self, Node};

const CODE: Code = Code::InvalidAcceptanceSpec;
const MAX_CRITERIA: usize = 50;
const MAX_DESCRIPTION: usize = 2000;

/// The criteria of a task, which no published shape covers.
const CRITERIA: Shape = list(
    &object! {
        /// Its name, unique in the list.
        required "key": CHECK_KEY,
        /// Who or what decides it.
        required "kind": CriterionKind::SHAPE,
        /// What must be true.
        required "description": TEXT,
        optional "spec": Shape::Any,
        optional "when": Shape::Any,
    },
    0,
    MANY,
);
const WHEN: Shape = list(&TEXT, 1, 8);

const BY_SKILL: Shape = object! {
    /// The skill that decides, as `name@version`. Or else write `artifact`, alone.
    required "skill": TEXT,
    optional "inputs": OBJECT,
    optional "expect": OBJECT,
};
const BY_ARTIFACT: Shape = object! { required "artifact": ArtifactDemand::SHAPE };
const BY_EVIDENCE: Shape = object! { optional "event": FACT_KIND };
const BY_PERSON: Shape = object! { optional "approver": UUID, optional "approverRole": TEXT };
const BY_JUDGE: Shape =
    object! { optional "approver": UUID, optional "approverRole": TEXT, optional "rubric": text(0, 2000) };

/// Whose criteria they are.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Type,
    /// What holds a placeholder, and every reference, is judged only when the rule files a task.
    Rule,
    Task(&'a TaskType),
}

/// The criteria that a task of this type is filed with, or the first reason to refuse them.
pub fn own_criteria(catalog: &Catalog, task_type: &TaskType, list: &Json) -> Result<Vec<Criterion>, Box<Finding>> {
    let (document, faults) = yaml::parse_json(&File::new("acceptance", list.to_string()));
    let source = Source::detached(document);
    let mut checker = Checker::new(catalog, &source);
    let criteria = checker.loose_acceptance(source.root(), Owner::Task(task_type));
    faults.into_iter().chain(checker.findings).next().map_or(Ok(criteria), |finding| Err(Box::new(finding)))
}

fn is_templated(node: Node) -> bool {
    node.descendants().any(|inner| placeholders(inner.text()).next().is_some())
}

impl Checker<'_> {
    pub(super) fn loose_acceptance(&mut self, list: Node, owner: Owner) -> Vec<Criterion> {
        for item in list.items().filter(|_| matches!(owner, Owner::Rule)) {
            let lone = [item, item.get("key"), item.get("kind"), item.get("description")];
            let lone = lone.into_iter().filter(|node| is_lone_placeholder(node.text()));
            let nested = [item.get("spec"), item.get("when")].into_iter().filter(|node| is_templated(*node));
            self.flaws.extend(lone.chain(nested.flat_map(Node::descendants)).map(|node| node.id));
        }
        self.shape(list.id, &CRITERIA, Code::InvalidAcceptance);
        list.items().for_each(|item| self.shape(item.get("when").id, &WHEN, CODE));
        if list.items().len() > MAX_CRITERIA {
            self.refuse(list.id, Code::PayloadTooLarge, format!("a task has at most {MAX_CRITERIA} criteria"));
        }
        let criteria = Vec::decode(list);
        self.acceptance(&criteria, owner);
        criteria
    }

    pub(super) fn acceptance(&mut self, criteria: &[Criterion], owner: Owner) {
        self.unique(criteria.iter().map(|criterion| criterion.key.node), Code::DuplicateCheckKey, "the criterion");
        let inherited = if let Owner::Task(task_type) = owner { &task_type.acceptance[..] } else { &[] };
        for (index, criterion) in criteria.iter().enumerate() {
            let (key, description) = (&criterion.key, &criterion.description);
            if key.starts_with(OUTPUT_PREFIX) && !matches!(owner, Owner::Rule) {
                let message = format!("keys that start with `{OUTPUT_PREFIX}` are kept for the required outputs");
                self.refuse(key.node, Code::InvalidAcceptance, message);
            } else if inherited.iter().any(|other| other.key.value == key.value) {
                let message = format!("the task's type has a criterion `{key}`, which a task cannot replace");
                self.refuse(key.node, Code::InvalidAcceptance, message);
            }
            self.not_blank(description.node, Code::InvalidAcceptance);
            if description.chars().count() > MAX_DESCRIPTION {
                let message = format!("a description has at most {MAX_DESCRIPTION} characters");
                self.refuse(description.node, Code::PayloadTooLarge, message);
            }
            self.guard(description.node, guards::secret_text);
            self.when(&criterion.when, &[Root::Task], CODE);
            if self.settled(criterion.kind.node).is_some() && self.sound(criterion.spec.node).is_some() {
                self.criterion_spec(*criterion.kind, &criterion.spec);
                if !matches!(owner, Owner::Rule) {
                    self.criterion_references(criterion, inherited, &criteria[..index]);
                }
            }
        }
    }

    fn criterion_spec(&mut self, kind: CriterionKind, spec: &CriterionSpec) {
        let node = self.node(spec.node);
        self.guard(spec.node, |node| guards::size(node, SMALL));
        self.guard(spec.node, guards::secret_names);
        match (kind, &spec.artifact) {
            (CriterionKind::Deterministic, Some(artifact)) => {
                self.shape(spec.node, &BY_ARTIFACT, CODE);
                self.media_patterns(&artifact.media_types, CODE);
            }
            (CriterionKind::Deterministic, None) => {
                self.shape(spec.node, &BY_SKILL, CODE);
                self.inputs(&spec.inputs, &[Root::Task], CODE);
                self.expectation(spec.expect.node, CODE);
                // A bare name of a known skill gets a better finding among the references.
                let malformed = spec.skill.iter().filter(|skill| self.catalog.versions_of(skill).next().is_none());
                malformed
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|skill| self.shape(skill.node, &super::PINNED_SKILL, CODE));
            }
            (CriterionKind::ExternalState, _) => self.shape(spec.node, &BY_EVIDENCE, CODE),
            (CriterionKind::Human | CriterionKind::LlmJudge, _) => {
                self.shape(spec.node, if kind == CriterionKind::Human { &BY_PERSON } else { &BY_JUDGE }, CODE);
                self.not_blank(node.get("rubric").id, CODE);
                if spec.approver.is_some() {
                    self.forbid(node.get("approverRole").id, CODE, "cannot stand beside `approver`");
                }
                let unprefixed =
                    |role: &&At<Name>| !role.starts_with(ROLE_PREFIX) && uuid::Uuid::try_parse(role).is_err();
                if let Some(role) = spec.approver_role.as_ref().filter(unprefixed) {
                    let meant = format!("{ROLE_PREFIX}{role}");
                    self.flag(role.node, |node| {
                        node.finding(CODE, "a role is named as `role:<slug>`, or by its id").fix(
                            Safety::Unsafe,
                            format!("write `{meant}`"),
                            node.replace(0..role.len(), &meant),
                        )
                    });
                }
            }
        }
    }

    fn criterion_references(&mut self, criterion: &Criterion, inherited: &[Criterion], earlier: &[Criterion]) {
        let spec = &criterion.spec;
        match (*criterion.kind, &spec.artifact, &spec.skill, &spec.approver_role) {
            (CriterionKind::Deterministic, Some(artifact), ..) => {
                self.reference(Kind::ArtifactType, artifact.type_.node, CODE)
            }
            (CriterionKind::Deterministic, None, Some(skill), _) => {
                self.pinned_skill(skill, CODE, CODE);
                self.decision_before(criterion, skill, inherited, earlier);
            }
            (kind, _, _, Some(role)) if kind.is_decision() => self.approver(role.node),
            _ => {}
        }
    }

    /// An external write needs a person's decision that cannot have been skipped while the write is not.
    fn decision_before(&mut self, write: &Criterion, skill: &At<Name>, inherited: &[Criterion], earlier: &[Criterion]) {
        let same_when =
            |other: &Criterion| other.when.iter().map(|path| &path.text).eq(write.when.iter().map(|path| &path.text));
        let allows = |other: &Criterion| other.kind.is_decision() && (other.when.is_empty() || same_when(other));
        if inherited.iter().chain(earlier).any(allows)
            || earlier.iter().any(|other| self.settled(other.kind.node).is_none())
        {
            return;
        }
        let conditional = earlier.iter().rfind(|other| other.kind.is_decision());
        let conditional = conditional.map(|other| self.node(other.node).get("when").focus());
        self.refuse_external_write(skill, |node| {
            let message = format!(
                "`{skill}` writes to an outside system, but no decision of a person comes before it (`external_write_without_decision`)"
            );
            let finding = node.finding(CODE, message);
            match conditional {
                Some(when) => finding
                    .related(when, "this decision is taken under another condition")
                    .hint("give both criteria the same `when`, or the decision none"),
                None => finding.hint("put a `human` or `llm_judge` criterion before this one"),
            }
        });
    }
}
