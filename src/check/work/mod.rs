//! Task types, work rules, and the kinds that they lean on: skills, artifact types and notification rules.
//!
//! The published shapes leave much of these open. What the platform demands beyond them is stated here, in the same
//! language, and reported under the code of each section.

mod acceptance;
mod actions;
mod artifacts;
mod context;
mod expressions;
mod lifecycle;
mod reachability;
mod rule;
mod rule_action;
mod settings;
mod skill;
mod task_type;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

pub use acceptance::own_criteria;

use crate::finding::{Code, Finding, Severity};
use crate::model::task_type::TaskType;
use crate::model::{Kind, Spec};
use crate::package::variables::references;
use crate::package::{Catalog, Object, Package, Source};
use crate::shape::{Decode, Name, Shape, pattern, subject, validate};
use crate::work::rule::Rule;
use crate::work::{AGENT_PREFIX, ROLE_PREFIX};
use crate::yaml::{Node, NodeId};

const FIELD_NAME: Shape = crate::model::common::FIELD_NAME.sized(0, 64);
const FACT_KIND: Shape =
    pattern!("^[a-z0-9][a-z0-9._-]*$", "a name of lower-case letters, digits, `.`, `-` and `_`").sized(0, 128);
const PINNED_SKILL: Shape = pattern!(
    "^[a-z0-9][a-z0-9_.-]{0,126}@[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}$",
    "a lower-case skill name with its version, such as `mail.send@1`"
);
const UUID: Shape =
    pattern!("^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$", "a principal's id, which is a UUID");
const ROLE: Shape =
    pattern!("^role:[a-z0-9][a-z0-9-]{0,62}$", "`role:` and a slug of lower-case letters, digits and `-`");
const CHECK_KEY: Shape = FACT_KIND.sized(0, 63);

struct Checker<'a> {
    catalog: &'a Catalog,
    source: &'a Source,
    /// The task type whose fields `$.task.customFields` reads, when that is known.
    task_type: Option<&'a TaskType>,
    /// The nodes that broke one of the shapes stated here.
    flaws: HashSet<NodeId>,
    findings: Vec<Finding>,
}

/// Checks the package's objects of these kinds, and gives the work rules that can run.
pub(super) fn check_all(
    package: &Package,
    catalog: &Catalog,
    findings: &mut Vec<Finding>,
) -> BTreeMap<Name, Arc<Rule>> {
    let results: Vec<_> = package.objects.par_iter().map(|object| check(package, catalog, object)).collect();
    let mut rules = BTreeMap::new();
    for (rule, found) in results {
        findings.extend(found);
        rules.extend(rule.map(|rule| (rule.key.clone(), Arc::new(rule))));
    }
    rules
}

/// The findings of an object of one of these kinds, and for a work rule without errors its runnable form.
pub fn check(package: &Package, catalog: &Catalog, object: &Object) -> (Option<Rule>, Vec<Finding>) {
    let mut checker = Checker::new(catalog, &object.source);
    let mut rule = None;
    match &object.spec {
        _ if !object.source.was_validated() || !object.source.spec().is_map() => {}
        Spec::TaskType(spec) => checker.task_type(spec),
        Spec::ArtifactType(spec) => checker.artifact_type(spec),
        Spec::Skill(spec) => checker.skill(spec),
        Spec::WorkRule(spec) => rule = Some(checker.rule(package, &object.identity, spec)),
        _ if object.kind == Kind::NotificationRule => checker.notification_rule(),
        _ if object.kind == Kind::ProjectTemplate => {
            checker.project_lifecycle(&Decode::decode(object.source.spec().get("lifecycleSchema")))
        }
        _ => {}
    }
    let runs = object.source.is_sound() && !checker.findings.iter().any(Finding::is_error);
    (rule.filter(|_| runs), checker.findings)
}

fn awaits_variable(node: Node) -> bool {
    references(node.text()).next().is_some()
}

impl<'a> Checker<'a> {
    fn new(catalog: &'a Catalog, source: &'a Source) -> Self {
        Self { catalog, source, task_type: None, flaws: HashSet::new(), findings: Vec::new() }
    }

    fn node(&self, id: NodeId) -> Node<'a> {
        self.source.document.node(id)
    }

    /// The node, unless it is absent or ill-shaped.
    fn sound(&self, id: NodeId) -> Option<Node<'a>> {
        self.source.sound(id).filter(|_| !self.flaws.contains(&id))
    }

    /// The same, and it holds no variable that still lacks a value: that is judged once it has one.
    fn settled(&self, id: NodeId) -> Option<Node<'a>> {
        self.sound(id).filter(|node| !awaits_variable(*node))
    }

    /// Reports a finding about a node, if it is settled.
    fn flag<F: Into<Option<Finding>>>(&mut self, id: NodeId, finding: impl FnOnce(Node<'a>) -> F) {
        self.findings.extend(self.settled(id).and_then(|node| finding(node).into()));
    }

    fn refuse(&mut self, id: NodeId, code: Code, message: impl Into<String>) {
        self.flag(id, |node| node.finding(code, message));
    }

    /// Refuses a member as such, at its key, and looks no further into it.
    fn forbid(&mut self, id: NodeId, code: Code, why: &str) {
        if let Some(key) = self.sound(id).map(Node::key) {
            self.findings.push(key.finding(code, format!("`{}` {why}", key.text())));
            self.flaws.extend(self.node(id).descendants().map(|node| node.id));
        }
    }

    /// Demands a member of a mapping. A misspelling of it has already been reported, as a flaw of the mapping.
    fn demand(&mut self, map: NodeId, key: &str, code: Code, why: &str) {
        self.flag(map, |map| {
            (!map.has(key)).then(|| map.finding(code, format!("{} lacks `{key}`, {why}", subject(map))).absent(key))
        });
    }

    fn not_blank(&mut self, id: NodeId, code: Code) {
        self.flag(id, |node| {
            node.as_str()?.trim().is_empty().then(|| node.finding(code, format!("{} must not be blank", subject(node))))
        });
    }

    /// Holds a node to a stricter shape than the published one, without repeating what that one found.
    fn shape(&mut self, id: NodeId, shape: &Shape, code: Code) {
        let Some(node) = self.node(id).present() else { return };
        let mut faults = validate(shape, node, code);
        faults.retain(|fault| self.settled(fault.node).is_some());
        self.flaws.extend(faults.iter().map(|fault| fault.node));
        self.findings.extend(faults.into_iter().map(|fault| fault.finding));
    }

    fn guard<F: IntoIterator<Item = Finding>>(&mut self, id: NodeId, guard: impl FnOnce(Node<'a>) -> F) {
        self.findings.extend(self.sound(id).map(guard).into_iter().flatten());
    }

    fn reference(&mut self, kind: Kind, id: NodeId, code: Code) {
        let catalog = self.catalog;
        self.flag(id, |node| Some(catalog.unresolved(kind, node, code)?.severity(Severity::Error)));
    }

    /// A literal that may be `agent:<key>`.
    fn assignee(&mut self, id: NodeId) {
        let catalog = self.catalog;
        self.flag(id, |node| catalog.unresolved_after(AGENT_PREFIX, Kind::Agent, node, Code::UnknownAgent));
    }

    /// A literal that may be `role:<slug>`.
    fn approver(&mut self, id: NodeId) {
        if self.node(id).text().starts_with(ROLE_PREFIX) {
            self.shape(id, &ROLE, Code::UnknownRole);
            self.role(ROLE_PREFIX, id);
        }
    }

    /// Only a warning: an organisation may have the role without any package declaring it.
    fn role(&mut self, prefix: &str, id: NodeId) {
        let finding = self
            .settled(id)
            .and_then(|node| self.catalog.unresolved_after(prefix, Kind::Role, node, Code::UnknownRole));
        self.findings.extend(finding.map(|finding| finding.severity(Severity::Warning)));
    }

    /// Reports each name that repeats an earlier one.
    fn unique(&mut self, names: impl Iterator<Item = NodeId>, code: Code, noun: &str) {
        let names: Vec<_> = names.filter_map(|id| self.sound(id)).collect();
        for (index, name) in names.iter().enumerate() {
            if let Some(first) = names[..index].iter().find(|first| first.text() == name.text()) {
                let finding = name.finding(code, format!("{noun} `{}` is listed twice", name.text()));
                self.findings.push(finding.related(first.focus(), "first listed here"));
            }
        }
    }

    /// Adds a label at a member of another object's `spec`. `None` if that object is too broken to go by.
    fn declared(&self, finding: Finding, kind: Kind, identity: &str, pointer: &str, label: &str) -> Option<Finding> {
        let source = &self.catalog.get(kind, identity)?.source;
        source.is_sound().then(|| finding.related(source.spec().at(pointer).focus(), label))
    }
}
