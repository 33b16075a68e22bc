//! The processes and calendars that an export carries. Every line repeats them, and each is compiled once.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::RawLine;
use super::export::calendar_name;
use crate::calendar::{Calendar, Calendars};
use crate::check::{self, Checked};
use crate::model::{Kind, Spec};
use crate::package::Object;
use crate::program::{Outline, Program};
use crate::shape::Name;
use crate::yaml::Node;

/// One version of a process, as a line gives it.
pub struct Version {
    /// The ids of its elements; `None` if the spec has no sound shape.
    pub elements: Option<Vec<Name>>,
    /// `None` if it does not pass the check against the catalog.
    pub program: Option<Arc<Program>>,
}

pub struct Published<'a> {
    /// What the processes are compiled against.
    catalog: &'a Checked,
    versions: Cache<Arc<Version>>,
    calendars: Cache<Option<Arc<Calendar>>>,
}

impl<'a> Published<'a> {
    pub fn new(catalog: &'a Checked) -> Self {
        Self { catalog, versions: Cache::default(), calendars: Cache::default() }
    }

    pub fn version(&self, line: &RawLine) -> Arc<Version> {
        self.versions.get(&line.definition_key, line.spec.get(), || {
            let object = Object::published(Kind::Process, &line.definition_key, line.spec.get());
            let elements = object.as_ref().and_then(|object| match &object.spec {
                Spec::Process(spec) => Some(Outline::of(spec).elements.into_iter().map(|it| it.id.value).collect()),
                _ => None,
            });
            Arc::new(Version { elements, program: object.and_then(|object| self.program(&object)) })
        })
    }

    /// A spec that the package still has gives the package's own program, which spares a replay its second run.
    fn program(&self, object: &Object) -> Option<Arc<Program>> {
        // As texts, because the order of keys is behaviour.
        let text = |spec: Node| spec.to_json().to_string();
        let own = self.catalog.programs.get(&object.identity).map(|compiled| &compiled.program);
        let same = own.filter(|program| text(program.document.node(program.spec.node)) == text(object.source.spec()));
        same.cloned().or_else(|| self.catalog.compile(object))
    }

    /// The calendars that a record names. One that the line lacks is left out, so that using it diverges.
    pub fn calendars<'n>(&self, line: &RawLine, named: impl IntoIterator<Item = (&'n String, &'n i64)>) -> Calendars {
        let calendar = |(key, version): (&String, &i64)| {
            let spec = line.calendars.get(&calendar_name(key, *version))?.get();
            let build = || check::build_calendar(&Object::published(Kind::Calendar, key, spec)?).0;
            Some((key.clone(), self.calendars.get(key, spec, build)?))
        };
        named.into_iter().filter_map(calendar).collect()
    }
}

/// By the key of an object, then by the text of its spec.
struct Cache<T>(RwLock<HashMap<String, foldhash::HashMap<String, T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> Cache<T> {
    fn get(&self, key: &str, spec: &str, build: impl FnOnce() -> T) -> T {
        let known =
            self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).and_then(|all| all.get(spec).cloned());
        known.unwrap_or_else(|| {
            let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
            all.entry(key.to_owned()).or_default().entry(spec.to_owned()).or_insert_with(build).clone()
        })
    }
}
