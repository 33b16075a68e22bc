//! What `edit`, `init` and `add` did or refused, as text and as JSON.

use std::path::PathBuf;

use serde_json::json;

use super::{Places, printable};
use crate::edit::{Refusal, Renamed};
use crate::json::Json;
use crate::model::Kind;
use crate::source::Rewrite;
use crate::suggest::count;

/// The result of one operation of `edit`.
pub struct Done {
    lines: Vec<String>,
    /// The keys of the JSON document that are the operation's own.
    result: Json,
    /// What the author should look at.
    notes: Vec<String>,
}

impl Done {
    pub fn new(summary: String, result: Json) -> Self {
        Self { lines: vec![summary], result, notes: Vec::new() }
    }

    pub fn of_element(old: &str, new: &str, renamed: &Renamed, is_dry: bool, places: &Places) -> Self {
        let mut result = json!({"renamed": {old: new}, "references": renamed.references});
        for (_, (from, to), _) in &renamed.versions {
            (result["version"], result["migration"]) = (json!(to), json!(format!("{from}→{to}")));
        }
        result["tests"] = names(&renamed.tests, places);
        if !is_dry {
            result["layout"] = renamed.layout.into();
        }
        let summary = format!("renamed `{old}` to `{new}` in {} of the process", count(renamed.references, "place"));
        Self::new(summary, result).with_effects(renamed, places)
    }

    pub fn of_object(kind: Kind, old: &str, new: &str, renamed: &Renamed, places: &Places) -> Self {
        let (kind, (entries, from)) = (kind.name(), renamed.renames.clone().unwrap_or_default());
        let versions: Json = renamed.versions.iter().map(|(process, (_, to), _)| (process, *to)).collect();
        let result = json!({
            "renamed": format!("{kind}/{old} → {kind}/{new}"), "file": places.name(&renamed.file), "renames": entries,
            "tests": names(&renamed.tests, places), "layout": renamed.layout, "versions": versions,
            // The Python SDK lists no files for an object.
            "files": [],
        });
        let summary = format!("renamed the {kind} `{old}` to `{new}` in {}", count(renamed.references, "place"));
        let mut done = Self::new(summary, result).with_effects(renamed, places);
        if from != old {
            done.notes.push(format!(
                "`renames` now leads from `{from}` to `{new}`; if `{old}` is published, write that in `from`"
            ));
        }
        let doubts = renamed.doubts.iter().map(|span| places.of(span));
        done.notes.extend(doubts.map(|place| format!("{place} still has `{old}`: see whether it means the {kind}")));
        let dependants = renamed.dependants.iter().map(|folder| places.name(folder));
        done.notes
            .extend(dependants.map(|name| format!("{name} requires this package and has `{old}`; it was not changed")));
        done
    }

    fn with_effects(mut self, renamed: &Renamed, places: &Places) -> Self {
        let broken = renamed.broken.iter().map(|file| places.name(file));
        self.notes
            .extend(broken.map(|file| format!("{file} no longer passes: something computes or compares the old name")));
        for (process, (from, to), is_new) in &renamed.versions {
            match is_new {
                true => {
                    self.lines.push(format!("`{process}` is now version {to}, and open instances of {from} migrate"))
                }
                false => self.notes.push(format!(
                    "`{process}` stays at version {to}, to which a migration leads; `--published` starts the next one"
                )),
            }
        }
        self
    }
}

fn names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, places: &Places) -> Json {
    paths.into_iter().map(|path| places.name(path)).collect()
}

pub fn success(done: Done, rewrites: &[Rewrite], places: &Places) -> Json {
    let paths = rewrites.iter().map(|rewrite| &rewrite.path);
    let mut document = json!({"ok": true});
    done.result.as_object().into_iter().flatten().for_each(|(key, value)| document[key] = value.clone());
    match document.get("files") {
        Some(_) => document["changed"] = names(paths, places),
        None => document["files"] = names(paths.filter(|path| path.extension().is_none_or(|it| it != "json")), places),
    }
    if !done.notes.is_empty() {
        document["notes"] = done.notes.into();
    }
    document
}

pub fn failure(Refusal { reason, message, file, path, hint }: &Refusal, places: &Places) -> Json {
    let mut error = json!({"code": reason, "message": message});
    let file = file.as_ref().map(|file| places.name(file));
    for (key, text) in [("file", &file), ("path", path), ("hint", hint)] {
        text.iter().for_each(|text| error[key] = json!(text));
    }
    json!({"ok": false, "error": error})
}

pub fn text(done: &Done, rewrites: &[Rewrite], places: &Places) -> String {
    let lines: String = done.lines.iter().map(|line| printable(line) + "\n").collect();
    let notes: String = done.notes.iter().map(|note| format!("note: {}\n", printable(note))).collect();
    lines + &files(rewrites, places) + &notes
}

/// A line for each file.
pub fn files(rewrites: &[Rewrite], places: &Places) -> String {
    let line = |rewrite: &Rewrite| match (&rewrite.original, places.name(&rewrite.path)) {
        (None, name) => format!("created {name}"),
        (Some(original), name) if rewrite.moves() => format!("moved {} to {name}", places.name(original.path())),
        (Some(_), name) => format!("changed {name}"),
    };
    rewrites.iter().map(|rewrite| printable(&line(rewrite)) + "\n").collect()
}

pub fn refusal(Refusal { reason, message, file, path, hint }: &Refusal, places: &Places) -> String {
    let name = file.as_ref().map(|file| places.name(file)).filter(|name| !name.is_empty());
    let file = name.map(|name| name + ": ").unwrap_or_default();
    let path = path.as_ref().map(|path| format!(" [{path}]")).unwrap_or_default();
    let hint = hint.as_ref().map(|hint| format!("  hint: {}\n", printable(hint))).unwrap_or_default();
    let code = crate::json::text(json!(reason));
    format!("error: {}\n{hint}", printable(&format!("{file}{code}: {message}{path}")))
}
