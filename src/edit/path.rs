//! `set`: any value of any file, named by a path such as `spec.stages[review].exit`.

use std::path::Path;

use super::{Draft, Reason, Refusal};
use crate::json::Json;
use crate::yaml::{Fragment, Node, Typed};

/// Gives the value that was there, or null.
pub fn set(draft: &mut Draft, file: &Path, path: &str, value: &Fragment) -> Result<Json, Refusal> {
    let document = draft.open(file)?;
    let invalid = |why: String| Reason::PathInvalid.because(format!("`{path}` leads nowhere: {why}"));
    let parts = parts(path).ok_or_else(|| {
        Reason::PathInvalid
            .because(format!("`{path}` is not a path"))
            .hint("write it like `spec.stages[review].steps[0].when`")
    })?;
    // From `holder` on, the path is one of keys, which need not exist.
    let (mut holder, mut node, mut keys) = (document.root(), document.root(), Vec::new());
    if !node.is_map() && !node.is_list() {
        return Err(invalid("the file holds no mapping".to_owned()));
    }
    for Part { name, is_item } in parts {
        if node.is_list() {
            let ids = node.items().filter_map(|item| item.get("id").as_str());
            let missing = || invalid(format!("`{}` has no item `{name}`", node.pointer())).among(name, ids);
            node = item(node, name).ok_or_else(missing)?;
            (holder, keys) = (node, Vec::new());
        } else if let Some(target) =
            node.get("$ref").as_str().filter(|_| name != "$ref" && node.pointer() == "/spec/data")
        {
            return Err(invalid(format!("the schema is in `{target}`")).hint("name that file with `--file`"));
        } else if is_item && !node.is_map() {
            return Err(invalid(format!("there is no list before `[{name}]`")));
        } else if is_item && !node.has(name) {
            return Err(invalid(format!("`{}` is not a list", node.pointer())));
        } else if node.typed().is_some_and(|typed| typed != Typed::Null) {
            return Err(invalid(format!("`{}` is not a mapping", node.pointer())));
        } else {
            node = node.get(name);
            keys.push(name);
        }
    }
    draft.save(&holder.put(&keys, value)?)?;
    Ok(node.to_json())
}

fn item<'a>(list: Node<'a>, name: &str) -> Option<Node<'a>> {
    match name.parse() {
        Ok(index) => list.items().nth(index),
        Err(_) => list.items().find(|item| item.get("id").text() == name),
    }
}

struct Part<'a> {
    name: &'a str,
    /// It is in brackets, without quotes.
    is_item: bool,
}

/// A key that has a dot is written in brackets and quotes.
fn parts(mut path: &str) -> Option<Vec<Part<'_>>> {
    let mut parts = Vec::new();
    while !path.is_empty() || parts.is_empty() {
        let (name, rest, is_item) = match path.as_bytes() {
            [b'[', b'"', ..] => path[2..].split_once("\"]").map(|(name, rest)| (name, rest, false))?,
            [b'[', b'\'', ..] => path[2..].split_once("']").map(|(name, rest)| (name, rest, false))?,
            [b'[', ..] => path[1..].split_once(']').map(|(name, rest)| (name, rest, true))?,
            _ => {
                let path = if parts.is_empty() { path } else { path.strip_prefix('.')? };
                let (name, rest) = path.split_at(path.find(['.', '[', ']']).unwrap_or(path.len()));
                (name, rest, false)
            }
        };
        parts.push(Some(Part { name, is_item }).filter(|_| !name.is_empty())?);
        path = rest;
    }
    Some(parts)
}
