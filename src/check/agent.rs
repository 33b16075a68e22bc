//! What an agent refers to, and the repositories of its working copy.

use crate::finding::{Code, Finding, Severity};
use crate::model::Kind;
use crate::model::agent::Agent;
use crate::package::{Catalog, Source};
use crate::yaml::Node;

pub fn check(catalog: &Catalog, source: &Source, agent: &Agent) -> Vec<Finding> {
    let listed = |pointer| source.sound_items(source.spec().at(pointer));
    let task_types =
        listed("/work/taskTypes").filter_map(|key| catalog.unresolved(Kind::TaskType, key, Code::UnknownTaskType));
    // The organisation may have a role that no package declares.
    let roles = listed("/identity/roles")
        .filter_map(|key| Some(catalog.unresolved(Kind::Role, key, Code::UnknownRole)?.severity(Severity::Warning)));
    let connections = listed("/connections").filter_map(|key| unknown_connection(catalog, key));
    let mut findings: Vec<_> = task_types.chain(roles).chain(connections).collect();
    let working_copy = source.document.node(agent.working_copy);
    if working_copy.has("repositories") && source.is_sound_below(working_copy.id) {
        repositories(working_copy, &mut findings);
    }
    findings
}

fn unknown_connection(catalog: &Catalog, key: Node) -> Option<Finding> {
    let types = catalog.all(Kind::ConnectionType);
    let known = types.clone().map(|object| object.source.spec().get("defaultKey").text());
    let certain = catalog.knows_all(Kind::ConnectionType) && types.clone().all(|object| object.source.is_sound());
    (certain && !known.clone().any(|name| name == key.text())).then(|| {
        let message = format!("no ConnectionType that this package sees has `defaultKey: {}`", key.text());
        key.unknown(Code::UnknownConnection, message, known)
    })
}

fn repositories(working_copy: Node, findings: &mut Vec<Finding>) {
    let entries = working_copy.get("repositories").entries();
    let keys = entries.clone().map(|(key, _)| key);
    let superproject = working_copy.get("superproject");
    if superproject.exists() && !keys.clone().any(|key| key.text() == superproject.text()) {
        let message = format!("`{}` is not one of the `repositories`", superproject.text());
        findings.push(superproject.unknown(Code::InvalidWorkingCopy, message, keys.clone().map(Node::text)));
    }

    let names = keys.clone().chain(entries.clone().flat_map(|(_, entry)| entry.get("aliases").items()));
    findings.extend(repeats(names, str::to_lowercase).map(|(first, alias)| {
        clash(alias, format!("the name `{}` already stands for a repository", alias.text()), first, "taken here")
    }));

    let address = |url: &str| url.to_lowercase().trim_end_matches('/').trim_end_matches(".git").to_owned();
    // A variable with no value of its own may be empty.
    let urls = entries.clone().map(|(_, entry)| entry.get("url")).filter(|url| !url.text().is_empty());
    findings.extend(repeats(urls, address).map(|(first, url)| {
        clash(url, "this repository is listed twice".to_owned(), first, "first listed here")
            .hint("to give it a second name, use `aliases`")
    }));

    let folders: Vec<_> = entries.map(|(key, entry)| (key, entry.get("directory").present().unwrap_or(key))).collect();
    for (index, &(key, folder)) in folders.iter().enumerate() {
        let name = folder.text();
        findings.extend(folders.iter().enumerate().find_map(|(at, &(other_key, other))| {
            let owner = other_key.text();
            let (message, place, note) = match name.strip_prefix(other.text()) {
                _ if at == index => return None,
                _ if folder.id != key.id && name == owner => {
                    (format!("the directory `{name}` is the key of another repository"), other_key, "that repository")
                }
                Some("") if at < index && folder.id != key.id => {
                    (format!("`{owner}` is already checked out in `{name}`"), other, "taken here")
                }
                Some(rest) if rest.starts_with('/') => {
                    (format!("`{name}` lies inside the directory of `{owner}`"), other, "that directory")
                }
                _ => return None,
            };
            Some(clash(folder, message, place, note))
        }));
    }
}

fn clash(node: Node, message: String, other: Node, note: &str) -> Finding {
    node.finding(Code::InvalidWorkingCopy, message).related(other.span(), note)
}

/// Each scalar that equals an earlier one once both are folded, after that earlier one.
fn repeats<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    fold: impl Fn(&str) -> String,
) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
    let mut seen = std::collections::HashMap::new();
    nodes
        .map(move |node| (*seen.entry(fold(node.text())).or_insert(node), node))
        .filter(|(first, node)| first.id != node.id)
}
