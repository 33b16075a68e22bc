//! The difference between two values, as a row for each innermost member that changed.

use indexmap::{IndexMap, IndexSet};

use super::{Rows, Sign};
use crate::json::{self, Json};
use crate::report::brief;

impl Rows {
    /// `path` names the values, and may be empty. A null side is absent.
    pub(super) fn compare(&mut self, depth: usize, path: &str, before: &Json, after: &Json) {
        if json::equal(before, after) {
            return;
        }
        if let (Some(old), Some(new)) = (members(before, path), members(after, path))
            && before.is_array() == after.is_array()
        {
            let rows = self.0.len();
            for path in new.keys().chain(old.keys()).collect::<IndexSet<_>>() {
                let [before, after] = [&old, &new].map(|side| side.get(path).copied().unwrap_or(&Json::Null));
                self.compare(depth, path, before, after);
            }
            if self.0.len() > rows {
                return;
            }
        }
        if let (Json::Array(old), Json::Array(new)) = (before, after) {
            let only = |these: &[Json], those: &[Json]| -> Vec<_> {
                these.iter().filter(|item| !those.iter().any(|other| json::equal(item, other))).cloned().collect()
            };
            let (removed, added) = (only(old, new), only(new, old));
            if removed.len() + added.len() > 0 {
                removed.iter().for_each(|item| self.compare(depth, &format!("{path}[]"), item, &Json::Null));
                return added.iter().for_each(|item| self.compare(depth, &format!("{path}[]"), &Json::Null, item));
            }
        }
        match brief([before, after]) {
            [_, new] if before.is_null() => self.add(Sign::Added, depth, format!("{path}: {new}")),
            [old, _] if after.is_null() => self.add(Sign::Removed, depth, format!("{path}: {old}")),
            [old, new] => self.add(Sign::Changed, depth, format!("{path}: {old} -> {new}")),
        }
    }

    /// A field of a task type. Statuses, transitions and criteria are shown under those names.
    pub(super) fn compare_of_task_type(&mut self, depth: usize, field: &str, before: &Json, after: &Json) {
        match field {
            "acceptance" => self.compare(depth, "criterion", before, after),
            "lifecycleSchema" => {
                let [(old, old_statuses, old_moves), (new, new_statuses, new_moves)] = [before, after].map(lifecycle);
                self.compare(depth, "status", &old_statuses, &new_statuses);
                new_moves.difference(&old_moves).for_each(|it| self.add(Sign::Added, depth, it));
                old_moves.difference(&new_moves).for_each(|it| self.add(Sign::Removed, depth, it));
                self.compare(depth, "", &old, &new);
            }
            _ => self.compare(depth, field, before, after),
        }
    }
}

/// The rest of a lifecycle, its statuses, and its transitions in words.
fn lifecycle(schema: &Json) -> (Json, Json, IndexSet<String>) {
    let mut rest = schema.as_object().cloned().unwrap_or_default();
    let [statuses, transitions] = ["statuses", "transitions"].map(|name| rest.shift_remove(name).unwrap_or_default());
    let text = |value: &Json| json::text(value.clone());
    let moves = transitions.as_array().into_iter().flatten().flat_map(|transition| {
        let targets = transition["to"].as_array().into_iter().flatten();
        targets.map(move |to| format!("transition {} -> {}", text(&transition["from"]), text(to)))
    });
    (rest.into(), statuses, moves.collect())
}

/// The members of an object, or the items of a list in which each has a name of its own, by their paths.
fn members<'a>(value: &'a Json, path: &str) -> Option<IndexMap<String, &'a Json>> {
    match value {
        Json::Object(members) => {
            let dot = if path.is_empty() { "" } else { "." };
            Some(members.iter().map(|(name, member)| (format!("{path}{dot}{name}"), member)).collect())
        }
        Json::Array(items) => ["id", "key", "year"].into_iter().find_map(|label| {
            let named =
                items.iter().map(|item| Some((format!("{path}[{}]", json::text(item.get(label)?.clone())), item)));
            named.collect::<Option<IndexMap<_, _>>>().filter(|named| named.len() == items.len())
        }),
        _ => None,
    }
}
