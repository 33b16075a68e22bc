//! A package as a server receives it, and what every answer about one has.

use std::collections::BTreeSet;
use std::path::MAIN_SEPARATOR;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Client, Fault};
use crate::json::Json;
use crate::model::Kind;
use crate::package::variables::{Values, references};
use crate::package::{Environment, Package};
use crate::source::{Disk, Snapshot};

pub struct Upload {
    /// The request's body, so far.
    body: Json,
    /// The declared variables that are left as written, for want of a value.
    pub unset: BTreeSet<String>,
}

pub struct Answer<T> {
    /// As it came, with the keys that we do not know.
    pub document: Json,
    pub content: T,
}

impl Upload {
    /// `workspace` is the one whose roles, calendars and instances the server may read.
    pub fn of(package: &Package, environment: &Environment, workspace: Option<&str>) -> Result<Self, Fault> {
        let is_knowledge = |path: &str| package.own(Kind::KnowledgePack).any(|pack| pack.source.path == path);
        let is_sent =
            |path: &String| [".yaml", ".yml", ".json"].iter().any(|end| path.ends_with(end)) && !is_knowledge(path);
        let listed = Disk.list(&package.folder, usize::MAX);
        let inner = listed.iter().filter_map(|path| path.strip_prefix(&package.folder).ok());
        let paths: BTreeSet<_> =
            inner.map(|path| path.to_string_lossy().replace(MAIN_SEPARATOR, "/")).filter(is_sent).collect();
        let (values, mut files, mut unset) = (Values::new(&package.manifest, environment), Vec::new(), BTreeSet::new());
        for path in paths {
            let unsent = |why: String| Fault::Unusable(format!("`{path}` of `{}` cannot be sent: {why}", package.key));
            let full = package.folder.join(&path);
            if Disk.leads_out(&full, &package.folder) {
                return Err(unsent("it is a link that leads out of the package".to_owned()));
            }
            let file = Disk.read(&full).map_err(|error| unsent(error.to_string()))?;
            let (mut content, mut copied) = (String::new(), 0);
            for (range, name) in references(file.text()) {
                if let Some(value) = values.get(name) {
                    content.extend([&file.text()[copied..range.start], value]);
                    copied = range.end;
                } else if package.manifest.variables.iter().any(|(declared, _)| declared.as_str() == name) {
                    unset.insert(name.to_owned());
                }
            }
            files.push(json!({"path": path, "content": content + &file.text()[copied..]}));
        }
        Ok(Self { body: json!({"package": {"files": files}}), unset }.with("workspaceId", workspace))
    }

    /// A server refuses keys that it does not know, so only those that say something are sent.
    pub(super) fn with(mut self, key: &str, value: Option<impl Into<Json>>) -> Self {
        if let Some(value) = value {
            self.body[key] = value.into();
        }
        self
    }

    pub(super) fn send<T: DeserializeOwned>(&self, client: &Client, route: &str) -> Result<Answer<T>, Fault> {
        let document = client.post(route, &self.body)?;
        let content = T::deserialize(&document).map_err(|why| Fault::malformed("the package", why))?;
        Ok(Answer { document, content })
    }
}
