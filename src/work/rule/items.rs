//! The items of a rule's action: their keys and relations, and which of them are refused on their own.

use super::Evaluation;
use super::template::as_text;
use crate::json::Json;
use crate::work::{Reason, Refusal, TaskId, World};

const MAX_KEY: usize = 200;
const MAX_DEPENDENCIES: usize = 50;

pub(super) struct Item {
    pub key: String,
    /// The rendered members of the action.
    pub action: Json,
    pub links: Result<Links, Refusal>,
}

#[derive(Default)]
pub(super) struct Links {
    pub spawned_by: Option<TaskId>,
    pub depends_on: Vec<Dependency>,
}

#[derive(Clone, Copy)]
pub(super) enum Dependency {
    /// An item of the same evaluation.
    Item(usize),
    /// Earlier work of a rule, open or closed.
    Task(TaskId),
}

impl Item {
    fn awaited_items(&self) -> impl Iterator<Item = usize> {
        let dependencies = self.links.iter().flat_map(|links| &links.depends_on);
        dependencies.filter_map(|dependency| if let Dependency::Item(index) = dependency { Some(*index) } else { None })
    }
}

/// The items that one depends on, directly or not.
fn awaited(items: &[Item], index: usize) -> Vec<usize> {
    let (mut reached, mut pending) = (Vec::new(), vec![index]);
    while let Some(next) = pending.pop() {
        for other in items[next].awaited_items() {
            if !reached.contains(&other) {
                reached.push(other);
                pending.push(other);
            }
        }
    }
    reached
}

fn dedup_key(action: &Json) -> Result<String, Refusal> {
    let key = as_text(&action["dedupKeyTemplate"]).trim().to_owned();
    let is_invalid = !(1..=MAX_KEY).contains(&key.chars().count());
    Reason::InvalidDedupKey
        .when(is_invalid, || format!("the key `{key}` must have 1 to {MAX_KEY} characters"))
        .map(|()| key)
}

/// Each template gives a key or a list of keys. Empty and repeated ones are dropped.
fn dependency_keys(given: &Json) -> Result<Vec<&str>, Refusal> {
    fn spread(value: &Json) -> &[Json] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    let mut keys = Vec::new();
    for value in spread(given).iter().flat_map(spread).filter(|value| !value.is_null()) {
        let key =
            value.as_str().ok_or_else(|| Reason::InvalidRelations.because(format!("{value} is not a key")))?.trim();
        if !key.is_empty() && !keys.contains(&key) {
            keys.push(key);
        }
    }
    let too_many = keys.len() > MAX_DEPENDENCIES;
    Reason::InvalidRelations
        .when(too_many, || format!("it depends on more than {MAX_DEPENDENCIES} keys"))
        .map(|()| keys)
}

impl World {
    pub(super) fn items(&self, evaluation: &Evaluation, actions: Vec<Json>) -> Result<Vec<Item>, Refusal> {
        let keys = actions.iter().map(dedup_key).collect::<Result<Vec<_>, _>>()?;
        let item = |(action, key): (Json, &String)| Item {
            key: key.clone(),
            links: self.links(evaluation, &action, &keys),
            action,
        };
        let mut items: Vec<_> = actions.into_iter().zip(&keys).map(item).collect();
        let awaited: Vec<_> = (0..items.len()).map(|index| awaited(&items, index)).collect();
        for (index, item) in items.iter_mut().enumerate().filter(|(index, _)| awaited[*index].contains(index)) {
            item.links = Err(Reason::DependencyCycle.because(format!("`{}` waits for itself", keys[index])));
        }
        for index in 0..items.len() {
            if let Some(&refused) =
                awaited[index].iter().find(|&&other| items[index].links.is_ok() && items[other].links.is_err())
            {
                items[index].links =
                    Err(Reason::DependencyRefused.because(format!("it waits for `{}`", keys[refused])));
            }
        }
        Ok(items)
    }

    fn links(&self, evaluation: &Evaluation, action: &Json, keys: &[String]) -> Result<Links, Refusal> {
        let (allowed, chosen) = (&evaluation.rule.spec.action.task_types, as_text(&action["taskType"]));
        let is_foreign = !allowed.is_empty() && allowed.iter().all(|key| key.as_str() != chosen.trim());
        Reason::TaskTypeNotAllowed.when(is_foreign, || format!("`{chosen}` is not among `taskTypes`"))?;
        let (origin, dependencies) =
            (&action["fields"]["relations"]["spawnedBy"], &action["fields"]["relations"]["dependsOn"]);
        let is_malformed = matches!(origin, Json::Bool(_) | Json::Array(_) | Json::Object(_));
        Reason::InvalidRelations.when(is_malformed, || format!("`spawnedBy` is {origin}"))?;
        let dependencies = dependency_keys(dependencies)?;
        let mut links = Links::default();
        if let Some(reference) = Some(as_text(origin)).filter(|reference| !reference.trim().is_empty()) {
            let missing = || Reason::RelationTargetNotFound.because(format!("there is no task `{reference}`"));
            links.spawned_by = Some(self.find_task(reference.trim()).ok_or_else(missing)?);
        }
        for key in dependencies {
            let item = keys.iter().position(|other| other == key).map(Dependency::Item);
            let found = item.or(self.deduplicated.get(key).copied().map(Dependency::Task));
            links
                .depends_on
                .push(found.ok_or_else(|| Reason::DependencyNotFound.because(format!("no work has the key `{key}`")))?);
        }
        Ok(links)
    }
}
