//! The expectations that both subjects share: the tasks that were created and the skills that were called.

use serde_json::json;

use super::Player;
use crate::json::{self, Json};
use crate::model::scenario::ExpectedItems;
use crate::model::task_type::Relation;
use crate::suggest::count;
use crate::work::{Task, World};
use crate::yaml::NodeId;

impl Player<'_> {
    /// From now on `expect` sees only what is new.
    pub(super) fn reset_window(&mut self) {
        self.window = (self.world.tasks.len(), self.world.calls.len());
    }

    pub(super) fn expect_effects(&mut self, work: &ExpectedItems, calls: &ExpectedItems) {
        let (world, (first_task, first_call)) = (&self.world, self.window);
        let created = world.tasks[first_task..].iter().map(|task| shown_task(world, task)).collect();
        let called =
            world.calls[first_call..].iter().map(|call| json!({"skill": call.skill, "inputs": call.inputs})).collect();
        self.compare(work, created, "new task");
        self.compare(calls, called, "call");
    }

    /// The counts must agree, and each expected item in turn takes the first unused one that contains it.
    fn compare(&mut self, expected: &ExpectedItems, mut actual: Vec<Json>, noun: &str) {
        let Some(expected) = expected else { return };
        let (all_expected, all_actual) =
            (expected.iter().map(|item| (*item.value).clone()).collect(), actual.clone().into());
        if expected.len() != actual.len() {
            let message = format!("expected {}, but found {}", count(expected.len(), noun), actual.len());
            return self.fail(expected.node, message, all_expected, all_actual);
        }
        for item in expected.iter() {
            match actual.iter().position(|other| json::is_part_of(item, other)) {
                Some(index) => _ = actual.remove(index),
                None => {
                    let (node, message) = match &actual[..] {
                        [only] => self.difference(item.node, only, noun),
                        _ => (item.node, format!("no {noun} is like this")),
                    };
                    self.fail(node, message, all_expected, all_actual);
                    // A diff would bury the one difference under all that the expectation leaves out.
                    self.verdict
                        .failures
                        .last_mut()
                        .filter(|_| actual.len() == 1)
                        .into_iter()
                        .for_each(|failure| failure.contrast = None);
                    return;
                }
            }
        }
    }

    /// The first member of an expected item that the only candidate contradicts.
    fn difference(&self, item: NodeId, candidate: &Json, noun: &str) -> (NodeId, String) {
        let (mut node, mut actual) = (self.scenario.source.document.node(item), Some(candidate));
        while let Some(members) = actual.and_then(Json::as_object)
            && let Some((key, value)) = node.entries().find(|(key, value)| {
                members.get(key.text()).is_none_or(|member| !json::is_part_of(&value.to_json(), member))
            })
        {
            (node, actual) = (value, members.get(key.text()));
        }
        let found = actual.map_or_else(|| "absent".to_owned(), Json::to_string);
        (node.id, format!("in the {noun}, `{}` is {found}", node.key().text()))
    }

    /// What the platform refused on its own account, which may be why an expectation is not met.
    pub(super) fn explain_failures(&mut self, from: usize) {
        let causes =
            self.world.log.iter().filter(|entry| entry.is_setback).map(|entry| format!("earlier: {}", entry.text));
        if let Some(failure) = self.verdict.failures.get_mut(from) {
            failure.notes.extend(causes);
        }
    }
}

fn shown_task(world: &World, task: &Task) -> Json {
    let relations = Relation::ALL.iter().filter_map(|&relation| {
        let mut others: Vec<_> = task.related(relation).map(|other| json!(world[other].public_id)).collect();
        Some((json::camel_case(relation.name()), if others.len() > 1 { others.into() } else { others.pop()? }))
    });
    json!({
        "type": task.type_key, "title": task.title,
        "assignee": task.assignee.as_ref().map(|assignee| world.assignee_name(assignee)),
        "customFields": task.fields, "relation": relations.collect::<Json>(),
    })
}
