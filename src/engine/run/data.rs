//! Writes to the data, and the report of what they changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::evaluate::Computed;
use super::*;
use crate::expr;
use crate::json::{self, Object};
use crate::model::common::CelMap;

/// The platform reports no more changed fields than this, and moves timers only for those that it reports.
const REPORTED_FIELDS: usize = 200;

/// What this input has changed and not yet reported. A value that was changed and then restored is still listed.
#[derive(Default)]
pub(super) struct Changes {
    paths: BTreeSet<String>,
    last_writer: Option<Name>,
}

impl Changes {
    pub fn fields(&self) -> Paths {
        self.paths.iter().take(REPORTED_FIELDS).cloned().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl Run<'_> {
    /// Computes every value from the old data, writes all or none, and gives the paths that changed.
    pub(super) fn write(&mut self, map: &CelMap, thread: Option<ThreadId>, element: &Name) -> Computed<Paths> {
        let Some((_, first)) = map.iter().next() else { return Ok(Paths::default()) };
        let values = map.iter().map(|(_, cel)| self.value(cel, thread)).collect::<Computed<Vec<_>>>()?;
        let data = as_object(Arc::make_mut(&mut self.state.data));
        let roots: BTreeSet<_> = map.keys().map(|path| path.split_once('.').map_or(path, |(root, _)| root)).collect();
        let start = self.overwritten.len();
        self.overwritten.extend(roots.into_iter().map(|root| (root.to_owned(), data.get(root).cloned())));
        for (path, value) in map.keys().zip(values) {
            put(data, path, value);
        }
        let old = &self.overwritten[start..];
        self.work.update(|spent| spent + old.iter().flat_map(|(_, old)| old).map(json::weight).sum::<usize>());
        self.state.data_survey.revise(data, self.program.expr(first).env().variable(expr::DATA).1, old);
        let mut fields = Vec::new();
        for (root, old) in old {
            differences(root, old.as_ref().unwrap_or(&Json::Null), &data[root], &mut fields);
        }
        fields.sort();
        let fields = Paths::from(fields);
        if !fields.is_empty() {
            self.decide(element, Decided::DataSet { fields: fields.clone() });
            self.changes.paths.extend(fields.iter().cloned());
            self.changes.last_writer = Some(element.clone());
        }
        Ok(fields)
    }

    /// The data as this input found it.
    pub(super) fn into_old_data(mut self) -> Arc<Json> {
        for (root, old) in self.overwritten.into_iter().rev() {
            let data = as_object(Arc::make_mut(&mut self.state.data));
            match old {
                Some(old) => data.insert(root, old),
                None => data.shift_remove(&root),
            };
        }
        self.state.data
    }

    pub(super) fn flush(&mut self) {
        let changes = std::mem::take(&mut self.changes);
        if let Some(element) = changes.last_writer.clone() {
            let memory = self.project_for_event();
            self.emit(Emitted::DataChanged { changed_fields: changes.fields(), element, memory });
        }
    }
}

/// Stores `value` at a dotted path. A parent that is missing or not an object becomes one.
pub(super) fn put(object: &mut Object, path: &str, value: Json) {
    match path.split_once('.') {
        Some((parent, rest)) => put(as_object(object.entry(parent).or_insert(Json::Null)), rest, value),
        None => drop(object.insert(path.to_owned(), value)),
    }
}

fn as_object(value: &mut Json) -> &mut Object {
    match value {
        Json::Object(members) => members,
        other => {
            *other = Object::new().into();
            as_object(other)
        }
    }
}

/// Two objects differ key by key, a missing key being null. Any other pair differs as a whole.
fn differences(path: &str, old: &Json, new: &Json, found: &mut Vec<String>) {
    match (old, new) {
        (Json::Object(before), Json::Object(after)) => {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                differences(&format!("{path}.{key}"), &old[key], &new[key], found);
            }
        }
        _ if same(old, new) => {}
        _ => found.push(path.to_owned()),
    }
}

/// The platform compares with Python's `==`, under which `true` is 1 and `false` is 0.
fn same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Bool(flag), Json::Number(number)) | (Json::Number(number), Json::Bool(flag)) => {
            number.as_f64() == Some(f64::from(*flag))
        }
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => json::equal(a, b),
    }
}
