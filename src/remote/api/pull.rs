//! A server's instances as the lines of an export.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, btree_map};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::client::escaped;
use super::{Client, Fault, journal};
use crate::instances::{Entry, Format, Line, calendar_name};
use crate::json::Json;
use crate::package::settings;

/// How many requests are under way at once.
pub(super) const WORKERS: usize = 4;
/// How many lines are in memory at once.
const BATCH: usize = 64;
/// How often an instance that moves on while its journal is read is begun again.
const READINGS: usize = 10;

/// Which instances are exported.
pub struct Filter<'a> {
    /// With none, those of all processes.
    pub processes: &'a [String],
    pub workspace: Option<&'a str>,
    pub open_only: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    id: String,
    #[serde(default)]
    updated_at: Json,
}

pub struct Puller<'a> {
    client: &'a Client,
    /// Definitions and calendars by their route. A version never changes.
    versions: Mutex<HashMap<String, Arc<Json>>>,
    /// By package; `None` where the server withholds them.
    settings: Mutex<HashMap<String, Option<Arc<Settings>>>>,
    warnings: Mutex<BTreeSet<String>>,
}

struct Settings {
    /// The current one: a server keeps no earlier schemas.
    schema: Json,
    saved: BTreeMap<i64, Json>,
}

impl<'a> Puller<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, versions: Mutex::default(), settings: Mutex::default(), warnings: Mutex::default() }
    }

    /// `found` is called for each instance.
    pub fn list(&self, filter: &Filter, found: impl Fn()) -> Result<Vec<Listed>, Fault> {
        let parameter = |name: &str, value: &str| format!("&{name}={}", escaped(value));
        let workspace = filter.workspace.map(|id| parameter("workspaceId", id)).unwrap_or_default();
        let mut processes: Vec<_> = filter.processes.iter().map(|key| parameter("definitionKey", key)).collect();
        processes.resize(processes.len().max(1), String::new());
        // The third pass finds one that was suspended after the first, and so was not in the second.
        let statuses: &[_] =
            if filter.open_only { &["&status=suspended", "&status=running", "&status=suspended"] } else { &[""] };
        let (mut ids, mut all) = (HashSet::new(), Vec::new());
        for process in processes {
            for status in statuses {
                self.client.list(
                    &format!("/process-instances?limit=200{process}{status}{workspace}"),
                    |it: Listed| {
                        if ids.insert(it.id.clone()) {
                            all.push(it);
                            found();
                        }
                    },
                )?;
            }
        }
        Ok(all)
    }

    /// Gives the line of each instance to `take`, in the order listed. `read` is called as each is ready.
    pub fn pull<E: From<Fault>>(
        &self,
        listed: &[Listed],
        read: impl Fn() + Sync,
        mut take: impl FnMut(Line) -> Result<(), E>,
    ) -> Result<(), E> {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(WORKERS).build();
        let workers = workers.map_err(|error| Fault::Unusable(error.to_string()))?;
        for batch in listed.chunks(BATCH) {
            let lines: Result<Vec<_>, _> =
                workers.install(|| batch.par_iter().map(|it| self.line(it).inspect(|_| read())).collect());
            lines?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// What the lines so far lack.
    pub fn warnings(self) -> BTreeSet<String> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn line(&self, listed: &Listed) -> Result<Line, Fault> {
        let (mut instance, journal) = self.read(listed)?;
        let malformed = |why: &dyn std::fmt::Display| Fault::malformed(&format!("the instance `{}`", listed.id), why);
        let (key, version) = (instance["definitionKey"].as_str().zip(instance["definitionVersion"].as_i64()))
            .ok_or_else(|| malformed(&"it names no version of a process"))?;
        let definition = self.version("process-definitions", key, version)?;
        instance["format"] = json!(Format::V1);
        instance["engineRevision"] = definition["engineRevision"].clone();
        instance["spec"] = definition["spec"].clone();
        instance["journal"] = json!([]);
        let mut line: Line = serde_json::from_value(instance).map_err(|why| malformed(&why))?;
        let package = definition["package"]["key"].as_str().or(definition["package"].as_str());
        for entry in &journal {
            for (key, &version) in &entry.calendars {
                if let btree_map::Entry::Vacant(place) = line.calendars.entry(calendar_name(key, version)) {
                    place.insert(self.version("calendars", key, version)?["spec"].clone());
                }
            }
            if let Some((name, version)) = entry.settings_name().zip(entry.settings_version)
                && !line.settings.contains_key(&name)
            {
                match package.map(|package| self.effective_settings(package, version)).transpose()?.flatten() {
                    Some(values) => _ = line.settings.insert(name, values),
                    None => self.warn(format!(
                        "some instances of `{}` lack version {version} of their settings, and cannot be replayed",
                        line.definition_key
                    )),
                }
            }
        }
        Ok(Line { journal, ..line })
    }

    /// An instance and its journal, as of one moment.
    fn read(&self, listed: &Listed) -> Result<(Json, Vec<Entry>), Fault> {
        let (route, mut updated_at) =
            (format!("/process-instances/{}", escaped(&listed.id)), listed.updated_at.clone());
        for _ in 0..READINGS {
            let mut entries = Vec::new();
            self.client.list(&format!("{route}/journal?limit=200"), |entry| entries.push(entry))?;
            let instance = self.client.get(&route)?;
            if instance["updatedAt"] == updated_at {
                let journal = journal::fold(entries);
                let journal =
                    journal.map_err(|why| Fault::malformed(&format!("the journal of `{}`", listed.id), why))?;
                return Ok((instance, journal));
            }
            updated_at = instance["updatedAt"].clone();
        }
        Err(Fault::Unusable(format!(
            "the instance `{}` changed each of the {READINGS} times that it was read",
            listed.id
        )))
    }

    fn version(&self, list: &str, key: &str, version: i64) -> Result<Arc<Json>, Fault> {
        let route = format!("/{list}/{}@{version}", escaped(key));
        once(&self.versions, &route, || match self.client.get(&route)? {
            answer if answer["spec"].is_object() => Ok(Arc::new(answer)),
            _ => Err(Fault::malformed(&format!("`{route}`"), "it has no `spec`")),
        })
    }

    fn effective_settings(&self, package: &str, version: i64) -> Result<Option<Json>, Fault> {
        let known = once(&self.settings, package, || match self.read_settings(package) {
            // The instances of all other packages are of use without them.
            Err(fault @ Fault::Refused { status, .. }) if matches!(status.as_u16(), 403 | 404) => {
                self.warn(fault.to_string());
                Ok(None)
            }
            read => read.map(|settings| Some(Arc::new(settings))),
        })?;
        Ok(known.and_then(|known| Some(settings::over_defaults(&known.schema, known.saved.get(&version)?))))
    }

    fn read_settings(&self, package: &str) -> Result<Settings, Fault> {
        #[derive(Deserialize)]
        struct Saved {
            version: i64,
            values: Json,
        }
        let route = format!("/packages/{}/settings", escaped(package));
        let (schema, mut saved) = (self.client.get(&route)?["schema"].clone(), BTreeMap::from([(0, json!({}))]));
        self.client
            .list(&format!("{route}/versions?limit=100"), |it: Saved| _ = saved.insert(it.version, it.values))?;
        Ok(Settings { schema, saved })
    }

    fn warn(&self, warning: String) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning);
    }
}

/// The lock is held during the request, so that workers who need the same answer wait for it.
fn once<T: Clone>(
    known: &Mutex<HashMap<String, T>>,
    key: &str,
    ask: impl FnOnce() -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    if !known.contains_key(key) {
        known.insert(key.to_owned(), ask()?);
    }
    Ok(known[key].clone())
}
