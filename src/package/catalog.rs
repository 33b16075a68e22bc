//! The objects that one package can see: its own, and those of the packages that it requires.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Object, Observation, Package, Source};
use crate::finding::{Code, Finding, Severity};
use crate::model::skill::Skill;
use crate::model::task_type::{ArtifactType, SYSTEM_TASK_TYPE, TaskType};
use crate::model::{Kind, Spec};
use crate::shape::Name;
use crate::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    objects: BTreeMap<Kind, BTreeMap<Name, Arc<Object>>>,
    observations: BTreeMap<Name, Arc<Observation>>,
    /// The kinds (`None` for all) of which an unreadable file or a missing package may define more.
    uncertain: Vec<Option<Kind>>,
    /// It says which objects are retired.
    installation: Option<Source>,
}

impl Catalog {
    /// Of two objects with one identity the first stays. `whole` is false when a required package is missing.
    pub(super) fn new<'a>(
        packages: impl Iterator<Item = &'a Package>,
        whole: bool,
        installation: Option<Source>,
    ) -> Self {
        let mut catalog = Self { installation, ..Self::default() };
        catalog.uncertain.extend((!whole).then_some(None));
        for package in packages {
            catalog.uncertain.extend(&package.unidentified);
            // Dependencies come first, so a package's own description of a payload wins.
            catalog.observations.extend(package.observations.iter().map(|it| (it.kind.clone(), it.clone())));
            for object in &package.objects {
                catalog
                    .objects
                    .entry(object.kind)
                    .or_default()
                    .entry(object.identity.clone())
                    .or_insert(object.clone());
            }
        }
        catalog
    }

    /// Puts an object in place of the one with its identity.
    pub fn put(&mut self, object: Arc<Object>) {
        self.objects.entry(object.kind).or_default().insert(object.identity.clone(), object);
    }

    pub fn remove(&mut self, object: &Object) {
        self.objects.entry(object.kind).or_default().remove(&object.identity);
    }

    pub fn get(&self, kind: Kind, identity: &str) -> Option<&Arc<Object>> {
        self.objects.get(&kind)?.get(identity)
    }

    /// In the order of their identities.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Arc<Object>> + Clone {
        self.objects.get(&kind).into_iter().flat_map(BTreeMap::values)
    }

    /// Whether there is certainly no such object.
    pub fn lacks(&self, kind: Kind, identity: &str) -> bool {
        let built_in = kind == Kind::TaskType && identity == SYSTEM_TASK_TYPE;
        self.get(kind, identity).is_none() && !built_in && self.knows_all(kind)
    }

    /// Whether no unreadable file and no missing package may define one more object of the kind.
    pub fn knows_all(&self, kind: Kind) -> bool {
        self.uncertain.iter().all(|other| other.is_some_and(|other| other != kind))
    }

    /// A finding under `code` if the scalar `node` certainly names no object of the kind.
    pub fn unresolved(&self, kind: Kind, node: Node, code: Code) -> Option<Finding> {
        self.unresolved_after("", kind, node, code)
    }

    /// The same for a name that follows a prefix, such as `agent:`. A text without the prefix passes.
    pub fn unresolved_after(&self, prefix: &str, kind: Kind, node: Node, code: Code) -> Option<Finding> {
        let name = node.text().strip_prefix(prefix).filter(|name| self.lacks(kind, name))?;
        Some(self.retired(kind, name, node, code).unwrap_or_else(|| {
            let message = format!("no {} `{name}` is declared in this package or in those it requires", kind.name());
            let known = self.all(kind).map(|object| &*object.identity);
            node.finding(code, message)
                .suggest(name, known, |meant| node.replace(prefix.len()..node.text().len(), meant))
        }))
    }

    /// A finding if the installation retires the object that `node` names.
    fn retired(&self, kind: Kind, name: &str, node: Node, code: Code) -> Option<Finding> {
        let mut retired = self.installation.as_ref()?.spec().get("retire").get(kind.name()).items();
        let entry = retired.find(|entry| entry.text() == name)?;
        let message = format!("the installation retires the {} `{name}`", kind.name());
        let finding = match kind {
            Kind::Process => node.finding(Code::ProcessRetired, message),
            Kind::Calendar if node.pointer() == "/spec/calendar" => node.finding(Code::CalendarRetired, message),
            // The platform lets a retired calendar pass in a `due`.
            Kind::Calendar => node.finding(Code::CalendarRetired, message).severity(Severity::Warning),
            _ => node.finding(code, message),
        };
        Some(finding.related(entry.span(), "retired here"))
    }

    /// The spec of an object that was read to its end. Half a schema would only mislead.
    fn spec(&self, kind: Kind, identity: &str) -> Option<&Spec> {
        self.get(kind, identity).filter(|object| object.source.document.is_complete()).map(|object| &object.spec)
    }

    /// The schema of an observation's payload, if an author wrote one.
    pub fn observation(&self, kind: &str) -> Option<&Arc<Observation>> {
        self.observations.get(kind)
    }

    /// By `name@version`.
    pub fn skill(&self, identity: &str) -> Option<&Skill> {
        if let Spec::Skill(skill) = self.spec(Kind::Skill, identity)? { Some(skill) } else { None }
    }

    /// The versions of the skill with this name.
    pub fn versions_of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.all(Kind::Skill).filter_map(move |skill| skill.identity.strip_prefix(name)?.strip_prefix('@'))
    }

    pub fn artifact_type(&self, key: &str) -> Option<&ArtifactType> {
        if let Spec::ArtifactType(found) = self.spec(Kind::ArtifactType, key)? { Some(found) } else { None }
    }

    pub fn task_type(&self, key: &str) -> Option<&Arc<TaskType>> {
        if let Spec::TaskType(task_type) = self.spec(Kind::TaskType, key)? { Some(task_type) } else { None }
    }
}
