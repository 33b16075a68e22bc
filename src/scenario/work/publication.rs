//! Publishes the visible objects into a scenario's world, with the values that the scenario gives to variables.

use std::sync::Arc;

use uuid::Uuid;

use super::super::{Status, Stop};
use crate::check::{self, Analysis, Checked};
use crate::finding::{Code, Finding, Related};
use crate::model::Kind;
use crate::model::manifest::VariableKind;
use crate::package::Object;
use crate::package::variables::references;
use crate::shape::{Entries, Name};
use crate::time::Instant;
use crate::work::rule::Rule;
use crate::work::{self, People, ROLE_PREFIX, World};
use crate::yaml::Node;

const PUBLISHED: [Kind; 6] = [Kind::ArtifactType, Kind::Role, Kind::Skill, Kind::TaskType, Kind::Agent, Kind::WorkRule];

/// What all these scenarios of one package share.
pub struct Shelf<'a> {
    pub(super) checked: &'a Checked,
    /// The people and roles whose ids the installation's variables give.
    people: People,
    /// The objects that may not be publishable as they stand, each with its package: those that still hold a
    /// variable, and those that name a role which no package declares.
    doubtful: Vec<(&'a Checked, &'a Object)>,
}

pub(super) struct Published {
    pub world: World,
    /// The subject, if it is a rule.
    pub rule: Option<Arc<Rule>>,
}

/// The first variable that an object still holds, with its scalar.
fn leftover(object: &Object) -> Option<(Node<'_>, &str)> {
    object.source.spec().descendants().find_map(|node| Some((node, references(node.text()).next()?.1)))
}

fn role_named_after(variable: &str) -> String {
    variable.to_lowercase().replace('_', "-")
}

/// Whether `key` stands on its own somewhere in the object's `spec`. The platform goes by the text alone.
fn mentions(object: &Object, key: &str) -> bool {
    let joins = |character: char| character.is_alphanumeric() || "_.-".contains(character);
    let mut texts =
        object.source.spec().descendants().flat_map(|node| node.entries().map(|(key, _)| key).chain([node]));
    texts.any(|node| {
        let text = node.text();
        text.match_indices(key)
            .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + key.len()..].starts_with(joins))
    })
}

impl<'a> Shelf<'a> {
    pub fn of(analysis: &'a Analysis, package: usize) -> Self {
        let mut shelf = Self { checked: &analysis.packages[package], people: People::default(), doubtful: Vec::new() };
        for checked in analysis.visible(package) {
            let lacking = checked.findings.iter().filter(|finding| finding.code == Code::UnknownRole);
            let lacking: Vec<_> = lacking.filter_map(|finding| Some(&finding.span.as_ref()?.file)).collect();
            for object in checked.package.objects.iter().filter(|object| PUBLISHED.contains(&object.kind)) {
                object.source.spec().descendants().for_each(|node| shelf.adopt(checked, node));
                if leftover(object).is_some() || lacking.contains(&object.source.document.file()) {
                    shelf.doubtful.push((checked, object));
                }
            }
        }
        shelf
    }

    /// An id that a variable has already put in place belongs to a person or a role named after the variable.
    fn adopt(&mut self, checked: &Checked, node: Node) {
        let Some(((_, name), id)) = references(node.written_text()).next().zip(Uuid::try_parse(node.text()).ok())
        else {
            return;
        };
        match checked.package.manifest.variables.get(name).map(|variable| variable.kind) {
            Some(VariableKind::Principal) => _ = self.people.person(name, Some(id)),
            Some(VariableKind::Role) => _ = self.people.role(&role_named_after(name), Some(id)),
            _ => {}
        }
    }

    /// An object that cannot be published is left out. That stops the scenario only if its subject needs the object.
    pub(super) fn publish(
        &self,
        kind: Kind,
        key: &str,
        variables: &Entries<Name>,
        clock: &Option<Name>,
    ) -> Result<Published, Stop> {
        let unpublished = |message| Stop { status: Status::Error, ..Stop::new(message) };
        let subject = self.checked.catalog.get(kind, key).ok_or_else(|| unpublished(format!("there is no `{key}`")))?;
        let (mut people, mut catalog) = (self.people.clone(), self.checked.catalog.clone());
        let mut rule = self.checked.rules.get(key).filter(|_| kind == Kind::WorkRule).cloned();
        let filled = self.doubtful.iter().map(|(checked, object)| {
            let value = |name: &str| {
                let (kind, given) = (checked.package.manifest.variables.get(name)?.kind, variables.get(name));
                value_of(kind, name, given.map(|value| &**value), &mut people)
            };
            (checked, Arc::new(object.with_values(value)))
        });
        for (checked, object) in filled.collect::<Vec<_>>() {
            let (compiled, findings) = check::work::check(&checked.package, &checked.catalog, &object);
            let is_subject = object.kind == kind && *object.identity == *key;
            match refusal(&object, findings, &people) {
                None => {
                    rule = compiled.filter(|_| is_subject).map(Arc::new).or(rule);
                    catalog.put(object);
                }
                Some(finding) if is_subject || mentions(subject, &object.key) => {
                    let (kind, code) = (object.kind.name(), finding.code.name());
                    let message =
                        format!("the {kind} `{}` cannot be published (`{code}`): {}", object.key, finding.message);
                    let related =
                        finding.span.map(|span| Related { span, message: finding.hint.unwrap_or("here".to_owned()) });
                    return Err(Stop { related: related.into_iter().collect(), ..unpublished(message) });
                }
                Some(_) => catalog.remove(&object),
            }
        }
        let clock = clock.as_deref().and_then(Instant::parse).unwrap_or(Instant::SCENARIO_START);
        Ok(Published { world: World::new(Arc::new(catalog), people, clock, check::work::own_criteria), rule })
    }
}

/// A variable that names a person, a role or a workspace becomes the id of one in the scenario's world.
fn value_of(kind: VariableKind, name: &str, given: Option<&str>, people: &mut People) -> Option<String> {
    let named = given.filter(|value| !value.is_empty() && Uuid::try_parse(value).is_err());
    let id = match kind {
        VariableKind::Workspace => work::workspace(),
        VariableKind::Role => people.role(&named.map_or_else(|| role_named_after(name), str::to_owned), None),
        VariableKind::Principal => {
            let person = people.person(named.unwrap_or(name), None);
            people[person].id
        }
        _ => return given.map(str::to_owned),
    };
    Some(id.to_string())
}

/// Why the platform would not publish the object. A scenario's world has no roles but those of packages and variables.
fn refusal(object: &Object, findings: Vec<Finding>, people: &People) -> Option<Finding> {
    if let Some((node, name)) = leftover(object) {
        let finding = node.finding(Code::UnresolvedInstallVariable, format!("the variable `{name}` has no value"));
        return Some(finding.hint("set it under `given.variables`, in `.env`, or with a `default`"));
    }
    let has_role = |finding: &Finding| {
        people.has_role(object.source.root().at(&finding.path).text().trim_start_matches(ROLE_PREFIX))
    };
    findings.into_iter().find(|finding| finding.is_error() || (finding.code == Code::UnknownRole && !has_role(finding)))
}
