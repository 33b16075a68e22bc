//! What a rename leaves for the instances that are running: a version, a migration's `map`, and `renames`.

use serde_json::json;

use super::Refusal;
use super::process::append;
use crate::model::Kind;
use crate::yaml::{Document, Fragment, Node};

/// What the files say of their past cannot tell whether it has been published, so the author does.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    /// A migration to the present version, and an entry of `renames`, are still being prepared.
    Open,
    /// They have been published, so the change starts a new version.
    Published,
    /// Versions and migrations are left as they are.
    Untouched,
}

/// The versions between which a migration leads.
pub type Leap = (i64, i64);

fn leading_to(spec: Node<'_>, version: i64) -> impl Iterator<Item = Node<'_>> {
    spec.get("migrations").items().filter(move |migration| migration.get("to").as_i64() == Some(version))
}

/// Sees to it that a migration leads to the process's version, by starting a new one unless one is open.
pub fn open_version(mut process: Document, history: History) -> Result<(Document, Leap), Refusal> {
    let spec = process.root().get("spec");
    let version = spec.get("version").as_i64().filter(|version| *version < i64::MAX);
    let version = version.ok_or_else(|| "the process's `version` is not a number that can be raised".to_owned())?;
    let open = leading_to(spec, version).filter_map(|migration| migration.get("from").as_i64()).max();
    if let Some(from) = open.filter(|_| history == History::Open) {
        return Ok((process, (from, version)));
    }
    if !leading_to(spec, version + 1).any(|migration| migration.get("from").as_i64() == Some(version)) {
        process = append(spec, "migrations", json!({"from": version, "to": version + 1, "policy": "migrate"}))?;
    }
    Ok((process.root().put(&["spec", "version"], &Fragment::of((version + 1).into()))?, (version, version + 1)))
}

/// Makes each migration to `version` map to `new` what was called `old`. Entries that led to `old` lead there already.
pub fn map_element(mut process: Document, version: i64, old: &str, new: &str) -> Result<Document, Refusal> {
    let lacks = |migration: &Node| {
        !migration.get("map").has(old) && !migration.get("map").children().any(|to| to.text() == new)
    };
    let pointers: Vec<_> = leading_to(process.root().get("spec"), version).filter(lacks).map(Node::pointer).collect();
    for pointer in pointers {
        let migration = process.root().at(&pointer);
        process = match migration.get("map").is_map() {
            true => migration.put(&["map", old], &Fragment::of(new.into()))?,
            false => migration.put(&["map"], &Fragment::of(json!({old: new})))?,
        };
    }
    Ok(process)
}

/// Records a new key in the manifest, and gives the key that it is said to replace.
///
/// Renames do not chain, and no two may lead to one key, so an entry that led to the old key is reused.
pub fn record_rename(
    manifest: Document,
    kind: Kind,
    old: &str,
    new: &str,
    history: History,
) -> Result<(Document, String), Refusal> {
    let spec = manifest.root().get("spec");
    let earlier =
        spec.get("renames").items().find(|it| it.get("kind").text() == kind.name() && it.get("to").text() == old);
    let Some(earlier) = earlier else {
        return Ok((append(spec, "renames", json!({"kind": kind.name(), "from": old, "to": new}))?, old.to_owned()));
    };
    let first = earlier.get("from").text();
    let from = if history == History::Published || first == new { old } else { first };
    let redirected = earlier.put(&["to"], &Fragment::of(new.into()))?;
    Ok((redirected.root().at(&earlier.pointer()).put(&["from"], &Fragment::of(from.into()))?, from.to_owned()))
}
