//! The structural diff: which objects a package creates, changes and leaves behind, and its settings.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::forms::form;
use super::renames::Renames;
use crate::finding::{Code, Finding};
use crate::json::{self, Json, Object as Members};
use crate::model::Kind;
use crate::package::{Object, Package};
use crate::shape::Name;
use crate::yaml::Node;

/// The kinds that the platform plans, in the order of a plan.
pub const PLANNED: [Kind; 6] = [Kind::TaskType, Kind::Agent, Kind::Calendar, Kind::Process, Kind::WorkRule, Kind::View];

#[derive(Debug)]
pub struct Change {
    pub kind: Kind,
    pub key: Name,
    pub action: Action,
    /// By name.
    pub fields: Vec<Field>,
    pub old: Option<Arc<Object>>,
    pub new: Option<Arc<Object>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Rename,
    Unchanged,
    Update,
    Retire,
}

/// A top-level member of an object's form. An absent side is null.
#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub before: Json,
    pub after: Json,
}

impl Change {
    pub fn renamed_from(&self) -> Option<&Name> {
        self.old.as_ref().filter(|_| self.action == Action::Rename).map(|old| &old.key.value)
    }

    /// The platform never moves a published rule to another workspace.
    pub(super) fn moved_rule(&self) -> Option<Finding> {
        let spec =
            self.new.as_ref().filter(|_| (self.kind, self.action) == (Kind::WorkRule, Action::Update))?.source.spec();
        self.fields.iter().find(|field| field.name == "workspaceId")?;
        let message = format!("the rule `{}` is published, so its `workspaceId` cannot change", self.key);
        let finding = spec.get("workspaceId").present().unwrap_or(spec).finding(Code::RuleWorkspaceImmutable, message);
        Some(Finding {
            path: "/spec/workspaceId".to_owned(),
            ..finding.hint("give the rule a new key, and retire the old one")
        })
    }
}

pub(super) fn find<'a>(package: &'a Package, kind: Kind, key: &str) -> Option<&'a Arc<Object>> {
    package.objects.iter().find(|object| object.kind == kind && object.key.as_str() == key)
}

fn by_key(package: &Package, kind: Kind) -> Vec<&Arc<Object>> {
    let mut objects: Vec<_> = package.objects.iter().filter(|object| object.kind == kind).collect();
    objects.sort_by_key(|object| object.key.as_str());
    objects.dedup_by_key(|object| object.key.value.clone());
    objects
}

pub fn changes(new: &Package, old: Option<&Package>, renames: &Renames) -> Vec<Change> {
    let change = |object: &Arc<Object>| {
        let (kind, key) = (object.kind, object.key.value.clone());
        let former = renames.source(kind, &key);
        let published = old.and_then(|old| Some((old, find(old, kind, former.unwrap_or(&key))?)));
        let before = published.map(|(old, object)| form(old, object, None));
        let fields = fields(before.as_ref(), &form(new, object, before.as_ref()));
        let action = match (published, former) {
            (None, _) => Action::Create,
            (_, Some(_)) => Action::Rename,
            _ if fields.is_empty() => Action::Unchanged,
            _ => Action::Update,
        };
        Change {
            kind,
            key,
            action,
            fields,
            old: published.map(|(_, object)| object.clone()),
            new: Some(object.clone()),
        }
    };
    let views = old.into_iter().flat_map(|old| by_key(old, Kind::View));
    let retired = views.filter(|view| is_gone(new, view)).map(|view| Change {
        kind: Kind::View,
        key: view.key.value.clone(),
        action: Action::Retire,
        fields: Vec::new(),
        old: Some(view.clone()),
        new: None,
    });
    PLANNED.into_iter().flat_map(|kind| by_key(new, kind)).map(change).chain(retired).collect()
}

fn is_gone(new: &Package, object: &Object) -> bool {
    find(new, object.kind, &object.key).is_none() && new.knows_all(object.kind)
}

fn fields(before: Option<&Members>, after: &Members) -> Vec<Field> {
    let names: BTreeSet<_> = before.into_iter().chain([after]).flat_map(Members::keys).collect();
    let side = |form: Option<&Members>, name| form.and_then(|form| form.get(name)).cloned().unwrap_or_default();
    let all = names.into_iter().map(|name| Field {
        name: name.clone(),
        before: side(before, name),
        after: side(Some(after), name),
    });
    all.filter(|field| before.is_none() || !json::equal(&field.before, &field.after)).collect()
}

/// By the name of the kind, then by key.
fn listed<'a>(objects: impl Iterator<Item = &'a Arc<Object>>) -> Vec<(Kind, Name)> {
    let mut all: Vec<_> = objects.map(|object| (object.kind, object.key.value.clone())).collect();
    all.sort_by_key(|(kind, key)| (kind.name(), key.clone()));
    all.dedup();
    all
}

/// The objects that are applied without a plan. A component counts as part of its views.
pub fn outside(new: &Package) -> Vec<(Kind, Name)> {
    listed(new.objects.iter().filter(|object| !PLANNED.contains(&object.kind) && object.kind != Kind::Component))
}

/// The objects that left the package, and stay on the server. `retire` is that of the installation, if any.
pub fn dropped(new: &Package, old: &Package, changes: &[Change], retire: Option<Node>) -> Vec<(Kind, Name)> {
    let planned = |object| changes.iter().filter_map(|change| change.old.as_ref()).any(|old| Arc::ptr_eq(old, object));
    let retired = |object: &Object| {
        retire.is_some_and(|retire| retire.get(object.kind.name()).items().any(|key| key.text() == object.key.as_str()))
    };
    let gone = old.objects.iter().filter(|object| object.kind != Kind::Component && is_gone(new, object));
    listed(gone.filter(|object| !planned(object) && !retired(object)))
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SettingsChange {
    pub added: Vec<Setting>,
    pub removed: Vec<Setting>,
    pub uischema_changed: bool,
}

#[derive(Debug, Serialize)]
pub struct Setting {
    /// A JSON pointer into the values.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
}

/// `None` if neither side declares any settings.
pub fn settings(new: &Package, old: Option<&Package>) -> Option<SettingsChange> {
    let declared = |package: &Package| package.manifest_source.spec().get("settings").to_json();
    let (before, after) = (old.map(declared).unwrap_or_default(), declared(new));
    let uischema_changed = !json::equal(&before["uischema"], &after["uischema"]);
    let mut change = SettingsChange { uischema_changed, ..Default::default() };
    change.compare("", &before["schema"], &after["schema"]);
    (!before.is_null() || !after.is_null()).then_some(change)
}

impl SettingsChange {
    fn compare(&mut self, parent: &str, before: &Json, after: &Json) {
        let (before, after) = (&before["properties"], &after["properties"]);
        let names: BTreeSet<_> =
            [before, after].into_iter().filter_map(Json::as_object).flat_map(Members::keys).collect();
        for name in names {
            let mut path = parent.to_owned();
            json::push_token(&mut path, name);
            match (before.get(name), after.get(name)) {
                (Some(before), Some(after)) if before["type"] == "object" && after["type"] == "object" => {
                    self.compare(&path, before, after);
                }
                (None, Some(added)) => self.added.push(Setting { path, default: added.get("default").cloned() }),
                (Some(_), None) => self.removed.push(Setting { path, default: None }),
                _ => {}
            }
        }
    }
}
